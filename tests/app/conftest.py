"""The real app in its own process, and a user in real Chromium.

OPTSEG_SCREENSHOTS names a folder for pictures of its screens.
"""

import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

# Without a graphics card, drawing these takes as much time as the work that they stand for.
STILL = """{
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(`.q-spinner, .q-spinner *, .q-linear-progress *::before,
    .q-linear-progress *::after { animation-play-state: paused !important }`);
  document.adoptedStyleSheets.push(sheet);
}"""


class User:
    def __init__(self, page, address, folder):
        self.page, self.address, self.folder = page, address, folder
        self.faults = []
        page.set_default_timeout(240_000)
        page.on("pageerror", lambda error: self.faults.append(error))
        page.on("request", lambda own: self.faults.extend([own.url] * self._is_abroad(own.url)))

    def _is_abroad(self, url):
        return url.startswith("http") and not url.startswith(self.address)

    def open(self, path=""):
        self.page.goto(self.address + path)
        return self.ready()

    def ready(self):
        self.page.wait_for_function("() => window.did_handshake")
        return self

    def reload(self):
        self.page.wait_for_timeout(300)  # for what was typed to arrive
        self.page.reload()
        self.ready()

    def sees(self, text):
        self.page.get_by_text(text).locator("visible=true").first.wait_for()

    def press(self, name, role="button"):
        self.page.get_by_role(role, name=name, exact=True).first.click()

    def follow(self, name, role="link"):
        """Press something that leads to another page."""
        with self.page.expect_navigation():
            self.press(name, role)
        self.ready()

    def field(self, label):
        return self.page.get_by_label(label, exact=True).locator("visible=true").last

    def type(self, label, text):
        self.field(label).fill(str(text))

    def choose(self, label, option):
        self.field(label).click()
        if self.field(label).evaluate("box => box.tagName == 'INPUT' && !box.readOnly"):
            self.page.keyboard.press("Control+a")
            self.page.keyboard.type(option)
        self.press(option, "option")
        self.page.keyboard.press("Escape")
        self.page.locator(".q-menu").wait_for(state="detached")  # or its options are clicked next

    def drop(self, label, path):
        box = self.page.locator(f"input[data-for='{label}']")
        (box.locator("+ input") if path.is_dir() else box).set_input_files(path)

    def error_of(self, label):
        field = self.page.locator(".field", has=self.page.get_by_label(label, exact=True))
        text = field.get_by_role("alert").inner_text()
        assert not re.search(r"--\w|Traceback|`|optseg\.", text)
        return text

    def photograph(self, name):
        if folder := os.environ.get("OPTSEG_SCREENSHOTS"):
            self.page.wait_for_timeout(700)
            self.page.screenshot(path=Path(folder, f"{name}.png"))


@pytest.fixture(scope="module")
def program():
    """What Python runs to start the app. A module may name a script in its place."""
    return ["-m", "optseg"]


@pytest.fixture(scope="module")
def app(tmp_path_factory, program):
    """Its address and its project, which is empty when a module starts."""
    home = tmp_path_factory.mktemp("app")
    folder, log = home / "mijn proëct", home / "log"
    command = [sys.executable, *program, "app", folder]
    command += ["--no-browser"] * (not shutil.which("echo"))
    env = os.environ | {"BROWSER": "echo"}  # which puts the browser's link in the log
    with (
        log.open("w") as out,
        subprocess.Popen(command, stdout=out, stderr=out, env=env) as running,
    ):
        while not (address := re.search(r"http://\S+", log.read_text())):
            with pytest.raises(subprocess.TimeoutExpired):
                running.wait(0.1)
        yield address[0], folder
        running.send_signal(signal.SIGTERM if sys.platform == "win32" else signal.SIGINT)
    assert "Traceback" not in log.read_text(), log.read_text()


@pytest.fixture
def user(browser, app):
    context = browser.new_context(viewport={"width": 1366, "height": 768})
    context.add_init_script(STILL)
    yield (user := User(context.new_page(), *app))
    context.close()
    assert not user.faults
