"""Files of lab.js."""

import pandas as pd
import pytest

from optseg import analyse, score
from optseg.analysis.responses.programs import read_export
from optseg.analysis.responses.programs.common.export import ExportOptions
from optseg.files.tables import Reader


def read(rows, **request):
    return read_export(Reader().read(pd.DataFrame(rows, dtype=object)), ExportOptions(**request))


def reasons(result):
    return result.exclusions["reason"].value_counts().to_dict()


def row(sender, ended_on, sender_id="", kind="html.Screen", **data):
    about = {"sender": sender, "sender_type": kind, "sender_id": sender_id}
    return about | {"ended_on": ended_on, "duration": 600} | data


@pytest.mark.slow
@pytest.mark.parametrize("options", [{}, {"columns": "rt=duration", "where": "sender=Target"}])
def test_the_deadline_is_no_time(samples, options):
    result = analyse(samples / "trials/labjs-timeouts.csv", **options)
    assert reasons(result)["no response in time"] == 15
    times = result.effects[result.effects["outcome"] == "rt"]
    assert times["estimate"].item() == pytest.approx(0.080, abs=0.002)


def test_only_scored_screens_are_trials_unless_the_user_chooses():
    rows = [
        row("Welcome", "response"),
        row("Target", "response", correct="true"),
        row("Target", "timeout"),
        row("Target", "skipped"),
        row("Trial", "completion", kind="flow.Sequence"),
    ]
    export = read(rows)
    assert export.is_non_trial.tolist() == [True, False, False, True, True]
    assert export.is_unanswered.tolist() == [False, False, True, False, False]
    assert (export.roles["rt"], export.rt_unit, export.section_column) == (
        ["duration"],
        "ms",
        "sender",
    )
    assert not read(rows, where=["sender=Welcome"]).is_non_trial.iloc[0]


def test_screens_with_one_name_are_told_apart_by_their_place():
    rows = [
        row("Screen", ended_on, f"1_{trial}_{place}")
        for trial in range(6)
        for place, ended_on in enumerate(["timeout", "response" if trial else "timeout"])
    ]
    export = read(rows)
    assert export.is_non_trial.tolist() == [True, False] * 6 and export.is_unanswered.sum() == 1


def test_screens_inside_a_practice_loop_are_practice():
    rows = [
        row("Target", "response", "1_0"),
        row("Practice", "completion", "1", "flow.Loop"),
        row("Target", "response", "11_0"),
    ]
    assert read(rows).is_practice.tolist() == [True, False, False]


@pytest.mark.parametrize(
    ("firsts", "people"),
    [
        ([{"url": '{"PROLIFIC_PID": "a"}'}, {"url": '{"PROLIFIC_PID": "b"}'}], "ab"),
        ([{"openLabId": "a"}, {"openLabId": "b"}], "ab"),
        ([{"meta": "{}", "participantID": "a"}, {"meta": "{}", "participantID": "b"}], "ab"),
        ([{"meta": "{}"}, {"meta": "{}"}], ["the table, run 1", "the table, run 2"]),
    ],
)
def test_an_id_in_a_runs_first_row_holds_for_all_its_rows(firsts, people):
    rows = []
    for number, first in enumerate(firsts):
        rows.append(row("Consent", "form submission", **first))
        rows.append(row("Rate", "response", word="cat", response=number))
    raters = score(pd.DataFrame(rows), columns="rating=response", method="means").raters
    assert sorted(raters["participant"]) == list(people)


def test_a_table_of_messages_is_not_labjss():
    assert read({"sender": ["mother"], "duration": [300]}).program == ""


def test_a_questionnaire_gets_the_id_and_group_from_another_screen():
    rows = []
    for run, person in enumerate([*range(8), 1]):  # one came again, and got the other group
        about = {"PROLIFIC_PID": f"p{person}", "framing": "ab"[run % 2]}
        answers = {f"eco-{n}": 1 + (run + n) % 3 + run % 2 for n in (1, 2, 3)}
        rows += [row("Welcome", "response", meta="{}"), row("Consent", "form submission", **about)]
        rows += [row("Scale", "form submission", **answers), row("End", "timeout")]
    found = analyse(
        pd.DataFrame(rows),
        wide="eco-1..eco-3",
        factors="framing",
        trust_ids=True,
        keep_flagged=True,
    )
    assert found.trials.groupby("framing", observed=True)["rating"].mean().to_dict() == {
        "a": 2,
        "b": 3,
    }
    assert found.trials["participant"].nunique() == 8 and reasons(found) == {"not a trial": 27}


@pytest.mark.parametrize("main", ["Main", "Tutorial800"])
@pytest.mark.parametrize("where", [[], ["sender=Target"]])
def test_choosing_a_screen_still_leaves_out_the_practice_loop(main, where):
    rows = []
    for place, (loop, count) in enumerate([("Tutorial1000", 2), (main, 30)]):
        rows += [row("Target", "response", f"{place}_{n}_0") for n in range(count)]
        rows.append(row(loop, "completion", str(place), "flow.Loop"))
    export = read(rows, where=where)
    assert (export.is_practice & ~export.is_non_trial).sum() == 2


def test_runs_are_told_by_their_first_screen():
    rows = []
    for person in "ab":
        rows.append(row("Welcome", "response", "0_0", PROLIFIC_PID=person))
        rows += [row("Target", "response", f"1_{n}") for n in range(2)]
    assert read(rows).table.cells["PROLIFIC_PID"].tolist() == list("aaabbb")
