"""The real PsychoPy window on a private Xvfb display, driven by xdotool.

OPTSEG_KILLS sets the number of kills, and OPTSEG_SCREENSHOTS a folder for pictures of each screen.
"""

import os
import random
import select
import shutil
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from PIL import Image, ImageChops, ImageGrab, ImageOps

from optseg import new_study, set_study
from optseg.experiment.design import load_design
from optseg.experiment.runners.text_images import draw_text
from optseg.experiment.screens import NEXT_BUTTON_BOX, option_boxes, scale_box
from optseg.experiment.storage.responses import read_raters
from optseg.experiment.study import load_study
from optseg.experiment.tasks.best_worst import choice_box, item_box
from optseg.experiment.tasks.likert import point_box
from optseg.experiment.timeline import Box

pytestmark = pytest.mark.display
LOGGED = (
    "import logging, runpy, sys; log = logging.getLogger('optseg.window'); log.setLevel(10)\n"
    "log.addHandler(logging.StreamHandler(sys.stdout)); log.propagate = False\n"
    "from optseg.cli import main\n"
    "runpy.run_path(sys.argv[1], run_name='__main__') if len(sys.argv) == 2 else main()"
)

# On a Retina screen, PsychoPy sets useRetina and counts win.size in pixels, while pyglet gives the
# window's size and the mouse's place in points, which are two pixels each.
RETINA = """
from psychopy import visual

class InPoints:
    def __init__(self, handle):
        self.handle, self.width, self.height = handle, handle.width // 2, handle.height // 2

    def __getattr__(self, name):
        return getattr(self.handle, name)

    def push_handlers(self, **handlers):
        for name in [name for name in handlers if "mouse" in name]:
            handlers[name] = lambda x, y, *rest, own=handlers[name]: own(x // 2, y // 2, *rest)
        self.handle.push_handlers(**handlers)

def as_on_a_mac(win, *arguments, usual=visual.Window.__init__, **options):
    usual(win, *arguments, **options)
    win.useRetina, win.clientSize = True, win.clientSize // 2
    win.winHandle = InPoints(win.winHandle)

visual.Window.__init__ = as_on_a_mac
"""


class Lab:
    def __init__(self, display, size, home):
        self.size, self.shots = size, 0
        self.env = os.environ | {"DISPLAY": display, "HOME": str(home), "LANG": "C.UTF-8"}
        self.app = None

    def start(self, *arguments, first=""):
        command = [sys.executable, "-u", "-c", first + LOGGED, *map(str, arguments)]
        self.app = subprocess.Popen(command, env=self.env, stdout=subprocess.PIPE, bufsize=0)

    def screen(self):
        """Waits for the next screen, and returns its kind; or None if the program has ended."""
        while select.select([self.app.stdout], [], [], 90)[0]:
            line = self.app.stdout.readline().decode()
            if not line or line.startswith("showing"):
                self.photograph()
                return line.split()[1] if line else None
        raise TimeoutError

    def photograph(self):
        if folder := os.environ.get("OPTSEG_SCREENSHOTS"):
            self.shots += 1
            test = os.environ["PYTEST_CURRENT_TEST"].split("[")[-1].split("]")[0][-30:]
            self.grab().save(Path(folder, f"{test}-{self.shots:02}.png"))

    def grab(self):
        return ImageGrab.grab(xdisplay=self.env["DISPLAY"])

    def shows(self, text, box, size, paper, **style):
        """Whether the box holds that text's lettering and nothing else, pixel for pixel."""
        across, down = self.size
        width, height = round(box.width * down), round(box.height * down)
        left = round(across / 2 + (box.x - box.width / 2) * down)
        top = round((0.5 - box.y - box.height / 2) * down)
        lettering = draw_text(text, "Arial", size * down, width, height, **style)
        wanted = Image.new("RGB", (width, height), paper)
        wanted.paste("#1c1c1c", (lettering.left, lettering.top), lettering.ink)
        for _ in range(50):  # typed keys take a moment to arrive
            shown = self.grab().crop((left, top, left + width, top + height))
            inside = ImageOps.crop(ImageChops.difference(shown, wanted), 3)  # the box's own edge
            if inside.convert("L").getextrema()[1] <= 2:
                return True
            time.sleep(0.1)
        return False

    def do(self, *words):
        subprocess.run(["xdotool", *map(str, words)], env=self.env, check=True)

    def click(self, x, y, *_, times=1):
        """Down and up with no time between them."""
        width, height = self.size
        place = round(width / 2 + x * height), round(height / 2 - y * height)
        self.do("mousemove", *place, *["mousedown", 1, "mouseup", 1] * times)

    def keys(self, *keys):
        self.do("key", "--delay", 0, *keys)


@contextmanager
def opened(size, home):
    # The server picks a free display number, and reports it when it is ready.
    command = [
        "Xvfb",
        "-displayfd",
        "1",
        "-nolisten",
        "tcp",
        "-noreset",
        "-screen",
        "0",
        "{}x{}x24".format(*size),
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        lab = Lab(":" + server.stdout.readline().decode().strip(), size, home)
        try:
            yield lab
        finally:
            if lab.app is not None:
                lab.app.kill()
                lab.app.communicate()
            server.terminate()


def begin(lab):
    """From the consent form to the instructions."""
    assert lab.screen() == "choice"
    lab.click(*option_boxes(2)[0])
    assert lab.screen() == "question"
    lab.keys("2", "9", "BackSpace", "4", "Return")
    assert lab.screen() == "choice"
    lab.keys("3")
    assert lab.screen() == "question"
    lab.keys("F", "r", "y", "s", "k")
    lab.click(*NEXT_BUTTON_BOX)


def answer(lab, task, rng, pictures=False):
    """Gives a random answer by mouse or by keyboard, and returns it."""
    by_mouse = rng.random() < 0.5
    lab.click(*NEXT_BUTTON_BOX)  # does nothing yet: there is no answer, and no starting marker
    if task == "best-worst":
        given = rng.sample(range(4), 2)
        clicks, keys = (
            [choice_box(*pair, pictures) for pair in enumerate(given)],
            [n + 1 for n in given],
        )
    elif task == "likert":
        given = [rng.randint(1, 7)]
        clicks, keys = [point_box(given[0], 7, pictures)], given
    else:
        given = [rng.randint(0, 100) if by_mouse else 51]
        clicks, keys = (
            [((given[0] / 100 - 0.5) * scale_box().width, scale_box(pictures).y)],
            [5, "Right"],
        )
    if by_mouse:
        for place in clicks:
            lab.click(*place)
    else:
        lab.keys(*keys)
    return given, (lambda: lab.click(*NEXT_BUTTON_BOX, times=2)) if by_mouse else (
        lambda: lab.keys("Return")
    )


def saved_answers(folder, task):
    (rater,) = read_raters(folder / "data")
    rows = rater.rows
    assert list(rows["trial"]) == [str(n + 1) for n in range(len(rows))]
    if task != "best-worst":
        return [[int(rating)] for rating in rows["rating"]]
    options = rows.filter(like="option").to_numpy().tolist()
    return [
        [own.index(b), own.index(w)]
        for own, b, w in zip(options, rows["best"], rows["worst"], strict=True)
    ]


@pytest.mark.parametrize("size", [(1024, 768), (1920, 1080)], ids=["small", "large"])
@pytest.mark.parametrize("task", ["best-worst", "slider", "likert"])
def test_the_file_holds_exactly_what_was_clicked(small_study, tmp_path, task, size):
    folder, rng, given = (
        small_study(task, language="en" if size[0] == 1024 else "nl"),
        random.Random(1),
        [],
    )
    with opened(size, tmp_path) as lab:
        lab.start("study", "run", folder, "--participant", "7")
        begin(lab)
        while kind := lab.screen():
            if kind == "trial":
                assert len(read_raters(folder / "data")[0].rows) == len(given) if given else True
                values, confirm = answer(lab, task, rng)
                given.append(values)
                confirm()
            else:
                lab.click(*NEXT_BUTTON_BOX, times=2)  # a double click must not skip the next screen
        assert lab.app.wait() == 0
    assert saved_answers(folder, task) == given and len(given) == 11
    rows = read_raters(folder / "data")[0].rows
    assert rows[["age", "gender", "native_language"]].iloc[-1].tolist()[::2] == ["24", "Frysk"]
    assert (rows["rt_first"].astype(float) > 0.1).all() and float(rows["frame_rate"][0]) > 0
    assert (rows["rt_first"].astype(float) <= rows["rt"].astype(float)).all()


@pytest.mark.parametrize("task", ["best-worst", "slider"])
def test_each_picture_is_shown_upright_in_its_own_place(tmp_path, edit, task):
    (tmp_path / "p").mkdir()
    colours = {f"{n}.png": (30 * n, 255 - 30 * n, 90) for n in range(6)}
    for name, colour in colours.items():
        picture = Image.new("RGBA", (60, 60), colour)
        picture.paste((0, 0, 0, 0), (0, 0, 20, 60))  # once it is turned, its top is transparent
        (exif := Image.Exif())[274] = 6
        picture.save(tmp_path / "p" / name, exif=exif)
    folder = new_study(tmp_path / "study", items=tmp_path / "p", task=task, seed=1)
    shutil.rmtree(tmp_path / "p")
    trials = load_design(load_study(edit(folder, trials_per_attribute=1, blank_ms=0)))[0].trials(1)
    given, rng = [], random.Random(3)
    with opened((1024, 768), tmp_path) as lab:
        lab.start("study", "run", folder, "--participant", "1")
        begin(lab)
        while kind := lab.screen():
            if kind != "trial":
                lab.keys("space")
                continue
            shot = lab.grab()
            for place, item in enumerate(trials[len(given)].items):
                x, y = item_box(place, True)[:2] if task == "best-worst" else (0, 0.045)
                low, high = (
                    shot.getpixel((512 + 768 * x, 384 - 768 * (y + d))) for d in (-0.1, 0.1)
                )
                assert (low, high) == (colours.get(item, high), (250, 250, 250))
            values, confirm = answer(lab, task, rng, pictures=True)
            given.append(values)
            confirm()
    assert saved_answers(folder, task) == given and len(given) == 5


@pytest.mark.parametrize("task", ["best-worst", "slider"])
def test_a_retina_screen_shows_the_same_pixels_and_takes_the_same_clicks(tmp_path, edit, task):
    (tmp_path / "p").mkdir()
    for n in range(4):
        Image.effect_noise((301, 203), 40 + n).save(tmp_path / "p" / f"{n}.png")
    folder = new_study(tmp_path / "plain", items=tmp_path / "p", task=task, seed=1)
    form = "\n\n".join(["A long form, which must be made smaller to fit. " * 6] * 7)
    (tmp_path / "form.txt").write_text(form, "utf-8")
    set_study(edit(folder, trials_per_attribute=1, blank_ms=0), consent=tmp_path / "form.txt")
    shutil.copytree(folder, tmp_path / "retina")
    shots = {"plain": [], "retina": []}
    for name, first in {"plain": "", "retina": RETINA}.items():
        given, rng = [], random.Random(3)
        with opened((1440, 900), tmp_path) as lab:
            lab.start("study", "run", tmp_path / name, "--participant", "1", first=first)
            while kind := lab.screen():
                shots[name].append(lab.grab().tobytes())
                if kind == "trial":
                    values, confirm = answer(lab, task, rng, pictures=True)
                    given.append(values)
                    confirm()
                elif len(shots[name]) in (1, 3):  # consent and gender
                    lab.click(*option_boxes(2)[0])
                else:
                    lab.click(*NEXT_BUTTON_BOX)
        assert saved_answers(tmp_path / name, task) == given and len(given) == 5
    assert all(a == b for a, b in zip(shots["plain"], shots["retina"], strict=True))


def test_other_scripts_reach_the_screen_and_the_file_unchanged(tmp_path, edit):
    items = ["שָׁלוֹם", "السَّلَامُ 12", "क्षत्रिय", "ผู้ใหญ่", "Ẹ́kọ́", "t͡ʃɛ̃́", "x", "y"]
    (tmp_path / "items.csv").write_text("\n".join(["item", *items]), "utf-8")
    form = "המחקר נמשך כ-25 דקות (כולל הפסקה), בתוכנת PsychoPy. " * 5 + "\n\nهل توافق؟"
    (tmp_path / "form.txt").write_text(form, "utf-8")
    folder = new_study(tmp_path / "study", items=tmp_path / "items.csv", seed=1)
    edit(folder, trials_per_attribute=2, practice_trials=0, blank_ms=0)
    set_study(folder, consent=tmp_path / "form.txt")
    trials, seen = iter(load_design(load_study(folder))[0].trials(1)), set()
    with opened((1365, 767), tmp_path) as lab:  # odd, so that the centre is within a pixel
        lab.start("study", "run", folder, "--participant", "1")
        assert lab.screen() == "choice"
        bottom = option_boxes(2)[0].y + 0.07
        body = Box(0, (0.46 + bottom) / 2, 1.1, 0.46 - bottom)
        assert lab.shows(form, body, 0.036, "#fafafa", centred=False)
        for key in ("1", "Return", "1"):
            lab.keys(key)
            lab.screen()
        lab.do("type", "--delay", 300, "עברית 2")
        assert lab.shows("עברית 2|", Box(0, -0.05, 0.8, 0.08), 0.036, "#ffffff")
        lab.keys("Return")
        while kind := lab.screen():
            if kind == "trial":
                for place, item in enumerate(next(trials).items):
                    assert lab.shows(item, item_box(place), 0.05, "#ededed"), item
                    seen.add(item)
                lab.keys("1", "2")
            lab.keys("Return")
    assert seen >= set(items)
    assert read_raters(folder / "data")[0].rows["native_language"][0] == "עברית 2"


def test_run_py_asks_for_the_number_and_escape_stops(small_study, tmp_path):
    folder = small_study()
    with opened((1024, 768), tmp_path) as lab:
        lab.start(folder / "run.py")
        assert lab.screen() == "question"
        subprocess.run(["setxkbmap", "cz"], env=lab.env, check=True)
        lab.keys("19", "41", "12", "Return")  # the codes of the keys 0, F and 3, which type éfš
        subprocess.run(["setxkbmap", "us"], env=lab.env, check=True)
        begin(lab)
        while lab.screen() != "trial":
            lab.keys("space")
        lab.keys("1", "2")
        lab.do("keydown", "Return")  # and held, for longer than the keyboard's repeat delay
        assert lab.screen() == "choice"
        assert not select.select([lab.app.stdout], [], [], 1.5)[0]
        lab.do("keyup", "Return")
        lab.keys("Escape")
        assert b"Stopped after 1 of 11" in lab.app.stdout.read()
    assert read_raters(folder / "data")[0].participant == 3


def test_no_answer_is_lost_or_doubled_by_a_kill(small_study, tmp_path):
    kills = int(os.environ.get("OPTSEG_KILLS", 3))
    folder, rng, given = (
        small_study(trials_per_attribute=2, practice_trials=5 * kills),
        random.Random(2),
        [],
    )
    total = len(load_design(load_study(folder))[0].trials(1))
    with opened((1024, 768), tmp_path) as lab:
        for turn in range(kills + 1):
            lab.start("study", "run", folder, "--participant", "1")
            if turn == 0:
                begin(lab)
            else:
                assert lab.screen() == "choice"
                lab.keys("1")  # the same person
            sure, timer = len(given), threading.Timer(rng.uniform(0, 0.8), lab.app.kill)
            while kind := lab.screen():
                sure = len(given)  # a new screen means that all before it is on the disk
                if kind != "trial":
                    lab.keys("space")
                    continue
                if given and turn < kills and timer.ident is None:
                    timer.start()
                values, confirm = answer(lab, "best-worst", rng)
                given.append(values)
                confirm()
            assert lab.app.wait() == (-9 if turn < kills else 0)
            saved = saved_answers(folder, "best-worst")
            assert len(saved) >= sure and saved == given[: len(saved)]
            given = saved
    assert len(given) == total
