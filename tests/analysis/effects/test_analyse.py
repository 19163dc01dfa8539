import subprocess

import numpy as np
import pandas as pd
import pytest
from messages import facts, mentions

import optseg
from optseg import OptsegError, analyse


def effect(analysis, outcome, term):
    return analysis.effects.set_index(["outcome", "term"]).loc[outcome, term]


@pytest.mark.slow
def test_planted_effects_come_back(trials):
    found = analyse(trials, factors="frequency,prime")
    frequency, prime = effect(found, "rt", "frequency"), effect(found, "rt", "prime")
    assert frequency["low"] < 0.1 < frequency["high"] and frequency["contrast"] == "low - high"
    means = found.means.query("outcome == 'rt'")
    typical = np.exp(np.log(means["estimate"]).groupby(means["frequency"]).mean())
    assert frequency["estimate_ms"] == pytest.approx(typical["low"] - typical["high"], 1e-4)
    assert prime["df_terms"] == 2 and prime["p"] < 0.01 and np.isnan(prime["estimate"])
    assert effect(found, "accuracy", "frequency")["estimate"] < 0

    right = trials[trials["correct"] == 1].groupby(["frequency", "prime", "participant"])["rt"]
    assert means["mean"].tolist() == pytest.approx(
        right.mean().groupby(level=[0, 1]).mean().tolist()
    )
    assert (means["low"] < means["estimate"]).all() and (means["estimate"] < means["high"]).all()
    pairs = found.contrasts.query("outcome == 'rt' and term == 'prime' and within == ''")
    assert pairs["contrast"].tolist() == [
        "related - neutral",
        "unrelated - neutral",
        "unrelated - related",
    ]
    assert pairs["estimate"].tolist() == pytest.approx([-0.05, 0, 0.05], abs=0.025)
    assert pairs["p_holm"].min() == pytest.approx(3 * pairs["p"].min(), 1e-5)


@pytest.mark.slow
def test_every_row_is_a_trial_or_has_a_reason(trials):
    trials["phase"] = np.where(trials.index < 3, "Practice", "test")
    trials.loc[10:13, "rt"] = [90, np.nan, 90_000, 0]
    trials.loc[trials["participant"] == "p05", "correct"] = [0, 1] * 24
    trials.loc[trials["item"] == "w20", "correct"] = 0
    trials.loc[trials.index[-1], "frequency"] = None
    found = analyse(trials, factors="frequency", leave_out="p07")
    assert found.exclusions["reason"].value_counts().to_dict() == {
        "practice": 3, "an anticipation, under 100 ms": 1, "no response in time": 2,
        "slower than 60000 ms": 1, "participant under 60% correct": 48,
        "item under 60% correct": 14, "participant left out by you": 48,
        "no value for frequency": 1,
    }  # fmt: skip
    assert sorted([*found.trials["row"], *found.exclusions["row"]]) == list(
        range(2, len(trials) + 2)
    )
    lenient = {"min_rt": 0, "max_rt": 100_000, "min_accuracy": 0, "min_item_accuracy": 0}
    assert len(analyse(trials, factors="frequency", **lenient).exclusions) == 6


@pytest.mark.slow
def test_someone_who_always_says_word_is_at_chance(trials):
    trials["lexicality"] = np.where(trials["item"] < "w24", "word", "nonword")
    own = trials["participant"] == "p03"
    trials.loc[own, "correct"] = (trials["lexicality"][own] == "word").astype(int)
    found = analyse(trials, factors="frequency", where="lexicality=word")
    assert "p03" not in set(found.trials["participant"])


@pytest.mark.slow
def test_times_without_a_question_count(trials):
    asked = trials["item"] < "w16"
    found = analyse(trials.assign(correct=trials["correct"].where(asked)), factors="frequency")
    counts = found.means.groupby("outcome")["trials"].sum()
    assert counts.to_dict() == {"accuracy": asked.sum(), "rt": (~asked | trials["correct"]).sum()}


@pytest.mark.slow
@pytest.mark.parametrize(
    "change",
    [
        lambda t: t.assign(practice=np.where(t["participant"] < "p04", "yes", "no")),
        lambda t: t.assign(
            frequency=t["frequency"].map({"low": "practised", "high": "unpractised"})
        ),
        lambda t: t.assign(
            frequency=t["prime"].map({"neutral": "0", "related": "+", "unrelated": "-"})
        ),
        lambda t: t.assign(
            rt=t["rt"] * np.where(t["item"] < "w08", 6, 1), frequency=t["item"] < "w08"
        ),
        lambda t: t.assign(rating=t["item"].str[1:].astype(int) / 7),
    ],
)
def test_real_trials_are_not_left_out(trials, change):
    found = analyse(change(trials), factors="frequency")
    assert found.exclusions.empty and set(found.effects["outcome"]) == {"rt", "accuracy"}


def test_raters_without_the_effect_stay(trials):
    effect = 3 * (trials["frequency"] == "low") * (trials["participant"] > "p03")
    ratings = np.random.default_rng(0).integers(1, 5, len(trials)) + effect
    found = analyse(
        trials[["participant", "item", "frequency"]].assign(rating=ratings), factors="frequency"
    )
    assert found.exclusions.empty and 14 <= found.effects["df"][0] <= len(trials)


def test_a_person_with_another_unit_is_named(trials):
    trials.loc[trials["participant"] == "p02", "rt"] /= 1000
    assert "p02 (100%, mostly an anticipation" in analyse(trials, factors="frequency").warnings[0]


def test_one_participant_gets_means_and_no_tests(trials, tmp_path):
    found = analyse(trials, factors="frequency", where="participant=p01", min_item_accuracy=0)
    own = trials.query("participant == 'p01' and correct == 1").groupby("frequency")["rt"].mean()
    assert found.effects.empty and found.means["mean"][:2].tolist() == pytest.approx(own.tolist())
    assert "from 1 participant" in optseg.load(found.save(tmp_path / "out")).report()


@pytest.mark.slow
def test_a_hard_task_loses_nobody(trials):
    trials["correct"] = np.random.default_rng(0).random(len(trials)) < 0.55
    found = analyse(trials, factors="frequency")
    assert found.exclusions.empty and "The task is hard" in repr(found)


@pytest.mark.slow
def test_accuracy_at_ceiling_leaves_the_times(trials):
    trials.loc[trials["frequency"] == "high", "correct"] = 1
    found = analyse(trials, factors="frequency")
    assert set(found.effects["outcome"]) == {"rt"}
    assert mentions(found.warnings[0], "perfect separation", '"high"')


@pytest.mark.slow
def test_items_bring_their_contrasts_and_matched_features(tmp_path):
    contrast = ["frequency=low:..3.3,high:4.3..", "neighbours=sparse:..2,dense:6.."]
    words = optseg.make_lists(
        size=8, contrast=contrast, match="letters,valence", seed=1, effort=0.02
    )
    folder = optseg.make_nonwords(words.save(tmp_path / "words"), seed=1).save(tmp_path / "items")
    items, rng = pd.read_csv(folder / "items.csv", keep_default_na=False), np.random.default_rng(0)
    shown = pd.DataFrame({"participant": range(10)}).merge(items, how="cross")
    rt = 400 + 30 * shown["letters"] + 60 * (shown["frequency_level"] == "low")
    shown = pd.DataFrame({"participant": shown["participant"], "target": shown["word"].str.upper()})
    shown["rt"] = rt * rng.lognormal(0, 0.05, len(rt))
    for given, left_out in [
        (folder, "a nonword, which is a filler"),
        (words, "not among the items"),
    ]:
        found = analyse(shown, items=given)
        terms = ["frequency", "neighbours", "frequency:neighbours", "letters", "valence"]
        assert found.effects["term"].tolist() == terms
        assert effect(found, "rt", "frequency")["estimate_ms"] == pytest.approx(60, abs=10)
        assert set(found.exclusions["reason"]) == {left_out}
    both = analyse(shown, items=folder, factors="lexicality")
    assert both.effects["term"].tolist() == ["lexicality", "letters"] and both.exclusions.empty
    assert mentions(repr(both), '"valence"', "matched", "no covariate")


@pytest.mark.slow
@pytest.mark.parametrize(("task", "family"), [("likert", "ordinal"), ("slider", "gaussian")])
def test_a_rating_study(task, family, tmp_path):
    words = optseg.make_lists(
        size=8, contrast="valence=sad:..3,glad:7..", match="letters", seed=1, effort=0.02
    )
    study = optseg.new_study(
        tmp_path / "study", items=words.save(tmp_path / "w"), task=task, seed=1
    )
    optseg.set_study(study, attributes="good,smart")
    found = analyse(optseg.simulate_study(study, 12, seed=1))
    assert found.effects[["outcome", "attribute", "term"]].to_numpy().tolist() == [
        ["rating", attribute, term]
        for attribute in ("good", "smart")
        for term in ("valence", "letters")
    ]
    assert set(found.models["family"]) == {family} and "simulated" in found.warnings[0]
    assert set(found.exclusions["reason"]) == {"practice", "attention check"}
    assert (found.means["estimate"] - found.means["mean"]).abs().max() < 0.3 * found.trials[
        "rating"
    ].std()
    assert set(pd.read_csv(found.save(tmp_path / "out") / "effects.csv")["mode"]) == {"simulated"}


def test_masked_priming(data):
    path = data / "trials/angele_masked_priming_trials.csv.gz"
    found = analyse(path, where="StimulusType=WORD")
    assert effect(found, "rt", "Condition")["estimate_ms"] == pytest.approx(31.55, abs=1.5)


def test_a_formula_takes_the_rows_as_they_are(trials, tmp_path):
    trials.loc[:2, "rt"] = [5, 99999, np.nan]
    formula = "log(rt) ~ prime + (1 | participant) + (1 | item)"
    found, fit = analyse(trials, formula=formula), optseg.fit_mixed(trials, formula)
    assert found.effects["term"].tolist() == [*fit.effects["term"], "prime"]
    assert found.effects["estimate"][:3].tolist() == pytest.approx(fit.effects["estimate"].tolist())
    assert found.exclusions[["row", "reason"]].to_numpy().tolist() == [[4, "no value for rt"]]
    assert optseg.load(found.save(tmp_path / "out")).means is None


@pytest.mark.slow
def test_the_folder(trials, run):
    trials["prime"] = trials["prime"].replace("neutral", "=<b>1</b>")
    trials.to_csv("trials.csv", index=False)
    code, printed = run("analyse trials.csv --factors frequency,prime --out out")
    assert code == 0 and "low - high" in printed
    loaded = optseg.load("out")
    assert (
        "<b>1" not in loaded.report()
        and "Barr" in loaded.report()
        and "=<b>1</b>" in set(loaded.means["prime"])
    )
    assert loaded.report().count("<img") == 7 and len(loaded.trials) == len(trials)
    assert "the same effects" in run("analyse --recipe out --out again")[1]
    assert run("analyse out/trials.csv --factors frequency --out out --overwrite")[0] != 0


@pytest.fixture(scope="module")
def in_r():
    def in_r(folder, table):
        code = f'source("analysis.R", encoding = "UTF-8"); write.csv({table}, "r.csv")'
        subprocess.run(["Rscript", "-e", code], cwd=folder, check=True, capture_output=True)
        return pd.read_csv(folder / "r.csv")

    return in_r


def test_the_r_script_gives_the_same_numbers(trials, in_r, tmp_path):
    trials = trials.rename(columns={"prime": 'amorçage "x"\\'}).assign(attribute='é"')
    trials["rating"] = np.digitize(trials["rt"], [480, 560, 640]) + 1
    trials["length"] = trials["item"].str[1:].astype(int) % 7
    found = analyse(trials, factors=['amorçage "x"\\'], covariates="length")
    ours, theirs = found.effects, in_r(found.save(tmp_path / "out"), "effects")
    assert set(ours["outcome"]) == {"rt", "accuracy", "rating"}
    for name in ("estimate", "se", "df", "statistic", "p"):
        assert theirs[name].tolist() == pytest.approx(ours[name].tolist(), 0.01, 1e-4, nan_ok=True)


@pytest.mark.parametrize(
    ("formula", "family"),
    [
        ("-1000/`R T` ~ frequency * prime + (1 | participant)", "gaussian"),
        ("answer ~ prime + (1 + correct || participant)", "ordinal"),
    ],
)
def test_the_r_script_for_a_formula(trials, in_r, tmp_path, formula, family):
    trials["answer"] = np.array(["low", "medium", "high"])[np.digitize(trials["rt"], [500, 600])]
    trials = trials.rename(columns={"rt": "R T"}).replace({"related": "Relié"})
    found = analyse(trials, formula=formula, family=family)
    theirs = in_r(found.save(tmp_path / "out"), "coef(summary(fit))")
    assert theirs["Estimate"].tolist() == pytest.approx(
        found.effects["estimate"].dropna().tolist(), abs=1e-3
    )


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (None, {"factors": "frequncy"}, 'no column "frequncy". Did you mean "frequency"'),
        (None, {"factors": None}, facts("columns", "frequency and prime")),
        (None, {"where": "frequency=low"}, facts('"frequency"', "one level", '"low"')),
        (None, {"factors": "item"}, "has 48 levels"),
        (None, {"columns": "rt=time"}, 'named "time"'),
        (None, {"columns": "correct=prime"}, "must be 1 or 0"),
        (None, {"min_rt": 0.2}, "in milliseconds"),
        (None, {"family": "binomial"}, "goes with `formula`"),
        (None, {"formula": "rt ~ (1 | item)"}, "Leave out `factors`"),
        (lambda t: pd.concat([t, t]), {}, "768 rows repeat"),
        (
            lambda t: t.rename(columns={"item": "thing"}),
            {},
            "Which column of the table holds the item",
        ),
        (lambda t: t.drop(columns="participant"), {}, "holds the participant"),
        (lambda t: t.assign(rt=np.log(t["rt"] / 1000)), {}, "767 of the 768 times are negative"),
        (lambda t: t.assign(rt=t["rt"] / 10), {}, facts("unit", "`rt_unit`")),
        (None, {"linear": "frequency"}, "`linear` needs numbers"),
        (
            lambda t: t.assign(copy=t["frequency"]),
            {"factors": "frequency,copy"},
            'cannot estimate "frequency:copy"',
        ),
        (lambda t: t.assign(copy=t["frequency"]), {"covariates": "copy"}, "cannot estimate"),
    ],
)
def test_errors_name_their_cause(trials, change, options, message):
    with pytest.raises(OptsegError, match=message):
        analyse(change(trials) if change else trials, **{"factors": "frequency"} | options)
