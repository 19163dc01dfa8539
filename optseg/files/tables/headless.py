"""Tables that have no header, and how they differ from lists of phrases and sentences."""

import re
from collections import Counter
from itertools import zip_longest
from typing import Any

import numpy as np

from optseg.core import numbers
from optseg.core.errors import OptsegError
from optseg.files.tables.first_row import is_usual_heading
from optseg.files.tables.rows import Row, clean
from optseg.files.tables.text import ITEM_HEADINGS

_SAMPLE_ROWS, _MOST_TITLE_ROWS = 200, 30
# This share of the lines must have one form, for the file to count as a table.
_MOST = 0.8
# Fewer lines such as "route 66" and "catch 22" may well be phrases.
_FEWEST_COUNTS = 5
_SENTENCE_END = re.compile(r"[.?!。？！][\"'”’»)]?$")
_DELIMITED = re.compile(r"[\t;|]|,(?!\d| \D)|\D,\d")  # not a decimal comma, nor one in a sentence
_WORD = re.compile(r"[^\W\d_]{2}|[^\x00-\xff]")  # the x of "2 x 3" is none


def _is_value(cell: Any) -> bool:
    return numbers.is_number(cell) or str(cell).upper() in ("NA", "NAN", "N/A", "#N/A")


def _has_decimals(cell: Any) -> bool:
    return numbers.is_number(cell) and bool(re.search(r"[.,]\d", numbers.as_text(cell)))


def _values_at_end(words: list[str]) -> int:
    """Return how many of the last words are numbers. The first word is an item, even NA."""
    return next(n for n in range(len(words)) if n == len(words) - 1 or not _is_value(words[-1 - n]))


def is_spaced_table(lines: list[str]) -> bool:
    """Return whether most lines have numbers that only spaces divide from their words."""
    sample = [line.strip() for line in lines[:_SAMPLE_ROWS] if line.strip()]
    if _has_spaced_header(sample):
        return True
    rows = [line.split() for line in sample if _WORD.search(line) and not _DELIMITED.search(line)]
    width, count = _usual([_values_at_end(words) for words in rows])
    if width == 0 or count < _MOST * len(sample) or count < 2:
        return _has_column_of_decimals(rows, len(sample))
    rows = [words for words in rows if _values_at_end(words) == width]
    is_aligned = sum("  " in line for line in sample) > len(sample) / 2
    if width > 1 or is_aligned:
        return True
    items = [" ".join(words[:-1]) for words in rows]
    if not _are_whole_items(items):
        return _has_column_of_decimals(rows, len(sample))
    are_counts = len(set(items)) >= max(_FEWEST_COUNTS, _MOST * len(items))  # not "set 1", "set 2"
    return are_counts or any(_has_decimals(words[-1]) for words in rows)


def is_spaced_table_of_words(name: str, lines: list[str]) -> bool:
    """Return whether a line such as "word condition" stands above rows such as "candle high".

    Refuse such a table if a row does not fit its header.
    """
    sample = [line.strip() for line in lines[:_SAMPLE_ROWS] if line.strip()]
    if len(sample) < 3 or not re.fullmatch(r"[\w ]+", sample[0]):
        return False
    names, body = sample[0].split(), sample[1:]
    even = [line for line in body if len(line.split()) == len(names)]
    if len(names) < 2 or not is_usual_heading(names[0]) or len(even) < _MOST * len(body):
        return False
    differ = len({line.split()[0] for line in even}) >= _MOST * len(even)  # not "set a", "set b"
    if not (ends_in_categories(even) or (differ and all(map(is_usual_heading, names)))):
        return False
    for number, line in enumerate(lines, 1):
        if len(line.split()) not in (0, len(names)):
            raise _unclear(name, number, line.split())
    return True


def ends_in_categories(lines: list[str]) -> bool:
    """Return whether the lines are like "candle high", with a few last words that recur."""
    rows = [line.split() for line in lines[:_SAMPLE_ROWS]]
    if {len(words) for words in rows} not in ({2}, {3}, {4}) or _SENTENCE_END.search(lines[0]):
        return False
    firsts, lasts = ({words[place] for words in rows} for place in (0, -1))
    return len(lasts) <= len(firsts) / 2


def _usual(counts: list[int]) -> tuple[int, int]:
    """Return the commonest value, and how often it occurs."""
    return Counter(counts).most_common(1)[0] if counts else (0, 0)


def _are_whole_items(texts: list[str]) -> bool:
    """Return whether most are one word or a whole sentence, and so cannot be several columns."""
    whole = sum(" " not in text or bool(_SENTENCE_END.search(text)) for text in texts)
    return whole > len(texts) / 2


def _has_column_of_decimals(rows: list[list[str]], n_lines: int) -> bool:
    """Return whether the lines are like "candle 4.10 noun", and not like "2.5 litres"."""
    rows = [words for words in rows if not _SENTENCE_END.search(words[-1])]
    width, count = _usual([len(words) for words in rows])
    if count <= n_lines / 2:
        return False
    columns = _columns_of_numbers(rows, width, max(3, _MOST * n_lines))
    return any(_has_decimals(cell) for cells in columns for cell in cells)


def _columns_of_numbers(rows: list[list[str]], width: int, fewest: float) -> list[list[str]]:
    """Return the numbers of each column after the first, if it has at least the `fewest`.

    A cell of several words moves those after it, so a column is counted from either end of a row.
    """
    columns = []
    for place in range(1, width):
        cells = [(words[place], words[place - width]) for words in rows if len(words) >= width]
        columns.append([a if _is_value(a) else b for a, b in cells if _is_value(a) or _is_value(b)])
    return [cells for cells in columns if len(cells) >= fewest]


def _has_spaced_header(lines: list[str]) -> bool:
    """Return whether a line such as "word rating pos" stands above items with their numbers."""
    if len(lines) < 3 or _DELIMITED.search(lines[0]) or _SENTENCE_END.search(lines[0]):
        return False
    names, body = lines[0].split(), lines[1:]
    rows = [
        line.split() for line in body if not (_DELIMITED.search(line) or _SENTENCE_END.search(line))
    ]
    is_usual = is_usual_heading(names[0])
    is_even = sum(len(words) == len(names) for words in rows) > len(body) / 2
    if any(map(_is_value, names)) or not (is_usual or is_even):
        return False
    columns = _columns_of_numbers(rows, len(names), _MOST * len(body))
    if any(_has_decimals(cell) for cells in columns for cell in cells):
        return True
    fewest = _MOST * len(body) if is_usual else max(_FEWEST_COUNTS, _MOST * len(body))
    return bool(columns) and len({words[0] for words in rows}) >= fewest  # not "set 1", "set 2"


def spaced_rows(name: str, lines: list[str]) -> list[Row]:
    """Return each line as an item and its numbers. Refuse the file if the items are in doubt."""
    split = [(number, clean(line).split()) for number, line in enumerate(lines, 1) if clean(line)]
    if _has_spaced_header([" ".join(words) for _, words in split[:_SAMPLE_ROWS]]):
        uneven = (row for row in split if len(row[1]) != len(split[0][1]))
        raise _unclear(name, *next(uneven, split[0]))
    width, _ = _usual([_values_at_end(words) for _, words in split[:_SAMPLE_ROWS]])
    for number, words in split:
        if width == 0 or _values_at_end(words) < width:
            raise _unclear(name, number, words)
    rows = [(number, [" ".join(words[:-width]), *words[-width:]]) for number, words in split]
    # Whole numbers, each after a single space, may belong to the items.
    are_values = (
        width > 1
        or any(_has_decimals(cells[-1]) for _, cells in rows)
        or any("  " in line.strip() for line in lines)
    )
    if not (are_values and _are_whole_items([cells[0] for _, cells in rows])):
        raise _unclear(name, *split[0])
    return rows


def _unclear(name: str, number: int, words: list[str]) -> OptsegError:
    return OptsegError(
        f"{name} seems to be a table with only spaces between its columns, and no header that fits "
        f'them. It is not clear which part of row {number}, "{" ".join(words)[:80]}", is the item. '
        "Save it as CSV or xlsx, with a first row that names each column. If each whole line is "
        'one item, save it with one column, under the heading "word".'
    )


def starts_with_item(rows: list[Row]) -> bool:
    """Return whether the first row is an item with its numbers, like the rows below it."""
    if len(rows) < 3:
        return False
    first, *body = (cells for _, cells in rows[:_SAMPLE_ROWS])
    item, items = str(first[0]), [str(cells[0]) for cells in body]
    if not item or item.lower() in ITEM_HEADINGS or any(map(numbers.is_number, [item, items[0]])):
        return False
    if all(re.search(r"\d", text) for text in items) and not re.search(r"\d", item):
        return False  # such as "person", above p1 and p2
    tops, columns = [], []
    for top, *cells in list(zip_longest(first, *body, fillvalue=""))[1:]:
        if len(found := [cell for cell in cells if numbers.is_number(cell)]) > len(body) / 2:
            if not all(
                numbers.is_number(cell) or cell.lower() in numbers.NO_NUMBER
                for cell in cells[:_MOST_TITLE_ROWS]
            ):
                return False  # the header may follow, under a title such as "Participant, 12"
            tops.append(top)
            columns.append(found)
    if not (any(map(numbers.is_number, tops)) and all(map(_is_value, tops))):
        return False
    return not _are_numbered_headings(tops, columns)


def _are_numbered_headings(tops: list[Any], columns: list[list[Any]]) -> bool:
    """Return whether numbers may name their columns, as those of items, people or times do."""
    values = _floats(tops)
    if np.isnan(values).any() or len(set(values)) < len(values):
        return False
    if len(values) < 3:
        return values.tolist() in ([0, 1], [1, 2])
    if np.allclose(np.diff(values), values[1] - values[0]):
        return True
    is_within = [
        below.min() <= value <= below.max()
        for value, below in zip(values, map(_floats, columns), strict=True)
    ]
    return not any(map(_has_decimals, tops)) and 2 * sum(is_within) < len(values)


def _floats(cells: list[Any]) -> np.ndarray:
    return np.array([numbers.parse(cell, ".") for cell in cells], float)
