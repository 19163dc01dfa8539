"""The JATOS export in real Chromium, on a stand-in for JATOS."""

import gzip
import json
import runpy
import threading
import time
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from messages import facts
from PIL import Image

from optseg import OptsegError, collect_study, export_study, new_study, score, set_study
from optseg.experiment.design import load_design
from optseg.experiment.export import jatos as exporting
from optseg.experiment.storage.responses import read_raters
from optseg.experiment.study import load_study

Jatos = runpy.run_path(str(Path(__file__).with_name("stand_in.py")))["Jatos"]


def exported(folder, **options):
    return export_study(folder, to="jatos", out=folder.with_suffix(".jzip"), **options)


@pytest.fixture
def jatos():
    servers = []

    def jatos(folder):
        servers.append(Jatos(exported(folder)))
        return servers[-1]

    yield jatos
    for server in servers:
        server.shutdown()
        server.server_close()


def collected(folder, server):
    collect_study(folder, server.export(folder.with_name("results.zip")))
    return read_raters(folder / "data")


def wait_until(is_true):
    deadline = time.monotonic() + 30
    while not is_true():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def stored(server):
    return sum(data.count('"record"') for _, data in server.results)


def test_ratings_from_consent_to_scores(small_study, jatos, visit):
    link = '"https://example.org/done?who={id}"'
    folder = small_study(
        "likert", failed_checks_allowed=9, completion_code='"C0DE"', completion_link=link
    )
    server = jatos(folder)
    visitor = visit(f"{server.link}?PROLIFIC_PID=Zoë%265f3a")
    for trial in range(11):
        visitor.rate(1, [trial % 7 + 1, "Enter"])
    assert visitor.until("last") and "C0DE" in visitor.now["text"]
    href = visitor.page.get_by_role("link").get_attribute("href")
    assert href == "https://example.org/done?who=Zo%C3%AB%265f3a"
    assert server.results[0][1].isascii()
    visitor.page.reload()  # which JATOS refuses once a run has ended
    assert visitor.next() == "last" and "C0DE" in visitor.now["text"]

    (rater,) = collected(folder, server)
    (answer,) = load_study(folder).task.answer_columns
    assert list(rater.rows[answer]) == [str(trial % 7 + 1) for trial in range(11)]
    assert set(rater.rows["machine"]) == {"jatos"} and set(rater.rows["age"]) == {"=24"}
    assert len(score(folder, method="means").table)
    ids = pd.read_csv(folder / "online" / "ids.csv")
    assert ids.to_numpy().tolist() == [["Zoë&5f3a", 1]]
    token = json.loads(server.results[0][1].splitlines()[0])["token"]
    for public in (json.dumps(server.session), rater.path.read_text("utf-8")):
        assert "&5f3a" not in public and token not in public

    visitor.open()  # to read their code again
    assert visitor.next() == "last" and "C0DE" in visitor.now["text"]
    assert len(server.seats) == 1 and stored(server) == 11
    assert visit(visitor.address).next() == "finished"  # in another browser


def test_a_single_use_link_gives_its_code_again_after_a_reload(small_study, jatos, visit):
    server = jatos(small_study("likert", completion_code='"C0DE"'))
    visitor = visit(server.link.replace("GeneralMultiple", "GeneralSingle"))
    visitor.rate()
    for _ in range(2):
        visitor.page.reload()
        assert visitor.next() == "last" and "C0DE" in visitor.now["text"]
    assert len(server.runs) == 1 and stored(server) == 11


def test_an_id_that_was_ineligible_stays_so_and_gets_its_code(small_study, jatos, visit):
    codes = {"ineligible_code": "NOT-YOU", "declined_code": "NO-THANKS"}
    server = jatos(set_study(small_study("likert"), eligibility="Are you 18?", **codes))
    visitor = visit(f"{server.link}?id=young-one")
    for key in "12":
        visitor.next()
        visitor.keys(key)
    for who in (visitor, visit(f"{server.link}?id=YOUNG-one")):
        assert who.next() == "last" and "NOT-YOU" in who.now["text"]
    (declining := visit(f"{server.link}?id=other")).next()
    declining.keys("2")
    assert declining.next() == "last" and "NO-THANKS" in declining.now["text"]
    assert not server.seats and "young" not in json.dumps(server.session).lower()


def test_a_timed_task(quick_study, jatos, visit):
    server = jatos(folder := quick_study())
    visitor = visit(server.link)
    design = load_design(load_study(folder))[0].rows_of(1)
    keys = dict(zip(design["item"].str.lower(), design["expected_key"], strict=True))
    while visitor.until("timed", "last") == "timed":
        item = visitor.page.locator("[data-role=item]:visible").inner_text()
        visitor.keys(keys[item.lower()])
    (rater,) = collected(folder, server)
    assert rater.is_complete and set(rater.rows["correct"]) == {"1"}


def test_pictures_are_shown(tmp_path, edit, jatos, visit):
    (tmp_path / "pictures").mkdir()
    for colour in ["red", "green", "blue", "yellow", "black", "orange"]:
        Image.new("RGB", (40, 30), colour).save(tmp_path / "pictures" / f"{colour}.png")
    folder = new_study(tmp_path / "study", items=tmp_path / "pictures", task="likert", seed=1)
    visitor = visit(jatos(edit(folder, participants=2, practice_trials=0)).link)
    visitor.until("trial")
    assert visitor.page.locator("img:visible").evaluate("img => img.naturalWidth") == 40


def test_a_reload_and_a_closed_tab_resume_at_the_next_trial(small_study, jatos, visit):
    server = jatos(folder := small_study("likert"))
    visitor = visit(server.link)
    seen = visitor.rate(3)
    wait_until(lambda: stored(server) == 3)
    visitor.page.reload()
    seen += visitor.rate(3)
    server.is_refusing = True
    seen += visitor.rate(2)
    visitor.until("trial")
    visitor.page.close()
    server.is_refusing = False
    visitor.open()
    seen += visitor.rate()
    assert (len(server.runs), len(server.results), len(server.seats)) == (2, 3, 1)
    (rater,) = collected(folder, server)
    assert len(seen) == len(rater.rows) == 11


def test_the_code_waits_for_the_answers_and_repeats_count_once(small_study, jatos, visit):
    server = jatos(folder := small_study("likert"))
    visitor = visit(server.link)
    visitor.rate(9)
    server.loses_replies = True
    visitor.rate(end="sending")
    wait_until(lambda: stored(server) > 11)
    assert not server.seats[0]["complete"] and server.runs[0].state == "STARTED"
    server.loses_replies = False
    assert visitor.next() == "last" and server.seats[0]["complete"]
    assert server.runs[0].state == "FINISHED"  # since there is no code to show again
    assert len(collected(folder, server)[0].rows) == 11


def test_a_result_that_is_full_asks_for_a_reload_and_loses_nothing(small_study, jatos, visit):
    server = jatos(folder := small_study("likert"))
    visitor = visit(server.link)
    visitor.rate(8)
    wait_until(lambda: stored(server) == 8)
    server.most_bytes = len(server.results[0][1])
    visitor.rate(1)
    visitor.page.locator("[data-name=problem]").wait_for()
    visitor.page.reload()
    assert len(visitor.rate()) == 2 and collected(folder, server)[0].is_complete


def test_people_who_join_at_once_get_different_numbers(small_study, jatos, visit):
    server = jatos(small_study("likert"))
    server.together = threading.Barrier(3)
    for visitor in [visit(server.link) for _ in range(3)]:
        for _ in json.loads(server.assets["study.json"])["front"]["welcome"]:
            visitor.next()
            visitor.keys("1" if "1." in visitor.now["text"] else "Enter")
    wait_until(lambda: len(server.seats) == 3)
    assert sorted(seat["number"] for seat in server.seats) == [1, 2, 3] and server.conflicts >= 2


def test_the_number_of_someone_who_left_is_given_out_again(small_study, jatos, visit):
    server = jatos(small_study("likert", participants=1))
    visit(server.link).rate(1)
    late = visit(server.link)
    assert late.next() == "busy"
    server.seconds_ahead = 16 * 60  # the browser's own clock does not move
    late.page.reload()
    assert len(late.rate()) == 11
    assert [(seat["number"], seat["complete"]) for seat in server.seats] == [(1, False), (1, True)]
    assert visit(server.link).next() == "full"
    wait_until(lambda: server.runs[-1].state == "FAIL")


def test_someone_who_answers_keeps_their_number(small_study, jatos, visit):
    server = jatos(small_study("likert", participants=1))
    visitor = visit(server.link)
    visitor.rate(1)
    visitor.until("trial")
    server.seconds_ahead = 16 * 60
    visitor.page.evaluate("() => { const now = Date.now; Date.now = () => now() + 16 * 60_000 }")
    visitor.keys("3", "Enter")
    wait_until(lambda: server.seats[0]["seen"] > server.seats[0]["started"] + 900)
    assert visit(server.link).next() == "busy"


def test_an_id_takes_part_once_and_declining_takes_no_number(small_study, jatos, visit):
    server = jatos(small_study("likert"))
    declining = visit(f"{server.link}?id=abc")
    declining.next()
    declining.page.get_by_role("button").last.click()
    assert declining.next() == "last"
    wait_until(lambda: server.runs[0].state == "FAIL")
    assert not server.seats and not server.results[0][1]
    visit(f"{server.link}?id=abc").rate(1)
    assert visit(f"{server.link}?id=ABC").next() == "taken"
    assert visit(f"{server.link}?id=abd").next() == "choice"


def test_nobody_starts_again_while_the_batch_session_is_out_of_reach(small_study, jatos, visit):
    server = jatos(small_study("likert"))
    visitor = visit(server.link)
    visitor.rate(2)
    wait_until(lambda: stored(server) == 2)
    server.is_channel_down = True
    visitor.page.reload()
    visitor.page.locator("[data-name=waiting]").wait_for()
    server.is_channel_down = False
    assert visitor.next() == "welcome_back"


def test_a_number_that_the_researcher_frees_is_given_out_again(small_study, jatos, visit):
    server = jatos(small_study("likert", participants=1))
    (excluded := visit(server.link)).rate()
    server.seats[0]["number"] = 0
    visit(server.link).rate(1)
    excluded.open()
    assert excluded.next() == "taken" and [seat["number"] for seat in server.seats] == [0, 1]


def test_the_run_button_takes_no_number_and_gives_no_data(small_study, jatos, visit):
    server = jatos(folder := small_study("likert"))
    assert len(visit(server.link.replace("GeneralMultiple", "Jatos")).rate()) == 11
    with pytest.warns(UserWarning, match=facts("1 test", "Run button")):
        assert not collected(folder, server) and not server.seats


def contents(jzip):
    with zipfile.ZipFile(jzip) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    study = json.loads(files.pop("study.jas"))["data"]
    return study, {name.removeprefix(f"{study['dirName']}/"): own for name, own in files.items()}


@pytest.mark.slow
def test_the_archive_has_the_open_numbers_and_no_data_or_settings(small_study, sit):
    folder = small_study(folder="<b>&mine")
    sit(folder, 2)
    study, files = contents(exported(folder))
    assert study["title"] == "b mine"
    assert json.loads(files["study.json"])["numbers"] == [1, *range(3, 13)]
    others = {name for name in files if not name.endswith((".js", ".css", ".bin"))}
    assert others == {"index.html", "study.json"}
    everything = b"".join(gzip.decompress(own) if ".bin" in n else own for n, own in files.items())
    for private in [read_raters(folder / "data")[0].id, str(folder.parent), "failed_checks"]:
        assert private.encode() not in everything


def test_jatos_runs_only_its_own_numbers(small_study):
    folder = set_study(small_study(), machines=["lab-1", "lab-2"])
    with pytest.raises(OptsegError, match='give "jatos" some numbers'):
        exported(folder)
    files = contents(exported(set_study(folder, machines=["lab", "jatos"])))[1]
    assert {name for name in files if "/" in name} == {f"trials/{n}.bin" for n in range(7, 13)}


@pytest.mark.slow
def test_only_the_same_study_replaces_an_earlier_import(small_study, edit):
    folder, twin = small_study(), small_study(folder="twin")
    first = contents(exported(folder))[0]
    with pytest.raises(OptsegError, match="exists already"):
        exported(folder)
    assert contents(exported(edit(folder, participants=20), overwrite=True))[0] == first
    for other in (twin, edit(folder, seed=2)):
        assert contents(exported(other, overwrite=True))[0]["uuid"] != first["uuid"]


@pytest.mark.parametrize(("limit", "said"), [("MAX_BYTES", "MB"), ("MAX_TRIALS", "11 trials")])
def test_a_study_that_is_too_large_leaves_the_earlier_file(small_study, monkeypatch, limit, said):
    before = (out := exported(folder := small_study())).read_bytes()
    monkeypatch.setattr(exporting, limit, 10)
    with pytest.raises(OptsegError, match=said):
        exported(folder, overwrite=True)
    assert out.read_bytes() == before and set(folder.parent.iterdir()) == {folder, out}


def test_exports_that_would_be_of_no_use_are_refused(small_study, sit):
    folder = small_study(participants=1)
    with pytest.raises(OptsegError, match=facts("`out`", ".jzip")):
        export_study(folder, to="jatos", out=folder / "study.toml", overwrite=True)
    sit(folder, 1)
    with pytest.raises(OptsegError, match="would take nobody"):
        exported(folder)
