"""Best-worst scaling: of four items, choose the one with the most of a quality, and the least."""

import numpy as np

from optseg.experiment.rating.task import Task
from optseg.experiment.screens import Prompt, rating_trial_screen
from optseg.experiment.timeline import (
    ACCENT_COLOUR,
    TEXT_COLOUR,
    Box,
    Screen,
    circle_element,
    rect_element,
    response_target,
    text_element,
)

STRIPE = "#ededed"
TEXTS = {
    "instructions": "Each trial shows four of them. Mark the one that has the quality most "
    "on the left, and the one that has it least on the right. Then click Next.\n\n"
    "With the keyboard, type the number of the most, then that of the least, and press "
    "Enter.\n",
    "question": "Which sounds most “{label}”, and which least?",
    "low": "least",
    "high": "most",
    "check": "Mark “{best}” as the most, and “{worst}” as the least.",
}
PICTURE_TEXTS = {
    "instructions": "Each trial shows four of them. Mark the one that has the quality "
    "most, and the one that has it least. Then click Next.\n\n"
    "With the keyboard, type the number of the most, then that of the least, and press "
    "Enter.\n",
    "question": "Which looks most “{label}”, and which least?",
}


def item_box(place: int, pictures: bool = False) -> Box:
    """Words stand below one another, and pictures side by side."""
    if pictures:
        return Box(0.27 * place - 0.335, -0.035, 0.25, 0.29)
    return Box(0, 0.1 - 0.115 * place, 0.66, 0.1)


def choice_box(end: int, place: int, pictures: bool = False) -> Box:
    """End 0 is the most, and 1 the least."""
    x, y, width, _ = item_box(place, pictures)
    if pictures:
        return Box(x, y + 0.2 * (1 - 2 * end), width, 0.1)
    return Box(0.47 * (2 * end - 1), y, 0.2, 0.1)


class BestWorst(Task):
    """An answer's values are the places of the best and the worst item."""

    texts, picture_texts, template_position = TEXTS, PICTURE_TEXTS, 1
    set_size, default_trials, limits_times = 4, 16, True
    answer_columns = check_fields = ("best", "worst")

    @property
    def scale(self) -> None:
        return None

    def screens(self, prompt: Prompt) -> list[Screen]:
        pictures, elements = bool(prompt.pictures), []
        for end, heading in enumerate((prompt.high, prompt.low)):
            first = choice_box(end, 0, pictures)
            if pictures:
                elements.append(rect_element(Box(0, first.y, 1.2, 0.09), STRIPE))
            beside, above = first._replace(x=-0.52, width=0.15), first._replace(y=0.19, height=0.07)
            elements.append(text_element(heading, beside if pictures else above, 0.03))
        slots: list[list[dict]] = [[], []]
        for place in range(self.set_size):
            box, key = item_box(place, pictures), str(place + 1)
            if not pictures:
                elements.append(rect_element(box._replace(width=1.14), STRIPE))
            number = Box(*((box.x, -0.305) if pictures else (-0.355, box.y)), 0.03, 0.05)
            elements += [
                text_element(key, number, 0.022, "#707070"),
                prompt.item_element(place, box, 0.05),
            ]
            for end, targets in enumerate(slots):
                area, lit = (
                    choice_box(end, place, pictures),
                    {"when": [end, place], "colour": ACCENT_COLOUR},
                )
                elements.append(
                    circle_element(Box(area.x, area.y, 0.05, 0.05), "#ffffff", TEXT_COLOUR, lit=lit)
                )
                targets.append(response_target(place, area, key))
        return [rating_trial_screen(prompt, elements, {"kind": "choice", "slots": slots})]

    def answer_cells(self, items: tuple[str, ...], values: tuple[int, ...]) -> list[str]:
        return [items[place] for place in values]

    def simulate(
        self, scores: np.ndarray, bias: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        """A rank-ordered logit. A rater's bias moves all four alike, so it has no part in it."""
        felt = scores + rng.gumbel(size=scores.shape)
        return np.column_stack([felt.argmax(axis=1), felt.argmin(axis=1)])

    def item_points(self, values: np.ndarray) -> np.ndarray:
        chosen = np.eye(self.set_size)[values]
        return chosen[:, 0] - chosen[:, 1]


TASK = BestWorst
