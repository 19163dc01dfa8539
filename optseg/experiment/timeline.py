"""A timeline: a list of screens in plain JSON, which any runner can play.

A box is [x, y, width, height], in screen heights from the centre, with y upwards. Everything fits
within a 5:4 screen, on a background of PAPER. Keys are digits, lower-case letters, enter, space,
backspace, left and right.

A screen has
    name        choice, question or trial
    blank_ms    the blank before it
    ignore_ms   presses this soon after it appears were meant for the screen before it
    font, elements (drawn in their order), response
    trial or question (optional)    the number or the name under which its answer is stored
    instead (optional)              {values, screens}: after that answer, these replace the rest

An element has a kind (text, rect, circle or picture) and a box. A picture names its item, whose
file the runner is given. An element may also have
    role        what it is to the participant: text, question or item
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
    text        up to `longest` typed characters
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

Screen = dict[str, Any]
Element = dict[str, Any]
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


class Runner(Protocol):
    frame_rate: float
    versions: str

    def show(self, screen: Screen) -> Answer: ...


def play(timeline: list[Screen], runner: Runner, keep: Callable[[Screen, Answer], None]) -> bool:
    """Whether it was played to its own end. No screen is shown until `keep` has returned."""
    for screen in timeline:
        keep(screen, answer := runner.show(screen))
        if (instead := screen.get("instead")) and list(answer.values) == instead["values"]:
            play(instead["screens"], runner, keep)
            return False
    return True
