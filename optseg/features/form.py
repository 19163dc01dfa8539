"""What a word's spelling gives: length, neighbourhood and bigram frequency."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np
import regex

from optseg.features.neighbourhood import closest
from optseg.languages.language import Language, Lexicon

# In the scripts of India, most vowels are written as signs on a consonant.
_LETTER = regex.compile(r"[\p{L}\p{Indic_Syllabic_Category=Vowel_Dependent}]")


def letters(words: Sequence[str]) -> np.ndarray:
    counts = (len(w) if w.isalpha() else len(_LETTER.findall(w)) for w in words)
    return np.fromiter(counts, float, len(words))


def estimated_syllables(words: Sequence[str], language: Language) -> np.ndarray:
    return np.array([language.estimate_syllables(word) or np.nan for word in words], float)


def neighbourhoods(words: Sequence[str], known: Lexicon) -> np.ndarray:
    """Two rows. OLD20 is the mean edit distance to the 20 closest other words (Yarkoni, Balota &
    Yap, 2008), and Coltheart's N counts the words that differ by one substituted letter."""
    spellings = [word.lower() for word in words]
    return closest(spellings, spellings, known, known)


def bigram_frequency(words: Sequence[str], known: Lexicon) -> np.ndarray:
    """How often a word's letter pairs occur in the lexicon, on average and in any position."""
    counts = _bigrams(known)
    totals = np.array([sum(counts[pair] for pair in pairwise(word.lower())) for word in words])
    return totals / np.array([len(word) - 1 or np.nan for word in words])


@lru_cache(4)
def _bigrams(known: Lexicon) -> Counter[tuple[str, str]]:
    points = np.frombuffer("\n".join(known).encode("utf-32-le", "surrogatepass"), np.uint32)
    pairs, counts = np.unique(points[:-1].astype(np.int64) << 32 | points[1:], return_counts=True)
    found = ((chr(pair >> 32), chr(pair & 0xFFFFFFFF)) for pair in pairs.tolist())
    return Counter({p: n for p, n in zip(found, counts.tolist(), strict=True) if "\n" not in p})
