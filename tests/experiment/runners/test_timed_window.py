"""Timed tasks in the real window. How exact the times are is measured in benchmarks/timing.py."""

import runpy
import time
from pathlib import Path

import pandas as pd
import pytest

from optseg import new_study
from optseg.experiment.design import load_design
from optseg.experiment.runners.frames import FrameClock
from optseg.experiment.storage.responses import read_raters
from optseg.experiment.study import load_study

WINDOW = runpy.run_path(str(Path(__file__).with_name("test_window.py")))
WORDS = "table chair river stone cloud bread night water".split()
SLOW_DISK = "import os, time; fsync = os.fsync; os.fsync = lambda f: (time.sleep(0.3), fsync(f))\n"


def until_the_keys(lab):
    assert lab.screen() == "choice"  # a virtual display has no refresh to follow
    lab.keys("Return")
    WINDOW["begin"](lab)
    assert lab.screen() == "choice"
    lab.keys("Return")
    for key in "fj":
        assert lab.screen() == "key"
        lab.keys(key)


@pytest.mark.display
def test_masked_priming_with_the_shortest_presses_and_a_slow_disk(tmp_path):
    items = pd.DataFrame(
        {"target": WORDS, "prime": WORDS[::-1], "lexicality": ["word", "nonword"] * 4}
    )
    spare = pd.DataFrame({"target": ["ab", "cd"], "prime": "xy", "lexicality": ["word", "nonword"]})
    options = {"prime_ms": 100, "mask_ms": 200, "interval_ms": 100, "related_apart": 0, "seed": 1}
    folder = new_study(
        tmp_path / "s", task="lexical-decision", items=items, practice=spare, **options
    )
    planned = load_design(load_study(folder))[0].rows_of(1)
    with WINDOW["opened"]((1024, 768), tmp_path) as lab:
        lab.start("study", "run", folder, "--participant", 1, first=SLOW_DISK)
        until_the_keys(lab)
        for trial in planned.itertuples():
            if trial.trial in ("1", "2"):  # before the practice, and before the real trials
                assert lab.screen() == "choice"
                lab.keys("Return")
            assert lab.screen() == "timed"
            if trial.trial != "6":
                time.sleep(0.1)
                lab.keys("q", trial.expected_key)
            if trial.trial in ("1", "6"):
                assert lab.screen() == "feedback"
        assert lab.screen() == "choice"
        lab.keys("Return")
        assert lab.screen() is None
    rows = read_raters(folder / "data")[0].rows.set_index("trial")
    assert rows.loc["6", ["key", "rt", "correct"]].tolist() == ["", "", "0"]
    answered = rows.drop("6")
    assert (
        set(answered["correct"]) == {"1"} and answered["rt"].astype(float).between(0.1, 2.5).all()
    )
    # The disk took longer than the interval, and only the interval grew.
    shown = rows[["interval_ms", "mask_ms", "prime_ms"]].astype(float).median()
    assert shown["interval_ms"] > 300 and shown["mask_ms"] < 300 and 60 < shown["prime_ms"] < 200


@pytest.mark.display
def test_recognition_of_pictures(tmp_path, photos):
    folder = new_study(
        tmp_path / "s",
        task="recognition",
        items=photos,
        study_ms=100,
        delay_ms=200,
        fixation_ms=0,
        interval_ms=50,
        seed=1,
    )
    with WINDOW["opened"]((1024, 768), tmp_path) as lab:
        lab.start("study", "run", folder, "--pilot")
        until_the_keys(lab)
        seen = []
        while (name := lab.screen()) is not None:
            if name == "choice":
                lab.keys("Return")
            elif name == "confidence" or (name == "timed" and "feedback" in seen):
                time.sleep(0.05)
                lab.keys("2" if name == "confidence" else "j")
            seen.append(name)
    rows = read_raters(folder / "pilot", "pilot")[0].rows
    studied = (rows["expected"] == "old").sum()
    assert rows["trial_type"].tolist() == ["study"] * studied + ["main"] * 6
    assert rows[["response", "confidence"]][studied:].drop_duplicates().to_numpy().tolist() == [
        ["old", "2"]
    ]


class Screen:
    """A screen of 75 Hz on a made-up clock, whose flips wait for its refresh."""

    def __init__(self, monkeypatch, waits=True):
        self.now, self.waits, self.flips = 100.0, waits, 0
        monkeypatch.setattr(time, "perf_counter", lambda: self.now)
        monkeypatch.setattr(time, "sleep", self.pass_time)

    def pass_time(self, seconds):
        self.now += seconds

    def flip(self):
        self.flips += 1
        self.now = (int(self.now * 75 + 1e-6) + 1) / 75 if self.waits else self.now + 0.004


def test_durations_are_whole_frames_of_the_measured_rate(monkeypatch):
    screen = Screen(monkeypatch)
    frames = FrameClock(screen.flip)
    assert (frames.rate, frames.is_synchronised) == (75, True)
    for stalls, dropped in [([], 0), ([0.02], 1)]:
        onset, frames.n_dropped = frames.flip(), 0
        frames.hold(lambda own=stalls: screen.pass_time(own.pop() if own else 0), onset, 50)
        assert frames.flip() - onset == pytest.approx(4 / 75) and frames.n_dropped == dropped


def test_flips_that_wait_for_nothing_are_found_out_and_paced(monkeypatch):
    frames = FrameClock(Screen(monkeypatch, waits=False).flip)
    frames.hold(lambda: None, onset := frames.flip(), 50)
    assert not frames.is_synchronised and frames.flip() - onset == pytest.approx(0.05)
