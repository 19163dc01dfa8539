"""A look at a pool before lists are made: its features, its candidates and its confounds.

A `design` is a mapping of the options of `make_lists`, which need not be complete yet.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from optseg.core.errors import OptsegError
from optseg.features.descriptions import describe_feature
from optseg.files import resources
from optseg.files.codebook import ColumnDescription
from optseg.files.tables.columns.levels import Factor, parse_contrast, parse_limit, rule_feature
from optseg.stimuli.lists.candidates.checks import are_categories
from optseg.stimuli.lists.candidates.inputs import read_inputs
from optseg.stimuli.lists.candidates.pool import Pool
from optseg.stimuli.lists.make import find_candidates
from optseg.stimuli.lists.quality.comparison import build_comparison
from optseg.stimuli.lists.quality.unmatched import find_unmatched_gaps
from optseg.stimuli.lists.spec import ListsSpec

# The options that decide which items and features there are.
POOL_OPTIONS = """items id language lexicon cross_language norms exclude sheet encoding pool
    background pair associations columns""".split()


@dataclass(frozen=True)
class AvailableFeature:
    """A feature that the items can be matched on."""

    name: str
    column: ColumnDescription  # its meaning, unit and source
    needs: str = ""  # "a download" or "a model", if it cannot be measured without one


class PoolPreview:
    """One pool, on which any number of designs can be tried. Each item is measured only once."""

    def __init__(self, options: Mapping[str, Any]) -> None:
        """Read the items and norms that the options name. Options of the design are ignored."""
        self._pool_options = {name: options[name] for name in POOL_OPTIONS if name in options}
        spec = self._spec_of({})
        inputs = read_inputs(spec)
        self.whole_pool = find_candidates(spec, inputs)[0]  # before any design has narrowed it
        self._inputs = replace(inputs, measured_items=self.whole_pool.items)

    def _spec_of(self, design: Mapping[str, Any]) -> ListsSpec:
        """Return a valid spec for a design that may still lack a size, or features to match."""
        placeholders: dict[str, Any] = {}
        if not design.get("span"):
            placeholders["method"] = "random"
        if "items" not in self._pool_options:
            placeholders["size"] = 1
        return ListsSpec.from_values({**placeholders, **design, **self._pool_options})

    def features(self) -> list[AvailableFeature]:
        """Describe the user's columns, and then the built-in features that suit the items."""
        items = self.whole_pool.items
        columns = [name for table in items.tables for name in table.columns if name != items.id]
        kinds = {items.kind, "picture"} if items.pictures else {items.kind}
        word_features_that_suit = ("letters", "syllables") if items.kind == "sentence" else ()
        built_in = [
            items.resolve(name)
            for name, feature in items.catalogue.items()
            if feature.kind in kinds or name in word_features_that_suit
        ]
        return [
            AvailableFeature(
                name,
                describe_feature(items, name) or ColumnDescription(""),
                self._prerequisite(name),
            )
            for name in dict.fromkeys([*columns, *built_in])
        ]

    def _prerequisite(self, name: str) -> str:
        """Return what a feature needs before it can be measured: "a model", "a download" or ""."""
        feature = self.whole_pool.items.built_in_feature(name)
        if feature and feature.model:
            return "a model"
        if feature and feature.download and not resources.downloaded_file(feature.download):
            return "a download"
        return ""

    def values(self, name: str) -> pd.Series:
        """Return a feature's values for the whole pool, before any design has narrowed it."""
        return self.whole_pool.values(name)

    def usable_values(self, name: str) -> pd.Series | None:
        """Return a feature's values, or None if there is no such feature or no value of it."""
        try:
            values = self.values(self.whole_pool.items.resolve(name))
        except OptsegError:
            return None
        return values if values.count() else None

    def is_usable(self, name: str) -> bool:
        """Return whether a feature has numbers or categories, and so can be matched or contrasted.

        Texts that nearly all differ are neither.
        """
        values = self.values(name).dropna()
        return len(values) > 0 and (values.dtype == float or are_categories(values))

    def factor(self, rule: str, is_contrast: bool) -> Factor:
        """Parse a limit or a contrast, such as "frequency=3..5", against all items' values."""
        name = self.whole_pool.items.resolve(rule_feature(rule, "the design"))
        parse = parse_contrast if is_contrast else parse_limit
        return parse(rule, name, self.whole_pool.items.values(name))

    def pool(self, design: Mapping[str, Any]) -> Pool:
        """Return the very candidates that `make_lists` would choose from under a design."""
        return find_candidates(self._spec_of(design), self._inputs)[0]

    def confounds(self, design: Mapping[str, Any]) -> dict[str, float]:
        """Return the unmatched features in which the conditions' candidates differ much.

        Each has its gap in SDs, or NaN if it has categories.
        """
        pool = self.pool(design)
        if not pool.factors or not pool.condition_sizes().all():
            return {}
        all_candidates = build_comparison(pool, 1, np.zeros(len(pool.rows), np.int64))
        unmatched = find_unmatched_gaps(pool, all_candidates, None)
        if unmatched is None:
            return {}
        table = unmatched.large_gaps
        gaps = table["mean_gap"].where(table["category"] == "", np.nan)
        return gaps.groupby(table["feature"], sort=False).max().to_dict()


def candidates_per_condition(pool: Pool) -> dict[str, int]:
    """Return the number of candidates by condition. Without a contrast, the one name is ""."""
    return dict(zip(pool.condition_names, pool.condition_sizes().tolist(), strict=True))
