"""A trial as the player sends it: checked against the design, and made into a row."""

import math
from datetime import datetime
from functools import lru_cache
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, StringConstraints
from pydantic_core import from_json, to_json

from optseg.core.errors import OptsegError
from optseg.experiment.runners.controls import printable
from optseg.experiment.screens import LONGEST_ANSWER
from optseg.experiment.session import Session, welcome
from optseg.experiment.study import Row
from optseg.experiment.timeline import Answer, Screen, trial_screens

YEAR = 365 * 86_400
EARLIEST = 10**8  # a time stamp. Windows has no dates for those near 0.
Clock = Annotated[float, Field(ge=0, le=10**11)]  # the participant's own, which may be far off
Seconds = Annotated[float, Field(ge=0, le=YEAR)]
Count = Annotated[int, Field(ge=0, le=10**9)]
Value = int | Annotated[str, StringConstraints(max_length=1000)] | None


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)


class Absence(Strict):
    focus_lost: Count = 0
    away: Seconds = 0


class Given(Absence):
    """An `Answer`, with None where that has NaN."""

    values: list[Value] = Field(min_length=1, max_length=10)
    rt: Seconds | None
    rt_first: Seconds | None
    shown: dict[str, Annotated[float, Field(ge=0, le=1000 * YEAR)]] = {}
    dropped: Count = 0


class Record(Strict):
    trial: int = Field(ge=1)
    answers: list[Given] = Field(max_length=10)  # one for each of the trial's screens
    before: Absence = Absence()
    about: dict[str, Value] = {}  # the answers to the questions, and the rounds of practice
    frame_rate: Annotated[float, Field(ge=1, le=1000)]
    browser: Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9 .]{0,60}$")]
    time: Clock


class Misfit(OptsegError):
    """A record that the player cannot have made from this participant's trials."""


class MissingTrials(Misfit):
    """The browser sent a trial whose earlier ones are not in this folder."""

    def __init__(self, trial: int, done: int) -> None:
        super().__init__(f"Trial {trial} is not the next one.")
        self.done = done


class Marker:
    """For one person. `screens` are theirs, from the instructions to the last trial.

    If they `began_earlier` than study.toml was read, its questions may have had other options.
    """

    def __init__(self, session: Session, screens: list[Screen], began_earlier: bool) -> None:
        self.session, self._began_earlier = session, began_earlier
        # Without the elements, which would fill the memory of a server with many people.
        self._trials = {
            number: [_without_elements(screen) for screen in own]
            for number, own in trial_screens(screens).items()
        }
        asked = [*welcome(session.study.settings), *screens]
        self._questions = {s["question"]: _without_elements(s) for s in asked if "question" in s}

    def row(self, record: Record, answered: float) -> Row:
        """Return the row of a trial, whose answer was given at the time stamp `answered`."""
        session, screens = self.session, self._trials.get(record.trial, [])
        if not screens or len(screens) != len(record.answers):
            raise Misfit(f"The design has no such trial {record.trial}.")
        if not all(map(_fits, screens, record.answers)):
            raise Misfit(f"Trial {record.trial} does not allow that answer.")
        session.about = {name: self._about(name, value) for name, value in record.about.items()}
        answers = [_answer(given) for given in record.answers]
        before = [Answer((), 0, 0, **record.before.model_dump())]
        trial = session.trials[record.trial - 1]
        row = session.row(trial, answers, round(record.frame_rate, 1), record.browser, before)
        moment = datetime.fromtimestamp(max(answered, EARLIEST)).astimezone()
        row["time"] = moment.isoformat(timespec="milliseconds")
        return row

    def _about(self, name: str, value: Any) -> Any:
        screen = self._questions.get(name, {})
        if "most" in screen and value in range(1, screen["most"] + 1):
            return value
        if (response := screen.get("response")) is not None:
            if response["kind"] == "text" and isinstance(value, str):
                return printable(value).strip()[: response["longest"]]
            if _allows(response, [value]):
                return value
            if self._began_earlier and isinstance(value, str):
                return printable(value).strip()[:LONGEST_ANSWER]
        raise Misfit("The study has no such question, or no such answer to it.")


def _without_elements(screen: Screen) -> Screen:
    kept = {name: screen[name] for name in ("response", "if_answered", "most") if name in screen}
    stages = screen.get("stages")
    names = [] if stages is None else ["interval", *(own["name"] for own in stages), "target"]
    return _shared(to_json(kept | {"shows": names}))


# Most trials allow the same answers. A copy for each would keep the garbage collector busy.
_shared = lru_cache(1000)(from_json)


def _answer(given: Given) -> Answer:
    rt, first = (math.nan if time is None else time for time in (given.rt, given.rt_first))
    more = given.shown, given.dropped, given.focus_lost, given.away
    return Answer(tuple(given.values), rt, first, *more)


def _fits(screen: Screen, given: Given) -> bool:
    response = screen["response"]
    if not set(given.shown) <= set(screen["shows"]):
        return False
    if given.values == [None]:
        return given.rt is None and bool(response.get("timeout_ms") or screen.get("if_answered"))
    if given.rt is None or given.rt_first is None:
        return False
    is_in_time = 1000 * given.rt <= (response.get("timeout_ms") or math.inf) + 1
    return is_in_time and _allows(response, given.values)


def _allows(response: dict[str, Any], values: list[Any]) -> bool:
    if "pass" in response and values == [response["pass"]["value"]]:
        return True
    if response["kind"] == "choice":
        slots = [[target["value"] for target in slot] for slot in response["slots"]]
        is_whole = len(set(values)) == len(values) == len(slots)
        return is_whole and all(value in slot for value, slot in zip(values, slots, strict=True))
    if response["kind"] == "line":
        return len(values) == 1 and values[0] in range(response["low"], response["high"] + 1)
    if response["kind"] == "text":
        return len(values) == 1 and isinstance(values[0], str)
    return len(values) == 1 and values[0] in response["keys"].values()
