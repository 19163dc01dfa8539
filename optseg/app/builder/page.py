"""The builder's page: it lays out the parts, and keeps them in step with the design."""

from functools import partial
from pathlib import Path
from typing import Any

from nicegui import ui

from optseg.app import project, versions
from optseg.app.builder.candidates import show_candidate_counts, show_confounds
from optseg.app.builder.design import DEFAULT_SIZE, ListDesign, Rule, new_draft, rule_from_factor
from optseg.app.builder.features import FeatureList, show_feature
from optseg.app.builder.inherited_items import InheritedItemsPanel, reword_for_pins
from optseg.app.builder.rules import RuleCard
from optseg.app.jobs import Job, StepRequest, with_paths
from optseg.app.labels import field_of_error
from optseg.app.widgets.addresses import folder_address, page_address
from optseg.app.widgets.background import Debouncer, run_in_thread
from optseg.app.widgets.form import Form
from optseg.app.widgets.frame import drafts, panel, quiet_label, start_page
from optseg.app.widgets.job_runner import JobRunner
from optseg.app.widgets.messages import Message, showing_errors_in
from optseg.app.widgets.save_as import SaveAsField
from optseg.app.widgets.tables import show_input_preview
from optseg.core.arguments import as_list
from optseg.core.errors import OptsegError
from optseg.files.tables import Table
from optseg.stimuli.lists.pool_preview import POOL_OPTIONS, PoolPreview
from optseg.stimuli.lists.spec import ListsSpec

# These are set with cards and ticks, so they have no field.
_DESIGN_OPTIONS = ["where", "contrast", "match"]
_SIZE_OPTIONS = ("span", "size", "sizes", "n_lists")
_HINT = (
    "Drag across a histogram to keep only that range. To compare kinds of item, such as rare and "
    "frequent words, choose a feature and Make conditions."
)
# This holds one at most, so that a reload measures nothing again.
_latest_pool_preview: dict[str, PoolPreview] = {}


def show_builder_page(source: str = "", like: str = "") -> None:
    """Show the list builder, for the items in `source` or for a new version of the lists `like`."""
    address = page_address("lists", source=source, like=like)
    start_page("Matched lists", f"A new version of {like}." if like else "")
    with showing_errors_in(Message()):
        if address not in drafts or _is_outdated(drafts[address]["design"]):
            drafts[address] = new_draft(source, like)
        drafts[address]["design"].inherited.sync_with_marks()
        ListBuilder(address, drafts[address])


def _is_outdated(design: ListDesign) -> bool:
    """Return whether other lists have replaced those that a design was taken from."""
    folder = design.inherited.folder
    return bool(folder) and design.inherited.marks.table != versions.main_table_hash(folder)


def _load_pool_preview(options: dict[str, Any]) -> PoolPreview:
    """Read the items that these options name, unless the last call read the very same files."""
    options = with_paths("make_lists", options, project.path_of)
    entries = [entry for value in options.values() for entry in as_list(value)]
    paths = [entry for entry in entries if isinstance(entry, Path) and entry.exists()]
    key = repr([options, [path.stat().st_mtime for path in paths]])
    pool_preview = _latest_pool_preview.get(key)
    if pool_preview is None:
        pool_preview = PoolPreview(options)
        _latest_pool_preview.clear()
        _latest_pool_preview[key] = pool_preview
    return pool_preview


class ListBuilder:
    """The page's parts: the items' source on top, then the features, the rules and the counts."""

    def __init__(self, address: str, draft: dict[str, Any]) -> None:
        """Lay out the page with this address from its draft, and start to read the items."""
        self._address = address
        self._draft = draft
        self._design: ListDesign = draft["design"]
        self._pool_preview: PoolPreview | None = None  # None until the items have been read
        self._cards: list[RuleCard] = []
        self._input_expansion: ui.expansion | None = None
        self._items_update = Debouncer(self._load_items, 0.2)
        self._counts_update = Debouncer(self._count_candidates)
        self._confounds_update = Debouncer(self._find_confounds, 0.3)

        self._add_source_form()
        with ui.grid(columns="15rem minmax(0, 1fr) 21rem").classes("items-start"):
            with panel("Features").classes("in-view gap-1"):
                quiet_label("Tick those to match, and click on a name to see it.")
                self._features_area = ui.column().classes("gap-0 items-stretch")
            with ui.column().classes("in-view"):
                self._inherited_panel = InheritedItemsPanel(
                    self._design.inherited, self._items_update.request
                )
                self._input_area = panel().classes("empty:hidden")
                self._detail_area = panel().classes("gap-1 empty:hidden")
                self._cards_area = ui.column().classes("items-stretch")
            with ui.column().classes("in-view"):
                with panel("Candidates").classes("gap-2"):
                    self._counts_area = ui.grid(columns=2).classes("gap-1")
                    self._error = Message()
                    self._matched_label = quiet_label()
                self._add_size_form()
                self._confounds_area = panel().classes("gap-0 empty:hidden")
        self._items_update.request()

    def _add_source_form(self) -> None:
        """Add the form for the options that say which items there are."""
        with panel().classes("source"):
            self._source_form = Form(
                "make_lists",
                self._draft,
                omitted=ListsSpec.model_fields.keys() - POOL_OPTIONS,
                common=["language", "items"],
                on_change=self._items_update.request,
                previews_input=False,
            )
        items_select = self._source_form.fields["items"].control
        items_select.props("placeholder='The built-in words, or your own'")

    def _add_size_form(self) -> None:
        """Add the form for the lists' sizes and all other options, with the button to make them."""
        earlier_lists = self._design.inherited.folder
        usual_name = versions.next_version_name(earlier_lists) if earlier_lists else "lists"
        with panel().classes("brief"):
            self._size_form = Form(
                "make_lists",
                self._draft,
                omitted=[*POOL_OPTIONS, *_DESIGN_OPTIONS],
                common=["size", "n_lists"],
                on_change=self._counts_update.request,
                previews_input=False,
            )
            with ui.grid(columns=2).classes("items-end gap-2 sticky bottom-0 bg-white"):
                self._save_as = SaveAsField(self._draft, usual_name)
                self._runner = JobRunner(
                    self._address, self._address, self._show_error, self._open_new_lists
                )
            self._runner.add_button("Make the lists", self._make_lists)

    def _candidate_options(self) -> dict[str, Any]:
        """Return the options that decide which items are candidates, and how many are needed."""
        values = self._size_form.values()
        sizes = {name: values[name] for name in _SIZE_OPTIONS if name in values}
        return sizes | self._design.options | {"rejected": list(self._design.inherited.rejected)}

    async def _load_items(self) -> None:
        """Read the items that the source form names, and fill the rest of the page anew."""
        has_source_changed = self._pool_preview is not None
        self._pool_preview = None
        self._show_loading()
        options = self._design.inherited.add_to_options(self._source_form.values())
        try:
            pool_preview = await run_in_thread(_load_pool_preview, options)
            features = await run_in_thread(pool_preview.features)
            self._features = {feature.name: feature for feature in features}
            await self._parse_inherited_rules(pool_preview)
        except (OptsegError, OSError) as error:
            self._detail_area.clear()
            self._source_form.show_error(str(error))
            return
        self._pool_preview = pool_preview
        self._input_expansion = None
        if pool_preview.whole_pool.items.table is not None:
            self._show_user_table(pool_preview.whole_pool.items.table, has_source_changed)
        with self._features_area:
            self._feature_list = FeatureList(
                self._features, self._design, self._select_feature, self._counts_update.request
            )
        if self._design.shown_feature not in self._features:
            self._design.shown_feature = next(f.name for f in features if not f.needs)
        await self._show_rule_cards()
        await self._show_selected_feature()

    def _show_loading(self) -> None:
        """Empty every part of the page that depends on the items, and show a spinner."""
        for area in (
            self._features_area,
            self._cards_area,
            self._counts_area,
            self._confounds_area,
            self._input_area,
        ):
            area.clear()
        with self._detail_area.clear(), ui.row().classes("items-center"):
            ui.spinner()
            ui.label("Reading the items")
        self._source_form.clear_errors()

    def _show_user_table(self, table: Table, has_source_changed: bool) -> None:
        """Show how the user's table of items was read, and adapt the forms to that table."""
        starts_open = has_source_changed or not self._design.rules
        with self._input_area:
            self._input_expansion = ui.expansion("How your items were read", value=starts_open)
            with self._input_expansion:
                show_input_preview(table)
        has_default_size = (
            self._draft.get("size") == DEFAULT_SIZE and not self._design.inherited.folder
        )
        # A user's items are mostly all to be used, which an empty size means.
        if has_source_changed and has_default_size:
            self._size_form.fields["size"].control.value = ""
        self._source_form.offer_columns(table.columns)
        self._size_form.offer_columns(table.columns)

    async def _parse_inherited_rules(self, pool_preview: PoolPreview) -> None:
        """Turn an earlier version's `where` and `contrast` texts into the design's rules.

        Each stays among the options as a text until it is a rule, so that none is ever lost.
        """
        for option_name, texts in self._design.unparsed_rules.items():
            is_contrast = option_name == "contrast"
            for text in list(texts):
                factor = await run_in_thread(pool_preview.factor, text, is_contrast)
                if text in texts:  # or the same page in another tab has parsed it meanwhile
                    texts.remove(text)
                    self._design.rules.append(rule_from_factor(factor, is_contrast))

    async def _select_feature(self, name: str) -> None:
        """Make a feature the one that is shown in detail, and fold away the preview of the file."""
        if self._input_expansion is not None:
            self._input_expansion.close()
        self._design.shown_feature = name
        await self._show_selected_feature()

    async def _show_selected_feature(self) -> None:
        """Highlight the selected feature in the list, and show its details."""
        self._feature_list.refresh()
        feature = self._features.get(self._design.shown_feature)
        if self._pool_preview is None or feature is None:
            return
        has_rule = any(rule.feature == feature.name for rule in self._design.rules)
        with self._detail_area.clear():
            await show_feature(self._pool_preview, feature, has_rule, self._add_rule)

    async def _add_rule(self, rule: Rule, is_being_dragged: bool) -> None:
        """Put a rule first in the design, in place of any other rule on its feature.

        While a drag goes on, only the card that the drag's start has made is updated.
        """
        if is_being_dragged and self._cards and self._cards[0].rule.feature == rule.feature:
            self._cards[0].set_ranges(rule.ranges)
            return
        other_rules = [other for other in self._design.rules if other.feature != rule.feature]
        self._design.rules[:] = [rule, *other_rules]
        await self._show_rule_cards()
        if not is_being_dragged:  # or the histogram would go from under the pointer
            await self._show_selected_feature()

    async def _remove_rule(self, rule: Rule) -> None:
        """Take a rule out of the design, and show its feature in detail."""
        self._design.rules.remove(rule)
        await self._show_rule_cards()
        await self._select_feature(rule.feature)

    async def _show_rule_cards(self) -> None:
        """Draw a card for each rule, and have the candidates counted again.

        A rule on a feature that the items lack is removed, with a warning.
        """
        assert self._pool_preview is not None
        values_of_rules = [
            await run_in_thread(self._pool_preview.usable_values, rule.feature)
            for rule in self._design.rules
        ]
        self._cards = []
        with self._cards_area.clear():
            for rule, values in zip(list(self._design.rules), values_of_rules, strict=False):
                if values is None:
                    self._design.rules.remove(rule)
                    Message("warning", f"These items have no {rule.feature}, so that rule is gone.")
                else:
                    remove = partial(self._remove_rule, rule)
                    self._cards.append(RuleCard(rule, values, self._counts_update.request, remove))
            ui.label(_HINT).classes("quiet px-4").set_visibility(not self._cards)
        self._feature_list.refresh()
        self._counts_update.request()

    async def _count_candidates(self) -> None:
        """Show how many candidates the design leaves, or why it fails, and then seek confounds."""
        if self._pool_preview is None:
            return
        matched = ", ".join(self._design.match)
        self._matched_label.text = (
            f"Matched on {matched}." if matched else "Nothing is ticked to match."
        )
        # With a typing error in a range, the counts would be those of another range.
        if any(rule.typing_error for rule in self._design.rules):
            self._counts_area.clear()
            self._confounds_area.clear()
            return
        options = self._candidate_options()
        # The old counts fade if the new ones take long.
        self._counts_area.classes("opacity-50 transition-opacity delay-300")
        try:
            pool = await run_in_thread(self._pool_preview.pool, options)
        except OptsegError as error:
            self._counts_area.clear()
            self._show_error(str(error))
            return
        self._show_error("")
        with self._counts_area.clear().classes(remove="opacity-50 delay-300"):
            show_candidate_counts(pool, options)
        for card in self._cards:
            if card.chart is not None:
                remaining_values = pool.values(card.rule.feature)
                card.chart.draw(remaining_counts=card.chart.bin_counts(remaining_values))
        self._confounds_update.request()

    async def _find_confounds(self) -> None:
        """Show the other features in which the conditions' candidates differ, if any contrast."""
        options = self._candidate_options()
        with self._confounds_area.clear():
            if self._pool_preview is None or not options["contrast"]:
                return
            quiet_label("Looking for confounds")
        try:
            gaps = await run_in_thread(self._pool_preview.confounds, options)
        except OptsegError:  # the count of the candidates says why
            self._confounds_area.clear()
            return
        with self._confounds_area.clear():
            show_confounds(gaps, self._feature_list.match_boxes)

    def _show_error(self, text: str) -> None:
        """Show an error beside the rule, the field or the counts that it is about. "" clears."""
        named_card = next((card for card in self._cards if card.rule.is_named_in(text)), None)
        if self._design.inherited.is_error_about_pins(text):
            self._inherited_panel.error.show(reword_for_pins(text))
            text = "Some pinned items do not fit this design. Unpin them, or change the design."
        else:
            self._inherited_panel.error.hide()
        forms = [self._size_form, self._source_form]
        named_forms = (form for form in forms if field_of_error(text, form.values(), form.fields))
        culprit = named_card or next(named_forms, None)
        for card in self._cards:
            card.error.show(text if card is culprit else "")
        for form in forms:
            form.show_error(text if form is culprit else "")
        self._error.show(text if culprit is None else "")

    def _open_new_lists(self, job: Job) -> None:
        """Forget the draft, and go to the page of the lists that a job has made."""
        drafts.pop(self._address, None)  # the lists themselves lead back to their design
        ui.navigate.to(folder_address(job.folder))

    async def _make_lists(self) -> None:
        """Start the job that makes the lists, if no range is mistyped and the name is confirmed."""
        if errors := [rule.typing_error for rule in self._design.rules if rule.typing_error]:
            self._error.show(errors[0])
            return
        inherited = self._design.inherited
        with showing_errors_in(self._error):
            inherited.sync_with_marks()  # which may have been set in another tab
            self._inherited_panel.refresh()
            destination = await self._save_as.confirm_destination()
            if destination is None:
                return
            values = self._source_form.values() | self._size_form.values() | self._design.options
            request = StepRequest(
                "make_lists",
                inherited.add_to_options(values),
                out=destination.name,
                overwrite=destination.overwrite,
                earlier=inherited.folder,
                pinned=inherited.pinned,
            )
            self._runner.start("Matched lists", request)
