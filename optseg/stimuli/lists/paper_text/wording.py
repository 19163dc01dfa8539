"""What a paper calls the features, levels and cells of some lists."""

import re
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from optseg.features.descriptions import column_of_dotted_name, journal_measure
from optseg.files.tables.columns.levels import Factor, Level
from optseg.stimuli.lists.candidates.pool import Pool
from optseg.stimuli.lists.quality.balance import BalanceRow, lowest_and_highest_cells
from optseg.stimuli.lists.quality.comparison import Comparison
from optseg.stimuli.prose_names import column_in_prose, feature_in_prose, level_in_prose

_PAIR_COLUMNS = ("word_a", "word_b")  # the columns that `cognates` writes


@dataclass
class Wording:
    """Gives the features, levels and cells of some lists their names in a sentence."""

    pool: Pool
    comparison: Comparison

    def feature_name(self, name: str) -> str:
        """Return a feature or column as words: "prime.old20" is "OLD20 of the prime"."""
        items = self.pool.items
        built_in = items.built_in_feature(name)
        of_pair = re.fullmatch(r"(?P<feature>.+)_(?P<side>[ab])", name)  # as in phonemes_b
        if built_in:
            column = column_of_dotted_name(name, built_in)
            feature = built_in.name
        elif (
            of_pair
            and of_pair["feature"] in items.catalogue
            and items.is_user_column(f"word_{of_pair['side']}")
        ):
            column = f"word_{of_pair['side']}"
            feature = of_pair["feature"]
        elif journal_measure(items, name, pd.Series(dtype=float)).unit:
            # The column has a unit, so an earlier step measured it.
            column, _, feature = name.rpartition(".")
        else:
            return column_in_prose(name)
        if column:
            return f"{feature_in_prose(feature)} of {self.word_column_name(column)}"
        return feature_in_prose(feature)

    def word_column_name(self, column: str) -> str:
        """Return what a column of words holds, such as "the prime" or "the Spanish word"."""
        if column not in _PAIR_COLUMNS:
            return f"the {column_in_prose(column)}"
        languages = {
            side: self.pool.items.measurement_options.language_of(side) for side in _PAIR_COLUMNS
        }
        codes = {language.code for language in languages.values()}
        if len(codes) == 2 and "und" not in codes:
            return f"the {languages[column].name} word"
        return "the first word" if column == _PAIR_COLUMNS[0] else "the second word"

    def level_name(self, factor: Factor, level: Level) -> str:
        """Return a level's name as words. A range without one is called by its feature and ends."""
        feature = self.feature_name(factor.feature)
        if is_unnamed_range(factor, level):
            return f"{feature} {level}"
        return level_in_prose(level.name, feature)

    @cached_property
    def condition_names(self) -> list[str]:
        """Return each condition's levels as words, such as "low, not animate"."""
        names = []
        for level_numbers in self.pool.level_table:
            levels = zip(self.pool.factors, level_numbers, strict=True)
            parts = [self.level_name(factor, factor.levels[number]) for factor, number in levels]
            names.append(", ".join(parts))
        return names

    @cached_property
    def cell_names(self) -> list[str]:
        """Return each cell's name to follow "in", such as "list 2 of the low condition"."""
        if not self.pool.factors:
            return [self._list_name(name) for name in self.comparison.names]
        conditions = [
            f"the {quote_if_several_words(name)} condition" for name in self.condition_names
        ]
        n_lists = len(self.comparison.names) // len(conditions)
        if n_lists == 1:
            return conditions
        return [f"list {n} of {name}" for name in conditions for n in range(1, n_lists + 1)]

    def _list_name(self, name: str) -> str:
        """Return "list 2" for a list with a number, and "the animate list" for one with a name."""
        if name.isdecimal():
            return f"list {name}"
        column = column_in_prose(self.pool.list_columns[0]) if self.pool.list_columns else "list"
        return f"the {quote_if_several_words(level_in_prose(name, column))} list"

    def lowest_and_highest(self, row: BalanceRow) -> str:
        """Write a balance row's lowest and highest mean or share, each with its cell's name."""
        return lowest_and_highest_cells(row, self.comparison, self.cell_names)


def is_unnamed_range(factor: Factor, level: Level) -> bool:
    """Return whether a level is a range that the user did not name, such as "frequency3..5"."""
    automatic_name = re.escape(factor.feature) + r"[-−+\d., ]+"
    return factor.is_numeric and re.fullmatch(automatic_name, level.name) is not None


def quote_if_several_words(name: str) -> str:
    """Return a name that can stand before a noun: in quotation marks, if it has a space."""
    return f"“{name}”" if " " in name else name
