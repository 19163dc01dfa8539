"""The lines of an Ibex results file, and the comments that name their columns."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from optseg.analysis.responses.programs.common.parsing import split_lines
from optseg.core.errors import OptsegError
from optseg.files.tables import Table
from optseg.files.tables.rows import clean_cell

N_SHARED_COLUMNS = 7  # Every line starts with these, whatever its controller.
# A line of PennController goes on with these. Then come the columns that the script logs.
PENN_COLUMNS = ("PennElementType", "PennElementName", "Parameter", "Value", "EventTime")
WORD_NUMBER = "Word number"
QUESTION = "Question"
ANSWER = "Answer"
FIELD_NAME = "Field name"
IS_CORRECT = "Whether or not answer was correct"
ANSWER_TIME = "Time taken to answer"
_QUESTION_COLUMNS = (QUESTION, ANSWER, IS_CORRECT, ANSWER_TIME)
_MAZE_COLUMNS = (WORD_NUMBER, "Word", "Alternative", "Word on", "Correct", "Reading time")
# For files without comments: the columns after the shared ones, by their controller and number.
_DEFAULT_COLUMNS = {
    ("Form", 2): (FIELD_NAME, "Field value"),
    ("Question", 4): _QUESTION_COLUMNS,
    ("AcceptabilityJudgment", 4): _QUESTION_COLUMNS,
    ("DashedAcceptabilityJudgment", 4): _QUESTION_COLUMNS,
    ("DashedSentence", 5): (WORD_NUMBER, "Word", "Reading time", "Newline?", "Sentence"),
    ("Maze", 7): (*_MAZE_COLUMNS, "Sentence"),
    ("Maze", 8): (*_MAZE_COLUMNS, "Sentence", "Total time to correct answer"),
}
_LAYOUT_COMMENT = re.compile(r'"?# (?:Columns below this|The lines below this|\.\.\.First 7)')
_RESULT_LINE_START = re.compile(r"\d{9,10},[0-9a-f]{32},[A-Za-z]\w*,\d+,")
_COLUMN_COMMENT = re.compile(r"#\s+(?:Col\. )?(\d+)[.:] (.*)")
_ESCAPE = re.compile(r"%(2C|[01][0-9A-F]|7F)")  # Ibex escapes commas and control characters only.
_MAX_PREAMBLE_CHARACTERS = 20_000


class Line(NamedTuple):
    """One line of results: its row in the file, the seven shared cells, and then the others."""

    row: int
    reception_time: str
    ip_hash: str  # This must stay out of every table and message.
    controller: str
    item_number: str
    element_number: str
    label: str  # which Ibex calls the type
    group: str  # of the Latin square
    names: tuple[str, ...]  # of the cells that follow the shared columns
    cells: list[str]


def is_results_file(text: str) -> bool:
    """Return whether a comment names Ibex's columns, or the first other line is one of results."""
    for line in text[:_MAX_PREAMBLE_CHARACTERS].removeprefix("\ufeff").lstrip().splitlines():
        if _LAYOUT_COMMENT.match(line):
            return True
        if line.strip(", ") and not line.startswith(("#", '"#')):
            return _RESULT_LINE_START.match(line) is not None
    return False


def _without_explanation(name: str) -> str:
    """Return a column's name without its explanation: "Question (NULL if none)." is "Question"."""
    return re.sub(r" \((?:NULL if|or sentence|0=left).*", "", name.strip().rstrip("."))


class _ColumnNames:
    """Follows a file's comments, and tells which columns those give to each next line.

    A comment may describe a cycle of several lines, each with a layout of its own.
    """

    def __init__(self) -> None:
        """Start with one layout, which names no column."""
        self._layouts: list[dict[int, str]] = [{}]  # for each line of a cycle: names by number
        self._cached_names: list[tuple[str, ...]] = []
        self._n_lines_since_change = 0

    def read_comment(self, comment: str) -> None:
        """Update the layouts from a comment about columns, and ignore any other comment."""
        if comment.startswith("# The lines below this comment"):
            self._layouts = []
        elif comment.startswith("# Line "):
            self._layouts.append({})
        elif comment.startswith("# Columns below this comment"):
            self._layouts = [{}]
        elif comment.startswith("# ...First 7"):
            columns = re.findall(r"\[(\d+)\] (.*?)(?= -- \[|$)", comment)
            self._layouts = [{int(number): _without_explanation(name) for number, name in columns}]
        elif self._layouts and (match := _COLUMN_COMMENT.fullmatch(comment)):
            # PCIbex's farm names only the columns that have changed.
            self._layouts[-1][int(match[1])] = _without_explanation(match[2])
        else:
            return
        self._cached_names = []
        self._n_lines_since_change = 0

    def take_next_names(self) -> tuple[str, ...]:
        """Return the names of the next line's cells after the shared ones, and go on by one line.

        The result is empty if no comment has named them.
        """
        if not self._cached_names:
            self._cached_names = list(map(_names_after_shared_columns, self._layouts)) or [()]
        names = self._cached_names[self._n_lines_since_change % len(self._cached_names)]
        self._n_lines_since_change += 1
        return names


def _names_after_shared_columns(layout: dict[int, str]) -> tuple[str, ...]:
    """Return the names of a layout's columns after the first seven, in their order."""
    names = [name for number, name in sorted(layout.items()) if number > N_SHARED_COLUMNS]
    if tuple(names[: len(PENN_COLUMNS)]) == PENN_COLUMNS and "Comments" in names:
        names = names[: names.index("Comments") + 1]  # Any others are left from a longer layout.
    return tuple(names)


def parse_lines(file: Table, text: str) -> Iterator[Line]:
    """Yield each line of results in an Ibex file, with its cells named. Refuse a broken line."""
    column_names = _ColumnNames()
    for row, line in enumerate(map(str.lstrip, split_lines(file, text)), 1):
        if line.startswith(("#", '"#')):
            # A spreadsheet adds commas and quotation marks.
            column_names.read_comment(line.rstrip(",").strip('"'))
            continue
        if not line.strip(", "):
            continue
        all_cells = line.split(",")
        if len(all_cells) <= N_SHARED_COLUMNS:
            raise OptsegError(
                f"{file.name}, row {row}: this is no whole line of Ibex results. Delete it, or "
                "download the results again and do not save them from a spreadsheet."
            )
        shared_cells, cells = all_cells[:N_SHARED_COLUMNS], all_cells[N_SHARED_COLUMNS:]
        names = column_names.take_next_names() or _default_names(shared_cells[2], cells)
        if len(cells) != len(names):
            cells = _fit_cells_to_names(file, row, names, cells)
        if "%" in line or not line.isascii():
            shared_cells = list(map(unescape_cell, shared_cells))
            cells = list(map(unescape_cell, cells))
        yield Line._make((row, *shared_cells, names, cells))


@lru_cache(1 << 14)  # Everyone gets the same sentences.
def unescape_cell(cell: str) -> str:
    """Return a cell's cleaned text, with escapes such as %2C turned back into their characters."""
    text = _ESCAPE.sub(lambda match: chr(int(match[1], 16)), cell)
    # A cell of only a space stays, since the space bar is an answer.
    return clean_cell(text) or text


def _default_names(controller: str, cells: list[str]) -> tuple[str, ...]:
    """Return the usual names of a controller's cells, for a file without comments, or else none."""
    if controller == "PennController":
        first_logged = N_SHARED_COLUMNS + len(PENN_COLUMNS) + 1
        numbers = range(first_logged, N_SHARED_COLUMNS + len(cells))
        return (*PENN_COLUMNS, *(f"column_{number}" for number in numbers), "Comments")
    if len(cells) == 1:
        return ("Sentence",)
    return _DEFAULT_COLUMNS.get((controller, len(cells)), ())


def _fit_cells_to_names(
    file: Table, row: int, names: tuple[str, ...], cells: list[str]
) -> list[str]:
    """Return a cell for each name, from a line that has more or fewer, or else refuse the line.

    The line of a PennController element is returned as it is. An element may add comments, and the
    logged columns are read from another line.
    """
    is_penn = names[: len(PENN_COLUMNS)] == PENN_COLUMNS and len(cells) > len(PENN_COLUMNS)
    if is_penn and cells[2] != "_Trial_" and not cells[0].startswith("Controller-"):
        return cells
    while len(cells) > len(names) and cells[-1] == "":
        cells.pop()
    if len(cells) > len(names):  # Custom controllers do not always escape a sentence's commas.
        cells = re.split(r",(?! [^,])", ",".join(cells))
    if len(cells) != len(names):
        raise OptsegError(
            f"{file.name}, row {row}: there are {len(cells) + N_SHARED_COLUMNS} cells, but the "
            f"comments above it name {len(names) + N_SHARED_COLUMNS} columns. Keep the lines that "
            "start with #, and write a comma within a cell as %2C."
        )
    return cells
