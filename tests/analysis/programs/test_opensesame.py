"""Files of OpenSesame and OSWeb."""

import json

import numpy as np
import pandas as pd
import pytest

from optseg import OptsegError, analyse, score
from optseg.analysis.responses.programs import read_export
from optseg.analysis.responses.programs.common.export import ExportOptions
from optseg.files.tables import Reader


def read(rows, **request):
    return read_export(Reader().read(pd.DataFrame(rows, dtype=object)), ExportOptions(**request))


def reasons(result):
    return result.exclusions["reason"].value_counts().to_dict()


def log(**variables):
    usual = {"subject_nr": 1, "count_logger": range(4), "response": "z"}
    return pd.DataFrame(usual | {"response_time": [500, 510, 520, 530]} | variables)


def test_bookkeeping_is_not_taken_for_kinds_of_event(samples):
    result = analyse(samples / "trials/opensesame-false-events", columns="item=none")
    assert len(result.trials) == 320
    times = result.effects[result.effects["outcome"] == "rt"]
    assert times["estimate"].item() == pytest.approx(0.083, abs=0.002)


def test_a_repeated_item_is_no_second_kind_of_event():
    rows = log(word=list("abab"), rating=range(4), response_break_screen=["x", "x", "y", "y"])
    assert score(rows, method="means").table["n"].tolist() == [2, 2]


@pytest.mark.slow
def test_files_with_the_default_number_give_the_plain_tables_result(trials, tmp_path):
    for person, rows in trials.groupby("participant"):
        rows = rows.rename(columns={"rt": "response_time"}).drop(columns="participant")
        rows = rows.assign(subject_nr=0, response="j", acc=87.5, practice="no")
        rows = pd.concat([rows[:2].assign(practice="yes"), rows])
        rows.to_csv(tmp_path / f"{person}.csv", index=False)
    found = analyse(tmp_path, factors="frequency")
    expected = analyse(trials, factors="frequency")
    pd.testing.assert_frame_equal(found.effects, expected.effects, rtol=1e-4)
    assert reasons(found) == {"practice": 32}


def test_time_outs_and_practice():
    rows = log(response=["z", "None", "m", "z"], practice=["yes", "no", "no", "no"])
    assert read(rows).is_unanswered.tolist() == [False, True, False, False]
    assert read(rows).is_practice.tolist() == [True, False, False, False]
    assert read(rows, where=["practice=yes"]).is_practice is None


def test_running_averages_are_never_a_trials():
    export = read(log(correct="undefined", acc=[0, 0, 0, 25], accuracy=100, avg_rt=515))
    assert export.roles["correct"] == [] and export.roles["rt"] == ["response_time"]
    assert read(log(accuracy=[1, 0, 1, 1])).roles["correct"] == ["accuracy"]


def test_the_scored_item_wins_over_a_later_question():
    rows = log(
        correct="undefined",
        response_time_decide=[400, 2000, 420, 430],
        response_decide=["z", "None", "z", "m"],
        correct_decide=[1, 0, 1, 0],
        response_time_sure=[500, 510, 520, 530],
        correct_sure="undefined",
        response_time_welcome=9000,
    )
    export = read(rows)
    assert export.roles["rt"] == ["response_time_decide"]
    assert export.roles["correct"] == ["correct_decide"] and export.is_unanswered.sum() == 1
    assert read(rows, columns={"rt": "response_time_sure"}).roles["correct"] == []
    with pytest.raises(
        OptsegError, match='could be "response_time_decide" or "response_time_sure"'
    ):
        analyse(rows.assign(correct_sure=1, word="cat"))


def test_an_items_old_time_is_not_used_in_the_next_block():
    rows = log(response_time_a=[500, 510, 510, 510], response_time_b=["NA", "NA", 520, 530])
    cells = read(rows, columns={"rt": "response_time_a+response_time_b"}).table.cells
    assert (cells["response_time_a"] + cells["response_time_b"]).tolist() == [
        "500",
        "510",
        "520",
        "530",
    ]


def test_a_number_that_was_used_twice_is_named():
    export = read(log(datetime=["Mon", "Mon", "Tue", "Tue"]))
    assert "participant=datetime" in export.notes[0]
    export = read(log(subject_nr=0, datetime=["Mon", "Mon", "Tue", "Tue"]))
    assert export.table.cells[export.roles["participant"][0]].nunique() == 2


def test_oswebs_people_are_jatoss_results(tmp_path):
    rows = log(word=list("abcd"), rating=range(4)).to_dict("records")
    lines = [json.dumps({"data": rows, "context": {"jatosStudyResultId": n}}) for n in (71, 72)]
    (path := tmp_path / "results.txt").write_text("\n".join(lines))
    assert sorted(score(path, method="means").raters["participant"]) == ["71", "72"]


def test_a_column_of_response_times_alone_is_not_opensesames():
    assert read({"subject": [1], "response": ["z"], "response_time": [500]}).program == ""


@pytest.mark.parametrize("counter", ["count_practice_sequence", "live_row_practiceBlock"])
def test_practice_is_known_by_its_counter(counter):
    rows = pd.concat([log()] * 3, ignore_index=True)
    rows[counter], rows["count_practice_loop"] = np.minimum(rows.index, 3), 0
    assert read(rows).is_practice.tolist() == [True] * 4 + [False] * 8
    assert read(rows, where=["practice=yes"]).is_practice is None
    assert read(rows.assign(**{counter: 3})).is_practice is None


def test_a_row_that_repeats_the_last_answer_is_no_trial():
    times = [500, 500, 520, 520]
    rows = log(response_time=times, response_time_key=times, count_key=[0, 1, 2, 2])
    assert read(rows).is_non_trial.tolist() == [False, False, False, True]


@pytest.mark.parametrize("last_key", ["f", "None"])
def test_an_answer_that_other_tasks_repeat_is_one_trial(last_key):
    rows = {
        "subject_nr": 1,
        "response_letter": ["NA", "NA", "f", "j", "j", "f", *[last_key] * 4],
        "response_time_letter": ["NA", "NA", 500, 610, 610, 520, *[2000] * 4],
        "response_time_speech": [300, 310, 310, 310, 310, 310, 310, 320, 320, 330],
    }
    export = read(rows, columns={"rt": "response_time_letter"})
    assert export.is_non_trial.tolist() == [True] * 2 + [False] * 5 + [True] * 3


def test_two_tasks_in_turn_are_told_apart():
    rows = {
        "subject_nr": 1,
        "response_time_letter": [500, 500, 510, 510, 520, 520],
        "response_time_speech": ["NA", 300, 300, 310, 310, 320],
    }
    assert (
        read(rows, columns={"rt": "response_time_letter"}).is_non_trial.tolist()
        == [False, True] * 3
    )


@pytest.mark.parametrize(("key", "repeats"), [("f", 5), ("None", 0)])
def test_only_time_outs_can_have_one_time_again_and_again(key, repeats):
    rows = {"subject_nr": 1, "response": ["j", *[key] * 6], "response_time": [500, *[900] * 6]}
    assert read(rows).is_non_trial.sum() == repeats
