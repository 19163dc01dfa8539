"""The panel beside a result's items that shows how well they match."""

from typing import Any

import pandas as pd
from nicegui import ui

from optseg.app import project
from optseg.app.widgets.frame import panel, quiet_label, with_aria_label
from optseg.app.widgets.histogram import COLOURS, Histogram
from optseg.app.widgets.messages import Message
from optseg.app.widgets.tables import show_table
from optseg.files.manifest import missing_files_message

MAX_FEATURES = 12
MAX_GAPS = 8


def show_balance_panel(folder: str, result: Any) -> None:
    """Show the warnings, the balance and the notes of loaded lists, nonwords or primes."""
    classes = "w-[26rem] shrink-0 max-h-[calc(100vh-13.5rem)] overflow-y-auto no-wrap"
    with panel("How well they match").classes(classes):
        for warning in result.warnings:
            if warning != missing_files_message(project.path_of(folder)):  # which heads the page
                Message("warning", warning)
        if getattr(result, "confounds", None) is not None:
            features = ", ".join(confounded_features(result))
            Message("warning", f"The conditions still differ in: {features}.")
        if result.balance is None:
            quiet_label("This folder has no balance.csv.")
        elif result.kind == "lists":
            _show_distributions(result.items, result.balance)
        else:
            _show_largest_gaps(result.balance)
        for note in result.notes:
            Message("note", note)


def confounded_features(result: Any) -> list[str]:
    """Return the unmatched features in which a result's conditions differ, if it lists any."""
    confounds = getattr(result, "confounds", None)
    return [] if confounds is None else list(confounds["feature"].unique())


def _show_largest_gaps(balance: pd.DataFrame) -> None:
    """Show the rows of the balance of nonwords or primes that have the largest gaps."""
    gaps = balance.filter([*balance.select_dtypes(exclude="number"), "gap"])
    largest = gaps.sort_values("gap", key=abs, ascending=False).head(MAX_GAPS)
    quiet_label("The largest gaps between means, in SDs.")
    show_table(largest).classes("shrink-0")


def _show_distributions(items: pd.DataFrame, balance: pd.DataFrame) -> None:
    """Show a chart for each numeric feature of the lists, with a curve for each group of items."""
    groups = _items_by_group(items)[: len(COLOURS)]
    with ui.row().classes("gap-x-3 gap-y-0"):
        for (name, _), colour in zip(groups, COLOURS, strict=False):
            label = f"list {name}" if name.isdecimal() else name
            ui.label(f"● {label}").style(f"color: {colour}")
    quiet_label("A gap is the largest difference between groups that should match, in SDs.")
    for row in _features_to_chart(items, balance).itertuples():
        caption = row.role
        if row.role == "matched":
            caption = f"gaps: mean {row.mean_gap:.3f}, SD {row.sd_gap:.3f}"
        with ui.column().classes("gap-0 items-stretch"):
            with ui.row().classes("justify-between items-baseline gap-y-0"):
                ui.label(row.feature).classes("font-semibold")
                quiet_label(caption)
            chart = Histogram(items[row.feature])
            with_aria_label(chart, f"The distribution of {row.feature}")
            chart.draw(curves=[chart.density_curve(group[row.feature]) for _, group in groups])


def _items_by_group(items: pd.DataFrame) -> list[tuple[str, pd.DataFrame]]:
    """Divide the items by their condition and list, and return each group with its name."""
    columns = [c for c in ("condition", "list") if c in items and items[c].nunique() > 1]
    if not columns:
        return [("", items)]
    group_names = items[columns].astype(str).agg(" ".join, axis=1)
    return list(items.groupby(group_names, sort=False))


def _features_to_chart(items: pd.DataFrame, balance: pd.DataFrame) -> pd.DataFrame:
    """Return a row of balance.csv for each numeric feature, unless it is matched but has no gap."""
    # With nothing to match, the columns of gaps are blank, and are loaded as text.
    gaps = {name: pd.to_numeric(balance[name], errors="coerce") for name in ("mean_gap", "sd_gap")}
    balance = balance.assign(**gaps)
    is_informative = balance["mean_gap"].notna() | (balance["role"] != "matched")
    is_numeric = balance["feature"].isin(items.select_dtypes("number"))
    return balance[is_informative & is_numeric].drop_duplicates("feature").head(MAX_FEATURES)
