"""The list builder's card for one filter or contrast."""

from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd
from nicegui import ui
from nicegui.events import ValueChangeEventArguments

from optseg.app.builder.design import Rule, range_end_text, without_float_noise
from optseg.app.widgets.frame import heading, panel, with_aria_label
from optseg.app.widgets.histogram import COLOURS, Histogram
from optseg.app.widgets.messages import Message

MAX_CATEGORIES = 60


def show_categories(
    values: pd.Series, ticked: list[str] | None = None, on_change: Callable[[], Any] = lambda: None
) -> None:
    """Show a bar and a count for each of the commonest categories among these values.

    With a list `ticked`, each category gets a checkbox, which changes that list in place.
    """

    def store_tick(category: str, event: ValueChangeEventArguments) -> None:
        """Add a category to the ticked ones or remove it, and report the change."""
        assert ticked is not None
        if event.value:
            ticked.append(category)
        else:
            ticked.remove(category)
        on_change()

    counts = values.value_counts().head(MAX_CATEGORIES)
    grid = ui.grid(columns="minmax(6rem, auto) 1fr auto")
    with grid.classes("items-center gap-x-3 gap-y-1 max-h-44 overflow-y-auto"):
        for category in dict.fromkeys([*counts.index, *(ticked or [])]):
            if ticked is None:
                ui.label(category)
            else:
                ui.checkbox(
                    category, value=category in ticked, on_change=partial(store_tick, category)
                )
            bar_length = counts.get(category, 0) / counts.max()
            ui.element().classes("h-3 rounded-sm bg-[#7f95ab]").style(f"width: {bar_length:.1%}")
            count_text = f"{counts[category]:,}" if category in counts else ""
            ui.label(count_text).classes("quiet text-right")


class RuleCard:
    """A panel in which a rule's ranges are dragged or typed, or its categories are ticked."""

    def __init__(
        self,
        rule: Rule,
        values: pd.Series,
        on_change: Callable[[], Any],
        on_remove: Callable[[], Any],
    ) -> None:
        """Add the card, which edits `rule` in place. `values` are its feature's, for all items."""
        self.rule = rule
        self._on_change = on_change
        self.chart: Histogram | None = None  # a rule on categories has none
        self._end_boxes: dict[tuple[int, str], ui.input] = {}  # by a range's index and a side
        is_numeric = values.dtype == float
        with panel().classes("gap-1 py-3"):
            with ui.row().classes("items-center gap-2"):
                heading(rule.feature)
                ui.label("conditions" if rule.is_contrast else "filter").classes("pill")
                ui.space()
                if rule.is_contrast and is_numeric:
                    ui.button("Add a level", on_click=self._add_level).props("flat dense")
                remove_button = ui.button(icon="close", on_click=on_remove)
                remove_button.props("flat dense round size=sm color=grey-8")
                with_aria_label(remove_button, f"Remove the rule on {rule.feature}")
            if is_numeric:
                self._add_range_editor(values)
            else:
                show_categories(values, rule.categories, on_change)
            self.error = Message()

    def _add_range_editor(self, values: pd.Series) -> None:
        """Add the histogram with the ranges to drag, and below it the boxes to type them in."""
        chart = with_aria_label(Histogram(values), f"The ranges of {self.rule.feature}")
        chart.draw(counts=chart.bin_counts(values), ranges=self.rule.ranges, can_drag=True)
        chart.on("ranges", lambda event: self.set_ranges(event.args["ranges"]), throttle=0.03)
        self.chart = chart
        self._range_rows = ui.row().classes("gap-x-6 gap-y-1")
        self._typing_error = Message()
        self._rebuild_range_boxes()

    def _rebuild_range_boxes(self) -> None:
        """Replace the boxes that show the ranges as numbers, for those who use the keyboard."""
        self._end_boxes.clear()
        self._typing_error.show(self.rule.typing_error)
        with self._range_rows.clear():
            for index in range(len(self.rule.ranges)):
                with ui.row().classes("items-center gap-1 no-wrap"):
                    self._add_range_boxes(index)

    def _add_range_boxes(self, index: int) -> None:
        """Add one range's colour, the boxes for its name and ends, and a button to remove it."""
        rule = self.rule
        limits = rule.ranges[index]
        ui.label("●").style(f"color: {COLOURS[index % len(COLOURS)]}")
        if rule.is_contrast:
            name_box = ui.input(value=limits["name"], on_change=partial(self._rename_level, index))
            name_box.classes("w-16")
            with_aria_label(name_box, f"The name of level {index + 1} of {rule.feature}")
        for side, preposition in {"low": "from", "high": "to"}.items():
            box = ui.input(
                value=limits.get(f"typed_{side}") or range_end_text(limits[side]),
                placeholder=preposition,
                on_change=partial(self._store_typed_end, index, side),
            )
            label = " ".join(filter(None, [rule.feature, limits["name"], preposition]))
            self._end_boxes[index, side] = with_aria_label(box.classes("w-24"), label)
        if len(rule.ranges) > 2:
            button = ui.button(icon="remove", on_click=partial(self._remove_level, index))
            with_aria_label(button.props("flat dense round size=sm"), "Remove this level")

    def _store_typed_end(self, index: int, side: str, event: ValueChangeEventArguments) -> None:
        """Set a range's end from its box, and show an error if the text is not a number."""
        self.rule.set_end_from_text(index, side, event.value or "")
        self._typing_error.show(self.rule.typing_error)
        self._redraw_and_notify()

    def _rename_level(self, index: int, event: ValueChangeEventArguments) -> None:
        """Give a level of the contrast the name in its box."""
        if self.rule.ranges[index]["name"] != event.value:
            self.rule.ranges[index]["name"] = event.value
            self._redraw_and_notify()

    def _redraw_and_notify(self) -> None:
        """Draw the rule's ranges on the histogram, and tell the builder that they have changed."""
        assert self.chart is not None
        self.chart.draw(ranges=[dict(limits) for limits in self.rule.ranges])
        self._on_change()

    def set_ranges(self, ranges: list[dict[str, Any]]) -> None:
        """Replace the rule's ranges by dragged ones, and update the boxes and the histogram."""
        self.rule.ranges[:] = [
            {key: limits[key] for key in ("name", "low", "high")} for limits in ranges
        ]
        for (index, side), box in self._end_boxes.items():
            box.value = range_end_text(ranges[index][side])
        self._redraw_and_notify()

    def _add_level(self) -> None:
        """Insert a level before the last one, in whatever room the last two leave between them."""
        assert self.chart is not None
        ranges = self.rule.ranges
        below, above = ranges[-2:]
        low = (below["high"] or 0) + self.chart.step
        high = max(low, (above["low"] or 0) - self.chart.step)
        name = "middle" if len(ranges) == 2 else f"level{len(ranges) + 1}"
        level = {"name": name, "low": without_float_noise(low), "high": without_float_noise(high)}
        ranges.insert(-1, level)
        self._rebuild_range_boxes()
        self._redraw_and_notify()

    def _remove_level(self, index: int) -> None:
        """Delete one level of the contrast, and show those that remain."""
        del self.rule.ranges[index]
        self._rebuild_range_boxes()
        self._redraw_and_notify()
