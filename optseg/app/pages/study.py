"""A study: its settings and texts, running it, and how far it has come."""

from typing import Any

import pandas as pd
from nicegui import ui

import optseg
from optseg.app import project
from optseg.app.jobs import Request
from optseg.app.pages.home import show_next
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
    heading,
    panel,
)
from optseg.app.widgets.tables import show_table
from optseg.app.widgets.work import Name, Work, agrees, notes_on
from optseg.app.words import OFFERS, label_of, plainly
from optseg.core.step import steps
from optseg.experiment.study import load_study

_BUTTONS = {
    "run_study": "Open the window",
    "serve_study": "Start the server",
    "simulate_study": "Simulate",
    "export_study": "Export",
    "collect_study": "Collect",
    "study_timing": "Test",
}
_FOR_REAL = (
    "Once someone has answered, the study's items, questions and timing can no longer change. "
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
        work.start(offer.title, Request(step, values))

    work.button(_BUTTONS[step], start)


def _readable(table: pd.DataFrame) -> pd.DataFrame:
    said = {name: table[name].map({True: "yes", False: "no"}) for name in table.select_dtypes(bool)}
    return table.assign(**said).rename(columns=label_of)


def _show_progress(folder: str) -> None:
    error, body, seen = Message(), ui.column().classes("items-stretch"), [object()]
    path = project.path_of(folder)

    async def follow() -> None:
        files = [*path.glob("data/*.csv"), *path.glob("study.toml")]
        with errors_in(error):
            if seen[0] == (state := [file.stat().st_mtime for file in files]):
                return
            status: Any = await aside(optseg.load, path)
            seen[0], raters = state, status.raters
            complete = raters["participant"][raters["complete"]].nunique()
            with body.clear():
                with panel():
                    heading(f"{complete} of {status.planned} participants are complete")
                    ui.linear_progress(
                        complete / status.planned, show_value=False, size="10px"
                    ).props("rounded")
                    for note in status.notes:
                        Message("note", note)
                    if len(raters):
                        show_table(_readable(raters.drop(columns="file")), 10)
                    else:
                        ui.label("Nobody has taken part yet. Pilots are not counted here.")
                with panel("Responses to each item"):
                    show_table(_readable(status.coverage), 20)

    ui.timer(2, follow)


async def page(folder: str = "") -> None:
    with frame(folder, "Study"):
        if project.kind_of(folder) == "study":
            show_next(folder)
    with errors_in(Message()):
        study = await aside(load_study, project.path_of(folder))
        with tabs_for(folder, ["Settings and texts", "Run", "Progress", "Files", "Make it again"]):
            with ui.tab_panel("Settings and texts"):
                editor = Editor(folder, study, notes_on(folder))
            with ui.tab_panel("Run"), ui.grid(columns=2).classes("items-start"):
                for step in _BUTTONS:
                    if step != "study_timing" or study.durations:
                        _show_step(step, folder, editor)
            with ui.tab_panel("Progress"):
                _show_progress(folder)
            with ui.tab_panel("Files"):
                show_files(folder)
            with ui.tab_panel("Make it again"):
                show_code(folder)
                ui.label(
                    "That gives the study as it was made, without your later changes."
                ).classes("quiet")
