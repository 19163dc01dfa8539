"""The search of a lexicon for each form's closest words."""

import sys
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from optseg.core.progress import Progress, progress_bar
from optseg.files import resources
from optseg.languages.language import Lexicon

CLOSEST = 20
# Below this many pairs, comparing them all is quicker than loading the compiled search.
FEW_PAIRS = 5_000_000


def closest(
    forms: list[str], words: list[str], other_forms: Sequence[str], other_words: Lexicon
) -> np.ndarray:
    """Two rows: each form's mean edit distance to the 20 closest of `other_forms`, and how many
    of those differ from it by one substitution. No word is its own neighbour."""

    def measure(progress: Progress) -> resources.Arrays:
        places = _places(other_words)
        own = np.array([places.get(word, -1) for word in words], np.int64)
        return {"found": search(forms, own, tuple(other_forms), progress)}

    with progress_bar("Measuring neighbourhoods") as progress:
        if len(forms) < 5000:
            return measure(progress)["found"]
        key = ascii((forms, words, other_forms))
        return resources.cached("closest", key, lambda: measure(progress))["found"]


def search(
    forms: Sequence[str], own: np.ndarray, others: Lexicon, progress: Progress = lambda _: None
) -> np.ndarray:
    """As `closest`, with nothing stored. `own` is each form's place among `others`, or -1."""
    found = np.empty((2, len(forms)))
    plain = np.arange(len(forms))
    few = FEW_PAIRS / (25 if "optseg.features.edit_index" in sys.modules else 1)  # if it is loaded
    if len(forms) * len(others) >= few and len(others) > CLOSEST:
        from optseg.features import edit_index

        fits = np.array([0 < len(form) <= edit_index.LONGEST for form in forms])
        index, quick, plain = edit_index.index_of(others), plain[fits], plain[~fits]
        for start in range(0, len(quick), 2000):
            rows = quick[start : start + 2000]
            found[:, rows] = index.search([forms[row] for row in rows], own[rows], CLOSEST)
            progress(start / len(forms))
    for start in range(0, len(plain), 256):
        rows = plain[start : start + 256]
        found[:, rows] = _compare_all([forms[row] for row in rows], own[rows], others)
    return found


def _compare_all(forms: list[str], own: np.ndarray, others: Lexicon) -> np.ndarray:
    found = np.empty((2, len(forms)))
    # 16 bits, because numpy partitions these with vector instructions.
    table = cdist(forms, others, scorer=Levenshtein.distance, dtype=np.int16)
    for row, edits in enumerate(table):
        if own[row] >= 0:
            edits[own[row]] = np.iinfo(np.int16).max
        # At equal lengths, a single edit can only be a substitution.
        found[1, row] = sum(len(others[at]) == len(forms[row]) for at in np.flatnonzero(edits == 1))
        found[0, row] = np.partition(edits, CLOSEST)[:CLOSEST].sum() / CLOSEST
    return found


@lru_cache(4)
def _places(known: Lexicon) -> dict[str, int]:
    return {word: place for place, word in enumerate(known)}
