"""Data of E-Prime: what E-DataAid exports, and the logs that `logs` turns into the same table.

Each object that takes an answer has columns such as Target.RT, Target.ACC and Target.RESP.
"""

import re
from dataclasses import replace

import pandas as pd

from optseg.analysis.responses.practice import practice_names
from optseg.analysis.responses.programs.common.export import Export, ExportOptions, is_yes
from optseg.analysis.responses.programs.eprime.logs import EPRIME, parse
from optseg.core.errors import listing, quoted
from optseg.core.option_names import option
from optseg.files.tables import Table

__all__ = ["parse", "read"]

_LEVEL_SUFFIX = r"\[\w+\]|\.\w+\."  # as in Procedure[Trial], which R turns into Procedure.Trial.
_PROPERTY_COLUMN = re.compile(
    rf"(?P<object>.+)\.(?P<property>RT|ACC|RESP|CRESP)(?P<level>{_LEVEL_SUFFIX})?"
)
_PROCEDURE_COLUMN = re.compile(rf"Procedure({_LEVEL_SUFFIX})?")
_LIST_COLUMN = re.compile(rf"Running({_LEVEL_SUFFIX})?")
_MIN_DISTINCT_TIMES_FOR_NOTE = 5


def read(table: Table, options: ExportOptions) -> Export | None:
    """Read a table of E-Prime, or return None if another program wrote the table."""
    if not _is_eprime(table):
        return None
    table = _with_unlogged_cells_blank(table)
    export = Export(table, EPRIME, has_row_per_trial=True)
    if subject_column := table.find_first_column(["Subject"]):
        export.roles["participant"] = [subject_column]
    practice_labels = _practice_labels_by_column(table)
    is_main = pd.Series(True, table.cells.index)
    for column, labels in practice_labels.items():
        is_practice = table.text(column).isin(labels)
        is_main &= ~is_practice
        if not options.is_any_filtered(practice_labels):
            export.add_practice_rows_with_note(is_practice, column, labels)
    is_wanted = _wanted_rows(table, options, is_main)
    time_columns = _explicit_time_columns(table, options)
    time_columns = time_columns or _likeliest_time_columns(export, options, is_wanted)
    if time_columns:
        _assign_time_and_accuracy(export, options, time_columns)
        _mark_rows_and_section(export, time_columns)
        _note_unread_objects(export, time_columns, is_wanted)
    return export


def _is_eprime(table: Table) -> bool:
    """Return whether a table was parsed from an E-Prime log, or has the columns of an export."""
    if table.program:
        return table.program == EPRIME
    if {"ExperimentName", "Subject"} <= set(table.columns):
        return True
    has_procedures = any(map(_PROCEDURE_COLUMN.fullmatch, table.columns))
    return any(
        has_procedures
        or _sibling_column(table, column, "RESP")
        or _sibling_column(table, column, "ACC")
        for column in _all_time_columns(table)
    )


def _all_time_columns(table: Table) -> list[str]:
    """Return every object's column of reaction times, such as Target.RT."""
    matches = map(_PROPERTY_COLUMN.fullmatch, table.columns)
    return [match[0] for match in matches if match and match["property"] == "RT"]


def _sibling_column(table: Table, column: str, property_name: str) -> str | None:
    """Return another column of the same object, or None: Target.RT and "ACC" give Target.ACC."""
    match = _PROPERTY_COLUMN.fullmatch(column)
    if not match:
        return None
    sibling = f"{match['object']}.{property_name}{match['level'] or ''}"
    return sibling if sibling in table.cells else None


def _with_unlogged_cells_blank(table: Table) -> Table:
    """Return the table with empty cells where an export wrote NULL or a full stop for no value."""
    if table.program:  # A log leaves those values out.
        return table
    is_blank = table.cells == "NULL"
    # Alone in its row, NULL may be the word that was shown.
    is_property = [_PROPERTY_COLUMN.fullmatch(column) is not None for column in table.columns]
    is_blank[is_blank.sum(axis=1) == 1] &= is_property
    is_for_statview_or_spss = (table.cells[_all_time_columns(table)] == ".").any(axis=None)
    if is_for_statview_or_spss:
        is_blank |= table.cells == "."
    return replace(table, cells=table.cells.mask(is_blank, ""))


def _procedure_and_list_columns(table: Table) -> list[str]:
    """Return the columns that name each row's procedure (Procedure) or list (Running)."""
    return [
        column
        for column in table.columns
        if _PROCEDURE_COLUMN.fullmatch(column) or _LIST_COLUMN.fullmatch(column)
    ]


def _practice_labels_by_column(table: Table) -> dict[str, list[str]]:
    """Return the names of the procedures and lists that stand for practice, by their column.

    A column is left out if none of its names does, or all do.
    """
    labels_by_column = {}
    for column in _procedure_and_list_columns(table):
        counts = table.text(column).value_counts()
        labels = practice_names(counts, len(table.cells))
        if 0 < len(labels) < len(counts):
            labels_by_column[column] = labels
    return labels_by_column


def _wanted_rows(table: Table, options: ExportOptions, is_main: pd.Series) -> pd.Series:
    """Return a mask of the procedures and lists that `where` names, or else `is_main`."""
    masks = []
    for column in _procedure_and_list_columns(table):
        labels = table.text(column)
        if named_labels := options.values_named_in_where(column, labels.unique()):
            masks.append(labels.isin(named_labels))
    return pd.concat(masks, axis=1).all(axis=1) if masks else is_main


def _explicit_time_columns(table: Table, options: ExportOptions) -> list[str]:
    """Return the columns of times that the user named, or that belong to the answers named.

    Failing that, return any column "rt", in which a script may have stored the time that counts.
    """
    for role in ("rt", "correct", "rating"):
        names = re.split("[+:]", options.columns.get(role, ""))
        columns = [table.find_column(name) for name in names if name]
        if role != "rt":
            columns = [_sibling_column(table, column, "RT") for column in columns if column]
        if any(columns):
            return list(dict.fromkeys(filter(None, columns)))
    stored_column = table.find_first_column(["rt"])
    return [stored_column] if stored_column else []


def _likeliest_time_columns(
    export: Export, options: ExportOptions, is_wanted: pd.Series
) -> list[str]:
    """Return the time columns of the object that took the wanted trials' answers, and its copies.

    If several objects could be that one, record the role rt as ambiguous and return no columns.
    """
    table = export.table
    answered_rows = _answered_rows_by_time_column(export, is_wanted)
    scored = [column for column in answered_rows if _is_scored(table, column)]
    candidates = scored or list(answered_rows)
    max_answers = max((len(answered_rows[column]) for column in candidates), default=0)
    # Blocks often have copies of one object, such as Target1 and Target2.
    stems = {
        _without_digits(column)
        for column in candidates
        if len(answered_rows[column]) > max_answers / 4
    }
    columns = [column for column in candidates if _without_digits(column) in stems]
    rows = [row for column in columns for row in answered_rows[column]]
    if len(stems) < 2 and len(rows) == len(set(rows)):
        return columns
    if "rt" not in options.columns:
        export.ambiguous_roles["rt"] = (
            f"In {table.name}, the times could be "
            f"{listing(map(quoted, columns), conjunction='or')}. "
            f"Choose one, as in {option('columns', f'rt={columns[0]}')}. If different trials have "
            f"different ones, join them, as in rt={columns[0]}+{columns[1]}."
        )
    return []


def _answered_rows_by_time_column(export: Export, is_wanted: pd.Series) -> dict[str, pd.Index]:
    """Return the wanted rows with a positive time, for each object whose times vary in a person.

    An instruction's one time is repeated in all of a person's rows, so instructions are left out.
    """
    table = export.table
    people = table.text(export.roles["participant"][0]) if "participant" in export.roles else None
    answered_rows = {}
    for column in _all_time_columns(table):
        times = table.as_numbers(column)[is_wanted]
        times = times[times > 0]
        n_distinct = times.nunique() if people is None else times.groupby(people).nunique().max()
        if n_distinct > 1:
            answered_rows[column] = times.index
    return answered_rows


def _without_digits(name: str) -> str:
    """Return a name with all its digits removed."""
    return re.sub(r"\d", "", name)


def _is_scored(table: Table, time_column: str) -> bool:
    """Return whether the object with this column of times had a right answer set.

    Without one, its ACC is 0 for any answer.
    """
    accuracy_column = _sibling_column(table, time_column, "ACC")
    if accuracy_column is None:
        return False
    expected_column = _sibling_column(table, time_column, "CRESP")
    if expected_column and (table.cells[expected_column] != "").any():
        return True
    return bool((is_yes(table, accuracy_column) & (table.as_numbers(time_column) > 0)).any())


def _assign_time_and_accuracy(
    export: Export, options: ExportOptions, time_columns: list[str]
) -> None:
    """Give the role rt these columns, and the role correct the ACC of their scored objects."""
    table = export.table
    if "rt" not in options.columns:
        export.roles["rt"] = time_columns
    if all(map(_PROPERTY_COLUMN.fullmatch, time_columns)):
        export.rt_unit = "ms"
    scored = [column for column in time_columns if _is_scored(table, column)]
    if scored and "rating" not in options.columns:
        accuracy_columns = (_sibling_column(table, column, "ACC") for column in scored)
        export.roles["correct"] = list(filter(None, accuracy_columns))


def _mark_rows_and_section(export: Export, time_columns: list[str]) -> None:
    """Mark the time-outs and the rows that are no trials, and choose the column of sections.

    That column is the innermost one of procedures that most trials fill.
    """
    table = export.table
    has_time = pd.Series(False, table.cells.index)
    export.is_unanswered = has_time.copy()
    for column in time_columns:  # Of several, the first that is filled counts.
        is_time_out = table.as_numbers(column) <= 0
        if response_column := _sibling_column(table, column, "RESP"):
            is_time_out &= table.cells[response_column].isin(["", "."])
        export.is_unanswered |= is_time_out & ~has_time
        has_time |= table.cells[column] != ""
    if any(map(_PROPERTY_COLUMN.fullmatch, time_columns)):
        export.is_non_trial = ~has_time  # The object did not run in these rows.
    procedure_columns = [
        column
        for column in filter(_PROCEDURE_COLUMN.fullmatch, table.columns)
        if (table.cells[column][has_time] != "").mean() > 0.5
    ]
    # Inner levels stand further to the right.
    export.section_column = procedure_columns[-1] if procedure_columns else ""


def _note_unread_objects(export: Export, time_columns: list[str], is_wanted: pd.Series) -> None:
    """Add a note that names other objects that took answers in rows which count as no trials."""
    if export.is_non_trial is None:
        return
    unread_columns = []
    for column in _all_time_columns(export.table):
        times = export.table.as_numbers(column)[export.is_non_trial & is_wanted]
        has_answers = times[times > 0].nunique() >= _MIN_DISTINCT_TIMES_FOR_NOTE
        if column not in time_columns and has_answers:
            unread_columns.append(column)
    if unread_columns:
        export.notes.append(
            f"Rows without {listing(map(quoted, time_columns), conjunction='or')} count as no "
            "trials, although some have answers in "
            f"{listing(map(quoted, unread_columns), conjunction='or')}. To "
            f"read those instead, add {option('columns', f'rt={unread_columns[0]}')}."
        )
