"""The user's own tables of norms, joined to the items."""

from dataclasses import replace

import numpy as np
import pandas as pd

from optseg.core.errors import OptsegError, listing
from optseg.core.option_names import option
from optseg.files.tables import Table
from optseg.files.tables.columns.levels import parse_limit
from optseg.languages.word_lookup import look_up


def words_of_norms(table: Table, id_column: str) -> pd.Series:
    """Return the words of a table of norms: its column `id_column`, "word", or its first."""
    return table.text(table.find_column(id_column) or table.find_column("word") or table.columns[0])


def keep_rows_that_fit(
    table: Table, column: str, rule: str, id_column: str, drop_unmatched_words: bool
) -> Table:
    """Return the norms with only the rows whose `column` fits a rule such as "pos=noun".

    Unless `drop_unmatched_words`, a word with no such row keeps its first row.
    """
    values = table.values(column)
    is_kept = pd.Series(parse_limit(rule, column, values).level_codes(values) >= 0, values.index)
    if not drop_unmatched_words:
        words = words_of_norms(table, id_column)
        word_has_fitting_row = is_kept.groupby(words).transform("any")
        is_kept |= ~word_has_fitting_row & ~words.duplicated()
    return replace(table, cells=table.cells[is_kept])


def join_to_items(table: Table, values: pd.Series, id_column: str, ids: pd.Series) -> pd.Series:
    """Look up each id in `values`, a column of the norms in `table`, with NaN for an unlisted id.

    Refuse norms that have two different values for one of the ids.
    """
    has_value = values.notna()
    words = words_of_norms(table, id_column)[has_value]
    values = values[has_value]
    _refuse_conflicting_values(table, words, values, list(ids))
    return look_up(values.set_axis(words), list(ids)).set_axis(ids.index)


def _refuse_conflicting_values(
    table: Table, words: pd.Series, values: pd.Series, ids: list[str]
) -> None:
    """Refuse norms in which a word that one of the ids would look up has several values."""
    entries = pd.DataFrame({"word": words, "value": values}).drop_duplicates()
    conflicting = entries["word"][entries["word"].duplicated(keep=False)]
    if conflicting.empty:
        return
    words_in_use = look_up(words.set_axis(words), ids)
    conflicting = conflicting[conflicting.isin(words_in_use)]
    if conflicting.empty:
        return
    word = conflicting.iloc[0]
    rows = conflicting.index[conflicting == word]
    raise OptsegError(
        f'{table.name}, rows {listing(rows)}: "{word}" has more than one value of '
        f'"{values.name}". {_advice_on_picking_a_row(table, rows)}'
    )


def _advice_on_picking_a_row(table: Table, rows: pd.Index) -> str:
    """Return advice for an error: a `where` rule, if a column of categories tells rows apart."""
    differing = [c for c in table.columns if table.text(c)[rows].nunique() == len(rows)]
    # Read as a number, a cell that holds text is infinite.
    categorical = [c for c in differing if np.isinf(table.as_numbers(c)[rows]).all()]
    if not categorical:
        return "Keep one row for each word."
    column = min(categorical, key=lambda name: table.text(name).nunique())
    rule = f"{column}={table.text(column)[rows[0]]}"
    return f"Pick among its rows, as in {option('where', rule)}."
