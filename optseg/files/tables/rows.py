"""Rows of cells, whatever kind of file they came from, and the limits on their size."""

import unicodedata
from collections.abc import Iterable
from datetime import date, time
from typing import Any

from optseg.core.errors import OptsegError

# A row is its number in the file, and its cells. Each cell is a text or a float. The numbers start
# at 1, and a header that is no row of the file has the number 0.
Row = tuple[int, list[Any]]

MAX_BYTES = 200_000_000
MAX_ROWS = 2_000_000
MAX_COLUMNS = 20_000
MAX_CELLS = 20_000_000
# The layout of a file is judged from this many rows at its top.
SAMPLE_ROWS = 200
# From here on, a float cannot hold every whole number.
EXACT_FLOAT_LIMIT = 2**53
_INVISIBLE_CHARACTERS = " \t\r\n\u00a0\u202f\u200b\ufeff"


def check_file_size(name: str, n_bytes: int) -> None:
    """Refuse a file that has more bytes than a table may have."""
    if n_bytes > MAX_BYTES:
        raise OptsegError(f"{name} is too large: tables may hold {MAX_BYTES // 10**6} MB.")


def check_shape(name: str, n_rows: int, n_columns: int) -> None:
    """Refuse a table with too many rows, columns or cells. `n_rows` includes the header."""
    n_body_rows = n_rows - 1
    for count, limit, unit in [
        (n_body_rows, MAX_ROWS, "rows"),
        (n_columns, MAX_COLUMNS, "columns"),
        (n_body_rows * n_columns, MAX_CELLS, "cells"),
    ]:
        if count > limit:
            raise OptsegError(
                f"{name} is too large: tables may have {limit:,} {unit}. Save a copy with only the "
                "rows and columns that you need."
            )


def clean_cell(text: str) -> str:
    """Return a cell's text without white space at its ends, and with composed accents (NFC)."""
    return unicodedata.normalize("NFC", text.strip(_INVISIBLE_CHARACTERS))


def as_cell(value: Any) -> str | float:
    """Return a typed value as a table holds it: a number as a float, and all else as text.

    A boolean becomes "TRUE" or "FALSE", a date gets its ISO form, and a number that is too long
    for a float becomes its digits.
    """
    if isinstance(value, str):
        return clean_cell(value)
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return float(value) if abs(value) < EXACT_FLOAT_LIMIT else f"{value:.0f}"
    if isinstance(value, date | time):
        return value.isoformat().removesuffix("T00:00:00")
    return str(value)


def nonempty_rows(rows: Iterable[Row]) -> list[Row]:
    """Return the rows in which at least one cell holds something."""
    return [(number, cells) for number, cells in rows if cells.count("") < len(cells)]
