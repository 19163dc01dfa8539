"""Screened sentences, and the folder that holds them."""

from dataclasses import dataclass
from typing import ClassVar

import pandas as pd

from optseg.core.errors import counted
from optseg.features.described import credit
from optseg.files.codebook import INPUT
from optseg.files.report.page import render
from optseg.files.result import Result
from optseg.stimuli.puns import SENSES_FROM

FLAG, MOST_PRINTED, MOST_SHOWN = 0.5, 10, 3000
_MODEL, _WORDNET = (credit(name) for name in ("puns", "wordnet"))


@dataclass(repr=False, eq=False)
class Puns(Result):
    """Screened sentences.

    Attributes
    ----------
    table : DataFrame
        One row a sentence, in their own order: `sentence`, `probability`, `word`, `sense_1`,
        `sense_2`, and then your own columns.
    flagged : DataFrame
        The rows with a probability of 0.5 or more, the likeliest first.

    Examples
    --------
    >>> len(optseg.screen_puns(["The train leaves at six."]).flagged)
    0
    """

    kind = "puns"
    tables: ClassVar = {"table": "puns.csv"}
    columns: ClassVar = {
        "puns.csv": {
            "sentence": ("The sentence", "text", INPUT),
            "probability": ("The probability that it holds a pun", "0 to 1", _MODEL),
            "word": ("The word that is likeliest to be the pun", "text", _MODEL),
            "sense_1": (
                f"One of the word's two senses, if the probability is {SENSES_FROM} or more",
                "text",
                _WORDNET,
            ),
            "sense_2": ("The other of those senses", "text", _WORDNET),
        }
    }
    plural = "probabilities"

    table: pd.DataFrame
    spans: list[tuple[int, int]]  # where each one's word is
    pun_share: float  # the probabilities hold among sentences of which this share are puns

    @property
    def flagged(self) -> pd.DataFrame:
        """The sentences with a probability of 0.5 or more, the likeliest first."""
        return self._ranked[self._ranked["probability"] >= FLAG]

    @property
    def _ranked(self) -> pd.DataFrame:
        return self.table.sort_values("probability", ascending=False, kind="stable")

    @property
    def headline(self) -> str:
        return f"{len(self.flagged):,} of {counted(len(self.table), 'sentence')} may hold a pun."

    @property
    def caution(self) -> str:
        return (
            f"The probabilities hold for a set in which about {self.pun_share:.0%} of the "
            "sentences are puns. Where puns are rarer, the true chance is lower. The model flags "
            "some ordinary sentences and misses some puns, so read them yourself. Nothing has "
            "been left out."
        )

    def _parts(self, row: int) -> tuple[str, str, str]:
        text, (start, end) = self.table.at[row, "sentence"], self.spans[row]
        return text[:start], text[start:end], text[end:]

    def summary(self) -> str:
        top = self.flagged["probability"].head(MOST_PRINTED)
        lines = ["{:.2f}  {}*{}*{}".format(p, *self._parts(row)) for row, p in top.items()]
        return "\n".join([self.headline, *lines, self.caution])

    def report(self) -> str:
        ranked = self._ranked.head(MOST_SHOWN)[["probability", "sense_1", "sense_2"]]
        rows = [(p, self._parts(row), senses) for row, p, *senses in ranked.itertuples()]
        values = {
            "headline": self.headline,
            "caution": self.caution,
            "flag": FLAG,
            "senses_from": SENSES_FROM,
            "total": len(self.table),
        }
        return render(
            "stimuli/puns/report.html", rows=rows, notes=self.notes, warnings=[], **values
        )
