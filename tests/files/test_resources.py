import hashlib
import os
import random
import subprocess
import sys
import threading
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pandas as pd
import pytest

from optseg import Cancelled, OptsegError, annotate, listening
from optseg.files import download, resources
from optseg.files.tables import write_table


@pytest.fixture
def server(empty_cache, monkeypatch):
    """A server on loopback that answers every request with `served.body`.

    Each number in `cuts` is how many bytes one answer gets through. `starts` records the ranges.
    """
    served = SimpleNamespace(
        body=b"", status=200, kind="application/zip", paths=[], starts=[], cuts=[],
        ranges="honoured", stall=threading.Event(),
    )  # fmt: skip
    served.stall.set()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            served.paths.append(self.path)
            if self.path != "/store":  # as the hub and OSF do
                return self.begin(302, 0, {"Location": "/store"})
            start, size = int(self.headers.get("Range", "bytes=0-")[6:-1]), len(served.body)
            served.starts.append(start)
            if start and served.ranges == "refused":
                return self.begin(501, 0)
            if not start or served.ranges == "ignored":
                start = 0
                self.begin(served.status, size)
            elif start >= size:
                return self.begin(416, 0)
            else:
                self.begin(206, size - start, {"Content-Range": f"bytes {start}-{size - 1}/{size}"})
            self.wfile.write(served.body[start:][: served.cuts.pop(0) if served.cuts else None])
            served.stall.wait(60)

        def begin(self, status, length, more=None):
            self.send_response(status)
            headers = {"Content-Length": length, "Content-Type": served.kind} | (more or {})
            for name, value in headers.items():
                self.send_header(name, str(value))
            self.end_headers()

        def log_message(self, *_):
            pass

    monkeypatch.setattr(download, "PAUSE_SECONDS", 0)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as http:
        threading.Thread(target=http.serve_forever, args=(0.01,), daemon=True).start()
        served.url = f"http://127.0.0.1:{http.server_port}"
        yield served
        served.stall.set()
        http.shutdown()


@pytest.fixture
def publish(server, monkeypatch, tmp_path):
    def publish(name, columns):
        write_table(pd.DataFrame(columns), tmp_path / "published.xlsx")
        server.body = (tmp_path / "published.xlsx").read_bytes()
        digest = hashlib.sha256(server.body).hexdigest()
        moved = replace(resources.RESOURCES[name], url=server.url + "/file", sha256=digest)
        monkeypatch.setitem(resources.RESOURCES, name, moved)

    return publish


@pytest.mark.slow
def test_norms_download_on_first_use_only(server, publish, run):
    publish("concreteness", {"Word": ["cat", "idea"], "Conc.M": [4.86, 1.61]})
    assert "concreteness  not here" in run("data")[1]
    for _ in range(2):
        assert annotate(["Idea", "cat"], "concreteness")["concreteness"].tolist() == [1.61, 4.86]
    assert server.starts == [0] and "concreteness  here" in run("data")[1]


@pytest.mark.slow
def test_subtlex_nl_gives_zipf_values_and_parts_of_speech(publish, run):
    columns = {"Word": ["huis", "lopen"], "FREQcount": [44239, 9], "CDcount": [99, 9]}
    publish("subtlex-nl", columns | {"dominant.pos": ["N", "WW"]})
    assert run("data fetch subtlex-nl")[0] == 0
    table = annotate(["huis", "lopen"], "frequency,pos,contextual_diversity", language="nl")
    assert table.iloc[0].tolist() == ["huis", 6.0, "noun", 2.0] and table["pos"][1] == "verb"


@pytest.mark.parametrize("fault", [{"status": 404}, {"body": b"<html>Please log in</html>"}])
def test_a_failed_download_stops_with_the_ways_to_get_it(server, publish, fault):
    publish("aoa", {"Word": ["cat"], "Rating.Mean": [3.68]})
    vars(server).update(fault)
    with pytest.raises(OptsegError, match="(?s)optseg data fetch aoa.*optseg data add aoa FILE"):
        annotate(["cat"], "aoa")
    assert list(resources.download_location("aoa").parent.iterdir()) == []


def test_a_copy_got_by_hand_is_checked_and_used(data, empty_cache, run):
    (concreteness,) = data.glob("norms/Concreteness*.xlsx")
    code, printed = run(["data", "add", "aoa", concreteness])
    assert (
        code == 1 and "Rating.Mean" in printed and not resources.download_location("aoa").exists()
    )
    code, printed = run(["data", "add", "concreteness", concreteness])
    assert code == 0 and "another edition" in printed
    assert annotate(["apple", "belief"], "concreteness")["concreteness"].tolist() == [5.0, 1.19]


@pytest.mark.slow
def test_glove_comes_from_the_hub_or_its_mirror_and_resumes_after_a_kill(
    server, empty_cache, tmp_path
):
    with zipfile.ZipFile(tmp_path / "glove.zip", "w") as archive:
        archive.writestr("glove.6B.50d.txt", "cat 1 0\n")
        archive.writestr("glove.6B.300d.txt", "cat 0 3 4\ndog 1 0 0\n")
    server.body = (tmp_path / "glove.zip").read_bytes()
    program = (
        "import dataclasses; from optseg.files import resources\n"
        "from optseg.models import vectors; known = resources.RESOURCES\n"
        f"digest = {hashlib.sha256(server.body).hexdigest()!r}\n"
        "known['glove'] = dataclasses.replace(known['glove'], sha256=digest)\n"
        "print(*vectors.load_vectors('glove').unit_vectors(['cat'])[0])"
    )
    hub = {"HF_ENDPOINT": server.url, "HF_HOME": str(tmp_path / "hub"), "HF_HUB_OFFLINE": "0"}
    command, partial = [sys.executable, "-c", program], empty_cache / "partial/glove.6B.zip.part"
    server.cuts = [100]
    server.stall.clear()
    with subprocess.Popen(command, env=os.environ | hub) as first:
        while first.poll() is None and not (partial.exists() and partial.stat().st_size):
            time.sleep(0.05)
        first.kill()
    server.stall.set()
    printed = subprocess.check_output(command, env=os.environ | hub)
    assert server.starts == [0, 100]
    assert printed.split() == [b"0.0", b"0.6", b"0.8"]
    revision = resources.RESOURCES["glove"].hub[1]
    assert f"/stanfordnlp/glove/resolve/{revision}/glove.6B.zip" in server.paths


@pytest.fixture
def big(server, monkeypatch, empty_cache):
    """Serves 300,000 bytes as "aoa". Returns the place of its partial file."""
    server.body = random.Random(0).randbytes(300_000)
    digest = hashlib.sha256(server.body).hexdigest()
    moved = replace(resources.RESOURCES["aoa"], url=server.url + "/file", sha256=digest)
    monkeypatch.setitem(resources.RESOURCES, "aoa", moved)
    (empty_cache / "partial").mkdir(parents=True)
    return empty_cache / "partial/aoa.xlsx.part"


def test_a_download_continues_through_cuts(server, big):
    server.cuts = [50_000, 0, 1, 70_000, 0, 0, 9]
    assert resources.fetch_resource("aoa").read_bytes() == server.body and not big.exists()
    assert server.starts == [0, 50_000, 50_000, 50_001, 120_001, 120_001, 120_001, 120_010]


def test_the_next_run_continues_a_download_that_failed(server, big):
    server.cuts = [200_000, 0, 0, 0]
    with pytest.raises(OptsegError, match="first 0.2 MB are kept"):
        resources.fetch_resource("aoa")
    assert resources.downloaded_file("aoa") is None
    server.starts.clear()
    assert resources.fetch_resource("aoa").read_bytes() == server.body and server.starts == [
        200_000
    ]


def test_a_listener_follows_a_download(server, big):
    heard = []
    server.cuts = [75_000]
    with listening(lambda task, share: heard.append((task, share))):
        resources.fetch_resource("aoa")
    shares = [share for task, share in heard if task == "Downloading aoa.xlsx"]
    assert shares == sorted(shares) and {0, 0.25, 1} <= set(shares)


def test_a_cancelled_download_is_kept_and_continued(server, big):
    def cancel_at_a_third(task, share):
        if share == 1 / 3:
            raise Cancelled

    server.cuts = [100_000]
    with pytest.raises(Cancelled), listening(cancel_at_a_third):
        resources.fetch_resource("aoa")
    assert big.read_bytes() == server.body[:100_000] and resources.downloaded_file("aoa") is None
    assert resources.fetch_resource("aoa").read_bytes() == server.body and server.starts == [
        0,
        100_000,
    ]


@pytest.mark.parametrize("size", [1000, 300_000, 400_000])
def test_a_damaged_partial_file_is_replaced(server, big, size):
    big.write_bytes(b"x" * size)
    assert resources.fetch_resource("aoa").read_bytes() == server.body and server.starts == [
        size,
        0,
    ]


def test_a_partial_file_that_is_whole_needs_no_network(server, big):
    big.write_bytes(server.body)
    assert resources.fetch_resource("aoa").read_bytes() == server.body and server.paths == []


@pytest.mark.parametrize("ranges", ["ignored", "refused"])
def test_a_server_without_ranges_sends_the_whole_file(server, big, ranges):
    server.ranges, server.cuts = ranges, [1000]
    assert resources.fetch_resource("aoa").read_bytes() == server.body


def test_a_server_that_always_stops_at_one_place_is_given_up_on(server, big):
    server.ranges, server.cuts = "ignored", [1000] * 50
    with pytest.raises(OptsegError, match="Could not download"):
        resources.fetch_resource("aoa")
    assert len(server.starts) == 4


@pytest.mark.parametrize("fault", [{"status": 503}, {"kind": "text/html", "body": b"Log in"}])
def test_an_error_or_a_login_page_leaves_the_partial_file(server, big, fault):
    big.write_bytes(start := server.body[:1000])
    vars(server).update(fault, ranges="ignored")
    with pytest.raises(OptsegError, match="are kept"):
        resources.fetch_resource("aoa")
    assert big.read_bytes() == start


def test_two_runs_download_once(server, big):
    with ThreadPoolExecutor(2) as pool:
        found = [path.read_bytes() for path in pool.map(resources.fetch_resource, ["aoa", "aoa"])]
    assert found == [server.body] * 2 and server.starts == [0]
