"""Each item's near neighbours, found with random projection trees and no N x N matrix."""

import numpy as np

from optseg.engine.lanes import compiled, inlined, row_sum

REFUNDS = 32
_squared_distance = row_sum(lambda a, b: (a - b) * (a - b))
_lean = row_sum(lambda x, left, right: (x + x - left - right) * (right - left))


def nearest(
    values: np.ndarray, strata: np.ndarray, most: int, work: float, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Neighbours within each item's stratum, nearest first, and their squared distances.

    `work` is about how many others each item is compared with. Exact copies are no use as swap
    partners and are left out, as are items of stratum -1. Unfilled places are infinitely far.
    """
    n = len(values)
    found = np.zeros((n, most), np.uint32)
    distances = np.full((n, most), np.inf, np.float32)
    order = np.argsort(strata, kind="stable").astype(np.uint32)
    order = order[strata[order] >= 0]
    for members in np.split(order, np.flatnonzero(np.diff(strata[order])) + 1):
        leaf = len(members) if len(members) <= work else int(np.clip(work / 4, 24, 128))
        for _ in range(1 if leaf == len(members) else max(1, min(12, round(work / leaf)))):
            rng.shuffle(members)
            pending = np.zeros((len(members) + 1, 2), np.int64)
            pending[0, 1], waiting = len(members), 1
            while waiting:  # in slices, so that Ctrl-C gets through
                waiting = _grow(values, members, leaf, pending, waiting, found, distances)
    return found, distances


def with_refunds(
    values: np.ndarray,
    groups: np.ndarray,
    costly: np.ndarray,
    found: np.ndarray,
    distances: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Give each `costly` item more neighbours: the nearest in its group that cost nothing.

    Chance would seldom offer those, and an allowance would then stay where it was first spent.
    """
    from scipy.spatial.distance import cdist

    more = np.zeros((len(found), REFUNDS), np.uint32)
    far = np.full(more.shape, np.inf, np.float32)
    for group in np.unique(groups[groups >= 0]):
        own, free = (np.flatnonzero((groups == group) & kind) for kind in (costly, ~costly))
        for rows in np.array_split(own, 1 + len(own) // 1000):
            apart = cdist(values[rows], values[free], "sqeuclidean")
            closest = np.argsort(apart, axis=1, kind="stable")[:, :REFUNDS]
            more[rows, : closest.shape[1]] = free[closest]
            far[rows, : closest.shape[1]] = np.take_along_axis(apart, closest, axis=1)
    found, distances = np.c_[found, more], np.c_[distances, far]
    order = np.argsort(distances, axis=1, kind="stable")
    return np.take_along_axis(found, order, axis=1), np.take_along_axis(distances, order, axis=1)


@compiled
def _grow(
    values: np.ndarray,
    members: np.ndarray,
    leaf: int,
    pending: np.ndarray,
    waiting: int,
    found: np.ndarray,
    distances: np.ndarray,
) -> int:
    """Split the stretches of `members` in `pending`, and compare all pairs in each leaf."""
    budget = 1_000_000
    while waiting and budget > 0:
        waiting -= 1
        start, stop = pending[waiting, 0], pending[waiting, 1]
        if stop - start <= leaf:
            budget -= (stop - start) ** 2 // 8
            for i in range(start, stop):
                for j in range(start, i):
                    a, b = members[i], members[j]
                    distance = _squared_distance((values[a], values[b]))
                    if 0 < distance < distances[a, -1]:
                        _insert(found[a], distances[a], b, distance)
                    if 0 < distance < distances[b, -1]:
                        _insert(found[b], distances[b], a, distance)
            continue
        budget -= stop - start
        left, right = values[members[start]], values[members[stop - 1]]
        middle = start
        for i in range(start, stop):
            item = members[i]
            members[i], members[middle] = members[middle], item
            middle += _lean((values[item], left, right)) < 0
        if middle in (start, stop):  # the two were copies of each other
            middle = (start + stop) // 2
        pending[waiting, 1] = middle
        pending[waiting + 1, 0], pending[waiting + 1, 1] = middle, stop
        waiting += 2
    return waiting


@inlined
def _insert(found: np.ndarray, distances: np.ndarray, item: int, distance: float) -> None:
    at = 0
    for j in range(len(found)):
        at += distances[j] < distance
    for j in range(at, len(found)):
        if distances[j] > distance:
            break
        if found[j] == item:
            return
    for j in range(len(found) - 1, at, -1):
        found[j], distances[j] = found[j - 1], distances[j - 1]
    found[at], distances[at] = item, distance
