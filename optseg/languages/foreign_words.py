"""Names and foreign words in a corpus. They are about as frequent in unrelated languages."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import pandas as pd

from optseg.core.slow_imports import wordfreq
from optseg.languages.wordfreq_lists import wordfreq_zipf

# These are of five families. Each has text from the web and from subtitles, so names abound.
_COMPARISON_LANGUAGES = ("fi", "hu", "id", "pl", "tr")


@cache
def common_words(code: str) -> dict[str, float]:
    """Return the Zipf value of each word that occurs once in a million or more in a language."""
    bands = wordfreq.get_frequency_list(code, "small")
    return {word: (900 - number) / 100 for number, band in enumerate(bands) for word in band}


def are_foreign(words: Sequence[str], code: str) -> np.ndarray:
    """Return whether each word seems to be a name or a foreign word in the language `code`.

    Such a word is nearly as frequent in two unrelated languages, or clearly more so in English.
    `words` are spelled as wordfreq lists them.
    """

    def zipf_in(language_code: str) -> np.ndarray:
        """Return the words' Zipf values in a language, with 0 for a word that it lacks."""
        zipf = wordfreq_zipf(language_code).reindex(pd.Index(words, dtype=object))
        return zipf.fillna(0).to_numpy()

    native_zipf = zipf_in(code)
    word_lists = [common_words(other) for other in _COMPARISON_LANGUAGES if other != code]
    zipf_abroad = np.array([[zipf_of.get(word, 0) for word in words] for zipf_of in word_lists])
    # Any one language may have the same spelling by chance, so the second highest counts.
    second_highest = np.sort(zipf_abroad, axis=0)[-2]
    return (second_highest > native_zipf - 0.6) | (zipf_in("en") > native_zipf + 0.5)
