"""Associations, and the folder that holds them."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import pandas as pd

from optseg.analysis.associations.columns import COLUMNS
from optseg.analysis.associations.validate import BEST_LAYER, KEYS
from optseg.analysis.responses.trials import MADE_UP
from optseg.core.errors import counted, listing
from optseg.files.codebook import Column
from optseg.files.result import Result

ALPHA = 0.05
_TABLES = ("regression", "correlations", "weights", "held_out", "items", "grid", "predictions")


def headline_of(rows: pd.DataFrame) -> pd.DataFrame:
    """The regression without single layers: the best of those would flatter a model."""
    is_best = rows["layer"] == BEST_LAYER
    kept = rows[is_best | ~rows["model"].isin(rows["model"][is_best])]
    return kept.sort_values(["attribute", "item_type"], kind="stable")


def two_places(value: float) -> str:
    return f"{round(value, 2) + 0:.2f}"  # adding 0 turns -0.0 into 0.0


@dataclass(repr=False, eq=False)
class Associations(Result):
    """How well spelling, sounds and embeddings predict scores.

    Attributes
    ----------
    regression : DataFrame
        A row for each `attribute`, `item_type`, `model`, `layer` and `regressor`: `r` with its
        interval from `low` to `high`, `p`, `p_uncorrected`, `r2`, `mse`, `n` and `families`.
    headline : DataFrame
        The same without single layers, the best of which would flatter a model.
    correlations : DataFrame
        With vectors: the `r` of the scores with the items' nearness to the poles, for each `layer`.
    weights : DataFrame
        The strongest n-grams and sound features: each `feature`, its `weight`, `r` and `p`.
    held_out : DataFrame
        Each item's `score`, and what was `predicted` by models that never saw its `family`.
    items : DataFrame
        Each `item` with its `item_type`, `family`, `ipa`, `ipa_source` and controls.
    grid : DataFrame
        With vectors: each network that was tried, its `inner_mse`, and whether it was `chosen`.
    predictions : DataFrame or None
        For each new `item`: the `predicted` score, and its model's `cv_rmse` and `cv_r2`.

    Examples
    --------
    >>> import pandas as pd
    >>> items = [a + v + b for a in "bdgptk" for v in "aiu" for b in "ms"]
    >>> norms = pd.DataFrame({"item": items, "size": range(36)})
    >>> optseg.associate(norms, predict=["bam"]).predictions["item"].tolist()
    ['bam']
    """

    kind = "associations"
    tables: ClassVar = {name: f"{name}.csv" for name in _TABLES}
    columns: ClassVar = COLUMNS
    plural = "figures"

    regression: pd.DataFrame
    correlations: pd.DataFrame
    weights: pd.DataFrame
    held_out: pd.DataFrame
    items: pd.DataFrame
    grid: pd.DataFrame
    predictions: pd.DataFrame | None
    controls: list[str]
    mode: str
    control_columns: dict[str, Column | None]  # None for one of the input's own

    def describe(self, file: str, column: str) -> Column | None:
        control = self.control_columns.get(column) if file == "items.csv" else None
        return control or super().describe(file, column)

    @cached_property
    def warnings(self) -> list[str]:
        return [f"These scores are from {self.mode} responses. Do not report them as findings."] * (
            self.mode in MADE_UP
        )

    @property
    def headline(self) -> pd.DataFrame:
        return headline_of(self.regression)

    @property
    def relatives(self) -> list[list[str]]:
        """The families of more than one item, the largest first."""
        shared = self.items[self.items["family"].duplicated(keep=False)]
        return sorted(shared.groupby("family")["item"].agg(list), key=len, reverse=True)

    @property
    def facts(self) -> list[str]:
        """What a reader must know to judge the table."""
        found, guessed = [], int((self.items["ipa_source"] == "guessed").sum())
        if relatives := self.relatives:
            found.append(
                f"The {len(self.items):,} items form {self.items['family'].nunique():,} families, "
                f"each kept in one fold. The largest is {listing(relatives[0], 6)}."
            )
        if self.controls:
            found.append(f"All figures are for what is left beyond: {listing(self.controls)}.")
        if guessed:
            found.append(
                f"The sounds of {counted(guessed, 'item')} were guessed from spelling, in the "
                f'language "{self.reader.spec.language}". Check them in items.csv, or give a '
                "column named ipa."
            )
        return found

    def _carriers(self) -> list[str]:
        """For each model that predicts, its strongest features that are findings on their own."""
        lines = []
        for (attribute, kind, model), own in self.weights[self.weights["p"] < ALPHA].groupby(KEYS):
            named = (f"{row.feature} ({row.weight:+.3g})" for row in own.head(4).itertuples())
            lines.append(f"  {attribute} ({kind}), {model}: {', '.join(named)}")
        return [
            "",
            "The strongest features with p < .05, and their weights (# is a word's edge):",
            *lines[:20],
        ] * bool(lines)

    def summary(self) -> str:
        rows = self.headline
        shown = rows[[*KEYS, *["regressor"] * (rows["regressor"].nunique() > 1), "n"]].assign(
            **{name: rows[name].map(two_places) for name in ("r", "low", "high", "r2")},
            p=rows["p"].map("{:.3f}".format),
        )
        return "\n".join(
            [
                shown.to_string(index=False, max_rows=60),
                "Predictions of held-out items. low to high is the 95% interval of r.",
                f"p is from permutations, corrected over {counted(len(self.regression), 'row')}. "
                f"Seed {self.seed}.",
                *self._carriers(),
                "",
                *self.facts,
            ]
        )

    def report(self) -> str:
        from optseg.analysis.associations.report import report_page

        return report_page(self)
