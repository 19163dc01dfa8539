"""Which rows of an OpenSesame log only repeat an item's last answer, since it has not run again.

An item is OpenSesame's word for a part of the experiment, such as a keyboard_response.
"""

import pandas as pd

from optseg.analysis.responses.programs.common.cells import MISSING_VALUE_TEXTS, is_filled
from optseg.files.tables import Table

TIME_COLUMN = "response_time"  # of the last item that took a response
ITEM_TIME_PREFIX = "response_time_"  # An item's name follows.
_MIN_STALE_REPEATS = 5  # Nobody answers in the very same time this often in a row.
# The share of an item's trials in which the item of another task may seem to run too.
_MAX_OVERLAP_SHARE = 0.1


def has_new_time(table: Table, time_column: str) -> pd.Series:
    """Return whether each row has a time in this column that differs from the row above."""
    times = table.cells[time_column]
    return (times != times.shift()) & ~times.isin(MISSING_VALUE_TEXTS)


def has_same_times(table: Table, first_column: str, second_column: str) -> bool:
    """Return whether two columns of times differ by less than 1 ms in most rows."""
    differences = table.as_numbers(first_column) - table.as_numbers(second_column)
    return bool((differences.abs() < 1).mean() > 0.5)


def rows_without_new_answer(table: Table, time_column: str) -> pd.Series:
    """Return a mask of the rows in which the item whose times are in `time_column` did not run."""
    times = table.cells[time_column]
    is_same_time = times == times.shift()
    is_before_first_run = pd.Series(False, times.index)
    if time_column.startswith(ITEM_TIME_PREFIX):
        is_before_first_run = ~is_filled(table, [time_column]).cummax()
    if counter := _counter_column(table, time_column):
        counts = table.cells[counter]
        return is_before_first_run | (is_same_time & (counts == counts.shift()))

    # A time can come twice by chance, or as the deadline, so that alone shows nothing.
    stretches = (~is_same_time).cumsum()
    is_long_stretch = stretches.groupby(stretches).transform("size") >= _MIN_STALE_REPEATS
    response_column = table.find_first_column([time_column.replace(TIME_COLUMN, "response", 1)])
    is_stale = is_long_stretch & is_filled(table, [response_column])
    is_stale |= _rows_of_other_tasks(table, time_column)
    is_stale &= is_filled(table, [time_column]) & is_same_time
    return is_before_first_run | is_stale.groupby(stretches).cummax()


def _counter_column(table: Table, time_column: str) -> str | None:
    """Return the column that counts how often the item with these times has run, or else None."""
    for candidate in [time_column, *table.columns]:
        counter = candidate.replace(ITEM_TIME_PREFIX, "count_", 1)
        if counter == candidate or counter not in table.cells:
            continue
        if candidate == time_column or has_same_times(table, candidate, time_column):
            return counter
    return None


def _rows_of_other_tasks(table: Table, time_column: str) -> pd.Series:
    """Return a mask of the rows with a new time of another item that seldom runs with this one."""
    has_run = has_new_time(table, time_column)
    is_other_task = pd.Series(False, has_run.index)
    for column in table.columns:
        if column.startswith(ITEM_TIME_PREFIX) and column != time_column:
            other_has_run = has_new_time(table, column)
            if other_has_run[has_run].mean() < _MAX_OVERLAP_SHARE:
                is_other_task |= other_has_run
    return is_other_task
