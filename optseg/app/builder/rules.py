"""The list builder's card for one filter or contrast."""

from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd
from nicegui import ui
from nicegui.events import ValueChangeEventArguments

from optseg.app.builder.design import Rule, end_text
from optseg.app.widgets.frame import Message, heading, named, panel
from optseg.app.widgets.histogram import COLOURS, Histogram

MOST_CATEGORIES = 60


def show_categories(
    values: pd.Series, chosen: list[str] | None = None, changed: Callable[[], Any] = lambda: None
) -> None:
    """With `chosen`, each can be ticked."""

    def tick(name: str, is_ticked: bool) -> None:
        assert chosen is not None
        chosen.append(name) if is_ticked else chosen.remove(name)
        changed()

    counts = values.value_counts().head(MOST_CATEGORIES)
    with ui.grid(columns="minmax(6rem, auto) 1fr auto").classes(
        "items-center gap-x-3 gap-y-1 max-h-44 overflow-y-auto"
    ):
        for name in dict.fromkeys([*counts.index, *(chosen or [])]):
            if chosen is None:
                ui.label(name)
            else:
                ui.checkbox(
                    name, value=name in chosen, on_change=lambda e, own=name: tick(own, e.value)
                )
            share = counts.get(name, 0) / counts.max()
            ui.element().classes("h-3 rounded-sm bg-[#7f95ab]").style(f"width: {share:.1%}")
            ui.label(f"{counts[name]:,}" if name in counts else "").classes("quiet text-right")


class RuleCard:
    def __init__(
        self, rule: Rule, values: pd.Series, changed: Callable[[], Any], remove: Callable[[], Any]
    ) -> None:
        self.rule, self.changed = rule, changed
        self.chart: Histogram | None = None
        with panel().classes("gap-1 py-3"):
            with ui.row().classes("items-center gap-2"):
                heading(rule.feature)
                ui.label("conditions" if rule.is_contrast else "filter").classes("pill")
                ui.space()
                if rule.is_contrast and values.dtype == float:
                    ui.button("Add a level", on_click=self._add_level).props("flat dense")
                closing = ui.button(icon="close", on_click=remove).props(
                    "flat dense round size=sm color=grey-8"
                )
                named(closing, f"Remove the rule on {rule.feature}")
            if values.dtype == float:
                self.chart = named(Histogram(values), f"The ranges of {rule.feature}")
                self.chart.show(all=self.chart.counts(values), ranges=rule.ranges, can_drag=True)
                self.chart.on(
                    "ranges", lambda event: self.move(event.args["ranges"]), throttle=0.03
                )
                self.rows = ui.row().classes("gap-x-6 gap-y-1")
                self.typo = Message()
                self._show_ends()
            else:
                show_categories(values, rule.categories, changed)
            self.error = Message()

    def _show_ends(self) -> None:
        """The same ranges as numbers, for the keyboard."""
        self.boxes: list[tuple[int, str, ui.input]] = []
        self.typo.say(self.rule.typo)
        assert self.chart is not None
        with self.rows.clear():
            for at, own in enumerate(self.rule.ranges):
                with ui.row().classes("items-center gap-1 no-wrap"):
                    ui.label("●").style(f"color: {COLOURS[at % len(COLOURS)]}")
                    if self.rule.is_contrast:
                        name = ui.input(
                            value=own["name"],
                            on_change=lambda e, at=at: self._set(at, "name", e.value),
                        )
                        named(
                            name.classes("w-16"),
                            f"The name of level {at + 1} of {self.rule.feature}",
                        )
                    for end, word in {"low": "from", "high": "to"}.items():
                        label = " ".join(filter(None, [self.rule.feature, own["name"], word]))
                        box = ui.input(
                            value=own.get(f"typed_{end}") or end_text(own[end]),
                            placeholder=word,
                            on_change=partial(self._typed, at, end),
                        )
                        self.boxes.append((at, end, named(box.classes("w-24"), label)))
                    if len(self.rule.ranges) > 2:
                        less = ui.button(
                            icon="remove", on_click=lambda at=at: self._remove_level(at)
                        )
                        named(less.props("flat dense round size=sm"), "Remove this level")

    def _typed(self, at: int, end: str, event: ValueChangeEventArguments) -> None:
        self.rule.type_end(at, end, event.value or "")
        self.typo.say(self.rule.typo)
        self._draw()

    def _set(self, at: int, key: str, value: Any) -> None:
        if self.rule.ranges[at][key] != value:
            self.rule.ranges[at][key] = value
            self._draw()

    def _draw(self) -> None:
        assert self.chart is not None
        self.chart.show(ranges=[dict(own) for own in self.rule.ranges])
        self.changed()

    def move(self, ranges: list[dict[str, Any]]) -> None:
        self.rule.ranges[:] = [
            {key: dragged[key] for key in ("name", "low", "high")} for dragged in ranges
        ]
        for at, end, box in self.boxes:
            box.value = end_text(ranges[at][end])
        self._draw()

    def _add_level(self) -> None:
        """Between the last two, if they leave room."""
        assert self.chart is not None
        *_, below, above = ranges = self.rule.ranges
        low, high = (
            (own or 0) + way * self.chart.step
            for own, way in [(below["high"], 1), (above["low"], -1)]
        )
        name = "middle" if len(ranges) == 2 else f"level{len(ranges) + 1}"
        low, high = (float(f"{end:.10g}") for end in (low, max(low, high)))
        ranges.insert(-1, {"name": name, "low": low, "high": high})
        self._show_ends()
        self._draw()

    def _remove_level(self, at: int) -> None:
        del self.rule.ranges[at]
        self._show_ends()
        self._draw()
