"""Read whatever a user may give as a table."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol, TypeAlias, runtime_checkable

import pandas as pd

from optseg.core.errors import OptsegError, unknown
from optseg.core.spelling import option
from optseg.files import manifest, upgrade
from optseg.files.bounds import within_bounds
from optseg.files.reading_rules import ReadingRules
from optseg.files.tables import r_data, spss
from optseg.files.tables.edits import notes_on_edits
from optseg.files.tables.parse import Hints, parse_table
from optseg.files.tables.rows import check_size
from optseg.files.tables.table import Table, name_key
from optseg.files.tables.write import copy_hash, csv_bytes


@runtime_checkable
class Tabular(Protocol):
    """A step's result, which a later step takes as it would take its folder."""

    def as_table(self) -> pd.DataFrame | Table: ...


TableLike: TypeAlias = (
    str | os.PathLike[str] | pd.DataFrame | pd.Series | list[str] | Table | Tabular
)
ENDINGS = (
    *(".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods", ".json", ".jsonl"),
    *spss.ENDINGS,
    *r_data.ENDINGS,
)
# The table that stands for each kind of result folder.
_RESULTS = ("items.csv", "nonwords.csv", "primes.csv", "scores_wide.csv", "puns.csv", "pairs.csv")


class Reader:
    """Reads the tables of one step, and remembers their files, which it must never replace."""

    def __init__(
        self, spec: Any = None, names_may_repeat: bool = False, holds_items: bool = True
    ) -> None:
        self.spec = spec
        self.sheets: list[str] = getattr(spec, "sheet", [])
        self.also_read: list[Path] = []  # files that are not tables
        self.picture_folder: Path | None = None  # where the paths in the main table start
        self._sources: list[TableLike] = []
        self.tables: list[Table] = []
        self.encoding: str | None = getattr(spec, "encoding", None)
        self._hints = Hints(
            names_may_repeat=names_may_repeat, encoding=self.encoding, holds_items=holds_items
        )

    def read(
        self,
        source: TableLike,
        columns: Iterable[str | None] = (),
        parsers: tuple[Callable[[Table, str], Table | None], ...] = (),
    ) -> Table:
        """`columns` are those that the step asks for, which tell a workbook's sheets apart."""
        # Workbooks take the named sheets in turn, for the items and then the norms.
        used = {name_key(table.sheet) for table in self.tables}
        sheets = tuple(sorted(self.sheets, key=lambda sheet: name_key(sheet) in used))
        hints = replace(self._hints, sheets=sheets, columns=tuple(filter(None, columns)))
        hints = replace(hints, parsers=parsers)
        self.tables.append(read_table(source, hints))
        self._sources.append(source)
        return self.tables[-1]

    def read_all(
        self, sources: Iterable[TableLike], columns: Sequence[str | None] = ()
    ) -> list[Table]:
        return [self.read(source, columns) for source in sources]

    def table_of(self, source: object) -> Table | None:
        """What was read for this very value of the spec."""
        pairs = zip(self._sources, self.tables, strict=True)
        return next((table for own, table in pairs if own is source), None)

    def hashes(self) -> dict[str, str]:
        """Of the tables that the spec names."""
        found = {}
        for own in (own for own in self.spec.options() if own.takes.file):
            given = getattr(self.spec, own.field)
            for place, source in enumerate(given if own.takes.many else [given], 1):
                if (table := self.table_of(source)) is not None:
                    found[f"{own.name}-{place}" if own.takes.many else own.name] = copy_hash(table)
        return found

    def files(self) -> list[Path]:
        """Call this once all is read: it refuses a sheet that no workbook had."""
        if self.encoding and not any(table.encoding and table.path for table in self.tables):
            raise OptsegError(
                f"{option('encoding')} is for CSV and text files, and none is given. Leave it out."
            )
        known = [sheet for table in self.tables for sheet in table.sheets]
        for sheet in self.sheets:
            if not known:
                raise OptsegError(
                    f"{option('sheet')} names a sheet of a workbook, and no workbook is given."
                )
            if name_key(sheet) not in map(name_key, known):
                raise unknown("sheet", sheet, known)
            if name_key(sheet) not in (name_key(table.sheet) for table in self.tables):
                raise OptsegError(
                    f"One sheet of a workbook is read, so leave out {option('sheet', sheet)}. "
                    "To use several, copy their rows into one sheet. To exclude the items of "
                    "several, give the workbook once for each."
                )
        return [table.path for table in self.tables if table.path is not None] + self.also_read


def file_of(source: str | os.PathLike[str]) -> Path:
    """A result folder stands for its main table."""
    path = Path(source).expanduser()
    for name in _RESULTS:
        if (path / name).is_file():
            return path / name
        if missing := manifest.missing_note(path, [name]):  # another table is no substitute
            raise OptsegError(missing)
    return path


def read_table(source: TableLike, hints: Hints = Hints()) -> Table:
    """Read a file, a result or its folder, a folder of pictures, a DataFrame or a list."""
    if isinstance(source, Tabular) and not isinstance(source, pd.DataFrame | pd.Series):
        source = source.as_table()
    if isinstance(source, Table):
        return source
    if not isinstance(source, str | os.PathLike):
        return _from_frame("the table", "table.csv", _as_frame(source))
    if (path := within_bounds(file_of(source))).is_dir():
        return _picture_table(path)
    if not path.is_file():
        home = path.parents[1] if path.parent.name == "inputs" else path.parent
        missing = manifest.missing_note(home, [path.relative_to(home).as_posix()])
        raise OptsegError(missing or f"There is no file {path}.")
    check_size(path.name, path.stat().st_size)
    hints = replace(hints, is_ours=hints.is_ours or is_result(path))
    if path.parent.name == "inputs" and (path.parents[1] / manifest.NAME).is_file():
        hints = replace(hints, is_kept=True)
    table = parse_table(path.name, path.name, path.read_bytes(), hints)
    table = replace(table, folder=path.parent, path=path.absolute())
    if Path(source).expanduser().is_dir():
        table = replace(table, notes=[*table.notes, *notes_on_edits(path.parent, table)])
    return table


def read_kept(folder: Path, name: str, hints: Hints = Hints()) -> Table:
    """An input that a recipe or a study in `folder` names."""
    if hints.rules == ReadingRules():
        hints = replace(hints, rules=upgrade.folder_reading_rules(folder))
    return read_table(folder / name, replace(hints, is_kept=True))


def is_result(path: Path) -> bool:
    """A study's items are a copy of the user's own file."""
    is_ours = path.name in (*_RESULTS, "scores.csv", "false_friends.csv", "left_out.csv")
    return is_ours and manifest.kind_of(path.parent) not in (None, "study")


def _from_frame(name: str, filename: str, frame: pd.DataFrame) -> Table:
    """By way of a file, so that the copy kept with a recipe is sure to read the same."""
    return parse_table(name, filename, csv_bytes(frame), Hints(is_ours=True))


def _picture_table(folder: Path) -> Table:
    from optseg.files.pictures.folder import scan

    columns, notes = scan(folder)
    if not columns["picture"]:
        raise OptsegError(
            f"{folder} holds no pictures, and no items.csv. Name a file. {' '.join(notes)}".strip()
        )
    table = _from_frame(folder.resolve().name, "pictures.csv", pd.DataFrame(columns))
    return replace(table, notes=notes, folder=folder)


def _as_frame(source: Any) -> pd.DataFrame:
    if isinstance(source, pd.Series):
        source = source.to_frame("word" if source.name is None else source.name)
    if not isinstance(source, pd.DataFrame):
        return pd.DataFrame({"word": list(source)})
    has_names = any(source.index.names) or not pd.api.types.is_integer_dtype(source.index)
    return source.reset_index() if has_names and source.index.name not in source else source
