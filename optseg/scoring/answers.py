"""Ratings as other programs store them: numbers, numbers with labels, labels alone, and JSON."""

import html
import json
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import product

import numpy as np
import pandas as pd

from optseg.arguments import number, split_commas
from optseg.errors import OptsegError, counted, listing, quoted
from optseg.tables import name_key, numbers

_NUMBER = r"[+\-−]?\d+(?:[.,]\d+)?"
_LABELLED = [
    re.compile(pattern, re.DOTALL)
    for pattern in (
        rf"(?P<label>.*?) *[(\[](?P<number>{_NUMBER})[)\]]",  # very vivid (5)
        rf"[(\[]?(?P<number>{_NUMBER})(?: *[=:)\]]| +\(| +[-–—] +(?!\d))(?P<label>.*)",  # 7 = 13+
        rf"(?P<number>{_NUMBER})(?:[\s.,(\-–—]|(?=[^\x00-\x7f]))(?P<label>\D*)",  # 5- Strongly
        rf"(?P<label>\D*?(?:[\s=:]|(?<=\w)[-–—]))(?P<number>{_NUMBER})",  # Strongly agree - 7
    )
]
_USUAL_CODES = re.compile(r"-?(9+[6-9]?|8{2,}|7{2,})")


@dataclass(frozen=True)
class Points:
    """What the user, or the study, says of the answers."""

    ends: tuple[float, float] | None = None
    labels: dict[str, int] = field(default_factory=dict)
    missing: frozenset[str | float] = frozenset()


def points_of(scale: str | Sequence[object] | None, missing: object) -> Points:
    """`scale` is "1..7", (1, 7), or labels from the lowest to the highest."""
    parts = split_commas(scale)
    codes = frozenset(
        numbers.parse(code, ".") if numbers.is_number(code) else name_key(code)
        for code in split_commas(missing)
    )
    absent = frozenset(code for code in codes if code is not None)
    if not parts:
        return Points(missing=absent)
    ends = parts[0].split("..") if len(parts) == 1 else parts
    if len(parts) == 1 or all(map(numbers.is_number, ends)):
        values = [number(end, "--scale") for end in ends] if len(ends) > 1 else []
        if len(values) < 2 or sorted(set(values)) != values:
            raise OptsegError(
                f'--scale is "{",".join(parts)}". Give the lowest and highest rating, as in 1..7, '
                "or the labels in order, as in never,sometimes,often."
            )
        return Points((values[0], values[-1]), missing=absent)
    labels = {name_key(label): point for point, label in enumerate(parts, 1)}
    if len(labels) < len(parts):
        raise OptsegError("--scale names one label twice.")
    return Points((1, len(parts)), labels, absent)


def unpacked(cell: str) -> dict[str, str]:
    """The answers in a cell, by their keys. A cell that is no JSON object has one, without."""
    if cell[:1] + cell[-1:] not in ("{}", "[]"):
        return {"": cell}
    for text in (cell, cell.replace("'", '"')):  # PsychoPy writes Python's quotation marks
        try:
            value = json.loads(text)
        except (ValueError, RecursionError):
            continue
        if isinstance(value, dict):
            flat = pd.json_normalize(value).to_dict("records") if value else [{"": None}]
            return {key: _as_cell(own) for key, own in flat[0].items()} or {"": ""}
        return {"": _as_cell(value)}
    return {"": cell}


def _as_cell(value: object) -> str:
    if isinstance(value, list) and len(value) < 2:
        return _as_cell(value[0]) if value else ""
    return "" if value is None else value.strip() if isinstance(value, str) else json.dumps(value)


def _read(cell: str, points: Points) -> tuple[float, str]:
    """Its number and its label. NaN is no answer, and infinity one that cannot be read."""
    text = " ".join(html.unescape(re.sub(r"</?[A-Za-z][^<>]*>", " ", cell)).split())
    if name_key(text) in points.missing:
        return math.nan, ""
    if name_key(text) in points.labels:
        return points.labels[name_key(text)], ""
    value, label = numbers.parse(text, "," if re.fullmatch(r"[^.]*,\d\d?", text) else "."), ""
    if value is None and text.lower() in ("true", "false"):
        value = float(text.lower() == "true")
    found = next(filter(None, (pattern.fullmatch(text) for pattern in _LABELLED)), None)
    if value is None and found and any(map(str.isalpha, found["label"])):
        value = numbers.parse(found["number"].replace(",", "."), ".")
        label = "".join(filter(str.isalnum, name_key(found["label"])))
    return (math.inf if value is None else math.nan if value in points.missing else value), label


def read_ratings(trials: pd.DataFrame, points: Points) -> pd.Series:
    """Each trial's rating. NaN is no answer, and infinity one that cannot be read."""
    which, cells = pd.factorize(trials["rating"])
    values, labels = zip(*(_read(cell, points) for cell in cells), strict=True)
    ratings = pd.Series(np.array(values, float)[which], trials.index)
    if any(labels):
        # "1 day" and "1 week" are not one point of a scale.
        label = pd.Series(np.array(labels, object)[which], trials.index).replace("", None)
        keys = [trials[role] for role in ("attribute", "item") if role in trials]
        is_torn = label.groupby([*keys, ratings], dropna=False).transform("nunique") > 1
        ratings = ratings.mask(is_torn & np.isfinite(ratings), np.inf)
    return ratings


def shown(trials: pd.DataFrame, role: str) -> str:
    """The different answers, the commonest first, each with the first place where it stands."""
    firsts = trials.drop_duplicates(role).set_index(role)
    return listing(
        f"{quoted(text[:60])} ({counted(count, 'time')}; {firsts.at[text, 'file']}, row "
        f"{firsts.at[text, 'row']})"
        for text, count in trials[role].value_counts().head(8).items()
    )


def are_many(unreadable: int, total: int) -> bool:
    """More than a slip of the finger explains. Leaving them out could bias every score."""
    return unreadable > 5 or (unreadable > 1 and unreadable > 0.05 * total)


def check_ratings(trials: pd.DataFrame, ratings: pd.Series, points: Points) -> None:
    """Refuse answers that would be dropped in numbers, or averaged in although they are codes."""
    if are_many(int((unread := np.isinf(ratings)).sum()), len(trials)):
        raise OptsegError(
            f"{unread.sum():,} of the {len(trials):,} answers cannot be read as ratings: "
            f"{shown(trials[unread], 'rating')}. Give all the labels from the lowest to the "
            "highest, as in --scale never,sometimes,often. Name those that mean no answer with "
            "--missing, and keep only the rows that are answers with --where."
        )
    trials, ratings = trials[~unread], ratings[~unread]
    if points.ends is not None:
        outside = ~ratings.between(*points.ends)
        why = f"outside the scale of {points.ends[0]:g} to {points.ends[1]:g}"
    else:
        by_attribute = ratings.groupby(trials.get("attribute", pd.Series("", trials.index)))
        outside, why = by_attribute.transform(_are_far).astype(bool), "far from all the others"
    if outside.any():
        codes = ",".join(f"{code:g}" for code in sorted(ratings[outside].unique())[:5])
        raise OptsegError(
            f"Some ratings are {why}: {shown(trials[outside], 'rating')}. If they mean no answer, "
            f"add --missing={codes}. If they are ratings, give the scale's ends, as in --scale "
            f"{ratings.min():g}..{ratings.max():g}."
        )


def _are_far(ratings: pd.Series) -> pd.Series:
    """Up to three values at each end, if an empty stretch sets them apart from all the rest."""
    values = np.unique(ratings)
    for low, high in sorted(product(range(4), repeat=2), key=sum, reverse=True)[:-1]:
        if len(core := values[low : max(0, len(values) - high)]) < 2:
            continue
        apart, span = np.setdiff1d(values, core), core[-1] - core[0]
        are_codes = all(_USUAL_CODES.fullmatch(f"{value:g}") for value in apart)
        gap = np.maximum(core[0] - apart, apart - core[-1]).min()
        if are_codes and gap >= max(0.9 * span, 4):
            return ratings.isin(apart)
        if len(core) > len(apart) + 1 and gap > 1.5 * max(span, 6):
            return ratings.isin(apart)
    return ratings.isin([])
