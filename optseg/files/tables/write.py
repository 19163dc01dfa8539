"""Write a table so that its text stays text in a spreadsheet.

A spreadsheet would run a text that starts with =, +, - or @ as a formula. In a CSV file, such a
text gets an apostrophe before it, which is called its formula guard.
"""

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
from optseg.core.slow_imports import openpyxl
from optseg.files.tables.table import Table

# Text that already starts with apostrophes gains one more, so reading back is never ambiguous.
_FORMULA = re.compile(r"'*[=+\-@]")
_QUOTED_GUARDED_CELL = re.compile(r"""(?m)(?:^|[,\t])"'+[=+\-@]""")
# Every delimiter is quoted, since Excel splits on semicolons in much of the world.
_NEEDS_QUOTES = re.compile(r"""[",;|\t\r\n]|^'+[=+\-@]""")
_MAX_XLSX_CELL_CHARACTERS = 32_767


def add_formula_guard(text: str) -> str:
    """Put an apostrophe before a text that a spreadsheet would run as a formula, such as =A1."""
    return "'" + text if _FORMULA.match(text) and not numbers.is_number(text) else text


def remove_formula_guard(text: str) -> str:
    """Remove the apostrophe that `add_formula_guard` puts before a text such as =A1."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def has_optseg_formula_guards(csv_text: str) -> bool:
    """Return whether a CSV file's apostrophes before formulas are optseg's, and not someone's text.

    optseg puts quotation marks around a guarded cell. Other programs do that around all or none.
    """
    first_line = csv_text.partition("\n")[0]
    has_unquoted_heading = bool(re.sub(r'"[^"]*"|[\s,;|]', "", first_line))
    starts_with_guard = csv_text.startswith("\"'")
    if not (has_unquoted_heading or starts_with_guard):
        return False
    return _QUOTED_GUARDED_CELL.search(csv_text) is not None


def write_table(frame: pd.DataFrame, path: Path) -> None:
    """Write a DataFrame without its index as xlsx, TSV or CSV, as the file's extension says."""
    extension = path.suffix.lower()
    if extension == ".xlsx":
        content = _xlsx_bytes(frame)
    elif extension == ".tsv":
        content = csv_bytes(frame, "\t")
    elif extension == ".csv":
        content = csv_bytes(frame)
    else:
        raise OptsegError(f"Cannot write {path.name}: end its name in .csv, .tsv or .xlsx.")
    path.write_bytes(content)


def csv_bytes(frame: pd.DataFrame, delimiter: str = ",") -> bytes:
    """Return a DataFrame without its index as a CSV file in UTF-8, with formula guards."""
    rows = zip(*map(_csv_fields, _columns_with_names(frame)), strict=True)
    text = "\n".join(map(delimiter.join, rows)) + "\n"
    # Without a byte-order mark, Excel shows é as Ã©.
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")


def csv_line(cells: Iterable[object]) -> str:
    """Return one row of a CSV file, with formula guards and its line end."""
    return ",".join(_csv_fields(list(cells))) + "\n"


def _columns_with_names(frame: pd.DataFrame) -> list[list[Any]]:
    """Return each column as a list of its name and then its cells, with None for a missing one."""
    values = frame.astype(object).to_numpy().T
    columns = np.where(pd.isna(values), np.array(None), values).tolist()
    return [[str(name), *cells] for name, cells in zip(frame.columns, columns, strict=True)]


def _csv_fields(cells: list[Any]) -> Iterable[str]:
    """Return cells as they are written in a CSV file."""
    is_all_text = set(map(type, cells)) == {str}  # Then no cell needs a look at its type.
    return map(_csv_text_field if is_all_text else _csv_field, cells)


def _csv_field(cell: object) -> str:
    """Return a cell of any type as it is written in a CSV file. None is an empty field."""
    # Minus infinity is treated as text, since a spreadsheet would take -inf for a formula.
    if isinstance(cell, int) or (isinstance(cell, float) and cell > -math.inf):
        return str(cell)
    return "" if cell is None else _csv_text_field(str(cell))


@lru_cache(1 << 14)  # A table of trials has the same few texts on every row.
def _csv_text_field(text: str) -> str:
    """Return a stripped text with the formula guard and the quotation marks that CSV needs."""
    text = add_formula_guard(text.strip())
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def _xlsx_bytes(frame: pd.DataFrame) -> bytes:
    """Return a DataFrame as a workbook with the one sheet "items", in which text stays text."""
    rows = list(zip(*_columns_with_names(frame), strict=True))
    _refuse_texts_unfit_for_xlsx(cell for row in rows for cell in row if isinstance(cell, str))
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("items")
    for row in rows:
        sheet.append([_xlsx_cell(sheet, value) for value in row])
    stream = io.BytesIO()
    book.save(stream)
    return stream.getvalue()


def _refuse_texts_unfit_for_xlsx(texts: Iterable[str]) -> None:
    """Refuse a text that has a control character, or is too long for a cell of a workbook."""
    illegal_characters = openpyxl.cell.cell.ILLEGAL_CHARACTERS_RE
    for text in texts:
        if illegal_characters.search(text) or len(text) > _MAX_XLSX_CELL_CHARACTERS:
            raise OptsegError(
                f"An xlsx file cannot hold {text[:40]!r}: it has a control character, or more "
                f"than {_MAX_XLSX_CELL_CHARACTERS:,} characters."
            )


def _xlsx_cell(sheet: Any, value: object) -> object:
    """Return what to give openpyxl for a value, so that texts such as =A1 and #N/A stay text."""
    if not isinstance(value, str) or not value.startswith(("=", "#")):
        return None if value == "" else value
    cell = openpyxl.cell.WriteOnlyCell(sheet, value)
    cell.data_type = "s"  # Otherwise openpyxl would store a formula or an error.
    return cell


def stored_copy_bytes(table: Table) -> bytes:
    """Return a file that gives this table again: its original file if that will do, or else CSV."""
    if table.original_bytes is not None:
        return table.original_bytes
    return csv_bytes(table.texts())


def stored_copy_hash(table: Table) -> str:
    """Return the SHA-256 hash of the copy that a result would keep of a table."""
    return hashlib.sha256(stored_copy_bytes(table)).hexdigest()


def store_copy(table: Table, folder: Path) -> str:
    """Write a copy of an input into a result's `inputs`, and return its path from `folder`.

    If the name is taken, underscores are put before it.
    """
    path = folder / "inputs" / table.filename
    while path.exists():
        path = path.with_name("_" + path.name)
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(stored_copy_bytes(table))
    return f"inputs/{path.name}"
