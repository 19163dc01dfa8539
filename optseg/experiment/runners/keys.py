"""Making a pyglet window report the same keys under every keyboard layout.

The rule is the browser's (`player/keys.js`): a key that types a Latin letter or a digit has that
name, and any other is named by its place on a US keyboard. Typed text keeps the layout's letters.

pyglet passes on neither a key's place nor the system's event, so one of its inner functions is
wrapped on each system. PsychoPy pins pyglet, to 1.4.11 on Windows and to 1.5.27 elsewhere.
The Builder export holds a copy of this file's source, so it must not import optseg.
"""

import ctypes
import importlib
import string
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

# The scan codes of a PC's keyboard. The number pad's 4 and 6 are left out, because with Num Lock
# off they are the left and right arrows.
PC_PLACES = {
    **dict(enumerate("1234567890", 0x02)),
    **dict(enumerate("qwertyuiop", 0x10)),
    **dict(enumerate("asdfghjkl", 0x1E)),
    **dict(enumerate("zxcvbnm", 0x2C)),
    **dict(enumerate("789", 0x47)),
    0x4C: "5",
    **dict(enumerate("1230", 0x4F)),
}
# Apple's virtual key codes count from 0 in this order. A space stands for any other key.
MAC_PLACES = {
    code: place
    for code, place in enumerate("asdfhgzxcv bqweryt123465 97 80 ou ip lj k    nm")
    if place != " "
}
# pyglet's symbol for a letter or a digit is the code of that character, in lower case.
LATIN_SYMBOLS = frozenset(map(ord, string.ascii_lowercase + string.digits))
X11_CODE_OFFSET = 8  # from a scan code to X11's key code
WINDOWS_KEY_MESSAGES = (0x100, 0x101, 0x104, 0x105)  # down and up, without and with Alt


def name_keys_by_place(window: Any) -> None:
    """Make a pyglet window name a key by its US place, unless it types a Latin letter or digit."""
    if sys.platform == "win32":
        wrap_windows_keys(window, typed_on_windows)
    elif sys.platform == "darwin":
        wrap_mac_keys(importlib.import_module("pyglet.window.cocoa.pyglet_view"))
    else:
        wrap_x11_keys(window)


def symbol_or_place(symbol: int | None, place: str | None) -> int | None:
    """Return a key's own symbol if that is a Latin letter or a digit, and else that of its place.

    `place` is the letter or digit that a US keyboard has there. Without one, the symbol stays.
    """
    if symbol in LATIN_SYMBOLS or place is None:
        return symbol
    return ord(place)


def wrap_x11_keys(window: Any) -> None:
    """Make an X11 window name its keys as `symbol_or_place` says.

    This also makes a dead key's accent join the next letter, as in ê or ά.
    """
    # It loads only under X11, and the Builder's copy of this file cannot use slow_imports.
    from pyglet.libs.x11 import xlib  # noqa: PLC0415

    read_event = window._event_text_symbol

    def composed_text() -> str | None:
        """Take the accented letter that X11 has queued after a dead key, or return None."""
        event = xlib.XEvent()
        queue = window._x_display, window._window
        if xlib.XCheckTypedWindowEvent(*queue, xlib.KeyPress, ctypes.byref(event)):
            return read_event(event)[0]
        return None

    def text_and_symbol(event: Any) -> tuple[str | None, int | None]:
        """Return the text that a key event types, and the symbol that names its key."""
        key_code = event.xkey.keycode
        # X11 composes only for pyglet's outer window, but keys go to the one under the mouse.
        event.xany.window = window._window
        text, symbol = read_event(event)
        if symbol and event.xkey.keycode != key_code:
            # The key followed a dead key. X11 has erased its code, and queued its text apart.
            text = composed_text()
            if ord("A") <= symbol <= ord("Z"):
                symbol = ord(chr(symbol).lower())
        return text, symbol_or_place(symbol, PC_PLACES.get(key_code - X11_CODE_OFFSET))

    window._event_text_symbol = text_and_symbol


def wrap_mac_keys(view_module: Any) -> None:
    """Make all windows on a Mac name their keys as `symbol_or_place` says."""
    read_event = view_module.getSymbol

    def read_symbol(event: Any) -> int | None:
        """Return the symbol that names the key of a Cocoa event."""
        return symbol_or_place(read_event(event), MAC_PLACES.get(event.keyCode()))

    view_module.getSymbol = read_symbol


def wrap_windows_keys(window: Any, typed_by: Callable[[int, int], str]) -> None:
    """Make a window on Windows name its keys as `symbol_or_place` says.

    pyglet names a key by its virtual key, so it is given that of the right letter or digit.
    `typed_by` returns what a key types, from its virtual key and its scan code.
    """

    def handle_key(pyglet_handler: Any, message: int, virtual_key: int, details: int) -> Any:
        """Pass a key message on to pyglet, with the virtual key of the name that it is to have."""
        # The ninth bit marks keys, such as Home, that share a scan code with the number pad.
        scan_code = (details >> 16) & 0x1FF
        typed = typed_by(virtual_key, scan_code & 0xFF).lower()
        symbol = symbol_or_place(ord(typed) if len(typed) == 1 else None, PC_PLACES.get(scan_code))
        if symbol is not None and symbol in LATIN_SYMBOLS:
            virtual_key = ord(chr(symbol).upper())
        return pyglet_handler(message, virtual_key, details)

    for message in WINDOWS_KEY_MESSAGES:
        window._event_handlers[message] = partial(handle_key, window._event_handlers[message])


def typed_on_windows(virtual_key: int, scan_code: int) -> str:
    """Return what the key types without Shift in the present layout. A dead key types nothing."""
    no_keys_down, typed = ctypes.create_string_buffer(256), ctypes.create_unicode_buffer(8)
    # These flags keep the question from disturbing an accent or an Alt code that is being typed.
    flags = 0b101
    user32 = ctypes.windll.user32  # type: ignore[attr-defined]
    count = user32.ToUnicode(virtual_key, scan_code, no_keys_down, typed, len(typed), flags)
    return typed.value[: max(count, 0)]
