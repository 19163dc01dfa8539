"""The picture files that a table names."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from optseg.core.errors import OptsegError, listing
from optseg.core.spelling import option
from optseg.features.pictures.batch import measure_files
from optseg.features.pictures.copies import FILE_COLUMN, copy_names, copy_pictures
from optseg.files.pictures.folder import is_picture, locate
from optseg.files.pictures.read import Colour, needs_converting
from optseg.files.tables import Table
from optseg.files.tables.table import NO_TEXT


@dataclass
class Pictures:
    column: str
    names: pd.Series  # as the table has them, by row
    paths: pd.Series
    background: Colour | None
    _measured: pd.DataFrame | None = None

    def named(self, rows: pd.Index) -> pd.Index:
        """An item, such as a filler, may have no picture."""
        return rows[(self.names[rows] != "").to_numpy()]

    def measures(self, rows: pd.Index) -> pd.DataFrame:
        if self._measured is None:
            self._measured = measure_files(list(self.paths), self.background)
            self._measured.index = self.paths.index
        return self._measured.loc[rows]

    def faults(self, rows: pd.Index) -> pd.Series:
        """A phrase for each file that cannot be used."""
        reasons = self.measures(self.named(rows))["fault"].dropna()
        phrases = [f"{self.names[row]} {reason}" for row, reason in reasons.items()]
        return pd.Series(phrases, reasons.index, object)

    def copy(self, rows: pd.Index, folder: Path) -> pd.Series:
        """Copy into `folder`/pictures, and return the paths from `folder`."""
        named = self.named(rows)
        names = copy_names(list(self.names[named]), list(self.paths[named]))
        copy_pictures(list(self.paths[named]), [folder / name for name in names])
        return pd.Series(names, named, object).reindex(rows).reset_index(drop=True)

    def notes(self, rows: pd.Index) -> list[str]:
        odd = [self.names[row] for row in self.named(rows) if needs_converting(self.paths[row])]
        note = (
            "PsychoPy ignores rotation and colour profiles, and clips 16-bit files. These are "
            f"copied as PNG files that show what was measured: {listing(odd)}."
        )
        return [note] * bool(odd)

    def refuse_faults(self) -> None:
        if len(faults := self.faults(self.paths.index)):
            raise OptsegError(f"Mend or remove these pictures: {listing(faults, 20)}.")

    def sha256(self) -> str:
        hashes = self.measures(self.paths.index)["sha256"].dropna()
        return hashlib.sha256("".join(hashes).encode()).hexdigest()


def holds_files(table: Table, column: str) -> bool:
    cells = [str(cell) for cell in table.cells[column].head(1000) if cell not in NO_TEXT]
    return 2 * sum(map(is_picture, cells)) > len(cells)


def columns_of_files(table: Table, id: str) -> list[str]:
    columns = dict.fromkeys([table.find(FILE_COLUMN) or id, id, *table.columns])
    return [column for column in columns if holds_files(table, column)]


def pictures_in(table: Table, column: str, background: Colour | None) -> Pictures | None:
    """Names of files that are nowhere to be found are only text."""
    if not holds_files(table, column):
        return None
    names = table.text(column).replace(NO_TEXT, "")
    paths = names.map(lambda name: locate(table.folder, name))
    return Pictures(column, names, paths, background) if any(map(os.path.isfile, paths)) else None


def find_pictures(table: Table, id: str, background: Colour | None) -> Pictures | None:
    found = (pictures_in(table, column, background) for column in columns_of_files(table, id))
    return next(filter(None, found), None)


def passed_over(table: Table, id: str, pictures: Pictures | None) -> list[str]:
    """A note on columns of files that stay text."""
    if pictures is not None and pictures.column == FILE_COLUMN:
        return []
    columns = [c for c in columns_of_files(table, id) if pictures is None or c != pictures.column]
    why = "from the table's folder, none can be found" if pictures is None else "only one column is"
    return [f'The pictures in "{column}" are not copied: {why}.' for column in columns]


def no_pictures(table: Table | None, id: str, needs: str) -> OptsegError:
    if table is None or not (columns := columns_of_files(table, id)):
        return OptsegError(
            f"{needs} needs pictures. Give a folder of them, or a table with a column of files."
        )
    first = next(name for name in table.text(columns[0]) if name)
    return OptsegError(
        f"None of the pictures in {table.name} can be found, such as "
        f"{locate(table.folder, first).absolute()}. Paths start from the table's folder. "
        f"Or give the pictures' folder as the items, and this table as {option('norms')}."
    )
