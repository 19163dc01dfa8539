"""Lexical decision: is it a word? Items with a `prime` are primed, with or without a mask."""

from typing import Any

import pandas as pd
from pydantic import Field

from optseg.core.errors import OptsegError, listing
from optseg.core.option_names import command, option
from optseg.experiment.settings import Text
from optseg.experiment.timed.priming import Primed
from optseg.experiment.timed.task import duration
from optseg.stimuli.lists.roles import lexicality_of

TEXTS: dict[str, Any] = {
    "instructions": "You will see strings of letters, one at a time. Decide whether each is a "
    "real word, as quickly and as accurately as you can. Keep a finger on each "
    "key.\n\n{keys}\n",
    "labels": {"word": "a word", "nonword": "not a word"},
}


class LexicalDecision(Primed):
    answer: Text | None = Field("lexicality", description='the column with "word" or "nonword"')
    timeout_ms: int = duration(2500, "the longest wait for an answer; 0 is no limit")

    texts, shows_keys, usual_ms = TEXTS, False, 610

    @classmethod
    def settled(cls, given: dict[str, Any], columns: dict[str, str]) -> dict[str, Any]:
        if given.get("answer") is None and "lexicality" not in columns:
            raise OptsegError(
                'Lexical decision needs words and nonwords, with a column "lexicality" that says '
                f"which is which. `{command('make_nonwords')}` adds both to your words. Or name "
                f"your own column with {option('answer')}."
            )
        return {"case": "lower"} | super().settled(given, columns)

    def rotated(self, items: pd.DataFrame, seed: int) -> pd.DataFrame:
        expected = items["expected"].map(lexicality_of)
        if set(expected) != {"word", "nonword"}:
            raise OptsegError(
                f'"{self.answer}" must hold both "word" and "nonword", and it holds '
                f"{listing(items['expected'].unique())}."
            )
        return items.assign(expected=expected, lexicality=expected)

    def answers(self, items: pd.DataFrame) -> list[str]:
        return ["nonword", "word"]

    def decision(self, answers: list[str]) -> str:
        return "whether the item was a word"

    def spare_words(self, count: int) -> dict[str, int]:
        return dict.fromkeys(["word", "nonword"], -(-count // 2))


TASK = LexicalDecision
