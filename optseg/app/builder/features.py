"""The list of features, each with a box to match it; and a close look at one of them."""

from collections.abc import Awaitable, Callable
from functools import partial

import pandas as pd
from nicegui import ui
from nicegui.events import GenericEventArguments

from optseg.app.builder.design import ListDesign, Rule, default_rule
from optseg.app.builder.rules import show_categories
from optseg.app.widgets.background import run_in_thread
from optseg.app.widgets.frame import heading, quiet_label, with_aria_label
from optseg.app.widgets.histogram import Histogram, rounding_step
from optseg.app.widgets.messages import Message, showing_errors_in
from optseg.core.errors import counted
from optseg.stimuli.lists.pool_preview import AvailableFeature, PoolPreview

# It is called with a new rule, and with whether the user is still dragging that rule's range.
RuleHandler = Callable[[Rule, bool], Awaitable[None]]


class FeatureList:
    """A row for each feature: a box to match it, and its name as a button to look at it."""

    def __init__(
        self,
        features: dict[str, AvailableFeature],
        design: ListDesign,
        on_select: Callable[[str], Awaitable[None]],
        on_change: Callable[[], object],
    ) -> None:
        """Add the rows. `on_select` gets a clicked name, and `on_change` follows each tick."""
        self._design = design
        self._on_change = on_change
        self._rows: dict[str, ui.row] = {}
        self.match_boxes: dict[str, ui.checkbox] = {}
        for name in dict.fromkeys([*features, *design.match]):
            with ui.row().classes("feature") as self._rows[name]:
                box = ui.checkbox(
                    value=name in design.match, on_change=partial(self._store_tick, name)
                )
                self.match_boxes[name] = with_aria_label(box, f"Match {name}")
                button = ui.button(name, on_click=partial(on_select, name))
                button.props("flat dense align=left color=dark").classes("grow font-normal")
                if name in features and features[name].needs:
                    ui.icon("download", color="grey-6").tooltip(f"Needs {features[name].needs}")

    def _store_tick(self, name: str) -> None:
        """Add a feature to the design's matched ones or remove it, as its box says."""
        if self.match_boxes[name].value:
            self._design.match.setdefault(name, 1)
        else:
            self._design.match.pop(name, None)
        self._on_change()

    def refresh(self) -> None:
        """Set the boxes from the design, and highlight the feature that is shown.

        What is contrasted cannot be matched too, so its box is emptied and disabled.
        """
        contrasted = {rule.feature for rule in self._design.rules if rule.is_contrast}
        for name, box in self.match_boxes.items():
            box.enabled = name not in contrasted
            box.value = box.enabled and name in self._design.match
            if name == self._design.shown_feature:
                self._rows[name].classes(add="chosen")
            else:
                self._rows[name].classes(remove="chosen")


async def show_feature(
    pool_preview: PoolPreview, feature: AvailableFeature, has_rule: bool, on_new_rule: RuleHandler
) -> None:
    """Show a feature's meaning and distribution, with buttons to filter or contrast on it.

    A feature that needs a download is measured only when the user asks. One that `has_rule` gets
    no chart here, since its rule's card has one.
    """
    with ui.row().classes("items-center gap-2") as title_row:
        heading(feature.name)
        ui.space()
    meaning, unit, source = feature.column
    ui.label(f"{meaning.rstrip('.')} ({unit}).")
    quiet_label(f"Source: {source}")
    error = Message()
    body = ui.column().classes("gap-1 items-stretch")

    def show_values(values: pd.Series) -> None:
        """Show how many items have a value, and for a usable feature its buttons and chart."""
        n_known = int(values.count())
        all_items = counted(len(values), pool_preview.whole_pool.noun)
        quiet_label(f"Coverage: {n_known:,} of {all_items} ({100 * n_known // len(values)}%).")
        if not pool_preview.is_usable(feature.name):
            ui.label("It has too few values, or too many different texts, to be used in a design.")
            return
        with title_row:
            _add_rule_buttons(feature.name, values, on_new_rule)
        if not has_rule:
            _show_distribution(feature.name, values, on_new_rule)

    async def measure_and_show() -> None:
        """Measure the feature behind a spinner, and show its values if it is still selected."""
        with body.clear():
            ui.spinner()
        with showing_errors_in(error):
            try:
                values = await run_in_thread(pool_preview.values, feature.name)
            finally:
                body.clear()
            if not body.is_deleted:
                with body:
                    show_values(values)

    if feature.needs:
        with body:
            button = ui.button(
                f"Measure it, which needs {feature.needs}", on_click=measure_and_show
            )
            button.props("outline")
    else:
        await measure_and_show()


def _add_rule_buttons(feature: str, values: pd.Series, on_new_rule: RuleHandler) -> None:
    """Add the buttons that start a filter or a contrast on a feature."""
    for text, is_contrast in {"Filter": False, "Make conditions": True}.items():
        rule = default_rule(feature, values, is_contrast, rounding_step(values))
        button = ui.button(text, on_click=partial(on_new_rule, rule, False))
        button.props("outline dense").classes("px-3")


def _show_distribution(feature: str, values: pd.Series, on_new_rule: RuleHandler) -> None:
    """Show bars for a feature's categories, or a histogram on which a drag starts a filter."""
    if values.dtype != float:
        show_categories(values)
        return
    chart = with_aria_label(Histogram(values), f"The distribution of {feature}")
    chart.draw(counts=chart.bin_counts(values), ranges=[], can_drag=True)

    async def filter_by_drag(event: GenericEventArguments) -> None:
        """Draw the dragged range, and pass it on as a filter."""
        ranges = event.args["ranges"]
        chart.draw(ranges=ranges)
        await on_new_rule(Rule(feature, is_contrast=False, ranges=ranges), True)

    chart.on("ranges", filter_by_drag, throttle=0.03)
