"""Times, marks and levels, as people really write them."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from messages import facts

from optseg import OptsegError, analyse


def errors_of(analysis):
    return int((analysis.trials["correct"] == 0).sum())


def test_a_minus_sign_marks_an_error(sample):
    found = sample("signed-times.csv")
    assert errors_of(found) == 46 and found.exclusions.empty and found.trials["rt"].min() > 200


@pytest.mark.slow
def test_signed_times_agree_with_a_column_of_marks_or_are_refused(trials):
    signed = trials.assign(rt=trials["rt"] * (2 * trials["correct"] - 1))
    expected = analyse(trials, factors="frequency").effects
    pd.testing.assert_frame_equal(analyse(signed, factors="frequency").effects, expected)
    with pytest.raises(OptsegError, match="times are negative"):
        analyse(signed.assign(correct=1), factors="frequency")


@pytest.mark.slow
@pytest.mark.parametrize("code", [0, -1, -999, 2500, -2500])
@pytest.mark.parametrize("unit", [1, 1000])
def test_a_code_or_the_deadline_is_no_time(trials, code, unit):
    trials["rt"] /= unit
    trials.loc[::40, ["rt", "correct"]] = [code / unit if abs(code) > 1000 else code, 0]
    found = analyse(trials, factors="frequency")
    assert found.exclusions["reason"].value_counts().to_dict() == {"no response in time": 20}


def test_a_few_responses_before_the_onset_are_anticipations(trials):
    trials.loc[:2, "rt"] = [-12, -35, -4]
    reasons = analyse(trials, factors="frequency").exclusions["reason"]
    assert reasons.tolist() == ["an anticipation, under 100 ms"] * 3


@pytest.mark.slow
def test_letters_for_right_and_wrong(sample):
    for columns in ("correct=Score", "correct=Score:C"):
        assert errors_of(sample("correct-as-letters.csv", columns=columns)) == 27


def test_the_statuses_of_psytoolkit(trials):
    status = (2 - trials["correct"]).mask(trials.index < 5, 3)
    found = analyse(trials.assign(correct=status), factors="frequency")
    assert errors_of(found) == (status == 2).sum() and len(found.exclusions) == 5


@pytest.mark.slow
def test_the_user_names_the_value_that_means_right(trials):
    marked = trials.assign(correct=trials["correct"].map({1: "oikein", 0: "väärin"}))
    with pytest.raises(OptsegError, match="correct=correct:oikein"):
        analyse(marked, factors="frequency")
    found = analyse(marked, factors="frequency", columns="correct=correct:oikein")
    assert errors_of(found) == (trials["correct"] == 0).sum()


@pytest.mark.slow
def test_a_key_is_the_same_with_a_decimal_point(sample):
    trials = sample("key-9-against-9-0", columns="correct=key_resp.keys:corrAns").trials
    assert (trials["participant"].nunique(), trials["correct"].sum(), len(trials)) == (14, 311, 336)


def test_a_factor_in_the_columns_of_two_blocks(sample):
    found = sample("factor-in-block-columns.csv", factors="cond_1+cond_2", columns="rt=rt_1+rt_2")
    assert len(found.trials) == 384
    assert found.effects["estimate"][0] == pytest.approx(0.061, abs=0.001)


def test_a_plus_does_not_join_two_factors(trials):
    with pytest.raises(OptsegError, match=facts("comma", "factors")):
        analyse(trials, factors="frequency+prime")


@pytest.mark.slow
def test_a_stray_cell_matters_only_in_a_row_that_is_used(sample):
    found = sample("stray-cell-in-unused-row", where="part=main")
    assert len(found.trials) == 192
    assert found.effects["estimate"][0] == pytest.approx(0.127, abs=0.001)
    with pytest.raises(OptsegError, match='"1,287" .* s5.txt, row 2'):
        sample("stray-cell-in-unused-row", where="part=main,prova")


@pytest.mark.slow
def test_levels_that_differ_in_case_stay_apart(sample):
    assert sorted(set(sample("levels-differ-in-case.csv").means["condition"])) == list("ABab")
    some = sample("levels-differ-in-case.csv", where="condition=a,B")
    assert set(some.trials["condition"]) == {"a", "B"} and len(some.trials) == 96


def test_a_slip_of_case_is_no_level(trials):
    trials.loc[1, "frequency"] = "Low"
    found = analyse(trials, factors="frequency")
    assert set(found.means["frequency"]) == {"low", "high"} and '"Low" (1 row)' in repr(found)


@pytest.mark.parametrize("options", [{}, {"formula": "rt ~ condition + (1|participant)"}])
def test_a_level_called_none(sample, options):
    found = sample("level-called-none.csv", **options)
    assert set(found.trials["condition"]) == {"1", "2", "none"} and found.exclusions.empty


@pytest.mark.slow
def test_a_few_numbers_can_be_a_scale(trials):
    trials["length"] = 3 + trials["item"].str[1:].astype(int) // 2 % 5
    trials["rt"] *= np.exp(0.04 * trials["length"])
    levels = analyse(trials, factors="length")
    assert levels.effects["df_terms"][0] == 4 and 'linear="length"' in repr(levels)
    for options in ({"factors": "length"}, {}):
        slope = analyse(trials, linear="length", **options).effects.iloc[0]
        assert slope["contrast"] == "per unit" and slope["low"] < 0.04 < slope["high"]


@pytest.mark.parametrize("slowing", [1.5, 2.5])
def test_a_point_between_the_thousands(trials, tmp_path, slowing):
    trials["rt"] = (trials["rt"] * slowing).round()
    written = trials.assign(rt=[f"{ms:,.0f}".replace(",", ".") for ms in trials["rt"]])
    written.to_csv(tmp_path / "trials.csv", sep=";", index=False)
    found = analyse(tmp_path / "trials.csv", factors="frequency")
    assert found.trials["rt"].tolist() == trials["rt"].tolist()


@pytest.mark.slow
@pytest.mark.parametrize("keys", [("Word", "NotWord"), ("y", "n")])
def test_expected_answers_are_not_taken_for_marks(trials, keys):
    is_high, is_right = trials["frequency"] == "high", trials["correct"] == 1
    table = trials.assign(
        correct=np.where(is_high, *keys), key=np.where(is_high == is_right, *keys)
    )
    with pytest.raises(OptsegError, match="expected answer.*correct=key:correct"):
        analyse(table, factors="frequency")
    found = analyse(table, factors="frequency", columns="correct=key:correct")
    assert errors_of(found) == (~is_right).sum()


@pytest.mark.slow
@pytest.mark.parametrize(("right", "wrong"), [(1, 0), (0, 1), (1, 2)])
def test_the_labels_of_an_spss_file_say_which_code_is_right(trials, tmp_path, right, wrong):
    coded = trials.assign(correct=np.where(trials["correct"], right, wrong))
    labels = {"correct": {right: "Correct response", wrong: "Incorrect response"}}
    pyreadstat.write_sav(coded, str(tmp_path / "trials.sav"), variable_value_labels=labels)
    found = analyse(tmp_path / "trials.sav", factors="frequency")
    assert found.trials["correct"].tolist() == trials["correct"].tolist()


@pytest.mark.slow
def test_a_column_of_errors_is_not_read_backwards(trials):
    table = trials.drop(columns="correct").assign(error=1 - trials["correct"])
    assert errors_of(analyse(table, factors="frequency")) == table["error"].sum()
    with pytest.raises(OptsegError, match="correct=error:0"):
        analyse(table, factors="frequency", columns="correct=error")


def test_a_group_that_had_practice_is_a_condition(trials):
    table = trials.assign(condition=np.where(trials["participant"] < "p08", "practice", "control"))
    assert analyse(table).effects["contrast"][0] == "practice - control"


def test_one_negative_time_among_hundreds_is_a_slip(trials):
    trials.loc[5, "rt"] = -2080
    found = analyse(trials.drop(columns="correct"), factors="frequency")
    assert "correct" not in found.trials and len(found.exclusions) == 1


def test_answers_that_never_agree_are_refused(trials):
    table = trials.assign(key=trials["frequency"].str[0], due=trials["frequency"])
    with pytest.raises(OptsegError, match='"key" never agrees with "due"'):
        analyse(table, factors="frequency", columns="correct=key:due")


def test_a_column_that_stands_twice_with_the_same_cells(trials, tmp_path):
    pd.concat([trials, trials["item"]], axis=1).to_csv(tmp_path / "twice.csv", index=False)
    assert len(analyse(tmp_path / "twice.csv", factors="frequency").trials) == len(trials)


def test_marks_that_seem_reversed_are_refused(trials):
    with pytest.raises(OptsegError, match="correct=correct:0"):
        analyse(trials.assign(correct=1 - trials["correct"]), factors="frequency")


def test_the_value_that_means_right_may_be_spelled_like_its_column(trials):
    table = trials.assign(correct=trials["correct"].map({1: "correct", 0: "mis"}))
    found = analyse(table, factors="frequency", columns="correct=correct:correct")
    assert found.trials["correct"].tolist() == trials["correct"].tolist()


def test_logs_to_base_ten(trials):
    table = trials.assign(logRT=np.log10(trials.pop("rt").rename("ms")))
    found = analyse(table, factors="frequency", columns="rt=logRT")
    assert found.trials["rt"].tolist() == pytest.approx((10 ** table["logRT"]).tolist())
