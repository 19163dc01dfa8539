"""Files of jsPsych 6, 7 and 8, also as JATOS, cognition.run and DataPipe store them.

Every screen is a row, and trial_type names the plugin that showed it.
"""

import html
import re

import pandas as pd

from optseg.analysis.responses.programs.common.cells import (
    MISSING_VALUE_TEXTS,
    existing_columns,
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
)
from optseg.analysis.responses.programs.common.personal_details import remove_personal_details
from optseg.analysis.responses.programs.jatos import RUN_ID_COLUMN
from optseg.analysis.responses.programs.word_lists import one_row_per_word
from optseg.files.tables import Table

_ANSWER_PLUGIN = re.compile(
    r"(html|image|audio|video|canvas)-\w+-response|survey-.+|(categorize|iat|same-different)-\w+"
    r"|maze|self-paced-reading|(spr-)?moving-window"
)
# A row whose trial_type is "trial_type" is the header of a CSV file that was joined on.
_NON_TRIAL_PLUGIN = re.compile(
    r"preload|instructions|fullscreen|call-function|browser-check|external-html|resize|pipe"
    r"|pavlovia|virtual-chinrest|initialize-\w+|mirror-camera|webgazer-.+|trial_type"
)
# The last three are those of versions before 6.3.
_RESPONSE_COLUMNS = ["response", "responses", "key_press", "button_pressed"]
# The usual names for the column in which researchers say what a screen is for.
_LABEL_COLUMNS = "task test_part trial_part exp_part exp_stage part phase screen".split()
_ID_COLUMNS = [
    *USUAL_ID_COLUMNS,
    "subj",
    "pid",
    "prolific_id",
    "worker_id",
    "run_id",
    RUN_ID_COLUMN,
]
_FIXATION_CROSSES = ("+", "＋", "✚")


def read(table: Table, options: ExportOptions) -> Export | None:
    """Read a table of jsPsych, or return None if another program wrote the table."""
    if not _is_jspsych(table):
        return None
    export = Export(table, "jsPsych")
    remove_personal_details(export, options)
    export.table = table = _with_missing_values_blank(export.table)
    plugin_column = table.find_column("trial_type")
    label_columns = existing_columns(table, _LABEL_COLUMNS)
    export.is_non_trial = pd.Series(False, table.cells.index)
    if plugin_column and not options.is_filtered(plugin_column):
        export.is_non_trial = _is_full_match(table.text(plugin_column), _NON_TRIAL_PLUGIN)
    is_unanswered = _unanswered_rows(table, options)
    if is_unanswered is not None:
        kind_columns = [column for column in (plugin_column, *label_columns) if column]
        export.is_non_trial |= _passive_screen_rows(table, options, is_unanswered, kind_columns)
        export.is_unanswered = is_unanswered & ~export.is_non_trial
    export.mark_practice_by_label(options, label_columns)
    runs = _number_runs(table)
    if runs is not None and "rating" not in options.columns:
        _fill_factors_from_block_screens(export, options, runs)
    choose_participant_column(export, options, _ID_COLUMNS, runs)
    if plugin_column and (table.cells[plugin_column] == "survey-likert").any():
        export.notes.append(
            "jsPsych's survey-likert stores its first label as 0. Nothing was added to that."
        )
    return one_row_per_word(export, options) or export


def _is_jspsych(table: Table) -> bool:
    """Return whether a table has jsPsych's own columns, or its plugins' names in trial_type."""
    columns = set(table.columns)
    if "internal_node_id" in columns or {"trial_index", "time_elapsed"} <= columns:
        return True
    if "trial_type" not in columns:
        return False
    # Many other tables have a trial_type too, but not with the names of plugins.
    return bool(_is_full_match(table.text("trial_type"), _ANSWER_PLUGIN).any())


def _is_full_match(cells: pd.Series, pattern: re.Pattern[str]) -> pd.Series:
    """Return whether each cell matches the pattern as a whole."""
    return cells.isin([cell for cell in cells.unique() if pattern.fullmatch(cell)])


def _with_missing_values_blank(table: Table) -> Table:
    """Return the table with empty cells for the missing values in rt, correct and key_press.

    JavaScript writes those as null or undefined. An old version writes -1 for a time or a key.
    """
    columns = {}
    for column in existing_columns(table, ["rt", "correct", "key_press"]):
        missing_values: list[str | float] = [*MISSING_VALUE_TEXTS]
        if column.lower() != "correct":
            missing_values += ["-1", -1.0]
        columns[column] = table.cells[column].mask(table.cells[column].isin(missing_values), "")
    return with_columns(table, columns)


def _unanswered_rows(table: Table, options: ExportOptions) -> pd.Series | None:
    """Return whether each row lacks both time and response, or None if the table has no times."""
    time_columns = options.columns_for_role(table, "rt") or existing_columns(table, ["rt"])
    if not time_columns:
        return None
    answer_columns = existing_columns(table, [*_RESPONSE_COLUMNS, "rt", "rating", "best"])
    for role in ("rating", "best"):
        answer_columns += options.columns_for_role(table, role)
    # A rating that is not the response, such as `correct`, may be filled in a time-out too.
    answer_columns = [column for column in answer_columns if column.lower() != "correct"]
    return ~is_filled(table, time_columns + answer_columns)


def _passive_screen_rows(
    table: Table, options: ExportOptions, is_unanswered: pd.Series, kind_columns: list[str]
) -> pd.Series:
    """Return whether each row is of a screen that takes no answer, such as a cross or a prime.

    The other unanswered rows are time-outs. `kind_columns` tell the kinds of screen apart.
    """
    is_passive = pd.Series(False, table.cells.index)
    if kind_columns:
        kinds = [table.text(column) for column in kind_columns]
        is_passive = is_unanswered.groupby(kinds).transform("all")
    accuracy_columns = options.columns_for_role(table, "correct")
    accuracy_columns = accuracy_columns or existing_columns(table, ["correct"])
    is_scored = is_filled(table, accuracy_columns)
    if column := table.find_column("stimulus"):
        stimuli = table.text(column)
        crosses = [
            stimulus
            for stimulus in stimuli[is_unanswered].unique()
            if _visible_text(stimulus) in _FIXATION_CROSSES
        ]
        is_passive |= stimuli.isin(crosses)
    if is_scored.any():
        # Unscored screens are no trials if time-outs are scored, or if they are far too many.
        is_unscored = is_unanswered & ~is_scored & ~is_passive
        if (is_unanswered & is_scored).any() or is_unscored.sum() >= is_scored.sum():
            is_passive |= is_unscored
    if column := table.find_column("correct"):  # On a no-go trial, no answer is the right one.
        is_passive &= ~is_yes(table, column)
    return is_unanswered & is_passive


def _fill_factors_from_block_screens(
    export: Export, options: ExportOptions, runs: pd.Series
) -> None:
    """Move each factor that stands only on the screen before a block to that block's trials."""
    table = export.table
    accuracy_columns = options.columns_for_role(table, "correct")
    accuracy_columns = accuracy_columns or existing_columns(table, ["correct", "correct_response"])
    is_scored = is_filled(table, accuracy_columns)
    is_trial = is_scored if export.is_unanswered is None else is_scored | export.is_unanswered
    is_main_trial = is_scored if export.is_practice is None else is_scored & ~export.is_practice
    for column in existing_columns(table, options.factors):
        has_value = is_filled(table, [column])
        if (has_value & is_trial).any() or has_value.groupby(runs).sum().max() < 2:
            continue
        values = table.cells[column].where(has_value).groupby(runs).ffill()
        # If some trials come before any value, the value may stand after its block instead.
        if is_main_trial.any() and values[is_main_trial].notna().all():
            export.table = with_columns(export.table, {column: values.where(is_trial).fillna("")})
            export.notes.append(f'"{column}" stands before each block, and holds for its trials.')


def _visible_text(markup: str) -> str:
    """Return the text that a piece of HTML shows, without its tags."""
    return html.unescape(re.sub(r"<[^<>]*>", "", markup)).strip()


def _number_runs(table: Table) -> pd.Series | None:
    """Return a number for each row's run of the experiment, from where trial_index starts anew.

    If each person begins with a form, all that person's components are one run. The result is None
    if the table has no trial_index, or its rows are not in their order.
    """
    column = table.find_column("trial_index")
    if not column:
        return None
    trial_index = pd.to_numeric(lower_case_text(table, column), errors="coerce").bfill().ffill()
    starts_run = trial_index.diff() < 0
    # Every run starts at the same index. Any other step back shows that the rows were sorted.
    if trial_index.isna().any() or (trial_index[starts_run] != trial_index.iloc[0]).any():
        return None
    runs = starts_run.cumsum()
    is_form = table.cells[column] == ""
    people = _number_people_by_opening_form(table, is_form)
    if people is None:
        return runs
    # If someone has more runs than most, a form is missing, and those runs may be two people's.
    runs_per_person = runs[~is_form].groupby(people).nunique()
    return people if runs_per_person.max() <= runs_per_person.median() else runs


def _number_people_by_opening_form(table: Table, is_form: pd.Series) -> pd.Series | None:
    """Return a number for each row's person, if each begins with a form that jsPsych did not write.

    Otherwise return None. JATOS lists a person's components one after the other. Someone who left
    has only the form.
    """
    if not is_form.iloc[0] or is_form.all():
        return None
    first_field = table.cells.iloc[0].ne("").idxmax()  # Other fields may be optional.
    return (is_form & (table.cells[first_field] != "")).cumsum()
