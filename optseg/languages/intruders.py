"""Names and foreign words in a corpus. They are about as frequent in unrelated languages."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import pandas as pd

from optseg.languages.norms import wordfreq_zipf

# Of five families. Each has text from the web and from subtitles, so names abound.
_WITNESSES = ("fi", "hu", "id", "pl", "tr")


@cache
def common_words(code: str) -> dict[str, float]:
    """The words that occur once in a million or more, with their Zipf values."""
    from wordfreq import get_frequency_list

    bands = get_frequency_list(code, "small")
    return {word: (900 - at) / 100 for at, band in enumerate(bands) for word in band}


def are_foreign(words: Sequence[str], code: str) -> np.ndarray:
    """`words` are spelled as wordfreq lists them."""

    def zipf_in(other: str) -> np.ndarray:
        return wordfreq_zipf(other).reindex(pd.Index(words, dtype=object)).fillna(0).to_numpy()

    own = zipf_in(code)
    witnesses = [common_words(other) for other in _WITNESSES if other != code]
    abroad = np.array([[known.get(word, 0) for word in words] for known in witnesses])
    # Any one language may have the same spelling by chance, so the second highest counts.
    return (np.sort(abroad, axis=0)[-2] > own - 0.6) | (zipf_in("en") > own + 0.5)
