"""The page report.html for lists."""

from typing import Any

import numpy as np
import pandas as pd

from optseg.core.errors import OptsegError, counted, listing
from optseg.core.option_names import option
from optseg.core.progress import announce
from optseg.features.pictures.copies import thumbnails
from optseg.files.report.page import render_page
from optseg.files.report.plots import semantic_map
from optseg.files.report.sortable import sortable_table
from optseg.stimuli.lists.paper_text.methods import write_methods
from optseg.stimuli.lists.quality.balance import (
    GAP_COLUMNS,
    BalanceRow,
    correlation_ranges,
    format_gap,
    format_value,
    gaps_of_random_lists,
)
from optseg.stimuli.lists.quality.findings import Findings
from optseg.stimuli.lists.quality.shortfalls import LARGE_SHARE_GAP
from optseg.stimuli.lists.quality.unmatched import LARGE_UNMATCHED_GAP, UnmatchedGaps
from optseg.stimuli.lists.reporting.figures import draw_distributions
from optseg.stimuli.lists.reporting.summary import (
    advice_on_closing_gaps,
    balance_rows,
    confound_warning,
    format_cells,
    pool_steps,
    row_label,
    unit_of_gaps,
)

MAX_ITEMS_ON_CONTACT_SHEETS = 5000
MAX_THUMBNAILS = 2000
MAX_CELLS_SHOWN = 24


def render_lists_page(
    findings: Findings, unmatched: UnmatchedGaps | None, warnings: list[str], with_map: bool
) -> str:
    """Return the HTML of the report: the balance, the items, any confounds and the methods."""
    pool = findings.pool
    sizes = findings.comparison.cell_sizes
    cells = counted(len(sizes), "group" if pool.factors else "list")
    heading = "Matched lists" if findings.spec and not warnings else "Balance of the lists"
    if findings.confounds:
        warnings = [*warnings, confound_warning(findings.confounds)]
    methods = write_methods(findings)
    return render_page(
        "stimuli/lists/reporting/page.html",
        heading=heading,
        size=f"{counted(sum(sizes), pool.noun)} in {cells}",
        seed=findings.seed,
        warnings=warnings,
        notes=pool.notes,
        **_balance_section(findings),
        **_unmatched_section(unmatched),
        distributions=draw_distributions(findings.comparison),
        map=_draw_map(findings) if with_map else None,
        map_of="their vectors" if pool.vectors else "their matched features",
        steps=pool_steps(findings),
        methods=methods.paragraph,
        references=methods.references,
        uncited=listing(methods.uncited_files),
        items=sortable_table(_items_with_design_first(findings), "items.csv"),
        sheets=_contact_sheets(findings),
    )


def _balance_section(findings: Findings) -> dict[str, Any]:
    """Return the page's values for its tables of means, of gaps and of correlations with a span."""
    comparison = findings.comparison
    rows = balance_rows(findings)
    random_gaps, n_draws = gaps_of_random_lists(comparison)
    gaps = []
    correlation_gap = ""
    if len(comparison.names) > 1:
        gaps = [
            (row_label(row), _gaps_beside_random(row, random_gaps))
            for row in rows
            if not row["category"]
        ]
        correlation_gap = format_gap(correlation_ranges(comparison)["gap"].max())
    return {
        "labels": comparison.cell_labels[:MAX_CELLS_SHOWN],
        "n_cells": len(comparison.names),
        "sizes": comparison.cell_sizes[:MAX_CELLS_SHOWN],
        "rows": [(row_label(row), format_cells(row, comparison)[:MAX_CELLS_SHOWN]) for row in rows],
        "gaps": gaps,
        "n_draws": n_draws,
        "has_contrast": bool(comparison.levels),
        "correlation_gap": correlation_gap,
        "unit": unit_of_gaps(findings),
        "has_extremes": bool(findings.extremes),
        "span": comparison.span,
        "span_rows": [
            (row["feature"], format_value(row["span_correlation"], 3))
            for row in rows
            if not np.isnan(row.get("span_correlation", np.nan))
        ],
    }


def _gaps_beside_random(row: BalanceRow, random_gaps: pd.DataFrame) -> list[tuple[str, str]]:
    """Return a row's mean, SD and KS gaps as texts, each paired with that of random lists."""
    # A user's column may be called "meaning" too. The row for the vectors is the last one.
    rows_of_feature = random_gaps.loc[[row["feature"]]]
    if row["role"] == "meaning":
        random_gap = rows_of_feature.iloc[-1]["mean_gap"]
        return [(format_gap(row["difference"], 4), format_gap(random_gap, 4)), ("", ""), ("", "")]
    if "n_extreme_items" in row:
        return [(format_gap(row[gap]), "") for gap in GAP_COLUMNS]
    return [(format_gap(row[gap]), format_gap(rows_of_feature.iloc[0][gap])) for gap in GAP_COLUMNS]


def _unmatched_section(unmatched: UnmatchedGaps | None) -> dict[str, Any]:
    """Return the page's values for its section on the features that were not matched."""
    if unmatched is None:
        return {"unmatched": None}
    groups = unmatched.comparison
    rows = []
    for row in unmatched.rows:
        cells = format_cells(row, groups)[:MAX_CELLS_SHOWN]
        rows.append((row_label(row), [*cells, format_gap(row["mean_gap"])]))
    return {
        "unmatched": unmatched,
        "large_gap_labels": [*groups.cell_labels[:MAX_CELLS_SHOWN], "Mean gap"],
        "large_gap_rows": rows,
        "advice": advice_on_closing_gaps(unmatched),
        "large_mean_gap": LARGE_UNMATCHED_GAP,
        "large_share_gap": LARGE_SHARE_GAP,
    }


def _items_with_design_first(findings: Findings) -> pd.DataFrame:
    """Return the items with the design and its features first, since a page may lack room for all.

    The columns of single contrasts' levels are left out, because the condition names them.
    """
    items = findings.items
    pool = findings.pool
    first = [pool.items.id, "list", "condition", *pool.list_columns, *findings.comparison.values]
    level_columns = {f"{factor.feature}_level" for factor in pool.factors}
    names = dict.fromkeys([*first, *items])
    return items[[name for name in names if name in items and name not in level_columns]]


def _contact_sheets(findings: Findings) -> list[tuple[str, list[tuple[str, str]]]]:
    """Return each cell's label, with the id and thumbnail of each of its pictures.

    Every cell gets an equal share of the thumbnails, and its other pictures get "". There are no
    sheets for items that are not pictures, or that are too many.
    """
    pool = findings.pool
    comparison = findings.comparison
    pictures = pool.items.pictures
    if pictures is None or sum(comparison.cell_sizes) > MAX_ITEMS_ON_CONTACT_SHEETS:
        return []
    members = comparison.cell_members()
    n_per_cell = MAX_THUMBNAILS // len(members)
    rows = pictures.rows_with_a_picture(
        pool.rows[np.concatenate([items[:n_per_cell] for items in members])]
    )
    images = thumbnails(list(pictures.paths[rows]), pictures.background)
    image_by_row = dict(zip(rows, images, strict=True))
    sheets = []
    for label, items in zip(comparison.cell_labels, members, strict=True):
        ids = pool.ids.iloc[items].sort_values(key=lambda ids: ids.str.casefold())
        entries = [(item_id, image_by_row.get(row, "")) for row, item_id in ids.items()]
        sheets.append((label, entries))
    return sheets


def _draw_map(findings: Findings) -> str:
    """Return the source of an image with a UMAP map of the chosen items, coloured by cell.

    It maps their vectors, or else their matched features. Refuse fewer than five items.
    """
    comparison = findings.comparison
    if comparison.unit_vectors is None:
        points = findings.pool.weighted_z_scores()
        metric = "euclidean"
    else:
        points = comparison.unit_vectors
        metric = "cosine"
    is_shown = comparison.is_chosen & ~np.isnan(points).any(axis=1)
    if is_shown.sum() < 5 or points.shape[1] == 0:
        raise OptsegError(
            f"{option('map')} needs five or more items, with vectors or numeric features."
        )
    announce("Drawing the map. This takes about a minute.")
    ids = list(findings.pool.ids[is_shown])
    cells = comparison.cell[is_shown]
    return semantic_map(points[is_shown], cells, comparison.cell_labels, ids, metric)
