"""The search for long-tailed features: shapes first, and then means and SDs within those shapes.

In a long tail a few items decide the SD. A sum of costs would either leave SDs apart, or bend a
list's whole shape to make up for one item. So the second search has shape as a rule, not a cost.
"""

from dataclasses import replace

import numpy as np

from optseg.core.progress import Progress, partial_progress
from optseg.engine.annealing.search import Scorer, search
from optseg.engine.gaps import gaps_between_cells
from optseg.engine.loss.long_tails import is_long_tailed
from optseg.engine.problem import Columns, Problem, ShapeLimits

# The KS gap that may be spent on means and SDs: just under .05.
KS_LIMIT = 0.0495
# Mean and SD gaps that are only a little above CLOSE_GAP get a second try, with a wider limit.
CLOSE_GAP = 0.006
MAX_GAP_FOR_SECOND_TRY = 0.05
WIDER_KS_LIMIT = 0.0595
MAX_RANKS = 2048
# What the tails' means and squares are multiplied by in the search for shapes, and after it.
TAIL_FACTOR_FOR_SHAPES = 0.2
TAIL_FACTOR_FOR_MOMENTS = 5.0
# Each search's share of the usual steps. The steps of the second search are slower.
STEP_SHARE_FOR_SHAPES = 0.4
STEP_SHARE_FOR_MOMENTS = 0.2


def match_long_tails(
    problem: Problem,
    columns: Columns,
    features: np.ndarray,
    labels: np.ndarray,
    steps: float,
    rng: np.random.Generator,
    progress: Progress,
    scorer: Scorer | None,
) -> np.ndarray:
    """Return `labels` improved by a search for equal shapes, and then one for equal means and SDs.

    The second search keeps the KS gap of each of `features` (items x features) within a limit.
    """
    for_shapes = columns.with_scaled_columns(columns.is_tail_moment, TAIL_FACTOR_FOR_SHAPES)
    for_moments = columns.with_scaled_columns(columns.is_tail_moment, TAIL_FACTOR_FOR_MOMENTS)
    shape_steps = STEP_SHARE_FOR_SHAPES * steps
    labels = search(
        problem, for_shapes, labels, shape_steps, rng, partial_progress(progress, 0, 0.5)
    )
    has_long_tail = np.array([is_long_tailed(values) for values in features.T])
    limits = _reachable_shape_limits(problem, features, labels, has_long_tail)

    def match_moments(ks_limits: np.ndarray, start: np.ndarray, report: Progress) -> np.ndarray:
        """Return the labels `start` with closer means and SDs, and KS gaps within `ks_limits`."""
        limited = replace(problem, shape_limits=replace(limits, ks_limits=ks_limits))
        moment_steps = STEP_SHARE_FOR_MOMENTS * steps
        return search(limited, for_moments, start, moment_steps, rng, report, scorer=scorer)

    labels = match_moments(limits.ks_limits, labels, partial_progress(progress, 0.5, 0.9))
    gaps = _moment_gaps(problem, features, labels)
    is_nearly_close = (gaps > CLOSE_GAP) & (gaps <= MAX_GAP_FOR_SECOND_TRY)
    gets_second_try = has_long_tail & is_nearly_close & (limits.ks_limits == KS_LIMIT)
    if not gets_second_try.any():
        return labels
    wider_limits = np.where(gets_second_try, WIDER_KS_LIMIT, limits.ks_limits)
    second_labels = match_moments(wider_limits, labels, partial_progress(progress, 0.9, 1))
    second_gaps = _moment_gaps(problem, features, second_labels)
    is_better = (second_gaps > CLOSE_GAP).sum() < (gaps > CLOSE_GAP).sum()
    return second_labels if is_better else labels


def _moment_gaps(problem: Problem, features: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Return, for each feature, the larger of its mean gap and its SD gap."""
    members = problem.cell_members(labels)
    all_gaps = [gaps_between_cells(values, members) for values in features.T]
    return np.array([max(gaps.mean_gap, gaps.sd_gap) for gaps in all_gaps])


def _reachable_shape_limits(
    problem: Problem, features: np.ndarray, labels: np.ndarray, has_long_tail: np.ndarray
) -> ShapeLimits:
    """Return each feature's limit on its KS gap: KS_LIMIT, if `labels` are near enough to that.

    Where small lists or many features put it out of reach, the limit is the present gap, so that
    shapes get no worse.
    """
    members = problem.cell_members(labels)
    share_of_one_item = 1 / min(map(len, members))
    ranks = np.column_stack([_coarse_ranks(values) for values in features.T])
    ks_gaps = np.array(
        [gaps_between_cells(values, members).ks_gap for values in ranks.T.astype(float)]
    )
    is_near = ks_gaps <= KS_LIMIT + 2.1 * share_of_one_item + 0.03 * has_long_tail
    are_lists_long_enough = 3 * share_of_one_item <= KS_LIMIT
    no_worse = np.maximum(ks_gaps + 1e-4, KS_LIMIT)
    return ShapeLimits(ranks, np.where(is_near & are_lists_long_enough, KS_LIMIT, no_worse))


def _coarse_ranks(values: np.ndarray) -> np.ndarray:
    """Return each value's dense rank from 0, with close values merged to at most MAX_RANKS ranks.

    Missing values come last, and are spread evenly by another rule.
    """
    ranks = np.searchsorted(np.sort(values), values)
    return np.unique(ranks * MAX_RANKS // len(values), return_inverse=True)[1]
