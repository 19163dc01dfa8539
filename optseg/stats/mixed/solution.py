"""What a fit finds, and the tests of its fixed effects."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy import special


@dataclass(frozen=True)
class Solution:
    estimates: np.ndarray
    covariance: np.ndarray
    x: np.ndarray  # the random effects' covariances, relative to the noise
    deviance: float
    converged: bool
    fitted: np.ndarray  # with the random effects, on the linear scale
    deviance_at: Callable[[np.ndarray], float]  # for another x, up to a constant
    noise: float = 1.0
    # For Satterthwaite's df: the derivatives of `covariance` in some parameters, and their own.
    changes: np.ndarray | None = None
    doubt: np.ndarray | None = None

    def in_terms_of(self, matrix: np.ndarray) -> "Solution":
        """With `matrix` times the estimates in their place."""
        return replace(
            self,
            estimates=matrix @ self.estimates,
            covariance=matrix @ self.covariance @ matrix.T,
            changes=None if self.changes is None else matrix @ self.changes @ matrix.T,
        )

    def df(self) -> np.ndarray:
        """Of each estimate. A z test has infinite df."""
        if self.changes is None or self.doubt is None:
            return np.full(len(self.estimates), np.inf)
        slopes = self.changes.diagonal(axis1=1, axis2=2) / self.covariance.diagonal()
        return 2 / (slopes * (self.doubt @ slopes)).sum(axis=0)

    def tests(self) -> dict[str, np.ndarray]:
        """Two-sided, with 95% intervals. Unless the fit converged, there are only estimates."""
        se, df = np.sqrt(self.covariance.diagonal()), self.df()
        statistic = self.estimates / se
        half = special.stdtrit(np.minimum(df, 1e10), 0.975) * se
        p = 2 * special.stdtr(np.minimum(df, 1e10), -np.abs(statistic))
        tested = {"p": p, "low": self.estimates - half, "high": self.estimates + half}
        tested = {name: own if self.converged else own * np.nan for name, own in tested.items()}
        return {"estimate": self.estimates, "se": se, "df": df, "statistic": statistic} | tested

    def joint_test(self) -> dict[str, float]:
        """That all estimates are 0: F with Fai & Cornelius's df, as in lmerTest; or chi-squared."""
        apart = self.in_terms_of(np.linalg.eigh(self.covariance)[1].T)
        count, each = len(self.estimates), apart.df()
        squares = float((apart.estimates**2 / apart.covariance.diagonal()).sum())
        if self.changes is None:
            df, statistic, p = np.inf, squares, special.chdtrc(count, squares)
        else:
            mean = (each / (each - 2)).sum() if each.min() > 2 else np.inf
            df = each[0] if np.ptp(each) < 1e-8 else 2 / (1 - count / mean)
            statistic = squares / count
            p = special.fdtrc(count, df, statistic)
        return {"df": df, "statistic": statistic, "p": p if self.converged else np.nan}
