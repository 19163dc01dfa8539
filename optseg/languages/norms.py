"""Published norms, bundled or downloaded, as tables indexed by word."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from optseg.core.errors import OptsegError
from optseg.files import resources
from optseg.files.cache import Arrays, cached_arrays, pack_texts, unpack_texts
from optseg.files.disk import sha256_of
from optseg.files.tables import read_table
from optseg.languages import word_lookup

# The columns that each downloaded table must have, beside "Word".
DOWNLOADED_COLUMNS = {
    "concreteness": ["Conc.M"],
    "aoa": ["Rating.Mean"],
    "subtlex-nl": ["FREQcount", "CDcount", "dominant.pos"],
}
BUNDLED_FILES = {
    "subtlex-us": "subtlex_us.csv.gz",
    "warriner": "BRM-emot-submit.csv.gz",
    "glasgow": "glasgow_means.csv.gz",
    "prevalence": "prevalence_en.csv.gz",
}
ZIPF_UNIT = "Zipf: log10 per billion words"
LOG_COUNT_UNIT = "log10(count + 1)"
LOG_FILMS_UNIT = "log10(films + 1)"


@dataclass(frozen=True)
class Norm:
    """A feature that is looked up in a published table."""

    name: str
    unit: str
    sources: tuple[str, ...]  # keys of `SOURCES` in features/sources.py
    load_table: Callable[[], pd.DataFrame]
    column: str
    categorical: bool = False

    def all_values(self) -> pd.Series:
        """Return the value of every word that has one, indexed by word."""
        return self.load_table()[self.column].dropna()

    def values_of(self, words: Sequence[str]) -> pd.Series:
        """Return the value of each of these words, or NaN for one that the table lacks."""
        return word_lookup.look_up(self.load_table()[self.column], words)


def read_bundled_norms(source: str, columns: list[str], word_column: str = "Word") -> pd.DataFrame:
    """Read columns of norms that come with optseg, by word. `source` keys `BUNDLED_FILES`.

    Parsing SUBTLEX takes a tenth of a second, so the columns are kept in optseg's cache.
    """
    path = resources.BUNDLED_DATA / BUNDLED_FILES[source]
    key = f"{sha256_of(path)} {word_column} {columns}"
    arrays = cached_arrays(source, key, lambda: _parse_bundled_norms(path, word_column, columns))
    words = pd.Index(unpack_texts(arrays.pop(word_column)), dtype=object, name=word_column)
    table = pd.DataFrame(index=words)
    for column, array in arrays.items():
        if array.dtype == np.uint8:
            # pandas 3's own type for text is slow to make, and slow to look words up in.
            table[column] = pd.Series(unpack_texts(array), words, object)
        else:
            table[column] = array
    return table


def _parse_bundled_norms(path: Path, word_column: str, columns: list[str]) -> Arrays:
    """Return columns of a CSV file as arrays of numbers, or of bytes where they hold text."""
    table = pd.read_csv(
        path,
        usecols=[word_column, *columns],
        dtype={word_column: object},
        keep_default_na=False,  # "null" and "nan" are English words.
    )
    return {
        column: values.to_numpy() if pd.api.types.is_numeric_dtype(values) else pack_texts(values)
        for column, values in table.items()
    }


def read_norms_file(name: str, path: Path) -> Arrays:
    """Read "Word" and the other columns that optseg uses from a file of the named norms.

    Refuse a file that lacks one of them, or has text where numbers belong.
    """
    table = read_table(path)
    arrays = {"Word": np.array(table.text(table.require_column("Word")), str)}
    for column in DOWNLOADED_COLUMNS[name]:
        values = table.values(table.require_column(column))
        if values.dtype == float:
            arrays[column] = values.to_numpy()
        elif column == "dominant.pos":
            arrays[column] = np.array(values.fillna(""), str)
        else:
            raise OptsegError(f'"{column}" in {table.name} should hold numbers.')
    return arrays


def load_downloaded_norms(name: str) -> pd.DataFrame:
    """Return the named norms, indexed by word. They are downloaded and parsed only once."""
    path = resources.fetch_resource(name)
    arrays = cached_arrays(name, sha256_of(path), lambda: read_norms_file(name, path))
    return pd.DataFrame(arrays).set_index("Word")
