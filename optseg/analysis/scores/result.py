"""Scores, and the folder that holds them."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from optseg.analysis.scores.trials import MADE_UP
from optseg.core.arguments import PathLike
from optseg.core.errors import counted, listing, remarks
from optseg.experiment.study import KIND_COLUMNS
from optseg.files.folders import result_folder
from optseg.files.tables import write_table
from optseg.stats import raters as verdicts

LOW_RELIABILITY = 0.7


@dataclass(repr=False)
class Scores:
    table: pd.DataFrame  # one row for each item and attribute
    reliability: pd.DataFrame  # one row for each attribute and item type
    raters: pd.DataFrame | None
    exclusions: pd.DataFrame  # one row for each row of the responses that did not count
    usage: pd.Series | None  # how often each point of a rating scale was used
    method: str
    keeps_flagged: bool
    mode: str  # real, pilot or simulated; empty if the responses do not say
    notes: list[str]
    files: list[Path]  # all that was read

    @property
    def wide(self) -> pd.DataFrame:
        """One row an item, ready for `make_lists`."""
        keys = ["item_type", "item", *(kind for kind in KIND_COLUMNS if kind in self.table)]
        wide = self.table.pivot(index=keys, columns="attribute", values="score")
        wide = wide.rename(columns=lambda name: name + "_score" * (name in wide.index.names))
        return wide.swaplevel(0, 1).reset_index().rename_axis(columns=None)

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
        if len(unrated := self.table["item"][self.table["n"] == 0].unique()):
            found.append(
                f"Nobody rated {counted(len(unrated), 'item')} on one or more attributes, so those "
                f"scores are empty: {listing(unrated)}."
            )
        return found + ([] if self.raters is None else self._rater_warnings(self.raters))

    def _rater_warnings(self, raters: pd.DataFrame) -> list[str]:
        found = []
        for (is_flagged, verdict), own in raters[raters["verdict"] != ""].groupby(
            ["flagged", "verdict"]
        ):
            who, names = counted(len(own), "rater"), listing(own["participant"], 30)
            if is_flagged:
                what = (
                    "seemed to reverse the scale"
                    if verdict == verdicts.REVERSED
                    else "agreed with no one"
                )
                fate = (
                    "They still count."
                    if self.keeps_flagged
                    else "They are left out; --keep-flagged keeps them."
                )
                found.append(f"{who} {what}: {names}. {fate}")
                continue
            what = (
                "may have reversed the scale" if verdict == verdicts.REVERSED else "think otherwise"
            )
            found.append(
                f"A group of {who} agree with each other, but not with the rest, and {what}: "
                f"{names}. They count. If you know that they misunderstood, add --leave-out "
                "with their ids."
            )
        return found

    def __repr__(self) -> str:
        counts = self.exclusions["reason"].value_counts()
        lines = [f"{count:>9,}  rows left out: {reason}" for reason, count in counts.items()]
        lines.append(f"{self.reliability['trials'].sum():>9,}  trials scored")
        if self.raters is not None:
            left_out = self.raters["flagged"].sum() * (not self.keeps_flagged)
            lines[-1] += f", from {counted(len(self.raters) - left_out, 'rater')}"
        lines += ["", self.reliability.to_string(index=False, max_rows=40), ""]
        if self.usage is not None:
            used = self.usage.to_frame("times used").T.rename_axis(columns="rating")
            lines += [used.to_string(), ""]
        return "\n".join(lines + remarks(self.notes, self.warnings))

    def save(self, folder: PathLike, *, overwrite: bool = False) -> Path:
        from optseg.analysis.scores.report import report_page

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
