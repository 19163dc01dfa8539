"""The word lists of the library wordfreq, and the spellings under which it lists words."""

from collections.abc import Sequence
from functools import cache
from itertools import chain

import numpy as np
import pandas as pd

from optseg.core.slow_imports import wordfreq


@cache
def wordfreq_zipf(language: str) -> pd.Series:
    """Return wordfreq's Zipf values for a language code, by lower-case word, the highest first."""
    # It has a list of words for each hundredth of a step on the log scale, from Zipf 9 downwards.
    bands = wordfreq.get_frequency_list(language)
    band_zipf = np.arange(900, 900 - len(bands), -1) / 100
    zipf = np.repeat(band_zipf, [len(band) for band in bands])
    return pd.Series(zipf, pd.Index(list(chain.from_iterable(bands)), dtype=object))


def wordfreq_key(word: str, language: str) -> str:
    """Return a word as wordfreq lists it for a language code: "Straße" is "strasse"."""
    if word.isascii() and language != "tr":  # In Turkish, the lower case of I is ı.
        return word.lower()
    return wordfreq.preprocess.preprocess_text(word, language)


def wordfreq_keys(words: Sequence[str], language: str) -> list[str]:
    """Return many words as wordfreq lists them for a language code."""
    # They are converted as one text, since wordfreq takes as long for a word as for a page.
    text = "\n".join([word.replace("\n", " ") for word in words])
    return wordfreq_key(text, language).split("\n")[: len(words)]
