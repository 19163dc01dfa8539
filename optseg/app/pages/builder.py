"""The list builder: choose items, filters, conditions and controls, and see what that leaves."""

import math
from functools import partial
from typing import Any

from nicegui import ui

from optseg.app import project
from optseg.app.again import values_of
from optseg.app.jobs import Job, Request
from optseg.app.pages.design import Rule, options_of, rule_from, usual_rule
from optseg.app.pages.rules import RuleCard, show_categories
from optseg.app.widgets.form import Form
from optseg.app.widgets.frame import (
    Latest,
    Message,
    address,
    address_of,
    aside,
    drafts,
    errors_in,
    frame,
    heading,
    named,
    panel,
)
from optseg.app.widgets.histogram import Histogram, step_for
from optseg.app.widgets.tables import show_reading
from optseg.app.widgets.work import Name, Work
from optseg.app.words import field_in
from optseg.core.errors import OptsegError, counted
from optseg.core.step import steps
from optseg.files.recipe import recipe_in
from optseg.stimuli.lists.survey import SOURCE, About, Survey, counts_of

BY_HAND, USUAL_SIZE = ["where", "contrast", "match"], 40
_surveys: dict[str, Survey] = {}  # the latest, so that a reload measures nothing again


def _survey(options: dict[str, Any]) -> Survey:
    names = [options.get("items"), options.get("lexicon"), *options.get("norms", [])]
    paths = {name: project.path_of(name) for name in names if name}
    key = repr([options, [path.stat().st_mtime for path in paths.values()]])
    if (found := _surveys.get(key)) is None:
        given = options | {n: paths[options[n]] for n in ("items", "lexicon") if n in options}
        found = Survey(given | {"norms": [paths[name] for name in options.get("norms", [])]})
        _surveys.clear()
        _surveys[key] = found
    return found


class Builder:
    def __init__(self, here: str, draft: dict[str, Any]) -> None:
        self.draft, self.rules, self.match = draft, draft["rules"], draft["controls"]
        self.survey: Survey | None = None
        self.cards: list[RuleCard] = []
        self.ticks: dict[str, ui.checkbox] = {}
        self.reopen, self.recount = Latest(self._open, 0.2), Latest(self._count)
        self.recheck = Latest(self._check, 0.3)
        fields = [option.field for option in steps()["make_lists"].options]
        others = [name for name in fields if name not in SOURCE]
        with panel().classes("source"):
            self.source = Form(
                "make_lists", draft, others, ["language", "items"], self.reopen, False
            )
        self.source.fields["items"].control.props("placeholder='The built-in words, or your own'")
        with ui.grid(columns="15rem minmax(0, 1fr) 21rem").classes("items-start"):
            with panel("Features").classes("in-view gap-1"):
                ui.label("Tick those to match, and click on a name to see it.").classes("quiet")
                self.features = ui.column().classes("gap-0 items-stretch")
            with ui.column().classes("in-view"):
                self.reading, self.detail = panel(), panel().classes("gap-1")
                self.stack = ui.column().classes("items-stretch")
            with ui.column().classes("in-view"):
                with panel("Candidates").classes("gap-2"):
                    self.cells, self.problem = ui.grid(columns=2).classes("gap-1"), Message()
                    self.matched = ui.label().classes("quiet")
                with panel().classes("brief"):
                    self.design = Form(
                        "make_lists",
                        draft,
                        SOURCE + BY_HAND,
                        ["size", "n_lists"],
                        self.recount,
                        False,
                    )
                    with ui.grid(columns=2).classes("items-end gap-2"):
                        self.name = Name(draft, "lists")
                        self.work = Work(here, here, self._failed, partial(self._done, here))
                    self.work.button("Make the lists", self._make)
                self.confounds = panel().classes("gap-0 empty:hidden")
        self.reopen()

    def _options(self) -> dict[str, Any]:
        return self.design.values() | options_of(self.rules, self.match)

    def _live_options(self) -> dict[str, Any]:
        return {
            name: own
            for name, own in self._options().items()
            if name in [*BY_HAND, "span", "size", "n_lists"]
        }

    async def _open(self) -> None:
        is_new, self.survey, self.reading.visible = self.survey is not None, None, False
        for part in (self.features, self.stack, self.cells, self.confounds, self.reading):
            part.clear()
        with self.detail.clear(), ui.row().classes("items-center"):
            ui.spinner()
            ui.label("Reading the items")
        self.source.show_error()
        try:
            survey = await aside(_survey, self.source.values())
            about = {own.name: own for own in await aside(survey.features)}
        except (OptsegError, OSError) as error:
            self.detail.clear().visible = False
            return self.source.show_error(str(error))
        self.survey, self.about, self.detail.visible = survey, about, True
        if (table := survey.whole.items.table) is not None:
            self.reading.visible = True
            with (
                self.reading,
                ui.expansion(
                    "How your items were read", value=is_new or not self.rules
                ) as self.table,
            ):
                show_reading(table)
            if (
                self.draft.get("size") == USUAL_SIZE and is_new
            ):  # untouched; one's own items are mostly split
                self.design.fields["size"].control.value = ""
            for form in (self.source, self.design):
                form.offer(table.columns)
        with errors_in(self.problem):
            for name in ("where", "contrast"):  # of lists whose design is being changed
                for text in self.draft.pop(name, []):
                    factor = await aside(survey.factor, text, name == "contrast")
                    self.rules.append(rule_from(factor, name == "contrast"))
        self._show_features()
        self.draft["looking"] = looking = (
            self.draft.get("looking") if self.draft.get("looking") in about else None
        )
        await self._look_at(looking or next(name for name in about if not about[name].needs))
        await self._show_rules()

    def _show_features(self) -> None:
        def tick(name: str, is_ticked: bool) -> None:
            self.match.setdefault(name, 1) if is_ticked else self.match.pop(name, None)
            self.recount()

        self.ticks.clear()
        with self.features.clear():
            for name in dict.fromkeys([*self.about, *self.match]):
                with ui.row().classes("feature"):
                    box = ui.checkbox(
                        value=name in self.match, on_change=lambda e, own=name: tick(own, e.value)
                    )
                    self.ticks[name] = named(box, f"Match {name}")
                    look = ui.button(name, on_click=partial(self._turn_to, name))
                    look.props("flat dense align=left color=dark").classes("grow font-normal")
                    if name in self.about and self.about[name].needs:
                        ui.icon("download", color="grey-6").tooltip(
                            f"Needs {self.about[name].needs}"
                        )

    async def _turn_to(self, name: str) -> None:
        if self.reading.visible:
            self.table.close()
        await self._look_at(name)

    async def _look_at(self, name: str, may_fetch: bool = False) -> None:
        if (survey := self.survey) is None or name not in self.about:
            return
        self.draft["looking"], about = name, self.about[name]
        for own, box in self.ticks.items():
            box.parent_slot.parent.classes(**{"add" if own == name else "remove": "chosen"})  # type: ignore[union-attr]
        with self.detail.clear():
            top, body = ui.row().classes("items-center gap-2"), self._describe(about)
        with top:
            heading(name)
            ui.space()
        if about.needs and not may_fetch:
            with body:
                ui.button(
                    f"Measure it, which needs {about.needs}",
                    on_click=lambda: self._look_at(name, True),
                ).props("outline")
            return
        with body:
            spinner = ui.spinner()
        with errors_in(self.detail_error):
            values = await aside(survey.values, name)
            if self.draft["looking"] != name or body.is_deleted:
                return
            with body:
                self._show_values(name, values, top)
        if not spinner.is_deleted:
            spinner.delete()

    def _describe(self, about: About) -> ui.column:
        meaning, unit, source = about.column
        ui.label(f"{meaning.rstrip('.')} ({unit}).")
        ui.label(f"Source: {source}").classes("quiet")
        self.detail_error = Message()
        return ui.column().classes("gap-1 items-stretch")

    def _show_values(self, name: str, values: Any, top: ui.row) -> None:
        assert self.survey is not None
        count, noun = int(values.count()), self.survey.whole.noun
        ui.label(
            f"Coverage: {count:,} of {counted(len(values), noun)} ({100 * count // len(values)}%)."
        ).classes("quiet")
        if not self.survey.is_usable(name):
            ui.label("It has too few values, or too many different texts, to be used in a design.")
            return
        step = step_for(values)
        if any(rule.feature == name for rule in self.rules):
            pass  # its card below has the histogram
        elif values.dtype != float:
            show_categories(values, None, self.recount)
        else:
            chart = named(Histogram(values), f"The distribution of {name}")
            chart.show(all=chart.counts(values), ranges=[], can_drag=True)
            chart.on(
                "ranges",
                lambda event: self._dragged(name, event.args["ranges"], chart),
                throttle=0.03,
            )
        with top:
            for text, is_contrast in {"Filter": False, "Make conditions": True}.items():
                ui.button(
                    text,
                    on_click=lambda own=is_contrast: self._add(usual_rule(name, values, own, step)),
                ).props("outline dense").classes("px-3")

    async def _dragged(self, name: str, ranges: list[dict[str, Any]], chart: Histogram) -> None:
        chart.show(ranges=ranges)
        if card := next(
            (c for c in self.cards if (c.rule.feature, c.rule.is_contrast) == (name, False)), None
        ):
            return card.move(ranges)
        await self._add(Rule(name, False, ranges), True)

    async def _add(self, rule: Rule, is_dragged: bool = False) -> None:
        self.rules[:] = [rule, *(own for own in self.rules if own.feature != rule.feature)]
        if rule.is_contrast:
            self.ticks[rule.feature].value = False
        await self._show_rules()
        if not is_dragged:
            await self._look_at(rule.feature)

    async def _show_rules(self) -> None:
        async def remove(rule: Rule) -> None:
            self.rules.remove(rule)
            await self._show_rules()
            await self._look_at(rule.feature)

        assert (survey := self.survey) is not None
        self.cards = []
        with self.stack.clear():
            if not self.rules:
                ui.label(
                    "Drag across a histogram to keep only that range. To compare kinds of item, "
                    "such as rare and frequent words, choose a feature and Make conditions."
                ).classes("quiet px-4")
            for rule in list(self.rules):
                try:
                    values = survey.values(survey.whole.items.resolve(rule.feature))
                    if values.count():
                        self.cards.append(
                            RuleCard(rule, values, self.recount, partial(remove, rule))
                        )
                        continue
                except OptsegError:
                    pass
                self.rules.remove(rule)
                Message("warning", f"These items have no {rule.feature}, so that rule is gone.")
        self.recount()

    async def _count(self) -> None:
        if (survey := self.survey) is None:
            return
        contrasted = {rule.feature for rule in self.rules if rule.is_contrast}
        for name, box in self.ticks.items():
            box.enabled = name not in contrasted
        self.matched.text = (
            f"Matched on {', '.join(self.match)}."
            if self.match
            else "Nothing is ticked to match yet."
        )
        options = self._live_options()
        self.cells.classes("opacity-50 transition-opacity delay-300")
        try:
            pool = await aside(survey.pool, options)
        except OptsegError as error:
            self.cells.clear()
            return self._failed(str(error))
        self._failed("")
        counts = counts_of(pool)
        needed = options.get("size", 1) * options.get("n_lists", 1 if pool.factors else 2)
        with self.cells.clear().classes(remove="opacity-50 delay-300"):
            for name, count in counts.items():
                with ui.column().classes(
                    "cell" + " short" * (count < needed) + " col-span-2" * (not name)
                ):
                    ui.label(f"{count:,}").classes("text-lg font-semibold count")
                    short = f", needs {needed:,}" * (count < needed)
                    ui.label((name.replace("_", " · ") or f"{pool.noun}s") + short).classes(
                        "text-xs"
                    )
        for card in self.cards:
            if card.chart is not None:
                card.chart.show(left=card.chart.counts(pool.values(card.rule.feature)))
        self.recheck()

    async def _check(self) -> None:
        options = self._live_options()
        with self.confounds.clear():
            if self.survey is None or not options["contrast"]:
                return
            ui.label("Looking for confounds").classes("quiet")
        try:
            gaps = await aside(self.survey.confounds, options)
        except OptsegError:  # the candidates' own count says why
            self.confounds.clear()
            return
        with self.confounds.clear():
            said = (
                "These conditions also differ in:"
                if gaps
                else "No other feature at hand differs much."
            )
            ui.label(said).classes("font-semibold" if gaps else "quiet")
            for name, gap in gaps.items():
                with ui.row().classes("items-center no-wrap gap-2"):
                    ui.label(name).classes("grow")
                    ui.label("in its shares" if math.isnan(gap) else f"{gap:.2f} SD").classes(
                        "quiet"
                    )
                    if name in self.ticks:
                        add = ui.button(
                            "Match", on_click=lambda own=name: self.ticks[own].set_value(True)
                        )
                        named(add.props("flat dense size=12px"), f"Also match {name}")

    def _failed(self, text: str) -> None:
        """Beside the rule, the field or the counts that it is about."""
        rules = {str(at): card.rule.text for at, card in enumerate(self.cards)}
        quoted = next(
            (
                at
                for at, own in rules.items()
                if own and (own in text or f"({own.partition('=')[0]} " in text)
            ),
            None,
        )
        for at, card in enumerate(self.cards):
            card.error.say(text * (str(at) == quoted))
        text *= quoted is None
        form = next(
            (f for f in (self.design, self.source) if field_in(text, f.values(), f.fields)), None
        )
        for own in (self.design, self.source):
            own.show_error(text * (own is form))
        self.problem.say(text * (form is None))

    def _done(self, here: str, job: Job) -> None:
        drafts.pop(here, None)  # the lists themselves lead back to their design
        ui.navigate.to(address_of(job.folder))

    async def _make(self) -> None:
        if settled := await self.name.settled():
            values = self.source.values() | self._options() | self.draft.get("carried", {})
            self.work.start("Matched lists", Request("make_lists", values, *settled))


def _draft_like(folder: str) -> dict[str, Any]:
    """The design of saved lists, with the items that were pinned in them."""
    if (recipe := recipe_in(project.path_of(folder))) is None:
        return {}
    values = values_of(folder, recipe)
    marks = drafts.get(f"marks {project.family_of(folder)}", {})
    pinned, struck = ([id for id in marks if marks[id] == own] for own in ("pinned", "struck"))
    carried = {"rejected": values.pop("rejected", []) + struck} | (
        {"keep": pinned} if pinned else {}
    )
    if (pictures := values.pop("pictures", None)) and values["items"].endswith("/pictures.csv"):
        values["items"] = pictures
    for name in ("sizes", "tolerance"):
        if isinstance(own := values.get(name), dict):
            values[name] = [f"{key}={number:g}" for key, number in own.items()]
    out = project.next_version(folder)
    return values | {"controls": values.pop("match", {}), "carried": carried, "out": out}


def page(source: str = "", like: str = "") -> None:
    here = address("lists", source=source, like=like)
    frame("Matched lists", f"A new version of {like}. Pinned items stay in it." * bool(like))
    with errors_in(Message()):
        if here not in drafts:
            start = (
                _draft_like(like)
                if like
                else {"items": source}
                if source
                else {"language": "en", "size": USUAL_SIZE}
            )
            drafts[here] = {"rules": [], "controls": {}} | start
        Builder(here, drafts[here])
