"""Default scores are fit to publish. The simulations are those of benchmarks/intervals.py."""

import runpy

import numpy as np
import pandas as pd
import pytest
from messages import facts

from optseg import OptsegError, make_nonwords, new_study, score, simulate_study
from optseg.stats import raters


@pytest.fixture(scope="module")
def simulate(root):
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(root / "benchmarks")
        return runpy.run_path(str(root / "benchmarks/intervals.py"))


def panel(kinds, seed=0):
    rng = np.random.default_rng(seed)
    truth, other = rng.normal(4, 1.2, (2, 60))
    views = {"honest": truth, "reversed": 8 - truth, "other": other}
    values = [
        rng.normal(views[kind], 0.9).round().clip(1, 7)
        if kind in views
        else rng.integers(1, 8, 60)
        if kind == "random"
        else np.full(60, 4)
        for kind in kinds
    ]
    table = pd.DataFrame(values, [f"{kind}{n}" for n, kind in enumerate(kinds)]).add_prefix("i")
    return (
        table.rename_axis("participant").reset_index().melt("participant", None, "item", "rating")
    )


@pytest.mark.parametrize("ends", [(1, 7), (0, 100)])
@pytest.mark.parametrize("centre", [0, 1.5])
def test_rating_intervals_cover_in_every_third_and_stay_on_the_scale(simulate, ends, centre):
    rng = np.random.default_rng(3)
    runs = [simulate["rating_study"](rng, ends, 120, 60, 16, 0.4, centre) for _ in range(40)]
    assert all(0.92 < share < 0.98 for share in simulate["by_thirds"](runs).values())
    for _, found, _ in runs:
        assert (
            np.diff([[ends[0]] * 120, found.low, found.score, found.high, [ends[1]] * 120], axis=0)
            > -1e-9
        ).all()


@pytest.mark.slow
@pytest.mark.parametrize("repeats", [3, 8])
def test_best_worst_intervals_cover_when_raters_see_items_again(simulate, repeats):
    rng = np.random.default_rng(repeats)
    runs = [run for _ in range(5) for run in simulate["choice_study"](rng, 40, 20, repeats, 1.0)]
    assert all(0.92 < share < 0.98 for share in simulate["by_thirds"](runs).values())


def test_sd_unrated_items_and_the_use_of_the_scale():
    table = pd.DataFrame({"item": list("aaabbc"), "rating": [1, 2, 4, 7, 8, -99]})
    with pytest.raises(OptsegError, match=facts('missing="-99"', 'scale="-99..8"')):
        score(table)
    with pytest.raises(OptsegError, match=facts("outside", "1 to 7", '"8"')):
        score(table, scale="1..7", missing=-99)
    scores = score(table, scale=(1, 7), missing="8,-99")
    assert scores.table["n"].tolist() == [3, 1, 0] and scores.table["score"].isna().tolist()[2]
    assert scores.table["sd"][0] == pytest.approx(np.std([1, 2, 4], ddof=1), abs=1e-6)
    assert scores.usage.tolist() == [1, 1, 0, 1, 0, 0, 1] and "times used" in repr(scores)
    assert "Nobody rated 1 item" in repr(scores)


@pytest.mark.parametrize(
    ("ratings", "codes"),
    [
        (range(1, 8), [99]), (range(1, 6), [9]), (range(1, 8), [-9, 999]), (range(101), [-99]),
        (range(101), [999]), (range(1, 8), [55]), ([0, 1], [-99] * 50), (range(101), []),
        ([0, 3, 5, 50, 97, 100], []), (np.geomspace(300, 2500, 40).round(), []), ([1, 2, 9], []),
    ],
)  # fmt: skip
def test_only_values_far_from_the_rest_are_refused(ratings, codes):
    table = pd.DataFrame({"item": "a", "rating": [*ratings, *ratings, *codes]})
    if codes:
        with pytest.raises(OptsegError, match="far from"):
            score(table)
    assert score(table, missing=codes).table["n"][0] == 2 * len(ratings)


@pytest.mark.slow
def test_random_raters_are_left_out_and_listed():
    table = panel(["honest"] * 43 + ["random"] * 16 + ["flat"])
    scores, honest = score(table), score(table[table["participant"].str.startswith("honest")])
    flagged = scores.raters["participant"][scores.raters["flagged"]]
    assert len(flagged) >= 16 and not flagged.str.startswith("honest").any()
    assert set(scores.exclusions["participant"]) == set(flagged) and flagged.iloc[0] in repr(scores)
    assert scores.table["score"].std() > 0.97 * honest.table["score"].std()
    kept = score(table, keep_flagged=True)
    assert kept.exclusions.empty and kept.table["score"].std() < 0.8 * honest.table["score"].std()


@pytest.mark.parametrize("size", [8, 25])
@pytest.mark.parametrize(
    ("kind", "verdict"), [("reversed", raters.REVERSED_SCALE), ("other", raters.THINKS_OTHERWISE)]
)
def test_a_group_with_another_view_is_reported_and_counts(kind, verdict, size):
    scores = score(table := panel(["honest"] * (60 - size) + [kind] * size))
    named = scores.raters["participant"][scores.raters["verdict"] == verdict]
    assert len(named) == size and named.str.startswith(kind).all() and scores.exclusions.empty
    assert f"A group of {size} raters" in scores.warnings[-1]
    assert set(score(table, leave_out=list(named)).table["n"]) == {60 - size}


@pytest.mark.slow
@pytest.mark.parametrize("design", [(20, 20, 1.0), (200, 40, 1.0), (100, 100, 3.0), (50, 50, 99.0)])
def test_honest_raters_are_seldom_lost_or_called_a_group(simulate, design):
    rng = np.random.default_rng(0)
    judged = pd.concat(simulate["panel"](rng, ["honest"] * 40, *design) for _ in range(20))
    assert (judged["verdict"] != "").mean() <= 0.01


@pytest.mark.slow
def test_a_study_knows_its_scale_its_items_and_their_kinds(tmp_path):
    words = pd.DataFrame({"word": ["window", "garden", "pencil", "butter"], "list": 1})
    study = new_study(tmp_path / "s", items=make_nonwords(words, seed=1), task="likert", seed=1)
    (path,) = simulate_study(study, 1, seed=1).glob("participant*")
    table = pd.read_csv(path, dtype=str, keep_default_na=False)
    table[:12].to_csv(path, index=False)
    scores = score(path)
    assert len(scores.table) == 32 and (scores.table["n"] == 0).sum() >= 25
    assert scores.wide.set_index("item")["lexicality"]["window"] == "word"
    table.assign(rating="8").to_csv(path, index=False)
    with pytest.raises(OptsegError, match=facts("outside", "1 to 7")):
        score(path)


@pytest.mark.slow
def test_the_worked_studys_time_limit_never_drops_a_large_share(tmp_path):
    study = new_study(tmp_path / "s", seed=1)
    text = (
        (study / "study.toml").read_text("utf-8").replace('task = "best-worst"', 'task = "likert"')
    )
    (study / "study.toml").write_text(text, "utf-8")
    for path in simulate_study(study, 3, seed=1).glob("participant*"):
        table = pd.read_csv(path, dtype=str, keep_default_na=False)
        table.assign(rt=table["rt"].astype(float) / 3).to_csv(path, index=False)
    scores = score(study / "simulated")
    assert scores.reliability["trials"].sum() == 3 * 192 and "not applied" in repr(scores)
    assert score(study / "simulated", min_rt=3).reliability["trials"].sum() < 200


@pytest.mark.slow
def test_a_five_point_scale_from_its_option_to_the_paragraph(tmp_path):
    study = new_study(
        tmp_path / "s", items=list("abcdefgh"), task="likert", likert_points=5, seed=1
    )
    scores = score(simulate_study(study, 10, seed=1))
    assert list(scores.usage.index) == list("12345")
    lowest, highest = scores.reliability["split_half"].agg(["min", "max"])
    assert f"using {scores.usage.sum()} ratings from {scores.n_raters} raters" in scores.report()
    assert f"was {lowest:.2f} to {highest:.2f}." in scores.report()
