"""What a word's spelling and sound give: length, neighbourhood and bigram frequency."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from itertools import pairwise
from string import ascii_lowercase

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
    sounds = norms.look_up(norms.pronunciations(), words)
    return sounds.map(lambda symbols: symbols.count(" ") + 1, na_action="ignore")


def syllables(words: Sequence[str]) -> pd.Series:
    sounds = norms.look_up(norms.pronunciations(), words)
    # Each vowel carries a stress digit.
    return sounds.map(lambda symbols: sum(map(symbols.count, "012")), na_action="ignore")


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
    spellings, known = pd.Series(words, dtype=object).str.lower(), lexicon(language)
    counts = np.zeros(len(words))
    for length, alike in spellings.groupby(spellings.map(len)):
        # At equal lengths, a single edit can only be a substitution.
        others = [word for word in known if len(word) == length]
        for start in range(0, len(alike), 2000):
            some = alike.iloc[start : start + 2000]
            counts[some.index] = (_edits(list(some), others) == 1).sum(axis=1)
    return counts


def _edits(some: list[str], others: list[str]) -> np.ndarray:
    # 16 bits, because numpy partitions these with vector instructions.
    return cdist(some, others, scorer=Levenshtein.distance, dtype=np.int16, workers=-1)


def old20(words: Sequence[str], language: str) -> np.ndarray:
    """The mean edit distance to the 20 closest other words (Yarkoni, Balota & Yap, 2008)."""
    spellings = [word.lower() for word in words]
    return _closest_20(spellings, spellings, lexicon(language), lexicon(language))


def pld20(words: Sequence[str]) -> np.ndarray:
    """The same over phonemes, without stress. A homophone is another word, at distance 0."""
    known = lexicon("en")
    others = _one_letter_each(norms.pronunciations()[known])
    sounds = norms.look_up(norms.pronunciations(), words).dropna()
    result = np.full(len(words), np.nan)
    spellings = [words[i].lower() for i in sounds.index]
    result[sounds.index] = _closest_20(_one_letter_each(sounds), spellings, others, known)
    return result


def _one_letter_each(pronunciations: pd.Series) -> list[str]:
    """Edit distances count characters, so each phoneme must be one."""
    text = "\n".join(pronunciations).translate(str.maketrans("", "", "012"))
    digraphs = "AA AE AH AO AW AY CH DH EH ER EY HH IH IY JH NG OW OY SH TH UH UW ZH"
    for symbol, letter in zip(digraphs.split(), ascii_lowercase, strict=False):
        text = text.replace(symbol, letter)
    return text.replace(" ", "").splitlines()


def _closest_20(
    forms: list[str], words: list[str], other_forms: list[str], other_words: list[str]
) -> np.ndarray:
    def measure(progress: Callable[[float], None]) -> resources.Arrays:
        own_place = pd.Index(other_words).get_indexer(pd.Index(words))
        means = np.empty(len(forms))
        for start in range(0, len(forms), 256):
            rows = slice(start, start + 256)
            table = _edits(forms[rows], other_forms)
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
