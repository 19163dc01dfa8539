"""The items with which each item is proposed to trade places."""

from dataclasses import dataclass

import numpy as np

from optseg.engine.annealing.neighbours import Neighbours, add_cost_free_neighbours, find_neighbours
from optseg.engine.problem import Columns, Objective, Pairs, Problem

# At a low temperature, a search can only take swaps between close items. It ends on this many pairs
# for each sum that it has to balance.
FINAL_PAIRS_PER_SUM = 20
MAX_NEIGHBOURS = 32


@dataclass(frozen=True)
class SwapPartners:
    """Each item's neighbours, and how many random partners it tries besides."""

    neighbours: Neighbours
    n_random: int
    n_final_pairs: int  # how many of the closest pairs are still proposed at the end


def random_swap_partners(problem: Problem) -> SwapPartners:
    """Return swap partners that are all drawn at random, with no neighbours."""
    no_items = np.zeros((problem.n_items, 0), np.uint32)
    no_neighbours = Neighbours(no_items, no_items.astype(np.float32))
    return SwapPartners(no_neighbours, n_random=16, n_final_pairs=0)


def find_swap_partners(
    problem: Problem, objective: Objective, steps: float, rng: np.random.Generator
) -> SwapPartners:
    """Return each item's likeliest swap partners: close items of its condition and categories.

    The more `steps` the search has, the more work goes into finding them.
    """
    strata = _strata(problem)
    if isinstance(objective, Pairs):
        return _partners_for_pairs(objective, strata)
    return _partners_for_columns(problem, objective, strata, steps, rng)


def _strata(problem: Problem) -> np.ndarray:
    """Return a code for each item, which it shares with the items that it can easily trade with.

    Items that cannot move get -1.
    """
    strata = problem.condition
    for codes in problem.categories:
        finer_strata = np.unique(strata * (codes.max() + 1) + codes, return_inverse=True)[1]
        if finer_strata.max() < problem.n_items / 2:
            strata = finer_strata
    # Once an allowance is spent, an item that costs can only trade with another that does.
    for allowance in problem.allowances:
        strata = 2 * strata + allowance.is_costly
    return np.where(problem.is_fixed, -1, strata)


def _partners_for_pairs(objective: Pairs, strata: np.ndarray) -> SwapPartners:
    """Return as each item's neighbours the items of its stratum that cost most in its cell."""
    n_items = len(strata)
    n_neighbours = min(MAX_NEIGHBOURS, n_items - 1)
    items = np.zeros((n_items, n_neighbours), np.uint32)
    distances = np.zeros((n_items, n_neighbours), np.float32)
    for item, costs in enumerate(objective.costs):
        from_item = np.where(strata == strata[item], -costs, np.inf)
        from_item[item] = np.inf
        items[item] = np.argsort(from_item, kind="stable")[:n_neighbours]
        distances[item] = from_item[items[item]]
    return SwapPartners(
        Neighbours(items, distances), n_random=n_neighbours // 2 + 1, n_final_pairs=items.size
    )


def _partners_for_columns(
    problem: Problem, columns: Columns, strata: np.ndarray, steps: float, rng: np.random.Generator
) -> SwapPartners:
    """Return as each item's neighbours the items of its stratum with the most similar columns."""
    n_items = problem.n_items
    is_selecting = problem.n_chosen < n_items
    n_used_columns = int(np.count_nonzero(columns.values[:256].any(axis=0)))
    n_sums = problem.n_lists * problem.n_conditions * max(1, n_used_columns)
    n_final_pairs = FINAL_PAIRS_PER_SUM * n_sums
    if is_selecting:
        n_neighbours = 2 * MAX_NEIGHBOURS
    else:
        n_neighbours = int(np.clip(16 * n_final_pairs // n_items, 2, MAX_NEIGHBOURS))
    neighbours = find_neighbours(columns.values, strata, n_neighbours, steps / n_items / 40, rng)
    for allowance in problem.allowances:
        is_costly = allowance.is_costly
        if is_costly.any():
            groups = np.where(problem.is_fixed, -1, problem.condition)
            neighbours = add_cost_free_neighbours(neighbours, columns.values, groups, is_costly)

    n_random = 4 if is_selecting or problem.categories else 2
    if any((allowance.costs > 0).any() for allowance in problem.allowances):
        n_random = MAX_NEIGHBOURS  # a few changes have to do much, which close pairs cannot
    # With rules in the way, the closest pairs may be the very ones that cannot trade.
    if is_selecting or problem.conflicts or problem.allowances or problem.unit is not None:
        n_final_pairs = neighbours.items.size
    return SwapPartners(neighbours, n_random, n_final_pairs)
