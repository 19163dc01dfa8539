"""How far apart lists are."""

from typing import NamedTuple

import numpy as np


class Gaps(NamedTuple):
    """The range of the lists' means and of their SDs, in SDs of the pool, and the largest
    Kolmogorov-Smirnov distance between two lists."""

    mean_gap: float
    sd_gap: float
    ks_gap: float


def spread(values: np.ndarray) -> float:
    """The sample SD of the values that are present, or 0 if there are fewer than two."""
    present = values[~np.isnan(values)]
    return float(present.std(ddof=1)) if len(present) > 1 and np.ptp(present) > 0 else 0.0


def gaps(lists: list[np.ndarray], pool_sd: float) -> Gaps:
    """One feature's gaps, over the values that are present."""
    lists = [np.sort(values[~np.isnan(values)]) for values in lists]
    if any(len(values) == 0 for values in lists):
        return Gaps(np.nan, np.nan, np.nan)
    points = np.unique(np.concatenate(lists))
    lowest, highest = np.ones(len(points)), np.zeros(len(points))
    for values in lists:
        below = np.searchsorted(values, points, side="right") / len(values)
        lowest, highest = np.minimum(lowest, below), np.maximum(highest, below)
    return Gaps(
        float(np.ptp([values.mean() for values in lists])) / (pool_sd or 1),
        float(np.ptp([spread(values) for values in lists])) / (pool_sd or 1),
        float((highest - lowest).max()),
    )


def gaps_within(
    values: np.ndarray, members: list[np.ndarray], levels: np.ndarray, pool_sd: float
) -> np.ndarray:
    """The largest gaps among the cells that share a level. NaN if no two do."""
    groups = [[values[members[c]] for c in np.flatnonzero(levels == at)] for at in set(levels)]
    found = [gaps(group, pool_sd) for group in groups if len(group) > 1]
    return np.max(found, axis=0) if found else np.full(3, np.nan)


def mean_cosine_distance(directions: np.ndarray) -> float:
    """The mean cosine distance over all pairs of unit vectors, from their sum alone."""
    n = len(directions)
    total = directions.sum(axis=0, dtype=np.float64)
    return float(1 - ((total * total).sum() - n) / (n * (n - 1))) if n > 1 else np.nan
