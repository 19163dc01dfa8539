"""Related primes, and their controls: the same primes before other targets."""

import numpy as np
import pandas as pd

from optseg.core.errors import OptsegError, counted, listing
from optseg.core.option_names import option
from optseg.stimuli.association_norms import can_prime
from optseg.stimuli.form_overlap import (
    count_letters_in_place,
    edit_similarity,
    either_contains_other,
    look_alike,
)
from optseg.stimuli.primes.pool import PrimeChoice, PrimePool
from optseg.stimuli.primes.semantic_links import SemanticLinks

_N_NEAREST_WORDS = 40  # to each target, by their vectors, before the screens
_SHORTLIST_SIZE = 10  # for each target, after the screens
_TARGETS_PER_BATCH = 1000  # whose cosines with all words are in memory together
_OTHER_CELL_COST = 100  # of a control that comes from another condition


def choose_related_primes(pool: PrimePool, links: SemanticLinks, words: pd.Series) -> PrimeChoice:
    """Give the word targets related primes that are as strong as can be, with none used twice."""
    kept = pool.kept_primes("related", words)
    words = words.drop(kept.index)
    if links.associations is not None:
        norms = links.associations
        pairs = norms[norms["response"].isin(list(words)) & (norms["strength"] > 0)]
        no_pair_reason = "it is no response to any cue in the associations"
    else:
        pairs = _nearest_words(pool, links, list(words))
        no_pair_reason = "it has no vector"
    min_strength = pool.spec.min_strength
    strong = pairs if min_strength is None else pairs[pairs["strength"] >= min_strength]
    usable = strong[_are_usable(pool, strong)]
    usable = usable.sort_values("strength", ascending=False, kind="stable")
    usable = usable.groupby("response").head(_SHORTLIST_SIZE)

    columns, primes = pd.factorize(usable["cue"])
    rows = pd.Index(words).get_indexer(usable["response"])
    costs = np.full((len(words), len(primes)), np.inf)
    costs[rows, columns] = -usable["strength"] / (usable["strength"].abs().max() or 1)
    chosen = pool.assign_primes("related", words, list(primes), costs)

    # The first stage that a target did not pass says why it has no prime.
    stages = [
        (set(pairs["response"]), no_pair_reason),
        (set(strong["response"]), f"none is as strong as {min_strength}"),
        (
            set(usable["response"]),
            "those that it has are targets, share its form or are unsuitable",
        ),
    ]
    failures = {}
    for row, form in words.drop(chosen.index).items():
        reasons = (reason for passed, reason in stages if form not in passed)
        reason = next(reasons, "those that it has serve other targets")
        failures[row] = f"no related prime: {reason}"
    return PrimeChoice(pd.concat([kept, chosen]).sort_index(), failures)


def _nearest_words(pool: PrimePool, links: SemanticLinks, targets: list[str]) -> pd.DataFrame:
    """Return each target (`response`), its nearest free words (`cue`) and cosine (`strength`)."""
    words = pool.free_words()["form"].tolist()
    rows = []
    for start in range(0, len(targets), _TARGETS_PER_BATCH):
        batch = targets[start : start + _TARGETS_PER_BATCH]
        for target, cosines in zip(batch, links.cosines(batch, words), strict=True):
            nearest = np.argsort(-cosines, kind="stable")[:_N_NEAREST_WORDS]
            rows += [(words[index], target, cosines[index]) for index in nearest]
    return pd.DataFrame(rows, columns=["cue", "response", "strength"]).dropna()


def _are_usable(pool: PrimePool, pairs: pd.DataFrame) -> np.ndarray:
    """Return whether each `cue` suits its `response`, is free, and is of no target's family."""
    cues = pd.Index(pairs["cue"].unique())
    relatives = cues[pool.share_family_with_a_target(list(cues))] if len(cues) else []
    is_free = ~pairs["cue"].isin(pool.taken.union(relatives)).to_numpy()
    return is_free & can_prime(pairs, pool.language)


def choose_stand_in_primes(
    pool: PrimePool, links: SemanticLinks, nonwords: pd.Series, related: pd.Series
) -> PrimeChoice:
    """Give the nonword targets words like the words' `related` primes, in length and frequency.

    Nonwords have no associates. These stand in, so that no prime gives the answer away.
    """
    kept = pool.kept_primes("related", nonwords)
    nonwords = nonwords.drop(kept.index)
    if nonwords.empty:
        return PrimeChoice(kept, {})
    # The model is the related prime of the nonword's own word, or else a random one.
    template_primes = pool.targets.template_rows()[nonwords.index].map(related).astype(object)
    random_primes = np.resize(pool.rng_for("models").permutation(related.tolist()), len(nonwords))
    models = [
        template_prime if isinstance(template_prime, str) else str(random_prime)
        for template_prime, random_prime in zip(template_primes, random_primes, strict=True)
    ]
    free = pool.free_words()
    free = free[~free["form"].isin(links.cues_of_targets)]  # They would prime a later trial.
    primes = list(free["form"])
    costs = (pool.log_frequency(models)[:, None] - free["frequency"].to_numpy()) ** 2
    costs += np.subtract.outer(list(map(len, models)), list(map(len, primes))) ** 2 / 10
    costs += pool.differ_in_capital(models, primes) + pool.rng_for("words").random(costs.shape) / 50
    costs[look_alike(list(nonwords), primes)] = np.inf
    chosen = pool.assign_primes("related", nonwords, primes, costs)
    reason = "no related prime: no word is left to stand in for one"
    failures = dict.fromkeys(nonwords.index.difference(chosen.index), reason)
    return PrimeChoice(pd.concat([kept, chosen]), failures)


def reuse_vacated_primes(
    pool: PrimePool, links: SemanticLinks, related: pd.Series, lists: pd.Series
) -> pd.Series:
    """Return the related primes, where a new nonword takes that of one that has left its list.

    That prime is also some other nonword's control, which can then stay. It is reused only if it
    suits the new nonword.
    """
    related = related.copy()
    nonwords = pool.targets.forms[related.index][~pool.targets.is_word[related.index]]
    kept_controls = pool.kept_primes("control", nonwords)
    vacated = kept_controls[~kept_controls.isin(pool.taken | links.cues_of_targets)]
    new_nonwords = nonwords.drop(pool.kept_primes("related", nonwords).index)
    for row, nonword in new_nonwords.items():
        in_same_list = vacated[lists[vacated.index] == lists[row]]
        for control_row, prime in in_same_list.items():
            if not (pool.is_rejected(prime, nonword) or look_alike([nonword], [prime]).any()):
                related[row] = prime
                vacated = vacated.drop(control_row)
                pool.taken.add(prime)
                break
    return related


def choose_controls(
    pool: PrimePool, links: SemanticLinks, related: pd.Series, lists: pd.Series
) -> pd.Series:
    """Return each target's control: the related prime of another of its list and lexicality.

    A prime stays within its list, or some group would see it twice. It is an error if a target
    can have none.
    """
    targets = pool.targets
    controls = []
    for (list_number, is_word), primes in related.groupby([lists, targets.is_word[related.index]]):
        costs = _control_costs(pool, links, primes, list_number, is_word)
        chosen = pool.assign_primes("control", targets.forms[primes.index], list(primes), costs)
        without_control = targets.items.ids[primes.index.difference(chosen.index)]
        if len(without_control):
            size = counted(len(primes), "word" if is_word else "nonword")
            raise OptsegError(
                f"No control was found for {listing(without_control)}. A control is the related "
                "prime of another target in the same list, with no link in meaning or form, and "
                f"list {list_number} has only {size}. Give more targets, or use unrelated in place "
                f"of control in {option('kinds')}."
            )
        controls.append(chosen)
    return pd.concat(controls)


def _control_costs(
    pool: PrimePool, links: SemanticLinks, related: pd.Series, list_number: int, are_words: bool
) -> np.ndarray:
    """Return the costs, as targets x primes, of shuffling these primes among their targets."""
    targets = list(pool.targets.forms[related.index])
    primes = list(related)
    cells = pool.targets.cells[related.index].to_numpy(object)
    costs = _OTHER_CELL_COST * np.not_equal.outer(cells, cells) + edit_similarity(targets, primes)
    costs += count_letters_in_place(targets, primes) / 2
    costs += pool.rng_for(f"control {list_number}").random(costs.shape) / 10
    if are_words:
        costs += 2 * links.relatedness_costs(targets, primes)
    costs[look_alike(targets, primes) | either_contains_other(targets, primes)] = np.inf
    np.fill_diagonal(costs, np.inf)
    return costs
