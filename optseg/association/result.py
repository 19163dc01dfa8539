"""Associations, and the folder that holds them."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from optseg.association.validate import BEST_LAYER
from optseg.errors import remarks
from optseg.output import PathLike, result_folder
from optseg.scoring.trials import MADE_UP
from optseg.tables import write_table


def headline_of(rows: pd.DataFrame) -> pd.DataFrame:
    """The regression without single layers: the best of those would flatter a model."""
    is_best = rows["layer"] == BEST_LAYER
    kept = rows[is_best | ~rows["model"].isin(rows["model"][is_best])]
    return kept.sort_values(["attribute", "item_type"], kind="stable")


@dataclass(repr=False)
class Associations:
    correlations: pd.DataFrame
    regression: pd.DataFrame
    grid: pd.DataFrame
    predictions: pd.DataFrame | None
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

    def __repr__(self) -> str:
        table = self.headline.drop(columns="mse").round(2).to_string(index=False, max_rows=60)
        ending = remarks(self.notes, self.warnings)
        return "\n".join([table, f"Held-out items of 10 folds. Seed {self.seed}.", "", *ending])

    def save(self, folder: PathLike, *, overwrite: bool = False) -> Path:
        from optseg.association.report import report_page

        with result_folder(folder, overwrite, "associations", self.files) as new:
            for name in ("correlations", "regression", "grid", "predictions"):
                if (table := getattr(self, name)) is not None:
                    write_table(table, new / f"{name}.csv")
            (new / "report.html").write_bytes(report_page(self).encode())
        return Path(folder).expanduser()
