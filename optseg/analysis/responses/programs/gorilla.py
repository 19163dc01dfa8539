"""Files of Gorilla's Task Builder 1 and 2.

Every event is a row. Task Builder 1 names its kind in "Zone Type", and Task Builder 2 in
"Response Type". `kinds` has that name for each row, in lower case.
"""

import re

import pandas as pd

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
from optseg.analysis.responses.programs.common.participants import PREFERRED_ID_COLUMNS
from optseg.core.errors import counted
from optseg.core.option_names import option
from optseg.files.tables import Table

_ID_COLUMNS = ["Participant Private ID", "Participant Public ID"]
_KIND_COLUMNS = ["Zone Type", "Response Type"]
_SCREEN_COLUMNS = ["Task Name", "Display", "Screen Number", "Screen Name", "Screen"]
_SPREADSHEET_COLUMN = re.compile(r"Spreadsheet(?:: |\.\.)(.+)")  # R writes two full stops.
_NON_QUESTION_KEY = r"(?:BEGIN|END) QUESTIONNAIRE|.+-quantised"  # The last repeats an answer.
_DEADLINE_KIND = r"timelimit|timed?.?out"
_CHOICE_KIND = r"response_(?:keyboard|button)"
_RATING_KIND = r"slider|rating.?scale|likert"
_MAX_SHARE_WITH_SEVERAL_ANSWERS = 0.02


def read(table: Table, options: ExportOptions) -> Export | None:
    """Read a table of Gorilla, or return None if another program wrote the table."""
    has_events = table.find_first_column(["Event Index"]) and table.find_first_column(_KIND_COLUMNS)
    if not (has_events or table.find_first_column([*_ID_COLUMNS, "Zone Type"])):
        return None
    export = Export(table, "Gorilla")
    export.section_column = first_filled_column(table, ["Task Name"]) or ""
    _add_short_column_names(export)
    table = export.table
    if id_column := first_filled_column(table, [*PREFERRED_ID_COLUMNS, *_ID_COLUMNS]):
        export.roles["participant"] = [id_column]

    is_answer = _rows_without_markers(table, options)
    export.is_non_trial = ~is_answer
    kinds = _event_kinds(table)
    if (kinds != "").any():
        is_answer = _answer_rows(export, options, kinds)
        export.is_unanswered = _time_out_rows(table, kinds, is_answer)
        export.is_non_trial = ~is_answer & ~export.is_unanswered
    elif column := table.find_first_column(["Timed Out"]):
        export.is_unanswered = is_yes(table, column)
    export.mark_practice_by_label(
        options, existing_columns(table, ["Display", "Task Name", "metadata"])
    )
    if kinds[is_answer].str.match(_CHOICE_KIND).all():  # Each button has its own zone.
        export.bookkeeping_columns += existing_columns(table, ["Zone Name", "Zone Type"])
    export.has_row_per_trial = _has_one_answer_per_trial(table, is_answer)

    _assign_answer_roles(export, kinds, is_answer)
    _use_displays_as_sections(export, options, is_answer)
    _note_rejected_participants(export, options)
    return export


def _add_short_column_names(export: Export) -> None:
    """Copy each column such as "Spreadsheet: word" to "word", so that the usual names are found."""
    table = export.table
    copies = {}
    for column in table.columns:
        match = _SPREADSHEET_COLUMN.fullmatch(column)
        if match and not table.find_first_column([match[1]]):
            copies[match[1]] = table.cells[column]
            export.bookkeeping_columns.append(column)
    export.table = with_columns(table, copies)


def _rows_without_markers(table: Table, options: ExportOptions) -> pd.Series:
    """Return a mask of all rows but END OF FILE, and a questionnaire's ends and copies."""
    rows = ~(table.cells.iloc[:, 0] == "END OF FILE")
    column = table.find_first_column(["Question Key"])
    if column and not options.is_filtered(column):
        rows &= ~table.text(column).str.fullmatch(_NON_QUESTION_KEY)
    return rows


def _event_kinds(table: Table) -> pd.Series:
    """Return each row's kind of event in lower case, which is empty if the table does not say."""
    kinds = pd.Series("", table.cells.index, object)
    for column in existing_columns(table, _KIND_COLUMNS):
        is_first_kind = (kinds == "") & is_filled(table, [column])
        kinds = kinds.mask(is_first_kind, lower_case_text(table, column))
    return kinds


def _answer_rows(export: Export, options: ExportOptions, kinds: pd.Series) -> pd.Series:
    """Return a mask of the rows that hold an answer which counts.

    A slider counts only with its end value, and a choice only at its first attempt. A note counts
    the later attempts.
    """
    table = export.table
    user_chose_kinds = options.is_any_filtered(existing_columns(table, _KIND_COLUMNS))
    if user_chose_kinds:
        return (kinds != "") & ~kinds.str.match(_DEADLINE_KIND)
    is_answer = kinds.str.startswith("response")
    is_slider_end = kinds == "response_slider_endvalue"
    if is_slider_end.any():
        is_answer &= is_slider_end | ~kinds.str.startswith("response_slider")
    key_column = table.find_column("Key")
    if key_column and not options.is_filtered(key_column):
        is_answer &= table.cells[key_column] != "quantised"  # It repeats a questionnaire's answer.
    attempt_column = table.find_column("Attempt")
    if attempt_column and not options.is_filtered(attempt_column):
        attempts = pd.to_numeric(table.cells[attempt_column], errors="coerce")
        is_retry = is_answer & kinds.str.match(_CHOICE_KIND) & (attempts > 1)
        if is_retry.any():
            export.notes.append(
                f"Only the first attempt at a screen counts, so {table.name} loses "
                f"{counted(int(is_retry.sum()), 'later attempt')}. To choose for yourself, use "
                f"{option('where', f'{attempt_column}=1..')}."
            )
        is_answer &= ~is_retry
    return is_answer


def _number_stretches(table: Table, names: list[str]) -> pd.Series:
    """Return a number for each row, which goes up whenever one of the named columns changes."""
    cells = table.cells[existing_columns(table, names)]
    return (cells != cells.shift()).any(axis=1).cumsum()


def _number_trials(table: Table) -> pd.Series:
    """Return a number for each row's trial, which the rows of all that trial's screens share."""
    return _number_stretches(table, ["Trial Number", *_ID_COLUMNS, "Task Name", "Display"])


def _has_one_answer_per_trial(table: Table, is_answer: pd.Series) -> bool:
    """Return whether the table numbers its trials, and hardly any trial has several answers."""
    if not table.find_first_column(["Trial Number"]):
        return False
    n_answers = is_answer.groupby(_number_trials(table)).sum()
    return bool((n_answers > 1).sum() <= _MAX_SHARE_WITH_SEVERAL_ANSWERS * (n_answers > 0).sum())


def _time_out_rows(table: Table, kinds: pd.Series, is_answer: pd.Series) -> pd.Series:
    """Return a mask with one row for each time-out of a screen that takes answers."""
    is_flagged = pd.Series(False, kinds.index)
    if column := table.find_first_column(["Timed Out"]):
        is_flagged = is_yes(table, column)
    # A time limit can send its own response.
    if column := table.find_first_column(["Component Name"]):
        is_flagged |= lower_case_text(table, column) == "time limit"
    is_deadline = ~is_answer & (is_flagged | kinds.str.match(_DEADLINE_KIND))
    # A fixation cross or a prime also ends by a time limit, but nobody ever answers it.
    if screens := [table.text(column) for column in existing_columns(table, _SCREEN_COLUMNS)]:
        is_deadline &= is_answer.groupby(screens).transform("any")
    if table.find_first_column(["Trial Number"]):
        screen_visits = _number_stretches(
            table, ["Trial Number", *_ID_COLUMNS, *_SCREEN_COLUMNS, "Spreadsheet Row"]
        )
        is_deadline = _first_deadline_if_unanswered(is_deadline, is_answer, screen_visits)
        # A word may give way to a blank screen, on which the answer still counts.
        if _has_one_answer_per_trial(table, is_answer):
            trials = _number_trials(table)
            is_deadline = _first_deadline_if_unanswered(is_deadline, is_answer, trials)
    return is_deadline | (is_answer & is_flagged)


def _first_deadline_if_unanswered(
    is_deadline: pd.Series, is_answer: pd.Series, groups: pd.Series
) -> pd.Series:
    """Return a mask of the first deadline row in each group of rows that has no answer."""
    is_deadline = is_deadline & ~is_answer.groupby(groups).transform("any")
    return is_deadline & (is_deadline.groupby(groups).cumsum() == 1)


def _assign_answer_roles(export: Export, kinds: pd.Series, is_answer: pd.Series) -> None:
    """Give the roles rt, correct and rating Gorilla's columns, as far as those mean something."""
    table = export.table
    if column := first_filled_column(table, ["Reaction Time"]):
        export.roles["rt"] = [column]
    if column := first_filled_column(table, ["Correct"]):
        # Where no answer was set as the right one, Gorilla marks every answer as wrong.
        is_never_right = lower_case_text(table, column)[is_answer].isin(["0", "", "na"]).all()
        is_meaningless = is_never_right or _is_always_marked_right(export, column, is_answer)
        export.roles["correct"] = [] if is_meaningless else [column]
        _mark_blanks_as_wrong(export, column, is_answer)
    if column := table.find_first_column(["Component Name"]):
        kinds = kinds + " " + lower_case_text(table, column)
    is_rating_task = is_answer.any() and kinds[is_answer].str.contains(_RATING_KIND).all()
    needs_rating_column = is_rating_task and not first_filled_column(table, ["rating"])
    if needs_rating_column and (column := table.find_column("Response")):
        export.roles["rating"] = [column]


def _is_always_marked_right(export: Export, accuracy_column: str, is_answer: pd.Series) -> bool:
    """Return whether all answers and even the time-outs are marked as right, for over 3 people.

    Task Builder 2 may do that. A table without time-outs gives False.
    """
    table = export.table
    if export.is_unanswered is None or not export.is_unanswered.any():
        return False
    id_columns = existing_columns(table, _ID_COLUMNS)
    if not any(table.cells[column].nunique() > 3 for column in id_columns):
        return False
    return bool(is_yes(table, accuracy_column)[is_answer | export.is_unanswered].all())


def _mark_blanks_as_wrong(export: Export, accuracy_column: str, is_answer: pd.Series) -> None:
    """Write 0 for the blank answers of screens whose right answers have 1, if no answer has a 0."""
    table = export.table
    accuracy = lower_case_text(table, accuracy_column)
    if (accuracy[is_answer] == "0").any():
        return
    screens = [table.text(column) for column in existing_columns(table, _SCREEN_COLUMNS)]
    if not screens:  # All answers then count as those of one screen.
        screens = [is_answer]
    is_scored = (is_answer & (accuracy == "1")).groupby(screens).transform("any")
    is_wrong = is_answer & is_scored & ~is_filled(table, [accuracy_column])
    cells = table.cells[accuracy_column].mask(is_wrong, "0")
    export.table = with_columns(table, {accuracy_column: cells})


def _use_displays_as_sections(export: Export, options: ExportOptions, is_answer: pd.Series) -> None:
    """Make "Display" the column of sections, if there is one task and `where` chooses no screens.

    Displays are the parts of a task, such as its sentences and its questions.
    """
    table = export.table
    n_tasks = table.text(export.section_column)[is_answer].nunique() if export.section_column else 0
    user_chose = options.is_any_filtered(
        existing_columns(table, [*_SCREEN_COLUMNS, *_KIND_COLUMNS])
    )
    if n_tasks <= 1 and not user_chose:
        export.section_column = first_filled_column(table, ["Display"]) or export.section_column


def _note_rejected_participants(export: Export, options: ExportOptions) -> None:
    """Add a note if people who were rejected in Gorilla count, and `where` says nothing of them."""
    column = export.table.find_first_column(["Participant Status"])
    if not column or options.is_filtered(column):
        return
    if (lower_case_text(export.table, column) == "rejected").any():
        export.notes.append(
            "People whom you rejected in Gorilla count too. To leave them out, add "
            f"{option('where', f'{column}=complete')}."
        )
