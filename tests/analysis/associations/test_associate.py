import runpy

import numpy as np
import pandas as pd
import pytest
from messages import facts
from scipy.spatial.distance import cdist, cosine
from sklearn.linear_model import RidgeCV
from sklearn.metrics import r2_score
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import optseg
from optseg import OptsegError, associate
from optseg.languages import language_pack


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


@pytest.mark.slow
def test_correlation_regression_and_prediction(world, tmp_path):
    scores, vectors, options = world
    found = associate(scores, predict=["up", "down", "novel"], **options)
    cosines = 1 - cdist(vectors[:80], vectors[80:], "cosine")
    expected = np.corrcoef(cosines[:, :2].mean(axis=1) - cosines[:, 2], scores["height"][:80])[0, 1]
    (row,) = found.correlations.itertuples()
    assert row.r == pytest.approx(expected, abs=1e-4) and row.low < row.r < row.high and row.n == 80
    assert row.p == 0.001 and "left out: unknown" in str(found) and "typo" in str(found)

    r2 = found.regression.set_index(["model", "regressor"])["r2"]
    assert r2["v.txt", "ridge"] > 0.75 and r2["v.txt", "network"] > 0.65
    assert r2["character n-grams", "ridge"] < 0.1
    assert list(found.regression["p"] < 0.05) == [False, True, True]
    assert len(found.grid) == 80 and (found.grid.groupby("fold")["chosen"].sum() == 1).all()
    predictions = found.predictions.set_index("item")
    assert predictions["predicted"]["up"] > 2 and predictions["predicted"]["down"] < -2
    assert (
        predictions["model"]["novel"] == "character n-grams" and predictions["cv_rmse"]["up"] < 0.6
    )
    assert "Correlations with the poles" in (
        found.save(tmp_path / "out") / "report.html"
    ).read_text("utf-8")


def test_twins_that_differ_in_case_do_not_leak():
    names = language_pack("nl").first_names()["name"][:80]
    twins = pd.DataFrame(
        {"word": [*names, *names.str.upper()], "x": [*np.random.default_rng(0).normal(size=80)] * 2}
    )
    assert associate(twins, seed=1).regression["r2"].max() < 0.1


@pytest.mark.slow
def test_spelling_predicts_a_names_gender_without_any_model(run):
    names = language_pack("en").first_names().query("gender != 'either' and percent > 0.02")
    names.assign(feminine=(names["gender"] == "female") * 1).to_csv("names.csv", index=False)
    assert run("associate names.csv --attributes feminine --out a")[0] == 0
    spelling, sounds = pd.read_csv("a/regression.csv").itertuples()
    assert spelling.r2 > 0.3 and spelling.mse < 0.18 and sounds.r2 > 0.15 and sounds.p == 0.001
    assert "a#" in set(pd.read_csv("a/weights.csv")["feature"][:3])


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
    assert found.regression["r2"].iloc[-1] == pytest.approx(r2_score(y, held_out), abs=0.05)
    assert found.regression["n"].iloc[-1] == 118 and r2_score(y, held_out) > 0.44


@pytest.mark.slow
def test_the_worked_study_from_simulated_responses(root, tmp_path):
    found = runpy.run_path(str(root / "analysis/score_worked_study.py"))["main"](tmp_path)
    assert len(found.regression) == 24 and abs(found.regression["r2"].mean()) < 0.02
    assert found.regression["p"].min() > 0.05
    assert "simulated responses" in (tmp_path / "associations/report.html").read_text("utf-8")
    again = optseg.repeat(tmp_path / "associations")
    assert again.regression.equals(found.regression) and again.warnings == found.warnings


def test_bad_scores_are_explained(world):
    scores, *_ = world
    with pytest.raises(OptsegError, match=facts('"w0"', "more than one", "`id`")):
        associate(pd.concat([scores, scores[:1]], ignore_index=True))
    with pytest.raises(OptsegError, match="regression needs 20"):
        associate(scores[:12])


@pytest.mark.slow
def test_the_sounds_name_the_feature_that_carries_an_effect(simulate, tmp_path):
    rng = np.random.default_rng(0)
    table = simulate.voicing_table(rng, simulate.made_up(rng, 120, "CVCV"), 0.5)
    found = associate(table, predict=["bugu", "puku"], seed=1)
    first = found.weights.groupby("model").first()
    assert first["feature"]["sound features"] == "consonants: voiced obstruent"
    assert first["feature"]["character n-grams"].strip("#") in simulate.VOICED
    assert first["weight"].min() > 0 and first["p"]["sound features"] == 0.001
    assert found.predictions["predicted"].diff()[1] < -1
    page = (found.save(tmp_path) / "report.html").read_text("utf-8")
    assert "voiced obstruent" in page and "guessed from spelling" in page
    held_out = pd.read_csv(tmp_path / "held_out.csv").groupby("model")
    for (_, own), row in zip(held_out, found.regression.itertuples(), strict=True):
        target = own["score"] - own["baseline"]
        errors = own["score"] - own["predicted"]
        assert sorted(own["item"]) == sorted(table["item"]) and own["item"].iloc[0] in page
        assert row.r2 == pytest.approx(1 - (errors**2).sum() / (target**2).sum(), abs=1e-3)
        assert row.r == pytest.approx(1 - cosine(target, own["scaled"]), abs=1e-3)


def test_a_column_of_ipa_comes_before_any_guess(simulate):
    rng = np.random.default_rng(1)
    table = simulate.voicing_table(rng, simulate.made_up(rng, 80, "CVCV"), 0.7)
    table = table.assign(IPA=table["item"], item=[f"sound{n}" for n in range(80)])
    table.loc[:2, ["item", "IPA"]] = [["night", ""], ["blorp", ""], ["sound2", ""]]
    found = associate(table, seed=1)
    assert list(found.items["ipa_source"][:4]) == ["dictionary", "guessed", "", "given"]
    sounds = found.regression.iloc[1]
    assert sounds["r2"] > 0.4 and sounds["n"] == 79 and "left out: sound2" in str(found)


def test_a_long_table_whose_scores_have_another_name(data):
    published = data / "ratings/character_names/ratings_published.csv"
    rows = associate(published, attributes="rating.mean", seed=1).regression
    rows = rows.set_index(["attribute", "item_type", "model"])
    assert len(rows) == 18 and rows["p"]["gender", "madeup", "character n-grams"] < 0.01


def test_unrated_items_are_named_and_their_sd_is_no_attribute(simulate):
    rng = np.random.default_rng(0)
    table = simulate.noise_table(rng, simulate.unrelated(rng, 30)).assign(sd=rng.random(30))
    table.loc[0, "score0"] = np.nan
    found = associate(table, seed=1)
    assert set(found.regression["attribute"]) == {"score0"} and set(found.regression["n"]) == {29}
    assert table["item"][0] in found.notes[0]


@pytest.mark.slow
def test_it_is_loaded_and_repeated(world, run):
    scores, _, options = world
    found = associate(scores, predict=["up"], grid="none", **options | {"seed": None})
    loaded = optseg.load(found.save("a"))
    assert repr(loaded) == repr(found) and loaded.grid.empty
    for name in ("headline", "correlations", "weights", "held_out", "items", "predictions"):
        numbers = getattr(found, name).select_dtypes("number")
        assert np.allclose(getattr(loaded, name)[numbers.columns], numbers), name
    assert "the same figures" in run("associate --recipe a --out b")[1]


def test_a_listener_stops_the_networks(world):
    def stop(_, share):
        if share and share > 0.61:  # the second model's ridges end at 0.6
            raise optseg.Cancelled

    with pytest.raises(optseg.Cancelled), optseg.listening(stop):
        associate(world[0], **world[2])
