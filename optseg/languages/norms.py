"""Published norms, as tables indexed by word."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd
import regex

from optseg.core.errors import OptsegError
from optseg.files import resources
from optseg.files.disk import sha256_of
from optseg.files.tables import read_table

# The columns that each downloaded table must have, beside "Word".
DOWNLOADED_COLUMNS = {
    "concreteness": ["Conc.M"],
    "aoa": ["Rating.Mean"],
    "subtlex-nl": ["FREQcount", "CDcount", "dominant.pos"],
}
_AROUND = regex.compile(r"^[[\p{P}\s]--[\-/#%&@]]+|[[\p{P}\s]--[\-/#%&@]]+$", regex.V1)
BUNDLED_FILES = {
    "subtlex-us": "subtlex_us.csv.gz",
    "warriner": "BRM-emot-submit.csv.gz",
    "glasgow": "glasgow_means.csv.gz",
    "prevalence": "prevalence_en.csv.gz",
}
ZIPF, LOG_COUNT, LOG_FILMS = "Zipf: log10 per billion words", "log10(count + 1)", "log10(films + 1)"


@dataclass(frozen=True)
class Norm:
    """A feature that is looked up in a published table."""

    name: str
    unit: str
    sources: tuple[str, ...]  # keys of `SOURCES` in features/sources.py
    table: Callable[[], pd.DataFrame]
    column: str
    categorical: bool = False

    def listed(self) -> pd.Series:
        return self.table()[self.column].dropna()

    def of(self, words: Sequence[str]) -> pd.Series:
        return look_up(self.table()[self.column], words)


def bundled(source: str, columns: list[str], word: str = "Word") -> pd.DataFrame:
    # "null" and "nan" are English words.
    table = pd.read_csv(
        resources.BUNDLED / BUNDLED_FILES[source],
        usecols=[word, *columns],
        dtype={word: object},
        keep_default_na=False,
    )
    return table.set_axis(pd.Index(table.pop(word), dtype=object))


def read_download(name: str, path: Path) -> resources.Arrays:
    table = read_table(path)
    arrays = {"Word": np.array(table.text(table.column("Word")), str)}
    for column in DOWNLOADED_COLUMNS[name]:
        values = table.values(table.column(column))
        if values.dtype != float and column != "dominant.pos":
            raise OptsegError(f'"{column}" in {table.name} should hold numbers.')
        is_number = values.dtype == float
        arrays[column] = values.to_numpy() if is_number else np.array(values.fillna(""), str)
    return arrays


def downloaded(name: str) -> pd.DataFrame:
    path = resources.fetch(name)
    arrays = resources.cached(name, sha256_of(path), lambda: read_download(name, path))
    return pd.DataFrame(arrays).set_index("Word")


@cache
def wordfreq_zipf(language: str) -> pd.Series:
    """wordfreq's list of lower-case words, most frequent first."""
    import wordfreq

    # A list for each hundredth of a step on the log scale, from a frequency of 1 downwards.
    bands = wordfreq.get_frequency_list(language)
    zipf = np.repeat(np.arange(900, 900 - len(bands), -1) / 100, [len(band) for band in bands])
    return pd.Series(zipf, pd.Index(list(chain.from_iterable(bands)), dtype=object))


def wordfreq_key(word: str, language: str) -> str:
    """As wordfreq lists it: Straße is strasse."""
    if word.isascii() and language != "tr":
        return word.lower()
    from wordfreq.preprocess import preprocess_text

    return preprocess_text(word, language)  # type: ignore[arg-type]


def wordfreq_keys(words: Sequence[str], language: str) -> list[str]:
    """As one text, since wordfreq takes as long for a word as for a page."""
    text = "\n".join([word.replace("\n", " ") for word in words])
    return wordfreq_key(text, language).split("\n")[: len(words)]


def folded(text: str) -> str:
    """Whatever its case, its kind of apostrophe, and in a path its kind of slash."""
    return text.lower().replace("’", "'").replace("\\", "/")


def bare(word: str) -> str:
    """Without the punctuation around it. A hyphen there marks an affix, and a slash IPA."""
    return word if word.isalpha() else _AROUND.sub("", word) or word


def look_up(values: pd.Series, words: Sequence[str]) -> pd.Series:
    """Each word's entry: the one spelled exactly so, else in lower case, else in any case; and
    failing those, the same without the punctuation around it.

    Warriner's norms rate both "aids" and "AIDS", and Excel turned "true" into "TRUE".
    """
    values = values if values.index.is_unique else values[~values.index.duplicated()]
    rows = values.index.get_indexer(pd.Index(words, dtype=object))
    if len(absent := np.flatnonzero(rows < 0)):
        keys, asked = values.index.tolist(), np.asarray(words, object)
        is_folded = np.fromiter(map(str.islower, keys), bool, len(keys))
        if "\\" in "".join(keys):
            is_folded &= ["\\" not in key for key in keys]
        cased = {folded(keys[row]): row for row in np.flatnonzero(~is_folded).tolist()}
        for form in (folded, bare, lambda word: folded(bare(word))):
            forms = list(map(form, asked[absent]))
            found = values.index.get_indexer(pd.Index(forms, dtype=object))
            rows[absent] = np.where(found < 0, [cased.get(word, -1) for word in forms], found)
            absent = absent[rows[absent] < 0]
            absent = absent[[not word.isalpha() for word in asked[absent]]]  # the others are bare
    return pd.Series(
        np.append(values.to_numpy(), np.nan)[rows],
        dtype=float if values.dtype.kind in "fi" else object,
    )
