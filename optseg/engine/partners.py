"""Item-by-item partners across conditions."""

from dataclasses import dataclass

import numpy as np

from optseg.engine.problem import Problem

# A bound on the tables that go to the assignment solver.
MOST_ENTRIES = 6_000_000
# Sets of partners to find for each one that is needed, so that the search has a choice.
SPARE = 6
# Other items to try in the place of each member of a set, and in all.
STAND_INS, MOST_STAND_INS = 30, 4000


@dataclass(frozen=True)
class Likeness:
    """What makes two items good partners."""

    points: np.ndarray  # items x features, scaled: close is good
    limited: np.ndarray  # items x features, in their own units
    tolerances: np.ndarray  # the most that partners may differ on each of those


def find_partners(
    problem: Problem, likeness: Likeness, begun: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Sets x conditions: items that can be partners. `begun` holds sets to complete; -1 is a gap.

    Only close partners are accepted at first, and then less close ones until there are enough.
    """
    needed = problem.n_chosen // problem.n_conditions
    supply = np.bincount(problem.condition)
    sets = begun[:0]
    for reach in (0.05, 0.2, 0.8, 3.2, None)[4 if supply.min() <= needed else 0 :]:
        sets = _sets(problem, likeness, begun, reach, SPARE * needed, rng)
        if len(sets) >= min(SPARE * needed, (needed + supply.min() + 1) // 2):
            break
    return sets


def _sets(
    problem: Problem,
    likeness: Likeness,
    begun: np.ndarray,
    reach: float | None,
    enough: int,
    rng: np.random.Generator,
) -> np.ndarray:
    supply = np.bincount(problem.condition)
    held = problem.held | problem.needed
    free = ~np.isin(np.arange(problem.n_items), begun)
    first, *rest = np.argsort(supply, kind="stable")
    anchors = rng.permutation(np.flatnonzero(free & (problem.condition == first)))
    anchors = anchors[np.argsort(~held[anchors], kind="stable")]
    started = np.full((len(anchors), problem.n_conditions), -1)
    started[:, first], free[anchors] = anchors, False

    found = [begun[:0]]
    rows = max(50, MOST_ENTRIES // supply.max())
    for batch in [begun] + [started[at : at + rows] for at in range(0, len(started), rows)]:
        sets = batch.copy()
        if batch is begun:
            free[anchors] = True
        else:
            sets = sets[~np.isin(sets[:, first], found[1])]
        for condition in (first, *rest):
            gaps = np.flatnonzero(sets[:, condition] < 0)
            offered = np.flatnonzero(free & (problem.condition == condition))
            taken = _assign(problem, likeness, sets[gaps], offered, held, reach)
            sets[gaps, condition] = taken
            sets = sets[sets[:, condition] >= 0]
        free[sets.ravel()] = False
        found.append(sets)
        if sum(map(len, found)) >= enough and batch is not begun:
            break
    return np.concatenate(found)


def stand_ins(
    problem: Problem, likeness: Likeness, sets: np.ndarray, taken: np.ndarray
) -> np.ndarray:
    """Copies of `sets`, each with one member exchanged for an item that suits the others.

    The items in `taken` are not on offer.
    """
    found, free = [sets[:0]], ~np.isin(np.arange(problem.n_items), taken)
    each = int(np.clip(MOST_STAND_INS // max(1, sets.size), 2, STAND_INS))
    for condition in range(problem.n_conditions):
        offered = np.flatnonzero(free & (problem.condition == condition))
        cost = np.zeros((len(sets), len(offered)), np.float32)
        for members in np.delete(sets, condition, axis=1).T:
            apart, fits = _compare(problem, likeness, members, offered)
            cost = np.maximum(cost, np.where(fits, apart, np.inf))
        closest = np.argsort(cost, axis=1, kind="stable")[:, :each]
        rows, ranks = np.nonzero(np.isfinite(np.take_along_axis(cost, closest, axis=1)))
        found.append(copies := sets[rows])
        copies[:, condition] = offered[closest[rows, ranks]]
    return np.concatenate(found)


def _assign(
    problem: Problem,
    likeness: Likeness,
    sets: np.ndarray,
    offered: np.ndarray,
    held: np.ndarray,
    reach: float | None,
) -> np.ndarray:
    """One of the `offered` items for each set, or -1: as many as can be, as close as can be."""
    from scipy.optimize import linear_sum_assignment

    taken = np.full(len(sets), -1)
    if not (len(sets) and len(offered)):
        return taken
    cost = np.zeros((len(sets), len(offered)), np.float32)
    allowed, urgency = np.ones(cost.shape, bool), np.zeros(cost.shape, np.int8)
    for members in sets.T:
        rows = np.flatnonzero(members >= 0)
        apart, fits = _compare(problem, likeness, members[rows], offered)
        cost[rows] = np.maximum(cost[rows], apart)
        allowed[rows] &= fits
        urgency[rows] = np.maximum(urgency[rows], held[members[rows], None])
    # Fixed items must have partners, and two that are fixed in one list had best pair up.
    urgency = urgency + held[offered] + (urgency & held[offered])
    ample = (float(cost.max()) + 1) * (min(cost.shape) + 1)
    gain = np.where(urgency, ample * (1 + 2.0 * urgency), reach or ample) - cost
    gain[~allowed | (gain < 0)] = 0
    rows, columns = linear_sum_assignment(gain, maximize=True)
    taken[rows] = np.where(gain[rows, columns] > 0, offered[columns], -1)
    return taken


def _compare(
    problem: Problem, likeness: Likeness, some: np.ndarray, others: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The mean squared distance of each pair, and whether the two may be partners."""
    apart = np.zeros((len(some), len(others)), np.float32)
    fits = np.ones(apart.shape, bool)
    for column in likeness.points.T.astype(np.float32):
        apart += (column[some, None] - column[others]) ** 2 / likeness.points.shape[1]
    for codes in problem.categories:
        apart += 4 * (codes[some, None] != codes[others])
    for column, tolerance in zip(likeness.limited.T, likeness.tolerances, strict=True):
        fits &= np.abs(column[some, None] - column[others]) <= tolerance + 1e-9
    for conflict in problem.conflicts:
        fits &= ~conflict.between(some, others)
    if problem.fixed is not None:
        own, other = problem.fixed[some, None], problem.fixed[others]
        fits &= (own == other) | (own < 0) | (other < 0)
    return apart, fits
