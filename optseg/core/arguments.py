"""Arguments as people type them, on the command line or in Python."""

import csv
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from optseg.core import numbers
from optseg.core.errors import OptsegError

PathLike = str | os.PathLike[str]
MOST_SIZES = 200


def several(given: Any) -> list[Any]:
    """None, one thing or many, as a list."""
    if given is None:
        return []
    is_one = isinstance(given, str | os.PathLike) or hasattr(given, "columns")  # or a DataFrame
    return [given] if is_one or not isinstance(given, Iterable) else list(given)


def split_commas(given: Any) -> list[str]:
    """The parts of "a,b" or of ["a", "b"]. Quotation marks protect a comma within a part."""
    if isinstance(given, str):
        given = next(csv.reader([given.replace("\n", ",")], skipinitialspace=True), [])
    return [text for part in several(given) if (text := str(part).strip())]


def join_commas(parts: Iterable[object]) -> str:
    texts = (str(part) for part in parts)
    return ",".join('"' + t.replace('"', '""') + '"' if set(t) & {",", '"'} else t for t in texts)


def number(text: object, within: str) -> float:
    """Return a typed number, which may have a decimal comma. One like 1,200 is refused."""
    typed = str(text).strip()
    if not numbers.is_number(typed):
        raise OptsegError(f'In {within}, "{text}" is not a number. Write one like 3 or 3.5.')
    with_point, with_comma = numbers.parse(typed, "."), numbers.parse(typed, ",")
    if with_point is None:
        assert with_comma is not None
        return with_comma
    if with_comma is not None and "," in typed.translate(numbers.FULL_WIDTH):
        raise OptsegError(
            f'In {within}, "{typed}" could mean {numbers.as_text(with_point)} or '
            f"{numbers.as_text(with_comma)}. Write the one that you mean."
        )
    return with_point


def whole_number(text: str, within: str) -> int:
    """Return a typed count. It has no point or comma, since 1.000 is a thousand to many people."""
    with suppress(ValueError):
        return int(text)
    readings = [numbers.parse(text.strip(), mark) for mark in ".,"]
    whole = [int(value) for value in readings if value is not None and value.is_integer()]
    example = f", such as {max(whole)}" if whole else ""
    raise OptsegError(f'{within} is "{text}". Write a whole number with digits alone{example}.')


def split_numbered(given: Any) -> list[str]:
    """Return the parts of "a=1,b=2" or "a:1,b:2". The comma in "a=0,5" is part of its number."""
    parts: list[str] = []
    for part in split_commas(given):
        follows_whole_number = parts and re.search(r"[=:]\s*[-−]?\d+$", parts[-1])
        if follows_whole_number and re.fullmatch(r"\d{1,3}|0\d+", part):
            parts[-1] += f",{part}"
        else:
            parts.append(part)
    return parts


def named_texts(given: Any, within: str) -> dict[str, str]:
    """ "a=x,b=y", or a dictionary."""
    if isinstance(given, Mapping):
        return {name: str(value) for name, value in given.items()}
    named = {}
    for part in (part for text in several(given) for part in split_commas(text)):
        name, equals, value = (piece.strip() for piece in part.rpartition("="))
        if not equals or name in named:
            raise OptsegError(f'In {within}, "{part}" should be NAME=VALUE, with each name once.')
        named[name] = value
    return named


def named_numbers(given: Any, within: str) -> dict[str, float]:
    if not isinstance(given, Mapping):
        given = [join_commas(split_numbered(text)) for text in several(given)]
    return {name: number(text, within) for name, text in named_texts(given, within).items()}


def as_rules(given: Any) -> list[str]:
    """Python's {"arousal": {"low": (None, 3.5)}} as the command line's "arousal=low:..3.5"."""

    def level(value: Any) -> str:
        if isinstance(value, tuple) and len(value) == 2 and not isinstance(value[0], str):
            return "..".join("" if end is None else str(end) for end in value)
        return "+".join(map(str, several(value)))

    def levels(value: Any) -> list[str]:
        if isinstance(value, dict):
            return [f"{name}:{level(part)}" for name, part in value.items()]
        is_range = isinstance(value, tuple) and ".." in level(value)
        return [level(part) for part in ([value] if is_range else several(value))]

    if not isinstance(given, dict):
        return several(given)
    return [f"{name}={join_commas(levels(value))}" for name, value in given.items()]


def folder_of(source: object) -> Path | None:
    """The folder that an argument names, if it does."""
    path = Path(source).expanduser() if isinstance(source, str | os.PathLike) else None
    return path if path is not None and path.is_dir() else None


def sizes_of(given: Sequence[str], name: str, groups: int, most: int, points: int) -> list[int]:
    """Of "20", "10..60" or "10..60:5". A range without a step gets at most `points` sizes."""
    sizes: set[int] = set()
    for part in given:
        if not (found := re.fullmatch(r"(\d+)(?:\s*\.\.\s*(\d+)(?::([1-9]\d*))?)?", part)):
            raise OptsegError(f'{name} has "{part}". Write whole numbers: 20,40 or 10..60.')
        low, high = int(found[1]), int(found[2] or found[1])
        least = max(3, 2 * groups)
        if not least <= low <= high <= most:
            raise OptsegError(
                f'{name} has "{part}". In this design it runs upwards, from {least} to {most:,}.'
            )
        steps = (s * 10**k for k in range(5) for s in (1, 2, 4, 5) if s * 10**k % groups == 0)
        step = int(found[3] or next(s for s in steps if (high - low) / s < points))
        sizes |= {*range(low, high, step), high}
    if len(sizes) > MOST_SIZES:
        raise OptsegError(f"{name} gives {len(sizes):,} sizes. Ask for 1 to {MOST_SIZES}.")
    return sorted(sizes)
