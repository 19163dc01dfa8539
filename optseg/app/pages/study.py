"""A study: its settings and texts, running it, and how far it has come."""

from typing import Any

from nicegui import ui

from optseg.app import project
from optseg.app.jobs import StepRequest, jobs
from optseg.app.labels import STEP_FORMS, reword_for_app
from optseg.app.pages.progress import show_closing_form, show_progress, show_withdrawal_form
from optseg.app.pages.settings import StudyEditor
from optseg.app.widgets.addresses import folder_address
from optseg.app.widgets.background import run_in_thread
from optseg.app.widgets.folder_sections import show_code_to_repeat, show_files, show_next_steps
from optseg.app.widgets.form import Form
from optseg.app.widgets.frame import drafts, panel, quiet_label, start_page, tab_panels
from optseg.app.widgets.job_runner import JobRunner, job_notes
from optseg.app.widgets.messages import Message, ask_to_confirm, showing_errors_in
from optseg.app.widgets.save_as import SaveAsField
from optseg.core.step import steps
from optseg.experiment.storage import locks
from optseg.experiment.study import load_study

_TABS = ["Settings and texts", "Run", "Progress", "Files", "Make it again"]
# The steps on the tab "Run", each with the text of its button.
_RUN_BUTTONS = {
    "run_study": "Open the window",
    "serve_study": "Start the server",
    "simulate_study": "Simulate",
    "export_study": "Export",
    "collect_study": "Collect",
    "study_timing": "Test",
}
_PILOT_TITLES = {
    "run_study": "A pilot is running in the lab window",
    "serve_study": "A pilot is running in a browser",
}
_FIRST_REAL_RUN_WARNING = (
    "Once someone has begun, the study's items, questions and timing can no longer change. "
    "To try the study yourself, tick “Pilot”."
)


async def show_study_page(folder: str = "") -> None:
    """Show a study, with tabs to edit it, run it, follow its progress and get its files."""
    with start_page(folder, "Study"):
        if project.kind_of(folder) == "study":
            show_next_steps(folder)
    with showing_errors_in(Message()):
        study = await run_in_thread(load_study, project.path_of(folder))
        _show_running_notice(folder)
        with tab_panels(folder, _TABS):
            with ui.tab_panel("Settings and texts"):
                editor = StudyEditor(folder, study, job_notes(folder))
            with ui.tab_panel("Run"), ui.grid(columns=2).classes("items-start"):
                for step in _RUN_BUTTONS:
                    if step != "study_timing" or study.durations:
                        StudyStepPanel(step, folder, editor)
            with ui.tab_panel("Progress"):
                show_progress(folder)
                with ui.grid(columns=2).classes("items-start"):
                    show_withdrawal_form(folder)
                    show_closing_form(folder)
            with ui.tab_panel("Files"):
                show_files(folder)
            with ui.tab_panel("Make it again"):
                show_code_to_repeat(folder)
                quiet_label("That gives the study as it was made, without your later changes.")


def _show_running_notice(folder: str) -> None:
    """Show a note for as long as the study is running, also if a terminal started it."""
    notice = Message("note")
    path = project.path_of(folder)

    def refresh_notice() -> None:
        """Show or hide the note, by what the study's locks say."""
        if description := locks.describe_runs(locks.held_run_locks(path)):
            notice.show(f"This study {description}. Its settings cannot change until that stops.")
        else:
            notice.hide()

    refresh_notice()
    ui.timer(1, refresh_notice)


class StudyStepPanel:
    """The form and the button for one step on a study, such as serving or exporting it."""

    def __init__(self, step: str, folder: str, editor: StudyEditor) -> None:
        """Add the panel. `editor` tells whether the study has changes that are not saved yet."""
        self._step = step
        self._folder = folder
        self._editor = editor
        self._job_key = f"{step} {folder}"
        draft = drafts.setdefault(self._job_key, {})
        summary = reword_for_app(steps()[step].summary).replace(", until you press Ctrl+C", "")
        with panel(STEP_FORMS[step].title):
            quiet_label(summary)
            self._form = Form(step, draft, omitted=["folder"], previews_input=False)
            self._save_as = None
            if STEP_FORMS[step].output_name:
                self._save_as = SaveAsField(draft, f"{project.path_of(folder).name}-export")
            self._runner = JobRunner(self._job_key, folder_address(folder), self._form.show_error)
        self._runner.add_button(_RUN_BUTTONS[step], self._start)
        self._lock_fields_while_live()
        ui.timer(0.3, self._lock_fields_while_live)

    async def _start(self) -> None:
        """Start the step, unless the study has unsaved changes or the user declines a question."""
        if self._editor.unsaved_changes() and self._step != "collect_study":
            self._form.show_error("Save or discard your changes under “Settings and texts” first.")
            return
        values = await self._confirmed_values()
        if values is None:
            return
        title = _PILOT_TITLES[self._step] if values.get("pilot") else STEP_FORMS[self._step].title
        self._runner.start(title, StepRequest(self._step, values))
        self._lock_fields_while_live()

    async def _confirmed_values(self) -> dict[str, Any] | None:
        """Return the step's options, after asking about whatever cannot be undone, or else None."""
        values: dict[str, Any] = self._form.values() | {"folder": self._folder}
        path = project.path_of(self._folder)
        is_real_run = self._step in ("run_study", "serve_study") and not values.get("pilot")
        is_first_real_run = is_real_run and not any(path.glob("data/participant*"))
        if is_first_real_run and not await ask_to_confirm(
            _FIRST_REAL_RUN_WARNING, "Not yet", "Start for real"
        ):
            return None
        if self._save_as is not None:
            ending = ".jzip" if values.get("to") == "jatos" else ""
            destination = await self._save_as.confirm_destination(ending)
            if destination is None:
                return None
            values |= {"out": destination.name, "overwrite": destination.overwrite}
        if self._step == "simulate_study" and project.path_of(f"{self._folder}/simulated").exists():
            if not await ask_to_confirm("There are simulated responses already. Replace them?"):
                return None
            values["overwrite"] = True
        return values

    def _lock_fields_while_live(self) -> None:
        """Disable the form while its server or window runs, and show whether that is a pilot.

        A server or a window keeps the options that it started with, so the form must too.
        """
        job = jobs.latest.get(self._job_key)
        is_live = job is not None and job.is_running and job.is_live
        for field in self._form.fields.values():
            field.control.enabled = not is_live
        if job is not None and is_live and "pilot" in self._form.fields:
            self._form.fields["pilot"].control.value = job.title == _PILOT_TITLES[self._step]
