"""The trials of all the files together, and any other column of those files, by trial."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from optseg.analysis.responses.programs.common.export import Export
from optseg.analysis.responses.trials import USUAL_COLUMNS_BY_ROLE
from optseg.core import numbers
from optseg.core.errors import OptsegError, unknown_name_error
from optseg.core.option_names import option
from optseg.experiment.settings import Scoring
from optseg.experiment.study import Study
from optseg.files.tables import Table, name_key
from optseg.files.tables.columns.labels import read_labels
from optseg.files.tables.columns.levels import parse_limit, rule_feature
from optseg.files.tables.table import MISSING_TEXTS

MAX_NUMBERED_LEVELS = 8  # Among more numbers, a word is a slip or a missing value.
_MISSING_LEVEL_TEXTS = ["NaN", "nan", "<NA>", "N/A", "n/a", "."]


@dataclass
class ResponseSource:
    """The responses that a step works on: their trials, and the files that those came from.

    Every Series that a method takes or gives has the index of `trials`, or a part of it. `rows` is
    a mask over all trials.
    """

    trials: pd.DataFrame  # text, with `file` and `row`; a role that the files lack is absent
    exports: list[Export]
    table_rows: pd.MultiIndex  # each trial's table, and its label in that table's index
    role_column_names: set[str]  # the files' columns that have a role
    study: Study | None
    notes: list[str]
    # Columns about the items and the people that were added to the trials, as text.
    joined_columns: pd.DataFrame = field(default_factory=pd.DataFrame)
    # For each of those columns: its table, and each trial's label in that table's index.
    joined_origins: dict[str, tuple[Table, pd.Series]] = field(default_factory=dict)
    # The joined columns that win over a column of the same name in the files.
    overriding_columns: list[str] = field(default_factory=list)
    roles: dict[str, list[str]] = field(default_factory=dict)  # the columns that were given each

    @property
    def tables(self) -> list[Table]:
        """Return the table of each file that has trials, as its program's reader left it."""
        return [export.table for export in self.exports]

    @property
    def section_column(self) -> str:
        """Return the column in which the program names its loops or procedures, or "" if none."""
        return next((export.section_column for export in self.exports if export.section_column), "")

    @property
    def scoring(self) -> Scoring:
        """Return the study's own rules for leaving out answers, or the defaults without a study."""
        return self.study.settings.scoring if self.study else Scoring()

    def marked_trials(self, mask_of_export: Callable[[Export], pd.Series | None]) -> pd.Series:
        """Return whether each trial's row is in the mask that a function gives for its file.

        The function may give None for a file, which marks none of its rows.
        """
        masks = {export.table.name: mask_of_export(export) for export in self.exports}
        masks = {name: mask for name, mask in masks.items() if mask is not None}
        if not masks:
            return pd.Series(False, self.trials.index)
        return self.align_with_trials(masks).eq(True)

    def is_in_files(self, name: str) -> bool:
        """Return whether any file of responses has a column of this name."""
        return any(table.find_first_column([name]) for table in self.tables)

    def has_column(self, name: str) -> bool:
        """Return whether any file, or the joined columns, have a column of this name."""
        return self.is_in_files(name) or name_key(name) in map(name_key, self.joined_columns)

    def _is_overriding(self, name: str) -> bool:
        """Return whether the joined column of this name wins over the one in the files."""
        return name_key(name) in map(name_key, self.overriding_columns)

    def _joined_column(self, name: str) -> pd.Series | None:
        """Return the joined column of this name, or None if there is none."""
        matches = [column for column in self.joined_columns if name_key(column) == name_key(name)]
        return self.joined_columns[matches[0]].rename(name) if matches else None

    def _joined_origin(self, name: str) -> tuple[Table, pd.Series] | None:
        """Return the table that a column was joined from, and each trial's row label in that table.

        Return None if the column was not joined, or if the responses' own one of that name counts.
        """
        if self.is_in_files(name) and not self._is_overriding(name):
            return None
        return self.joined_origins.get(name_key(name))

    def unused_columns(self, excluded: list[str]) -> list[str]:
        """Return the files' columns that have no role and a unique name, except `excluded`."""
        taken_keys = set(map(name_key, [*self.role_column_names, *excluded]))
        columns = dict.fromkeys(
            column
            for table in self.tables
            for column in table.columns
            if not table.is_repeated(column)
        )
        return [column for column in columns if name_key(column) not in taken_keys]

    def column(self, name: str) -> pd.Series:
        """Return each trial's text in a column of its file, or else in a role or a joined column.

        A name such as a+b merges columns of which each row fills one, as for the blocks of a study.
        Refuse a name that is none of these.
        """
        joined = self._joined_column(name)
        if joined is not None and self._is_overriding(name):
            return joined
        texts_by_file = {}
        for table in self.tables:
            if column := table.find_first_column([name]):
                texts_by_file[table.name] = table.text(column)
        if texts_by_file:
            return self.align_with_trials(texts_by_file).fillna("").rename(name)
        if name_key(name) in USUAL_COLUMNS_BY_ROLE and name_key(name) in self.trials:
            return self.trials[name_key(name)]
        if joined is not None:
            return joined
        if "+" in name.strip("+"):
            return self._merge_columns(name)
        file_columns = [column for table in self.tables for column in table.columns]
        raise unknown_name_error("column", name, [*file_columns, *self.joined_columns])

    def _merge_columns(self, name: str) -> pd.Series:
        """Return each trial's text in whichever column of "a+b" it fills. Refuse a conflict."""
        merged, *later_columns = (self.column(part.strip()) for part in name.split("+"))
        for column in later_columns:
            is_empty = merged.isin(MISSING_TEXTS)
            is_conflict = ~is_empty & ~column.isin(MISSING_TEXTS) & (merged != column)
            if is_conflict.any():
                trial = self.trials[is_conflict].iloc[0]
                raise OptsegError(
                    f'{trial["file"]}, row {trial["row"]}: "{name}" holds both '
                    f'"{merged[is_conflict].iloc[0]}" and "{column[is_conflict].iloc[0]}". A + '
                    "joins columns of which each row fills one. Put a comma between different "
                    "factors."
                )
            merged = merged.mask(is_empty, column)
        return merged.rename(name)

    def column_values(self, name: str, rows: pd.Series) -> pd.Series:
        """Return a column for the trials in `rows`: as numbers if most are, or else as categories.

        Text among numbers is refused, with its file and row.
        """
        origin = self._joined_origin(name)
        if origin is not None:  # A refusal should then name the row of the joined table.
            table, labels = origin
            used_part = replace(table, cells=table.cells.loc[labels[rows].dropna().unique()])
            values = used_part.values(table.require_column(name))
            return values.reindex(labels[rows]).set_axis(rows.index[rows])
        trials = self.trials[rows]
        places = trials["row"].astype(str) + " of " + trials["file"]
        if not places.is_unique:  # One row of the file held a list.
            places += ", value " + (places.groupby(places).cumcount() + 1).astype(str)
        cells = self.column(name)[rows].set_axis(places).to_frame(name)
        table = Table("In the responses", "", None, cells, self.tables[0].delimiter)
        return table.values(name).set_axis(trials.index)

    def factor_levels(self, name: str, rows: pd.Series) -> pd.Series:
        """Return a column for the trials in `rows` as a factor's levels, or as numbers if all are.

        A word such as "none" among a few numbers is a level, and no missing value. Any notes on
        the levels' spelling are added to `notes`.
        """
        text = self.column(name)[rows]
        counts = text[~text.isin([*MISSING_TEXTS, *_MISSING_LEVEL_TEXTS])].value_counts()
        is_word = np.array([not numbers.is_number(label) for label in counts.index], bool)
        if not is_word.all():
            has_only_stray_words = counts[is_word].sum() < counts[~is_word].median() / 4
            if has_only_stray_words or (~is_word).sum() > MAX_NUMBERED_LEVELS:
                return self.column_values(name, rows)
        # In files from R, NA is what a filler has. Only among short codes is it one of them.
        na_is_missing = self.study is None and any(len(label) > 3 for label in counts.index)
        text = text.mask(text.isin(_MISSING_LEVEL_TEXTS), "")
        typed_values = self._once_per_person_or_item(text)
        labels = read_labels(typed_values, na_is_missing=na_is_missing)
        self.notes += labels.notes
        return text.map(dict(zip(typed_values, labels.values, strict=True))).astype(object)

    def _once_per_person_or_item(self, text: pd.Series) -> pd.Series:
        """Return a column's value once for each person, or item, if it is constant within those.

        A typing slip is then as rare as when it was typed. Any other column is returned whole.
        """
        for role in ("participant", "item"):
            if role in self.trials:
                units = self.trials[role][text.index]
                if text.groupby(units).nunique().max() == 1:
                    return text[~units.duplicated()]
        return text

    def align_with_trials(self, columns_by_file: dict[str, pd.Series]) -> pd.Series:
        """Return each trial's value, from a Series over the rows of each table, keyed by its name.

        The trials of a table that is not among them get NaN.
        """
        return pd.concat(columns_by_file).reindex(self.table_rows).set_axis(self.trials.index)

    def is_kept_by_rule(self, rule: str) -> pd.Series:
        """Return whether a rule of `where`, such as block=1..3 or task=main, keeps each trial."""
        name = rule_feature(rule, option("where"))
        text = self.column(name)
        rule_values = [
            value.strip() for value in rule.partition("=")[2].replace("..", ",").split(",")
        ]
        if all(numbers.is_number(value) or not value for value in rule_values):
            table = Table("the responses", "", None, text.to_frame(name), self.tables[0].delimiter)
            # Text counts as missing, since Gorilla writes BEGIN TASK among its trial numbers.
            values = table.as_numbers(name).replace(np.inf, np.nan)
        else:
            values = read_labels(text, na_is_missing=True).values
            if "NA" in rule_values:
                values = values.mask(text == "NA", "NA")
        return pd.Series(parse_limit(rule, name, values).level_codes(values) >= 0, text.index)


def user_column_names(columns_by_role: dict[str, str]) -> list[str]:
    """Return every column name in the user's option `columns`: "a+b" gives itself, "a" and "b"."""
    return [part for name in columns_by_role.values() for part in (name, *name.split("+"))]
