"""Where each control is, and what a click or a key does to it. No window is needed for this.

Units are screen heights from the centre, and everything fits within a 5:4 screen.
"""

from dataclasses import dataclass
from typing import NamedTuple

from optseg.experiment.prompts import Prompt


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    def holds(self, x: float, y: float) -> bool:
        return abs(x - self.x) <= self.width / 2 and abs(y - self.y) <= self.height / 2


class Press(NamedTuple):
    kind: str  # click, drag, key or text
    time: float
    key: str = ""  # a digit, enter, space, backspace, left or right; or the text
    x: float = 0
    y: float = 0


NEXT = Box(0, -0.4, 0.32, 0.075)
LONGEST_ANSWER = 100


def option_boxes(count: int) -> list[Box]:
    """A lone button is where a trial's is. Several stand higher, clear of a double click."""
    if count == 1:
        return [NEXT]
    return [Box(0, -0.31 + 0.075 * (count - 1 - n), 0.95, 0.065) for n in range(count)]


def item_box(place: int, pictures: bool = False) -> Box:
    """In best-worst, words stand below one another, and pictures side by side."""
    if pictures:
        return Box(0.27 * place - 0.335, -0.035, 0.25, 0.29)
    return Box(0, 0.1 - 0.115 * place, 0.66, 0.1)


def choice_box(end: int, place: int, pictures: bool = False) -> Box:
    """End 0 is the most, and 1 the least."""
    x, y, width, _ = item_box(place, pictures)
    if pictures:
        return Box(x, y + 0.2 * (1 - 2 * end), width, 0.1)
    return Box(0.47 * (2 * end - 1), y, 0.2, 0.1)


def line_box(pictures: bool = False) -> Box:
    """A scale stands lower under a picture."""
    return Box(0, -0.215 if pictures else -0.1, 0.9, 0.12)


def point_box(point: int, points: int, pictures: bool = False) -> Box:
    return Box((point - (points + 1) / 2) * 0.118, line_box(pictures).y, 0.1, 0.1)


def option_chosen(press: Press, count: int) -> int | None:
    for number, box in enumerate(option_boxes(count)):
        keys = ("enter", "space") if count == 1 else (str(number + 1),)
        if (
            box.holds(press.x, press.y)
            if press.kind == "click"
            else press.kind == "key" and press.key in keys
        ):
            return number
    return None


def edited(typed: str, press: Press) -> str:
    """A typed answer after Backspace or some text. Persian and Hindi need invisible joiners."""
    if press.kind != "text":
        return typed[:-1]
    kept = "".join(c for c in press.key if c.isprintable() or c in "\u200c\u200d")
    return (typed + kept)[:LONGEST_ANSWER]


@dataclass
class Selection:
    """A trial's answer as it takes shape."""

    prompt: Prompt
    values: list[int | None]
    dragging: bool = False

    @classmethod
    def of(cls, prompt: Prompt) -> "Selection":
        return cls(prompt, [None, None] if prompt.task == "best-worst" else [None])

    def confirmed_by(self, press: Press) -> bool:
        return None not in self.values and option_chosen(press, 1) is not None

    def apply(self, press: Press) -> None:
        digit = int(press.key) if press.kind == "key" and press.key.isdecimal() else None
        if press.kind == "key" and press.key == "backspace":
            self.values = [None] * len(self.values)
        elif self.prompt.task == "best-worst":
            self._best_worst(press, digit)
        elif self.prompt.task == "slider":
            self._slider(press, digit)
        else:
            for point in range(1, self.prompt.points + 1):
                box = point_box(point, self.prompt.points, bool(self.prompt.pictures))
                if digit == point or (press.kind == "click" and box.holds(press.x, press.y)):
                    self.values = [point]

    def _best_worst(self, press: Press, digit: int | None) -> None:
        if digit in (1, 2, 3, 4):  # the most, then the least, then the most again
            column = int(self.values[0] is not None and self.values[1] is None)
            if not (column and self.values[0] == digit - 1):
                self.values = [self.values[0], digit - 1] if column else [digit - 1, None]
        for column, row in ((c, r) for c in (0, 1) for r in range(4)):
            box = choice_box(column, row, bool(self.prompt.pictures))
            if press.kind == "click" and box.holds(press.x, press.y):
                self.values = [None if value == row else value for value in self.values]
                self.values[column] = row

    def _slider(self, press: Press, digit: int | None) -> None:
        line = line_box(bool(self.prompt.pictures))
        if press.kind == "click":
            self.dragging = line._replace(width=line.width + 0.08).holds(press.x, press.y)
        value = self.values[0]
        if press.kind in ("click", "drag") and self.dragging:
            value = round(100 * (press.x / line.width + 0.5))
        elif digit:
            value = round(12.5 * (digit - 1))
        elif press.kind == "key" and press.key in ("left", "right") and value is not None:
            value += 1 if press.key == "right" else -1
        self.values = [None if value is None else min(100, max(0, value))]
