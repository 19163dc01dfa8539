"""Read a table as people really save it."""

import gzip
import io
import os
import re
import zlib
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol, TypeAlias, runtime_checkable

import pandas as pd

from optseg.errors import OptsegError
from optseg.tables import numbers
from optseg.tables.rows import (
    MOST_BYTES,
    NO_DELIMITER,
    Row,
    check_size,
    decode,
    filled_rows,
    find_delimiter,
    sheet_rows,
    text_rows,
)
from optseg.tables.table import Table
from optseg.tables.write import csv_bytes


@runtime_checkable
class Result(Protocol):
    """A step's result, which a later step takes as it would take its folder."""

    def as_table(self) -> pd.DataFrame | Table: ...


TableLike: TypeAlias = (
    str | os.PathLike[str] | pd.DataFrame | pd.Series | list[str] | Table | Result
)

MOST_ROWS, MOST_COLUMNS = 2_000_000, 5_000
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
    check_size(path.name, path.stat().st_size)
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


def parse_table(name: str, filename: str, raw: bytes) -> Table:
    """`name` is for messages, and `filename` tells the kind of file."""
    data, suffix = raw, Path(filename.lower().removesuffix(".gz")).suffix
    if filename.lower().endswith(".gz"):
        try:
            data = gzip.GzipFile(fileobj=io.BytesIO(raw)).read(MOST_BYTES + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise OptsegError(f"{name} is not a whole gzip file ({error}).") from error
        check_size(name, len(data))
    if data.startswith(b"PK\x03\x04"):
        name, rows = sheet_rows(name, data)
        return _table(name, filename, raw, rows, delimiter="")

    lines = io.StringIO(decode(name, data), newline=None).readlines()
    if len(lines) > MOST_ROWS + 1:
        raise OptsegError(f"{name} is too long: tables may have {MOST_ROWS:,} rows.")
    if lines and (hint := re.fullmatch(r'"?sep=(.)"?\s*', lines[0])):  # Excel's own marker
        delimiter, lines[0] = hint[1], "\n"
    else:
        delimiter = find_delimiter(lines, plain=suffix in (".txt", ""))
    if delimiter == NO_DELIMITER and suffix in (".txt", ""):
        rows = filled_rows((number, [line]) for number, line in enumerate(lines, 1))
        table = _table(name, filename, raw, [(0, ["word"]), *rows], delimiter)
        if rows[0][1][0].lower() in ("word", "words", "item", "items", "woord"):
            table.notes.append(
                f'A text file has no header, so "{rows[0][1][0]}", the first line of {name}, '
                "counts as an item. Delete that line if it is a heading."
            )
        if all(re.match(r"\d+[.)] \w", cells[0]) for _, cells in rows):
            table.notes.append(f"The lines of {name} are numbered, and the numbers count as text.")
        return table
    return _table(name, filename, raw, text_rows(name, lines, delimiter), delimiter)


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
