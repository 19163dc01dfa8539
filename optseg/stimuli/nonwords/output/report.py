"""The page report.html for nonwords."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from optseg.core.errors import counted
from optseg.features.sources import SOURCES
from optseg.files.report.decimals import decimals_for
from optseg.files.report.page import render_page
from optseg.files.report.sortable import sortable_table
from optseg.stimuli.nonwords.balance import MAX_GAP_SD, is_gap_too_large
from optseg.stimuli.nonwords.item import MATCHED_FEATURES
from optseg.stimuli.nonwords.output.methods import MethodsFacts, methods_paragraph
from optseg.stimuli.nonwords.output.tables import feature_names

MAX_CELLS_SHOWN = 12


class _Comparison(NamedTuple):
    """One feature in one cell, as the texts of the table of balance."""

    words: str  # "mean (SD)", or a percentage for an ending
    nonwords: str
    gap: str
    is_gap_too_large: bool


class _Histogram(NamedTuple):
    """One feature's distributions, as SVG points in a box of 100 by 100, and the axes' labels."""

    name: str
    word_points: str
    nonword_points: str
    lowest_value: str
    highest_value: str
    highest_count: int


def report_page(
    table: pd.DataFrame,
    balance: pd.DataFrame,
    facts: MethodsFacts,
    sources: set[str],
    notes: list[str],
    warnings: list[str],
) -> str:
    """Return the report's HTML. `table` is nonwords.csv, and `sources` are the keys to cite."""
    cells = list(balance["cell"].unique())
    shown = balance[balance["cell"].isin(cells[:MAX_CELLS_SHOWN])]
    features = feature_names(table)
    first_columns = [
        name for name in table if name not in features and not name.startswith("word_")
    ]
    paired_columns = [column for name in features for column in (name, f"word_{name}")]
    return render_page(
        "stimuli/nonwords/output/report.html",
        heading="Pseudohomophones" if "sounds_like" in table else "Nonwords",
        size=counted(len(table), "nonword"),
        seed=facts.seed,
        warnings=warnings,
        notes=notes,
        cells=shown.drop_duplicates("cell")[["cell", "n"]].to_numpy().tolist(),
        n_cells=len(cells),
        rows=[
            (feature, _comparisons(feature, rows, table))
            for feature, rows in shown.groupby("feature", sort=False)
        ],
        limit=MAX_GAP_SD,
        histograms=[_histogram(table, name) for name in MATCHED_FEATURES],
        methods=methods_paragraph(facts),
        references=sorted(SOURCES[name].reference for name in sources),
        items=sortable_table(table[first_columns + paired_columns], "nonwords.csv"),
    )


def _comparisons(
    feature: str, balance_rows: pd.DataFrame, table: pd.DataFrame
) -> list[_Comparison]:
    """Return the texts for each cell's row of the balance table for one feature."""
    decimals = decimals_for(table[feature]) if feature in table else None

    def format_mean(mean: float, sd: float) -> str:
        """Return "mean (SD)", or a percentage if the feature is an ending."""
        if decimals is None:
            return f"{mean:.0%}"
        return f"{mean:.{decimals}f} ({sd:.{decimals}f})"

    are_too_large = is_gap_too_large(balance_rows)
    return [
        _Comparison(
            words=format_mean(row.word_mean, row.word_sd),
            nonwords=format_mean(row.nonword_mean, row.nonword_sd),
            gap="" if np.isnan(row.gap) else f"{row.gap:.2f}",
            is_gap_too_large=is_too_large,
        )
        for row, is_too_large in zip(balance_rows.itertuples(), are_too_large, strict=True)
    ]


def _histogram(table: pd.DataFrame, feature: str) -> _Histogram:
    """Return the outlines of a feature's histograms among the words and among the nonwords.

    The page draws them itself, since loading matplotlib would take as long as making hundreds of
    nonwords.
    """
    words = table[f"word_{feature}"]
    nonwords = table[feature]
    values = np.concatenate([words, nonwords])
    if feature == "neighbours":
        edges = np.arange(-0.5, values.max() + 1)
        decimals = 0
    else:
        edges = np.histogram_bin_edges(values, int(np.clip(1.2 * np.sqrt(len(table)), 6, 25)))
        decimals = decimals_for(nonwords)
    word_counts, _ = np.histogram(words, edges)
    nonword_counts, _ = np.histogram(nonwords, edges)
    highest_count = max(word_counts.max(), nonword_counts.max())
    return _Histogram(
        name=feature,
        word_points=_outline_points(word_counts, highest_count),
        nonword_points=_outline_points(nonword_counts, highest_count),
        lowest_value=f"{values.min():.{decimals}f}",
        highest_value=f"{values.max():.{decimals}f}",
        highest_count=highest_count,
    )


def _outline_points(counts: np.ndarray, highest_count: int) -> str:
    """Return a histogram's outline as SVG points "x,y x,y" in a box of 100 by 100, y downwards."""
    xs = np.repeat(np.linspace(0, 100, len(counts) + 1), 2)
    ys = 100 - 100 * np.pad(np.repeat(counts, 2), 1) / highest_count
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in zip(xs, ys, strict=True))
