"""What a rating task is. Its module in tasks/ has a subclass, and overrides what differs."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np

from optseg.experiment.screens import Prompt
from optseg.experiment.settings import BaseTask
from optseg.experiment.timeline import Screen


class Task(BaseTask):
    """The base of the rating tasks. Its defaults suit one item that is rated in whole numbers."""

    kind = "rating"
    # The English texts "instructions", "question", "low", "high" and "check".
    texts: ClassVar[dict[str, str]]
    picture_texts: ClassVar[dict[str, str]] = {}  # the texts that differ if the items are pictures
    set_size: ClassVar[int] = 1  # items in a trial, up to 4
    default_trials: ClassVar[int] = 25  # for each attribute, in a new study
    limits_times: ClassVar[bool] = False  # whether the worked study's limits on times suit it
    answer_columns: ClassVar[tuple[str, ...]] = ("rating",)
    check_fields: ClassVar[tuple[str, ...]]  # what its attention check's text holds in braces
    check_tolerance: ClassVar[int] = 0  # an answer this far from the expected one still passes

    @property
    @abstractmethod
    def scale(self) -> tuple[int, int] | None:
        """Return the lowest and the highest rating, or None for a task without ratings."""

    @abstractmethod
    def screens(self, prompt: Prompt) -> list[Screen]:
        """Return the screens of one trial. The answer to the last screen is stored."""

    def answer_cells(self, items: tuple[str, ...], values: tuple[Any, ...]) -> Sequence[object]:
        """Return what is stored in `answer_columns`, from the shown items and the answer."""
        return values

    def check_values(self) -> Sequence[int]:
        """Return the values that an attention check may ask for.

        A check asks for one value in each answer column, and for none twice.
        """
        low, high = self.scale or (0, self.set_size - 1)
        return range(low, high + 1)

    def check_field_values(self, prompt: Prompt, expected: tuple[int, ...]) -> Sequence[object]:
        """Return what replaces each of `check_fields` in a check that asks for `expected`."""
        return self.answer_cells(prompt.items, expected)

    def simulate(
        self, scores: np.ndarray, bias: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        """Return made-up answers, as an array of trials x answer columns.

        `scores` has the true scores, as trials x items. `bias` has the rater's bias for each trial.
        """
        low, high = self.scale or (0, 1)
        impressions = rng.normal(scores) + bias[:, None]
        share_of_scale = np.clip(0.5 + impressions / 7, 0, 1)
        return np.rint(low + share_of_scale * (high - low)).astype(np.int64)

    def item_points(self, values: np.ndarray) -> np.ndarray:
        """Return what each answer adds to the plain score of each shown item, as trials x items.

        `values` has the answers, as trials x answer columns.
        """
        return values
