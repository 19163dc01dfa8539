"""A real server on loopback, and a participant in real Chromium.

OPTSEG_SCREENSHOTS names a folder for a picture of each kind of screen.
"""

import os
import re
import secrets
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pandas as pd
import pytest
import requests

from optseg import new_study, set_study
from optseg.experiment.online.serve import running_server
from optseg.experiment.spec import ServeSpec
from optseg.files.network import listening_socket

LAPTOP = {"viewport": {"width": 1366, "height": 768}}
PHONE = {"viewport": {"width": 375, "height": 667}, "is_mobile": True, "has_touch": True}
SHOWING = """() => {
  const notice = document.querySelector("#notice:not([hidden])");
  const now = notice?.firstChild ?? document.querySelector("#stage:not([hidden]) [data-name]");
  if (!now || now.isSeen) return null;
  now.isSeen = true;
  const all = (role) => [...now.querySelectorAll(`[data-role=${role}]`)];
  const texts = (role) => all(role).map((node) => node.textContent || node.src);
  const name = (notice ?? now).dataset.name;
  const asks = "keys" in now.dataset;
  return {name, asks, items: texts("item"), text: (notice ?? now).innerText};
}"""


class Visitor:
    skips_slow_screen = True  # A busy machine can make any screen slow for a moment.

    def __init__(self, context, address):
        self.context, self.address, self.errors, self.shots = context, address, [], set()
        self.open()

    def open(self):
        self.page = self.context.new_page()
        self.page.on("pageerror", lambda error: self.errors.append(error))
        self.page.on("dialog", lambda dialog: dialog.accept())
        self.page.goto(self.address)

    def wait_for(self, function):
        """Return the first true result of that JavaScript function."""
        return self.page.wait_for_function(function, polling=10, timeout=60_000).json_value()

    def photograph(self, path):
        self.page.screenshot(path=path)

    def type(self, text):
        self.page.keyboard.insert_text(text)

    def next(self):
        """Waits for a screen that has not been seen yet, and returns its name."""
        self.now = self.wait_for(SHOWING)
        name = self.now["name"]
        if (folder := os.environ.get("OPTSEG_SCREENSHOTS")) and name not in self.shots:
            self.shots.add(name)
            test = re.sub(r"\W", "", os.environ["PYTEST_CURRENT_TEST"].split(" ")[0])[-30:]
            self.photograph(Path(folder, f"{test}-{name}.png"))
        assert not self.errors
        if name == "slow_screen" and self.skips_slow_screen:
            self.keys("Space")
            return self.next()
        return self.next() if name in ("waiting", "feedback") else name

    def keys(self, *keys):
        for key in keys:
            self.page.keyboard.press(str(key))

    def until(self, *names):
        """Agrees, and goes on from every page, until one of those screens."""
        while (name := self.next()) not in names:
            if name == "choice":
                self.keys("1" if "1." in self.now["text"] else "Enter")
            elif name == "question":
                self.type("=24")
                self.keys("Enter")
            elif name == "key":
                self.keys(re.search(r"Press (\w+),", self.now["text"])[1].lower())
            else:
                assert name in ("keyboard", "full_screen", "paused", "welcome_back"), self.now
                self.keys("Space")
        return name

    def rate(self, count=None, keys=("3", "Enter"), end="last"):
        """That many trials, or all that are left. Returns each one's items."""
        seen = []
        while len(seen) != count and self.until("trial", end) == "trial":
            seen.append(self.now["items"])
            self.keys(*keys)
        return seen


@pytest.fixture
def visit(browser):
    contexts = []

    def visit(address, phone=False, size=None, first_script=""):
        options = PHONE if phone else LAPTOP
        if size:
            options = options | {"viewport": {"width": size[0], "height": size[1]}}
        contexts.append(browser.new_context(**options))
        if first_script:
            contexts[-1].add_init_script(first_script)
        return Visitor(contexts[-1], address)

    yield visit
    for context in contexts:
        context.close()


@contextmanager
def served(folder, port=0, **options):
    with listening_socket("127.0.0.1", port) as listener:
        address = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        with running_server(ServeSpec.from_values({"folder": folder, **options}), listener):
            yield address


@pytest.fixture
def server():
    return served


@pytest.fixture
def serve():
    with ExitStack() as stack:
        yield lambda folder, **options: stack.enter_context(served(folder, **options))


class Client:
    """What the player does, without a browser."""

    def __init__(self, address, id=""):
        self.address, self.id, self.token = address, id, secrets.token_hex(32)
        self.http = requests.Session()
        self.http.trust_env = False

    def post(self, name, **body):
        headers = {"Optseg-Token": self.token}
        return self.http.post(f"{self.address}api/{name}", json=body, headers=headers)

    def join(self):
        """The count of their trials, or why they are refused."""
        reply = self.post("join", id=self.id).json()
        return reply.get("refused") or reply["script"]["trials"]

    def record(self, trial, *values, **changes):
        answer = {"values": values or [3], "rt": 1.5, "rt_first": 0.5}
        how = {"frame_rate": 60, "browser": "Chrome 1", "time": 2e9}
        return {"trial": trial, "answers": [answer], **how, **changes}

    def answer(self, *trials):
        return self.post("trials", records=[self.record(trial) for trial in trials])

    def complete(self):
        return self.answer(*range(1, self.join() + 1)).json()["done"]


@pytest.fixture
def client():
    return Client


@pytest.fixture
def quick_study(tmp_path, edit, recwarn):
    """A timed study of eight items, with short waits."""

    def quick_study(task="lexical-decision", **options):
        kinds = ["word", "nonword"]
        items = pd.DataFrame({"item": [f"item{n}" for n in range(8)], "lexicality": kinds * 4})
        spare = pd.DataFrame({"item": [f"spare{n}" for n in range(8)], "lexicality": kinds * 4})
        items["condition"] = ["low", "low", "high", "high"] * 2
        if "prime_ms" in options:
            items["prime"], spare["prime"] = list("abcdefgh"), "x"
        usual = {"items": items, "practice": spare, "interval_ms": 50, "fixation_ms": 50, "seed": 1}
        folder = new_study(tmp_path / "timed", task=task, **usual | options)
        return set_study(edit(folder, practice_trials=2, blank_ms=0), participants=4)

    return quick_study


@pytest.fixture
def folder(small_study):
    """A Likert study of 11 trials, for three people."""
    return small_study("likert", participants=3, completion_code='"SECRET"')


@pytest.fixture
def contents():
    """Returns each file of a folder, by its path from there."""

    def contents(folder):
        files = (path for path in folder.rglob("*") if path.is_file())
        return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}

    return contents
