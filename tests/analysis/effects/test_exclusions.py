"""The defaults must not decide the result."""

import numpy as np
import pandas as pd
import pytest
from messages import facts, mentions

from optseg import OptsegError, analyse


def test_an_effect_in_the_tail_is_kept(sample):
    found = sample("slow-tail-trimmed.csv")
    assert found.exclusions.empty
    assert abs(found.effects["estimate"][0]) == pytest.approx(0.236, abs=0.001)


@pytest.mark.slow
def test_the_limits_do_not_know_the_conditions(trials):
    trials["rt"] *= np.random.default_rng(0).lognormal(0, 2, len(trials)) * 3
    shuffled = trials.assign(frequency=np.where(trials["rt"] > 2000, "low", "high"))
    first, second = (analyse(own, factors="frequency").exclusions for own in (trials, shuffled))
    assert len(first) > 20
    pd.testing.assert_frame_equal(first, second)


def test_a_very_slow_answer_counts_and_is_named(trials):
    trials.loc[3, "rt"] = 20_000
    found = analyse(trials, factors="frequency")
    assert found.exclusions.empty and "1 trial, of up to 20 s" in repr(found)


def test_a_lopsided_exclusion_is_counted_and_is_a_warning(sample):
    found = sample("slow-tail-trimmed.csv", max_rt=1500)
    lost = found.losses.set_index("condition")["left_out"]
    assert lost.sum() == len(found.exclusions) and lost["object_rc"] > 5 * lost["subject_rc"]
    assert 'lopsided in "condition"' in found.warnings[0]


def test_an_even_exclusion_is_no_warning(trials):
    trials.loc[::9, "rt"] = np.nan
    found = analyse(trials, factors="frequency")
    assert found.losses["left_out"].sum() == 86 and not found.warnings


def test_nobody_is_judged_on_one_trial(sample):
    found = sample("one-trial-each.csv")
    accuracy = found.effects.set_index("outcome").loc["accuracy"]
    assert found.trials["participant"].nunique() == 900 and found.participant_effects is None
    assert accuracy["estimate"] == pytest.approx(-1.19, abs=0.005)


@pytest.mark.slow
def test_bad_luck_is_no_reason_to_leave_out_an_item(trials):
    trials.loc[trials["item"] == "w20", "correct"] = [0] * 7 + [1] * 9
    found = analyse(trials, factors="frequency")
    assert found.exclusions.empty and mentions(repr(found), "too few", "1 item")
    assert len(analyse(trials, factors="frequency", min_item_accuracy=0.6).exclusions) == 16


@pytest.mark.slow
def test_a_miss_is_an_error_in_go_no_go(sample):
    found = sample("go-nogo", factors="freq", where="stimType=word")
    assert (len(found.trials), (found.trials["correct"] == 0).sum()) == (240, 32)
    assert found.means.groupby("outcome")["trials"].sum().to_dict() == {"accuracy": 240, "rt": 208}


@pytest.mark.slow
def test_withheld_responses_have_accuracy_and_no_times(sample):
    found = sample("go-nogo", factors="stimType")
    assert set(found.effects["outcome"]) == {"accuracy"} and "no model of rt" in found.warnings[0]
    assert found.report().count("means only") == 1


def test_misses_count_on_request(trials):
    trials.loc[:9, ["rt", "correct"]] = np.nan
    found = analyse(trials, factors="frequency", count_misses=True)
    assert found.exclusions.empty and (found.trials["correct"][:10] == 0).all()


@pytest.mark.slow
def test_hard_items_that_are_the_effect_are_kept(trials):
    is_hard = trials["item"].isin(trials["item"][trials["frequency"] == "low"].unique()[:6])
    trials["correct"] = (~(is_hard & (trials["participant"] > "p02"))).astype(int)
    trials.loc[::50, "correct"] = 0
    found = analyse(trials, factors="frequency")
    assert found.exclusions.empty and mentions(repr(found), "one condition", "kept")
    assert len(analyse(trials, factors="frequency", min_item_accuracy=0.6).exclusions) >= 6 * 16


@pytest.mark.slow
def test_a_group_that_rates_differently_is_kept(trials):
    rng, is_learner = np.random.default_rng(0), trials["participant"] < "p05"
    liking = rng.normal(0, 2, 48)[trials["item"].str[1:].astype(int)]
    table = trials.drop(columns=["rt", "correct"]).assign(
        rating=(10 + liking * ~is_learner + rng.normal(0, 1, len(trials))).round(1),
        learner=is_learner,
    )
    assert len(analyse(table, factors="frequency").exclusions) >= 3 * 48
    assert analyse(table, factors="frequency,learner").exclusions.empty


def test_practice_that_is_spread_over_the_session_is_a_condition(trials):
    trials["type"] = np.where(trials.index % 3 == 0, "retrieval_practice", "restudy")
    assert analyse(trials, factors="frequency").exclusions.empty


@pytest.mark.slow
def test_keys_that_were_scored_the_wrong_way_round_for_half_of_the_people(trials):
    is_reversed = trials["participant"] > "p07"
    trials["correct"] = trials["correct"].mask(is_reversed, 1 - trials["correct"])
    with pytest.raises(OptsegError, match=facts("wrong", "p08", "keys")):
        analyse(trials, factors="frequency")
    assert (
        analyse(trials, factors="frequency", min_accuracy=0.6).trials["participant"].nunique() == 8
    )


def test_a_question_beside_each_word_is_one_answer(trials):
    trials = trials[trials["item"] < "w16"].copy()
    trials.loc[trials["participant"] == "p03", "correct"] = [0] * 7 + [1] * 9
    words = [trials.assign(region=part, rt=trials["rt"] + 7 * part) for part in range(6)]
    found = analyse(
        pd.concat(words).sort_index(kind="stable"), factors="frequency", where="region=2"
    )
    assert found.trials["participant"].nunique() == 16


@pytest.mark.slow
def test_one_no_go_digit_is_neither_a_bad_item_nor_a_copy(trials):
    digits, is_wrong = trials.index % 8, np.random.default_rng(0).random(len(trials)) < 0.55
    is_no_go = digits == 3
    table = trials.assign(
        item=digits, kind=np.where(is_no_go, "nogo", "go"), correct=~(is_no_go & is_wrong)
    )
    table["rt"], table["group"] = (
        table["rt"].mask(is_no_go & ~is_wrong, 0),
        table["participant"] < "p08",
    )
    assert analyse(table, factors="group").exclusions.empty
    assert len(analyse(table, factors="group", where="kind=nogo").trials) == is_no_go.sum()


@pytest.mark.slow
@pytest.mark.parametrize("kept", [1, 3])
def test_someone_who_lacks_a_condition_does_not_spare_the_guessers(trials, kept):
    guessers = ["p00", "p01", "p02", "p03"]
    is_guess = trials["participant"].isin(guessers)
    trials["correct"] = trials["correct"].mask(is_guess, trials.index // 2 % 2)
    lacks = trials["participant"].isin(["p13", "p14", "p15"][:kept]) & (
        trials["prime"] != "related"
    )
    left_out = analyse(trials[~lacks], factors="prime").exclusions
    assert set(left_out["participant"][left_out["reason"].str.startswith("participant")]) == set(
        guessers
    )


def test_when_no_trial_is_left_the_notes_say_why(trials):
    trials["phase"] = np.where(trials.index % 48 < 6, "practice", "main")
    trials["opening"] = np.where(trials["phase"] == "practice", "yes", "no")
    with pytest.raises(OptsegError, match=facts("no trial", '"phase"')):
        analyse(trials, factors="frequency", where="opening=yes")


def test_items_that_are_never_right_are_a_warning(trials):
    trials.loc[trials["item"] < "w24", "correct"] = 0
    warnings = analyse(trials, factors="frequency").warnings
    assert any("ever right on 24 of the 48 items" in warning for warning in warnings)


@pytest.mark.slow
@pytest.mark.parametrize("gap", ["NULL", "none", "pending"])
def test_a_column_of_keys_names_no_nonwords(trials, gap):
    trials["button"] = np.where(trials["item"] < "w24", "0", "1")
    trials.loc[0, "button"] = gap
    assert analyse(trials, factors="frequency").exclusions.empty


@pytest.mark.slow
def test_time_outs_whose_ratings_count_are_reported(trials):
    is_late = (trials["frequency"] == "low") & (trials.index % 3 == 0)
    trials["rating"] = 1 + trials.index % 5
    trials.loc[is_late, ["rt", "correct"]] = [np.nan, 0]
    trials["timed_out"] = is_late
    found = analyse(trials, factors="frequency")
    assert len(found.trials) == 768 and found.losses["left_out"].sum() == 128
    assert any("lopsided" in warning for warning in found.warnings)
    assert "Of trials without a timed response (16.7%)" in found.report()


def test_two_answers_from_each_person_give_no_model_of_certainty():
    pairs = [(1, 1)] * 86 + [(0, 0)] * 3 + [(0, 1)] * 5 + [(1, 0)] * 2
    rows = [
        {
            "participant": person,
            "condition": "ab"[place],
            "correct": mark,
            "rt": 500 + person * place % 97,
        }
        for person, pair in enumerate(pairs)
        for place, mark in enumerate(pair)
    ]
    found = analyse(pd.DataFrame(rows), columns="item=none")
    assert set(found.effects["outcome"]) == {"rt"}
    assert any("so few answers" in warning for warning in found.warnings)


def test_raters_who_agree_within_each_condition_are_kept():
    rng = np.random.default_rng(0)
    arm, shared = rng.normal(0, 2, 40), rng.normal(0, 0.5, 40)
    rows = [
        pd.DataFrame({"participant": person, "item": range(40), "condition": limb}).assign(
            rating=sign * arm + (shared if person else -shared) + rng.normal(0, 0.2, 40)
        )
        for person in range(12)
        for limb, sign in (("arm", 1), ("leg", -1))
    ]
    assert analyse(pd.concat(rows, ignore_index=True)).exclusions.empty
