"""The tests and the shortcut that feeds them, against their textbook forms."""

from itertools import product

import numpy as np
import pytest
from scipy import stats
from scipy.stats import binomtest

from optseg.analysis.power.simulation.analyses import p_values
from optseg.analysis.power.simulation.curves import wilson_interval
from optseg.analysis.power.simulation.designs import BLOCKS_OF_DESIGN, FACTORS_OF_TEST, Design
from optseg.analysis.power.simulation.draw import (
    draw_effects,
    draw_margins,
    draw_trials,
    margins_of,
)
from optseg.analysis.power.simulation.model import WESTFALL_SHARES, ResponseModel
from optseg.analysis.power.simulation.runs import Simulation, featureless_stimuli
from optseg.engine.sizes import even_sizes

MODEL = ResponseModel(0.25, {term: share**0.5 for term, share in WESTFALL_SHARES.items()})


def studies(design, runs, p=12, q=16, model=MODEL):
    rng = np.random.default_rng(1)
    explained = [np.zeros((runs, size)) for size in even_sizes(q, design.n_sets)]
    effects = draw_effects(model, even_sizes(p, design.n_groups), explained, rng)
    trials = [draw_trials(model, effects, block, rng)[1] for block in design.blocks]
    margins = [margins_of(t, block) for t, block in zip(trials, design.blocks, strict=True)]
    return effects, trials, margins


def test_participants_is_the_usual_t_test():
    design = Design(("counterbalanced",))
    _, trials, study = studies(design, 5, p=13)
    means = [t.mean(axis=(1, 3)) for t in trials]
    paired = stats.ttest_rel(np.hstack(means[1:3]), np.hstack(means[::3]), axis=1)
    assert p_values("participants", design, study, []) == pytest.approx(paired.pvalue, rel=1e-3)

    design = Design(("participants-within",))
    _, trials, study = studies(design, 5, p=13)
    between = stats.ttest_ind(*(t.mean(axis=(1, 3)) for t in trials), axis=1)
    assert p_values("participants", design, study, []) == pytest.approx(between.pvalue, rel=1e-3)


def test_without_participant_variation_the_mixed_tests_are_regressions_over_items():
    design = Design(("items-within",))
    _, trials, study = studies(
        design, 1, q=21, model=ResponseModel(0.25, {"item": 1.0, "noise": 1e-4})
    )
    y = np.hstack([t.mean(axis=(0, 1, 2)) for t in trials])
    features = np.random.default_rng(0).standard_normal((21, 2)) + y[:, None] / 2
    covariates = [features[None, :11], features[None, 11:]]
    X = np.column_stack([np.repeat([-1, 1], [11, 10]), np.ones(21), features])
    for analysis, k in (("mixed", 2), ("mixed+covariates", 4)):
        beta, (rss,), *_ = np.linalg.lstsq(X[:, :k], y, rcond=None)
        t = beta[0] / np.sqrt(rss / (21 - k) * np.linalg.inv(X[:, :k].T @ X[:, :k])[0, 0])
        expected = 2 * stats.t.sf(abs(t), 21 - k)
        assert p_values(analysis, design, study, covariates)[0] == pytest.approx(expected, rel=1e-2)


@pytest.mark.parametrize(
    "design",
    [Design((name,)) for name in BLOCKS_OF_DESIGN] + [Design(("items-within", "crossed"))],
    ids=str,
)
def test_drawing_margins_is_the_same_as_drawing_every_trial(design):
    effects, _, from_trials = studies(design, 6000, p=7, q=9)
    rng = np.random.default_rng(2)
    direct = [draw_margins(MODEL, effects, block, rng).shifted_by(0.25) for block in design.blocks]
    for part in range(3):
        a, b = (np.reshape(study[0][part], (6000, -1))[:, 0] for study in (from_trials, direct))
        assert stats.ks_2samp(a, b).pvalue > 0.001
    assert (
        stats.ks_2samp(*(p_values("mixed", design, s, []) for s in (from_trials, direct))).pvalue
        > 0.001
    )


@pytest.mark.parametrize("factors", list(product(BLOCKS_OF_DESIGN, repeat=2)), ids="x".join)
def test_every_2_x_2_holds_its_alpha(factors):
    for tested in FACTORS_OF_TEST.values():
        design = Design(factors, tested)
        simulation = Simulation(design, MODEL, 3000, 0.05, 1)
        false, true = (
            simulation.count_rejections(featureless_stimuli(42, design), 33)["mixed"] / 3000
        )
        assert 0.035 < false < 0.066 and true > 0.35


@pytest.mark.parametrize("count", [0, 1, 37, 200])
def test_the_interval_of_a_rate_is_wilsons(count):
    expected = binomtest(count, 200).proportion_ci(method="wilson")
    assert wilson_interval(count, 200) == pytest.approx(tuple(expected), abs=1e-12)
