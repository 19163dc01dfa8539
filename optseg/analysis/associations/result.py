"""Associations, and the folder that holds them."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import pandas as pd

from optseg.analysis.associations.columns import COLUMNS
from optseg.analysis.associations.fitting.inference import N_PERMUTATIONS
from optseg.analysis.associations.methods import MethodsFacts
from optseg.analysis.associations.report import ReportFacts, report_page
from optseg.analysis.associations.tables import (
    ALPHA,
    KEY_COLUMNS,
    format_two_decimals,
    headline_rows,
)
from optseg.analysis.responses.trials import NON_REAL_MODES
from optseg.core.errors import counted, listing
from optseg.files.codebook import ColumnDescription
from optseg.files.result import Result

_TABLES = ("regression", "correlations", "weights", "held_out", "items", "grid", "predictions")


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
    plural_noun = "figures"

    regression: pd.DataFrame
    correlations: pd.DataFrame
    weights: pd.DataFrame
    held_out: pd.DataFrame
    items: pd.DataFrame
    grid: pd.DataFrame
    predictions: pd.DataFrame | None
    controls: list[str]
    mode: str  # "real", "pilot" or "simulated"; "" if the scores do not say
    control_columns: dict[str, ColumnDescription | None]  # None for a column of the input

    def describe_column(self, file: str, column: str) -> ColumnDescription | None:
        """Return a column's entry for the codebook, including those of controls in items.csv."""
        control = self.control_columns.get(column) if file == "items.csv" else None
        return control or super().describe_column(file, column)

    @cached_property
    def warnings(self) -> list[str]:
        """Return a warning if the scores are not from real responses."""
        if self.mode in NON_REAL_MODES:
            return [f"These scores are from {self.mode} responses. Do not report them as findings."]
        return []

    @property
    def headline(self) -> pd.DataFrame:
        """Return the regression without the single layers of models that have several."""
        return headline_rows(self.regression)

    @property
    def relatives(self) -> list[list[str]]:
        """Return the items of each family that has more than one, the largest family first."""
        related = self.items[self.items["family"].duplicated(keep=False)]
        return sorted(related.groupby("family")["item"].agg(list), key=len, reverse=True)

    def _caveats(self) -> list[str]:
        """Return sentences that a reader needs: on the families, controls and guessed sounds."""
        caveats = []
        if relatives := self.relatives:
            caveats.append(
                f"The {len(self.items):,} items form {self.items['family'].nunique():,} families, "
                f"each kept in one fold. The largest is {listing(relatives[0], 6)}."
            )
        if self.controls:
            caveats.append(f"All figures are for what is left beyond: {listing(self.controls)}.")
        if n_guessed := int((self.items["ipa_source"] == "guessed").sum()):
            caveats.append(
                f"The sounds of {counted(n_guessed, 'item')} were guessed from spelling, in the "
                f'language "{self.reader.spec.language}". Check them in items.csv, or give a '
                "column named ipa."
            )
        return caveats

    def _significant_feature_lines(self) -> list[str]:
        """Return the summary's lines on each model's strongest features with p < .05, if any."""
        significant = self.weights[self.weights["p"] < ALPHA]
        lines = []
        for (attribute, kind, model), rows in significant.groupby(KEY_COLUMNS):
            features = (f"{row.feature} ({row.weight:+.3g})" for row in rows.head(4).itertuples())
            lines.append(f"  {attribute} ({kind}), {model}: {', '.join(features)}")
        if not lines:
            return []
        heading = "The strongest features with p < .05, and their weights (# is a word's edge):"
        return ["", heading, *lines[:20]]

    def make_summary(self) -> str:
        """Return the text for the terminal: the headline, the strongest features and caveats."""
        rows = self.headline
        label_columns = list(KEY_COLUMNS)
        if rows["regressor"].nunique() > 1:
            label_columns.append("regressor")
        figures = {name: rows[name].map(format_two_decimals) for name in ("r", "low", "high", "r2")}
        table = rows[[*label_columns, "n"]].assign(**figures, p=rows["p"].map("{:.3f}".format))
        return "\n".join(
            [
                table.to_string(index=False, max_rows=60),
                "Predictions of held-out items. low to high is the 95% interval of r.",
                f"p is from permutations, corrected over {counted(len(self.regression), 'row')}. "
                f"Seed {self.seed}.",
                *self._significant_feature_lines(),
                "",
                *self._caveats(),
            ]
        )

    def _methods_facts(self) -> MethodsFacts:
        """Return the record from which the methods paragraph is written."""
        return MethodsFacts(
            seed=self.seed,
            models=list(self.regression["model"].unique()),
            kinds=list(self.regression["item_type"].unique()),
            has_network=any(self.regression["regressor"] == "network"),
            n_items_by_ipa_source=self.items["ipa_source"].value_counts().to_dict(),
            controls=self.controls,
            fold_counts=sorted(set(self.held_out.groupby(KEY_COLUMNS)["fold"].max())),
            group_column=self.reader.spec.groups,
            n_items=len(self.items),
            n_families=self.items["family"].nunique(),
            n_permutations=N_PERMUTATIONS,
            n_tests=len(self.regression),
            warnings=self.warnings,
        )

    def make_report(self) -> str:
        """Return the HTML of report.html."""
        facts = ReportFacts(
            regression=self.regression,
            correlations=self.correlations,
            weights=self.weights,
            held_out=self.held_out,
            relatives=self.relatives,
            methods=self._methods_facts(),
            notes=self._caveats() + self.notes,
        )
        return report_page(facts)
