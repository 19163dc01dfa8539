"""How many candidates each condition has, and what else the conditions differ in."""

import math
from collections.abc import Mapping
from functools import partial
from typing import Any

from nicegui import ui

from optseg.app.widgets.frame import named
from optseg.core.arguments import number, split_commas
from optseg.stimuli.lists.pool import Pool
from optseg.stimuli.lists.survey import counts_of


def show_cells(pool: Pool, options: dict[str, Any]) -> None:
    """The options are those that gave the pool, so their numbers are known to be right."""
    if "sizes" in options:
        needed = sum(int(number(size, "")) for size in split_commas(options["sizes"]))
    else:
        needed = int(options.get("size", 1)) * int(options.get("n_lists", 1 if pool.factors else 2))
    for name, count in counts_of(pool).items():
        is_short, label = count < needed, name.replace("_", " · ") or f"{pool.noun}s"
        with ui.column().classes("cell" + " short" * is_short + " col-span-2" * (not name)):
            ui.label(f"{count:,}").classes("text-lg font-semibold count")
            ui.label(label + f", needs {needed:,}" * is_short).classes("text-xs")


def show_confounds(gaps: dict[str, float], ticks: Mapping[str, ui.checkbox]) -> None:
    if not gaps:
        ui.label("No other feature at hand differs much.").classes("quiet")
        return
    ui.label("These conditions also differ in:").classes("font-semibold")
    for name, gap in gaps.items():
        size = "in its shares" if math.isnan(gap) else f"{gap:.2f} SD"
        with ui.row().classes("items-center no-wrap gap-2"):
            ui.label(name).classes("grow")
            ui.label(size).classes("quiet")
            if name in ticks:
                add = ui.button("Match", on_click=partial(ticks[name].set_value, True))
                named(add.props("flat dense size=12px"), f"Also match {name}")
