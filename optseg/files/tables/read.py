"""Read whatever a user may give as a table."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol, TypeAlias, runtime_checkable

import pandas as pd

from optseg.core.errors import OptsegError
from optseg.files import manifest, upgrade
from optseg.files.allowed_paths import require_allowed_path
from optseg.files.pictures.folder import list_pictures
from optseg.files.reading_rules import ReadingRules
from optseg.files.tables.edits import notes_on_edits
from optseg.files.tables.formats import r_data, spss
from optseg.files.tables.parsing.parse import parse_table
from optseg.files.tables.read_options import DEFAULT_OPTIONS, ReadOptions
from optseg.files.tables.rows import check_file_size
from optseg.files.tables.table import Table
from optseg.files.tables.write import csv_bytes


@runtime_checkable
class Tabular(Protocol):
    """A step's result, which a later step takes as it would take the result's folder."""

    def as_table(self) -> pd.DataFrame | Table:
        """Return the table that a later step reads from this result."""


TableLike: TypeAlias = (
    str | os.PathLike[str] | pd.DataFrame | pd.Series | list[str] | Table | Tabular
)
TABLE_EXTENSIONS = (
    *(".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods", ".json", ".jsonl"),
    *spss.EXTENSIONS,
    *r_data.EXTENSIONS,
)
# The first of these that a result folder has is read when the folder is given as a table.
_MAIN_TABLES = (
    "items.csv", "nonwords.csv", "primes.csv", "scores_wide.csv", "puns.csv", "pairs.csv"
)  # fmt: skip
_RESULT_TABLES = (*_MAIN_TABLES, "scores.csv", "false_friends.csv", "left_out.csv")


def read_table(source: TableLike, options: ReadOptions = DEFAULT_OPTIONS) -> Table:
    """Read a file, a result or its folder, a folder of pictures, a DataFrame or a list of words."""
    if isinstance(source, Tabular) and not isinstance(source, pd.DataFrame | pd.Series):
        source = source.as_table()
    if isinstance(source, Table):
        return source
    if not isinstance(source, str | os.PathLike):
        return _table_from_frame("the table", "table.csv", _as_frame(source))
    path = require_allowed_path(_main_table_path(source))
    if path.is_dir():
        return _picture_table(path)
    table = _read_file(path, options)
    is_result_folder = Path(source).expanduser().is_dir()
    if is_result_folder:
        table = replace(table, notes=[*table.notes, *notes_on_edits(path.parent, table)])
    return table


def read_stored_copy(folder: Path, name: str, options: ReadOptions = DEFAULT_OPTIONS) -> Table:
    """Read the copy of an input that a result or a study keeps, as it was read when it was made.

    `name` is a path from `folder`. The folder's reading rules apply, unless `options` has others
    than today's.
    """
    if options.rules == ReadingRules():
        options = replace(options, rules=upgrade.folder_reading_rules(folder))
    return read_table(folder / name, replace(options, is_stored_copy=True))


def is_result_table(path: Path) -> bool:
    """Return whether a file is a table of items or scores that optseg wrote in a result folder.

    A study's items.csv is not, since it is a copy of the user's file.
    """
    return path.name in _RESULT_TABLES and manifest.folder_kind(path.parent) not in (None, "study")


def _main_table_path(source: str | os.PathLike[str]) -> Path:
    """Return the path of a result folder's main table. Any other path is returned as it is."""
    path = Path(source).expanduser()
    for name in _MAIN_TABLES:
        if (path / name).is_file():
            return path / name
        # If the main table was deleted, another table is no substitute.
        if message := manifest.missing_files_message(path, [name]):
            raise OptsegError(message)
    return path


def _read_file(path: Path, options: ReadOptions) -> Table:
    """Read one file as a table. Where it lies tells whether optseg wrote it or stored it."""
    is_in_inputs = path.parent.name == "inputs"
    result_folder = path.parents[1] if is_in_inputs else path.parent
    if not path.is_file():
        name = path.relative_to(result_folder).as_posix()
        message = manifest.missing_files_message(result_folder, [name])
        raise OptsegError(message or f"There is no file {path}.")
    check_file_size(path.name, path.stat().st_size)
    options = replace(
        options, is_written_by_optseg=options.is_written_by_optseg or is_result_table(path)
    )
    if is_in_inputs and (result_folder / manifest.MANIFEST_FILE).is_file():
        options = replace(options, is_stored_copy=True)
    table = parse_table(path.name, path.name, path.read_bytes(), options)
    return replace(table, folder=path.parent, path=path.absolute())


def _table_from_frame(name: str, filename: str, frame: pd.DataFrame) -> Table:
    """Make a Table by way of CSV, so that the copy kept with a recipe is sure to read the same."""
    return parse_table(name, filename, csv_bytes(frame), ReadOptions(is_written_by_optseg=True))


def _picture_table(folder: Path) -> Table:
    """Return a table with a row for each picture in a folder. Refuse a folder that has none."""
    columns, notes = list_pictures(folder)
    if not columns["picture"]:
        message = f"{folder} holds no pictures, and no items.csv. Name a file. {' '.join(notes)}"
        raise OptsegError(message.strip())
    table = _table_from_frame(folder.resolve().name, "pictures.csv", pd.DataFrame(columns))
    return replace(table, notes=notes, folder=folder)


def _as_frame(source: Any) -> pd.DataFrame:
    """Return a DataFrame, a Series or a list of words as a DataFrame with all its data in columns.

    An index becomes a column if it has a name, or holds anything but whole numbers.
    """
    if isinstance(source, pd.Series):
        source = source.to_frame("word" if source.name is None else source.name)
    if not isinstance(source, pd.DataFrame):
        return pd.DataFrame({"word": list(source)})
    index_holds_data = any(source.index.names) or not pd.api.types.is_integer_dtype(source.index)
    if index_holds_data and source.index.name not in source:
        return source.reset_index()
    return source
