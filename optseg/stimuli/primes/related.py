"""Related primes, and their controls: the same primes before other targets."""

import numpy as np
import pandas as pd

from optseg.core.errors import OptsegError, counted, listing
from optseg.core.spelling import option
from optseg.stimuli.primes.cues import can_prime
from optseg.stimuli.primes.meaning import Meaning
from optseg.stimuli.primes.overlap import contain_each_other, likeness, look_alike, same_places
from optseg.stimuli.primes.stock import Stock

_NEAREST, _SHORTLIST = 40, 10  # words for each target: before the screens, and after them
_AT_ONCE = 1000  # targets whose cosines with all words are in memory together
_OTHER_CELL = 100  # the cost of a control that comes from another condition


def related_primes(
    stock: Stock, meaning: Meaning, targets: pd.Series
) -> tuple[pd.Series, dict[int, str]]:
    """The words' primes, as strong as can be with none used twice, and why the rest have none."""
    kept = stock.kept("related", targets)
    targets = targets.drop(kept.index)
    offered, source = _offered(stock, meaning, list(targets))
    least = stock.spec.min_strength
    strong = offered if least is None else offered[offered["strength"] >= least]
    fit = strong[_are_fit(stock, strong)].sort_values("strength", ascending=False, kind="stable")
    fit = fit.groupby("response").head(_SHORTLIST)
    columns, primes = pd.factorize(fit["cue"])
    costs = np.full((len(targets), len(primes)), np.inf)
    rows = pd.Index(targets).get_indexer(fit["response"])
    costs[rows, columns] = -fit["strength"] / (fit["strength"].abs().max() or 1)
    chosen, reasons = stock.pair("related", targets, list(primes), costs), {}
    stages = [
        (set(offered["response"]), source),
        (set(strong["response"]), f"none is as strong as {least}"),
        (set(fit["response"]), "those that it has are targets, share its form or are unsuitable"),
    ]
    for row, form in targets.drop(chosen.index).items():
        failed = (why for passed, why in stages if form not in passed)
        reasons[row] = "no related prime: " + next(failed, "those that it has serve other targets")
    return pd.concat([kept, chosen]).sort_index(), reasons


def _offered(stock: Stock, meaning: Meaning, targets: list[str]) -> tuple[pd.DataFrame, str]:
    """Each possible `cue` for each `response`, with its `strength`; and what a target may lack."""
    if (pairs := meaning.associations) is not None:
        offered = pairs[pairs["response"].isin(targets) & (pairs["strength"] > 0)]
        return offered, "it is no response to any cue in the associations"
    words = stock.free_words()["form"].tolist()
    rows = []
    for start in range(0, len(targets), _AT_ONCE):
        some = targets[start : start + _AT_ONCE]
        for target, cosines in zip(some, meaning.cosines(some, words), strict=True):
            nearest = np.argsort(-cosines, kind="stable")[:_NEAREST]
            rows += [(words[at], target, cosines[at]) for at in nearest]
    return pd.DataFrame(rows, columns=["cue", "response", "strength"]).dropna(), "it has no vector"


def _are_fit(stock: Stock, pairs: pd.DataFrame) -> np.ndarray:
    cues = pd.Index(pairs["cue"].unique())
    relatives = cues[stock.are_relatives(list(cues))] if len(cues) else []
    is_free = ~pairs["cue"].isin(stock.taken.union(relatives)).to_numpy()
    return is_free & can_prime(pairs, stock.language)


def word_primes_for(
    stock: Stock, meaning: Meaning, nonwords: pd.Series, related: pd.Series
) -> tuple[pd.Series, dict[int, str]]:
    """Nonwords have no relatives. They get words like the `related` primes, so that no prime
    gives the answer away."""
    kept = stock.kept("related", nonwords)
    if (nonwords := nonwords.drop(kept.index)).empty:
        return kept, {}
    models = stock.targets.models()[nonwords.index].map(related).astype(object)
    spare = np.resize(stock.rng("models").permutation(related.tolist()), len(models))
    like = [
        own if isinstance(own, str) else str(other)
        for own, other in zip(models, spare, strict=True)
    ]
    free = stock.free_words()
    free = free[~free["form"].isin(meaning.cues_of_targets)]  # they would prime a later trial
    primes = list(free["form"])
    costs = (stock.log_frequency(like)[:, None] - free["frequency"].to_numpy()) ** 2
    costs += np.subtract.outer(list(map(len, like)), list(map(len, primes))) ** 2 / 10
    capitals = [[w[0].isupper() for w in stock.as_written(some)] for some in (like, primes)]
    costs += np.not_equal.outer(*capitals) + stock.rng("words").random(costs.shape) / 50
    costs[look_alike(list(nonwords), primes)] = np.inf
    chosen = stock.pair("related", nonwords, primes, costs)
    reason = "no related prime: no word is left to stand in for one"
    reasons = dict.fromkeys(nonwords.index.difference(chosen.index), reason)
    return pd.concat([kept, chosen]), reasons


def with_vacated_primes(
    stock: Stock, meaning: Meaning, related: pd.Series, lists: pd.Series
) -> pd.Series:
    """Give each new nonword the word prime of a nonword that has gone from its list, if any fits.

    That prime is also some other nonword's control, which can then stay.
    """
    targets, related = stock.targets, related.copy()
    nonwords = targets.forms[related.index][~targets.is_word[related.index]]
    earlier_controls = stock.kept("control", nonwords)
    vacated = earlier_controls[~earlier_controls.isin(stock.taken | meaning.cues_of_targets)]
    for row, nonword in nonwords.drop(stock.kept("related", nonwords).index).items():
        for holder, prime in vacated[lists[vacated.index] == lists[row]].items():
            if not (stock.is_rejected(prime, nonword) or look_alike([nonword], [prime]).any()):
                related[row], vacated = prime, vacated.drop(holder)
                stock.taken.add(prime)
                break
    return related


def controls(stock: Stock, meaning: Meaning, related: pd.Series, lists: pd.Series) -> pd.Series:
    """A prime stays within its list, or some group would see it twice."""
    targets, found = stock.targets, []
    for (number, is_word), own in related.groupby([lists, targets.is_word[related.index]]):
        forms, primes = targets.forms[own.index], list(own)
        cells = targets.cells[own.index].to_numpy(object)
        costs = _OTHER_CELL * np.not_equal.outer(cells, cells) + likeness(list(forms), primes)
        costs += same_places(list(forms), primes) / 2
        costs += stock.rng(f"control {number}").random(costs.shape) / 10
        costs += 2 * meaning.costs(list(forms), primes) if is_word else 0
        within = contain_each_other(list(forms), primes)
        costs[look_alike(list(forms), primes) | within | np.eye(len(own), dtype=bool)] = np.inf
        found.append(chosen := stock.pair("control", forms, primes, costs))
        if len(stuck := targets.items.ids[own.index.difference(chosen.index)]):
            raise OptsegError(
                f"No control was found for {listing(stuck)}. A control is the related prime of "
                "another target in the same list, with no link in meaning or form, and list "
                f"{number} has only {counted(len(own), 'word' if is_word else 'nonword')}. Give "
                f"more targets, or use unrelated in place of control in {option('kinds')}."
            )
    return pd.concat(found)
