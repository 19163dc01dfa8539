"""The field for the name of what a step writes, which asks before anything is replaced."""

from typing import Any, NamedTuple

from nicegui import ui

from optseg.app import project
from optseg.app.widgets.frame import with_aria_label
from optseg.app.widgets.messages import Message, ask_to_confirm, showing_errors_in
from optseg.core.errors import OptsegError


class Destination(NamedTuple):
    """Where in the project a step may write."""

    name: str
    overwrite: bool  # whether the user has agreed to replace what has that name


class SaveAsField:
    """A text box labelled "Save as", with a line for its error."""

    def __init__(self, draft: dict[str, Any], usual_name: str) -> None:
        """Add the field, with the draft's "out", or else a free name like `usual_name`."""
        stem, dot, ending = usual_name.partition(".")
        self._suggestion = project.free_name(stem, dot + ending)
        with ui.column().classes("field"):
            ui.label("Save as").classes("label")
            box = ui.input(value=draft.get("out") or self._suggestion)
            self._box = with_aria_label(box, "Save as")
            self._box.on_value_change(lambda event: draft.update(out=event.value))
            self._error = Message()

    async def confirm_destination(self, ending: str = "") -> Destination | None:
        """Check the typed name, with `ending` added, and ask before it replaces anything.

        Return None if the work must not start: the user declined, or the field shows an error.
        """
        with showing_errors_in(self._error):
            name = self._box.value.removesuffix(ending) + ending
            # A new version is offered a place beside the earlier one, so it may have a slash.
            if name != self._suggestion:
                name = project.check_name(name)
            path = project.path_of(name)
            if not path.exists():
                return Destination(name, overwrite=False)
            is_protected_folder = path.is_dir() and (
                project.kind_of(name) in (None, "study", "builder")
            )
            if is_protected_folder or path.suffix.lower() in (".csv", ".tsv", ".xlsx"):
                raise OptsegError(f"{name} exists, and may hold responses. Choose another name.")
            if await ask_to_confirm(f"{name} exists already. Replace it?"):
                return Destination(name, overwrite=True)
        return None
