"""Where a table's header is, and the names that it gives the columns."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any

from optseg.core import numbers
from optseg.files.tables.names import with_copy_numbers
from optseg.files.tables.rows import SAMPLE_ROWS, Row

MAX_TITLE_ROWS = 30
_NAMES_OF_MEANS = {
    "m", "mean", "means", "avg", "average", "mean rating", "gem", "mw", "moyenne", "media"
}  # fmt: skip
_EPRIME_TYPES = {"STRING", "INTEGER", "LONG", "FLOAT", "SINGLE", "DOUBLE", "DATE", "TIME"}
_EPRIME_ROLES = {"EXPNAME", "SUBJECT", "SESSION", "LOG_LEVEL", "VARIABLE"}


@dataclass(frozen=True)
class Header:
    """The rows of a table that name its columns, and those names."""

    start: int  # This is an index into the list of rows, and not a row number of the file.
    n_rows: int
    names: list[str]
    questions: list[str] = field(default_factory=list)  # Qualtrics has a text for each column.


def plain_header(rows: list[Row], start: int = 0) -> Header:
    """Return the header that consists of just the row at index `start`."""
    return Header(start, 1, _heading_texts(rows[start][1]))


def find_header(rows: list[Row]) -> Header:
    """Return a table's header, which may stand below a title and may have several rows.

    The layouts of E-Prime and Qualtrics are recognised, and measures above parts such as M and SD.
    """
    header = _eprime_header(rows)
    if header is not None:
        return header
    n_title_rows = _count_title_rows(rows)
    for start in range(min(n_title_rows + 1, len(rows) - 1)):
        header = _qualtrics_header(rows, start)
        if header is not None:
            return header
    # The upper of two header rows is often sparse, and may have passed for the last title.
    for start in range(max(0, n_title_rows - 1), min(n_title_rows + 1, len(rows) - 2)):
        header = _two_row_header(rows, start)
        if header is not None:
            return header
    return plain_header(rows, n_title_rows)


def _heading_texts(cells: list[Any]) -> list[str]:
    """Return cells as texts in which each run of white space is one space."""
    return [" ".join(numbers.cell_text(cell).split()) for cell in cells]


def _count_title_rows(rows: list[Row]) -> int:
    """Return how many rows come before the header: those that fill too little, or stand apart."""
    n_filled = [len(cells) - cells.count("") for _, cells in rows[:SAMPLE_ROWS]]
    usual_width = _usual_width(n_filled)

    def has_numbers(index: int) -> bool:
        """Return whether any cell of the row at this index is a number."""
        return any(map(numbers.is_number, rows[index][1]))

    for index in range(min(MAX_TITLE_ROWS, len(n_filled) - 1)):
        row_number, cells = rows[index]
        next_row_number, next_cells = rows[index + 1]
        is_next_header = (
            not has_numbers(index + 1)
            and not any(cell.lower() in numbers.MISSING_VALUE_TEXTS for cell in next_cells[1:])
            and n_filled[index + 1] >= usual_width
            and any(map(has_numbers, range(index + 2, len(n_filled))))
        )
        is_narrower = n_filled[index] < n_filled[index + 1]
        has_gap_below = next_row_number > row_number + 1
        stands_apart = is_narrower or (has_gap_below and has_numbers(index))
        is_one_indented_cell = n_filled[index] == 1 and cells[0] == ""
        is_sparse = n_filled[index] <= usual_width / 2 and not is_one_indented_cell
        if is_sparse or (stands_apart and is_next_header):
            continue
        # A row of numbers is no header, so the row above was, and its rows are ragged.
        return index - 1 if index > 0 and has_numbers(index) else index
    return 0


def _usual_width(n_filled: list[int]) -> int:
    """Return how many cells a row of the table's body fills, given that count for each row.

    It is the commonest count, or in a table of under 12 rows the highest in the lower half.
    """
    if len(n_filled) < 12:
        widest = max(n_filled[-max(2, len(n_filled) // 2) :])
        if widest:
            return widest
    return Counter(n_filled).most_common(1)[0][0]


def _eprime_header(rows: list[Row]) -> Header | None:
    """Return the header of an E-DataAid export that has three rows of flags above it, or None.

    The flags give each column's type, its role and its level. The file's name may come first.
    """
    for index, (_, types) in enumerate(rows[: min(2, len(rows) - 3)]):
        _, roles = rows[index + 1]
        if set(types) <= _EPRIME_TYPES and not _EPRIME_ROLES.isdisjoint(roles):
            return plain_header(rows, index + 3)
    return None


def _qualtrics_header(rows: list[Row], start: int) -> Header | None:
    """Return the header of a Qualtrics export if one begins at index `start`, and otherwise None.

    It has a row of short names, a row of the questions' texts, and mostly a row of ImportIds.
    """
    names = _heading_texts(rows[start][1])
    questions = _heading_texts(rows[start + 1][1])
    third_row = _heading_texts(rows[start + 2][1]) if start + 2 < len(rows) else []
    has_import_ids = any(re.match(r"{\WImportId\W", cell) for cell in third_row)
    has_usual_names = not {"ResponseId", "StartDate", "V1"}.isdisjoint(names)
    has_usual_questions = not {"Response ID", "ResponseID", "Start Date"}.isdisjoint(questions)
    if not (has_import_ids or (has_usual_names and has_usual_questions)):
        return None
    # Older exports call Qualtrics' own columns V1 to V10. Two questions may have one name.
    names = [
        question if re.fullmatch(r"V\d+", name) else name
        for name, question in zip_longest(names, questions, fillvalue="")
    ]
    return Header(start, 3 if has_import_ids else 2, with_copy_numbers(names), questions)


def _two_row_header(rows: list[Row], start: int) -> Header | None:
    """Return the header if the row at index `start` has measures, and the next row their parts.

    The parts are such as M, SD and N, or units. For any other two rows, return None.
    """
    upper, lower, *body = (cells for _, cells in rows[start : start + 100])
    if any(map(numbers.is_number, [*upper, *lower])):
        return None
    pairs = list(zip_longest(_heading_texts(upper), _heading_texts(lower), fillvalue=""))
    if not _are_measures_and_parts(pairs, body):
        return None
    names = _join_measures_and_parts(pairs)
    if _has_repeats(names):
        return None
    # pandas writes the name of the index in a third row.
    third_row = _heading_texts(body[0])
    if not names[0] and len(third_row) == 1:
        return Header(start, 3, third_row + names[1:])
    return Header(start, 2, names)


def _are_measures_and_parts(pairs: list[tuple[str, str]], body: list[list[Any]]) -> bool:
    """Return whether two rows form one header. `pairs` has each column's upper and lower text."""
    # The items' column comes first. Its heading may be in either row, or in neither.
    first_headed_column = next(column for column, pair in enumerate(pairs) if any(pair))
    item_column = max(0, first_headed_column - 1)
    item_upper, item_lower = pairs[item_column]
    value_pairs = pairs[item_column + 1 :]
    measures = [measure for measure, _ in value_pairs]
    parts = [part for _, part in value_pairs]

    has_part_above_numbers = any(
        part.lower() not in numbers.MISSING_VALUE_TEXTS and _holds_mostly_numbers(body, column)
        for column, part in enumerate(parts, item_column + 1)
    )
    if not has_part_above_numbers:
        return False
    is_divided = _has_repeats(measures) or (_has_repeats(parts) and not all(measures))
    # With two different texts above the items, the lower row is an item or the real header.
    has_one_item_heading = item_lower in ("", item_upper) or not item_upper
    has_means = any(measure and part.lower() in _NAMES_OF_MEANS for measure, part in value_pairs)
    has_units = all(measures) and bool(item_upper) and not item_lower
    return is_divided or (has_one_item_heading and has_means) or has_units


def _holds_mostly_numbers(rows: list[list[Any]], column: int) -> bool:
    """Return whether more than half of the rows have a number at this index."""
    n_numbers = sum(numbers.is_number(row[column]) for row in rows if column < len(row))
    return 2 * n_numbers > len(rows)


def _join_measures_and_parts(pairs: list[tuple[str, str]]) -> list[str]:
    """Return one name for each column's upper and lower heading, such as "Valence SD".

    A measure also covers the empty cells to its right. Its mean, or its only part, gets just the
    measure's name.
    """
    groups: list[tuple[str, list[str]]] = []
    for measure, part in pairs:
        previous_measure = groups[-1][0] if groups else ""
        if previous_measure and part and measure in ("", previous_measure):
            groups[-1][1].append(part)
        else:
            groups.append((measure, [part]))
    names = []
    for measure, parts in groups:
        for part in parts:
            if measure and (len(parts) == 1 or part.lower() in _NAMES_OF_MEANS):
                names.append(measure)
            else:
                names.append(f"{measure} {part}".strip())
    return names


def _has_repeats(names: Iterable[str]) -> bool:
    """Return whether any name that is not empty occurs twice."""
    nonempty_names = list(filter(None, names))
    return len(set(nonempty_names)) < len(nonempty_names)
