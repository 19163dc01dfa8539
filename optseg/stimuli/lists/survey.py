"""A look at a pool before lists are made: its features, its candidates and its confounds.

A `design` is a mapping of the options of `make_lists`, which need not be complete yet.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from optseg.core.errors import OptsegError
from optseg.features.described import describe_feature
from optseg.files import resources
from optseg.files.codebook import Column
from optseg.files.tables.levels import Factor, feature_of, parse_contrast, parse_limit
from optseg.stimuli.lists.candidates.checks import are_categories
from optseg.stimuli.lists.inputs import read_inputs
from optseg.stimuli.lists.make import candidates
from optseg.stimuli.lists.pool import Pool
from optseg.stimuli.lists.quality.comparison import build_comparison
from optseg.stimuli.lists.spec import ListsSpec
from optseg.stimuli.lists.unmatched import find_unmatched_gaps

# The options that decide which items and features there are.
SOURCE = """items id language lexicon cross_language norms exclude sheet encoding pool
    background pair associations columns""".split()


@dataclass(frozen=True)
class About:
    """A feature that the items can be matched on."""

    name: str
    column: Column  # its meaning, unit and source
    needs: str = ""  # "a download" or "a model", if it cannot be measured without one


class Survey:
    """One pool, on which any number of designs can be tried. Each item is measured only once."""

    def __init__(self, options: Mapping[str, Any]) -> None:
        """Read the items and norms that the options name. Options of the design are ignored."""
        self._pool_options = {name: options[name] for name in SOURCE if name in options}
        spec = self._spec_of({})
        inputs = read_inputs(spec)
        self.whole = candidates(spec, inputs)[0]  # before any design has narrowed it
        self._inputs = replace(inputs, measured_items=self.whole.items)

    def _spec_of(self, design: Mapping[str, Any]) -> ListsSpec:
        """Return a valid spec for a design that may still lack a size, or features to match."""
        placeholders: dict[str, Any] = {}
        if not design.get("span"):
            placeholders["method"] = "random"
        if "items" not in self._pool_options:
            placeholders["size"] = 1
        return ListsSpec.of({**placeholders, **design, **self._pool_options})

    def features(self) -> list[About]:
        """Describe the user's columns, and then the built-in features that suit the items."""
        items = self.whole.items
        columns = [name for table in items.tables for name in table.columns if name != items.id]
        kinds = {items.kind, "picture"} if items.pictures else {items.kind}
        word_features_that_suit = ("letters", "syllables") if items.kind == "sentence" else ()
        built_in = [
            items.resolve(name)
            for name, feature in items.catalogue.items()
            if feature.kind in kinds or name in word_features_that_suit
        ]
        return [
            About(name, describe_feature(items, name) or Column(""), self._prerequisite(name))
            for name in dict.fromkeys([*columns, *built_in])
        ]

    def _prerequisite(self, name: str) -> str:
        """Return what a feature needs before it can be measured: "a model", "a download" or ""."""
        feature = self.whole.items.built_in(name)
        if feature and feature.model:
            return "a model"
        if feature and feature.download and not resources.present(feature.download):
            return "a download"
        return ""

    def values(self, name: str) -> pd.Series:
        """Return a feature's values for the whole pool, before any design has narrowed it."""
        return self.whole.values(name)

    def usable_values(self, name: str) -> pd.Series | None:
        """Return a feature's values, or None if there is no such feature or no value of it."""
        try:
            values = self.values(self.whole.items.resolve(name))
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
        name = self.whole.items.resolve(feature_of(rule, "the design"))
        parse = parse_contrast if is_contrast else parse_limit
        return parse(rule, name, self.whole.items.values(name))

    def pool(self, design: Mapping[str, Any]) -> Pool:
        """Return the very candidates that `make_lists` would choose from under a design."""
        return candidates(self._spec_of(design), self._inputs)[0]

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


def counts_of(pool: Pool) -> dict[str, int]:
    """Return the number of candidates by condition. Without a contrast, the one name is ""."""
    return dict(zip(pool.condition_names, pool.condition_sizes().tolist(), strict=True))
