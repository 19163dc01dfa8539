"""The study's logic, with a scripted person in place of the window."""

import errno
import os
import shutil

import pandas as pd
import pytest
from messages import facts

from optseg import OptsegError, collect_study, set_study, simulate_study, study_status
from optseg.experiment.storage import recording, responses
from optseg.experiment.study import load_study


def rows(folder):
    return [rater.rows for rater in responses.read_raters(folder / "data")]


def test_a_whole_run(small_study, sit, person):
    folder, who = small_study(), person()
    assert "Participant 7 is complete" in sit(folder, None, who)
    (saved,) = rows(folder)
    assert list(saved["trial"]) == [str(n) for n in range(1, 12)]
    assert list(saved["best"]) == [p.items[0] for p in who.prompts]
    assert list(saved["worst"]) == [p.items[3] for p in who.prompts]
    assert set(saved["native_language"]) == {"=Français, 2"} and set(saved["gender"]) == {"Woman"}
    assert [text.split()[0] for text in who.texts] == "This What You First The Time That".split()
    for prompt, row in zip(who.prompts, saved.itertuples(), strict=True):
        obeyed = f"“{row.best}” as the most, and “{row.worst}”" in prompt.question
        assert row.passed == (str(int(obeyed)) if row.trial_type == "attention" else "")


def test_declining_stores_nothing(small_study, sit, person):
    folder = small_study()
    assert "declined" in sit(folder, 1, person(picks=[1]))
    assert list((folder / "data").iterdir()) == []


@pytest.mark.parametrize(
    "damage", ["none", "torn", "torn accent", "zeros", "no last newline", "excel"]
)
def test_the_same_person_resumes_at_the_next_trial(small_study, damage, sit, person):
    folder = small_study()
    assert "after 4 of 11" in sit(folder, "007", person(stops_after=4))
    (path,) = (folder / "data").iterdir()
    raw = path.read_bytes()
    table = pd.read_csv(path, dtype=str, keep_default_na=False)
    path.write_bytes({
        "none": raw, "torn": raw + b'7,r1234,5,main,1,"od', "torn accent": raw + b"7,\xc3",
        "zeros": raw + bytes(300), "no last newline": raw[:-1],
        "excel": table.to_csv(sep=";", index=False, lineterminator="\r\n").encode("utf-8-sig"),
    }[damage])  # fmt: skip
    sit(folder, 7, who := person())
    (saved,) = rows(folder)
    assert len(who.prompts) == 7 and list(saved["trial"]) == [str(n) for n in range(1, 12)]
    assert saved["rater"].nunique() == saved["age"].nunique() == 1
    assert not any("voluntary" in text for text in who.texts)


@pytest.mark.slow
def test_a_replacement_starts_at_consent_with_the_same_trials(small_study, sit, person):
    folder = small_study()
    sit(folder, 3, first := person(stops_after=4))
    sit(folder, 3, second := person(picks=[1]))
    assert "voluntary" in second.texts[1] and second.prompts[:4] == first.prompts
    assert sorted(map(len, rows(folder))) == [4, 11]
    with pytest.raises(OptsegError, match="has finished"):
        sit(folder, 3)
    sit(folder, 3, person(picks=[1]), replacement=True)
    text = repr(study_status(folder))
    assert (
        "Doubled: participant 3" in text
        and "Partial: participant 3 (4 trials" in text
        and "(1..2, 4..12)" in text
    )


def test_two_runs_cannot_write_one_participant(small_study, sit):
    folder = small_study()
    with (
        recording.writer_lock(folder / "data", 5),
        pytest.raises(OptsegError, match="another window"),
    ):
        sit(folder, "05")


def test_an_edited_design_is_caught_but_more_participants_are_welcome(small_study, edit, sit):
    folder = small_study()
    sit(folder, 12)
    before = (folder / "design.csv").read_text("utf-8")
    with pytest.raises(OptsegError, match="raise `participants`"):
        sit(folder, 13)
    sit(edit(folder, participants=20, thanks='"Bye"'), 13)
    assert (folder / "design.csv").read_text("utf-8").startswith(before)
    (folder / "design.csv").write_text(before.replace("name1", "other"), "utf-8")
    study_status(folder)
    assert (folder / "design.csv").read_text("utf-8").startswith(before)
    with pytest.raises(OptsegError, match="was lowered"):
        sit(edit(folder, participants=5), 1)
    with pytest.raises(OptsegError, match="have changed since"):
        sit(edit(folder, participants=20, label='"girlish"'), 1)


def test_a_full_disk_stops_the_run_and_loses_nothing_saved(small_study, monkeypatch, sit, person):
    folder, who, fsync = small_study(), person(), os.fsync

    def fills_up(file):
        if len(who.prompts) > 3:
            raise OSError(errno.ENOSPC, "No space left on device")
        fsync(file)

    monkeypatch.setattr(os, "fsync", fills_up)
    with pytest.raises(OptsegError, match=facts("No space left", "safe")):
        sit(folder, 1, who)
    assert len(rows(folder)[0]) == 3 and "call the experimenter" in who.texts[-1]
    with pytest.raises(OptsegError, match="cannot be saved"):
        sit(folder, 2, late := person())
    assert late.texts == []


def test_pilot_and_simulated_data_never_mix_with_real_data(small_study, sit, person):
    folder = small_study(trials_per_attribute=2)
    sit(folder, None, who := person(), pilot=True)
    simulated = simulate_study(folder, 3, seed=1)
    assert len(who.prompts) == 11 and study_status(folder).raters.empty
    made_up = responses.read_raters(simulated, "simulated")
    sit(folder, 1)
    assert len(made_up) == 3 and list(made_up[0].rows) == list(rows(folder)[0])
    shutil.copy(made_up[1].path, folder / "data")
    status = study_status(folder)
    assert len(status.raters) == 1 and "does not hold real responses" in status.notes[0]


def test_breaks_within_a_block(small_study, sit, person):
    sit(small_study(trials_per_attribute=2, break_every=4), 1, who := person())
    assert sum("break" in text for text in who.texts) == 3


@pytest.mark.slow
def test_two_machines(small_study, tmp_path, sit, person):
    home = small_study(**{"lab-1": '"1..6"', "lab-2": '"7..12"'})
    one, two = (shutil.copytree(home, tmp_path / name) for name in ("one", "two"))
    with pytest.raises(OptsegError, match="`machine`: lab-1 or lab-2"):
        sit(one, 1)
    with pytest.raises(OptsegError, match="1 to 6 only"):
        sit(one, 7, machine="LAB-1")
    sit(one, 1, machine="lab-1")
    sit(two, 7, person(stops_after=3), machine="lab-2")
    assert list(collect_study(home, [one, two])["outcome"]) == ["new", "new"]
    stale = shutil.copytree(two, tmp_path / "stale")
    sit(two, 7, machine="lab-2")
    assert list(collect_study(home, [two, stale, one])["outcome"]) == ["longer", "known", "known"]
    status = study_status(home)
    assert [numbers[0] for numbers in status.next.values()] == [2, 8]
    assert status.coverage["most"].max() <= 2 and list(status.raters["trials"]) == [11, 11]

    sit(stale, 7, person(stops_after=2, values=(1, 2)), machine="lab-2")
    assert list(collect_study(home, stale)["outcome"]) == ["conflict"]
    assert len(list(home.glob("conflicts/*.csv"))) == 1 and [len(r) for r in rows(home)] == [11, 11]
    sit(other := small_study(folder="other", seed=2), 2)
    with pytest.raises(OptsegError, match="have changed"):
        collect_study(home, other)


@pytest.mark.slow
def test_the_commands(run):
    assert run("study new s --task likert --language nl")[0] == 0
    assert run("study simulate s --participants 2")[0] == 0
    assert "Next: 1" in run("study status s")[1] and run("study new s")[0] == 1
    assert "never a name" in run("study run s --participant anna")[1]


def test_settings_change_without_editing_and_never_against_the_data(
    small_study, tmp_path, sit, person
):
    folder = small_study(language="nl")
    (tmp_path / "form.txt").write_text(
        'Vous pouvez arrêter après. Ça "va" \\ """?\r\n---\r\nPage 2', "cp1252"
    )
    set_study(
        folder, attributes="warm,BAD", machines="a,b c", trials=2, consent=tmp_path / "form.txt"
    )
    study = load_study(set_study(folder, participants=5))
    assert study.machines == {"a": range(1, 3), "b c": range(3, 6)}
    assert [(a.label, a.reverse_as) for a in study.settings.attributes] == [
        ("warm", None),
        ("slecht", "good"),
    ]
    sit(folder, 3, who := person(), machine="b c")
    assert who.texts[:2] == ['Vous pouvez arrêter après. Ça "va" \\ """?', "Page 2"]
    before = (folder / "study.toml").read_bytes()
    assert b"# Each may be skipped" in before
    for change in (
        {"trials": 1},
        {"trials": 99},
        {"participants": 9},
        {"attributes": "x"},
        {"consent": "no.txt"},
    ):
        with pytest.raises(OptsegError):
            set_study(folder, **change)
    assert (folder / "study.toml").read_bytes() == before


@pytest.mark.slow
def test_machines_get_more_numbers_once_there_are_data(small_study, sit):
    sit(folder := set_study(small_study(), machines="a,b"), 1, machine="a")
    with pytest.raises(OptsegError, match="a=1..6,b=7..12"):
        set_study(folder, participants=20)
    for wrong in ("a=1..6,b", "a=1..6,A=7..20", "a=1..7,b=7..20", "a=1..6,b=7..21", "a=x,b=7..9"):
        with pytest.raises(OptsegError):
            set_study(folder, participants=20, machines=wrong)
    set_study(folder, participants=20, machines="a=1..6, b=7..20")
    assert load_study(folder).machines == {"a": range(1, 7), "b": range(7, 21)}
