"""Results of other programs as JATOS exports them, made up."""

import json

import pytest

from optseg import OptsegError, analyse


def screens(rows):
    rows = rows.drop(columns="participant").assign(trial_type="html-keyboard-response")
    return json.dumps(rows.to_dict("records"))


@pytest.mark.slow
def test_an_archive_has_one_person_for_each_run_of_several_components(trials, tmp_path):
    texts = {(99, 1): "["}
    for run, (_, rows) in enumerate(trials.groupby("participant")):
        texts |= {(run, 1): screens(rows[:24]), (run, 2): screens(rows[24:])}
    for (run, component), text in texts.items():
        folder = tmp_path / f"study_result_{run}" / f"comp-result_{run}{component}"
        folder.mkdir(parents=True)
        (folder / "data.txt").write_text(text)
    (tmp_path / "metadata.json").write_text('{"data": [{"studyId": 1}]}')
    found, plain = (analyse(source, factors="frequency") for source in (tmp_path, trials))
    assert (found.trials["participant"].nunique(), len(found.trials)) == (16, 768)
    assert list(found.effects["estimate"]) == pytest.approx(plain.effects["estimate"], abs=1e-4)
    assert any(note.startswith("study_result_99/comp-result_991/") for note in found.notes)


def test_runs_that_were_given_up_do_not_spoil_the_text_file(trials, tmp_path):
    runs = [
        json.dumps({"data": rows.to_dict("records")}) for _, rows in trials.groupby("participant")
    ]
    (tmp_path / "results.txt").write_text("\n".join([*runs[:2], "[", "[", *runs[2:], "["]))
    assert len(analyse(tmp_path / "results.txt", factors="frequency").trials) == 768


def test_a_list_that_was_cut_short_is_still_refused(trials, tmp_path):
    records = map(json.dumps, trials.to_dict("records"))
    (tmp_path / "results.json").write_text("[\n" + ",\n".join(records))
    with pytest.raises(OptsegError, match="not whole JSON"):
        analyse(tmp_path / "results.json", factors="frequency")


@pytest.mark.slow
@pytest.mark.parametrize("columns", [{}, "participant=code"])
def test_a_form_joins_the_components_that_follow_it(trials, tmp_path, columns):
    lines = []
    for number, (person, rows) in enumerate(trials.groupby("participant")):
        if number % 4 == 0:  # someone who left after the form
            lines.append(json.dumps({"code": f"gone{number}", "sex": "x", "remark": "bye"}))
        lines.append(json.dumps({"code": person, "sex": "fm"[number % 2]}))
        lines += [screens(part.assign(trial_index=range(24))) for part in (rows[:24], rows[24:])]
        lines.append(json.dumps({"feedback": "fine"}))
    (tmp_path / "results.txt").write_text("\n".join(lines))
    found = analyse(tmp_path / "results.txt", factors="frequency,sex", columns=columns).trials
    assert set(found["participant"].value_counts()) == {48}
    assert found["sex"].value_counts().to_dict() == {"f": 384, "m": 384}
