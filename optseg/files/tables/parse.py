"""From a file's bytes to a table."""

import csv
import gzip
import io
import re
import zlib
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd

from optseg.core import numbers
from optseg.core.errors import OptsegError, listing, quoted
from optseg.core.spelling import option
from optseg.files.reading_rules import ReadingRules
from optseg.files.tables import encodings, first_row, headless, r_data, spss
from optseg.files.tables import text as texts
from optseg.files.tables.header import Header, find_header, numbered, plain_header
from optseg.files.tables.labelled import Variable, rows_and_notes
from optseg.files.tables.records import are_records, record_rows
from optseg.files.tables.rows import (
    MOST_BYTES,
    MOST_CELLS,
    Row,
    check_shape,
    check_size,
    clean,
    filled_rows,
)
from optseg.files.tables.table import Table, name_key
from optseg.files.tables.workbook import SIGNATURES, Workbook
from optseg.files.tables.write import csv_bytes, is_signed, unescape


class NoRows(OptsegError):
    """A file that is empty, or has only a header."""


@dataclass(frozen=True)
class Hints:
    """What is known of a file beyond its bytes."""

    sheets: tuple[str, ...] = ()  # the first of these that a workbook has is the one to read
    columns: tuple[str, ...] = ()  # or else the sheet that has the most of these
    is_ours: bool = False  # optseg wrote it, so an apostrophe before a formula is its guard
    names_may_repeat: bool = False  # among columns that nobody asks for
    encoding: str | None = None  # of a text file that is not Unicode
    # It is a copy in a study or a result, and must give the items that it gave when it was made.
    is_kept: bool = False
    holds_items: bool = True  # and not, say, a matrix of sounds
    # These read the texts of programs that write no ordinary table, and return None for others.
    parsers: tuple[Callable[[Table, str], Table | None], ...] = ()
    rules: ReadingRules = ReadingRules()

    @property
    def may_lack_header(self) -> bool:
        return self.holds_items and not (self.is_ours or self.is_kept)


def parse_table(name: str, filename: str, raw: bytes, hints: Hints = Hints()) -> Table:
    """`name` is for messages, and `filename` tells the kind of file."""
    table = _parsed(name, filename, raw, hints)
    if not hints.names_may_repeat:
        table.refuse_repeats(table.columns)
    return table


def _parsed(name: str, filename: str, raw: bytes, hints: Hints) -> Table:
    data, suffix = raw, Path(filename.lower().removesuffix(".gz")).suffix
    if filename.lower().endswith(".gz"):
        try:
            data = gzip.GzipFile(fileobj=io.BytesIO(raw)).read(MOST_BYTES + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise OptsegError(f"{name} is not a whole gzip file ({error}).") from error
        check_size(name, len(data))
    file = Table(name, filename, raw, pd.DataFrame())
    if data.startswith(spss.SIGNATURES) or suffix in spss.ENDINGS:
        return standing_alone(_from_variables(file, spss.spss_variables(name, data)))
    if suffix in r_data.ENDINGS:
        return _from_r_file(file, r_data.RFile(name, data, hints.encoding), hints)
    if re.fullmatch(r"\.(edat|emrg)\d?", suffix):
        raise OptsegError(
            f"Only E-Prime can open {name}. Export it as text in E-DataAid, or give the .txt file "
            "that E-Prime wrote for each participant."
        )
    if data.startswith(SIGNATURES):
        return _from_workbook(file, Workbook(name, data), hints)
    data = data.removesuffix(b"\x1a")  # how DOS ended a file
    text = _text_of(file, data, hints)
    for parse in hints.parsers:
        if (table := parse(file, text)) is not None:
            return table
    if are_records(text, suffix):
        return _filled(file, record_rows(name, text), plain_header)
    return _from_text(file, text, suffix in (".txt", ""), hints)


def _text_of(file: Table, data: bytes, hints: Hints) -> str:
    """Decode the file, and record in `file` how that was done."""
    if hints.is_kept and hints.encoding is None:
        reading = encodings.decode(file.name, data, hints.rules.encodings)
    else:
        reading = encodings.decode_table(file.name, data, hints.encoding, not hints.is_ours)
        if not reading.is_unicode:  # so that a copy of it never depends on a guess or an option
            file.original = reading.text.encode("utf-8-sig")
            file.filename = re.sub(r"(?i)\.gz$", "", file.filename)
    file.encoding = reading.encoding
    file.notes += encodings.encoding_notes(file.name, reading, hints.encoding)
    return reading.text


def _lines(name: str, text: str) -> list[str]:
    """They are counted first, since a short line takes many times its size in memory."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    check_shape(name, text.count("\n") + (not text.endswith("\n")), 1)
    return re.findall(r".*\n|.+", text)


def _from_text(file: Table, text: str, plain: bool, hints: Hints) -> Table:
    lines = _lines(file.name, text)
    if "```" in text and hints.rules.skips_code_fences:  # pasted from Markdown, with its fences
        lines = ["\n" if re.fullmatch(r"```\w*\s*", line) else line for line in lines]
    # Under a single heading, whole lines are items.
    is_one_column = not plain and len(next(filter(str.strip, lines), "").split()) == 1
    if hints.may_lack_header and not is_one_column and headless.is_spaced_table(lines):
        return _from_spaced_lines(file, lines)
    if hints.may_lack_header and headless.is_spaced_table_of_words(file.name, lines):
        return _with_spaced_header(replace(file, delimiter=" "), lines)
    if lines and (hint := re.fullmatch(r'"?sep=(.)"?\s*', lines[0])):  # Excel's own marker
        delimiter, lines[0] = hint[1], "\n"
    else:
        delimiter = texts.find_delimiter(lines, plain)
    is_subtle = (
        plain and delimiter == texts.NO_DELIMITER and hints.rules.finds_delimiter_from_header
    )
    delimiter = texts.subtle_delimiter(lines) if is_subtle else delimiter
    file.delimiter = delimiter
    if plain and delimiter == texts.NO_DELIMITER:
        return _from_lines(file, lines, hints)
    if text.count(delimiter) > MOST_CELLS:
        check_shape(file.name, len(lines), len(next(csv.reader(lines, delimiter=delimiter))))
    rows = texts.text_rows(file.name, lines, delimiter)
    is_guarded = re.search(r"'[=+\-@]", text) is not None
    if is_guarded and (
        hints.is_ours or hints.rules.always_removes_formula_guards or is_signed(text)
    ):
        rows = [(number, list(map(unescape, cells))) for number, cells in rows]
    if (headerless := _if_headerless(file, rows, hints)) is not None:
        return headerless
    table = _with_header(file, rows, hints)
    if is_subtle:
        table.notes.append(_columns_note(table))
    return standing_alone(table) if is_guarded and hints.is_ours else table


def _columns_note(table: Table) -> str:
    return f"{table.name} is read as a table, with columns {listing(table.columns)}."


def _from_spaced_lines(file: Table, lines: list[str]) -> Table:
    file.delimiter = " "
    if texts.subtle_delimiter(lines, " ", ".,") == texts.NO_DELIMITER:
        return _without_header(file, headless.spaced_rows(file.name, lines))
    return _with_spaced_header(file, lines)


def _with_spaced_header(file: Table, lines: list[str]) -> Table:
    table = _filled(file, texts.text_rows(file.name, lines, " "))
    table.notes.append(_columns_note(table))
    return standing_alone(table)


def _if_headerless(file: Table, rows: list[Row], hints: Hints) -> Table | None:
    """Return the table if its first row is clearly an item, and otherwise None."""
    if not hints.may_lack_header:
        return None
    if numbered_list := first_row.numbered_rows(rows):
        return _from_numbered_list(file, numbered_list)
    if headless.starts_with_item(rows) or first_row.starts_with_category(rows, hints.columns):
        return _without_header(file, rows)
    return None


def _with_header(file: Table, rows: list[Row], hints: Hints) -> Table:
    table = _filled(file, rows)
    if hints.may_lack_header and (doubt := first_row.header_doubt(table, hints.columns)):
        return replace(table, notes=[*table.notes, doubt], header_doubt=doubt)
    return table


def _from_numbered_list(file: Table, rows: list[Row]) -> Table:
    """Return the table with its items first, since that is where every step looks for them."""
    width = max(len(cells) for _, cells in rows)
    names = ["word", "item_number", *(f"column_{number}" for number in range(3, width + 1))]
    swapped = [(row, [item, count, *others]) for row, (count, item, *others) in rows]
    table = _filled(file, [(0, names), *swapped], plain_header)
    table.notes.append(
        f'{file.name} is a numbered list, so "{rows[0][1][1]}" is its first item, and its columns '
        f"are called {listing(table.columns)}. If the numbers belong to the items, save it as CSV "
        'or xlsx under the heading "word".'
    )
    return standing_alone(table)


def _without_header(file: Table, rows: list[Row]) -> Table:
    width = max(len(cells) for _, cells in rows[:200])
    names = ["word", *(f"column_{number}" for number in range(2, width + 1))]
    table = _filled(file, [(0, names), *rows], plain_header)
    table.notes.append(
        f'{file.name} has no header, so "{rows[0][1][0]}" is its first item, and its columns are '
        f"called {listing(table.columns)}."
    )
    return standing_alone(table)


def _from_lines(file: Table, lines: list[str], hints: Hints) -> Table:
    rows = filled_rows((number, [clean(line)]) for number, line in enumerate(lines, 1))
    if hints.may_lack_header:
        if numbered_list := first_row.numbered_rows(rows):
            return _from_numbered_list(file, numbered_list)
        for mark in ",;|":  # a sentence has a space after these
            if all(re.search(rf"[{mark}]\S", cells[0]) for _, cells in rows):
                split = [(row, list(map(clean, cells[0].split(mark)))) for row, cells in rows]
                if first_row.starts_with_category(split, hints.columns):
                    return _without_header(replace(file, delimiter=mark), split)
    table = _filled(file, [(0, ["word"]), *rows], plain_header)
    if rows[0][1][0].lower() in {*texts.ITEM_HEADINGS, *first_row.WORD_HEADINGS}:
        table.notes.append(
            f'A text file has no header, so "{rows[0][1][0]}", the first line of {file.name}, '
            "counts as an item. Delete that line if it is a heading."
        )
    in_columns = sum(bool(re.search(r"\S[,;|]\S|\S  +\S", cells[0])) for _, cells in rows)
    if in_columns > 0.8 * len(rows) or headless.ends_in_categories([cells[0] for _, cells in rows]):
        table.notes.append(
            f"Each line of {file.name} is one item. If it is a table, save it as CSV."
        )
    if sum(bool(re.match(r"\d+[.)] \w", cells[0])) for _, cells in rows) > len(rows) / 2:
        table.notes.append(f"The lines of {file.name} are numbered, and the numbers count as text.")
    return table


def _from_workbook(file: Table, book: Workbook, hints: Hints) -> Table:
    sheet = _named_sheet(book.sheets, hints) or _likeliest_sheet(file, book, hints)
    file.sheet, file.sheets = sheet, book.sheets
    if len(book.sheets) > 1:
        file = replace(file, name=f'{file.name} (sheet "{sheet}")')
    rows = book.rows(sheet)
    if (headerless := _if_headerless(file, rows, hints)) is not None:
        return headerless
    table = _with_header(file, rows, hints)
    return (
        table
        if not hints.rules.chooses_sheet_by_columns or len(book.sheets) == 1
        else standing_alone(table)
    )


def _from_variables(file: Table, variables: list[Variable]) -> Table:
    rows, notes = rows_and_notes(file.name, variables)
    return _filled(replace(file, notes=[*file.notes, *notes]), rows, plain_header)


def _from_r_file(file: Table, r_file: r_data.RFile, hints: Hints) -> Table:
    """Return one of the file's data frames, which are chosen among as sheets are."""
    names = list(r_file.frames)
    name = _named_sheet(names, hints)
    if name is None and len(names) > 1:
        tops = {}
        for frame in names:
            with suppress(OptsegError):  # an empty frame is no table
                tops[frame] = _from_variables(file, r_file.variables(frame))
        name = _best_sheet(file, tops, hints) if tops else None
    file.sheet, file.sheets = name or names[0], names
    variables = r_file.variables(file.sheet)
    file.notes += r_file.notes
    file.encoding = r_file.guessed_encoding
    if len(names) > 1:
        file = replace(file, name=f'{file.name} (data frame "{file.sheet}")')
    return standing_alone(_from_variables(file, variables))


def _named_sheet(sheets: list[str], hints: Hints) -> str | None:
    spelled = {name_key(sheet): sheet for sheet in sheets}
    return next((spelled[key] for key in map(name_key, hints.sheets) if key in spelled), None)


def _likeliest_sheet(file: Table, book: Workbook, hints: Hints) -> str:
    tops = {}
    for sheet in book.visible if len(book.visible) > 1 else []:
        if (rows := book.rows(sheet, 200)) and not hints.rules.chooses_sheet_by_columns:
            return sheet
        with suppress(OptsegError):  # a sheet of notes is no table
            tops[sheet] = _filled(file, rows)
    if len(tops) < 2:
        return next(iter([*tops, *book.visible, *book.sheets]), "")
    return _best_sheet(file, tops, hints)


def _best_sheet(file: Table, tops: dict[str, Table], hints: Hints) -> str:
    """Return the sheet with the columns that were asked for, or the first that looks like items."""
    if len(tops) == 1:
        return next(iter(tops))
    found = {
        sheet: [column for column in dict.fromkeys(hints.columns) if top.mentions(column)]
        for sheet, top in tops.items()
    }
    most = max(map(len, found.values()))
    best = [sheet for sheet in tops if len(found[sheet]) == most]
    if most and len(best) > 1:
        raise OptsegError(
            f"In {file.name}, the sheets {listing(map(quoted, best))} could each be the one with "
            f"{listing(found[best[0]])}. Choose with {option('sheet')}."
        )
    sheet = next((s for s in best if tops[s].find_first(texts.ITEM_HEADINGS)), best[0])
    others = listing((quoted(other) for other in tops if other != sheet), last="or")
    file.notes.append(
        f'The sheet "{sheet}" of {file.name} was read. {option("sheet")} can name {others}.'
    )
    return sheet


def standing_alone(table: Table) -> Table:
    """Its file would read otherwise without the hints, so a result keeps its cells as CSV."""
    stem = Path(table.filename.removesuffix(".gz")).stem
    if table.delimiter in ("", ","):
        return replace(table, filename=f"{stem}.csv", original=None)
    # The delimiter may settle what 1,234 means. Only a comma and a semicolon do so.
    copy = csv_bytes(table.texts(), ";" if table.delimiter == ";" else "\t")
    return replace(table, filename=f"{stem}.csv", original=copy)


def _filled(
    file: Table,
    rows: list[Row],
    header_of: Callable[[list[Row]], Header] = find_header,
) -> Table:
    written = {number: len(cells) for number, cells in rows}
    for _, cells in rows:
        while cells and cells[-1] == "":
            cells.pop()
    header = header_of(rows) if len(rows) > 1 else Header(0, 1, [])
    heading, body = rows[header.first :][: header.height], rows[header.first + header.height :]
    if not body:
        raise NoRows(f"{file.name} has no rows of items.")
    top, names = heading[0][0], header.names
    width = max(len(names), *(len(cells) for _, cells in body))
    check_shape(file.name, len(body) + 1, width)
    room = max(written[number] for number, _ in heading)
    beyond = [n for n, cells in body if len(cells) > len(names) and written[n] > room]
    if beyond and file.delimiter:
        raise OptsegError(
            f"{file.name}, row {beyond[0]}: there are {written[beyond[0]]} cells, but the header "
            f"in row {top} names {len(names)} columns. Name every column, and put quotation "
            "marks around any cell that holds the delimiter."
        )
    names = names + [""] * (width - len(names))
    padded = chain.from_iterable(cells + [""] * (width - len(cells)) for _, cells in body)
    grid = np.fromiter(padded, object, len(body) * width).reshape(len(body), width)
    used = [j for j in range(width) if names[j] or (grid[:, j] != "").any()]
    questions = {names[j]: text for j, text in enumerate(header.questions[:width]) if names[j]}
    names = [names[j] or f"column_{j + 1}" for j in used]
    repeated = frozenset(name_key(name) for name, n in Counter(names).items() if n > 1)
    notes, names = list(file.notes), numbered(names)
    if len(names) > 1 and all(map(numbers.is_number, names[1:])):
        notes.append(f'The first row of {file.name}, "{names[0]}", is taken as its header.')
    if header.first:
        notes.append(
            f"The header of {file.name} is row {top}; what is above it is taken as a title."
        )
    if header.height > 1 and not questions:
        notes.append(
            f"{file.name} has two header rows, which give the columns {listing(names, 8)}."
        )
    return replace(
        file,
        # Names of pandas' own text type are ten times as slow to look up.
        cells=pd.DataFrame(
            grid[:, used], np.array([n for n, _ in body]), pd.Index(names, object), object
        ),
        notes=notes,
        questions=questions,
        repeated=repeated,
    )
