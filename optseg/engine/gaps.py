"""Measures of how far apart lists are."""

from typing import NamedTuple

import numpy as np


class Gaps(NamedTuple):
    """How far apart lists are on one feature."""

    mean_gap: float  # the range of the lists' means, in SDs of the pool
    sd_gap: float  # the range of the lists' SDs, in SDs of the pool
    ks_gap: float  # the largest Kolmogorov-Smirnov distance between two lists


def sample_sd(values: np.ndarray) -> float:
    """Return the sample SD of the values that are not NaN, or 0 if there are fewer than two."""
    present = values[~np.isnan(values)]
    if len(present) > 1 and np.ptp(present) > 0:
        return float(present.std(ddof=1))
    return 0.0


def feature_gaps(lists: list[np.ndarray], pool_sd: float) -> Gaps:
    """Return the gaps in mean, SD and shape between lists of one feature's values.

    Missing values are left out. If a list has no value at all, every gap is NaN.
    """
    lists = [np.sort(values[~np.isnan(values)]) for values in lists]
    if any(len(values) == 0 for values in lists):
        return Gaps(np.nan, np.nan, np.nan)
    points = np.unique(np.concatenate(lists))
    lowest_share = np.ones(len(points))
    highest_share = np.zeros(len(points))
    for values in lists:
        cumulative_share = np.searchsorted(values, points, side="right") / len(values)
        lowest_share = np.minimum(lowest_share, cumulative_share)
        highest_share = np.maximum(highest_share, cumulative_share)
    return Gaps(
        mean_gap=float(np.ptp([values.mean() for values in lists])) / (pool_sd or 1),
        sd_gap=float(np.ptp([sample_sd(values) for values in lists])) / (pool_sd or 1),
        ks_gap=float((highest_share - lowest_share).max()),
    )


def gaps_between_cells(values: np.ndarray, members: list[np.ndarray]) -> Gaps:
    """Return one feature's gaps, from the `values` of the whole pool and the items of each cell."""
    return feature_gaps([values[items] for items in members], sample_sd(values))


def gaps_within_levels(
    values: np.ndarray, members: list[np.ndarray], levels: np.ndarray, pool_sd: float
) -> np.ndarray:
    """Return one feature's largest mean, SD and KS gap among cells that share a level.

    `members` has the items of each cell, and `levels` the level of each cell. All three gaps are
    NaN if no two cells share a level.
    """
    gaps = []
    for level in set(levels):
        lists = [values[members[cell]] for cell in np.flatnonzero(levels == level)]
        if len(lists) > 1:
            gaps.append(feature_gaps(lists, pool_sd))
    return np.max(gaps, axis=0) if gaps else np.full(3, np.nan)


def mean_cosine_distance(unit_vectors: np.ndarray) -> float:
    """Return the mean cosine distance over all pairs of rows, or NaN for fewer than two rows.

    It is computed from their sum alone.
    """
    n_vectors = len(unit_vectors)
    if n_vectors < 2:
        return np.nan
    total = unit_vectors.sum(axis=0, dtype=np.float64)
    return float(1 - ((total * total).sum() - n_vectors) / (n_vectors * (n_vectors - 1)))
