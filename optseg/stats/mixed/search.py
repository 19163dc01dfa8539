"""Newton's method for the covariance parameters, and with them any other parameters.

`parameters` is theta in a linear model, and theta followed by beta in a logistic one. A gradient
has the same length, and a Hessian is square. A "gain" is a fall in the deviance.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

import numpy as np

from optseg.stats.mixed.covariance import CholeskyCoordinates, RandomEffectsLayout
from optseg.stats.mixed.equations import PenalisedSystem

MAX_STEPS = 200
# With fewer observations for each random effect, a singular fit may be only a local optimum.
MIN_OBSERVATIONS_PER_EFFECT = 4
RESTART_VARIANCES = (1.0, 16.0)
MIN_GAIN = 1e-8  # A smaller gain is not worth a step. It moves an estimate by .0001 SE.
MIN_GAIN_OF_ROUGH_FIT = 0.02  # The many variances of a rough fit share this.
MAX_GAIN_LEFT = 1e-5  # A fit still counts as converged where rounding errors hide such a gain.


@dataclass(frozen=True)
class StartingValues:
    """Where a search begins, if a similar model has been fitted."""

    theta: np.ndarray
    beta: np.ndarray
    # A rough fit stops sooner, and approximates its second derivatives. A model with many slopes
    # then takes seconds instead of minutes.
    is_rough: bool = False


class Point(Protocol):
    """A model's deviance and its derivatives, at one value of the parameters."""

    parameters: np.ndarray
    deviance: float
    system: PenalisedSystem

    @property
    def gradient(self) -> np.ndarray:
        """Return the deviance's gradient in the parameters."""

    @property
    def hessian(self) -> np.ndarray:
        """Return the deviance's Hessian in the parameters, or an approximation of that."""

    @property
    def information(self) -> np.ndarray:
        """Return the information matrix of theta alone, on the scale of the deviance."""

    def scoring_step(self) -> np.ndarray:
        """Return the step of Fisher scoring, which may lead to covariances that are not valid."""


PointT = TypeVar("PointT", bound=Point)
# Gives the point at some parameters. It also gets the last point, from which it may start its work.
Evaluate = Callable[[np.ndarray, PointT], PointT]


@dataclass(frozen=True)
class Optimum(Generic[PointT]):
    """Where a search ended."""

    point: PointT  # the last that was accepted
    coordinates: CholeskyCoordinates  # around that point
    hessian: np.ndarray  # in those coordinates
    # These are one step on from the point, where a variance that tends to 0 has reached it.
    parameters: np.ndarray
    converged: bool


def minimise(
    evaluate: Evaluate[PointT],
    start: PointT,
    layout: RandomEffectsLayout,
    n_observations: int,
    is_hessian_exact: bool = True,
) -> Optimum[PointT]:
    """Minimise the deviance from a plain starting point, by a scoring step and Newton's method.

    If the observations are few, and the fit is singular or did not converge, the search is repeated
    from larger variances. A Hessian that is not exact is corrected by the steps that are taken.
    """
    scored_start = _take_scoring_step(evaluate, start, layout)
    best = _newton_search(evaluate, scored_start, layout, is_hessian_exact)
    covariances = layout.term_covariances(best.parameters)
    is_singular = min(np.linalg.eigvalsh(covariance)[0] for covariance in covariances) < 1e-6
    has_few_observations = n_observations < MIN_OBSERVATIONS_PER_EFFECT * layout.n_effects
    if has_few_observations and (is_singular or not best.converged):
        for variance in RESTART_VARIANCES:
            beta = best.parameters[layout.n_theta :]
            restart = evaluate(np.r_[variance * layout.identity_theta(), beta], best.point)
            if not np.isfinite(restart.deviance):
                continue
            rival = _newton_search(evaluate, restart, layout, is_hessian_exact)
            is_better = rival.point.deviance < best.point.deviance - 1e-6 or not best.converged
            if rival.converged and is_better:
                best = rival
    return best


def minimise_nearby(
    evaluate: Evaluate[PointT],
    start: PointT,
    layout: RandomEffectsLayout,
    is_hessian_exact: bool,
    is_rough: bool,
) -> Optimum[PointT]:
    """Minimise the deviance from a good starting point, by Newton's method without restarts.

    A rough search stops at a larger gain.
    """
    if is_rough:
        # Its few steps would say too little about what its Hessian misses, so none is corrected.
        return _newton_search(
            evaluate, start, layout, is_hessian_exact=True, min_gain=MIN_GAIN_OF_ROUGH_FIT
        )
    return _newton_search(evaluate, start, layout, is_hessian_exact)


def _newton_search(
    evaluate: Evaluate[PointT],
    point: PointT,
    layout: RandomEffectsLayout,
    is_hessian_exact: bool,
    min_gain: float = MIN_GAIN,
) -> Optimum[PointT]:
    """Take Newton steps within a trust region, until a step promises less than `min_gain`.

    The result has not converged if a step of full length would still gain much, or if MAX_STEPS
    were taken.
    """
    radius = 0.5  # of the trust region, as a share of `scale`
    correction = np.zeros((len(point.parameters),) * 2)
    for _ in range(MAX_STEPS):
        coordinates = CholeskyCoordinates(layout, point.parameters)
        hessian = coordinates.convert_hessian(point.gradient, point.hessian + correction)
        point.system.free_derivative_arrays()
        curvatures, axes = np.linalg.eigh(hessian)
        slopes = axes.T @ (coordinates.jacobian.T @ point.gradient)
        scale = max(1, coordinates.largest_sd)
        is_first_try = True
        while True:
            step, gain = _limited_newton_step(slopes, curvatures, radius * scale)
            parameters = coordinates.parameters_after(axes @ step)
            if gain < min_gain:
                _, gain_left = _limited_newton_step(slopes, np.abs(curvatures), scale)
                converged = gain_left < max(MAX_GAIN_LEFT, 10 * min_gain)
                return Optimum(point, coordinates, hessian, parameters, converged)
            candidate = evaluate(parameters, point)
            # A gain that is too small to measure is taken on trust, as the gradient is more exact.
            tolerance = 1e-6 if is_first_try and gain < 1e-6 else 0.0
            if candidate.deviance < point.deviance + tolerance:
                break
            radius = np.abs(step).max() / scale / 3
            is_first_try = False
        radius = min(1, max(radius, 2 * np.abs(step).max() / scale))
        if not is_hessian_exact:
            correction = _update_hessian_correction(correction, point, candidate, gain)
        point = candidate
    return Optimum(point, coordinates, hessian, point.parameters, converged=False)


def _take_scoring_step(
    evaluate: Evaluate[PointT], start: PointT, layout: RandomEffectsLayout
) -> PointT:
    """Return the point after one step of Fisher scoring, or `start` if that step gains nothing.

    The step goes straight to the optimum if the data are balanced. It keeps variances above 0.
    """
    floors = 0.2 / np.sqrt(np.maximum(start.information.diagonal(), 1))
    parameters = layout.with_min_variances(start.parameters + start.scoring_step(), floors)
    start.system.free_derivative_arrays()
    return min(start, evaluate(parameters, start), key=lambda point: point.deviance)


def _limited_newton_step(
    slopes: np.ndarray, curvatures: np.ndarray, max_length: float
) -> tuple[np.ndarray, float]:
    """Return a downhill Newton step along each axis of the Hessian, and the gain that it promises.

    `slopes` and `curvatures` are the deviance's first and second derivatives along those axes. The
    step is at most `max_length` along each.
    """
    lengths = np.abs(slopes) / np.maximum(np.abs(curvatures), 1e-6)
    # A variance near 0 that should be larger is a saddle, which has hardly any slope.
    is_saddle = curvatures < -1e-4
    lengths[is_saddle] = np.maximum(lengths[is_saddle], np.sqrt(-0.1 / curvatures[is_saddle]))
    step = -np.copysign(np.minimum(lengths, max_length), slopes)
    return step, -float(slopes @ step + (curvatures * step) @ step / 2)


def _update_hessian_correction(
    correction: np.ndarray, old: Point, new: Point, gain: float
) -> np.ndarray:
    """Return the estimate of what the approximate Hessian misses, after a step from old to new.

    This is the symmetric rank-one update. It is skipped if the step was long, or if the update
    would be unstable.
    """
    step = new.parameters - old.parameters
    predicted_change = ((old.hessian + new.hessian) / 2 + correction) @ step
    error = new.gradient - old.gradient - predicted_change
    error_along_step = error @ step
    # A long step shows how the Hessian changes, more than what it misses.
    if gain > 5 or abs(error_along_step) < 1e-3 * np.linalg.norm(error) * np.linalg.norm(step):
        return correction
    return correction + np.outer(error, error) / error_along_step


def pseudo_inverse(hessian: np.ndarray) -> np.ndarray:
    """Invert a symmetric matrix, without the axes whose eigenvalue is negative or nearly 0.

    The data say nothing about those directions. lmerTest leaves them out too.
    """
    eigenvalues, axes = np.linalg.eigh(hessian)
    is_positive = eigenvalues > max(1e-8, 1e-12 * eigenvalues[-1])
    return axes[:, is_positive] / eigenvalues[is_positive] @ axes[:, is_positive].T
