"""Responses from Qualtrics, Google Forms, jsPsych, Gorilla and Pavlovia."""

import json

import numpy as np
import pandas as pd
import pytest
from messages import facts

from optseg import OptsegError, score

FOUR_MEANS = {"lantern": 4.5, "meadow": 3.83, "kettle": 1.5, "harbor": 2.17}


def means(source, by="item", **options):
    return score(source, method="means", **options).table.set_index(by)["score"].round(2).to_dict()


def ratings(*answers, **columns):
    people = [f"p{n}" for n in range(len(answers))]
    return pd.DataFrame({"participant": people, "item": "a", "rating": list(answers)} | columns)


def qualtrics(path, questions, *people, ids=True):
    questions = {
        "Status": "Response Type",
        "Finished": "Finished",
        "ResponseId": "Response ID",
    } | questions
    rows = [list(questions.values()), *[[json.dumps({"ImportId": n}) for n in questions]] * ids]
    rows += [[*person[:2], f"R_{n}", *person[2:]] for n, person in enumerate(people)]
    table = pd.DataFrame(rows, columns=[name.strip() for name in questions])
    (table.to_csv if path.suffix == ".csv" else table.to_excel)(path, index=False)
    return path


@pytest.mark.parametrize(
    ("name", "columns"),
    [
        ("labelled-scale-ends.csv", None),
        ("wide-ratings.csv", None),
        ("json-response.csv", "item=word,rating=response"),
    ],
)
def test_the_four_means(samples, name, columns):
    assert means(samples / name, columns=columns) == FOUR_MEANS
    scores = score(samples / name, columns=columns)
    assert set(scores.table["n"]) == {6} and len(scores.raters) == 6 and scores.exclusions.empty


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("5- Strongly", 5), ("very vivid (5)", 5), ("5 = very", 5), ("5. Very", 5), ("5 (very)", 5),
        ("Strongly agree - 7", 7), ("Not at all-1", 1),
        ("3 = neither agree or disagree", 3), ("very negative -3", -3), ("+3 good", 3),
        ("−2: bad", -2), ("7 = 13 years or older", 7), ("1\nnot at all", 1), ("5非常", 5),
        ("<b>2</b><br>rarely", 2), ("2,5 - so so", 2.5), ("['4']", 4), ('{"Q0": "3 - some"}', 3),
        ("{'Q0': 6}", 6), ("(1) never", 1), ("1 - 전혀", 1),
    ],
)  # fmt: skip
def test_a_number_with_a_label_is_that_number(cell, value):
    assert means(ratings(cell)) == {"a": value}


@pytest.mark.parametrize(
    "answers",
    [
        ("3 or 4", "3-4"),
        ("1-2 times", "3 - 4 times"),
        ("1 dag", "1 uur"),
        ("Less than 1", "2 times a year"),
        ("2nd", "3x"),
    ],
)
def test_what_only_looks_like_one_is_shown(answers):
    with pytest.raises(OptsegError, match=f'2 of the 4 answers cannot be read.*"{answers[0]}"'):
        score(ratings(*answers, 2, 3))


def test_labels_alone_are_given_in_order():
    table = ratings("Never", "often", "Often ", "none", "Don't know", "", "sometimes, maybe")
    with pytest.raises(OptsegError, match='"Never".*row 2.*scale='):
        score(table)
    scale = 'none,never,"sometimes, maybe",often'
    assert means(table, scale=scale, missing="don't know") == {"a": 2.8}
    assert means(ratings("low", 2, 3, "high"), scale=["low", 2, 3, "high"]) == {"a": 2.5}


def test_a_few_unreadable_answers_are_listed_and_more_stop_everything():
    assert len(score(ratings(*[3] * 995, *["x"] * 5)).exclusions) == 5
    with pytest.raises(OptsegError, match="6 of the 1,000"):
        score(ratings(*[3] * 994, *["x"] * 6))
    choices = pd.DataFrame(
        [["a", "b", "c", "d", "1", "3"]] * 3,
        columns="option1 option2 option3 option4 best worst".split(),
    )
    with pytest.raises(OptsegError, match=facts("options", '"1 / 3"')):
        score(choices)


def test_keys_are_attributes_or_else_items():
    cells = ['{"vivid": 1, "warm": 5}', '{"warm": 6, "vivid": ""}', '{"age": "old", "b": "c"}']
    table = ratings(*cells, item=["a", "a", ""])
    assert means(table, "attribute") == {"vivid": 1, "warm": 5.5}
    assert means(table.drop(columns="item")[:2]) == {"vivid": 1, "warm": 5.5}


def test_a_true_repeat_counts_but_an_unnamed_kind_does_not():
    twice = pd.concat([ratings(1, 2), ratings(3, 4)], ignore_index=True)
    scores = score(twice.assign(session=["pre"] * 2 + ["post"] * 2, n=range(4)), method="means")
    assert scores.table["n"][0] == 4 and any("more than once" in note for note in scores.notes)
    with pytest.raises(OptsegError, match='"Frage" shows'):
        score(twice.assign(Frage=["warm"] * 2 + ["stark"] * 2))


def test_where_spares_no_rater_who_failed_a_check():
    table = pd.concat([ratings(1, 5, block=2), ratings("", "", block="x", passed=[1, 0])])
    assert means(table.reset_index(drop=True), where={"block": (1, 3)}) == {"a": 1}


@pytest.mark.parametrize(("name", "ids"), [("q.csv", True), ("q.xlsx", False)])
def test_a_qualtrics_survey(tmp_path, name, ids):
    questions = {
        "Q1": "How old are you?",
        "Q2_1": "How vivid? - ice - cream", "Q2_2": "How vivid? - sun",
        "1_Q3": "ice - cream - How warm?", "2_Q3": "sun - How warm?",
        "1_Q4_First Click": "ice - Timing - First Click", "2_Q4_First Click": "sun - Timing",
    }  # fmt: skip
    people = [
        ["IP Address", "True", 23, "1 - Not", 4, 1, 7, 0.3, 9],
        ["IP Address", "False", 41, 2, "", 2, "", 0.1, 7],
        ["Survey Preview", "True", 99, 7, 7, 7, 7, 1, 1],
    ]
    path = qualtrics(tmp_path / name, questions, *people, ids=ids)
    assert means(path, ["attribute", "item"]) == {
        ("How vivid?", "ice - cream"): 1.5, ("How vivid?", "sun"): 4,
        ("How warm?", "ice - cream"): 1.5, ("How warm?", "sun"): 7,
    }  # fmt: skip
    notes = score(path).notes
    assert "Qualtrics" in notes[0] and "Q1" in notes[2]
    assert "Unfinished raters count (1 of them)." in notes
    assert means(path, wide="1_Q3..2_Q3", complete_only=True) == {"ice - cream": 1, "sun": 7}


def test_a_heading_that_repeats_is_never_pooled(tmp_path):
    path = qualtrics(tmp_path / "q.csv", {"Q1": "How vivid?", "Q1 ": "How vivid?"}, [0, 1, 2, 3])
    with pytest.raises(OptsegError, match='wide="FIRST..LAST"'):
        score(path)
    with pytest.raises(OptsegError, match='have one heading, "How vivid\\?"'):
        score(path, wide="Q1..")
    for header, message in [("cat,cat", "two columns are named"), ("cat,Cat", "one heading")]:
        path.write_text(f"id,{header}\nx,1,2\n")
        with pytest.raises(OptsegError, match=message):
            score(path, wide="cat..")


@pytest.mark.slow
def test_google_forms_and_other_wide_tables(run):
    form = pd.DataFrame(
        {"Timestamp": ["1/1/2026"] * 3, "Vivid.. [cat]": [1, 2, ""], "Vivid.. [name]": [5, "", ""]}
    ).assign(group=["a", "b", "b"])
    wide = "Vivid.. [cat]..Vivid.. [name]"
    assert means(form, wide=wide) == {"cat": 1.5, "name": 5}
    assert means(form, wide=wide, where="group=b") == {"cat": 2}
    assert list(score(form, wide=wide).exclusions["row"]) == [4]
    form.set_axis(["t", "word", "name", "g"], axis=1).to_csv("form.csv", index=False)
    assert "--wide" in run("score form.csv --out s")[1]
    assert run("score form.csv --wide word..name --method means --out s")[0] == 0
    assert list(pd.read_csv("s/scores.csv")["score"]) == [5, 1.5]


def test_headers_and_items_in_another_case():
    table = ratings(1, 2, 6, item=["APPLE", "apple", "apple"]).assign(**{"Item Type": "fruit"})
    scores = score(table, method="means")
    assert scores.table[["item", "item_type", "score"]].to_numpy().tolist() == [
        ["apple", "fruit", 3]
    ]
    assert "APPLE/apple count as one" in scores.notes[0]
    assert means(ratings(1, 2, 3, 6, item=["ａpple", "apple.", "apple", "apple"])) == {"apple": 3}
    both = score(table.assign(participant=["p", "p", "q"]), method="means")
    assert list(both.table["score"]) == [1, 4] and "kept apart" in both.notes[0]


def test_the_real_exports(data):
    folder = data / "trials/exports"
    gorilla = folder / "gorilla_pseudoword_recognition.csv"
    assert score(gorilla, columns="item=ANSWER,rating=Correct").table["n"].sum() == 750
    for name, item, rating, where in [
        (gorilla.name, "ANSWER", "Correct", ("Zone Type", "response_button_text")),
        ("jspsych_auditory_lexical_decision_1.csv", "stimulus", "rt", ("task", "lexical_decision")),
        ("jspsych_simple_rt.json", "stimulus", "correct", ("task", "response")),
        ("opensesame_lexical_decision_1.csv", "Stimulus", "RT", ("Item_type", "prac")),
        ("pavlovia_masked_priming_1.csv", "Target", "corr", ("StimulusType", "Word")),
    ]:
        theirs = (pd.read_json if name.endswith("json") else pd.read_csv)(folder / name)
        if name.startswith("opensesame"):  # the deadline of a time-out is no time
            theirs = theirs[theirs["response"].notna()]
        expected = theirs[theirs[where[0]] == where[1]].groupby(item)[rating].mean()
        found = means(
            folder / name, columns={"item": item, "rating": rating}, where="=".join(where)
        )
        assert len(found) > 1 and np.allclose(
            pd.Series(found)[expected.index], expected, atol=0.005
        )


def test_a_file_for_each_person_is_checked_for_events_too(tmp_path):
    for n in (1, 2):
        rows = {"word": ["a", "a"], "rating": [0, 3 + n], "trial_part": ["ready", "rate"]}
        pd.DataFrame(rows).to_csv(tmp_path / f"{n}.csv", index=False)
    with pytest.raises(OptsegError, match='"trial_part" shows'):
        score(tmp_path)
    assert means(tmp_path, where="trial_part=rate") == {"a": 4.5}


def test_older_and_counterbalanced_qualtrics_exports(tmp_path):
    (path := tmp_path / "q.csv").write_text(
        "V1,V7,V10,Q1_1,Q1_2,Q2_1,Q2_2\n"
        "ResponseID,Status,Finished,How vivid?-cat,How vivid?-sun,How vivid?-sun,How vivid?-cat\n"
        "R_0,1,1,7,7,,\nR_1,0,1,1,2,,\nR_2,0,0,,,4,2\nR_3,8,1,,,7,7\n"
    )
    assert means(path) == {"cat": 1.5, "sun": 3}
    assert means(path, complete_only=True) == {"cat": 1, "sun": 2}


def test_what_is_no_rating_in_a_wide_table(tmp_path):
    (path := tmp_path / "f.csv").write_text("id,Note,a,b,Note\nx,,None,1,\ny,,2,None,\n")
    with pytest.raises(OptsegError, match='"None"'):
        score(path, wide="a..b")
    assert means(path, wide="a..b", scale="None;1;2;3, or more") == {"a": 2, "b": 1.5}
    path.write_text("id,a,b\nx,1,1\ny,2,3\nMean,1.5,2\n")
    with pytest.raises(OptsegError, match='row 4: "Mean" is no person'):
        score(path, wide="a..b")


def raters_files(folder, people):
    """Save a file for each pair of an id and an age."""
    for number, (person, age) in enumerate(people):
        rows = {
            "participant": person,
            "age": age,
            "item": list("abcd"),
            "rating": [1, 2, 4, 5 + number],
        }
        pd.DataFrame(rows).to_csv(folder / f"{number}.csv", index=False)
    return folder


def test_a_file_with_an_empty_id_is_one_rater(tmp_path):
    folder = raters_files(tmp_path, [("x", 20), ("", 21), ("", 22)])
    for columns in ({}, {"participant": "file"}):
        assert len(score(folder, columns=columns, keep_flagged=True).raters) == 3


def test_two_raters_who_typed_one_id(tmp_path):
    folder = raters_files(tmp_path, [("x", 20), ("x", 31), ("y", 22)])
    with pytest.raises(OptsegError, match="participant=participant:file"):
        score(folder)
    for ids, count in (("participant:file", 3), ("participant", 2)):
        assert len(score(folder, columns={"participant": ids}, keep_flagged=True).raters) == count
