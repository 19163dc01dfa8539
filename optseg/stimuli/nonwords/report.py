"""report.html for nonwords."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from optseg.core.errors import counted
from optseg.features.sources import SOURCES
from optseg.files.report.decimals import decimals_for
from optseg.files.report.page import render
from optseg.files.report.plots import COLOURS, drawing, image
from optseg.files.report.sortable import sortable_table
from optseg.stimuli.nonwords import paper
from optseg.stimuli.nonwords.balance import LIMIT, MATCHED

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
        distributions=_distributions(table),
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
            row.gap > LIMIT,
        )
        for row in rows.itertuples()
    ]


def _distributions(table: pd.DataFrame) -> str:
    with drawing(9.6, 2.8) as figure:
        # Fixed margins, since working them out takes longer than all the rest of the page.
        figure.set_layout_engine("none")
        for place, name in enumerate(MATCHED):
            axes = figure.add_axes((0.06 + 0.32 * place, 0.17, 0.27, 0.69))
            words, nonwords = table[f"word_{name}"], table[name]
            both = np.concatenate([words, nonwords])
            edges = np.histogram_bin_edges(both, int(np.clip(1.2 * np.sqrt(len(table)), 6, 25)))
            if name == "neighbours":
                edges = np.arange(-0.5, both.max() + 1)
                axes.locator_params("x", integer=True)
            handles = [
                axes.stairs(np.histogram(words, edges)[0], edges, fill=True, color="#cccccc"),
                axes.stairs(np.histogram(nonwords, edges)[0], edges, color=COLOURS[0], lw=1.5),
            ]
            axes.set(xlabel=name, ylabel="items" if name == MATCHED[0] else "")
        figure.legend(handles, ["words", "nonwords"], loc="upper center", ncols=2)
        return image(figure)
