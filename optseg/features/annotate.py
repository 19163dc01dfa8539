"""Add features to a table, and change nothing else."""

import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from optseg.core.arguments import PathLike, as_rules, split_commas, tables_of
from optseg.core.errors import OptsegError, counted, listing
from optseg.features.catalogue import Measuring
from optseg.features.items import Items
from optseg.features.pictures.copies import FILE_COLUMN
from optseg.features.spoken import guessed_words
from optseg.files.folders import path_from
from optseg.files.tables import Reader, Sheets, TableLike
from optseg.languages import pack

GUESSED = "guessed_sounds"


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
    where: str | Sequence[str] | Mapping[str, Any] | None = None,
    sheet: Sheets = None,
) -> pd.DataFrame:
    """The table with a column for each feature in `add`. Items without a value are warned of.

    Pictures gain their paths from `home`, the folder that the table is meant for. `where` picks
    among the rows that `norms` has for one word. Where `sound_distance` rests on sounds that were
    guessed from spelling, a column `guessed_sounds` names those words.

    >>> annotate(["cat", "window"], "phonemes")["phonemes"].tolist()
    [3, 5]
    """
    reader, asked = Reader(sheet), [id, *split_commas(pair), *split_commas(add)]
    table = reader.read(items, [id, *split_commas(pair), *(n for n in asked if n and "." in n)])
    measuring = Measuring(language, background, language_model, tuple(split_commas(pair)))
    found = Items.from_table(table, id, measuring, tables_of(norms, reader, asked))
    found.may_guess = True
    reader.files()
    if others := found.pick_norms(as_rules(where), strictly=True):
        raise OptsegError(
            "annotate keeps every row, so --where only picks among the rows of --norms. "
            f'"{others[0]}" names no column of theirs.'
        )
    names = [name for given in split_commas(add) for name in found.expand(given)]
    if not names:
        raise OptsegError("Name the features to add, such as --add frequency,old20.")
    guessed = _guessed(found, names)
    added = [*dict.fromkeys(names), *[GUESSED] * bool(len(guessed))]
    for name in added:
        if found.is_own(name):
            raise OptsegError(f'{table.name} has a column "{name}" already. Rename it first.')
    frame = found.frame(names, found.ids.index)
    lacking = {name: frame.index[frame[name].isna()] for name in names}
    gaps = [found.lacking(name, rows) for name, rows in lacking.items() if len(rows)]
    if len(guessed):
        frame[GUESSED] = guessed.groupby(level=0).agg(", ".join).reindex(frame.index, fill_value="")
        gaps.append(
            f"The sounds of {counted(guessed.nunique(), 'word')} were guessed from "
            f"{pack(language).name} spelling, by espeak: {listing(guessed.unique(), 20)}. "
            f'The column "{GUESSED}" marks them. To correct one, write its IPA between slashes.'
        )
    for note in dict.fromkeys([note for own in found.tables for note in own.notes] + gaps):
        warnings.warn(note, stacklevel=2)
    frame = frame[[*table.columns, *added]]
    if (pictures := found.pictures) is not None and table.folder.resolve() != Path(home).resolve():
        paths = pictures.paths[pictures.named(frame.index)]
        frame = frame.assign(**{FILE_COLUMN: paths.map(lambda path: path_from(Path(home), path))})
    return frame.reset_index(drop=True)


def _guessed(items: Items, names: list[str]) -> pd.Series:
    """The words whose sounds are guessed, by row. A row may have two."""
    if "sound_distance" not in names or items.built_in("sound_distance") is None:
        return pd.Series(dtype=object)
    return pd.concat(guessed_words(texts, items.language) for texts in items.pair("sound_distance"))
