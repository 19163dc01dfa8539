"""The pinned and rejected items that a new design takes over from an earlier version."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from nicegui import ui

from optseg.app.marks import Marks, named_in, read_marks, rejected_in
from optseg.app.widgets.frame import Message, named, panel

MOST_SHOWN = 300


@dataclass
class Carried:
    folder: str = ""
    marks: Marks = field(default_factory=Marks)  # as they were last read
    pinned: list[str] = field(default_factory=list)
    rejected: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)  # of lists that used every item

    @classmethod
    def of(cls, folder: str) -> "Carried":
        left_out = named_in(folder, "exclude").items
        carried = cls(folder, rejected=rejected_in(folder), left_out=left_out)
        carried.follow_marks()
        return carried

    def follow_marks(self) -> None:
        """Take over the marks that were set or taken away since they were last read."""
        if not self.folder:
            return
        before, now = self.marks, read_marks(self.folder)
        for held, old, new in [
            (self.pinned, before.pinned, now.pinned),
            (self.rejected, before.struck, now.struck),
        ]:
            held[:] = [item for item in held if item in new or item not in old]
            held += [item for item in new if item not in old and item not in held]
        self.marks = now

    def added_to(self, values: dict[str, Any]) -> dict[str, Any]:
        """Return the options with these items, beside any files that the user has named."""
        values = dict(values)
        for name, items in {"keep": self.pinned, "exclude": self.left_out}.items():
            if items:
                values[name] = [*values.get(name, []), list(items)]
        if self.rejected:
            values["rejected"] = list(self.rejected)
        return values


def about_pins(message: str) -> str:
    """Reword an error about the option `keep` for items that were pinned."""
    message = re.sub(r"Take (it|them) out of “Keep”", r"Unpin \1", message)
    message = re.sub(r"Correct the spelling in .*", "Unpin them, or choose other items.", message)
    message = message.replace(" in “Keep”", " that you pinned").replace("Keep fewer", "Pin fewer")
    return message.replace("“Keep” names", "You pinned")


class CarriedPanel:
    """Shows the items, each with a button that lets it go."""

    def __init__(self, carried: Carried, changed: Callable[[], object]) -> None:
        self.carried, self.changed = carried, changed
        with panel().classes("gap-1 py-3") as self.panel:
            self.body = ui.column().classes("gap-1 items-stretch")
            self.error = Message()
        self.show()

    def show(self) -> None:
        carried = self.carried
        self.panel.visible = bool(carried.pinned or carried.rejected or carried.left_out)
        with self.body.clear():
            self._show_group("Pinned, and so kept", "Unpin", [carried.pinned])
            self._show_group(
                "Rejected, and so left out", "Allow", [carried.rejected, carried.left_out]
            )

    def _show_group(self, title: str, verb: str, lists: list[list[str]]) -> None:
        if not (items := list(dict.fromkeys(item for held in lists for item in held))):
            return

        def release(going: list[str]) -> None:
            for held in lists:
                held[:] = [item for item in held if item not in going]
            self.error.say()
            self.changed()
            self.show()

        with ui.row().classes("items-center justify-between"):
            ui.label(f"{title}: {len(items):,}").classes("font-semibold")
            ui.button(f"{verb} all", on_click=partial(release, items)).props("flat dense")
        with ui.row().classes("gap-1 max-h-24 overflow-y-auto"):
            for item in items[:MOST_SHOWN]:
                button = ui.button(item, on_click=partial(release, [item]))
                button.props("outline dense rounded size=12px icon-right=close").classes("px-2")
                named(button, f"{verb} {item}")

    def is_named_in(self, message: str) -> bool:
        """Whether an error is about pins, which reach the step as its option `keep`."""
        return "“Keep”" in message and any(item in message for item in self.carried.pinned)
