import shutil

import numpy as np
import pandas as pd
import pytest
from messages import facts

from optseg import OptsegError, expected_reliability, make_lists, new_study, score, simulate_study


def simulated_study(folder, task="best-worst", participants=50):
    new_study(folder, task=task, seed=1)
    return simulate_study(folder, participants, seed=1)


@pytest.fixture(scope="module")
def worked(tmp_path_factory):
    return simulated_study(tmp_path_factory.mktemp("worked"))


@pytest.mark.slow
@pytest.mark.parametrize("task", ["best-worst", "slider", "likert"])
def test_scores_recover_the_truth_and_good_is_the_reverse_of_bad(tmp_path, task):
    folder = simulated_study(tmp_path / "study", task)
    scores = score(folder)
    assert list(scores.table) == [
        "item",
        "item_type",
        "attribute",
        "score",
        "low",
        "high",
        "n",
        "sd",
    ]
    truth = pd.read_csv(folder / "true_scores.csv", keep_default_na=False).replace(
        {"attribute": {"bad": "good"}}
    )
    for (attribute, _), rows in scores.table.merge(truth).groupby(["attribute", "item_type"]):
        assert rows["score"].corr(rows["true_score"]) * (-1 if attribute == "good" else 1) > 0.85
        middle, slack = {"best-worst": (0, 1e-5), "slider": (50, 6), "likert": (4, 0.4)}[task]
        assert len(rows) == 200 and rows["score"].mean() == pytest.approx(middle, abs=slack)
    assert (scores.table["low"] < scores.table["score"]).all() and "simulated" in scores.warnings[0]
    assert not scores.raters["flagged"].any()
    lists = make_lists(
        scores.save(tmp_path / "scores"),
        size=20,
        match="good,smart",
        where="item_type=name",
        effort=0.02,
    )
    assert lists.balance["mean_gap"].max() < 0.02
    with pytest.raises(OptsegError, match="no responses yet.*simulated"):
        score(tmp_path / "study")


@pytest.mark.slow
def test_every_exclusion_is_listed(worked, tmp_path):
    folder = shutil.copytree(worked.parent, tmp_path / "study") / "simulated"
    paths = sorted(folder.glob("participant*"))
    files = [pd.read_csv(path, dtype=str, keep_default_na=False) for path in paths[:5]]
    main = [table.index[table["trial_type"] == "main"] for table in files]
    for table in files:
        table["mode"] = "real"
    files[0].loc[files[0].index[files[0]["trial_type"] == "attention"][-1], "passed"] = "0.0"
    files[1].loc[main[1], "rt"] = ["3", "3.01", "900"] + ["7"] * 189
    files[1].loc[main[1][3], "worst"] = files[1].loc[main[1][3], "best"]
    files[2] = files[2][:100]
    for path, table in zip(paths, files, strict=False):
        table.to_csv(path, index=False)
    files[3][:50].to_csv(folder / "an earlier copy.csv", index=False, sep=";")
    shutil.copy(paths[4], folder / "participant-005 (2).csv")
    with paths[2].open("a") as file:
        file.write("3,torn")

    scores = score(folder)
    counts = scores.exclusions["reason"].value_counts()
    assert counts["simulated data"] == 45 * 200 and counts["a copy of another file"] == 250
    assert counts["rater failed an attention check"] == 192 and counts["practice"] == 25
    assert counts["malformed: best and worst are the same"] == 1
    own = scores.exclusions[scores.exclusions["file"] == paths[1].name]
    assert own["reason"].str.contains("reaction time").sum() == 2
    assert len(scores.exclusions) + scores.reliability["trials"].sum() == 50 * 200 - 100 + 250
    assert scores.mode == "real" and "Unfinished raters count (1 of them)." in scores.notes
    assert len(score(folder, complete_only=True).raters) == 3


@pytest.mark.slow
def test_a_rater_who_agrees_with_no_one_is_flagged_and_types_are_never_pooled(worked):
    table = pd.concat(
        pd.read_csv(p, dtype=str, keep_default_na=False)
        for p in sorted(worked.glob("participant*"))
    )
    table = table[table["trial_type"] == "main"].filter(
        regex="^(participant|attribute|option.|best|worst|rt)$"
    )
    lazy = table["participant"] == "9"
    table["best"], table["worst"] = (
        table["best"].mask(lazy, table["option1"]),
        table["worst"].mask(lazy, table["option4"]),
    )
    scores = score(table.reset_index(drop=True).assign(rt=0.5))
    assert list(scores.raters.loc[scores.raters["flagged"], "participant"]) == ["9"]
    assert scores.exclusions["reason"].value_counts().to_dict() == {"rater agrees with no one": 192}
    assert scores.table.groupby(["attribute", "item_type"]).size().tolist() == [200] * 12
    assert "never met" in scores.notes[1]


@pytest.mark.slow
def test_expected_reliability_is_what_a_study_then_finds(worked, run):
    expected = expected_reliability(worked.parent, [10, 50], seed=1).table
    at_50 = expected[(expected["participants"] == 50) & (expected["item_sd"] == 1)]["reliability"]
    assert score(worked).reliability["split_half"].mean() == pytest.approx(at_50.mean(), abs=0.03)
    assert "reliability" in run(["power", worked.parent, "--out", "p"])[1]
    assert run(["power", worked.parent, "--d", "0.5", "--out", "q"])[0] == 1


def test_counting_reproduces_ruddit(data):
    scores = score(data / "ratings/ruddit/annotations.csv", method="counts", keep_malformed=True)
    published = pd.read_csv(data / "ratings/ruddit/scores_published.csv").set_index("comment_id")
    ours = scores.table.set_index("item")["score"][published.index]
    assert len(ours) == 6000 and (ours - published["offensiveness_score"]).abs().max() < 0.000501


def test_means_reproduce_the_character_names(data):
    folder = data / "ratings/character_names"
    options = {"method": "means", "columns": "item_type=type", "keep_flagged": True}
    table = score(folder / "ratings_raw.csv", **options).table
    both = table.merge(
        pd.read_csv(folder / "ratings_published.csv").rename(columns={"name": "item"})
    )
    assert len(both) == 361 and (both["score"] - both["rating.mean"]).abs().max() < 1e-5


def test_hollis_scores_follow_age_of_acquisition(data):
    scores = score(data / "ratings/hollis_aoa/trials.csv").table
    aoa = pd.read_excel(next(data.glob("norms/AoA*.xlsx"))).set_index("Word")["Rating.Mean"]
    assert scores["score"].corr(scores["item"].map(aoa[~aoa.index.duplicated()])) < -0.91


def test_builder_and_pavlovia_files(data, run):
    folder = data / "ratings/psychopy_outputs"
    columns = "attribute=association,item_type=wordtype,rt=trial_response_time"
    code, printed = run(
        [
            "score",
            folder / "dutch_names_study_random_clicks.csv",
            "--columns",
            columns,
            "--out",
            "s",
        ]
    )
    assert code == 0 and "12  trials scored" in printed
    checks = (
        "attention_best_resp:attention_beste_correct+attention_worst_resp:attention_worst_correct"
    )
    with pytest.raises(OptsegError, match=facts("no trial", "attention check")):
        score(folder / "dutch_names_study_random_clicks.csv", columns={"passed": checks})
    path = folder / "pavlovia_strain_3participants.csv"
    table = score(
        path, method="means", columns="item=plots_with_labels_A,rating=slider.response"
    ).table
    means = pd.read_csv(path).groupby("plots_with_labels_A")["slider.response"].mean().dropna()
    assert len(means) > 10 and np.allclose(table["score"], means[table["item"]], atol=1e-5)


def test_a_merged_file_beside_its_parts_counts_once_but_like_minds_count_twice(tmp_path):
    parts = [pd.DataFrame({"item": list("aabc"), "rating": [1, 1, 2, last]}) for last in (3, 4, 5)]
    for number, part in enumerate(parts):
        part.to_csv(tmp_path / f"{number}.csv", index=False)
    (tmp_path / "late.txt").write_text("")
    assert list(score(tmp_path).table["n"]) == [6, 3, 3] and "late.txt" in score(tmp_path).notes[0]
    pd.concat(parts).astype({"rating": float}).to_csv(tmp_path / "all.csv", index=False)
    assert list(score(tmp_path).table["n"]) == [6, 3, 3]


def test_a_rating_that_is_no_number_is_listed():
    scores = score(pd.DataFrame({"item": list("aabb"), "rating": ["1,5", "2,5", "3x", "4"]}))
    assert list(scores.table["score"]) == [2, 4]
    assert scores.exclusions[["row", "reason"]].to_numpy().tolist() == [
        [4, "malformed: the rating is not a number"]
    ]
