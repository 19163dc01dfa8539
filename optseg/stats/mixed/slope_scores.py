"""What a random slope would add to a fitted model, without fitting that slope.

These are the scores of a test that a variance is zero. A logistic model counts as a linear one
with the weights that it has at its optimum.

    X, Z   (n, p), (n, q)   the fixed and random effects' model matrices
    W      (n, n)           the diagonal matrix of weights
    theta  (n_theta,)       the random effects' relative covariances
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from optseg.stats.mixed.covariance import RandomEffectsLayout
from optseg.stats.mixed.cross_products import BlockMatrix, with_fixed_effects
from optseg.stats.mixed.equations import PenalisedSystem


class SlopeScores(NamedTuple):
    """The evidence that each participant or item has a slope of its own."""

    sums: np.ndarray  # (levels,): the residuals times the slope's column, summed within the level
    variances: np.ndarray  # (levels,): the variance of each sum if the slopes do not vary


class SlopeEstimate(NamedTuple):
    """What adding random slopes to a model is expected to give."""

    variance: float  # of the slopes, relative to the residual variance
    gain: float  # the fall in deviance


@dataclass(frozen=True)
class LinearisedModel:
    """A fitted model as a weighted linear one, whose residual variance is 1."""

    products: BlockMatrix  # Z'WZ, without the fixed effects
    layout: RandomEffectsLayout
    theta: np.ndarray
    Z: sparse.csr_array
    X: np.ndarray
    weights: np.ndarray
    weighted_residuals: np.ndarray
    trial_indices: np.ndarray  # the trial that each row stands for, since an ordinal one has two

    @cached_property
    def _system(self) -> PenalisedSystem:
        """Return the factored equations of the random and the fixed effects together."""
        WX = self.X * self.weights[:, None]
        products = with_fixed_effects(self.products, self.Z.T @ WX, self.X.T @ WX)
        return PenalisedSystem(products, self.layout, self.theta)

    def scores(self, level_codes: np.ndarray, column: np.ndarray) -> SlopeScores:
        """Return each participant's or item's evidence for a random slope on a predictor.

        Both arguments have an entry for each trial: the number of its participant or item, counted
        from 0, and its value of the predictor.
        """
        level_codes, column = level_codes[self.trial_indices], column[self.trial_indices]
        row_starts = np.arange(len(level_codes) + 1)
        weighted_slopes = sparse.csr_array((self.weights * column, level_codes, row_starts))
        products_with_model = sparse.vstack(
            [self.Z.T @ weighted_slopes, sparse.csr_array(self.X.T @ weighted_slopes)]
        )
        explained_squares = self._system.quadratic_forms(sparse.csr_array(products_with_model))
        total_squares = np.bincount(level_codes, self.weights * column**2)
        return SlopeScores(
            sums=np.bincount(level_codes, self.weighted_residuals * column),
            variances=(total_squares - explained_squares).clip(0),
        )


def estimate_slope_gain(scores: list[SlopeScores]) -> SlopeEstimate:
    """Return the best variance for some new random slopes to share, and the deviance that it saves.

    The variance is chosen from a grid, with the rest of the model held as it is. Both numbers are 0
    if the model already accounts for the slopes' columns.
    """
    sums, variances = np.hstack(scores)
    if not variances.mean() > 1e-9:
        return SlopeEstimate(0.0, 0.0)
    candidates = np.geomspace(0.01, 1e4, 120) / variances.mean()
    inflation = 1 + candidates[:, None] * variances
    gains = (candidates[:, None] * sums**2 / inflation - np.log(inflation)).sum(axis=1)
    return SlopeEstimate(float(candidates[gains.argmax()]), float(gains.max()))
