"""One person's way through the study, from consent to thanks."""

import platform
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime

from optseg import __version__
from optseg.experiment.design import Trial
from optseg.experiment.prompts import Answer, Screen, passes, prompt_for
from optseg.experiment.responses import FORMAT
from optseg.experiment.study import Study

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
        task = self.study.settings.task
        row: Row = dict.fromkeys(self.study.columns)
        row |= {"participant": self.participant, "rater": self.rater, "trial": trial.number}
        row |= {"trial_type": trial.trial_type, "block": trial.block}
        row |= {"item_type": trial.item_type, "attribute": trial.attribute}
        row |= dict(zip(self.study.shown_columns, trial.items, strict=True)) | self.about
        if task == "best-worst":
            row["best"], row["worst"] = (trial.items[place] for place in answer.values)
        else:
            row["rating"] = answer.values[0]
        if trial.expected:
            row["passed"] = int(passes(trial, answer, task))
        system = f"Python {platform.python_version()} {platform.system()}"
        return row | {
            "rt": f"{answer.rt:.4f}",
            "rt_first": f"{answer.rt_first:.4f}",
            "of_trials": len(self.trials),
            "time": datetime.now().astimezone().isoformat(timespec="milliseconds"),
            "mode": self.mode,
            "task": task,
            "machine": self.machine,
            "versions": f"optseg {__version__} {versions} {system}",
            "frame_rate": frame_rate,
            "format": FORMAT,
            "design": self.study.fingerprint,
        }


def _read(screen: Screen, text: str, last_options: list[str], next: str) -> int:
    """A line of three hyphens starts a new page."""
    *pages, last = re.split(r"\n\s*---+\s*\n", text)
    for page in pages:
        screen.choose(page, [next])
    return screen.choose(last, last_options)


def conduct(session: Session, screen: Screen, save: Callable[[Row], None]) -> bool:
    """Whether the person took part. `save` must not return before the row is safe."""
    s = session.study.settings
    texts = s.texts

    def show(text: str) -> None:
        _read(screen, text, [texts.next], texts.next)

    if session.done == 0:
        if _read(screen, texts.consent, [texts.agree, texts.decline], texts.next) != 0:
            show(texts.declined)
            return False
        for question in s.questions:
            if question.options:
                choice = screen.choose(question.text, [*question.options, texts.skip])
                session.about[question.name] = [*question.options, ""][choice]
            else:
                session.about[question.name] = screen.type_in(question.text)
    show(session.study.task_texts.instructions)

    block, since_break = None, 0
    for trial in session.trials[session.done :]:
        if trial.block != block and not block:
            show(texts.start if trial.block else texts.practice)
        elif trial.block != block or (
            since_break == s.break_every > 0 and _goes_on(session, trial)
        ):
            show(texts.pause)
            since_break = 0
        block, since_break = trial.block, since_break + (trial.trial_type == "main")
        answer = screen.ask(prompt_for(session.study, trial, session.done / len(session.trials)))
        save(session.row(trial, answer, screen.frame_rate, screen.versions))
        session.done += 1
    show(texts.thanks)
    return True


def _goes_on(session: Session, trial: Trial) -> bool:
    """A break is no use if the block's own is about to follow."""
    return sum(t.block == trial.block for t in session.trials[session.done :]) > 2
