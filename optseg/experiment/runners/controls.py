"""What a click or a key does to a screen's response and its elements. This needs no window."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from optseg.experiment.timeline import Box, Element, Screen


class Press(NamedTuple):
    kind: str  # click, drag, key or text
    time: float
    key: str = ""  # its name, or the text
    x: float = 0
    y: float = 0

    def hits(self, target: dict[str, Any]) -> bool:
        if self.kind == "click":
            return Box(*target["box"]).holds(self.x, self.y)
        return self.kind == "key" and self.key in target["keys"]


def printable(text: str) -> str:
    """Persian and Hindi need invisible joiners."""
    return "".join(c for c in text if c.isprintable() or c in "\u200c\u200d")


def edited(typed: str, press: Press) -> str:
    """A typed answer after Backspace or some text."""
    return typed + printable(press.key) if press.kind == "text" else typed[:-1]


def as_typed_digit(press: Press) -> Press:
    """Return a digit key as the text of its digit, and anything else as no text.

    The top row of a French or Czech keyboard types letters, but its keys are named as digits.
    """
    is_digit = press.kind == "key" and press.key.isdigit()
    return press._replace(kind="text", key=press.key if is_digit else "")


@dataclass
class Selection:
    """An answer as it takes shape."""

    response: dict[str, Any]
    values: list[Any]  # None in a slot that is still empty
    dragging: bool = False

    @classmethod
    def of(cls, screen: Screen) -> "Selection":
        own = screen["response"]
        return cls(own, [""] if own["kind"] == "text" else [None for _ in own.get("slots", [0])])

    def confirmed_by(self, press: Press) -> bool:
        """Whether the press, once applied, ends the screen."""
        if (passing := self.response.get("pass")) and press.hits(passing):
            self.values = [passing["value"]]
            return True
        confirm = self.response.get("confirm")
        return None not in self.values and (confirm is None or press.hits(confirm))

    def apply(self, press: Press) -> None:
        kind, takes_back = self.response["kind"], press.kind == "key" and press.key == "backspace"
        if kind == "text":
            if self.response.get("digits") and not takes_back:
                press = as_typed_digit(press)
            if takes_back or press.kind == "text":
                self.values = [edited(self.values[0], press)[: self.response["longest"]]]
        elif takes_back:
            self.values = [None] * len(self.values)
        else:
            {"choice": self._choose, "line": self._slide}[kind](press)

    def _choose(self, press: Press) -> None:
        due = self.values.index(None) if None in self.values else 0
        for slot, targets in enumerate(self.response["slots"]):
            for value in (target["value"] for target in targets if press.hits(target)):
                if press.kind == "click":
                    self.values = [None if held == value else held for held in self.values]
                    self.values[slot] = value
                elif slot == due and value not in self.values[:slot]:
                    self.values[slot:] = [value] + [None] * (len(self.values) - slot - 1)

    def _slide(self, press: Press) -> None:
        own, (value,) = self.response, self.values
        line, low, high = Box(*own["box"]), own["low"], own["high"]
        if press.kind == "click":
            self.dragging = Box(*own["reach"]).holds(press.x, press.y)
        if press.kind in ("click", "drag") and self.dragging:
            value = low + round((high - low) * ((press.x - line.x) / line.width + 0.5))
        elif press.kind == "key" and (value := own["keys"].get(press.key, value)) is not None:
            value += own["steps"].get(press.key, 0)
        self.values = [None if value is None else min(high, max(low, value))]

    def drawn(self, element: Element) -> Element | None:
        """The element as it looks with this answer, or None if it is hidden."""
        own, first = self.response, self.values[0]
        if element.get("echoes"):
            return element | {"text": first + element["text"]}
        if element.get("slides"):
            if first is None:
                return None
            line, share = Box(*own["box"]), (first - own["low"]) / (own["high"] - own["low"])
            return element | {"box": [line.x + (share - 0.5) * line.width, *element["box"][1:]]}
        states = [*map(list, enumerate(self.values)), None not in self.values and "complete"]
        if (lit := element.get("lit")) and lit["when"] in states:
            return element | {"colour": lit["colour"]}
        return element
