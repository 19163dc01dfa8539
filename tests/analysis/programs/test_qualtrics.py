"""Exports of Qualtrics, and other tables with a column for each item."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from messages import facts

from optseg import OptsegError, analyse, score
from optseg.analysis.responses.programs import read_export
from optseg.analysis.responses.programs.common.export import ExportOptions
from optseg.files.tables import Reader


def read(rows, **request):
    return read_export(Reader().read(pd.DataFrame(rows, dtype=object)), ExportOptions(**request))


def reasons(result):
    return result.exclusions["reason"].value_counts().to_dict()


PERSONAL = {"IPAddress": "192.0.2.7", "LocationLatitude": "52.3731", "contact": "kim@example.org"}


@pytest.fixture
def survey(tmp_path):
    """Twelve people and a preview rate eight words on two scales. Group b rates 2 points higher."""
    rng = np.random.default_rng(0)
    groups = np.array(["a", "b"] * 6 + ["a"])
    answers = {"Status": ["IP Address"] * 12 + ["Survey Preview"], "Finished": "True"}
    answers |= {"ResponseId": [f"R_{n}" for n in range(13)], "group": groups} | PERSONAL
    questions = {name: name for name in answers}
    for n in range(1, 9):
        for number, attribute in [(1, "How vivid?"), (2, "How warm?")]:
            questions[f"{n}_Q{number}"] = f"word{n} - {attribute}"
            answers[f"{n}_Q{number}"] = (
                10 + n + 2 * (groups == "b") + rng.normal(0, 0.5, 13).round(2)
            )
        for timer in ("First Click", "Page Submit"):
            questions[f"{n}_Q3_{timer}"] = f"word{n} - Timing - {timer}"
            answers[f"{n}_Q3_{timer}"] = rng.uniform(2, 4, 13).round(3)
    ids = {name: json.dumps({"ImportId": name}) for name in questions}
    path = tmp_path / "survey.csv"
    pd.concat([pd.DataFrame([questions, ids]), pd.DataFrame(answers)]).to_csv(path, index=False)
    return path


@pytest.mark.slow
def test_a_survey_is_analysed_by_its_embedded_data(survey, tmp_path):
    result = analyse(survey, factors="group")
    assert len(result.trials) == 12 * 16 and reasons(result) == {"pilot data": 16}
    assert result.effects["estimate"].tolist() == pytest.approx([2, 2], abs=0.3)
    assert set(result.trials["row"]) == set(range(4, 16))
    result.save(tmp_path / "results")
    saved = b"".join(file.read_bytes() for file in (tmp_path / "results").rglob("*.*"))
    assert b"R_11" in saved and not any(value.encode() in saved for value in PERSONAL.values())


def test_the_time_of_a_page_goes_with_its_ratings(survey):
    export = read_export(Reader().read(survey), ExportOptions())
    first = export.table.cells[export.file_rows == 4].set_index(["attribute", "item"])
    expected = pd.read_csv(survey, dtype=str)["5_Q3_Page Submit"][2]
    assert first.at[("How warm?", "word5"), "Page Submit"] == expected
    assert export.roles["rt"] == ["Page Submit"] and export.rt_unit == "s"
    assert "reaction time of 2.5 or less" in reasons(score(survey, min_rt=2.5))


@pytest.mark.parametrize("column", PERSONAL)
def test_personal_details_cannot_name_people(survey, column):
    with pytest.raises(OptsegError, match=f'"{column}" holds personal details'):
        score(survey, columns={"participant": column})


def test_one_named_question_stays_a_row_for_each_person(survey):
    export = read_export(Reader().read(survey), ExportOptions({"rating": "1_Q1"}))
    assert len(export.table.cells) == 13 and export.roles["participant"] == ["ResponseId"]


def test_an_export_without_its_rows_of_questions(survey):
    rows = pd.read_csv(survey, skiprows=[1, 2]).assign(StartDate="2026-01-01")
    scores = score(rows, wide="1_Q1..2_Q3_Page Submit", method="means")
    assert sorted(scores.table["item"]) == ["1_Q1", "1_Q2", "2_Q1", "2_Q2"]
    assert set(scores.table["n"]) == {12}


def test_any_wide_table_comes_out_long():
    form = {
        "Username": ["a@b.org", "c@d.org"],
        "item": "x",
        "Vivid? [cat]": [1, 2],
        "Vivid? [sun]": [3, ""],
    }
    export = read(form, wide=["Vivid? [cat].."])
    assert export.table.cells.to_dict("list") == {
        "item_original": ["x"] * 3,
        "participant": ["the table, row 2", "the table, row 2", "the table, row 3"],
        "item": ["cat", "sun", "cat"],
        "rating": ["1", "3", "2"],
        "attribute": ["Vivid?"] * 3,
    }
    assert export.file_rows.tolist() == [2, 2, 3]


def test_a_check_among_the_items_can_be_named():
    form = pd.DataFrame({"cat": [1, 5], "check": [7, 2], "sun": [3, 5]})
    scores = score(form, wide="cat..sun", columns="passed=check:7", method="means")
    assert reasons(scores) == {"rater failed an attention check": 3}


def test_another_column_of_items_is_refused_beside_wide():
    with pytest.raises(OptsegError, match=facts("headings", "items", "columns")):
        score(pd.DataFrame({"w": ["x"], "a": [1], "b": [2]}), wide="a..b", columns="item=w")


def test_the_word_email_can_be_rated():
    form = pd.DataFrame({"email": [1, 3], "latitude": [4, 6]})
    assert score(form, wide="email..", method="means").table["n"].tolist() == [2, 2]


def test_the_time_of_a_page_can_be_analysed(survey):
    result = analyse(survey, factors="group", columns="rt=Page Submit", where="attribute=How warm?")
    assert "rt" in set(result.effects["outcome"]) and result.trials["rt"].between(2000, 4000).all()


def test_a_question_that_was_cut_short_has_the_same_attribute(survey):
    survey.write_text(survey.read_text().replace("word3 - How vivid?", "word3 - How vi"))
    table = score(survey, method="means").table
    assert table["attribute"].value_counts().to_dict() == {"How vivid?": 8, "How warm?": 8}


def test_rounds_of_a_loop_that_start_alike_stay_apart(survey):
    survey.write_text(survey.read_text().replace("word3", "word2"))
    assert {"word2 (2)", "word2 (3)"} < set(score(survey, method="means").table["item"])


def test_one_question_in_two_blocks_has_versions(survey):
    rows = pd.read_csv(survey, dtype=str).filter(regex="^[^_]*$|_Q1")
    for column in list(rows.filter(like="_Q1")):
        for version, group in (("control", "a"), ("primed", "b")):
            is_kept = (rows["group"] == group) | (rows.index < 2)
            rows[column.replace("Q1", version)] = rows[column].where(is_kept)
        del rows[column]
    rows.to_csv(survey, index=False)
    effect = analyse(survey, factors="version").effects.iloc[0]
    assert effect["contrast"] == "primed - control" and effect["low"] < 2 < effect["high"]


def test_a_loop_with_one_text_has_its_rows_as_items(survey):
    with_words = score(survey, method="means").table.set_index(["attribute", "item"])
    survey.write_text(re.sub(r"word\d - ", "", survey.read_text()))
    table = score(survey, method="means").table
    table = table.assign(item="word" + table["item"]).set_index(["attribute", "item"])
    pd.testing.assert_frame_equal(table.sort_index(), with_words.sort_index())


@pytest.mark.parametrize("order", [[1, 3, 4, 2, 5], [4, 2, 5, 1, 3]])
def test_numbered_questions_count_in_any_order(order):
    screen = {"sender": "Scale", "sender_type": "html.Form", "participant": ["a", "b"]}
    form = pd.DataFrame(screen | {f"q-{number}": [1, 3] for number in order})
    items = score(form, wide="q-1..q-4", method="means").table["item"]
    assert sorted(items) == ["q-1", "q-2", "q-3", "q-4"]


def test_a_repeated_name_among_other_columns_stops_nothing(tmp_path):
    (tmp_path / "form.csv").write_text(
        "participant,a,b,note,note\nx,1,2,p,q\nx,2,3,r,s\ny,3,4,t,u\n"
    )
    assert score(tmp_path / "form.csv", wide="a..b", method="means").table["n"].tolist() == [3, 3]


def test_a_range_in_a_survey_goes_by_place_whatever_its_numbers():
    form = pd.DataFrame({"Q7": [31, 45], "Q5": [1, 3], "Q25": [2, 4], "Q20": [3, 5]})
    assert set(score(form, wide="Q5..Q20", method="means").table["item"]) == {"Q5", "Q25", "Q20"}
