"""Match lists on unit vectors: the same regions of meaning, and the same spread."""

from dataclasses import replace

import numpy as np

from optseg.core.progress import Progress
from optseg.engine.columns import MEAN, Block
from optseg.engine.gaps import mean_cosine_distance
from optseg.engine.lanes import padded_zeros
from optseg.engine.problem import Columns, Problem
from optseg.engine.search import search
from optseg.engine.state import layout_of, sums_of

# What a gap between two lists' mean vectors costs, and one between their mean cosines.
REGION, COHESION = 2.0, 40 * MEAN
ROUNDS = 12


def _lean(directions: np.ndarray, centre: np.ndarray) -> np.ndarray:
    """A list's mean cosine is about the mean of this, less a constant, if it lies near `centre`."""
    # Not a matrix product, whose order of adding depends on the number of threads.
    lean = 2 * (directions * centre.astype(np.float32)).sum(axis=1, dtype=np.float64)
    present = directions.any(axis=1)
    return np.where(present, lean - lean[present].mean(), 0)


def meaning_blocks(directions: np.ndarray, weight: float) -> list[Block]:
    """`directions` has zeros for an item without a vector. Put these blocks first."""
    present = directions.any(axis=1)
    centre = directions[present].mean(axis=0, dtype=np.float64)
    centred = directions - np.outer(present, centre.astype(np.float32))
    return [
        Block(_lean(directions, centre)[:, None], np.array([weight * COHESION]), pull=2),
        Block(centred, np.full(directions.shape[1], weight * REGION)),
    ]


def even_out_cosines(
    problem: Problem,
    columns: Columns,
    labels: np.ndarray,
    directions: np.ndarray,
    weight: float,
    steps: float,
    rng: np.random.Generator,
    progress: Progress,
) -> np.ndarray:
    """The first column is only a straight-line estimate of the mean cosine. Redraw it at the
    current lists, with its error there as an offset, and descend again."""
    present, scale = directions.any(axis=1), np.sqrt(weight * COHESION)
    values = padded_zeros(*columns.values.shape)
    values[:] = columns.values
    pull = np.r_[0, columns.pull[1:]]
    best, lowest = labels, np.inf
    for done in range(ROUNDS):
        centre = directions[present & (labels >= 0)].sum(axis=0, dtype=np.float64)
        values[:, 0] = scale * _lean(directions, centre / max(1, (present & (labels >= 0)).sum()))
        cells = problem.cells(labels)
        offsets = np.zeros((problem.n_conditions * (problem.n_lists + 1), values.shape[1]))
        for cell in np.unique(cells[labels >= 0]):
            cosine = 1 - mean_cosine_distance(directions[present & (cells == cell)])
            offsets[cell, 0] = scale * cosine - values[cells == cell, 0].mean(dtype=np.float64)
        if np.isnan(offsets).any():  # a list with one vector has no pairs
            break
        redrawn = replace(columns, values=values, pull=pull, offsets=offsets)
        if (loss := sums_of(layout_of(problem, labels), redrawn)[1]) < lowest:
            best, lowest = labels, loss
        if done < ROUNDS - 1:
            labels = search(problem, redrawn, labels, steps / ROUNDS, rng, cold=True)
        progress(done / ROUNDS)
    return best
