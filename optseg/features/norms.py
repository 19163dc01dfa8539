"""The user's own tables of norms, joined to the items."""

import numpy as np
import pandas as pd

from optseg.core.errors import OptsegError, listing
from optseg.core.spelling import option
from optseg.files.tables import Table
from optseg.languages.norms import look_up


def keys_of(table: Table, id: str) -> pd.Series:
    """Norms are keyed by the column named as the id or "word", or else by their first."""
    return table.text(table.find(id) or table.find("word") or table.columns[0])


def joined(table: Table, column: pd.Series, id: str, ids: pd.Series) -> pd.Series:
    keys, rated = keys_of(table, id), column.notna()
    pairs = pd.DataFrame({"key": keys[rated], "value": column[rated]}).drop_duplicates()
    torn = pairs[pairs["key"].duplicated(keep=False)]
    used = look_up(keys[rated].set_axis(keys[rated]), list(ids)) if len(torn) else []
    if len(torn := torn[torn["key"].isin(used)]):
        rows = torn.index[torn["key"] == (key := torn["key"].iloc[0])]
        raise OptsegError(
            f'{table.name}, rows {listing(rows)}: "{key}" has more than one value of '
            f'"{column.name}". {_how_to_pick(table, rows)}'
        )
    return look_up(column.set_axis(keys)[rated.to_numpy()], list(ids)).set_axis(ids.index)


def _how_to_pick(table: Table, rows: pd.Index) -> str:
    """By the column of categories that tells these rows apart, if there is one."""
    differing = [c for c in table.columns if table.text(c)[rows].nunique() == len(rows)]
    kinds = [c for c in differing if np.isinf(table.reading(c)[rows]).all()]
    if not kinds:
        return "Keep one row for each word."
    column = min(kinds, key=lambda own: table.text(own).nunique())
    rule = f"{column}={table.text(column)[rows[0]]}"
    return f"Pick among its rows, as in {option('where', rule)}."
