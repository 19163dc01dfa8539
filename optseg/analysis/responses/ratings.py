"""Ratings as other programs store them: numbers, numbers with labels, labels alone, and JSON."""

import html
import json
import math
import re
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from optseg.core import numbers
from optseg.core.arguments import read_number
from optseg.core.errors import OptsegError, counted, listing, quoted
from optseg.core.option_names import option
from optseg.files.tables import name_key

MAX_QUOTED_CHARACTERS = 200  # of an answer, which the user may copy into an option
_NUMBER = r"[+\-−]?\d+(?:[.,]\d+)?"
_LABELLED_NUMBER_PATTERNS = [
    re.compile(pattern, re.DOTALL)
    for pattern in (
        rf"(?P<label>.*?) *[(\[](?P<number>{_NUMBER})[)\]]",  # very vivid (5)
        rf"[(\[]?(?P<number>{_NUMBER})(?: *[=:)\]]| +\(| +[-–—] +(?!\d))(?P<label>.*)",  # 7 = 13+
        rf"(?P<number>{_NUMBER})[.,(\-–—](?P<label>\D*)",  # 5- Strongly
        rf"(?P<label>\D*?(?:[=:]| [-–—]) +)(?P<number>{_NUMBER})",  # Strongly agree - 7
        # With so little between them, the number may be part of the label.
        rf"(?P<number>{_NUMBER})(?P<loose> |(?=[^\x00-\x7f]))(?P<label>\D*)",
        rf"(?P<label>\D*?)(?P<loose>[ =:]|(?<=\w)[-–—])(?P<number>{_NUMBER})",
    )
]
# These words show that a number is an amount, as in "3 times", and no point of a scale.
_QUANTITY_WORD = re.compile(
    r"(?i)\b(than|or|under|over|up to|at (least|most)|per"
    r"|(time|minute|hour|day|week|month|year)s?)\b"
)
USUAL_MISSING_CODE = re.compile(r"-?(9+[6-9]?|8{2,}|7{2,})")  # such as 9, 98, -99 or 777


@dataclass(frozen=True)
class RatingScale:
    """What the user, or the study, says about the rating scale."""

    ends: tuple[float, float] | None = None  # the lowest and highest rating, if they are known
    point_by_label: dict[str, int] = field(default_factory=dict)  # by each label's `name_key`
    missing_codes: frozenset[str | float] = frozenset()  # numbers and labels that mean no answer


class _ParsedRating(NamedTuple):
    """What one cell of ratings holds."""

    value: float  # NaN is no answer, and infinity one that cannot be read.
    label: str = ""  # the letters and digits of any label beside the number
    is_loosely_labelled: bool = False  # so that the number may be part of the label


def parse_rating_scale(scale: list[str], missing: list[str]) -> RatingScale:
    """Return the rating scale that the options `scale` and `missing` describe.

    `scale` is ["1..7"], ["1", "7"], labels from the lowest to the highest, or empty if unknown.
    """
    codes = (
        numbers.parse_number(code, ".") if numbers.is_number(code) else name_key(code)
        for code in missing
    )
    missing_codes = frozenset(code for code in codes if code is not None)
    if not scale:
        return RatingScale(missing_codes=missing_codes)
    ends = scale[0].split("..") if len(scale) == 1 else scale
    if len(scale) == 1 or all(map(numbers.is_number, ends)):
        values = [read_number(end, option("scale")) for end in ends] if len(ends) > 1 else []
        if len(values) < 2 or sorted(set(values)) != values:
            raise OptsegError(
                f'{option("scale")} is "{",".join(scale)}". Give the lowest and highest rating, '
                "as in 1..7, or the labels in order, as in never,sometimes,often."
            )
        return RatingScale((values[0], values[-1]), missing_codes=missing_codes)
    point_by_label = {name_key(label): point for point, label in enumerate(scale, 1)}
    if len(point_by_label) < len(scale):
        raise OptsegError(f"{option('scale')} names one label twice.")
    return RatingScale((1, len(scale)), point_by_label, missing_codes)


def answers_by_json_key(cell: str) -> dict[str, str]:
    """Return the answers in a cell by their keys: '{"Q0": 3}' gives {"Q0": "3"}.

    A cell that is no JSON object has one answer, under the key "".
    """
    if cell[:1] + cell[-1:] not in ("{}", "[]"):
        return {"": cell}
    for text in (cell, cell.replace("'", '"')):  # PsychoPy writes Python's quotation marks.
        try:
            value = json.loads(text)
        except (ValueError, RecursionError):
            continue
        if not isinstance(value, dict):
            return {"": _json_answer_as_text(value)}
        flattened = pd.json_normalize(value).to_dict("records")[0] if value else {}
        return {key: _json_answer_as_text(answer) for key, answer in flattened.items()} or {"": ""}
    return {"": cell}


def _json_answer_as_text(value: object) -> str:
    """Return a parsed JSON answer as text. Null and [] are empty, and [x] is x."""
    if value is None or value == []:
        return ""
    if isinstance(value, list) and len(value) == 1:
        return _json_answer_as_text(value[0])
    return value.strip() if isinstance(value, str) else json.dumps(value)


def _parse_rating(cell: str, scale: RatingScale) -> _ParsedRating:
    """Return the rating and label in a cell such as "5", "often", "true" or "very vivid (5)"."""
    without_tags = re.sub(r"</?[A-Za-z][^<>]*>", " ", cell)
    text = " ".join(html.unescape(without_tags).split())
    key = name_key(text)
    if key in scale.missing_codes:
        return _ParsedRating(math.nan)
    if key in scale.point_by_label:
        return _ParsedRating(scale.point_by_label[key])
    decimal_mark = "," if re.fullmatch(r"[^.]*,\d\d?", text) else "."
    value = {"true": 1.0, "false": 0.0}.get(text.lower(), numbers.parse_number(text, decimal_mark))
    rating = _parse_labelled_number(text) if value is None else _ParsedRating(value)
    if rating.value in scale.missing_codes:
        return rating._replace(value=math.nan)
    return rating


def _parse_labelled_number(text: str) -> _ParsedRating:
    """Return the number and label in text such as "very vivid (5)", or infinity if it has none.

    An amount such as "3 times" is no rating, so it gives infinity too.
    """
    matches = (pattern.fullmatch(text) for pattern in _LABELLED_NUMBER_PATTERNS)
    match = next(filter(None, matches), None)
    if not match or not any(map(str.isalpha, match["label"])):
        return _ParsedRating(math.inf)
    label = "".join(filter(str.isalnum, name_key(match["label"])))
    is_loose = "loose" in match.groupdict()
    is_amount = is_loose and _QUANTITY_WORD.search(match["label"])
    value = None if is_amount else numbers.parse_number(match["number"].replace(",", "."), ".")
    return _ParsedRating(math.inf if value is None else value, label, is_loose)


def read_ratings(trials: pd.DataFrame, scale: RatingScale, is_wide: bool) -> pd.Series:
    """Return each trial's rating as a number. NaN is no answer, and infinity an unreadable one.

    `is_wide` says that the ratings come from a survey with a column for each item.
    """
    cell_codes, cells = pd.factorize(trials["rating"])
    parsed = pd.DataFrame(
        [_parse_rating(cell, scale) for cell in cells], columns=list(_ParsedRating._fields)
    )
    has_labels = (parsed["label"] != "").any()
    is_none_explained = "none" in scale.missing_codes or "none" in scale.point_by_label
    if (is_wide or has_labels) and not is_none_explained:
        # Only to PsychoPy is None no answer. In a survey it is one.
        parsed.loc[cells.str.lower() == "none", "value"] = np.inf
    parsed = parsed.iloc[cell_codes].set_axis(trials.index)
    values = parsed["value"]
    if not has_labels:
        return values
    # "1 dag" and "1 week" are not one point of a scale.
    attributes = trials.get("attribute", pd.Series("", trials.index))
    labels = parsed["label"].where(parsed["label"] != "")
    has_several_labels = labels.groupby([attributes, values], dropna=False).transform("nunique") > 1
    is_ambiguous = has_several_labels & parsed["is_loosely_labelled"] & np.isfinite(values)
    return values.mask(is_ambiguous, np.inf)


def _shorten(text: str) -> str:
    """Return the text, cut off with an ellipsis if it is longer than MAX_QUOTED_CHARACTERS."""
    return text if len(text) <= MAX_QUOTED_CHARACTERS else f"{text[:MAX_QUOTED_CHARACTERS]}…"


def describe_answers(trials: pd.DataFrame, role: str) -> str:
    """Return the commonest answers in a role as text for a message, each with its count and place.

    One answer reads as: "n/a" (3 times; data.csv, row 12). The place is where it first stands.
    """
    first_trials = trials.drop_duplicates(role).set_index(role)
    descriptions = []
    for text, count in trials[role].value_counts().head(8).items():
        place = f"{first_trials.at[text, 'file']}, row {first_trials.at[text, 'row']}"
        descriptions.append(f"{quoted(_shorten(text))} ({counted(count, 'time')}; {place})")
    return listing(descriptions)


def has_too_many_unreadable(n_unreadable: int, n_answers: int) -> bool:
    """Return whether more answers are unreadable than slips of the finger explain.

    That is over five, or more than one and over 5%. Leaving that many out could bias every score.
    """
    return n_unreadable > 5 or (n_unreadable > 1 and n_unreadable > 0.05 * n_answers)


def check_ratings(trials: pd.DataFrame, ratings: pd.Series, scale: RatingScale) -> None:
    """Refuse the ratings if many cannot be read, or if any lies outside the scale.

    If the scale's ends are not known, refuse values far from all others, which may be codes for no
    answer and must not be averaged in.
    """
    is_unreadable = np.isinf(ratings)
    if has_too_many_unreadable(int(is_unreadable.sum()), len(trials)):
        examples = describe_answers(trials[is_unreadable], "rating")
        raise OptsegError(
            f"{is_unreadable.sum():,} of the {len(trials):,} answers cannot be read as ratings: "
            f"{examples}. Give all the labels from the lowest to the highest, as in "
            f"{option('scale', 'never,sometimes,often')} (with ; between them if "
            f"they hold commas). Name those that mean no answer with {option('missing')}, and keep "
            f"only the rows that are answers with {option('where')}."
        )
    trials, ratings = trials[~is_unreadable], ratings[~is_unreadable]
    if scale.ends is not None:
        is_outside = ~ratings.between(*scale.ends)
        problem = f"outside the scale of {scale.ends[0]:g} to {scale.ends[1]:g}"
    else:
        by_attribute = ratings.groupby(trials.get("attribute", pd.Series("", trials.index)))
        is_outside = by_attribute.transform(_is_far_from_the_rest).astype(bool)
        problem = "far from all the others"
    if is_outside.any():
        codes = ",".join(f"{code:g}" for code in sorted(ratings[is_outside].unique())[:5])
        examples = describe_answers(trials[is_outside], "rating")
        raise OptsegError(
            f"Some ratings are {problem}: {examples}. If they mean no "
            f"answer, add {option('missing', codes)}. If they are ratings, give the scale's ends, "
            f"as in {option('scale', f'{ratings.min():g}..{ratings.max():g}')}."
        )


def _is_nine_a_missing_code(ratings: pd.Series, distinct_values: np.ndarray) -> bool:
    """Return whether 9 seems to mean no answer, because the other ratings end at 5, 6 or 7.

    On a scale up to 9, someone would have chosen 8. `distinct_values` are sorted.
    """
    if len(distinct_values) < 4 or distinct_values[-1] != 9:
        return False
    next_highest = distinct_values[-2]
    if next_highest not in (5, 6, 7):
        return False
    return bool((ratings == next_highest).sum() >= 20 and (ratings == 9).sum() >= 5)


def _is_far_from_the_rest(ratings: pd.Series) -> pd.Series:
    """Return whether each rating is an extreme value that a wide gap sets apart from the others.

    Up to three values at each end can be. A smaller gap suffices for usual codes such as 99.
    """
    values = np.unique(ratings)
    if _is_nine_a_missing_code(ratings, values):
        return ratings == 9
    # The largest sets of extreme values come first. The last pair, (0, 0), would set nothing apart.
    for n_low, n_high in sorted(product(range(4), repeat=2), key=sum, reverse=True)[:-1]:
        core = values[n_low : max(0, len(values) - n_high)]
        if len(core) < 2:
            continue
        extremes = np.setdiff1d(values, core)
        core_span = core[-1] - core[0]
        gap = np.maximum(core[0] - extremes, extremes - core[-1]).min()
        has_only_usual_codes = all(USUAL_MISSING_CODE.fullmatch(f"{value:g}") for value in extremes)
        min_gap_for_codes = max(0.9 * core_span, 4 if len(core) > 3 else 9)
        if has_only_usual_codes and gap >= min_gap_for_codes:
            return ratings.isin(extremes)
        if len(core) > len(extremes) + 1 and gap > 1.5 * max(core_span, 6):
            return ratings.isin(extremes)
    return ratings.isin([])
