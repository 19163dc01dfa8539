"""Add features to a table, and change nothing else."""

import warnings
from collections.abc import Sequence

import pandas as pd

from optseg.arguments import split_commas, tables_of
from optseg.errors import OptsegError
from optseg.features.items import Items
from optseg.tables import TableLike, read_table


def annotate(
    items: TableLike,
    add: str | Sequence[str],
    *,
    id: str | None = None,
    norms: TableLike | Sequence[TableLike] | None = None,
    language: str = "en",
) -> pd.DataFrame:
    """The table with a column for each feature in `add`. Items without a value are warned of.

    >>> annotate(["cat", "window"], "phonemes")["phonemes"].tolist()
    [3, 5]
    """
    table = read_table(items)
    found = Items.from_table(table, id, language, tables_of(norms))
    names = [found.resolve(name) for name in split_commas(add)]
    if not names:
        raise OptsegError("Name the features to add, such as --add frequency,old20.")
    for name in names:
        if found.is_own(name):
            raise OptsegError(f'{table.name} has a column "{name}" already. Rename it first.')
    frame = found.frame(names, found.ids.index)
    lacking = {name: frame.index[frame[name].isna()] for name in names}
    for note in table.notes + [found.lacking(k, rows) for k, rows in lacking.items() if len(rows)]:
        warnings.warn(note, stacklevel=2)
    return frame[[*table.columns, *dict.fromkeys(names)]].reset_index(drop=True)
