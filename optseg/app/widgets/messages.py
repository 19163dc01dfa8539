"""Errors, warnings and notes on a page, and questions that the user must answer."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from nicegui import ui

from optseg.app import project
from optseg.app.labels import reword_for_app
from optseg.core.errors import OptsegError


class Message(ui.label):
    """A line that is there only while it has a text."""

    def __init__(self, css_classes: str = "error", text: str = "") -> None:
        """Add a line with the look of an "error", a "warning", a "note" or a "quiet" remark."""
        super().__init__()
        self.classes(css_classes)
        if css_classes == "error":
            self.props("role=alert")
        self.show(text)

    def show(self, text: str) -> None:
        """Show a text in the app's words, with paths from the project. "" hides the line."""
        self.text = reword_for_app(text.replace(f"{project.root()}{os.sep}", ""))
        self.visible = bool(text)

    def hide(self) -> None:
        """Empty the line, and take it off the page."""
        self.show("")


@contextmanager
def showing_errors_in(message: Message) -> Iterator[None]:
    """Clear a message, and then catch an OptsegError or OSError of the block and show it there."""
    message.hide()
    try:
        yield
    except OptsegError as error:
        message.show(str(error))
    except OSError as error:
        message.show(f"{error.strerror or error}: {Path(error.filename or 'a file').name}.")


async def ask_to_confirm(
    question: str, no_label: str = "Keep it", yes_label: str = "Replace it"
) -> bool:
    """Ask a question in a dialog, and return True only if the user presses the button for yes."""
    with ui.dialog() as dialog, ui.card().classes("panel"):
        ui.label(question).classes("whitespace-pre-wrap break-words max-w-full")
        with ui.row().classes("justify-end"):
            ui.button(no_label, on_click=lambda: dialog.submit(False)).props("outline autofocus")
            ui.button(yes_label, color="negative", on_click=lambda: dialog.submit(True))
    answer = await dialog
    dialog.delete()
    return bool(answer)
