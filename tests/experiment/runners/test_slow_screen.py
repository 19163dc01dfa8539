"""A timed task in the window waits for a screen of at least 50 Hz."""

import runpy
from contextlib import nullcontext
from pathlib import Path

import pandas as pd
import pytest

from optseg import new_study, run_study
from optseg.experiment.commands import run
from optseg.experiment.editable_texts import texts_by_name
from optseg.experiment.study import load_study
from optseg.experiment.timeline import Answer, Stopped

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")  # a new study's remarks
WINDOW = runpy.run_path(str(Path(__file__).with_name("test_window.py")))
# A virtual display has no refresh, so the real window is told what it has measured.
SLOW_AT_FIRST = """
from optseg.experiment.runners.frames import FrameClock

def measure(frames, flip, usual=FrameClock.__init__, rates=[30.0, 30.0, 30.0, 100.0]):
    usual(frames, flip)
    frames.rate, frames.is_synchronised = rates.pop(0), True

FrameClock.__init__ = measure
"""


class ScriptedWindow:
    """It measures the given rates in turn. Its user goes on so many times, and then stops."""

    is_synchronised, versions = True, "scripted"

    def __init__(self, rates, goes_on):
        self.rates, self.goes_on, self.texts = list(rates), goes_on, []
        self.measure_rate()

    def measure_rate(self):
        self.frame_rate = self.rates.pop(0)

    def show(self, screen):
        self.texts.append(screen["elements"][0]["text"])
        if len(self.texts) > self.goes_on:
            raise Stopped
        return Answer((0,), 1, 1)


@pytest.fixture(scope="module")
def timed(tmp_path_factory):
    items = pd.DataFrame({"word": list("abcdefgh"), "category": ["cat", "dog"] * 4})
    folder = tmp_path_factory.mktemp("slow") / "study"
    return new_study(folder, task="categorisation", items=items, seed=1)


def requests_for_a_change(folder, window, monkeypatch):
    monkeypatch.setattr(run, "open_window", lambda *_: nullcontext(window))
    run_study(folder, participant=1)
    request = texts_by_name(load_study(folder))["online.slow_screen"]
    return [text for text in window.texts if request in text]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rates", "named"),
    [([60], []), ([49.8], []), ([30, 60], []), ([30, 30, 48, 60], ["30", "48"])],
)
def test_it_asks_until_the_screen_is_fast_enough(timed, monkeypatch, rates, named):
    window = ScriptedWindow(rates, goes_on=len(named))
    asked = requests_for_a_change(timed, window, monkeypatch)
    assert [rate in text for rate, text in zip(named, asked, strict=True)] == [True] * len(named)
    assert len(window.texts) == len(named) + 1 and not window.rates


@pytest.mark.slow
def test_stopping_stores_nothing_and_leaves_the_number_free(timed, monkeypatch):
    for _ in range(2):
        window = ScriptedWindow([30, 30], goes_on=0)
        assert len(requests_for_a_change(timed, window, monkeypatch)) == 1
    assert not list(timed.glob("data/participant-*.csv"))


@pytest.mark.slow
def test_a_rating_study_runs_on_a_slow_screen(small_study, monkeypatch):
    window = ScriptedWindow([30], goes_on=0)
    assert not requests_for_a_change(small_study(), window, monkeypatch) and window.texts


@pytest.mark.display
def test_the_real_window_measures_again_after_the_space_bar(timed, tmp_path):
    with WINDOW["opened"]((1024, 768), tmp_path) as lab:
        lab.start("study", "run", timed, "--participant", 2, first=SLOW_AT_FIRST)
        for _ in range(2):
            assert lab.screen() == "choice"
            lab.keys("space")
        WINDOW["begin"](lab)  # from the consent form, with no warning about the timing
        assert lab.screen() == "choice"
        lab.keys("Escape")
        assert lab.screen() is None and lab.app.wait(30) == 0
