"""Functions whose source is copied into the experiment, which runs without optseg."""

import sys
from pathlib import Path
from typing import Any


def as_text(cell: object) -> str:
    """Return a cell as text. PsychoPy reads an empty cell as None, and digits as a number."""
    return "" if cell is None else str(cell)


def first_installed(fonts: list[str]) -> str:
    """Return the first of the fonts that is installed, on Linux. Elsewhere, return the first.

    Other systems always have the first. For a missing font, Linux would choose one that may lack
    the arrows or a fixed width.
    """
    if sys.platform != "linux":
        return fonts[0]
    # optseg imports this file without pyglet, and the experiment's copy cannot use slow_imports.
    from pyglet.font import have_font  # noqa: PLC0415

    return next(filter(have_font, fonts), fonts[0])


def has_data(participant: str, folder: str) -> bool:
    """Return whether the folder has a CSV file whose name starts with this participant's number."""
    numbers = [file.name.split("_")[0] for file in Path(folder).glob("*.csv")]
    return participant in [number.strip().lstrip("0") for number in numbers]


def mend_saving(handler_class: Any) -> None:
    """Patch PsychoPy's ExperimentHandler, so that it saves a valid and complete CSV file.

    It saves quotation marks as they are, which damages the file. It also leaves expInfo out of the
    last row.
    """
    original_entries = handler_class.getAllEntries

    def escape_quotes(cell: object) -> object:
        """Return a cell with its quotation marks doubled, as a CSV file needs."""
        if '"' not in str(cell):
            return cell
        text = str(cell).replace('"', '""')
        # Around a text with a comma or a line break, PsychoPy puts the outer ones itself.
        return text if "," in text or "\n" in text else f'"{text}"'

    def get_all_entries(self: Any) -> list[dict[str, object]]:
        """Return the rows to save, each with expInfo and with its quotation marks escaped."""
        rows = [(self.extraInfo or {}) | row for row in original_entries(self)]
        return [{name: escape_quotes(cell) for name, cell in row.items()} for row in rows]

    handler_class.getAllEntries = get_all_entries


def mend_keyboard(keyboard: Any) -> None:
    """Patch PsychoPy's keyboard module, so that it hears keys where Psychtoolbox cannot load.

    PsychoPy 2026.2 hears none there. It does not turn to the window's own keys, it takes such a key
    and its time together for the key's name, and for Escape it waits for a release that the window
    never reports.
    """
    device = keyboard.KeyboardDevice
    original_parse_message = device.parseMessage
    original_get_keys = device.getKeys

    def parse_message(self: Any, message: Any) -> Any:
        """Parse a key's message as PsychoPy does, but take only the key from a (key, time) pair."""
        is_pair = device._backend == "event" and isinstance(message, list | tuple)
        return original_parse_message(self, message[0] if is_pair else message)

    def get_keys(
        self: Any,
        keyList: Any = None,
        ignoreKeys: Any = None,
        waitRelease: bool = True,
        clear: bool = True,
    ) -> Any:
        """Return the pressed keys as PsychoPy does, but never wait for a window's key to go up."""
        wait_for_release = waitRelease and device._backend != "event"
        return original_get_keys(self, keyList, ignoreKeys, wait_for_release, clear)

    device.parseMessage = parse_message
    device.getKeys = get_keys
    if not keyboard.havePTB:
        device._backend = "event"


def rename_keys(names_by_code: dict[int, str], keys_by_place: dict[str, str]) -> None:
    """Give keys their own names in PsychoPy's table, which names them by their US places.

    `names_by_code` is that table, and is changed. `keys_by_place` is like {"q": "a"} in France.
    """
    for key_code, place in names_by_code.items():
        if place in keys_by_place:
            names_by_code[key_code] = keys_by_place[place]
        elif place in keys_by_place.values():  # that name now belongs to another key
            names_by_code[key_code] = "unknown"
