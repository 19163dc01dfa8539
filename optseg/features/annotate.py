"""Add features to a table, and change nothing else."""

import warnings
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from optseg.arguments import split_commas, tables_of
from optseg.errors import OptsegError
from optseg.features.catalogue import Measuring
from optseg.features.items import Items
from optseg.output import PathLike, path_from
from optseg.pictures.copies import FILE_COLUMN
from optseg.tables import TableLike, read_table


def annotate(
    items: TableLike,
    add: str | Sequence[str],
    *,
    id: str | None = None,
    norms: TableLike | Sequence[TableLike] | None = None,
    language: str = "en",
    background: str | None = None,
    language_model: str | None = None,
    home: PathLike = ".",
    pair: str | Sequence[str] | None = None,
) -> pd.DataFrame:
    """The table with a column for each feature in `add`. Items without a value are warned of.

    Pictures gain their paths from `home`, the folder that the table is meant for.

    >>> annotate(["cat", "window"], "phonemes")["phonemes"].tolist()
    [3, 5]
    """
    table = read_table(items)
    measuring = Measuring(language, background, language_model, tuple(split_commas(pair)))
    found = Items.from_table(table, id, measuring, tables_of(norms))
    names = [name for given in split_commas(add) for name in found.expand(given)]
    if not names:
        raise OptsegError("Name the features to add, such as --add frequency,old20.")
    for name in names:
        if found.is_own(name):
            raise OptsegError(f'{table.name} has a column "{name}" already. Rename it first.')
    frame = found.frame(names, found.ids.index)
    lacking = {name: frame.index[frame[name].isna()] for name in names}
    gaps = [found.lacking(name, rows) for name, rows in lacking.items() if len(rows)]
    for note in dict.fromkeys(table.notes + gaps):
        warnings.warn(note, stacklevel=2)
    frame = frame[[*table.columns, *dict.fromkeys(names)]]
    if (pictures := found.pictures) is not None and table.folder.resolve() != Path(home).resolve():
        paths = pictures.paths[pictures.named(frame.index)]
        frame = frame.assign(**{FILE_COLUMN: paths.map(lambda path: path_from(Path(home), path))})
    return frame.reset_index(drop=True)
