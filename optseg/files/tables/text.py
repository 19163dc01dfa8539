"""From the bytes of a text file to rows of cells."""

import csv
import re
from collections import Counter
from functools import lru_cache
from itertools import islice

import chardet

from optseg.core import numbers
from optseg.core.errors import OptsegError
from optseg.files.tables.rows import MOST_BYTES, Row, clean, filled_rows

NO_DELIMITER = "\x1f"
# All that optseg 0.1.0 and 0.2.0 could read, and so all that the copies in their folders can be.
WESTERN = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
# What spreadsheets save in. Among all that chardet knows, a small table often fits a rare one best.
ENCODINGS = (
    *WESTERN, "utf-32", "mac-roman", "cp850", "cp1250", "iso8859-9", "cp1251", "koi8-r",
    "mac-cyrillic", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp1258", "cp874", "cp932",
    "euc-jp", "gb18030", "big5hkscs", "cp949",
)  # fmt: skip
# The usual names of a column of items.
ITEM_HEADINGS = "word words item items woord stimulus sentence name id prime cue target".split()

csv.field_size_limit(MOST_BYTES)  # jsPsych puts whole pages and recordings in a cell


def decode(name: str, data: bytes, encodings: tuple[str, ...] = ENCODINGS) -> tuple[str, str]:
    """The text, and the name of its encoding."""
    encoding = chardet.detect(data, max_bytes=MOST_BYTES, include_encodings=encodings)["encoding"]
    try:
        return data.decode(encoding or ""), encoding or ""
    except (LookupError, UnicodeDecodeError) as error:
        raise OptsegError(
            f"{name} is not text or a workbook, or it is damaged. Save it as xlsx or as CSV UTF-8."
        ) from error


def encoding_notes(name: str, text: str, encoding: str) -> list[str]:
    """Old encodings can only be guessed, so show the user what the guess gave."""
    if text.isascii() or encoding.lower().startswith("utf"):
        return []
    words = (found[0] for found in re.finditer(r"\w{0,20}[^\x00-\x7f]\w{0,20}", text))
    return [
        f"{name} is not in UTF-8, and was read as {encoding}: "
        f"{', '.join(dict.fromkeys(islice(words, 5)))}. If those letters are wrong, save it as "
        "xlsx or as CSV UTF-8."
    ]


def _sample(lines: list[str], delimiter: str) -> list[list[str]]:
    filled = (line.strip(" \n") + "\n" for line in lines if line.strip())
    try:
        return list(islice(csv.reader(filled, delimiter=delimiter, skipinitialspace=True), 200))
    except csv.Error:
        return []


def find_delimiter(lines: list[str], plain: bool) -> str:
    """The delimiter that gives the most rows one same width. A `plain` file may have none."""
    sample = list(islice((line for line in lines if line.strip()), 200))
    best, best_share = NO_DELIMITER, 0.0
    for delimiter in (mark for mark in "\t;,|" if any(mark in line for line in lines)):
        rows = _sample(lines, delimiter)
        widths = Counter(len(row) for row in rows if len(row) > 1)
        if not widths:
            continue
        width, count = widths.most_common(1)[0]
        share = count / len(rows)
        header = next(row for row in rows if len(row) > 1)
        has_numbers = any(map(numbers.is_number, rows[-1]))
        if plain:  # sentences have commas too
            filled = sum(sum(map(bool, row)) > 1 for row in rows) > len(rows) / 2
            usable = filled and (delimiter == "\t" or (share > 0.7 and has_numbers))
        else:
            is_prose = not has_numbers and all(", " in line for line in sample if "," in line)
            usable = len(rows[0]) > 1 or (share > 0.5 and not (is_prose and delimiter == ","))
        # Decimal commas split the rows as evenly as the true delimiter does, but not the header.
        share += 0.25 * (len(header) == width and not any(map(numbers.is_number, header)))
        if usable and share > best_share:
            best, best_share = delimiter, share
    return best


def subtle_delimiter(lines: list[str]) -> str:
    """For a text file that is a table, although it has no numbers or only spaces divide it."""
    lines = [line for line in lines[:250] if line.strip() and not line.startswith("# ")][:200]
    first = lines[0].strip() if lines else ""
    for delimiter in ";,| ":
        header, *body = _sample(lines, delimiter) or [[]]
        width = Counter(map(len, body)).most_common(1)[0][0] if body else 0
        body = [row for row in body if len(row) == width] or [[]]
        is_even = len(body) + 1 > 0.9 * len(lines)
        has_names = len(header) > 1 and not any(
            numbers.is_number(cell) or len(cell.split()) > 4 or cell.endswith((".", "?", "!"))
            for cell in header
        )
        has_names &= not re.search(r"\d,\d{3}", first)
        if not (has_names and is_even and (width == len(header) or has_row_names(header, body))):
            continue
        is_quoted = f'"{delimiter}"' in first
        if delimiter == " ":
            has_numbers = any(
                all(numbers.parse(cell, ".") is not None for cell in column)
                for column in zip(*body, strict=True)
            )
            if is_quoted or has_numbers:
                return delimiter
            continue
        # Pairs such as "cat,dog" have no header. A column of categories shows that this is one.
        last = [row[-1] for row in body]
        has_header = (
            is_quoted or width > 2 or (len(set(last)) < len(last) and header[-1] not in last)
        )
        if header[0].lower() in ITEM_HEADINGS or (has_header and f"{delimiter} " not in first):
            return delimiter
    return NO_DELIMITER


def has_row_names(header: list[str], body: list[list[str]]) -> bool:
    """R's write.table numbers the rows, and gives that column no heading."""
    firsts = [row[0] for row in body if len(row) == len(header) + 1 > 2 and row[0].isdecimal()]
    return len(set(firsts)) == len(body) > 1


def text_rows(name: str, lines: list[str], delimiter: str) -> list[Row]:
    if delimiter == " ":
        lines = [line.strip() + "\n" for line in lines]
    else:  # a space between a closing quotation mark and the delimiter is harmless, but not to csv
        mark = re.escape(delimiter)
        spaced = re.compile(rf'((?:^|{mark}) *"[^"]*") +(?={mark}|$)')
        lines = [spaced.sub(r"\1", line) if '" ' in line else line for line in lines]
    rows: list[list[str]] = []
    cleaned = lru_cache(1 << 14)(clean)  # cells that repeat then share one string in memory
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        rows.extend(list(map(cleaned, cells)) for cells in reader)
    except csv.Error as error:
        if delimiter not in ("\t", NO_DELIMITER):  # those often leave quotation marks bare
            raise OptsegError(
                f"{name}, row {len(rows) + 1}: a quotation mark is not closed, or text follows "
                f"it ({error})."
            ) from error
        rows = [list(map(cleaned, line.split(delimiter))) for line in lines]
    if rows and delimiter in "\t " and has_row_names(rows[0], list(filter(None, rows[1:]))):
        rows[0].insert(0, "")
    return filled_rows(enumerate(rows, 1))
