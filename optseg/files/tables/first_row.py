"""Whether the first row of a table is a header, where no numbers in it settle that."""

import re
from collections.abc import Sequence
from itertools import pairwise, zip_longest
from typing import Any

from optseg.core import numbers
from optseg.files.tables.rows import Row
from optseg.files.tables.table import Table, label_key, name_key
from optseg.files.tables.text import ITEM_HEADINGS

_SAMPLE_ROWS = 200
# Each is a word of its language too, but at the top of a list it is mostly the heading.
WORD_HEADINGS = frozenset(
    """word words woord woorden wort wörter mot mots palabra palabras palavra palavras parola parole
    ord sana słowo slovo szó kelime слово λέξη كلمة מילה 単語 词 词语 詞 단어""".split()
)
_USUAL_HEADINGS = {
    *ITEM_HEADINGS,
    *WORD_HEADINGS,
    *"""stimuli stim sentences targets primes cues nonword nonwords pseudoword lemma text string
    picture image file filename pair concept ipa segments ortho orthography spelling participant
    subject rater trial condition category pos zin satz phrase frase""".split(),
}
_NUMBERED_LINE = re.compile(r"(\d+)(?:([.)])\s*|\s+)(?=[\"'“‘¿¡]?[^\W\d_])(.+)")


def is_usual_heading(text: str) -> bool:
    """Return whether the text is a name such as "word", "Item type" or "target_2"."""
    parts = re.findall(r"[^\W\d_]+", name_key(text))
    return len(parts) <= 2 and not _USUAL_HEADINGS.isdisjoint(parts)


def _columns(rows: Sequence[list[Any]]) -> list[list[str]]:
    cells = zip_longest(*rows[:_SAMPLE_ROWS], fillvalue="")
    return [[label_key(numbers.as_text(cell)) for cell in column] for column in cells]


def _shows_header(columns: list[list[str]], asked: Sequence[str]) -> bool:
    """Return whether the top cell of some column is a name, and no value like those below it."""
    named = {label_key(name) for name in asked} | {label_key(n.split(".")[0]) for n in asked}
    for place, (top, *cells) in enumerate(columns):
        filled = [cell for cell in cells if cell not in numbers.NO_NUMBER]
        is_text = bool(top) and top not in numbers.NO_NUMBER and not numbers.is_number(top)
        if top in named or (is_text and 2 * sum(map(numbers.is_number, filled)) > len(filled)):
            return True
        # Beside an item, "word" and "target" may be its category.
        is_category = place > 0 and top in cells
        is_like_cells = sum(map(is_usual_heading, filled)) > len(filled) / 2  # item_1, item_2
        if is_usual_heading(top) and not (is_category or is_like_cells):
            return True
        if "_" in top and not any("_" in cell for cell in cells):
            return True
    return False


def starts_with_category(rows: list[Row], asked: Sequence[str]) -> bool:
    """Return whether the first row is an item with a category that recurs, as in "apple, noun".

    `asked` has the names of columns that the user gave.
    """
    columns = _columns([cells for _, cells in rows[:_SAMPLE_ROWS]])
    if len(rows) < 3 or not columns[0][0] or _shows_header(columns, asked):
        return False
    if columns[0][0] in columns[0][1:]:  # files that were joined repeat their header
        return False
    return any(_is_category(top, cells) for top, *cells in columns[1:])


def _is_category(top: str, cells: list[str]) -> bool:
    if not top or numbers.is_number(top) or top not in cells:
        return False
    # A column of "animate" and "inanimate" is often headed "animate".
    opposite = re.compile(rf"(?:un|in|im|ir|non|not|no)[ _-]?{re.escape(top)}")
    return len(set(cells)) <= (len(cells) + 1) * 2 / 3 and not any(map(opposite.fullmatch, cells))


def header_doubt(table: Table, asked: Sequence[str]) -> str:
    """Return a note if the table's header may be its first item, and otherwise an empty text."""
    names = table.columns
    if table.questions or names[0] == "column_1":
        return ""
    if len(names) > 1 and all(map(numbers.is_number, names[1:])):
        return ""  # such a header has a note already
    if _shows_header(_columns([names, *table.cells.head(_SAMPLE_ROWS).to_numpy().tolist()]), asked):
        return ""
    return (
        f'The first row of {table.name} was taken as the heading, so "{names[0]}" is not among '
        'the items. If it is an item, add a row above it that names each column, such as "word".'
    )


def _count_the_rows(counts: list[int]) -> bool:
    """Return whether the numbers go up from 1. A few rows may have been deleted."""
    is_rising = all(before < after for before, after in pairwise(counts))
    return len(counts) >= 3 and is_rising and counts[0] == 1 and counts[-1] <= 1.25 * len(counts)


def numbered_rows(rows: list[Row]) -> list[Row]:
    """Return a numbered list with the numbers in a first column. Other tables give no rows.

    Its rows are such as "1. apple" or "1 apple", or have the number in a cell of its own.
    """
    if not rows or not numbers.as_text(rows[0][1][0])[:1].isdecimal():
        return []
    split, are_marked = [], True
    for number, (first, *later_cells) in rows:
        text = numbers.as_text(first)
        if line := _NUMBERED_LINE.fullmatch(text):
            split.append((number, [line[1], line[3], *later_cells]))
        elif (
            re.fullmatch(r"\d+[.)]?", text)
            and later_cells
            and not numbers.is_number(later_cells[0])
        ):
            split.append((number, [text.rstrip(".)"), *later_cells]))
        else:
            return []
        are_marked &= bool(line and line[2])
    counts = [int(cells[0][:18]) for _, cells in split]
    if are_marked:
        return split if len(set(counts)) > 1 else []
    is_varied = len({cells[1] for _, cells in split}) > len(split) / 2  # not "2 dogs", "3 dogs"
    return split if is_varied and _count_the_rows(counts) else []
