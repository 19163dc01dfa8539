"""Ibex results that were given a header and saved as an ordinary table, mostly from R."""

import re
from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from optseg.analysis.responses.programs.ibex.lines import (
    ANSWER_TIME,
    IS_CORRECT,
    PENN_COLUMNS,
    WORD_NUMBER,
    Line,
    unescape_cell,
)
from optseg.analysis.responses.programs.ibex.trials import IBEX, neutral_id
from optseg.core.errors import OptsegError
from optseg.files.tables import Table

_MD5_HASH = re.compile(r"[0-9a-f]{32}")
_IP_HASH_COLUMN = re.compile(
    r"md5hash(of|that).*participant.*|(md5)?(hash)?ip(address)?(md5|hash)?"
)
_CONTROLLER_NAME = re.compile("Controller|Form|Question|Judgment|Sentence|Maze")
_R_ROW_NAMES_COLUMN = re.compile(r"column_1|X|\.\.\.1")
_RECEPTION_TIME_NAMES = ("Results reception time", "Time results were received")
# The names of the other shared columns, on PCIbex's farm and in Ibex.
_SHARED_COLUMN_NAMES = (
    ("Controller name",),
    ("Order number of item", "Item number"),
    ("Inner element number", "Element number"),
    ("Label", "Type"),
    ("Latin Square Group", "Group"),
)
# R changes only the names that have spaces. Any other may be one that the script logged.
_CONTROLLER_COLUMNS_WITH_SPACES = (
    WORD_NUMBER,
    "Reading time to first answer",
    "Reading time",
    "Word on",
    IS_CORRECT,
    ANSWER_TIME,
)


def _letters_and_digits(name: str) -> str:
    """Return a name in lower case without its spaces and marks, which R turns into full stops."""
    return re.sub(r"[\W_]", "", name.lower())


def find_ip_hash_column(table: Table) -> str | None:
    """Return the column with the hashes of IP addresses, or None if there is none.

    Refuse a table in which a line of Ibex results, with its hash, has become the header.
    """
    has_hash_as_heading = any(map(_MD5_HASH.fullmatch, table.columns))
    if has_hash_as_heading and any(map(_CONTROLLER_NAME.search, table.columns)):
        raise OptsegError(
            f"{table.name} holds Ibex results, but a spreadsheet has changed their layout. Give "
            "the file as it was downloaded."
        )
    for column in table.columns:
        has_usual_name = _IP_HASH_COLUMN.fullmatch(_letters_and_digits(column))
        if has_usual_name and _MD5_HASH.fullmatch(table.text(column).iloc[0]):
            return column
    return None


def lines_from_event_table(table: Table, ip_hash_column: str | None) -> Iterator[Line] | None:
    """Return a table's rows as lines of results, if each is still a PennController event.

    Return None for any other table.
    """
    reception_column = table.find_first_column(_RECEPTION_TIME_NAMES)
    shared_columns = [table.find_first_column(names) for names in _SHARED_COLUMN_NAMES]
    penn_columns = [table.find_first_column([name]) for name in PENN_COLUMNS]
    if not (reception_column and all(shared_columns) and all(penn_columns)):
        return None
    texts = table.texts()
    _, _, parameter_column, _, event_time_column = penn_columns
    if not (texts[parameter_column] == "_Trial_").any():
        return None
    _refuse_rounded_event_times(table, texts[event_time_column])
    standard_columns = (reception_column, ip_hash_column, *shared_columns, *penn_columns)
    logged_columns = [
        column
        for column in texts
        if column not in standard_columns and not _R_ROW_NAMES_COLUMN.fullmatch(column)
    ]
    names = (*PENN_COLUMNS, *map(_restore_ibex_name, logged_columns))
    rows = zip(
        texts.index,
        texts[reception_column],
        texts[ip_hash_column] if ip_hash_column else [""] * len(texts),
        texts[shared_columns].to_numpy(),
        texts[penn_columns + logged_columns].to_numpy(),
        strict=True,
    )
    return (
        Line._make([row, time, ip_hash, *shared_cells, *_drop_empty_cells(names, cells.tolist())])
        for row, time, ip_hash, shared_cells, cells in rows
    )


def _refuse_rounded_event_times(table: Table, event_times: pd.Series) -> None:
    """Refuse a table in which a spreadsheet has rounded most clock times, as in 1.62E+12."""
    if event_times.str.fullmatch(r"(?i)\d[.,]\d{1,11}e\+?12").mean() > 0.5:
        raise OptsegError(
            f"In {table.name}, EventTime has been rounded to numbers such as 1.62E+12, so the "
            "times of the answers are lost. Give the file as it was downloaded."
        )


def _restore_ibex_name(column: str) -> str:
    """Return Ibex's name for a column that R has renamed, such as Reading.time, or else its own."""
    letters = re.sub("(nullif|0left).*", "", _letters_and_digits(column))
    ibex_names = {_letters_and_digits(name): name for name in _CONTROLLER_COLUMNS_WITH_SPACES}
    return ibex_names.get(letters, column)


def _drop_empty_cells(
    names: tuple[str, ...], cells: list[str]
) -> tuple[tuple[str, ...], list[str]]:
    """Return a row's names and unescaped cells, without the logged columns that it leaves empty."""
    pairs = [
        (name, unescape_cell(cell))
        for position, (name, cell) in enumerate(zip(names, cells, strict=True))
        if position < len(PENN_COLUMNS) or cell not in ("", "NA")
    ]
    return tuple(name for name, _ in pairs), [cell for _, cell in pairs]


def with_neutral_ids(table: Table, ip_hash_column: str) -> Table:
    """Return the table with a neutral id for each submission, in place of the IP hashes."""
    reception_column = table.find_first_column(_RECEPTION_TIME_NAMES)
    submissions = table.text(ip_hash_column)
    if reception_column:
        submissions = submissions + table.text(reception_column)
    answers = table.texts().drop(columns=ip_hash_column)
    id_by_submission = {
        submission: neutral_id(rows.to_numpy().tolist())
        for submission, rows in answers.groupby(submissions)
    }
    cells = table.cells.copy()
    cells[ip_hash_column] = submissions.map(id_by_submission).astype(object)
    return replace(table, cells=cells, program=IBEX)
