"""A study's settings and texts, beside a preview that follows them as they are typed."""

import re
from itertools import count
from typing import Any

from nicegui import ui

from optseg.app import project
from optseg.app.downloads import ScreenPreview, previews
from optseg.app.jobs import StepRequest
from optseg.app.labels import label_of
from optseg.app.widgets.addresses import folder_address
from optseg.app.widgets.background import Debouncer, run_in_thread
from optseg.app.widgets.form import Form
from optseg.app.widgets.frame import drafts, panel, quiet_label, with_aria_label
from optseg.app.widgets.job_runner import JobRunner
from optseg.app.widgets.messages import Message
from optseg.core.errors import OptsegError
from optseg.experiment.commands.change import current_options, study_after_change
from optseg.experiment.editable_texts import texts_by_name
from optseg.experiment.online.preview import preview_screens
from optseg.experiment.spec import SetSpec
from optseg.experiment.study import Study

# The texts that are not folded away, by the last part of their name.
_MAIN_TEXTS = ("consent", "instructions", "question", "low", "high", "debriefing", "thanks")
_SCALE_END_LABELS = {"low": "Low end of the scale", "high": "High end of the scale"}
_DEVICE_PIXELS = {"Laptop": (1120, 700), "Phone": (375, 667)}  # width and height
_PREVIEW_HEIGHT_PIXELS = 400
_DEFAULT_SCREEN = "Trial 1"
_preview_keys = count()


def _text_label(name: str) -> str:
    """Return the label of a study's text, such as "Question: age" for "questions.age"."""
    section, *rest = name.split(".")
    if section in ("attributes", "questions", "labels", "online"):
        return f"{label_of(section.removesuffix('s'))}: {', '.join(rest).replace('_', ' ')}"
    last_part = name.rpartition(".")[2]
    return _SCALE_END_LABELS.get(last_part, label_of(last_part))


def _study_with_changes(folder: str, changes: dict[str, Any]) -> tuple[Study, dict[str, Any]]:
    """Return a study as these options of `set_study` would leave it, and its screens by name.

    Nothing is saved.
    """
    spec = SetSpec.from_values(changes | {"folder": project.path_of(folder)})
    study = study_after_change(spec)[0]
    return study, preview_screens(study)


class StudyEditor:
    """The form for a study's settings and texts, with its preview and its button to save."""

    def __init__(self, folder: str, study: Study, notes: list[str]) -> None:
        """Add the editor, with any changes that were typed before a reload, below the notes."""
        self._folder = folder
        self._preview_key = str(next(_preview_keys))
        self._saved_settings = current_options(study)
        self._saved_texts = texts_by_name(study)
        self._draft = drafts.setdefault(
            f"settings {folder}", {"edits": {}, "touched": set(), "screen": _DEFAULT_SCREEN}
        )
        self._edited_texts: dict[str, str] = self._draft["edits"]
        self._touched_settings: set[str] = self._draft["touched"]
        # What has not been touched follows the file, which may have been edited elsewhere.
        for name, value in self._saved_settings.items():
            if name not in self._touched_settings:
                self._draft[name] = value
        self._previewed_study = study
        self._screens: dict[str, Any] = {}
        self._preview_update = Debouncer(self._update_preview, 0.3)

        with ui.grid(columns="minmax(0, 1fr) 674px").classes("items-start"):
            with ui.column().classes("items-stretch min-w-0"):
                for note in notes:
                    Message("note", note)
                with panel("Settings"):
                    omitted = SetSpec.model_fields.keys() - self._saved_settings.keys()
                    self._form = Form("set_study", self._draft, omitted, on_change=self._touch)
                with panel("Texts"):
                    self._add_text_boxes()
            with panel().classes("sticky top-16"):
                self._add_preview()
                self._add_buttons()
        ui.context.client.on_delete(lambda: previews.pop(self._preview_key, None))
        self._preview_update.request()

    def _add_text_boxes(self) -> None:
        """Add a box for each of the study's texts, with all but the main ones folded away."""
        main_texts = [
            name
            for ending in _MAIN_TEXTS
            for name in self._saved_texts
            if name.rpartition(".")[2] == ending and name.count(".") < 2
        ]
        quiet_label(
            "Put in the consent form that your ethics committee approved. "
            "A line of --- starts a new page. optseg fills in words in braces, such as {keys}."
        )
        for name in main_texts:
            self._add_text_box(name)
        with ui.expansion("Buttons, questions and other texts"):
            quiet_label("To take a question away, delete its text.")
            for name in self._saved_texts:
                if name not in main_texts:
                    self._add_text_box(name)

    def _add_text_box(self, name: str) -> None:
        """Add the box for one text. While it has the focus, the preview shows that text."""
        with ui.column().classes("field"):
            ui.label(_text_label(name)).classes("label")
            box = ui.textarea(
                value=self._edited_texts.get(name, self._saved_texts[name]),
                on_change=lambda event: self._edit_text(name, event.value),
            )
            with_aria_label(box.props("autogrow dir=auto"), _text_label(name))
            box.on("focus", lambda: self._select_screen_with(box.value))

    def _add_preview(self) -> None:
        """Add the choice of a screen and of a device, and the window that shows that screen."""
        with ui.row().classes("items-center no-wrap"):
            self._screen_select = ui.select([], on_change=self._draw_screen).classes("grow")
            with_aria_label(self._screen_select, "The screen to preview")
            self._device_toggle = ui.toggle(
                list(_DEVICE_PIXELS), value="Laptop", on_change=self._draw_screen
            ).props("no-caps unelevated")
        self._window = ui.element()
        self._window.classes("self-center overflow-hidden rounded border border-gray-300")

    def _add_buttons(self) -> None:
        """Add the line for errors that are about no field, and the buttons to save and discard."""
        self._error = Message()
        self._runner = JobRunner(
            f"set {self._folder}", folder_address(self._folder), self._show_error, self._reset
        )
        self._save_button = self._runner.add_button("Save the changes", self._save)
        self._discard_button = self._runner.add_button("Discard the changes", self._reset)
        self._discard_button.props("flat")

    def _touch(self, setting: str) -> None:
        """Record that the user has changed a setting, and have the preview updated."""
        self._touched_settings.add(setting)
        self._preview_update.request()

    def _edit_text(self, name: str, text: str) -> None:
        """Record the user's new wording of a text, and have the preview updated."""
        self._edited_texts[name] = text
        self._preview_update.request()

    def _select_screen_with(self, text: str) -> None:
        """Preview the first screen that has this text's first line, if there is such a screen."""
        first_line = text.strip().partition("\n")[0]
        # On the screen, anything may stand in the place of a word in braces.
        fixed_parts = re.split(r"\{\w+\}", first_line)
        if not any(fixed_parts):
            return
        pattern = re.compile(".*".join(map(re.escape, fixed_parts)))
        for name, screen in self._screens.items():
            if any(pattern.match(element.get("text", "")) for element in screen["elements"]):
                self._screen_select.set_value(name)
                return

    def unsaved_changes(self) -> dict[str, Any]:
        """Return the settings and texts that differ from the saved ones, as `set_study` options."""
        values = self._form.values()
        changes: dict[str, Any] = {}
        for name in self._touched_settings:
            saved = self._saved_settings[name]
            # An emptied number stays as it is. Anything else becomes "", [] or False.
            if_emptied = type(saved)() if isinstance(saved, str | list | bool) else saved
            value = values.get(name, if_emptied)
            if value != saved:
                changes[name] = value
        texts = [
            f"{name}={text}"
            for name, text in self._edited_texts.items()
            if name in self._saved_texts and text.strip() != self._saved_texts[name]
        ]
        if texts:
            changes["text"] = texts
        return changes

    def _show_error(self, text: str) -> None:
        """Show an error beside its field, or else below the preview. "" clears all errors."""
        self._form.show_error(text, fallback=self._error)

    async def _update_preview(self) -> None:
        """Try the unsaved changes on the study, and show its screens or why the changes fail."""
        changes = self.unsaved_changes()
        self._save_button.enabled = bool(changes)
        self._save_button.text = "Save the changes" if changes else "All is saved"
        self._discard_button.visible = bool(changes)
        try:
            self._previewed_study, self._screens = await run_in_thread(
                _study_with_changes, self._folder, changes
            )
        except OptsegError as error:
            self._show_error(str(error))
            return
        self._show_error("")
        screen_name = self._draft["screen"]
        if screen_name not in self._screens:
            screen_name = _DEFAULT_SCREEN
        was_selected = self._screen_select.value == screen_name
        self._screen_select.set_options(list(self._screens), value=screen_name)
        if was_selected:  # otherwise the new selection has drawn it
            self._draw_screen()

    def _draw_screen(self) -> None:
        """Show the selected screen in the preview's window, scaled from the device's size."""
        name = self._screen_select.value
        if name not in self._screens:
            return
        self._draft["screen"] = name
        study = self._previewed_study
        content = {"screen": self._screens[name], "font": study.settings.window.font}
        previews[self._preview_key] = ScreenPreview(content, list(study.pictures.values()))
        width, height = _DEVICE_PIXELS[self._device_toggle.value]
        scale = _PREVIEW_HEIGHT_PIXELS / height
        self._window.clear().style(f"width: {width * scale}px; height: {_PREVIEW_HEIGHT_PIXELS}px")
        with self._window:
            iframe = ui.element("iframe").props("tabindex=-1 title=Preview")
            iframe.props["src"] = f"preview/{self._preview_key}/index.html"
            iframe.classes("origin-top-left max-w-none")
            iframe.style(f"width: {width}px; height: {height}px; scale: {scale}")

    def _save(self) -> None:
        """Start the job that writes the unsaved changes to the study."""
        values = self.unsaved_changes() | {"folder": self._folder}
        self._runner.start("Saving", StepRequest("set_study", values))

    def _reset(self, _finished_job: object = None) -> None:
        """Forget all unsaved changes, and reload the page with the study as it is saved."""
        self._edited_texts.clear()
        self._touched_settings.clear()
        ui.navigate.reload()
