"""Find the delimiter of a text file, and split its lines into rows of cells."""

import csv
import re
from collections import Counter
from functools import lru_cache
from itertools import islice

from optseg.core import numbers
from optseg.core.errors import OptsegError
from optseg.files.tables.headings import ITEM_HEADINGS
from optseg.files.tables.rows import MAX_BYTES, SAMPLE_ROWS, Row, clean_cell, nonempty_rows

# No text holds this control character, so `csv` splits nothing if it is given as the delimiter.
NO_DELIMITER = "\x1f"
# Excel lets a first line such as sep=; name the delimiter.
EXCEL_DELIMITER_LINE = re.compile(r'"?sep=(.)"?\s*')

_QUOTED_CELL = re.compile(r'(?<=,)"(?:[^"]|"")*"(?=,|\s*$)')

csv.field_size_limit(MAX_BYTES)  # jsPsych puts whole pages and recordings in a cell.


def find_delimiter(lines: list[str], is_plain: bool = False, *, uses_header: bool = True) -> str:
    """Return the character that divides the lines of a text file into columns, or NO_DELIMITER.

    The first of these steps that gives an answer decides:

    1. A first line such as sep=; names the delimiter.
    2. A tab, semicolon, comma or bar gives most rows the same number of cells.
    3. A plain file starts with a header that a semicolon, comma, bar or space divides.

    A plain file, such as a .txt, may be a list of sentences, which have commas too. So step 2 asks
    for tabs or numbers there, and step 3 finds the tables that have neither. With
    `uses_header=False`, step 3 is left out.
    """
    if lines and (declaration := EXCEL_DELIMITER_LINE.fullmatch(lines[0])):
        return declaration[1]
    delimiter = _delimiter_with_most_even_rows(lines, is_plain)
    if delimiter == NO_DELIMITER and is_plain and uses_header:
        return _delimiter_of_header(lines)
    return delimiter


def _delimiter_with_most_even_rows(lines: list[str], is_plain: bool) -> str:
    """Return the mark that gives the most rows the same number of cells, or NO_DELIMITER."""
    best_delimiter = NO_DELIMITER
    best_score = 0.0
    for delimiter in "\t;,|":
        if not any(delimiter in line for line in lines):
            continue
        score = _evenness_score(delimiter, lines, is_plain)
        if score > best_score:
            best_delimiter = delimiter
            best_score = score
    return best_delimiter


def _evenness_score(delimiter: str, lines: list[str], is_plain: bool) -> float:
    """Return the share of rows to which a delimiter gives their commonest number of cells.

    A header that fits those rows adds 0.25. A mark that cannot be the delimiter gets 0.
    """
    sample_lines = list(islice(filter(str.strip, lines), SAMPLE_ROWS))
    rows = _sample_rows(lines, delimiter)
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths or _is_only_in_quotes(delimiter, sample_lines):
        return 0.0
    usual_width, n_even_rows = widths.most_common(1)[0]
    even_share = n_even_rows / len(rows)

    has_numbers = any(map(numbers.is_number, rows[-1]))
    if is_plain:
        n_filled_rows = sum(sum(map(bool, row)) > 1 for row in rows)
        is_unlike_sentences = delimiter == "\t" or (even_share > 0.7 and has_numbers)
        is_possible = n_filled_rows > len(rows) / 2 and is_unlike_sentences
    else:
        has_spaced_commas = all(", " in line for line in sample_lines if "," in line)
        is_prose = delimiter == "," and has_spaced_commas and not has_numbers
        is_possible = len(rows[0]) > 1 or (even_share > 0.5 and not is_prose)
    if not is_possible:
        return 0.0

    # Decimal commas split the rows as evenly as the true delimiter does, but not the header.
    header = next(row for row in rows if len(row) > 1)
    has_split_number = delimiter == "," and any(re.search(r"[\t;]\d+$", cell) for cell in header)
    if len(header) == usual_width and not (has_split_number or any(map(numbers.is_number, header))):
        return even_share + 0.25
    return even_share


def _sample_rows(lines: list[str], delimiter: str) -> list[list[str]]:
    """Return the cells of the first rows that hold anything. There are none if `csv` fails."""
    nonempty_lines = (line.strip(" \n") + "\n" for line in lines if line.strip())
    try:
        reader = csv.reader(nonempty_lines, delimiter=delimiter, skipinitialspace=True)
        return list(islice(reader, SAMPLE_ROWS))
    except csv.Error:
        return []


def _is_only_in_quotes(delimiter: str, lines: list[str]) -> bool:
    """Return whether a mark stands only in quoted cells between commas, as the ; of CSS does."""
    if delimiter == ",":
        return False
    return not any(delimiter in _QUOTED_CELL.sub("", line) for line in lines)


def _delimiter_of_header(lines: list[str]) -> str:
    """Return the first mark that divides a header and the rows below it, or NO_DELIMITER."""
    for delimiter in ";,| ":
        if has_header_divided_by(delimiter, lines):
            return delimiter
    return NO_DELIMITER


def has_header_divided_by(delimiter: str, lines: list[str], decimal_marks: str = ".") -> bool:
    """Return whether a delimiter splits the first line into column names, and the rest to fit.

    A space counts only if the names are quoted, or if some column holds nothing but numbers,
    written with one of `decimal_marks`. Lines that start with "# " are comments.
    """
    lines = [line for line in lines[:250] if line.strip() and not line.startswith("# ")]
    lines = lines[:SAMPLE_ROWS]
    rows = _sample_rows(lines, delimiter)
    if len(rows) < 2:
        return False
    first_line = lines[0].strip()
    header, *body = rows
    usual_width = Counter(map(len, body)).most_common(1)[0][0]
    body = [row for row in body if len(row) == usual_width]
    is_even = len(body) + 1 > 0.9 * len(lines)
    has_thousands = re.search(r"\d,\d{3}", first_line) is not None
    has_names = len(header) > 1 and all(map(_may_be_column_name, header)) and not has_thousands
    if not (has_names and is_even and (usual_width == len(header) or _has_row_names(header, body))):
        return False

    is_quoted = f'"{delimiter}"' in first_line
    if delimiter == " ":
        return is_quoted or _has_column_of_numbers(body, decimal_marks)
    if header[0].lower() in ITEM_HEADINGS:
        return True
    # Pairs such as "cat,dog" have no header. A column of categories shows that there is one.
    last_column = [row[-1] for row in body]
    heads_categories = len(set(last_column)) < len(last_column) and header[-1] not in last_column
    is_like_sentence = f"{delimiter} " in first_line
    return (is_quoted or usual_width > 2 or heads_categories) and not is_like_sentence


def _may_be_column_name(text: str) -> bool:
    """Return whether a text has at most four words, and is neither a number nor a sentence."""
    return not (numbers.is_number(text) or len(text.split()) > 4 or text.endswith((".", "?", "!")))


def _has_column_of_numbers(rows: list[list[str]], decimal_marks: str) -> bool:
    """Return whether some column holds only numbers and missing values, under one decimal mark."""
    return any(
        all(numbers.parse_number(cell, mark) is not None for cell in column)
        for column in zip(*rows, strict=True)
        for mark in decimal_marks
    )


def _has_row_names(header: list[str], body: list[list[str]]) -> bool:
    """Return whether each row starts with a number of its own, in a column that has no heading.

    R's write.table writes rows in that way.
    """
    if len(header) < 2 or len(body) < 2:
        return False
    row_names = {row[0] for row in body if len(row) == len(header) + 1 and row[0].isdecimal()}
    return len(row_names) == len(body)


def split_into_rows(name: str, lines: list[str], delimiter: str) -> list[Row]:
    """Split lines into numbered rows of cleaned cells, as CSV. Empty rows are left out.

    A stray quotation mark is refused, except between tabs or in a single column, where it is text.
    """
    if delimiter == " ":
        lines = [line.strip() + "\n" for line in lines]
    else:
        lines = _without_spaces_after_quotes(lines, delimiter)
    rows: list[list[str]] = []
    # With this cache, cells that repeat share one string in memory.
    clean_cached = lru_cache(1 << 14)(clean_cell)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        rows.extend(list(map(clean_cached, cells)) for cells in reader)
    except csv.Error as error:
        # Files with tabs, and lists, often leave their quotation marks bare.
        if delimiter not in ("\t", NO_DELIMITER):
            raise OptsegError(
                f"{name}, row {len(rows) + 1}: a quotation mark is not closed, or text follows "
                f"it ({error})."
            ) from error
        rows = [list(map(clean_cached, line.split(delimiter))) for line in lines]
    if rows and delimiter in "\t " and _has_row_names(rows[0], list(filter(None, rows[1:]))):
        rows[0].insert(0, "")
    return nonempty_rows(enumerate(rows, 1))


def _without_spaces_after_quotes(lines: list[str], delimiter: str) -> list[str]:
    """Remove spaces between a closing quotation mark and the delimiter, which `csv` refuses."""
    mark = re.escape(delimiter)
    spaced_cell = re.compile(rf'((?:^|{mark}) *"[^"]*") +(?={mark}|$)')
    return [spaced_cell.sub(r"\1", line) if '" ' in line else line for line in lines]
