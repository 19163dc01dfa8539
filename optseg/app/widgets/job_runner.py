"""Starting a job from a page, and following it there."""

import re
from collections.abc import Callable
from typing import Any

import pandas as pd
from nicegui import ui

from optseg.app import project
from optseg.app.jobs import Job, StepRequest, jobs
from optseg.app.widgets.addresses import folder_address
from optseg.app.widgets.frame import quiet_label
from optseg.app.widgets.messages import Message
from optseg.app.widgets.tables import show_table

N_FIRST_MESSAGES = 9  # of a live job, which stay on the page. Of later ones, only the last shows.


class JobRunner(ui.column):
    """The buttons that start a form's job, and then the job's progress and its outcome."""

    def __init__(
        self,
        key: str,
        page: str,
        on_error: Callable[[str], object] | None = None,
        on_done: Callable[[Job], object] | None = None,
    ) -> None:
        """Add the area, which follows the latest job that has this key, even after a reload.

        `page` is this page's address. `on_error` gets a failure's text, or "" to clear it.
        `on_done` is called if the job succeeds while this page is open. Without them, errors and
        outcomes are shown here.
        """
        super().__init__()
        self._job_key = key
        self._page_address = page
        self._on_done = on_done
        self._drawn_state: object = None
        self._was_running = False
        with self.classes("gap-2 items-stretch"):
            self.buttons = ui.row().classes("items-center gap-2")
            with ui.row().classes("items-center no-wrap gap-3") as self._progress_row:
                with ui.column().classes("grow gap-1 min-w-0"):
                    self._task_label = quiet_label().props("role=status")
                    self._bar = ui.linear_progress(show_value=False, size="6px").props("rounded")
                self._cancel_button = ui.button(on_click=lambda: jobs.latest[key].cancel())
                self._cancel_button.props("outline")
            self._outcome = ui.column().classes("gap-2 items-stretch")
            self._on_error = on_error or Message().show
        self._refresh()
        ui.timer(0.15, self._refresh)

    def add_button(self, text: str, on_click: Callable[[], Any]) -> ui.button:
        """Add and return a button, which is hidden while the job runs."""
        with self.buttons:
            return ui.button(text, on_click=on_click)

    def start(self, title: str, *requests: StepRequest) -> None:
        """Clear any error, and start the requests as one job, which the header shows as `title`."""
        self._on_error("")
        jobs.start(self._job_key, title, self._page_address, list(requests))
        self._was_running = True
        self._refresh()

    def _refresh(self) -> None:
        """Bring the buttons, the progress bar and the outcome up to date with the job."""
        job = jobs.latest.get(self._job_key)
        is_running = job is not None and job.is_running
        self.buttons.visible = not is_running
        self._progress_row.visible = is_running
        if job is None:
            return
        self._refresh_progress(job)
        state = (id(job), job.state, len(job.messages) if job.is_live else 0)
        if state != self._drawn_state:
            self._drawn_state = state
            with self._outcome.clear():
                self._show_outcome(job)
            self._outcome.visible = bool(self._outcome.default_slot.children)
        self._was_running = is_running

    def _refresh_progress(self, job: Job) -> None:
        """Set the text of the job's task, its bar, and the button that cancels it."""
        is_stopping = job.state == "stopping"
        if is_stopping:
            self._task_label.text = "Stopping"
        else:
            self._task_label.text = "Running" if job.is_live else job.task
        self._cancel_button.text = "Stop" if job.is_live else "Cancel"
        self._cancel_button.enabled = not is_stopping
        self._bar.value = job.fraction_done or 0
        is_indeterminate = not job.fraction_done
        if self._bar.props.get("indeterminate") != is_indeterminate:
            self._bar.props["indeterminate"] = is_indeterminate

    def _show_outcome(self, job: Job) -> None:
        """Show what a job has to say in its present state, or pass that on to a handler."""
        if job.is_running:
            if job.is_live:
                _show_live_messages(job)
        elif job.state == "failed":
            self._on_error(job.text)
        elif job.state == "cancelled":
            Message("note", "Stopped." if job.is_live else "Cancelled. Nothing was saved.")
        elif self._on_done is not None:
            if self._was_running:
                self._on_done(job)
        elif job.folder and project.kind_of(job.folder):
            if self._was_running:
                ui.navigate.to(folder_address(job.folder))
            ui.link(f"Open {job.folder}", folder_address(job.folder))
        else:
            _show_table_and_text(job)


def _show_live_messages(job: Job) -> None:
    """Show what a running server or lab window has said, below a link to the server's address."""
    messages = [message for message in job.messages if "Ctrl+C" not in message]
    first_messages = messages[:N_FIRST_MESSAGES]
    later_messages = messages[N_FIRST_MESSAGES:]
    if address := re.search(r"http://[^\s?]+", " ".join(first_messages)):
        ui.link(f"Open {address[0]}", address[0], new_tab=True).classes("heading")
    for message in first_messages + later_messages[-1:]:
        Message("warning" if message.startswith("Warning") else "quiet", message)


def _show_table_and_text(job: Job) -> None:
    """Show the outcome of a finished job that made no folder with a page."""
    if job.table is not None:
        show_table(pd.DataFrame(job.table), rows_per_page=10)
    text = job.text
    if not text and job.folder:
        text = f"Saved in your project as {job.folder}."
    Message("note printed", text)
    for note in job.notes:
        Message("note", note)


def job_notes(folder: str) -> list[str]:
    """Return the notes of the job that made a folder, which the folder itself does not hold."""
    return [note for job in jobs.latest.values() if job.folder == folder for note in job.notes]
