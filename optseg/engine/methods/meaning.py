"""Match lists on unit vectors, so that they cover the same regions of meaning equally widely."""

from dataclasses import replace

import numpy as np

from optseg.core.progress import Progress
from optseg.engine.annealing.search import search
from optseg.engine.annealing.state import build_layout, build_sums
from optseg.engine.gaps import mean_cosine_distance
from optseg.engine.loss.columns import MEAN_COST, Block
from optseg.engine.problem import Columns, Problem
from optseg.engine.simd import padded_zeros

# What a gap between two lists' mean vectors costs, and one between their mean cosines.
MEAN_VECTOR_COST = 2.0
MEAN_COSINE_COST = 40 * MEAN_COST
N_ROUNDS = 12


def _linear_cosines(unit_vectors: np.ndarray, centre: np.ndarray) -> np.ndarray:
    """Return a number for each item, whose mean over a list estimates its mean pairwise cosine.

    The estimate is off by a constant, and holds for a list whose mean vector is near `centre`. An
    item without a vector gets 0.
    """
    # Not a matrix product, whose order of adding depends on the number of threads.
    estimates = 2 * (unit_vectors * centre.astype(np.float32)).sum(axis=1, dtype=np.float64)
    has_vector = unit_vectors.any(axis=1)
    return np.where(has_vector, estimates - estimates[has_vector].mean(), 0)


def meaning_blocks(unit_vectors: np.ndarray, weight: float) -> list[Block]:
    """Return the blocks that match the lists' mean pairwise cosines, and their mean vectors.

    `unit_vectors` has zeros for an item without a vector. Put these blocks before all others,
    because `even_out_cosines` rewrites the first column.
    """
    has_vector = unit_vectors.any(axis=1)
    centre = unit_vectors[has_vector].mean(axis=0, dtype=np.float64)
    centred = unit_vectors - np.outer(has_vector, centre.astype(np.float32))
    cosine_column = _linear_cosines(unit_vectors, centre)[:, None]
    return [
        Block(cosine_column, np.array([weight * MEAN_COSINE_COST]), pull=2),
        Block(centred, np.full(unit_vectors.shape[1], weight * MEAN_VECTOR_COST)),
    ]


def even_out_cosines(
    problem: Problem,
    columns: Columns,
    labels: np.ndarray,
    unit_vectors: np.ndarray,
    weight: float,
    steps: float,
    rng: np.random.Generator,
    progress: Progress,
) -> np.ndarray:
    """Return `labels` refined, so that the lists' true mean pairwise cosines are closer together.

    The first of `columns` is only a straight-line estimate of the mean cosine. Each round redraws
    it at the current lists, with its error there as an offset, and descends again.
    """
    has_vector = unit_vectors.any(axis=1)
    scale = np.sqrt(weight * MEAN_COSINE_COST)
    values = padded_zeros(*columns.values.shape)
    values[:] = columns.values
    pull = np.r_[0, columns.pull[1:]]
    best_labels = labels
    lowest_loss = np.inf
    for round_number in range(N_ROUNDS):
        is_counted = has_vector & (labels >= 0)
        centre = unit_vectors[is_counted].sum(axis=0, dtype=np.float64) / max(1, is_counted.sum())
        values[:, 0] = scale * _linear_cosines(unit_vectors, centre)
        cells = problem.cells_of(labels)
        offsets = np.zeros((problem.n_conditions * (problem.n_lists + 1), values.shape[1]))
        for cell in np.unique(cells[labels >= 0]):
            cosine = 1 - mean_cosine_distance(unit_vectors[has_vector & (cells == cell)])
            offsets[cell, 0] = scale * cosine - values[cells == cell, 0].mean(dtype=np.float64)
        if np.isnan(offsets).any():  # a list with one vector has no pairs
            break
        redrawn = replace(columns, values=values, pull=pull, offsets=offsets)
        _, loss = build_sums(build_layout(problem, labels), redrawn)
        if loss < lowest_loss:
            best_labels = labels
            lowest_loss = loss
        if round_number < N_ROUNDS - 1:
            labels = search(problem, redrawn, labels, steps / N_ROUNDS, rng, only_downhill=True)
        progress(round_number / N_ROUNDS)
    return best_labels
