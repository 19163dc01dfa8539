"""Files of OpenSesame and OSWeb.

An item is OpenSesame's word for a part of the experiment, such as a keyboard_response. A logger
writes a row with the current value of every variable. `response`, `response_time` and `correct`
belong to the last item that took a response. Each such item X also has response_X,
response_time_X and correct_X, which keep their values until it runs again.
"""

import re
from dataclasses import replace

import pandas as pd

from optseg.analysis.responses.practice import is_practice_name, practice_names
from optseg.analysis.responses.programs.common.cells import (
    existing_columns,
    first_filled_column,
    is_filled,
    with_columns,
)
from optseg.analysis.responses.programs.common.export import (
    Export,
    ExportOptions,
    is_yes,
    lower_case_text,
)
from optseg.analysis.responses.programs.common.participants import (
    USUAL_ID_COLUMNS,
    choose_participant_column,
    with_columns_from_json,
)
from optseg.analysis.responses.programs.jatos import RUN_ID_COLUMN
from optseg.analysis.responses.programs.opensesame_repeats import (
    ITEM_TIME_PREFIX,
    TIME_COLUMN,
    has_new_time,
    has_same_times,
    rows_without_new_answer,
)
from optseg.core.errors import listing
from optseg.core.option_names import option
from optseg.files.tables import Table

_COLUMNS_ONLY_OPENSESAME_HAS = {
    "opensesame_version",
    "opensesame_codename",
    "subject_parity",
    "count_logger",
    "live_row",
}
_BOOKKEEPING_COLUMN = re.compile(
    r"(count|time|live_row|response|correct|total|font|sound)_.+|.+_backend|live_row|repeat_cycle"
    r"|acc|accuracy|avg_rt|average_response_time|datetime|logfile|experiment_(file|path)"
)
_COUNTER_COLUMN = re.compile(r"(count|live_row)_.+")
_JATOS_ID_KEY = "jatosStudyResultId"


def read(table: Table, options: ExportOptions) -> Export | None:
    """Read a table of OpenSesame or OSWeb, or return None if another program wrote the table."""
    columns = set(table.columns)
    has_times = any(column.startswith(TIME_COLUMN) for column in columns)
    if not (columns & _COLUMNS_ONLY_OPENSESAME_HAS or ("subject_nr" in columns and has_times)):
        return None
    logged_table = _with_unset_variables_blank(table)
    export = Export(logged_table, "OpenSesame", has_row_per_trial=True)
    export.bookkeeping_columns = list(filter(_BOOKKEEPING_COLUMN.fullmatch, table.columns))
    items = _find_answering_items(export, options)
    if len(items) > 1:
        _blank_stale_values(export, items)
    _assign_time_and_accuracy(export, options, items)
    _mark_time_outs(export, items)
    _mark_rows_without_new_answer(export, logged_table)
    _mark_practice(export, options)
    _find_participants(export, options)
    return export


def _mark_practice(export: Export, options: ExportOptions) -> None:
    """Mark the practice rows by the variable `practice`, unless the user filters or tests that.

    Without that variable, it is added from the counters of items that are named as practice.
    """
    table = export.table
    filtered = [table.text(column) for column in existing_columns(table, options.where_columns)]
    is_left_to_user = any(is_practice_name(value) for cells in filtered for value in cells.unique())
    if not table.find_column("practice") and not is_left_to_user:
        is_practice = _practice_rows_by_counters(table)
        if is_practice.any():
            yes_or_no = is_practice.map({True: "yes", False: "no"})
            export.table = table = with_columns(table, {"practice": yes_or_no})
            export.notes.append('optseg added the column "practice", from the counters of loops.')
    column = table.find_column("practice")
    if column and not (options.is_filtered(column) or options.is_factor(column)):
        is_practice = is_yes(table, column)
        if is_practice.any():
            labels = table.text(column)[is_practice].unique()
            export.add_practice_rows_with_note(is_practice, column, labels)


def _practice_rows_by_counters(table: Table) -> pd.Series:
    """Return a mask of the rows in which the counter of a practice loop or sequence goes up.

    A counter that goes up in over half of the rows is ignored.
    """
    rows_by_counter = {}
    for counter in filter(_COUNTER_COLUMN.fullmatch, table.columns):
        if is_practice_name(counter):
            counts = pd.to_numeric(table.cells[counter], errors="coerce")
            goes_up = counts.diff() == 1
            is_first = (counts == 0) & goes_up.shift(-1, fill_value=False)
            # A counter of blocks goes up now and then, and one of trials in row after row.
            if (goes_up & goes_up.shift(fill_value=False)).any():
                rows_by_counter[counter] = goes_up | is_first
    has_run = pd.DataFrame(rows_by_counter, table.cells.index, dtype=bool)
    has_run = has_run[practice_names(has_run.sum(), len(has_run))]
    return has_run.loc[:, has_run.mean() <= 0.5].any(axis=1)


def _with_unset_variables_blank(table: Table) -> Table:
    """Return the table with empty cells for "undefined", and for columns that are NA throughout."""
    cells = table.cells.to_numpy()
    is_unset = (cells == "undefined") | (cells == "NA").all(axis=0)
    if not is_unset.any():
        return table
    return replace(table, cells=table.cells.mask(is_unset, ""))


def _find_answering_items(export: Export, options: ExportOptions) -> list[str]:
    """Return the items whose own columns hold the answers, or none if general columns do.

    If several items are equally likely, record the role rt as ambiguous and return none.
    """
    table = export.table
    items = [
        column.removeprefix(ITEM_TIME_PREFIX)
        for column in table.columns
        if column.startswith(ITEM_TIME_PREFIX)
    ]
    for role in ("rt", "correct", "rating"):
        named_columns = set(options.columns_for_role(table, role))
        if named_items := [item for item in items if named_columns & _item_columns(item)]:
            return named_items
    if "rt" in options.columns or first_filled_column(table, ["rt"]):
        return []

    # An item that answers on most trials has a new time in most rows.
    new_time_shares = {item: has_new_time(table, ITEM_TIME_PREFIX + item).mean() for item in items}
    frequent_items = [item for item in items if new_time_shares[item] > 0.5]
    if len(frequent_items) < 2 and first_filled_column(table, [TIME_COLUMN]):
        return []
    candidates = frequent_items or [item for item in items if new_time_shares[item] > 0.1]
    scored_items = [item for item in candidates if first_filled_column(table, [f"correct_{item}"])]
    likeliest = scored_items or candidates
    if len(likeliest) > 1:
        export.add_ambiguous_role("rt", [ITEM_TIME_PREFIX + item for item in likeliest])
        return []
    return likeliest


def _item_columns(item: str) -> set[str]:
    """Return the names that an item's columns of time, response and accuracy would have."""
    return {ITEM_TIME_PREFIX + item, f"response_{item}", f"correct_{item}"}


def _assign_time_and_accuracy(export: Export, options: ExportOptions, items: list[str]) -> None:
    """Give the roles rt and correct the columns of these items, or the general ones if none."""
    table = export.table
    if items:
        export.roles["rt"] = [ITEM_TIME_PREFIX + item for item in items]
        accuracy_columns = [first_filled_column(table, [f"correct_{item}"]) for item in items]
        export.roles["correct"] = [column for column in accuracy_columns if column]
        # `correct` may stand in for an item's own column, if the last response was that item's.
        lacks_general_time = TIME_COLUMN not in table.columns
        item_time = export.roles["rt"][0]
        may_be_last_response = lacks_general_time or has_same_times(table, item_time, TIME_COLUMN)
        if not export.roles["correct"] and may_be_last_response:
            export.roles["correct"] = _general_accuracy_columns(table)
    else:
        export.roles["correct"] = _general_accuracy_columns(table)
        if column := first_filled_column(table, ["rt", TIME_COLUMN]):
            export.roles["rt"] = [column]
    time_columns = options.columns_for_role(table, "rt") or export.roles.get("rt", [])
    if time_columns and all(column.startswith(TIME_COLUMN) for column in time_columns):
        export.rt_unit = "ms"


def _blank_stale_values(export: Export, items: list[str]) -> None:
    """Keep each item's values only in the rows in which it ran, so that blocks can be joined."""
    table = export.table
    columns = {}
    for item in items:
        is_stale = rows_without_new_answer(table, ITEM_TIME_PREFIX + item)
        for column in _item_columns(item).intersection(table.columns):
            columns[column] = table.cells[column].mask(is_stale | (table.cells[column] == "NA"), "")
    export.table = with_columns(table, columns)


def _general_accuracy_columns(table: Table) -> list[str]:
    """Return the column of accuracy that belongs to no single item, as a list of one or none.

    OpenSesame's `acc` is a running percentage, so such a column counts only if it holds 1 and 0.
    """
    if column := first_filled_column(table, ["correct", "corr", "is_correct"]):
        return [column]
    for column in table.columns:
        if column.lower() in ("acc", "accuracy"):
            values = set(lower_case_text(table, column)[is_filled(table, [column])])
            if "1" in values and values <= {"0", "1", "-1"}:
                return [column]
    return []


def _mark_time_outs(export: Export, items: list[str]) -> None:
    """Mark the time-outs, which have None as their response and the deadline as their time."""
    table = export.table
    item_columns = [f"response_{item}" for item in items if f"response_{item}" in table.columns]
    is_answered = is_filled(table, item_columns or existing_columns(table, ["response"]))
    if is_answered.any():  # Otherwise the answers are in a form's variable.
        export.is_unanswered = ~is_answered


def _mark_rows_without_new_answer(export: Export, logged_table: Table) -> None:
    """Mark the rows in which none of the answering items ran as no trials.

    `logged_table` still has the stale values that show this.
    """
    if time_columns := export.roles.get("rt"):
        stale_rows = [rows_without_new_answer(logged_table, column) for column in time_columns]
        export.is_non_trial = pd.concat(stale_rows, axis=1).all(axis=1)


def _find_participants(export: Export, options: ExportOptions) -> None:
    """Settle the column of ids: one with a usual name, JATOS's id, or else subject_nr.

    subject_nr comes last because OSWeb draws it from a few numbers. It is not used if it is the
    default 0 throughout.
    """
    if "context" in export.table.columns:  # OSWeb's JSON has JATOS's details there.
        export.table = with_columns_from_json(export.table, "context", [_JATOS_ID_KEY])
    table = export.table
    candidates = [*USUAL_ID_COLUMNS, _JATOS_ID_KEY, RUN_ID_COLUMN]
    runs = None
    if "subject_nr" in table.columns and (lower_case_text(table, "subject_nr") != "0").any():
        candidates.append("subject_nr")
    elif not first_filled_column(table, [*candidates, "subj", "pp", "ppn", "pid"]):
        export.roles["participant"] = []
        if "datetime" in table.columns:
            runs = table.text("datetime")
    choose_participant_column(export, options, candidates, runs)
    if export.roles.get("participant") == ["subject_nr"] and "participant" not in options.columns:
        _note_reused_subject_numbers(export)


def _note_reused_subject_numbers(export: Export) -> None:
    """Add a note that names the subject numbers that have several starting times."""
    table = export.table
    if "datetime" not in table.columns:
        return
    n_runs = table.text("datetime").groupby(table.text("subject_nr")).nunique()
    reused_numbers = n_runs.index[n_runs > 1]
    if len(reused_numbers):
        export.notes.append(
            f"In {table.name}, these subject numbers were used in several runs, and count as "
            f"one person each: {listing(reused_numbers)}. If each run is another person, add "
            f"{option('columns', 'participant=datetime')}."
        )
