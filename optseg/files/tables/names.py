"""Comparing, sorting and renaming the names of columns and of categories."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

import numpy as np
import pandas as pd

from optseg.core import numbers

_DIGITS = re.compile(r"\d+")


@lru_cache(1 << 12)  # A folder of responses has the same columns in every file.
def name_key(name: str) -> str:
    """Return the form in which names are compared, without case, full width or stray spaces."""
    return " ".join(name.translate(numbers.FULL_WIDTH_TO_ASCII).split()).casefold()


@lru_cache(1 << 12)
def loose_name_key(name: str) -> str:
    """Return a name's key without separators, so that "Item Type" is the same as item_type."""
    return re.sub(r"[ _.\-]", "", name_key(name))


def label_key(text: str) -> str:
    """Return the form in which categories are compared: `name_key` without closing full stops.

    A text of nothing but full stops stays as it is.
    """
    return name_key(text).rstrip(".") or text


def with_commonest_spellings(text: pd.Series) -> pd.Series:
    """Replace each text by the commonest spelling that has the same `label_key`. NaN stays NaN."""
    codes, spellings = pd.factorize(text.to_numpy(object))
    keys = list(map(label_key, spellings))
    counts = np.bincount(codes[codes >= 0])
    commonest_by_key: dict[str, str] = {}
    for code in np.argsort(-counts, kind="stable").tolist():
        commonest_by_key.setdefault(keys[code], spellings[code])
    # A missing value has the code -1, which picks the NaN at the end.
    replacements = np.array([*map(commonest_by_key.get, keys), np.nan], object)
    return pd.Series(replacements[codes], text.index, object, text.name)


def in_natural_order(names: Iterable[str]) -> list[str]:
    """Sort names by the value of the numbers in them, so that "list 2" comes before "list 10"."""
    return sorted(names, key=lambda name: _DIGITS.sub(lambda digits: digits[0].zfill(20), name))


def renames_for_clashing_columns(
    columns: Iterable[str], reserved_names: Iterable[str]
) -> dict[str, str]:
    """Return new names for the user's columns whose names a result needs for columns of its own.

    An example is {"score": "score_original"}. Columns that do not clash are left out.
    """
    columns = list(columns)
    reserved_keys = set(map(name_key, reserved_names))
    new_names = {}
    for column in columns:
        if name_key(column) not in reserved_keys:
            continue
        new_name = f"{column}_original"
        while new_name in columns:
            new_name += "_original"
        new_names[column] = new_name
    return new_names


def with_copy_numbers(names: list[str]) -> list[str]:
    """Number the repeats among column names, so that a second "Comments" is "Comments (2)"."""
    counts: Counter[str] = Counter()
    distinct_names = []
    for name in names:
        counts[name] += 1
        is_repeat = name != "" and counts[name] > 1
        distinct_names.append(f"{name} ({counts[name]})" if is_repeat else name)
    return distinct_names


def without_copy_number(column: str) -> str:
    """Return a column's name without the (2) that tells it from an earlier one of that name."""
    return re.sub(r" \(\d+\)$", "", column)
