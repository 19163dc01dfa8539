"""Short searches: when they may stop, and what they still reach."""

import numpy as np
import pandas as pd
import pytest

from optseg import anticluster, listening, make_lists
from optseg.engine.methods.early_stopping import WithinLevels, make_stopping_rule
from optseg.engine.problem import Problem

HALF = np.random.default_rng(0).standard_normal((200, 2))
LABELS, ONE = np.repeat([0, 1], 200), Problem(np.zeros(400, np.int64), 2)


def is_enough(other, strictness=1):
    return make_stopping_rule(ONE, np.r_[HALF, other], np.full(2, strictness))(LABELS, False)


def test_each_kind_of_gap_keeps_the_search_going():
    centred = HALF - HALF.mean(axis=0)
    assert is_enough(HALF) and is_enough(HALF + 0.002)
    assert not is_enough(HALF + 0.005)
    assert not is_enough(HALF + 0.01 * centred)
    assert not is_enough(HALF - 2 * centred)  # mirrored, so that only the shapes differ
    assert not is_enough(np.c_[HALF[:, 0], np.roll(HALF[:, 1], 1)])  # only the correlations
    assert not is_enough(HALF + 0.002, strictness=2)


def test_a_factor_is_compared_within_its_levels_alone():
    problem, same = Problem(LABELS, 2), np.tile(HALF[:100], (4, 1))
    labels = np.tile(np.repeat([0, 1], 100), 2)
    for values, expected in [(same[:, 0] + LABELS, True), (same[:, 0] + labels, False)]:
        factors = [WithinLevels(values, np.arange(2))]
        assert make_stopping_rule(problem, same, np.ones(2), factors)(labels, False) is expected


def test_short_lists_may_differ_by_two_items_in_the_end_but_never_in_their_means():
    problem, labels = Problem(np.zeros(40, np.int64), 2), np.repeat([0, 1], 20)
    first = np.arange(20.0)
    for moved, shift, expected in [(2, 0, True), (3, 0, False), (2, 0.1, False)]:
        # Two clumps, so that a hair's breadth changes the KS gap and nothing else.
        one, other = first // 10, first // 10 + 1e-6 * (first < moved) + shift
        judge = make_stopping_rule(problem, np.r_[one, other][:, None], np.ones(1))
        assert not judge(labels, False) and judge(labels, True) is expected


def test_an_easy_choice_stops_early():
    table = pd.DataFrame(np.random.default_rng(1).random((6000, 2)), columns=["a", "b"])
    shares = []
    with listening(lambda task, share: shares.append(share or 0)):
        lists = make_lists(table.reset_index(), n_lists=2, size=100, match="a,b", seed=1)
    assert max(share for share in shares if share < 1) < 0.25
    assert (lists.balance[["mean_gap", "sd_gap", "ks_gap"]].max() <= [0.003, 0.006, 0.03]).all()


@pytest.mark.parametrize("sizes", [[500] * 8, [3000, 700, 300]])
def test_the_lowest_effort_still_balances(sizes):
    X = np.random.default_rng(2).standard_normal((4000, 3))
    labels = anticluster(X, sizes, "kplus", effort=1e-6, seed=1)
    assert np.bincount(labels).tolist() == sizes
    means = [X[labels == own].mean(axis=0) for own in range(len(sizes))]
    assert np.ptp(means, axis=0).max() < 0.005  # random lists give 0.1


@pytest.mark.parametrize("sizes", [[10] * 100, [41, 42, 41, 42, 42] * 5, [1, 2] * 150])
def test_the_lowest_effort_deals_short_lists_well_and_by_its_seed(sizes):
    X = np.random.default_rng(3).standard_normal((sum(sizes), 2)) + 100
    labels, again, other = (
        anticluster(X, sizes, "variance", effort=1e-6, seed=s) for s in (1, 1, 2)
    )
    assert np.bincount(labels).tolist() == sizes
    assert (labels == again).all() and (labels != other).any()

    def loss(labels):
        sums = np.array([np.bincount(labels, own - own.mean()) for own in X.T])
        return (sums**2 / sizes).sum()

    by_chance = loss(np.random.default_rng(0).permutation(labels))
    assert loss(labels) < by_chance * (0.01 if min(sizes) > 1 else 0.25)
