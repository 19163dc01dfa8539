"""report.html for associations."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from optseg.analysis.associations.methods import MethodsFacts, methods_paragraph
from optseg.analysis.associations.tables import (
    ALPHA,
    KEY_COLUMNS,
    format_two_decimals,
    headline_rows,
)
from optseg.core.option_names import option
from optseg.files.report.page import render_page
from optseg.files.report.plots import (
    COLOURS,
    figure_data_url,
    line_style,
    new_figure,
    shorten_label,
)

MAX_PANELS = 9
MAX_DETAILS = 24
MAX_POINTS = 1000
MAX_ITEMS_LISTED = 300
MAX_FEATURES_LISTED = 10


@dataclass(frozen=True)
class ReportFacts:
    """All that the report shows. The tables are the result's, under the same names."""

    regression: pd.DataFrame
    correlations: pd.DataFrame
    weights: pd.DataFrame
    held_out: pd.DataFrame
    relatives: list[list[str]]  # the families of more than one item, the largest first
    methods: MethodsFacts
    notes: list[str]


@dataclass(frozen=True)
class _Detail:
    """The section of the report that unfolds for one row of the headline."""

    row: dict[str, Any]
    is_finding: bool
    weights: pd.DataFrame
    plot: str | None  # only a finding has one
    predictions: pd.DataFrame  # the highest held-out ones


def report_page(facts: ReportFacts) -> str:
    """Return the HTML of the report."""
    ridge_layers = _rows_of_layered_models(facts.regression)
    pole_layers = _rows_of_layered_models(facts.correlations)
    is_plotted = facts.correlations["model"].isin(pole_layers["model"])
    return render_page(
        "analysis/associations/report.html",
        facts=facts,
        headline=headline_rows(facts.regression),
        warnings=facts.methods.warnings,
        notes=facts.notes,
        details=_details(facts),
        methods=methods_paragraph(facts.methods),
        option=option,
        two_decimals=format_two_decimals,
        alpha=ALPHA,
        ridge_plots=[
            (model, _plot_by_layer(rows, "r2")) for model, rows in ridge_layers.groupby("model")
        ],
        pole_plots=[
            (model, _plot_by_layer(rows, "r")) for model, rows in pole_layers.groupby("model")
        ],
        unplotted_correlations=facts.correlations[~is_plotted],
    )


def _rows_of_layered_models(table: pd.DataFrame) -> pd.DataFrame:
    """Return the rows for numbered layers, of the models that have more than one such layer."""
    numbered = table[table["layer"].astype(str).str.isdecimal()]
    return numbered[numbered.groupby("model")["layer"].transform("nunique") > 1]


def _plot_by_layer(rows: pd.DataFrame, column: str) -> str:
    """Return an image of "r" or "r2" against the layer, for one model.

    It has a panel for each attribute, with a line for each item type.
    """
    item_types = list(rows["item_type"].unique())
    panels = list(rows.groupby("attribute"))[:MAX_PANELS]
    n_across = 2 if len(panels) == 4 else min(3, len(panels))
    n_down = math.ceil(len(panels) / n_across)
    with new_figure(max(6, 3.2 * n_across + 1), 2.3 * n_down) as figure:
        lines = {}
        for number, (attribute, panel_rows) in enumerate(panels, 1):
            axes = figure.add_subplot(n_down, n_across, number)
            axes.axhline(0, color="grey", lw=0.8)
            for item_type, curve in panel_rows.groupby("item_type"):
                style = line_style(item_types.index(item_type))
                layers = curve["layer"].astype(int)
                (lines[item_type],) = axes.plot(layers, curve[column], marker=".", **style)
                if column == "r":
                    axes.fill_between(
                        layers, curve["low"], curve["high"], color=style["color"], alpha=0.12, lw=0
                    )
            axes.set(title=shorten_label(attribute), xlabel="layer", ylabel=column)
            axes.locator_params("x", integer=True)
        figure.legend(
            list(lines.values()), list(map(shorten_label, lines)), loc="outside right center"
        )
        return figure_data_url(figure)


def _plot_scores_against_predictions(held_out: pd.DataFrame, has_controls: bool) -> str:
    """Return a scatter plot of the scores against their held-out predictions, as an image.

    With controls, both axes show what the controls leave: otherwise their fit would pass for the
    model's.
    """
    evenly_spaced = np.unique(np.linspace(0, len(held_out) - 1, MAX_POINTS).astype(int))
    points = held_out.iloc[evenly_spaced]
    baseline = points["baseline"] if has_controls else 0
    suffix = " beyond the controls" if has_controls else ""
    with new_figure(4.2, 3) as figure:
        axes = figure.subplots()
        axes.scatter(
            points["predicted"] - baseline, points["score"] - baseline, 10, COLOURS[0], alpha=0.7
        )
        axes.set(xlabel=f"held-out prediction{suffix}", ylabel=f"score{suffix}")
        return figure_data_url(figure)


def _details(facts: ReportFacts) -> list[_Detail]:
    """Return the features and the items for each row of the headline, the smallest p first."""
    rows = headline_rows(facts.regression).sort_values("p", kind="stable")[:MAX_DETAILS]
    details = []
    for row in rows.to_dict("records"):
        held_out = _matching_rows(facts.held_out, row, [*KEY_COLUMNS, "regressor"])
        held_out = held_out.sort_values("predicted", ascending=False)
        weights = _matching_rows(facts.weights, row, KEY_COLUMNS).head(MAX_FEATURES_LISTED)
        is_finding = row["p"] < ALPHA
        plot = None
        if is_finding:
            plot = _plot_scores_against_predictions(held_out, bool(facts.methods.controls))
        details.append(_Detail(row, is_finding, weights, plot, held_out.head(MAX_ITEMS_LISTED)))
    return details


def _matching_rows(table: pd.DataFrame, row: dict[str, Any], columns: list[str]) -> pd.DataFrame:
    """Return the table's rows that have the same values as `row` in these columns."""
    return table[(table[columns] == [row[column] for column in columns]).all(axis=1)]
