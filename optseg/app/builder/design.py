"""The list builder's draft, and the options of `make_lists` that it stands for."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from optseg.app import project
from optseg.app.again import values_of
from optseg.app.widgets.frame import drafts
from optseg.core.arguments import join_commas
from optseg.files.recipe import recipe_in
from optseg.files.tables.levels import Factor

USUAL_SIZE = 40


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
            ends = ("" if own[end] is None else f"{own[end]:.10g}" for end in ("low", "high"))
            return f"{own['name']}:" * bool(own["name"] and self.is_contrast) + "..".join(ends)

        parts = self.categories or [own for own in map(span, self.ranges) if own != ".."]
        return f"{self.feature}={join_commas(parts)}" if parts else ""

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
    carried: dict[str, list[str]] = field(default_factory=dict)  # an earlier version's marks

    @property
    def options(self) -> dict[str, Any]:
        texts = [(rule.text, rule.is_contrast) for rule in self.rules if rule.text]
        return {
            "where": [text for text, is_contrast in texts if not is_contrast],
            "contrast": [text for text, is_contrast in texts if is_contrast],
            "match": dict(self.match),
        }


def first_draft(source: str, like: str) -> dict[str, Any]:
    """For the items in `source`, or with the design of the lists in `like`."""
    if not like or (recipe := recipe_in(project.path_of(like))) is None:
        usual = {"items": source} if source else {"language": "en", "size": USUAL_SIZE}
        return {"design": Design(), **usual}
    values, marks = values_of(like, recipe), drafts.get(f"marks {project.family_of(like)}", {})
    pinned, struck = ([id for id in marks if marks[id] == own] for own in ("pinned", "struck"))
    design = Design(match=values.pop("match", {}))
    design.carried = {"rejected": list(dict.fromkeys(values.pop("rejected", []) + struck))}
    design.carried |= {"keep": pinned} if pinned else {}
    if (pictures := values.pop("pictures", None)) and values["items"].endswith("/pictures.csv"):
        values["items"] = pictures
    values["tolerance"] = [f"{name}={own:g}" for name, own in values.get("tolerance", {}).items()]
    return values | {"design": design, "out": project.next_version(like)}
