"""The original OptSeg method (Sieg; GitHub msieg/OptSeg_Reproducible), without its matrices.

It z-scores a table of pairwise distances for each feature and adds the tables up. Subtracting
a table's mean changes no choice, and its SD has a closed form, so rows are computed as needed.
"""

from collections.abc import Callable

import numpy as np

from optseg.core.progress import Progress
from optseg.engine.annealing.start import Infeasible
from optseg.engine.problem import UNCHOSEN, Problem
from optseg.engine.sizes import even_sizes

# Takes some items, and returns their distances to all items, as some x all.
DistanceFunction = Callable[[np.ndarray], np.ndarray]
MAX_GREEDY_ITEMS = 50_000  # because the closest items are sought among all pairs
_ROWS_PER_BATCH = 200


def make_distance_function(
    features: np.ndarray,
    weights: np.ndarray,
    unit_vectors: np.ndarray | None,
    meaning_weight: float,
) -> DistanceFunction:
    """Return a function that gives the distances from some items to all items.

    A distance is the weighted sum of the absolute differences in `features` (items x features) and
    of the cosine distance between `unit_vectors`, each divided by its SD over all pairs.
    """
    n_items = len(features)
    n_pairs = n_items * (n_items - 1) / 2
    mean_difference = (2 * np.arange(n_items) - n_items + 1) @ np.sort(features, axis=0) / n_pairs
    sd = np.sqrt(np.maximum(0, 2 * features.var(axis=0, ddof=1) - mean_difference**2))
    scaled = (features * weights / np.where(sd > 1e-12, sd, np.inf)).astype(np.float32)
    if unit_vectors is not None:
        vectors = unit_vectors.astype(np.float64)
        lengths = (vectors * vectors).sum(axis=1)
        mean_cosine = ((vectors.sum(axis=0) ** 2).sum() - lengths.sum()) / 2 / n_pairs
        mean_square = (((vectors.T @ vectors) ** 2).sum() - (lengths**2).sum()) / 2 / n_pairs
        meaning_weight /= np.sqrt(max(mean_square - mean_cosine**2, 1e-12))

    def distances_from(items: np.ndarray) -> np.ndarray:
        """Return a table with a row for each of `items`, and its distance to every item."""
        total = np.zeros((len(items), n_items), np.float32)
        for column in scaled.T:
            total += np.abs(column[items, None] - column)
        if unit_vectors is not None:
            total += np.float32(meaning_weight) * (1 - unit_vectors[items] @ unit_vectors.T)
        return total

    return distances_from


def assign_greedily(
    problem: Problem, distances_from: DistanceFunction, rng: np.random.Generator, progress: Progress
) -> np.ndarray:
    """Return each item's list under the greedy method, or -1 for an unchosen item.

    The lists start from the closest items. Then, in rounds, each list takes the item that is
    furthest from its members. Raise `Infeasible` if the rules leave a list nothing to take.
    """
    n_items = problem.n_items
    n_lists = problem.n_lists
    sizes = problem.sizes if problem.sizes is not None else even_sizes(n_items, n_lists)
    labels = np.full(n_items, UNCHOSEN)
    is_free = np.ones(n_items, bool)
    summed_distances = np.zeros((n_lists, n_items))
    counts = np.zeros(n_lists, np.int64)
    order = rng.permutation(n_items)  # breaks ties, which would otherwise favour the first rows

    def add_to_list(item: int, label: int) -> None:
        """Put an item into a list, and rule out every item that conflicts with that item."""
        if not is_free[item] or counts[label] == sizes[label]:
            rules = [conflict.name for conflict in problem.conflicts]
            if problem.fixed is not None:
                rules.append("fixed")
            raise Infeasible(rules, is_proven=False)
        labels[item] = label
        is_free[item] = False
        for conflict in problem.conflicts:
            is_free[conflict.clashes_between(np.array([item]), np.arange(n_items))[0]] = False
        summed_distances[label] += distances_from(np.array([item]))[0]
        counts[label] += 1

    if problem.fixed is not None:
        for item in np.flatnonzero(problem.fixed >= 0):
            add_to_list(item, problem.fixed[item])
    empty_lists = np.flatnonzero(counts == 0)
    if len(empty_lists):
        free_items = order[is_free[order]]
        centre = _densest_item(problem, distances_from, free_items, len(empty_lists), progress)
        from_centre = distances_from(np.array([centre]))[0]
        for label in empty_lists:
            nearest = order[np.where(is_free, from_centre, np.inf)[order].argmin()]
            add_to_list(nearest, label)
    while (counts < sizes).any():
        waiting_lists = np.flatnonzero(counts < sizes)
        while len(waiting_lists):
            mean_distances = summed_distances[waiting_lists] / counts[waiting_lists, None]
            on_offer = np.where(is_free, mean_distances, -np.inf)[:, order]
            turn, place = np.unravel_index(on_offer.argmax(), on_offer.shape)
            add_to_list(order[place], waiting_lists[turn])
            waiting_lists = np.delete(waiting_lists, turn)
        progress(0.5 + counts.sum() / sizes.sum() / 2)
    return labels


def _densest_item(
    problem: Problem,
    distances_from: DistanceFunction,
    free_items: np.ndarray,
    group_size: int,
    progress: Progress,
) -> int:
    """Return the free item with the least summed distance to its `group_size` - 1 nearest ones.

    Items that conflict with it do not count. If no such group exists, any item is returned.
    """
    if not 1 < group_size <= len(free_items):
        return free_items[0] if len(free_items) else 0
    all_items = np.arange(problem.n_items)
    is_taken = ~np.isin(all_items, free_items)
    totals = np.empty(len(free_items))
    for start in range(0, len(free_items), _ROWS_PER_BATCH):
        batch = slice(start, start + _ROWS_PER_BATCH)
        items = free_items[batch]
        table = distances_from(items)
        table[:, is_taken] = np.inf
        table[np.arange(len(items)), items] = np.inf
        for conflict in problem.conflicts:
            table[conflict.clashes_between(items, all_items)] = np.inf
        totals[batch] = np.partition(table, group_size - 2)[:, : group_size - 1].sum(axis=1)
        progress(start / len(free_items) / 2)
    return free_items[totals.argmin()]
