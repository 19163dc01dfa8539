"""Withdrawing a person deletes their answers everywhere, and for good."""

import io
import os
import shutil
import threading

import pandas as pd
import pytest
from messages import facts, mentions

import optseg
from optseg import OptsegError, collect_study, score, study_status, withdraw_participant
from optseg.experiment.storage import journal, markers
from optseg.experiment.storage.responses import read_raters


def holding(files, text):
    return sorted(name for name, content in files.items() if text.encode() in content)


def raters(folder):
    return [rater.id for rater in read_raters(folder / "data")]


@pytest.fixture
def lab(small_study, sit, person):
    """A study that three people have completed in the window."""
    folder = small_study("likert", failed_checks_allowed=9)
    for number in (1, 2, 3):
        sit(folder, number, person(values=(number,)))
    return folder


@pytest.mark.slow
@pytest.mark.parametrize("way", ["participant", "rater", "platform_id"])
@pytest.mark.parametrize("trials", [0, 4, 11])
def test_while_the_study_is_served(folder, server, client, contents, way, trials):
    with server(folder) as address:
        leaving, staying = client(address, "Leaving-1"), client(address, "staying-2")
        leaving.join(), staying.join(), leaving.answer(*range(1, trials + 1)), staying.answer(1)
        rater = pd.read_json(folder / "online" / "visits.jsonl", lines=True)["rater"][1]
        who = {"participant": 1, "rater": rater, "platform_id": " leaving-1"}[way]
        assert "number 1 is free" in withdraw_participant(folder, yes=True, **{way: who})
        assert leaving.answer(trials + 1).json() == {"refused": "withdrawn"}
        assert client(address).complete() == staying.complete() == 11
        assert leaving.post("enter").json() == {"refused": "withdrawn"}
    with server(folder) as leaving.address:
        assert leaving.answer(1).json() == {"refused": "withdrawn"}
        assert leaving.join() == client(leaving.address, "LEAVING-1").join() == "withdrawn"
    files = contents(folder)
    assert not holding(files, rater) and not holding(files, "Leaving-1")
    assert [name for name in files if rater in name] == [f"withdrawn/{rater}.json"]
    status = study_status(folder)
    assert list(status.raters["participant"]) == [1, 2] and "Withdrawn: 1" in str(status)


def test_an_answer_that_is_being_saved_does_not_outlive_the_withdrawal(
    folder, serve, client, contents, monkeypatch
):
    (person := client(serve(folder))).join(), person.answer(1)
    (rater,) = raters(folder)
    write = journal.write

    def withdraw_and_write(*arguments):
        options = {"rater": rater, "yes": True}
        (
            thread := threading.Thread(target=withdraw_participant, args=[folder], kwargs=options)
        ).start()
        thread.join()
        write(*arguments)

    next(folder.glob("data-journal/*")).unlink()  # so that the whole journal is written again
    monkeypatch.setattr(journal, "write", withdraw_and_write)
    assert person.answer(2).json() == {"refused": "withdrawn"}
    assert not holding(contents(folder), rater)


@pytest.mark.slow
def test_renamed_copied_and_merged_files_lose_only_that_person(lab, contents):
    first, second, third = read_raters(lab / "data")
    everyone = pd.concat([first.rows, second.rows, third.rows]).assign(note='two\n"lines"')
    everyone.to_csv(lab / "all.csv", sep=";", index=False)
    everyone.to_csv(lab / "all.txt", sep="\t", index=False, encoding="utf-16")
    everyone.to_excel(lab / "all.xlsx", index=False)
    shutil.copytree(lab / "data", lab / "data - Copy")
    shutil.copytree(lab / "data-journal", lab / "data" / ".optseg-new-0123abcd")
    second.path.rename(lab / "data" / "anna.csv")
    (lab / "notes.txt").write_text(f"Monday\n{second.id} was late")
    optseg.analyse(lab, factors="item_type").save(lab / "effects")

    said = withdraw_participant(lab, participant=2, yes=True)
    left = holding(contents(lab), second.id)
    assert "notes.txt" in left and {name.partition("/")[0] for name in left} <= {
        "notes.txt",
        "effects",
    }
    assert "effects/trials.csv" not in left
    assert all(name in said for name in ("all.xlsx", "notes.txt", "effects", "anna.csv"))
    others = everyone[everyone["rater"] != second.id].to_numpy().tolist()
    for name, options in [
        ("all.csv", {"sep": ";"}),
        ("all.txt", {"sep": "\t", "encoding": "utf-16"}),
    ]:
        kept = pd.read_csv(lab / name, dtype=str, keep_default_na=False, **options)
        assert kept.to_numpy().tolist() == others
    assert raters(lab) == [first.id, third.id] and study_status(lab).next[""][0] == 2


@pytest.mark.skipif(os.name != "posix", reason="Windows has no such permissions.")
def test_a_private_table_stays_private(lab):
    pd.concat([rater.rows for rater in read_raters(lab / "data")]).to_csv(lab / "all.csv")
    (lab / "all.csv").chmod(0o600)
    assert "rows of" in withdraw_participant(lab, participant=1, yes=True)
    assert (lab / "all.csv").stat().st_mode & 0o777 == 0o600


@pytest.mark.slow
def test_the_results_that_were_made_with_them_are_named(lab, tmp_path):
    first, second, _ = raters(lab)
    scores = score(lab, method="means").save(tmp_path / "out" / "with-scores")
    optseg.analyse(lab, factors="item_type").save(tmp_path / "with-effects")
    optseg.annotate(scores, add="letters")
    optseg.make_lists(scores, n_lists=2, match="smart", effort=0.01).save(tmp_path / "with-lists")
    score(next((lab / "data").glob(f"*{first}*")), method="means").save(tmp_path / "without")
    said = withdraw_participant(lab, rater=second, yes=True)
    assert all(f"with-{name}" in said for name in ("scores", "effects", "lists"))
    assert "without" not in said


@pytest.mark.slow
def test_it_shows_what_it_deletes_and_asks(lab, run, monkeypatch, contents):
    before, (file, *_) = contents(lab), sorted((lab / "data").iterdir())
    for typed, advice in [("n\n", "did not answer yes"), ("", "--yes")]:
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        code, printed = run("study withdraw study --participant 1")
        assert code == 1 and file.name in printed and advice in printed
        assert contents(lab) == before
    monkeypatch.setattr("sys.stdin", io.StringIO("y\n"))
    assert run("study withdraw study --participant 1")[0] == 0 and not file.exists()
    assert run("study withdraw study --participant 2 --yes")[0] == 0 and len(raters(lab)) == 1


def test_a_request_that_names_no_one_person_deletes_nothing(lab, sit, person, contents):
    sit(lab, 1, person(values=(1,), stops_after=2), replacement=True)
    before, (one, other, *_) = contents(lab), raters(lab)
    cases = [
        ({"participant": 1}, f"2 people have the number 1: {one} .* and {other}"),
        ({"participant": 9}, facts("nobody", 9)),
        ({"rater": "r00000000"}, "no rater"),
        ({"rater": "participant"}, "no rater"),
        ({"rater": ""}, "no rater"),
        ({"platform_id": ""}, "Nobody took part"),
        ({"participant": 2, "rater": one}, "with one of"),
        ({}, "with one of"),
    ]
    for options, said in cases:
        with pytest.raises(OptsegError, match=said):
            withdraw_participant(lab, yes=True, **options)
    assert contents(lab) == before
    assert mentions(withdraw_participant(lab, rater=other, yes=True), "number", "other person")


def test_someone_in_an_open_window_is_stopped_first(folder, sit, person):
    def withdraw():
        with pytest.raises(OptsegError, match=facts("window", "Escape")):
            withdraw_participant(folder, participant=1, yes=True)

    assert "is complete" in sit(folder, 1, person(values=(3,), meddles={3: withdraw}))


def test_a_pilot_is_withdrawn_by_its_rater(folder, sit, person, contents):
    sit(folder, None, person(values=(3,)), pilot=True)
    (pilot,) = read_raters(folder / "pilot", "pilot")
    withdraw_participant(folder, rater=pilot.id, yes=True)
    assert not holding(contents(folder), pilot.id)


@pytest.mark.slow
def test_collect_never_brings_them_back_and_passes_the_marker_on(lab, tmp_path, contents):
    copy, (gone, *others) = shutil.copytree(lab, tmp_path / "copy"), raters(lab)
    withdraw_participant(lab, participant=1, yes=True)
    for source in (copy, copy / "data", next(copy.glob(f"data-journal/*{gone}*"))):
        with pytest.warns(UserWarning, match="have withdrawn"):
            assert "withdrawn" in list(collect_study(lab, source, restore=True)["outcome"])
    with pytest.warns(UserWarning, match="deleted here too"):
        collect_study(copy, lab)
    for folder in (lab, copy):
        assert raters(folder) == others and not holding(contents(folder), gone)


@pytest.mark.slow
def test_a_marker_in_one_copy_stops_the_answers_in_another(lab, small_study, tmp_path):
    stale, (_, *others) = shutil.copytree(lab, tmp_path / "stale"), raters(lab)
    withdraw_participant(lab, participant=1, yes=True)
    home = small_study("likert", "home")
    with pytest.warns(UserWarning, match="have withdrawn"):
        collect_study(home, [stale, lab])
    assert raters(home) == others


def test_a_backup_that_is_copied_back_does_not_count(lab, tmp_path, contents):
    backup, (gone, *others) = shutil.copytree(lab, tmp_path / "backup"), raters(lab)
    withdraw_participant(lab, participant=1, yes=True)
    shutil.copytree(backup, lab, dirs_exist_ok=True)
    assert sorted(score(lab, method="means").raters["participant"]) == sorted(others)
    assert list(study_status(lab).raters["rater"]) == others
    assert not holding(contents(lab), gone)


def test_a_withdrawal_that_was_killed_is_finished_by_the_next_command(lab, contents):
    gone = raters(lab)[0]
    pd.concat([rater.rows for rater in read_raters(lab / "data")]).to_csv(lab / "all.csv")
    markers.mark_withdrawn(lab, gone)
    for path in [lab / "roster.json", *lab.glob(f"data*/*{gone}*")]:
        path.unlink()
    with pytest.warns(UserWarning, match="all.csv"):
        study_status(lab)
    assert not holding(contents(lab), gone)


@pytest.mark.slow
@pytest.mark.parametrize("pattern", ["data/*001*", "data*/*001*"])
def test_files_that_were_deleted_by_hand_stay_away_until_they_are_asked_back(
    lab, tmp_path, pattern
):
    copy, everyone = shutil.copytree(lab, tmp_path / "copy"), raters(lab)
    for path in lab.glob(pattern.replace("*001*", "participant-001*")):
        path.unlink()
    with pytest.warns(UserWarning, match="restore=True"):
        collect_study(lab, copy)
    assert raters(lab) == everyone[1:] and everyone[0] in str(study_status(lab).notes)
    collect_study(lab, copy, restore=True)
    assert raters(lab) == everyone


@pytest.mark.slow
def test_a_file_with_their_name_keeps_other_peoples_rows(lab):
    first, second, _ = read_raters(lab / "data")
    both, stem = pd.concat([first.rows, second.rows]), first.path.stem
    both.to_csv(lab / f"{stem}_and_others.csv", index=False)
    both.to_excel(lab / f"{stem}.xlsx", index=False)
    first.rows.to_excel(lab / f"{stem}_alone.xlsx", index=False)
    assert f"{stem}.xlsx" in withdraw_participant(lab, participant=1, yes=True)
    assert set(pd.read_csv(lab / f"{stem}_and_others.csv")["rater"]) == {second.id}
    assert [path.name for path in lab.glob("*.xlsx")] == [f"{stem}.xlsx"]


def test_a_number_that_was_given_out_again_comes_with_a_warning(lab, sit, person, run, monkeypatch):
    earlier = raters(lab)[0]
    withdraw_participant(lab, participant=1, yes=True)
    sit(lab, 1, person(values=(1,)))
    monkeypatch.setattr("sys.stdin", io.StringIO("n\n"))
    assert f"earlier participant 1 ({earlier})" in run("study withdraw study --participant 1")[1]


def test_files_that_hold_only_their_id_are_named(folder, server, client):
    with server(folder) as address:
        client(address, "4711").complete()
    shutil.copy(folder / "online" / "ids.csv", folder / "online" / "pay-notes.csv")
    shutil.copy(folder / "online" / "visits.jsonl", folder / "online" / "visits.bak")
    (folder / "times.txt").write_text("1.4711 and 47110")
    said = withdraw_participant(folder, participant=1, yes=True)
    assert "pay-notes.csv" in said and "visits.bak" in said and "times.txt" not in said


@pytest.mark.slow
def test_a_marker_from_a_copy_says_who_must_still_be_paid(folder, server, client, tmp_path):
    home = shutil.copytree(folder, tmp_path / "home")
    with server(folder) as address:
        client(address, "owed-1").complete()
    collect_study(home, folder)
    withdraw_participant(home, participant=1, yes=True)
    with pytest.warns(UserWarning, match=facts("owed-1", "ids.csv", "finished")):
        collect_study(folder, home)


@pytest.mark.slow
def test_what_cannot_safely_be_deleted_is_named(lab, tmp_path):
    first, second, _ = read_raters(lab / "data")
    both = pd.concat([first.rows, second.rows])
    both.to_csv(lab / "packed.csv.gz", index=False)
    both[["participant", "item", "rating"]].to_csv(lab / "by-number.csv", index=False)
    shared = f"{second.id},sat beside {first.id}\n"
    (lab / "notes.csv").write_text(f"rater,note\n{first.id},late\n{shared}")
    shutil.copytree(lab, tmp_path / "files" / "dropped")
    said = withdraw_participant(lab, participant=1, yes=True).partition("Check them yourself")[2]
    assert all(name in said for name in ("packed.csv.gz", "by-number.csv", "notes.csv", "dropped"))
    assert "design.csv" not in said and (lab / "notes.csv").read_text() == f"rater,note\n{shared}"


@pytest.mark.slow
def test_no_file_that_holds_other_people_is_deleted(lab):
    first, second, third = read_raters(lab / "data")
    everyone = pd.concat([first.rows, second.rows, third.rows], ignore_index=True)
    for orient in ("records", "columns", "split", "values"):
        everyone.to_json(lab / f"{orient}.json", orient=orient)
    everyone.to_json(lab / "one-line.jsonl", orient="records")
    (lab / f"means without {first.id}.csv").write_text("item,mean\nblick,3\n")
    (lab / "clean.R").write_text(f"# Uses of_trials.\nlate <- '{first.id}'\n")
    untouched = {
        path: path.read_bytes() for path in lab.glob("[a-z]*.*") if path.name != "roster.json"
    }
    everyone.to_json(lab / "lines.jsonl", orient="records", lines=True)

    said = withdraw_participant(lab, participant=1, yes=True).partition("Check them yourself")[2]
    assert {path: path.read_bytes() for path in untouched} == untouched
    assert all(name in said for name in ("records.json", "one-line", "means without", "clean.R"))
    left = pd.read_json(lab / "lines.jsonl", lines=True)["rater"]
    assert list(left) == [second.id] * 11 + [third.id] * 11


def test_someone_who_resumes_in_a_window_is_one_person(folder, sit, person):
    def withdraw():
        with pytest.raises(OptsegError, match=facts("window", "Escape")):
            withdraw_participant(folder, participant=1, yes=True)

    sit(folder, 1, person(values=(3,), stops_after=4))
    assert "is complete" in sit(folder, 1, person(values=(3,), meddles={2: withdraw}))


def test_after_closing_it_says_that_their_id_stays(folder, server, client):
    with server(folder) as address:
        client(address, "paid-1").complete()
    optseg.close_study(folder, yes=True)
    assert "ids.csv. Delete that file" in withdraw_participant(folder, participant=1, yes=True)


def test_two_people_in_one_command_are_refused(lab, run):
    code, printed = run(f"study withdraw {lab} --participant 1 --participant 2 --yes")
    assert code == 1 and "--participant takes one value" in printed and len(raters(lab)) == 3
