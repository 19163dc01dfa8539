"""Lexical decision: is it a word? Items with a `prime` are primed, with or without a mask."""

from typing import Any

import pandas as pd
from pydantic import Field

from optseg.core.errors import OptsegError, listing
from optseg.core.spelling import command, option
from optseg.experiment.settings import Text
from optseg.experiment.timed.screens import Stage, Stand
from optseg.experiment.timed.task import Case, TimedTask, TimedTrial, duration
from optseg.stimuli.lists.roles import lexicality_of

TEXTS: dict[str, dict[str, Any]] = {
    "en": {
        "instructions": "You will see strings of letters, one at a time. Decide whether each is a "
        "real word, as quickly and as accurately as you can. Keep a finger on each "
        "key.\n\n{keys}\n",
        "labels": {"word": "a word", "nonword": "not a word"},
        "two_strings": "If you see two strings in a row, decide on the second.",
    },
    "nl": {
        "instructions": "Je ziet steeds een reeks letters. Beslis zo snel en zo goed mogelijk of "
        "het "
        "een bestaand woord is. Houd op elke toets een vinger.\n\n{keys}\n",
        "labels": {"word": "een woord", "nonword": "geen woord"},
        "two_strings": "Zie je twee reeksen na elkaar, beslis dan over de tweede.",
    },
}
LONGEST_MASKED = 100  # ms. People can read a prime that lasts longer.


class LexicalDecision(TimedTask):
    answer: Text | None = Field("lexicality", description='the column with "word" or "nonword"')
    timeout_ms: int = duration(2500, "the longest wait for an answer; 0 is no limit")
    mask_ms: int = duration(0, "a row of # before the prime")
    prime_ms: int = duration(0, "the items' column `prime`")
    gap_ms: int = duration(0, "a blank between the prime and its target")
    prime_case: Case = Field("lower", description="of the primes")

    texts, shows_keys, usual_ms = TEXTS, False, 610

    @classmethod
    def settled(cls, given: dict[str, Any], columns: dict[str, str]) -> dict[str, Any]:
        if given.get("answer") is None and "lexicality" not in columns:
            raise OptsegError(
                'Lexical decision needs words and nonwords, with a column "lexicality" that says '
                f"which is which. `{command('make_nonwords')}` adds both to your words. Or name "
                f"your own column with {option('answer')}."
            )
        if "prime" not in columns:
            if names := [option(name) for name in ("prime_ms", "mask_ms") if given.get(name)]:
                raise OptsegError(f'{listing(names)} needs items with a column "prime".')
            return {"case": "lower"} | given
        # As in Forster & Davis (1984). A visible prime needs no mask.
        if given.get("prime_ms", 50) <= LONGEST_MASKED and given.get("mask_ms") != 0:
            return {"case": "upper", "fixation_ms": 0, "mask_ms": 500, "prime_ms": 50} | given
        return {"case": "upper", "prime_ms": 150, "gap_ms": 50} | given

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

    def spare_words(self, count: int) -> dict[str, int]:
        return dict.fromkeys(["word", "nonword"], -(-count // 2))

    @property
    def durations(self) -> dict[str, int]:
        own = {name: ms for name, ms in self if name in ("mask_ms", "prime_ms", "gap_ms") and ms}
        return super().durations | own

    def stages(self, stand: Stand, trial: TimedTrial) -> list[Stage]:
        prime = stand.cased(trial.cells.get("prime", ""), self.prime_case)
        return [
            *super().stages(stand, trial),
            stand.stage("mask", self.mask_ms, "#" * max(len(prime), len(trial.cells["item"]))),
            stand.stage("prime", self.prime_ms, prime),
            stand.stage("gap", self.gap_ms, ""),
        ]


TASK = LexicalDecision
