"""Kill the recording process at random moments, on Linux or a Mac, and count what was lost.

python benchmarks/recording.py [KILLS]

A scripted rater answers as fast as the disk allows. Each answer has a serial number as its time,
and is reported through a pipe when it is given, and again when the next screen appears. After some
kills the CSV file is also deleted or cut short, before the run is resumed.
"""

import os
import random
import signal
import sys
import tempfile
import time
from collections import Counter
from contextlib import nullcontext, redirect_stderr
from pathlib import Path

import pandas as pd
from common import show

import optseg
from optseg.experiment.commands.run import run_with_runner
from optseg.experiment.spec import RunSpec
from optseg.experiment.storage.responses import read_responses
from optseg.experiment.timeline import Answer, Screen


class Rater:
    frame_rate, versions = 60.0, "scripted"

    def __init__(self, pipe: int, serial: int) -> None:
        self.pipe, self.serial = pipe, serial

    def show(self, screen: Screen) -> Answer:
        if "trial" not in screen:
            os.write(self.pipe, b"seen\n")
            slots = screen["response"].get("slots")
            return Answer((slots[0][0]["value"] if slots else "",), 1, 1)
        self.serial += 1
        os.write(self.pipe, f"seen\n{self.serial}\n".encode())
        return Answer((0, 1), self.serial, 1)


def killed_run(study: Path, participant: int, serial: int, delay: float) -> tuple[list[str], bool]:
    """What the rater reported, and whether the kill came before the run's end."""
    inlet, outlet = os.pipe()
    if (child := os.fork()) == 0:
        with redirect_stderr(None):
            spec = RunSpec(folder=study, participant=participant)
            run_with_runner(lambda *_: nullcontext(Rater(outlet, serial)), spec)
        os._exit(0)
    os.close(outlet)
    with os.fdopen(inlet) as pipe:
        if delay >= 0:  # from the first screen; otherwise the kill falls in the start-up
            pipe.readline()
        time.sleep(abs(delay))
        os.kill(child, signal.SIGKILL)
        status = os.waitpid(child, 0)[1]
        assert os.WIFSIGNALED(status) or os.WEXITSTATUS(status) == 0
        return pipe.read().split(), os.WIFSIGNALED(status)


def one_rater(study: Path, rng: random.Random, tally: Counter[str]) -> None:
    stored: list[int] = []
    for serial in range(1000, 10**9, 1000):
        delay = rng.uniform(0, 0.08) if rng.random() < 0.85 else -rng.uniform(0, 0.1)
        events, was_killed = killed_run(study, 1, serial, delay)
        given = [int(event) for event in events if event != "seen"]
        sure = given[: len(given) - (events[-1:] != ["seen"])]
        found = read_responses(study / "data")
        now = [int(float(rt)) for rater in found.raters for rt in rater.rows["rt"]]
        tally["kills"] += was_killed
        tally["answers lost"] += len({*stored, *sure} - set(now))
        tally["answers doubled or out of place"] += now != (stored + given)[: len(now)]
        tally["damaged files"] += len(found.damaged)
        stored = now
        if found.raters and found.raters[0].is_complete:
            break
        # A file that is deleted while no run is open counts as withdrawn.
        is_open = found.raters and found.raters[0].has_open_journal
        if is_open and (path := found.raters[0].path).exists() and rng.random() < 0.2:
            tally["files deleted or cut"] += 1
            path.unlink() if rng.random() < 0.5 else os.truncate(
                path, rng.randrange(1, path.stat().st_size)
            )
    optseg.study_status(study)
    saved = pd.read_csv(next((study / "data").glob("*.csv")))
    tally["trials"] += len(saved)
    tally["finished raters"] += 1
    tally["wrong CSV files at the end"] += list(saved["rt"]) != stored or list(
        saved["trial"]
    ) != list(range(1, 201))


if __name__ == "__main__":
    rng, tally = random.Random(1), Counter[str]()
    while tally["kills"] < int(sys.argv[1] if sys.argv[1:] else 1000):
        with tempfile.TemporaryDirectory() as folder:
            one_rater(
                optseg.set_study(optseg.new_study(folder, seed=1), participants=1), rng, tally
            )
    show("The recording process, killed at random moments", [dict(tally)])
