"""How the covariance parameters, theta, make up the covariance of the random effects.

    S       (q, q)  the relative covariance of all q random effects, Lambda Lambda'
    theta           the lower triangle of each term's relative covariance matrix, row by row

A term is one (... | factor) of a formula, and its width is its number of columns. A grouping
factor's width is the sum of its terms' widths. S is block-diagonal: it repeats a factor's
(width, width) matrix for each of that factor's levels. A vector of random effects is ordered by
factor, then by level, then by column.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import accumulate, pairwise

import numpy as np


def _consecutive_slices(sizes: list[int]) -> list[slice]:
    """Return slices of these sizes that follow each other from 0: [2, 3] gives 0:2 and 2:5."""
    return [slice(start, stop) for start, stop in pairwise([0, *accumulate(sizes)])]


@cache
def _lower_indices(width: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the row and column indices of a square matrix's lower triangle, with the diagonal."""
    return np.tril_indices(width)


def symmetric_matrix(lower_triangle: np.ndarray, width: int) -> np.ndarray:
    """Return the symmetric (width, width) matrix with this lower triangle, given row by row."""
    matrix = np.empty((width, width))
    rows, columns = _lower_indices(width)
    matrix[rows, columns] = matrix[columns, rows] = lower_triangle
    return matrix


def _principal_axes(covariance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the SDs along a covariance matrix's principal axes, largest first, and the axes.

    Each axis is a column. A negative eigenvalue gives an SD of 0.
    """
    if len(covariance) > 1:
        variances, axes = np.linalg.eigh(covariance)
    else:
        variances, axes = covariance[0], np.ones((1, 1))
    return np.sqrt(np.maximum(variances[::-1], 0)), axes[:, ::-1]


@dataclass(frozen=True)
class RandomEffectsLayout:
    """The sizes of a model's random effects, and so the place of each in theta and in b.

    (1 + x | person) + (1 | item), with 30 people and 20 items, has `n_levels` [30, 20] and
    `term_widths` [[2], [1]].
    """

    n_levels: list[int]  # for each grouping factor
    term_widths: list[list[int]]  # for each grouping factor, the widths of its terms

    @cached_property
    def factor_widths(self) -> list[int]:
        """Return, for each grouping factor, how many random effects one of its levels has."""
        return [sum(widths) for widths in self.term_widths]

    @cached_property
    def factor_rows(self) -> list[slice]:
        """Return each grouping factor's slice of the vector of all random effects."""
        sizes = zip(self.n_levels, self.factor_widths, strict=True)
        return _consecutive_slices([n_levels * width for n_levels, width in sizes])

    @cached_property
    def n_effects(self) -> int:
        """Return q, the number of random effects of all levels of all grouping factors."""
        return self.factor_rows[-1].stop

    @property
    def n_first_effects(self) -> int:
        """Return the number of random effects of the first grouping factor, which has the most."""
        return self.factor_rows[0].stop

    @property
    def n_later_effects(self) -> int:
        """Return the number of random effects of all grouping factors but the first."""
        return self.n_effects - self.n_first_effects

    @cached_property
    def _basis_matrices(self) -> list[np.ndarray]:
        """Return, for each factor, the derivatives of its covariance matrix in its parameters.

        Each array is (the factor's parameters, width * width), and holds only 0 and 1.
        """
        bases = []
        for term_widths, width in zip(self.term_widths, self.factor_widths, strict=True):
            indices_by_term = [
                np.add(_lower_indices(term.stop - term.start), term.start)
                for term in _consecutive_slices(term_widths)
            ]
            rows, columns = np.hstack(indices_by_term)
            parameters = range(len(rows))
            basis = np.zeros((len(rows), width, width))
            basis[parameters, rows, columns] = basis[parameters, columns, rows] = 1
            bases.append(basis.reshape(len(basis), -1))
        return bases

    @cached_property
    def _factor_slices(self) -> list[slice]:
        """Return each grouping factor's slice of theta."""
        return _consecutive_slices([len(basis) for basis in self._basis_matrices])

    @cached_property
    def n_theta(self) -> int:
        """Return the number of covariance parameters, which is the length of theta."""
        return self._factor_slices[-1].stop

    @cached_property
    def term_slices_and_widths(self) -> list[tuple[slice, int]]:
        """Return, for each random term, its slice of theta and its number of columns."""
        widths = [width for factor in self.term_widths for width in factor]
        slices = _consecutive_slices([width * (width + 1) // 2 for width in widths])
        return list(zip(slices, widths, strict=True))

    def identity_theta(self) -> np.ndarray:
        """Return the theta in which every variance is 1 and every covariance is 0."""
        is_variance = [np.equal(*_lower_indices(width)) for _, width in self.term_slices_and_widths]
        return np.concatenate(is_variance).astype(float)

    def term_covariances(self, theta: np.ndarray) -> list[np.ndarray]:
        """Return each random term's relative covariance matrix."""
        return [symmetric_matrix(theta[term], width) for term, width in self.term_slices_and_widths]

    def factor_covariances(self, theta: np.ndarray) -> list[np.ndarray]:
        """Return each grouping factor's relative covariance matrix, with a block for each term."""
        factors = zip(self._factor_slices, self._basis_matrices, self.factor_widths, strict=True)
        return [(theta[factor] @ basis).reshape(width, width) for factor, basis, width in factors]

    def lambda_blocks(self, theta: np.ndarray) -> list[np.ndarray]:
        """Return each grouping factor's block of Lambda, a square root of its covariance matrix.

        The roots are made from the principal axes, so they are not triangular and may be singular.
        """
        return [axes * sds for sds, axes in map(_principal_axes, self.factor_covariances(theta))]

    def with_min_variances(self, parameters: np.ndarray, floors: np.ndarray) -> np.ndarray:
        """Return the nearest parameters in which no principal variance is below its term's floor.

        `floors` has a number for each entry of theta, and a term's smallest one counts. Any
        parameters after theta are left as they are.
        """
        parameters = parameters.copy()
        terms = zip(self.term_slices_and_widths, self.term_covariances(parameters), strict=True)
        for (term, width), covariance in terms:
            sds, axes = _principal_axes(covariance)
            variances = np.maximum(sds**2, floors[term].min())
            parameters[term] = (axes * variances @ axes.T)[_lower_indices(width)]
        return parameters

    def split_by_factor(self, array: np.ndarray) -> Iterator[np.ndarray]:
        """Yield each grouping factor's rows of a (q, ...) array, as (levels, width, ...)."""
        factors = zip(self.factor_rows, self.n_levels, self.factor_widths, strict=True)
        for rows, n_levels, width in factors:
            yield array[rows].reshape(n_levels, width, *array.shape[1:])

    def covariance_times(self, factor_covariances: list[np.ndarray], v: np.ndarray) -> np.ndarray:
        """Return S v, the product of the random effects' relative covariance and a (q,) vector."""
        factors = zip(self.split_by_factor(v), factor_covariances, strict=True)
        return np.concatenate([(part @ covariance).ravel() for part, covariance in factors])

    def product_derivatives(self, v: np.ndarray) -> np.ndarray:
        """Return the derivatives of the product S v in theta, as (len(v), n_theta).

        Entries of `v` after the random effects get derivatives of 0.
        """
        derivatives = np.zeros((len(v), self.n_theta))
        for part, rows, factor, basis in zip(
            self.split_by_factor(v),
            self.factor_rows,
            self._factor_slices,
            self._basis_matrices,
            strict=True,
        ):
            by_level = part @ basis.T.reshape(part.shape[1], -1)
            derivatives[rows, factor] = by_level.reshape(-1, len(basis))
        return derivatives

    def theta_gradient(self, factor_gradients: list[np.ndarray]) -> np.ndarray:
        """Turn gradients in each factor's whole covariance matrix into one gradient in theta.

        Each of `factor_gradients` is (width, width, ...), and the result is (n_theta, ...).
        """
        factors = zip(self._basis_matrices, factor_gradients, strict=True)
        return np.concatenate(
            [basis @ gradient.reshape(-1, *gradient.shape[2:]) for basis, gradient in factors]
        )

    def quadratic_form_derivatives(self, matrix: np.ndarray) -> np.ndarray:
        """Return the derivatives of matrix' S matrix in theta, as (n_theta, p * p).

        `matrix` has p columns, and starts with a row for each random effect.
        """
        p = matrix.shape[1]
        factor_gradients = []
        for part in self.split_by_factor(matrix):
            width = part.shape[1]
            by_level = part.reshape(len(part), -1)
            products = (by_level.T @ by_level).reshape(width, p, width, p)
            factor_gradients.append(products.swapaxes(1, 2).reshape(width, width, p * p))
        return self.theta_gradient(factor_gradients)

    def theta_hessian(self, moments_by_pair: dict[tuple[int, int], np.ndarray]) -> np.ndarray:
        """Turn second derivatives in the factors' whole covariance matrices into a theta Hessian.

        For the factors numbered g and h, with g <= h, `moments_by_pair[g, h]` is (width of g,
        width of h, width of g, width of h). A pair that is absent counts as 0.
        """
        hessian = np.zeros((self.n_theta, self.n_theta))
        for (g, h), moments in moments_by_pair.items():
            basis_g, basis_h = self._basis_matrices[g], self._basis_matrices[h]
            block = basis_g @ moments.swapaxes(1, 2).reshape(basis_g.shape[1], -1) @ basis_h.T
            hessian[self._factor_slices[g], self._factor_slices[h]] = block
            hessian[self._factor_slices[h], self._factor_slices[g]] = block.T
        return hessian


class CholeskyCoordinates:
    """Coordinates around some parameters, in which every step gives valid covariances.

    A step changes the Cholesky factor of each term, on that term's principal axes. There a variance
    of zero is an ordinary minimum and no boundary, so a singular fit converges as fast as others.
    Any parameters after theta, such as beta, are their own coordinates.

    `jacobian` has the derivatives of the parameters (rows) in the coordinates (columns).
    """

    def __init__(self, layout: RandomEffectsLayout, parameters: np.ndarray) -> None:
        """Set up the coordinates whose origin is at `parameters`, and work out their Jacobian."""
        self._origin = parameters
        sds_and_axes = list(map(_principal_axes, layout.term_covariances(parameters)))
        self._terms = list(zip(layout.term_slices_and_widths, sds_and_axes, strict=True))
        self.largest_sd = max(sds[0] for sds, _ in sds_and_axes)
        self.jacobian = np.eye(len(parameters))
        for (term, width), (sds, axes) in self._terms:
            rows, columns = _lower_indices(width)
            row_axes, column_axes = axes[rows], axes[columns]
            axis_products = (
                row_axes[:, rows] * column_axes[:, columns]
                + row_axes[:, columns] * column_axes[:, rows]
            )
            self.jacobian[term, term] = axis_products * sds[columns]

    def parameters_after(self, step: np.ndarray) -> np.ndarray:
        """Return the model's parameters after a step from the origin of these coordinates."""
        parameters = self._origin + step
        for (term, width), (sds, axes) in self._terms:
            cholesky = np.diag(sds)
            cholesky[_lower_indices(width)] += step[term]
            root = axes @ cholesky
            parameters[term] = (root @ root.T)[_lower_indices(width)]
        return parameters

    def convert_hessian(self, gradient: np.ndarray, hessian: np.ndarray) -> np.ndarray:
        """Return the Hessian in these coordinates, from both derivatives in the parameters."""
        converted = self.jacobian.T @ hessian @ self.jacobian
        # theta is quadratic in the coordinates, so the chain rule adds a part from the gradient.
        for (term, width), (_, axes) in self._terms:
            rows, columns = _lower_indices(width)
            gradient_matrix = symmetric_matrix(gradient[term] * (1 + (rows == columns)), width)
            rotated = axes.T @ gradient_matrix @ axes
            converted[term, term] += rotated[rows[:, None], rows] * (columns[:, None] == columns)
        return converted
