"""What a word's spelling and sound give: length, neighbourhood and bigram frequency."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import pairwise

import numpy as np
import pandas as pd
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from optseg import resources
from optseg.features import norms
from optseg.progress import progress_bar

# About the size of the English Lexicon Project's lexicon, so that values are on its scale.
LEXICON_SIZE = 40_000


@cache
def lexicon(language: str) -> list[str]:
    """The language's most frequent words, against which neighbourhoods are measured."""
    if language == "nl":
        words = norms.wordfreq_zipf("nl").index
    else:
        # CMUdict leaves out the typing errors in subtitles.
        table = norms.subtlex_us()
        known = table[table.index.isin(norms.pronunciations().index) & (table["pos"] != "name")]
        words = known.sort_values("Lg10WF", ascending=False, kind="stable").index
    return [word for word in words if word.isalpha()][:LEXICON_SIZE]


def letters(words: Sequence[str]) -> np.ndarray:
    return np.array([sum(map(str.isalpha, word)) for word in words], float)


def phonemes(words: Sequence[str]) -> pd.Series:
    return _count_in_pronunciation(words, r"\S+")


def syllables(words: Sequence[str]) -> pd.Series:
    return _count_in_pronunciation(words, r"\d")  # each vowel carries a stress digit


def _count_in_pronunciation(words: Sequence[str], pattern: str) -> pd.Series:
    sounds = norms.look_up(norms.pronunciations(), words)
    return sounds.map(lambda symbols: len(re.findall(pattern, symbols)), na_action="ignore")


_DUTCH_NUCLEUS = re.compile(
    r"[aeiouë]?ij|eau|aai|ooi|oei|eeu|ieu(?!m)|aa|[eë]e|oo|uu|[iï]e|oe|eu|ui|[eë]i|ou|au"
    r"|(?<=[^aeiou])(?:ai|oi)|[aeo]y(?![aeiou])|ea(?=[dkms])|oa(?=[cdt])"
    r"|(?<![aeiou])y(?![aeiou])|[aeiouäëïöü]"
)


def dutch_syllables(words: Sequence[str]) -> np.ndarray:
    """Estimated from spelling, in which each syllable has one vowel or vowel combination."""

    def count(word: str) -> float:
        # A diaeresis starts a new syllable, and other accents do not.
        bare = re.sub("[\u0300-\u0302]", "", unicodedata.normalize("NFD", word.lower()))
        bare = unicodedata.normalize("NFC", bare).replace("qu", "kw")
        return len(_DUTCH_NUCLEUS.findall(bare)) or np.nan

    return np.array([count(word) for word in words], float)


def neighbours(words: Sequence[str], language: str) -> np.ndarray:
    """Coltheart's N: the words that differ by one substituted letter."""
    patterns, known = _patterns(language), set(lexicon(language))
    spellings = [word.lower() for word in words]
    counts = [sum(patterns[p] for p in _blanked(w)) - len(w) * (w in known) for w in spellings]
    return np.array(counts, float)


def _blanked(word: str) -> Iterator[str]:
    return (f"{word[:i]}\0{word[i + 1 :]}" for i in range(len(word)))


@cache
def _patterns(language: str) -> Counter[str]:
    return Counter(pattern for word in lexicon(language) for pattern in _blanked(word))


def old20(words: Sequence[str], language: str) -> np.ndarray:
    """The mean edit distance to the 20 closest other words (Yarkoni, Balota & Yap, 2008)."""
    spellings = [word.lower() for word in words]
    return _closest_20(spellings, spellings, lexicon(language), lexicon(language))


def pld20(words: Sequence[str]) -> np.ndarray:
    """The same over phonemes, without stress. A homophone is another word, at distance 0."""
    symbols: dict[str, str] = {}

    def spell(sounds: str) -> str:
        bare = re.sub(r"\d", "", sounds).split()
        return "".join(symbols.setdefault(symbol, chr(65 + len(symbols))) for symbol in bare)

    known = lexicon("en")
    others = [spell(sounds) for sounds in norms.pronunciations()[known]]
    sounds = norms.look_up(norms.pronunciations(), words).dropna()
    result = np.full(len(words), np.nan)
    spellings = [words[i].lower() for i in sounds.index]
    result[sounds.index] = _closest_20([spell(s) for s in sounds], spellings, others, known)
    return result


def _closest_20(
    forms: list[str], words: list[str], other_forms: list[str], other_words: list[str]
) -> np.ndarray:
    def measure(progress: Callable[[float], None]) -> resources.Arrays:
        own_place = pd.Index(other_words).get_indexer(pd.Index(words))
        means = np.empty(len(forms))
        for start in range(0, len(forms), 256):
            rows = slice(start, start + 256)
            # 16 bits, because numpy partitions these with vector instructions.
            table = cdist(
                forms[rows], other_forms, scorer=Levenshtein.distance, dtype=np.int16, workers=-1
            )
            listed = np.flatnonzero(own_place[rows] >= 0)
            table[listed, own_place[rows][listed]] = np.iinfo(np.int16).max
            table.partition(20, axis=1)
            means[rows] = table[:, :20].sum(axis=1) / 20
            progress(start / len(forms))
        return {"means": means}

    with progress_bar("Measuring neighbourhoods") as progress:
        if len(forms) < 3000:
            return measure(progress)["means"]
        key = ascii((forms, words, other_forms))
        return resources.cached("closest20", key, lambda: measure(progress))["means"]


def bigram_frequency(words: Sequence[str], language: str) -> np.ndarray:
    """How often a word's letter pairs occur in the lexicon, on average and in any position."""
    counts = _bigrams(language)
    totals = np.array([sum(counts[pair] for pair in pairwise(word.lower())) for word in words])
    return totals / np.array([len(word) - 1 or np.nan for word in words])


@cache
def _bigrams(language: str) -> Counter[tuple[str, str]]:
    return Counter(pair for word in lexicon(language) for pair in pairwise(word))
