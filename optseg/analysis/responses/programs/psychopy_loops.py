"""The loops of a PsychoPy experiment, as their counters show them."""

import numpy as np
import pandas as pd

from optseg.analysis.responses.programs.common.cells import is_filled
from optseg.files.tables import Table

_COUNTER_ENDINGS = ("thisN", "thisTrialN", "thisRepN", "thisIndex")


def counter_columns_by_loop(table: Table) -> dict[str, list[str]]:
    """Return the columns that count each loop's rounds, such as trials.thisN, by loop."""
    counters: dict[str, list[str]] = {}
    for column in table.columns:
        loop, _, ending = column.rpartition(".")
        if loop and ending in _COUNTER_ENDINGS:
            counters.setdefault(loop, []).append(column)
    return counters


def running_loops(table: Table, counters: dict[str, list[str]]) -> pd.DataFrame:
    """Return whether each loop (column) was running in each row, with outer loops first."""
    is_running = {loop: is_filled(table, columns) for loop, columns in counters.items()}

    def nesting_order(loop: str) -> tuple[int, int]:
        """Return a sort key that puts an outer loop before the loops inside it."""
        # An inner loop runs in fewer rows than its outer loop, or else it counts faster.
        counts = table.cells[counters[loop]].to_numpy()[is_running[loop].to_numpy()]
        n_changes = int((counts[1:] != counts[:-1]).any(axis=1).sum())
        return -len(counts), n_changes

    loops = sorted(is_running, key=nesting_order)
    return pd.DataFrame({loop: is_running[loop] for loop in loops}, table.cells.index, dtype=bool)


def innermost_loops(is_running: pd.DataFrame) -> pd.Series:
    """Return the name of each row's innermost loop, which is empty outside all loops."""
    names = np.full(len(is_running), "", object)
    for loop, rows in is_running.items():
        names[rows.to_numpy()] = loop
    return pd.Series(names, is_running.index, object)


def outer_loops(is_running: pd.DataFrame, innermost: pd.Series) -> list[str]:
    """Return the names of the loops that hold another loop."""
    return [loop for loop in is_running if (innermost[is_running[loop]] != loop).any()]
