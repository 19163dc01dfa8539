"""One person's way through the study, from consent to thanks."""

import platform
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import datetime

from optseg import __version__
from optseg.experiment.design import Trial
from optseg.experiment.responses import FORMAT
from optseg.experiment.screens import Prompt, choice, typed_question
from optseg.experiment.settings import Settings
from optseg.experiment.study import Study
from optseg.experiment.timeline import Answer, Runner, Screen, play

Row = dict[str, object]


@dataclass
class Session:
    study: Study
    trials: list[Trial]
    participant: int
    rater: str
    mode: str  # real, pilot or simulated
    machine: str
    done: int = 0  # trials answered
    about: dict[str, str] = field(default_factory=dict)  # the answers to the questions

    def row(self, trial: Trial, answer: Answer, frame_rate: float | None, versions: str) -> Row:
        task = self.study.task
        row: Row = dict.fromkeys(self.study.columns)
        row |= {"participant": self.participant, "rater": self.rater, "trial": trial.number}
        row |= {"trial_type": trial.trial_type, "block": trial.block}
        row |= {"item_type": trial.item_type, "attribute": trial.attribute}
        row |= dict(zip(self.study.shown_columns, trial.items, strict=True)) | self.about
        row |= dict(zip(task.answer_columns, task.cells(trial.items, answer.values), strict=True))
        if trial.expected:
            pairs = zip(trial.expected, answer.values, strict=True)
            row["passed"] = int(all(abs(a - b) <= task.check_slack for a, b in pairs))
        system = f"Python {platform.python_version()} {platform.system()}"
        return row | {
            "rt": f"{answer.rt:.4f}",
            "rt_first": f"{answer.rt_first:.4f}",
            "of_trials": len(self.trials),
            "time": datetime.now().astimezone().isoformat(timespec="milliseconds"),
            "mode": self.mode,
            "task": self.study.settings.task,
            "machine": self.machine,
            "versions": f"optseg {__version__} {versions} {system}",
            "frame_rate": frame_rate,
            "format": FORMAT,
            "design": self.study.fingerprint,
        }


def conduct(session: Session, runner: Runner, save: Callable[[Row], None]) -> bool:
    """Whether the person took part. `save` must not return before the row is safe."""

    def keep(screen: Screen, answer: Answer) -> None:
        if "question" in screen:
            session.about[screen["question"]] = answer.values[0]
        elif "trial" in screen:
            trial = session.trials[screen["trial"] - 1]
            save(session.row(trial, answer, runner.frame_rate, runner.versions))
            session.done += 1

    return play(timeline_of(session.study, session.trials, session.done), runner, keep)


def timeline_of(study: Study, trials: list[Trial], done: int = 0) -> list[Screen]:
    """From consent to thanks. For someone who resumes, it starts at the instructions."""
    s, texts, pictures = study.settings, study.settings.texts, frozenset(study.pictures)
    timeline = ([] if done else _welcome(s)) + _pages(s, study.task_texts.instructions)
    block, since_break = None, 0
    for at, trial in enumerate(trials[done:], done):
        # A break is no use if the block's own is about to follow.
        goes_on = at + 2 < len(trials) and trials[at + 2].block == trial.block
        if trial.block != block and not block:
            timeline += _pages(s, texts.start if trial.block else texts.practice)
        elif trial.block != block or (since_break == s.break_every > 0 and goes_on):
            timeline += _pages(s, texts.pause)
            since_break = 0
        block, since_break = trial.block, since_break + (trial.trial_type == "main")
        timeline += study.task.screens(_prompt(study, trial, at / len(trials), pictures))
        timeline[-1]["trial"] = trial.number
    return timeline + _pages(s, texts.thanks)


def _pages(s: Settings, text: str, *last_options: str) -> list[Screen]:
    """A line of three hyphens starts a new page."""
    *pages, last = re.split(r"\n\s*---+\s*\n", text)
    onward = [s.texts.next]
    return [
        *(choice(s, page, onward) for page in pages),
        choice(s, last, [*last_options] or onward),
    ]


def _welcome(s: Settings) -> list[Screen]:
    """The consent form, and the questions about the person."""
    timeline = _pages(s, s.texts.consent, s.texts.agree, s.texts.decline)
    timeline[-1]["instead"] = {"values": [1], "screens": _pages(s, s.texts.declined)}
    for own in s.questions:
        if own.options:
            asked = choice(s, own.text, [*own.options, s.texts.skip], [*own.options, ""])
        else:
            asked = typed_question(s, own.text)
        timeline.append(asked | {"question": own.name})
    return timeline


def _prompt(study: Study, trial: Trial, progress: float, pictures: frozenset[str]) -> Prompt:
    s, task, texts = study.settings, study.task, study.task_texts
    heading, low, high, question = s.texts.attention, texts.low, texts.high, texts.check
    if trial.trial_type != "attention":
        own = next(a for a in s.attributes if a.name == trial.attribute)
        heading, low, high = own.label, own.low or low, own.high or high
        question = (own.question or texts.question).replace("{label}", own.label)
    prompt = Prompt(s, heading, question, trial.items, low, high, progress, pictures)
    if trial.expected:
        fills = task.check_fills(prompt, trial.expected)
        for name, fill in zip(task.check_fields, fills, strict=True):
            question = question.replace(f"{{{name}}}", str(fill))
    return replace(prompt, question=question)
