"""The list of features, each with a tick to match it; and a close look at one of them."""

from collections.abc import Awaitable, Callable
from functools import partial

import pandas as pd
from nicegui import ui
from nicegui.events import GenericEventArguments

from optseg.app.builder.design import Design, Rule, usual_rule
from optseg.app.builder.rules import show_categories
from optseg.app.widgets.frame import Message, aside, errors_in, heading, named
from optseg.app.widgets.histogram import Histogram, step_for
from optseg.core.errors import counted
from optseg.stimuli.lists.survey import About, Survey


class FeatureList:
    def __init__(
        self,
        about: dict[str, About],
        design: Design,
        chosen: Callable[[str], Awaitable[None]],
        changed: Callable[[], object],
    ) -> None:
        self.design, self.changed = design, changed
        self.rows: dict[str, ui.row] = {}
        self.ticks: dict[str, ui.checkbox] = {}
        for name in dict.fromkeys([*about, *design.match]):
            with ui.row().classes("feature") as self.rows[name]:
                box = ui.checkbox(value=name in design.match, on_change=partial(self._tick, name))
                self.ticks[name] = named(box, f"Match {name}")
                look = ui.button(name, on_click=partial(chosen, name))
                look.props("flat dense align=left color=dark").classes("grow font-normal")
                if name in about and (needs := about[name].needs):
                    ui.icon("download", color="grey-6").tooltip(f"Needs {needs}")

    def _tick(self, name: str) -> None:
        if self.ticks[name].value:
            self.design.match.setdefault(name, 1)
        else:
            self.design.match.pop(name, None)
        self.changed()

    def follow_design(self) -> None:
        """What is contrasted cannot be matched too."""
        contrasted = {rule.feature for rule in self.design.rules if rule.is_contrast}
        for name, box in self.ticks.items():
            box.enabled = name not in contrasted
            box.value = box.enabled and name in self.design.match
            self.rows[name].classes(remove="chosen", add="chosen" * (name == self.design.looking))


async def show_feature(
    survey: Survey,
    about: About,
    has_card: bool,
    ruled: Callable[[Rule, bool], Awaitable[None]],
) -> None:
    """`ruled` is told of a new rule, and whether it is being dragged."""
    with ui.row().classes("items-center gap-2") as top:
        heading(about.name)
        ui.space()
    meaning, unit, source = about.column
    ui.label(f"{meaning.rstrip('.')} ({unit}).")
    ui.label(f"Source: {source}").classes("quiet")
    error, body = Message(), ui.column().classes("gap-1 items-stretch")

    async def measure() -> None:
        with body.clear():
            ui.spinner()
        with errors_in(error):
            try:
                values = await aside(survey.values, about.name)
            finally:
                body.clear()
            if not body.is_deleted:
                with body:
                    _show_values(survey, about.name, values, has_card, ruled, top)

    if not about.needs:
        return await measure()
    with body:
        ui.button(f"Measure it, which needs {about.needs}", on_click=measure).props("outline")


def _show_values(
    survey: Survey,
    name: str,
    values: pd.Series,
    has_card: bool,
    ruled: Callable[[Rule, bool], Awaitable[None]],
    top: ui.row,
) -> None:
    count, everyone = int(values.count()), counted(len(values), survey.whole.noun)
    ui.label(f"Coverage: {count:,} of {everyone} ({100 * count // len(values)}%).").classes("quiet")
    if not survey.is_usable(name):
        ui.label("It has too few values, or too many different texts, to be used in a design.")
        return
    with top:
        for text, is_contrast in {"Filter": False, "Make conditions": True}.items():
            rule = usual_rule(name, values, is_contrast, step_for(values))
            button = ui.button(text, on_click=partial(ruled, rule, False))
            button.props("outline dense").classes("px-3")
    if has_card:  # which has the histogram
        return
    if values.dtype != float:
        return show_categories(values)
    chart = named(Histogram(values), f"The distribution of {name}")
    chart.show(all=chart.counts(values), ranges=[], can_drag=True)

    async def dragged(event: GenericEventArguments) -> None:
        chart.show(ranges=event.args["ranges"])
        await ruled(Rule(name, False, event.args["ranges"]), True)

    chart.on("ranges", dragged, throttle=0.03)
