"""Collecting what JATOS exports. The lines here pin the format, so that old results open."""

import json
import runpy
import zipfile
from contextlib import nullcontext
from pathlib import Path

import pandas as pd
import pytest
from messages import facts

from optseg import OptsegError, close_study, collect_study, export_study, withdraw_participant
from optseg.experiment.online import jatos_files
from optseg.experiment.storage.responses import read_raters
from optseg.experiment.study import load_study

write_results = runpy.run_path(str(Path(__file__).with_name("stand_in.py")))["write_results"]
pytestmark = pytest.mark.filterwarnings("error::UserWarning")


@pytest.fixture
def folder(small_study):
    return small_study("likert")


@pytest.fixture
def run(folder):
    """The data of one load of the page."""
    design = load_study(folder).fingerprint

    def run(trials, person=1, value=3, id="", **changes):
        head = {"optseg": 1, "design": design, "token": f"{person:064x}", "participant": person}
        head |= {"started": 1_800_000_000, "test": False, **changes}
        answers = [{"values": [value], "rt": 1.5, "rt_first": 0.5}]
        how = {"answers": answers, "frame_rate": 60, "browser": "Chrome 1", "time": 1.8e9}
        lines = [{"id": id}, *({"record": {"trial": trial, **how}} for trial in trials)]
        return "".join(json.dumps(head | line) + "\n" for line in lines)

    return run


def collect(folder, *runs, name="results.zip"):
    path = write_results(folder.with_name(name), list(enumerate(runs, 1)))
    return collect_study(folder, path)[["participant", "trials", "outcome"]].to_numpy().tolist()


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.slow
@pytest.mark.parametrize("name", ["data.zip", "archive.jrzip", "data.txt"])
def test_each_format_and_collecting_twice(folder, run, name):
    runs = [run([1, 2, 2, 3], id="=ann"), run([1], 2, id="bo"), "", run(range(3, 12))]
    assert collect(folder, *runs, name=name) == [[1, 11, "new"], [2, 1, "new"]]
    before = files(folder)
    assert collect(folder, *runs) == [[1, 11, "known"], [2, 1, "known"]]
    assert files(folder) == before
    assert collect(folder, runs[1], run([2], 2), name=name) == [[2, 2, "longer"]]
    ids = pd.read_csv(folder / "online" / "ids.csv")[["id", "complete"]]
    assert ids.to_numpy().tolist() == [["'=ann", 1], ["bo", 0]]
    assert {path.parent.name for path, own in files(folder).items() if b"=ann" in own} == {"online"}
    assert pd.Timestamp(read_raters(folder / "data")[0].last_value("time")).timestamp() == 1.8e9


def test_one_person_in_two_files(folder, run, tmp_path):
    parts = {"b.zip": run([3]), "a.txt": run([1, 2])}
    paths = [write_results(tmp_path / name, [(1, data)]) for name, data in parts.items()]
    assert list(collect_study(folder, paths)["trials"]) == [3]


def test_of_two_answers_the_earlier_counts(folder, run, tmp_path):
    with zipfile.ZipFile(tmp_path / "results.zip", "w") as archive:
        archive.writestr("again/study_result_1/comp-result_10/data.txt", run([1, 2], value=7))
        archive.writestr("again/study_result_2/comp-result_9/data.txt", run([1], value=2))
    with pytest.warns(UserWarning, match="answered trial 1 twice"):
        collect_study(folder, tmp_path / "results.zip")
    (answer,) = load_study(folder).task.answer_columns
    assert list(read_raters(folder / "data")[0].rows[answer]) == ["2", "7"]


def test_what_is_left_out_is_named_and_spoils_nobody_else(folder, run):
    cases = {
        facts("1 line", "comp-result_2", "line 3"): run([1, 2], 2)[:-30],
        facts("2 trials", "trial 2", "missing"): run([1, 3, 4], 2),
        facts("trial 2", "allow", "answer"): run([1], 2) + run([2, 3], 2, value=8),
        "no such trial 12": run(range(1, 13), 2),
        "1 run of another study": run([1], 2, design="d0123456789ab"),
        "Participant 13 .* plans fewer": run([1], 13),
        facts("1 participant", "no trial"): run([], 2),
        facts("3 lines", "read"): "[" * 5000 + "\n" + "x" * 300_000 + '\n{"optseg": "1"}',
    }
    for said, data in cases.items():
        with pytest.warns(UserWarning, match=said):
            assert collect(folder, run(range(1, 12)), data)[0][:2] == [1, 11]


@pytest.mark.parametrize("trials", [[], [1, 2]])
def test_a_person_who_withdrew_does_not_come_back(folder, run, trials):
    with nullcontext() if trials else pytest.warns(UserWarning, match="answered no trial"):
        collect(folder, run(trials, id="ann-1"))
    assert "in JATOS too" in withdraw_participant(folder, platform_id="ann-1", yes=True)
    with pytest.warns(UserWarning, match="have withdrawn"):
        assert collect(folder, run([1, 2, 3], id="ann-1")) == [[1, 3, "withdrawn"]]
    assert not read_raters(folder / "data") and b"ann-1" not in b"".join(files(folder).values())


def test_results_that_come_after_closing_are_paid_but_not_linked(folder, run):
    collect(folder, run([1], id="ann-1"))
    close_study(folder, yes=True)
    collect(folder, run(range(1, 12), id="ann-1"), run([1], 2, id="bo-2"))
    ids = pd.read_csv(folder / "online" / "ids.csv")
    assert ids.to_numpy().tolist() == [["ann-1", 1], ["bo-2", 0]]
    assert [path.name for path, own in files(folder).items() if b"ann-1" in own] == ["ids.csv"]


def test_a_file_that_was_taken_away_does_not_come_back(folder, run):
    collect(folder, run([1, 2]))
    next((folder / "data").iterdir()).unlink()
    with pytest.warns(UserWarning, match="not collected again"):
        assert collect(folder, run([1, 2])) == []


def test_ids_join_those_of_the_own_server(folder, run, server, client):
    with server(folder) as address:
        client(address, "own").complete()
        with pytest.raises(OptsegError, match="being served"):
            collect(folder, run([1], 2, id="ann"))
    collect(folder, run([1], 2, id="ann"))
    with server(folder) as address:
        assert client(address, "ann").join() == "taken"
    ids = pd.read_csv(folder / "online" / "ids.csv")
    assert ids.to_numpy().tolist() == [["ann", 0], ["own", 1]]


@pytest.mark.slow
def test_files_that_are_refused_change_nothing(folder, run, tmp_path, monkeypatch):
    def written(name, data):
        return write_results(tmp_path / name, [(1, data)])

    good, cut = written("good.zip", run([1], id="ann")), tmp_path / "cut.zip"
    cut.write_bytes(good.read_bytes()[:-40])
    with zipfile.ZipFile(tmp_path / "bzip.zip", "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("study_result_1/comp-result_1/data.txt", run([1]))
    monkeypatch.setattr(jatos_files, "MAX_UNPACKED_BYTES", 10**6)
    cases = {
        "cut off": cut,
        "another program": tmp_path / "bzip.zip",
        "too large": written("large.zip", " " * 2 * 10**6),
        "holds no results. In JATOS": written("empty.jrzip", ""),
        facts("table.txt", "no results"): written("table.txt", "a,b\n1,2"),
        facts("long.zip", "mostly"): written("long.zip", "x\n" * 200_000),
        "another study": written("other.txt", run([1], design="d0123456789ab")),
        "newer optseg": written("newer.txt", run([1], optseg=2)),
        facts("study.jzip", "a study", "no results"): export_study(
            folder, to="jatos", out=tmp_path / "study.jzip"
        ),
    }
    before = files(folder)
    for said, path in cases.items():
        with pytest.raises(OptsegError, match=said):
            collect_study(folder, [good, path])
    assert files(folder) == before


def test_names_in_a_zip_are_never_used_as_paths(folder, run, tmp_path):
    with zipfile.ZipFile(path := tmp_path / "results.zip", "w") as archive:
        archive.writestr("../study_result_1/comp-result_1/data.txt", run([1]))
        archive.writestr("study/study.toml", "")
    settings = (folder / "study.toml").read_bytes()
    assert len(collect_study(folder, path)) == 1
    assert set(tmp_path.iterdir()) == {folder, path}
    assert (folder / "study.toml").read_bytes() == settings
