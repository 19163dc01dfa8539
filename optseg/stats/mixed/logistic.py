"""Logistic and cumulative logit mixed models, by Laplace's approximation.

    X, Z      (n, p), (n, q)   the fixed and random effects' model matrices, for n binary answers
    beta, b   (p,), (q,)       the fixed effects, with any thresholds first; and the random effects
    eta       (n,)             the linear predictor X beta + Z b, in log-odds of a yes
    mu        (n,)             the probability of a yes; the weights W are mu (1 - mu)
    theta     (n_theta,)       the entries of S, the covariance of b
    alpha     (q,)             the vector for which b = S alpha; the paper's u is Lambda' alpha

Working with alpha needs no inverse of S, which may be singular. The penalty |u|^2 is alpha'b, and
at the conditional mode of b, alpha is Z' times the residuals.

An ordinal answer counts as two binary ones (see `binary_answers`).
"""

from dataclasses import replace
from functools import cached_property

import numpy as np

from optseg.stats.mixed.binary_answers import (
    HALVING_STEP_SHARES,
    BinaryAnswers,
    BinaryFit,
    fit_without_random_effects,
)
from optseg.stats.mixed.cross_products import RandomEffectsMatrix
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

MIN_GAIN_TOWARDS_MODE = 1e-13  # The mode of b is reached when a step promises less deviance.
MAX_SD_LOGITS = 30  # Beyond this, the random effects alone predict the answers perfectly.
FINITE_DIFFERENCE_SES = 1e-4  # the length of a finite difference, in standard errors
MIN_ANSWERS_FOR_PARTIAL_HESSIAN = 2000
# The share of a variance that may rest on the search's approximate Hessian.
MAX_APPROXIMATED_SHARE = 0.02


class LaplacePoint:
    """Laplace's approximation of the deviance, and its derivatives, at one theta and beta.

    The deviance is infinite if the thresholds are out of order, or if the conditional mode of the
    random effects is not found.
    """

    system: PenalisedSystem
    fit: BinaryFit
    alpha: np.ndarray

    def __init__(
        self,
        answers: BinaryAnswers,
        random_matrix: RandomEffectsMatrix,
        parameters: np.ndarray,
        previous: "LaplacePoint | None",
        is_near_previous: bool = False,
    ) -> None:
        """Find the conditional mode of b at `parameters` (theta, then beta), and the deviance.

        The search for the mode starts from that of the `previous` point, if there is one. If that
        point is very near, its factored equations are used too.
        """
        self.answers = answers
        self.random_matrix = random_matrix
        self.layout = layout = random_matrix.layout
        self.parameters = parameters
        self.theta, beta = parameters[: layout.n_theta], parameters[layout.n_theta :]
        self._gaps = answers.gap_deviance(beta)
        self.deviance = np.inf
        if np.isinf(self._gaps.deviance):
            return
        self._X_beta = answers.X @ beta
        self._factor_covariances = layout.factor_covariances(self.theta)
        if previous is None:
            self._set_random_effects(np.zeros(layout.n_effects))
            self._factor_system()
        elif is_near_previous:
            self.system = previous.system
            self._set_random_effects(previous.alpha)
        else:  # Start at the mode that the previous weights give.
            self.system = PenalisedSystem(previous.system.products, layout, self.theta)
            old_fit = previous.fit
            working_response = old_fit.weights * (old_fit.eta - self._X_beta) + old_fit.residuals
            self._set_random_effects(self.system.residual(random_matrix.Zt @ working_response))
        if self._move_to_mode():
            log_determinant = self.system.log_determinant
            self.deviance = self._penalised_deviance + log_determinant + self._gaps.deviance

    def _set_random_effects(self, alpha: np.ndarray) -> None:
        """Set the random effects to b = S alpha, and update the fit and the penalised deviance."""
        b = self.layout.covariance_times(self._factor_covariances, alpha)
        self.fit = BinaryFit(self.answers.signs, self._X_beta + self.random_matrix.Z @ b)
        self.alpha = alpha
        self._penalised_deviance = self.fit.deviance + alpha @ b

    def _factor_system(self) -> None:
        """Factor the penalised equations anew, with the weights of the current fit."""
        products = self.random_matrix.cross_products(self.fit.weights)
        self.system = PenalisedSystem(products, self.layout, self.theta)

    def _move_to_mode(self) -> bool:
        """Move the random effects to their conditional mode, and return whether that succeeded.

        This is Newton's method (lme4's PIRLS), but it keeps the factored equations for as long as
        they serve. At the mode they are always factored with the final weights.
        """
        previous_gain = np.inf
        has_current_weights = False
        score = self.random_matrix.Zt @ self.fit.residuals - self.alpha
        for _ in range(200):
            b_step = self.system.solve(score)
            gain = score @ b_step
            if gain < MIN_GAIN_TOWARDS_MODE and has_current_weights:
                return True
            is_slow = gain > previous_gain / 300
            is_nearly_done = gain < MIN_GAIN_TOWARDS_MODE or gain**2 < previous_gain * 1e-16
            if not has_current_weights and (is_slow or is_nearly_done):
                self._factor_system()
                has_current_weights = True
                continue
            self._step_downhill(score - self.system.cross_products_times(b_step))
            score = self.random_matrix.Zt @ self.fit.residuals - self.alpha
            previous_gain = gain
            has_current_weights = False
        return False

    def _step_downhill(self, alpha_step: np.ndarray) -> None:
        """Add a step to alpha, halving that step until the penalised deviance does not rise."""
        alpha_before = self.alpha
        deviance_before = self._penalised_deviance
        for share in HALVING_STEP_SHARES:
            self._set_random_effects(alpha_before + share * alpha_step)
            if self._penalised_deviance <= deviance_before + 1e-8:
                break

    @cached_property
    def _effect_derivatives(self) -> np.ndarray:
        """Return the derivatives of b = S alpha in theta if alpha stayed, as (q, n_theta)."""
        return self.layout.product_derivatives(self.alpha)

    @cached_property
    def gradient(self) -> np.ndarray:
        """Return the exact gradient of the Laplace deviance, in theta and then in beta."""
        fit, system = self.fit, self.system
        Z, Zt = self.random_matrix.Z, self.random_matrix.Zt
        # The log determinant depends on the weights, those on eta, and eta on the mode, which
        # moves with the parameters. The three lines follow that chain.
        eta_gradient = fit.weights * self.answers.signs * (fit.p_opposite - fit.p_answer)
        eta_gradient *= self.random_matrix.prediction_variances(system.conditional_covariance())
        eta_gradient -= fit.weights * (Z @ system.solve(Zt @ eta_gradient))
        through_effects = (Zt @ eta_gradient - self.alpha) @ self._effect_derivatives
        theta_gradient = system.log_determinant_gradient() + through_effects
        beta_gradient = (eta_gradient - 2 * fit.residuals) @ self.answers.X + self._gaps.gradient
        return np.concatenate([theta_gradient, beta_gradient])

    @cached_property
    def information(self) -> np.ndarray:
        """Return the information matrix of theta, which is approximate in a rough fit."""
        if self.answers.is_rough:
            return self.system.rough_information()
        return self.system.information()

    @cached_property
    def hessian(self) -> np.ndarray:
        """Return the Hessian in theta and beta, as if the determinant's weights were constant."""
        X, n_theta = self.answers.X, self.layout.n_theta
        WX = X * self.fit.weights[:, None]
        # This is Z'W times the derivative of eta in each parameter.
        products = np.hstack(
            [self.system.cross_products_times(self._effect_derivatives), self.random_matrix.Zt @ WX]
        )
        hessian = -2 * products.T @ self.system.solve(products)
        hessian[:n_theta] += 2 * self._effect_derivatives.T @ products
        hessian[n_theta:, :n_theta] = hessian[:n_theta, n_theta:].T
        hessian[:n_theta, :n_theta] -= self.information
        hessian[n_theta:, n_theta:] += 2 * X.T @ WX + self._gaps.hessian
        return hessian

    def scoring_step(self) -> np.ndarray:
        """Return a step of Fisher scoring in theta, followed by a separate Newton step in beta."""
        n_theta = self.layout.n_theta
        theta_part = pseudo_inverse(self.information) @ self.gradient[:n_theta]
        beta_part = pseudo_inverse(self.hessian[n_theta:, n_theta:]) @ self.gradient[n_theta:]
        return -np.concatenate([theta_part, beta_part])


def fit_laplace(
    answers: BinaryAnswers,
    random_matrix: RandomEffectsMatrix,
    initial_beta: np.ndarray,
    start: StartingValues | None,
) -> Solution:
    """Fit a logistic mixed model by Laplace's approximation, from `start` if there is one.

    In `initial_beta`, any thresholds must be in order. Raise NoFiniteOptimum if the fixed effects
    predict the answers perfectly.
    """
    layout = random_matrix.layout
    n_theta = layout.n_theta
    regression_beta = fit_without_random_effects(answers, initial_beta)
    answers = replace(answers, is_rough=start is not None and start.is_rough)

    def evaluate(parameters: np.ndarray, previous: LaplacePoint | None) -> LaplacePoint:
        """Return the Laplace deviance at these parameters, working on from the previous point."""
        return LaplacePoint(answers, random_matrix, parameters, previous)

    if start is None:
        first = evaluate(np.r_[0.2 * layout.identity_theta(), regression_beta], None)
        optimum = minimise(evaluate, first, layout, len(answers.signs), is_hessian_exact=False)
    else:
        first = evaluate(np.r_[start.theta, start.beta], None)
        optimum = minimise_nearby(
            evaluate, first, layout, is_hessian_exact=False, is_rough=start.is_rough
        )
    point = optimum.point
    theta, beta = optimum.parameters[:n_theta], optimum.parameters[n_theta:]

    covariance = None if answers.is_rough else _beta_covariance_from_partial_hessian(optimum)
    if covariance is None:
        if not answers.is_rough:
            optimum = replace(optimum, hessian=_measure_hessian(optimum))
        covariance = 2 * pseudo_inverse(optimum.hessian)[n_theta:, n_theta:]
    is_bounded = (
        optimum.coordinates.largest_sd < MAX_SD_LOGITS and np.linalg.eigvalsh(covariance)[0] > 0
    )
    return Solution(
        estimates=beta,
        covariance=covariance,
        theta=theta,
        deviance=point.deviance,
        converged=optimum.converged and bool(is_bounded),
        linear_predictor=point.fit.eta,
        deviance_at=lambda other_theta: evaluate(np.r_[other_theta, beta], point).deviance,
        linearised=LinearisedModel(
            products=point.system.products,
            layout=layout,
            theta=point.theta,
            Z=random_matrix.Z,
            X=answers.X,
            weights=point.fit.weights,
            weighted_residuals=point.fit.residuals,
            trial_indices=answers.trial_indices,
        ),
        covariance_derivatives=_beta_covariance_derivatives(optimum, covariance),
        variance_parameter_covariance=2 * pseudo_inverse(optimum.hessian)[:n_theta, :n_theta],
    )


def _beta_covariance_derivatives(
    optimum: Optimum[LaplacePoint], covariance: np.ndarray
) -> np.ndarray:
    """Return the derivatives of the fixed effects' covariance in the search's coordinates of theta.

    They are (n_theta, p, p), and serve Satterthwaite's df. The model counts as a linear one with
    the weights that it has at its optimum.
    """
    point = optimum.point
    n_theta = point.layout.n_theta
    ZtWX = point.random_matrix.Zt @ (point.answers.X * point.fit.weights[:, None])
    derivatives = point.layout.quadratic_form_derivatives(point.system.residual(ZtWX) @ covariance)
    derivatives = optimum.coordinates.jacobian[:n_theta, :n_theta].T @ derivatives
    return derivatives.reshape(n_theta, *covariance.shape)


def _beta_covariance_from_partial_hessian(optimum: Optimum[LaplacePoint]) -> np.ndarray | None:
    """Return the fixed effects' covariance by a shortcut, or None if that cannot be trusted.

    As in glmer, the covariance comes from the Hessian in all parameters. That is measured only in
    the directions that matter to the fixed effects, and the rest is taken from the search's
    approximation. The error of this is of the third order. The result is None if the approximation
    turns out to be poor, and also for few answers, where that is hard to tell.
    """
    if len(optimum.point.answers.signs) < MIN_ANSWERS_FOR_PARTIAL_HESSIAN:
        return None
    n_theta = optimum.point.layout.n_theta
    approximate = 2 * pseudo_inverse(optimum.hessian)  # the covariance of all parameters
    approximate_of_beta = approximate[n_theta:, n_theta:]
    is_saddle = np.linalg.eigvalsh(optimum.hessian)[0] < -1e-6
    if is_saddle or np.linalg.eigvalsh(approximate_of_beta)[0] <= 0:
        return None

    directions = approximate[:, n_theta:] @ np.linalg.cholesky(np.linalg.inv(approximate_of_beta))
    measured_products = _true_hessian_times(optimum, directions) / 2
    # This would be the identity matrix if the approximation were exact.
    curvatures = directions.T @ measured_products
    curvatures = (curvatures + curvatures.T) / 2
    if np.abs(np.linalg.eigvalsh(curvatures) - 1).max() > 10 * MAX_APPROXIMATED_SHARE:
        return None

    direction_weights = np.linalg.solve(curvatures, directions[n_theta:].T)
    unmeasured = np.eye(len(approximate))[:, n_theta:] - measured_products @ direction_weights
    measured_part = directions[n_theta:] @ direction_weights
    approximated_part = unmeasured.T @ approximate @ unmeasured
    if np.trace(np.linalg.solve(measured_part, approximated_part)) > MAX_APPROXIMATED_SHARE:
        return None
    return measured_part + approximated_part


def _measure_hessian(optimum: Optimum[LaplacePoint]) -> np.ndarray:
    """Return the deviance's whole Hessian in the search's coordinates, by finite differences."""
    step_lengths = 1 / np.sqrt(np.maximum(np.abs(optimum.hessian.diagonal()), 1))
    hessian = _true_hessian_times(optimum, np.diag(step_lengths)) / step_lengths
    return (hessian + hessian.T) / 2


def _true_hessian_times(optimum: Optimum[LaplacePoint], directions: np.ndarray) -> np.ndarray:
    """Return the deviance's true Hessian times each column of `directions`.

    Each product is measured by how the gradient changes over a short step in that direction. All
    is in the search's coordinates.
    """
    point, coordinates = optimum.point, optimum.coordinates
    gradient = coordinates.jacobian.T @ point.gradient
    no_hessian = np.zeros_like(optimum.hessian)
    products = coordinates.convert_hessian(point.gradient, no_hessian) @ directions
    for column, direction in enumerate(directions.T):
        parameters = coordinates.parameters_after(FINITE_DIFFERENCE_SES * direction)
        nearby = LaplacePoint(
            point.answers, point.random_matrix, parameters, point, is_near_previous=True
        )
        gradient_change = coordinates.jacobian.T @ nearby.gradient - gradient
        products[:, column] += gradient_change / FINITE_DIFFERENCE_SES
    return products
