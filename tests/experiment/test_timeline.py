"""Timelines as plain JSON, played with real presses and no window."""

import json
import random

import pytest

from optseg.experiment.design import load_design
from optseg.experiment.runners.controls import Press, Selection
from optseg.experiment.session import session_timeline
from optseg.experiment.study import load_study
from optseg.experiment.task_classes import tasks_of_kind
from optseg.experiment.timeline import Answer, play

KEYS = [*"123456789", "enter", "space", "backspace", "left", "right"]


class Fumbler:
    """Presses at random until a screen ends, and notes all that would be drawn."""

    def __init__(self, consent):
        self.rng, self.consent, self.drawn = random.Random(1), consent, []

    def press(self, screen):
        if "instead" in screen:
            return Press("key", 0, self.consent)
        kind = self.rng.choice(["click", "drag", "key", "text"])
        key = self.rng.choice(KEYS) if kind in ("key", "text") else ""
        return Press(kind, 0, key, self.rng.uniform(-0.6, 0.6), self.rng.uniform(-0.5, 0.2))

    def show(self, screen):
        selection = Selection.for_screen(screen)
        for _ in range(10_000):
            self.drawn.append([selection.appearance_of(element) for element in screen["elements"]])
            selection.apply(press := self.press(screen))
            if selection.confirm(press):
                return Answer(tuple(selection.values), 1, 1)
        raise AssertionError("The screen cannot be answered.")


def played(timeline, consent="1"):
    runner, answers = Fumbler(consent), []
    is_whole = play(timeline, runner, lambda s, a: answers.append((s.get("trial"), a.values)))
    return is_whole, answers, runner.drawn


def first_timeline(folder):
    study = load_study(folder)
    return session_timeline(study, load_design(study)[0].trials(1))


@pytest.mark.parametrize("task", tasks_of_kind("rating"))
def test_a_timeline_survives_json_and_plays_the_same(small_study, task):
    timeline = first_timeline(small_study(task))
    copy = json.loads(json.dumps(timeline, allow_nan=False))
    assert copy == timeline
    is_whole, answers, _ = original = played(timeline)
    assert played(copy) == original and is_whole
    assert [trial for trial, _ in answers if trial] == list(range(1, 12))


def test_the_timeline_itself_ends_when_consent_is_declined(small_study):
    timeline = json.loads(json.dumps(first_timeline(small_study())))
    is_whole, answers, drawn = played(timeline, consent="2")
    assert not is_whole and len(answers) == 2
    assert drawn[-1][0]["text"].startswith("Nothing has been stored")
