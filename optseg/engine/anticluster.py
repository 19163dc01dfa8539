"""Split the rows of an array into equivalent groups."""

from collections.abc import Sequence
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from optseg.core.errors import OptsegError, check_choice, check_effort, check_seed
from optseg.core.progress import compile_notice, progress_bar
from optseg.engine.loss.columns import assemble_columns, feature_blocks, z_scores
from optseg.engine.methods.distances import (
    DISTANCE_OBJECTIVES,
    distance_table,
    maximise_distances,
    refuse_too_many_pairs,
)
from optseg.engine.methods.matching import COLUMN_OBJECTIVES, match_columns
from optseg.engine.problem import Problem


def anticluster(
    X: ArrayLike,
    k: int | Sequence[int],
    objective: str = "distribution",
    *,
    metric: str = "euclidean",
    standardise: bool = True,
    effort: float = 1,
    seed: int | None = None,
) -> np.ndarray:
    """Split the rows of an array of numbers into groups that are as alike as possible.

    Parameters
    ----------
    X : array
        A row for each item, and a column for each feature.
    k : int or list of int
        The number of groups, whose sizes then differ by at most one, or the size of each group.
    objective : str
        "distribution" matches each column's mean, SD and shape, and the correlations between
        columns. Where a few extreme values rule out equal means, it matches the means and SDs of
        the other rows. "kplus" matches means and variances (Papenberg, 2024), and "variance" means
        alone (Späth, 1986). "diversity" maximises the sum of the distances within groups, and
        "dispersion" the smallest of them (Brusco, Cradit & Steinley, 2020).
    metric : str
        "euclidean", or "precomputed" if `X` is a table of distances, for the last two objectives.
    standardise : bool
        Whether columns are scaled to equal SDs, so that their units do not matter.
    effort : float
        How long to search: 2 is twice as long as usual.
    seed : int or None
        The same seed gives the same groups. Default: a new one.

    Returns
    -------
    array of int
        The group of each row, counted from 0.

    Examples
    --------
    >>> optseg.anticluster([1, 2, 3, 4], 2, "variance").tolist() in ([0, 1, 1, 0], [1, 0, 0, 1])
    True
    """
    check_choice("objective", objective, COLUMN_OBJECTIVES + DISTANCE_OBJECTIVES)
    check_choice("metric", metric, ("euclidean", "precomputed"))
    check_effort(effort)
    data = _as_finite_table(X)
    problem = _splitting_problem(len(data), k)
    rng = np.random.default_rng(check_seed(seed))
    if metric == "precomputed" and objective not in DISTANCE_OBJECTIVES:
        raise OptsegError(
            f'The objective "{objective}" needs features. With a table of distances, '
            'choose "diversity" or "dispersion".'
        )
    with compile_notice(), progress_bar("Matching") as progress:
        if objective in DISTANCE_OBJECTIVES:
            refuse_too_many_pairs(len(data), objective)
            if metric == "precomputed":
                distances = _normalise_distances(data)
            else:
                distances = _euclidean_distances(data, standardise)
            return maximise_distances(problem, distances, objective, effort, rng, progress)
        weights = np.ones(data.shape[1]) if standardise else _relative_variances(data)
        blocks = feature_blocks(data, weights, objective, problem.cell_sizes)
        columns = assemble_columns(blocks, problem.condition, None)
        return match_columns(problem, columns, data, objective, effort, rng, progress)


def _as_finite_table(X: ArrayLike) -> np.ndarray:
    """Return `X` as floats, items x features. Refuse text, NaN, infinity and other shapes."""
    try:
        data = np.asarray(X, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise OptsegError(
            f"X must hold numbers only ({error}). make_lists also takes categories."
        ) from error
    if data.ndim not in (1, 2) or data.size == 0:
        raise OptsegError(f"X needs a row for each item, but its shape is {data.shape}.")
    data = data.reshape(len(data), -1)
    if not np.isfinite(data).all():
        row, column = np.argwhere(~np.isfinite(data))[0]
        raise OptsegError(
            f"X[{row}, {column}] is {data[row, column]}. make_lists can balance missing values."
        )
    return data


def _splitting_problem(n_items: int, k: int | Sequence[int]) -> Problem:
    """Return the problem of splitting all items into `k` groups, or into groups of the sizes `k`.

    Refuse a number of groups, or sizes, that the items cannot make.
    """
    condition = np.zeros(n_items, np.int64)
    if isinstance(k, Integral):
        if not 1 <= int(k) <= n_items:
            raise OptsegError(f"k is {k}, but {n_items:,} items make from 1 to {n_items:,} groups.")
        return Problem(condition, int(k))
    sizes = np.asarray(k)
    are_whole_numbers = sizes.ndim == 1 and sizes.dtype.kind in "iu"
    if not are_whole_numbers or (sizes < 1).any() or sizes.sum() != n_items:
        raise OptsegError(
            f"k is {k}. Give a whole number of groups, or sizes that add up to the {n_items:,} "
            "items."
        )
    return Problem(condition, len(sizes), sizes)


def _relative_variances(data: np.ndarray) -> np.ndarray:
    """Return each column's variance, as a share of the largest variance."""
    variances = data.var(axis=0)
    return variances / (variances.max() or 1)


def _euclidean_distances(data: np.ndarray, standardise: bool) -> np.ndarray:
    """Return the distances between all rows. With `standardise`, columns are z-scored first."""
    if standardise:
        data = np.column_stack([z_scores(column) for column in data.T])
    return distance_table(data)


def _normalise_distances(table: np.ndarray) -> np.ndarray:
    """Return a user's table of distances, made exactly symmetric and scaled to a maximum of 1.

    Refuse a table that is not square and symmetric, has negative entries or a non-zero diagonal.
    """
    if table.shape[0] != table.shape[1]:
        raise OptsegError(f"A table of distances is square, but X's shape is {table.shape}.")
    scale = np.abs(table).max() or 1
    tolerance = 1e-6 * scale
    if np.abs(table - table.T).max() > tolerance or table.min() < -tolerance:
        raise OptsegError("A table of distances is symmetric and has no negative entry; X is not.")
    if np.abs(table.diagonal()).max() > tolerance:
        raise OptsegError("X's diagonal is not zero. Does it hold similarities, not distances?")
    distances = ((table + table.T) / (2 * scale)).astype(np.float32)
    np.fill_diagonal(distances, 0)
    return distances
