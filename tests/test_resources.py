import hashlib
import os
import subprocess
import sys
import threading
import zipfile
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pandas as pd
import pytest

from optseg import OptsegError, annotate, resources
from optseg.tables import write_table


@pytest.fixture
def server(empty_cache, monkeypatch):
    """A server on loopback that answers every request with `served.body`."""
    served = SimpleNamespace(body=b"", status=200, paths=[])

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_response(served.status)
            self.send_header("Content-Length", str(len(served.body)))
            self.send_header("ETag", '"one"')
            self.send_header("X-Repo-Commit", resources.RESOURCES["glove"].hub[1])
            self.end_headers()

        def do_GET(self):
            served.paths.append(self.path)
            self.do_HEAD()
            self.wfile.write(served.body)

        def log_message(self, *_):
            pass

    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as http:
        threading.Thread(target=http.serve_forever, args=(0.01,), daemon=True).start()
        served.url = f"http://127.0.0.1:{http.server_port}"
        yield served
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


def test_norms_download_on_first_use_only(server, publish, run):
    publish("concreteness", {"Word": ["cat", "idea"], "Conc.M": [4.86, 1.61]})
    assert "concreteness  not here" in run("data")[1]
    for _ in range(2):
        assert annotate(["Idea", "cat"], "concreteness")["concreteness"].tolist() == [1.61, 4.86]
    assert server.paths == ["/file"] and "concreteness  here" in run("data")[1]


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
    assert list(resources.location("aoa").parent.iterdir()) == []


def test_a_copy_got_by_hand_is_checked_and_used(data, empty_cache, run):
    (concreteness,) = data.glob("norms/Concreteness*.xlsx")
    code, printed = run(["data", "add", "aoa", concreteness])
    assert code == 1 and "Rating.Mean" in printed and not resources.location("aoa").exists()
    code, printed = run(["data", "add", "concreteness", concreteness])
    assert code == 0 and "another edition" in printed
    assert annotate(["apple", "belief"], "concreteness")["concreteness"].tolist() == [5.0, 1.19]


def test_glove_comes_through_the_hub_client(server, tmp_path):
    with zipfile.ZipFile(tmp_path / "glove.zip", "w") as archive:
        archive.writestr("glove.6B.50d.txt", "cat 1 0\n")
        archive.writestr("glove.6B.300d.txt", "cat 0 3 4\ndog 1 0 0\n")
    server.body = (tmp_path / "glove.zip").read_bytes()
    program = (
        "import dataclasses; from optseg import resources, vectors; known = resources.RESOURCES\n"
        f"digest = {hashlib.sha256(server.body).hexdigest()!r}\n"
        "known['glove'] = dataclasses.replace(known['glove'], sha256=digest)\n"
        "print(*vectors.load_vectors('glove').directions(['cat'])[0])"
    )
    hub = {"HF_ENDPOINT": server.url, "HF_HOME": str(tmp_path / "hub"), "HF_HUB_OFFLINE": "0"}
    printed = subprocess.check_output([sys.executable, "-c", program], env=os.environ | hub)
    assert printed.split() == [b"0.0", b"0.6", b"0.8"]
    revision = resources.RESOURCES["glove"].hub[1]
    assert f"/stanfordnlp/glove/resolve/{revision}/glove.6B.zip" in server.paths
