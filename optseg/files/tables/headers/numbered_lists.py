"""Lists whose items are numbered, as in "1. apple"."""

import re
from itertools import pairwise

from optseg.core import numbers
from optseg.files.tables.rows import Row

_NUMBERED_ITEM = re.compile(
    r"(?P<number>\d+)(?:(?P<mark>[.)])\s*|\s+)(?=[\"'“‘¿¡]?[^\W\d_])(?P<item>.+)"
)
# Here the item may start with anything, as "007" and "-ness" do.
_MARKED_ITEM = re.compile(r"(?P<number>\d+)(?P<mark>[.)])\s+(?P<item>.+)")


def split_numbered_list(rows: list[Row]) -> list[Row]:
    """Return a numbered list with each number in a first cell of its own, or [] for other tables.

    The rows of a numbered list are like "1. apple" or "1 apple", or have the number in a cell.
    """
    if not rows:
        return []
    _, first_cells = rows[0]
    if not numbers.cell_text(first_cells[0])[:1].isdecimal():
        return []
    split_rows = []
    are_all_marked = True  # This stays true if every row has a mark, as in "1. a" or "1) a".
    n_odd_items = 0  # These do not start with a letter.
    for row_number, (first_cell, *later_cells) in rows:
        text = numbers.cell_text(first_cell)
        match = _NUMBERED_ITEM.fullmatch(text)
        if not match and (match := _MARKED_ITEM.fullmatch(text)):
            n_odd_items += 1
        if match:
            cells = [match["number"], match["item"], *later_cells]
        elif (
            re.fullmatch(r"\d+[.)]?", text)
            and later_cells
            and not numbers.is_number(later_cells[0])
        ):
            cells = [text.rstrip(".)"), *later_cells]
        else:
            return []
        split_rows.append((row_number, cells))
        if not (match and match["mark"]):
            are_all_marked = False

    item_numbers = [int(cells[0][:18]) for _, cells in split_rows]
    if n_odd_items:
        # Dates such as "1. 5. 2020" have this form too, so the rest must leave no doubt.
        are_few_odd = n_odd_items < len(rows) / 2
        is_clear = are_all_marked and are_few_odd and _is_counting_up(item_numbers)
        return split_rows if is_clear else []
    if are_all_marked:
        return split_rows if len(set(item_numbers)) > 1 else []
    # Phrases such as "2 dogs" and "3 dogs" are no numbered list.
    are_items_varied = len({cells[1] for _, cells in split_rows}) > len(split_rows) / 2
    return split_rows if are_items_varied and _is_counting_up(item_numbers) else []


def looks_numbered(lines: list[str]) -> bool:
    """Return whether most lines start with a number and a mark, or with a count from 1."""
    if sum(bool(re.match(r"\d+[.)] \w", line)) for line in lines) > len(lines) / 2:
        return True
    matches = [re.match(r"(\d{1,18})[.)]? \S", line) for line in lines]
    item_numbers = [int(match[1]) for match in matches if match]
    return len(item_numbers) > len(lines) / 2 and _is_counting_up(item_numbers)


def _is_counting_up(item_numbers: list[int]) -> bool:
    """Return whether three or more numbers go up from 1. A few rows may have been deleted."""
    if len(item_numbers) < 3 or item_numbers[0] != 1:
        return False
    is_rising = all(before < after for before, after in pairwise(item_numbers))
    return is_rising and item_numbers[-1] <= 1.25 * len(item_numbers)
