"""Features with a long tail, and their extreme items, which no other list can make up for.

A list that holds one huge value can only reach the others' mean and SD by giving up its other high
values, which spoils its shape. So each list may lag behind the others by a few items, and no more.
"""

from typing import NamedTuple

import numpy as np

from optseg.engine.gaps import sample_sd
from optseg.engine.simd import compile_entry_point

# A tail is long above this kurtosis (normal: 3, exponential: 9), given enough values to tell.
LONG_TAIL_KURTOSIS = 5.0
MIN_VALUES_FOR_KURTOSIS = 8
# By what share of its items a list may lag. This is about the KS gap that it costs.
MAX_LAG = 0.035
# The search is asked for a little more than that, in case it can be had.
OPTIMISTIC_LAG = 0.045
# An item is extreme if it is this many SDs from the items that are nearer the middle.
EXTREME_SDS = 4.0
# A gap that can be left, in SDs.
NEGLIGIBLE_GAP = 0.01
# The largest share of the items that may be set aside as extreme.
MAX_EXTREME_SHARE = 0.05
# The share of the items that make up the tail.
TAIL_SHARE = 0.2
# The least median of a feature for which log(x + 1) is matched too.
MIN_MEDIAN_FOR_LOG1P = 0.05


class LongTail(NamedTuple):
    """How the search treats a long-tailed feature."""

    # Per item: whether it counts for means and SDs. An extreme item counts for the shape alone.
    is_ordinary: np.ndarray
    avoids_extremes: bool  # whether the extreme items are to be left unchosen
    max_square: float = np.inf  # larger squared z-scores count as this


def is_long_tailed(values: np.ndarray) -> bool:
    """Return whether the kurtosis is above 5. Under 8 values, or under 3 distinct, never count."""
    present = values[~np.isnan(values)]
    if len(present) < MIN_VALUES_FOR_KURTOSIS:
        return False
    if np.isin(present, [present.min(), present.max()]).all():
        return False
    squares = ((present - present.mean()) / present.std()) ** 2
    return bool((squares * squares).mean() > LONG_TAIL_KURTOSIS)


def log_scales(values: np.ndarray) -> list[np.ndarray]:
    """Return a long-tailed feature on the logarithmic scales on which it may be analysed.

    They are log(x) and log(x + 1). If there are zeros, the first adds the smallest other value.
    Negative values get a scale that is logarithmic on both sides of their median.
    """
    lowest = np.nanmin(values)
    if lowest < 0:
        centred = values - np.nanmedian(values)
        distances = np.abs(centred)
        return [np.arcsinh(centred / np.median(distances[distances > 0]))]
    offset = values[values > 0].min() if lowest == 0 else 0
    scales = [np.log(values + offset)]
    # Where most values are far below 1, log(x + 1) is x itself, with all of its extremes.
    if np.nanmedian(values) >= MIN_MEDIAN_FOR_LOG1P:
        scales.append(np.log1p(values))
    return scales


@compile_entry_point
def _deal_tail(
    values: np.ndarray, sizes: np.ndarray, max_lag: float, totals: np.ndarray, counts: np.ndarray
) -> None:
    """Give each value in turn to the list whose mean needs it most, and add it to that list's sum.

    No list gets more than the share `max_lag` of its size ahead of the emptiest. Each list's sum is
    kept in `totals`, and its number of values in `counts`.
    """
    for value in values:
        lowest_share = np.inf
        for label in range(len(sizes)):
            lowest_share = min(lowest_share, counts[label] / sizes[label])
        best_label = 0
        lowest_cost = np.inf
        for label in range(len(sizes)):
            cost = np.sign(value) * (totals[label] + value / 2) / sizes[label]
            lead = (counts[label] + 1) / sizes[label] - lowest_share
            if lead <= max_lag and cost < lowest_cost:
                best_label = label
                lowest_cost = cost
        totals[best_label] += value
        counts[best_label] += 1


def _unavoidable_mean_gap(values: np.ndarray, sizes: np.ndarray, max_lag: float = MAX_LAG) -> float:
    """Estimate the least range of means that lists of these sizes can have with similar shapes."""
    n_in_tail = min(len(values) // 2, max(int(TAIL_SHARE * len(values)), 3 * len(sizes)))
    deviations = values - np.median(values)
    distances = np.abs(deviations)
    order = np.argsort(-distances, kind="stable")
    # A list that takes fewer of the tail's items takes items from just inside them.
    beyond_edge = np.sign(deviations) * (distances - distances[order[n_in_tail]])
    max_lag = max(max_lag, 2.01 / sizes.min())
    sizes = np.sort(sizes).astype(float)
    totals = np.zeros(len(sizes))
    _deal_tail(beyond_edge[order[:n_in_tail]], sizes, max_lag, totals, np.zeros(len(sizes)))
    return float(np.ptp(totals / sizes))


def _standardise(values: np.ndarray) -> np.ndarray:
    """Return the z-scores of values of which none is missing."""
    return (values - values.mean()) / (sample_sd(values) or 1)


def _order_furthest_first(values: np.ndarray) -> np.ndarray:
    """Return the indices of the values that are not NaN, the furthest from the median first."""
    order = np.argsort(-np.abs(values - np.nanmedian(values)), kind="stable")
    return order[: np.count_nonzero(~np.isnan(values))]


def _count_outliers(furthest_first: np.ndarray) -> int:
    """Return how many of the first 5% of these values are over 4 SDs from the mean of the rest."""
    max_count = max(1, int(MAX_EXTREME_SHARE * len(furthest_first)))
    rest = furthest_first[max_count:]
    distances = np.abs(furthest_first[:max_count] - rest.mean())
    return int((distances > EXTREME_SDS * sample_sd(rest)).sum())


def items_preventing_equal_means(values: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Return the items that keep lists of these sizes from having equal means, the furthest first.

    If there are any, those that keep the rest from having equal SDs are among them.
    """
    if not is_long_tailed(values):
        return np.zeros(0, np.int64)
    order = _order_furthest_first(values)
    furthest_first = values[order]
    if _unavoidable_mean_gap(_standardise(furthest_first), sizes) <= NEGLIGIBLE_GAP:
        return order[:0]
    n_outliers = _count_outliers(furthest_first)
    for count in range(1, n_outliers + 1):
        z = _standardise(furthest_first[count:])
        if (
            _unavoidable_mean_gap(z, sizes) <= NEGLIGIBLE_GAP
            and _unavoidable_mean_gap(z * z / 2, sizes) <= 3 * NEGLIGIBLE_GAP
        ):
            return order[:count]
    return order[:n_outliers]


def _largest_matchable_square(values: np.ndarray, sizes: np.ndarray) -> float:
    """Return the largest squared z-score in one list that the other lists can make up for."""
    squares = _standardise(values) ** 2
    limit = float(squares.max())
    while limit > EXTREME_SDS**2:
        sd_gap = _unavoidable_mean_gap(np.minimum(squares, limit) / 2, sizes, OPTIMISTIC_LAG)
        if sd_gap <= NEGLIGIBLE_GAP:
            break
        limit *= 0.95
    return limit


def items_preventing_equal_sds(values: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Return the items that keep lists of these sizes from having equal SDs, the furthest first."""
    if not is_long_tailed(values):
        return np.zeros(0, np.int64)
    order = _order_furthest_first(values)
    squares = _standardise(values[order]) ** 2
    return order[squares > _largest_matchable_square(values[order], sizes)]


def find_long_tail(values: np.ndarray, cell_sizes: np.ndarray) -> LongTail | None:
    """Return which of a feature's values are extreme, and whether the lists can do without them.

    Return None if the feature has no long tail.
    """
    if not is_long_tailed(values):
        return None
    is_ordinary = ~np.isnan(values)
    n_spare = is_ordinary.sum() - cell_sizes.sum()
    extreme_items = np.zeros(0, np.int64)
    if n_spare <= MAX_EXTREME_SHARE * is_ordinary.sum():
        extreme_items = items_preventing_equal_means(values, cell_sizes)
    if n_spare < max(1, len(extreme_items)):
        is_ordinary[extreme_items] = False
        max_square = _largest_matchable_square(values[is_ordinary], cell_sizes)
        return LongTail(is_ordinary, avoids_extremes=False, max_square=max_square)
    # With a choice, leave out the extreme values that are too rare for each list to have one.
    order = _order_furthest_first(values)
    n_too_rare = max(len(extreme_items), int(np.ceil(len(order) / cell_sizes.min())))
    n_avoided = min(_count_outliers(values[order]), n_too_rare, n_spare)
    is_ordinary[order[:n_avoided]] = False
    return LongTail(is_ordinary, avoids_extremes=True)
