from pathlib import Path

import pytest

from optseg import OptsegError
from optseg.output import result_folder


def contents(folder):
    return {
        p.relative_to(folder).as_posix(): p.read_text()
        for p in folder.rglob("*")
        if p.suffix == ".txt"
    }


def fill(folder, overwrite, files):
    with result_folder(folder, overwrite, ["list_*.txt"]) as new:
        (new / "balance.csv").write_text("")
        for name, text in files.items():
            (new / name).write_text(text)


def test_a_failure_leaves_nothing_behind(tmp_path):
    with pytest.raises(KeyboardInterrupt), result_folder(tmp_path / "out", False, []) as new:
        (new / "half.txt").write_text("half")
        raise KeyboardInterrupt
    assert list(tmp_path.iterdir()) == []


def test_overwriting_must_be_asked_for_and_spares_the_users_files(tmp_path):
    fill(tmp_path, False, {"list_1.txt": "old", "list_2.txt": "old", "notes.txt": "mine"})
    with pytest.raises(OptsegError, match="--overwrite"):
        fill(tmp_path, False, {"list_1.txt": "new"})
    fill(tmp_path, True, {"list_1.txt": "new"})
    assert contents(tmp_path) == {"list_1.txt": "new", "notes.txt": "mine"}


def test_another_commands_result_is_never_overwritten(tmp_path):
    (tmp_path / "scores.csv").write_text("")
    with pytest.raises(OptsegError, match="another kind of result"):
        fill(tmp_path, True, {"list_1.txt": "new"})
    assert [path.name for path in tmp_path.iterdir()] == ["scores.csv"]


def test_a_locked_file_leaves_the_old_result_whole(tmp_path, monkeypatch):
    fill(tmp_path, False, old := {f"list_{n}.txt": "old" for n in range(4)})
    rename, calls = Path.rename, []

    def locked_at_the_third(source, target):
        calls.append(source)
        if len(calls) == 3:
            raise PermissionError
        return rename(source, target)

    monkeypatch.setattr(Path, "rename", locked_at_the_third)
    with pytest.raises(PermissionError):
        fill(tmp_path, True, {"list_1.txt": "new"})
    assert contents(tmp_path) == old
