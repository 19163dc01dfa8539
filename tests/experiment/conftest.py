import re
import shutil
from contextlib import nullcontext
from functools import cache
from types import SimpleNamespace

import pandas as pd
import pytest

from optseg import new_study
from optseg.experiment.commands.run import run_with_runner
from optseg.experiment.spec import RunSpec
from optseg.experiment.timeline import Answer, Stopped

ITEMS = [
    "Annemarije",
    "Zoe\u0308",
    "null",
    "007",
    "=1+1",
    "*star*",
    "Wilhelmina-Françoise van 't Hoff",
    "Ĳsbrand",
]
ITEMS += [f"name{number}" for number in range(8)]


def said(screen, role):
    return [e.get("item") or e["text"] for e in screen["elements"] if e.get("role") == role]


class Person:
    """A scripted person in place of the window. `meddles` says what happens after which trial."""

    frame_rate, versions = 60.0, "scripted"

    def __init__(self, stops_after=None, picks=(), values=(0, 3), meddles=()):
        self.stops_after, self.picks, self.values = stops_after, list(picks), values
        self.texts, self.prompts, self.meddles = [], [], dict(meddles)
        self.screens = []

    def show(self, screen):
        self.screens.append(screen)
        response = screen["response"]
        if response["kind"] == "text":
            return Answer(("007" if "number" in said(screen, "text")[0] else "=Français, 2",), 1, 1)
        self.meddles.pop(len(self.prompts), lambda: None)()
        if "trial" not in screen:
            self.texts += said(screen, "text")
            picked = response["slots"][0][self.picks.pop(0) if self.picks else 0]
            return Answer((picked["value"],), 1, 1)
        if len(self.prompts) == self.stops_after:
            raise Stopped
        items, (question,) = said(screen, "item"), said(screen, "question")
        self.prompts.append(SimpleNamespace(items=items, question=question, screen=screen))
        return Answer(self.values, 1.5, 0.5)


@pytest.fixture
def person():
    return Person


@pytest.fixture
def sit():
    def sit(folder, participant, person=None, **options):
        spec = RunSpec.from_values({"folder": folder, "participant": participant, **options})
        return run_with_runner(lambda *_: nullcontext(person or Person()), spec)

    return sit


@pytest.fixture
def edit():
    def edit(folder, **values):
        text = (folder / "study.toml").read_text("utf-8")
        for name, value in values.items():
            text, found = re.subn(rf"(?m)^(?:# )?{name} = .*$", f"{name} = {value}", text, count=1)
            assert found, name
        (folder / "study.toml").write_text(text, "utf-8")
        return folder

    return edit


@pytest.fixture(scope="session")
def fresh_study(tmp_path_factory):
    """Return a function that makes each kind of rating study once, for tests to copy."""

    @cache
    def fresh_study(task, language):
        items = pd.DataFrame({"item": ITEMS, "item_type": ["odd"] * 8 + ["plain"] * 8})
        folder = tmp_path_factory.mktemp("fresh") / "study"
        return new_study(folder, items=items, task=task, language=language, seed=1)

    return fresh_study


@pytest.fixture
def small_study(tmp_path, edit, fresh_study):
    """Two blocks of 4 attributes x 1 trial and a check, after 1 practice trial: 11 trials."""

    def small_study(task="best-worst", folder="study", language="en", **values):
        shutil.copytree(fresh_study(task, language), tmp_path / folder)
        usual = {"participants": 12, "trials_per_attribute": 1, "practice_trials": 1, "blank_ms": 0}
        return edit(tmp_path / folder, **usual | values)

    return small_study
