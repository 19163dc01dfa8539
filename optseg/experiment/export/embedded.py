"""Functions whose source is copied into the experiment, which runs without optseg."""

import sys
from pathlib import Path
from typing import Any


def as_text(cell: object) -> str:
    """PsychoPy reads an empty cell as None, and digits as a number."""
    return "" if cell is None else str(cell)


def first_installed(fonts: list[str]) -> str:
    """Return the first of the fonts that Linux has. Other systems always have the first.

    For a missing font, Linux would choose one that may lack the arrows or a fixed width.
    """
    if sys.platform != "linux":
        return fonts[0]
    from pyglet.font import have_font

    return next(filter(have_font, fonts), fonts[0])


def has_data(participant: str, folder: str) -> bool:
    numbers = [file.name.split("_")[0] for file in Path(folder).glob("*.csv")]
    return participant in [number.strip().lstrip("0") for number in numbers]


def mend_saving(handler: Any) -> None:
    """PsychoPy saves quotation marks as they are, which damages a CSV file. It also leaves expInfo
    out of the last row."""
    usual = handler.getAllEntries

    def quoted(cell: object) -> object:
        if '"' not in str(cell):
            return cell
        text = str(cell).replace('"', '""')
        # Around a text with a comma or a line break, it puts the outer ones itself.
        return text if "," in text or "\n" in text else f'"{text}"'

    def entries(self: Any) -> list[dict[str, object]]:
        rows = [(self.extraInfo or {}) | row for row in usual(self)]
        return [{name: quoted(cell) for name, cell in row.items()} for row in rows]

    handler.getAllEntries = entries


def mend_keyboard(keyboard: Any) -> None:
    """PsychoPy 2026.2 hears no key where Psychtoolbox cannot load. It does not turn to the window's
    own keys, it takes such a key and its time together for the key's name, and for Escape it waits
    for a release that the window never reports."""
    device = keyboard.KeyboardDevice
    usual_parse, usual_keys = device.parseMessage, device.getKeys

    def parse(self: Any, message: Any) -> Any:
        is_pair = device._backend == "event" and isinstance(message, list | tuple)
        return usual_parse(self, message[0] if is_pair else message)

    def keys(
        self: Any,
        keyList: Any = None,
        ignoreKeys: Any = None,
        waitRelease: bool = True,
        clear: bool = True,
    ) -> Any:
        waits = waitRelease and device._backend != "event"
        return usual_keys(self, keyList, ignoreKeys, waits, clear)

    device.parseMessage, device.getKeys = parse, keys
    if not keyboard.havePTB:
        device._backend = "event"


def rename_keys(names_by_code: dict[int, str], keys_by_place: dict[str, str]) -> None:
    """Give keys their own names in PsychoPy's table, which names them by their US places."""
    for key_code, place in names_by_code.items():
        if place in keys_by_place:
            names_by_code[key_code] = keys_by_place[place]
        elif place in keys_by_place.values():  # that name now belongs to another key
            names_by_code[key_code] = "unknown"
