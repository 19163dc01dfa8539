"""Write a table so that its text stays text in a spreadsheet."""

import hashlib
import io
import math
import re
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from optseg.core import numbers
from optseg.core.errors import OptsegError
from optseg.files.tables.table import Table

# Text that already starts with apostrophes gains one more, so reading back is never ambiguous.
_FORMULA = re.compile(r"'*[=+\-@]")
_SIGNED = re.compile(r"""(?m)(?:^|[,\t])"'+[=+\-@]""")
# Every delimiter is quoted: Excel splits on semicolons in much of the world.
_NEEDS_QUOTES = re.compile(r"""[",;|\t\r\n]|^'+[=+\-@]""")


def escape(text: str) -> str:
    return "'" + text if _FORMULA.match(text) and not numbers.is_number(text) else text


def unescape(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def is_signed(text: str) -> bool:
    """Whether a CSV file's guards are optseg's, and not the apostrophes of someone's own text.

    optseg puts quotation marks around a guarded cell. Other programs do that around all or none.
    """
    header = re.sub(r'"[^"]*"|[\s,;|]', "", text.partition("\n")[0])
    return bool(header or text.startswith("\"'")) and bool(_SIGNED.search(text))


def write_table(frame: pd.DataFrame, path: Path) -> None:
    """Write xlsx, TSV or CSV, as the file's name says."""
    suffix = path.suffix.lower()
    if suffix not in (".xlsx", ".tsv", ".csv"):
        raise OptsegError(f"Cannot write {path.name}: end its name in .csv, .tsv or .xlsx.")
    delimiter = "\t" if suffix == ".tsv" else ","
    path.write_bytes(_xlsx_bytes(frame) if suffix == ".xlsx" else csv_bytes(frame, delimiter))


def _columns(frame: pd.DataFrame) -> list[list[Any]]:
    """Each one's name, and then its cells."""
    values = frame.astype(object).to_numpy().T
    cells = np.where(pd.isna(values), np.array(None), values).tolist()
    return [[str(name), *own] for name, own in zip(frame.columns, cells, strict=True)]


@lru_cache(1 << 14)  # a table of trials has the same few texts on every row
def _text_field(text: str) -> str:
    text = escape(text.strip())
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def _field(cell: object) -> str:
    if isinstance(cell, int) or (isinstance(cell, float) and cell > -math.inf):
        return str(cell)
    return "" if cell is None else _text_field(str(cell))


def _fields(cells: list[Any]) -> Iterable[str]:
    return map(_text_field if set(map(type, cells)) == {str} else _field, cells)


def csv_line(cells: Iterable[object]) -> str:
    return ",".join(_fields(list(cells))) + "\n"


def csv_bytes(frame: pd.DataFrame, delimiter: str = ",") -> bytes:
    rows = zip(*map(_fields, _columns(frame)), strict=True)
    text = "\n".join(map(delimiter.join, rows)) + "\n"
    # Without a byte-order mark, Excel shows é as Ã©.
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")


def _xlsx_bytes(frame: pd.DataFrame) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

    rows = list(zip(*_columns(frame), strict=True))
    for text in (cell for row in rows for cell in row if isinstance(cell, str)):
        if ILLEGAL_CHARACTERS_RE.search(text) or len(text) > 32_767:
            raise OptsegError(
                f"An xlsx file cannot hold {text[:40]!r}: it has a control character, or more "
                "than 32,767 characters."
            )
    book = Workbook(write_only=True)
    sheet = book.create_sheet("items")

    def cell(value: object) -> object:
        if not isinstance(value, str) or not value.startswith(("=", "#")):
            return None if value == "" else value
        text = WriteOnlyCell(sheet, value)
        text.data_type = "s"  # or openpyxl would store a formula or an error
        return text

    for row in rows:
        sheet.append([cell(value) for value in row])
    book.save(stream := io.BytesIO())
    return stream.getvalue()


def copy_bytes(table: Table) -> bytes:
    """A file that gives this table again."""
    if table.original is not None:
        return table.original
    return csv_bytes(table.texts())


def copy_hash(table: Table) -> str:
    return hashlib.sha256(copy_bytes(table)).hexdigest()


def keep_copy(table: Table, folder: Path) -> str:
    """Keep an input in a result folder. Returns the path from there."""
    path = folder / "inputs" / table.filename
    while path.exists():
        path = path.with_name("_" + path.name)
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(copy_bytes(table))
    return f"inputs/{path.name}"
