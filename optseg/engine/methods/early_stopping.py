"""The test of whether lists are so close that a longer search would change nothing that matters."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from optseg.engine.gaps import gaps_within_levels, sample_sd
from optseg.engine.loss.columns import z_scores
from optseg.engine.problem import Problem

# The gaps in means and in SDs are in SDs of the pool.
MAX_MEAN_GAP = 0.003
MAX_SD_GAP = 0.006
MAX_CORRELATION_GAP = 0.02
# The KS gap may be two items of a list, within these bounds. One item is always close enough.
MIN_KS_LIMIT = 0.03
MAX_KS_LIMIT = 0.04
# Short lists seldom get that close, however long the search. So once the longest of the short tries
# is over, their gaps in KS and in correlations may be this many items of a list.
LATE_KS_ITEMS = 2
LATE_CORRELATION_ITEMS = 3
MAX_LATE_KS_LIMIT = 0.1

# Takes labels, and whether the last short try is over. Returns whether the search may stop.
StoppingRule = Callable[[np.ndarray, bool], bool]


class WithinLevels(NamedTuple):
    """A feature that is only matched among the cells that share a level."""

    values: np.ndarray  # of each item
    levels: np.ndarray  # of each condition


def make_stopping_rule(
    problem: Problem,
    features: np.ndarray,
    strictness: np.ndarray,
    factors: Sequence[WithinLevels] = (),
) -> StoppingRule:
    """Return a function that says whether labels match so closely that the search may stop.

    `features` is items x features. Each has its limits divided by its `strictness`, if that is
    above 1.
    """
    single_level = np.zeros(problem.n_conditions, np.int64)
    compared = [*(WithinLevels(column, single_level) for column in features.T), *factors]
    divisors = np.maximum(1, np.r_[strictness, np.ones(len(factors))])
    share_of_one_item = 1 / int(problem.cell_sizes.min())

    def is_close_enough(labels: np.ndarray, is_late: bool) -> bool:
        """Return whether every gap is within its limit. Some limits are wider if `is_late`."""
        if is_late:
            ks_limit = np.clip(LATE_KS_ITEMS * share_of_one_item, MAX_KS_LIMIT, MAX_LATE_KS_LIMIT)
            correlation_limit = max(MAX_CORRELATION_GAP, LATE_CORRELATION_ITEMS * share_of_one_item)
        else:
            ks_limit = np.clip(2 * share_of_one_item, MIN_KS_LIMIT, MAX_KS_LIMIT)
            correlation_limit = MAX_CORRELATION_GAP
        members = problem.cell_members(labels)
        condition_of_cell = problem.condition[[items[0] for items in members]]
        for (values, levels), divisor in zip(compared, divisors, strict=True):
            limits = np.array([MAX_MEAN_GAP, MAX_SD_GAP, ks_limit]) / divisor
            limits[2] = max(limits[2], share_of_one_item) + 1e-9
            gaps = gaps_within_levels(values, members, levels[condition_of_cell], sample_sd(values))
            if (gaps > limits).any():
                return False
        correlation_limit /= float(divisors.max(initial=1))
        return _largest_correlation_gap(features, members) <= correlation_limit

    return is_close_enough


def _largest_correlation_gap(features: np.ndarray, members: list[np.ndarray]) -> float:
    """Return the most that the correlation of any two features differs between two cells.

    `members` has the items of each cell.
    """
    if features.shape[1] < 2:
        return 0.0
    correlations = []
    for items in members:
        z = np.array([z_scores(column) for column in features[items].T])
        # Not a matrix product, whose order of adding depends on the number of threads.
        correlations.append(np.einsum("ik,jk->ij", z, z) / max(1, len(items) - 1))
    return float(np.ptp(correlations, axis=0).max())
