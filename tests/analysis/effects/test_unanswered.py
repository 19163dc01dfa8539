"""Trials without a response, however their file shows that."""

import numpy as np
import pandas as pd
import pytest
from messages import facts, mentions

from optseg import OptsegError, analyse


def reasons_of(analysis):
    return analysis.exclusions["reason"].value_counts().to_dict()


def with_time_outs(trials, deadline):
    """Every twelfth trial has the `deadline` as its time. Returns the table, and those rows."""
    is_late = (trials.index % 24).isin([0, 13])
    return trials.assign(
        rt=np.where(is_late, deadline, trials["rt"]), correct=trials["correct"] * ~is_late
    ), is_late


@pytest.mark.slow
@pytest.mark.parametrize("has_keys", [False, True])
@pytest.mark.parametrize(
    ("first", "second", "jitter"), [(2000, 2000, 17), (1000, 2000, 1), (1500, 2000, 17)]
)
def test_deadlines_may_be_inexact_and_differ_by_condition(trials, first, second, jitter, has_keys):
    late_by = np.random.default_rng(0).integers(jitter, size=len(trials))
    table, is_late = with_time_outs(
        trials, np.where(trials["frequency"] == "low", first, second) + late_by
    )
    if has_keys:
        table["response"] = np.where(is_late, "", "j")
    found, expected = (analyse(own, factors="frequency") for own in (table, trials[~is_late]))
    assert reasons_of(found) == {"no response in time": 64}
    pd.testing.assert_frame_equal(found.effects, expected.effects)


@pytest.mark.parametrize("step", [1, 16.67, 50, 100])
@pytest.mark.parametrize("accuracy", [0.15, 0.55])
def test_a_coarse_clock_in_a_hard_task_shows_no_deadline(trials, step, accuracy):
    trials["rt"] = (trials["rt"] / step).round() * step
    trials["correct"] = np.random.default_rng(0).random(len(trials)) < accuracy
    assert analyse(trials, factors="frequency", columns="correct=correct:True").exclusions.empty


@pytest.mark.parametrize("jitter", [1, 17])
@pytest.mark.parametrize("where", [[], ["prime=neutral,related"]])
def test_go_no_go_with_the_deadline_as_the_time_of_no_response(trials, where, jitter):
    is_right, is_no_go = trials["correct"] == 1, trials["prime"] == "unrelated"
    deadline = 1500 + np.random.default_rng(0).integers(jitter, size=len(trials))
    trials["rt"] = trials["rt"].mask(is_right == is_no_go, deadline)
    found = analyse(trials, factors="frequency", where=where)
    counted = ~is_no_go if where else is_no_go | True
    assert (found.trials["correct"] == 0).sum() == (counted & ~is_right).sum()
    assert len(found.trials) == counted.sum() and found.trials["rt"].max() < 1500


@pytest.mark.slow
def test_times_that_were_capped_count_unless_they_are_named(trials):
    trials.loc[::30, ["rt", "correct"]] = [3000, 1]
    trials["log_rt"] = np.log(trials["rt"])
    found = analyse(trials, factors="frequency")
    assert found.exclusions.empty and mentions(repr(found), "26 trials", "longest")
    assert len(analyse(trials, factors="frequency", missing="3000").exclusions) == 26


def test_nines_are_no_time_even_if_the_trial_is_marked_as_right(trials):
    trials.loc[::30, ["rt", "correct"]] = [9999, 1]
    assert reasons_of(analyse(trials, factors="frequency")) == {"no response in time": 26}


@pytest.mark.slow
def test_errors_whose_times_were_removed_stay_errors(trials):
    blanked = trials.assign(rt=trials["rt"].where(trials["correct"] == 1))
    found, expected = (analyse(own, factors="frequency") for own in (blanked, trials))
    pd.testing.assert_frame_equal(found.effects, expected.effects)


def test_time_outs_that_are_the_only_errors_lead_to_advice(trials):
    table, _ = with_time_outs(trials.assign(correct=1), 2000)
    assert "count_misses=True" in repr(analyse(table, factors="frequency"))


@pytest.mark.slow
def test_a_code_for_a_missing_covariate_is_refused_until_it_is_named(trials):
    people = pd.DataFrame({"participant": trials["participant"].unique(), "age": range(20, 36)})
    options = {"factors": "frequency", "covariates": "age"}
    coded = people.replace({"age": {23: -99}})
    with pytest.raises(OptsegError, match='"age" is -99 in 48 rows.*missing="age=-99"'):
        analyse(trials, participant_table=coded, **options)
    found = analyse(trials, participant_table=coded, missing="-99", **options)
    expected = analyse(trials, participant_table=people.drop(3), **options)
    pd.testing.assert_frame_equal(found.effects, expected.effects)
    assert "we excluded 1 who had no value for age." in found.paper["Participants"][0]
    assert analyse(trials, participant_table=coded, missing="none", **options).exclusions.empty


def test_a_code_among_the_ratings_leaves_a_covariate_whole(trials):
    table = trials.drop(columns=["rt", "correct"]).assign(
        rating=np.digitize(trials["rt"], [480, 560, 640]) + 1,
        length=3 + trials["item"].str[1:].astype(int) // 8,
    )
    table.loc[:4, "rating"] = 8
    found = analyse(table, factors="frequency", covariates="length", missing="8", keep_flagged=True)
    assert reasons_of(found) == {"no response": 5}


@pytest.mark.parametrize("marks", [{1: np.nan}, {0: np.nan, 1: np.nan}])
def test_trials_without_a_mark_are_no_errors_at_a_deadline(trials, marks):
    rows = pd.concat([trials, trials.assign(participant=trials["participant"] + "b")])
    rows = rows.assign(part="words", correct=rows["correct"].replace(marks), rt=rows["rt"] - 200)
    table = pd.concat([rows, trials.assign(part="question", rt=trials["rt"] + 1000)])
    found = analyse(
        table, factors="frequency", where="part=words", min_accuracy=0, min_item_accuracy=0
    )
    assert len(found.trials) == len(rows)


def test_late_answers_that_are_marked_as_wrong_are_named_and_kept(trials):
    trials.loc[trials["rt"] > 700, "correct"] = 0
    found = analyse(trials, factors="frequency", min_accuracy=0, min_item_accuracy=0)
    assert found.exclusions.empty and mentions(repr(found), "late", "max_rt=")


@pytest.mark.slow
def test_a_third_mark_can_be_left_out(trials):
    table = trials.assign(correct=trials["correct"].astype(str).mask(trials.index < 9, "mic"))
    with pytest.raises(OptsegError, match='missing="correct=mic"'):
        analyse(table, factors="frequency")
    assert len(analyse(table, factors="frequency", missing="mic").exclusions) == 9


def test_a_nine_above_a_scale_of_seven_is_refused(trials):
    ratings = pd.qcut(trials["rt"], 7, labels=False).add(1).mask(trials.index < 9, 9)
    table = trials.drop(columns=["rt", "correct"]).assign(rating=ratings)
    with pytest.raises(OptsegError, match='missing="9"'):
        analyse(table, factors="frequency")


@pytest.mark.slow
def test_a_code_belongs_to_its_own_column(trials):
    number = trials["participant"].str[1:].astype(int)
    trials = trials.assign(age=(20 + number).replace(20, 999), vocabulary=990 + 7 * number % 16)
    trials.loc[100:102, "rt"] = [999, 1200, 1300]
    options = {"factors": "frequency", "covariates": "age,vocabulary"}
    for missing in ("999", "age=999"):
        found = analyse(trials, missing=missing, **options)
        assert reasons_of(found) == {"no value for age": 48}
    assert len(analyse(trials, missing="999,vocabulary=999", **options).exclusions) == 96
    for missing, refusal in (("9", '"age" is 999'), ("agee=999", 'Did you mean "age"')):
        with pytest.raises(OptsegError, match=refusal):
            analyse(trials, missing=missing, **options)


def test_a_right_answer_without_a_time_is_no_time_out(trials):
    trials.loc[trials["participant"] == "p03", "rt"] = np.nan
    assert (
        "1 whose times were not recorded"
        in analyse(trials, factors="prime").paper["Participants"][0]
    )


@pytest.mark.slow
def test_a_missed_key_does_not_cost_the_rating(trials):
    trials["rating"] = np.digitize(trials["rt"], [480, 560, 640])
    trials.loc[::10, ["rt", "correct"]] = [-1, 0]
    counts = analyse(trials, factors="frequency").means.groupby("outcome")["trials"].sum()
    assert (counts["rating"], counts["accuracy"]) == (768, 768 - 77)


def test_marks_that_were_never_scored_are_refused(trials):
    with pytest.raises(OptsegError, match=facts("right", "correct=none")):
        analyse(trials.assign(correct=0), factors="frequency")


def test_one_groups_deadline_among_the_other_groups_answers(trials):
    is_old = trials["participant"] > "p07"
    trials["rt"] = trials["rt"].mask(is_old, (1.6 * trials["rt"]).round().replace(1000, 1001))
    trials.loc[is_old & (trials.index % 4 == 0), "correct"] = 0
    is_late = ~is_old & (trials.index % 32 == 1)
    trials.loc[is_late, ["rt", "correct"]] = [1000, 0]
    found = analyse(trials, factors="frequency", min_item_accuracy=0, min_accuracy=0)
    assert reasons_of(found) == {"no response in time": 12}


def test_inexact_time_outs_without_a_mark(trials):
    table, is_late = with_time_outs(trials, 1500 + trials.index % 17)
    found = analyse(table.assign(correct=table["correct"].mask(is_late)), factors="frequency")
    assert reasons_of(found) == {"no response in time": 64}


def test_minus_one_with_ordinary_times_is_an_error(trials):
    found = analyse(trials.assign(correct=2 * trials["correct"] - 1), factors="frequency")
    assert found.trials["correct"].tolist() == trials["correct"].tolist()


def test_a_few_inexact_time_outs_far_beyond_all_answers(trials):
    trials.loc[:4, "rt"], trials.loc[:4, "correct"] = [1500, 1503, 1510, 1507, 1501], 0
    assert reasons_of(analyse(trials, factors="frequency")) == {"no response in time": 5}


def test_an_empty_key_is_a_time_out_without_the_times_too(trials):
    table, is_late = with_time_outs(trials, 2000)
    table["response"] = np.where(is_late, "", "j")
    assert len(analyse(table, factors="frequency", columns="rt=none").exclusions) == 64


@pytest.mark.slow
@pytest.mark.parametrize(("layout", "time_outs"), [("blocks", 8), ("mixed", 0), ("sorted", 0)])
def test_only_the_no_go_trials_of_the_same_task_make_a_miss_an_error(trials, layout, time_outs):
    place = trials.index % 48
    is_other = place // 12 % 2 == 0 if layout == "blocks" else place // 2 % 2 == 0
    is_no_go = is_other & (place % 3 == 0)
    trials["stage"] = np.where(is_other, "other", "main")
    trials["kind"] = np.where(is_no_go, "nogo", "go")
    trials.loc[is_other, "correct"] = 1
    trials.loc[is_no_go, "rt"] = np.nan
    trials.loc[trials.index[~is_other][::49], ["rt", "correct"]] = [np.nan, 0]
    if layout == "sorted":
        trials = trials.sort_values(["participant", "stage", "kind"])
    found = analyse(trials, factors="frequency", where="stage=main")
    assert reasons_of(found).get("no response in time", 0) == time_outs
    assert len(found.trials) == 384 - time_outs
