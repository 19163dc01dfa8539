"""Starting a job, following it, and asking before anything is replaced."""

import re
from collections.abc import Callable
from typing import Any

import pandas as pd
from nicegui import ui

from optseg.app import project
from optseg.app.jobs import Job, Request, jobs
from optseg.app.widgets.frame import Message, address_of, errors_in, named
from optseg.app.widgets.tables import show_table
from optseg.core.errors import OptsegError


async def agrees(question: str, no: str = "Keep it", yes: str = "Replace it") -> bool:
    with ui.dialog() as dialog, ui.card().classes("panel"):
        ui.label(question).classes("whitespace-pre-wrap break-words max-w-full")
        with ui.row().classes("justify-end"):
            ui.button(no, on_click=lambda: dialog.submit(False)).props("outline autofocus")
            ui.button(yes, color="negative", on_click=lambda: dialog.submit(True))
    answer = await dialog
    dialog.delete()
    return bool(answer)


class Name:
    """The field for the name of what a step writes."""

    def __init__(self, draft: dict[str, Any], usual: str) -> None:
        stem, dot, ending = usual.partition(".")
        self.draft, self.offered = draft, project.free_name(stem, dot + ending)
        with ui.column().classes("field"):
            ui.label("Save as").classes("label")
            self.box = named(ui.input(value=draft.get("out") or self.offered), "Save as")
            self.box.on_value_change(lambda event: draft.update(out=event.value))
            self.error = Message()

    async def settled(self, ending: str = "") -> tuple[str, bool] | None:
        """The name, and whether to replace what has it. None if the work must not start."""
        with errors_in(self.error):
            name = self.box.value.removesuffix(ending) + ending
            if name != self.offered:  # a new version is offered a place beside the earlier one
                name = project.check_name(name)
            if not (path := project.path_of(name)).exists():
                return name, False
            holds_more = path.is_dir() and project.kind_of(name) in (None, "study", "builder")
            if holds_more or path.suffix.lower() in (".csv", ".tsv", ".xlsx"):
                raise OptsegError(f"{name} exists, and may hold responses. Choose another name.")
            if await agrees(f"{name} exists already. Replace it?"):
                return name, True
        return None


class Work(ui.column):
    """The button that starts a form's job, and then its progress and its outcome."""

    def __init__(
        self,
        key: str,
        page: str,
        failed: Callable[[str], object] | None = None,
        done: Callable[[Job], object] | None = None,
    ) -> None:
        super().__init__()
        self.key, self.page, self.done = key, page, done
        self._shown: object = None
        self._was_running = False
        with self.classes("gap-2 items-stretch"):
            self.buttons = ui.row().classes("items-center gap-2")
            with ui.row().classes("items-center no-wrap gap-3") as self.progress:
                with ui.column().classes("grow gap-1 min-w-0"):
                    self.task = ui.label().classes("quiet").props("role=status")
                    self.bar = ui.linear_progress(show_value=False, size="6px").props("rounded")
                self.cancel = ui.button(on_click=lambda: jobs.latest[key].cancel()).props("outline")
            self.outcome = ui.column().classes("gap-2 items-stretch")
            self.failed = failed or Message().say
        self._follow()
        ui.timer(0.15, self._follow)

    def button(self, text: str, pressed: Callable[[], Any]) -> ui.button:
        with self.buttons:
            return ui.button(text, on_click=pressed)

    def start(self, title: str, *requests: Request) -> None:
        self.failed("")
        jobs.start(self.key, title, self.page, list(requests))
        self._was_running = True
        self._follow()

    def _follow(self) -> None:
        job = jobs.latest.get(self.key)
        is_running = job is not None and job.is_running
        self.buttons.visible, self.progress.visible = not is_running, is_running
        if job is None:
            return
        is_stopping = job.state == "stopping"
        self.task.text = "Stopping" if is_stopping else "Running" if job.is_live else job.task
        self.cancel.text, self.cancel.enabled = "Stop" if job.is_live else "Cancel", not is_stopping
        self.bar.value = job.share or 0
        if self.bar.props.get("indeterminate") != (is_unknown := not job.share):
            self.bar.props["indeterminate"] = is_unknown
        if self._shown != (state := (id(job), job.state, len(job.said) * job.is_live)):
            self._shown = state
            with self.outcome.clear():
                self._show(job)
            self.outcome.visible = bool(self.outcome.default_slot.children)
        self._was_running = is_running

    def _show(self, job: Job) -> None:
        if job.is_running:
            said = [line for line in job.said if job.is_live and "Ctrl+C" not in line]
            for link in re.findall(r"http://[^\s?]+", " ".join(said[:9]))[:1]:
                ui.link(f"Open {link}", link, new_tab=True).classes("heading")
            for line in said[:9] + said[9:][-1:]:
                Message("warning" if line.startswith("Warning") else "quiet", line)
        elif job.state == "failed":
            self.failed(job.text)
        elif job.state == "cancelled":
            Message("note", "Stopped." if job.is_live else "Cancelled. Nothing was saved.")
        elif self.done and self._was_running:
            self.done(job)
        elif project.kind_of(job.folder) and job.folder and not self.done:
            if self._was_running:
                ui.navigate.to(address_of(job.folder))
            ui.link(f"Open {job.folder}", address_of(job.folder))
        elif not self.done:
            if job.table is not None:
                show_table(pd.DataFrame(job.table), 10)
            Message(
                "note printed",
                job.text or (job.folder and f"Saved in your project as {job.folder}."),
            )
            for note in job.notes:
                Message("note", note)


def notes_on(folder: str) -> list[str]:
    """What the job that made a folder remarked, which the folder itself does not hold."""
    return [note for job in jobs.latest.values() if job.folder == folder for note in job.notes]
