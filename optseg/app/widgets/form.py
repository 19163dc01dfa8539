"""A step's form, made from its spec, with the rare options folded away."""

from collections.abc import Callable, Collection
from typing import Any

from nicegui import ui

from optseg.app import project
from optseg.app.labels import field_of_error, step_form
from optseg.app.widgets.background import run_in_thread
from optseg.app.widgets.fields import Field, value_for_spec
from optseg.app.widgets.messages import Message, showing_errors_in
from optseg.app.widgets.tables import read_preview_table, show_input_preview
from optseg.core.spec import Option
from optseg.core.step import steps


class Form:
    """The fields for a step's options, with a preview of its input file."""

    def __init__(
        self,
        step: str,
        draft: dict[str, Any],
        omitted: Collection[str] = (),
        common: Collection[str] = (),
        on_change: Callable[[str], Any] = lambda _: None,
        previews_input: bool = True,
    ) -> None:
        """Add a field for each of the step's options that is not `omitted`.

        `draft` holds what has been typed. Only the required options and the `common` ones are
        unfolded, which by default are those in `STEP_FORMS`. `on_change` gets a changed option's
        name.
        """
        self.draft = draft
        self.on_change = on_change
        self.fields: dict[str, Field] = {}
        common_options, rare_options = _split_options(step, omitted, common)
        self._rare_fields = {option.field for option in rare_options}
        file_fields = [
            option.field for option in common_options if option.input_type.file_in_recipe
        ]
        self._previewed_field = file_fields[0] if file_fields and previews_input else None

        with ui.element().classes("fields"):
            for option in common_options:
                self.fields[option.field] = Field(step, option, draft, self._handle_change)
                if option.field == self._previewed_field:
                    self.fields[option.field].container.classes("wide")
                    self._preview = ui.column().classes("wide gap-1 min-w-0")
        # A study's draft has all its saved settings, so there a value shows nothing special.
        starts_open = step != "set_study" and any(draft.get(name) for name in self._rare_fields)
        self._more_options = ui.expansion("More options", value=starts_open)
        with self._more_options, ui.element().classes("fields"):
            for option in rare_options:
                self.fields[option.field] = Field(step, option, draft, self._handle_change)
        self._more_options.set_visibility(bool(rare_options))
        self.error = Message()
        ui.timer(0, self._refresh_preview, once=True)

    async def _handle_change(self, field: str) -> None:
        """Tell the form's owner of a change, and read the input again if the change affects it."""
        self.on_change(field)
        if field in (self._previewed_field, "sheet", "encoding"):
            await self._refresh_preview()

    async def _refresh_preview(self) -> None:
        """Read the chosen input file, show its first rows, and offer its columns to the fields."""
        field = self._previewed_field
        if field is None:
            return
        self._preview.clear().set_visibility(False)
        values = self.values()
        chosen = values.get(field)
        if not chosen:
            return
        name = chosen[0] if isinstance(chosen, list) else chosen
        if project.kind_of(name) == "study" and field != "responses":
            return  # a study is previewed by its responses
        holds_responses = field in ("responses", "pilot_data")
        with showing_errors_in(self.fields[field].error):
            table = await run_in_thread(
                read_preview_table,
                name,
                values.get("sheet", []),
                values.get("encoding"),
                holds_responses,
            )
            is_still_chosen = chosen == self.values().get(field)
            if table is not None and is_still_chosen:
                with self._preview.clear():
                    show_input_preview(table)
                self._preview.set_visibility(True)
                self.offer_columns(table.columns)

    def offer_columns(self, columns: list[str]) -> None:
        """Let the user choose from a table's columns, in every field that names columns."""
        for field in self.fields.values():
            field.offer_columns(columns)

    def values(self) -> dict[str, Any]:
        """Return the options that are filled in or ticked, by name, as the spec takes them."""
        values = {}
        for name, field in self.fields.items():
            value = value_for_spec(field.option, self.draft.get(name))
            if value is not None and value is not False:
                values[name] = value
        return values

    def show_error(self, text: str, fallback: Message | None = None) -> None:
        """Show an error beside the field that it is about, in place of all earlier errors.

        An error about no field goes to `fallback`, or else below the form. "" only clears.
        """
        general_error = fallback or self.error
        general_error.hide()
        for field in self.fields.values():
            field.error.hide()
        name = field_of_error(text, self.values(), self.fields)
        message = self.fields[name].error if name else general_error
        message.show(text)
        if name in self._rare_fields:
            self._more_options.open()
        if text:
            scroll = f"getHtmlElement({message.id})?.scrollIntoView({{block: 'center'}})"
            message.client.run_javascript(f"setTimeout(() => {scroll}, 350)")

    def clear_errors(self) -> None:
        """Hide the errors of all fields, and the one below the form."""
        self.show_error("")


def _split_options(
    step: str, omitted: Collection[str], common: Collection[str]
) -> tuple[list[Option], list[Option]]:
    """Return the options that a step's form shows at first, and those that it folds away."""
    without_field = {*omitted, "overwrite", "out"}
    options = {o.field: o for o in steps()[step].options if o.field not in without_field}
    required = [name for name, option in options.items() if option.info.is_required()]
    first_names = dict.fromkeys([*required, *(common or step_form(step).common_options.split())])
    common_options = [options[name] for name in first_names if name in options]
    rare_options = [option for name, option in options.items() if name not in first_names]
    return common_options, rare_options
