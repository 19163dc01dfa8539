"""report.html for a power analysis: curves, the model to fit, and a preregistration paragraph."""

from typing import Any

import pandas as pd

from optseg.analysis.power.answers import conclusion_text
from optseg.analysis.power.preregistration import PowerFacts, preregistration_paragraph
from optseg.analysis.power.simulation.analyses import ANALYSES
from optseg.analysis.power.simulation.model import TERM_LABELS, needed_terms
from optseg.analysis.power.simulation.variance_shares import REACTION_TIMES
from optseg.core.option_names import option
from optseg.files.report.page import render_page
from optseg.files.report.plots import figure_data_url, line_style, new_figure

MAX_FIGURES = 8


def advice_on_reaction_times() -> str:
    """Return the advice that follows the answer for the variance shares of reaction times."""
    return (
        f"If you measure reaction times, plan with {option('shares', REACTION_TIMES)}. Tasks "
        f"differ, so {option('pilot_data')} from your own task is better still."
    )


def report_page(
    facts: PowerFacts, table: pd.DataFrame, notes: list[str], warnings: list[str]
) -> str:
    """Return the HTML of a power analysis's report. `table` has the rows of power.csv."""
    model = facts.simulation.model
    needed = needed_terms(facts.simulation.design, model.baseline is not None)
    covered_terms = {*model.sds, *needed, "noise"}
    return render_page(
        "analysis/power/report.html",
        facts=facts,
        conclusion_text=conclusion_text,
        advice=advice_on_reaction_times(),
        term_labels=TERM_LABELS,
        warnings=warnings,
        notes=notes,
        curves=_draw_curves(facts, table),
        paragraph=preregistration_paragraph(facts),
        unused_terms=[label for term, label in TERM_LABELS.items() if term not in covered_terms],
        rows=table.to_dict("records"),
    )


def _draw_curves(facts: PowerFacts, table: pd.DataFrame) -> list[str]:
    """Return an image of power and false positives for each number of items and kind of list."""
    alpha = facts.simulation.alpha
    max_false_positive_rate = max(2 * alpha, 1.05 * table["false_positive_high"].max())
    groups = list(table.groupby(["items", "lists"], sort=False))
    images = []
    for (n_items, kind_of_lists), rows in groups[:MAX_FIGURES]:
        with new_figure(9, 2.9) as figure:
            left, right = figure.subplots(1, 2, sharex=True)
            for analysis, curve in rows.groupby("analysis", sort=False):
                is_headline = analysis == facts.analysis
                _draw_line(left, curve, "power", analysis, is_headline)
                _draw_line(right, curve, "false_positive_rate", analysis, is_headline)
            if facts.spec.target is not None:
                left.axhline(facts.spec.target, color="grey", lw=0.8)
            right.axhline(alpha, color="grey", lw=0.8)
            left.set(ylim=(0, 1.02), xlabel="participants", ylabel="power")
            right.set(
                ylim=(0, max_false_positive_rate),
                xlabel="participants",
                ylabel="false-positive rate",
            )
            left.set_title(f"{n_items:,} items, {kind_of_lists} lists", loc="left")
            left.locator_params("x", integer=True)
            figure.legend(*left.get_legend_handles_labels(), loc="outside right center")
            images.append(figure_data_url(figure))
    return images


def _draw_line(
    axes: Any, rows: pd.DataFrame, column: str, analysis: str, is_headline: bool
) -> None:
    """Plot one analysis's power or false-positive rate against participants, with its interval."""
    style = line_style(ANALYSES.index(analysis))
    width = 2.4 if is_headline else 1.2
    sizes = rows["participants"]
    axes.plot(sizes, rows[column], marker=".", lw=width, label=analysis, **style)
    stem = column.removesuffix("_rate")
    low, high = rows[f"{stem}_low"], rows[f"{stem}_high"]
    axes.fill_between(sizes, low, high, color=style["color"], alpha=0.15, lw=0)
