"""Nested validation, permutations and intervals, on simulated arrays."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge as Reference

from optseg.analysis.associations.fitting.cross_validation import PredictionTask, cross_validate
from optseg.analysis.associations.fitting.inference import p_values, permute_scores
from optseg.analysis.associations.fitting.inference import table_with_p_values as table_of
from optseg.analysis.associations.fitting.ridge import Ridge
from optseg.analysis.associations.items.sample import Sample
from optseg.analysis.associations.predictors.models import Model, ngram_model
from optseg.models.vectors import Vectors


def sample_of(scores, families):
    names, count = list(map(str, range(scores.shape[1]))), len(scores)
    return Sample("item", names, np.arange(count), scores, families, np.ones((count, 1)))


def validated(sample, model, grid="none"):
    return cross_validate(PredictionTask(sample, model), grid, 1, lambda share: None)


def embedding(layers):
    named = {str(at): layer for at, layer in enumerate(layers)}
    return Model("m", named, np.ones(layers.shape[1], bool), vectors=Vectors("m", "", None))


@pytest.mark.parametrize("width", [5, 60])
def test_a_family_left_out_is_as_if_ridge_were_fitted_without_it(width):
    rng = np.random.default_rng(0)
    features, scores = rng.normal(size=(30, width)).astype(np.float32), rng.normal(size=(30, 1))
    families = rng.integers(0, 14, 30)
    ridge = Ridge(features, sample_of(scores, families))
    shares = ridge.eigenvalues / (ridge.eigenvalues + 7)
    residuals = scores - Reference(7).fit(features, scores).predict(features).reshape(-1, 1)
    errors = ridge._leave_family_out_errors(residuals[None], shares[None])[0, :, 0]
    for held in (families == family for family in set(families)):
        fitted = Reference(7).fit(features[~held], scores[~held, 0])
        expected = scores[held, 0] - fitted.predict(features[held])
        np.testing.assert_allclose(errors[held], expected, atol=1e-3)


def test_no_score_of_a_family_touches_its_own_predictions():
    rng = np.random.default_rng(0)
    model, scores = embedding(rng.normal(size=(3, 60, 8))), rng.normal(size=(60, 1))
    families = np.arange(60) // 3
    before, after = (
        pd.concat(validated(sample_of(own, families), model).held_out)["predicted"]
        for own in (scores, scores + 50 * (families == 0)[:, None])
    )
    np.testing.assert_allclose(before[:3], after[:3], atol=1e-5)
    assert (before[3:] - after[3:]).abs().max() > 1


@pytest.mark.slow
def test_shuffled_scores_cannot_be_predicted_however_many_choices_there_are():
    rng = np.random.default_rng(1)
    layers = rng.standard_normal((8, 100, 150)).astype(np.float32)
    sample = sample_of(rng.permutation(layers[0, :, :1]).astype(float), np.arange(100))
    rows = table_of(validated(sample, embedding(layers), "default").tests, ["layer", "r2"])
    assert rows["r2"][rows["layer"] == "best"].between(-0.15, 0.05).all()
    assert len(rows) == 10 and rows["p"].min() > 0.05


def test_permutations_move_whole_families():
    families = np.repeat(np.arange(12), [1, 3] * 6)
    sample = sample_of(families[:, None] * 1.0, families)
    (permuted,) = permute_scores(sample, 1)
    assert (pd.DataFrame(permuted).groupby(families).nunique() == 1).all(axis=None)
    np.testing.assert_allclose(permuted[:, 0], families - families.mean(), atol=1e-6)
    assert len(np.unique(permuted[1])) == 6


def test_the_correction_counts_rows_that_are_alike_as_one():
    statistics = np.random.default_rng(0).normal(size=(20, 1000))
    statistics[0, 0] = 2.3
    corrected, alone = p_values(statistics)
    assert corrected[0] == pytest.approx(1 - (1 - alone[0]) ** 20, abs=0.06) and alone[0] < 0.03
    assert (corrected >= alone).all() and p_values(statistics[[0] * 20])[0][0] == alone[0]


@pytest.mark.slow
@pytest.mark.parametrize(("kind", "count"), [("unrelated", 24), ("suffixed", 24), ("uneven", 100)])
def test_noise_centres_on_zero_and_is_seldom_a_finding(simulate, kind, count):
    """Each three attributes stand for one data set."""
    rows, smallest = [], []
    for seed in range(240 // count):  # r varies more with few items, so they need more sets
        rng = np.random.default_rng(seed)
        families = getattr(simulate, kind)(rng, count)
        table = simulate.noise_table(rng, families, 150)
        numbers = np.repeat(np.arange(len(families)), list(map(len, families)))
        sample = sample_of(table.iloc[:, 1:].to_numpy(), numbers)
        tests = validated(sample, ngram_model(table["item"])).tests
        rows += [test.row for test in tests]
        smallest += [table_of(tests[at : at + 3], [])["p"].min() for at in range(0, 150, 3)]
    rows = pd.DataFrame(rows)
    assert abs(rows["r"].mean()) < 0.05 and abs(rows["r2"].mean()) < 0.04
    assert ((rows["low"] < 0) & (rows["high"] > 0)).mean() > 0.92
    assert np.mean(np.array(smallest) < 0.05) <= 0.07


def test_all_attributes_and_permutations_share_one_factorisation_a_fold(monkeypatch):
    from optseg.analysis.associations.fitting import ridge

    sizes, eigh = [], ridge.eigh
    monkeypatch.setattr(ridge, "eigh", lambda a, **k: sizes.append(len(a)) or eigh(a, **k))
    rng = np.random.default_rng(0)
    validated(
        sample_of(rng.normal(size=(500, 4)), np.arange(500)), embedding(rng.random((1, 500, 9)))
    )
    assert sizes == [9] * 10


def test_a_category_of_one_item_does_not_upset_the_inner_folds():
    rng = np.random.default_rng(0)
    features, scores = rng.normal(size=(30, 60)).astype(np.float32), rng.normal(size=(30, 1))
    plain = sample_of(scores, np.arange(30))
    singled = replace(plain, controls=np.column_stack([np.ones(30), np.eye(30)[0] - 1 / 30]))
    before, after = (Ridge(features, own).fit() for own in (plain, singled))
    assert after.inner_mse == pytest.approx(before.inner_mse, rel=0.1)
    assert after.inner_rms < 2 * before.inner_rms
