"""Renames and deletes wait while a virus scanner or a sync tool holds a file, as on Windows.

Here the system's refusal is imitated. tests/systems/test_wine_files.py holds real files open.
"""

import ast
import os
from collections import Counter

import pytest

from optseg import OptsegError
from optseg.app import project, uploads
from optseg.experiment.storage.recording import writer_lock
from optseg.files import disk, resources
from optseg.files.folders import result_folder
from optseg.models.vectors.store import load_vector_table

METHODS = {"unlink", "rmdir", "rmtree", "removedirs", "renames"}
FUNCTIONS = {"os.remove", "os.rename", "os.replace", "shutil.move"}
FUNCTIONS |= {"tempfile.TemporaryDirectory", "tempfile.NamedTemporaryFile"}


def renames_and_deletes(source):
    """Yield the name of each function in this code that renames or deletes files."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.ImportFrom):
            names = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from (name for name in names if name in FUNCTIONS or name == "shutil.rmtree")
        elif isinstance(node, ast.Attribute):
            if node.attr in METHODS or ast.unparse(node) in FUNCTIONS:
                yield ast.unparse(node)
        elif isinstance(node, ast.Expr | ast.Lambda):
            # Texts and tables have these two methods too, but what theirs return is always used.
            call = node.value if isinstance(node, ast.Expr) else node.body
            is_method = isinstance(call, ast.Call) and isinstance(call.func, ast.Attribute)
            if is_method and call.func.attr in ("rename", "replace") and len(call.args) == 1:
                yield ast.unparse(call.func)


@pytest.mark.parametrize(
    "line", ["a.unlink()", "a.rename(b)", "f(lambda: a.replace(b))", "from shutil import rmtree"]
)
def test_the_search_finds_a_rename_or_a_delete(line):
    assert list(renames_and_deletes(line))


@pytest.mark.slow
def test_only_one_module_renames_and_deletes(root):
    found = {
        f"{path.relative_to(root / 'optseg').as_posix()}: {name}"
        for path in root.glob("optseg/**/*.py")
        for name in renames_and_deletes(path.read_text("utf-8"))
    }
    assert found and all(place.startswith("files/disk.py") for place in found), found


@pytest.fixture
def hold(monkeypatch):
    """Return a function after which each rename or delete of a path fails that many times."""
    monkeypatch.setattr(disk, "RETRY_PAUSES_SECONDS", (0,) * 8)

    def hold(times):
        tries = Counter()

        def refusing(function):
            def refuse_at_first(path, *arguments, **options):
                tries[function, os.fspath(path)] += 1
                if tries[function, os.fspath(path)] <= times:
                    raise PermissionError(13, "The file is used by another process", path)
                return function(path, *arguments, **options)

            return refuse_at_first

        for name in ("replace", "rename", "unlink"):
            monkeypatch.setattr(os, name, refusing(getattr(os, name)))
        for name in ("replace", "rename", "unlink"):  # Python 3.10's pathlib keeps its own copies
            if accessor := getattr(disk.Path, "_accessor", None):
                monkeypatch.setattr(accessor, name, getattr(os, name))

    return hold


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


def test_a_result_is_replaced_and_leaves_nothing_behind(tmp_path, hold):
    hold(2)
    for text in ("old", "new"):
        with result_folder(tmp_path, True, "lists") as new:
            (new / "items.csv").write_text(text)
    assert (tmp_path / "items.csv").read_text() == "new"
    assert names_in(tmp_path) == ["items.csv", "optseg.json"]


def test_a_run_starts(tmp_path, hold):
    hold(2)
    with writer_lock(tmp_path / "data", 1):
        assert names_in(tmp_path / "data") == []


def test_vectors_are_stored(tmp_path, hold, empty_cache):
    (path := tmp_path / "vectors.txt").write_text("cat 1 2\ndog 3 4\n")
    hold(2)
    assert load_vector_table(path).embed(["dog"]).tolist() == [[[3, 4]]]


def test_a_finished_download_is_kept(hold, empty_cache, monkeypatch):
    monkeypatch.setattr(resources, "sha256_of", lambda _: resources.find_resource("aoa").sha256)
    (empty_cache / "partial").mkdir(parents=True)
    (empty_cache / "partial" / "aoa.xlsx.part").write_bytes(b"whole")
    hold(2)
    assert resources.fetch_resource("aoa").read_bytes() == b"whole"


@pytest.fixture
def dropped_study(tmp_path, monkeypatch):
    monkeypatch.setattr(project, "_root", tmp_path, raising=False)
    (study := tmp_path / "files" / ".drop-1" / "study").joinpath("online").mkdir(parents=True)
    (study / "study.toml").touch()
    (study / "online" / "ids.csv").touch()


def test_a_dropped_study_loses_its_ids(tmp_path, dropped_study, hold):
    hold(2)
    assert names_in(tmp_path / uploads.finish_upload(1, keeps_ids=False)) == ["study.toml"]


def test_a_dropped_study_is_refused_if_its_ids_stay_held(tmp_path, dropped_study, hold):
    hold(1000)
    with pytest.raises(OptsegError, match="online"):
        uploads.finish_upload(1, keeps_ids=False)
    assert not (tmp_path / "files" / "study").exists()


def test_a_caller_that_cannot_wait_is_refused_at_once(tmp_path, hold):
    hold(1)
    with pytest.raises(PermissionError):
        disk.write_durably(tmp_path / "a.csv", b"", wait=False)
