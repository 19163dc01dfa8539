"""Folders of trials from other programs. The real files are one person's, so they are copied
with simulated times."""

import numpy as np
import pandas as pd
import pytest

from optseg import OptsegError, analyse
from optseg.analysis.effects.screening.reasons import FILLER


def folder_of(tmp_path, trials, change):
    (folder := tmp_path / "data").mkdir()
    for person, own in trials.groupby("participant"):
        change(own).to_csv(folder / f"{person}.csv", index=False)
    return folder


@pytest.mark.slow
def test_files_in_two_units_and_a_copy(trials, tmp_path):
    def change(own):
        return own.assign(
            rt=own["rt"] / (1000 if own["participant"].iloc[0] < "p04" else 1), participant=""
        )

    folder = folder_of(tmp_path, trials, change)
    (folder / "p09 (1).csv").write_bytes((folder / "p09.csv").read_bytes())
    found = analyse(folder, factors="frequency")
    pd.testing.assert_frame_equal(
        found.effects, analyse(trials, factors="frequency").effects, rtol=1e-4
    )
    assert "seconds (4 of the files)" in repr(found) and len(found.exclusions) == 48


def test_log_times_are_not_taken_for_seconds(trials):
    found = analyse(trials.assign(rt=np.log(trials["rt"])), factors="frequency")
    assert found.trials["rt"].tolist() == pytest.approx(trials["rt"].tolist())


@pytest.mark.slow
def test_unknown_events_are_refused(trials):
    mixed = pd.concat([trials.assign(event="response"), trials.assign(event="onset", correct=0)])
    with pytest.raises(OptsegError, match="event=response"):
        analyse(mixed, factors="frequency")
    found = analyse(mixed, factors="frequency", where="event=response")
    assert len(found.trials) == len(trials)


@pytest.mark.parametrize(
    ("file", "person", "times", "factor", "reasons"),
    [
        (
            "pavlovia_masked_priming_1.csv", "participant", ["rt", "response.rt"], "Condition",
            {"not a trial": 4, "practice": 17, "no response in time": 1, FILLER: 240},
        ),
        (
            "opensesame_lexical_decision_1.csv", "Participant", ["RT"], "Condition",
            {"practice": 12},
        ),
        ("jspsych_simple_rt.json", "subject", ["rt"], "correct_response", {"not a trial": 14}),
    ],
)  # fmt: skip
def test_real_exports(data, tmp_path, file, person, times, factor, reasons):
    path, rng = data / "trials/exports" / file, np.random.default_rng(0)
    own = pd.read_json(path) if path.suffix == ".json" else pd.read_csv(path)
    for number in range(6):
        copy = own.assign(**{person: number})
        copy[times] = copy[times].mul(rng.uniform(1, 1.2, len(own)), axis=0)
        target = tmp_path / f"{number}{path.suffix}"
        copy.to_json(target, orient="records") if path.suffix == ".json" else copy.to_csv(
            target, index=False
        )
    found = analyse(tmp_path, factors=factor, min_item_accuracy=0, min_rt=0, max_rt=60_000)
    assert (found.exclusions["reason"].value_counts() / 6).to_dict() == reasons
    assert 400 < found.trials["rt"].median() < 1200 and found.trials["correct"].mean() > 0.8


def test_a_real_gorilla_file(data):
    path = data / "trials/exports/gorilla_pseudoword_recognition.csv"
    items = pd.read_csv(path)[["ANSWER"]].dropna().drop_duplicates()
    items["condition"] = np.where(items["ANSWER"] < "p", "early", "late")
    lenient = {"min_accuracy": 0, "min_item_accuracy": 0, "max_rt": 1e6, "min_rt": 0}
    found = analyse(path, items=items, columns="item=ANSWER", **lenient)
    assert len(found.trials) == 750 and found.trials["correct"].sum() == 551


@pytest.mark.slow
def test_the_same_time_in_a_second_session_is_no_copy(trials, tmp_path):
    trials.to_csv(tmp_path / "first.csv", index=False)
    later = trials.assign(rt=trials["rt"] + (trials.index % 50 > 0))
    later.to_csv(tmp_path / "second.csv", index=False)
    assert analyse(tmp_path, factors="frequency").exclusions.empty


def test_without_items_a_type_of_stimulus_is_no_kind_of_event(trials):
    rows = trials.rename(columns={"prime": "stimulus_type"})
    assert len(analyse(rows, factors="frequency", columns="item=none").trials) == len(trials)


def test_sessions_without_items_share_times_and_time_outs_by_chance(trials, tmp_path):
    rng = np.random.default_rng(0)
    for session in "ab":
        rows = trials.drop(columns="item").assign(rt=rng.permutation(trials["rt"]) // 16 * 16)
        rows.loc[rows.index % 48 < 10, ["rt", "correct"]] = [2000, 0]
        rows.to_csv(tmp_path / f"{session}.csv", index=False)
    reasons = analyse(tmp_path, factors="frequency", columns="item=none").exclusions["reason"]
    assert set(reasons) == {"no response in time"}


@pytest.mark.parametrize("columns", [{}, {"item": "none"}])
def test_files_that_overlap_count_once(trials, tmp_path, columns):
    trials[:500].to_csv(tmp_path / "early.csv", index=False)
    trials[400:].to_csv(tmp_path / "late.csv", index=False)
    found = analyse(tmp_path, factors="frequency", columns=columns)
    assert found.trials["rt"].tolist() == trials["rt"].tolist()


@pytest.mark.slow
def test_a_condition_that_pavlovia_writes_after_its_block(trials):
    rows = []
    for (person, level), block in trials.groupby(["participant", "frequency"]):
        keys = {"key.keys": "j", "key.corr": block["correct"], "key.rt": block["rt"] / 1000}
        rows.append(block[["participant", "item"]].assign(**keys, **{"trials.thisN": range(24)}))
        rows.append(pd.DataFrame([{"participant": person, "blocks.thisN": 0, "frequency": level}]))
    found, expected = (analyse(own, factors="frequency") for own in (pd.concat(rows), trials))
    pd.testing.assert_frame_equal(found.effects, expected.effects, rtol=1e-4)


@pytest.mark.slow
def test_what_eprime_logs_beside_a_repeated_item_is_no_kind_of_event(trials):
    rows = trials.rename(columns={"participant": "Subject", "rt": "Target.RT"})
    rows = pd.concat(
        [rows.assign(Color="red"), rows.assign(Color="blue", **{"Target.RT": 2 * trials["rt"]})]
    )
    assert analyse(rows.assign(ExperimentName="x"), factors="frequency").exclusions.empty


@pytest.mark.slow
def test_subject_numbers_that_go_round_while_the_files_count_on(trials, tmp_path):
    for number, (_, rows) in enumerate(trials.groupby("participant")):
        rows.assign(participant=number % 4).to_csv(tmp_path / f"subject-{number}.csv", index=False)
    with pytest.raises(OptsegError, match='"0" is in subject-0.csv, subject-12.csv'):
        analyse(tmp_path, factors="frequency")
    found = analyse(tmp_path, factors="frequency", columns="participant=file")
    assert found.trials["participant"].nunique() == 16


@pytest.mark.slow
def test_eprime_runs_with_the_default_subject_and_types_of_trial(trials, tmp_path):
    rows = trials.rename(
        columns={"participant": "SubjectID", "rt": "Target.RT", "prime": "TrialType"}
    )
    rows = rows.assign(ExperimentName="x", Subject=1)
    for (person, run), own in rows.groupby(["SubjectID", rows.index % 48 // 24]):
        own.to_csv(tmp_path / f"{person}_{run}.csv", index=False)
    found = analyse(tmp_path, factors="frequency", columns="item=none")
    assert found.trials["participant"].tolist() == trials["participant"].tolist()


@pytest.mark.slow
def test_an_aborted_run_has_its_times_where_the_other_files_do(trials, tmp_path):
    for person, rows in trials.groupby("participant"):
        answers = {
            "answer.keys": rows["correct"].map({1: "j", 0: "f"}),
            "answer.rt": rows["rt"] / 1000,
        }
        start = {"start.keys": "j", "start.rt": 3.5}
        rows = rows.drop(columns=["rt", "correct"]).assign(**{"trials.thisN": range(48)}, **answers)
        rows = pd.concat([rows[:1].assign(**start), rows[1:]])
        rows[: 1 if person == "p00" else None].to_csv(tmp_path / f"{person}.csv", index=False)
    found = analyse(tmp_path, factors="frequency")
    assert found.trials["rt"].tolist() == pytest.approx(trials["rt"].drop(range(1, 48)).tolist())


@pytest.mark.slow
@pytest.mark.parametrize("program", [{"trial_type": "html-keyboard-response"}, {}])
def test_someone_who_pressed_keys_at_once_has_no_other_unit(trials, tmp_path, program):
    trials["rt"] = trials["rt"].mask(trials["participant"] == "p00", 10 + trials.index % 17)
    for person, rows in trials.assign(**program).groupby("participant"):
        rows.to_csv(tmp_path / f"{person}.csv", index=False)
    if program:
        found = analyse(tmp_path, factors="frequency")
        assert found.exclusions["reason"].tolist() == ["an anticipation, under 100 ms"] * 48
    else:
        with pytest.raises(OptsegError, match="times in p00.csv is not clear"):
            analyse(tmp_path, factors="frequency")


@pytest.mark.slow
def test_practice_in_an_unusual_column_is_named(trials):
    trials["info"] = np.where(trials.index % 48 < 4, "practice_1", "real")
    assert 'although "info" is "practice_1"' in repr(analyse(trials, factors="frequency"))
