"""Features with a long tail: the items that no other list can make up for.

A list that holds one huge value can only reach the others' mean and SD by giving up its other high
values, which spoils its shape. So each list may lag behind the others by a few items, and no more.
"""

from typing import NamedTuple

import numpy as np

from optseg.engine.gaps import spread
from optseg.engine.lanes import compiled

# A tail is long above this kurtosis (normal: 3, exponential: 9), given enough values to tell.
LONG_TAILED, FEWEST = 5.0, 8
# By what share of its items a list may lag. This is about the KS gap that it costs.
LAG = 0.035
# The search is asked for a little more than that, in case it can be had.
HOPED_LAG = 0.045
# An item is extreme if it is this many SDs from the items that are nearer the middle.
FAR = 4.0
# A gap that can be left, in SDs; and the largest share of the items that may be set aside.
NEGLIGIBLE, MOST_ASIDE = 0.01, 0.05
# The share of the items that make up the tail.
TAIL_SHARE = 0.2
# The least median of a feature for which log(x + 1) is matched too.
LEAST_MEDIAN_PLUS_ONE = 0.05


class Tail(NamedTuple):
    """How the search treats a long-tailed feature."""

    # The items whose means and SDs are matched. The others count for a list's shape alone.
    usual: np.ndarray
    avoided: bool  # whether the others are to be left unchosen
    most_square: float = np.inf  # larger squared z-scores count as this


def is_long_tailed(values: np.ndarray) -> bool:
    present = values[~np.isnan(values)]
    if len(present) < FEWEST or np.isin(present, [present.min(), present.max()]).all():
        return False
    squares = ((present - present.mean()) / present.std()) ** 2
    return bool((squares * squares).mean() > LONG_TAILED)


def log_scales(values: np.ndarray) -> list[np.ndarray]:
    """Return a long-tailed feature on the logarithmic scales on which it may be analysed.

    They are log(x) and log(x + 1). If there are zeros, the first adds the smallest other value.
    Negative values get a scale that is logarithmic on both sides of their median.
    """
    if (lowest := np.nanmin(values)) < 0:
        centred = values - np.nanmedian(values)
        distances = np.abs(centred)
        return [np.arcsinh(centred / np.median(distances[distances > 0]))]
    offset = values[values > 0].min() if lowest == 0 else 0
    # Where most values are far below 1, log(x + 1) is x itself, with all of its extremes.
    has_second = np.nanmedian(values) >= LEAST_MEDIAN_PLUS_ONE
    return [np.log(values + offset), np.log1p(values)] if has_second else [np.log(values + offset)]


@compiled
def _deal(
    values: np.ndarray, sizes: np.ndarray, lag: float, totals: np.ndarray, counts: np.ndarray
) -> None:
    """Give each value in turn to the list that needs it most, of those that are not far ahead."""
    for value in values:
        last, taker, least = np.inf, 0, np.inf
        for own in range(len(sizes)):
            last = min(last, counts[own] / sizes[own])
        for own in range(len(sizes)):
            need = np.sign(value) * (totals[own] + value / 2) / sizes[own]
            if (counts[own] + 1) / sizes[own] - last <= lag and need < least:
                taker, least = own, need
        totals[taker] += value
        counts[taker] += 1


def _gap_left(values: np.ndarray, sizes: np.ndarray, lag: float = LAG) -> float:
    """About the least range of the lists' means that keeps their shapes alike."""
    count = min(len(values) // 2, max(int(TAIL_SHARE * len(values)), 3 * len(sizes)))
    distances = np.abs(values - np.median(values))
    order = np.argsort(-distances, kind="stable")
    # A list that takes fewer of these takes items from just inside them.
    beyond = np.sign(values - np.median(values)) * (distances - distances[order[count]])
    lag = max(lag, 2.01 / sizes.min())
    sizes, (totals, counts) = np.sort(sizes).astype(float), np.zeros((2, len(sizes)))
    _deal(beyond[order[:count]], sizes, lag, totals, counts)
    return float(np.ptp(totals / sizes))


def _z(values: np.ndarray) -> np.ndarray:
    return (values - values.mean()) / (spread(values) or 1)


def _furthest_first(values: np.ndarray) -> np.ndarray:
    """The items that have a value."""
    order = np.argsort(-np.abs(values - np.nanmedian(values)), kind="stable")
    return order[: np.count_nonzero(~np.isnan(values))]


def _count_far(ordered: np.ndarray) -> int:
    """How many of the first values may be called extreme."""
    most = max(1, int(MOST_ASIDE * len(ordered)))
    rest = ordered[most:]
    return int((np.abs(ordered[:most] - rest.mean()) > FAR * spread(rest)).sum())


def extreme_items(values: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The items that keep lists of these sizes from having equal means, the furthest first.

    If there are any, those that keep the rest from having equal SDs are among them.
    """
    if not is_long_tailed(values):
        return np.zeros(0, np.int64)
    order = _furthest_first(values)
    ordered = values[order]
    if _gap_left(_z(ordered), sizes) <= NEGLIGIBLE:
        return order[:0]
    for count in range(1, (most := _count_far(ordered)) + 1):
        z = _z(ordered[count:])
        if _gap_left(z, sizes) <= NEGLIGIBLE and _gap_left(z * z / 2, sizes) <= 3 * NEGLIGIBLE:
            return order[:count]
    return order[:most]


def _most_square(values: np.ndarray, sizes: np.ndarray) -> float:
    """The largest squared z-score that the other lists can make up for."""
    squares = _z(values) ** 2
    limit = float(squares.max())
    while (
        limit > FAR**2 and _gap_left(np.minimum(squares, limit) / 2, sizes, HOPED_LAG) > NEGLIGIBLE
    ):
        limit *= 0.95
    return limit


def widening_items(values: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The items that keep lists of these sizes from having equal SDs, the furthest first."""
    if not is_long_tailed(values):
        return np.zeros(0, np.int64)
    order = _furthest_first(values)
    return order[_z(values[order]) ** 2 > _most_square(values[order], sizes)]


def tail_of(values: np.ndarray, sizes: np.ndarray) -> Tail | None:
    """How to fill cells of these sizes from these values. None if the tail is short."""
    if not is_long_tailed(values):
        return None
    usual = ~np.isnan(values)
    spare = usual.sum() - sizes.sum()
    is_tight = spare <= MOST_ASIDE * usual.sum()
    extreme = extreme_items(values, sizes) if is_tight else np.zeros(0, np.int64)
    if spare < max(1, len(extreme)):
        usual[extreme] = False
        return Tail(usual, False, _most_square(values[usual], sizes))
    # With a choice, leave out the extreme values that are too rare for each list to have one.
    order = _furthest_first(values)
    too_rare = max(len(extreme), int(np.ceil(len(order) / sizes.min())))
    usual[order[: min(_count_far(values[order]), too_rare, spare)]] = False
    return Tail(usual, True)
