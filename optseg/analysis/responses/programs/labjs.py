"""Files of lab.js, also as JATOS and Open Lab store them.

Every screen, sequence and loop writes a row when it ends. `sender` is its name, `ended_on` says
why it ended, and `duration` how long it ran.
"""

import pandas as pd

from optseg.analysis.responses.practice import is_practice_name, practice_names
from optseg.analysis.responses.programs.common.cells import (
    existing_columns,
    first_filled_column,
    is_filled,
)
from optseg.analysis.responses.programs.common.export import Export, ExportOptions
from optseg.analysis.responses.programs.common.participants import (
    USUAL_ID_COLUMNS,
    choose_participant_column,
    with_columns_from_json,
)
from optseg.analysis.responses.programs.jatos import RUN_ID_COLUMN
from optseg.core.option_names import option
from optseg.files.tables import Table

_ENDED_BY_ANSWER = ["response", "form submission"]
# These are the ids of Open Lab, of lab.js's server script, and of JATOS.
_RUN_ID_COLUMNS = ["openLabId", "observation", RUN_ID_COLUMN]
_URL_ID_KEYS = [*USUAL_ID_COLUMNS, "workerId", "pid"]
# A place in the study that times out this often, and always, takes no answer.
_MIN_TIME_OUTS_OF_PASSIVE_SCREEN = 5


def read(table: Table, options: ExportOptions) -> Export | None:
    """Read a table of lab.js, or return None if another program wrote the table."""
    columns = set(table.columns)
    if not ({"sender", "sender_type"} <= columns or {"ended_on", "duration"} <= columns):
        return None
    export = Export(table, "lab.js", section_column=table.find_column("sender") or "")
    is_answered = _answered_rows(table)
    if is_answered is not None:
        export.is_non_trial = ~_trial_rows(table, options, is_answered)
        export.is_unanswered = ~export.is_non_trial & ~is_answered
    elif "sender_type" in columns:
        export.is_non_trial = _is_loop_or_sequence(table)
    if export.section_column:
        export.mark_practice_by_label(options, [export.section_column])
        if not options.is_filtered("sender_id"):
            _mark_practice_loops(export, options)
    if "duration" in columns and not first_filled_column(table, ["rt"]):
        export.roles["rt"] = ["duration"]
    time_columns = options.columns_for_role(table, "rt") or export.roles.get("rt")
    if time_columns == ["duration"]:
        export.rt_unit = "ms"
    _find_participants(export, options)
    return export


def _is_loop_or_sequence(table: Table) -> pd.Series:
    """Return whether each row was written by a loop or a sequence, and not by a screen."""
    return table.text("sender_type").str.startswith("flow.")


def _answered_rows(table: Table) -> pd.Series | None:
    """Return whether the participant ended each row's screen, or None if the table does not say."""
    if column := table.find_column("ended_on"):
        return table.cells[column].isin(_ENDED_BY_ANSWER)
    if column := table.find_column("response"):
        return is_filled(table, [column])
    return None


def _trial_rows(table: Table, options: ExportOptions, is_answered: pd.Series) -> pd.Series:
    """Return whether each row is of a screen that takes an answer, whether or not it got one."""
    screens = [table.text(column) for column in existing_columns(table, ["sender", "sender_type"])]
    screens = screens or [pd.Series("", table.cells.index)]
    is_scored = is_filled(table, existing_columns(table, ["correct"]))
    is_trial = is_answered.groupby(screens).transform("any")

    # Beside scored screens, the others are instructions or feedback, unless the user wants them.
    user_chose = options.is_filtered("sender") or options.has_any_role("rating", "best", "correct")
    if (is_scored & is_trial).any() and not (user_chose or first_filled_column(table, ["rating"])):
        is_trial &= is_scored.groupby(screens).transform("any")
    if column := table.find_column("sender_id"):
        # A cross and a target may both be called "Screen", but have their own place in the trial.
        place_in_trial = table.text(column).str.rpartition("_")[2]
        by_place = is_answered.groupby([*screens, place_in_trial])
        is_rare = by_place.transform("size") < _MIN_TIME_OUTS_OF_PASSIVE_SCREEN
        is_trial &= by_place.transform("any") | is_rare
    if column := table.find_column("ended_on"):
        is_trial &= table.cells[column] != "skipped"
    return is_trial


def _mark_practice_loops(export: Export, options: ExportOptions) -> None:
    """Mark the trials inside a loop or sequence that is named as practice, and note that.

    Nothing is marked if the user's `where` keeps a sender that is named as practice.
    """
    table = export.table
    if not {"sender_id", "sender_type"} <= set(table.columns) or export.is_non_trial is None:
        return
    # The id is a path: screen 2_0_1 lies within loop 2.
    paths = table.text("sender_id")
    is_loop = _is_loop_or_sequence(table)
    senders = table.text(export.section_column)
    named_senders = options.values_named_in_where(export.section_column, senders.unique())
    if any(map(is_practice_name, named_senders)):
        return
    trials_by_loop = {}
    for loop in filter(is_practice_name, senders[is_loop].unique()):
        prefixes = tuple(f"{path}_" for path in paths[is_loop & (senders == loop)].unique())
        trials_by_loop[loop] = paths.str.startswith(prefixes) & ~export.is_non_trial
    counts = pd.Series({loop: rows.sum() for loop, rows in trials_by_loop.items()}, dtype=int)
    for loop in practice_names(counts[counts > 0], int((~export.is_non_trial).sum())):
        export.add_practice_rows(trials_by_loop[loop])
        export.notes.append(
            f'The trials inside "{loop}" count as practice. To choose for yourself, use '
            f"{option('where', 'sender_id=VALUE')}."
        )


def _label_runs(table: Table) -> pd.Series | None:
    """Return a label for each row's run of the experiment, or None if the table shows no runs."""
    if column := first_filled_column(table, _RUN_ID_COLUMNS):
        return table.text(column).where(is_filled(table, [column])).ffill().fillna("")
    if column := first_filled_column(table, ["meta", "url"]):  # Only a run's first row has these.
        starts_run = is_filled(table, [column])
        return None if starts_run.all() else starts_run.cumsum()
    if column := table.find_column("sender_id"):  # Each run starts with the same screen.
        paths = table.text(column)
        first_path = paths.iloc[0]
        starts_run = paths == first_path
        n_adjacent_starts = (starts_run & starts_run.shift(fill_value=False)).sum()
        is_in_order = n_adjacent_starts < starts_run.sum() / 4
        # A table of only the trials may start inside a loop, whose rounds are no runs.
        is_first_screen = bool(first_path) and set(first_path) <= set("0_")
        if is_in_order and is_first_screen:
            return starts_run.cumsum()
    return None


def _find_participants(export: Export, options: ExportOptions) -> None:
    """Settle the column of ids: one with a usual name, a parameter of the URL, or the run's id."""
    table = export.table
    runs = _label_runs(table)
    url_columns = []
    if column := table.find_column("url"):
        keys = [*_URL_ID_KEYS, options.columns.get("participant", "")]
        export.table = with_columns_from_json(table, column, keys)
        url_columns = export.table.columns[len(table.columns) :]
    candidates = [*USUAL_ID_COLUMNS, *url_columns, *_RUN_ID_COLUMNS]
    choose_participant_column(export, options, candidates, runs)
