"""Which trials had no response, although the file may give them a time."""

import numpy as np
import pandas as pd

from optseg.analysis.effects.inputs.deadlines import (
    DEADLINE_STEP_MS,
    MAX_EARLY_MS,
    MAX_LATE_MS,
    MIN_TIMES_AT_DEADLINE,
    likely_deadlines,
)
from optseg.analysis.responses.programs.common.cells import MISSING_VALUE_TEXTS
from optseg.analysis.responses.programs.common.export import Export, is_yes
from optseg.analysis.responses.sources import ResponseSource
from optseg.core import numbers
from optseg.core.errors import counted
from optseg.core.option_names import option

# This many trials without a response must be marked as right, to show that withholding can be.
MIN_WITHHELD_TRIALS = 3
MIN_WITHHELD_SHARE = 0.1
MAX_DISCRETE_VALUES = 20  # A column with more different numbers is like a measurement of time.
MIN_LATE_ERRORS = 20  # for a note that the task may have had a response window
MIN_STAGE_LENGTH = 8  # right answers in a row
# The accuracy in a pile of time-outs, relative to all trials. It need not be zero, since another
# condition may have a later deadline.
MAX_RELATIVE_ACCURACY = 0.25
_KEY_COLUMNS = ["response", "resp", "key", "key_press", "keypress", "response_key"]


def is_marked_as_unanswered(source: ResponseSource) -> pd.Series:
    """Return whether each trial had no response, by its program's marks or a column "timeout"."""

    def is_timed_out(export: Export) -> pd.Series | None:
        """Return each row's yes or no in a file's column for time-outs, if it has one."""
        column = export.table.find_first_column(["timed_out", "timeout"])
        return is_yes(export.table, column) if column else None

    is_marked_by_program = source.marked_trials(lambda export: export.is_unanswered)
    return is_marked_by_program | source.marked_trials(is_timed_out)


def find_trials_without_key(
    source: ResponseSource, ms: pd.Series, correct: pd.Series | None, rows: pd.Series
) -> pd.Series:
    """Mark the trials of a plain table whose empty key shows that they had no response.

    They must also be wrong or among the slowest, since reading needs no key on most trials. A note
    says how many of the `rows` are marked.
    """

    def is_key_empty(export: Export) -> pd.Series | None:
        """Return whether each row's key is empty, if the file is a plain table with keys."""
        column = None if export.program else export.table.find_first_column(_KEY_COLUMNS)
        return export.table.text(column).isin(MISSING_VALUE_TEXTS) if column else None

    is_empty = source.marked_trials(is_key_empty) & (rows | ms.notna())
    is_unanswered = pd.Series(False, ms.index)
    if not 0 < is_empty[rows].mean() < 0.6:
        return is_unanswered
    is_empty_and_slowest = is_empty & (ms >= ms[rows].max() - MAX_EARLY_MS - MAX_LATE_MS)
    if is_empty_and_slowest.sum() >= MIN_TIMES_AT_DEADLINE:
        is_unanswered |= is_empty_and_slowest
    if correct is not None:
        is_unanswered |= is_empty & (correct == 0)
    n_unanswered = int((is_unanswered & rows).sum())
    if n_unanswered:
        source.notes.append(
            f"An empty key is taken as no response, in {counted(n_unanswered, 'trial')}."
        )
    return is_unanswered


def find_trials_at_deadline(
    source: ResponseSource,
    ms: pd.Series,
    correct: pd.Series | None,
    rows: pd.Series,
    is_trial: pd.Series,
) -> pd.Series:
    """Mark the trials whose time is a deadline, so that they had no response, and add notes.

    The times of the `rows` show the deadlines. `is_trial` also holds for the trials that the
    analysis is not about, such as no-go trials.
    """
    times = ms[rows].dropna()
    is_unanswered = pd.Series(False, ms.index)
    if times.nunique() <= MAX_DISCRETE_VALUES:
        return is_unanswered
    longest = times.max()
    marks = pd.Series(np.nan, ms.index) if correct is None else correct
    if marks[times.index].notna().mean() > 0.7:  # Then a blank may be how a time-out is marked.
        marks = marks.fillna(0)
    # Without a mark, only a round number shows a deadline.
    is_right = (marks == 1) | (marks.isna() & (ms % DEADLINE_STEP_MS != 0))
    max_accuracy = MAX_RELATIVE_ACCURACY * is_right[times.index].mean()
    for low, high in likely_deadlines(times, marks[times.index]):
        is_in_pile = ms.between(low, high)
        if is_right[is_in_pile & rows].mean() <= max_accuracy:
            is_unanswered |= is_in_pile & ~is_right
        is_last_pile = high >= longest and marks[is_in_pile].notna().any()
        is_right_trial = is_trial & (marks == 1)
        if is_last_pile and has_no_go_trials(source, is_right_trial, is_trial & is_in_pile):
            is_unanswered |= is_in_pile
        n_unanswered = int((is_unanswered & is_in_pile & rows).sum())
        if n_unanswered:
            span = f"{low:g}" if low == high else f"{low:g} to {high:g}"
            source.notes.append(
                f"A time of {span} ms is taken as a deadline, and so as no response, in "
                f"{counted(n_unanswered, 'trial')}."
            )
        elif is_last_pile and low == high:
            source.notes.append(
                f"{counted(int((times == longest).sum()), 'trial')} have the very longest time, "
                f"{longest:g} ms, and count. If it means no response, name it in "
                f"{option('missing', 'rt=TIME')}."
            )
    return is_unanswered


def note_response_window(source: ResponseSource, ms: pd.Series, correct: pd.Series) -> None:
    """Add a note if many answers are slower than any right one, as they may only be too late."""
    slowest_right = ms[correct == 1].max()
    n_late_errors = ((ms > slowest_right) & (correct == 0)).sum()
    if n_late_errors >= MIN_LATE_ERRORS:
        limit = np.ceil(slowest_right)
        source.notes.append(
            f"All {n_late_errors:,} answers slower than {limit:g} ms are marked as wrong, and "
            f"count as errors. If they were only too late, add {option('max_rt', int(limit))}."
        )


def is_in_other_go_no_go_stage(
    source: ResponseSource, analysed_rows: pd.Series, is_withheld: pd.Series
) -> pd.Series:
    """Return whether each trial is a right answer in a go/no-go stage that has no analysed row.

    `is_withheld` has a value for each right answer. A task's own no-go trials lie among the
    analysed rows, or in a sorted table all together, and so are no such stage.
    """
    people = source.trials["participant"][is_withheld.index]
    is_analysed = analysed_rows[is_withheld.index]
    # A run is a person's consecutive right answers that are all analysed, or all not.
    starts_run = is_analysed != is_analysed.groupby(people).shift()
    runs = [people, starts_run.groupby(people).cumsum()]
    run_lengths = is_analysed.groupby(runs).transform("size")
    is_switch = is_withheld != is_withheld.groupby(runs).shift()
    n_switches = is_switch.groupby(runs).transform("sum")
    is_in_stage = ~is_analysed & (run_lengths >= MIN_STAGE_LENGTH) & (n_switches > 3)
    is_in_stage &= run_lengths[is_analysed].median() >= MIN_STAGE_LENGTH
    return is_in_stage.reindex(analysed_rows.index, fill_value=False)


def has_no_go_trials(source: ResponseSource, is_right: pd.Series, is_unanswered: pd.Series) -> bool:
    """Return whether some column names a kind of trial on which it is right to give no response.

    Times that someone has blanked are right without a response too, but they are of no one kind.
    """
    is_rightly_withheld = is_right & is_unanswered
    n_withheld = is_rightly_withheld.sum()
    if n_withheld < max(MIN_WITHHELD_TRIALS, MIN_WITHHELD_SHARE * is_unanswered.sum()):
        return False
    people = source.trials["participant"]
    if people[is_rightly_withheld].nunique() < people[is_right].nunique() / 3:
        return False  # The cause is those people's equipment, and not the task.
    is_withheld = is_unanswered[is_right]
    file_columns = [column for table in source.tables for column in table.columns]
    for column in dict.fromkeys([*file_columns, *source.joined_columns]):
        kinds = is_withheld.groupby(source.column(column)[is_right]).agg(["sum", "mean"])
        is_no_go_kind = (kinds["mean"] > 0.95) & (kinds["sum"] >= MIN_WITHHELD_TRIALS)
        explains_most = kinds["sum"][is_no_go_kind].sum() >= 0.8 * n_withheld
        if explains_most and not _may_hold_times(source, column, kinds.index):
            return True
    return False


def _may_hold_times(source: ResponseSource, column: str, distinct_values: pd.Index) -> bool:
    """Return whether a column holds the times themselves, or may hold a copy such as their logs."""
    if column in source.roles.get("item", []):
        return False
    if column in source.roles.get("rt", []):
        return True
    return sum(map(numbers.is_number, distinct_values)) > MAX_DISCRETE_VALUES
