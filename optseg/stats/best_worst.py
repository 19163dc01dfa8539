"""A rank-ordered logit for best-worst choices, with a normal prior whose scale is estimated.

A trial is a ranking whose middle is unknown, so its probability is the sum over the orders of the
unchosen items. Intervals come from the Laplace approximation, widened by how far raters disagree
about each item: what one rater says of an item twice is not twice the evidence.

Throughout, `ranked` is trials x items shown. It holds the items' numbers, with the best first and
the worst last.
"""

from itertools import permutations
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import cg
from scipy.special import stdtrit

from optseg.stats.moderated_variance import moderated_variances
from optseg.stats.ratings import Estimates, item_rater_pairs

MAX_ITEMS_FOR_FULL_COVARIANCE = 1500
MAX_NEWTON_STEPS = 200
MAX_STEP_HALVINGS = 30
MAX_PRIOR_VARIANCE = 25.0
TOLERANCE = 2e-3  # for the change in a score, and in the log of the prior's variance


class Likelihood(NamedTuple):
    """The log-likelihood of some scores, and its derivatives."""

    log_likelihood: float
    gradients: np.ndarray  # each trial's part of the gradient, in the shape of `ranked`
    information: sparse.csr_matrix  # minus the Hessian, items x items


class _PosteriorMode(NamedTuple):
    """The likeliest scores, the prior's variance, and the likelihood at those scores."""

    scores: np.ndarray
    prior_variance: float
    likelihood: Likelihood


def fit_scores(ranked: np.ndarray, n_items: int, rater: np.ndarray | None = None) -> Estimates:
    """Return each item's centred score in log-odds, with its 95% interval.

    `ranked` is trials x items shown, with the best first and the worst last. `rater` has the number
    of each trial's rater, if those are known.
    """
    mode = _posterior_mode(ranked, np.zeros(n_items), trial_weight=1.0)
    mean_dispersion = 1.0
    dispersion = np.ones(n_items)
    df = np.full(n_items, np.inf)
    if rater is not None:
        item = ranked.ravel()
        rater = np.repeat(rater, ranked.shape[1])
        n_pairs = len(item_rater_pairs(item, rater).item)
        # With one rater for each item, or one trial from each rater, there is nothing to compare.
        if n_items + 1 < n_pairs < len(item):
            gradients = mode.likelihood.gradients.ravel()
            item_information = mode.likelihood.information.diagonal()
            dispersion, df = _overdispersion(item, rater, gradients, item_information)
            mean_dispersion = max(1.0, float(np.average(dispersion, weights=item_information)))
            mode = _posterior_mode(ranked, mode.scores, trial_weight=1 / mean_dispersion)
    prior_precision = sparse.eye(n_items) / mode.prior_variance
    precision = mode.likelihood.information / mean_dispersion + prior_precision
    variances, centred_variances = _posterior_variances(precision.tocsr())
    prior_share = np.minimum(variances / mode.prior_variance, 1)
    # The prior's scale is itself estimated from the items, so their number limits the df.
    margin = stdtrit(np.minimum(df / (1 - 0.99 * prior_share) ** 2, n_items), 0.975)
    widening = (1 - prior_share) * dispersion / mean_dispersion + prior_share
    margin *= np.sqrt(centred_variances * widening)
    scores = mode.scores - mode.scores.mean()
    return Estimates(scores, scores - margin, scores + margin)


def likelihood(scores: np.ndarray, ranked: np.ndarray) -> Likelihood:
    """Return the log-likelihood of the items' scores, with its gradient and minus its Hessian.

    `ranked` is trials x items shown, with the best first and the worst last.
    """
    n_trials, n_shown = ranked.shape
    shown_scores = scores[ranked.T]  # Trials come last in every array: it is several times faster.
    orders = [(0, *middle, n_shown - 1) for middle in permutations(range(1, n_shown - 1))]
    stages = _choice_stages(shown_scores, orders)

    order_logs = np.zeros((len(orders), n_trials))
    order_gradients = np.zeros((len(orders), n_shown, n_trials))
    for number, order in enumerate(orders):
        for rank, chosen in enumerate(order[:-1]):
            log_total, shares = stages[tuple(sorted(order[rank:]))]
            order_logs[number] += shown_scores[chosen] - log_total
            order_gradients[number] -= shares
            order_gradients[number, chosen] += 1
    trial_logs, order_weights = _log_sum_and_shares(order_logs)
    gradients = np.einsum("ot,oit->it", order_weights, order_gradients)

    curvature = np.zeros((n_shown, n_shown, n_trials))
    for weight, deviation in zip(order_weights, order_gradients - gradients, strict=True):
        curvature -= weight * deviation[:, None] * deviation
    for remaining, (_, shares) in sorted(stages.items()):
        first_rank = n_shown - len(remaining)
        has_stage = [tuple(sorted(order[first_rank:])) == remaining for order in orders]
        curvature -= order_weights[has_stage].sum(axis=0) * shares[:, None] * shares
    information = _information_matrix(curvature, ranked, len(scores))
    return Likelihood(trial_logs.sum(), gradients.T, information)


def _choice_stages(
    shown_scores: np.ndarray, orders: list[tuple[int, ...]]
) -> dict[tuple[int, ...], tuple[np.ndarray, np.ndarray]]:
    """Return the probabilities of each stage of a ranking, which is a choice among the items left.

    `shown_scores` is places x trials. A key has the places that are left. Its value is the log of
    each trial's sum of exponentials, and the places x trials probabilities of being chosen next.
    """
    n_shown = len(shown_scores)
    remainders = {tuple(sorted(order[rank:])) for order in orders for rank in range(n_shown - 1)}
    stages = {}
    for remaining in remainders:
        places = list(remaining)
        shares = np.zeros(shown_scores.shape)
        log_total, shares[places] = _log_sum_and_shares(shown_scores[places])
        stages[remaining] = log_total, shares
    return stages


def _information_matrix(
    curvature: np.ndarray, ranked: np.ndarray, n_items: int
) -> sparse.csr_matrix:
    """Sum the trials' curvatures, which are places x places x trials, into items x items."""
    first, second = np.triu_indices(ranked.shape[1], 1)
    item_pairs = ranked.T[first].ravel(), ranked.T[second].ravel()
    off_diagonal = sparse.csr_matrix(
        (curvature[first, second].ravel(), item_pairs), shape=(n_items, n_items)
    )
    off_diagonal += off_diagonal.T
    # Only differences between scores count, so each row adds up to zero.
    return (off_diagonal - sparse.diags(off_diagonal @ np.ones(n_items))).tocsr()


def _log_sum_and_shares(logs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the log of each column's sum of exponentials, and each entry's share of that sum."""
    largest = logs.max(axis=0)
    exponentials = np.exp(logs - largest)
    total = exponentials.sum(axis=0)
    return largest + np.log(total), exponentials / total


def _posterior_variances(precision: sparse.csr_matrix) -> tuple[np.ndarray, np.ndarray]:
    """Return the variances of the scores, and those of the scores less their mean.

    With very many items, one approximation stands for both.
    """
    if precision.shape[0] <= MAX_ITEMS_FOR_FULL_COVARIANCE:
        covariance = np.linalg.inv(precision.toarray())
        variances = np.diag(covariance)
        return variances, variances - 2 * covariance.mean(axis=1) + covariance.mean()
    # This is right to second order in the links between items, each of which is weak.
    diagonal = precision.diagonal()
    variances = 1 / (2 * diagonal - precision.multiply(precision) @ (1 / diagonal))
    return variances, variances


def _posterior_mode(ranked: np.ndarray, scores: np.ndarray, trial_weight: float) -> _PosteriorMode:
    """Find the likeliest scores and the prior's variance by Newton's method, from these `scores`.

    Each trial counts as `trial_weight` of an independent one.
    """
    n_items = len(scores)
    variance = 1.0
    current = likelihood(scores, ranked)
    for _ in range(MAX_NEWTON_STEPS):
        prior_precision = sparse.eye(n_items) / variance
        precision = trial_weight * current.information + prior_precision
        gradient = trial_weight * np.bincount(ranked.ravel(), current.gradients.ravel(), n_items)
        step = cg(precision, gradient - scores / variance, rtol=1e-8)[0]
        log_posterior = trial_weight * current.log_likelihood - scores @ scores / variance / 2
        for _ in range(MAX_STEP_HALVINGS):
            proposal = scores + step
            current = likelihood(proposal, ranked)
            penalty = proposal @ proposal / variance / 2
            if trial_weight * current.log_likelihood - penalty >= log_posterior - 1e-9:
                break
            step = step / 2
        scores = proposal
        precision = trial_weight * current.information + prior_precision
        score_variances, _ = _posterior_variances(precision.tocsr())
        # This is MacKay's update. An imagined score of 1 keeps a small study's scale off zero.
        previous_variance = variance
        n_determined = n_items - score_variances.sum() / variance
        variance = min((scores @ scores + 1) / (n_determined + 1), MAX_PRIOR_VARIANCE)
        if np.abs(step).max() < TOLERANCE and abs(np.log(variance / previous_variance)) < TOLERANCE:
            break
    return _PosteriorMode(scores, variance, current)


def _overdispersion(
    item: np.ndarray, rater: np.ndarray, gradients: np.ndarray, item_information: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return how many times more each item's raters differ than the model expects, and the df.

    `item`, `rater` and `gradients` have an entry for each time that an item was shown.
    """
    pairs = item_rater_pairs(item, rater)
    n_showings = np.bincount(item)
    rater_shares = np.bincount(pairs.pair_of_value) / n_showings[pairs.item]
    mean_gradients = np.bincount(item, gradients) / n_showings
    pair_sums = np.bincount(pairs.pair_of_value, gradients - mean_gradients[item])
    # This share of the variance is left once the item's score is fitted.
    residual_share = 1 - np.bincount(pairs.item, rater_shares**2)
    expected = np.maximum(residual_share * item_information, 1e-9)
    ratio = np.bincount(pairs.item, pair_sums**2) / expected
    df = residual_share / (1 - residual_share)
    return moderated_variances(ratio * df, df)
