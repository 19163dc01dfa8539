"""Files of Gorilla's Task Builder 1 and 2."""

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


def event(trial, screen, kind, builder=1, **columns):
    place = {"Participant Private ID": 900, "Trial Number": trial, "Screen Name": screen}
    kind_column = "Zone Type" if builder == 1 else "Response Type"
    return place | {kind_column: kind, "Reaction Time": 500, "Correct": 0} | columns


@pytest.mark.slow
def test_task_builder_2_gives_the_plain_tables_result(trials):
    rows = []
    for number, trial in enumerate(trials.itertuples()):
        shared = {"Event Index": number, "Participant Private ID": trial.participant}
        shared |= {"Spreadsheet: word": trial.item, "Spreadsheet: frequency": trial.frequency}
        answer = {"Reaction Time": trial.rt, "Correct": trial.correct}
        rows.append(event(number, "cross", "timedOut", 2, **shared))
        rows.append(event(number, "target", "response", 2, **shared, **answer))
    found = analyse(pd.DataFrame([*rows, {"Event Index": "END OF FILE"}]), factors="frequency")
    expected = analyse(trials, factors="frequency")
    pd.testing.assert_frame_equal(found.effects, expected.effects, rtol=1e-4)
    assert reasons(found) == {"not a trial": len(trials) + 1}


def test_a_time_limit_is_a_time_out_only_where_an_answer_was_due():
    limit = {"Timed Out": 1}
    export = read(
        [
            event(1, "prime", "timelimit_screen", **limit),
            event(1, "target", "response_keyboard"),
            event(1, "target", "timelimit_screen", **limit),
            event(2, "prime", "timelimit_screen", **limit),
            event(2, "target", "timelimit_screen", **limit),
        ]
    )
    assert export.is_non_trial.tolist() == [True, False, True, True, False]
    assert export.is_unanswered.tolist() == [False, False, False, False, True]


def test_only_the_first_attempt_counts():
    rows = [event(1, "target", "response_button_text", Attempt=n, Correct=n - 1) for n in (1, 2)]
    export = read(rows)
    assert export.is_non_trial.tolist() == [False, True] and "1 later attempt" in export.notes[0]
    assert not read(rows, where=["Attempt=1.."]).is_non_trial.any()


def test_a_slider_is_a_rating_and_no_error():
    rows = [
        event(1, "rate", "response_slider_endValue", Response=rating, word="cat", display=display)
        for rating, display in [(99, "practice"), (30, "main")]
    ]
    assert read(rows).roles["correct"] == []
    scores = score(pd.DataFrame(rows), method="means")
    assert scores.table["score"].tolist() == [30] and reasons(scores) == {"practice": 1}


def test_events_are_not_counted_as_answers_unless_they_are_asked_for(samples):
    def means(**options):
        path, columns = samples / "event-rows-counted.csv", "item=ANSWER,rating=Correct"
        scores = score(path, method="means", columns=columns, **options)
        return scores.table.set_index("item")["score"].to_dict()

    assert means() == {"blint": 1, "frope": 0.75, "snarp": 0.5}
    assert means(where="Zone Type=response_button_text") == means()
    assert means(where="Zone Type=response_button_text,content_audio")["blint"] < 1


def test_a_real_file(data):
    path = data / "trials/exports/gorilla_pseudoword_recognition.csv"
    export = read_export(Reader().read(path), ExportOptions())
    correct = export.table.as_numbers("Correct")[~export.is_non_trial]
    assert len(correct) == 750 and correct.sum() == 551


def test_a_column_of_response_types_alone_is_not_gorillas():
    assert read({"subject": [1], "Response Type": ["spoken"], "rt": [500]}).program == ""


def test_each_button_may_have_its_own_zone(trials):
    rows = [
        event(2 * number + side, "target", "response_button_text", word=trial.item)
        | {"Participant Private ID": trial.participant, "frequency": trial.frequency}
        | {"Reaction Time": trial.rt + side, "Zone Name": ["left", "right"][side]}
        for number, trial in enumerate(trials.itertuples())
        for side in (0, 1)
    ]
    assert analyse(pd.DataFrame(rows), factors="frequency").exclusions.empty


def test_a_word_that_gives_way_to_a_screen_for_the_answer_is_no_time_out():
    limit = {"Timed Out": 1}
    rows = [event(1, "word", "response_keyboard"), event(2, "word", "timelimit_screen", **limit)]
    rows += [event(2, "blank", "response_keyboard")]
    rows += [event(3, screen, "timelimit_screen", **limit) for screen in ("word", "blank")]
    assert read(rows).is_unanswered.tolist() == [False, False, False, True, False]


def test_an_empty_mark_beside_right_answers_is_an_error():
    rows = [
        event(n, "word", "response_keyboard", Correct=mark) for n, mark in enumerate([1, "", 1])
    ]
    rows.append(event(3, "survey", "response_keyboard", Correct=""))
    assert read(rows).table.cells["Correct"].tolist() == ["1", "0", "1", ""]


def test_the_displays_of_a_task_are_not_pooled(trials):
    rows = [
        event(number, "screen", "response", 2, word=trial.item, frequency=trial.frequency)
        | {"Participant Private ID": trial.participant, "Reaction Time": trial.rt}
        | {"Display": "question" if number % 48 > 39 else "passage"}
        for number, trial in enumerate(trials.itertuples())
    ]
    with pytest.raises(OptsegError, match="Display=passage"):
        analyse(pd.DataFrame(rows), factors="frequency")


def test_semicolons_in_a_quoted_style_divide_no_columns(tmp_path):
    cell = '"<p style=""font-size:250%;"">hom</p>"'
    lines = ["Event Index,html,word", *(f"{n},{cell},hom" for n in range(30)), "END OF FILE"]
    (tmp_path / "task.csv").write_text("\n".join(lines))
    assert Reader().read(tmp_path / "task.csv").columns == ["Event Index", "html", "word"]


@pytest.mark.slow
def test_blocks_that_repeat_the_items_count_together(trials):
    first = trials.rename(columns={"participant": "Participant Private ID", "rt": "Reaction Time"})
    first = first.assign(**{"Zone Type": "response_keyboard", "Attempt": 1, "Response": "yes"})
    blocks = [
        first.assign(
            Display=f"Trials_blk{n}", **{"Screen ID": screen, "Reaction Time": trials["rt"] + n}
        )
        for n, screen in enumerate(["rvjw", "xasw"], 1)
    ]
    found = analyse(pd.concat(blocks), factors="frequency")
    assert len(found.trials) == 2 * 768 and "Gorilla" in found.notes[0]


def test_a_time_limit_that_sends_a_response_is_a_time_out():
    rows = [
        event(trial, "choice", "response", 2, Correct=1)
        | {"Participant Private ID": person, "Component Name": component}
        for person in range(4)
        for trial, component in enumerate(["Click Response", "Time Limit"])
    ]
    export = read(rows)
    assert export.is_unanswered.tolist() == [False, True] * 4 and export.roles["correct"] == []


def test_a_questionnaires_own_rows_are_no_answers():
    keys = ["BEGIN QUESTIONNAIRE", "EC_1", "EC_1-quantised", "END QUESTIONNAIRE"]
    export = read({"Participant Private ID": 9, "Question Key": keys, "Response": ["", 2, 2, 9500]})
    assert export.is_non_trial.tolist() == [True, False, True, True]


def test_practice_may_be_named_in_the_metadata():
    labels = ["practice_congruent", "congruent"]
    rows = [event(n, "word", "response_keyboard", metadata=text) for n, text in enumerate(labels)]
    assert read(rows).is_practice.tolist() == [True, False]


def test_the_codes_of_a_questionnaire_can_be_chosen():
    rows = {"Participant Private ID": 9, "Question Key": ["EC", "EC-quantised"], "Response": "2"}
    assert not read(rows, where=["Question Key=EC-quantised"]).is_non_trial.any()
