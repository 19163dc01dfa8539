"""Whether the first row of a table is a header, or an item like the rows below it."""

import re
from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

import numpy as np

from optseg.core import numbers
from optseg.files.tables.headers.header import MAX_TITLE_ROWS
from optseg.files.tables.headings import ITEM_HEADINGS, is_usual_heading
from optseg.files.tables.names import label_key
from optseg.files.tables.rows import SAMPLE_ROWS, Row
from optseg.files.tables.table import Table


def is_number_or_na(cell: Any) -> bool:
    """Return whether a cell is a number, or one of NA, NaN, N/A and #N/A in any letter case."""
    return numbers.is_number(cell) or str(cell).upper() in ("NA", "NAN", "N/A", "#N/A")


def has_decimals(cell: Any) -> bool:
    """Return whether a cell is a number that has digits after a point or a comma."""
    return numbers.is_number(cell) and bool(re.search(r"[.,]\d", numbers.cell_text(cell)))


def starts_with_item(rows: list[Row]) -> bool:
    """Return whether the first row is an item with its numbers, like the rows below it."""
    if len(rows) < 3:
        return False
    first_row, *body = (cells for _, cells in rows[:SAMPLE_ROWS])
    if not _is_like_items(str(first_row[0]), [str(cells[0]) for cells in body]):
        return False
    # These two have an entry for each column that mostly holds numbers.
    top_cells = []
    numbers_below = []
    later_columns = list(zip_longest(first_row, *body, fillvalue=""))[1:]
    for top_cell, *cells in later_columns:
        column_numbers = list(filter(numbers.is_number, cells))
        if len(column_numbers) <= len(body) / 2:
            continue
        if not all(
            numbers.is_number(cell) or cell.lower() in numbers.MISSING_VALUE_TEXTS
            for cell in cells[:MAX_TITLE_ROWS]
        ):
            return False  # The header may follow, under a title such as "Participant, 12".
        top_cells.append(top_cell)
        numbers_below.append(column_numbers)
    if not (any(map(numbers.is_number, top_cells)) and all(map(is_number_or_na, top_cells))):
        return False
    return not _are_numbered_headings(top_cells, numbers_below)


def _is_like_items(top_cell: str, items: list[str]) -> bool:
    """Return whether the top of a first column may be an item like the texts below it."""
    if not top_cell or top_cell.lower() in ITEM_HEADINGS:
        return False
    if numbers.is_number(top_cell) or numbers.is_number(items[0]):
        return False
    # A text such as "person", above p1 and p2, is a heading.
    are_items_numbered = all(re.search(r"\d", item) for item in items)
    return not are_items_numbered or re.search(r"\d", top_cell) is not None


def _are_numbered_headings(top_cells: list[Any], numbers_below: list[list[Any]]) -> bool:
    """Return whether the numbers in a first row may name their columns, as trials 1, 2, 3 do.

    They may if they go in even steps, or are whole and mostly outside the range of their columns.
    """
    tops = _as_floats(top_cells)
    if np.isnan(tops).any() or len(set(tops)) < len(tops):
        return False
    if len(tops) < 3:
        return tops.tolist() in ([0, 1], [1, 2])
    if np.allclose(np.diff(tops), tops[1] - tops[0]):
        return True
    n_within_range = sum(
        column.min() <= top <= column.max()
        for top, column in zip(tops, map(_as_floats, numbers_below), strict=True)
    )
    return not any(map(has_decimals, top_cells)) and 2 * n_within_range < len(tops)


def _as_floats(cells: list[Any]) -> np.ndarray:
    """Return cells as floats under a decimal point, with NaN for what is no such number."""
    return np.array([numbers.parse_number(cell, ".") for cell in cells], float)


def starts_with_category(rows: list[Row], needed_columns: Sequence[str]) -> bool:
    """Return whether the first row is an item with a category that recurs, as in "apple, noun".

    `needed_columns` has the names of columns that the user gave, any of which shows a header.
    """
    columns = _columns_of_keys([cells for _, cells in rows[:SAMPLE_ROWS]])
    if len(rows) < 3:
        return False
    first_item, *later_items = columns[0]
    if not first_item or _has_sign_of_header(columns, needed_columns):
        return False
    if first_item in later_items:  # Files that were joined repeat their header.
        return False
    return any(_is_recurring_category(top_cell, cells) for top_cell, *cells in columns[1:])


def _is_recurring_category(top_cell: str, cells_below: list[str]) -> bool:
    """Return whether a column's top cell is one of a few categories that fill the column."""
    if not top_cell or numbers.is_number(top_cell) or top_cell not in cells_below:
        return False
    has_few_values = len(set(cells_below)) <= (len(cells_below) + 1) * 2 / 3
    # A column of "animate" and "inanimate" is often headed "animate".
    opposite = re.compile(rf"(?:un|in|im|ir|non|not|no)[ _-]?{re.escape(top_cell)}")
    return has_few_values and not any(map(opposite.fullmatch, cells_below))


def header_doubt_note(table: Table, needed_columns: Sequence[str]) -> str:
    """Return a note if the table's header may be its first item, and otherwise an empty text."""
    names = table.columns
    if table.questions or names[0] == "column_1":
        return ""
    if len(names) > 1 and all(map(numbers.is_number, names[1:])):
        return ""  # Such a header has a note already.
    rows = [names, *table.cells.head(SAMPLE_ROWS).to_numpy().tolist()]
    if _has_sign_of_header(_columns_of_keys(rows), needed_columns):
        return ""
    return (
        f'The first row of {table.name} was taken as the heading, so "{names[0]}" is not among '
        'the items. If it is an item, add a row above it that names each column, such as "word".'
    )


def _columns_of_keys(rows: Sequence[list[Any]]) -> list[list[str]]:
    """Return the first rows as columns of equal length, with each cell as its `label_key`."""
    columns = zip_longest(*rows[:SAMPLE_ROWS], fillvalue="")
    return [[label_key(numbers.cell_text(cell)) for cell in column] for column in columns]


def _has_sign_of_header(columns: list[list[str]], needed_columns: Sequence[str]) -> bool:
    """Return whether the top cell of some column is a name, and no value like those below it."""
    needed_keys = {label_key(name) for name in needed_columns}
    needed_keys |= {label_key(name.split(".")[0]) for name in needed_columns}
    for position, (top_cell, *cells) in enumerate(columns):
        if top_cell in needed_keys:
            return True
        filled_cells = [cell for cell in cells if cell not in numbers.MISSING_VALUE_TEXTS]
        is_text = top_cell not in numbers.MISSING_VALUE_TEXTS and not numbers.is_number(top_cell)
        if is_text and 2 * sum(map(numbers.is_number, filled_cells)) > len(filled_cells):
            return True
        # Beside an item, "word" and "target" may be its category.
        is_category = position > 0 and top_cell in cells
        # The items themselves may have names such as item_1 and item_2.
        is_like_cells = sum(map(is_usual_heading, filled_cells)) > len(filled_cells) / 2
        if is_usual_heading(top_cell) and not (is_category or is_like_cells):
            return True
        if "_" in top_cell and not any("_" in cell for cell in cells):
            return True
    return False
