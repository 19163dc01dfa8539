"""Scores, and the folder that holds them."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from optseg.errors import counted, listing, remarks
from optseg.output import PathLike, result_folder
from optseg.scoring.trials import MADE_UP
from optseg.tables import write_table

LOW_RELIABILITY = 0.7


@dataclass(repr=False)
class Scores:
    table: pd.DataFrame  # one row for each item and attribute
    reliability: pd.DataFrame  # one row for each attribute and item type
    raters: pd.DataFrame | None
    exclusions: pd.DataFrame  # one row for each row of the responses that did not count
    method: str
    is_rating: bool
    mode: str  # real, pilot or simulated; empty if the responses do not say
    notes: list[str]
    files: list[Path]  # all that was read

    @property
    def wide(self) -> pd.DataFrame:
        """One row an item, ready for `make_lists`."""
        wide = self.table.pivot(index=["item_type", "item"], columns="attribute", values="score")
        wide = wide.rename(columns=lambda name: name + "_score" * (name in wide.index.names))
        return wide.swaplevel().reset_index().rename_axis(columns=None)

    def as_table(self) -> pd.DataFrame:
        return self.wide

    @property
    def warnings(self) -> list[str]:
        found = [f"These are {self.mode} responses, and no finding."] * (self.mode in MADE_UP)
        low = self.reliability[~(self.reliability["split_half"] >= LOW_RELIABILITY)]
        if len(low):
            names = listing((f"{row.attribute} ({row.item_type})" for row in low.itertuples()), 12)
            found.append(
                f"Split-half reliability is below {LOW_RELIABILITY}, or unknown, for {names}."
            )
        if self.raters is not None and len(odd := self.raters[self.raters["flagged"]]):
            found.append(
                f"{counted(len(odd), 'rater')} agreed with no one, and still count: "
                f"{listing(odd['participant'])}."
            )
        return found

    def __repr__(self) -> str:
        counts = self.exclusions["reason"].value_counts()
        excluded = [f"{count:>9,}  rows left out: {reason}" for reason, count in counts.items()]
        raters = "" if self.raters is None else f", from {counted(len(self.raters), 'rater')}"
        scored = f"{self.reliability['trials'].sum():>9,}  trials scored{raters}"
        ending = remarks(self.notes, self.warnings)
        table = self.reliability.to_string(index=False, max_rows=40)
        return "\n".join([*excluded, scored, "", table, "", *ending])

    def save(self, folder: PathLike, *, overwrite: bool = False) -> Path:
        from optseg.scoring.report import report_page

        tables = {"scores": self.table, "scores_wide": self.wide, "reliability": self.reliability}
        tables |= {"exclusions": self.exclusions} | (
            {} if self.raters is None else {"raters": self.raters}
        )
        with result_folder(folder, overwrite, "scores", self.files) as new:
            for name, table in tables.items():
                is_marked = name == "scores" and self.mode in MADE_UP
                write_table(
                    table.assign(mode=self.mode) if is_marked else table, new / f"{name}.csv"
                )
            (new / "report.html").write_bytes(report_page(self).encode())
        return Path(folder).expanduser()
