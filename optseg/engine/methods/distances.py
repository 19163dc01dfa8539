"""The objectives that work on the distances between all pairs of items."""

import numpy as np
import scipy

from optseg.core.errors import OptsegError
from optseg.core.progress import Progress, partial_progress
from optseg.engine.annealing.search import search
from optseg.engine.annealing.start import random_lists
from optseg.engine.problem import Pairs, Problem

DISTANCE_OBJECTIVES = ("diversity", "dispersion")
# A table of distances between this many items takes 400 MB.
MAX_PAIRWISE_ITEMS = 10_000
_ROWS_PER_BATCH = 500


def refuse_too_many_pairs(n_items: int, objective: str) -> None:
    """Refuse so many items that the table of their distances would take too much memory."""
    if n_items > MAX_PAIRWISE_ITEMS:
        raise OptsegError(
            f'The objective "{objective}" compares every pair, and takes at most '
            f"{MAX_PAIRWISE_ITEMS:,} items; there are {n_items:,}. "
            'The objectives "distribution" and "kplus" have no such limit.'
        )


def distance_table(points: np.ndarray) -> np.ndarray:
    """Return the Euclidean distances between all rows of `points`, as float32."""
    table = np.empty((len(points), len(points)), np.float32)
    # In batches, so that no float64 table is ever whole.
    for start in range(0, len(points), _ROWS_PER_BATCH):
        batch = slice(start, start + _ROWS_PER_BATCH)
        table[batch] = scipy.spatial.distance.cdist(points[batch], points)
    return table


def maximise_distances(
    problem: Problem,
    distances: np.ndarray,
    objective: str,
    effort: float,
    rng: np.random.Generator,
    progress: Progress,
) -> np.ndarray:
    """Return each item's list, or -1, such that the items within each cell are far apart.

    "diversity" maximises the sum of the distances within cells, and "dispersion" the smallest.
    """
    n_items = problem.n_items
    # Each swap taken updates a sum for every item, so large pools get fewer proposals.
    steps = effort * min(3e4 * n_items * n_items, 1e3 * n_items**3, 1.2e9 * min(1, 300 / n_items))
    labels = random_lists(problem, rng)
    costs = -distances
    if objective != "dispersion":
        return search(problem, Pairs(costs), labels, steps, rng, progress)
    steps /= 25
    labels, dispersion = _maximise_dispersion(problem, distances, labels, steps / 4, rng, progress)
    # Many splits share the best dispersion: take a diverse one (Brusco et al., 2020).
    costs[distances < dispersion] = 4 * distances.max() * problem.n_chosen / problem.n_lists
    np.fill_diagonal(costs, 0)
    diverse = search(problem, Pairs(costs), labels, steps, rng, partial_progress(progress, 0.8, 1))
    return diverse if _dispersion(problem, distances, diverse) >= dispersion else labels


def _dispersion(problem: Problem, distances: np.ndarray, labels: np.ndarray) -> float:
    """Return the smallest distance between two chosen items that share a cell."""
    smallest = np.inf
    for members in problem.cell_members(labels):
        within_cell = distances[np.ix_(members, members)]
        np.fill_diagonal(within_cell, np.inf)
        smallest = min(smallest, float(within_cell.min()))
    return smallest


def _maximise_dispersion(
    problem: Problem,
    distances: np.ndarray,
    labels: np.ndarray,
    steps: float,
    rng: np.random.Generator,
    progress: Progress,
) -> tuple[np.ndarray, float]:
    """Return labels whose smallest distance within a cell is as large as was found, and its size.

    It bisects on the distance. Each search, of `steps` steps, tries to keep all closer pairs apart.
    """
    dispersion = _dispersion(problem, distances, labels)
    sample = distances[:: 1 + len(distances) // 500]
    median = dispersion
    if np.isfinite(dispersion):
        median = float(np.median(sample[sample >= dispersion]))
    targets = np.unique(distances[(distances > dispersion) & (distances <= median)])
    targets = np.append(targets, np.unique(sample[sample > median]))
    expected_rounds = len(targets).bit_length()
    rounds_done = 0
    while len(targets):
        # The answer is nearly always among the very smallest distances.
        middle = int(np.sqrt(len(targets))) if len(targets) > 1000 else len(targets) // 2
        too_close = (distances < targets[middle]).astype(np.float32)
        np.fill_diagonal(too_close, 0)
        round_progress = partial_progress(
            progress,
            0.8 * min(1, rounds_done / expected_rounds),
            0.8 * min(1, (rounds_done + 1) / expected_rounds),
        )
        new_labels = search(
            problem, Pairs(too_close, floor=0.5), labels, steps, rng, round_progress
        )
        new_dispersion = _dispersion(problem, distances, new_labels)
        if new_dispersion < targets[middle]:
            targets = targets[:middle]
        if new_dispersion > dispersion:
            labels = new_labels
            dispersion = new_dispersion
        targets = targets[targets > dispersion]
        rounds_done += 1
    return labels, dispersion
