"""The greedy method, against a direct transcription of its description with full matrices."""

import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform
from scipy.stats import zscore

from optseg.engine.methods.greedy import assign_greedily, make_distance_function
from optseg.engine.problem import Problem


@pytest.mark.parametrize("seed", range(5))
def test_it_chooses_what_the_matrices_would(seed):
    rng = np.random.default_rng(seed)
    features, weights = rng.standard_normal((70, 3)) * [1, 10, 100], np.array([1.0, 2.0, 1.0])
    vectors = rng.standard_normal((70, 6))
    summed = sum(w * zscore(pdist(f[:, None])) for f, w in zip(features.T, weights, strict=True))
    table = squareform(summed + zscore(pdist(vectors, "cosine")))
    closest = np.unravel_index((table + np.diag(np.full(70, np.inf))).argmin(), table.shape)
    lists = [[item] for item in closest]
    for _ in range(9):
        waiting = [0, 1]
        while waiting:
            free = [item for item in range(70) if item not in lists[0] + lists[1]]
            _, item, turn = max((table[i, lists[k]].mean(), i, k) for k in waiting for i in free)
            lists[turn].append(item)
            waiting.remove(turn)

    directions = (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)
    problem = Problem(np.zeros(70, int), 2, np.array([10, 10]))
    labels = assign_greedily(
        problem, make_distance_function(features, weights, directions, 1), rng, lambda _: 0
    )
    assert {frozenset(np.flatnonzero(labels == k)) for k in (0, 1)} == set(map(frozenset, lists))
