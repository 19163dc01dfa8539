"""A study: its settings and texts, running it, and how far it has come."""

from typing import Any

from nicegui import ui

from optseg.app import project
from optseg.app.jobs import Request, jobs
from optseg.app.pages.home import show_next
from optseg.app.pages.progress import show_closing, show_progress, show_withdrawal
from optseg.app.pages.result import show_code, show_files, tabs_for
from optseg.app.pages.settings import Editor
from optseg.app.widgets.form import Form
from optseg.app.widgets.frame import (
    Message,
    address_of,
    aside,
    drafts,
    errors_in,
    frame,
    panel,
)
from optseg.app.widgets.work import Name, Work, agrees, notes_on
from optseg.app.words import OFFERS, plainly
from optseg.core.step import steps
from optseg.experiment import locks
from optseg.experiment.study import load_study

_BUTTONS = {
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
_FOR_REAL = (
    "Once someone has begun, the study's items, questions and timing can no longer change. "
    "To try the study yourself, tick “Pilot”."
)


def _show_step(step: str, folder: str, editor: Editor) -> None:
    key, offer = f"{step} {folder}", OFFERS[step]
    with panel(offer.title):
        ui.label(plainly(steps()[step].summary).replace(", until you press Ctrl+C", "")).classes(
            "quiet"
        )
        form = Form(step, draft := drafts.setdefault(key, {}), ["folder"], previews=False)
        name = Name(draft, f"{project.path_of(folder).name}-export") if offer.name else None
        work = Work(key, address_of(folder), form.show_error)

    async def start() -> None:
        values: dict[str, Any] = form.values() | {"folder": folder}
        if editor.changes() and step != "collect_study":
            return form.show_error("Save or discard your changes under “Settings and texts” first.")
        is_real = step in ("run_study", "serve_study") and not values.get("pilot")
        is_first = not any(project.path_of(folder).glob("data/participant*"))
        if is_real and is_first and not await agrees(_FOR_REAL, "Not yet", "Start for real"):
            return
        if name is not None:
            if (settled := await name.settled(".jzip" * (values.get("to") == "jatos"))) is None:
                return
            values["out"], values["overwrite"] = settled
        if step == "simulate_study" and project.path_of(f"{folder}/simulated").exists():
            if not await agrees("There are simulated responses already. Replace them?"):
                return
            values["overwrite"] = True
        title = _PILOT_TITLES[step] if values.get("pilot") else offer.title
        work.start(title, Request(step, values))
        lock_fields()

    def lock_fields() -> None:
        """A server or a window keeps the options that it started with, so the form must too."""
        job = jobs.latest.get(key)
        is_running = job is not None and job.is_running and job.is_live
        for field in form.fields.values():
            field.control.enabled = not is_running
        if job is not None and is_running and "pilot" in form.fields:
            form.fields["pilot"].control.value = job.title == _PILOT_TITLES[step]

    work.button(_BUTTONS[step], start)
    lock_fields()
    ui.timer(0.3, lock_fields)


def _show_what_is_running(folder: str) -> None:
    """Say so above the tabs, also if a terminal started it."""
    message, path = Message("note"), project.path_of(folder)

    def follow() -> None:
        if description := locks.describe_runs(locks.running(path)):
            message.say(f"This study {description}. Its settings cannot change until that stops.")
        else:
            message.say()

    follow()
    ui.timer(1, follow)


async def page(folder: str = "") -> None:
    with frame(folder, "Study"):
        if project.kind_of(folder) == "study":
            show_next(folder)
    with errors_in(Message()):
        study = await aside(load_study, project.path_of(folder))
        _show_what_is_running(folder)
        with tabs_for(folder, ["Settings and texts", "Run", "Progress", "Files", "Make it again"]):
            with ui.tab_panel("Settings and texts"):
                editor = Editor(folder, study, notes_on(folder))
            with ui.tab_panel("Run"), ui.grid(columns=2).classes("items-start"):
                for step in _BUTTONS:
                    if step != "study_timing" or study.durations:
                        _show_step(step, folder, editor)
            with ui.tab_panel("Progress"):
                show_progress(folder)
                with ui.grid(columns=2).classes("items-start"):
                    show_withdrawal(folder)
                    show_closing(folder)
            with ui.tab_panel("Files"):
                show_files(folder)
            with ui.tab_panel("Make it again"):
                show_code(folder)
                ui.label(
                    "That gives the study as it was made, without your later changes."
                ).classes("quiet")
