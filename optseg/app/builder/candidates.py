"""How many candidates each condition has, and what else the conditions differ in."""

import math
from collections.abc import Mapping
from functools import partial
from typing import Any

from nicegui import ui

from optseg.app.widgets.frame import quiet_label, with_aria_label
from optseg.core.arguments import read_number, split_commas
from optseg.stimuli.lists.candidates.pool import Pool
from optseg.stimuli.lists.pool_preview import candidates_per_condition


def show_candidate_counts(pool: Pool, options: dict[str, Any]) -> None:
    """Show a tile with each condition's number of candidates, in red if they are too few.

    `options` are those of `make_lists` that gave the pool.
    """
    n_needed = _items_needed_per_condition(pool, options)
    for condition, count in candidates_per_condition(pool).items():
        label = condition.replace("_", " · ") or f"{pool.noun}s"
        with ui.column().classes("cell") as tile:
            if count < n_needed:
                tile.classes("short")
                label += f", needs {n_needed:,}"
            if not condition:  # a design without a contrast has only this tile
                tile.classes("col-span-2")
            ui.label(f"{count:,}").classes("text-lg font-semibold count")
            ui.label(label).classes("text-xs")


def _items_needed_per_condition(pool: Pool, options: dict[str, Any]) -> int:
    """Return how many items all the lists together take from each condition."""
    # These options gave the pool, so their numbers are known to be valid.
    if "sizes" in options:
        return sum(int(read_number(size, "")) for size in split_commas(options["sizes"]))
    default_n_lists = 1 if pool.factors else 2
    return int(options.get("size", 1)) * int(options.get("n_lists", default_n_lists))


def show_confounds(gaps: dict[str, float], match_boxes: Mapping[str, ui.checkbox]) -> None:
    """List the features in which the conditions also differ, each with a button to match it.

    A gap is in SDs, or NaN for categories. The button ticks the feature's box in `match_boxes`.
    """
    if not gaps:
        quiet_label("No other feature at hand differs much.")
        return
    ui.label("These conditions also differ in:").classes("font-semibold")
    for feature, gap in gaps.items():
        with ui.row().classes("items-center no-wrap gap-2"):
            ui.label(feature).classes("grow")
            quiet_label("in its shares" if math.isnan(gap) else f"{gap:.2f} SD")
            if feature in match_boxes:
                button = ui.button("Match", on_click=partial(match_boxes[feature].set_value, True))
                with_aria_label(button.props("flat dense size=12px"), f"Also match {feature}")
