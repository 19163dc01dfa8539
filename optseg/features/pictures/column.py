"""The picture files that a table names."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from optseg.core.errors import OptsegError, listing
from optseg.core.option_names import option
from optseg.features.pictures.batch import measure_files
from optseg.features.pictures.copies import PICTURE_FILE_COLUMN, copy_pictures, names_for_copies
from optseg.files.pictures.folder import is_picture, locate_picture
from optseg.files.pictures.read import Colour, needs_converting
from optseg.files.tables import Table
from optseg.files.tables.table import MISSING_TEXTS


@dataclass
class Pictures:
    """The picture files in one column of a table."""

    column: str
    names: pd.Series  # as the table has them, by row; "" for a row without a picture
    paths: pd.Series  # where they are on this computer, by row
    background: Colour | None  # the colour on which they are measured
    _measures: pd.DataFrame | None = None

    def rows_with_a_picture(self, rows: pd.Index) -> pd.Index:
        """Return the rows, among these, that name a picture. A filler, for one, may have none."""
        return rows[(self.names[rows] != "").to_numpy()]

    def measures(self, rows: pd.Index) -> pd.DataFrame:
        """Return these rows' measures and `sha256`, or `fault`. All are measured at first use."""
        if self._measures is None:
            self._measures = measure_files(list(self.paths), self.background)
            self._measures.index = self.paths.index
        return self._measures.loc[rows]

    def faults(self, rows: pd.Index) -> pd.Series:
        """Return, by row, a phrase for each unusable file, as in "a.png is wholly transparent"."""
        reasons = self.measures(self.rows_with_a_picture(rows))["fault"].dropna()
        phrases = [f"{self.names[row]} {reason}" for row, reason in reasons.items()]
        return pd.Series(phrases, reasons.index, object)

    def copy(self, rows: pd.Index, folder: Path) -> pd.Series:
        """Copy these rows' pictures into `folder`/pictures, and return their paths from `folder`.

        The result is indexed from 0, and has NaN for a row without a picture.
        """
        picture_rows = self.rows_with_a_picture(rows)
        originals = list(self.paths[picture_rows])
        names = names_for_copies(list(self.names[picture_rows]), originals)
        copy_pictures(originals, [folder / name for name in names])
        return pd.Series(names, picture_rows, object).reindex(rows).reset_index(drop=True)

    def notes(self, rows: pd.Index) -> list[str]:
        """Return a note on the pictures in these rows that are converted to PNG, if any are."""
        converted = [
            self.names[row]
            for row in self.rows_with_a_picture(rows)
            if needs_converting(self.paths[row])
        ]
        if not converted:
            return []
        return [
            "PsychoPy ignores rotation and colour profiles, and clips 16-bit files. These are "
            f"copied as PNG files that show what was measured: {listing(converted)}."
        ]

    def refuse_faults(self) -> None:
        """Refuse the pictures if any file cannot be used, and say what is wrong with each."""
        faults = self.faults(self.paths.index)
        if len(faults):
            raise OptsegError(f"Mend or remove these pictures: {listing(faults, 20)}.")

    def sha256(self) -> str:
        """Return one hash over the contents of all usable files, in the order of their rows."""
        hashes = self.measures(self.paths.index)["sha256"].dropna()
        return hashlib.sha256("".join(hashes).encode()).hexdigest()


def has_picture_names(table: Table, column: str) -> bool:
    """Return whether most filled cells in a column's first 1,000 rows look like picture files."""
    cells = [str(cell) for cell in table.cells[column].head(1000) if cell not in MISSING_TEXTS]
    return 2 * sum(map(is_picture, cells)) > len(cells)


def picture_columns(table: Table, id_column: str) -> list[str]:
    """Return the columns that name picture files: `picture_file`, the ids, and then others."""
    columns = dict.fromkeys(
        [table.find_column(PICTURE_FILE_COLUMN) or id_column, id_column, *table.columns]
    )
    return [column for column in columns if has_picture_names(table, column)]


def pictures_in_column(table: Table, column: str, background: Colour | None) -> Pictures | None:
    """Return the pictures that a column names, or None if it names none that exists."""
    if not has_picture_names(table, column):
        return None
    names = table.text(column).replace(MISSING_TEXTS, "")
    paths = names.map(lambda name: locate_picture(table.folder, name))
    if not any(map(os.path.isfile, paths)):
        return None  # Names of files that are nowhere to be found are only text.
    return Pictures(column, names, paths, background)


def find_pictures(table: Table, id_column: str, background: Colour | None) -> Pictures | None:
    """Return the pictures of the table's first column that names existing ones, or else None."""
    for column in picture_columns(table, id_column):
        if pictures := pictures_in_column(table, column, background):
            return pictures
    return None


def notes_on_uncopied_pictures(
    table: Table, id_column: str, pictures: Pictures | None
) -> list[str]:
    """Return a note for each column of picture names, other than `pictures`, that is not copied."""
    if pictures is not None and pictures.column == PICTURE_FILE_COLUMN:
        return []
    columns = picture_columns(table, id_column)
    if pictures is None:
        reason = "from the table's folder, none can be found"
    else:
        reason = "only one column is"
        columns = [column for column in columns if column != pictures.column]
    return [f'The pictures in "{column}" are not copied: {reason}.' for column in columns]


def no_pictures_error(table: Table | None, id_column: str, needed_by: str) -> OptsegError:
    """Return the error that `needed_by` needs pictures, or that the named ones cannot be found."""
    columns = [] if table is None else picture_columns(table, id_column)
    if table is None or not columns:
        return OptsegError(
            f"{needed_by} needs pictures. Give a folder of them, or a table with a column of files."
        )
    first = next(name for name in table.text(columns[0]) if name)
    return OptsegError(
        f"None of the pictures in {table.name} can be found, such as "
        f"{locate_picture(table.folder, first).absolute()}. Paths start from the table's folder. "
        f"Or give the pictures' folder as the items, and this table as {option('norms')}."
    )
