"""What a trial shows and what comes back, whatever draws it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from optseg.experiment.design import Trial
from optseg.experiment.study import Study


class Stopped(Exception):
    """Escape was pressed, or the window was closed."""


@dataclass(frozen=True)
class Prompt:
    task: str
    heading: str
    question: str
    items: tuple[str, ...]
    low: str
    high: str
    points: int
    progress: float
    # In a study of pictures, even a trial of words has their layout.
    pictures: Mapping[str, Path] = field(default_factory=dict)


@dataclass(frozen=True)
class Answer:
    values: tuple[int, ...]  # the places of the best and the worst item, or the rating
    rt: float  # seconds from the flip that showed the trial to its confirmation
    rt_first: float  # and to the first choice


class Screen(Protocol):
    frame_rate: float
    versions: str

    def choose(self, text: str, options: list[str]) -> int: ...
    def type_in(self, text: str) -> str: ...
    def ask(self, prompt: Prompt) -> Answer: ...


def prompt_for(study: Study, trial: Trial, progress: float) -> Prompt:
    s, texts = study.settings, study.task_texts
    low, high = texts.low, texts.high
    if trial.trial_type == "attention":
        first, last = trial.expected[0], trial.expected[-1]
        heading, question = s.texts.attention, texts.check
        fills = {"end": high if first else low, "point": str(first)}
        if s.task == "best-worst":
            fills = {"best": trial.items[first], "worst": trial.items[last]}
    else:
        attribute = next(a for a in s.attributes if a.name == trial.attribute)
        heading, question = attribute.label, attribute.question or texts.question
        low, high, fills = attribute.low or low, attribute.high or high, {"label": attribute.label}
    for name, text in fills.items():
        question = question.replace(f"{{{name}}}", text)
    return Prompt(
        s.task, heading, question, trial.items, low, high, s.likert_points, progress, study.pictures
    )


def passes(trial: Trial, answer: Answer, task: str) -> bool:
    slack = 10 if task == "slider" else 0
    return all(abs(a - b) <= slack for a, b in zip(trial.expected, answer.values, strict=True))
