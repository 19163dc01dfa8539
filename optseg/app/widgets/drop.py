"""The place on a form where files are dropped or chosen."""

from collections.abc import Callable

from nicegui import ui
from nicegui.events import GenericEventArguments

from optseg.app import uploads
from optseg.app.widgets.messages import Message, showing_errors_in


class DropZone(ui.element, component="drop.js"):
    """Uploads a file or a folder to the project."""

    def __init__(
        self,
        label: str,
        on_uploaded: Callable[[str], object],
        error: Message,
        keeps_ids: bool = True,
    ) -> None:
        """Add the zone. `on_uploaded` is called with the name that an upload gets in the project.

        Without `keeps_ids`, a dropped study loses its participants' ids.
        """
        super().__init__()
        self.props["label"] = label

        def finish_batch(event: GenericEventArguments) -> None:
            """Move the files that have arrived into the project, and pass on their name."""
            with showing_errors_in(error):
                on_uploaded(uploads.finish_upload(int(event.args), keeps_ids))

        self.on("dropped", finish_batch)
        self.on("failed", lambda event: error.show(str(event.args)))
