"""The screens that all tasks share: pages, typed questions, and the frame around a rating trial.

timeline.py describes the form of a screen, and the units of a box.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from optseg.experiment.settings import Settings
from optseg.experiment.timeline import (
    ACCENT_COLOUR,
    BACKGROUND_COLOUR,
    BUTTON_COLOUR,
    FAINT_COLOUR,
    TEXT_COLOUR,
    Box,
    Element,
    Screen,
    make_element,
    rect_element,
    response_target,
    text_element,
)

NEXT_BUTTON_BOX = Box(0, -0.4, 0.32, 0.075)
IGNORE_PRESSES_MS = 100  # A press this soon after a screen appears was meant for the last screen.
MAX_TYPED_CHARACTERS = 100
_MAX_CENTRED_CHARACTERS = 150


@dataclass(frozen=True)
class Prompt:
    """What one rating trial shows, for its task to lay out."""

    settings: Settings
    heading: str
    question: str
    items: tuple[str, ...]
    low: str  # the label of the scale's low end
    high: str  # the label of its high end
    progress: float  # the share of the session's trials that are done
    # The study's items that are pictures. If it has any, even a trial of words has their layout.
    pictures: frozenset[str] = frozenset()

    def item_element(self, position: int, box: Box, size: float) -> Element:
        """Return the element that shows `items[position]`, as a picture or as text of that size."""
        item = self.items[position]
        if item in self.pictures:
            return make_element("picture", box, item=item, role="item")
        return text_element(item, box, size, role="item")


def untimed_screen(
    settings: Settings, name: str, elements: list[Element], response: dict[str, Any]
) -> Screen:
    """Return a screen that waits for its response, in the study's font and after its blank."""
    return {
        "name": name,
        "blank_ms": settings.window.blank_ms,
        "ignore_ms": IGNORE_PRESSES_MS,
        "font": settings.window.font,
        "elements": elements,
        "response": response,
    }


def button_elements(
    label: str, box: Box, lit_when: object = None, colour: str = TEXT_COLOUR
) -> list[Element]:
    """Return the rectangle and the label that draw a button. `colour` is the label's.

    `lit_when` says when the button is highlighted: [slot, value] while that value is chosen, or
    "complete" once every slot is filled.
    """
    background = rect_element(box, BUTTON_COLOUR)
    caption = text_element(label, box._replace(width=box.width - 0.02), 0.032, colour)
    if lit_when:
        background["lit"] = {"when": lit_when, "colour": ACCENT_COLOUR}
        caption["lit"] = {"when": lit_when, "colour": BACKGROUND_COLOUR}
    return [background, caption]


def option_boxes(count: int) -> list[Box]:
    """Return the boxes of that many answer buttons, from the top down.

    A single button is where a trial's Next button is. Several stand higher, clear of a double
    click.
    """
    if count == 1:
        return [NEXT_BUTTON_BOX]
    return [Box(0, -0.31 + 0.075 * n_below, 0.95, 0.065) for n_below in reversed(range(count))]


def choice_screen(
    settings: Settings, text: str, options: list[str], values: Sequence[str] = ()
) -> Screen:
    """Return a screen with a text above a button for each option.

    The answer is the option's entry in `values`, or without those its position from 0. Several
    buttons are numbered and answer to their digits. A single one answers to Enter and Space.
    """
    boxes = option_boxes(len(options))
    top = 0.46
    bottom = boxes[0].y + 0.07
    text_box = Box(0, (top + bottom) / 2, 1.1, top - bottom)
    is_centred = len(text) <= _MAX_CENTRED_CHARACTERS
    elements = [text_element(text, text_box, 0.036, centred=is_centred, role="text")]
    targets = []
    for position, (option, box) in enumerate(zip(options, boxes, strict=True)):
        if len(options) == 1:
            label = option
            keys = ["enter", "space"]
        else:
            label = f"{position + 1}.  {option}"
            keys = [str(position + 1)]
        elements += button_elements(label, box)
        targets.append(response_target(values[position] if values else position, box, *keys))
    return untimed_screen(settings, "choice", elements, {"kind": "choice", "slots": [targets]})


def page_screens(settings: Settings, text: str, *last_options: str) -> list[Screen]:
    """Return a screen for each page of a text, in which a line of three hyphens starts a new page.

    Each page has a Next button, except that the last has the `last_options` if there are any.
    """
    *earlier_pages, last_page = re.split(r"\n\s*---+\s*\n", text)
    next_option = [settings.texts.next]
    screens = [choice_screen(settings, page, next_option) for page in earlier_pages]
    return [*screens, choice_screen(settings, last_page, list(last_options) or next_option)]


def typed_question_screen(settings: Settings, question: str) -> Screen:
    """Return a screen with a question above a field, whose typed answer ends with Enter."""
    field_box = Box(0, -0.05, 0.8, 0.08)
    # The button's label may name the space bar, which here types a space.
    next_label = re.sub(r"\(.*\)$", "(Enter)", settings.texts.next)
    elements = [
        text_element(question, Box(0, 0.2, 1.1, 0.3), 0.036, role="text"),
        rect_element(field_box, "#ffffff", FAINT_COLOUR),
        text_element("|", field_box, 0.036, echoes=True),
        *button_elements(next_label, NEXT_BUTTON_BOX),
    ]
    confirm = response_target(0, NEXT_BUTTON_BOX, "enter")
    response = {"kind": "text", "longest": MAX_TYPED_CHARACTERS, "confirm": confirm}
    return untimed_screen(settings, "question", elements, response)


def _progress_bar_elements(progress: float) -> list[Element]:
    """Return a bar along the top of the screen, filled from the left for that share of 1."""
    track = Box(0, 0.475, 1.14, 0.012)
    elements = [rect_element(track, BUTTON_COLOUR, role="progress")]
    if filled_width := track.width * progress:
        filled = track._replace(x=filled_width / 2 - track.width / 2, width=filled_width)
        elements.append(rect_element(filled, ACCENT_COLOUR, role="progress"))
    return elements


def rating_trial_screen(
    prompt: Prompt, task_elements: list[Element], response: dict[str, Any]
) -> Screen:
    """Return a trial: a progress bar, heading and question, the task's elements, a Next button."""
    settings = prompt.settings
    elements = [
        *_progress_bar_elements(prompt.progress),
        text_element(prompt.heading, Box(0, 0.39, 1.14, 0.09), 0.06, ACCENT_COLOUR, bold=True),
        text_element(prompt.question, Box(0, 0.29, 1.14, 0.1), 0.034, role="question"),
        *task_elements,
        *button_elements(settings.texts.next, NEXT_BUTTON_BOX, "complete", FAINT_COLOUR),
    ]
    confirm = response_target(0, NEXT_BUTTON_BOX, "enter", "space")
    return untimed_screen(settings, "trial", elements, response | {"confirm": confirm})


def scale_box(has_pictures: bool = False) -> Box:
    """Return the box of a rating scale, which stands lower in a study with pictures."""
    return Box(0, -0.215 if has_pictures else -0.1, 0.9, 0.12)


def scale_screen(
    prompt: Prompt, scale: list[Element], label_x: float, response: dict[str, Any]
) -> Screen:
    """Return a trial with one item above a scale, whose end labels are `label_x` off centre."""
    if prompt.pictures:
        item_box = Box(0, 0.045, 1.1, 0.39)
        label_y = scale_box(has_pictures=True).y - 0.095
    else:
        item_box = Box(0, 0.1, 1.1, 0.22)
        label_y = scale_box().y - 0.11
    elements = [
        prompt.item_element(0, item_box, 0.075),
        *scale,
        text_element(prompt.low, Box(-label_x, label_y, 0.26, 0.09), 0.03),
        text_element(prompt.high, Box(label_x, label_y, 0.26, 0.09), 0.03),
    ]
    return rating_trial_screen(prompt, elements, response)
