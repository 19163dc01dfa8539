"""Files of PsychoPy's Builder, and of Pavlovia.

A row is one round of a loop, or a routine outside all loops. Each loop and each component has
columns of its own, such as trials.thisN and key_resp.rt.

`loops` has the name of each row's innermost loop, which is empty outside all loops.
`explicit_columns` has, by role, the columns that the user named or the researcher's code added.
"""

import re

import pandas as pd

from optseg.analysis.responses.practice import is_practice_name, practice_names
from optseg.analysis.responses.programs.common.cells import (
    existing_columns,
    first_filled_column,
    is_filled,
    unused_column_name,
    with_columns,
)
from optseg.analysis.responses.programs.common.export import Export, ExportOptions
from optseg.analysis.responses.programs.common.participants import USUAL_ID_COLUMNS
from optseg.analysis.responses.programs.psychopy_answers import assign_answer_roles
from optseg.analysis.responses.programs.psychopy_components import (
    Component,
    find_components,
    is_choice_component,
    rows_where_any_ran,
    unpack_list_cells,
)
from optseg.analysis.responses.programs.psychopy_loops import (
    counter_columns_by_loop,
    innermost_loops,
    outer_loops,
    running_loops,
)
from optseg.core.option_names import option
from optseg.files.tables import Table

# Columns that a researcher's own code may add. They win over those of the components.
_CUSTOM_COLUMNS_BY_ROLE = {
    "rt": ["rt"],
    "correct": ["correct", "corr"],
    "rating": ["rating"],
    "best": ["best"],
}
_DEFAULT_COMPONENT_NAME = re.compile(r"(key_?resp|slider|mouse)(_?\d+)?")
_ID_COLUMNS = ["participant*", "__participant"]  # a required field, and Pavlovia's database
_MAX_MEDIAN_SECONDS = 100  # A larger median shows that someone has turned the times into ms.
_MIN_TRIALS_FOR_NOTE = 5


def read(table: Table, options: ExportOptions) -> Export | None:
    """Read a table of PsychoPy or Pavlovia, or return None if another program wrote the table."""
    counters = counter_columns_by_loop(table)
    components = find_components(table, counters)
    has_builder_component = any(map(_is_typical_of_builder, components))
    if not (counters or "psychopyVersion" in table.columns or has_builder_component):
        return None
    is_running = running_loops(table, counters)
    loops = innermost_loops(is_running)
    export = Export(table, "PsychoPy", has_row_per_trial=True)
    export.is_one_run = "date" in table.columns and table.cells["date"].nunique() == 1
    if (loops != "").any():
        export.section_column = unused_column_name(table, "loop")
        export.table = with_columns(table, {export.section_column: loops})
        _mark_practice_loops(export, options, is_running, counters)
    else:
        main_components = [each for each in components if not is_practice_name(each.name)]
        components = main_components or components

    explicit_columns = _explicit_columns(table, options)
    is_in_loop = _rows_in_loops(export, loops)
    candidate_rows = _candidate_rows(export, explicit_columns, loops, is_in_loop)
    is_inner_row = ~loops.isin(outer_loops(is_running, loops))
    answering = []
    for rows in _blocks_to_search(export, options, loops, candidate_rows):
        answering += assign_answer_roles(export, explicit_columns, components, rows, is_inner_row)
    answering = list(dict.fromkeys(answering))

    _unpack_answer_lists(export, answering)
    _mark_non_trials_and_time_outs(export, explicit_columns, answering, loops, is_in_loop)
    _fill_factors_from_outer_loops(export, options, loops)
    _note_unread_loops(export, components, loops)
    if _has_times_in_seconds(export, explicit_columns, answering):
        export.rt_unit = "s"
    has_usual_ids = first_filled_column(table, USUAL_ID_COLUMNS)
    if not has_usual_ids and (id_column := first_filled_column(table, _ID_COLUMNS)):
        export.roles["participant"] = [id_column]
    return export


def _is_typical_of_builder(component: Component) -> bool:
    """Return whether a component has a default name, or a time beside another column.

    That tells Builder's columns from a lone one such as mean.rt from R.
    """
    has_time_and_answer = component.rt is not None and len(component.answer_columns) > 1
    return has_time_and_answer or _DEFAULT_COMPONENT_NAME.fullmatch(component.name) is not None


def _mark_practice_loops(
    export: Export, options: ExportOptions, is_running: pd.DataFrame, counters: dict[str, list[str]]
) -> None:
    """Mark the rows of loops that are named as practice, unless `where` chooses among loops.

    A loop is also spared if a rule of `where` is about one of its counters.
    """
    if options.is_filtered(export.section_column):
        return
    unfiltered = [loop for loop in is_running if not options.is_any_filtered(counters[loop])]
    n_rows_in_loops = int(is_running.any(axis=1).sum())
    practice_loops = practice_names(
        is_running[unfiltered].sum(), n_rows_in_loops, options.is_factor(export.section_column)
    )
    is_practice = is_running[practice_loops].any(axis=1)
    if is_practice.any():
        export.add_practice_rows_with_note(is_practice, export.section_column, practice_loops)


def _explicit_columns(table: Table, options: ExportOptions) -> dict[str, list[str]]:
    """Return the columns that the user named, or that have a usual name, by their role.

    The roles are rt, correct, rating and best. One that has no such column is absent.
    """
    columns = {}
    for role, names in _CUSTOM_COLUMNS_BY_ROLE.items():
        if role in options.columns:
            columns[role] = options.columns_for_role(table, role)
        elif column := first_filled_column(table, names):
            columns[role] = [column]
    return columns


def _rows_in_loops(export: Export, loops: pd.Series) -> pd.Series:
    """Return whether each row is in a loop. All are, if the main loop's counters were deleted."""
    is_in_loop = loops != ""
    is_only_practice = export.is_practice is not None and export.is_practice.equals(is_in_loop)
    if is_only_practice and is_in_loop.mean() < 0.5:
        return pd.Series(True, loops.index)
    return is_in_loop


def _candidate_rows(
    export: Export, explicit_columns: dict[str, list[str]], loops: pd.Series, is_in_loop: pd.Series
) -> pd.Series:
    """Return a mask of the rows among which to look for the component that holds the answers.

    Those are in a loop, in one that fills the explicit columns, and no practice. A condition that
    would leave no row is skipped.
    """
    has_explicit_value = is_filled(export.table, sum(explicit_columns.values(), []))
    conditions = [is_in_loop, loops.isin(loops[has_explicit_value])]
    if export.is_practice is not None:
        conditions.append(~export.is_practice)
    rows = pd.Series(True, loops.index)
    for condition in conditions:
        if (rows & condition).any():
            rows &= condition
    return rows


def _blocks_to_search(
    export: Export, options: ExportOptions, loops: pd.Series, candidate_rows: pd.Series
) -> list[pd.Series]:
    """Return masks of rows that each need an answering component of their own.

    That is one mask for each loop if `where` chooses among loops, and otherwise `candidate_rows`.
    """
    if not (export.section_column and options.is_filtered(export.section_column)):
        return [candidate_rows]
    named_loops = options.values_named_in_where(export.section_column, loops.unique())
    return [loops == loop for loop in named_loops or loops[candidate_rows].unique()]


def _unpack_answer_lists(export: Export, answering: list[Component]) -> None:
    """Replace lists such as [0.53] in these components' columns by single values.

    Add a note if some cell held several times.
    """
    for component in answering:
        columns, has_several_times = unpack_list_cells(export.table, component)
        export.table = with_columns(export.table, columns)
        if has_several_times:
            export.notes.append(f'Where "{component.rt}" holds several times, the first counts.')


def _mark_non_trials_and_time_outs(
    export: Export,
    explicit_columns: dict[str, list[str]],
    answering: list[Component],
    loops: pd.Series,
    is_in_loop: pd.Series,
) -> None:
    """Mark the rows that are no trials, and the trials without a response, whose key becomes None.

    Nothing is marked if no row has an answer.
    """
    table = export.table
    columns_by_role = export.roles | explicit_columns
    is_trial = is_filled(table, sum(columns_by_role.values(), []))
    is_trial |= rows_where_any_ran(answering, pd.Series(True, loops.index))
    if not is_trial.any():
        return
    if (is_trial & is_in_loop).any():
        is_trial &= is_in_loop
        # Pavlovia leaves nothing at all of an unscored component that got no answer.
        if not (answering and all(component.correct for component in answering)):
            is_trial = loops.isin(loops[is_trial])
        export.is_non_trial = ~is_trial
    elif any(component.correct for component in answering):
        export.is_non_trial = ~is_trial
    if export.is_non_trial is not None and export.is_practice is not None:
        export.is_non_trial &= ~export.is_practice

    key_columns = [component.keys for component in answering if component.keys]
    if response_columns := columns_by_role.get("rt") or key_columns:
        # A rating is an answer, even if the key before it came too late.
        judgement_columns = columns_by_role.get("rating", []) + explicit_columns.get("best", [])
        export.is_unanswered = is_trial & ~is_filled(table, response_columns + judgement_columns)
        # This is Builder's spelling, so that a missed key agrees with an expected answer of None.
        keys = {name: table.text(name).mask(export.is_unanswered, "None") for name in key_columns}
        export.table = with_columns(table, keys)


def _fill_factors_from_outer_loops(
    export: Export, options: ExportOptions, loops: pd.Series
) -> None:
    """Give trials their block's condition, which Pavlovia writes on a row after the block.

    This is done for the user's factors, and for the columns that `where` is about.
    """
    if export.is_non_trial is None:
        return
    is_trial = ~export.is_non_trial
    for column in existing_columns(export.table, [*options.factors, *options.where_columns]):
        values = export.table.cells[column].where(is_filled(export.table, [column]))
        has_value = values.notna()
        if not has_value.any() or (has_value & (is_trial | (loops == ""))).any():
            continue
        blocks = has_value.shift(fill_value=False).cumsum()
        if is_trial.groupby(blocks).transform("any")[has_value].all():
            block_values = values.groupby(blocks).transform("last").fillna("")
            export.table = with_columns(export.table, {column: block_values})
            export.notes.append(f'"{column}" stands after each block, and holds for its trials.')


def _note_unread_loops(export: Export, components: list[Component], loops: pd.Series) -> None:
    """Add notes on up to five components that seem to hold answers in rows that are no trials."""
    if export.is_non_trial is None:
        return
    is_unread = export.is_non_trial & (loops != "")
    notes = []
    for component in components:
        column = component.rating or component.rt
        rows = is_unread & component.has_run
        is_frequent = rows.sum() >= _MIN_TRIALS_FOR_NOTE
        if column and is_frequent and is_choice_component(export.table, component):
            notes.append(
                f'The answers in "{column}" in the loop "{loops[rows].iloc[0]}" were not read. To '
                f"read them instead, name that column with {option('columns')}."
            )
    export.notes += notes[:5]


def _has_times_in_seconds(
    export: Export, explicit_columns: dict[str, list[str]], answering: list[Component]
) -> bool:
    """Return whether the times are in the components' own columns, and have the size of seconds."""
    time_columns = (export.roles | explicit_columns).get("rt")
    if not time_columns or not set(time_columns) <= {component.rt for component in answering}:
        return False
    times = pd.to_numeric(export.table.cells[time_columns[0]], errors="coerce").dropna()
    return len(times) > 0 and bool(0 < times.median() < _MAX_MEDIAN_SECONDS)
