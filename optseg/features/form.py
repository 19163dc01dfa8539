"""What a word's spelling and sound give: length, neighbourhood and bigram frequency."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np
import pandas as pd

from optseg.features.neighbourhood import closest
from optseg.languages import norms
from optseg.languages.language import Dictionary, Language, Lexicon


def letters(words: Sequence[str]) -> np.ndarray:
    return np.array([sum(map(str.isalpha, word)) for word in words], float)


def phonemes(words: Sequence[str], dictionary: Dictionary) -> pd.Series:
    sounds = norms.look_up(dictionary.entries(), words)
    return sounds.map(lambda symbols: symbols.count(" ") + 1, na_action="ignore")


def syllables(words: Sequence[str], dictionary: Dictionary) -> pd.Series:
    return norms.look_up(dictionary.entries(), words).map(dictionary.syllables, na_action="ignore")


def estimated_syllables(words: Sequence[str], language: Language) -> np.ndarray:
    return np.array([language.estimate_syllables(word) or np.nan for word in words], float)


def neighbourhoods(words: Sequence[str], known: Lexicon) -> np.ndarray:
    """Two rows. OLD20 is the mean edit distance to the 20 closest other words (Yarkoni, Balota &
    Yap, 2008), and Coltheart's N counts the words that differ by one substituted letter."""
    spellings = [word.lower() for word in words]
    return closest(spellings, spellings, known, known)


def pld20(words: Sequence[str], known: Lexicon, dictionary: Dictionary) -> np.ndarray:
    """OLD20 over phonemes, without stress. A homophone is another word, at distance 0."""
    others = dictionary.one_letter_each(dictionary.entries()[list(known)])
    sounds = norms.look_up(dictionary.entries(), words).dropna()
    result = np.full(len(words), np.nan)
    spellings = [norms.bare(words[i]).lower() for i in sounds.index]
    forms = dictionary.one_letter_each(sounds)
    result[sounds.index] = closest(forms, spellings, others, known)[0]
    return result


def bigram_frequency(words: Sequence[str], known: Lexicon) -> np.ndarray:
    """How often a word's letter pairs occur in the lexicon, on average and in any position."""
    counts = _bigrams(known)
    totals = np.array([sum(counts[pair] for pair in pairwise(word.lower())) for word in words])
    return totals / np.array([len(word) - 1 or np.nan for word in words])


@lru_cache(4)
def _bigrams(known: Lexicon) -> Counter[tuple[str, str]]:
    return Counter(pair for word in known for pair in pairwise(word))
