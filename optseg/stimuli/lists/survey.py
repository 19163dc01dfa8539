"""A look at a pool before lists are made: its features, its candidates and its confounds."""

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
from optseg.stimuli.lists.inputs import read_inputs
from optseg.stimuli.lists.make import candidates
from optseg.stimuli.lists.pool import Pool, are_categories
from optseg.stimuli.lists.result import comparison_of
from optseg.stimuli.lists.spec import ListsSpec
from optseg.stimuli.lists.unmatched import find_unmatched

# The options that decide which items and features there are.
SOURCE = (
    "items id language lexicon cross_language norms exclude sheet encoding pool background pair"
).split()
SOURCE += ["associations", "columns"]


@dataclass(frozen=True)
class About:
    name: str
    column: Column  # its meaning, unit and source
    needs: str = ""  # a download or a model, before it can be measured


class Survey:
    """Each item is measured once, however many designs are tried."""

    def __init__(self, options: Mapping[str, Any]) -> None:
        self.source = {name: options[name] for name in SOURCE if name in options}
        inputs = read_inputs(spec := self._spec({}))
        self.whole = candidates(spec, inputs)[0]
        self.inputs = replace(inputs, opened=self.whole.items)

    def _spec(self, design: Mapping[str, Any]) -> ListsSpec:
        """A design that is not finished yet has candidates too."""
        unsettled: dict[str, Any] = {} if design.get("span") else {"method": "random"}
        unsettled |= {} if "items" in self.source else {"size": 1}
        return ListsSpec.of({**unsettled, **design, **self.source})

    def features(self) -> list[About]:
        """The user's own columns, and then the built-in features that suit the items."""
        items, found = self.whole.items, []
        columns = [name for table in items.tables for name in table.columns if name != items.id]
        kinds = {items.kind, *["picture"] * bool(items.pictures)}
        suited = [
            name
            for name, feature in items.catalogue.items()
            if feature.kind in kinds
            or (items.kind == "sentence" and name in ("letters", "syllables"))
        ]
        for name in dict.fromkeys([*columns, *map(items.resolve, suited)]):
            feature, needs = items.built_in(name), ""
            if feature and feature.download and not resources.present(feature.download):
                needs = "a download"
            needs = "a model" if feature and feature.model else needs
            found.append(About(name, describe_feature(items, name) or Column(""), needs))
        return found

    def values(self, name: str) -> pd.Series:
        return self.whole.values(name)

    def usable_values(self, name: str) -> pd.Series | None:
        """None if these items have no such feature."""
        try:
            name = self.whole.items.resolve(name)
            return self.values(name) if self.values(name).count() else None
        except OptsegError:
            return None

    def is_usable(self, name: str) -> bool:
        """Texts that nearly all differ can be neither matched nor contrasted."""
        values = self.values(name).dropna()
        return len(values) > 0 and (values.dtype == float or are_categories(values))

    def factor(self, rule: str, is_contrast: bool) -> Factor:
        name = self.whole.items.resolve(feature_of(rule, "the design"))
        parse = parse_contrast if is_contrast else parse_limit
        return parse(rule, name, self.whole.items.values(name))

    def pool(self, design: Mapping[str, Any]) -> Pool:
        """The very candidates that `make_lists` would choose from."""
        return candidates(self._spec(design), self.inputs)[0]

    def confounds(self, design: Mapping[str, Any]) -> dict[str, float]:
        """The large gaps between the conditions' candidates, in SDs. Categories have NaN."""
        pool, spec = self.pool(design), self._spec(design)
        if not pool.factors or not all(counts_of(pool).values()):
            return {}
        everyone = comparison_of(pool, spec.but(n_lists=1), np.zeros(len(pool.rows), np.int64))
        if (found := find_unmatched(pool, everyone, None)) is None:
            return {}
        gaps = found.large["mean_gap"].where(found.large["category"] == "", np.nan)
        return gaps.groupby(found.large["feature"], sort=False).max().to_dict()


def counts_of(pool: Pool) -> dict[str, int]:
    """By condition. Without a contrast, its one name is empty."""
    counts = np.bincount(pool.conditions(), minlength=len(pool.condition_names))
    return dict(zip(pool.condition_names, counts.tolist(), strict=True))
