"""Finished primes, and the folder that holds them."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import ClassVar

import pandas as pd

from optseg.core.errors import counted
from optseg.features.described import describe_feature
from optseg.features.sources import identities
from optseg.files.codebook import Column
from optseg.files.report.journal import JournalTable
from optseg.files.result import Result
from optseg.stimuli.lists.balance import gap_text
from optseg.stimuli.lists.conditions import write_for_builder
from optseg.stimuli.lists.paper import exported_as
from optseg.stimuli.nonwords.doubts import doubts_warning
from optseg.stimuli.nonwords.result import GENERATOR
from optseg.stimuli.primes import paper, remarks
from optseg.stimuli.primes.listed_cues import CUES_IN_USE, changed_cues_warning
from optseg.stimuli.primes.meaning import Meaning
from optseg.stimuli.primes.stock import Stock

LIMIT = 0.25  # SDs between two lists' means, above which the report marks the gap


@dataclass(repr=False, eq=False)
class Primes(Result):
    """Targets with their primes, rotated over groups of participants.

    Attributes
    ----------
    table : DataFrame
        One row for each `target` and `prime_type`: the `prime`, the `group` of participants that
        sees this pair, and the target's `list`. The target's own columns follow, and then the
        prime's features, which start with `prime_`.
    left_out : DataFrame
        Each `target` that is not in the table, its `cell` of the design, and the `reason`.
    balance : DataFrame
        One row for each `cell` and matched `feature`: each list's mean, and the `gap` between the
        highest and the lowest, in SDs of all the targets.

    Examples
    --------
    >>> optseg.make_primes(["window", "garden"]).table["prime_type"].tolist()
    ['identity', 'unrelated', 'identity', 'unrelated']
    """

    kind = "primes"
    tables: ClassVar = {"table": "primes.csv", "left_out": "left_out.csv", "balance": "balance.csv"}
    columns = paper.COLUMNS
    plural = "primes"

    table: pd.DataFrame
    left_out: pd.DataFrame
    balance: pd.DataFrame
    stock: Stock
    meaning: Meaning
    doubts: dict[str, str]  # why each doubtful prime of an earlier folder would not be chosen anew
    new_cues: pd.DataFrame  # the related primes that are not the cues that the targets name

    @property
    def kinds(self) -> list[str]:
        return self.table["prime_type"].unique().tolist()

    def side_by_side(self) -> pd.DataFrame:
        """A row for each target, with a column for each kind of prime: for reading them."""
        wide = self.table.pivot(index="target", columns="prime_type", values="prime")
        return wide.loc[self.table["target"].unique(), self.kinds].rename_axis(columns=None)

    def summary(self) -> str:
        wide, n_kinds = self.side_by_side(), len(self.kinds)
        examples = wide.iloc[:: max(1, len(wide) // 6)][:6].reset_index()
        lines = [
            f"{counted(len(wide), 'target')} with {counted(n_kinds, 'kind')} of prime "
            f"(seed {self.seed}), such as:",
            "",
            examples.to_string(index=False),
            "",
            paper.means_by_kind(self).round(2).to_string(na_rep=""),
            "",
        ]
        if n_kinds > 1:
            lines.append(
                f"Each of {n_kinds} groups sees every target once, so test a multiple of {n_kinds} "
                "participants."
            )
            if len(self.balance):
                gap = gap_text(self.balance["gap"].max(), 2)
                lines.append(f"Within each cell, the lists' means differ by up to {gap} SD.")
        return "\n".join([*lines, "Read the primes before use: no list of words is complete."])

    @cached_property
    def warnings(self) -> list[str]:
        found = [remarks.left_out_warning(self.stock, self.left_out)] if len(self.left_out) else []
        sizes = paper.cells_of(self).value_counts() // len(self.kinds)
        if len(small := sizes[sizes < len(self.kinds)]):
            found.append(
                f'The cell "{small.index[-1]}" has only {counted(small.iloc[-1], "target")}, so a '
                "participant does not see every kind of prime in it."
            )
        found += remarks.weak_primes_warning(self.stock, self.table, self.left_out)
        found += changed_cues_warning(self.new_cues)
        return found + doubts_warning(self.doubts, self.plural)

    def write(self, folder: Path) -> None:
        super().write(folder)
        (folder / "conditions").mkdir()
        for number, rows in self.table.groupby("group"):
            write_for_builder(rows, folder / "conditions" / f"group_{number}.xlsx")

    def report(self) -> str:
        from optseg.stimuli.primes.report import report_page

        return report_page(self)

    def journal_table(self) -> JournalTable:
        return paper.journal_table(self)

    def describe(self, file: str, column: str) -> Column | None:
        if file.startswith("conditions/"):
            file, column = "primes.csv", exported_as(column, list(self.table))
        file = "primes.csv" if file == "items.csv" else file  # as later steps ask for any items
        targets = self.stock.targets
        if file == "primes.csv" and column not in paper.DESIGN:
            if found := paper.describe_prime(self, column):
                return found
            if column in CUES_IN_USE and len(self.new_cues):
                return CUES_IN_USE[column]
            if column in targets.table.columns and not column.startswith("prime_"):
                return self._input_column(targets.table, column)
            if column in targets.matched:
                return describe_feature(targets.items, column)
        return super().describe(file, column)

    def data(self) -> dict[str, str]:
        vectors = self.meaning.vectors
        found = super().data() | identities(paper.sources_used(self))
        if "unrelated" in self.kinds and not self.stock.targets.is_word.all():
            found["generator"] = GENERATOR  # which made the nonwords' unrelated primes
        return found | ({} if vectors is None else {"vectors": vectors.sha256})

    def changes_since(self, stored: dict[str, str]) -> list[str]:
        changes = super().changes_since({k: v for k, v in stored.items() if k != "generator"})
        if stored.get("generator") != self.data().get("generator"):
            changes.append("the way in which optseg makes nonwords has changed")
        return changes
