"""The parts from which a timed task builds its screens."""

from dataclasses import dataclass
from typing import Any

from optseg.experiment.screens import page_screens
from optseg.experiment.timed.settings import TimedSettings
from optseg.experiment.timed.trial import Case, TimedTrial
from optseg.experiment.timeline import (
    ACCENT_COLOUR,
    TEXT_COLOUR,
    Box,
    Element,
    Screen,
    make_element,
    text_element,
)
from optseg.languages import language_pack

Stage = dict[str, Any]
LINE, PICTURE, MESSAGE = Box(0, 0, 1.2, 0.3), Box(0, 0.03, 0.9, 0.6), Box(0, 0, 1.1, 0.6)
SIZE, QUIET, WRONG, FEEDBACK_MS = 0.05, "#666666", "#b3410e", 800
_KEY_NAMES = {"left": "←", "right": "→"}


@dataclass(frozen=True)
class Stand:
    """What a task builds its screens from."""

    settings: TimedSettings
    pictures: frozenset[str]
    # These are the task's settings of the same names.
    case: Case
    shows_keys: bool
    timeout_ms: int
    interval_ms: int
    target_ms: int

    def cased(self, word: str, case: Case) -> str:
        language = language_pack(self.settings.language)
        return {"upper": language.upper, "lower": language.lower}.get(case, str)(word)

    def item(self, trial: TimedTrial) -> Element:
        if (item := trial.cells["item"]) in self.pictures:
            return make_element("picture", PICTURE, item=item, role="item")
        return text_element(self.cased(item, self.case), LINE, SIZE, role="item")

    def stage(self, name: str, ms: int, words: str) -> Stage:
        return {"name": name, "ms": ms, "elements": [text_element(words, LINE, SIZE)] * bool(words)}

    def pages(self, words: str) -> list[Screen]:
        return page_screens(self.settings, words)

    def label(self, answer: str) -> str:
        return self.settings.texts.labels.get(answer, answer)

    def hints(self, keys: dict[str, str]) -> list[Element]:
        width = min(0.45, 1.2 / len(keys))
        return [
            text_element(
                f"{key_name(key)}\n{self.label(answer)}",
                Box((at - (len(keys) - 1) / 2) * width, -0.38, width - 0.01, 0.13),
                0.028,
                QUIET,
            )
            for at, (key, answer) in enumerate(keys.items())
        ]

    def timed(
        self, elements: list[Element], keys: dict[str, str], timeout_ms: int, **more: object
    ) -> Screen:
        """Unless `more` says otherwise, it comes at once, and stays until it ends."""
        usual = {"name": "timed", "blank_ms": 0, "stages": [], "shown_ms": 0}
        response = {"kind": "keys", "keys": keys, "timeout_ms": timeout_ms}
        return (
            usual
            | {"font": self.settings.window.font, "elements": elements, "response": response}
            | more
        )

    def message(self, words: str, ms: int, colour: str = TEXT_COLOUR) -> Screen:
        return self.timed(
            [text_element(words, MESSAGE, 0.04, colour, role="text")], {}, ms, name="feedback"
        )

    def asking(self, trial: TimedTrial, stages: list[Stage]) -> Screen:
        texts, is_practice = self.settings.texts, trial.trial_type == "practice"
        # On every stage, so that nothing but the item draws the eye when it comes.
        hints = self.hints(trial.keys) if self.shows_keys or is_practice else []
        screen = self.timed(
            [self.item(trial), *hints],
            trial.keys,
            self.timeout_ms,
            blank_ms=self.interval_ms,
            shown_ms=self.target_ms,
            stages=[own | {"elements": own["elements"] + hints} for own in stages if own["ms"]],
            expected=trial.expected,
        )
        verdicts = {
            "right": (texts.right, ACCENT_COLOUR),
            "wrong": (texts.wrong, WRONG),
            "late": (texts.late, WRONG),
        }
        screen["feedback"] = {
            verdict: [self.message(words, FEEDBACK_MS, colour)] * (is_practice or verdict == "late")
            for verdict, (words, colour) in verdicts.items()
        }
        return screen


def key_name(key: str) -> str:
    return _KEY_NAMES.get(key, key.upper())
