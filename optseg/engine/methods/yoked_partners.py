"""Item-by-item partners across conditions, for yoked lists.

Sets of partners are arrays of sets x conditions, which hold items. In a set that is not complete,
-1 marks a vacancy.
"""

from dataclasses import dataclass

import numpy as np
import scipy

from optseg.engine.problem import Problem

# A bound on the tables that go to the assignment solver.
MAX_SOLVER_ENTRIES = 6_000_000
# How many sets of partners to find for each one that is needed, so that the search has a choice.
SETS_PER_NEEDED_SET = 6
# How many other items to try in the place of each member of a set, and in all.
MAX_SUBSTITUTES_PER_MEMBER = 30
MAX_SUBSTITUTES = 4000
# The mean squared distances up to which partners are accepted, in turn. None is no limit.
_DISTANCE_LIMITS = (0.05, 0.2, 0.8, 3.2, None)


@dataclass(frozen=True)
class PartnerCriteria:
    """What makes two items good partners."""

    points: np.ndarray  # items x features, scaled: close is good
    limited_values: np.ndarray  # items x the features that have a tolerance, in their own units
    tolerances: np.ndarray  # the most that partners may differ on each of those


def find_partners(
    problem: Problem, criteria: PartnerCriteria, earlier_sets: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Return sets of similar items, one from each condition, as sets x conditions.

    `earlier_sets`, in which -1 is a vacancy, are completed first. Only close partners are accepted
    at first, and then less close ones until there are sets to spare. There may still be too few.
    """
    n_needed = problem.n_chosen // problem.n_conditions
    n_wanted = SETS_PER_NEEDED_SET * n_needed
    smallest_condition = np.bincount(problem.condition).min()
    limits = (None,) if smallest_condition <= n_needed else _DISTANCE_LIMITS
    sets = earlier_sets[:0]
    for max_distance in limits:
        sets = _sets_within_distance(problem, criteria, earlier_sets, max_distance, n_wanted, rng)
        if len(sets) >= min(n_wanted, (n_needed + smallest_condition + 1) // 2):
            break
    return sets


def _sets_within_distance(
    problem: Problem,
    criteria: PartnerCriteria,
    earlier_sets: np.ndarray,
    max_distance: float | None,
    n_wanted: int,
    rng: np.random.Generator,
) -> np.ndarray:
    """Return complete sets of partners, in batches until there are `n_wanted` or items run out.

    `earlier_sets` are completed first. Each new set starts from an item of the smallest condition.
    """
    condition_sizes = np.bincount(problem.condition)
    is_required = problem.is_fixed | problem.must_be_chosen
    is_free = ~np.isin(np.arange(problem.n_items), earlier_sets)
    smallest_first = np.argsort(condition_sizes, kind="stable")
    smallest = smallest_first[0]
    anchors = rng.permutation(np.flatnonzero(is_free & (problem.condition == smallest)))
    anchors = anchors[np.argsort(~is_required[anchors], kind="stable")]
    new_sets = np.full((len(anchors), problem.n_conditions), -1)
    new_sets[:, smallest] = anchors

    def complete_sets(sets: np.ndarray) -> np.ndarray:
        """Fill the vacancies from the free items. Return the sets that this makes complete."""
        sets = sets.copy()
        for condition in smallest_first:
            vacant = np.flatnonzero(sets[:, condition] < 0)
            on_offer = np.flatnonzero(is_free & (problem.condition == condition))
            sets[vacant, condition] = _best_new_members(
                problem, criteria, sets[vacant], on_offer, is_required, max_distance
            )
            sets = sets[sets[:, condition] >= 0]
        is_free[sets.ravel()] = False
        return sets

    completed_earlier = complete_sets(earlier_sets)
    completed = [completed_earlier]
    batch_size = max(50, MAX_SOLVER_ENTRIES // condition_sizes.max())
    for start in range(0, len(new_sets), batch_size):
        batch = new_sets[start : start + batch_size]
        completed.append(complete_sets(batch[~np.isin(batch[:, smallest], completed_earlier)]))
        if sum(map(len, completed)) >= n_wanted:
            break
    return np.concatenate(completed)


def sets_with_one_substitute(
    problem: Problem, criteria: PartnerCriteria, sets: np.ndarray, unavailable: np.ndarray
) -> np.ndarray:
    """Return copies of `sets`, each with one member exchanged for an item that suits the rest.

    The items in `unavailable` are never used as substitutes.
    """
    is_free = ~np.isin(np.arange(problem.n_items), unavailable)
    n_per_member = int(np.clip(MAX_SUBSTITUTES // max(1, sets.size), 2, MAX_SUBSTITUTES_PER_MEMBER))
    all_copies = [sets[:0]]
    for condition in range(problem.n_conditions):
        on_offer = np.flatnonzero(is_free & (problem.condition == condition))
        cost = np.zeros((len(sets), len(on_offer)), np.float32)
        for members in np.delete(sets, condition, axis=1).T:
            distances, may_pair = _compare_items(problem, criteria, members, on_offer)
            cost = np.maximum(cost, np.where(may_pair, distances, np.inf))
        closest = np.argsort(cost, axis=1, kind="stable")[:, :n_per_member]
        rows, ranks = np.nonzero(np.isfinite(np.take_along_axis(cost, closest, axis=1)))
        copies = sets[rows]
        copies[:, condition] = on_offer[closest[rows, ranks]]
        all_copies.append(copies)
    return np.concatenate(all_copies)


def _best_new_members(
    problem: Problem,
    criteria: PartnerCriteria,
    sets: np.ndarray,
    on_offer: np.ndarray,
    is_required: np.ndarray,
    max_distance: float | None,
) -> np.ndarray:
    """Return a different item of `on_offer` for each of `sets`, or -1 where none suits.

    As many sets as possible get one, and it is as close to their members as possible. Items that
    the lists must hold (`is_required`) come first, and are not held to `max_distance`.
    """
    new_members = np.full(len(sets), -1)
    if not (len(sets) and len(on_offer)):
        return new_members
    cost = np.zeros((len(sets), len(on_offer)), np.float32)
    is_allowed = np.ones(cost.shape, bool)
    urgency = np.zeros(cost.shape, np.int8)
    for members in sets.T:
        rows = np.flatnonzero(members >= 0)
        distances, may_pair = _compare_items(problem, criteria, members[rows], on_offer)
        cost[rows] = np.maximum(cost[rows], distances)
        is_allowed[rows] &= may_pair
        urgency[rows] = np.maximum(urgency[rows], is_required[members[rows], None])
    # Fixed items must have partners, and two that are fixed in one list had best pair up.
    urgency = urgency + is_required[on_offer] + (urgency & is_required[on_offer])
    above_all_costs = (float(cost.max()) + 1) * (min(cost.shape) + 1)
    ordinary_reward = max_distance or above_all_costs
    gain = np.where(urgency, above_all_costs * (1 + 2.0 * urgency), ordinary_reward) - cost
    gain[~is_allowed | (gain < 0)] = 0
    rows, columns = scipy.optimize.linear_sum_assignment(gain, maximize=True)
    new_members[rows] = np.where(gain[rows, columns] > 0, on_offer[columns], -1)
    return new_members


def _compare_items(
    problem: Problem, criteria: PartnerCriteria, row_items: np.ndarray, column_items: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return two tables over pairs of items: their distance, and whether they may be partners.

    The distance is the mean squared difference, plus 4 for each category in which they differ.
    """
    distances = np.zeros((len(row_items), len(column_items)), np.float32)
    n_features = criteria.points.shape[1]
    for values in criteria.points.T.astype(np.float32):
        distances += (values[row_items, None] - values[column_items]) ** 2 / n_features
    for codes in problem.categories:
        distances += 4 * (codes[row_items, None] != codes[column_items])
    may_pair = np.ones(distances.shape, bool)
    for values, tolerance in zip(criteria.limited_values.T, criteria.tolerances, strict=True):
        may_pair &= np.abs(values[row_items, None] - values[column_items]) <= tolerance + 1e-9
    for conflict in problem.conflicts:
        may_pair &= ~conflict.clashes_between(row_items, column_items)
    if problem.fixed is not None:
        row_lists = problem.fixed[row_items, None]
        column_lists = problem.fixed[column_items]
        may_pair &= (row_lists == column_lists) | (row_lists < 0) | (column_lists < 0)
    return distances, may_pair
