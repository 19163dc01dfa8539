"""A stand-in for a JATOS server with one imported study, on this machine alone."""

import json
import mimetypes
import threading
import time
import zipfile
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Run:
    query: dict
    worker: str
    state: str = "STARTED"
    result: int = 0  # each load of the page starts a new component result


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def date_time_string(self, timestamp=None):
        return super().date_time_string(time.time() + self.server.seconds_ahead)

    def do_GET(self):
        url, size = urlsplit(self.path), int(self.headers.get("Content-Length", 0))
        path, body = url.path.split("/")[2:], self.rfile.read(size).decode()
        status, content, headers = self.server.answer(path, dict(parse_qsl(url.query)), body)
        content = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(content), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    do_POST = do_GET


class Jatos(ThreadingHTTPServer):
    request_queue_size = 100

    def __init__(self, jzip):
        super().__init__(("127.0.0.1", 0), Handler)
        self.install(jzip)
        self.runs, self.results = [], []  # a result is [its run's number, its data]
        self.session, self.version, self.conflicts = {}, 1, 0
        self.lock, self.seconds_ahead, self.most_bytes = threading.Lock(), 0, 5_000_000
        self.is_channel_down = self.is_refusing = self.loses_replies = False
        self.together = None  # a barrier, at which claims wait for each other
        self.link = f"http://127.0.0.1:{self.server_port}/publix/GeneralMultiple"
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def handle_error(self, *_):
        """A tab was closed in the middle of a request."""

    def install(self, jzip):
        with zipfile.ZipFile(jzip) as archive:
            (jas,) = [name for name in archive.namelist() if "/" not in name]
            self.study = json.loads(archive.read(jas))["data"]
            self.assets = {n.partition("/")[2]: archive.read(n) for n in archive.namelist()}

    def answer(self, path, query, body):
        if path[0] in self.study["batchList"][0]["allowedWorkerTypes"]:
            with self.lock:
                self.runs.append(Run(query, path[0]))
                return 303, b"", {"Location": f"/publix/{len(self.runs)}/component/start"}
        run, name = self.runs[int(path[0]) - 1], "/".join(path[2:]) or path[1]
        if run.state != "STARTED":  # its files are closed to it too
            return 403, b"", {}
        if name == "start":
            with self.lock:
                self.results.append([int(path[0]), ""])
                run.result = len(self.results)
            name = self.study["componentList"][0]["htmlFilePath"]
        elif name == "initData":
            known = {"urlQueryParameters": run.query, "workerType": run.worker}
            return 200, known | {"studyResultUuid": path[0], "batchId": "1"}, {}
        elif name == "resultData":
            if len(self.results[run.result - 1][1] + body) > self.most_bytes:
                return 413, b"", {}
            if not self.is_refusing:
                self.results[run.result - 1][1] += body
            return 503 if self.is_refusing or self.loses_replies else 200, {}, {}
        elif name == "end":
            run.state = "FINISHED" if query["successful"] == "true" else "FAIL"
            return 200, {}, {}
        elif name == "batch":
            if self.is_channel_down:
                return 503, b"", {}
            is_accepted = bool(body) and self.patch(**json.loads(body))
            with self.lock:
                news = {"data": dict(self.session), "version": self.version}
            return 200, news | {"accepted": is_accepted}, {}
        files = {"jatos.js": Path(__file__).with_suffix(".js").read_bytes(), **self.assets}
        if name not in files:
            return 404, b"", {}
        return 200, files[name], {"Content-Type": mimetypes.guess_type(name)[0] or "text/plain"}

    def patch(self, name, value, version, versioning):
        if name.startswith("person") and (barrier := self.together):
            barrier.wait(60)
            self.together = None
        with self.lock:
            if versioning and version != self.version:
                self.conflicts += 1
                return False
            self.session[name], self.version = value, self.version + 1
            return True

    @property
    def seats(self):
        return [seat for name, seat in self.session.items() if name.startswith("person")]

    def export(self, path):
        return write_results(path, self.results)


def write_results(path, results):
    """As plain text, as a zip of the data alone, or as a results archive (.jrzip)."""
    if path.suffix == ".txt":
        path.write_text("".join(f"{data}\n" for _, data in results if data), "utf-8")
        return path
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for number, (run, data) in enumerate(results, 1):
            if data:
                archive.writestr(f"study_result_{run}/comp-result_{number}/data.txt", data)
        if path.suffix == ".jrzip":
            archive.writestr("metadata.json", json.dumps({"data": [{"studyResults": []}]}))
    return path
