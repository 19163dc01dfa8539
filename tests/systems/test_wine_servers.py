"""The study's server, the app and the app's worker under Wine."""

import json
import secrets
import signal
import socket
import struct
from pathlib import Path

import pytest
import requests

from optseg import new_study
from optseg.experiment.storage.responses import read_raters

pytestmark = [pytest.mark.wine, pytest.mark.filterwarnings("ignore::UserWarning")]
ITEMS = [f"слово{number}" for number in range(16)]


@pytest.fixture
def http():
    with requests.Session() as session:
        session.trust_env = False  # no proxy
        yield session


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def drop_connections(port):
    """Reset many connections at once, so that some are gone before the server accepts them."""
    for _ in range(200):
        with socket.create_connection(("127.0.0.1", port)) as connection:
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))


def press_ctrl_c(program):
    """Return all that the program printed. Wine turns this signal into Windows' Ctrl+C."""
    program.process.send_signal(signal.SIGINT)
    return program.finish()


def rating_of(trial):
    return trial % 7 + 1


def test_a_participant_outlasts_dropped_connections_and_a_crash(wine, project, http):
    new_study(project / "study", items=ITEMS, task="likert", seed=1)
    port, token = free_port(), secrets.token_hex(32)
    command = ["study", "serve", "study", "--port", port]

    def post(name, **body):
        address, headers = f"http://127.0.0.1:{port}/api/{name}", {"Optseg-Token": token}
        reply = http.post(address, json=body, headers=headers, timeout=300)
        assert reply.status_code == 200, reply.text
        return reply.json()

    def answer(trials):
        times, details = {"rt": 1.5, "rt_first": 0.5}, {"frame_rate": 60, "browser": "Edge 1"}
        records = [
            {"trial": n, "answers": [{"values": [rating_of(n)], **times}], "time": 2e9, **details}
            for n in trials
        ]
        return post("trials", records=records)["done"]

    with wine.optseg(project, *command) as server:  # the end of the block kills it
        server.wait_for("Ctrl")
        count = post("join", id="")["script"]["trials"]
        drop_connections(port)
        http.close()  # so that the next request needs a new connection
        assert answer([1, 2, 3]) == 3
    with wine.optseg(project, *command) as server:
        server.wait_for("Ctrl")
        script = http.get(f"http://127.0.0.1:{port}/server.js", timeout=300)
        assert "javascript" in script.headers["Content-Type"]
        assert post("enter", id="")["done"] == 3
        for trial in range(4, count + 1):
            assert answer([trial]) == trial
        drop_connections(port)
        assert "Complete: 1 " in press_ctrl_c(server)
    (rater,) = read_raters(project / "study" / "data")
    assert list(map(int, rater.rows["rating"])) == [rating_of(n + 1) for n in range(count)]
    assert set(rater.rows["item"]) & set(ITEMS)


def test_the_app_shows_the_project_after_dropped_connections(wine, project, http):
    new_study(project / "étude", items=ITEMS, seed=1)
    with wine.optseg(project, "app", "--no-browser") as app:
        address, port = app.wait_for(r"(http://127.0.0.1:(\d+)/\S+)").groups()
        assert http.get(address, timeout=300).ok
        drop_connections(int(port))
        http.close()
        for page in ("", "study?folder=étude"):
            assert "étude" in http.get(address + page, timeout=300).text
        press_ctrl_c(app)


def test_the_worker_does_a_job_and_stops_others(wine, project, simulated):
    simulated.assign(item="ж" + simulated["item"]).to_csv(project / "éléments.csv", index=False)
    new_study(project / "study", items=ITEMS, seed=1)
    split = {"items": "éléments.csv", "n_lists": 2, "match": ["rating"], "seed": 1}
    endless = {"design": "crossed", "d": 0.5, "n_items": "16,32,64", "runs": 1_000_000}
    with wine.python(project, Path(__file__).with_name("run_jobs.py")) as app:

        def job(step, values, out="", cancel_at=None):
            app.tell(json.dumps([{"step": step, "values": values, "out": out}, cancel_at]))
            return json.loads(app.wait_for(r"^\{.*")[0])

        assert job("make_lists", split, "списки") == {"state": "done", "text": ""}
        assert job("simulate_power", endless, "power", cancel_at="Simul")["state"] == "cancelled"
        served = job("serve_study", {"folder": "study", "port": free_port()}, cancel_at="Ctrl")
        assert served["state"] == "done" and "Complete: 0 " in served["text"]
        app.finish()
    assert (project / "списки" / "items.csv").read_text("utf-8").count("жi") == len(simulated)
    assert sorted(path.name for path in project.iterdir()) == ["study", "éléments.csv", "списки"]
