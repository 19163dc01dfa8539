"""One person's way through the study, from consent to thanks."""

import platform
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from optseg import __version__
from optseg.experiment.screens import choice_screen, page_screens, typed_question_screen
from optseg.experiment.settings import Settings
from optseg.experiment.storage.responses import FORMAT
from optseg.experiment.study import Row, Study, Trial
from optseg.experiment.timeline import Answer, Runner, Screen, play, trial_screens

PYTHON_AND_SYSTEM = f"Python {platform.python_version()} {platform.system()}"


@dataclass
class Session:
    """One person's trials, and how far the person has come."""

    study: Study
    trials: list[Any]
    participant: int
    rater: str
    mode: str  # real, pilot or simulated
    machine: str
    n_answered: int = 0  # trials
    question_answers: dict[str, str] = field(default_factory=dict)  # by the name of the question
    practice_rounds: int = 0  # how many were finished
    # "declined" or "ineligible", from the last screen whose answer could have ended the run.
    early_ending: str = ""

    def response_row(
        self,
        trial: Trial,
        answers: Sequence[Answer],
        frame_rate: float | None,
        versions: str,
        answers_before: Sequence[Answer] = (),
    ) -> Row:
        """Return the row of the response file for one trial, with the present time.

        `answers` are those to the trial's screens. `answers_before` are those to the screens since
        the last trial, such as a break, of which only the losses of focus are stored.
        """
        seconds_away = sum(answer.away for answer in [*answers_before, *answers])
        row: Row = dict.fromkeys(self.study.columns)
        row |= {"participant": self.participant, "rater": self.rater, "trial": trial.number}
        row |= {"trial_type": trial.trial_type, "block": trial.block}
        row |= self.study.response_cells(trial, answers) | self.question_answers
        return row | {
            "focus_lost": sum(answer.focus_lost for answer in answers),
            "focus_lost_before": sum(answer.focus_lost for answer in answers_before),
            "seconds_away": f"{seconds_away:.1f}",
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


def play_session(
    session: Session,
    runner: Runner,
    save_row: Callable[[Row], None],
    save_practice_rounds: Callable[[int], None],
) -> bool:
    """Show the study from where the person stopped, saving each trial and updating `session`.

    Return False if they declined or were not eligible, and else True. `save_row` must not return
    before the row is safe.
    """
    timeline = session_timeline(session.study, session.trials, session.n_answered)
    last_practice_trial = _resume_practice(session, timeline)
    trial_answers: list[Answer] = []
    answers_before: list[Answer] = []
    versions = f"{runner.versions} {PYTHON_AND_SYSTEM}"
    # As in a browser, focus counts from the instructions. A window can lose it while it opens.
    n_welcome_screens = 0 if session.n_answered else len(welcome_screens(session.study.settings))

    def finish_trial(number: int) -> None:
        """Save the trial that has just ended, unless it is a repeat of a stored practice trial."""
        if number > session.n_answered:
            trial = session.trials[number - 1]
            n_ignored = 0 if session.n_answered else n_welcome_screens
            before = answers_before[n_ignored:]
            save_row(
                session.response_row(trial, trial_answers, runner.frame_rate, versions, before)
            )
            session.n_answered += 1
            answers_before.clear()
        else:
            answers_before.extend(trial_answers)
        trial_answers.clear()
        if number == last_practice_trial:
            session.practice_rounds += 1
            save_practice_rounds(session.practice_rounds)

    def take_answer(screen: Screen, answer: Answer) -> None:
        """Keep the answer to any screen for the next row, and finish the trial if it ends one."""
        if "instead" in screen:
            session.early_ending = screen["instead"]["why"]
        if "question" in screen:
            session.question_answers[screen["question"]] = answer.values[0]
        if screen.get("is_part") or "trial" in screen:
            trial_answers.append(answer)
        else:
            answers_before.append(answer)
        if "trial" in screen:
            finish_trial(screen["trial"])

    return play(timeline, runner, take_answer)


def _resume_practice(session: Session, timeline: list[Screen]) -> int:
    """Write into the timeline how many rounds of practice the person has finished before.

    Return the number of the last practice trial, or 0 if the timeline has no rounds of practice.
    """
    last_trial = 0
    for practice in (screen for screen in timeline if "criterion" in screen):
        last_trial = max(trial_screens([practice]))
        if session.n_answered >= last_trial:
            session.practice_rounds = max(1, session.practice_rounds)
            practice["rounds_done"] = session.practice_rounds
    return last_trial


def session_timeline(study: Study, trials: list[Any], n_answered: int = 0) -> list[Screen]:
    """Return all of a person's screens, from consent to thanks.

    Someone who has answered trials already starts at the instructions, and then resumes.
    """
    opening = [] if n_answered else welcome_screens(study.settings)
    return opening + study.timeline(trials, n_answered) + closing_screens(study.settings)


def closing_screens(settings: Settings) -> list[Screen]:
    """Return the screens after the last trial: the debriefing, if there is one, and the thanks."""
    texts = filter(None, [settings.texts.debriefing, settings.texts.thanks])
    return [page for text in texts for page in page_screens(settings, text)]


def welcome_screens(settings: Settings) -> list[Screen]:
    """Return the screens before the instructions: consent, eligibility and personal questions."""
    texts = settings.texts

    def early_ending(values: list[int], text: str, reason: str) -> dict[str, Any]:
        """Return a screen's `instead`: any of these answers shows the text and ends the run."""
        return {"values": values, "screens": page_screens(settings, text), "why": reason}

    timeline = []
    for statement in [texts.consent, *texts.consent_items]:
        timeline += page_screens(settings, statement, texts.agree, texts.decline)
        timeline[-1]["instead"] = early_ending([1], texts.declined, "declined")
    for requirement in settings.eligibility:
        screen = choice_screen(settings, requirement.text, requirement.options)
        refused_positions = [
            position
            for position, option in enumerate(requirement.options)
            if option not in requirement.accepted
        ]
        screen["instead"] = early_ending(refused_positions, str(texts.ineligible), "ineligible")
        timeline.append(screen)
    for question in settings.questions:
        if question.options:
            labels = [*question.options, texts.skip]
            screen = choice_screen(settings, question.text, labels, [*question.options, ""])
        else:
            screen = typed_question_screen(settings, question.text)
        timeline.append(screen | {"question": question.name})
    return timeline
