"""Split the rows of an array into equivalent groups."""

from collections.abc import Sequence
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from optseg.core.errors import OptsegError, check_choice, check_effort, check_seed
from optseg.core.progress import compile_notice, progress_bar
from optseg.engine import objectives
from optseg.engine.columns import assemble, feature_blocks, z_scores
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
    check_choice("objective", objective, objectives.OBJECTIVES)
    check_choice("metric", metric, ("euclidean", "precomputed"))
    check_effort(effort)
    data = _as_table(X)
    problem = _problem(len(data), k)
    rng = np.random.default_rng(check_seed(seed))
    if metric == "precomputed" and objective not in objectives.ON_DISTANCES:
        raise OptsegError(
            f'The objective "{objective}" needs features. With a table of distances, '
            'choose "diversity" or "dispersion".'
        )
    with compile_notice(), progress_bar("Matching") as progress:
        if objective in objectives.ON_DISTANCES:
            objectives.check_pairwise(len(data), objective)
            distances = _distances(data, metric, standardise)
            return objectives.spread_out(problem, distances, objective, effort, rng, progress)
        weights = np.ones(data.shape[1]) if standardise else _relative_variances(data)
        blocks = feature_blocks(data, weights, objective, problem.cell_sizes)
        columns = assemble(blocks, problem.condition, None)
        return objectives.match_columns(problem, columns, data, objective, effort, rng, progress)


def _as_table(X: ArrayLike) -> np.ndarray:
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


def _problem(n: int, k: int | Sequence[int]) -> Problem:
    condition = np.zeros(n, np.int64)
    if isinstance(k, Integral):
        if not 1 <= int(k) <= n:
            raise OptsegError(f"k is {k}, but {n:,} items make from 1 to {n:,} groups.")
        return Problem(condition, int(k))
    sizes = np.asarray(k)
    if sizes.ndim != 1 or sizes.dtype.kind not in "iu" or (sizes < 1).any() or sizes.sum() != n:
        raise OptsegError(
            f"k is {k}. Give a whole number of groups, or sizes that add up to the {n:,} items."
        )
    return Problem(condition, len(sizes), sizes)


def _relative_variances(data: np.ndarray) -> np.ndarray:
    variances = data.var(axis=0)
    return variances / (variances.max() or 1)


def _distances(data: np.ndarray, metric: str, standardise: bool) -> np.ndarray:
    if metric == "euclidean":
        points = np.column_stack([z_scores(column) for column in data.T]) if standardise else data
        return objectives.distance_table(points)
    if data.shape[0] != data.shape[1]:
        raise OptsegError(f"A table of distances is square, but X's shape is {data.shape}.")
    scale = np.abs(data).max() or 1
    if np.abs(data - data.T).max() > 1e-6 * scale or data.min() < -1e-6 * scale:
        raise OptsegError("A table of distances is symmetric and has no negative entry; X is not.")
    if np.abs(data.diagonal()).max() > 1e-6 * scale:
        raise OptsegError("X's diagonal is not zero. Does it hold similarities, not distances?")
    distances = ((data + data.T) / (2 * scale)).astype(np.float32)
    np.fill_diagonal(distances, 0)
    return distances
