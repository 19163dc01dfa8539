"""The sheets of an xlsx, xls or ods workbook, as rows of cells."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from optseg.core.errors import OptsegError
from optseg.core.slow_imports import openpyxl
from optseg.files.tables.rows import EXACT_FLOAT_LIMIT, Row, as_cell, check_shape, nonempty_rows

_ZIP_SIGNATURE = b"PK\x03\x04"  # Both xlsx and ods are zip files.
_XLS_SIGNATURE = b"\xd0\xcf\x11\xe0"
SIGNATURES = (_ZIP_SIGNATURE, _XLS_SIGNATURE)
MAX_UNPACKED_BYTES = 500_000_000  # The size of the XML is known before any of it is read.


class Workbook:
    """An open workbook, which is refused if it is damaged or too large."""

    def __init__(self, name: str, data: bytes) -> None:
        """Open a file's bytes, and list its worksheets. Messages call the file `name`."""
        self.name = name
        self._data = data
        self._has_zero_padding = False
        self._loaded_sheets: dict[str, Any] = {}
        with self._refusing_damage():
            if data.startswith(_ZIP_SIGNATURE):
                archive = zipfile.ZipFile(io.BytesIO(data))
                _check_unpacked_size(name, archive)
                self._has_zero_padding = _has_zero_padding(archive)
            self._book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        worksheets = [
            sheet for sheet in self._book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet
        ]
        self.sheets = [sheet.name for sheet in worksheets]
        self.visible_sheets = [
            sheet.name for sheet in worksheets if sheet.visible == SheetVisibleEnum.Visible
        ]

    def rows(self, sheet: str, max_rows: int | None = None) -> list[Row]:
        """Return the rows of a sheet that hold anything, or those among its first `max_rows`.

        If the whole sheet is read, a number that is shown as 007 becomes that text.
        """
        with self._refusing_damage():
            if sheet not in self._loaded_sheets:
                self._loaded_sheets[sheet] = self._book.get_sheet_by_name(sheet)
            contents = self._loaded_sheets[sheet]
            if contents.start is None:
                return []
            if max_rows is None:
                check_shape(self.name, contents.height, contents.width)
            top, left = contents.start
            grid = contents.to_python(nrows=max_rows)
            if self._has_zero_padding and max_rows is None:
                for (row, column), text in self._zero_padded_cells(sheet).items():
                    grid[row - top][column - left] = text
        return nonempty_rows(enumerate(map(_as_cells, grid), top + 1))

    def _zero_padded_cells(self, sheet: str) -> dict[tuple[int, int], str]:
        """Return the text of each number that is shown like 007, by its row and column from 0.

        Such a number is a code. calamine reads no formats, but openpyxl does.
        """
        book = openpyxl.load_workbook(io.BytesIO(self._data), read_only=True, data_only=True)
        worksheet = book[sheet]
        worksheet.reset_dimensions()  # Some programs record them wrongly.
        return {
            (cell.row - 1, cell.column - 1): str(cell.value).zfill(len(cell.number_format))
            for row in worksheet.iter_rows()
            for cell in row
            if type(cell.value) is int and re.fullmatch("00+", cell.number_format or "")
        }

    @contextmanager
    def _refusing_damage(self) -> Iterator[None]:
        """Turn any failure within the block into an error that calls the workbook unreadable."""
        try:
            with warnings.catch_warnings():
                # The warnings are about styles and merged cells, which are not used.
                warnings.simplefilter("ignore")
                yield
        except OptsegError:
            raise
        except Exception as error:  # A damaged workbook can fail in any way.
            raise OptsegError(
                f"{self.name} is not a readable workbook ({error}). Save it again as xlsx or CSV, "
                "without a password."
            ) from error


def _as_cells(values: list[Any]) -> list[str | float]:
    """Return a row of a sheet as cells, each of which is a text or a float."""
    # Most values are ordinary floats, for which no call is needed.
    return [
        value if type(value) is float and abs(value) < EXACT_FLOAT_LIMIT else as_cell(value)
        for value in values
    ]


def _check_unpacked_size(name: str, archive: zipfile.ZipFile) -> None:
    """Refuse a workbook that would unpack to more than MAX_UNPACKED_BYTES."""
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise OptsegError(
            f"{name} is too large: a workbook may unpack to {MAX_UNPACKED_BYTES // 10**6} MB, "
            "or about ten million cells. Save a copy with only the columns that you need."
        )


def _has_zero_padding(archive: zipfile.ZipFile) -> bool:
    """Return whether an xlsx file has a number format such as 000, which shows 7 as 007."""
    if "xl/styles.xml" not in archive.namelist():
        return False
    return re.search(rb'formatCode="00+"', archive.read("xl/styles.xml")) is not None
