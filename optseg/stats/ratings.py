"""Items' mean ratings, with intervals that follow each item's own spread and stay on the scale."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import stdtrit

from optseg.stats.mixed.blocks import Products
from optseg.stats.mixed.covariance import Shape
from optseg.stats.mixed.gaussian import Sums, best_reml
from optseg.stats.spread import moderated

MOST_RATERS = 5000


class Estimates(NamedTuple):
    score: np.ndarray
    low: np.ndarray  # of a 95% interval
    high: np.ndarray


def by_rater(item: np.ndarray, rater: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each value's pair of item and rater; and each pair's item, and its rater."""
    pairs, which = np.unique(item * (rater.max() + 1) + rater, return_inverse=True)
    return which, *np.divmod(pairs, rater.max() + 1)


def means(
    item: np.ndarray, rater: np.ndarray, values: np.ndarray, ends: tuple[float, float]
) -> Estimates:
    """Plain means with t intervals, in which one rater's answers to an item count as one."""
    n, (pair, own, _) = np.bincount(item), by_rater(item, rater)
    mean, raters = np.bincount(item, values) / n, np.bincount(own)
    with np.errstate(divide="ignore", invalid="ignore"):
        squares = np.bincount(own, np.bincount(pair, values - mean[item]) ** 2)
        half = stdtrit(raters - 1, 0.975) * np.sqrt(squares * raters / (raters - 1)) / n
    return Estimates(mean, np.clip(mean - half, *ends), np.clip(mean + half, *ends))


def modelled(
    item: np.ndarray, rater: np.ndarray | None, values: np.ndarray, ends: tuple[float, float]
) -> Estimates:
    """Means under rating = item + rater + noise, with raters random and each item's own noise.

    An interval includes the doubt about the raters' mean, so it is one for the population's mean.
    """
    if rater is not None:
        pair, item, rater = by_rater(item, rater)
        values = np.bincount(pair, values) / np.bincount(pair)
    n, bias, doubt = np.bincount(item), np.zeros(len(values)), np.zeros(item.max() + 1)
    within, df = values - (np.bincount(item, values) / n)[item], len(values) - len(n)
    if df < 2 or not within.any():
        return means(item, np.arange(len(item)) if rater is None else rater, values, ends)
    noise = within @ within / df
    if rater is not None:
        bias, doubt, noise = _raters(item, rater, within)
    score = np.bincount(item, values - bias) / n
    squares = np.bincount(item, (values - bias - score[item]) ** 2)
    # Fitting the biases takes a little of the noise with it, which REML's estimate allows for.
    squares *= noise * df / max(squares.sum(), 1e-12)
    # Allowing for bias moves a mean at most nine tenths of the way to an end of the scale.
    plain = np.bincount(item, values) / n
    score = score.clip(*(end + (plain - end) / 10 for end in ends))
    return _on_the_scale(score, squares, doubt, n, ends)


def _raters(
    item: np.ndarray, rater: np.ndarray, within: np.ndarray
) -> tuple[np.ndarray, np.ndarray, float]:
    """By REML: each value's bias, the variance that this leaves in each mean, and the noise."""
    n, df = np.bincount(item), len(item) - item.max() - 1
    meets = sparse.csr_matrix((np.ones(len(item)), (item, rater)))
    shares = sparse.diags(1 / n) @ meets
    # The raters' equations once the items are absorbed, in the basis that makes them diagonal.
    spectrum, basis = np.linalg.eigh(np.diag(np.bincount(rater)) - (meets.T @ shares).toarray())
    spectrum, signal = np.maximum(spectrum, 0), basis.T @ np.bincount(rater, within)
    # There each direction is a level of one random factor, and there is no fixed effect.
    products = Products(spectrum[:, None, None], np.zeros((len(spectrum), 1, 0)), np.zeros((0, 0)))
    squares = (1 + 1e-9) * within @ within  # so that raters who differ only in bias have some noise
    best = best_reml(Sums(Shape([len(spectrum)], [[1]]), products, signal, squares, df)).point
    shrunk, noise = best.x / (1 + best.x * spectrum), best.noise
    bias = basis @ best.effects
    # The error in each single rater's bias shows in the items' own spread, so it is not added here.
    common = basis.mean(axis=0) ** 2 @ shrunk
    single = shares @ (basis**2 @ shrunk - common) / n
    doubt = np.maximum((shares @ basis) ** 2 @ shrunk - single, common)
    return bias[rater], noise * doubt, noise


def _on_the_scale(
    score: np.ndarray,
    squares: np.ndarray,
    doubt: np.ndarray,
    n: np.ndarray,
    ends: tuple[float, float],
) -> Estimates:
    """Wilson's interval, in which ratings spread less as their mean nears an end of the scale."""
    width = ends[1] - ends[0]
    share = np.clip((score - ends[0]) / width, 0, 1)
    inward = (n * share + 0.03) / (n + 0.06)  # so that an item at the very end has some room
    room = width**2 * inward * (1 - inward)
    dispersion, df = moderated(squares / room, n - 1)
    reach = stdtrit(df, 0.975) ** 2 * (dispersion / n + doubt / room)
    middle = (share + reach / 2) / (1 + reach)
    half = np.sqrt(reach * share * (1 - share) + reach**2 / 4) / (1 + reach)
    return Estimates(
        *(ends[0] + width * part.clip(0, 1) for part in (share, middle - half, middle + half))
    )
