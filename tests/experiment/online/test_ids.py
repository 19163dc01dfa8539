"""Ids stay apart from answers, and closing a study deletes the link."""

import io
import shutil
import stat
import sys
import time
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from messages import mentions

from optseg import (
    OptsegError,
    close_study,
    collect_study,
    export_study,
    load,
    set_study,
    study_status,
    withdraw_participant,
)
from optseg.experiment.storage.responses import read_raters


def ids(folder):
    return pd.read_csv(folder / "online" / "ids.csv").to_dict("split", index=False)


def listed(*rows):
    return {"columns": ["id", "complete"], "data": list(map(list, rows))}


def with_id(files, id):
    return sorted(name for name, content in files.items() if id.encode() in content)


def assert_private(folder):
    for path in [folder / "online", *(folder / "online").iterdir()]:
        assert sys.platform == "win32" or not stat.S_IMODE(path.stat().st_mode) & 0o077


def test_the_list_for_paying_is_sorted_and_never_behind(folder, serve, client, contents):
    address = serve(folder)
    last, first = client(address, "id-zoe"), client(address, "id-Abe")
    last.join()
    assert ids(folder) == listed(("id-zoe", 0))
    first.complete()
    assert ids(folder) == listed(("id-Abe", 1), ("id-zoe", 0))
    assert with_id(contents(folder), "id-Abe") == ["online/ids.csv", "online/visits.jsonl"]
    assert_private(folder)


def test_a_list_that_is_open_in_excel_catches_up(folder, serve, client, monkeypatch):
    (person := client(serve(folder), "id-1")).join()
    replace = Path.replace

    def held(source, target):
        if Path(target).name == "ids.csv":
            raise PermissionError(13, "It is open in Excel")
        return replace(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", held)
        assert person.complete() == 11 and person.post("finish").json()["code"] == "SECRET"
        with pytest.raises(OptsegError, match="close it"), pytest.warns(UserWarning):
            close_study(folder, yes=True)
    deadline = time.monotonic() + 30
    while ids(folder) != listed(("id-1", 1)):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_no_export_collect_or_pilot_copies_an_id(folder, server, client, contents, tmp_path):
    home = shutil.copytree(folder, tmp_path / "home")
    for pilot, id in [(False, "id-real"), (True, "id-pilot")]:
        with server(folder, pilot=pilot) as address:
            client(address, id).complete()
    collect_study(home, folder)
    with zipfile.ZipFile(export_study(folder, to="jatos", out=tmp_path / "s.jzip")) as archive:
        exported = {name: archive.read(name) for name in archive.namelist()}
    assert not with_id(contents(home) | exported, "id-real")
    assert not with_id(contents(folder), "id-pilot") and len(read_raters(home / "data")) == 1


@pytest.mark.slow
@pytest.mark.parametrize("joint", [b"\n", b"\r\n", b"\n\n \n"])
@pytest.mark.parametrize("is_running", [False, True])
def test_an_editor_loses_nobody_else(folder, server, client, joint, is_running):
    path = folder / "online" / "visits.jsonl"

    def delete_first_person():
        header, _, *others = path.read_bytes().splitlines()
        path.write_bytes(b"\xef\xbb\xbf" + joint.join([header, *others]))

    with server(folder) as address:
        client(address, "id-1").complete()
        (last := client(address, "id-2")).join(), last.answer(1)
        if is_running:
            delete_first_person()
            client(address, "id-3").join()
    if not is_running:
        delete_first_person()
    with server(folder) as last.address:
        assert client(last.address, "id-2").join() == "taken"
        assert last.post("enter").json()["done"] == 1 and last.complete() == 11
    assert ["id-2", 1] in ids(folder)["data"]


def test_someone_who_has_finished_is_told_so_in_another_browser(folder, server, client):
    with server(folder) as address:
        client(address, "id-1").complete()
        assert client(address, "ID-1").post("enter", id="ID-1").json() == {"refused": "finished"}
    with server(folder) as address:
        assert client(address, "id-1").join() == "finished"


def test_an_ineligible_id_stays_so_without_being_stored(folder, server, client, contents):
    with server(set_study(folder, ineligible_code="OUT", declined_code="NO")) as address:
        for id, ending, code in [("id-1", "ineligible", "OUT"), ("id-2", "declined", "NO")]:
            assert client(address).post("leave", id=id, ending=ending).json()["code"] == code
        assert client(address).post("leave", id="", ending="completion").status_code == 422
    assert not with_id(contents(folder), "id-1") and not with_id(contents(folder), "id-2")
    with server(folder) as address:
        assert client(address, "ID-1").join() == "ineligible"
        assert client(address, "id-2").join() == 11  # they may think again


@pytest.mark.slow
@pytest.mark.parametrize("restarts", [False, True])
def test_closing_stops_newcomers_and_unlinks_the_ids(folder, server, client, contents, restarts):
    set_study(folder, completion_link="https://example.org/?who={id}")
    with server(folder) as address:
        client(address, "id-done").complete()
        (busy := client(address, "id-busy")).join(), busy.answer(1)
        close_study(folder, yes=True)
        assert client(address, "id-late").join() == "closed"
        if not restarts:
            assert busy.complete() == 11
    with server(folder) as busy.address:
        assert client(busy.address).join() == "closed" and busy.complete() == 11
        assert busy.post("finish", id=busy.id).json()["link"].endswith("who=id-busy")
    assert ids(folder) == listed(("id-busy", 1), ("id-done", 1))
    assert with_id(contents(folder), "id-") == ["online/ids.csv"]
    with pytest.raises(OptsegError, match="is closed"):
        withdraw_participant(folder, platform_id="id-done", yes=True)
    withdraw_participant(folder, participant=1, yes=True)
    assert len(read_raters(folder / "data")) == 1


@pytest.mark.slow
def test_closing_asks_and_holds_in_the_lab(folder, run, sit, person, monkeypatch, contents):
    sit(folder, 1, person(values=(3,), stops_after=2))
    before = contents(folder)
    monkeypatch.setattr("sys.stdin", io.StringIO("\n"))
    code, printed = run("study close study")
    assert code == 1 and mentions(printed, "withdrawn", "id") and contents(folder) == before
    assert run("study close study --yes")[0] == 0 and "is closed" in run("study status study")[1]
    for refused in (
        lambda: sit(folder, 2),
        lambda: sit(folder, 1, person(picks=[1])),
        lambda: export_study(folder, to="jatos", out="s.jzip"),
    ):
        with pytest.raises(OptsegError, match="is closed"):
            refused()
    assert "is complete" in sit(folder, 1, person(values=(3,)))


@pytest.fixture
def older(tmp_path):
    """A study that 0.3.0 served to three simulated people, with the tokens aaa..., b and c."""
    folder = shutil.copytree(Path(__file__).with_name("format_1"), tmp_path / "older")
    for path in (folder / "online").iterdir():
        path.chmod(0o644)
    return folder


@pytest.mark.parametrize("command", ["status", "set", "collect", "serve"])
def test_a_folder_from_0_3_0_is_migrated(older, server, contents, command):
    before = contents(older)
    assert list(load(older).raters["trials"]) == [5, 2] and contents(older) == before
    if command == "serve":
        with server(older):
            pass
    else:
        steps = {"status": study_status, "set": set_study}
        steps.get(command, lambda folder: collect_study(folder, folder))(older)
    after = contents(older)
    assert ids(older) == listed(("pid-abe", 0), ("pid-max", 0), ("pid-zoe", 1))
    assert with_id(after, "pid-zoe") == ["online/ids.csv", "online/visits.jsonl"]
    assert not with_id(after, "pilot-id")
    assert all(after[name] == before[name] for name in before if name.endswith("a3.csv"))
    assert_private(older)


def test_the_people_of_0_3_0_go_on_and_can_withdraw(older, serve, client):
    address = serve(older)
    (partial := client(address, "pid-abe")).token = "b" * 64
    assert partial.post("enter").json()["done"] == 2 and partial.complete() == 5
    assert client(address, "pid-zoe").join() == "finished"
    assert client(address, "pid-max").join() == "taken"
    withdraw_participant(older, platform_id="pid-zoe", yes=True)
    assert [rater.participant for rater in read_raters(older / "data")] == [2]


def test_those_whom_0_3_0_served_an_outdated_study_are_paid_once(older, edit, serve, client):
    edit(older, seed=2)
    for name in ("design.csv", "design.json"):  # as `study set` left them under a running server
        (older / name).unlink()
    hidden = (older / "data").rename(older / "aside")
    (older / "data-journal").rename(older / "aside-journal")
    load(older)
    hidden.rename(older / "data")
    address = serve(older)
    assert ["pid-zoe", 1] in ids(older)["data"] and client(address, "pid-zoe").join() == "finished"
    assert client(address, "pid-max").join() == 5  # who had seen no trial


def test_closing_names_the_copies_that_have_ids(older, tmp_path):
    backup = shutil.copytree(older, tmp_path / "backups" / "may")
    assert str(backup) in close_study(older, yes=True)
    close_study(backup, yes=True)
    assert str(backup) not in close_study(older, yes=True)


def test_an_older_backup_lets_no_barred_id_in(folder, server, client, tmp_path):
    with server(folder) as address:
        client(address).post("leave", id="id-early", ending="ineligible")
        backup = shutil.copytree(folder, tmp_path / "backup")
        client(address).post("leave", id="id-late", ending="ineligible")
        client(address, "id-gone").complete()
    withdraw_participant(folder, platform_id="id-gone", yes=True)
    shutil.copytree(backup, folder, dirs_exist_ok=True)
    with server(folder) as address:
        reasons = [client(address, id).join() for id in ("id-early", "id-late", "id-gone")]
    assert reasons == ["ineligible", "ineligible", "withdrawn"]


@pytest.mark.filterwarnings("ignore:Answers that were withdrawn")
def test_a_closed_study_keeps_no_withdrawn_id_from_a_backup(older, tmp_path, contents):
    backup = shutil.copytree(older, tmp_path / "backup")
    withdraw_participant(older, platform_id="pid-zoe", yes=True)
    close_study(older, yes=True)
    shutil.copytree(backup, older, dirs_exist_ok=True)
    study_status(older)
    assert ids(older) == listed(("pid-abe", 0), ("pid-max", 0))
    assert with_id(contents(older), "pid-") == ["online/ids.csv"]


@pytest.mark.parametrize("closes_first", [False, True])
def test_a_withdrawn_browser_is_told_so_in_a_closed_study(folder, server, client, closes_first):
    with server(folder) as address:
        (leaving := client(address, "id-1")).join(), leaving.answer(1)
    if closes_first:
        close_study(folder, yes=True)
    withdraw_participant(folder, participant=1, yes=True)
    close_study(folder, yes=True)
    assert [path.stem[-7:] for path in (folder / "online" / "barred").iterdir()] == ["browser"]
    with server(folder) as leaving.address:
        assert leaving.post("enter").json() == leaving.answer(2).json() == {"refused": "withdrawn"}


def test_closing_names_a_copy_that_still_links_ids_to_answers(older):
    shutil.copy(older / "online" / "ids.csv", older / "online" / "ids - Copy.csv")
    assert "ids - Copy.csv" in close_study(older, yes=True)
