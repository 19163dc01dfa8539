"""The random effects' model matrix, and its cross-products in blocks.

    Z, W   (n, q), (n, n)   the random effects' model matrix, and the diagonal matrix of weights
    A      (q, q)   the cross-products Z'WZ
    K      (q, q)   the random effects' relative covariance given the data (see `equations`)

The grouping factor with the most effects comes first, so its part of A is block-diagonal, and only
the rest is dense (as in MixedModels.jl). In names, "first" is that factor, with a (width, width)
block for each of its levels. "Rest" is all later columns, of which there are `n_rest`.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from optseg.stats.mixed.covariance import RandomEffectsLayout


class BlockMatrix(NamedTuple):
    """A symmetric matrix such as A in three parts. The first keeps only its diagonal blocks."""

    first: np.ndarray  # (levels, width, width)
    between: np.ndarray  # (levels, width, n_rest)
    rest: np.ndarray  # (n_rest, n_rest)


@dataclass(frozen=True)
class RandomEffectsMatrix:
    """The model matrix Z, which can give its cross-products for any weights."""

    layout: RandomEffectsLayout
    level_codes: list[np.ndarray]  # for each grouping factor, (n,): each observation's level
    factor_columns: list[np.ndarray]  # for each grouping factor, (n, width): its terms' columns

    @cached_property
    def _column_indices(self) -> np.ndarray:
        """Return the columns of Z that each observation fills, as (n, sum of the widths)."""
        layout = self.layout
        factors = zip(layout.factor_rows, layout.factor_widths, self.level_codes, strict=True)
        indices = [
            rows.start + width * codes[:, None] + np.arange(width) for rows, width, codes in factors
        ]
        return np.hstack(indices, dtype=np.int32)

    @cached_property
    def Z(self) -> sparse.csr_array:
        """Return the sparse (n, q) model matrix of the random effects."""
        values = np.hstack(self.factor_columns)
        return _sparse_from_rows(values, self._column_indices, self.layout.n_effects)

    @cached_property
    def Zt(self) -> sparse.csc_array:
        """Return the transpose of Z."""
        return self.Z.T

    @cached_property
    def _block_sizes(self) -> tuple[int, int, int]:
        """Return the first factor's number of effects, its width, and the number of all others."""
        layout = self.layout
        return layout.n_first_effects, layout.factor_widths[0], layout.n_later_effects

    @cached_property
    def _contributions(self) -> sparse.csr_array:
        """Return what each observation (row) adds to each entry of Z'WZ (column) at a weight of 1.

        The entries are those of the blocks `first`, `between` and `rest`, flattened and joined.
        """
        n_first, width, n_rest = self._block_sizes
        # Entry (i, j) is the product of an observation's filled columns i and j.
        i, j = np.indices((self._column_indices.shape[1],) * 2).reshape(2, -1)
        is_stored = (i < width) | (j >= width)
        i, j = i[is_stored], j[is_stored]
        # A row of `first` is `width` long, and one of `between` or `rest` is `n_rest` long.
        entries = self._column_indices[:, i] * np.where(j < width, width, n_rest).astype(np.int32)
        entries += np.where(j < width, j, n_first * width - n_first).astype(np.int32)
        entries += self._column_indices[:, j] * (j >= width)
        values = np.hstack(self.factor_columns)
        n_entries = n_first * width + (n_first + n_rest) * n_rest
        return _sparse_from_rows(values[:, i] * values[:, j], entries, n_entries)

    @cached_property
    def _contributions_transposed(self) -> sparse.csc_array:
        """Return the transpose of `_contributions`, with a row for each entry of Z'WZ."""
        return self._contributions.T

    def cross_products(self, weights: np.ndarray) -> BlockMatrix:
        """Return the blocks of A = Z'WZ, given a weight for each observation."""
        n_first, width, n_rest = self._block_sizes
        entries = self._contributions_transposed @ weights
        dense = entries[n_first * width :].reshape(n_first + n_rest, n_rest)
        first = entries[: n_first * width].reshape(-1, width, width)
        return BlockMatrix(
            first, dense[:n_first].reshape(len(first), width, n_rest), dense[n_first:]
        )

    def prediction_variances(self, conditional_covariance: BlockMatrix) -> np.ndarray:
        """Return the variance of each observation's sum of random effects: the diagonal of ZKZ'."""
        first, between, rest = conditional_covariance
        entries = np.concatenate([first.ravel(), 2 * between.ravel(), rest.ravel()])
        return self._contributions @ entries


def with_fixed_effects(products: BlockMatrix, ZtWX: np.ndarray, XtWX: np.ndarray) -> BlockMatrix:
    """Return the cross-products of the columns [Z X], given those of Z alone in `products`."""
    first, between, rest = products
    n_first = first.shape[0] * first.shape[1]
    first_with_X = ZtWX[:n_first].reshape(*first.shape[:2], -1)
    rest_with_X = ZtWX[n_first:]
    return BlockMatrix(
        first,
        np.concatenate([between, first_with_X], axis=2),
        np.block([[rest, rest_with_X], [rest_with_X.T, XtWX]]),
    )


def _sparse_from_rows(
    values: np.ndarray, column_indices: np.ndarray, n_columns: int
) -> sparse.csr_array:
    """Return the sparse matrix whose row i has `values[i]` in the columns `column_indices[i]`."""
    row_starts = np.arange(0, values.size + 1, values.shape[1], dtype=np.int32)
    return sparse.csr_array(
        (values.ravel(), column_indices.ravel(), row_starts), (len(values), n_columns)
    )
