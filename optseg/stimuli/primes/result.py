"""Finished primes, and the folder that holds them."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import ClassVar

import pandas as pd

from optseg.core.errors import counted
from optseg.features.descriptions import describe_feature
from optseg.features.sources import data_versions
from optseg.files.codebook import ColumnDescription
from optseg.files.report.apa_table import ApaTable
from optseg.files.result import Result
from optseg.stimuli.lists.export.conditions_files import column_behind_header, write_conditions_file
from optseg.stimuli.lists.quality.balance import format_gap
from optseg.stimuli.nonwords.output.messages import GENERATOR_CHANGED, failed_screen_warnings
from optseg.stimuli.nonwords.result import GENERATOR_VERSION
from optseg.stimuli.primes.listed_cues import CHANGED_CUE_COLUMNS, changed_cue_warnings
from optseg.stimuli.primes.output.messages import (
    left_out_warnings,
    small_cell_warnings,
    weak_prime_warnings,
)
from optseg.stimuli.primes.output.paper import (
    COLUMNS,
    DESIGN_COLUMNS,
    describe_prime_feature,
    feature_means_table,
    means_by_kind,
    sources_used,
)
from optseg.stimuli.primes.output.report import report_page
from optseg.stimuli.primes.output.table import kinds_in, primes_by_target
from optseg.stimuli.primes.pool import PrimePool
from optseg.stimuli.primes.semantic_links import SemanticLinks

_MAX_EXAMPLES = 6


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
    columns = COLUMNS
    plural_noun = "primes"

    table: pd.DataFrame
    left_out: pd.DataFrame
    balance: pd.DataFrame
    pool: PrimePool
    links: SemanticLinks
    failed_screens: dict[str, str]  # why each kept prime that fails a screen does so
    changed_cues: pd.DataFrame  # the related primes that are not the cues that the targets name

    @property
    def kinds(self) -> list[str]:
        """Return the kinds of prime, in their order."""
        return kinds_in(self.table)

    def side_by_side(self) -> pd.DataFrame:
        """Return a row for each target, with a column for each kind of prime, for reading them."""
        return primes_by_target(self.table)

    def make_summary(self) -> str:
        """Return the text for the terminal: examples, the primes' means and the rotation."""
        by_target = self.side_by_side()
        n_kinds = len(self.kinds)
        stride = max(1, len(by_target) // _MAX_EXAMPLES)
        examples = by_target.iloc[::stride][:_MAX_EXAMPLES].reset_index()
        lines = [
            f"{counted(len(by_target), 'target')} with {counted(n_kinds, 'kind')} of prime "
            f"(seed {self.seed}), such as:",
            "",
            examples.to_string(index=False),
            "",
            means_by_kind(self.table, self.pool.targets).round(2).to_string(na_rep=""),
            "",
        ]
        if n_kinds > 1:
            lines.append(
                f"Each of {n_kinds} groups sees every target once, so test a multiple of {n_kinds} "
                "participants."
            )
            if len(self.balance):
                gap = format_gap(self.balance["gap"].max(), 2)
                lines.append(f"Within each cell, the lists' means differ by up to {gap} SD.")
        return "\n".join([*lines, "Read the primes before use: no list of words is complete."])

    @cached_property
    def warnings(self) -> list[str]:
        """Return warnings on left-out targets, small cells, and weak, changed or kept primes."""
        return [
            *left_out_warnings(self.pool, self.left_out),
            *small_cell_warnings(self.pool, self.table),
            *weak_prime_warnings(self.pool, self.table, self.left_out),
            *changed_cue_warnings(self.changed_cues),
            *failed_screen_warnings(self.failed_screens, self.plural_noun),
        ]

    def write(self, folder: Path) -> None:
        """Write the tables, and a file of conditions for each group, for PsychoPy's Builder."""
        super().write(folder)
        (folder / "conditions").mkdir()
        for number, rows in self.table.groupby("group"):
            write_conditions_file(rows, folder / "conditions" / f"group_{number}.xlsx")

    def make_report(self) -> str:
        """Return the page report.html, with the rotation, the means, the methods and the primes."""
        return report_page(
            self.pool,
            self.links,
            self.table,
            self.balance,
            self.left_out,
            self.notes,
            self.warnings,
        )

    def apa_table(self) -> ApaTable:
        """Return the means and SDs of each kind of prime, as a table for a paper."""
        return feature_means_table(self.pool, self.table)

    def describe_column(self, file: str, column: str) -> ColumnDescription | None:
        """Return the codebook's entry for a column of a saved file, or None if there is none."""
        if file.startswith("conditions/"):
            column = column_behind_header(column, list(self.table))
            file = "primes.csv"
        elif file == "items.csv":  # Later steps ask for any result's items by this name.
            file = "primes.csv"
        targets = self.pool.targets
        if file == "primes.csv" and column not in DESIGN_COLUMNS:
            if entry := describe_prime_feature(self.pool, column):
                return entry
            if column in CHANGED_CUE_COLUMNS and len(self.changed_cues):
                return CHANGED_CUE_COLUMNS[column]
            if column in targets.table.columns and not column.startswith("prime_"):
                return self._describe_input_column(targets.table, column)
            if column in targets.matched_features:
                return describe_feature(targets.items, column)
        return super().describe_column(file, column)

    def data_versions(self) -> dict[str, str]:
        """Return the hash or version of each input and source, and of any generator of nonwords."""
        sources = sources_used(self.pool, self.links, self.table)
        versions = super().data_versions() | data_versions(sources)
        if "unrelated" in self.kinds and not self.pool.targets.is_word.all():
            versions["generator"] = GENERATOR_VERSION  # It made the nonwords' unrelated primes.
        if self.links.vectors is not None:
            versions["vectors"] = self.links.vectors.sha256
        return versions

    def changes_since(self, stored: dict[str, str]) -> list[str]:
        """Return a phrase for each way in which the data differ from those that a recipe stored."""
        sources = {name: version for name, version in stored.items() if name != "generator"}
        changes = super().changes_since(sources)
        if stored.get("generator") != self.data_versions().get("generator"):
            changes.append(GENERATOR_CHANGED)
        return changes
