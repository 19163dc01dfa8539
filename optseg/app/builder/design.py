"""The list builder's draft, and the options of `make_lists` that it stands for."""

from dataclasses import dataclass, field
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from optseg.app import project
from optseg.app.builder.inherited_items import InheritedItems
from optseg.app.marks import files_and_items
from optseg.app.show_code import recipe_values
from optseg.core.arguments import join_commas, read_number
from optseg.core.errors import OptsegError
from optseg.core.numbers import cell_text
from optseg.files.recipe import find_recipe
from optseg.files.tables.columns.levels import Factor

DEFAULT_SIZE = 40


def range_end_text(end: float | None) -> str:
    """Return the end of a range as it is typed. An open end, which is None, is empty."""
    return "" if end is None else cell_text(float(end))


@dataclass
class Rule:
    """A filter or a contrast on one feature, with ranges for numbers, or else categories.

    A range is {name, low, high}, where None is an open end. While what is typed for an end is not
    a number, the range also has that text, as "typed_low" or "typed_high".
    """

    feature: str
    is_contrast: bool
    ranges: list[dict[str, Any]] = field(default_factory=list)
    categories: list[str] = field(default_factory=list)

    @property
    def option_text(self) -> str:
        """Return the rule as `where` or `contrast` takes it, such as "letters=5..8".

        The text is empty while the rule leaves every item in.
        """
        range_texts = [self._range_text(limits) for limits in self.ranges]
        levels = self.categories or [text for text in range_texts if text != ".."]
        return f"{self.feature}={join_commas(levels)}" if levels else ""

    def _range_text(self, limits: dict[str, Any]) -> str:
        """Write a range as "5..8", or for a named level of a contrast as "short:5..8"."""
        text = f"{range_end_text(limits['low'])}..{range_end_text(limits['high'])}"
        if self.is_contrast and limits["name"]:
            return f"{limits['name']}:{text}"
        return text

    def _parse_end(self, text: str) -> float | None:
        """Return the number that is typed for an end, or None if nothing is. Refuse other text."""
        return read_number(text, f"this range of {self.feature}") if text.strip() else None

    def set_end_from_text(self, index: int, side: str, text: str) -> None:
        """Set a range's "low" or "high" end. A text that is no number is kept until corrected."""
        self.ranges[index].pop(f"typed_{side}", None)
        try:
            self.ranges[index][side] = self._parse_end(text)
        except OptsegError:
            self.ranges[index][f"typed_{side}"] = text

    @property
    def typing_error(self) -> str:
        """Return what is wrong with the first typed end that is no number, or "" if all are."""
        try:
            for limits, side in product(self.ranges, ("low", "high")):
                self._parse_end(limits.get(f"typed_{side}", ""))
        except OptsegError as error:
            return str(error)
        return ""

    def is_named_in(self, message: str) -> bool:
        """Return whether an error message quotes this rule, or names its feature in brackets."""
        text = self.option_text
        return bool(text) and (text in message or f"({self.feature} " in message)


def default_rule(feature: str, values: pd.Series, is_contrast: bool, step: float) -> Rule:
    """Return the rule that a new filter or contrast on a feature starts as.

    A contrast sets the lowest against the highest third, rounded to `step`, or takes the two
    commonest categories. A filter is an open range, or the commonest category.
    """
    if values.dtype != float:
        commonest = values.value_counts().index[: 2 if is_contrast else 1]
        return Rule(feature, is_contrast, categories=list(commonest))
    if not is_contrast:
        return Rule(feature, is_contrast, [{"name": "", "low": None, "high": None}])
    lower_cut, upper_cut = (
        without_float_noise(round(tertile / step) * step)
        for tertile in values.quantile([1 / 3, 2 / 3])
    )
    if lower_cut == upper_cut:  # the two levels must not share a value
        if upper_cut >= values.max():
            lower_cut -= step
        else:
            upper_cut += step
    ranges: list[dict[str, Any]] = [
        {"name": "low", "low": None, "high": lower_cut},
        {"name": "high", "low": upper_cut, "high": None},
    ]
    return Rule(feature, is_contrast, ranges)


def without_float_noise(value: float) -> float:
    """Round to ten significant digits, so that 0.30000000000000004 becomes 0.3."""
    return float(f"{value:.10g}")


def rule_from_factor(factor: Factor, is_contrast: bool) -> Rule:
    """Turn a parsed `where` or `contrast` of an earlier version into a rule that can be edited."""
    rule = Rule(factor.feature, is_contrast)
    for level in factor.levels:
        if factor.is_numeric:
            rule.ranges.append(
                {
                    "name": level.name if is_contrast else "",
                    "low": level.low if np.isfinite(level.low) else None,
                    "high": level.high if np.isfinite(level.high) else None,
                }
            )
        elif level.name in level.categories:
            rule.categories.append("+".join(level.categories))
        else:
            rule.categories.append(f"{level.name}:{'+'.join(level.categories)}")
    return rule


@dataclass
class ListDesign:
    """All that the builder holds besides its plain fields."""

    rules: list[Rule] = field(default_factory=list)
    match: dict[str, float] = field(default_factory=dict)  # the features, with their weights
    shown_feature: str = ""
    inherited: InheritedItems = field(default_factory=InheritedItems)
    # An earlier version's `where` and `contrast`, until the items are there to make rules of them.
    unparsed_rules: dict[str, list[str]] = field(default_factory=dict)

    @property
    def options(self) -> dict[str, Any]:
        """Return the options `match`, `where` and `contrast` of `make_lists`."""
        options: dict[str, Any] = {"match": dict(self.match)}
        for name, is_contrast in {"where": False, "contrast": True}.items():
            texts = [rule.option_text for rule in self.rules if rule.is_contrast == is_contrast]
            options[name] = [text for text in texts if text] + self.unparsed_rules.get(name, [])
        return options


def new_draft(source: str, earlier_lists: str) -> dict[str, Any]:
    """Return the builder's first draft: the fields' values, and a ListDesign under "design".

    It has the design of the folder `earlier_lists`, or else no design and the items in `source`.
    With neither, it starts from the built-in English words.
    """
    if earlier_lists:
        return _draft_from_lists(earlier_lists)
    if source:
        return {"design": ListDesign(), "items": source}
    return {"design": ListDesign(), "language": "en", "size": DEFAULT_SIZE}


def _draft_from_lists(folder: str) -> dict[str, Any]:
    """Return a draft with the options of saved lists. Refuse a folder without their recipe."""
    recipe = find_recipe(project.path_of(folder))
    if recipe is None or recipe.step != "make_lists":
        raise OptsegError(
            f"{folder} has no recipe.toml of lists, so its design is not known. Put that file "
            "back, or build new lists from the project's page."
        )
    values = recipe_values(folder, recipe)
    design = ListDesign(
        match=values.pop("match", {}),
        inherited=InheritedItems.from_folder(folder),
        unparsed_rules={name: values.pop(name, []) for name in ("where", "contrast")},
    )
    values |= {name: files_and_items(folder, name).files for name in ("keep", "exclude")}
    if pictures_folder := values.pop("pictures", None):
        # The copy of the table does not lie beside its pictures.
        original_table = f"{pictures_folder}/{values['items'].rpartition('/')[2]}"
        if project.path_of(original_table).is_file():
            values["items"] = original_table
        elif original_table.endswith("/pictures.csv"):
            values["items"] = pictures_folder
    for name, value in values.items():
        if isinstance(value, dict):  # which a field shows as it would be typed
            values[name] = [f"{key}={cell_text(entry)}" for key, entry in value.items()]
    return values | {"design": design}
