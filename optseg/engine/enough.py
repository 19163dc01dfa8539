"""When lists are so close that a longer search would change nothing that matters."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from optseg.engine.columns import z_scores
from optseg.engine.gaps import gaps_within, spread
from optseg.engine.problem import Problem

# The gaps in means and SDs, in SDs of the pool, and in correlations.
MEAN_GAP, SD_GAP, CORRELATION_GAP = 0.003, 0.006, 0.02
# The KS gap may be two items of a list, within these bounds. One item is always close enough.
KS_GAPS = 0.03, 0.04
# Short lists seldom get that close, however long the search. So once the longest of the short tries
# is over, their gaps in KS and in correlations may be this many items of a list.
LATE_KS, LATE_CORRELATION, MOST_LATE_KS = 2, 3, 0.1

Enough = Callable[[np.ndarray, bool], bool]  # judges labels, given whether it is that late


class WithinLevels(NamedTuple):
    """A feature that is only matched among the cells that share a level."""

    values: np.ndarray
    level: np.ndarray  # of each condition


def close_enough(
    problem: Problem,
    features: np.ndarray,
    strictness: np.ndarray,
    factors: Sequence[WithinLevels] = (),
) -> Enough:
    """Each of `features` has its limits divided by its `strictness`, if that is above 1."""
    level = np.zeros(problem.n_conditions, np.int64)
    compared = [*(WithinLevels(column, level) for column in features.T), *factors]
    stricter = np.maximum(1, np.r_[strictness, np.ones(len(factors))])
    one_item = 1 / int(problem.cell_sizes.min())

    def is_enough(labels: np.ndarray, is_late: bool) -> bool:
        ks_gap, correlation_gap = np.clip(2 * one_item, *KS_GAPS), CORRELATION_GAP
        if is_late:
            ks_gap = np.clip(LATE_KS * one_item, KS_GAPS[1], MOST_LATE_KS)
            correlation_gap = max(CORRELATION_GAP, LATE_CORRELATION * one_item)
        members = problem.members(labels)
        condition = problem.condition[[own[0] for own in members]]
        for (values, levels), factor in zip(compared, stricter, strict=True):
            limits = np.array([MEAN_GAP, SD_GAP, ks_gap]) / factor
            limits[2] = max(limits[2], one_item) + 1e-9
            if (gaps_within(values, members, levels[condition], spread(values)) > limits).any():
                return False
        limit = correlation_gap / float(stricter.max(initial=1))
        return _correlation_gap(features, members) <= limit

    return is_enough


def _correlation_gap(features: np.ndarray, members: list[np.ndarray]) -> float:
    if features.shape[1] < 2:
        return 0.0
    tables = []
    for own in members:
        z = np.array([z_scores(column) for column in features[own].T])
        # Not a matrix product, whose order of adding depends on the number of threads.
        tables.append(np.einsum("ik,jk->ij", z, z) / max(1, len(own) - 1))
    return float(np.ptp(tables, axis=0).max())
