"""The likelihood of binary and ordinal answers, and a logistic regression without random effects.

    X, beta   (n, p), (p,)   the fixed effects' model matrix and values, with any thresholds first
    eta       (n,)           the linear predictor, in log-odds of a yes
    mu        (n,)           the probability of a yes

With F the logistic function, the chance of an answer between a lower and an upper threshold is
F(upper) - F(lower) = F(upper) (1 - F(lower)) (1 - exp(lower - upper)). So an ordinal answer is two
binary ones, times a factor that has only the gap between the thresholds in it.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

MAX_EXPONENT = 500  # This keeps exp() from overflowing.
HALVING_STEP_SHARES = 0.5 ** np.arange(30)


class NoFiniteOptimum(Exception):
    """The likelihood grows without end as beta moves along the vector in `args[0]`."""


class GapDeviance(NamedTuple):
    """The part of the deviance that depends only on the gaps between thresholds."""

    deviance: float
    gradient: np.ndarray  # in beta
    hessian: np.ndarray


@dataclass(frozen=True)
class BinaryAnswers:
    """The answers of a logistic model, or the binary answers that stand for ordinal ones."""

    signs: np.ndarray  # (n,): 1 for yes and -1 for no
    X: np.ndarray
    gap_matrix: np.ndarray  # (gaps, p): times beta, the distances between neighbouring thresholds
    gap_counts: np.ndarray  # (gaps,): the number of ordinal answers in each gap
    trial_indices: np.ndarray  # (n,): the trial that each binary answer comes from
    is_rough: bool = False  # whether to approximate the second derivatives

    def gap_deviance(self, beta: np.ndarray) -> GapDeviance:
        """Return the deviance due to the gaps between thresholds, with its derivatives in beta.

        If the thresholds are out of order, the deviance is infinite and the derivatives mean
        nothing. A binomial model has no gaps, so all three are 0.
        """
        gaps = self.gap_matrix @ beta
        if (gaps <= 0).any():
            return GapDeviance(np.inf, beta, beta)
        odds = 1 / np.expm1(np.minimum(gaps, MAX_EXPONENT))
        curvatures = 2 * self.gap_counts * odds * (1 + odds)
        return GapDeviance(
            deviance=2 * self.gap_counts @ np.log1p(odds),
            gradient=-2 * (self.gap_counts * odds) @ self.gap_matrix,
            hessian=self.gap_matrix.T * curvatures @ self.gap_matrix,
        )


class BinaryFit:
    """The deviance, residuals (y - mu) and weights of binary answers, at one linear predictor."""

    def __init__(self, signs: np.ndarray, eta: np.ndarray) -> None:
        """Work out how well the log-odds `eta` fit answers whose `signs` are 1 (yes) or -1 (no)."""
        odds_against_answer = np.exp(np.minimum(-signs * eta, MAX_EXPONENT))
        self.eta = eta
        self.p_answer = 1 / (1 + odds_against_answer)
        self.deviance = -2 * np.log(self.p_answer).sum()
        self.p_opposite = odds_against_answer * self.p_answer
        self.residuals = signs * self.p_opposite

    @cached_property
    def weights(self) -> np.ndarray:
        """Return each answer's weight, which is its binomial variance mu (1 - mu)."""
        return self.p_answer * self.p_opposite


def fit_without_random_effects(answers: BinaryAnswers, initial_beta: np.ndarray) -> np.ndarray:
    """Return the beta of an ordinary logistic regression, found by Newton's method.

    Raise NoFiniteOptimum if 25 steps do not converge. The mixed model then has no optimum either.
    """
    X, beta = answers.X, initial_beta
    fit = BinaryFit(answers.signs, X @ beta)
    gaps = answers.gap_deviance(beta)
    for _ in range(25):
        hessian = 2 * X.T * fit.weights @ X + gaps.hessian + 1e-12 * np.eye(len(beta))
        step = np.linalg.solve(hessian, 2 * fit.residuals @ X - gaps.gradient)
        if np.abs(step).max() < 1e-3:
            return beta + step
        deviance_before = fit.deviance + gaps.deviance
        for share in HALVING_STEP_SHARES:
            candidate = beta + share * step
            fit = BinaryFit(answers.signs, X @ candidate)
            gaps = answers.gap_deviance(candidate)
            if fit.deviance + gaps.deviance <= deviance_before + 1e-9:
                break
        beta = candidate
    raise NoFiniteOptimum(step)
