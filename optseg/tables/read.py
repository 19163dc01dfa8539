"""Read a table as people really save it."""

import csv
import gzip
import io
import os
import re
import unicodedata
import warnings
import zipfile
import zlib
from collections import Counter
from dataclasses import replace
from datetime import date, datetime, time
from itertools import islice
from pathlib import Path
from typing import Any, Protocol, TypeAlias, runtime_checkable

import pandas as pd

from optseg.errors import OptsegError
from optseg.tables import numbers
from optseg.tables.table import Table
from optseg.tables.write import csv_bytes, unescape


@runtime_checkable
class Result(Protocol):
    """A step's result, which a later step takes as it would take its folder."""

    def as_table(self) -> pd.DataFrame | Table: ...


TableLike: TypeAlias = (
    str | os.PathLike[str] | pd.DataFrame | pd.Series | list[str] | Table | Result
)
Row = tuple[int, list[Any]]  # its number in the file, and its cells

MOST_BYTES, MOST_ROWS, MOST_COLUMNS = 200_000_000, 2_000_000, 5_000
_INVISIBLE = " \t\r\n\u00a0\u202f\u200b\ufeff"
_NO_DELIMITER = "\x1f"
# The table that stands for each kind of result folder.
_RESULTS = ("items.csv", "nonwords.csv", "scores_wide.csv", "puns.csv", "pairs.csv")


def read_table(source: TableLike) -> Table:
    """Read a CSV, TSV, xlsx or text file, a result or its folder, a folder of pictures, a
    DataFrame or a list."""
    if isinstance(source, Result) and not isinstance(source, pd.DataFrame | pd.Series):
        source = source.as_table()
    if isinstance(source, Table):
        return source
    if not isinstance(source, str | os.PathLike):
        # By way of a file, so that the copy kept with a recipe is sure to read the same.
        return parse_table("the table", "table.csv", csv_bytes(_as_frame(source)))
    path = Path(source).expanduser()
    if path.is_dir():
        if not (tables := [path / name for name in _RESULTS if (path / name).exists()]):
            return _picture_table(path)
        path = tables[0]
    if not path.is_file():
        raise OptsegError(f"There is no file {path}.")
    _check_size(path.name, path.stat().st_size)
    return replace(parse_table(path.name, path.name, path.read_bytes()), folder=path.parent)


def _picture_table(folder: Path) -> Table:
    from optseg.pictures.folder import scan

    columns, notes = scan(folder)
    if not columns["picture"]:
        raise OptsegError(
            f"{folder} holds no pictures, and no items.csv. Name a file. {' '.join(notes)}".strip()
        )
    table = parse_table(folder.resolve().name, "pictures.csv", csv_bytes(pd.DataFrame(columns)))
    return replace(table, notes=notes, folder=folder)


def _as_frame(source: Any) -> pd.DataFrame:
    if isinstance(source, pd.Series):
        source = source.to_frame("word" if source.name is None else source.name)
    if not isinstance(source, pd.DataFrame):
        return pd.DataFrame({"word": list(source)})
    has_names = any(source.index.names) or not pd.api.types.is_integer_dtype(source.index)
    return source.reset_index() if has_names and source.index.name not in source else source


def _check_size(name: str, size: int, most: int = MOST_BYTES) -> None:
    if size > most:
        raise OptsegError(f"{name} is too large: tables may hold {MOST_BYTES // 10**6} MB.")


def parse_table(name: str, filename: str, raw: bytes) -> Table:
    """`name` is for messages, and `filename` tells the kind of file."""
    data, suffix = raw, Path(filename.lower().removesuffix(".gz")).suffix
    if filename.lower().endswith(".gz"):
        try:
            data = gzip.GzipFile(fileobj=io.BytesIO(raw)).read(MOST_BYTES + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise OptsegError(f"{name} is not a whole gzip file ({error}).") from error
        _check_size(name, len(data))
    if data.startswith(b"PK\x03\x04"):
        name, rows = _sheet_rows(name, data)
        return _table(name, filename, raw, rows, delimiter="")

    lines = io.StringIO(decode(name, data), newline=None).readlines()
    if len(lines) > MOST_ROWS + 1:
        raise OptsegError(f"{name} is too long: tables may have {MOST_ROWS:,} rows.")
    if lines and (hint := re.fullmatch(r'"?sep=(.)"?\s*', lines[0])):  # Excel's own marker
        delimiter, lines[0] = hint[1], "\n"
    else:
        delimiter = _delimiter(lines, plain=suffix in (".txt", ""))
    if delimiter == _NO_DELIMITER and suffix in (".txt", ""):
        rows = _filled((number, [line]) for number, line in enumerate(lines, 1))
        table = _table(name, filename, raw, [(0, ["word"]), *rows], delimiter)
        if rows[0][1][0].lower() in ("word", "words", "item", "items", "woord"):
            table.notes.append(
                f'A text file has no header, so "{rows[0][1][0]}", the first line of {name}, '
                "counts as an item. Delete that line if it is a heading."
            )
        if all(re.match(r"\d+[.)] \w", cells[0]) for _, cells in rows):
            table.notes.append(f"The lines of {name} are numbered, and the numbers count as text.")
        return table
    return _table(name, filename, raw, _text_rows(name, lines, delimiter), delimiter)


def decode(name: str, data: bytes) -> str:
    from charset_normalizer import from_bytes

    # Stimuli hold rare letters, which the library's ranking takes for a sign of the wrong encoding:
    # it prefers cp1252 for one short UTF-8 file in ten. Text that is valid as UTF-8 is UTF-8.
    readings = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=100)
    best = min(readings, key=lambda each: "utf_8" not in each.could_be_from_charset, default=None)
    if best is None or "\x00" in str(best) or data.startswith(b"\xd0\xcf\x11\xe0"):
        raise OptsegError(f"{name} is not text or xlsx. Save it as xlsx or as CSV (UTF-8).")
    return str(best)


def _delimiter(lines: list[str], plain: bool) -> str:
    """The delimiter that gives the most rows one same width."""
    sample = list(islice((line for line in lines if line.strip()), 200))
    best, best_share = _NO_DELIMITER, 0.0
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


def _text_rows(name: str, lines: list[str], delimiter: str) -> list[Row]:
    # A space between a closing quotation mark and the delimiter is harmless, but not to `csv`.
    spaced = re.compile(rf'((?:^|{re.escape(delimiter)}) *"[^"]*") +(?={re.escape(delimiter)}|$)')
    lines = [spaced.sub(r"\1", line) if '" ' in line else line for line in lines]
    rows: list[Row] = []
    try:
        for cells in csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True):
            rows.append((len(rows) + 1, cells))
    except csv.Error as error:
        if delimiter not in ("\t", _NO_DELIMITER):  # those often leave quotation marks bare
            raise OptsegError(
                f"{name}, row {len(rows) + 1}: a quotation mark is not closed, or text follows "
                f"it ({error})."
            ) from error
        rows = [(number, line.split(delimiter)) for number, line in enumerate(lines, 1)]
    return _filled(rows, escaped=True)


def _sheet_rows(name: str, data: bytes) -> tuple[str, list[Row]]:
    """The rows of the first visible sheet that has any, and a name that says which it was."""
    from openpyxl import load_workbook

    try:
        unpacked = sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist())
        _check_size(name, unpacked, 5 * MOST_BYTES)  # XML is wordy
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and extensions that we do not use
            book = load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            for sheet in sheets:
                sheet.reset_dimensions()  # some programs record them wrongly
                cells = ([_sheet_value(cell) for cell in row] for row in sheet.iter_rows())
                if rows := _filled(enumerate(cells, 1)):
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


def _filled(rows: Any, escaped: bool = False) -> list[Row]:
    kept = []
    for number, cells in rows:
        cells = [_clean(cell, escaped) if isinstance(cell, str) else cell for cell in cells]
        if cells.count("") < len(cells):
            kept.append((number, cells))
    return kept


def _clean(text: str, escaped: bool) -> str:
    text = unicodedata.normalize("NFC", text.strip(_INVISIBLE))
    return unescape(text) if escaped and text.startswith("'") else text


def _header_index(rows: list[Row]) -> int:
    """Titles come before the header: rows that fill too little, or stand apart from it."""
    filled = [sum(cell != "" for cell in cells) for _, cells in rows[:200]]
    usual = sorted(filled[-max(2, len(filled) // 2) :])[-1] if len(filled) < 12 else None
    width = usual or Counter(filled).most_common(1)[0][0]
    has_numbers = [any(map(numbers.is_number, cells)) for _, cells in rows[:200]]
    for at in range(min(30, len(filled) - 1)):
        (number, _), (next_number, following) = rows[at], rows[at + 1]
        next_is_header = (
            any(has_numbers[at + 2 :])
            and not has_numbers[at + 1]
            and not any(cell.lower() in numbers.NO_NUMBER for cell in following[1:])
            and filled[at + 1] >= width
        )
        apart = filled[at] < filled[at + 1] or (next_number > number + 1 and has_numbers[at])
        sparse = filled[at] <= width / 2 and not (filled[at] == 1 and rows[at][1][0] == "")
        if not (sparse or (apart and next_is_header)):
            # A row of numbers is no header, so the row above was, and its rows are ragged.
            return at - 1 if at and has_numbers[at] else at
    return 0


def _table(name: str, filename: str, raw: bytes, rows: list[Row], delimiter: str) -> Table:
    if len(rows) < 2:
        raise OptsegError(f"{name} has no rows of items.")
    written = {number: len(cells) for number, cells in rows}
    for _, cells in rows:
        while cells[-1] == "":
            cells.pop()
    at = _header_index(rows)
    (header_row, header), body = rows[at], rows[at + 1 :]
    width = max(len(cells) for _, cells in rows[at:])
    if width > MOST_COLUMNS:
        raise OptsegError(f"{name} is too wide: tables may have {MOST_COLUMNS:,} columns.")
    beyond = [
        n for n, cells in body if len(cells) > len(header) and written[n] > written[header_row]
    ]
    if beyond and delimiter:
        raise OptsegError(
            f"{name}, row {beyond[0]}: there are {written[beyond[0]]} cells, but the header in row "
            f"{header_row} names {len(header)} columns. Name every column, and put quotation "
            "marks around any cell that holds the delimiter."
        )
    names = [" ".join(numbers.as_text(cell).split()) for cell in header]
    names += [""] * (width - len(names))
    frame = pd.DataFrame(
        [cells + [""] * (width - len(cells)) for _, cells in body],
        index=[number for number, _ in body],
        dtype=object,
    )
    used = [j for j in range(width) if names[j] or (frame[j] != "").any()]
    names = [names[j] or f"column_{j + 1}" for j in used]
    if doubled := [column for column, count in Counter(names).items() if count > 1]:
        raise OptsegError(
            f'{name}, row {header_row}: two columns are named "{doubled[0]}". Rename one of them.'
        )
    notes = [f"The header of {name} is row {header_row}; what is above it is taken as a title."]
    cells = frame[used].set_axis(names, axis=1)
    return Table(name, filename, raw, cells, delimiter, notes if at else [])
