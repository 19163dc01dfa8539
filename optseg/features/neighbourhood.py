"""The search of a lexicon for each form's closest words."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from optseg.core.progress import Progress, progress_bar
from optseg.files import resources
from optseg.languages.language import Lexicon


def closest(
    forms: list[str], words: list[str], other_forms: Sequence[str], other_words: Lexicon
) -> np.ndarray:
    def measure(progress: Progress) -> resources.Arrays:
        places = _places(other_words)
        lengths = np.array([len(other) for other in other_forms])
        found = np.empty((2, len(forms)))
        for start in range(0, len(forms), 256):
            some = forms[start : start + 256]
            # 16 bits, because numpy partitions these with vector instructions.
            table = cdist(
                some, other_forms, scorer=Levenshtein.distance, dtype=np.int16, workers=-1
            )
            for row, edits in enumerate(table, start):
                if words[row] in places:
                    edits[places[words[row]]] = np.iinfo(np.int16).max
                # At equal lengths, a single edit can only be a substitution.
                found[1, row] = (lengths[edits == 1] == len(forms[row])).sum()
                found[0, row] = np.partition(edits, 20)[:20].sum() / 20
            progress(start / len(forms))
        return {"found": found}

    with progress_bar("Measuring neighbourhoods") as progress:
        if len(forms) < 5000:
            return measure(progress)["found"]
        key = ascii((forms, words, other_forms))
        return resources.cached("closest", key, lambda: measure(progress))["found"]


@lru_cache(4)
def _places(known: Lexicon) -> dict[str, int]:
    return {word: place for place, word in enumerate(known)}
