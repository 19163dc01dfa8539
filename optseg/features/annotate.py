"""Add features to a table, and change nothing else."""

import warnings
from pathlib import Path

import pandas as pd

from optseg.core.errors import OptsegError, counted, listing
from optseg.core.spelling import option
from optseg.features.items import Items
from optseg.features.measuring import measuring_of, with_remembered
from optseg.features.pictures.copies import FILE_COLUMN
from optseg.features.spec import AnnotateSpec
from optseg.features.spoken import guessed_words
from optseg.files.folders import check_file_free, path_from, result_file
from optseg.files.tables import Reader, Table, write_table

GUESSED = "guessed_sounds"


def add_features(spec: AnnotateSpec) -> pd.DataFrame:
    spec = with_remembered(spec, spec.items)
    reader, asked = Reader(spec), [spec.id, *spec.pair, *spec.add]
    table = reader.read(spec.items, [spec.id, *spec.pair, *(n for n in spec.add if "." in n)])
    norms = reader.read_all(spec.norms, asked)
    found = Items.from_table(table, spec.id, measuring_of(spec, reader, [table, *norms]), norms)
    found.may_guess = True
    read = reader.files()
    if spec.out is not None:
        check_file_free(spec.out, spec.overwrite, read)
    if others := found.pick_norms(spec.where, strictly=True):
        raise OptsegError(
            f"annotate keeps every row, so {option('where')} only picks among the rows of "
            f'{option("norms")}. "{others[0]}" names no column of theirs.'
        )
    frame = _annotated(found, table, spec)
    if spec.out is not None:
        with result_file(spec.out) as partial:
            write_table(frame, partial)
    return frame


def _annotated(found: Items, table: Table, spec: AnnotateSpec) -> pd.DataFrame:
    names = [name for given in spec.add for name in found.expand(given)]
    if not names:
        raise OptsegError(f"Name the features to add, such as {option('add', 'frequency,old20')}.")
    guessed = _guessed(found, names)
    added = [*dict.fromkeys(names), *[GUESSED] * bool(len(guessed))]
    for name in added:
        if found.is_own(name):
            raise OptsegError(f'{table.name} has a column "{name}" already. Rename it first.')
    frame = found.frame(names, found.ids.index)
    lacking = {name: frame.index[frame[name].isna()] for name in names}
    gaps = [found.lacking(name, rows) for name, rows in lacking.items() if len(rows)]
    gaps += found.language_notes
    if len(guessed):
        frame[GUESSED] = guessed.groupby(level=0).agg(", ".join).reindex(frame.index, fill_value="")
        gaps.append(
            f"The sounds of {counted(guessed.nunique(), 'word')} were guessed from "
            f"their spelling, by espeak: {listing(guessed.unique(), 20)}. "
            f'The column "{GUESSED}" marks them. To correct one, write its IPA between slashes.'
        )
    for note in dict.fromkeys([note for own in found.tables for note in own.notes] + gaps):
        warnings.warn(note, stacklevel=5)  # the user's own call
    frame = frame[[*table.columns, *added]]
    home = Path() if spec.out is None else spec.out.parent
    if (pictures := found.pictures) is not None and table.folder.resolve() != home.resolve():
        paths = pictures.paths[pictures.named(frame.index)]
        frame = frame.assign(**{FILE_COLUMN: paths.map(lambda path: path_from(home, path))})
    return frame.reset_index(drop=True)


def _guessed(items: Items, names: list[str]) -> pd.Series:
    """The words whose sounds are guessed, by row. A row may have two."""
    if "sound_distance" not in names or items.built_in("sound_distance") is None:
        return pd.Series(dtype=object)
    pair, language_of = items.pair("sound_distance"), items.measuring.language_of
    return pd.concat(guessed_words(texts, language_of(str(texts.name))) for texts in pair)
