"""Where response times pile up, as they do at a deadline. All times are in ms."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import bdtrc

MIN_TIMES_AT_DEADLINE = 3  # Real times do not pile up on the largest value.
DEADLINE_STEP_MS = 50  # A deadline is a multiple of this.
# A screen ends up to one frame before its deadline, or two after it. That is the deadline's window.
MAX_EARLY_MS = 20
MAX_LATE_MS = 35
N_EARLIER_WINDOWS = 10  # of the same length, with which a deadline's window is compared
MAX_P_OF_PILE = 1e-4  # that chance would put so many times in it
# A pile has this many times the count of the next window. Late answers that are scored as wrong
# make no pile, as they thin out slowly.
MIN_RATIO_TO_NEXT_WINDOW = 4
NEARBY_MS = 250
MIN_RATIO_TO_NEARBY_TIMES = 3  # of the count at an exact deadline to that of any time near it


class Pile(NamedTuple):
    """A range of times that holds far more trials than is due. Both ends belong to it."""

    low: float
    high: float


def likely_deadlines(times: pd.Series, correct: pd.Series) -> list[Pile]:
    """Return the ranges of ms in which errors pile up, and last any pile of the longest times."""
    median = times.median()
    error_piles = _piles_at_round_times(times[correct == 0], median)
    last_pile = _pile_of_longest_times(times, median)
    if last_pile is None:
        return error_piles
    return [*(pile for pile in error_piles if pile.high < last_pile.low), last_pile]


def _pile_of_longest_times(times: pd.Series, median: float) -> Pile | None:
    """Return the range of the longest times, if they pile up as they do at a deadline.

    They may crowd around a round number, be exactly equal, or lie near one far from all the others.
    """
    longest = times.max()
    for pile in _piles_at_round_times(times, median):
        if pile.high == longest:
            return pile
    if (times == longest).sum() >= MIN_TIMES_AT_DEADLINE:
        return Pile(longest, longest)
    slowest = times[times >= longest - MAX_EARLY_MS - MAX_LATE_MS]
    are_apart = times.drop(slowest.index).max() < longest - NEARBY_MS
    is_round = longest % DEADLINE_STEP_MS <= MAX_LATE_MS
    if len(slowest) >= MIN_TIMES_AT_DEADLINE and are_apart and is_round:
        return Pile(slowest.min(), longest)
    return None


def _piles_at_round_times(ms: pd.Series, median: float) -> list[Pile]:
    """Return the ranges around a round number that hold far more of these times than is due.

    Only times above the `median` are searched, since there real times get rarer and rarer.
    """
    times = np.sort(ms.to_numpy())
    window_ms = MAX_EARLY_MS + MAX_LATE_MS
    round_times = (times[times >= median] + MAX_EARLY_MS) // DEADLINE_STEP_MS * DEADLINE_STEP_MS
    deadlines, counts = np.unique(round_times, return_counts=True)
    piles = []
    for deadline in deadlines[counts >= MIN_TIMES_AT_DEADLINE]:
        edges = deadline - MAX_EARLY_MS + window_ms * np.array([-N_EARLIER_WINDOWS, 0, 1, 2])
        earlier_start, start, end, next_end = np.searchsorted(times, edges)
        n_in_window = end - start
        p = bdtrc(n_in_window - 1, end - earlier_start, 1 / (N_EARLIER_WINDOWS + 1))
        if p < MAX_P_OF_PILE and n_in_window > MIN_RATIO_TO_NEXT_WINDOW * (next_end - end):
            piles.append(_narrow_to_pile(times[start:end], deadline))
        elif _is_commoner_than_nearby_times(times, deadline):
            piles.append(Pile(deadline, deadline))
    return piles


def _is_commoner_than_nearby_times(times: np.ndarray, deadline: float) -> bool:
    """Return whether an exact time is far commoner than any near it, as one group's deadline is."""
    values, counts = np.unique(times[np.abs(times - deadline) <= NEARBY_MS], return_counts=True)
    max_nearby_count = counts[values != deadline].max(initial=2)
    return bool(counts[values == deadline].sum() > MIN_RATIO_TO_NEARBY_TIMES * max_nearby_count)


def _narrow_to_pile(times: np.ndarray, deadline: float) -> Pile:
    """Return the range of the sorted times in a deadline's window, less the real answers in it."""
    if (times == deadline).mean() > 0.5:
        return Pile(deadline, deadline)
    if (times >= deadline).mean() > 0.8:
        times = times[times >= deadline]
    return Pile(times[0], times[-1])
