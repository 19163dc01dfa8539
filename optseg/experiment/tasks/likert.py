"""A Likert scale: rate one item with one of a few numbered buttons."""

from pydantic import Field

from optseg.experiment.rating.task import Task
from optseg.experiment.screens import Prompt, button_elements, scale_box, scale_screen
from optseg.experiment.timeline import Box, Screen, response_target

TEXTS = {
    "instructions": "Click on a number to give your answer, and then click Next.\n\n"
    "With the keyboard, type the number and press Enter.\n",
    "question": "How {label} does this sound?",
    "low": "not at all",
    "high": "extremely",
    "check": "Choose {point}.",
}
PICTURE_TEXTS = {"question": "How {label} does this look?"}


def point_box(point: int, points: int, pictures: bool = False) -> Box:
    apart = min(0.155, 1.062 / points)  # as wide as fits, for a finger on a phone
    return Box((point - (points + 1) / 2) * apart, scale_box(pictures).y, apart - 0.018, 0.1)


class Likert(Task):
    likert_points: int = Field(7, ge=2, le=9)

    texts, picture_texts, template_position = TEXTS, PICTURE_TEXTS, 3
    check_fields = ("point",)

    @property
    def scale(self) -> tuple[int, int]:
        return 1, self.likert_points

    def screens(self, prompt: Prompt) -> list[Screen]:
        elements, targets = [], []
        for point in range(1, self.likert_points + 1):
            box = point_box(point, self.likert_points, bool(prompt.pictures))
            elements += button_elements(str(point), box, lit_when=[0, point])
            targets.append(response_target(point, box, str(point)))
        return [
            scale_screen(prompt, elements, max(0.15, box.x), {"kind": "choice", "slots": [targets]})
        ]


TASK = Likert
