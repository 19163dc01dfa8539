"""The builder's page: it lays out the parts, and keeps them in step with the design."""

from functools import partial
from pathlib import Path
from typing import Any

from nicegui import ui

from optseg.app import project, versions
from optseg.app.builder.candidates import show_cells, show_confounds
from optseg.app.builder.carried import CarriedPanel, about_pins
from optseg.app.builder.design import USUAL_SIZE, Design, Rule, first_draft, rule_from
from optseg.app.builder.features import FeatureList, show_feature
from optseg.app.builder.rules import RuleCard
from optseg.app.jobs import Job, Request, with_paths
from optseg.app.widgets import frame
from optseg.app.widgets.form import Form
from optseg.app.widgets.frame import Latest, Message, aside, drafts, errors_in, panel
from optseg.app.widgets.tables import show_reading
from optseg.app.widgets.work import Name, Work
from optseg.app.words import field_in
from optseg.core.arguments import several
from optseg.core.errors import OptsegError
from optseg.stimuli.lists.spec import ListsSpec
from optseg.stimuli.lists.survey import SOURCE, Survey

BY_HAND = ["where", "contrast", "match"]
_HINT = (
    "Drag across a histogram to keep only that range. To compare kinds of item, such as rare and "
    "frequent words, choose a feature and Make conditions."
)
_surveys: dict[str, Survey] = {}  # the latest, so that a reload measures nothing again


def _survey(options: dict[str, Any]) -> Survey:
    options = with_paths("make_lists", options, project.path_of)
    paths = [one for given in options.values() for one in several(given) if isinstance(one, Path)]
    key = repr([options, [path.stat().st_mtime for path in paths if path.exists()]])
    if (found := _surveys.get(key)) is None:
        found = Survey(options)
        _surveys.clear()
        _surveys[key] = found
    return found


class Builder:
    def __init__(self, here: str, draft: dict[str, Any]) -> None:
        self.here, self.draft = here, draft
        self.design: Design = draft["design"]
        like = self.design.carried.folder
        self.survey: Survey | None = None
        self.cards: list[RuleCard] = []
        self.reopen, self.recount = Latest(self._open, 0.2), Latest(self._count)
        self.recheck = Latest(self._check, 0.3)
        form = partial(Form, "make_lists", draft, previews=False)
        with panel().classes("source"):
            others = ListsSpec.model_fields.keys() - SOURCE
            self.source = form(others, ["language", "items"], self.reopen)
        self.source.fields["items"].control.props("placeholder='The built-in words, or your own'")
        with ui.grid(columns="15rem minmax(0, 1fr) 21rem").classes("items-start"):
            with panel("Features").classes("in-view gap-1"):
                ui.label("Tick those to match, and click on a name to see it.").classes("quiet")
                self.side = ui.column().classes("gap-0 items-stretch")
            with ui.column().classes("in-view"):
                self.carried = CarriedPanel(self.design.carried, self.reopen)
                self.reading = panel().classes("empty:hidden")
                self.detail = panel().classes("gap-1 empty:hidden")
                self.stack = ui.column().classes("items-stretch")
            with ui.column().classes("in-view"):
                with panel("Candidates").classes("gap-2"):
                    self.cells, self.problem = ui.grid(columns=2).classes("gap-1"), Message()
                    self.matched = ui.label().classes("quiet")
                with panel().classes("brief"):
                    self.sizes = form(SOURCE + BY_HAND, ["size", "n_lists"], self.recount)
                    with ui.grid(columns=2).classes("items-end gap-2 sticky bottom-0 bg-white"):
                        self.name = Name(draft, versions.next_name(like) if like else "lists")
                        self.work = Work(here, here, self._failed, self._done)
                    self.work.button("Make the lists", self._make)
                self.confounds = panel().classes("gap-0 empty:hidden")
        self.reopen()

    def _options(self) -> dict[str, Any]:
        """Those that decide who is a candidate."""
        given = self.sizes.values()
        sizes = {
            name: given[name] for name in ("span", "size", "sizes", "n_lists") if name in given
        }
        return sizes | self.design.options | {"rejected": list(self.design.carried.rejected)}

    async def _open(self) -> None:
        is_new, self.survey = self.survey is not None, None
        for part in (self.side, self.stack, self.cells, self.confounds, self.reading):
            part.clear()
        with self.detail.clear(), ui.row().classes("items-center"):
            ui.spinner()
            ui.label("Reading the items")
        self.source.show_error()
        try:
            survey = await aside(_survey, self.design.carried.added_to(self.source.values()))
            self.about = {own.name: own for own in await aside(survey.features)}
            await self._read_earlier_rules(survey)
        except (OptsegError, OSError) as error:
            self.detail.clear()
            return self.source.show_error(str(error))
        self.survey = survey
        self.table: ui.expansion | None = None
        if (table := survey.whole.items.table) is not None:
            is_open = is_new or not self.design.rules
            with (
                self.reading,
                ui.expansion("How your items were read", value=is_open) as self.table,
            ):
                show_reading(table)
            is_usual = self.draft.get("size") == USUAL_SIZE and not self.design.carried.folder
            if is_new and is_usual:  # one's own items are mostly split
                self.sizes.fields["size"].control.value = ""
            for form in (self.source, self.sizes):
                form.offer(table.columns)
        with self.side:
            self.features = FeatureList(self.about, self.design, self._turn_to, self.recount)
        if self.design.looking not in self.about:
            self.design.looking = next(name for name, own in self.about.items() if not own.needs)
        await self._show_rules()
        await self._look()

    async def _read_earlier_rules(self, survey: Survey) -> None:
        """Each stays among the options as a text until it is a rule, so that none is ever lost."""
        for name, texts in self.design.unread.items():
            for text in list(texts):
                factor = await aside(survey.factor, text, name == "contrast")
                if text in texts:  # or the same page in another tab has read it meanwhile
                    texts.remove(text)
                    self.design.rules.append(rule_from(factor, name == "contrast"))

    async def _turn_to(self, name: str) -> None:
        if self.table is not None:
            self.table.close()
        self.design.looking = name
        await self._look()

    async def _look(self) -> None:
        self.features.follow_design()
        if self.survey and (about := self.about.get(self.design.looking)):
            has_card = any(rule.feature == about.name for rule in self.design.rules)
            with self.detail.clear():
                await show_feature(self.survey, about, has_card, self._add)

    async def _add(self, rule: Rule, is_dragged: bool) -> None:
        rules = self.design.rules
        if is_dragged and self.cards and self.cards[0].rule.feature == rule.feature:
            return self.cards[0].move(rule.ranges)
        rules[:] = [rule, *(own for own in rules if own.feature != rule.feature)]
        await self._show_rules()
        if not is_dragged:
            await self._look()

    async def _remove(self, rule: Rule) -> None:
        self.design.rules.remove(rule)
        await self._show_rules()
        await self._turn_to(rule.feature)

    async def _show_rules(self) -> None:
        assert self.survey is not None
        usable = [await aside(self.survey.usable_values, own.feature) for own in self.design.rules]
        self.cards = []
        with self.stack.clear():
            for rule, values in zip(list(self.design.rules), usable, strict=False):
                if values is None:
                    self.design.rules.remove(rule)
                    Message("warning", f"These items have no {rule.feature}, so that rule is gone.")
                else:
                    remove = partial(self._remove, rule)
                    self.cards.append(RuleCard(rule, values, self.recount, remove))
            ui.label(_HINT).classes("quiet px-4").set_visibility(not self.cards)
        self.features.follow_design()
        self.recount()

    async def _count(self) -> None:
        if self.survey is None:
            return
        matched, options = ", ".join(self.design.match), self._options()
        self.matched.text = f"Matched on {matched}." if matched else "Nothing is ticked to match."
        if any(rule.typo for rule in self.design.rules):  # whose counts would be of another range
            self.cells.clear()
            self.confounds.clear()
            return
        self.cells.classes("opacity-50 transition-opacity delay-300")  # if it takes that long
        try:
            pool = await aside(self.survey.pool, options)
        except OptsegError as error:
            self.cells.clear()
            return self._failed(str(error))
        self._failed("")
        with self.cells.clear().classes(remove="opacity-50 delay-300"):
            show_cells(pool, options)
        for card in self.cards:
            if card.chart is not None:
                card.chart.show(left=card.chart.counts(pool.values(card.rule.feature)))
        self.recheck()

    async def _check(self) -> None:
        options = self._options()
        with self.confounds.clear():
            if self.survey is None or not options["contrast"]:
                return
            ui.label("Looking for confounds").classes("quiet")
        try:
            gaps = await aside(self.survey.confounds, options)
        except OptsegError:  # the candidates' own count says why
            gaps = None
        with self.confounds.clear():
            if gaps is not None:
                show_confounds(gaps, self.features.ticks)

    def _failed(self, text: str) -> None:
        """Beside the rule, the field or the counts that it is about."""
        card = next((card for card in self.cards if card.rule.is_named_in(text)), None)
        forms = [self.sizes, self.source]
        if self.carried.is_named_in(text):
            self.carried.error.say(about_pins(text))
            text = "Some pinned items do not fit this design. Unpin them, or change the design."
        else:
            self.carried.error.say()
        place = card or next(
            (own for own in forms if field_in(text, own.values(), own.fields)), None
        )
        for other in self.cards:
            other.error.say(text * (other is place))
        for form in forms:
            form.show_error(text * (form is place))
        self.problem.say(text * (place is None))

    def _done(self, job: Job) -> None:
        drafts.pop(self.here, None)  # the lists themselves lead back to their design
        ui.navigate.to(frame.address_of(job.folder))

    async def _make(self) -> None:
        if typos := [rule.typo for rule in self.design.rules if rule.typo]:
            return self.problem.say(typos[0])
        carried = self.design.carried
        with errors_in(self.problem):
            carried.follow_marks()  # which may have been set in another tab
            self.carried.show()
            if settled := await self.name.settled():
                values = self.source.values() | self.sizes.values() | self.design.options
                request = Request(
                    "make_lists", carried.added_to(values), *settled, carried.folder, carried.pinned
                )
                self.work.start("Matched lists", request)


def page(source: str = "", like: str = "") -> None:
    here = frame.address("lists", source=source, like=like)
    frame.frame("Matched lists", f"A new version of {like}." if like else "")
    with errors_in(Message()):
        is_replaced = (
            like
            and here in drafts
            and (drafts[here]["design"].carried.marks.table != versions.identity_of(like))
        )
        if here not in drafts or is_replaced:
            drafts[here] = first_draft(source, like)
        drafts[here]["design"].carried.follow_marks()
        Builder(here, drafts[here])
