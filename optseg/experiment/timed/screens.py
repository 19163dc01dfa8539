"""The screens of a timed study, from its instructions to its last trial."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from optseg.experiment.screens import pages
from optseg.experiment.timed.settings import TimedSettings
from optseg.experiment.timed.task import Case, TimedTask, TimedTrial
from optseg.experiment.timeline import ACCENT, INK, Box, Element, Screen, element, text
from optseg.languages import pack

if TYPE_CHECKING:
    from optseg.experiment.timed.study import TimedStudy

Stage = dict[str, Any]
LINE, PICTURE, MESSAGE = Box(0, 0, 1.2, 0.3), Box(0, 0.03, 0.9, 0.6), Box(0, 0, 1.1, 0.6)
SIZE, QUIET, WRONG, FEEDBACK_MS = 0.05, "#666666", "#b3410e", 800
_KEY_NAMES = {"left": "←", "right": "→"}


@dataclass(frozen=True)
class Stand:
    """What a task builds its screens from."""

    settings: TimedSettings
    task: TimedTask
    pictures: frozenset[str]

    def cased(self, word: str, case: Case) -> str:
        language = pack(self.settings.language)
        return {"upper": language.upper, "lower": language.lower}.get(case, str)(word)

    def item(self, trial: TimedTrial) -> Element:
        if (item := trial.cells["item"]) in self.pictures:
            return element("picture", PICTURE, item=item, role="item")
        return text(self.cased(item, self.task.case), LINE, SIZE, role="item")

    def stage(self, name: str, ms: int, words: str) -> Stage:
        return {"name": name, "ms": ms, "elements": [text(words, LINE, SIZE)] * bool(words)}

    def pages(self, words: str) -> list[Screen]:
        return pages(self.settings, words)

    def label(self, answer: str) -> str:
        return self.settings.texts.labels.get(answer, answer)

    def hints(self, keys: dict[str, str]) -> list[Element]:
        width = min(0.45, 1.2 / len(keys))
        return [
            text(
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

    def message(self, words: str, ms: int, colour: str = INK) -> Screen:
        return self.timed(
            [text(words, MESSAGE, 0.04, colour, role="text")], {}, ms, name="feedback"
        )

    def asking(self, trial: TimedTrial, stages: list[Stage]) -> Screen:
        task, texts, is_practice = self.task, self.settings.texts, trial.trial_type == "practice"
        # On every stage, so that nothing but the item draws the eye when it comes.
        hints = self.hints(trial.keys) if task.shows_keys or is_practice else []
        screen = self.timed(
            [self.item(trial), *hints],
            trial.keys,
            task.timeout_ms,
            blank_ms=task.interval_ms,
            shown_ms=task.target_ms,
            stages=[own | {"elements": own["elements"] + hints} for own in stages if own["ms"]],
            expected=trial.expected,
        )
        verdicts = {
            "right": (texts.right, ACCENT),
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


def timeline(study: "TimedStudy", trials: list[TimedTrial], done: int) -> list[Screen]:
    stand, task, texts = study.stand, study.task, study.settings.texts
    keys = trials[0].keys
    listed = "\n".join(f"{key_name(key)}:  {stand.label(answer)}" for key, answer in keys.items())
    found = stand.pages(texts.instructions.replace("{keys}", listed))
    for key, answer in keys.items():  # so that a key which does not work shows before any trial
        words = texts.press.replace("{key}", key_name(key)).replace("{answer}", stand.label(answer))
        shown = [text(words, MESSAGE, 0.04, role="text"), *stand.hints(keys)]
        found.append(stand.timed(shown, {key: answer}, 0, name="key", blank_ms=200))

    def screens(own: list[TimedTrial], last: TimedTrial | None) -> list[Screen]:
        made = []
        for trial in own:
            *parts, final = task.screens(stand, trial)
            made += task.between(stand, last, trial)
            made += [*(part | {"is_part": True} for part in parts), final | {"trial": trial.number}]
            last = trial
        return made

    # Someone who stopped before the real trials practises again, though that is stored only once.
    practice = [trial for trial in trials if trial.block == 0]
    if practice and done <= len(practice):
        found += stand.pages(texts.practice)
        found.append(
            {
                "name": "practice",
                "screens": screens(practice, None),
                "again": stand.pages(texts.again),
            }
            | {"criterion": task.practice_criterion, "most": task.practice_rounds}
            | {"question": "practice_rounds"}
        )
    last = trials[done - 1] if done > len(practice) else None
    return found + screens(trials[max(done, len(practice)) :], last)
