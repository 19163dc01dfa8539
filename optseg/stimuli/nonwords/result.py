"""Finished nonwords, and the folder that holds them."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import ClassVar

import pandas as pd

from optseg.core.errors import counted
from optseg.core.spelling import option
from optseg.features.sources import identities
from optseg.files.codebook import Column
from optseg.files.recipe import FORMAT, NONWORDS, OlderNonwords
from optseg.files.report.journal import JournalTable
from optseg.files.result import Result
from optseg.files.settings import read_toml
from optseg.files.tables import write_table
from optseg.stimuli.lists import conditions
from optseg.stimuli.lists.balance import gap_text
from optseg.stimuli.lists.paper import exported_as
from optseg.stimuli.lists.roles import MATCHED
from optseg.stimuli.nonwords import paper
from optseg.stimuli.nonwords.balance import LIMIT, balance_of, is_too_large
from optseg.stimuli.nonwords.doubts import doubts_warning
from optseg.stimuli.nonwords.sounds import Ear

SHORTFALL = ["word", "made", "reason"]
GENERATOR = "3"  # in recipes, so that an older one can say why it gives other nonwords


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
    columns = paper.COLUMNS
    plural = "nonwords"

    table: pd.DataFrame
    shortfall: pd.DataFrame
    items: pd.DataFrame | None
    wanted: int
    ear: Ear
    doubts: dict[str, str]  # the screen that each doubtful nonword of an earlier folder fails

    def as_table(self) -> pd.DataFrame:
        return self.table if self.items is None else self.items

    @property
    def features(self) -> list[str]:
        return [column.removeprefix("word_") for column in self.table if column.startswith("word_")]

    @cached_property
    def balance(self) -> pd.DataFrame:
        return balance_of(self.table)

    def summary(self) -> str:
        names = self.features
        means = {
            "nonwords": self.table[names].mean().to_numpy(),
            "their words": self.table[[f"word_{name}" for name in names]].mean().to_numpy(),
        }
        examples = ", ".join(self.table["nonword"].iloc[:: max(1, len(self.table) // 8)][:8])
        lines = [f"{counted(len(self.table), 'nonword')} (seed {self.seed}): {examples}", ""]
        lines += [pd.DataFrame(means, names).round(2).to_string(), ""]
        if not is_too_large(self.balance).any():
            where = " in every cell" * (self.balance["cell"].nunique() > 1)
            gap = self.balance["gap"].max()
            within = f"{LIMIT:.2f} SD or one item" if gap > LIMIT else f"{gap_text(gap, 2)} SD"
            lines.append(f"Means and endings match the words'{where}, within {within}.")
        if self.items is not None:
            lines.append("For lexical decision, items.csv and conditions hold their words too.")
        return "\n".join([*lines, "Read them before use: no list of words is complete."])

    @cached_property
    def warnings(self) -> list[str]:
        return self._short() + self._unmatched() + doubts_warning(self.doubts, self.plural)

    def _unmatched(self) -> list[str]:
        large = self.balance[is_too_large(self.balance)].sort_values("gap", ascending=False)
        if large.empty:
            return []
        lines = [
            f"No closer nonwords were found, and these differ from their words by over {LIMIT} SD:"
        ]
        for row in large[:8].itertuples():
            style = ".0%" if row.feature.startswith("ends in") else ".2f"
            cell = f" ({row.cell})" * (row.cell != "all")
            lines.append(
                f"  {row.feature}{cell}: {row.nonword_mean:{style}} against the words' "
                f"{row.word_mean:{style}}, a gap of {row.gap:.2f} SD"
            )
        if len(large) > 8:
            lines.append("  balance.csv has the rest.")
        if self._are_too_far_from_words(large):
            lines.append(
                "Most spellings with many neighbours are a common word with one letter added, such "
                "as blick. To allow those, make the nonwords anew with "
                f"{option('allow_added_letter', True)}."
            )
        return ["\n".join(lines)]

    def _are_too_far_from_words(self, large: pd.DataFrame) -> bool:
        """Return whether words with a letter added, which were left out, could close these gaps."""
        spec, old20 = self.reader.spec, large[large["feature"] == "old20"]
        # With an OLD20 under 2, some of the closest words are a single letter away.
        is_far = (old20["word_mean"] < 2) & (old20["nonword_mean"] > old20["word_mean"])
        return bool(is_far.any()) and not (spec.allow_added_letter or spec.pseudohomophones)

    def _short(self) -> list[str]:
        if not (missing := self.wanted - len(self.table)):
            return []
        lines = [f"{missing:,} of the {self.wanted:,} could not be made."]
        lines += [
            f'  "{r.word}" got {r.made}: {r.reason}' for r in self.shortfall[:10].itertuples()
        ]
        lines += ["  shortfall.csv has the rest."] * (len(self.shortfall) > 10)
        return ["\n".join(lines)]

    def write(self, folder: Path) -> None:
        write_table(self.table, folder / "nonwords.csv")
        write_table(self.balance, folder / "balance.csv")
        if len(self.shortfall):
            write_table(self.shortfall, folder / "shortfall.csv")
        if self.items is not None:
            write_table(self.items, folder / "items.csv")
            conditions.write_conditions(self.items, self.reader.spec.rotate, folder / "conditions")

    def report(self) -> str:
        from optseg.stimuli.nonwords.report import report_page

        return report_page(self)

    def journal_table(self) -> JournalTable:
        return paper.journal_table(self)

    def describe(self, file: str, column: str) -> Column | None:
        if file.startswith("conditions/") and self.items is not None:
            file, column = "items.csv", exported_as(column, list(self.items))
        if file == "nonwords.csv":
            return paper.describe_feature(self.ear, column) or super().describe(file, column)
        own = super().describe(file, column)
        if file != "items.csv" or (own is not None and column != "letters"):
            return own
        found = paper.describe_feature(self.ear, column) or super().describe("nonwords.csv", column)
        matched = MATCHED * (own is not None and own.meaning.endswith(MATCHED))
        return found and found._replace(meaning=found.meaning + matched)

    def data(self) -> dict[str, str]:
        return super().data() | identities(paper.sources_used(self.ear)) | {"generator": GENERATOR}

    def changes_since(self, stored: dict[str, str]) -> list[str]:
        if stored.get("generator") == GENERATOR:
            return super().changes_since(stored)
        return ["the way in which optseg makes nonwords has changed"]

    @classmethod
    def from_folder(cls, folder: Path, kind: str) -> Result:
        result = super().from_folder(folder, kind)
        if vars(result)["shortfall"] is None:
            vars(result)["shortfall"] = pd.DataFrame(columns=SHORTFALL)
        if result.seed is None and (folder / NONWORDS).is_file():
            result.seed = read_toml(folder / NONWORDS, OlderNonwords, FORMAT).seed
        return result
