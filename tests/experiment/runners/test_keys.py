"""The names of keys under other layouts: in a real window on X11, and with made-up events of
Windows and macOS."""

import runpy
import select
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from optseg.experiment.runners.keys import WINDOWS_KEY_MESSAGES, wrap_mac_keys, wrap_windows_keys

WINDOW = runpy.run_path(str(Path(__file__).with_name("test_window.py")))
# X11's key codes, under the names that the keys have on a US keyboard.
CODES = {"1": 10, "2": 11, "0": 19, "q": 24, "w": 25, "y": 29, "a": 38, "f": 41, "j": 44, ";": 47}
CODES |= {"z": 52, "m": 58, "enter": 36, "shift": 50, "caps": 66, "pad 1": 87, "pad 4": 83}
CODES |= {"[": 34}
PRESSED = "120qwy;afjzm"
# By layout: the names of the pressed keys, and what they type. The Greek `;` is an accent.
LAYOUTS = {
    "us": ("120qwyafjzm", "120qwy;afjzm"),
    "ru": ("120qwyafjzm", "120йцнжфаояь"),
    "gr": ("120qwyafjzm", "120;ςυάφξζμ"),
    "il": ("120qwyafjzm", "120/'טףשכחזצ"),
    "fr": ("120azymqfjwm", "&éàazymqfjw,"),
    "cz": ("120qwzafjym", "+ěéqwzůafjym"),
    "de": ("120qwzafjym", "120qwzöafjym"),
}
# It prints what the window has heard whenever Enter is pressed.
LISTENER = """
import time
from optseg.experiment.runners.window import open_window
from optseg.experiment.settings import Window

with open_window(Window(), {}, False) as window:
    print("showing listener", flush=True)
    heard = {"key": "", "text": ""}
    while True:
        window.win.winHandle.dispatch_events()
        while window.presses:
            press = window.presses.popleft()
            if press.key == "enter":
                print(heard["key"], heard["text"].strip(), sep="\\t", flush=True)
                heard = {"key": "", "text": ""}
            else:
                heard[press.kind] += press.key
        time.sleep(0.005)
"""


@pytest.fixture(scope="module")
def listener(tmp_path_factory):
    with WINDOW["opened"]((1024, 768), tmp_path_factory.mktemp("keys")) as lab:
        command = [sys.executable, "-X", "utf8", "-c", LISTENER]
        lab.app = subprocess.Popen(command, env=lab.env, stdout=subprocess.PIPE, bufsize=0)
        assert lab.screen() == "listener"
        yield lab


def use_layout(lab, layout):
    subprocess.run(["setxkbmap", layout], env=lab.env, check=True)


def heard(lab, *actions):
    """Return the keys' names and the typed text. An action is a key, or ("down", key)."""
    words = []
    for action in (*actions, "enter"):
        verb, key = action if isinstance(action, tuple) else ("", action)
        words += [f"key{verb}", CODES[key], "sleep", 0.03]
    lab.do(*words)
    assert select.select([lab.app.stdout], [], [], 90)[0]
    return tuple(lab.app.stdout.readline().decode().rstrip("\r\n").split("\t"))


@pytest.mark.display
@pytest.mark.parametrize("layout", LAYOUTS)
def test_keys_are_named_as_in_the_browser_and_type_the_layouts_letters(listener, layout):
    use_layout(listener, layout)
    assert heard(listener, *PRESSED) == LAYOUTS[layout]


@pytest.mark.display
def test_a_french_digit_counts_again_after_shift_was_released_first(listener):
    use_layout(listener, "fr")
    digit = [("down", "shift"), ("down", "1"), ("up", "shift"), ("up", "1")]
    assert heard(listener, *digit, *digit) == ("11", "11")


@pytest.mark.display
def test_a_key_keeps_its_name_after_a_dead_key(listener):
    use_layout(listener, "fr")
    assert heard(listener, "[", "q", "[", ("down", "shift"), "q", ("up", "shift")) == ("aa", "âÂ")
    assert heard(listener, "[", "f")[0] == "f"


@pytest.mark.display
def test_caps_lock_and_a_number_pad_without_num_lock(listener):
    use_layout(listener, "ru")
    assert heard(listener, "caps", "f", "caps", "pad 1", "pad 4") == ("f1left", "А")


PROCESSED_BY_IME, OEM_7, HOME = 0xE5, 0xDE, 0x24


@pytest.mark.parametrize("message", WINDOWS_KEY_MESSAGES)
@pytest.mark.parametrize(
    ("virtual_key", "scan_code", "typed", "wanted"),
    [
        pytest.param(ord("F"), 0x21, "а", ord("F"), id="Russian"),
        pytest.param(ord("W"), 0x20, "в", ord("D"), id="a letter away from its virtual key"),
        pytest.param(ord("1"), 0x02, "&", ord("1"), id="French digit"),
        pytest.param(ord("A"), 0x10, "a", ord("A"), id="French A"),
        pytest.param(ord("Z"), 0x15, "z", ord("Z"), id="German Z"),
        pytest.param(OEM_7, 0x28, "i", ord("I"), id="Turkish i"),
        pytest.param(OEM_7, 0x28, "э", OEM_7, id="no letter's place"),
        pytest.param(PROCESSED_BY_IME, 0x24, "", ord("J"), id="Korean"),
        pytest.param(PROCESSED_BY_IME, 0x1C, "", PROCESSED_BY_IME, id="Enter picks a candidate"),
        pytest.param(HOME, 0x47, "", ord("7"), id="the number pad's 7"),
        pytest.param(HOME, 0x147, "", HOME, id="Home"),
        pytest.param(ord("F"), 0, "а", ord("F"), id="sent by a program"),
    ],
)
def test_on_windows(message, virtual_key, scan_code, typed, wanted):
    handlers = dict.fromkeys(WINDOWS_KEY_MESSAGES, lambda *arguments: arguments)
    wrap_windows_keys(SimpleNamespace(_event_handlers=handlers), lambda *_: typed)
    details = 1 | scan_code << 16 | 1 << 30
    assert handlers[message](message, virtual_key, details) == (message, wanted, details)


@pytest.mark.parametrize(
    ("key_code", "symbol", "wanted"),
    [
        pytest.param(0x03, None, "f", id="Russian F"),
        pytest.param(0x26, None, "j", id="Hebrew J"),
        pytest.param(0x0C, ord(";"), "q", id="Greek Q"),
        pytest.param(0x12, ord("&"), "1", id="French 1"),
        pytest.param(0x17, None, "5", id="Czech 5"),
        pytest.param(0x0C, ord("a"), "a", id="French A"),
        pytest.param(0x10, ord("z"), "z", id="German Z"),
        pytest.param(0x31, ord(" "), " ", id="space"),
        pytest.param(0x24, 0xFF0D, "\uff0d", id="Enter"),
    ],
)
def test_on_a_mac(key_code, symbol, wanted):
    view_module = SimpleNamespace(getSymbol=lambda _: symbol)
    wrap_mac_keys(view_module)
    assert view_module.getSymbol(SimpleNamespace(keyCode=lambda: key_code)) == ord(wanted)
