"""Reading the values of options as people type them, in the terminal or in Python.

Where a function takes `option_name`, that is how its error message names the option.
"""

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
MAX_SAMPLE_SIZES = 200
_SAMPLE_SIZE_RANGE = re.compile(r"(?P<low>\d+)(?:\s*\.\.\s*(?P<high>\d+)(?::(?P<step>[1-9]\d*))?)?")
# 1, 2, 4, 5, 10, 20, 40, 50 and so on.
_ROUND_STEPS = [digit * 10**power for power in range(5) for digit in (1, 2, 4, 5)]


def as_list(value: Any) -> list[Any]:
    """Return None, one value or many values as a list. A text, path or DataFrame is one value."""
    if value is None:
        return []
    is_dataframe = hasattr(value, "columns")
    if isinstance(value, str | os.PathLike) or is_dataframe or not isinstance(value, Iterable):
        return [value]
    return list(value)


def split_commas(value: Any) -> list[str]:
    """Return the parts of "a,b" or of ["a", "b"], stripped and without the empty ones.

    Quotation marks protect a comma within a part.
    """
    if isinstance(value, str):
        rows = csv.reader([value.replace("\n", ",")], skipinitialspace=True)
        value = next(rows, [])
    parts = [str(part).strip() for part in as_list(value)]
    return [part for part in parts if part]


def join_commas(parts: Iterable[object]) -> str:
    """Join parts with commas, and quote them where `split_commas` would otherwise misread them."""
    texts = []
    for text in map(str, parts):
        if "," in text or '"' in text:
            text = '"' + text.replace('"', '""') + '"'
        texts.append(text)
    return ",".join(texts)


def read_number(value: object, option_name: str) -> float:
    """Return a typed number, which may have a decimal comma. One like 1,200 is refused."""
    text = str(value).strip()
    if not numbers.is_number(text):
        raise OptsegError(f'In {option_name}, "{value}" is not a number. Write one like 3 or 3.5.')
    with_point = numbers.parse_number(text, ".")
    with_comma = numbers.parse_number(text, ",")
    if with_point is None:
        assert with_comma is not None
        return with_comma
    if with_comma is not None and "," in text.translate(numbers.FULL_WIDTH_TO_ASCII):
        raise OptsegError(
            f'In {option_name}, "{text}" could mean {numbers.cell_text(with_point)} or '
            f"{numbers.cell_text(with_comma)}. Write the one that you mean."
        )
    return with_point


def read_whole_number(text: str, option_name: str) -> int:
    """Return a typed count. It has no point or comma, since 1.000 is a thousand to many people."""
    with suppress(ValueError):
        return int(text)
    readings = [numbers.parse_number(text.strip(), mark) for mark in ".,"]
    whole = [int(value) for value in readings if value is not None and value.is_integer()]
    example = f", such as {max(whole)}" if whole else ""
    raise OptsegError(
        f'{option_name} is "{text}". Write a whole number with digits alone{example}.'
    )


def split_numbered(value: Any) -> list[str]:
    """Return the parts of "a=1,b=2" or "a:1,b:2". The comma in "a=0,5" is part of its number."""
    parts: list[str] = []
    for part in split_commas(value):
        follows_whole_number = parts and re.search(r"[=:]\s*[-−]?\d+$", parts[-1])
        if follows_whole_number and re.fullmatch(r"\d{1,3}|0\d+", part):
            parts[-1] += f",{part}"
        else:
            parts.append(part)
    return parts


def read_named_texts(value: Any, option_name: str) -> dict[str, str]:
    """Return "a=x,b=y", a list of such texts or a mapping as {"a": "x", "b": "y"}."""
    if isinstance(value, Mapping):
        return {name: str(text) for name, text in value.items()}
    texts = {}
    for entry in as_list(value):
        for part in split_commas(entry):
            name, equals_sign, text = (piece.strip() for piece in part.rpartition("="))
            if not equals_sign or name in texts:
                raise OptsegError(
                    f'In {option_name}, "{part}" should be NAME=VALUE, with each name once.'
                )
            texts[name] = text
    return texts


def read_named_numbers(value: Any, option_name: str) -> dict[str, float]:
    """Return "a=1,b=0,5", a list of such texts or a mapping as {"a": 1.0, "b": 0.5}."""
    if not isinstance(value, Mapping):
        value = [join_commas(split_numbered(entry)) for entry in as_list(value)]
    texts = read_named_texts(value, option_name)
    return {name: read_number(text, option_name) for name, text in texts.items()}


def as_rules(value: Any) -> list[str]:
    """Return rules as the terminal writes them, whether they came as texts or as a dictionary.

    Python's {"arousal": {"low": (None, 3.5)}} becomes ["arousal=low:..3.5"].
    """
    if not isinstance(value, dict):
        return as_list(value)
    return [f"{column}={join_commas(_level_texts(levels))}" for column, levels in value.items()]


def _level_texts(levels: Any) -> list[str]:
    """Return a text for each level of one rule. A dictionary of levels gives "name:level"."""
    if isinstance(levels, dict):
        return [f"{name}:{_level_text(level)}" for name, level in levels.items()]
    is_one_range = isinstance(levels, tuple) and ".." in _level_text(levels)
    if is_one_range:
        return [_level_text(levels)]
    return [_level_text(level) for level in as_list(levels)]


def _level_text(level: Any) -> str:
    """Return the range (1, None) as "1..", and the values ["a", "b"] as "a+b"."""
    if isinstance(level, tuple) and len(level) == 2 and not isinstance(level[0], str):
        return "..".join("" if end is None else str(end) for end in level)
    return "+".join(map(str, as_list(level)))


def folder_of(value: object) -> Path | None:
    """Return the existing folder that an option's value names, or None if it names no folder."""
    if not isinstance(value, str | os.PathLike):
        return None
    path = Path(value).expanduser()
    return path if path.is_dir() else None


def read_sample_sizes(
    parts: Sequence[str], option_name: str, n_groups: int, max_size: int, n_points: int
) -> list[int]:
    """Return the sorted sample sizes that parts such as "20", "10..60" and "10..60:5" stand for.

    A range without a step gets a round one, which is a multiple of the design's `n_groups` and
    gives at most `n_points` sizes below the range's end.
    """
    min_size = max(3, 2 * n_groups)
    sizes: set[int] = set()
    for part in parts:
        match = _SAMPLE_SIZE_RANGE.fullmatch(part)
        if match is None:
            raise OptsegError(f'{option_name} has "{part}". Write whole numbers: 20,40 or 10..60.')
        low = int(match["low"])
        high = int(match["high"] or low)
        if not min_size <= low <= high <= max_size:
            raise OptsegError(
                f'{option_name} has "{part}". In this design it runs upwards, from {min_size} to '
                f"{max_size:,}."
            )
        step = int(match["step"] or _round_step(high - low, n_groups, n_points))
        sizes |= {*range(low, high, step), high}
    if len(sizes) > MAX_SAMPLE_SIZES:
        raise OptsegError(
            f"{option_name} gives {len(sizes):,} sizes. Ask for 1 to {MAX_SAMPLE_SIZES}."
        )
    return sorted(sizes)


def _round_step(span: int, n_groups: int, n_points: int) -> int:
    """Return the smallest round step that crosses `span` in fewer than `n_points` steps.

    It is a multiple of `n_groups`. A span of 50, with 2 groups and 10 points, gives 10.
    """
    return next(step for step in _ROUND_STEPS if step % n_groups == 0 and span / step < n_points)
