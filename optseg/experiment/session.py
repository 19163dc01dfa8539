"""One person's way through the study, from consent to thanks."""

import platform
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from optseg import __version__
from optseg.experiment.responses import FORMAT
from optseg.experiment.screens import choice, pages, typed_question
from optseg.experiment.settings import Settings
from optseg.experiment.study import Row, Study, Trial
from optseg.experiment.timeline import Answer, Runner, Screen, play, trial_screens

SYSTEM = f"Python {platform.python_version()} {platform.system()}"


@dataclass
class Session:
    study: Study
    trials: list[Any]
    participant: int
    rater: str
    mode: str  # real, pilot or simulated
    machine: str
    done: int = 0  # trials answered
    about: dict[str, str] = field(default_factory=dict)  # the answers to the questions
    practice_rounds: int = 0  # those that were finished
    ending: str = ""  # declined or ineligible: how the last screen that could end the run would

    def row(
        self,
        trial: Trial,
        answers: Sequence[Answer],
        frame_rate: float | None,
        versions: str,
        before: Sequence[Answer] = (),
    ) -> Row:
        """`before` are the answers to the screens since the last trial."""
        row: Row = dict.fromkeys(self.study.columns)
        row |= {"participant": self.participant, "rater": self.rater, "trial": trial.number}
        row |= {"trial_type": trial.trial_type, "block": trial.block}
        row |= self.study.cells(trial, answers) | self.about
        return row | {
            "focus_lost": sum(answer.focus_lost for answer in answers),
            "focus_lost_before": sum(answer.focus_lost for answer in before),
            "seconds_away": f"{sum(answer.away for answer in [*before, *answers]):.1f}",
            "of_trials": len(self.trials),
            "time": datetime.now().astimezone().isoformat(timespec="milliseconds"),
            "mode": self.mode,
            "task": self.study.settings.task,
            "machine": self.machine,
            "versions": f"optseg {__version__} {versions}",
            "frame_rate": frame_rate,
            "format": FORMAT,
            "design": self.study.fingerprint,
        }


def conduct(
    session: Session,
    runner: Runner,
    save: Callable[[Row], None],
    save_rounds: Callable[[int], None] = lambda _: None,
) -> bool:
    """Return whether the person took part. `save` must not return before the row is safe."""
    timeline, last_practice = timeline_of(session.study, session.trials, session.done), 0
    for practice in (step for step in timeline if "criterion" in step):
        last_practice = max(trial_screens([practice]))
        if session.done >= last_practice:
            practice["rounds_done"] = session.practice_rounds = max(1, session.practice_rounds)
    parts: list[Answer] = []
    before: list[Answer] = []
    versions = f"{runner.versions} {SYSTEM}"
    # As in a browser, focus counts from the instructions. A window can lose it while it opens.
    unwatched = 0 if session.done else len(welcome(session.study.settings))

    def keep(screen: Screen, answer: Answer) -> None:
        if "instead" in screen:
            session.ending = screen["instead"]["why"]
        if "question" in screen:
            session.about[screen["question"]] = answer.values[0]
        (parts if screen.get("is_part") or "trial" in screen else before).append(answer)
        if "trial" not in screen:
            return
        if screen["trial"] > session.done:
            trial = session.trials[screen["trial"] - 1]
            watched = before if session.done else before[unwatched:]
            save(session.row(trial, parts, runner.frame_rate, versions, watched))
            session.done += 1
            before.clear()
        else:  # practice, once more
            before.extend(parts)
        parts.clear()
        if screen["trial"] == last_practice:
            session.practice_rounds += 1
            save_rounds(session.practice_rounds)

    return play(timeline, runner, keep)


def timeline_of(study: Study, trials: list[Any], done: int = 0) -> list[Screen]:
    """From consent to thanks. For someone who resumes, it starts at the instructions."""
    s = study.settings
    return ([] if done else welcome(s)) + study.timeline(trials, done) + closing(s)


def closing(s: Settings) -> list[Screen]:
    texts = filter(None, [s.texts.debriefing, s.texts.thanks])
    return [page for text in texts for page in pages(s, text)]


def welcome(s: Settings) -> list[Screen]:
    """The consent form, who may take part, and the questions about the person."""

    def ends(screen: Screen, values: list[int], text: str, why: str) -> None:
        screen["instead"] = {"values": values, "screens": pages(s, text), "why": why}

    timeline = []
    for text in [s.texts.consent, *s.texts.consent_items]:
        timeline += pages(s, text, s.texts.agree, s.texts.decline)
        ends(timeline[-1], [1], s.texts.declined, "declined")
    for needed in s.eligibility:
        timeline.append(choice(s, needed.text, needed.options))
        others = [at for at, option in enumerate(needed.options) if option not in needed.accepted]
        ends(timeline[-1], others, str(s.texts.ineligible), "ineligible")
    for own in s.questions:
        if own.options:
            asked = choice(s, own.text, [*own.options, s.texts.skip], [*own.options, ""])
        else:
            asked = typed_question(s, own.text)
        timeline.append(asked | {"question": own.name})
    return timeline
