"""A trial as the player sends it: checked against the design, and made into a row."""

import math
from datetime import datetime
from functools import lru_cache
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, StringConstraints
from pydantic_core import from_json, to_json

from optseg.core.errors import OptsegError
from optseg.experiment.runners.controls import printable_text
from optseg.experiment.screens import MAX_TYPED_CHARACTERS
from optseg.experiment.session import Session, welcome_screens
from optseg.experiment.study import Row
from optseg.experiment.timeline import Answer, Screen, trial_screens

SECONDS_PER_YEAR = 365 * 86_400
MIN_TIMESTAMP = 10**8  # Windows has no dates for those near 0.
# This is read from the participant's clock, which may be far off.
BrowserTimestamp = Annotated[float, Field(ge=0, le=10**11)]
Seconds = Annotated[float, Field(ge=0, le=SECONDS_PER_YEAR)]
Count = Annotated[int, Field(ge=0, le=10**9)]
AnswerValue = int | Annotated[str, StringConstraints(max_length=1000)] | None


class StrictModel(BaseModel):
    """The base of what a browser sends. Unknown fields, other types and infinity are refused."""

    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)


class Absence(StrictModel):
    """How often the study's page lost the focus, and for how long in all."""

    focus_lost: Count = 0
    away: Seconds = 0


class SentAnswer(Absence):
    """The answer to one screen. It is an `Answer`, with None where that has NaN."""

    values: list[AnswerValue] = Field(min_length=1, max_length=10)
    rt: Seconds | None
    rt_first: Seconds | None
    shown: dict[str, Annotated[float, Field(ge=0, le=1000 * SECONDS_PER_YEAR)]] = {}
    dropped: Count = 0


class TrialRecord(StrictModel):
    """One trial, as the player sends it."""

    trial: int = Field(ge=1)
    answers: list[SentAnswer] = Field(max_length=10)  # one for each of the trial's screens
    before: Absence = Absence()
    about: dict[str, AnswerValue] = {}  # the answers to the questions, and the rounds of practice
    frame_rate: Annotated[float, Field(ge=1, le=1000)]
    browser: Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9 .]{0,60}$")]
    time: BrowserTimestamp


class InvalidRecord(OptsegError):
    """A record that the player cannot have made from this participant's trials."""


class MissingTrials(InvalidRecord):
    """The browser sent a trial whose earlier ones are not in this folder."""

    def __init__(self, trial: int, n_stored: int) -> None:
        """Note the number of the trial that was sent, and how many trials are stored."""
        super().__init__(f"Trial {trial} is not the next one.")
        self.n_stored = n_stored


class RecordValidator:
    """Checks one participant's records against their screens, and makes them into rows."""

    def __init__(self, session: Session, screens: list[Screen], began_earlier: bool) -> None:
        """Note what each of the participant's `screens` allows, from instructions to last trial.

        If they `began_earlier` than study.toml was read, its questions may have had other options.
        """
        self.session = session
        self._began_earlier = began_earlier
        self._trials = {
            number: [_response_rules(screen) for screen in screens_of_trial]
            for number, screens_of_trial in trial_screens(screens).items()
        }
        self._questions = {
            screen["question"]: _response_rules(screen)
            for screen in [*welcome_screens(session.study.settings), *screens]
            if "question" in screen
        }

    def checked_row(self, record: TrialRecord, answered_at: float) -> Row:
        """Return a trial's row for the response file, or refuse a record that does not fit.

        `answered_at` is the time stamp of the answer, for the column `time`.
        """
        session = self.session
        screens = self._trials.get(record.trial, [])
        if not screens or len(screens) != len(record.answers):
            raise InvalidRecord(f"The design has no such trial {record.trial}.")
        if not all(map(_is_possible_answer, screens, record.answers)):
            raise InvalidRecord(f"Trial {record.trial} does not allow that answer.")
        session.question_answers = {
            name: self._checked_question_answer(name, value) for name, value in record.about.items()
        }
        answers = [_as_answer(sent) for sent in record.answers]
        before = [Answer((), 0, 0, **record.before.model_dump())]
        trial = session.trials[record.trial - 1]
        row = session.response_row(
            trial, answers, round(record.frame_rate, 1), record.browser, before
        )
        moment = datetime.fromtimestamp(max(answered_at, MIN_TIMESTAMP)).astimezone()
        row["time"] = moment.isoformat(timespec="milliseconds")
        return row

    def _checked_question_answer(self, question: str, value: Any) -> Any:
        """Return the answer to a question about the participant, or refuse one that it can't have.

        Typed text is cleaned and cut to length. The count of practice rounds is such an answer too.
        """
        screen = self._questions.get(question, {})
        if "most" in screen and value in range(1, screen["most"] + 1):
            return value
        response = screen.get("response")
        if response is not None:
            if response["kind"] == "text" and isinstance(value, str):
                return printable_text(value).strip()[: response["longest"]]
            if _allows_values(response, [value]):
                return value
            if self._began_earlier and isinstance(value, str):
                return printable_text(value).strip()[:MAX_TYPED_CHARACTERS]
        raise InvalidRecord("The study has no such question, or no such answer to it.")


def _response_rules(screen: Screen) -> Screen:
    """Return the parts of a screen that are needed to check its answer.

    The elements are left out, since they would fill the memory of a server with many people.
    "shows" has the names of the stages whose durations the player may report.
    """
    rules = {name: screen[name] for name in ("response", "if_answered", "most") if name in screen}
    stage_names = []
    if screen.get("stages") is not None:
        stage_names = ["interval", *(stage["name"] for stage in screen["stages"]), "target"]
    return _parse_once(to_json(rules | {"shows": stage_names}))


# Most trials allow the same answers. A copy for each would keep the garbage collector busy.
_parse_once = lru_cache(1000)(from_json)


def _as_answer(sent: SentAnswer) -> Answer:
    """Return a browser's answer in the form that the lab's window gives, with NaN for no time."""
    rt = math.nan if sent.rt is None else sent.rt
    rt_first = math.nan if sent.rt_first is None else sent.rt_first
    return Answer(
        tuple(sent.values), rt, rt_first, sent.shown, sent.dropped, sent.focus_lost, sent.away
    )


def _is_possible_answer(screen: Screen, sent: SentAnswer) -> bool:
    """Return whether the player could have got this answer and these times from this screen."""
    response = screen["response"]
    if not set(sent.shown) <= set(screen["shows"]):
        return False
    if sent.values == [None]:
        may_go_unanswered = bool(response.get("timeout_ms") or screen.get("if_answered"))
        return sent.rt is None and may_go_unanswered
    if sent.rt is None or sent.rt_first is None:
        return False
    is_in_time = 1000 * sent.rt <= (response.get("timeout_ms") or math.inf) + 1
    return is_in_time and _allows_values(response, sent.values)


def _allows_values(response: dict[str, Any], values: list[Any]) -> bool:
    """Return whether a screen's response, a choice, line, text or key, can give these values."""
    if "pass" in response and values == [response["pass"]["value"]]:
        return True
    if response["kind"] == "choice":
        slots = [[target["value"] for target in slot] for slot in response["slots"]]
        if not len(set(values)) == len(values) == len(slots):
            return False
        return all(value in slot for value, slot in zip(values, slots, strict=True))
    if len(values) != 1:
        return False
    if response["kind"] == "line":
        return values[0] in range(response["low"], response["high"] + 1)
    if response["kind"] == "text":
        return isinstance(values[0], str)
    return values[0] in response["keys"].values()
