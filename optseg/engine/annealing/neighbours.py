"""Each item's near neighbours, found with random projection trees and no N x N matrix."""

from typing import NamedTuple

import numpy as np
import scipy

from optseg.engine.simd import compile_entry_point, compile_inline, row_sum

N_COST_FREE_NEIGHBOURS = 32
_squared_distance = row_sum(lambda a, b: (a - b) * (a - b))
# This is negative if x is nearer to `left` than to `right`.
_side_of = row_sum(lambda x, left, right: (x + x - left - right) * (right - left))


class Neighbours(NamedTuple):
    """Two tables with a row for each item, in which the nearest neighbour comes first."""

    items: np.ndarray
    distances: np.ndarray  # infinite in the places that hold no neighbour


def find_neighbours(
    values: np.ndarray,
    strata: np.ndarray,
    max_neighbours: int,
    comparisons_per_item: float,
    rng: np.random.Generator,
) -> Neighbours:
    """Return each row's approximate nearest neighbours within its stratum, by squared distance.

    `comparisons_per_item` is approximate. Exact copies are no use as swap partners and are left
    out, as are the items of stratum -1.
    """
    neighbours = np.zeros((len(values), max_neighbours), np.uint32)
    distances = np.full((len(values), max_neighbours), np.inf, np.float32)
    order = np.argsort(strata, kind="stable").astype(np.uint32)
    order = order[strata[order] >= 0]
    for members in np.split(order, np.flatnonzero(np.diff(strata[order])) + 1):
        leaf_size = len(members)
        if len(members) > comparisons_per_item:
            leaf_size = int(np.clip(comparisons_per_item / 4, 24, 128))
        n_trees = 1
        if leaf_size != len(members):
            n_trees = max(1, min(12, round(comparisons_per_item / leaf_size)))
        for _ in range(n_trees):
            rng.shuffle(members)
            pending = np.zeros((len(members) + 1, 2), np.int64)
            pending[0, 1] = len(members)
            n_pending = 1
            while n_pending:  # in slices, so that Ctrl-C gets through
                n_pending = _grow_tree(
                    values, members, leaf_size, pending, n_pending, neighbours, distances
                )
    return Neighbours(neighbours, distances)


def add_cost_free_neighbours(
    neighbours: Neighbours, values: np.ndarray, groups: np.ndarray, is_costly: np.ndarray
) -> Neighbours:
    """Return `neighbours`, with each costly item also given the nearest items that cost nothing.

    The cost is that of an allowance. Only items of one group are paired, and none of group -1.
    Chance would seldom offer such swaps, and an allowance would then stay where it was first spent.
    """
    added_items = np.zeros((len(values), N_COST_FREE_NEIGHBOURS), np.uint32)
    added_distances = np.full(added_items.shape, np.inf, np.float32)
    for group in np.unique(groups[groups >= 0]):
        costly = np.flatnonzero((groups == group) & is_costly)
        cost_free = np.flatnonzero((groups == group) & ~is_costly)
        for rows in np.array_split(costly, 1 + len(costly) // 1000):
            table = scipy.spatial.distance.cdist(values[rows], values[cost_free], "sqeuclidean")
            closest = np.argsort(table, axis=1, kind="stable")[:, :N_COST_FREE_NEIGHBOURS]
            added_items[rows, : closest.shape[1]] = cost_free[closest]
            added_distances[rows, : closest.shape[1]] = np.take_along_axis(table, closest, axis=1)
    items = np.c_[neighbours.items, added_items]
    distances = np.c_[neighbours.distances, added_distances]
    order = np.argsort(distances, axis=1, kind="stable")
    return Neighbours(
        np.take_along_axis(items, order, axis=1), np.take_along_axis(distances, order, axis=1)
    )


@compile_entry_point
def _grow_tree(
    values: np.ndarray,
    members: np.ndarray,
    leaf_size: int,
    pending: np.ndarray,
    n_pending: int,
    neighbours: np.ndarray,
    distances: np.ndarray,
) -> int:
    """Grow a random projection tree for a short while, and return how many branches are pending.

    `pending` is a stack of branches, each a start and a stop in `members`. A long branch is split
    in two. In a leaf, all pairs are compared, and entered in `neighbours` and `distances`.
    """
    work_left = 1_000_000
    while n_pending and work_left > 0:
        n_pending -= 1
        start, stop = pending[n_pending, 0], pending[n_pending, 1]
        if stop - start <= leaf_size:
            work_left -= (stop - start) ** 2 // 8
            for i in range(start, stop):
                for j in range(start, i):
                    a, b = members[i], members[j]
                    distance = _squared_distance((values[a], values[b]))
                    if 0 < distance < distances[a, -1]:
                        _insert_neighbour(neighbours[a], distances[a], b, distance)
                    if 0 < distance < distances[b, -1]:
                        _insert_neighbour(neighbours[b], distances[b], a, distance)
            continue
        work_left -= stop - start
        left, right = values[members[start]], values[members[stop - 1]]
        middle = start
        for i in range(start, stop):
            item = members[i]
            members[i], members[middle] = members[middle], item
            middle += int(_side_of((values[item], left, right)) < 0)
        if middle in (start, stop):  # the two were copies of each other
            middle = (start + stop) // 2
        pending[n_pending, 1] = middle
        pending[n_pending + 1, 0], pending[n_pending + 1, 1] = middle, stop
        n_pending += 2
    return n_pending


@compile_inline
def _insert_neighbour(
    neighbours: np.ndarray, distances: np.ndarray, item: int, distance: float
) -> None:
    """Insert `item` among neighbours that are sorted by distance, and drop the furthest one.

    Nothing changes if the item is there already.
    """
    place = 0
    for j in range(len(neighbours)):
        place += int(distances[j] < distance)
    for j in range(place, len(neighbours)):
        if distances[j] > distance:
            break
        if neighbours[j] == item:
            return
    for j in range(len(neighbours) - 1, place, -1):
        neighbours[j] = neighbours[j - 1]
        distances[j] = distances[j - 1]
    neighbours[place] = item
    distances[place] = distance
