"""Recognition memory: study half of the items, wait, and then say of each whether it is old."""

import random
from collections.abc import Sequence
from typing import Any

import pandas as pd
from pydantic import Field

from optseg.core.errors import OptsegError
from optseg.experiment.shuffling import shuffled
from optseg.experiment.timed.items import conditions_of
from optseg.experiment.timed.order import FILLERS, Item, in_blocks, ordered
from optseg.experiment.timed.screens import MESSAGE, Stand
from optseg.experiment.timed.task import TimedTask, duration
from optseg.experiment.timed.trial import TimedTrial
from optseg.experiment.timeline import Answer, Screen, text_element
from optseg.files.tables.names import in_natural_order

TEXTS: dict[str, Any] = {
    "instructions": "First you will see a series of items. Try to remember them.\n\nThen comes "
    "a test. For each item, say whether it was in the series, and how sure you are.\n\n{keys}\n",
    "labels": {
        "old": "seen before",
        "new": "new",
        "1": "guess",
        "2": "fairly sure",
        "3": "sure",
    },
    "more": {
        "study": "Try to remember the following items. You need not press any key.",
        "delay": "Please wait. The test starts shortly.",
        "test": "Now the test. Was the item in the series that you just saw?",
        "confidence": "How sure are you?",
    },
}
STUDY, POINTS = "study", "123"


def _as(item: Item, status: str) -> Item:
    """A studied item has no right answer."""
    cells = item.cells | {"status": status or "old", "expected": status}
    return item._replace(cells=cells, kinds=1 + (status == "old"))


class Recognition(TimedTask):
    timeout_ms: int = duration(0, "the longest wait for an answer; 0 is no limit")
    interval_ms: int = duration(300, "the blank between trials")
    study_ms: int = Field(2000, ge=1, le=600_000, description="how long an item is studied")
    delay_ms: int = duration(30_000, "the wait between study and test")

    texts, factors, usual_ms, usual_accuracy = TEXTS, ("status",), 1000, 0.8
    answer_columns = (*TimedTask.answer_columns, "confidence")

    @classmethod
    def settled(cls, given: dict[str, Any], columns: dict[str, str]) -> dict[str, Any]:
        if "answer" in given:
            raise OptsegError("In recognition, the right answer is whether an item was studied.")
        return given

    def answers(self, items: pd.DataFrame) -> list[str]:
        return ["new", "old"]

    def decision(self, answers: list[str]) -> str:
        return "whether the item was old or new"

    def spare_words(self, count: int) -> dict[str, int]:
        return {"word": count + 2 * FILLERS}

    def rotated(self, items: pd.DataFrame, seed: int) -> pd.DataFrame:
        """One group studies the odd lists, and the other the even ones."""
        if "group" in items or "prime" in items or len(items) < 4:
            raise OptsegError(
                "Recognition needs four or more items, with one row each and no primes."
            )
        lists = in_natural_order(items["list"].unique()) if "list" in items else []
        names = conditions_of(items, self.conditions)
        halves = items["list"].map(lists.index) % 2 if lists else pd.Series(0, items.index)
        shares = halves.groupby([items[name] for name in names] or (lambda _: 0)).mean()
        if not shares.between(0.4, 0.6).all():  # each condition is halved at random
            rows = items.loc[shuffled(list(items.index), random.Random(seed))]
            rows = rows.sort_values(names, kind="stable")
            halves = pd.Series(range(len(rows)), rows.index).reindex(items.index) % 2
        parts = []
        for group in (0, 1):
            status = (halves == group).map({True: "old", False: "new"})
            parts.append(items.assign(group=str(group + 1), status=status, expected=status))
        return pd.concat(parts, ignore_index=True)

    def trials(
        self, items: list[Item], spare: list[Item], practice: int, block: int, rng: random.Random
    ) -> list[tuple[str, int, Item]]:
        """Spare items stand at both ends of the study list, where memory is unusually good."""
        rehearsed = [_as(item, ("old", "new")[at % 2]) for at, item in enumerate(spare[:practice])]
        buffers, rest = spare[practice : practice + 2 * FILLERS], spare[practice + 2 * FILLERS :]
        fillers = [_as(item, "old") for item in buffers] + [_as(item, "new") for item in rest]
        old = [item for item in items if item.cells["status"] == "old"]
        shared = -1  # such as being old, which all of them are
        for item in old:
            shared &= item.kinds
        old = [item._replace(kinds=item.kinds & ~shared) for item in old]
        studied = [*buffers[:FILLERS], *ordered(old, self.max_run, 0, rng), *buffers[FILLERS:]]
        test = in_blocks(
            items,
            rehearsed + fillers * bool(rest),
            practice,
            block,
            self.max_run,
            self.related_apart,
            rng,
        )
        return [
            *((STUDY, 0, _as(item, "")) for item in shuffled(rehearsed[::2], rng)),
            *test[:practice],
            *((STUDY, 1, _as(item, "")) for item in studied),
            *test[practice:],
        ]

    @property
    def durations(self) -> dict[str, int]:
        return super().durations | {"study_ms": self.study_ms}

    def screens(self, stand: Stand, trial: TimedTrial) -> list[Screen]:
        if trial.trial_type == STUDY:
            stages = [stage for stage in self.stages(stand, trial) if stage["ms"]]
            return [
                stand.timed(
                    [stand.item(trial)], {}, self.study_ms, stages=stages, blank_ms=self.interval_ms
                )
            ]
        (asking,), points = super().screens(stand, trial), {point: point for point in POINTS}
        words = text_element(
            stand.settings.texts.more["confidence"], MESSAGE, 0.04, role="question"
        )
        sure = stand.timed(
            [words, *stand.hints(points)], points, 0, name="confidence", if_answered=True
        )
        # The feedback waits until they have said how sure they were.
        return [asking | {"feedback": None}, sure | {"feedback": asking["feedback"]}]

    def between(self, stand: Stand, last: TimedTrial | None, trial: TimedTrial) -> list[Screen]:
        texts, was_study = stand.settings.texts, last is not None and last.trial_type == STUDY
        if trial.trial_type == STUDY:
            return (
                []
                if was_study
                else super().between(stand, last, trial) + stand.pages(texts.more["study"])
            )
        if last is not None and not was_study:
            return super().between(stand, last, trial)
        waits = was_study and trial.block > 0 and self.delay_ms > 0
        return [stand.message(texts.more["delay"], self.delay_ms)] * waits + stand.pages(
            texts.more["test"]
        )

    def more_cells(self, answers: Sequence[Answer]) -> dict[str, object]:
        has_answer = len(answers) > 1 and answers[0].values[0] is not None
        return {"confidence": answers[1].values[0]} if has_answer else {}

    def more_answers(self, is_right: bool, chance: float) -> list[Answer]:
        return [Answer((POINTS[int(3 * chance ** (0.5 if is_right else 1.5))],), 0.5, 0.5)]


TASK = Recognition
