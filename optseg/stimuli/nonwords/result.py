"""Finished nonwords, and the folder that holds them."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import ClassVar

import pandas as pd

from optseg.core.errors import counted
from optseg.features.sources import data_versions
from optseg.files.codebook import ColumnDescription
from optseg.files.report.apa_table import ApaTable
from optseg.files.result import Result
from optseg.files.tables import write_table
from optseg.stimuli.lists.export import conditions_files
from optseg.stimuli.lists.export.conditions_files import column_behind_header
from optseg.stimuli.lists.quality.balance import format_gap
from optseg.stimuli.lists.roles import MATCHED_SUFFIX
from optseg.stimuli.nonwords.balance import MAX_GAP_SD, balance_table, is_gap_too_large
from optseg.stimuli.nonwords.output.messages import (
    GENERATOR_CHANGED,
    failed_screen_warnings,
    mismatch_warnings,
    shortfall_warnings,
)
from optseg.stimuli.nonwords.output.methods import methods_facts
from optseg.stimuli.nonwords.output.paper import (
    COLUMNS,
    describe_feature_column,
    feature_means_table,
    sources_used,
)
from optseg.stimuli.nonwords.output.report import report_page
from optseg.stimuli.nonwords.output.tables import feature_names
from optseg.stimuli.nonwords.screens.pronouncer import Pronouncer

SHORTFALL_COLUMNS = ["word", "made", "reason"]
# Recipes record this, so that an older one can say why it gives other nonwords.
GENERATOR_VERSION = "3"
_MAX_EXAMPLES = 8


@dataclass(repr=False, eq=False)
class Nonwords(Result):
    """Nonwords, and the words that they were modelled on.

    Attributes
    ----------
    table : DataFrame
        One row a nonword: `nonword`, `word`, the word's `list` and `condition` if it has them,
        `letters`, `syllables`, `neighbours`, `old20`, `bigram_frequency` and
        `transition_frequency`. The word's own features follow, and start with `word_`.
    shortfall : DataFrame
        Each `word` that got too few nonwords, how many were `made`, and the `reason`.
    items : DataFrame or None
        If the words were in lists: words and nonwords together, marked by `lexicality`.
    balance : DataFrame
        One row for each cell (list and condition) and feature: the means and SDs of its words and
        of its nonwords, and the `gap` between the means, in SDs of all the words.

    Examples
    --------
    >>> optseg.make_nonwords(["window", "ice cream"]).shortfall["word"].tolist()
    ['ice cream']
    """

    kind = "nonwords"
    tables: ClassVar = {
        "table": "nonwords.csv",
        "shortfall": "shortfall.csv",
        "items": "items.csv",
        "balance": "balance.csv",
    }
    columns = COLUMNS
    plural_noun = "nonwords"

    table: pd.DataFrame
    shortfall: pd.DataFrame
    items: pd.DataFrame | None
    n_requested: int
    pronouncer: Pronouncer
    failed_screens: dict[str, str]  # why each kept nonword that fails a screen does so

    def as_table(self) -> pd.DataFrame:
        """Return what a later step takes: words and nonwords together if in lists, or nonwords."""
        return self.table if self.items is None else self.items

    @cached_property
    def balance(self) -> pd.DataFrame:
        """Return the means, SDs and gap of words and nonwords, for each cell and feature."""
        return balance_table(self.table)

    def make_summary(self) -> str:
        """Return the text for the terminal: examples, the means, and how well those match."""
        features = feature_names(self.table)
        means = {
            "nonwords": self.table[features].mean().to_numpy(),
            "their words": self.table[[f"word_{name}" for name in features]].mean().to_numpy(),
        }
        stride = max(1, len(self.table) // _MAX_EXAMPLES)
        examples = ", ".join(self.table["nonword"].iloc[::stride][:_MAX_EXAMPLES])
        lines = [f"{counted(len(self.table), 'nonword')} (seed {self.seed}): {examples}", ""]
        lines += [pd.DataFrame(means, features).round(2).to_string(), ""]
        if not is_gap_too_large(self.balance).any():
            scope = " in every cell" if self.balance["cell"].nunique() > 1 else ""
            gap = self.balance["gap"].max()
            margin = f"{format_gap(gap, 2)} SD"
            if gap > MAX_GAP_SD:
                margin = f"{MAX_GAP_SD:.2f} SD or one item"
            lines.append(f"Means and endings match the words'{scope}, within {margin}.")
        if self.items is not None:
            lines.append("For lexical decision, items.csv and conditions hold their words too.")
        return "\n".join([*lines, "Read them before use: no list of words is complete."])

    @cached_property
    def warnings(self) -> list[str]:
        """Return warnings on missing nonwords, large gaps, and kept ones that fail a screen."""
        spec = self.reader.spec
        return [
            *shortfall_warnings(len(self.table), self.n_requested, self.shortfall),
            *mismatch_warnings(self.balance, spec.allow_added_letter or spec.pseudohomophones),
            *failed_screen_warnings(self.failed_screens, self.plural_noun),
        ]

    def write(self, folder: Path) -> None:
        """Write the tables that have rows, and for words in lists, the files of conditions."""
        write_table(self.table, folder / "nonwords.csv")
        write_table(self.balance, folder / "balance.csv")
        if len(self.shortfall):
            write_table(self.shortfall, folder / "shortfall.csv")
        if self.items is not None:
            write_table(self.items, folder / "items.csv")
            conditions_files.write_conditions_folder(
                self.items, self.reader.spec.rotate, folder / "conditions"
            )

    def make_report(self) -> str:
        """Return the page report.html, with the balance, the methods and the nonwords."""
        facts = methods_facts(
            self.reader.spec, self.table, self.balance, self.pronouncer, self.failed_screens
        )
        sources = sources_used(self.pronouncer)
        return report_page(self.table, self.balance, facts, sources, self.notes, self.warnings)

    def apa_table(self) -> ApaTable:
        """Return the means and SDs of the words and the nonwords, as a table for a paper."""
        return feature_means_table(self.table, self.pronouncer)

    def describe_column(self, file: str, column: str) -> ColumnDescription | None:
        """Return the codebook's entry for a column of a saved file, or None if there is none."""
        if file.startswith("conditions/") and self.items is not None:
            return self._describe_items_column(column_behind_header(column, list(self.items)))
        if file == "items.csv":
            return self._describe_items_column(column)
        if file == "nonwords.csv":
            return self._describe_nonwords_column(column)
        return super().describe_column(file, column)

    def _describe_nonwords_column(self, column: str) -> ColumnDescription | None:
        """Return the codebook's entry for a column of nonwords.csv."""
        entry = describe_feature_column(self.pronouncer, column)
        return entry or super().describe_column("nonwords.csv", column)

    def _describe_items_column(self, column: str) -> ColumnDescription | None:
        """Return the entry for a column of items.csv: the words' own, or else the nonwords'."""
        words_entry = super().describe_column("items.csv", column)
        if words_entry is not None and column != "letters":  # Letters are always counted anew.
            return words_entry
        entry = self._describe_nonwords_column(column)
        if entry and words_entry and words_entry.meaning.endswith(MATCHED_SUFFIX):
            return entry._replace(meaning=entry.meaning + MATCHED_SUFFIX)
        return entry

    def data_versions(self) -> dict[str, str]:
        """Return the hash or version of each input and source, and the generator's version."""
        sources = data_versions(sources_used(self.pronouncer))
        return super().data_versions() | sources | {"generator": GENERATOR_VERSION}

    def changes_since(self, stored: dict[str, str]) -> list[str]:
        """Return what differs from a recipe's data. A new generator is reason enough alone."""
        if stored.get("generator") == GENERATOR_VERSION:
            return super().changes_since(stored)
        return [GENERATOR_CHANGED]

    @classmethod
    def from_folder(cls, folder: Path, kind: str) -> "Nonwords":
        """Load saved nonwords, with an empty shortfall if none is saved."""
        result = super().from_folder(folder, kind)
        if result.shortfall is None:
            result.shortfall = pd.DataFrame(columns=SHORTFALL_COLUMNS)
        return result
