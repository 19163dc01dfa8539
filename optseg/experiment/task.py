"""What a rating task is. Its module in tasks/ has a subclass, and overrides what differs."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np

from optseg.experiment.screens import Prompt
from optseg.experiment.settings import AnyTask
from optseg.experiment.timeline import Screen


class Task(AnyTask):
    """The defaults here suit one item that is rated in whole numbers."""

    kind = "rating"
    # In English: instructions, question, low, high and check. Then what differs for pictures.
    texts: ClassVar[dict[str, str]]
    picture_texts: ClassVar[dict[str, str]] = {}
    set_size: ClassVar[int] = 1  # items in a trial, up to 4
    usual_trials: ClassVar[int] = 25  # for each attribute, in a new study
    limits_times: ClassVar[bool] = False  # whether the worked study's limits on times suit it
    answer_columns: ClassVar[tuple[str, ...]] = ("rating",)
    check_fields: ClassVar[tuple[str, ...]]  # what its attention check's text holds in braces
    check_slack: ClassVar[int] = 0  # an answer this far from the one asked for still passes

    @property
    @abstractmethod
    def scale(self) -> tuple[int, int] | None:
        """The lowest and the highest rating, if it has ratings."""

    @abstractmethod
    def screens(self, prompt: Prompt) -> list[Screen]:
        """One trial as a timeline. The answer to its last screen is stored."""

    def cells(self, items: tuple[str, ...], values: tuple[Any, ...]) -> Sequence[object]:
        """An answer's values, as they are stored in the answer columns."""
        return values

    def check_values(self) -> Sequence[int]:
        """An attention check asks for one of these in each answer column, and none twice."""
        low, high = self.scale or (0, self.set_size - 1)
        return range(low, high + 1)

    def check_fills(self, prompt: Prompt, asked: tuple[int, ...]) -> Sequence[object]:
        """What goes in place of each of `check_fields`."""
        return self.cells(prompt.items, asked)

    def simulate(
        self, scores: np.ndarray, bias: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        """Trials x values, from trials x items of true scores and each trial's rater's bias."""
        low, high = self.scale or (0, 1)
        share = np.clip(0.5 + (rng.normal(scores) + bias[:, None]) / 7, 0, 1)
        return np.rint(low + share * (high - low)).astype(np.int64)

    def item_points(self, values: np.ndarray) -> np.ndarray:
        """Trials x items: what those answers add to each item's plain score."""
        return values
