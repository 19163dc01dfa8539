"""report.html for associations."""

from typing import Any

import numpy as np
import pandas as pd

from optseg.analysis.associations.methods import methods_paragraph
from optseg.analysis.associations.result import ALPHA, Associations, two_places
from optseg.analysis.associations.validate import KEYS
from optseg.core.spelling import option
from optseg.files.report.page import render
from optseg.files.report.plots import COLOURS, drawing, image, line_style, shortened

MOST_PANELS, MOST_DETAILS, MOST_POINTS, MOST_LISTED = 9, 24, 1000, 300


def _by_layer(rows: pd.DataFrame, figure_name: str) -> str:
    """A panel for each attribute, with a line for each item type."""
    types, panels = list(rows["item_type"].unique()), list(rows.groupby("attribute"))[:MOST_PANELS]
    columns = 2 if len(panels) == 4 else min(3, len(panels))
    down = -(-len(panels) // columns)
    with drawing(max(6, 3.2 * columns + 1), 2.3 * down) as figure:
        lines = {}
        for place, (attribute, own) in enumerate(panels, 1):
            axes = figure.add_subplot(down, columns, place)
            axes.axhline(0, color="grey", lw=0.8)
            for item_type, line in own.groupby("item_type"):
                style, layers = line_style(types.index(item_type)), line["layer"].astype(int)
                (lines[item_type],) = axes.plot(layers, line[figure_name], marker=".", **style)
                if figure_name == "r":
                    axes.fill_between(
                        layers, line["low"], line["high"], color=style["color"], alpha=0.12, lw=0
                    )
            axes.set(title=shortened(attribute), xlabel="layer", ylabel=figure_name)
            axes.locator_params("x", integer=True)
        figure.legend(list(lines.values()), list(map(shortened, lines)), loc="outside right center")
        return image(figure)


def _scatter(own: pd.DataFrame, is_controlled: bool) -> str:
    """With controls, both axes show what those leave: otherwise their fit would pass for ours."""
    shown = own.iloc[np.unique(np.linspace(0, len(own) - 1, MOST_POINTS).astype(int))]
    less, label = (shown["baseline"], " beyond the controls") if is_controlled else (0, "")
    with drawing(4.2, 3) as figure:
        axes = figure.subplots()
        axes.scatter(shown["predicted"] - less, shown["score"] - less, 10, COLOURS[0], alpha=0.7)
        axes.set(xlabel=f"held-out prediction{label}", ylabel=f"score{label}")
        return image(figure)


def _details(found: Associations) -> list[dict[str, Any]]:
    """For each row of the headline, with the findings first: its features and its items."""
    details = []
    for row in found.headline.sort_values("p", kind="stable")[:MOST_DETAILS].to_dict("records"):

        def of(table: pd.DataFrame, keys: list[str], row: dict[str, Any] = row) -> pd.DataFrame:
            return table[(table[keys] == [row[key] for key in keys]).all(axis=1)]

        own = of(found.held_out, [*KEYS, "regressor"]).sort_values("predicted", ascending=False)
        is_finding = row["p"] < ALPHA
        details.append(
            {
                "row": row,
                "is_finding": is_finding,
                "weights": of(found.weights, KEYS).head(10),
                "plot": _scatter(own, bool(found.controls)) if is_finding else None,
                "listed": own.head(MOST_LISTED),
            }
        )
    return details


def report_page(found: Associations) -> str:
    def layered(table: pd.DataFrame) -> pd.DataFrame:
        numbered = table[table["layer"].astype(str).str.isdecimal()]
        return numbered[numbered.groupby("model")["layer"].transform("nunique") > 1]

    ridges, correlations = layered(found.regression), layered(found.correlations)
    return render(
        "analysis/associations/report.html",
        found=found,
        warnings=found.warnings,
        notes=found.facts + found.notes,
        details=_details(found),
        methods=methods_paragraph(found),
        option=option,
        two=two_places,
        alpha=ALPHA,
        ridge_plots=[(name, _by_layer(rows, "r2")) for name, rows in ridges.groupby("model")],
        pole_plots=[(name, _by_layer(rows, "r")) for name, rows in correlations.groupby("model")],
        flat=found.correlations[~found.correlations["model"].isin(correlations["model"])],
    )
