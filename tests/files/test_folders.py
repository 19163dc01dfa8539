"""Result folders: what they record, and what --overwrite may touch."""

import hashlib
import itertools
import json
import os
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

import openpyxl
import pandas as pd
import pytest
from messages import facts, mentions

import optseg
from optseg import OptsegError
from optseg.files import disk, manifest
from optseg.files.folders import result_folder

RATINGS = "participant,item,rating\n" + "".join(
    f"{p},{i},{p + len(i)}\n" for p in (1, 2) for i in ("a", "bb")
)
LISTS = "lists pool.csv --match rating --effort 0.01 --seed 1"


def contents(folder):
    return {p.relative_to(folder).as_posix(): p.read_text() for p in folder.rglob("*.txt")}


def fill(folder, overwrite, files, kind="lists", inputs=()):
    with result_folder(folder, overwrite, kind, inputs) as new:
        for name, text in files.items():
            (new / name).write_text(text)


@pytest.fixture
def pool(run, simulated):
    simulated.to_csv("pool.csv", index=False)


@pytest.fixture
def locked(monkeypatch):
    """Windows' refusal to move a file that another program holds, for the first `times` tries."""
    monkeypatch.setattr(disk, "RETRY_PAUSES_SECONDS", (0,) * 4)

    def locked(name, times):
        replace, refused = Path.replace, []

        def held(source, target):
            if name in (source.name, Path(target).name) and len(refused) < times:
                refused.append(source)
                raise PermissionError(13, "Access is denied")
            return replace(source, target)

        monkeypatch.setattr(Path, "replace", held)
        return refused

    return locked


@pytest.mark.slow
def test_every_folder_says_what_it_holds(run, pool):
    commands = {
        "lists": f"{LISTS} --out lists",
        "check": "check lists --match rating --out check",
        "nonwords": "nonwords --count 3 --out nonwords",
        "power": "power --design crossed --d 1 --n-items 8 --participants 8 --out power",
        "study": "study new study --items lists",
        "reliability": "power study --participants 5 --out reliability",
        "study/simulated": "study simulate study --participants 9",
        "scores": "score study/simulated --out scores",
        "associations": "associate scores --attributes smart --out associations",
    }
    for name, command in commands.items():
        code, printed = run(command)
        stored, folder = json.loads(Path(name, "optseg.json").read_text()), Path(name)
        said = stored.pop("said", {})
        assert name.startswith("study") or said["summary"] in printed
        files = [p for p in folder.rglob("*") if p.is_file() and p.name != "optseg.json"]
        files = [p for p in files if ".locks" not in p.parts]
        assert code == 0 and stored == {
            "format": 1,
            "kind": folder.name,
            "version": optseg.__version__,
            "files": {
                p.relative_to(folder).as_posix(): hashlib.sha256(p.read_bytes()).hexdigest()
                for p in files
            },
        }
        assert "seed" in printed.lower() or name in ("check", "study", "scores")


def test_a_failure_leaves_nothing_behind(tmp_path):
    with pytest.raises(KeyboardInterrupt), result_folder(tmp_path / "out", False, "lists") as new:
        (new / "half.txt").write_text("half")
        raise KeyboardInterrupt
    assert list(tmp_path.iterdir()) == []


def test_overwriting_removes_only_listed_files_that_nobody_changed(tmp_path):
    fill(tmp_path, False, {"1.txt": "old", "2.txt": "old", "3.txt": "old"})
    for name in ("3.txt", "4.txt"):
        (tmp_path / name).write_text("mine")
    with pytest.raises(OptsegError, match="overwrite=True"):
        fill(tmp_path, False, {"1.txt": "new"})
    with pytest.warns(UserWarning, match="still holds 3.txt,"):
        fill(tmp_path, True, {"1.txt": "new"})
    assert contents(tmp_path) == {"1.txt": "new", "3.txt": "mine", "4.txt": "mine"}


@pytest.mark.slow
@pytest.mark.parametrize("is_older", [False, True])
def test_the_users_own_conditions_files_stay(run, pool, is_older):
    run(f"{LISTS} --lists 3 --out l")
    for name in ("list_old.xlsx", "group_notes.xlsx"):
        Path("l/conditions", name).write_text("mine")
    if is_older:
        Path("l/optseg.json").unlink()
        assert "another kind" in run("nonwords --count 3 --out l --overwrite")[1]
    code, printed = run(f"{LISTS} --out l --overwrite")
    names = {"list_1", "list_2", "list_old", "group_notes", *["list_3"] * is_older}
    assert code == 0 and {p.stem for p in Path("l/conditions").iterdir()} == names
    assert ("still holds conditions/list_3.xlsx," in printed) == is_older


def test_a_manifest_cannot_reach_outside_its_folder(tmp_path):
    (tmp_path / "mine.txt").write_text("")
    fill(tmp_path / "out", False, {})
    listed = {"../mine.txt": hashlib.sha256(b"").hexdigest()}
    (tmp_path / "out/optseg.json").write_text(
        json.dumps({"format": 1, "kind": "lists", "files": listed})
    )
    fill(tmp_path / "out", True, {})
    assert (tmp_path / "mine.txt").exists()
    for text, message in [('{"format": 2}', "newer optseg"), ("{", "is damaged")]:
        (tmp_path / "out/optseg.json").write_text(text)
        with pytest.raises(OptsegError, match=message):
            fill(tmp_path / "out", True, {})


def test_another_commands_result_is_never_overwritten(tmp_path):
    fill(tmp_path, False, {"a.txt": "scores"}, "scores")
    with pytest.raises(OptsegError, match=facts("kind", "(scores)")):
        fill(tmp_path, True, {"a.txt": "new"})
    assert contents(tmp_path) == {"a.txt": "scores"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("scores.csv", "score scores.csv --out ."),
        ("raters.csv", "score . --out ."),
        ("items.csv", "lists items.csv --id participant --where item=a --match rating --out ."),
        ("balance.csv", "lists --size 3 --match letters --exclude balance.csv --out ."),
        ("items.csv", "check ./items.csv --by participant --match rating --out ."),
        ("nonwords.csv", "nonwords nonwords.csv --id word --out ."),
        ("a.csv", "annotate a.csv --id item --add letters --out a.csv"),
    ],
)
def test_no_run_replaces_its_own_input(run, name, command):
    Path(name).write_text(text := "word\nwindow\n" if "nonwords" in name else RATINGS)
    code, printed = run(command + " --overwrite")
    assert code == 1 and mentions(printed, "inputs", "replace")
    assert list(Path().iterdir()) == [Path(name)] and Path(name).read_text() == text


@pytest.mark.slow
def test_nor_does_a_result_that_is_saved_from_python_or_made_again(run, pool):
    Path("scores.csv").write_text(RATINGS)
    with pytest.raises(OptsegError, match="inputs"):
        optseg.score("scores.csv").save(".", overwrite=True)
    run(f"{LISTS} --size 9 --out l")
    item = pd.read_csv("l/items.csv")["item"][0]
    assert "inputs" in run(f"lists --from l --replace {item} --out l --overwrite")[1]
    assert run("lists l/inputs/pool.csv --match rating --effort 0.01 --out l --overwrite")[0] == 0
    assert Path("l/inputs/pool.csv").read_bytes() == Path("pool.csv").read_bytes()


@pytest.mark.slow
def test_an_input_that_lies_where_its_copy_would_go_stays_the_users(run, pool):
    Path("l/inputs").mkdir(parents=True)
    shutil.copy("pool.csv", "l/inputs/mine.csv")
    for name in ("l/inputs/mine.csv", "pool.csv"):
        assert run(f"lists {name} --match rating --effort 0.01 --out l --overwrite")[0] == 0
    assert Path("l/inputs/mine.csv").exists()


def test_a_workbook_keeps_its_sheets(run, samples):
    shutil.copy(samples / "data-on-later-sheet.xlsx", "book.xlsx")
    assert run("annotate book.xlsx --add letters --out book.xlsx --overwrite")[0] == 1
    assert openpyxl.load_workbook("book.xlsx").sheetnames == ["Citation", "Norms"]


@pytest.mark.parametrize("held", ["out", "2.txt"])
def test_a_file_that_is_held_for_a_moment_is_waited_for(tmp_path, locked, held):
    if held != "out":
        fill(tmp_path / "out", False, {"2.txt": "old"})
    refused = locked(held, 3)
    fill(tmp_path / "out", True, {"2.txt": "new"})
    assert len(refused) == 3 and contents(tmp_path) == {"out/2.txt": "new"}


def test_a_file_that_stays_held_leaves_the_old_result_whole_and_keeps_the_new(tmp_path, locked):
    fill(tmp_path / "out", False, old := {f"{n}.txt": "old" for n in range(4)})
    locked("2.txt", 99)
    with pytest.raises(OptsegError, match="kept in .*out-2"):
        fill(tmp_path / "out", True, {"1.txt": "new"})
    assert contents(tmp_path / "out") == old and contents(tmp_path / "out-2") == {"1.txt": "new"}
    assert len(contents(tmp_path)) == 5


def test_a_single_file_is_kept_too(run, pool, locked):
    locked("more.csv", 99)
    assert "kept in more-2.csv" in run("annotate pool.csv --add letters --out more.csv")[1]
    assert len(pd.read_csv("more-2.csv")) == 120


def test_a_mac_is_asked_to_flush_the_drive_itself(tmp_path, monkeypatch):
    asked = []
    stand_in = SimpleNamespace(F_FULLFSYNC=51, fcntl=lambda _, request: asked.append(request))
    monkeypatch.setattr(disk, "fcntl", stand_in, raising=False)
    monkeypatch.setattr(sys, "platform", "darwin")
    disk.append_durably(tmp_path / "file", b"answer")
    assert asked == [51]


@pytest.mark.slow
def test_a_folder_under_the_home_folder(run, pool, tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    run(f"{LISTS} --size 9 --out ~/l")
    item = pd.read_csv(tmp_path / "home/l/items.csv")["item"][0]
    assert run(f"lists --from ~/l --replace {item} --out ~/m")[0] == 0
    printed = run("power ~/m --design items-within --d 1 --participants 8 --runs 100 --out ~/p")[1]
    assert "matched" in printed and run("study new ~/s --items ~/m")[0] == 0
    assert run("power ~/s --participants 5 --out ~/r")[0] == 0 and not Path("~").exists()


OLD, NEW = {"1.txt": "old", "2.txt": "old", "3.txt": "old"}, {"1.txt": "new", "2.txt": "new"}
RENAMES = 9  # the manifest and the plan are written, four files leave, and three arrive


def stop_after_rename(monkeypatch, numbers, stop):
    replace, count = Path.replace, itertools.count(1)

    def replace_and_stop(source, target):
        replace(source, target)
        if next(count) in numbers:
            stop()

    monkeypatch.setattr(Path, "replace", replace_and_stop)


def assert_whole(folder):
    listed = manifest.read_manifest(folder).files
    found = {path.name: path.read_text() for path in folder.glob("*.txt")}
    assert found in (OLD, NEW) and listed == manifest.file_hashes(folder, folder.glob("*.txt"))


@pytest.mark.parametrize("presses", [1, 3])
@pytest.mark.parametrize("rename", range(1, RENAMES + 1))
def test_ctrl_c_after_any_rename_leaves_a_whole_result(tmp_path, monkeypatch, rename, presses):
    def press():
        raise KeyboardInterrupt

    fill(tmp_path, False, OLD)
    stop_after_rename(monkeypatch, range(rename, rename + presses), press)
    with pytest.raises(KeyboardInterrupt):
        fill(tmp_path, True, NEW)
    assert not list(tmp_path.glob(".*"))
    assert_whole(tmp_path)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.parametrize("rename", range(1, RENAMES + 1))
def test_a_result_is_whole_when_it_is_opened_after_a_kill(tmp_path, monkeypatch, rename):
    fill(tmp_path, False, OLD)
    if (child := os.fork()) == 0:
        try:
            stop_after_rename(monkeypatch, [rename], lambda: os._exit(7))
            fill(tmp_path, True, NEW)
        finally:
            os._exit(0)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 7
    assert_whole(tmp_path)
