"""What a word's sounds give: IPA, phonemes, syllables and PLD20.

They are a pronouncing dictionary's if the language has one, and otherwise espeak's.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import pandas as pd

from optseg.features.neighbourhood import closest
from optseg.features.pronounce import pronounce
from optseg.features.spoken import looked_up
from optseg.languages import norms
from optseg.languages.language import Language
from optseg.phonology import counts
from optseg.phonology.ipa import written


def _transcribed(words: Sequence[str], language: Language) -> pd.Series:
    """Each word's phonemes between spaces, or NaN."""
    if language.dictionary is None:
        return _by_espeak(tuple(words), language)
    return norms.look_up(language.dictionary.entries(), words)


@lru_cache(2)
def _by_espeak(words: tuple[str, ...], language: Language) -> pd.Series:
    heard = (word for word, _ in pronounce(words, language))
    found = [counts.as_phonemes(word, language.diphthong_is_one) or np.nan for word in heard]
    return pd.Series(found, dtype=object)


def ipa(words: Sequence[str], language: Language) -> list[str | float]:
    return [written(word) or np.nan for word in looked_up(words, language)]


def phonemes(words: Sequence[str], language: Language) -> pd.Series:
    return _transcribed(words, language).map(lambda own: own.count(" ") + 1, na_action="ignore")


def syllables(words: Sequence[str], language: Language) -> pd.Series:
    count = language.dictionary and language.dictionary.syllables
    found = _transcribed(words, language) if count else _by_espeak(tuple(words), language)
    return found.map(count or counts.syllables, na_action="ignore")


def pld20(words: Sequence[str], language: Language) -> np.ndarray:
    """OLD20 over phonemes, without stress. A homophone is another word, at distance 0."""
    sounds, others = (_transcribed(own, language).dropna() for own in (words, language.lexicon))
    known = tuple(np.array(language.lexicon, object)[others.index])
    shorten = (language.dictionary or counts).one_letter_each
    forms = shorten(pd.concat([others, sounds]))
    result = np.full(len(words), np.nan)
    spellings = [language.lower(norms.bare(words[i])) for i in sounds.index]
    result[sounds.index] = closest(forms[len(others) :], spellings, forms[: len(others)], known)[0]
    return result
