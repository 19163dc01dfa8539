"""Finding a word in a table, whatever its case and the punctuation around it."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import regex

_OUTER_PUNCTUATION = regex.compile(r"^[[\p{P}\s]--[\-/#%&@]]+|[[\p{P}\s]--[\-/#%&@]]+$", regex.V1)


def fold_spelling(text: str) -> str:
    """Return the text in lower case, with straight apostrophes and, for paths, forward slashes."""
    return text.lower().replace("’", "'").replace("\\", "/")


def strip_punctuation(word: str) -> str:
    """Return a word without the punctuation and spaces around it, unless that is all it has.

    The signs - / # % & @ stay: a hyphen there marks an affix, and a slash marks IPA.
    """
    if word.isalpha():
        return word
    return _OUTER_PUNCTUATION.sub("", word) or word


def _strip_and_fold(word: str) -> str:
    """Return a word in lower case and without the punctuation around it."""
    return fold_spelling(strip_punctuation(word))


def look_up(values: pd.Series, words: Sequence[str]) -> pd.Series:
    """Return each word's entry in a series that is indexed by word, or NaN, with an index from 0.

    The entry is the one spelled exactly so, else in lower case, else in any case. Failing those,
    the same are tried without the punctuation around the word. Case can matter: Warriner's norms
    rate both "aids" and "AIDS". But Excel also turned "true" into "TRUE".
    """
    if not values.index.is_unique:
        values = values[~values.index.duplicated()]
    rows = values.index.get_indexer(pd.Index(words, dtype=object))
    missing = np.flatnonzero(rows < 0)
    if len(missing):
        word_array = np.asarray(words, object)
        row_of_folded_key = _rows_of_keys_that_need_folding(values.index.tolist())
        for respell in (fold_spelling, strip_punctuation, _strip_and_fold):
            spellings = list(map(respell, word_array[missing]))
            exact_rows = values.index.get_indexer(pd.Index(spellings, dtype=object))
            any_case_rows = [row_of_folded_key.get(spelling, -1) for spelling in spellings]
            rows[missing] = np.where(exact_rows < 0, any_case_rows, exact_rows)
            missing = missing[rows[missing] < 0]
            # A word of letters alone has no punctuation to lose, so it is not tried again.
            missing = missing[[not word.isalpha() for word in word_array[missing]]]
    values_then_nan = np.append(values.to_numpy(), np.nan)  # Row -1 is the NaN.
    return pd.Series(values_then_nan[rows], dtype=float if values.dtype.kind in "fi" else object)


def _rows_of_keys_that_need_folding(keys: list[str]) -> dict[str, int]:
    """Return the row of each key that is not lower case or has a backslash, by its folded form."""
    is_folded = np.fromiter(map(str.islower, keys), bool, len(keys))
    if "\\" in "".join(keys):
        is_folded &= ["\\" not in key for key in keys]
    return {fold_spelling(keys[row]): row for row in np.flatnonzero(~is_folded).tolist()}
