"""report.html for associations."""

import pandas as pd

from optseg.association.result import Associations
from optseg.report.page import render
from optseg.report.plots import drawing, image, line_style, shortened

MOST_PANELS = 9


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
                if "low" in line:
                    axes.fill_between(
                        layers, line["low"], line["high"], color=style["color"], alpha=0.12, lw=0
                    )
            axes.set(title=shortened(attribute), xlabel="layer", ylabel=figure_name)
            axes.locator_params("x", integer=True)
        figure.legend(list(lines.values()), list(map(shortened, lines)), loc="outside right center")
        return image(figure)


def report_page(found: Associations) -> str:
    def layered(table: pd.DataFrame) -> pd.DataFrame:
        numbered = table[table["layer"].astype(str).str.isdecimal()]
        return numbered[numbered.groupby("model")["layer"].transform("nunique") > 1]

    ridges, correlations = layered(found.regression), layered(found.correlations)
    return render(
        "association/report.html",
        found=found,
        warnings=found.warnings,
        notes=found.notes,
        ridge_plots=[(name, _by_layer(rows, "r2")) for name, rows in ridges.groupby("model")],
        pole_plots=[(name, _by_layer(rows, "r")) for name, rows in correlations.groupby("model")],
        flat=found.correlations[~found.correlations["model"].isin(correlations["model"])],
    )
