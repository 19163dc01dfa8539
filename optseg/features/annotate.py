"""The step `annotate`, which adds features to a table and changes nothing else."""

import warnings
from pathlib import Path

import pandas as pd

from optseg.core.errors import OptsegError, counted, listing
from optseg.core.option_names import option
from optseg.features.items import Items
from optseg.features.measurement_options import read_measurement_options, with_inherited_language
from optseg.features.pictures.copies import PICTURE_FILE_COLUMN
from optseg.features.spec import AnnotateSpec
from optseg.features.transcriptions import guessed_words
from optseg.files.folders import check_file_free, portable_path, result_file
from optseg.files.tables import Reader, Table, write_table

GUESSED_COLUMN = "guessed_sounds"


def add_features(spec: AnnotateSpec) -> pd.DataFrame:
    """Return the spec's items with a column for each feature, and write them to `out` if set."""
    spec = with_inherited_language(spec, spec.items)
    reader = Reader(spec)
    dotted_names = [name for name in spec.add if "." in name]
    table = reader.read(spec.items, [spec.id, *spec.pair, *dotted_names])
    norms = reader.read_all(spec.norms, [spec.id, *spec.pair, *spec.add])
    options = read_measurement_options(spec, reader, [table, *norms])
    items = Items.from_table(table, spec.id, options, norms)
    items.may_guess_sounds = True
    input_files = reader.checked_input_files()
    if spec.out is not None:
        check_file_free(spec.out, spec.overwrite, input_files)
    if unused_rules := items.filter_norms(spec.where, drop_unmatched_words=True):
        raise OptsegError(
            f"annotate keeps every row, so {option('where')} only picks among the rows of "
            f'{option("norms")}. "{unused_rules[0]}" names no column of theirs.'
        )
    frame = _table_with_features(items, table, spec)
    if spec.out is not None:
        with result_file(spec.out) as partial_path:
            write_table(frame, partial_path)
    return frame


def _table_with_features(items: Items, table: Table, spec: AnnotateSpec) -> pd.DataFrame:
    """Return the table's columns and then the features. Warn of missing values and of guesses."""
    names = [name for typed_name in spec.add for name in items.expand(typed_name)]
    if not names:
        raise OptsegError(f"Name the features to add, such as {option('add', 'frequency,old20')}.")
    guessed = _words_with_guessed_sounds(items, names)
    new_columns = list(dict.fromkeys(names))
    if len(guessed):
        new_columns.append(GUESSED_COLUMN)
    for name in new_columns:
        if items.is_user_column(name):
            raise OptsegError(f'{table.name} has a column "{name}" already. Rename it first.')

    frame = items.frame(names, items.ids.index)
    if len(guessed):
        guessed_by_row = guessed.groupby(level=0).agg(", ".join)
        frame[GUESSED_COLUMN] = guessed_by_row.reindex(frame.index, fill_value="")
    for note in _notes(items, frame, names, guessed):
        warnings.warn(note, stacklevel=5)  # That level is the user's own call.

    frame = frame[[*table.columns, *new_columns]]
    out_folder = Path() if spec.out is None else spec.out.parent
    pictures = items.pictures
    if pictures is not None and table.folder.resolve() != out_folder.resolve():
        paths = pictures.paths[pictures.rows_with_a_picture(frame.index)]
        portable_paths = paths.map(lambda path: portable_path(out_folder, path))
        frame = frame.assign(**{PICTURE_FILE_COLUMN: portable_paths})
    return frame.reset_index(drop=True)


def _notes(items: Items, frame: pd.DataFrame, names: list[str], guessed: pd.Series) -> list[str]:
    """Return the notes on reading the tables, on missing values, on the language and on guesses."""
    notes = [note for table in items.tables for note in table.notes]
    for name in names:
        missing_rows = frame.index[frame[name].isna()]
        if len(missing_rows):
            notes.append(items.describe_missing_values(name, missing_rows))
    notes += items.language_notes
    if len(guessed):
        notes.append(
            f"The sounds of {counted(guessed.nunique(), 'word')} were guessed from their spelling, "
            f'by espeak: {listing(guessed.unique(), 20)}. The column "{GUESSED_COLUMN}" marks '
            "them. To correct one, write its IPA between slashes."
        )
    return list(dict.fromkeys(notes))


def _words_with_guessed_sounds(items: Items, names: list[str]) -> pd.Series:
    """Return the words whose sounds `sound_distance` guesses, by row. A row may have two.

    There are none unless that built-in feature is among the `names`.
    """
    if "sound_distance" not in names or items.built_in_feature("sound_distance") is None:
        return pd.Series(dtype=object)
    return pd.concat(
        guessed_words(texts, items.measurement_options.language_of(str(texts.name)))
        for texts in items.paired_texts("sound_distance")
    )
