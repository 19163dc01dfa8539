"""Finished nonwords, and the folder that holds them."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from optseg.core.arguments import PathLike
from optseg.core.errors import counted, remarks
from optseg.features.items import Items
from optseg.files.folders import result_folder
from optseg.files.tables import write_table
from optseg.files.tables.table import whole_if_possible
from optseg.stimuli.lists import conditions
from optseg.stimuli.nonwords.settings import Request, write_request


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


@dataclass(repr=False)
class Nonwords:
    table: pd.DataFrame  # one row a nonword, with its word and the features of both
    shortfall: pd.DataFrame  # the words that got too few, with the reason
    items: pd.DataFrame | None  # words and nonwords together, if the words were in lists
    request: Request
    wanted: int
    notes: list[str]

    @property
    def seed(self) -> int:
        return self.request.settings.seed

    def as_table(self) -> pd.DataFrame:
        return self.table if self.items is None else self.items

    def __repr__(self) -> str:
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
        exported = [] if self.items is None else conditions.export_notes(self.items)
        lines += remarks(self.notes + exported)
        if missing := self.wanted - len(self.table):
            lines.append(f"Warning: {missing:,} of the {self.wanted:,} could not be made.")
            lines += [
                f'  "{r.word}" got {r.made}: {r.reason}'
                for r in self.shortfall.head(10).itertuples()
            ]
            lines += ["  shortfall.csv has the rest."] * (len(self.shortfall) > 10)
        return "\n".join([*lines, "Read them before use: no list of words is complete."])

    def save(self, folder: PathLike, *, overwrite: bool = False) -> Path:
        """Write nonwords.csv and, for words in lists, the files for lexical decision."""
        with result_folder(folder, overwrite, "nonwords", self.request.files) as new:
            write_table(self.table, new / "nonwords.csv")
            write_request(self.request, new)
            if len(self.shortfall):
                write_table(self.shortfall, new / "shortfall.csv")
            if self.items is not None:
                write_table(self.items, new / "items.csv")
                conditions.write_conditions(
                    self.items, self.request.settings.rotate, new / "conditions"
                )
        return Path(folder).expanduser()
