"""The app serves only those who have its token, and reaches only its project."""

import re
import runpy
import shlex
import shutil
import time
from pathlib import Path

import pytest
import requests

import optseg
from optseg import OptsegError
from optseg.app import project, uploads, versions
from optseg.app.jobs import Jobs, StepRequest
from optseg.app.labels import field_of_error
from optseg.app.show_code import code_to_repeat
from optseg.experiment.storage.responses import read_raters

WINDOW = runpy.run_path(str(Path(__file__).parents[1] / "experiment/runners/test_window.py"))


@pytest.fixture
def http():
    with requests.Session() as session:
        session.trust_env = False
        yield session


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (folder := tmp_path / "project").mkdir()
    monkeypatch.chdir(folder)
    project.open_project(folder)
    (tmp_path / "secret.csv").write_text("word\nhush\nquiet\n")
    return folder


def test_nothing_is_served_without_the_token(app, http):
    origin = app[0].rsplit("/", 2)[0]
    paths = [
        "",
        "lists",
        "file?name=x",
        "_nicegui_ws/socket.io/?EIO=4",
        "open/guess",
        "x" * 32 + "/",
    ]
    assert {http.get(f"{origin}/{path}").status_code for path in paths} == {403}
    assert not http.put(f"{origin}/drop/1?name=a.txt", b"a").ok
    assert http.get(app[0][:-1]).ok


@pytest.mark.skipif(not shutil.which("echo"), reason="needs echo, to stand in for a browser")
def test_the_link_that_the_browser_is_given_works_once(app, http):
    assert http.get(app[0]).ok
    (link,) = re.findall(r"http://\S+/open/\S+", app[1].with_name("log").read_text())
    assert app[0] not in link and http.get(link).url == app[0]
    assert http.get(link).status_code == 403


def test_no_file_outside_the_project_is_read_or_written(app, http):
    address, folder = app
    (secret := folder.parent / "secret.txt").write_text("hush")
    (folder / "link.txt").symlink_to(secret)
    for name in ("../secret.txt", str(secret), "link.txt", "a\0b"):
        assert http.get(address + "file", params={"name": name}).status_code == 404
    for name in ("../../../x.txt", str(folder.parent / "x.txt"), ""):
        assert http.put(address + "drop/1", b"x", params={"name": name}).status_code == 400
    assert not list(folder.parent.rglob("x.txt"))


def test_a_page_in_the_project_runs_no_script(user):
    (user.folder / "odd.html").write_text(
        "<p>calm</p><script>document.body.innerText='ran'</script>"
    )
    user.page.goto(user.address + "file?name=odd.html")
    assert user.page.inner_text("body") == "calm"


def finished(jobs, *request):
    jobs.start("key", "", "/", [StepRequest(*request)])
    while jobs.running():
        time.sleep(0.05)
    return jobs.latest["key"]


def test_a_step_cannot_be_led_outside_by_a_path_or_a_table(folder, photos):
    (folder / "list.csv").write_text("picture\n" + "\n".join(map(str, photos.rglob("*.png"))))
    jobs = Jobs()
    for step, values in [
        ("make_nonwords", {"words": "../secret.csv"}),
        ("make_lists", {"items": "list.csv", "match": "luminance"}),
        ("make_lists", {"size": 5, "vectors": str(folder.parent / "secret.csv")}),
    ]:
        job = finished(jobs, step, values, "out")
        assert job.state == "failed" and "outside the project" in job.text
    jobs.latest["key"].worker.kill()
    jobs.latest["key"].worker.wait()
    assert finished(jobs, "sound_changes", {"source": "p"}).table  # in a new process
    optseg.new_study("study", items=["blick", "florp"], task="likert")
    assert "Complete: 0" in finished(jobs, "study_status", {"folder": "study"}).text
    jobs.close()


@pytest.mark.display
def test_the_lab_window_opens_and_stopping_it_keeps_the_answers(folder, monkeypatch):
    study, jobs = optseg.new_study("study", items=["blick", "florp"], task="likert"), Jobs()
    with WINDOW["opened"]((1024, 768), folder.parent) as lab:
        monkeypatch.setenv("DISPLAY", lab.env["DISPLAY"])
        monkeypatch.setenv("HOME", lab.env["HOME"])
        jobs.start(
            "key", "", "/", [StepRequest("run_study", {"folder": "study", "participant": "1"})]
        )
        while jobs.running() and not list(study.glob("data/*.csv")):
            lab.keys("1", "Return")
            time.sleep(0.3)
        jobs.close()
    (rater,) = read_raters(study / "data")
    assert set(rater.rows["rating"]) == {"1"} and not (rater.is_complete or rater.has_open_journal)


def test_a_dropped_file_never_replaces_another(folder):
    names = []
    for batch, text in enumerate(["one", "one", "two"]):
        (folder / f"files/.drop-{batch}").mkdir(parents=True)
        (folder / f"files/.drop-{batch}/data.v1.csv.gz").write_text(text)
        names.append(uploads.finish_upload(batch))
    assert names == ["files/data.v1.csv.gz"] * 2 + ["files/data.v1-2.csv.gz"]
    assert sorted(path.read_text() for path in (folder / "files").iterdir()) == ["one", "two"]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["", "..", "a/b", "C:x", "nul", "con.txt", ".hidden", "end."])
def test_a_new_name_is_one_that_every_system_takes(name):
    with pytest.raises(OptsegError):
        project.check_name(name)


@pytest.mark.slow
def test_folders_from_elsewhere_appear_and_their_code_makes_them_again(folder, run, monkeypatch):
    monkeypatch.chdir(folder)
    design = {"size": 6, "match": "frequency:2,letters", "where": "pos=noun,verb", "effort": 0.1}
    first = optseg.make_lists(**design, contrast="arousal=a:..4,b:5..", yoke=True).save("a b/lists")
    optseg.replace_items(first, optseg.load(first).items["word"][0]).save("a b/lists-v2")
    optseg.simulate_power(first, d=0.4, participants="10,20", runs=100).save("power")
    study = optseg.new_study("study", items=first, task="likert")
    optseg.score(optseg.simulate_study(study, 4), method="means").save("scores")
    kinds = {entry.name: entry.kind for entry in project.entries()}
    assert kinds["study/simulated"] == "simulated" and kinds["a b/lists-v2"] == "lists"
    assert versions.next_version_name("a b/lists") == "a b/lists-v3"
    tables = {"a b/lists": "items", "a b/lists-v2": "items", "power": "power", "study": "design"}
    for name, table in (tables | {"scores": "scores"}).items():
        assert run(shlex.split(code_to_repeat(name)[0])[1:])[0] == 0
        exec(code_to_repeat(name)[1])
        copies = list(folder.glob(f"{name.rpartition('/')[2]}-again*/{table}.csv"))
        wanted = (folder / name / f"{table}.csv").read_bytes()
        assert [path.read_bytes() for path in copies] == [wanted] * 2


@pytest.mark.slow
def test_an_error_finds_its_field():
    values = {"items": "files/a.csv", "match": ["size", "colur"]}
    fields = [*values, "n_lists"]
    assert (
        field_of_error('There is no column "colur". Or raise “Number of lists”.', values, fields)
        == "match"
    )
    assert field_of_error("a.csv is empty.", values, fields) == "items"
    assert field_of_error("There is not enough memory.", values, fields) is None
