"""Finding the column that says who gave each answer in one file.

A run is one pass through the experiment. `runs` has a label for each row, which the rows of a run
share, or is None if the table does not show where runs begin.
"""

import json
from collections.abc import Iterable, Sequence

import pandas as pd

from optseg.analysis.responses.programs.common.cells import (
    MISSING_VALUE_TEXTS,
    existing_columns,
    is_filled,
    unused_column_name,
    with_columns,
)
from optseg.analysis.responses.programs.common.export import Export, ExportOptions
from optseg.core.errors import listing
from optseg.core.option_names import option
from optseg.files.tables import Table, name_key

PREFERRED_ID_COLUMNS = ["rater", "participant", "participant_id"]  # These win over a program's id.
USUAL_ID_COLUMNS = [*PREFERRED_ID_COLUMNS, "subject", "subject_id", "PROLIFIC_PID"]
_MIN_ROWS_PER_RUN = 4  # for one filled row to stand out


def choose_participant_column(
    export: Export, options: ExportOptions, candidates: Sequence[str], runs: pd.Series | None
) -> None:
    """Settle the export's column of ids: the user's, or the first candidate that names everyone.

    `runs` labels each row's run of the experiment, if the table shows where each begins. An id or
    a factor that stands on one row, as from a form, is then copied to its whole run. Without any
    id, each of several runs becomes a person.
    """
    has_several_runs = runs is not None and runs.nunique() > 1
    if has_several_runs:
        _fill_factors_given_once_per_run(export, options, runs)
    table = export.table
    is_named_by_user = "participant" in options.columns
    if is_named_by_user:
        for column in options.columns_for_role(table, "participant"):
            ids = _fill_within_runs(table.text(column), runs)
            export.table = with_columns(export.table, {column: ids.fillna("")})
    else:
        for column in existing_columns(table, candidates):
            ids = _fill_within_runs(table.text(column), runs)
            if ids.notna().all():
                export.table = with_columns(table, {column: ids})
                export.roles["participant"] = [column]
                _note_people_with_extra_runs(export, ids, runs)
                return
    export.is_one_run = runs is not None and runs.nunique() == 1
    if has_several_runs and not is_named_by_user:
        _count_each_run_as_a_person(export, runs)


def _count_each_run_as_a_person(export: Export, runs: pd.Series) -> None:
    """Add a column of ids such as "data.csv, run 2", make it the participant's, and note that."""
    table = export.table
    column = unused_column_name(table, "run")
    run_numbers = pd.Series(pd.factorize(runs)[0] + 1, runs.index).astype(str)
    export.table = with_columns(table, {column: f"{table.name}, run " + run_numbers})
    export.roles["participant"] = [column]
    export.notes.append(
        f"{table.name} holds {runs.nunique():,} runs of the experiment, and no id for each. Each "
        f"run counts as one person. To change that, use {option('columns', 'participant=COLUMN')}."
    )


def _note_people_with_extra_runs(export: Export, ids: pd.Series, runs: pd.Series | None) -> None:
    """Add a note that names the people who have more runs than the median person."""
    if runs is None:
        return
    n_runs = runs.groupby(ids).nunique()
    people = n_runs.index[n_runs > n_runs.median()]
    if len(people):
        export.notes.append(
            "These people began the experiment more often than most, and all their runs count: "
            f"{listing(people)}. To leave them out, use {option('leave_out')}."
        )


def _fill_factors_given_once_per_run(
    export: Export, options: ExportOptions, runs: pd.Series
) -> None:
    """Copy each of the user's factors that stands on only one row of a run to that whole run.

    This goes by run and not by person, since someone who came twice may have two values.
    """
    if runs.value_counts().median() < _MIN_ROWS_PER_RUN:
        return
    for column in existing_columns(export.table, options.factors):
        if is_filled(export.table, [column]).groupby(runs).sum().max() == 1:
            values = _fill_within_runs(export.table.text(column), runs)
            export.table = with_columns(export.table, {column: values.fillna("")})
            export.notes.append(f'"{column}" stands once in each run, and holds for its trials.')


def _fill_within_runs(cells: pd.Series, runs: pd.Series | None) -> pd.Series:
    """Return a column in which a run that has just one distinct value has that in all its rows.

    Cells that are still without a value are NaN.
    """
    values = cells.mask(cells.isin(MISSING_VALUE_TEXTS))
    if runs is None or values.notna().all():
        return values
    by_run = values.groupby(runs)
    return values.mask(by_run.transform("nunique") == 1, by_run.transform("first"))


def with_columns_from_json(table: Table, json_column: str, keys: Iterable[str]) -> Table:
    """Return the table with a new column for each of these keys that a column of JSON objects has.

    A key whose name is already that of a column is skipped.
    """
    cells = table.text(json_column)
    record_of_cell = {cell: _parse_json_object(cell) for cell in cells.unique()}
    wanted_keys = set(map(name_key, keys))
    matching_keys = {
        key for record in record_of_cell.values() for key in record if name_key(key) in wanted_keys
    }
    new_columns = {
        key: cells.map({cell: str(record.get(key, "")) for cell, record in record_of_cell.items()})
        for key in sorted(matching_keys)
        if not table.find_first_column([key])
    }
    return with_columns(table, new_columns)


def _parse_json_object(cell: str) -> dict[str, object]:
    """Return the JSON object in a cell, or an empty one if the cell holds anything else."""
    try:
        value = json.loads(cell)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}
