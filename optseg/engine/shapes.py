"""The search for long-tailed features: shapes first, and then means and SDs within those shapes.

In a long tail a few items decide the SD. A sum of costs would either leave SDs apart, or bend a
list's whole shape to make up for one item. So the second search has shape as a rule, not a cost.
"""

from dataclasses import replace

import numpy as np

from optseg.core.progress import Progress, part
from optseg.engine.gaps import gaps, spread
from optseg.engine.problem import Columns, Problem, Shapes
from optseg.engine.search import Judge, search
from optseg.engine.tails import is_long_tailed

# The KS gap that may be spent on means and SDs: just under .05.
KS_LIMIT = 0.0495
# Mean and SD gaps that are only a little above CLOSE get a second try, with this limit.
CLOSE, NEARLY, WIDER_KS_LIMIT = 0.006, 0.05, 0.0595
MOST_STEPS = 2048
# What the tails' columns are multiplied by in the first search, and in the second.
SOFT, STIFF = 0.2, 5.0
# Each search's share of the usual steps. The second one's are slower.
FIRST, SECOND = 0.4, 0.2


def match_long_tails(
    problem: Problem,
    columns: Columns,
    features: np.ndarray,
    labels: np.ndarray,
    steps: float,
    rng: np.random.Generator,
    progress: Progress,
    judge: Judge | None,
) -> np.ndarray:
    soft, stiff = columns.scaled(columns.tailed, SOFT), columns.scaled(columns.tailed, STIFF)
    labels = search(problem, soft, labels, FIRST * steps, rng, part(progress, 0, 0.5))
    tailed = np.array([is_long_tailed(column) for column in features.T])
    shapes = _shapes(problem, features, labels, tailed)

    def within(limits: np.ndarray, start: np.ndarray, stretch: Progress) -> np.ndarray:
        limited = replace(problem, shapes=replace(shapes, limits=limits))
        return search(limited, stiff, start, SECOND * steps, rng, stretch, judge=judge)

    labels = within(shapes.limits, labels, part(progress, 0.5, 0.9))
    left = _moment_gaps(problem, features, labels)
    nearly = tailed & (left > CLOSE) & (left <= NEARLY) & (shapes.limits == KS_LIMIT)
    if not nearly.any():
        return labels
    wider = within(np.where(nearly, WIDER_KS_LIMIT, shapes.limits), labels, part(progress, 0.9, 1))
    is_better = (_moment_gaps(problem, features, wider) > CLOSE).sum() < (left > CLOSE).sum()
    return wider if is_better else labels


def _moment_gaps(problem: Problem, features: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The larger of each feature's mean gap and SD gap."""
    members = problem.members(labels)
    return np.array([max(gaps([own[m] for m in members], spread(own))[:2]) for own in features.T])


def _shapes(
    problem: Problem, features: np.ndarray, labels: np.ndarray, tailed: np.ndarray
) -> Shapes:
    """Where small lists or many features put `KS_LIMIT` out of reach, shapes get no worse."""
    members = problem.members(labels)
    one_item = 1 / min(map(len, members))
    steps = np.column_stack([_steps(column) for column in features.T])
    reached = np.array([gaps([own[m] for m in members], 1).ks_gap for own in steps.T.astype(float)])
    within_reach = (reached <= KS_LIMIT + 2.1 * one_item + 0.03 * tailed) & (
        3 * one_item <= KS_LIMIT
    )
    return Shapes(steps, np.where(within_reach, KS_LIMIT, np.maximum(reached + 1e-4, KS_LIMIT)))


def _steps(values: np.ndarray) -> np.ndarray:
    """Each value's place. Missing ones come last, and are spread evenly by another rule."""
    ranks = np.searchsorted(np.sort(values), values)
    return np.unique(ranks * MOST_STEPS // len(values), return_inverse=True)[1]
