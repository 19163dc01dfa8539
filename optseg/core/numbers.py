"""Numbers as people write them, with a decimal point or a decimal comma."""

import math
import re
from collections.abc import Iterable
from functools import cache

# What statistics programs and spreadsheets put in a number column where there is no number.
MISSING_VALUE_TEXTS = frozenset(
    ["", "na", "n/a", "n.a.", "#n/a", "#", "nan", "null", "#null!", "<na>", "none", ".", "-", "–"]
    + ["#nv", "#n/b", "#n/d", "#i/t", "#saknas!", "#puuttuu!", "#yok", "#н/д"]  # #N/A, translated
)
# East Asian keyboards type these in place of ASCII's.
FULL_WIDTH_TO_ASCII = {code + 0xFEE0: code for code in range(0x21, 0x7F)}
_DIGIT_OF_OTHER_SCRIPT = re.compile(r"(?![0-9０-９])\d")
_ARABIC_POINT = "\u066b"
_SPACES_AND_APOSTROPHES = " \u00a0\u202f'’"


@cache
def _number_pattern(decimal_mark: str) -> re.Pattern[str]:
    """Return the pattern of a number with this decimal mark, and perhaps grouped thousands."""
    point = re.escape(decimal_mark)
    whole = rf"(?:[1-9]\d{{0,2}}(?:[{_thousands_marks(decimal_mark)}]\d{{3}})+|\d+)"
    return re.compile(rf"[+\-−]?(?:{whole}(?:{point}\d*)?|{point}\d+)(?:[eE][+-]?\d+)?", re.ASCII)


@cache
def _translation_for_float(decimal_mark: str) -> dict[int, int | None]:
    """Return the table with which `str.translate` turns such a number into what `float` reads."""
    return str.maketrans(decimal_mark + "−", ".-", _thousands_marks(decimal_mark))


def _thousands_marks(decimal_mark: str) -> str:
    """Return the characters that may stand between thousands where this is the decimal mark."""
    other_mark = "," if decimal_mark == "." else "."
    return other_mark + _SPACES_AND_APOSTROPHES


def _with_ascii_digits(text: str) -> str:
    """Return the text with 0 to 9 in place of the digits of scripts such as Arabic or Thai."""
    return _DIGIT_OF_OTHER_SCRIPT.sub(lambda digit: str(int(digit[0])), text)


def parse_number(cell: object, decimal_mark: str) -> float | None:
    """Return the number in a cell, NaN if the cell stands for a missing value, and else None."""
    if not isinstance(cell, str):
        return float(cell)  # type: ignore[arg-type]
    if not cell.isascii():
        cell = (
            _with_ascii_digits(cell)
            .translate(FULL_WIDTH_TO_ASCII)
            .replace(_ARABIC_POINT, decimal_mark)
        )
    if _number_pattern(decimal_mark).fullmatch(cell):
        number = float(cell.translate(_translation_for_float(decimal_mark)))
        return number if math.isfinite(number) else None
    return math.nan if cell.lower() in MISSING_VALUE_TEXTS else None


def is_number(cell: object) -> bool:
    """Return whether a cell holds a number, with a decimal point or with a decimal comma."""
    for decimal_mark in ".,":
        number = parse_number(cell, decimal_mark)
        if number is not None and not math.isnan(number):
            return True
    return False


def are_codes(cells: Iterable[object]) -> bool:
    """Return whether a column's cells would lose something if they were read as numbers.

    That holds for 007, +31, a long serial number, 1.10 among 1.8 and 1.9, and the digits of
    another script, which may be the stimuli.
    """
    texts = [cell for cell in cells if isinstance(cell, str)]
    if any(_DIGIT_OF_OTHER_SCRIPT.search(text) for text in texts if not text.isascii()):
        return True
    if _are_section_numbers(texts):
        return True
    return any(re.fullmatch(r"-?0\d+|\+\d+|\d{16,}", text) for text in texts)


def _are_section_numbers(texts: list[str]) -> bool:
    """Return whether a text such as 1.10 stands among texts with one decimal, such as 1.9."""
    matches = (re.fullmatch(r"\d+[.,](\d+)", text) for text in texts)
    decimals = {match[1] for match in matches if match}
    has_last_zero = any(len(digits) > 1 and digits.endswith("0") for digits in decimals)
    return has_last_zero and min(map(len, decimals)) == 1


def cell_text(cell: object) -> str:
    """Return a cell as text. A spreadsheet's 7.0 becomes "7", and NaN an empty text."""
    if not isinstance(cell, float):
        return str(cell)
    if math.isnan(cell):
        return ""
    return repr(float(cell)).removesuffix(".0")
