"""A rank-ordered logit for best-worst choices, with a normal prior whose scale is estimated.

A trial is a ranking whose middle is unknown, so its probability is the sum over the orders of the
unchosen items. Intervals come from the Laplace approximation, widened by how far
raters disagree about each item: what one rater says of an item twice is not twice the evidence.
"""

from itertools import permutations

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import cg
from scipy.special import stdtrit

from optseg.stats.ratings import Estimates, by_rater
from optseg.stats.spread import moderated

# Up to this many items, the posterior's covariance is worked out in full.
MOST_EXACT = 1500


def likelihood(
    scores: np.ndarray, ranked: np.ndarray
) -> tuple[float, np.ndarray, sparse.csr_matrix]:
    """The log-likelihood, each trial's part of its gradient, and minus its Hessian.

    `ranked` is trials x items, with the best first and the worst last.
    """
    (trials, size), n = ranked.shape, len(scores)
    own = scores[ranked.T]  # trials come last in every array, which is several times faster
    orders = [(0, *middle, size - 1) for middle in permutations(range(1, size - 1))]
    logs, slopes = np.zeros((len(orders), trials)), np.zeros((len(orders), size, trials))
    # Each stage of a ranking is a choice among the items that are left.
    stages = {}
    for left in {tuple(sorted(order[at:])) for order in orders for at in range(size - 1)}:
        shares = np.zeros((size, trials))
        total, shares[list(left)] = _choice(own[list(left)])
        stages[left] = total, shares
    for number, order in enumerate(orders):
        for at, chosen in enumerate(order[:-1]):
            total, shares = stages[tuple(sorted(order[at:]))]
            logs[number] += own[chosen] - total
            slopes[number] -= shares
            slopes[number, chosen] += 1
    fitness, weights = _choice(logs)
    slope = np.einsum("ot,oit->it", weights, slopes)
    curvature = np.zeros((size, size, trials))
    for weight, apart in zip(weights, slopes - slope, strict=True):
        curvature -= weight * apart[:, None] * apart
    for left, (_, shares) in sorted(stages.items()):
        passes = [tuple(sorted(order[size - len(left) :])) == left for order in orders]
        curvature -= weights[passes].sum(axis=0) * shares[:, None] * shares
    # Only differences between scores count, so each row of the curvature adds up to zero.
    first, second = np.triu_indices(size, 1)
    places = ranked.T[first].ravel(), ranked.T[second].ravel()
    links = sparse.csr_matrix((curvature[first, second].ravel(), places), shape=(n, n))
    links += links.T
    return fitness.sum(), slope.T, (links - sparse.diags(links @ np.ones(n))).tocsr()


def _choice(logs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Down each column, the log of the sum of the exponentials, and each one's share of it."""
    shares = np.exp(logs - (top := logs.max(axis=0)))
    total = shares.sum(axis=0)
    return top + np.log(total), shares / total


def _variances(precision: sparse.csr_matrix) -> tuple[np.ndarray, np.ndarray]:
    """Of the scores, and of the scores less their mean."""
    if precision.shape[0] <= MOST_EXACT:
        covariance = np.linalg.inv(precision.toarray())
        own = np.diag(covariance)
        return own, own - 2 * covariance.mean(axis=1) + covariance.mean()
    # To second order in the links between items, each of which is weak.
    diagonal = precision.diagonal()
    own = 1 / (2 * diagonal - precision.multiply(precision) @ (1 / diagonal))
    return own, own


def _mode(
    ranked: np.ndarray, scores: np.ndarray, weight: float
) -> tuple[np.ndarray, float, np.ndarray, sparse.csr_matrix]:
    """The likeliest scores, when a trial counts as `weight`; the prior's variance; and there, each
    trial's slopes and the information."""
    n_items, variance = len(scores), 1.0
    fitness, slopes, information = likelihood(scores, ranked)
    for _ in range(200):
        precision = weight * information + sparse.eye(n_items) / variance
        gradient = weight * np.bincount(ranked.ravel(), slopes.ravel(), n_items)
        step = cg(precision, gradient - scores / variance, rtol=1e-8)[0]
        before = weight * fitness - scores @ scores / variance / 2
        for _ in range(30):
            fitness, slopes, information = likelihood(tried := scores + step, ranked)
            if weight * fitness - tried @ tried / variance / 2 >= before - 1e-9:
                break
            step = step / 2
        scores = tried
        own, _ = _variances((weight * information + sparse.eye(n_items) / variance).tocsr())
        # MacKay's update. An imagined score of 1 keeps a small study's scale off zero.
        earlier, variance = variance, (scores @ scores + 1) / (n_items - own.sum() / variance + 1)
        variance = min(variance, 25.0)
        if np.abs(step).max() < 2e-3 and abs(np.log(variance / earlier)) < 2e-3:
            break
    return scores, variance, slopes, information


def _overdispersion(
    item: np.ndarray, rater: np.ndarray, slopes: np.ndarray, information: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each item, how many times more its raters differ than the model expects; and the df."""
    pair, own, _ = by_rater(item, rater)
    n, share = np.bincount(item), np.bincount(pair) / np.bincount(item)[own]
    sums = np.bincount(pair, slopes - (np.bincount(item, slopes) / n)[item])
    spare = 1 - np.bincount(own, share**2)  # what is left once the item's score is fitted
    ratio = np.bincount(own, sums**2) / np.maximum(spare * information, 1e-9)
    df = spare / (1 - spare)
    return moderated(ratio * df, df)


def fit(ranked: np.ndarray, n_items: int, rater: np.ndarray | None = None) -> Estimates:
    """Centred scores. `rater` has a number for each trial."""
    scores, variance, slopes, information = _mode(ranked, np.zeros(n_items), 1.0)
    item, usual, ratio, df = ranked.ravel(), 1.0, np.ones(n_items), np.full(n_items, np.inf)
    if rater is not None:
        rater = np.repeat(rater, ranked.shape[1])
        # With one rater for each item, or one trial from each rater, there is nothing to compare.
        if n_items + 1 < len(by_rater(item, rater)[1]) < len(item):
            ratio, df = _overdispersion(item, rater, slopes.ravel(), information.diagonal())
            usual = max(1.0, float(np.average(ratio, weights=information.diagonal())))
            scores, variance, _, information = _mode(ranked, scores, 1 / usual)
    own, centred = _variances((information / usual + sparse.eye(n_items) / variance).tocsr())
    from_prior = np.minimum(own / variance, 1)
    # The prior's scale is itself estimated, from the items.
    half = stdtrit(np.minimum(df / (1 - 0.99 * from_prior) ** 2, n_items), 0.975)
    half *= np.sqrt(centred * ((1 - from_prior) * ratio / usual + from_prior))
    scores = scores - scores.mean()
    return Estimates(scores, scores - half, scores + half)
