"""The pinned and rejected items that a new design takes over from an earlier version."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from nicegui import ui

from optseg.app.marks import Marks, files_and_items, read_marks, rejected_items
from optseg.app.widgets.frame import panel, with_aria_label
from optseg.app.widgets.messages import Message

MAX_ITEMS_SHOWN = 300


@dataclass
class InheritedItems:
    """The items that a new design must keep or leave out, because of an earlier version."""

    folder: str = ""  # of that version; "" for lists that start from nothing
    marks: Marks = field(default_factory=Marks)  # as they were last read
    pinned: list[str] = field(default_factory=list)
    rejected: list[str] = field(default_factory=list)
    excluded: list[str] = field(default_factory=list)  # from lists that used every item

    @classmethod
    def from_folder(cls, folder: str) -> "InheritedItems":
        """Read the pinned, struck, rejected and excluded items of saved lists."""
        excluded = files_and_items(folder, "exclude").items
        inherited = cls(folder, rejected=rejected_items(folder), excluded=excluded)
        inherited.sync_with_marks()
        return inherited

    def sync_with_marks(self) -> None:
        """Take over the marks that were set or removed in the earlier version since the last look.

        An item that the user has released here stays released.
        """
        if not self.folder:
            return
        marks = read_marks(self.folder)
        _apply_difference(self.pinned, self.marks.pinned, marks.pinned)
        _apply_difference(self.rejected, self.marks.struck, marks.struck)
        self.marks = marks

    def add_to_options(self, options: dict[str, Any]) -> dict[str, Any]:
        """Return a copy of `make_lists` options with these items, beside any files of the user."""
        options = dict(options)
        for name, items in {"keep": self.pinned, "exclude": self.excluded}.items():
            if items:
                options[name] = [*options.get(name, []), list(items)]
        if self.rejected:
            options["rejected"] = list(self.rejected)
        return options

    def is_error_about_pins(self, message: str) -> bool:
        """Return whether an error names a pinned item, which the step has under `keep`."""
        return "“Keep”" in message and any(item in message for item in self.pinned)


def _apply_difference(items: list[str], before: list[str], after: list[str]) -> None:
    """Change `items` in place: drop what left between `before` and `after`, and add what came."""
    items[:] = [item for item in items if item in after or item not in before]
    items += [item for item in after if item not in before and item not in items]


def reword_for_pins(message: str) -> str:
    """Reword an error about the option `keep` for items that were pinned."""
    message = re.sub(r"Take (it|them) out of “Keep”", r"Unpin \1", message)
    message = re.sub(r"Correct the spelling in .*", "Unpin them, or choose other items.", message)
    message = message.replace(" in “Keep”", " that you pinned").replace("Keep fewer", "Pin fewer")
    return message.replace("“Keep” names", "You pinned")


class InheritedItemsPanel:
    """Shows the inherited items, each as a button that releases it."""

    def __init__(self, inherited: InheritedItems, on_change: Callable[[], object]) -> None:
        """Add the panel. `on_change` is called when the user has released items."""
        self._inherited = inherited
        self._on_change = on_change
        with panel().classes("gap-1 py-3") as self._panel:
            self._body = ui.column().classes("gap-1 items-stretch")
            self.error = Message()
        self.refresh()

    def refresh(self) -> None:
        """Draw the pinned and the rejected items anew, and hide the panel if there are none."""
        inherited = self._inherited
        self._panel.visible = bool(inherited.pinned or inherited.rejected or inherited.excluded)
        with self._body.clear():
            self._show_group("Pinned, and so kept", "Unpin", [inherited.pinned])
            self._show_group(
                "Rejected, and so left out", "Allow", [inherited.rejected, inherited.excluded]
            )

    def _show_group(self, title: str, verb: str, item_lists: list[list[str]]) -> None:
        """Show the items of these lists under a title, with buttons that release one or all."""
        items = list(dict.fromkeys(item for item_list in item_lists for item in item_list))
        if not items:
            return
        release = partial(self._release, item_lists)
        with ui.row().classes("items-center justify-between"):
            ui.label(f"{title}: {len(items):,}").classes("font-semibold")
            ui.button(f"{verb} all", on_click=partial(release, items)).props("flat dense")
        with ui.row().classes("gap-1 max-h-24 overflow-y-auto"):
            for item in items[:MAX_ITEMS_SHOWN]:
                button = ui.button(item, on_click=partial(release, [item]))
                button.props("outline dense rounded size=12px icon-right=close").classes("px-2")
                with_aria_label(button, f"{verb} {item}")

    def _release(self, item_lists: list[list[str]], released: list[str]) -> None:
        """Remove items from these lists in place, report the change, and draw the panel anew."""
        for item_list in item_lists:
            item_list[:] = [item for item in item_list if item not in released]
        self.error.hide()
        self._on_change()
        self.refresh()
