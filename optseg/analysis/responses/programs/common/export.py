"""What every program's reader is given, and what it gives back.

A role is what a column means to optseg, such as participant, item, rt, correct or rating.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from optseg.analysis.responses.practice import practice_names
from optseg.core.errors import listing, quoted
from optseg.core.option_names import option
from optseg.files.tables import Table, name_key
from optseg.files.tables.columns.levels import rule_feature


def filtered_columns(where: Sequence[str]) -> list[str]:
    """Return the column that each rule of `where` is about: "loop=first,second" gives "loop"."""
    return [rule_feature(rule, option("where")) for rule in where]


@dataclass(frozen=True)
class ExportOptions:
    """The user's options that bear on how a file of responses is read."""

    columns: dict[str, str] = field(default_factory=dict)  # by role, as typed
    where: Sequence[str] = ()  # rules such as loop=first,second
    factors: Sequence[str] = ()
    wide: Sequence[str] = ()  # ranges of columns, where each item has a column of its own

    @cached_property
    def where_columns(self) -> list[str]:
        """Return the columns that the rules of `where` are about."""
        return filtered_columns(self.where)

    def is_filtered(self, column: str) -> bool:
        """Return whether a rule of `where` chooses among the values of this column."""
        return name_key(column) in map(name_key, self.where_columns)

    def is_any_filtered(self, columns: Iterable[str]) -> bool:
        """Return whether a rule of `where` chooses among the values of any of these columns."""
        return any(map(self.is_filtered, columns))

    def is_factor(self, column: str) -> bool:
        """Return whether the user has named this column as a factor to test."""
        return name_key(column) in map(name_key, self.factors)

    def has_any_role(self, *roles: str) -> bool:
        """Return whether the user has named a column for at least one of these roles."""
        return any(role in self.columns for role in roles)

    def values_named_in_where(self, column: str, values: Iterable[str]) -> list[str]:
        """Return those of a column's `values` that a rule of `where` lists, in upper or lower case.

        The result is empty if no rule is about that column.
        """
        listed_values = set()
        for rule in self.where:
            name, _, value_list = rule.partition("=")
            if name_key(name) == name_key(column):
                listed_values |= {value.strip().casefold() for value in value_list.split(",")}
        return [value for value in values if value.casefold() in listed_values]

    def column_for_role(self, table: Table, role: str) -> str | None:
        """Return the one column that the user named for a role, or None if the table lacks it."""
        return table.find_column(self.columns[role]) if role in self.columns else None

    def columns_for_role(self, table: Table, role: str) -> list[str]:
        """Return the table's columns that the user named for a role, as the file spells them.

        "a+b" gives both columns, and "answer:expected" gives only the column of answers.
        """
        if column := self.column_for_role(table, role):
            return [column]
        names = [part.partition(":")[0] for part in self.columns.get(role, "").split("+")]
        columns = [table.find_column(name) for name in names if name]
        return [column for column in columns if column]

    def mentioned_column_keys(self) -> set[str]:
        """Return the `name_key` of every column name in `where`, `columns` and `factors`.

        A name such as a+b or a:b counts both as a whole and in its parts.
        """
        names = [*self.where_columns, *self.columns.values(), *self.factors]
        parts = [part for name in names for part in re.split("[+:]", name)]
        return set(map(name_key, names + parts))


@dataclass
class Export:
    """One file of responses, with all that its program's conventions say about its rows.

    Each Series has the index of `table.cells`. None means that the program marks no such rows.
    """

    table: Table
    program: str = ""  # empty for a table that no reader recognised
    # The program's own columns for a role. Of several, the first that is filled counts. They win
    # over the usual names, and the user's win over them. An empty list says that there is none.
    roles: dict[str, list[str]] = field(default_factory=dict)
    # For a role that several columns could have: the refusal, in case a step needs that role.
    ambiguous_roles: dict[str, str] = field(default_factory=dict)
    is_non_trial: pd.Series | None = None  # rows such as instructions
    is_practice: pd.Series | None = None
    is_unanswered: pd.Series | None = None  # Whatever stands as the time of these rows is no time.
    section_column: str = ""  # the column that names the loop or procedure which wrote each row
    rt_unit: str | None = None  # "s" or "ms", if the column of times is the program's own
    file_rows: pd.Series | None = None  # each row's number in the file, if the index is not that
    # Columns that the program keeps for itself, and that say nothing about a row's kind.
    bookkeeping_columns: list[str] = field(default_factory=list)
    has_row_per_trial: bool = False  # If so, no other column can show kinds of event.
    is_one_run: bool = False  # If so, the file is one person's, even without an id.
    notes: list[str] = field(default_factory=list)

    def add_practice_rows(self, rows: pd.Series) -> None:
        """Mark these rows as practice, beside any that are marked already."""
        self.is_practice = rows if self.is_practice is None else self.is_practice | rows

    def add_practice_rows_with_note(
        self, rows: pd.Series, column: str, labels: Iterable[str]
    ) -> None:
        """Mark these rows as practice, and note by which labels in `column` they were known."""
        self.add_practice_rows(rows)
        self.notes.append(
            f'Trials count as practice where "{column}" is '
            f"{listing(map(quoted, sorted(labels)), conjunction='or')}. To choose for yourself, "
            f"use {option('where', f'{column}=VALUE')}."
        )

    def mark_practice_by_label(self, options: ExportOptions, columns: Iterable[str]) -> None:
        """Mark as practice the rows whose label in one of these columns suggests practice.

        A column among whose values the user chooses with `where` is skipped.
        """
        is_trial = pd.Series(True, self.table.cells.index)
        if self.is_non_trial is not None:
            is_trial = ~self.is_non_trial
        for column in columns:
            if options.is_filtered(column):
                continue
            labels = self.table.text(column)
            counts = labels[is_trial].value_counts()
            if names := practice_names(counts, int(is_trial.sum()), options.is_factor(column)):
                self.add_practice_rows_with_note(labels.isin(names), column, names)

    def add_ambiguous_role(self, role: str, columns: list[str]) -> None:
        """Record that the user has to choose among these columns, if a step needs their role."""
        self.ambiguous_roles[role] = (
            f"In {self.table.name}, {role} could be "
            f"{listing(map(quoted, columns), conjunction='or')}. "
            f"Choose one, as in {option('columns', f'{role}={columns[0]}')}."
        )


def lower_case_text(table: Table, column: str) -> pd.Series:
    """Return a column as lower-case text, in which TRUE is true and 1.0 is 1."""
    cells = table.cells[column]
    return cells.map({cell: str(cell).lower().removesuffix(".0") for cell in cells.unique()})


def is_yes(table: Table, column: str) -> pd.Series:
    """Return whether each cell of a column is 1, true, yes or y, in upper or lower case."""
    return lower_case_text(table, column).isin(["1", "true", "yes", "y"])


def repeat_row_marks(marks: pd.Series | None, source_positions: np.ndarray) -> pd.Series | None:
    """Return the marks of a table's rows for a longer table that was made from those rows.

    `source_positions` has the position of the old row for each new one. None stays None.
    """
    return None if marks is None else marks.iloc[source_positions].reset_index(drop=True)
