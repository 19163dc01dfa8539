"""What a word's spelling gives: length, neighbourhood and bigram frequency."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np
import pandas as pd
import regex

from optseg.features.neighbourhood import cached_neighbourhoods
from optseg.languages.language import Language, Lexicon

# In the scripts of India, most vowels are written as signs on a consonant.
_LETTER = regex.compile(r"[\p{L}\p{Indic_Syllabic_Category=Vowel_Dependent}]")


def count_letters(words: Sequence[str]) -> np.ndarray:
    """Count each word's letters. Digits, spaces, punctuation and accents do not count."""
    counts = (len(word) if word.isalpha() else len(_LETTER.findall(word)) for word in words)
    return np.fromiter(counts, float, len(words))


def estimated_syllables(words: Sequence[str], language: Language) -> np.ndarray:
    """Return each word's number of syllables as its spelling suggests, or NaN without a vowel."""
    return np.array([language.estimate_syllables(word) or np.nan for word in words], float)


def neighbourhoods(words: Sequence[str], lexicon: Lexicon) -> np.ndarray:
    """Return two rows, with each word's OLD20 and its Coltheart's N in the lexicon.

    OLD20 is the mean edit distance to the 20 closest other words (Yarkoni, Balota & Yap, 2008).
    Coltheart's N counts the words that differ by one substituted letter.
    """
    spellings = [word.lower() for word in words]
    return cached_neighbourhoods(spellings, spellings, lexicon, lexicon)


def bigram_frequency(words: Sequence[str], lexicon: Lexicon) -> np.ndarray:
    """Return how often each word's letter pairs occur in the lexicon, on average, in any position.

    A word of one letter gets NaN.
    """
    counts = _bigram_counts(lexicon)
    totals = np.array([sum(counts[pair] for pair in pairwise(word.lower())) for word in words])
    n_bigrams = np.array([len(word) - 1 or np.nan for word in words])
    return totals / n_bigrams


@lru_cache(4)
def _bigram_counts(lexicon: Lexicon) -> Counter[tuple[str, str]]:
    """Count each pair of adjacent letters over all the words of a lexicon."""
    # pandas counts far faster, with each pair of code points packed into one number.
    code_points = np.frombuffer("\n".join(lexicon).encode("utf-32-le", "surrogatepass"), np.uint32)
    packed_pairs = code_points[:-1].astype(np.int64) << 32 | code_points[1:]
    counts = pd.Series(packed_pairs).value_counts(sort=False)
    bigram_counts: Counter[tuple[str, str]] = Counter()
    for packed, count in counts.items():
        bigram = chr(packed >> 32), chr(packed & 0xFFFFFFFF)
        if "\n" not in bigram:
            bigram_counts[bigram] = count
    return bigram_counts
