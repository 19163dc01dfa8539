"""The original OptSeg method (Sieg; GitHub msieg/OptSeg_Reproducible), without its matrices.

It z-scores a table of pairwise distances for each feature and adds the tables up. Subtracting
a table's mean changes no choice, and its SD has a closed form, so rows are computed as needed.
"""

from collections.abc import Callable

import numpy as np

from optseg.core.progress import Progress
from optseg.engine.problem import UNCHOSEN, Problem
from optseg.engine.sizes import shared_out
from optseg.engine.start import Infeasible

Distances = Callable[[np.ndarray], np.ndarray]  # from some items to all items
MOST_ITEMS = 50_000  # the closest items are sought among all pairs


def summed_distances(
    features: np.ndarray, weights: np.ndarray, directions: np.ndarray | None, meaning: float
) -> Distances:
    """Absolute differences and cosine distances, each divided by its SD over all pairs."""
    n = len(features)
    pairs = n * (n - 1) / 2
    mean = (2 * np.arange(n) - n + 1) @ np.sort(features, axis=0) / pairs
    sd = np.sqrt(np.maximum(0, 2 * features.var(axis=0, ddof=1) - mean**2))
    scaled = (features * weights / np.where(sd > 1e-12, sd, np.inf)).astype(np.float32)
    if directions is not None:
        unit = directions.astype(np.float64)
        lengths = (unit * unit).sum(axis=1)
        mean = ((unit.sum(axis=0) ** 2).sum() - lengths.sum()) / 2 / pairs
        square = (((unit.T @ unit) ** 2).sum() - (lengths**2).sum()) / 2 / pairs
        meaning /= np.sqrt(max(square - mean**2, 1e-12))

    def distances(rows: np.ndarray) -> np.ndarray:
        total = np.zeros((len(rows), n), np.float32)
        for column in scaled.T:
            total += np.abs(column[rows, None] - column)
        if directions is not None:
            total += np.float32(meaning) * (1 - directions[rows] @ directions.T)
        return total

    return distances


def greedy(
    problem: Problem, distances: Distances, rng: np.random.Generator, progress: Progress
) -> np.ndarray:
    """Start from the closest items. Then each list takes the item furthest from its members."""
    n, k = problem.n_items, problem.n_lists
    sizes = problem.sizes if problem.sizes is not None else shared_out(n, k)
    labels, free = np.full(n, UNCHOSEN), np.ones(n, bool)
    totals, counts = np.zeros((k, n)), np.zeros(k, np.int64)
    order = rng.permutation(n)  # breaks ties, which would otherwise favour the file's first rows

    def take(item: int, target: int) -> None:
        if not free[item] or counts[target] == sizes[target]:
            names = [conflict.name for conflict in problem.conflicts]
            raise Infeasible(names + ["fixed"] * (problem.fixed is not None), proven=False)
        labels[item], free[item] = target, False
        free[_rivals(problem, item)] = False
        totals[target] += distances(np.array([item]))[0]
        counts[target] += 1

    if problem.fixed is not None:
        for item in np.flatnonzero(problem.fixed >= 0):
            take(item, problem.fixed[item])
    empty = np.flatnonzero(counts == 0)
    if len(empty):
        first = _closest(problem, distances, order[free[order]], len(empty), progress)
        from_first = distances(first)[0]
        for target in empty:
            take(order[np.where(free, from_first, np.inf)[order].argmin()], target)
    while len(waiting := np.flatnonzero(counts < sizes)):
        while len(waiting):
            reach = np.where(free, totals[waiting] / counts[waiting, None], -np.inf)[:, order]
            turn, place = np.unravel_index(reach.argmax(), reach.shape)
            take(order[place], waiting[turn])
            waiting = np.delete(waiting, turn)
        progress(0.5 + counts.sum() / sizes.sum() / 2)
    return labels


def _rivals(problem: Problem, item: int) -> np.ndarray:
    rivals = np.zeros(problem.n_items, bool)
    for conflict in problem.conflicts:
        rivals |= conflict.between(np.array([item]), np.arange(problem.n_items))[0]
    return rivals


def _closest(
    problem: Problem, distances: Distances, free: np.ndarray, count: int, progress: Progress
) -> np.ndarray:
    """The item whose `count` - 1 nearest others are nearest, as an array of one."""
    if not 1 < count <= len(free):
        return free[:1] if len(free) else np.array([0])
    spread, taken = np.empty(len(free)), ~np.isin(np.arange(problem.n_items), free)
    for start in range(0, len(free), 200):
        rows = free[start : start + 200]
        table = distances(rows)
        table[:, taken] = table[np.arange(len(rows)), rows] = np.inf
        for conflict in problem.conflicts:
            table[conflict.between(rows, np.arange(problem.n_items))] = np.inf
        spread[start : start + 200] = np.partition(table, count - 2)[:, : count - 1].sum(axis=1)
        progress(start / len(free) / 2)
    return free[[spread.argmin()]]
