"""The list builder's draft, and the options of `make_lists` that it stands for."""

from dataclasses import dataclass, field
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from optseg.app import project
from optseg.app.again import values_of
from optseg.app.builder.carried import Carried
from optseg.app.marks import named_in
from optseg.core.arguments import join_commas, number
from optseg.core.errors import OptsegError
from optseg.core.numbers import as_text
from optseg.files.recipe import recipe_in
from optseg.files.tables.levels import Factor

USUAL_SIZE = 40


def end_text(end: float | None) -> str:
    """Return the end of a range as it is typed. An open end is empty."""
    return "" if end is None else as_text(float(end))


@dataclass
class Rule:
    """A filter or a contrast. A range is {name, low, high}, where None is an open end."""

    feature: str
    is_contrast: bool
    ranges: list[dict[str, Any]] = field(default_factory=list)
    categories: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        """Empty while it leaves everything in."""

        def span(own: dict[str, Any]) -> str:
            ends = (end_text(own[end]) for end in ("low", "high"))
            return f"{own['name']}:" * bool(own["name"] and self.is_contrast) + "..".join(ends)

        parts = self.categories or [own for own in map(span, self.ranges) if own != ".."]
        return f"{self.feature}={join_commas(parts)}" if parts else ""

    def _read_end(self, text: str) -> float | None:
        return number(text, f"this range of {self.feature}") if text.strip() else None

    def type_end(self, at: int, end: str, text: str) -> None:
        """Set the "low" or "high" end. A text that is no number is kept until it is corrected."""
        self.ranges[at].pop(f"typed_{end}", None)
        try:
            self.ranges[at][end] = self._read_end(text)
        except OptsegError:
            self.ranges[at][f"typed_{end}"] = text

    @property
    def typo(self) -> str:
        """Say what is wrong with the first end that is no number. Empty if there is none."""
        try:
            for limits, end in product(self.ranges, ("low", "high")):
                self._read_end(limits.get(f"typed_{end}", ""))
        except OptsegError as error:
            return str(error)
        return ""

    def is_named_in(self, message: str) -> bool:
        return bool(self.text) and (self.text in message or f"({self.feature} " in message)


def usual_rule(feature: str, values: pd.Series, is_contrast: bool, step: float) -> Rule:
    """A contrast starts as the lowest against the highest third, or the two commonest kinds."""
    if values.dtype != float:
        return Rule(
            feature, is_contrast, [], list(values.value_counts().index[: 2 if is_contrast else 1])
        )
    low, high = (
        float(f"{round(own / step) * step:.10g}") for own in values.quantile([1 / 3, 2 / 3])
    )
    if not is_contrast:
        return Rule(feature, False, [{"name": "", "low": None, "high": None}])
    if low == high:
        low, high = (low - step, high) if high >= values.max() else (low, high + step)
    ranges: list[dict[str, Any]] = [
        {"name": "low", "low": None, "high": low},
        {"name": "high", "low": high, "high": None},
    ]
    return Rule(feature, True, ranges)


def rule_from(factor: Factor, is_contrast: bool) -> Rule:
    if not factor.is_numeric:
        parts = (
            "".join([f"{own.name}:" * (own.name not in own.categories), "+".join(own.categories)])
            for own in factor.levels
        )
        return Rule(factor.feature, is_contrast, [], list(parts))
    ranges = [
        {"name": own.name * is_contrast}
        | {
            end: getattr(own, end) if np.isfinite(getattr(own, end)) else None
            for end in ("low", "high")
        }
        for own in factor.levels
    ]
    return Rule(factor.feature, is_contrast, ranges)


@dataclass
class Design:
    rules: list[Rule] = field(default_factory=list)
    match: dict[str, float] = field(default_factory=dict)  # with their weights
    looking: str = ""  # the feature that is being shown
    carried: Carried = field(default_factory=Carried)
    # An earlier version's `where` and `contrast`, until the items are there to make rules of them.
    unread: dict[str, list[str]] = field(default_factory=dict)

    @property
    def options(self) -> dict[str, Any]:
        options: dict[str, Any] = {"match": dict(self.match)}
        for name in ("where", "contrast"):
            rules = [rule for rule in self.rules if rule.is_contrast == (name == "contrast")]
            options[name] = [rule.text for rule in rules if rule.text] + self.unread.get(name, [])
        return options


def first_draft(source: str, like: str) -> dict[str, Any]:
    """For the items in `source`, or with the design of the lists in `like`."""
    if not like:
        usual = {"items": source} if source else {"language": "en", "size": USUAL_SIZE}
        return {"design": Design(), **usual}
    if (recipe := recipe_in(project.path_of(like))) is None or recipe.step != "make_lists":
        raise OptsegError(
            f"{like} has no recipe.toml of lists, so its design is not known. Put that file back, "
            "or build new lists from the project's page."
        )
    values = values_of(like, recipe)
    design = Design(match=values.pop("match", {}), carried=Carried.of(like))
    design.unread = {name: values.pop(name, []) for name in ("where", "contrast")}
    values |= {name: named_in(like, name).files for name in ("keep", "exclude")}
    if pictures := values.pop("pictures", None):
        # The copy of the table does not lie beside its pictures.
        table = f"{pictures}/{values['items'].rpartition('/')[2]}"
        if project.path_of(table).is_file():
            values["items"] = table
        elif table.endswith("/pictures.csv"):
            values["items"] = pictures
    for name, given in values.items():
        if isinstance(given, dict):  # which a field shows as it would be typed
            values[name] = [f"{key}={as_text(value)}" for key, value in given.items()]
    return values | {"design": design}
