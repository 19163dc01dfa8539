import tracemalloc
from itertools import permutations

import numpy as np
import pytest
from scipy.optimize import approx_fprime

from optseg.stats import best_worst, ratings
from optseg.stats.raters import Answers, _minority_camp


def simulate(n_items, trials, sd, rng, size=4):
    truth = rng.normal(0, sd, n_items)
    shown = np.concatenate(
        [rng.permutation(n_items) for _ in range(trials * size // n_items)]
    ).reshape(-1, size)
    order = np.argsort(-truth[shown] - rng.gumbel(size=shown.shape), axis=1)
    return truth - truth.mean(), np.take_along_axis(shown, order, axis=1)


@pytest.mark.parametrize("size", [3, 4, 5])
def test_the_likelihood_is_a_distribution_with_the_right_derivatives(size):
    rng = np.random.default_rng(size)
    scores = rng.normal(size=size)
    outcomes = [
        [b, *(i for i in range(size) if i not in (b, w)), w]
        for b, w in permutations(range(size), 2)
    ]
    assert sum(
        np.exp(best_worst.likelihood(scores, np.array([o]))[0]) for o in outcomes
    ) == pytest.approx(1)
    ranked = np.array(outcomes[:3])

    def gradient(at):
        return np.bincount(ranked.ravel(), best_worst.likelihood(at, ranked)[1].ravel())

    numeric = approx_fprime(scores, lambda at: best_worst.likelihood(at, ranked)[0])
    np.testing.assert_allclose(numeric, gradient(scores), atol=1e-5)
    information = best_worst.likelihood(scores, ranked)[2].toarray()
    np.testing.assert_allclose(approx_fprime(scores, gradient), -information, atol=1e-5)


@pytest.mark.slow
@pytest.mark.parametrize("sd", [0.5, 1])
def test_intervals_cover_the_truth_without_rescaling(sd):
    rng, covered = np.random.default_rng(1), []
    for _ in range(20):
        truth, ranked = simulate(200, 1600, sd, rng)
        found = best_worst.fit_scores(ranked, 200)
        covered.append((found.low < truth) & (truth < found.high))
    assert 0.93 < np.mean(covered) < 0.97


def test_the_shortcut_for_many_items_gives_nearly_the_same(monkeypatch):
    _, ranked = simulate(600, 3000, 1, np.random.default_rng(0))
    exact = best_worst.fit_scores(ranked, 600)
    monkeypatch.setattr(best_worst, "MAX_ITEMS_FOR_FULL_COVARIANCE", 0)
    short = best_worst.fit_scores(ranked, 600)
    assert np.abs(short.score - exact.score).max() < 0.03
    assert np.abs((short.high - short.low) / (exact.high - exact.low) - 1).max() < 0.03


def test_allowing_for_bias_beats_plain_means_and_is_calibrated():
    rng, errors, covered = np.random.default_rng(0), [], []
    for _ in range(60):
        truth, bias = rng.normal(size=80), rng.normal(0, 1.5, 60)
        rater, item = (
            np.repeat(np.arange(60), 12),
            np.concatenate([rng.permutation(80) for _ in range(9)]),
        )
        values = truth[item] + bias[rater] + rng.normal(size=720)
        found = ratings.bias_corrected_means(item, rater, values, (values.min(), values.max()))
        plain = np.bincount(item, values) / 9
        errors.append([np.std(found.score - truth), np.std(plain - truth)])
        covered.append((found.low < truth) & (truth < found.high))
    assert np.mean(errors, axis=0)[0] < 0.7 * np.mean(errors, axis=0)[1]
    assert 0.93 < np.mean(covered) < 0.97


def test_a_camp_is_found_among_thousands_without_a_table_of_all_pairs():
    rng, people, items = np.random.default_rng(1), 4000, 40
    views, is_other = rng.normal(size=(2, items)), np.arange(people) < people // 4
    views[1] = 0.3 * views[0] + views[1]
    values = views[is_other.astype(int)] + rng.normal(0, 0.5, (people, items))
    answers = Answers.from_values(*np.indices(values.shape).reshape(2, -1), values.ravel())
    tracemalloc.start()
    try:
        camp, peak = (
            _minority_camp(answers, np.ones(people, bool)),
            tracemalloc.get_traced_memory()[1],
        )
    finally:
        tracemalloc.stop()
    assert (camp == is_other).mean() > 0.99
    assert peak < 4 * people**2
