"""Choosing among scarce candidates all at once, as an integer program.

Where words have many neighbours, the few good candidates are near duplicates of each other.
Changing one nonword at a time then stops well short of what they allow.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy

from optseg.stimuli.nonwords.item import Item
from optseg.stimuli.nonwords.matching.cost import LinearGaps
from optseg.stimuli.nonwords.screens.near_duplicates import similarity_keys

# The search is limited by counts, since a limit in seconds would make it differ between runs.
MAX_CANDIDATES_PER_SLOT = 12
MAX_SEARCH_NODES = 100
RELATIVE_TOLERANCE = 0.02


@dataclass
class SlotGroup:
    """Slots of one cell that the same candidates can fill."""

    n_slots: int
    candidates: list[Item]  # The first `n_slots` are the present choice.
    costs: np.ndarray  # of each candidate, as a pair with the word that it suits best
    gap_contributions: "scipy.sparse.csr_array"  # gaps x candidates: what each adds to each gap


def choose_for_groups(groups: Sequence[SlotGroup], gaps: LinearGaps) -> list[list[Item]]:
    """Return as many of each group's candidates as it has slots, at a low cost of pairs and gaps.

    No two are near duplicates. The present choice stays if no cheaper one is found.
    """
    candidates = [candidate for group in groups for candidate in group.candidates]
    group_numbers = np.repeat(np.arange(len(groups)), [len(group.candidates) for group in groups])
    is_chosen = _solve(groups, candidates, group_numbers, gaps)
    return [
        [candidates[index] for index in np.flatnonzero(is_chosen & (group_numbers == number))]
        for number in range(len(groups))
    ]


def _solve(
    groups: Sequence[SlotGroup], candidates: list[Item], group_numbers: np.ndarray, gaps: LinearGaps
) -> np.ndarray:
    """Solve the integer program, and return a mask of the chosen among all groups' candidates.

    There is an unknown of 0 or 1 for each candidate. Two more follow for each gap: its size up to
    its limit, and how far it is over that.
    """
    n_candidates = len(candidates)
    n_gaps = len(gaps.current)
    n_slots = np.array([group.n_slots for group in groups])
    is_present = np.concatenate([np.arange(len(g.candidates)) < g.n_slots for g in groups])
    costs = np.concatenate(
        [*(group.costs for group in groups), gaps.costs_within_limit, gaps.costs_beyond_limit]
    )
    upper_bounds = np.concatenate([np.ones(n_candidates), gaps.limits, np.full(n_gaps, np.inf)])

    # A gap's two unknowns must cover it in either direction. No two near duplicates are chosen.
    contributions = scipy.sparse.hstack([group.gap_contributions for group in groups])
    duplicates = _near_duplicate_sets(candidates)
    identity = scipy.sparse.identity(n_gaps)
    blocks = [
        [contributions, -identity, -identity],
        [-contributions, -identity, -identity],
        [duplicates, None, None],
    ]
    inequalities = scipy.sparse.bmat(blocks, "csc")
    maxima = np.concatenate([-gaps.current, gaps.current, np.ones(duplicates.shape[0])])
    # Each group gets as many candidates as it has slots.
    entries = np.ones(n_candidates), (group_numbers, np.arange(n_candidates))
    membership = scipy.sparse.csc_array(entries, (len(groups), len(costs)))

    # With fractions allowed it is quick to solve, and shows which candidates are worth considering.
    bounds = np.column_stack([np.zeros(len(costs)), upper_bounds])
    relaxed = scipy.optimize.linprog(costs, inequalities, maxima, membership, n_slots, bounds)
    if not relaxed.success:
        return is_present
    drawbacks = relaxed.lower.marginals[:n_candidates] - relaxed.x[:n_candidates]
    unpromising = np.argsort(drawbacks, kind="stable")[MAX_CANDIDATES_PER_SLOT * n_slots.sum() :]
    upper_bounds[unpromising[~is_present[unpromising]]] = 0
    solution = scipy.optimize.milp(
        costs,
        integrality=np.arange(len(costs)) < n_candidates,
        bounds=scipy.optimize.Bounds(0, upper_bounds),
        constraints=[
            scipy.optimize.LinearConstraint(inequalities, ub=maxima),
            scipy.optimize.LinearConstraint(membership, n_slots, n_slots),
        ],
        options={"node_limit": MAX_SEARCH_NODES, "mip_rel_gap": RELATIVE_TOLERANCE},
    )

    # A search that was cut short may end with something worse than what there was.
    present_gaps = np.abs(gaps.current + contributions @ is_present)
    within_limits = np.minimum(present_gaps, gaps.limits)
    present_cost = costs @ np.concatenate([is_present, within_limits, present_gaps - within_limits])
    if solution.x is not None and solution.fun < present_cost:
        return solution.x[:n_candidates] > 0.5
    return is_present


def _near_duplicate_sets(items: Sequence[Item]) -> "scipy.sparse.csr_array":
    """Return a matrix of sets x items, with ones for each set of items that share a key."""
    indices_by_key = defaultdict(list)
    for index, item in enumerate(items):
        for key in similarity_keys(item):
            indices_by_key[key].append(index)
    sets = sorted({tuple(indices) for indices in indices_by_key.values() if len(indices) > 1})
    row_starts = np.cumsum([0, *map(len, sets)])
    columns = np.array([index for indices in sets for index in indices], int)
    shape = len(sets), len(items)
    return scipy.sparse.csr_array((np.ones(len(columns)), columns, row_starts), shape)
