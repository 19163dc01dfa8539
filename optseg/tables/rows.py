"""From the bytes of a text file or a workbook to rows of cells."""

import csv
import io
import re
import unicodedata
import warnings
import zipfile
from collections import Counter
from datetime import date, datetime, time
from itertools import islice
from typing import Any

from optseg.errors import OptsegError
from optseg.tables import numbers
from optseg.tables.write import unescape

Row = tuple[int, list[Any]]  # its number in the file, and its cells

MOST_BYTES = 200_000_000
NO_DELIMITER = "\x1f"
_INVISIBLE = " \t\r\n\u00a0\u202f\u200b\ufeff"


def check_size(name: str, size: int, most: int = MOST_BYTES) -> None:
    if size > most:
        raise OptsegError(f"{name} is too large: tables may hold {MOST_BYTES // 10**6} MB.")


def decode(name: str, data: bytes) -> str:
    from charset_normalizer import from_bytes

    # Stimuli hold rare letters, which the library's ranking takes for a sign of the wrong encoding:
    # it prefers cp1252 for one short UTF-8 file in ten. Text that is valid as UTF-8 is UTF-8.
    readings = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=100)
    best = min(readings, key=lambda each: "utf_8" not in each.could_be_from_charset, default=None)
    if best is None or "\x00" in str(best) or data.startswith(b"\xd0\xcf\x11\xe0"):
        raise OptsegError(f"{name} is not text or xlsx. Save it as xlsx or as CSV (UTF-8).")
    return str(best)


def find_delimiter(lines: list[str], plain: bool) -> str:
    """The delimiter that gives the most rows one same width."""
    sample = list(islice((line for line in lines if line.strip()), 200))
    best, best_share = NO_DELIMITER, 0.0
    for delimiter in "\t;,|":
        try:
            rows = list(csv.reader(sample, delimiter=delimiter, skipinitialspace=True))
        except csv.Error:
            continue
        widths = Counter(len(row) for row in rows if len(row) > 1)
        if not widths:
            continue
        width, count = widths.most_common(1)[0]
        share = count / len(rows)
        header = next(row for row in rows if len(row) > 1)
        has_numbers = any(map(numbers.is_number, rows[-1]))
        if plain:  # sentences have commas too
            filled = sum(sum(map(bool, row)) > 1 for row in rows) > len(rows) / 2
            usable = filled and (delimiter == "\t" or (share > 0.7 and has_numbers))
        else:
            is_prose = not has_numbers and all(", " in line for line in sample if "," in line)
            usable = len(rows[0]) > 1 or (share > 0.5 and not (is_prose and delimiter == ","))
        # Decimal commas split the rows as evenly as the true delimiter does, but not the header.
        share += 0.25 * (len(header) == width and not any(map(numbers.is_number, header)))
        if usable and share > best_share:
            best, best_share = delimiter, share
    return best


def text_rows(name: str, lines: list[str], delimiter: str) -> list[Row]:
    # A space between a closing quotation mark and the delimiter is harmless, but not to `csv`.
    spaced = re.compile(rf'((?:^|{re.escape(delimiter)}) *"[^"]*") +(?={re.escape(delimiter)}|$)')
    lines = [spaced.sub(r"\1", line) if '" ' in line else line for line in lines]
    rows: list[Row] = []
    try:
        for cells in csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True):
            rows.append((len(rows) + 1, cells))
    except csv.Error as error:
        if delimiter not in ("\t", NO_DELIMITER):  # those often leave quotation marks bare
            raise OptsegError(
                f"{name}, row {len(rows) + 1}: a quotation mark is not closed, or text follows "
                f"it ({error})."
            ) from error
        rows = [(number, line.split(delimiter)) for number, line in enumerate(lines, 1)]
    return filled_rows(rows, escaped=True)


def sheet_rows(name: str, data: bytes) -> tuple[str, list[Row]]:
    """The rows of the first visible sheet that has any, and a name that says which it was."""
    from openpyxl import load_workbook

    try:
        unpacked = sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist())
        check_size(name, unpacked, 5 * MOST_BYTES)  # XML is wordy
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and extensions that we do not use
            book = load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            for sheet in sheets:
                sheet.reset_dimensions()  # some programs record them wrongly
                cells = ([_sheet_value(cell) for cell in row] for row in sheet.iter_rows())
                if rows := filled_rows(enumerate(cells, 1)):
                    return (f'{name} (sheet "{sheet.title}")' if len(sheets) > 1 else name), rows
    except OptsegError:
        raise
    except Exception as error:  # a damaged workbook can fail in any way
        raise OptsegError(f"{name} is not a readable xlsx file. Save it as xlsx or CSV.") from error
    return name, []


def _sheet_value(cell: Any) -> str | float:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int) and re.fullmatch("00+", cell.number_format or ""):
        return str(value).zfill(len(cell.number_format))  # shown as 007
    if isinstance(value, int | float):
        return float(value) if abs(value) < 2**53 else str(value)
    if isinstance(value, datetime | date | time):
        return value.isoformat().removesuffix("T00:00:00")
    return str(value)


def filled_rows(rows: Any, escaped: bool = False) -> list[Row]:
    kept = []
    for number, cells in rows:
        cells = [_clean(cell, escaped) if isinstance(cell, str) else cell for cell in cells]
        if cells.count("") < len(cells):
            kept.append((number, cells))
    return kept


def _clean(text: str, escaped: bool) -> str:
    text = unicodedata.normalize("NFC", text.strip(_INVISIBLE))
    return unescape(text) if escaped and text.startswith("'") else text
