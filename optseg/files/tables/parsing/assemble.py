"""Make a Table of rows of cells, with or without a header.

Throughout this folder, `file` is a Table that has no cells yet. It carries the file's name, its
bytes, and the notes so far.
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd

from optseg.core import numbers
from optseg.core.errors import OptsegError, listing
from optseg.files.tables.headers import first_row
from optseg.files.tables.headers.header import Header, find_header, plain_header
from optseg.files.tables.headers.numbered_lists import split_numbered_list
from optseg.files.tables.names import name_key, with_copy_numbers
from optseg.files.tables.read_options import ReadOptions
from optseg.files.tables.rows import SAMPLE_ROWS, Row, check_shape
from optseg.files.tables.table import Table
from optseg.files.tables.write import csv_bytes


class EmptyTableError(OptsegError):
    """The error for a file that is empty, or has only a header."""


def table_from_rows(
    file: Table, rows: list[Row], locate_header: Callable[[list[Row]], Header] = find_header
) -> Table:
    """Return a copy of `file` whose cells are the rows below the header, with notes on the header.

    A column without a name gets one such as column_3, or is left out if it is empty too. The
    empty cells at the end of each of `rows` are removed in place.
    """
    written_widths = {number: len(cells) for number, cells in rows}
    for _, cells in rows:
        while cells and cells[-1] == "":
            cells.pop()
    header = locate_header(rows) if len(rows) > 1 else Header(0, 1, [])
    body_start = header.start + header.n_rows
    header_rows = rows[header.start : body_start]
    body = rows[body_start:]
    if not body:
        raise EmptyTableError(f"{file.name} has no rows of items.")
    width = max(len(header.names), *(len(cells) for _, cells in body))
    check_shape(file.name, len(body) + 1, width)
    if file.delimiter:
        _refuse_overlong_rows(file.name, header_rows, len(header.names), body, written_widths)

    headings = header.names + [""] * (width - len(header.names))
    padded_cells = chain.from_iterable(cells + [""] * (width - len(cells)) for _, cells in body)
    grid = np.fromiter(padded_cells, object, len(body) * width).reshape(len(body), width)
    used_columns = [
        column for column in range(width) if headings[column] or (grid[:, column] != "").any()
    ]
    names = [headings[column] or f"column_{column + 1}" for column in used_columns]
    repeated = frozenset(name_key(name) for name, count in Counter(names).items() if count > 1)
    names = with_copy_numbers(names)
    questions = {
        heading: question
        for heading, question in zip(headings, header.questions, strict=False)
        if heading
    }
    header_row_number = header_rows[0][0]
    notes = _header_notes(file.name, header, header_row_number, names, bool(questions))
    row_numbers = np.array([number for number, _ in body])
    # Names of pandas' text type are ten times as slow to look up as objects.
    frame = pd.DataFrame(grid[:, used_columns], row_numbers, pd.Index(names, object), object)
    return replace(
        file,
        cells=frame,
        notes=[*file.notes, *notes],
        questions=questions,
        repeated_name_keys=repeated,
    )


def _refuse_overlong_rows(
    name: str, header_rows: list[Row], n_names: int, body: list[Row], written_widths: dict[int, int]
) -> None:
    """Refuse delimited text in which a row has more cells than the header.

    `written_widths` has each row's number of cells, with the empty ones at its end, by row number.
    """
    header_width = max(written_widths[number] for number, _ in header_rows)
    for number, cells in body:
        if len(cells) > n_names and written_widths[number] > header_width:
            raise OptsegError(
                f"{name}, row {number}: there are {written_widths[number]} cells, but the header "
                f"in row {header_rows[0][0]} names {n_names} columns. Name every column, and put "
                "quotation marks around any cell that holds the delimiter."
            )


def _header_notes(
    name: str, header: Header, row_number: int, columns: list[str], has_questions: bool
) -> list[str]:
    """Return notes on a header that consists of numbers, stands below a title, or has two rows."""
    notes = []
    if len(columns) > 1 and all(map(numbers.is_number, columns[1:])):
        notes.append(f'The first row of {name}, "{columns[0]}", is taken as its header.')
    if header.start:
        notes.append(
            f"The header of {name} is row {row_number}; what is above it is taken as a title."
        )
    if header.n_rows > 1 and not has_questions:
        notes.append(f"{name} has two header rows, which give the columns {listing(columns, 8)}.")
    return notes


def table_with_header(file: Table, rows: list[Row], options: ReadOptions) -> Table:
    """Return the table of rows that have a header, with a note if that header may be an item."""
    table = table_from_rows(file, rows)
    if not options.may_lack_header:
        return table
    doubt = first_row.header_doubt_note(table, options.columns)
    if not doubt:
        return table
    return replace(table, notes=[*table.notes, doubt], header_doubt=doubt)


def table_if_headerless(file: Table, rows: list[Row], options: ReadOptions) -> Table | None:
    """Return the table if its first row is clearly an item, and otherwise None."""
    if not options.may_lack_header:
        return None
    if numbered_rows := split_numbered_list(rows):
        return table_from_numbered_list(file, numbered_rows)
    if first_row.starts_with_item(rows) or first_row.starts_with_category(rows, options.columns):
        return table_without_header(file, rows)
    return None


def table_without_header(file: Table, rows: list[Row]) -> Table:
    """Return a table in which every row is an item, under the columns word, column_2 and so on."""
    width = max(len(cells) for _, cells in rows[:SAMPLE_ROWS])
    names = ["word", *(f"column_{number}" for number in range(2, width + 1))]
    table = table_from_rows(file, [(0, names), *rows], plain_header)
    _, first_cells = rows[0]
    table.notes.append(
        f'{file.name} has no header, so "{first_cells[0]}" is its first item, and its columns are '
        f"called {listing(table.columns)}."
    )
    return with_csv_copy(table)


def table_from_numbered_list(file: Table, rows: list[Row]) -> Table:
    """Return a table of rows such as ["1", "apple"], under the columns word and item_number.

    The items come first, since that is where every step looks for them.
    """
    width = max(len(cells) for _, cells in rows)
    names = ["word", "item_number", *(f"column_{number}" for number in range(3, width + 1))]
    swapped_rows = [
        (row_number, [item, item_number, *later_cells])
        for row_number, (item_number, item, *later_cells) in rows
    ]
    table = table_from_rows(file, [(0, names), *swapped_rows], plain_header)
    _, first_cells = rows[0]
    table.notes.append(
        f'{file.name} is a numbered list, so "{first_cells[1]}" is its first item, and its columns '
        f"are called {listing(table.columns)}. If the numbers belong to the items, save it as CSV "
        'or xlsx under the heading "word".'
    )
    if width == 2:
        # Items and whole numbers read the same with any delimiter, so the copy gets the usual one.
        table = replace(table, delimiter=",")
    return with_csv_copy(table)


def with_csv_copy(table: Table) -> Table:
    """Return the table, changed so that a result keeps its cells as CSV in place of its file.

    Use it where the file itself would read differently without today's options or guesses.
    """
    filename = f"{Path(table.filename.removesuffix('.gz')).stem}.csv"
    if table.delimiter in ("", ","):
        return replace(table, filename=filename, original_bytes=None)
    # The delimiter may settle what 1,234 means. Only a comma and a semicolon do so.
    delimiter = ";" if table.delimiter == ";" else "\t"
    return replace(table, filename=filename, original_bytes=csv_bytes(table.texts(), delimiter))
