"""report.html for scores, with the paragraph for a paper."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from optseg import __version__
from optseg.core.errors import listing
from optseg.files.report.page import render_page
from optseg.files.report.plots import COLOURS, figure_data_url, new_figure, shorten_label
from optseg.files.report.prose import render_text

MAX_SHOWN_SCALES = 24
MAX_DRAWN_ITEMS = 300  # of one scale
N_EXTREME_ITEMS = 8  # that are listed at each end of a scale
MAX_UNFLAGGED_RATERS = 15  # that are listed
_TEMPLATE_FOLDER = "analysis/scores/paper_text"


@dataclass(frozen=True)
class ReportContents:
    """What the page shows. The tables are those of `Scores`, which describes them."""

    table: pd.DataFrame
    reliability: pd.DataFrame
    raters: pd.DataFrame | None
    usage: pd.Series | None
    exclusion_counts: pd.Series  # by reason
    n_raters: int  # whose answers count
    mode: str
    method: str  # model, counts or means
    is_rated: bool
    keeps_flagged: bool
    notes: list[str]
    warnings: list[str]


@dataclass(frozen=True)
class ScoringFacts:
    """What the paragraph for a paper says."""

    method: str
    is_rated: bool
    n_items: int
    attributes: str  # as a listing, which names 30 at most
    n_trials: int
    n_raters: int | None  # None if the responses do not name them
    n_excluded: int
    exclusions: str  # the reasons and their counts as a listing, which names 20 at most
    median_n_responses: float  # to an item
    reliabilities: list[float]  # of the scales that have one
    version: str = __version__


@dataclass(frozen=True)
class _RankedScale:
    """One scale's rows of the table of scores, from the lowest score up."""

    title: str
    rows: pd.DataFrame


def report_page(contents: ReportContents) -> str:
    """Return the HTML of the report on a set of scores."""
    scored = contents.table.dropna(subset="score")
    groups = list(scored.groupby(["attribute", "item_type"], sort=False))
    scales = [
        _RankedScale(f"{attribute}: {item_type}", rows.sort_values("score"))
        for (attribute, item_type), rows in groups[:MAX_SHOWN_SCALES]
    ]
    listed_raters = contents.raters
    if listed_raters is not None:
        listed_raters = listed_raters.head(MAX_UNFLAGGED_RATERS + listed_raters["flagged"].sum())
    facts = _scoring_facts(contents)
    (method,) = render_text(f"{_TEMPLATE_FOLDER}/method.txt.j2", facts=facts)
    (paragraph,) = render_text(f"{_TEMPLATE_FOLDER}/scoring.txt.j2", facts=facts)
    return render_page(
        "analysis/scores/report.html",
        scores=contents,
        warnings=contents.warnings,
        notes=contents.notes,
        method=method,
        paragraph=paragraph,
        ranking_figure=_draw_rankings(scales),
        scales=scales,
        n_extreme_items=N_EXTREME_ITEMS,
        n_unshown_scales=len(groups) - len(scales),
        raters=listed_raters,
    )


def _scoring_facts(contents: ReportContents) -> ScoringFacts:
    """Collect what the paragraph for a paper says about the scores."""
    scored = contents.table.dropna(subset="score")
    exclusions = [f"{reason}: {count:,}" for reason, count in contents.exclusion_counts.items()]
    return ScoringFacts(
        method=contents.method,
        is_rated=contents.is_rated,
        n_items=scored["item"].nunique(),
        attributes=listing(scored["attribute"].unique(), 30),
        n_trials=contents.reliability["trials"].sum(),
        n_raters=None if contents.raters is None else contents.n_raters,
        n_excluded=contents.exclusion_counts.sum(),
        exclusions=listing(exclusions, 20),
        median_n_responses=scored["n"].median(),
        reliabilities=contents.reliability["split_half"].dropna().tolist(),
    )


def _draw_rankings(scales: list[_RankedScale]) -> str:
    """Draw a panel of ranked scores and their intervals for each scale, as an image for a page."""
    n_columns = min(3, len(scales))
    n_rows = math.ceil(len(scales) / n_columns)
    with new_figure(max(6, 3.2 * n_columns), 2.2 * n_rows) as figure:
        for place, scale in enumerate(scales, 1):
            axes = figure.add_subplot(n_rows, n_columns, place)
            ranks = np.arange(0, len(scale.rows), 1 + len(scale.rows) // MAX_DRAWN_ITEMS)
            drawn = scale.rows.iloc[ranks]
            axes.vlines(ranks + 1, drawn["low"], drawn["high"], color=COLOURS[5], lw=0.8)
            axes.plot(ranks + 1, drawn["score"], ".", color=COLOURS[0], ms=2.5)
            axes.set(title=shorten_label(scale.title), xlabel="items, ranked", ylabel="score")
        return figure_data_url(figure)
