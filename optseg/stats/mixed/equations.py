"""The equations of the random effects, solved in blocks.

    Z, W   (n, q), (n, n)   the random effects' model matrix, and the diagonal matrix of weights
    S      (q, q)   the random effects' relative covariance, Lambda Lambda'
    A      (q, q)   the cross-products Z'WZ
    L      (q, q)   the Cholesky factor of Lambda' A Lambda + I
    K      (q, q)   (A + S^-1)^-1, the random effects' relative covariance given the data
    M      (q, q)   A - AKA, which gives the derivatives of log |L|^2

A, S, K and M are not in Bates et al. (2015). K is worked out as Lambda (LL')^-1 Lambda', so S may
be singular.

A comes in the blocks A11, A12 and A22 (see `cross_products`). In names, "first" or 1 is the
grouping factor with the most effects, which has a (width, width) block for each of its levels.
"Rest" or 2 is all later columns, of which there are `n_rest`. In a linear model, the rest ends with
the p columns of X, which add p rows and columns to each matrix above.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.linalg import lapack

from optseg.stats.mixed.covariance import RandomEffectsLayout
from optseg.stats.mixed.cross_products import BlockMatrix

MAX_CHUNK_NUMBERS = 2_000_000  # in a temporary array, which bounds the memory


class _FactorInRest(NamedTuple):
    """The place and size of a grouping factor other than the first."""

    rows: slice  # counted from the start of the rest
    n_levels: int
    width: int


class PenalisedSystem:
    """The penalised least-squares equations, factored for one value of theta.

    Columns beyond the random effects are fixed effects, which have no penalty. `log_determinant`
    is log |L|^2, and with fixed effects it includes their part, the paper's log |R_X|^2.
    """

    def __init__(
        self, products: BlockMatrix, layout: RandomEffectsLayout, theta: np.ndarray
    ) -> None:
        """Factor the equations: the first factor level by level, and then the dense rest."""
        self.products = products
        self.layout = layout
        A11, A12, A22 = products
        lambda_first, *self._lambdas_of_rest = layout.lambda_blocks(theta)
        self._n_first = A11.shape[0] * A11.shape[1]
        self._A12 = A12.reshape(self._n_first, len(A22))

        penalised_first = lambda_first.T @ A11 @ lambda_first + np.eye(len(lambda_first))
        L11_diagonals, L11_inverses = _cholesky_diagonals_and_inverses(penalised_first)
        K1_roots = L11_inverses @ lambda_first.T
        # K1 is what K would be if there were no other factor.
        self._K1 = K1_roots.swapaxes(1, 2) @ K1_roots
        eliminated = _blockwise_product(K1_roots, A12).reshape(self._A12.shape)
        self._schur_complement = A22 - eliminated.T @ eliminated

        penalised_rest = self._lambda_times(self._schur_complement, transpose=True)
        penalised_rest = self._lambda_times(penalised_rest.T, transpose=True)
        random_rows = np.arange(layout.n_effects - self._n_first)
        penalised_rest[random_rows, random_rows] += 1
        L22 = np.linalg.cholesky(penalised_rest)
        self.log_determinant = 2 * (np.log(L11_diagonals).sum() + np.log(L22.diagonal()).sum())
        L22t_inverse = lapack.dtrtri(L22.T, overwrite_c=True)[0] if len(L22) else L22
        # K22, the rest's block of K, is this times its transpose.
        self._K22_root = self._lambda_times(L22t_inverse, transpose=False)

    @cached_property
    def _later_factors(self) -> list[_FactorInRest]:
        """Return the place and size of each grouping factor but the first."""
        layout, offset = self.layout, self._n_first
        factors = zip(layout.factor_rows, layout.n_levels, layout.factor_widths, strict=True)
        return [
            _FactorInRest(slice(rows.start - offset, rows.stop - offset), n_levels, width)
            for rows, n_levels, width in list(factors)[1:]
        ]

    def _lambda_times(self, matrix: np.ndarray, transpose: bool) -> np.ndarray:
        """Return the rest's part of Lambda, or its transpose, times a matrix of `n_rest` rows.

        The rows of fixed effects stay as they are.
        """
        product = matrix.copy()
        factors = zip(self._later_factors, self._lambdas_of_rest, strict=True)
        for (rows, n_levels, width), block in factors:
            by_level = product[rows].reshape(n_levels, width, -1)
            by_level = _blockwise_product(block.T if transpose else block, by_level)
            product[rows] = by_level.reshape(n_levels * width, -1)
        return product

    def cross_products_times(self, v: np.ndarray) -> np.ndarray:
        """Return A v, the cross-products Z'WZ times a vector or a matrix."""
        v1, v2 = v[: self._n_first], v[self._n_first :]
        first = _block_diagonal_times(self.products.first, v1) + self._A12 @ v2
        return np.concatenate([first, self._A12.T @ v1 + self.products.rest @ v2])

    def solve(self, v: np.ndarray) -> np.ndarray:
        """Return K v, the solution of the penalised equations for a vector or matrix `v`."""
        first = _block_diagonal_times(self._K1, v[: self._n_first])
        rest = self._K22_root @ (self._K22_root.T @ (v[self._n_first :] - self._A12.T @ first))
        return np.concatenate([first - _block_diagonal_times(self._K1, self._A12 @ rest), rest])

    def residual(self, v: np.ndarray) -> np.ndarray:
        """Return v - AKv, the part of a right-hand side that its penalised solution leaves over."""
        return v - self.cross_products_times(self.solve(v))

    def quadratic_forms(self, columns: sparse.csr_array) -> np.ndarray:
        """Return v'Kv for each of many sparse columns v, with K the conditional covariance."""
        v1 = columns[: self._n_first]
        levels = np.arange(len(self._K1) + 1)
        K1_v1 = sparse.csr_array(sparse.bsr_array((self._K1, levels[:-1], levels))) @ v1
        reduced_v2 = columns[self._n_first :].T.toarray() - K1_v1.T @ self._A12
        return (v1 * K1_v1).sum(axis=0) + ((reduced_v2 @ self._K22_root) ** 2).sum(axis=1)

    @cached_property
    def _A12_times_root(self) -> np.ndarray:
        """Return A12 times the square root of K22, as (levels, width, n_rest)."""
        return (self._A12 @ self._K22_root).reshape(self.products.between.shape)

    @cached_property
    def _A12_K22_A21(self) -> np.ndarray:
        """Return the diagonal blocks of the product A12 K22 A21, as (levels, width, width)."""
        return _blockwise_gram(self._A12_times_root)

    @cached_property
    def _first_residual_blocks(self) -> np.ndarray:
        """Return I - A11 K1 for each level: what the first factor's effects leave unexplained."""
        return np.eye(self.layout.factor_widths[0]) - self.products.first @ self._K1

    @cached_property
    def _schur_times_root(self) -> np.ndarray:
        """Return the Schur complement A22 - A21 K1 A12, times the square root of K22."""
        return self._schur_complement @ self._K22_root

    def conditional_covariance(self) -> BlockMatrix:
        """Return K, the random effects' covariance given the data, in the blocks that A has."""
        A12_K22 = self._A12_times_root.reshape(self._A12.shape) @ self._K22_root.T
        return BlockMatrix(
            self._K1 + self._K1 @ self._A12_K22_A21 @ self._K1,
            _blockwise_product(-self._K1, A12_K22.reshape(self._A12_times_root.shape)),
            self._K22_root @ self._K22_root.T,
        )

    @cached_property
    def _diagonal_blocks_of_M(self) -> list[np.ndarray]:
        """Return each factor's diagonal blocks of M = A - AKA, as (levels, width, width)."""
        residual = self._first_residual_blocks
        blocks = [residual @ (self.products.first - self._A12_K22_A21 @ residual.swapaxes(1, 2))]
        for rows, n_levels, width in self._later_factors:
            schur = self._schur_complement[rows, rows].reshape(n_levels, width, n_levels, width)
            explained = _blockwise_gram(self._schur_times_root[rows].reshape(n_levels, width, -1))
            blocks.append(np.einsum("jajb->jab", schur) - explained)
        return blocks

    def log_determinant_gradient(self) -> np.ndarray:
        """Return the gradient of `log_determinant` in the covariance parameters, theta."""
        factor_gradients = [blocks.sum(axis=0) for blocks in self._diagonal_blocks_of_M]
        return self.layout.theta_gradient(factor_gradients)

    def rough_information(self) -> np.ndarray:
        """Return `information` quickly, without the links between levels, which add little."""
        moments = {
            (factor, factor): _block_moments(blocks[:, :, None])
            for factor, blocks in enumerate(self._diagonal_blocks_of_M)
        }
        return self.layout.theta_hessian(moments)

    def information(self) -> np.ndarray:
        """Return the information about theta, which is minus the Hessian of `log_determinant`.

        Entry (i, j) is the trace of M dS_i M dS_j, where dS_i is the derivative of S in theta[i].
        """
        moments = self._moments_within_rest() | self._moments_of_first_with_rest()
        moments[0, 0] = self._moments_within_first()
        return self.layout.theta_hessian(moments)

    def _moments_within_rest(self) -> dict[tuple[int, int], np.ndarray]:
        """Return `_block_moments` of M for each pair of later factors, numbered from 1."""
        M22 = self._schur_complement - self._schur_times_root @ self._schur_times_root.T
        moments = {}
        for g, left in enumerate(self._later_factors, 1):
            for h, right in enumerate(self._later_factors[g - 1 :], g):
                shape = left.n_levels, left.width, right.n_levels, right.width
                moments[g, h] = _block_moments(M22[left.rows, right.rows].reshape(shape))
        return moments

    def _moments_of_first_with_rest(self) -> dict[tuple[int, int], np.ndarray]:
        """Return `_block_moments` of M for the first factor, numbered 0, with each later one."""
        n_levels, width, n_rest = self._A12_times_root.shape
        moments: dict[tuple[int, int], np.ndarray] = {}
        for chunk in _chunk_slices(n_levels, width * n_rest):
            A12 = self.products.between[chunk]
            A12_times_root = self._A12_times_root[chunk].reshape(len(A12) * width, n_rest)
            explained = (A12_times_root @ self._schur_times_root.T).reshape(A12.shape)
            M12 = _blockwise_product(self._first_residual_blocks[chunk], A12 - explained)
            for h, later in enumerate(self._later_factors, 1):
                blocks = M12[:, :, later.rows].reshape(len(M12), width, later.n_levels, later.width)
                moments[0, h] = moments.get((0, h), 0) + _block_moments(blocks)
        return moments

    def _moments_within_first(self) -> np.ndarray:
        """Return `_block_moments` of the first factor's part of M, without forming that part.

        That part is a block-diagonal matrix less FF'. The moments of FF' are right except for its
        diagonal blocks, so the moments of those are replaced.
        """
        residual = self._first_residual_blocks
        diagonal_of_FFt = residual @ self._A12_K22_A21 @ residual.swapaxes(1, 2)
        diagonal_of_M = residual @ self.products.first - diagonal_of_FFt
        moments = _block_moments(diagonal_of_M[:, :, None])
        moments -= _block_moments(diagonal_of_FFt[:, :, None])
        moments += _block_moments_of_gram(_blockwise_product(residual, self._A12_times_root))
        return moments

    def free_derivative_arrays(self) -> None:
        """Free the large cached arrays that only the derivatives need."""
        for name in ("_A12_times_root", "_schur_times_root"):
            vars(self).pop(name, None)


def _blockwise_product(blocks: np.ndarray, matrices: np.ndarray) -> np.ndarray:
    """Return `blocks @ matrices` for stacks of matrices, by a quicker way if blocks are 1 by 1."""
    return blocks * matrices if blocks.shape[-1] == 1 else blocks @ matrices


def _block_diagonal_times(blocks: np.ndarray, v: np.ndarray) -> np.ndarray:
    """Return a block-diagonal matrix, given as (levels, width, width), times a vector or matrix."""
    return _blockwise_product(blocks, v.reshape(*blocks.shape[:2], -1)).reshape(v.shape)


def _blockwise_gram(blocks: np.ndarray) -> np.ndarray:
    """Return each matrix of a stack times its transpose."""
    if blocks.shape[1] < 4:  # A call to BLAS for each block would take longer.
        return np.einsum("jar,jbr->jab", blocks, blocks)
    return blocks @ blocks.swapaxes(1, 2)


def _cholesky_diagonals_and_inverses(blocks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the diagonals and the inverses of the lower Cholesky factors of many small matrices.

    `blocks` and the inverses are (levels, width, width). The diagonals are in no fixed shape,
    since only the sum of their logs is needed.

    This is elimination on all blocks at once. A call to LAPACK for each takes five times as long.
    """
    width = blocks.shape[1]
    if width == 1:
        return np.sqrt(blocks), 1 / np.sqrt(blocks)
    augmented = np.concatenate([blocks, np.broadcast_to(np.eye(width), blocks.shape)], axis=2)
    augmented = augmented.transpose(1, 2, 0).copy()
    for row in range(width):
        augmented[row] /= np.sqrt(augmented[row, row])
        augmented[row + 1 :] -= augmented[row, row + 1 : width, None] * augmented[row]
    return augmented[range(width), range(width)], augmented[:, width:].transpose(2, 0, 1).copy()


def _chunk_slices(n_levels: int, numbers_per_level: int) -> list[slice]:
    """Divide the levels into slices that each need at most MAX_CHUNK_NUMBERS, or hold one level."""
    chunk_size = max(1, MAX_CHUNK_NUMBERS // max(numbers_per_level, 1))
    return [slice(start, start + chunk_size) for start in range(0, n_levels, chunk_size)]


def _block_moments(blocks: np.ndarray) -> np.ndarray:
    """Return the products of each two entries of a block, summed over all blocks of a matrix.

    `blocks` is (levels, width, other levels, other width). Entry [a, c, b, d] of the result is the
    sum over i and j of blocks[i, a, j, c] * blocks[i, b, j, d].
    """
    _, height, _, width = blocks.shape
    by_entry = blocks.transpose(1, 3, 0, 2).reshape(height * width, -1)
    return (by_entry @ by_entry.T).reshape(height, width, height, width)


def _block_moments_of_gram(F: np.ndarray) -> np.ndarray:
    """Return `_block_moments` of the product FF', where F is (levels, width, columns).

    They are also those of F'F, in another order, and the smaller of the two products is used.
    """
    n_levels, width, n_columns = F.shape
    if n_columns < n_levels:
        if n_columns == 0:
            return np.zeros((width,) * 4)
        return _block_moments_of_gram(F.T.copy()).swapaxes(1, 2)
    all_rows = F.reshape(n_levels * width, n_columns)
    moments = np.zeros((width,) * 4)
    for chunk in _chunk_slices(n_levels, n_levels * width * width):
        rows = all_rows[chunk.start * width : chunk.stop * width]
        later_rows = all_rows[chunk.stop * width :]
        shape = len(rows) // width, width, -1, width
        moments += _block_moments((rows @ rows.T).reshape(shape))
        if len(later_rows):
            # FF' is symmetric, so the blocks above its diagonal also give those below.
            above = _block_moments((rows @ later_rows.T).reshape(shape))
            moments += above + above.transpose(1, 0, 3, 2)
    return moments
