"""The list builder's draft, and the options of `make_lists` that it stands for."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from optseg.core.arguments import join_commas
from optseg.files.tables.levels import Factor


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


def options_of(rules: list[Rule], match: dict[str, float]) -> dict[str, Any]:
    where, contrast = (
        [r.text for r in rules if r.text and r.is_contrast == own] for own in (False, True)
    )
    return {"where": where, "contrast": contrast, "match": dict(match)}
