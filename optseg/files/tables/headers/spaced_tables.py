"""Tables with only spaces between their columns, and how they differ from lists of phrases."""

import re
from collections import Counter

from optseg.core.errors import OptsegError
from optseg.files.tables.headers.first_row import has_decimals, is_number_or_na
from optseg.files.tables.headings import is_usual_heading
from optseg.files.tables.rows import SAMPLE_ROWS, Row, clean_cell

# This share of the lines must have one form, for the file to count as a table.
_MIN_EVEN_SHARE = 0.8
# Fewer lines such as "route 66" and "catch 22" may well be phrases.
_MIN_ITEMS_WITH_COUNTS = 5
_SENTENCE_END = re.compile(r"[.?!。？！][\"'”’»)]?$")
# This matches neither a decimal comma nor a comma in a sentence.
_DELIMITER = re.compile(r"[\t;|]|,(?!\d| \D)|\D,\d")
_WORD = re.compile(r"[^\W\d_]{2}|[^\x00-\xff]")  # The x of "2 x 3" is no word.


def is_spaced_table_of_numbers(lines: list[str]) -> bool:
    """Return whether most lines have numbers that only spaces divide from their words."""
    sample = _sample_lines(lines)
    if _has_header_above_numbers(sample):
        return True
    rows = [line.split() for line in sample if _WORD.search(line) and not _DELIMITER.search(line)]
    n_numbers, n_even_rows = _mode_and_count([_count_closing_numbers(words) for words in rows])
    if n_numbers == 0 or n_even_rows < _MIN_EVEN_SHARE * len(sample) or n_even_rows < 2:
        return _has_column_of_decimals(rows, len(sample))
    rows = [words for words in rows if _count_closing_numbers(words) == n_numbers]
    is_aligned = sum("  " in line for line in sample) > len(sample) / 2
    if n_numbers > 1 or is_aligned:
        return True
    items = [" ".join(words[:-1]) for words in rows]
    if not _are_words_or_sentences(items):
        return _has_column_of_decimals(rows, len(sample))
    # Lines such as "set 1" and "set 2" are phrases, and no items with their counts.
    are_counts = len(set(items)) >= max(_MIN_ITEMS_WITH_COUNTS, _MIN_EVEN_SHARE * len(items))
    return are_counts or any(has_decimals(words[-1]) for words in rows)


def is_spaced_table_of_words(name: str, lines: list[str]) -> bool:
    """Return whether a line such as "word condition" stands above rows such as "candle high".

    Refuse such a table if a row does not fit its header.
    """
    sample = _sample_lines(lines)
    if len(sample) < 3 or not re.fullmatch(r"[\w ]+", sample[0]):
        return False
    headings = sample[0].split()
    if len(headings) < 2 or not is_usual_heading(headings[0]):
        return False
    body = sample[1:]
    even_lines = [line for line in body if len(line.split()) == len(headings)]
    if len(even_lines) < _MIN_EVEN_SHARE * len(body):
        return False
    # Lines such as "set a" and "set b" are phrases.
    first_words = {line.split()[0] for line in even_lines}
    are_items_varied = len(first_words) >= _MIN_EVEN_SHARE * len(even_lines)
    has_usual_headings = all(map(is_usual_heading, headings))
    if not (ends_in_categories(even_lines) or (are_items_varied and has_usual_headings)):
        return False
    for number, line in enumerate(lines, 1):
        if len(line.split()) not in (0, len(headings)):
            raise _unclear_item_error(name, number, line.split())
    return True


def ends_in_categories(lines: list[str]) -> bool:
    """Return whether the lines are like "candle high", with a few last words that recur."""
    rows = [line.split() for line in lines[:SAMPLE_ROWS]]
    if {len(words) for words in rows} not in ({2}, {3}, {4}) or _SENTENCE_END.search(lines[0]):
        return False
    first_words = {words[0] for words in rows}
    last_words = {words[-1] for words in rows}
    return len(last_words) <= len(first_words) / 2


def split_items_and_numbers(name: str, lines: list[str]) -> list[Row]:
    """Split lines without a header, such as "ice cream 4.1 12", into an item and its numbers.

    Refuse the file if it is not clear where the items end.
    """
    word_rows = [
        (number, clean_cell(line).split())
        for number, line in enumerate(lines, 1)
        if clean_cell(line)
    ]
    sample = [words for _, words in word_rows[:SAMPLE_ROWS]]
    if _has_header_above_numbers([" ".join(words) for words in sample]):
        # The caller could not use this header, so show the first row that does not fit it.
        uneven_rows = (row for row in word_rows if len(row[1]) != len(sample[0]))
        raise _unclear_item_error(name, *next(uneven_rows, word_rows[0]))
    n_numbers, _ = _mode_and_count([_count_closing_numbers(words) for words in sample])
    rows = []
    for number, words in word_rows:
        if n_numbers == 0 or _count_closing_numbers(words) < n_numbers:
            raise _unclear_item_error(name, number, words)
        item = " ".join(words[:-n_numbers])
        rows.append((number, [item, *words[-n_numbers:]]))
    # Whole numbers, each after a single space, may belong to the items.
    are_values = (
        n_numbers > 1
        or any(has_decimals(cells[-1]) for _, cells in rows)
        or any("  " in line.strip() for line in lines)
    )
    if not (are_values and _are_words_or_sentences([cells[0] for _, cells in rows])):
        raise _unclear_item_error(name, *word_rows[0])
    return rows


def _sample_lines(lines: list[str]) -> list[str]:
    """Return the first lines of a file, stripped and without the empty ones."""
    return [line.strip() for line in lines[:SAMPLE_ROWS] if line.strip()]


def _count_closing_numbers(words: list[str]) -> int:
    """Return how many of a line's last words are numbers or NA. The first word never counts."""
    count = 0
    while count < len(words) - 1 and is_number_or_na(words[-1 - count]):
        count += 1
    return count


def _mode_and_count(values: list[int]) -> tuple[int, int]:
    """Return the commonest value and how often it occurs, or (0, 0) if there are no values."""
    return Counter(values).most_common(1)[0] if values else (0, 0)


def _are_words_or_sentences(texts: list[str]) -> bool:
    """Return whether most texts are one word or a whole sentence, and so are not several cells."""
    count = sum(" " not in text or bool(_SENTENCE_END.search(text)) for text in texts)
    return count > len(texts) / 2


def _has_column_of_decimals(rows: list[list[str]], n_lines: int) -> bool:
    """Return whether most of a file's `n_lines` are like "candle 4.10 noun", not "2.5 litres".

    `rows` has the words of the lines that may be rows of a table.
    """
    rows = [words for words in rows if not _SENTENCE_END.search(words[-1])]
    usual_width, n_even_rows = _mode_and_count([len(words) for words in rows])
    if n_even_rows <= n_lines / 2:
        return False
    columns = _columns_of_numbers(rows, usual_width, max(3, _MIN_EVEN_SHARE * n_lines))
    return any(has_decimals(cell) for cells in columns for cell in cells)


def _columns_of_numbers(rows: list[list[str]], width: int, min_numbers: float) -> list[list[str]]:
    """Return the numbers and NAs of each column after the first that has `min_numbers` of them.

    A cell of several words moves those after it, so a column is counted from either end of a row.
    """
    wide_rows = [words for words in rows if len(words) >= width]
    columns = []
    for position in range(1, width):
        cells = []
        for words in wide_rows:
            if is_number_or_na(words[position]):
                cells.append(words[position])
            elif is_number_or_na(words[position - width]):
                cells.append(words[position - width])
        if len(cells) >= min_numbers:
            columns.append(cells)
    return columns


def _has_header_above_numbers(lines: list[str]) -> bool:
    """Return whether a line such as "word rating pos" stands above items with their numbers."""
    if len(lines) < 3 or _is_delimited_or_sentence(lines[0]):
        return False
    headings = lines[0].split()
    body = lines[1:]
    rows = [line.split() for line in body if not _is_delimited_or_sentence(line)]
    has_usual_heading = is_usual_heading(headings[0])
    is_even = sum(len(words) == len(headings) for words in rows) > len(body) / 2
    if any(map(is_number_or_na, headings)) or not (has_usual_heading or is_even):
        return False
    min_rows = _MIN_EVEN_SHARE * len(body)
    columns = _columns_of_numbers(rows, len(headings), min_rows)
    if any(has_decimals(cell) for cells in columns for cell in cells):
        return True
    # With whole numbers the items must differ, since "set 1" and "set 2" are phrases.
    min_items = min_rows if has_usual_heading else max(_MIN_ITEMS_WITH_COUNTS, min_rows)
    return bool(columns) and len({words[0] for words in rows}) >= min_items


def _is_delimited_or_sentence(line: str) -> bool:
    """Return whether a line holds a delimiter such as a tab, or ends as a sentence does."""
    return bool(_DELIMITER.search(line) or _SENTENCE_END.search(line))


def _unclear_item_error(name: str, row_number: int, words: list[str]) -> OptsegError:
    """Return the error for a row of a spaced table in which it is not clear what the item is."""
    return OptsegError(
        f"{name} seems to be a table with only spaces between its columns, and no header that fits "
        f'them. It is not clear which part of row {row_number}, "{" ".join(words)[:80]}", is the '
        "item. Save it as CSV or xlsx, with a first row that names each column. If each whole line "
        'is one item, save it with one column, under the heading "word".'
    )
