"""Linear mixed models by restricted maximum likelihood (Bates, Mächler, Bolker & Walker, 2015).

    y, X, Z   (n,), (n, p), (n, q)   the response, and the fixed and random effects' model matrices
    beta, b   (p,), (q,)             the fixed and the random effects
    theta     (n_theta,)             the random effects' covariances, relative to sigma^2
    pwrss                            the penalised residual sum of squares, the paper's r^2(theta)

The residual variance, sigma^2, is profiled out. The observations are summed up once, so the time
that a step of the search takes does not depend on their number.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from optseg.stats.mixed.covariance import RandomEffectsLayout
from optseg.stats.mixed.cross_products import BlockMatrix, RandomEffectsMatrix, with_fixed_effects
from optseg.stats.mixed.equations import PenalisedSystem
from optseg.stats.mixed.search import (
    Optimum,
    StartingValues,
    minimise,
    minimise_nearby,
    pseudo_inverse,
)
from optseg.stats.mixed.slope_scores import LinearisedModel
from optseg.stats.mixed.solution import Solution


@dataclass(frozen=True)
class SufficientStatistics:
    """All that the REML criterion needs to know about the observations."""

    layout: RandomEffectsLayout
    products: BlockMatrix  # of the columns [Z X]
    response_products: np.ndarray  # (q + p,): [Z X]'y
    response_sum_of_squares: float  # y'y
    residual_df: int  # n - p
    is_rough: bool = False  # whether to approximate the second derivatives


class RemlPoint:
    """The profiled REML criterion (`deviance`) and its derivatives, at one value of theta.

    `coefficients` has the conditional modes of b, followed by the estimates of beta.
    """

    def __init__(self, sums: SufficientStatistics, theta: np.ndarray) -> None:
        """Solve the penalised least-squares problem at `theta`, and work out the criterion."""
        self.sums = sums
        self.parameters = theta
        self.system = PenalisedSystem(sums.products, sums.layout, theta)
        self.coefficients = self.system.solve(sums.response_products)
        self.pwrss = sums.response_sum_of_squares - sums.response_products @ self.coefficients
        self.residual_variance = self.pwrss / sums.residual_df
        if self.residual_variance > 0:
            lack_of_fit = sums.residual_df * (1 + np.log(2 * np.pi * self.residual_variance))
        else:
            lack_of_fit = np.inf
        self.deviance = self.system.log_determinant + lack_of_fit

    @cached_property
    def _residual_products(self) -> np.ndarray:
        """Return the product of each column of [Z X] with the residuals, as (q + p,)."""
        return self.sums.response_products - self.system.cross_products_times(self.coefficients)

    @cached_property
    def _effect_derivatives(self) -> np.ndarray:
        """Return the derivatives of b in theta if the residuals stayed, as (q + p, n_theta)."""
        return self.sums.layout.product_derivatives(self._residual_products)

    @cached_property
    def log_pwrss_decline(self) -> np.ndarray:
        """Return how fast the log of the residual variance falls with each entry of theta."""
        return self._residual_products @ self._effect_derivatives / self.pwrss

    @cached_property
    def _log_determinant_gradient(self) -> np.ndarray:
        """Return the gradient in theta of the criterion's log determinant."""
        return self.system.log_determinant_gradient()

    @cached_property
    def gradient(self) -> np.ndarray:
        """Return the REML criterion's gradient in theta."""
        return self._log_determinant_gradient - self.sums.residual_df * self.log_pwrss_decline

    @cached_property
    def information(self) -> np.ndarray:
        """Return the information matrix of theta, which is approximate in a rough fit."""
        if self.sums.is_rough:
            return self.system.rough_information()
        return self.system.information()

    @cached_property
    def hessian(self) -> np.ndarray:
        """Return the REML criterion's Hessian in theta."""
        derivatives, decline = self._effect_derivatives, self.log_pwrss_decline
        products = self.system.cross_products_times(derivatives)
        half_pwrss_hessian = derivatives.T @ products - products.T @ self.system.solve(products)
        profiling_term = self.sums.residual_df * np.outer(decline, decline)
        return 2 * half_pwrss_hessian / self.residual_variance - profiling_term - self.information

    def scoring_step(self) -> np.ndarray:
        """Return the step of Fisher scoring in theta, which may lead to negative variances."""
        gradient_per_df = self._log_determinant_gradient / self.sums.residual_df
        profiling_term = np.outer(gradient_per_df, self._log_determinant_gradient)
        step = -pseudo_inverse(self.information - profiling_term) @ self.gradient
        # The residual variance, to which theta is relative, changes with the step.
        return step / max(1 - gradient_per_df @ step, 0.01)


def minimise_reml(sums: SufficientStatistics) -> Optimum[RemlPoint]:
    """Find the theta that minimises the REML criterion, starting from relative variances of 0.1."""
    start = RemlPoint(sums, 0.1 * sums.layout.identity_theta())
    return minimise(lambda theta, _: RemlPoint(sums, theta), start, sums.layout, sums.residual_df)


def fit_reml(
    y: np.ndarray, X: np.ndarray, random_matrix: RandomEffectsMatrix, start: StartingValues | None
) -> Solution:
    """Fit a linear mixed model by REML, from `start` if there is one.

    The columns of X must be orthogonal, with a mean square of 1.
    """
    n, p = X.shape
    layout = random_matrix.layout
    q = layout.n_effects
    # The ordinary least-squares fit is taken out first, so that a large mean costs no digits.
    ols_beta = X.T @ y / n
    ols_residuals = y - X @ ols_beta
    weights = np.ones(n)
    ZtZ = random_matrix.cross_products(weights)
    sums = SufficientStatistics(
        layout,
        with_fixed_effects(ZtZ, random_matrix.Zt @ X, n * np.eye(p)),
        response_products=np.concatenate([random_matrix.Zt @ ols_residuals, np.zeros(p)]),
        response_sum_of_squares=ols_residuals @ ols_residuals,
        residual_df=n - p,
        is_rough=start is not None and start.is_rough,
    )
    if start is None:
        optimum = minimise_reml(sums)
    else:
        optimum = minimise_nearby(
            lambda theta, _: RemlPoint(sums, theta),
            RemlPoint(sums, start.theta),
            layout,
            is_hessian_exact=True,
            is_rough=start.is_rough,
        )
    point = optimum.point

    beta = ols_beta + point.coefficients[q:]
    eta = X @ beta + random_matrix.Z @ point.coefficients[:q]
    # Where the model predicts y perfectly, rounding can leave a variance of 0 or just below.
    sigma = np.sqrt(abs(point.residual_variance)) if point.residual_variance != 0 else 1.0
    scaled_residuals = (y - eta) / sigma
    covariance, covariance_derivatives = _beta_covariance_and_derivatives(optimum, p)
    # The last variance parameter is the log of the residual variance.
    parameter_covariance = np.diag(np.full(len(covariance_derivatives), 2 / (n - p)))
    parameter_covariance[:-1, :-1] = 2 * pseudo_inverse(optimum.hessian)
    return Solution(
        estimates=beta,
        covariance=covariance,
        theta=optimum.parameters,
        deviance=point.deviance,
        converged=optimum.converged,
        linear_predictor=eta,
        deviance_at=lambda theta: RemlPoint(sums, theta).deviance,
        linearised=LinearisedModel(
            products=ZtZ,
            layout=layout,
            theta=point.parameters,
            Z=random_matrix.Z,
            X=X,
            weights=weights,
            weighted_residuals=scaled_residuals,
            trial_indices=np.arange(n),
        ),
        covariance_derivatives=covariance_derivatives,
        variance_parameter_covariance=parameter_covariance,
        residual_variance=point.residual_variance,
    )


def _beta_covariance_and_derivatives(
    optimum: Optimum[RemlPoint], p: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return the (p, p) covariance of beta, and its derivatives for Satterthwaite's df.

    The derivatives are (n_theta + 1, p, p): in the search's coordinates of theta, and last in the
    log of the residual variance.
    """
    point = optimum.point
    layout = point.sums.layout
    q = layout.n_effects
    beta_columns = point.system.solve(np.eye(q + p, p, -q))
    covariance = point.residual_variance * beta_columns[q:]
    products = point.system.cross_products_times(beta_columns)
    derivatives = point.residual_variance * layout.quadratic_form_derivatives(products)
    derivatives -= np.outer(point.log_pwrss_decline, covariance)
    derivatives = np.vstack([optimum.coordinates.jacobian.T @ derivatives, covariance.ravel()])
    return covariance, derivatives.reshape(len(derivatives), p, p)
