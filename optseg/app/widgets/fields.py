"""A field for one option of a spec. What it holds is kept in a draft, by the option's name."""

from collections.abc import Callable
from typing import Any

from nicegui import ui

from optseg.analysis.effects import reading
from optseg.analysis.responses import trials
from optseg.app import project, uploads
from optseg.app.widgets.frame import Message, errors_in, named
from optseg.app.words import label_of, plainly
from optseg.core.arguments import join_commas, split_commas
from optseg.core.spec import Option
from optseg.languages.table import LANGUAGES

_LANGUAGES = {
    code: row["name"] for code, row in sorted(LANGUAGES.items(), key=lambda p: p[1]["name"])
}
_OF_COLUMNS = {"factors", "covariates", "conditions", "by", "control", "pair"}
_TYPED_TEXT = """(event) => {
    if (!event.relatedTarget?.closest(".q-menu")) emit(event.target.value ?? "");
}"""
_ROLES = {
    "score": [
        "participant",
        "item",
        "rating",
        "attribute",
        "rt",
        "best",
        "worst",
        *trials.OPTIONS[:4],
    ],
    "analyse": list(reading.ROLES)[:5],
}


class Drop(ui.element, component="drop.js"):
    def __init__(
        self, label: str, chosen: Callable[[str], object], error: Message, keeps_ids: bool = True
    ) -> None:
        super().__init__()
        self.props["label"] = label

        def settle(event: Any) -> None:
            with errors_in(error):
                chosen(uploads.settle(int(event.args), keeps_ids))

        self.on("dropped", settle)
        self.on("failed", lambda event: error.say(str(event.args)))


def _keep_typed_text(select: ui.select) -> None:
    """Take what was typed when the user leaves the field. Quasar would drop it without Enter."""

    def take(event: Any) -> None:
        options: Any = select.options
        if not (text := str(event.args).strip()):
            return
        known = {label: key for key, label in options.items()}
        parts = split_commas(text) if select.multiple and text not in known else [text]
        keys = [known.get(part, part) for part in parts]
        value = list(dict.fromkeys([*(select.value or []), *keys])) if select.multiple else keys[0]
        select.set_options(options | {key: key for key in keys if key not in options}, value=value)

    select.on("focusout", take, js_handler=_TYPED_TEXT)
    if select.multiple:  # or the letters that found an option would be taken as well
        select.on_value_change(lambda: select.run_method("updateInputValue", ""))


class Field:
    def __init__(
        self, step: str, option: Option, draft: dict[str, Any], changed: Callable[[str], Any]
    ) -> None:
        self.option, self.draft, self.changed = option, draft, changed
        self.label, self.of_columns = label_of(option.field), list[ui.select]()
        is_wide = option.is_argument and option.takes.file or option.field == "columns"
        with ui.column().classes("field" + " wide" * bool(is_wide)) as self.column:
            if option.takes.typed is not bool:
                ui.label(self.label).classes("label")
            self.error = Message()
            self.control = self._control(step)
            self.error.move(self.column)
            about = plainly(option.info.description or "")
            ui.label(about).classes("quiet help")

    def _set(self, event: Any) -> Any:
        self.draft[self.option.field] = event.value
        self.error.say()
        return self.changed(self.option.field)

    def _select(self, options: Any, is_open: bool = False) -> ui.select:
        """With `is_open`, other values may be typed."""
        option = self.option
        given = self.draft.get(option.field, default_of(option) if option.choices else None)
        options = options if isinstance(options, dict) else {own: own for own in options}
        options |= {
            own: own
            for own in (given if isinstance(given, list) else [given])
            if own and own not in options
        }
        select = ui.select(
            options,
            value=given,
            multiple=bool(option.takes.many),
            clearable=default_of(option) is None or not option.choices,
            with_input=not option.choices,
            new_value_mode="add-unique" if is_open else None,
            key_generator=(lambda text: text) if is_open else None,
            on_change=self._set,
        )
        if is_open:
            _keep_typed_text(select)
        return named(select.props("use-chips" * bool(option.takes.many)), self.label)

    def _control(self, step: str) -> Any:
        option, given = self.option, self.draft.get(self.option.field)
        takes, field = option.takes, option.field
        if takes.typed is bool:
            return ui.checkbox(self.label, value=bool(given), on_change=self._set)
        if option.choices:
            is_language = field == "language"
            return self._select(
                {own: _LANGUAGES[own] if is_language else own for own in option.choices}
            )
        if takes.file:
            return self._file()
        if option.info.examples:
            return self._select(option.info.examples)
        if field in ("language", "item_language"):
            return self._select(dict(_LANGUAGES), True)
        if field == "columns" and step in _ROLES:
            return self._roles(_ROLES[step])
        if option.info.title == "COLUMN" or field in _OF_COLUMNS:
            self.of_columns.append(self._select([], True))
            return self.of_columns[0]
        if isinstance(given, list):
            given = "\n".join(map(str, given)) if takes.many == "repeats" else _with_commas(given)
        text, hint = "" if given is None else str(given), str(default_of(option) or "")
        if takes.many == "repeats":
            box = ui.textarea(value=text, placeholder="One a line", on_change=self._set)
            return named(box.props("autogrow"), self.label)
        return named(ui.input(value=text, placeholder=hint, on_change=self._set), self.label)

    def _file(self) -> ui.select:
        is_model = self.option.takes.typed is str
        names = [e.name for e in project.entries() if not is_model or e.kind in ("table", "sounds")]
        select = self._select(["glove"] * (self.option.field == "vectors") + names, is_model)

        def chosen(name: str) -> None:
            value = list(dict.fromkeys([*(select.value or []), name])) if select.multiple else name
            select.set_options({name: name, **select.options}, value=value)  # type: ignore[dict-item]

        Drop(self.label, chosen, self.error, keeps_ids=self.option.field != "copies")
        return select

    def _roles(self, roles: list[str]) -> ui.row:
        chosen = self.draft.setdefault(self.option.field, {})
        with ui.row().classes("gap-2") as row:
            for role in roles:
                select = ui.select(
                    [own for own in [chosen.get(role)] if own], label=role,
                    value=chosen.get(role), clearable=True,
                    on_change=lambda event, role=role: chosen.update({role: event.value}),
                )  # fmt: skip
                self.of_columns.append(select.classes("w-36"))
        return row

    def offer(self, columns: list[str]) -> None:
        for select in self.of_columns:
            held = select.value if isinstance(select.value, list) else [select.value]
            select.set_options({own: own for own in [*columns, *held] if own})


def _with_commas(parts: list[Any]) -> str:
    return ", ".join(join_commas([part]) for part in parts)


def value_of(option: Option, given: Any) -> Any:
    """What a field holds, as its spec takes it. The spec refuses the rest, in its own words."""
    if isinstance(given, dict):
        return {name: own for name, own in given.items() if own} or None
    if not isinstance(given, str):
        return None if given == [] else given
    if option.takes.many == "repeats":
        return [line.strip() for line in given.splitlines() if line.strip()] or None
    if option.takes.typed is int and given.strip().isdecimal():
        return int(given)
    return given.strip() or None


def default_of(option: Option) -> Any:
    return None if option.info.is_required() else option.default
