"""The numbers that a fit finds, and the tests of its fixed effects.

n, p    the numbers of trials and of fixed effects (beta)
theta   the random effects' covariances, relative to the residual variance
k       the number of variance parameters: the search's coordinates of theta, and in a linear
        model also the log of the residual variance
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from optseg.stats.mixed.slope_scores import LinearisedModel

MAX_FINITE_DF = 1e8  # More degrees of freedom than this count as infinite.


@dataclass(frozen=True)
class Solution:
    """The estimates of a mixed model, with all that is needed to test them."""

    estimates: np.ndarray  # (p,): beta
    covariance: np.ndarray  # (p, p): of the estimates
    theta: np.ndarray
    deviance: float
    converged: bool
    linear_predictor: np.ndarray  # (n,): X beta + Z b, so with the random effects
    deviance_at: Callable[[np.ndarray], float]  # for another theta, up to a constant
    linearised: LinearisedModel
    # Satterthwaite's df need the next two.
    covariance_derivatives: np.ndarray  # (k, p, p): of `covariance`, in the variance parameters
    variance_parameter_covariance: np.ndarray  # (k, k)
    residual_variance: float = 1.0  # sigma^2
    df_limits: tuple[float, float] = (0, np.inf)  # the lowest and highest df that a test may have

    def with_known_variances(self) -> "Solution":
        """Return a copy that takes the variances as known, and so gives z and chi-squared tests."""
        no_uncertainty = 0 * self.variance_parameter_covariance
        return replace(self, variance_parameter_covariance=no_uncertainty, df_limits=(0, np.inf))

    def with_reml_covariance(self) -> "Solution":
        """Return a copy whose estimates have the covariance that REML's variances would give.

        Maximum likelihood makes variances too small, since it takes the fixed effects as known.
        REML's are approximated by one Newton step from them.
        """
        derivatives = self.covariance_derivatives
        gradient = np.einsum("kab,ab->k", derivatives, np.linalg.inv(self.covariance))
        step = (self.variance_parameter_covariance @ gradient / 2).clip(0)
        return replace(self, covariance=self.covariance + np.tensordot(step, derivatives, 1))

    def linear_combinations(self, weights: np.ndarray) -> "Solution":
        """Return a copy whose estimates are `weights @ estimates`, with their covariance to match.

        Each row of `weights` is one linear combination, such as a contrast.
        """
        return replace(
            self,
            estimates=weights @ self.estimates,
            covariance=weights @ self.covariance @ weights.T,
            covariance_derivatives=weights @ self.covariance_derivatives @ weights.T,
        )

    def df(self) -> np.ndarray:
        """Return each estimate's Satterthwaite df, within `df_limits`. A z test has infinite df."""
        variance_gradients = self.covariance_derivatives.diagonal(axis1=1, axis2=2)
        log_gradients = variance_gradients / self.covariance.diagonal()
        # This is the variance of the log of each squared standard error.
        uncertainty = log_gradients * (self.variance_parameter_covariance @ log_gradients)
        uncertainty = uncertainty.sum(axis=0)
        negligible = 2 / MAX_FINITE_DF
        df = np.where(uncertainty > negligible, 2 / np.maximum(uncertainty, negligible), np.inf)
        return df.clip(*self.df_limits)

    def tests(self) -> dict[str, np.ndarray]:
        """Return a two-sided t or z test of each estimate, with a 95% interval, as table columns.

        The keys are estimate, se, df, statistic, p, low and high. The last three are NaN if the fit
        did not converge.
        """
        se = np.sqrt(self.covariance.diagonal())
        df = self.df()
        finite_df = np.minimum(df, MAX_FINITE_DF)
        statistic = self.estimates / se
        margin = special.stdtrit(finite_df, 0.975) * se
        inference = {
            "p": 2 * special.stdtr(finite_df, -np.abs(statistic)),
            "low": self.estimates - margin,
            "high": self.estimates + margin,
        }
        if not self.converged:
            inference = {name: values * np.nan for name, values in inference.items()}
        return {"estimate": self.estimates, "se": se, "df": df, "statistic": statistic} | inference

    def joint_test(self) -> dict[str, float]:
        """Test that all estimates are 0, and return the denominator df, the statistic and p.

        The statistic is F, with Fai & Cornelius's df as in lmerTest, or chi-squared if the df are
        infinite. p is NaN if the fit did not converge.
        """
        n_estimates = len(self.estimates)
        uncorrelated = self.linear_combinations(np.linalg.eigh(self.covariance)[1].T)
        single_dfs = uncorrelated.df()
        wald = float((uncorrelated.estimates**2 / uncorrelated.covariance.diagonal()).sum())
        if np.isinf(single_dfs).all():
            df = np.inf
            statistic = wald
            p = special.chdtrc(n_estimates, wald)
        else:
            expected_wald = (1 / (1 - 2 / single_dfs)).sum() if single_dfs.min() > 2 else np.inf
            has_one_df = np.ptp(single_dfs) < 1e-8
            df = single_dfs[0] if has_one_df else 2 / (1 - n_estimates / expected_wald)
            statistic = wald / n_estimates
            p = special.fdtrc(n_estimates, df, statistic)
        return {"df": df, "statistic": statistic, "p": p if self.converged else np.nan}
