"""Associations, and the folder that holds them."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from optseg.analysis.associations.validate import BEST_LAYER, KEYS
from optseg.analysis.scores.trials import MADE_UP
from optseg.core.arguments import PathLike
from optseg.core.errors import counted, listing, remarks
from optseg.files.folders import result_folder
from optseg.files.tables import write_table

ALPHA = 0.05
_TABLES = ("correlations", "regression", "weights", "held_out", "items", "grid", "predictions")


def headline_of(rows: pd.DataFrame) -> pd.DataFrame:
    """The regression without single layers: the best of those would flatter a model."""
    is_best = rows["layer"] == BEST_LAYER
    kept = rows[is_best | ~rows["model"].isin(rows["model"][is_best])]
    return kept.sort_values(["attribute", "item_type"], kind="stable")


def two_places(value: float) -> str:
    return f"{round(value, 2) + 0:.2f}"  # adding 0 turns -0.0 into 0.0


@dataclass(repr=False)
class Associations:
    correlations: pd.DataFrame
    regression: pd.DataFrame
    weights: pd.DataFrame  # the strongest n-grams and sound features
    held_out: pd.DataFrame  # each item's prediction, by models that never saw its family
    items: pd.DataFrame  # each item's kind, family, sounds and controls
    grid: pd.DataFrame
    predictions: pd.DataFrame | None
    controls: list[str]
    groups: str | None
    language: str
    mode: str
    seed: int
    notes: list[str]
    files: list[Path]  # all that was read

    @property
    def warnings(self) -> list[str]:
        return [f"These scores are from {self.mode} responses, and no finding."] * (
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
                f'language "{self.language}". Check them in items.csv, or give a column named ipa.'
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

    def __repr__(self) -> str:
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
                *remarks(self.notes, self.warnings),
            ]
        )

    def save(self, folder: PathLike, *, overwrite: bool = False) -> Path:
        from optseg.analysis.associations.report import report_page

        with result_folder(folder, overwrite, "associations", self.files) as new:
            for name in _TABLES:
                if (table := getattr(self, name)) is not None:
                    write_table(table, new / f"{name}.csv")
            (new / "report.html").write_bytes(report_page(self).encode())
        return Path(folder).expanduser()
