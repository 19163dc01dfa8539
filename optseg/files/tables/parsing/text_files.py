"""Make a Table of a text file: delimited text, columns between spaces, or one item a line."""

import csv
import re
from dataclasses import replace

from optseg.core.errors import listing
from optseg.files.tables.formats.delimited_text import (
    EXCEL_DELIMITER_LINE,
    NO_DELIMITER,
    find_delimiter,
    has_header_divided_by,
    split_into_rows,
)
from optseg.files.tables.headers import first_row, spaced_tables
from optseg.files.tables.headers.header import plain_header
from optseg.files.tables.headers.numbered_lists import looks_numbered, split_numbered_list
from optseg.files.tables.headings import ITEM_HEADINGS, WORD_HEADINGS
from optseg.files.tables.parsing.assemble import (
    table_from_numbered_list,
    table_from_rows,
    table_if_headerless,
    table_with_header,
    table_without_header,
    with_csv_copy,
)
from optseg.files.tables.read_options import ReadOptions
from optseg.files.tables.rows import MAX_CELLS, Row, check_shape, clean_cell, nonempty_rows
from optseg.files.tables.table import Table
from optseg.files.tables.write import has_optseg_formula_guards, remove_formula_guard


def table_from_text(file: Table, text: str, is_plain: bool, options: ReadOptions) -> Table:
    """Return the table that a file's text holds.

    A plain file ends in .txt or has no extension, and may be a mere list with one item a line.
    """
    lines = _split_lines(file.name, text)
    if "```" in text and options.rules.skips_code_fences:
        lines = ["\n" if re.fullmatch(r"```\w*\s*", line) else line for line in lines]
    if options.may_lack_header:
        table = _table_if_spaced(file, lines, is_plain)
        if table is not None:
            return table

    uses_header = is_plain and options.rules.finds_delimiter_from_header
    file.delimiter = find_delimiter(lines, is_plain, uses_header=uses_header)
    if is_plain and file.delimiter == NO_DELIMITER:
        return _table_from_list(file, lines, options)
    # If only the header shows that a plain file is a table, the user is told how it was read.
    needs_note = uses_header and find_delimiter(lines, is_plain, uses_header=False) == NO_DELIMITER
    if lines and EXCEL_DELIMITER_LINE.fullmatch(lines[0]):
        lines[0] = "\n"
    return _table_from_delimited(file, text, lines, needs_note, options)


def _split_lines(name: str, text: str) -> list[str]:
    """Return the lines of a text with their line feeds. Refuse a text that has too many."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    # They are counted first, since a short line takes many times its size in memory.
    n_lines = text.count("\n")
    if not text.endswith("\n"):
        n_lines += 1
    check_shape(name, n_lines, 1)
    return re.findall(r".*\n|.+", text)


def _table_from_delimited(
    file: Table, text: str, lines: list[str], needs_columns_note: bool, options: ReadOptions
) -> Table:
    """Return the table in lines that `file.delimiter` divides, without optseg's formula guards.

    `text` is the whole file. With `needs_columns_note`, a table with a header gets a note that
    names its columns.
    """
    if text.count(file.delimiter) > MAX_CELLS:
        first_cells = next(csv.reader(lines, delimiter=file.delimiter))
        check_shape(file.name, len(lines), len(first_cells))
    rows = split_into_rows(file.name, lines, file.delimiter)
    has_guards = re.search(r"'[=+\-@]", text) is not None
    trusts_guards = options.is_written_by_optseg or options.rules.always_removes_formula_guards
    if has_guards and (trusts_guards or has_optseg_formula_guards(text)):
        rows = [(number, list(map(remove_formula_guard, cells))) for number, cells in rows]
    table = table_if_headerless(file, rows, options)
    if table is not None:
        return table
    table = table_with_header(file, rows, options)
    if needs_columns_note:
        table.notes.append(_columns_note(table))
    if has_guards and options.is_written_by_optseg:
        return with_csv_copy(table)
    return table


def _columns_note(table: Table) -> str:
    """Return the note that a file which might have been a list is read as a table."""
    return f"{table.name} is read as a table, with columns {listing(table.columns)}."


def _table_if_spaced(file: Table, lines: list[str], is_plain: bool) -> Table | None:
    """Return the table if only spaces divide its columns, and otherwise None."""
    spaced_file = replace(file, delimiter=" ")
    # Under a single heading, whole lines are items.
    first_line = next(filter(str.strip, lines), "")
    is_one_column = not is_plain and len(first_line.split()) == 1
    if not is_one_column and spaced_tables.is_spaced_table_of_numbers(lines):
        if has_header_divided_by(" ", lines, decimal_marks=".,"):
            return _spaced_table_with_header(spaced_file, lines)
        return table_without_header(
            spaced_file, spaced_tables.split_items_and_numbers(file.name, lines)
        )
    if spaced_tables.is_spaced_table_of_words(file.name, lines):
        return _spaced_table_with_header(spaced_file, lines)
    return None


def _spaced_table_with_header(file: Table, lines: list[str]) -> Table:
    """Return the table of lines that are split at spaces, with a note that names its columns."""
    table = table_from_rows(file, split_into_rows(file.name, lines, " "))
    table.notes.append(_columns_note(table))
    return with_csv_copy(table)


def _table_from_list(file: Table, lines: list[str], options: ReadOptions) -> Table:
    """Return a plain file without a delimiter as a table, in which each line is one "word".

    A numbered list, and lines such as "apple,noun", are split into columns after all.
    """
    rows = nonempty_rows((number, [clean_cell(line)]) for number, line in enumerate(lines, 1))
    if options.may_lack_header:
        if numbered_rows := split_numbered_list(rows):
            return table_from_numbered_list(file, numbered_rows)
        table = _table_if_items_with_categories(file, rows, options)
        if table is not None:
            return table
    table = table_from_rows(file, [(0, ["word"]), *rows], plain_header)
    table.notes += _list_notes(file.name, [cells[0] for _, cells in rows])
    return table


def _table_if_items_with_categories(
    file: Table, rows: list[Row], options: ReadOptions
) -> Table | None:
    """Return the table if its one-cell rows are like "apple,noun", and otherwise None."""
    for mark in ",;|":
        # A sentence has a space after each of these marks.
        if not all(re.search(rf"[{mark}]\S", cells[0]) for _, cells in rows):
            continue
        split_rows = [
            (number, list(map(clean_cell, cells[0].split(mark)))) for number, cells in rows
        ]
        if first_row.starts_with_category(split_rows, options.columns):
            return table_without_header(replace(file, delimiter=mark), split_rows)
    return None


def _list_notes(name: str, items: list[str]) -> list[str]:
    """Return notes on a list whose items seem to have a heading, columns or numbers."""
    notes = []
    if items[0].lower() in {*ITEM_HEADINGS, *WORD_HEADINGS}:
        notes.append(
            f'A text file has no header, so "{items[0]}", the first line of {name}, '
            "counts as an item. Delete that line if it is a heading."
        )
    n_in_columns = sum(bool(re.search(r"\S[,;|]\S|\S  +\S", item)) for item in items)
    if n_in_columns > 0.8 * len(items) or spaced_tables.ends_in_categories(items):
        notes.append(f"Each line of {name} is one item. If it is a table, save it as CSV.")
    if looks_numbered(items):
        notes.append(
            f"The lines of {name} are numbered, and the numbers count as text. To set them apart, "
            'give every line a number, a dot and an item, as in "1. apple".'
        )
    return notes
