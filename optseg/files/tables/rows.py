"""Rows of cells, whatever kind of file they came from, and the limits on their size."""

import unicodedata
from collections.abc import Iterable
from typing import Any

from optseg.core.errors import OptsegError

Row = tuple[int, list[Any]]  # its number in the file, and its cells

MOST_BYTES, MOST_ROWS, MOST_COLUMNS, MOST_CELLS = 200_000_000, 2_000_000, 20_000, 20_000_000
_INVISIBLE = " \t\r\n\u00a0\u202f\u200b\ufeff"


def check_size(name: str, size: int) -> None:
    if size > MOST_BYTES:
        raise OptsegError(f"{name} is too large: tables may hold {MOST_BYTES // 10**6} MB.")


def check_shape(name: str, rows: int, columns: int) -> None:
    for count, most, unit in [
        (rows - 1, MOST_ROWS, "rows"),
        (columns, MOST_COLUMNS, "columns"),
        ((rows - 1) * columns, MOST_CELLS, "cells"),
    ]:
        if count > most:
            raise OptsegError(
                f"{name} is too large: tables may have {most:,} {unit}. Save a copy with only the "
                "rows and columns that you need."
            )


def clean(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip(_INVISIBLE))


def filled_rows(rows: Iterable[Row]) -> list[Row]:
    return [(number, cells) for number, cells in rows if cells.count("") < len(cells)]
