"""Tables with a row for each sentence, whose cells list a time for each of its words.

Plugins for mazes and self-paced reading write them.
"""

import ast
import json
import re
from dataclasses import replace

import numpy as np
import pandas as pd

from optseg.analysis.responses.programs.common.cells import first_filled_column, unused_column_name
from optseg.analysis.responses.programs.common.export import Export, ExportOptions, repeat_row_marks
from optseg.core import numbers
from optseg.core.errors import OptsegError, listing, quoted
from optseg.files.tables import Table

_TIME_COLUMNS = ["rt", "rts", "reading_time", "reading_times", "reaction_time", "response_time"]
_LIST = re.compile(r"\[(.*)\]|(?:c|list)\((.*)\)", re.DOTALL)  # JSON and Python, or R
_ELEMENT = re.compile(r"""\s*("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[^,]*?)\s*(?:,|\Z)""", re.DOTALL)
_MISSING_ELEMENTS = ("null", "None", "NULL", "NA", "nan", "NaN")
ListsByRow = dict[int, list[str]]  # the elements of a column's lists, by their row's position


def read(table: Table, options: ExportOptions) -> Export | None:
    """Read a table with lists of times but no sign of its program, or return None for any other."""
    return one_row_per_word(Export(table), options)


def one_row_per_word(export: Export, options: ExportOptions) -> Export | None:
    """Return the export with a row for each listed time, or None if it has no lists of times.

    Other columns whose lists match those of the times are divided over the new rows too.
    """
    table = export.table
    if "rt" in options.columns:
        time_column = options.column_for_role(table, "rt")
    else:
        time_column = first_filled_column(table, _TIME_COLUMNS)
    if time_column is None:
        return None
    times = _parse_list_cells(table, time_column)
    if not times:
        return None
    n_words = {position: max(len(row_times), 1) for position, row_times in times.items()}
    n_new_rows = np.array([n_words.get(position, 1) for position in range(len(table.cells))])
    source_positions = np.repeat(np.arange(len(n_new_rows)), n_new_rows)
    is_word = np.isin(source_positions, list(times))
    cells = table.cells.iloc[source_positions].reset_index(drop=True)

    undivided_columns = []
    for column in table.columns:
        lists = times if column == time_column else _parse_list_cells(table, column)
        positions = [position for position in times if position in lists]
        if _has_element_for_each_time(lists, times):
            sentences = [lists[position][: n_words[position]] or [""] for position in positions]
            rows = np.isin(source_positions, positions)
            cells.loc[rows, column] = [word for sentence in sentences for word in sentence]
        elif positions:
            undivided_columns.append(column)

    notes = list(export.notes)
    if n_new_rows.max() > 1:
        position_column = unused_column_name(table, "word_position")
        word_positions = pd.Series(source_positions).groupby(source_positions).cumcount() + 1
        cells[position_column] = word_positions.astype(str).astype(object).where(is_word, "")
        notes += _notes_on_division(time_column, position_column, undivided_columns)

    # A maze may end at an error, and then has no times for the remaining words.
    has_no_time = is_word & (cells[time_column] == "")
    if export.is_unanswered is not None:
        has_no_time |= repeat_row_marks(export.is_unanswered, source_positions)
    return replace(
        export,
        table=replace(table, cells=cells),
        roles=export.roles | {"rt": [time_column]},
        is_non_trial=repeat_row_marks(export.is_non_trial, source_positions),
        is_practice=repeat_row_marks(export.is_practice, source_positions),
        is_unanswered=has_no_time,
        file_rows=pd.Series(table.cells.index[source_positions]),
        notes=notes,
    )


def _notes_on_division(
    time_column: str, position_column: str, undivided_columns: list[str]
) -> list[str]:
    """Return notes that say that each listed time became a row, and which lists were left whole."""
    notes = [
        f'"{time_column}" lists several times in a cell. Each is now a row, and '
        f'"{position_column}" counts them from 1.'
    ]
    if undivided_columns:
        notes.append(
            f"The lists in {listing(map(quoted, undivided_columns))} have other lengths than those "
            "of the times, so they were left whole."
        )
    return notes


def _has_element_for_each_time(lists: ListsByRow, times: ListsByRow) -> bool:
    """Return whether no list is shorter than its row's list of times, and one is exactly as long.

    A list may be longer, because its trial ended early.
    """
    surpluses = [len(lists[row]) - len(times[row]) for row in times if row in lists]
    return bool(surpluses) and min(surpluses) == 0


def _parse_list_cells(table: Table, column: str) -> ListsByRow:
    """Return the elements of each cell of a column that is a list, by the position of its row."""
    lists = {}
    for position, cell in enumerate(table.cells[column].tolist()):
        if not (isinstance(cell, str) and cell.endswith(("]", ")"))):
            continue
        if match := _LIST.fullmatch(cell):
            try:
                lists[position] = _parse_elements(match[1] or match[2] or "")
            except (ValueError, SyntaxError) as error:
                raise OptsegError(
                    f'{table.name}, row {table.cells.index[position]}: the list in "{column}" has '
                    "a broken quotation."
                ) from error
    return lists


def _parse_elements(between_brackets: str) -> list[str]:
    """Return the elements of a JSON, Python or R list as text, in which a missing one is empty."""
    try:
        return list(map(_json_value_as_text, json.loads(f"[{between_brackets}]")))
    except (ValueError, RecursionError):
        literals = _ELEMENT.findall(between_brackets)[:-1]  # The pattern also matches the end.
        return list(map(_literal_as_text, literals))


def _json_value_as_text(value: object) -> str:
    """Return a parsed JSON value as the text of a cell, which is empty for null."""
    if value is None or isinstance(value, str):
        return value or ""
    return numbers.cell_text(value) if isinstance(value, float) else json.dumps(value)


def _literal_as_text(literal: str) -> str:
    """Return a Python or R literal as the text of a cell: unquoted, and empty for None or NA."""
    if len(literal) > 1 and literal[0] == literal[-1] and literal[0] in "'\"":
        return ast.literal_eval(literal) if "\\" in literal else literal[1:-1]
    if literal in _MISSING_ELEMENTS:
        return ""
    return re.sub(r"(?<=\d)L$", "", literal)  # L is R's mark of a whole number.
