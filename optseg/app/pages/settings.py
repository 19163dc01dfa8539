"""A study's settings and texts, beside a preview that follows them as they are typed."""

import re
from itertools import count
from typing import Any

from nicegui import ui

from optseg.app import project
from optseg.app.downloads import previews
from optseg.app.jobs import Request
from optseg.app.widgets.form import Form
from optseg.app.widgets.frame import Latest, Message, address_of, aside, drafts, named, panel
from optseg.app.widgets.work import Work
from optseg.app.words import label_of
from optseg.core.errors import OptsegError
from optseg.experiment.change import changed, current
from optseg.experiment.online.preview import screens_of
from optseg.experiment.spec import SetSpec
from optseg.experiment.study import Study
from optseg.experiment.wording import texts_of

_USUAL = ("consent", "instructions", "question", "low", "high", "debriefing", "thanks")
_SIZES = {"Laptop": (1120, 700), "Phone": (375, 667)}
_HEIGHT, _turns = 400, count()


def _label(name: str) -> str:
    section, *rest = name.split(".")
    if section in ("attributes", "questions", "labels", "online"):
        return f"{label_of(section.removesuffix('s'))}: {', '.join(rest).replace('_', ' ')}"
    words = {"low": "Low end of the scale", "high": "High end of the scale"}
    return words.get(last := (rest or [section])[-1], label_of(last))


class Editor:
    def __init__(self, folder: str, study: Study, notes: list[str]) -> None:
        self.folder, self.key = folder, str(next(_turns))
        self.saved, self.texts = current(study), texts_of(study)
        self.draft = drafts.setdefault(f"settings {folder}", {"edits": {}, "screen": "Trial 1"})
        self.edits: dict[str, str] = self.draft["edits"]
        self.screens: dict[str, Any] = {}
        self.preview = Latest(self._preview, 0.3)
        # What has not been touched follows the file, which may have been edited elsewhere.
        self.draft.update(
            {
                n: own
                for n, own in self.saved.items()
                if n not in self.draft.setdefault("touched", set())
            }
        )
        with ui.grid(columns="minmax(0, 1fr) 674px").classes("items-start"):
            with ui.column().classes("items-stretch min-w-0"):
                for note in notes:
                    Message("note", note)
                with panel("Settings"):
                    others = SetSpec.model_fields.keys() - self.saved.keys()
                    self.form = Form("set_study", self.draft, others, changed=self._touched)
                with panel("Texts"):
                    self._show_texts()
            with panel().classes("sticky top-16"):
                with ui.row().classes("items-center no-wrap"):
                    self.choice = named(
                        ui.select([], on_change=self._show).classes("grow"), "The screen to preview"
                    )
                    self.size = ui.toggle(list(_SIZES), value="Laptop", on_change=self._show).props(
                        "no-caps unelevated"
                    )
                self.window = ui.element().classes(
                    "self-center overflow-hidden rounded border border-gray-300"
                )
                self.problem = Message()
                self.work = Work(f"set {folder}", address_of(folder), self._failed, self._done)
                self.save = self.work.button("Save the changes", self._save)
                self.discard = self.work.button("Discard the changes", self._done).props("flat")
        ui.context.client.on_delete(lambda: previews.pop(self.key, None))
        self.preview()

    def _touched(self, field: str) -> None:
        self.draft["touched"].add(field)
        self.preview()

    def _show_texts(self) -> None:
        def edit(name: str, text: str) -> None:
            self.edits[name] = text
            self.preview()

        def add(name: str) -> None:
            with ui.column().classes("field"):
                ui.label(_label(name)).classes("label")
                box = ui.textarea(
                    value=self.edits.get(name, self.texts[name]),
                    on_change=lambda e: edit(name, e.value),
                )
                named(box.props("autogrow dir=auto"), _label(name))
                box.on("focus", lambda: self._turn_to(box.value))

        usual = [
            n
            for own in _USUAL
            for n in self.texts
            if n.rpartition(".")[2] == own and n.count(".") < 2
        ]
        ui.label(
            "Put in the consent form that your ethics committee approved. "
            "A line of --- starts a new page. optseg fills in words in braces, such as {keys}."
        ).classes("quiet")
        for name in usual:
            add(name)
        with ui.expansion("Buttons, questions and other texts"):
            ui.label("To take a question away, delete its text.").classes("quiet")
            for name in (name for name in self.texts if name not in usual):
                add(name)

    def _turn_to(self, text: str) -> None:
        """Show the first screen that has this text."""
        parts = re.split(r"\{\w+\}", text.strip().partition("\n")[0])
        line = re.compile(".*".join(map(re.escape, parts)))
        for name, screen in self.screens.items():
            if any(parts) and any(line.match(own.get("text", "")) for own in screen["elements"]):
                self.choice.set_value(name)
                return

    def changes(self) -> dict[str, Any]:
        values, changes = self.form.values(), dict[str, Any]()
        for name in self.draft["touched"]:
            saved = self.saved[name]
            # A number that was deleted stays as it is, and anything else is taken away.
            value = values.get(
                name, type(saved)() if isinstance(saved, str | list | bool) else saved
            )
            changes |= {name: value} if value != saved else {}
        texts = [
            f"{n}={own}"
            for n, own in self.edits.items()
            if own.strip() != self.texts.get(n, own.strip())
        ]
        return changes | ({"text": texts} if texts else {})

    def _failed(self, text: str) -> None:
        self.form.show_error(text, otherwise=self.problem)

    async def _preview(self) -> None:
        def look(changes: dict[str, Any]) -> tuple[Study, dict[str, Any]]:
            study = changed(SetSpec.of(changes | {"folder": project.path_of(self.folder)}))[0]
            return study, screens_of(study)

        self.save.enabled = self.discard.visible = bool(changes := self.changes())
        self.save.text = "Save the changes" if changes else "All is saved"
        try:
            self.study, self.screens = await aside(look, changes)
        except OptsegError as error:
            return self._failed(str(error))
        self._failed("")
        chosen = self.draft["screen"] if self.draft["screen"] in self.screens else "Trial 1"
        is_same = self.choice.value == chosen
        self.choice.set_options(list(self.screens), value=chosen)
        if is_same:
            self._show()

    def _show(self) -> None:
        if (name := self.choice.value) not in self.screens:
            return
        self.draft["screen"], (width, height) = name, _SIZES[self.size.value]
        shown = {"screen": self.screens[name], "font": self.study.settings.window.font}
        previews[self.key] = shown, list(self.study.pictures.values())
        scale = _HEIGHT / height
        with self.window.clear().style(f"width: {width * scale}px; height: {_HEIGHT}px"):
            page = (
                ui.element("iframe")
                .props("tabindex=-1 title=Preview")
                .classes("origin-top-left max-w-none")
            )
            page.props["src"] = f"preview/{self.key}/index.html"
            page.style(f"width: {width}px; height: {height}px; scale: {scale}")

    def _save(self) -> None:
        self.work.start("Saving", Request("set_study", self.changes() | {"folder": self.folder}))

    def _done(self, _: object = None) -> None:
        self.edits.clear()
        self.draft["touched"].clear()
        ui.navigate.reload()
