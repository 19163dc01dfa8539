"""Choose among scarce candidates all at once, as an integer program.

Where words have many neighbours, the few good candidates are each other's twins. Changing one
nonword at a time then stops well short of what they allow.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, linprog, milp

from optseg.stimuli.nonwords.cost import Gaps
from optseg.stimuli.nonwords.item import Item
from optseg.stimuli.nonwords.twins import keys_of

# The search is limited by counts, since a limit in seconds would make it differ between runs.
CANDIDATES_EACH, NODES, TOLERANCE = 12, 100, 0.02


@dataclass
class Group:
    """Places of one cell that the same candidates can fill."""

    size: int
    items: list[Item]  # the first `size` fill them now
    costs: np.ndarray
    adds: sparse.csr_array  # gaps x items: what each adds to each gap


def best_of(groups: Sequence[Group], gaps: Gaps) -> list[list[Item]]:
    """For each group, as many items as it has places. No two are twins."""
    items = [item for group in groups for item in group.items]
    sizes = np.array([group.size for group in groups])
    owner = np.repeat(np.arange(len(groups)), [len(group.items) for group in groups])
    is_held = np.concatenate([np.arange(len(group.items)) < group.size for group in groups])
    adds, shared = sparse.hstack([group.adds for group in groups]), _shared_keys(items)

    # After the items come two unknowns for each gap: its size, and how far that is over its limit.
    count, eye = len(gaps.start), sparse.identity(len(gaps.start))
    costs = np.concatenate([*(group.costs for group in groups), gaps.within, gaps.beyond])
    most = np.concatenate([np.ones(len(items)), gaps.limit, np.full(count, np.inf)])
    below = sparse.bmat([[adds, -eye, -eye], [-adds, -eye, -eye], [shared, None, None]], "csc")
    caps = np.concatenate([-gaps.start, gaps.start, np.ones(shared.shape[0])])
    ones = np.ones(len(items)), (owner, np.arange(len(items)))
    filled = sparse.csc_array(ones, (len(groups), len(costs)))

    # With fractions allowed it is quick to solve, and shows which items are worth considering.
    loose = linprog(costs, below, caps, filled, sizes, np.column_stack([0 * costs, most]))
    chosen = is_held
    if loose.success:
        worth = np.argsort(
            loose.lower.marginals[: len(items)] - loose.x[: len(items)], kind="stable"
        )
        worth = worth[CANDIDATES_EACH * sizes.sum() :]
        most[worth[~is_held[worth]]] = 0
        found = milp(
            costs,
            integrality=np.arange(len(costs)) < len(items),
            bounds=Bounds(0, most),
            constraints=[LinearConstraint(below, ub=caps), LinearConstraint(filled, sizes, sizes)],
            options={"node_limit": NODES, "mip_rel_gap": TOLERANCE},
        )
        # A search that was cut short may end with something worse than what there was.
        apart = np.abs(gaps.start + adds @ is_held)
        within = np.minimum(apart, gaps.limit)
        before = costs @ np.concatenate([is_held, within, apart - within])
        if found.x is not None and found.fun < before:
            chosen = found.x[: len(items)] > 0.5
    return [[items[at] for at in np.flatnonzero(chosen & (owner == n))] for n in range(len(groups))]


def _shared_keys(items: Sequence[Item]) -> sparse.csr_array:
    """A row for each set of items that are all twins."""
    holders = defaultdict(list)
    for at, item in enumerate(items):
        for key in keys_of(item):
            holders[key].append(at)
    sets = sorted({tuple(own) for own in holders.values() if len(own) > 1})
    edges = np.cumsum([0, *map(len, sets)])
    members = np.array([at for own in sets for at in own], int)
    return sparse.csr_array((np.ones(len(members)), members, edges), (len(sets), len(items)))
