"""The server's places, checks and limits, through HTTP."""

import json
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest
import requests
from messages import facts

from optseg import (
    OptsegError,
    analyse,
    collect_study,
    new_study,
    score,
    serve_study,
    simulate_study,
    study_status,
)
from optseg.experiment.online import server as routes
from optseg.experiment.online.participant_numbers import next_number
from optseg.experiment.online.request_limits import MAX_BODY_BYTES, Rate
from optseg.experiment.participants.roster import Claim
from optseg.experiment.storage import journal
from optseg.experiment.storage.responses import read_raters, response_file_bytes
from optseg.files.network import listening_socket


def numbers(folder):
    return [(r.participant, len(r.rows)) for r in read_raters(folder / "data")]


def test_the_lowest_number_that_nobody_has_is_next():
    claims = [Claim(1, True, 5), Claim(2, False, 5), Claim(3, False, 999)]
    assert next_number(range(1, 5), claims, 60) == 2
    assert next_number(range(3, 4), claims, 60) == "busy"
    assert next_number(range(1, 2), claims, 60) == "full"


def test_newcomers_at_once_get_a_number_each_until_it_is_full(folder, serve, client):
    address = serve(folder)
    people = [client(address) for _ in range(8)]
    joined = list(ThreadPoolExecutor(8).map(lambda person: person.join(), people))
    assert sorted(map(str, joined)) == ["11"] * 3 + ["busy"] * 5
    assert [p.complete() for p, got in zip(people, joined, strict=True) if got == 11] == [11] * 3
    assert numbers(folder) == [(1, 11), (2, 11), (3, 11)]
    assert client(address).post("enter", id="").json() == {"refused": "full"}


def test_the_number_of_someone_who_left_is_given_out_again(folder, edit, serve, client):
    address = serve(edit(folder, away_minutes=0.02))
    gone, staying = client(address), client(address)
    gone.join(), gone.answer(1), staying.complete()
    time.sleep(1.3)
    assert "Partial: participant 1 (1 trial, online)" in str(study_status(folder))
    client(address).complete()
    assert numbers(folder) == [(1, 1), (1, 11), (2, 11)]
    assert gone.answer(2).json() == {"done": 2}  # if they come back after all, nothing is lost


def test_the_lab_and_the_server_share_a_folder(folder, serve, client, sit, person):
    address = serve(folder)
    sit(folder, 1, person(values=(3,)))
    (online := client(address)).join(), online.answer(1, 2)
    status = study_status(folder)
    assert status.next == {"": [3]} and "At work online: 1 (2)" in str(status)
    with pytest.raises(OptsegError, match="online as participant 2"):
        sit(folder, 2)
    assert online.complete() == 11 and numbers(folder) == [(1, 11), (2, 11)]


def test_collect_merges_online_and_lab_data(folder, server, client, sit, person, tmp_path):
    text = (
        (folder / "study.toml").read_text("utf-8").replace("[machines]", '[machines]\nlab="1..1"')
    )
    (folder / "study.toml").write_text(text, "utf-8")
    with pytest.raises(OptsegError, match='give "online" some numbers'), server(folder):
        pass
    (folder / "study.toml").write_text(
        text.replace('lab="1..1"', 'lab="1..1"\nonline="2..3"'), "utf-8"
    )
    copy = shutil.copytree(folder, tmp_path / "on-the-server")
    sit(folder, 1, person(values=(3,)), machine="lab")
    with server(copy) as address:
        client(address, "someone").complete()
    assert list(collect_study(folder, [copy])["outcome"]) == ["new"]
    assert list(study_status(folder).raters["machine"]) == ["lab", "online"]


def test_an_id_is_kept_apart_and_holds_after_a_restart(folder, server, client):
    with server(folder) as address:
        (first := client(address, "=Pid7")).join(), first.answer(1, 2)
    with (folder / "online" / "visits.jsonl").open("ab") as file:
        file.write(b'{"rater": "r')  # a power cut
    with server(folder) as first.address:
        assert client(first.address, " =pid7").join() == "taken"
        assert first.post("enter", id="").json()["done"] == 2
        assert first.complete() == client(first.address).complete() == 11
    ids = pd.read_csv(folder / "online" / "ids.csv")
    assert ids.to_dict("records") == [{"id": "'=Pid7", "complete": 1}]
    for path in (path for path in folder.rglob("*") if path.is_file()):
        content = path.read_bytes()
        assert b"127.0.0.1" not in content and first.token.encode() not in content
        assert (b"Pid7" in content) == (path.parent.name == "online")


def test_a_pilot_is_short_and_apart(folder, serve, client):
    address = serve(folder, pilot=True)
    assert all(client(address, "same").complete() for _ in range(4))
    assert len(read_raters(folder / "pilot", "pilot")) == 4 and not numbers(folder)


@pytest.mark.parametrize(
    "values, changes",
    [
        *(([value], {}) for value in (0, 8, 3.5, "3", True, None, "unknown", [3])),
        ([3, 4], {}),
        ([3], {"trial": 3}),
        ([3], {"participant": 2}),
        ([3], {"about": {"gender": "=other"}}),
        ([3], {"about": {"rater": "r00000000"}}),
        ([3], {"browser": "=cmd()"}),
        ([3], {"answers": []}),
        ([3], {"answers": [{"values": [3], "rt": -1, "rt_first": 0}]}),
        ([3], {"answers": [{"values": [3], "rt": 1, "rt_first": 1, "shown": {"item": 1}}]}),
    ],
)
def test_only_the_next_trial_with_an_allowed_answer_is_stored(
    folder, serve, client, values, changes
):
    (person := client(serve(folder))).join(), person.answer(1)
    assert person.post("trials", records=[person.record(2, *values) | changes]).status_code == 422
    assert numbers(folder) == [(1, 1)]


@pytest.mark.slow
def test_a_timed_answer_must_be_a_key_within_the_time(quick_study, serve, client):
    (person := client(serve(quick_study(timeout_ms=1000)))).join()
    for value, rt, code in [
        ("x", 0.5, 422),
        ("word", 1.5, 422),
        (None, 0.5, 422),
        ("word", 0.5, 200),
    ]:
        record = person.record(1, answers=[{"values": [value], "rt": rt, "rt_first": rt}])
        assert person.post("trials", records=[record]).status_code == code


def test_a_token_adds_its_own_trials_and_nothing_else(folder, serve, client):
    address = serve(folder)
    assert client(address).answer(1).status_code == 401
    (person := client(address)).join(), person.answer(1)
    assert person.post("trials", records=[person.record(1, 7)]).json() == {"done": 1}
    assert list(read_raters(folder / "data")[0].rows["rating"]) == ["3"]
    early = [person.post(name, id="").text for name in ("finish", "enter")]
    assert "SECRET" not in "".join([*early, person.http.get(address + "api/front").text])
    person.complete()
    assert person.post("finish").json()["code"] == "SECRET"
    assert person.answer(12).status_code == 422 and numbers(folder) == [(1, 11)]


def test_only_the_player_and_the_pictures_can_be_fetched(tmp_path, photos, serve, client):
    folder = new_study(tmp_path / "s", items=photos, task="slider")
    person = client(address := serve(folder))
    script = person.post("join", id="").text
    name = script.split('"item":"')[1].split('"')[0]
    assert "dogs" not in script and person.http.get(f"{address}pictures/{name}").ok
    paths = ["study.toml", "design.csv", "data/", "online/visits.jsonl", "docs", "openapi.json"]
    paths += ["pictures/", "pictures/..%2Fstudy.toml", "..%2Fdesk.py", "..%5Cdesk.py", "%00"]
    assert {person.http.get(address + path).status_code for path in paths} == {404}


def test_sizes_and_rates_are_limited(folder, serve, client, monkeypatch):
    monkeypatch.setattr(routes, "TRIAL_RATE", Rate(0.001, 5))
    monkeypatch.setattr(routes, "NEWCOMER_RATE", Rate(0.001, 3))
    person, other = client(address := serve(folder)), client(address)
    assert client(address, "x" * 101).post("join", id="x" * 101).status_code == 422
    person.join(), other.join()
    assert client(address).post("join", id="").status_code == 429
    assert person.post("trials", records="x" * MAX_BODY_BYTES).status_code == 413
    assert person.answer(*[1] * 51).status_code == 422
    assert [person.answer(1).status_code for _ in range(4)] == [200, 200, 200, 429]
    assert other.answer(1).ok


def test_a_trial_that_cannot_be_saved_is_not_acknowledged(folder, serve, client, monkeypatch):
    (person := client(serve(folder))).join(), person.answer(1)

    def full(*_):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(journal, "append_durably", full)
        assert person.answer(2).status_code == 503
    assert person.answer(2).json() == {"done": 2} and numbers(folder) == [(1, 2)]


def test_a_second_server_or_a_used_port_is_refused(folder, small_study, serve):
    address = serve(folder)
    with pytest.raises(OptsegError, match="is being served"):
        serve(folder)
    with pytest.raises(OptsegError, match=facts("another program", "`port`")):
        serve_study(small_study(folder="other"), port=int(address.split(":")[2][:-1]))


@pytest.mark.slow
def test_an_older_study_gets_its_languages_texts(root, tmp_path, serve, client):
    folder = shutil.copytree(root / "experiment" / "nl", tmp_path / "s")
    text = (folder / "study.toml").read_text("utf-8")
    before, _, after = text.partition("[texts.online]")
    (folder / "study.toml").write_text(before + after.partition("\n\n")[2], "utf-8")
    front = client(address := serve(folder)).http.get(address + "api/front").json()
    assert front["closing"]["last"] == "Dat was alles. Bedankt!"
    assert front["texts"]["go_on"] == "Verdergaan"


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_the_command_survives_a_kill_and_stops_at_ctrl_c(folder, client):
    with listening_socket("127.0.0.1", 0) as free:
        port = free.getsockname()[1]
    person = client(f"http://127.0.0.1:{port}/")
    command = [sys.executable, "-m", "optseg", "study", "serve", folder, "--port", str(port)]
    for stop, trials in [(signal.SIGKILL, range(1, 6)), (signal.SIGINT, range(4, 12))]:
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as running:
            assert person.address in running.stderr.readline().decode()
            person.http.close(), person.join()
            assert person.answer(*trials).json() == {"done": trials[-1]}
            with pytest.raises(requests.ConnectionError):  # another address of this machine
                person.http.get(f"http://127.0.0.2:{port}/", timeout=5)
            running.send_signal(stop)
            said = running.communicate()[0].decode()
    assert said.startswith("Complete: 1 of 3.") and numbers(folder) == [(1, 11)]
    assert json.loads(next(folder.glob("data-journal/*")).read_text().splitlines()[-1])["closed"]


def with_losses(folder):
    """Simulated, with losses of focus for the first person."""
    out = simulate_study(folder, seed=1)
    first = read_raters(out, "simulated")[0]
    first.rows.loc[[5, 6], "focus_lost"] = first.rows.loc[0, "focus_lost_before"] = "1"
    first.path.write_bytes(response_file_bytes(first.rows))
    return out, first.id


@pytest.mark.slow
def test_scores_name_those_who_left_and_can_leave_them_out(small_study):
    out, rater = with_losses(small_study("likert"))
    assert any(f"{rater} (3)" in note for note in score(out, method="means").notes)
    for most, wanted in [(2, {rater}), (3, set())]:
        left = score(out, method="means", max_focus_lost=most).exclusions
        assert set(left["participant"][left["reason"].str.contains("window")]) == wanted


@pytest.mark.slow
def test_interrupted_trials_are_not_analysed(quick_study):
    result = analyse(with_losses(quick_study())[0], where="trial_type=main", factors="lexicality")
    assert result.exclusions["reason"].str.contains("left the study's window").sum() == 2


@pytest.mark.slow
def test_an_item_whose_study_was_interrupted_is_not_analysed(quick_study):
    out = simulate_study(quick_study("recognition"), seed=1)
    rows = (first := read_raters(out, "simulated")[0]).rows
    at = rows.index[(rows["trial_type"] == "study") & rows["item"].str.match("item[0246]")][0]
    rows.loc[at, "focus_lost"] = "1"
    first.path.write_bytes(response_file_bytes(rows))
    left = analyse(out).exclusions.query("reason.str.contains('interrupted')")
    assert left[["participant", "item"]].to_numpy().tolist() == [[first.id, rows["item"][at]]]


def test_someone_at_work_can_finish_after_an_option_is_reworded(folder, server, client):
    woman = {"about": {"gender": "Woman"}}
    with server(folder) as address:
        (person := client(address)).join()
    settings = folder / "study.toml"
    settings.write_text(settings.read_text("utf-8").replace('"Woman"', '"Female"'), "utf-8")
    with server(folder) as person.address:
        assert person.post("trials", records=[person.record(1, **woman)]).json() == {"done": 1}
        (late := client(person.address)).join()
        assert late.post("trials", records=[late.record(1, **woman)]).status_code == 422
    assert list(read_raters(folder / "data")[0].rows["gender"]) == ["Woman"]


@pytest.mark.slow
def test_primes_of_other_lengths_on_other_screens_are_named(quick_study):
    out = simulate_study(quick_study(prime_ms=50), seed=1)
    for rater, (rate, ms) in zip(
        read_raters(out, "simulated"), [(60, 50), (30, 66.7)], strict=False
    ):
        rater.path.write_bytes(response_file_bytes(rater.rows.assign(frame_rate=rate, prime_ms=ms)))
    assert any("from 50 to 67 ms" in note for note in analyse(out, factors="lexicality").notes)
