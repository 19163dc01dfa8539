"""The Builder export with other scripts, other keyboards and a slow screen."""

import runpy
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from optseg import OptsegError, analyse, new_study
from optseg.experiment.export.embedded import rename_keys
from optseg.experiment.export.moved_keys import key_finding_flow
from optseg.experiment.export.text_pictures import TextPictures, needs_pictures
from optseg.experiment.runners.text_images import draw_text
from optseg.experiment.tasks.categorisation import TASK
from optseg.experiment.timed.screens import LINE, SIZE
from optseg.experiment.timeline import Box

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")  # a new study's remarks
HERE = Path(__file__).parent
BUILDER = runpy.run_path(str(HERE / "test_builder.py"))
exported, planned, press, stored, tap = (
    BUILDER[name] for name in ("exported", "planned", "press", "stored", "tap")
)
WORDS = ["שָׁלוֹם", "مرحبا", "किताब", "น้ำใจ"]
F, J, US_Q, US_SEMICOLON, ONE = 41, 44, 24, 47, 10  # X11's key codes
WATCHED = "import runpy, sys; sys.argv.pop(0); runpy.run_path(sys.argv[0], run_name='__main__')"
WITHOUT_PSYCHTOOLBOX = "import sys; sys.modules['psychtoolbox'] = None\n"


def study_of(tmp_path, words, **options):
    items = pd.DataFrame({"word": words, "category": ["cat", "dog"] * (len(words) // 2)})
    options |= {"seed": 1, "interval_ms": 50, "fixation_ms": 50, "timeout_ms": 60_000}
    return new_study(tmp_path / "s", task="categorisation", items=items, **options)


@contextmanager
def running(folder, layout="us", rate=100, first=""):
    with BUILDER["WINDOW"]["opened"]((1024, 768), folder.parent) as lab:
        subprocess.run(["setxkbmap", layout], env=lab.env, check=True)
        arguments = [HERE / "watched.py", folder / "experiment.psyexp", 1, rate]
        command = [sys.executable, "-u", "-c", first + WATCHED, *map(str, arguments)]
        lab.app = subprocess.Popen(command, env=lab.env, stdout=subprocess.PIPE, bufsize=0)
        yield lab
        assert lab.screen() is None and lab.app.wait(30) == 0


def ink_in(lab, box):
    """Return how dark each pixel of that box of the screen is."""
    across, down = lab.size
    left, top = across / 2 + (box.x - box.width / 2) * down, (0.5 - box.y - box.height / 2) * down
    sides = left, top, left + box.width * down, top + box.height * down
    grey = np.asarray(lab.grab().crop(tuple(map(round, sides))).convert("L"), float)
    return grey.max() - grey


def likeness(ink, word):
    """Return the correlation of some ink with the word as optseg's own window would draw it."""
    lettering = draw_text(word, "Arial", SIZE * 768, *ink.shape[::-1])
    wanted = Image.new("L", ink.shape[::-1])
    wanted.paste(lettering.ink, (lettering.left, lettering.top))
    shifts = [(down, across) for down in (-1, 0, 1) for across in (-1, 0, 1)]
    shifted = (np.roll(np.asarray(wanted), shift, (0, 1)).ravel() for shift in shifts)
    return max(np.corrcoef(ink.ravel(), pixels)[0, 1] for pixels in shifted)


@pytest.mark.parametrize("text", ["Zoë’s café", "Ελλάδα", "ёжик", "łódź", "←", "e\u0301"])
def test_european_letters_stay_text_that_can_be_edited(text):
    assert not needs_pictures(text, "Arial") and not needs_pictures(text, "Courier New")


@pytest.mark.parametrize("text", [*WORDS, "中文", "한국어", "tiếng", "ʃɪp", "ẹ́", "ქართ"])
def test_other_letters_become_pictures(text):
    assert needs_pictures(text, "Arial")


@pytest.mark.slow
def test_a_font_of_ones_own_must_be_known_to_have_the_letters():
    assert not needs_pictures("ёжик", "DejaVu Sans") and not needs_pictures("cat", "No Such Font")
    assert needs_pictures("ёжик", "No Such Font")


@pytest.mark.slow
def test_pictures_share_a_baseline_and_an_empty_text_has_one_too(tmp_path):
    pictures, feet = TextPictures(tmp_path, "DejaVu Sans"), set()
    for words in ("x", "H", "É"):
        image = Image.open(tmp_path / pictures.write(words, LINE, SIZE, "black").file)
        feet.add(image.getbbox()[3] - image.height / 2)
    assert len(feet) == 1
    assert Image.open(tmp_path / pictures.write("", LINE, SIZE, "black").file).getbbox() is None


@pytest.mark.slow
def test_a_character_that_no_font_has_is_refused_by_name(tmp_path):
    study = study_of(tmp_path, ["ab", "cd", "ef", "g\U0010fffd"])
    with pytest.raises(OptsegError, match=r"U\+10FFFD"):
        exported(study)
    assert not (tmp_path / "builder").exists()


@pytest.mark.display
def test_scripts_are_shown_as_in_optsegs_window_and_answered_on_a_russian_keyboard(tmp_path):
    study = study_of(tmp_path, WORDS, practice=pd.DataFrame({"word": ["אב"], "category": "cat"}))
    texts = {"consent": "מחקר על מילים. " * 20, "right": "נכון"}
    questions = [{"name": "language", "text": "מה שפת האם שלך?"}]
    with pytest.warns(UserWarning, match="pictures"):
        out = exported(study, texts, questions=questions, practice_trials=1)
    trials, codes = planned(study, 1), {"f": F, "j": J}
    with running(out, "ru", first=WITHOUT_PSYCHTOOLBOX) as lab:
        press(lab, "setup", "space")
        assert lab.screen() == "consent" and ink_in(lab, Box(0, 0.11, 1.1, 0.7)).max() > 150
        tap(lab, ONE)
        assert lab.screen() == "question_1"
        subprocess.run(["setxkbmap", "il"], env=lab.env, check=True)
        tap(lab, F, J, J, "BackSpace", ONE, "Return")
        subprocess.run(["setxkbmap", "ru"], env=lab.env, check=True)
        press(lab, "instructions", "space", F, J)
        for trial in trials.itertuples():
            while (name := lab.screen()) != "trial_screen":
                assert name in ("break_screen", "instructions", "feedback")
                if name != "feedback":
                    tap(lab, "space")
            ink = ink_in(lab, LINE)
            assert likeness(ink, trial.item) > 0.85
            assert all(likeness(ink, other) < 0.7 for other in WORDS if other != trial.item)
            time.sleep(0.2)  # or `analyse` may leave the answer out as too fast
            tap(lab, codes[trial.expected_key])
        press(lab, "debriefing", "space")
    assert set(stored(out)["correct"]) == {"1"} and set(stored(out)["language"]) == {"כח1"}
    assert sorted(analyse(out / "data").trials["item"]) == sorted(WORDS)


@pytest.mark.display
def test_a_french_a_and_m_are_found_and_then_count_as_themselves(tmp_path):
    if not BUILDER["has_psychtoolbox"]():
        pytest.skip("needs libjack, for Psychtoolbox")
    study = study_of(tmp_path, ["←", "→", "←←", "→→"], keys=["a", "m"])
    out, trials = exported(study), planned(study, 1)
    with running(out, "fr") as lab:
        press(lab, "find_key", US_Q, US_SEMICOLON)
        press(lab, "consent", ONE)
        press(lab, "instructions", "space", US_Q, US_SEMICOLON)
        for key in trials["expected_key"]:
            assert lab.screen() == "trial_screen"
            assert ink_in(lab, LINE).max() > 150  # Linux's own stand-in may lack the arrows
            tap(lab, 38, 58)  # the places of a US keyboard's A and M do not answer
            tap(lab, {"a": US_Q, "m": US_SEMICOLON}[key])
        press(lab, "debriefing", "space")
    assert stored(out)["key"].tolist() == trials["expected_key"].tolist()


@pytest.mark.parametrize("count", range(2, 10))
def test_the_usual_keys_have_one_place_on_all_keyboards(count):
    keys = TASK.model_construct().keys_for([str(answer) for answer in range(count)], 0)
    assert key_finding_flow(keys) == [] and key_finding_flow([*keys, "z"]) != []


def test_a_name_belongs_to_one_key_after_the_renaming():
    names = {1: "y", 2: "z", 3: "m", 4: "semicolon", 5: "f"}
    rename_keys(names, {"y": "z", "z": "y", "semicolon": "m"})
    assert names == {1: "z", 2: "y", 3: "unknown", 4: "m", 5: "f"}


@pytest.mark.display
def test_it_does_not_start_on_a_slow_screen(tmp_path):
    out = exported(study_of(tmp_path, ["ab", "cd", "ef", "gh"]))
    with running(out, rate=30) as lab:
        press(lab, "setup", "space")
    assert "30 frames" in (out / "frames.jsonl").read_text() and not list(out.glob("data/*"))
