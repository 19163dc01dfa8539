"""Items' mean ratings, with intervals that follow each item's own spread and stay on the scale.

The arrays `item`, `rater` and `values` have an entry for each rating. Items and raters are numbered
from 0. `ends` are the lowest and the highest point of the scale.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import stdtrit

from optseg.stats.mixed.covariance import RandomEffectsLayout
from optseg.stats.mixed.cross_products import BlockMatrix
from optseg.stats.mixed.gaussian import SufficientStatistics, minimise_reml
from optseg.stats.moderated_variance import moderated_variances

MAX_RATERS = 5000  # for `bias_corrected_means`, which decomposes a matrix of raters x raters


class Estimates(NamedTuple):
    """Each item's score, and the ends of its 95% interval."""

    score: np.ndarray
    low: np.ndarray
    high: np.ndarray


class ItemRaterPairs(NamedTuple):
    """The distinct pairs of an item and a rater who answered it, once or more often."""

    pair_of_value: np.ndarray  # for each value, the number of its pair
    item: np.ndarray  # for each pair
    rater: np.ndarray  # for each pair

    def means(self, values: np.ndarray) -> np.ndarray:
        """Return the mean of each pair's values."""
        return np.bincount(self.pair_of_value, values) / np.bincount(self.pair_of_value)


class _RaterEffects(NamedTuple):
    """What a model with random raters says of the raters' biases."""

    bias: np.ndarray  # for each value, that of its rater
    bias_variance: np.ndarray  # for each item, what the doubt about the biases adds to its mean
    noise_variance: float


def item_rater_pairs(item: np.ndarray, rater: np.ndarray) -> ItemRaterPairs:
    """Number the distinct pairs of item and rater, so that repeated answers can be combined."""
    n_raters = rater.max() + 1
    pair_keys, pair_of_value = np.unique(item * n_raters + rater, return_inverse=True)
    return ItemRaterPairs(pair_of_value, *np.divmod(pair_keys, n_raters))


def plain_means(
    item: np.ndarray, rater: np.ndarray, values: np.ndarray, ends: tuple[float, float]
) -> Estimates:
    """Return each item's plain mean, with a t interval that is cut off at the scale's `ends`.

    For the interval, one rater's answers to an item count as one.
    """
    pairs = item_rater_pairs(item, rater)
    n_values = np.bincount(item)
    n_raters = np.bincount(pairs.item)
    mean = np.bincount(item, values) / n_values
    with np.errstate(divide="ignore", invalid="ignore"):
        pair_deviations = np.bincount(pairs.pair_of_value, values - mean[item])
        squares = np.bincount(pairs.item, pair_deviations**2)
        sd_of_sum = np.sqrt(squares * n_raters / (n_raters - 1))
        margin = stdtrit(n_raters - 1, 0.975) * sd_of_sum / n_values
    return Estimates(mean, np.clip(mean - margin, *ends), np.clip(mean + margin, *ends))


def bias_corrected_means(
    item: np.ndarray, rater: np.ndarray | None, values: np.ndarray, ends: tuple[float, float]
) -> Estimates:
    """Return each item's mean rating, corrected for its raters' biases, with a 95% interval.

    The model is rating = item + rater + noise, with random raters and each item's own noise. An
    interval includes the doubt about the raters' mean, so it is one for the population's mean.
    `rater` is None if the raters are unknown, and then no bias is removed.
    """
    if rater is not None:
        pairs = item_rater_pairs(item, rater)
        item, rater = pairs.item, pairs.rater
        values = pairs.means(values)
    n_values = np.bincount(item)
    plain_mean = np.bincount(item, values) / n_values
    deviations = values - plain_mean[item]
    df = len(values) - len(n_values)
    if df < 2 or not deviations.any():
        return plain_means(item, np.arange(len(item)) if rater is None else rater, values, ends)
    if rater is None:
        effects = _RaterEffects(
            bias=np.zeros(len(values)),
            bias_variance=np.zeros(len(n_values)),
            noise_variance=deviations @ deviations / df,
        )
    else:
        effects = _fit_rater_effects(item, rater, deviations)
    score = np.bincount(item, values - effects.bias) / n_values
    squares: np.ndarray = np.bincount(item, (values - effects.bias - score[item]) ** 2)
    # Fitting the biases takes a little of the noise with it, which REML's estimate allows for.
    squares *= effects.noise_variance * df / max(squares.sum(), 1e-12)
    # Allowing for bias moves a mean at most nine tenths of the way to an end of the scale.
    lowest, highest = (end + (plain_mean - end) / 10 for end in ends)
    score = score.clip(lowest, highest)
    return _with_wilson_intervals(score, squares, effects.bias_variance, n_values, ends)


def _fit_rater_effects(
    item: np.ndarray, rater: np.ndarray, deviations: np.ndarray
) -> _RaterEffects:
    """Estimate the raters' biases by REML, from each value's deviation from its item's mean."""
    n_values = np.bincount(item)
    df = len(item) - item.max() - 1
    incidence = sparse.csr_matrix((np.ones(len(item)), (item, rater)))  # items x raters
    shares = sparse.diags(1 / n_values) @ incidence  # each rater's share in each item's mean
    # These are the raters' equations once the items are absorbed, and the basis that makes them
    # diagonal.
    equations = np.diag(np.bincount(rater)) - (incidence.T @ shares).toarray()
    eigenvalues, basis = np.linalg.eigh(equations)
    eigenvalues = np.maximum(eigenvalues, 0)
    rotated_sums = basis.T @ np.bincount(rater, deviations)
    # In that basis each direction is a level of one random factor, and there is no fixed effect.
    n_raters = len(eigenvalues)
    products = BlockMatrix(eigenvalues[:, None, None], np.zeros((n_raters, 1, 0)), np.zeros((0, 0)))
    # The small excess leaves some noise to raters who differ only in their bias.
    squares = (1 + 1e-9) * deviations @ deviations
    layout = RandomEffectsLayout(n_levels=[n_raters], term_widths=[[1]])
    optimum = minimise_reml(SufficientStatistics(layout, products, rotated_sums, squares, df)).point
    # These two variances are relative to that of the noise.
    rater_variance = optimum.parameters
    posterior_variances = rater_variance / (1 + rater_variance * eigenvalues)
    bias = basis @ optimum.coefficients
    # The error in each single rater's bias shows in the items' own spread, so it is not added here.
    shared_error = basis.mean(axis=0) ** 2 @ posterior_variances
    single_error = shares @ (basis**2 @ posterior_variances - shared_error) / n_values
    total_error = (shares @ basis) ** 2 @ posterior_variances
    added_error = np.maximum(total_error - single_error, shared_error)
    noise_variance = optimum.residual_variance
    return _RaterEffects(bias[rater], noise_variance * added_error, noise_variance)


def _with_wilson_intervals(
    score: np.ndarray,
    sums_of_squares: np.ndarray,
    bias_variance: np.ndarray,
    n_values: np.ndarray,
    ends: tuple[float, float],
) -> Estimates:
    """Return the scores with Wilson's intervals, which stay within the scale's `ends`.

    In these, ratings spread less as their mean nears an end. Each array has a value for each item.
    """
    width = ends[1] - ends[0]
    share = np.clip((score - ends[0]) / width, 0, 1)
    # A slight move towards the middle gives some variance to an item at the very end.
    inner_share = (n_values * share + 0.03) / (n_values + 0.06)
    max_variance = width**2 * inner_share * (1 - inner_share)
    dispersion, df = moderated_variances(sums_of_squares / max_variance, n_values - 1)
    # This takes the place of z squared over n in Wilson's formula.
    z2_over_n = stdtrit(df, 0.975) ** 2 * (dispersion / n_values + bias_variance / max_variance)
    middle = (share + z2_over_n / 2) / (1 + z2_over_n)
    margin = np.sqrt(z2_over_n * share * (1 - share) + z2_over_n**2 / 4) / (1 + z2_over_n)
    shares = (share, middle - margin, middle + margin)
    return Estimates(*(ends[0] + width * part.clip(0, 1) for part in shares))
