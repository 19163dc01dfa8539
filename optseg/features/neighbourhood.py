"""The search of a lexicon for the closest words to each form, which is a spelling or a sound."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from optseg.core.progress import Progress, progress_bar
from optseg.core.slow_imports import edit_index
from optseg.files.cache import Arrays, cached_arrays
from optseg.languages.language import Lexicon

N_CLOSEST = 20
# Comparing this many pairs of a form and a word takes about 60 ms. For fewer, it never pays to load
# the compiled search and build its index.
MIN_PAIRS_FOR_INDEX = 5_000_000
_MIN_FORMS_TO_CACHE = 5000
_FORMS_PER_INDEX_SEARCH = 2000
_FORMS_PER_FULL_COMPARISON = 256


def cached_neighbourhoods(
    forms: list[str], words: list[str], lexicon_forms: Sequence[str], lexicon_words: Lexicon
) -> np.ndarray:
    """Return two rows: each form's mean edit distance to its 20 closest, and its neighbour count.

    Neighbours differ by one substitution. `forms` are the spellings or sounds of `words`, and
    `lexicon_forms` those of `lexicon_words`. The words only serve to keep a word from being its
    own neighbour. The results for a long list are kept in optseg's cache.
    """

    def measure(progress: Progress) -> Arrays:
        """Return the two rows as an entry for the cache."""
        index_of_word = _index_of_each_word(lexicon_words)
        self_indices = np.array([index_of_word.get(word, -1) for word in words], np.int64)
        results = measure_neighbourhoods(forms, self_indices, tuple(lexicon_forms), progress)
        return {"found": results}

    with progress_bar("Measuring neighbourhoods") as progress:
        if len(forms) < _MIN_FORMS_TO_CACHE:
            return measure(progress)["found"]
        key = ascii((forms, words, lexicon_forms))
        return cached_arrays("closest", key, lambda: measure(progress))["found"]


def measure_neighbourhoods(
    forms: Sequence[str],
    self_indices: np.ndarray,
    lexicon: Lexicon,
    progress: Progress = lambda _: None,
) -> np.ndarray:
    """Return two rows: each form's mean edit distance to its 20 closest, and its neighbour count.

    Neighbours differ by one substitution. `self_indices` has each form's own index in the
    lexicon, which is skipped, or -1.
    """
    results = np.empty((2, len(forms)))
    remaining_rows = np.arange(len(forms))
    if len(forms) * len(lexicon) >= MIN_PAIRS_FOR_INDEX and len(lexicon) > N_CLOSEST:
        index = edit_index.build_index(lexicon)
        fits_index = np.array([0 < len(form) <= edit_index.MAX_FORM_LETTERS for form in forms])
        indexed_rows = np.flatnonzero(fits_index)
        remaining_rows = np.flatnonzero(~fits_index)
        for start in range(0, len(indexed_rows), _FORMS_PER_INDEX_SEARCH):
            rows = indexed_rows[start : start + _FORMS_PER_INDEX_SEARCH]
            batch = [forms[row] for row in rows]
            results[:, rows] = index.search(batch, self_indices[rows], N_CLOSEST)
            progress(start / len(forms))
    for start in range(0, len(remaining_rows), _FORMS_PER_FULL_COMPARISON):
        rows = remaining_rows[start : start + _FORMS_PER_FULL_COMPARISON]
        batch = [forms[row] for row in rows]
        results[:, rows] = _compare_with_every_word(batch, self_indices[rows], lexicon)
    return results


def _compare_with_every_word(
    forms: list[str], self_indices: np.ndarray, lexicon: Lexicon
) -> np.ndarray:
    """Return two rows, by brute force: mean distances to the 20 closest, and neighbour counts."""
    results = np.empty((2, len(forms)))
    # The distances have 16 bits, because numpy partitions those with vector instructions.
    distance_table = cdist(forms, lexicon, scorer=Levenshtein.distance, dtype=np.int16)
    for row, distances in enumerate(distance_table):
        if self_indices[row] >= 0:
            distances[self_indices[row]] = np.iinfo(np.int16).max
        results[0, row] = np.partition(distances, N_CLOSEST)[:N_CLOSEST].sum() / N_CLOSEST
        # At equal lengths, a single edit can only be a substitution.
        one_edit_away = np.flatnonzero(distances == 1)
        results[1, row] = sum(len(lexicon[index]) == len(forms[row]) for index in one_edit_away)
    return results


@lru_cache(4)
def _index_of_each_word(lexicon: Lexicon) -> dict[str, int]:
    """Return each word's index in the lexicon."""
    return {word: index for index, word in enumerate(lexicon)}
