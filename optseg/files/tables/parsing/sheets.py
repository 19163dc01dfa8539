"""Make a Table of a workbook or of a file of SPSS or R, and choose among its sheets."""

from contextlib import suppress
from dataclasses import replace

from optseg.core.errors import OptsegError, listing, quoted
from optseg.core.option_names import option
from optseg.files.tables.formats.r_data import RFile
from optseg.files.tables.formats.variables import Variable, rows_and_notes
from optseg.files.tables.formats.workbook import Workbook
from optseg.files.tables.headers.header import plain_header
from optseg.files.tables.headings import ITEM_HEADINGS
from optseg.files.tables.names import name_key
from optseg.files.tables.parsing.assemble import (
    table_from_rows,
    table_if_headerless,
    table_with_header,
    with_csv_copy,
)
from optseg.files.tables.read_options import ReadOptions
from optseg.files.tables.rows import SAMPLE_ROWS
from optseg.files.tables.table import Table


def table_from_workbook(file: Table, book: Workbook, options: ReadOptions) -> Table:
    """Return the sheet that the user named as a table, or else the likeliest sheet."""
    sheet = _named_sheet(book.sheets, options) or _likeliest_sheet(file, book, options)
    file.sheet = sheet
    file.sheets = book.sheets
    if len(book.sheets) > 1:
        file = replace(file, name=f'{file.name} (sheet "{sheet}")')
    rows = book.rows(sheet)
    table = table_if_headerless(file, rows, options)
    if table is not None:
        return table
    table = table_with_header(file, rows, options)
    # A copy of the whole workbook would not say which sheet was chosen.
    if options.rules.chooses_sheet_by_columns and len(book.sheets) != 1:
        return with_csv_copy(table)
    return table


def table_from_variables(file: Table, variables: list[Variable]) -> Table:
    """Return the columns of an SPSS or R file as a table, with notes on their labels and codes."""
    rows, notes = rows_and_notes(file.name, variables)
    return table_from_rows(replace(file, notes=[*file.notes, *notes]), rows, plain_header)


def table_from_r_file(file: Table, r_file: RFile, options: ReadOptions) -> Table:
    """Return one of an R file's data frames as a table. It is chosen as a workbook's sheet is."""
    frame_names = list(r_file.frames)
    frame_name = _named_sheet(frame_names, options)
    if frame_name is None and len(frame_names) > 1:
        candidates = {}
        for name in frame_names:
            with suppress(OptsegError):  # An empty frame is no table.
                candidates[name] = table_from_variables(file, r_file.variables(name))
        if candidates:
            frame_name = _choose_sheet(file, candidates, options)
    file.sheet = frame_name or frame_names[0]
    file.sheets = frame_names
    variables = r_file.variables(file.sheet)
    file.notes += r_file.notes
    file.encoding = r_file.guessed_encoding
    if len(frame_names) > 1:
        file = replace(file, name=f'{file.name} (data frame "{file.sheet}")')
    return with_csv_copy(table_from_variables(file, variables))


def _named_sheet(sheets: list[str], options: ReadOptions) -> str | None:
    """Return the first sheet that the user named and the file has, in the file's spelling."""
    sheet_by_key = {name_key(sheet): sheet for sheet in sheets}
    for key in map(name_key, options.sheets):
        if key in sheet_by_key:
            return sheet_by_key[key]
    return None


def _likeliest_sheet(file: Table, book: Workbook, options: ReadOptions) -> str:
    """Return the name of the sheet to read if the user named none, judged by each one's top."""
    candidates = {}
    if len(book.visible_sheets) > 1:
        for sheet in book.visible_sheets:
            rows = book.rows(sheet, SAMPLE_ROWS)
            if rows and not options.rules.chooses_sheet_by_columns:
                return sheet
            with suppress(OptsegError):  # A sheet of notes is no table.
                candidates[sheet] = table_from_rows(file, rows)
    if candidates:
        return _choose_sheet(file, candidates, options)
    return next(iter(book.visible_sheets or book.sheets), "")


def _choose_sheet(file: Table, candidates: dict[str, Table], options: ReadOptions) -> str:
    """Return the sheet that has the most of the needed columns, and add a note on it to `file`.

    A tie is refused. If no sheet has any of them, the first with a column of items is chosen, or
    else the first of all. A single candidate is returned without a note.
    """
    if len(candidates) == 1:
        return next(iter(candidates))
    needed_columns = list(dict.fromkeys(options.columns))
    columns_by_sheet = {
        sheet: list(filter(table.has_column_for, needed_columns))
        for sheet, table in candidates.items()
    }
    best_count = max(map(len, columns_by_sheet.values()))
    best_sheets = [sheet for sheet in candidates if len(columns_by_sheet[sheet]) == best_count]
    if best_count and len(best_sheets) > 1:
        raise OptsegError(
            f"In {file.name}, the sheets {listing(map(quoted, best_sheets))} could each be the one "
            f"with {listing(columns_by_sheet[best_sheets[0]])}. Choose with {option('sheet')}."
        )
    with_items = (
        sheet for sheet in best_sheets if candidates[sheet].find_first_column(ITEM_HEADINGS)
    )
    chosen_sheet = next(with_items, best_sheets[0])
    unread = listing(
        (quoted(sheet) for sheet in candidates if sheet != chosen_sheet), conjunction="or"
    )
    file.notes.append(
        f'The sheet "{chosen_sheet}" of {file.name} was read. {option("sheet")} can name {unread}.'
    )
    return chosen_sheet
