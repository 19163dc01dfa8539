"""What every page has: the header with the work in progress, and the usual look."""

import asyncio
import os
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlencode

from nicegui import run, ui

from optseg.app import project
from optseg.app.jobs import Job, jobs
from optseg.app.words import Labels, plainly
from optseg.core.errors import OptsegError
from optseg.core.progress import listening
from optseg.core.spelling import spelled_by

Value = TypeVar("Value")
_STYLE = Path(__file__).parents[1] / "style.css"
drafts: dict[str, dict[str, Any]] = {}  # what has been typed, by form, so that a reload keeps it

ui.button.default_props("no-caps unelevated")
ui.tabs.default_props("no-caps dense align=left active-color=primary")
ui.expansion.default_props("dense switch-toggle-side")
ui.checkbox.default_props("dense")
for _kind in (ui.input, ui.textarea, ui.select, ui.number):
    _kind.default_props("outlined dense hide-bottom-space")


def address(page: str, **query: str) -> str:
    return f"/{page}?{urlencode({name: own for name, own in query.items() if own})}".rstrip("?")


def address_of(folder: str) -> str:
    return address("study" if project.kind_of(folder) == "study" else "result", folder=folder)


def address_for(step: str, source: str = "") -> str:
    return (
        address("lists", source=source)
        if step == "make_lists"
        else address("new", step=step, source=source)
    )


def frame(title: str = "", lead: str = "") -> ui.row:
    """Returns the row of the title, which has room for more."""
    ui.add_css(_STYLE)
    ui.add_head_html('<meta name="referrer" content="no-referrer">')  # the address is secret
    ui.colors(primary="#0072b2", negative="#b3350e")
    with ui.header():
        ui.link("optseg", "/").classes("text-lg font-bold")
        ui.link(project.root().name, "/").tooltip("Back to the project")
        ui.space()
        working, shown = ui.row().classes("items-center gap-2"), list[Job]()

    def show_work() -> None:
        if (running := jobs.running()) != shown:
            shown[:] = running
            with working.clear():
                for job in running:
                    ui.spinner(size="1em")
                    ui.link(job.title, job.page).classes("pill")

    ui.timer(0.5, show_work)
    with ui.row().classes("items-center gap-y-1") as row, ui.column().classes("gap-0 grow"):
        heading(title, "title", 1)
        ui.label(lead).classes("quiet").set_visibility(bool(lead))
    return row


def heading(text: str, look: str = "heading", level: int = 2) -> ui.label:
    return ui.label(text).classes(look).props(f"role=heading aria-level={level}")


def panel(title: str = "") -> ui.column:
    with ui.column().classes("panel") as column:
        if title:
            heading(title)
    return column


class Message(ui.label):
    """A line that is there only while it has a text."""

    def __init__(self, look: str = "error", text: str = "") -> None:
        super().__init__()
        self.classes(look).props("role=alert" if look == "error" else "")
        self.say(text)

    def say(self, text: str = "") -> None:
        self.text, self.visible = plainly(text.replace(f"{project.root()}{os.sep}", "")), bool(text)


@contextmanager
def errors_in(message: Message) -> Iterator[None]:
    message.say()
    try:
        yield
    except OptsegError as error:
        message.say(str(error))
    except OSError as error:
        message.say(f"{error.strerror or error}: {Path(error.filename or 'a file').name}.")


async def aside(work: Callable[..., Value], *arguments: Any) -> Value:
    """In a thread, so that the page stays alive; and with messages in the app's words."""

    def spelled() -> tuple[Value]:
        with spelled_by(Labels()), listening(lambda *_: None):
            return (work(*arguments),)

    # Python 3.10 gets NiceGUI 3, which returns None for work that was cancelled, as by Ctrl+C.
    if (finished := await run.io_bound(spelled)) is None:
        raise asyncio.CancelledError
    return finished[0]


class Latest:
    """Runs once more after the last request, however many came while it was at work."""

    def __init__(self, work: Callable[[], Awaitable[None]], pause: float = 0) -> None:
        self.work, self.pause, self.is_due, self.home = work, pause, False, ui.context.slot
        self.task: asyncio.Task[None] | None = None

    def __call__(self, *_: object) -> None:
        self.is_due = True
        if self.task is None or self.task.done():
            self.task = asyncio.create_task(self._run())

    async def _run(self) -> None:
        while self.is_due:
            self.is_due = False
            await asyncio.sleep(self.pause)
            if not (self.is_due and self.pause):
                with self.home:
                    await self.work()


def named(element: Any, name: str) -> Any:
    """For screen readers. The name may be the user's text, so it is not parsed as props."""
    element.props["aria-label"] = name
    return element
