"""What several readers need to know about a table's cells, and how they add or change columns."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import pandas as pd

from optseg.files.tables import Table

# How Python, JavaScript and R write that there is no value.
MISSING_VALUE_TEXTS = ["", "None", "null", "undefined", "NA", "nan", "NaN", "[]"]


def is_written_by_optseg(table: Table) -> bool:
    """Return whether a table is one of optseg's response files, which alone have "of_trials"."""
    return bool(table.find_column("of_trials"))


def is_filled(table: Table, columns: Iterable[str | None]) -> pd.Series:
    """Return whether each row has a value in any of the columns. None stands for an absent one.

    Text such as "None", "null" or "NA" is no value.
    """
    has_value = pd.Series(False, table.cells.index)
    for column in filter(None, columns):
        has_value |= ~table.cells[column].isin(MISSING_VALUE_TEXTS)
    return has_value


def first_filled_column(table: Table, names: Iterable[str]) -> str | None:
    """Return the first column with one of these names that holds any value, or else None."""
    for name in names:
        column = table.find_first_column([name])
        if column and is_filled(table, [column]).any():
            return column
    return None


def existing_columns(table: Table, names: Iterable[str]) -> list[str]:
    """Return the table's columns that have one of these names, as the file spells them."""
    columns = (table.find_first_column([name]) for name in names)
    return [column for column in columns if column]


def with_columns(table: Table, columns: Mapping[str, pd.Series]) -> Table:
    """Return a copy of the table in which these columns are replaced or added."""
    if not columns:
        return table
    cells = table.cells.copy()
    added = pd.DataFrame({name: values for name, values in columns.items() if name not in cells})
    for name in columns.keys() - set(added):
        cells[name] = columns[name].astype(object)
    if len(added.columns):
        cells = pd.concat([cells, added.astype(object)], axis=1)
    cells.columns = cells.columns.astype(object)  # Names of this type are faster to look up.
    return replace(table, cells=cells)


def unused_column_name(table: Table, name: str) -> str:
    """Return `name`, with "optseg_" before it as often as needed to hide no column of the table."""
    while table.find_first_column([name]):
        name = f"optseg_{name}"
    return name
