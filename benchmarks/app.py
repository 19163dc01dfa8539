"""How soon the list builder's counts follow a drag, in real Chromium.

python benchmarks/app.py [PICTURE.png]

With a file name, it also saves the picture of the builder that the manual shows.
"""

import re
import runpy
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
from common import ROOT, show
from playwright.sync_api import sync_playwright

User = runpy.run_path(str(ROOT / "tests/app/conftest.py"))["User"]
# From the pointer's move to the frame in which the counts differ.
WATCH = """() => {
  const counts = () => [...document.querySelectorAll(".count")].map((n) => n.textContent).join();
  const before = counts();
  window.followed = new Promise((resolve) => addEventListener("pointermove", ({timeStamp}) => {
    const look = () =>
      counts() === before ? requestAnimationFrame(look) : resolve(performance.now() - timeStamp);
    look();
  }, {once: true}));
}"""


@contextmanager
def opened(folder):
    command = [sys.executable, "-m", "optseg", "app", folder, "--no-browser"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, stdout=subprocess.DEVNULL) as app:
        address = re.search(r"http://\S+", app.stderr.readline().decode())[0]
        try:
            with sync_playwright() as driver:
                offline = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
                browser = driver.chromium.launch(
                    executable_path=shutil.which("chromium"), args=offline
                )
                yield User(
                    browser.new_page(viewport={"width": 1366, "height": 768}), address, folder
                )
        finally:
            app.terminate()


def drags(user, feature, matched):
    user.press(feature)
    user.page.get_by_role("heading", name=feature, exact=True).wait_for()
    user.press("Make conditions")
    for name in matched:
        user.field(f"Match {name}").click()
    user.sees(f"Matched on {', '.join(matched)}.")
    user.sees(re.compile("also differ|differs much"))
    chart = user.page.get_by_label(f"The ranges of {feature}")
    box, handle = chart.bounding_box(), chart.locator(".handle").nth(2).bounding_box()
    user.page.mouse.move(handle["x"] + 5, y := handle["y"] + 5)
    user.page.mouse.down()
    waits = []
    for turn in range(40):
        user.page.evaluate(WATCH)
        user.page.mouse.move(handle["x"] + box["width"] * (0.08, 0.16)[turn % 2], y)
        waits.append(user.page.evaluate("window.followed"))
        user.page.wait_for_timeout((50, 500)[turn % 4 == 0])  # the confounds are sought in a pause
    user.page.mouse.up()
    return {
        "median": np.median(waits),
        "95th percentile": np.quantile(waits, 0.95),
        "longest": max(waits),
    }


def main(picture=None):
    rows = []
    with tempfile.TemporaryDirectory() as home, opened(folder := Path(home, "my-project")) as user:
        user.open("lists")
        rows.append(
            {"items": "English"} | drags(user, "valence", ["frequency", "letters", "old20"])
        )
        if picture:
            user.page.wait_for_timeout(2000)
            user.page.evaluate("scrollTo(0, 0)")
            user.page.screenshot(path=picture)
        user.press("Remove the rule on valence")
        for name in ("frequency", "letters", "old20"):
            user.field(f"Match {name}").click()
        user.choose("Language", "Spanish")
        user.sees("(in Spanish)")
        rows.append({"items": "Spanish"} | drags(user, "frequency", ["phonemes"]))
        for count in (10_000, 100_000):
            table = pd.DataFrame(
                np.random.default_rng(0).normal(size=(count, 5)), columns=list("abcde")
            )
            table.round(3).rename("item{}".format).to_csv(
                folder / f"{count}.csv", index_label="item"
            )
            user.open(f"lists?source={count}.csv")
            rows.append({"items": f"a table of {count:,}"} | drags(user, "a", ["b", "c"]))
    show("Ms from a drag to the new counts", rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
