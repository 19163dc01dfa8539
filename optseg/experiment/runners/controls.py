"""What a click or a key does to a screen's response and its elements. This needs no window."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from optseg.experiment.timeline import Box, Element, Screen


class Press(NamedTuple):
    """One event from the mouse or the keyboard."""

    kind: str  # click, drag, key or text
    time: float  # in seconds
    key: str = ""  # the key's name, or the typed text
    x: float = 0
    y: float = 0

    def hits(self, target: dict[str, Any]) -> bool:
        """Return whether this is a click in the target's box, or one of the target's keys."""
        if self.kind == "click":
            return Box(*target["box"]).contains(self.x, self.y)
        return self.kind == "key" and self.key in target["keys"]


def printable_text(text: str) -> str:
    """Return a text without unprintable characters, except joiners that Persian and Hindi need."""
    return "".join(c for c in text if c.isprintable() or c in "\u200c\u200d")


def text_after_press(typed: str, press: Press) -> str:
    """Return a typed answer with the press's text added. Any other press counts as Backspace."""
    return typed + printable_text(press.key) if press.kind == "text" else typed[:-1]


def _as_typed_digit(press: Press) -> Press:
    """Return a digit key as the text of its digit, and anything else as no text.

    The top row of a French or Czech keyboard types letters, but its keys are named as digits.
    """
    is_digit = press.kind == "key" and press.key.isdigit()
    return press._replace(kind="text", key=press.key if is_digit else "")


@dataclass
class Selection:
    """The answer to an untimed screen, while the participant is still making it."""

    response: dict[str, Any]
    values: list[Any]  # None in a slot that is still empty
    is_dragging: bool = False

    @classmethod
    def for_screen(cls, screen: Screen) -> "Selection":
        """Return the selection with which a screen starts: no slot filled, and nothing typed."""
        response = screen["response"]
        if response["kind"] == "text":
            return cls(response, [""])
        n_slots = len(response["slots"]) if "slots" in response else 1
        return cls(response, [None] * n_slots)

    def confirm(self, press: Press) -> bool:
        """Return whether a press that has been applied ends the screen.

        A press on the target `pass` does, and makes that target's value the whole answer.
        """
        pass_target = self.response.get("pass")
        if pass_target and press.hits(pass_target):
            self.values = [pass_target["value"]]
            return True
        confirm_target = self.response.get("confirm")
        return None not in self.values and (confirm_target is None or press.hits(confirm_target))

    def apply(self, press: Press) -> None:
        """Update `values` for a press. Backspace deletes a typed character, or else all choices."""
        kind = self.response["kind"]
        is_backspace = press.kind == "key" and press.key == "backspace"
        if kind == "text":
            if self.response.get("digits") and not is_backspace:
                press = _as_typed_digit(press)
            if is_backspace or press.kind == "text":
                self.values = [text_after_press(self.values[0], press)[: self.response["longest"]]]
        elif is_backspace:
            self.values = [None] * len(self.values)
        elif kind == "choice":
            self._choose(press)
        else:
            self._move_slider(press)

    def _choose(self, press: Press) -> None:
        """Put the value of a pressed target into its slot, so that no two slots hold one value.

        A key fills the first empty slot. If all are filled, it starts again at the first.
        """
        slot_for_key = self.values.index(None) if None in self.values else 0
        for slot, targets in enumerate(self.response["slots"]):
            for value in (target["value"] for target in targets if press.hits(target)):
                if press.kind == "click":
                    self.values = [None if other == value else other for other in self.values]
                    self.values[slot] = value
                elif slot == slot_for_key and value not in self.values[:slot]:
                    self.values[slot:] = [value] + [None] * (len(self.values) - slot - 1)

    def _move_slider(self, press: Press) -> None:
        """Set a slider's value from a click, a drag or a key, keeping it within the scale."""
        response = self.response
        (value,) = self.values
        line = Box(*response["box"])
        low, high = response["low"], response["high"]
        if press.kind == "click":
            self.is_dragging = Box(*response["reach"]).contains(press.x, press.y)
        if press.kind in ("click", "drag") and self.is_dragging:
            share = (press.x - line.x) / line.width + 0.5
            value = low + round((high - low) * share)
        elif press.kind == "key":
            value = response["keys"].get(press.key, value)
            if value is not None:
                value += response["steps"].get(press.key, 0)
        self.values = [None if value is None else min(high, max(low, value))]

    def appearance_of(self, element: Element) -> Element | None:
        """Return an element as it looks with the answer so far, or None if it is hidden."""
        response = self.response
        value = self.values[0]
        if element.get("echoes"):
            return element | {"text": value + element["text"]}
        if element.get("slides"):
            if value is None:
                return None
            line = Box(*response["box"])
            share = (value - response["low"]) / (response["high"] - response["low"])
            return element | {"box": [line.x + (share - 0.5) * line.width, *element["box"][1:]]}
        states: list[object] = [[slot, chosen] for slot, chosen in enumerate(self.values)]
        if None not in self.values:
            states.append("complete")
        highlight = element.get("lit")
        if highlight and highlight["when"] in states:
            return element | {"colour": highlight["colour"]}
        return element
