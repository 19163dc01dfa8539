"""codebook.csv: what every column of a result folder means, its unit and its source.

A result declares its columns by file. A meaning alone is for a column of text, and * in the name
of a file or a column stands for anything:

    columns: ClassVar = {
        "scores.csv": {"item": "What was rated", "n": ("How often it was rated", "count")},
    }

A column of the user's own needs no entry. For columns that depend on the run, such as features,
a result overrides `Result.describe`.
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
from optseg.files import manifest, upgrade
from optseg.files.listings import paths_in
from optseg.files.tables import Table, read_table, write_table
from optseg.files.tables.write import copy_bytes, unescape

NAME = "codebook.csv"
OWN_UNIT = "as in your file"
INPUT = "the input"  # as a declared source, it becomes the name of the user's file


class Column(NamedTuple):
    meaning: str
    unit: str = "text"
    source: str = f"optseg {__version__}"


Meanings: TypeAlias = Mapping[str, str | tuple[str, ...]]
Describe: TypeAlias = Callable[[str, str], Column | None]  # from a file and a column


def declared(columns: Mapping[str, Meanings], file: str, name: str) -> Column | None:
    """An exact name comes before one with a *, whose match takes the place of {} in the meaning."""
    for meanings in (own for files, own in columns.items() if fnmatchcase(file, files)):
        for key in sorted(meanings, key=lambda key: "*" in key):
            if found := re.fullmatch(re.escape(key).replace(r"\*", "(.+)"), name, re.DOTALL):
                meaning, *rest = [entry] if isinstance(entry := meanings[key], str) else entry
                return Column(meaning.replace("{}", "".join(found.groups())), *rest)
    return None


def stored(folder: Path, file: str, name: str) -> Column | None:
    """What a saved folder's codebook says. Older folders have none."""
    if not (folder / manifest.NAME).is_file() or not (folder / NAME).is_file():
        return None
    status = (folder / NAME).stat()
    return _entries(folder / NAME, (status.st_mtime_ns, status.st_size)).get((file, name))


@lru_cache(4)
def _entries(path: Path, state: tuple[int, int]) -> dict[tuple[str, str], Column]:
    """Read once for all of a table's columns, and again if the file's `state` changes."""
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as stream:
        rows = [list(map(unescape, row)) for row in csv.reader(stream) if len(row) == 5]
    return {(file, name): Column(*about) for file, name, *about in rows if about[0]}


def own_column(table: Table, name: str) -> Column:
    """A column of an input. One that an earlier step wrote keeps its meaning and its source."""
    for folder in table.path.parents[:2] if table.path else ():
        assert table.path is not None
        if found := stored(folder, table.path.relative_to(folder).as_posix(), name):
            return found
    return Column(f'Your own column "{name}"', OWN_UNIT, origin(table))


def matched_features_without_codebook(table: Table) -> list[str] | None:
    """Return the matched features if a table comes from saved lists that have no codebook.

    Any other table gives None.
    """
    if table.path is None or (table.folder / NAME).is_file():
        return None
    if manifest.kind_of(table.folder) != "lists":
        return None
    return upgrade.matched_features(table.folder, lambda path: read_table(path).cells)


def origin(table: Table) -> str:
    if table.path is None:
        return table.name.replace("the table", "your data")
    return f"your file {table.name}"


def _header(path: Path) -> list[str]:
    if path.suffix == ".csv":
        with path.open(encoding="utf-8-sig", newline="") as stream:
            return list(map(unescape, next(csv.reader(stream), [])))
    from openpyxl import load_workbook

    book = load_workbook(path, read_only=True)
    try:
        return list(map(str, next(book.worksheets[0].iter_rows(values_only=True))))
    finally:
        book.close()


def _tables(folder: Path) -> dict[str, Path]:
    """Files that differ only in a number have the same columns, and share one name with a *."""
    found: dict[str, Path] = {}
    for path in [*paths_in(folder, "*.csv"), *paths_in(folder, "conditions/*.xlsx")]:
        name = re.sub(r"(?<=[_-])\d+(_\w+)?(?=\.\w+$)", "*", path.relative_to(folder).as_posix())
        found.setdefault(name, path)
    return found


def undescribed(file: str, name: str) -> Column:
    """No finished result is lost for want of a meaning. The tests make this an error."""
    return Column("", "")


def _meant(column: Column | None, file: str, name: str) -> Column:
    return column if column and column.meaning else undescribed(file, name)


def write_codebook(
    folder: Path, describe: Describe, others: Mapping[str, Iterable[str]] | None = None
) -> None:
    """Describe the tables that are in `folder`. `others` gives more files, with their columns."""
    given = dict(others or {})  # among them the user's own file, which may be in any encoding
    tables = _tables(folder).items()
    files = {file: given[file] if file in given else _header(path) for file, path in tables} | given
    rows = [
        (file, name, *_meant(describe(file, name), file, name))
        for file, names in files.items()
        for name in names
    ]
    write_table(pd.DataFrame(rows, columns=["file", "column", *Column._fields]), folder / NAME)


def kept_copies(folder: Path, tables: list[Table]) -> dict[str, Table]:
    """The tables that the recipe kept in `folder`, by their paths from there."""
    return {
        f"inputs/{path.name}": table
        for path in paths_in(folder, "inputs/*")
        for table in tables
        if path.name.endswith(table.filename) and path.read_bytes() == copy_bytes(table)
    }
