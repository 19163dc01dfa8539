"""Files of jsPsych, and lists of times in any table."""

import json

import pandas as pd
import pytest
from messages import facts, mentions

from optseg import OptsegError, analyse, score
from optseg.analysis.responses.programs import read_export
from optseg.analysis.responses.programs.common.export import ExportOptions
from optseg.files.tables import Reader


def read(rows, **request):
    return read_export(Reader().read(pd.DataFrame(rows, dtype=object)), ExportOptions(**request))


def reasons(result):
    return result.exclusions["reason"].value_counts().to_dict()


def screen(stimulus, rt, plugin="html-keyboard-response", **data):
    response = None if rt is None else "j"
    return {"trial_type": plugin, "stimulus": stimulus, "rt": rt, "response": response} | data


def test_a_maze_has_a_row_for_each_word(samples):
    path = samples / "trials/maze-lists.csv"
    assert len(read_export(Reader().read(path), ExportOptions()).table.cells) == 480
    trials = analyse(path, where="word_position=3").trials
    assert trials["row"].tolist() == list(range(2, 122))
    means = trials.groupby("condition", observed=True)["rt"].mean()
    assert means.tolist() == pytest.approx([628.6, 750.9], abs=0.05)


@pytest.mark.parametrize(
    ("words", "times"),
    [
        ('["Well,", "it\'s", "over"]', "[500,null,700.5]"),
        ("['Well,', \"it's\", 'over']", "[500, None, 700.5]"),
        ("['Well,', 'it\\'s', 'over']", "[500, nan, 700.5]"),
        ('c("Well,", "it\'s", "over")', "c(500L, NA, 700.5)"),
    ],
)
def test_lists_in_each_spelling(words, times):
    export = read({"item": ["a"], "words": [words], "rt": [times], "choices": ['["e", "i"]']})
    assert export.table.cells[["word_position", "words", "rt"]].to_numpy().tolist() == [
        ["1", "Well,", "500"],
        ["2", "it's", ""],
        ["3", "over", "700.5"],
    ]
    assert export.is_unanswered.tolist() == [False, True, False]
    assert '"choices" have other lengths' in export.notes[1]


def test_a_maze_that_ends_at_an_error_has_only_the_words_that_were_seen():
    export = read({"words": ['["a", "b"]', '["c", "d"]'], "rt": ["[400, 500]", "[600]"]})
    assert export.table.cells["words"].tolist() == ["a", "b", "c"]
    assert export.file_rows.tolist() == [2, 2, 3]


@pytest.mark.slow
def test_one_jatos_file_without_ids_gives_the_plain_tables_result(trials, tmp_path):
    lines = []
    for _, rows in trials.groupby("participant"):
        screens = [screen("", 900, "instructions")]
        for row in rows.itertuples():
            screens.append(screen("<b>+</b>", None))
            screens.append(screen(row.item, row.rt, correct=row.correct == 1, band=row.frequency))
        screens.append(screen("w00", None, correct=False, band="high"))
        lines.append(json.dumps([data | {"trial_index": n} for n, data in enumerate(screens)]))
    (path := tmp_path / "jatos_results.txt").write_text("\n".join(lines))
    found, expected = analyse(path, factors="band"), analyse(trials, factors="frequency")
    assert found.effects["estimate"].tolist() == pytest.approx(
        expected.effects["estimate"], abs=0.02
    )
    assert found.trials["participant"].nunique() == 16 and len(found.trials) == len(trials)
    assert reasons(found)["not a trial"] == 16 * 49
    assert any("16 runs" in note for note in found.notes)


def test_primes_are_told_from_time_outs_and_no_go_trials():
    rows = [
        screen("doctor", None, task="prime"),
        screen("NURSE", 500, task="target", correct=True),
        screen("BREAD", None, task="target", correct=False),
        screen("BLICK", None, task="nogo", correct=True),
    ]
    for export in (read(rows), read(pd.DataFrame(rows).drop(columns="task"))):
        assert export.is_non_trial.tolist() == [True, False, False, False]
        assert export.is_unanswered.tolist() == [False, False, True, True]


def test_version_6_writes_null_or_minus_one():
    rows = {"internal_node_id": "0.0-1.0", "rt": [500, "null", -1], "key_press": [70, "null", -1]}
    assert read(rows).is_unanswered.tolist() == [False, True, True]


def test_practice_is_marked_unless_the_user_chooses():
    rows = [screen("a", 500, task="practice"), screen("b", 500, task="main")]
    assert read(rows).is_practice.tolist() == [True, False]
    assert read(rows, where=["task=practice"]).is_practice is None


def test_people_from_cognition_run_and_from_a_form():
    rows = [screen("a", 500, run_id=n, ip="10.0.0.1", PROLIFIC_PID="null") for n in (1, 2)]
    export = read(rows)
    assert export.roles["participant"] == ["run_id"] and "ip" not in export.table.columns
    rows = [
        screen("a", 500, trial_index=n % 2, subject=id) for n, id in enumerate(["x", "", "y", ""])
    ]
    assert read(rows).table.cells["subject"].tolist() == ["x", "x", "y", "y"]


def test_a_likert_survey_counts_from_zero(samples):
    notes = score(samples / "json-response.csv", columns="item=word,rating=response").notes
    assert sum("first label as 0" in note for note in notes) == 1


def test_a_column_of_trial_types_alone_is_not_jspsychs():
    assert read({"trial_type": ["filler"], "trial_index": [1], "rt": [500]}).program == ""


@pytest.fixture
def questionnaires():
    return pd.DataFrame(
        {
            "subject": person,
            "trial_type": "survey-likert",
            "condition": condition,
            "response": json.dumps({"Q0": (person + place) % 4, "Q1": 6 - person % 3}),
        }
        for person in range(8)
        for place, condition in enumerate("abab")
    )


def test_without_items_each_question_is_its_own_attribute(questionnaires):
    trials = analyse(questionnaires, columns="rating=response,item=none").trials
    assert "item" not in trials
    assert trials.groupby("attribute")["rating"].mean().to_dict() == {"Q0": 1.5, "Q1": 5.125}


def test_the_questions_are_the_items_if_no_column_names_any(questionnaires):
    rows = questionnaires[questionnaires["subject"] < 4]
    trials = analyse(rows, columns="rating=response", keep_flagged=True).trials
    assert trials["item"].value_counts().to_dict() == {"Q0": 16, "Q1": 16}


def test_a_column_of_items_that_the_trials_leave_empty_is_named(questionnaires):
    welcome = pd.DataFrame([{"subject": 0, "trial_type": "instructions", "stimulus": "Welcome"}])
    with pytest.raises(OptsegError, match=facts('"stimulus"', "empty", "item=none")):
        analyse(pd.concat([welcome, questionnaires]), columns="rating=response")


def test_someone_who_began_twice_is_named():
    rows = [screen("cat", 500, subject=name, trial_index=n) for name in "abcb" for n in range(3)]
    assert any(mentions(note, "more often", ": b.") for note in read(rows).notes)


@pytest.mark.parametrize("is_before", [True, False])
def test_a_condition_on_the_screen_before_a_block_holds_for_its_trials(is_before):
    rows = []
    for condition in ("free", "fixed"):
        block = [screen("cat", 500, correct=True)] * 2
        opening = [screen("Ready?", 900, condition=condition)]
        rows += opening + block if is_before else block + opening
    rows = [row | {"trial_index": n, "time_elapsed": n} for n, row in enumerate(rows)]
    found = read(rows, factors=["condition"]).table.cells["condition"].tolist()
    moved = ["", "free", "free", "", "fixed", "fixed"]
    assert found == (moved if is_before else ["", "", "free", "", "", "fixed"])
