"""Unrelated primes: as long as their target and as frequent, with no letter in the same place."""

from collections import Counter

import numpy as np
import pandas as pd

from optseg.core.errors import OptsegError
from optseg.features.orthography import bigram_frequency
from optseg.languages.user_lexicon import UserLexiconLanguage
from optseg.stimuli.form_overlap import count_letters_in_place, edit_similarity, without_accents
from optseg.stimuli.letters import WORD_PATTERN, packed_lower_case, unpack_letters
from optseg.stimuli.nonwords.make import make_nonwords
from optseg.stimuli.nonwords.spec import NonwordsSpec
from optseg.stimuli.primes.pool import PrimeChoice, PrimePool
from optseg.stimuli.primes.semantic_links import SemanticLinks

_MIN_NONWORDS_PER_LENGTH = 16  # to choose from, however few the targets


def choose_unrelated_primes(
    pool: PrimePool, links: SemanticLinks, targets: pd.Series
) -> PrimeChoice:
    """Give each target an unrelated prime of its length and lexicality.

    Beside related primes, nonword targets get words too. Primes of meaning are mostly read, and a
    nonword among them would give the answer away.
    """
    kept = pool.kept_primes("unrelated", targets)
    targets = targets.drop(kept.index)
    gets_word = pool.targets.is_word[targets.index] | ("related" in pool.spec.kinds)
    word_primes = _choose_word_primes(pool, links, targets[gets_word])
    nonword_primes = _choose_nonword_primes(pool, targets[~gets_word])
    primes = pd.concat([kept, *word_primes, *nonword_primes])
    lexicality = pool.targets.lexicality
    failures = {
        row: f"no unrelated prime: no {lexicality[row]} of its length is left that has no letter "
        "in the same place"
        for row in targets.index.difference(primes.index)
    }
    return PrimeChoice(primes, failures)


def _choose_word_primes(
    pool: PrimePool, links: SemanticLinks, targets: pd.Series
) -> list[pd.Series]:
    """Give the targets unrelated words of similar frequency, as a Series for each length."""
    frequencies = _frequencies_to_match(pool, targets)
    primes_by_length = []
    for length, group in targets.groupby(targets.map(len)):
        free = pool.free_words()
        free = free[free["form"].map(len) == length]
        forms = list(group)
        primes = list(free["form"])
        target_frequencies = frequencies[group.index].to_numpy()
        # The gaps are squared, so that no target is left with a far worse match than the others.
        costs = 10 * np.subtract.outer(target_frequencies, free["frequency"].to_numpy()) ** 2
        # German nouns have a capital, and so get nouns.
        capital_costs = 2 * pool.differ_in_capital(forms, primes)
        costs += capital_costs + links.relatedness_costs(forms, primes) / 2
        primes_by_length.append(_assign_unlike_primes(pool, group, primes, costs))
    return primes_by_length


def _choose_nonword_primes(pool: PrimePool, targets: pd.Series) -> list[pd.Series]:
    """Give the targets new nonwords that are as wordlike, and return a Series for each length."""
    if targets.empty:
        return []
    nonwords = _make_candidate_nonwords(pool, list(targets))
    primes_by_length = []
    for length, group in targets.groupby(targets.map(len)):
        primes = [form for form in nonwords if len(form) == length]
        gaps = np.subtract.outer(_wordlikeness(pool, list(group)), _wordlikeness(pool, primes))
        primes_by_length.append(_assign_unlike_primes(pool, group, primes, 10 * gaps**2))
    return primes_by_length


def _frequencies_to_match(pool: PrimePool, targets: pd.Series) -> pd.Series:
    """Return each target's log frequency. A nonword takes its word's, or else a random word's."""
    forms = pool.targets.forms
    is_word = pool.targets.is_word
    model_rows = pool.targets.template_rows()[targets.index]
    lacks_word = ~is_word[model_rows].to_numpy()
    if lacks_word.any():
        word_rows = pool.rng_for("unrelated models").permutation(forms.index[is_word])
        model_rows[lacks_word] = np.resize(word_rows, lacks_word.sum())
    model_rows = model_rows.mask(is_word[targets.index], targets.index.to_series())
    return pd.Series(pool.log_frequency(list(forms[model_rows])), targets.index)


def _assign_unlike_primes(
    pool: PrimePool, targets: pd.Series, primes: list[str], costs: np.ndarray
) -> pd.Series:
    """Assign primes to targets of their length, by `costs` and by how few letters they share."""
    if not primes:
        return pd.Series([], dtype=object)
    forms = list(targets)
    # Letters in other places prime a little too.
    similarity = edit_similarity(forms, primes)
    costs = costs + similarity + _shared_letter_shares(forms, primes)
    costs += pool.rng_for(f"unrelated {len(primes[0])}").random(costs.shape) / 10
    costs[(count_letters_in_place(forms, primes) > 0) | (similarity >= 0.5)] = np.inf
    return pool.assign_primes("unrelated", targets, primes, costs)


def _shared_letter_shares(targets: list[str], primes: list[str]) -> np.ndarray:
    """Return the share of each target's distinct letters that each prime has, in any place."""
    letters = list(set(without_accents("".join(targets))))

    def letter_matrix(forms: list[str]) -> np.ndarray:
        """Return forms x letters, with 1 where a form has a letter."""
        rows = [[letter in form for letter in letters] for form in map(without_accents, forms)]
        return np.array(rows, float)

    in_targets = letter_matrix(targets)
    return in_targets @ letter_matrix(primes).T / in_targets.sum(axis=1, keepdims=True)


def _wordlikeness(pool: PrimePool, forms: list[str]) -> np.ndarray:
    """Return each form's log bigram frequency, since a nonword has no frequency of its own."""
    frequencies = bigram_frequency(list(map(unpack_letters, forms)), pool.language.lexicon)
    return np.log10(1 + np.nan_to_num(frequencies))


def _make_candidate_nonwords(pool: PrimePool, targets: list[str]) -> list[str]:
    """Return usable nonwords of the targets' lengths, about half as many again as are needed."""
    n_wanted = {
        length: max(_MIN_NONWORDS_PER_LENGTH, 3 * n_targets // 2)
        for length, n_targets in Counter(map(len, targets)).items()
    }
    # Words of the pool are the models, since a nonword is made to resemble its model.
    rng = pool.rng_for("nonwords")
    models_by_length = {
        length: rng.permutation(words.tolist())[: n_wanted[length]].tolist()
        for length, words in pool.words["form"].groupby(pool.words["form"].map(len))
        if length in n_wanted
    }
    if "nonwords" in pool.language.lacks:  # Then each joins the halves of two words.
        nonwords = [
            first[: length // 2] + second[length // 2 :]
            for length, models in models_by_length.items()
            for first, second in zip(models, models[1:] + models[:1], strict=True)
        ]
    else:
        all_models = [form for models in models_by_length.values() for form in models]
        nonwords = _make_pronounceable_nonwords(pool, all_models)
    return [
        form
        for form in dict.fromkeys(nonwords)
        if WORD_PATTERN.fullmatch(unpack_letters(form)) and pool.why_unusable_for(form, "") is None
    ]


def _make_pronounceable_nonwords(pool: PrimePool, models: list[str]) -> list[str]:
    """Return the forms of the nonwords that `make_nonwords` can match to these words."""
    language = pool.language
    options = {
        "words": list(map(unpack_letters, models)),
        "language": None if language.code == "und" else language.code,
        "lexicon": language.table if isinstance(language, UserLexiconLanguage) else None,
        "cross_language": True,
        "seed": int(pool.rng_for("spelling").integers(2**31)),
    }
    try:
        nonwords = make_nonwords(NonwordsSpec.from_values(options))
    except OptsegError:  # Not one could be made, and each target will be named for it.
        return []
    return [packed_lower_case(text, language) for text in nonwords.table["nonword"]]
