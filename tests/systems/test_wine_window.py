"""PsychoPy's real window under Wine, with keys and clicks from xdotool."""

import subprocess
from pathlib import Path

import pandas as pd
import pytest

from optseg import new_study
from optseg.experiment.design import load_design
from optseg.experiment.screens import option_boxes
from optseg.experiment.storage.responses import read_raters
from optseg.experiment.study import load_study

pytestmark = [pytest.mark.wine, pytest.mark.display]
WIDTH, HEIGHT = 1024, 768
SHOWING = r"^showing (?P<name>\w+) (?P<darkest>\d+) (?P<lightest>\d+)"
RUN_WINDOW = Path(__file__).with_name("run_window.py")


@pytest.fixture
def study(project, recwarn):
    kinds = ["word", "nonword"]
    items = pd.DataFrame({"item": "кошка кушпа café cafu".split(), "lexicality": kinds * 2})
    practice = pd.DataFrame({"item": ["дом", "дюм"], "lexicality": kinds})
    options = {"items": items, "practice": practice, "timeout_ms": 60_000, "item_language": "ru"}
    return new_study(project / "study", task="lexical-decision", seed=1, **options)


def xdotool(wine, *words):
    subprocess.run(["xdotool", *map(str, words)], env=wine.environment, check=True)


def test_the_rows_hold_what_was_clicked_typed_and_pressed(wine, study):
    planned = load_design(load_study(study))[0].rows_of(1)
    keys = planned["expected_key"].tolist()
    keys[-1] = "f" if keys[-1] == "j" else "j"  # one error
    agree = option_boxes(2)[0]
    with wine.python(study, RUN_WINDOW, "study", "run", ".", "--participant", 1) as window:

        def answer(screen, *presses):
            assert window.wait_for(SHOWING)["name"] == screen
            xdotool(wine, *presses)

        answer("choice", "key", "Return")  # a virtual screen has no refresh to follow
        place = round(WIDTH / 2 + agree.x * HEIGHT), round(HEIGHT / 2 - agree.y * HEIGHT)
        answer("choice", "mousemove", *place, "click", 1)
        answer("question", "key", "2", "9", "BackSpace", "4", "Return")
        answer("choice", "key", "3")
        answer("question", "key", *"Frysk", "Return")
        answer("choice", "key", "Return")
        for key in "fj":
            answer("key", "key", key)
        for key in keys:
            while (screen := window.wait_for(SHOWING))["name"] != "timed":
                if screen["name"] == "choice":
                    xdotool(wine, "key", "Return")
            assert int(screen["darkest"]) < 60 and int(screen["lightest"]) > 200  # ink on paper
            xdotool(wine, "key", "q", key)
        answer("choice", "key", "Return")
        window.finish()
    rows = read_raters(study / "data")[0].rows
    assert rows["item"].tolist() == planned["item"].tolist()
    assert rows["key"].tolist() == keys
    assert (rows["correct"] == "1").tolist() == [True] * (len(keys) - 1) + [False]
    assert (rows["rt"].astype(float) > 0).all()
    assert rows[["age", "native_language"]].iloc[-1].tolist() == ["24", "Frysk"]


def test_the_timing_of_the_screen_is_measured(wine, study):
    with wine.optseg(study, "study", "timing", ".", "--trials", 5) as window:
        assert "fixation" in window.finish()
