"""A rank-ordered logit for best-worst choices, with a normal prior whose scale is estimated.

A trial is a ranking whose middle is unknown, so its probability is the sum over the orders of the
unchosen items. Intervals come from the Laplace approximation.
"""

from itertools import permutations

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import cg
from scipy.special import logsumexp, softmax

# Up to this many items, the posterior's covariance is worked out in full.
MOST_EXACT = 1500


def likelihood(
    scores: np.ndarray, ranked: np.ndarray
) -> tuple[float, np.ndarray, sparse.csr_matrix]:
    """The log-likelihood, its gradient, and minus its Hessian.

    `ranked` is trials x items, with the best first and the worst last.
    """
    (trials, size), n = ranked.shape, len(scores)
    own = scores[ranked]
    orders = [(0, *middle, size - 1) for middle in permutations(range(1, size - 1))]
    logs, slopes = np.zeros((len(orders), trials)), np.zeros((len(orders), trials, size))
    # Each stage of a ranking is a choice among the items that are left.
    stages = {}
    for left in {tuple(sorted(order[at:])) for order in orders for at in range(size - 1)}:
        masked = np.where(np.isin(np.arange(size), left), own, -np.inf)
        total = logsumexp(masked, axis=1)
        stages[left] = total, np.exp(masked - total[:, None])
    for number, order in enumerate(orders):
        for at, chosen in enumerate(order[:-1]):
            total, shares = stages[tuple(sorted(order[at:]))]
            logs[number] += own[:, chosen] - total
            slopes[number] -= shares
            slopes[number, :, chosen] += 1
    weights = softmax(logs, axis=0)
    slope = np.einsum("ot,oti->ti", weights, slopes)
    curvature = -np.einsum("ot,oti,otj->tij", weights, slopes - slope, slopes - slope)
    for left, (_, shares) in sorted(stages.items()):
        passes = [tuple(sorted(order[size - len(left) :])) == left for order in orders]
        weighted = weights[passes].sum(axis=0)[:, None] * shares
        curvature += weighted[:, :, None] * (np.eye(size) - shares[:, None, :])
    places = np.repeat(ranked, size, axis=1).ravel(), np.tile(ranked, size).ravel()
    information = sparse.csr_matrix((curvature.ravel(), places), shape=(n, n))
    return logsumexp(logs, axis=0).sum(), np.bincount(ranked.ravel(), slope.ravel(), n), information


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


def fit(ranked: np.ndarray, n_items: int) -> tuple[np.ndarray, np.ndarray]:
    """Centred scores, and their standard errors."""
    scores, variance = np.zeros(n_items), 1.0
    fitness, gradient, information = likelihood(scores, ranked)
    for _ in range(200):
        precision = information + sparse.eye(n_items) / variance
        step = cg(precision, gradient - scores / variance, rtol=1e-8)[0]
        before = fitness - scores @ scores / variance / 2
        for _ in range(30):
            fitness, gradient, information = likelihood(tried := scores + step, ranked)
            if fitness - tried @ tried / variance / 2 >= before - 1e-9:
                break
            step = step / 2
        scores = tried
        own, centred = _variances((information + sparse.eye(n_items) / variance).tocsr())
        # MacKay's update. An imagined score of 1 keeps a small study's scale off zero.
        earlier, variance = variance, (scores @ scores + 1) / (n_items - own.sum() / variance + 1)
        variance = min(variance, 25.0)
        if np.abs(step).max() < 2e-3 and abs(np.log(variance / earlier)) < 2e-3:
            break
    return scores - scores.mean(), np.sqrt(centred)
