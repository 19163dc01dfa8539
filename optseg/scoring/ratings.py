"""Items' means, plain or allowing for each rater's bias."""

import numpy as np
from scipy import sparse
from scipy.stats import t

MOST_RATERS = 5000


def means(item: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each item's mean, and the half-width of its 95% t interval (NaN with one value)."""
    n = np.bincount(item)
    mean = np.bincount(item, values) / n
    with np.errstate(divide="ignore", invalid="ignore"):
        variance = np.bincount(item, (values - mean[item]) ** 2) / (n - 1)
    return mean, t.ppf(0.975, n - 1) * np.sqrt(variance / n)


def without_bias(
    item: np.ndarray, rater: np.ndarray, values: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The same under rating = item + rater + noise, with raters random (REML).

    An interval includes the doubt about the raters' mean, so it is one for the population's mean.
    """
    n, (mean, half) = np.bincount(item), means(item, values)
    within, df = values - mean[item], len(values) - len(n)
    if df < 2 or not within.any():
        return mean, half
    meets = sparse.csr_matrix((np.ones(len(item)), (item, rater)))
    shares = sparse.diags(1 / n) @ meets
    # The raters' equations once the items are absorbed, in the basis that makes them diagonal.
    spectrum, basis = np.linalg.eigh(np.diag(np.bincount(rater)) - (meets.T @ shares).toarray())
    spectrum, signal = np.maximum(spectrum, 0), basis.T @ np.bincount(rater, within)
    ratios = np.r_[0, np.geomspace(1e-4, 1e3, 400)][:, None]  # raters' variance over the noise's
    shrunk = ratios / (1 + ratios * spectrum)
    residual = np.maximum(within @ within - (shrunk * signal**2).sum(axis=1), 1e-12)
    best = (np.log1p(ratios * spectrum).sum(axis=1) + df * np.log(residual)).argmin()
    noise, loadings = residual[best] / df, shares @ basis
    variance = noise * (1 / n + (loadings**2) @ shrunk[best])
    return mean - loadings @ (shrunk[best] * signal), t.ppf(0.975, df) * np.sqrt(variance)
