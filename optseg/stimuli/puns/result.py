"""Screened sentences, and the folder that holds them."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from optseg.core.errors import counted, remarks
from optseg.files.folders import PathLike, result_folder
from optseg.files.report.page import render
from optseg.files.tables import write_table

FLAG, MOST_PRINTED, MOST_SHOWN = 0.5, 10, 3000


@dataclass(repr=False)
class Puns:
    table: pd.DataFrame  # one row a sentence, in their own order
    spans: list[tuple[int, int]]  # where each one's word is
    notes: list[str]
    files: list[Path]  # all that was read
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

    def as_table(self) -> pd.DataFrame:
        return self.table

    def _parts(self, row: int) -> tuple[str, str, str]:
        text, (start, end) = self.table.at[row, "sentence"], self.spans[row]
        return text[:start], text[start:end], text[end:]

    def __repr__(self) -> str:
        top = self.flagged["probability"].head(MOST_PRINTED)
        lines = ["{:.2f}  {}*{}*{}".format(p, *self._parts(row)) for row, p in top.items()]
        return "\n".join([self.headline, *lines, self.caution, *remarks(self.notes)])

    def save(self, folder: PathLike, *, overwrite: bool = False) -> Path:
        ranked = self._ranked.head(MOST_SHOWN)[["probability", "sense_1", "sense_2"]]
        rows = [(p, self._parts(row), senses) for row, p, *senses in ranked.itertuples()]
        values = {
            "headline": self.headline,
            "caution": self.caution,
            "flag": FLAG,
            "total": len(self.table),
        }
        with result_folder(folder, overwrite, "puns", self.files) as new:
            write_table(self.table, new / "puns.csv")
            page = render("stimuli/puns/report.html", rows=rows, notes=self.notes, warnings=[], **values)
            (new / "report.html").write_bytes(page.encode())
        return Path(folder).expanduser()
