"""codebook.csv: what every column of a result folder means, its unit and its source.

A result declares its columns by file. A meaning alone is for a column of text, and * in the name
of a file or a column stands for anything:

    columns: ClassVar = {
        "scores.csv": {"item": "What was rated", "n": ("How often it was rated", "count")},
    }

A column of the user's own needs no entry. For columns that depend on the run, such as features,
a result overrides `Result.describe_column`.
"""

import csv
import re
from collections.abc import Callable, Iterable, Mapping
from fnmatch import fnmatchcase
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, TypeAlias

import pandas as pd

from optseg import __version__
from optseg.core.slow_imports import openpyxl
from optseg.files import manifest, upgrade
from optseg.files.listings import paths_in
from optseg.files.tables import Table, read_table, write_table
from optseg.files.tables.write import remove_formula_guard, stored_copy_bytes

CODEBOOK_FILE = "codebook.csv"
USER_COLUMN_UNIT = "as in your file"
INPUT_SOURCE = "the input"  # As a declared source, this becomes the name of the user's file.


class ColumnDescription(NamedTuple):
    """What the codebook says about one column. The fields are columns of codebook.csv."""

    meaning: str
    unit: str = "text"
    source: str = f"optseg {__version__}"


# For each column's name, this has a meaning, or a meaning with a unit and perhaps a source.
Meanings: TypeAlias = Mapping[str, str | tuple[str, ...]]
# This takes the name of a file and of one of its columns.
ColumnDescriber: TypeAlias = Callable[[str, str], ColumnDescription | None]


def declared_description(
    meanings_by_file: Mapping[str, Meanings], file: str, column: str
) -> ColumnDescription | None:
    """Return a column's description from declarations such as a result's `columns`, or else None.

    An exact name comes before one with a *, whose match takes the place of {} in the meaning.
    """
    for file_pattern, meanings in meanings_by_file.items():
        if not fnmatchcase(file, file_pattern):
            continue
        for pattern in sorted(meanings, key=lambda pattern: "*" in pattern):
            match = re.fullmatch(re.escape(pattern).replace(r"\*", "(.+)"), column, re.DOTALL)
            if match:
                entry = meanings[pattern]
                meaning, *unit_and_source = [entry] if isinstance(entry, str) else entry
                return ColumnDescription(
                    meaning.replace("{}", "".join(match.groups())), *unit_and_source
                )
    return None


def stored_description(folder: Path, file: str, column: str) -> ColumnDescription | None:
    """Return what a saved result's codebook says about a column, or None if it says nothing.

    `file` is the table's path from `folder`. The folders of older releases have no codebook.
    """
    path = folder / CODEBOOK_FILE
    if not (folder / manifest.MANIFEST_FILE).is_file() or not path.is_file():
        return None
    status = path.stat()
    return _read_codebook(path, (status.st_mtime_ns, status.st_size)).get((file, column))


@lru_cache(4)
def _read_codebook(
    path: Path, time_and_size: tuple[int, int]
) -> dict[tuple[str, str], ColumnDescription]:
    """Return a codebook's descriptions by file and column.

    It is read once for all of a table's columns, and again if the file's `time_and_size` changes.
    """
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as stream:
        rows = [list(map(remove_formula_guard, row)) for row in csv.reader(stream) if len(row) == 5]
    return {
        (file, column): ColumnDescription(meaning, unit, source)
        for file, column, meaning, unit, source in rows
        if meaning
    }


def input_column_description(table: Table, column: str) -> ColumnDescription:
    """Return the description of a column in an input table, which calls it the user's own.

    If an earlier step saved the table, the column keeps the description in that step's codebook.
    """
    if table.path is not None:
        for folder in table.path.parents[:2]:
            file = table.path.relative_to(folder).as_posix()
            description = stored_description(folder, file, column)
            if description is not None:
                return description
    return ColumnDescription(
        f'Your own column "{column}"', USER_COLUMN_UNIT, input_source_name(table)
    )


def input_source_name(table: Table) -> str:
    """Return an input table's name as a source, such as "your file pool.csv" or "your data"."""
    if table.path is None:
        return table.name.replace("the table", "your data")
    return f"your file {table.name}"


def matched_features_without_codebook(table: Table) -> list[str] | None:
    """Return the matched features if a table comes from saved lists that have no codebook.

    Any other table gives None.
    """
    if table.path is None or (table.folder / CODEBOOK_FILE).is_file():
        return None
    if manifest.folder_kind(table.folder) != "lists":
        return None
    return upgrade.matched_features(read_table(table.folder / "balance.csv").cells)


def write_codebook(
    folder: Path,
    describe: ColumnDescriber,
    known_columns: Mapping[str, Iterable[str]] | None = None,
) -> None:
    """Write codebook.csv, with a row for each column of a folder's CSV and conditions files.

    `known_columns` has the columns of further files by their paths. Those files are not opened,
    since the user's own file, in any encoding, may be among them.
    """
    known_columns = known_columns or {}
    columns_by_file = {
        file: known_columns[file] if file in known_columns else _read_column_names(path)
        for file, path in _tables_by_pattern(folder).items()
    }
    columns_by_file.update(known_columns)
    rows = []
    for file, columns in columns_by_file.items():
        for column in columns:
            description = describe(file, column)
            if description is None or not description.meaning:
                description = blank_description(file, column)
            rows.append((file, column, *description))
    write_table(
        pd.DataFrame(rows, columns=["file", "column", *ColumnDescription._fields]),
        folder / CODEBOOK_FILE,
    )


def blank_description(file: str, column: str) -> ColumnDescription:
    """Return an empty description for a column that has no meaning.

    No finished result is lost for want of a meaning. The tests replace this by a failure.
    """
    return ColumnDescription("", "")


def _tables_by_pattern(folder: Path) -> dict[str, Path]:
    """Return a folder's CSV and conditions files by the names that the codebook gives them.

    Files that differ only in a number have the same columns, and share a name such as list_*.xlsx.
    """
    path_by_pattern: dict[str, Path] = {}
    for path in [*paths_in(folder, "*.csv"), *paths_in(folder, "conditions/*.xlsx")]:
        name = path.relative_to(folder).as_posix()
        pattern = re.sub(r"(?<=[_-])\d+(_\w+)?(?=\.\w+$)", "*", name)
        path_by_pattern.setdefault(pattern, path)
    return path_by_pattern


def _read_column_names(path: Path) -> list[str]:
    """Return the first row of a CSV or xlsx file that optseg wrote."""
    if path.suffix == ".csv":
        with path.open(encoding="utf-8-sig", newline="") as stream:
            return list(map(remove_formula_guard, next(csv.reader(stream), [])))
    book = openpyxl.load_workbook(path, read_only=True)
    try:
        return list(map(str, next(book.worksheets[0].iter_rows(values_only=True))))
    finally:
        book.close()


def copied_inputs(folder: Path, tables: list[Table]) -> dict[str, Table]:
    """Return the tables that have a copy in a folder's `inputs`, by the path of that copy."""
    return {
        f"inputs/{path.name}": table
        for path in paths_in(folder, "inputs/*")
        for table in tables
        if path.name.endswith(table.filename) and path.read_bytes() == stored_copy_bytes(table)
    }
