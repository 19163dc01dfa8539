"""The record of all that one run of a step has read."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from optseg.core.errors import OptsegError, unknown_name_error
from optseg.core.option_names import option
from optseg.files.tables.names import name_key
from optseg.files.tables.read import TableLike, read_table
from optseg.files.tables.read_options import ProgramParser, ReadOptions
from optseg.files.tables.table import Table
from optseg.files.tables.write import stored_copy_hash


class Reader:
    """Reads the tables of one step, and remembers their files, which the result must not replace.

    The options `sheet` and `encoding` of the step's spec apply to every table. `ReadOptions`
    explains `names_may_repeat` and `holds_items`.
    """

    def __init__(
        self, spec: Any = None, names_may_repeat: bool = False, holds_items: bool = True
    ) -> None:
        self.spec = spec
        self.sheets: list[str] = getattr(spec, "sheet", [])
        self.encoding: str | None = getattr(spec, "encoding", None)
        self.tables: list[Table] = []
        # The step adds the files that it reads in other ways than as tables.
        self.other_input_files: list[Path] = []
        self.picture_folder: Path | None = None  # The paths in the main table start here.
        self._sources: list[TableLike] = []  # Each of `tables` was read from one of these.
        self._options = ReadOptions(
            names_may_repeat=names_may_repeat, encoding=self.encoding, holds_items=holds_items
        )

    def read(
        self,
        source: TableLike,
        columns: Iterable[str | None] = (),
        parsers: tuple[ProgramParser, ...] = (),
    ) -> Table:
        """Read a table, and remember it.

        `columns` are those that the step needs, which tell a workbook's sheets apart. `parsers`
        are tried first on a text file, for programs that write no ordinary table.
        """
        # Workbooks take the named sheets in turn, for the items and then the norms.
        used_sheets = {name_key(table.sheet) for table in self.tables}
        unused_first = sorted(self.sheets, key=lambda sheet: name_key(sheet) in used_sheets)
        options = replace(
            self._options,
            sheets=tuple(unused_first),
            columns=tuple(filter(None, columns)),
            parsers=parsers,
        )
        table = read_table(source, options)
        self.tables.append(table)
        self._sources.append(source)
        return table

    def read_all(
        self, sources: Iterable[TableLike], columns: Sequence[str | None] = ()
    ) -> list[Table]:
        """Read and remember a table from each source."""
        return [self.read(source, columns) for source in sources]

    def table_read_from(self, source: object) -> Table | None:
        """Return the table that was read from this very object, or None if none was."""
        for earlier_source, table in zip(self._sources, self.tables, strict=True):
            if earlier_source is source:
                return table
        return None

    def input_hashes(self) -> dict[str, str]:
        """Return the SHA-256 hash of each table that was read for an option of the spec.

        The key is the option's name, such as "items", or "norms-2" where it takes several tables.
        """
        hashes = {}
        for spec_option in self.spec.options():
            if not spec_option.input_type.file_in_recipe:
                continue
            name = spec_option.name
            value = getattr(self.spec, spec_option.field)
            if spec_option.input_type.multiple:
                sources = {f"{name}-{number}": source for number, source in enumerate(value, 1)}
            else:
                sources = {name: value}
            for key, source in sources.items():
                table = self.table_read_from(source)
                if table is not None:
                    hashes[key] = stored_copy_hash(table)
        return hashes

    def checked_input_files(self) -> list[Path]:
        """Return the paths of all that was read, and refuse a sheet or encoding that went unused.

        Call this only once everything has been read.
        """
        if self.encoding and not any(table.encoding and table.path for table in self.tables):
            raise OptsegError(
                f"{option('encoding')} is for CSV and text files, and none is given. Leave it out."
            )
        self._refuse_unused_sheets()
        table_paths = [table.path for table in self.tables if table.path is not None]
        return table_paths + self.other_input_files

    def _refuse_unused_sheets(self) -> None:
        """Refuse any sheet that the user named and that was not read."""
        existing_sheets = [sheet for table in self.tables for sheet in table.sheets]
        for sheet in self.sheets:
            if not existing_sheets:
                raise OptsegError(
                    f"{option('sheet')} names a sheet of a workbook, and no workbook is given."
                )
            if name_key(sheet) not in map(name_key, existing_sheets):
                raise unknown_name_error("sheet", sheet, existing_sheets)
            if name_key(sheet) not in (name_key(table.sheet) for table in self.tables):
                raise OptsegError(
                    f"One sheet of a workbook is read, so leave out {option('sheet', sheet)}. "
                    "To use several, copy their rows into one sheet. To exclude the items of "
                    "several, give the workbook once for each."
                )
