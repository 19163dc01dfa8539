"""A slider: rate one item from 0 to 100, on a line that has no marker until it is clicked."""

from optseg.experiment.rating.task import Task
from optseg.experiment.screens import Prompt, scale_box, scale_screen
from optseg.experiment.timeline import (
    ACCENT_COLOUR,
    TEXT_COLOUR,
    Box,
    Screen,
    circle_element,
    rect_element,
)

TEXTS = {
    "instructions": "Click on the line to give your answer, and then click Next.\n\n"
    "With the keyboard, 1 to 9 place the marker, the arrows move it, and Enter goes on.\n",
    "question": "How {label} does this sound?",
    "low": "not at all",
    "high": "extremely",
    "check": "Put the marker all the way at “{end}”.",
}
PICTURE_TEXTS = {"question": "How {label} does this look?"}


class Slider(Task):
    texts, picture_texts, template_position = TEXTS, PICTURE_TEXTS, 2
    check_fields, check_tolerance = ("end",), 10

    @property
    def scale(self) -> tuple[int, int]:
        return 0, 100

    def screens(self, prompt: Prompt) -> list[Screen]:
        line, (low, high) = scale_box(bool(prompt.pictures)), self.scale
        end = line.width / 2
        elements = [
            rect_element(line._replace(height=0.006), TEXT_COLOUR),
            *(rect_element(Box(x, line.y, 0.004, 0.04), TEXT_COLOUR) for x in (-end, end)),
            circle_element(Box(0, line.y, 0.04, 0.04), ACCENT_COLOUR, slides=True),
        ]
        response = {"kind": "line", "low": low, "high": high, "box": list(line)}
        response["reach"] = list(line._replace(width=line.width + 0.08))
        response["keys"] = {str(n + 1): round(high * n / 8) for n in range(9)}
        response["steps"] = {"left": -1, "right": 1}
        return [scale_screen(prompt, elements, end, response)]

    def check_values(self) -> tuple[int, int]:
        return self.scale

    def check_field_values(self, prompt: Prompt, asked: tuple[int, ...]) -> list[str]:
        return [prompt.high if asked[0] else prompt.low]


TASK = Slider
