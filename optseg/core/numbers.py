"""Numbers as people write them, with a decimal point or a decimal comma."""

import math
import re
from collections.abc import Iterable
from functools import cache

# What statistics programs and spreadsheets put in a number column where there is no number.
NO_NUMBER = frozenset(
    ["", "na", "n/a", "n.a.", "#n/a", "#", "nan", "null", "#null!", "<na>", "none", ".", "-", "–"]
    + ["#nv", "#n/b", "#n/d", "#i/t", "#saknas!", "#puuttuu!", "#yok", "#н/д"]  # #N/A, translated
)
# East Asian keyboards type these in place of ASCII's.
FULL_WIDTH = {code + 0xFEE0: code for code in range(0x21, 0x7F)}
_OTHER_DIGIT = re.compile(r"(?![0-9０-９])\d")
_ARABIC_POINT = "\u066b"
_GROUPING = " \u00a0\u202f'’"


@cache
def _pattern(decimal: str) -> re.Pattern[str]:
    point, group = re.escape(decimal), f"[{',' if decimal == '.' else '.'}{_GROUPING}]"
    whole = rf"(?:[1-9]\d{{0,2}}(?:{group}\d{{3}})+|\d+)"
    return re.compile(rf"[+\-−]?(?:{whole}(?:{point}\d*)?|{point}\d+)(?:[eE][+-]?\d+)?", re.ASCII)


@cache
def _to_python(decimal: str) -> dict[int, int | None]:
    return str.maketrans(decimal + "−", ".-", _GROUPING + ("," if decimal == "." else "."))


def _with_ascii_digits(text: str) -> str:
    """Return the text with 0 to 9 in place of the digits of scripts such as Arabic or Thai."""
    return _OTHER_DIGIT.sub(lambda digit: str(int(digit[0])), text)


def parse(cell: object, decimal: str) -> float | None:
    """A cell's number; NaN if the cell says that it is missing; None if it is something else."""
    if not isinstance(cell, str):
        return float(cell)  # type: ignore[arg-type]
    if not cell.isascii():
        cell = _with_ascii_digits(cell).translate(FULL_WIDTH).replace(_ARABIC_POINT, decimal)
    if _pattern(decimal).fullmatch(cell):
        number = float(cell.translate(_to_python(decimal)))
        return number if math.isfinite(number) else None
    return math.nan if cell.lower() in NO_NUMBER else None


def is_number(cell: object) -> bool:
    return any((n := parse(cell, mark)) is not None and not math.isnan(n) for mark in ".,")


def are_codes(cells: Iterable[object]) -> bool:
    """Whether digits would lose something as numbers: 007, +31, a long serial number, 1.10
    among 1.8 and 1.9, or the digits of another script, which may be the stimuli."""
    texts = [cell for cell in cells if isinstance(cell, str)]
    if any(_OTHER_DIGIT.search(text) for text in texts if not text.isascii()):
        return True
    decimals = {found[1] for text in texts if (found := re.fullmatch(r"\d+[.,](\d+)", text))}
    is_outline = any(len(d) > 1 and d[-1] == "0" for d in decimals) and min(map(len, decimals)) == 1
    return is_outline or any(re.fullmatch(r"-?0\d+|\+\d+|\d{16,}", text) for text in texts)


def as_text(cell: object) -> str:
    """A spreadsheet's 7.0 is "7"."""
    if isinstance(cell, float):
        return "" if math.isnan(cell) else repr(float(cell)).removesuffix(".0")
    return str(cell)
