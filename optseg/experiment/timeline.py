"""A timeline: a list of screens in plain JSON, which any runner can play.

A box is [x, y, width, height], in screen heights from the centre, with y upwards. Everything fits
within a 5:4 screen, on a background of PAPER. Keys are digits, lower-case letters, enter, space,
backspace, left and right.

A screen has
    name        such as choice, question, trial or timed
    blank_ms    the blank before it
    ignore_ms   presses this soon after it appears were meant for the screen before it
    font, elements (drawn in their order), response
    trial or question (optional)    the number or the name under which its answer is stored
    is_part (optional)              its answer is stored with the next trial's
    instead (optional)              {values, screens, why}: after such an answer, only these follow
    expected, feedback (optional)   the right value; and screens to follow, by whether the last such
                                    answer was right, wrong or late
    if_answered (optional)          it is not shown if that answer was late

A round of practice is no screen itself. It has `screens`, a `criterion` and `again`: those screens
come before each repeat, until that share of answers is as expected, or after the `most` rounds.
For someone who resumes, `rounds_done` counts the rounds that they finished earlier.

An element has a kind (text, rect, circle or picture) and a box. A picture names its item, whose
file the runner is given. An element may also have
    role        what it is to the participant: text, question, item or progress
    lit         {when, colour}: its colour while a slot holds a value (`when` is [slot, value]), or
                once every slot is filled (`when` is "complete")
    slides      it stands on the response's line at the value, and is hidden until there is one
    echoes      its text follows what has been typed

A response fills one or more slots with values. It ends at a press on its `confirm` target, or, if
it has none, when all are filled. A target is {value, box, keys}. Backspace takes the answer back.
    choice      `slots` has each slot's targets. No two slots hold the same value. A key fills the
                first empty slot, or else starts again.
    line        a whole number from `low` to `high` along `box`, clicked within `reach` or dragged.
                `keys` set it, and `steps` move it.
    text        up to `longest` typed characters; in the window, only digits if `digits` is set
Any of those may have a target `pass`, which ends it with that value alone.

A timed screen has a response of the kind `keys`, which maps each key to its value. It ends at the
first such key, or with no value after `timeout_ms` (0 is never). Before its own elements come its
`stages`, each {name, ms, elements}. Its elements go after `shown_ms`, unless that is 0. Its
`blank_ms` counts from the end of a timed screen before it. All of those are whole frames.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

Screen = dict[str, Any]
Element = dict[str, Any]
UNKNOWN = "unknown"  # the value of a pass
PAPER, INK, FAINT, BUTTON, ACCENT = "#fafafa", "#1c1c1c", "#b4b4b4", "#e4e4e4", "#0072b2"


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    def holds(self, x: float, y: float) -> bool:
        return abs(x - self.x) <= self.width / 2 and abs(y - self.y) <= self.height / 2


def element(kind: str, box: Box, **more: object) -> Element:
    return {"kind": kind, "box": list(box), **more}


def text(words: str, box: Box, size: float, colour: str = INK, **more: object) -> Element:
    """Wrapped, and made smaller until it fits its box. It may be `bold`, or not `centred`."""
    return element("text", box, text=words, size=size, colour=colour, **more)


def rect(box: Box, colour: str, edge: str | None = None, **more: object) -> Element:
    return element("rect", box, colour=colour, edge=edge, **more)


def circle(box: Box, colour: str, edge: str | None = None, **more: object) -> Element:
    return element("circle", box, colour=colour, edge=edge, **more)


def target(value: int | str, box: Box, *keys: str) -> dict[str, Any]:
    return {"value": value, "box": list(box), "keys": list(keys)}


class Stopped(Exception):
    """Escape was pressed, or the window was closed."""


@dataclass(frozen=True)
class Answer:
    values: tuple[Any, ...]  # one for each slot
    rt: float  # seconds from the flip that showed the screen to the answer's confirmation
    rt_first: float  # and to the first choice
    shown: dict[str, float] = field(default_factory=dict)  # each timed stage's true length, in ms
    dropped: int = 0  # frames
    focus_lost: int = 0  # how often another window or tab took over, from the blank onwards
    away: float = 0  # and for how many seconds


class Runner(Protocol):
    frame_rate: float
    is_synchronised: bool  # whether it follows the screen's own refresh
    versions: str

    def show(self, screen: Screen) -> Answer: ...


def trial_screens(timeline: list[Screen]) -> dict[int, list[Screen]]:
    """By trial: the screens whose answers are stored."""
    found: dict[int, list[Screen]] = {}
    parts = []
    for screen in timeline:
        if "criterion" in screen:
            found |= trial_screens(screen["screens"])
        elif screen.get("is_part"):
            parts.append(screen)
        elif "trial" in screen:
            found[screen["trial"]], parts = [*parts, screen], []
    return found


Keep = Callable[[Screen, Answer], None]


def play(timeline: list[Screen], runner: Runner, keep: Keep) -> bool:
    """Whether it was played to its own end. No screen is shown until `keep` has returned."""
    is_right: bool | None = None  # the last answer that had a right one; None if it came too late
    for screen in timeline:
        if "criterion" in screen:
            _practise(screen, runner, keep)
            continue
        is_skipped = screen.get("if_answered") and is_right is None
        keep(screen, answer := Answer((None,), 0, 0) if is_skipped else runner.show(screen))
        value = answer.values[0]
        if "expected" in screen:
            is_right = None if value is None else value == screen["expected"]
        if feedback := screen.get("feedback"):
            play(feedback[{True: "right", False: "wrong", None: "late"}[is_right]], runner, keep)
        if (instead := screen.get("instead")) and value in instead["values"]:
            play(instead["screens"], runner, keep)
            return False
    return True


def _practise(practice: Screen, runner: Runner, keep: Keep) -> None:
    """The number of rounds is kept as the answer to the practice's `question`."""
    right: list[bool] = []

    def count(screen: Screen, answer: Answer) -> None:
        if "expected" in screen:
            right.append(answer.values[0] == screen["expected"])
        keep(screen, answer)

    rounds = min(practice.get("rounds_done", 0), practice["most"])
    while rounds < practice["most"]:
        right.clear()
        opening = practice["again"] if rounds else []
        play(opening + practice["screens"], runner, count)
        rounds += 1
        if sum(right) >= practice["criterion"] * len(right):
            break
    keep(practice, Answer((rounds,), 0, 0))
