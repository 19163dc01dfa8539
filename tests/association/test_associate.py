import runpy

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.linear_model import RidgeCV
from sklearn.metrics import r2_score
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from optseg import OptsegError, associate
from optseg.association.validate import Task, cross_validate
from optseg.features.names import first_names


@pytest.fixture
def world(tmp_path):
    """Simulated vectors, and scores that follow their first dimension."""
    rng = np.random.default_rng(0)
    words = [f"w{number}" for number in range(80)] + ["up", "above", "down"]
    vectors = pd.DataFrame(rng.standard_normal((83, 6)).round(3), words)
    vectors.iloc[80:, 0] = [4, 3, -4]
    vectors.to_csv(tmp_path / "v.txt", sep=" ", header=False)
    (tmp_path / "poles.toml").write_text('[Height]\nhigh = ["up", "above", "typo"]\nlow = ["down"]')
    scores = pd.DataFrame(
        {"word": words[:80], "height": vectors[0][:80].to_numpy() + rng.normal(0, 0.4, 80)}
    )
    scores.loc[80] = ["unknown", 9.0]
    return (
        scores,
        vectors,
        {"vectors": tmp_path / "v.txt", "poles": tmp_path / "poles.toml", "seed": 1},
    )


def test_correlation_regression_and_prediction(world, tmp_path):
    scores, vectors, options = world
    found = associate(scores, predict=["up", "down", "novel"], **options)
    cosines = 1 - cdist(vectors[:80], vectors[80:], "cosine")
    expected = np.corrcoef(cosines[:, :2].mean(axis=1) - cosines[:, 2], scores["height"][:80])[0, 1]
    (row,) = found.correlations.itertuples()
    assert row.r == pytest.approx(expected, abs=1e-4) and row.low < row.r < row.high and row.n == 80
    assert "left out: unknown" in found.notes[0] and "typo" in found.notes[1]

    r2 = found.regression.set_index(["model", "regressor"])["r2"]
    assert r2["v.txt", "ridge"] > 0.75 and r2["v.txt", "network"] > 0.65
    assert r2["character n-grams", "ridge"] < 0.1
    assert len(found.grid) == 80 and (found.grid.groupby("fold")["chosen"].sum() == 1).all()
    predictions = found.predictions.set_index("item")
    assert predictions["predicted"]["up"] > 2 and predictions["predicted"]["down"] < -2
    assert (
        predictions["model"]["novel"] == "character n-grams" and predictions["cv_rmse"]["up"] < 0.6
    )
    assert "Correlations with the poles" in (
        found.save(tmp_path / "out") / "report.html"
    ).read_text("utf-8")


def test_shuffled_scores_cannot_be_predicted_however_many_choices_there_are():
    rng = np.random.default_rng(1)
    layers = rng.standard_normal((8, 100, 150)).astype(np.float32)
    scores = rng.permutation(layers[0, :, 0]).astype(float)
    task = Task("a", "t", "m", layers, list(range(8)), scores, np.arange(100).astype(str))
    regression, _ = cross_validate([task], "default", 1)
    assert regression.loc[regression["layer"] == "best", "r2"].between(-0.15, 0.05).all()


def test_twins_that_differ_in_case_do_not_leak():
    names = first_names("nl")["name"][:80]
    twins = pd.DataFrame(
        {"word": [*names, *names.str.upper()], "x": [*np.random.default_rng(0).normal(size=80)] * 2}
    )
    assert associate(twins, seed=1).regression["r2"].item() < 0.1


def test_spelling_predicts_a_names_gender_without_any_model(run):
    names = first_names("en").query("gender != 'either' and percent > 0.02")
    names.assign(feminine=(names["gender"] == "female") * 1).to_csv("names.csv", index=False)
    assert run("associate names.csv --attributes feminine --out a")[0] == 0
    (row,) = pd.read_csv("a/regression.csv").itertuples()
    assert row.r2 > 0.3 and row.mse < 0.18


def test_the_character_names(data):
    folder = data / "ratings/character_names"
    published = pd.read_csv(folder / "ratings_published.csv").query("attribute == 'gender'")
    scores = published[["name", "rating.mean"]]
    found = associate(scores, vectors=folder / "names_fasttext_lexical.vec", grid="none", seed=1)
    vectors = pd.read_csv(
        folder / "names_fasttext_lexical.vec", sep=r"\s+", skiprows=1, header=None, index_col=0
    )
    y = scores.set_index(scores["name"].str.lower())["rating.mean"]
    y = y[y.index.isin(vectors.index)]
    probe = make_pipeline(StandardScaler(), RidgeCV(np.geomspace(1e-2, 1e6, 17)))
    held_out = cross_val_predict(
        probe, vectors.loc[y.index], y, cv=KFold(10, shuffle=True, random_state=1)
    )
    assert found.regression["r2"].iloc[-1] == pytest.approx(r2_score(y, held_out), abs=1e-3)
    assert found.regression["n"].iloc[-1] == 118 and r2_score(y, held_out) > 0.44


def test_the_worked_study_from_simulated_responses(root, tmp_path):
    found = runpy.run_path(str(root / "analysis/score_worked_study.py"))["main"](tmp_path)
    assert len(found.regression) == 12 and abs(found.regression["r2"].mean()) < 0.04
    assert "simulated responses" in (tmp_path / "associations/report.html").read_text("utf-8")


def test_bad_scores_are_explained(world):
    scores, *_ = world
    with pytest.raises(OptsegError, match='"w0" has more than one score'):
        associate(pd.concat([scores, scores[:1]], ignore_index=True))
    with pytest.raises(OptsegError, match="regression needs 20"):
        associate(scores[:12])
