"""Finished nonwords, and the folder that holds them."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import ClassVar

import pandas as pd

from optseg.core.errors import counted
from optseg.features.items import Items
from optseg.files.result import Result
from optseg.files.tables import write_table
from optseg.files.tables.table import whole_if_possible
from optseg.stimuli.lists import conditions
from optseg.stimuli.nonwords import older

SHORTFALL = ["word", "made", "reason"]


def lexical_decision(
    items: Items, table: pd.DataFrame, word_features: pd.DataFrame
) -> pd.DataFrame:
    """The words with all their columns, and their nonwords in the same lists and conditions."""
    words = items.frame([], items.ids.index).reset_index(drop=True)
    words = words.rename(columns=lambda c: c.lower() if c.lower() in ("list", "condition") else c)
    spelled = [column for column in word_features if column not in words or column == "letters"]
    words[spelled] = word_features[spelled]
    nonwords = table[[c for c in table if c in words and c not in ("word", items.id)]].copy()
    nonwords[items.id], nonwords["template"] = table["nonword"], table["word"]
    words.insert(1, "lexicality", "word")
    both = pd.concat([words, nonwords.assign(lexicality="nonword")], ignore_index=True)
    both = pd.DataFrame({name: whole_if_possible(column) for name, column in both.items()})
    return both.sort_values("list", kind="stable").reset_index(drop=True)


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

    Examples
    --------
    >>> optseg.make_nonwords(["window", "ice cream"]).shortfall["word"].tolist()
    ['ice cream']
    """

    kind = "nonwords"
    tables: ClassVar = {"table": "nonwords.csv", "shortfall": "shortfall.csv", "items": "items.csv"}
    plural = "nonwords"

    table: pd.DataFrame
    shortfall: pd.DataFrame
    items: pd.DataFrame | None
    wanted: int

    def as_table(self) -> pd.DataFrame:
        return self.table if self.items is None else self.items

    def summary(self) -> str:
        names = [
            column.removeprefix("word_") for column in self.table if column.startswith("word_")
        ]
        means = {
            "nonwords": self.table[names].mean().to_numpy(),
            "their words": self.table[[f"word_{name}" for name in names]].mean().to_numpy(),
        }
        examples = ", ".join(self.table["nonword"].iloc[:: max(1, len(self.table) // 8)][:8])
        lines = [f"{counted(len(self.table), 'nonword')} (seed {self.seed}): {examples}", ""]
        lines += [pd.DataFrame(means, names).round(2).to_string(), ""]
        if self.items is not None:
            lines.append("For lexical decision, items.csv and conditions hold their words too.")
        return "\n".join([*lines, "Read them before use: no list of words is complete."])

    @cached_property
    def warnings(self) -> list[str]:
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
        if len(self.shortfall):
            write_table(self.shortfall, folder / "shortfall.csv")
        if self.items is not None:
            write_table(self.items, folder / "items.csv")
            conditions.write_conditions(self.items, self.reader.spec.rotate, folder / "conditions")

    @classmethod
    def from_folder(cls, folder: Path, kind: str) -> Result:
        result = super().from_folder(folder, kind)
        if vars(result)["shortfall"] is None:
            vars(result)["shortfall"] = pd.DataFrame(columns=SHORTFALL)
        if result.seed is None and (folder / older.NAME).is_file():
            result.seed = older.read_stored(folder).seed
        return result
