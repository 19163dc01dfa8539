"""The screens that all tasks share: pages, typed questions, and the frame around a trial."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from optseg.experiment.settings import Settings
from optseg.experiment.timeline import (
    ACCENT,
    BUTTON,
    FAINT,
    INK,
    PAPER,
    Box,
    Element,
    Screen,
    element,
    rect,
    target,
    text,
)

NEXT = Box(0, -0.4, 0.32, 0.075)
IGNORE_MS, LONGEST_ANSWER = 100, 100


@dataclass(frozen=True)
class Prompt:
    """What one trial shows, for its task to lay out."""

    settings: Settings
    heading: str
    question: str
    items: tuple[str, ...]
    low: str
    high: str
    progress: float
    # The study's items that are pictures. If it has any, even a trial of words has their layout.
    pictures: frozenset[str] = frozenset()

    def item(self, place: int, box: Box, size: float) -> Element:
        if (item := self.items[place]) in self.pictures:
            return element("picture", box, item=item, role="item")
        return text(item, box, size, role="item")


def screen(s: Settings, name: str, elements: list[Element], response: dict[str, Any]) -> Screen:
    usual = {"blank_ms": s.window.blank_ms, "ignore_ms": IGNORE_MS, "font": s.window.font}
    return {"name": name, **usual, "elements": elements, "response": response}


def button(label: str, box: Box, when: object = None, colour: str = INK) -> list[Element]:
    face, words = (
        rect(box, BUTTON),
        text(label, box._replace(width=box.width - 0.02), 0.032, colour),
    )
    if when:
        face["lit"], words["lit"] = ({"when": when, "colour": c} for c in (ACCENT, PAPER))
    return [face, words]


def option_boxes(count: int) -> list[Box]:
    """A lone button is where a trial's is. Several stand higher, clear of a double click."""
    if count == 1:
        return [NEXT]
    return [Box(0, -0.31 + 0.075 * (count - 1 - n), 0.95, 0.065) for n in range(count)]


def choice(s: Settings, words: str, options: list[str], values: Sequence[str] = ()) -> Screen:
    """A text above buttons. The answer is the option's value, or else its place from 0."""
    boxes, is_lone, targets = option_boxes(len(options)), len(options) == 1, []
    bottom = boxes[0].y + 0.07
    body = Box(0, (0.46 + bottom) / 2, 1.1, 0.46 - bottom)
    elements = [text(words, body, 0.036, centred=len(words) <= 150, role="text")]
    for place, (option, box) in enumerate(zip(options, boxes, strict=True)):
        elements += button(option if is_lone else f"{place + 1}.  {option}", box)
        keys = ["enter", "space"] if is_lone else [str(place + 1)]
        targets.append(target(values[place] if values else place, box, *keys))
    return screen(s, "choice", elements, {"kind": "choice", "slots": [targets]})


def pages(s: Settings, text: str, *last_options: str) -> list[Screen]:
    """A line of three hyphens starts a new page."""
    *pages, last = re.split(r"\n\s*---+\s*\n", text)
    onward = [s.texts.next]
    return [
        *(choice(s, page, onward) for page in pages),
        choice(s, last, [*last_options] or onward),
    ]


def typed_question(s: Settings, words: str) -> Screen:
    elements = [
        text(words, Box(0, 0.2, 1.1, 0.3), 0.036, role="text"),
        rect(field := Box(0, -0.05, 0.8, 0.08), "#ffffff", FAINT),
        text("|", field, 0.036, echoes=True),
        # A label may name the space bar, which here types a space.
        *button(re.sub(r"\(.*\)$", "(Enter)", s.texts.next), NEXT),
    ]
    response = {"kind": "text", "longest": LONGEST_ANSWER, "confirm": target(0, NEXT, "enter")}
    return screen(s, "question", elements, response)


def framed(prompt: Prompt, elements: list[Element], response: dict[str, Any]) -> Screen:
    """A task's own elements, under the progress bar and the question, and above a Next button."""
    s, done = prompt.settings, 1.14 * prompt.progress
    every = [
        rect(Box(0, 0.475, 1.14, 0.012), BUTTON, role="progress"),
        *[rect(Box(done / 2 - 0.57, 0.475, done, 0.012), ACCENT, role="progress")] * bool(done),
        text(prompt.heading, Box(0, 0.39, 1.14, 0.09), 0.06, ACCENT, bold=True),
        text(prompt.question, Box(0, 0.29, 1.14, 0.1), 0.034, role="question"),
        *elements,
        *button(s.texts.next, NEXT, "complete", FAINT),
    ]
    return screen(s, "trial", every, response | {"confirm": target(0, NEXT, "enter", "space")})


def line_box(pictures: bool = False) -> Box:
    """A scale stands lower under a picture."""
    return Box(0, -0.215 if pictures else -0.1, 0.9, 0.12)


def rating(prompt: Prompt, scale: list[Element], end: float, response: dict[str, Any]) -> Screen:
    """One item above a scale, whose two labels stand `end` from the centre."""
    shown = Box(0, 0.045, 1.1, 0.39) if prompt.pictures else Box(0, 0.1, 1.1, 0.22)
    y = line_box(bool(prompt.pictures)).y - (0.095 if prompt.pictures else 0.11)
    ends = [(-end, prompt.low), (end, prompt.high)]
    labels = [text(label, Box(x, y, 0.26, 0.09), 0.03) for x, label in ends]
    return framed(prompt, [prompt.item(0, shown, 0.075), *scale, *labels], response)
