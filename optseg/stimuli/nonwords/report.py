"""report.html for nonwords."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from optseg.core.errors import counted
from optseg.features.sources import SOURCES
from optseg.files.report.decimals import decimals_for
from optseg.files.report.page import render
from optseg.files.report.sortable import sortable_table
from optseg.stimuli.nonwords import paper
from optseg.stimuli.nonwords.balance import LIMIT, MATCHED, is_too_large

if TYPE_CHECKING:
    from optseg.stimuli.nonwords.result import Nonwords

MOST_CELLS_SHOWN = 12


def report_page(made: "Nonwords") -> str:
    table, balance = made.table, made.balance
    cells = list(balance["cell"].unique())
    shown = balance[balance["cell"].isin(cells[:MOST_CELLS_SHOWN])]
    first = [name for name in table if name not in made.features and name[:5] != "word_"]
    paired = [column for name in made.features for column in (name, f"word_{name}")]
    return render(
        "stimuli/nonwords/report.html",
        heading="Pseudohomophones" if "sounds_like" in table else "Nonwords",
        size=counted(len(table), "nonword"),
        seed=made.seed,
        warnings=made.warnings,
        notes=made.notes,
        cells=shown.drop_duplicates("cell")[["cell", "n"]].to_numpy().tolist(),
        n_cells=len(cells),
        rows=[(name, _figures(own, table)) for name, own in shown.groupby("feature", sort=False)],
        limit=LIMIT,
        histograms=[_histogram(table, name) for name in MATCHED],
        methods=paper.methods_paragraph(made),
        references=sorted(SOURCES[name].reference for name in paper.sources_used(made.ear)),
        items=sortable_table(table[first + paired], "nonwords.csv"),
    )


def _figures(rows: pd.DataFrame, table: pd.DataFrame) -> list[tuple[str, str, str, bool]]:
    """For each cell: the words, the nonwords, the gap, and whether it is too large."""
    name = rows["feature"].iloc[0]
    places = decimals_for(table[name]) if name in table else None

    def figure(mean: float, sd: float) -> str:
        return f"{mean:.0%}" if places is None else f"{mean:.{places}f} ({sd:.{places}f})"

    return [
        (
            figure(row.word_mean, row.word_sd),
            figure(row.nonword_mean, row.nonword_sd),
            "" if np.isnan(row.gap) else f"{row.gap:.2f}",
            is_large,
        )
        for row, is_large in zip(rows.itertuples(), is_too_large(rows), strict=True)
    ]


def _histogram(table: pd.DataFrame, name: str) -> dict[str, object]:
    """As points in a box of 100 by 100. The page draws them itself, since loading matplotlib would
    take as long as making hundreds of nonwords."""
    words, nonwords = table[f"word_{name}"], table[name]
    both = np.concatenate([words, nonwords])
    edges = np.histogram_bin_edges(both, int(np.clip(1.2 * np.sqrt(len(table)), 6, 25)))
    if name == "neighbours":
        edges = np.arange(-0.5, both.max() + 1)
    counts = np.array([np.histogram(values, edges)[0] for values in (words, nonwords)])
    across = np.repeat(np.linspace(0, 100, len(edges)), 2)
    down = 100 - 100 * np.pad(np.repeat(counts, 2, axis=1), [(0, 0), (1, 1)]) / counts.max()
    lines = [" ".join(f"{x:.1f},{y:.1f}" for x, y in zip(across, own, strict=True)) for own in down]
    places = 0 if name == "neighbours" else decimals_for(nonwords)
    low, high = (f"{value:.{places}f}" for value in (both.min(), both.max()))
    return {"name": name, "lines": lines, "low": low, "high": high, "most": counts.max()}
