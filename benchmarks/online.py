"""A study in a browser: the server under load, the server killed, and the error of response times.

python benchmarks/online.py [load | kills | keys]

The participants are simulated. `keys` needs Xvfb, libXtst, Selenium, and Chromium, Firefox and
WebKitGTK with their drivers.
"""

import asyncio
import gzip
import json
import os
import random
import runpy
import secrets
import signal
import socket
import subprocess
import sys
import tempfile
import time
import warnings
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pandas as pd
from common import ROOT, show
from timing import items, presser

import optseg
from optseg.experiment.runners.frames import frames_for
from optseg.experiment.storage.responses import read_raters


class Server:
    def __init__(self, study):
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.study, self.port = study, free.getsockname()[1]

    def start(self):
        command = ["-m", "optseg", "study", "serve", self.study, "--port", str(self.port)]
        pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
        self.process = subprocess.Popen([sys.executable, *command], **pipes)
        while b"http://" not in (line := self.process.stderr.readline()):
            assert line, "The server did not start."
        return self

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        self.process.communicate()


class Participant:
    """Speaks HTTP itself, since a client library would need more time than the server."""

    def __init__(self, port):
        self.port, self.token, self.streams, self.sent = port, secrets.token_hex(32), None, []

    async def post(self, name, **body):
        content = json.dumps(body).encode()
        head = f"POST /api/{name} HTTP/1.1\r\nHost: x\r\nOptseg-Token: {self.token}\r\n"
        head += f"Accept-Encoding: gzip\r\nContent-Length: {len(content)}\r\n\r\n"
        while True:
            try:
                self.streams = self.streams or await asyncio.open_connection("127.0.0.1", self.port)
                reader, writer = self.streams
                writer.write(head.encode() + content)
                reply = await reader.readuntil(b"\r\n\r\n")
                size = int(reply.split(b"content-length: ")[1].split(b"\r")[0])
                assert reply[9:12] == b"200", reply
                return await reader.readexactly(size)
            except (OSError, asyncio.IncompleteReadError):
                self.streams = None
                await asyncio.sleep(0.02)

    async def join(self):
        self.trials = int(
            gzip.decompress(await self.post("join", id=self.token[:24]))[20:26].split(b",")[0]
        )

    async def answer(self):
        """Returns the ms until it was acknowledged."""
        self.sent.append(rt := random.randrange(5000, 50_000) / 10_000)
        record = {"trial": len(self.sent), "frame_rate": 60, "browser": "", "time": time.time()}
        record["answers"] = [{"values": [0, 1], "rt": rt, "rt_first": 0.5}]
        start = time.perf_counter()
        assert json.loads(await self.post("trials", records=[record]))["done"] == len(self.sent)
        return 1000 * (time.perf_counter() - start)


def stored_wrongly(study, people):
    """Each person's times are their own, so they tell the files apart."""
    stored = sorted(
        rater.rows["rt"].astype(float).tolist() for rater in read_raters(study / "data")
    )
    sent = sorted(person.sent for person in people if person.sent)
    return abs(len(sent) - len(stored)) + sum(a != b for a, b in zip(sent, stored, strict=False))


def load(count=500, arrival=30):
    """The worked study, from first trial to last, so that arrivals and endings are included."""

    joins = []

    async def take_part(person):
        await asyncio.sleep(random.uniform(0, arrival))
        start = time.perf_counter()
        await person.join()
        joins.append(time.perf_counter() - start)
        start, waits = time.perf_counter(), []
        for trial in range(person.trials):
            await asyncio.sleep(start + trial + 1 - time.perf_counter())
            waits.append(await person.answer())
        return waits

    async def everyone():
        return await asyncio.gather(*map(take_part, people))

    with tempfile.TemporaryDirectory(dir=".") as home:  # /tmp may be in memory
        study = optseg.set_study(optseg.new_study(Path(home, "s"), seed=1), participants=count)
        server = Server(study).start()
        people = [Participant(server.port) for _ in range(count)]
        waits = np.array(asyncio.run(everyone()))
        server.stop()
        rows = [
            {"trials": name, "count": own.size, "median": np.median(own)}
            | {"99th percentile": np.quantile(own, 0.99), "longest": own.max()}
            for name, own in [("all", waits), ("each one's first 10", waits[:, :10])]
        ]
        show(f"Ms until a trial is acknowledged, with {count} participants", rows)
        print(f"\nSeconds for a place: median {np.median(joins):.2f}, longest {max(joins):.2f}")
        print(f"Files that differ from what was sent: {stored_wrongly(study, people)}")


def kills(count=100, at_once=10):
    """People answer without a pause, so that most kills fall within a request."""
    people, is_over = [], []

    async def take_part(server):
        while not is_over:
            people.append(person := Participant(server.port))
            await person.join()
            while len(person.sent) < person.trials and not is_over:
                await person.answer()

    async def kill(server):
        tasks = [asyncio.create_task(take_part(server)) for _ in range(at_once)]
        for _ in range(count):
            due = sum(len(person.sent) for person in people) + random.randrange(20, 150)
            while sum(len(person.sent) for person in people) < due:
                await asyncio.sleep(random.uniform(0, 0.01))
            server.stop(signal.SIGKILL)
            server.start()
        is_over.append(True)
        await asyncio.gather(*tasks)

    with tempfile.TemporaryDirectory(dir=".") as home:
        study = optseg.set_study(optseg.new_study(Path(home, "s"), seed=1), participants=120)
        server = Server(study).start()
        asyncio.run(kill(server))
        server.stop()
        row = {"kills": count, "people": len(people), "trials": sum(len(p.sent) for p in people)}
        row["files that differ from what was sent"] = stored_wrongly(study, people)
        show("Killing the server", [row])


# Notes the time of the frame that shows an item, on the computer's own clock. A change that is made
# in one frame is seen from the next.
WATCH = """new MutationObserver((changes) => changes.forEach(({target}) => {
  if (target.querySelector("[data-role=item]") && target.style.visibility === "")
    requestAnimationFrame((time) => (window.shown = performance.timeOrigin + time));
})).observe(document.body, {subtree: true, attributeFilter: ["style"]})"""
# Waits inside the page, since asking from outside again and again would disturb its frames.
WAIT = """const done = arguments[0];
const timer = setInterval(() => {
  const result = (%s)();
  if (result) clearInterval(timer), done(result);
}, 20)"""


def press_keys_in(browser, count):
    """Return a primed study's stored rows, and the true time in seconds of each of its presses."""
    browsers = runpy.run_path(str(ROOT / "tests/experiment/online/browsers.py"))
    if missing := browsers["missing_for"](browser):
        sys.exit(f"To measure {browser}, install {', '.join(missing)}.")

    class QuietVisitor(browsers["SeleniumVisitor"]):
        def wait_for(self, function):
            return self.driver.execute_async_script(WAIT % function)

    rng, true_times = np.random.default_rng(0), []
    with tempfile.TemporaryDirectory() as home, ExitStack() as stack:
        spare = items(count + 2)[count:]
        options = {"items": items(count), "practice": spare, "mask_ms": 100, "interval_ms": 100}
        study = optseg.new_study(Path(home, "s"), task="lexical-decision", break_every=0, **options)
        due = iter(pd.read_csv(study / "design.csv").query("participant == 1")["expected_key"])
        server = Server(study).start()
        stack.callback(server.stop)
        driver, display = stack.enter_context(browsers["opened_browser"](browser, home))
        press = presser(display)
        visitor = QuietVisitor(driver, f"http://127.0.0.1:{server.port}/")
        driver.execute_script(WATCH)
        while visitor.until("timed", "last") == "timed":
            shown = driver.execute_script("return window.shown") / 1000
            time.sleep(rng.uniform(0.15, 0.3))
            true_times.append(press(next(due)) - time.perf_counter() + time.time() - shown)
        return read_raters(study / "data")[0].rows, true_times


def keys(count=100):
    """Real key events of the X server, in a real window of each browser."""
    times, frames = [], []
    for browser in ("chromium", "firefox", "webkit"):
        rows, true_times = press_keys_in(browser, count)
        name = " ".join(rows["versions"][0].split()[2:4])
        errors = 1000 * (pd.to_numeric(rows["rt"]) - true_times)
        times.append(
            {
                "Browser": name,
                "Presses": len(true_times),
                "Lost": int(errors.isna().sum()),
                "Mean error": errors.mean(),
                "SD": errors.std(),
                "Largest from the mean": (errors - errors.mean()).abs().max(),
            }
        )
        rates, primes = pd.to_numeric(rows["frame_rate"]), pd.to_numeric(rows["prime_ms"])
        is_right = (primes * rates / 1000).round() == [frames_for(50, rate) for rate in rates]
        frames.append(
            {
                "Browser": name,
                "Rate (Hz)": rates.median(),
                "Mean": primes.mean(),
                "SD": primes.std(),
                "Right number of frames": f"{is_right.mean():.0%}",
                "Trials with a dropped frame": int((rows["dropped_frames"] != "0").sum()),
            }
        )
    show("The error of response times, in ms", times)
    show("Primes of 50 ms, as shown", frames)


if __name__ == "__main__":
    warnings.simplefilter("ignore", UserWarning)
    os.environ["OMP_NUM_THREADS"] = "1"
    for name in sys.argv[1:] or ["load", "kills", "keys"]:
        {"load": load, "kills": kills, "keys": keys}[name]()
