"""A field for one option of a spec. What it holds is kept in a draft, by the option's name."""

from collections.abc import Callable, Iterable
from typing import Any

from nicegui import ui
from nicegui.events import GenericEventArguments, ValueChangeEventArguments

from optseg.analysis.effects.inputs import column_roles
from optseg.analysis.responses import trials
from optseg.app import project
from optseg.app.labels import label_of, reword_for_app
from optseg.app.widgets.drop import DropZone
from optseg.app.widgets.frame import with_aria_label
from optseg.app.widgets.messages import Message
from optseg.core.arguments import join_commas, split_commas
from optseg.core.spec import Option
from optseg.languages.table import LANGUAGES

_LANGUAGE_NAMES = {
    code: LANGUAGES[code]["name"]
    for code in sorted(LANGUAGES, key=lambda code: LANGUAGES[code]["name"])
}
_OPTIONS_THAT_NAME_COLUMNS = {"factors", "covariates", "conditions", "by", "control", "pair"}
# For the steps whose option `columns` gets a list of the table's columns for each of these roles.
_COLUMN_ROLES = {
    "score": [
        "participant",
        "item",
        "rating",
        "attribute",
        "rt",
        "best",
        "worst",
        *trials.OPTION_ROLES[:4],
    ],
    "analyse": list(column_roles.USUAL_COLUMN_NAMES)[:5],
}
# JavaScript that sends the typed text when a field loses the focus, unless its menu has got it.
_EMIT_TYPED_TEXT = """(event) => {
    if (!event.relatedTarget?.closest(".q-menu")) emit(event.target.value ?? "");
}"""


class Field:
    """One option on a form: its label, the control that suits it, its error and its help."""

    def __init__(
        self, step: str, option: Option, draft: dict[str, Any], on_change: Callable[[str], Any]
    ) -> None:
        """Add the field. A change is stored in `draft`, and `on_change` gets the option's name."""
        self.option = option
        self.draft = draft
        self.on_change = on_change
        self.label = label_of(option.field)
        self._column_selects: list[ui.select] = []
        is_main_input = option.is_argument and bool(option.input_type.file_in_recipe)
        with ui.column().classes("field") as self.container:
            if is_main_input or option.field == "columns":
                self.container.classes("wide")
            if option.input_type.in_terminal is not bool:
                ui.label(self.label).classes("label")
            # A control may need the error's line, which belongs below it.
            self.error = Message()
            self.control = self._add_control(step)
            self.error.move(self.container)
            ui.label(reword_for_app(option.info.description or "")).classes("quiet help")

    def offer_columns(self, columns: list[str]) -> None:
        """Let the user choose from a table's columns, if this field names columns."""
        for select in self._column_selects:
            select.set_options(_self_labelled([*columns, *_as_list(select.value)]))

    def _store_value(self, event: ValueChangeEventArguments) -> Any:
        """Put the control's new value in the draft, clear the error, and call `on_change`."""
        self.draft[self.option.field] = event.value
        self.error.hide()
        return self.on_change(self.option.field)  # NiceGUI awaits this if it is a coroutine

    def _add_control(self, step: str) -> Any:
        """Add and return the checkbox, list or text box that suits the option."""
        option = self.option
        if option.input_type.in_terminal is bool:
            is_ticked = bool(self.draft.get(option.field))
            return ui.checkbox(self.label, value=is_ticked, on_change=self._store_value)
        if option.choices and option.field == "language":
            return self._add_select({code: _LANGUAGE_NAMES[code] for code in option.choices})
        if option.choices:
            return self._add_select({choice: choice for choice in option.choices})
        if option.input_type.file_in_recipe:
            return self._add_file_select()
        if option.info.examples:
            return self._add_select({example: example for example in option.info.examples})
        if option.field in ("language", "item_language"):
            return self._add_select(_LANGUAGE_NAMES, accepts_new_values=True)
        if option.field == "columns" and step in _COLUMN_ROLES:
            return self._add_role_selects(_COLUMN_ROLES[step])
        if option.info.title == "COLUMN" or option.field in _OPTIONS_THAT_NAME_COLUMNS:
            select = self._add_select({}, accepts_new_values=True)
            self._column_selects.append(select)
            return select
        return self._add_text_box()

    def _add_select(self, labels: dict[Any, Any], accepts_new_values: bool = False) -> ui.select:
        """Add a list to choose from, of the values in `labels` and any that the draft holds."""
        option = self.option
        default = _default_value(option)
        value = self.draft.get(option.field, default if option.choices else None)
        unlisted = [entry for entry in _as_list(value) if entry not in labels]
        select = ui.select(
            labels | _self_labelled(unlisted),
            value=value,
            multiple=bool(option.input_type.multiple),
            clearable=default is None or not option.choices,
            with_input=not option.choices,
            new_value_mode="add-unique" if accepts_new_values else None,
            key_generator=(lambda text: text) if accepts_new_values else None,
            on_change=self._store_value,
        )
        if accepts_new_values:
            _keep_typed_text(select)
        if option.input_type.multiple:
            select.props("use-chips")
        return with_aria_label(select, self.label)

    def _add_text_box(self) -> ui.element:
        """Add a box for one line, or with a line for each value if the option can be repeated."""
        value = self.draft.get(self.option.field)
        is_repeatable = self.option.input_type.multiple == "repeats"
        if value is None:
            text = ""
        elif not isinstance(value, list):
            text = str(value)
        elif is_repeatable:
            text = "\n".join(map(str, value))
        else:
            text = ", ".join(join_commas([entry]) for entry in value)
        if is_repeatable:
            area = ui.textarea(value=text, placeholder="One a line", on_change=self._store_value)
            return with_aria_label(area.props("autogrow"), self.label)
        placeholder = str(_default_value(self.option) or "")
        box = ui.input(value=text, placeholder=placeholder, on_change=self._store_value)
        return with_aria_label(box, self.label)

    def _add_file_select(self) -> ui.select:
        """Add a list of the project's files and results, with a zone to drop a new file on."""
        is_model = self.option.input_type.in_terminal is str  # which may also be typed by its name
        names = ["glove"] if self.option.field == "vectors" else []
        for entry in project.entries():
            if not is_model or entry.kind in ("table", "sounds"):
                names.append(entry.name)
        select = self._add_select(_self_labelled(names), accepts_new_values=is_model)

        def choose_upload(name: str) -> None:
            """Put an uploaded file at the top of the list, and select it."""
            labels: Any = select.options
            select.set_options({name: name, **labels}, value=_value_with(select, [name]))

        DropZone(self.label, choose_upload, self.error, keeps_ids=self.option.field != "copies")
        return select

    def _add_role_selects(self, roles: list[str]) -> ui.row:
        """Add a list of columns for each role. The draft holds the choices as {role: column}."""
        column_of_role = self.draft.setdefault(self.option.field, {})
        with ui.row().classes("gap-2") as row:
            for role in roles:
                column = column_of_role.get(role)
                select = ui.select(
                    [column] if column else [],
                    label=role,
                    value=column,
                    clearable=True,
                    on_change=lambda event, role=role: column_of_role.update({role: event.value}),
                )
                self._column_selects.append(select.classes("w-36"))
        return row


def _as_list(value: Any) -> list[Any]:
    """Return a list as it is, and any other value as a list of one."""
    return value if isinstance(value, list) else [value]


def _self_labelled(values: Iterable[Any]) -> dict[Any, Any]:
    """Return a select's options in which each value is its label. Empty values are left out."""
    return {value: value for value in values if value}


def _value_with(select: ui.select, new_values: list[str]) -> Any:
    """Return a select's value with these added, or the first of them if it holds only one."""
    if select.multiple:
        return list(dict.fromkeys([*(select.value or []), *new_values]))
    return new_values[0]


def _keep_typed_text(select: ui.select) -> None:
    """Make a select take what was typed when the user leaves it.

    Quasar would drop the text unless Enter is pressed.
    """

    def choose_typed_text(event: GenericEventArguments) -> None:
        """Select the values that the typed text names, and add any new ones to the list."""
        text = str(event.args).strip()
        if not text:
            return
        labels: Any = select.options
        value_of_label = {label: value for value, label in labels.items()}
        may_be_several = select.multiple and text not in value_of_label
        typed = split_commas(text) if may_be_several else [text]
        values = [value_of_label.get(label, label) for label in typed]
        new_labels = {value: value for value in values if value not in labels}
        select.set_options(labels | new_labels, value=_value_with(select, values))

    select.on("focusout", choose_typed_text, js_handler=_EMIT_TYPED_TEXT)
    if select.multiple:  # or the letters that found an option would be taken as well
        select.on_value_change(lambda: select.run_method("updateInputValue", ""))


def value_for_spec(option: Option, content: Any) -> Any:
    """Convert what a field holds to what its spec takes, or to None if the field is empty.

    Nothing is checked here. The spec refuses a wrong value, with its usual message.
    """
    if isinstance(content, dict):
        return {role: column for role, column in content.items() if column} or None
    if not isinstance(content, str):
        return None if content == [] else content
    if option.input_type.multiple == "repeats":
        return [line.strip() for line in content.splitlines() if line.strip()] or None
    if option.input_type.in_terminal is int and content.strip().isdecimal():
        return int(content)
    return content.strip() or None


def _default_value(option: Option) -> Any:
    """Return an option's default, or None if the option is required."""
    return None if option.info.is_required() else option.default
