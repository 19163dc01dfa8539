"""What a word's sounds give: IPA, phonemes, syllables and PLD20.

They are a pronouncing dictionary's if the language has one, and otherwise espeak's.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import pandas as pd

from optseg.features.neighbourhood import cached_neighbourhoods
from optseg.features.pronounce import pronounce
from optseg.features.transcriptions import standard_sounds
from optseg.languages.language import Language
from optseg.languages.word_lookup import look_up, strip_punctuation
from optseg.phonology import counts
from optseg.phonology.ipa import join_sounds


def _spaced_phonemes(words: Sequence[str], language: Language) -> pd.Series:
    """Return each word's phonemes between spaces, in the dictionary's own alphabet, or NaN."""
    if language.dictionary is None:
        return _spaced_ipa_phonemes(tuple(words), language)
    return look_up(language.dictionary.entries(), words)


@lru_cache(2)
def _spaced_ipa_phonemes(words: tuple[str, ...], language: Language) -> pd.Series:
    """Return each word's IPA phonemes between spaces, guessed by espeak if need be, or NaN."""
    transcriptions = [
        counts.join_phonemes(sounds, language.diphthong_is_one) or np.nan
        for sounds, _ in pronounce(words, language)
    ]
    return pd.Series(transcriptions, dtype=object)


def ipa_texts(words: Sequence[str], language: Language) -> list[str | float]:
    """Return each word's pronunciation as IPA text without stress, or NaN if it has none."""
    return [join_sounds(sounds) or np.nan for sounds in standard_sounds(words, language)]


def count_phonemes(words: Sequence[str], language: Language) -> pd.Series:
    """Count each word's phonemes, with NaN for a word that has no pronunciation."""
    transcriptions = _spaced_phonemes(words, language)
    return transcriptions.map(lambda phonemes: phonemes.count(" ") + 1, na_action="ignore")


def count_syllables(words: Sequence[str], language: Language) -> pd.Series:
    """Count the syllables in each word's pronunciation, with NaN for a word that has none."""
    dictionary = language.dictionary
    if dictionary and dictionary.count_syllables:
        return _spaced_phonemes(words, language).map(dictionary.count_syllables, na_action="ignore")
    return _spaced_ipa_phonemes(tuple(words), language).map(
        counts.count_syllables, na_action="ignore"
    )


def pld20(words: Sequence[str], language: Language) -> np.ndarray:
    """Return each word's mean edit distance in phonemes to the 20 closest words, or NaN.

    Stress does not count. A homophone is another word, at distance 0.
    """
    word_phonemes = _spaced_phonemes(words, language).dropna()
    lexicon_phonemes = _spaced_phonemes(language.lexicon, language).dropna()
    lexicon_words = tuple(np.array(language.lexicon, object)[lexicon_phonemes.index])
    # Both are rewritten in one call, so that a phoneme has the same letter in both.
    all_phonemes = pd.concat([lexicon_phonemes, word_phonemes])
    if language.dictionary:
        all_forms = language.dictionary.one_letter_per_phoneme(all_phonemes)
    else:
        all_forms = counts.one_letter_per_phoneme(all_phonemes)
    lexicon_forms, forms = all_forms[: len(lexicon_words)], all_forms[len(lexicon_words) :]
    spellings = [language.lower(strip_punctuation(words[row])) for row in word_phonemes.index]
    mean_distances, _ = cached_neighbourhoods(forms, spellings, lexicon_forms, lexicon_words)
    values = np.full(len(words), np.nan)
    values[word_phonemes.index] = mean_distances
    return values
