"""What a timed task is. Its module in tasks/ has a subclass, and overrides what differs."""

import random
from collections.abc import Sequence
from typing import Annotated, Any, ClassVar

import pandas as pd
from pydantic import Field, StringConstraints

from optseg.core.errors import OptsegError, listing
from optseg.core.option_names import option
from optseg.experiment.settings import BaseTask, Text
from optseg.experiment.shared_options import KEY_PATTERN
from optseg.experiment.timed.order import Item, in_blocks
from optseg.experiment.timed.screens import Stage, Stand
from optseg.experiment.timed.trial import Case, TimedTrial
from optseg.experiment.timeline import Answer, Screen
from optseg.files.tables.names import in_natural_order

Key = Annotated[str, StringConstraints(pattern=f"^(?:{KEY_PATTERN})$")]
_USUAL_KEYS = {2: "f j", 3: "f space j", 4: "d f j k"}


def duration(default: int, about: str) -> Any:
    return Field(default, ge=0, le=3_600_000, description=about)


class TimedTask(BaseTask):
    """The defaults here suit an item whose right answer is in a column. A field's description is
    its comment in study.toml."""

    answer: Text | None = Field(None, description="the items' column with the right answer")
    keys: list[Key] = Field(
        [], max_length=9, description="one for each answer, in their alphabetical order"
    )
    rotate_keys: bool = Field(True, description="whether participants differ in each answer's key")
    conditions: list[Text] = Field([], description="more columns of the items that hold conditions")
    case: Case = Field("as-is", description="of the items: upper, lower or as-is")
    fixation_ms: int = duration(500, "a cross; 0 leaves it out")
    target_ms: int = duration(0, "how long an item stays; with 0, until the answer")
    timeout_ms: int = duration(3000, "the longest wait for an answer; 0 is no limit")
    interval_ms: int = duration(700, "the blank between trials")
    max_run: int = Field(
        3, ge=2, description="the most trials in a row with one answer or condition"
    )
    related_apart: int = Field(
        4, ge=0, le=50, description="the fewest trials between related items"
    )
    practice_criterion: float = Field(0.75, ge=0, le=1, description="the share that must be right")
    practice_rounds: int = Field(3, ge=1, le=20, description="the most tries at that")

    kind = "timed"
    answer_columns: ClassVar[tuple[str, ...]] = ("key", "response", "correct")
    # In English: its instructions, the `labels` of its answers, and any `more` texts.
    texts: ClassVar[dict[str, Any]]
    shows_keys: ClassVar[bool] = True  # below every item, and not only in practice
    factors: ClassVar[tuple[str, ...]] = ()  # columns of its own that the analysis tests
    usual_ms: ClassVar[int] = 700  # a simulated person's typical time
    usual_accuracy: ClassVar[float] = 0.95

    @classmethod
    def settled(cls, given: dict[str, Any], columns: dict[str, str]) -> dict[str, Any]:
        """A new study's settings, with the defaults that depend on others or on the items.

        `columns` has the items' own, by their names in lower case.
        """
        return given

    def answers(self, items: pd.DataFrame) -> list[str]:
        """In the order of the keys."""
        spelled = {answer.casefold(): answer for answer in items["expected"].unique()}
        return [spelled[key] for key in in_natural_order(spelled)]

    def keys_for(self, answers: list[str], turn: int) -> dict[str, str]:
        """With the answers moved on by `turn` keys."""
        count = len(answers)
        keys = self.keys or _USUAL_KEYS.get(count, " ".join("123456789"[:count])).split()
        if not 2 <= count == len(set(keys)) == len(keys):
            raise OptsegError(
                f"The right answers are {listing(answers, 12)}. There must be 2 to 9, and "
                f"{option('keys')} needs a different key for each."
            )
        return dict(zip(keys, answers[turn:] + answers[:turn], strict=True))

    def rotated(self, items: pd.DataFrame, seed: int) -> pd.DataFrame:
        """With what each `group` of participants sees, and the answers that are `expected`."""
        return items

    def spare_words(self, count: int) -> dict[str, int]:
        """If optseg can choose spare items itself: how many of each answer, for `count` trials."""
        return {}

    def trials(
        self, items: list[Item], spare: list[Item], practice: int, block: int, rng: random.Random
    ) -> list[tuple[str, int, Item]]:
        """One person's, each with its type and its block."""
        return in_blocks(items, spare, practice, block, self.max_run, self.related_apart, rng)

    @property
    def procedure(self) -> object:
        """What the spare items and the texts were made for, so that it cannot change later."""
        return self.answer

    def decision(self, answers: list[str]) -> str:
        """For a paper: what participants pressed a key to say."""
        return f"the item's category ({listing(answers, conjunction='or')})"

    @property
    def durations(self) -> dict[str, int]:
        """What is shown for a set time, by the setting's name."""
        return {name: ms for name, ms in self if name in ("fixation_ms", "target_ms") and ms}

    def stages(self, stand: Stand, trial: TimedTrial) -> list[Stage]:
        """What comes before the item."""
        return [stand.stage("fixation", self.fixation_ms, "+")]

    def screens(self, stand: Stand, trial: TimedTrial) -> list[Screen]:
        """One trial as a timeline."""
        return [stand.asking(trial, self.stages(stand, trial))]

    def between(self, stand: Stand, last: TimedTrial | None, trial: TimedTrial) -> list[Screen]:
        """What comes before a trial, such as a break. `last` is None at the start."""
        texts = stand.settings.texts
        if trial.block == 0 or (last is not None and last.block == trial.block):
            return []
        if last is not None and last.block:
            return stand.pages(texts.pause)
        return stand.pages(texts.start) if stand.settings.practice_trials else []

    def more_cells(self, answers: Sequence[Answer]) -> dict[str, object]:
        """For any further answer columns, from the screens after the first."""
        return {}

    def more_answers(self, is_right: bool, chance: float) -> list[Answer]:
        """A simulated person's answers to those screens. `chance` is random, from 0 to 1."""
        return []
