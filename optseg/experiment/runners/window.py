"""The PsychoPy window, which shows a timeline's screens. Only it and stimuli.py touch PsychoPy.

Presses come from the window's own event queue, because polling the mouse misses short clicks and
PsychoPy's Keyboard misses short key presses. Questions are asked here, since Qt dialogs abort on
some machines.
"""

import logging
import math
import string
import sys
import time
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from importlib import import_module
from itertools import pairwise
from pathlib import Path
from typing import Any

from optseg.core.errors import OptsegError
from optseg.core.extras import require_module
from optseg.core.progress import announce
from optseg.core.slow_imports import (
    psychopy,
    psychopy_logging,
    psychopy_visual,
    pyglet_keys,
    pyglet_mouse,
)
from optseg.experiment import settings
from optseg.experiment.runners.controls import Press, Selection
from optseg.experiment.runners.event_clock import EventClock
from optseg.experiment.runners.focus import FocusCounter
from optseg.experiment.runners.frames import UNSYNCHRONISED, FrameClock
from optseg.experiment.runners.keys import name_keys_by_place
from optseg.experiment.runners.stimuli import StimulusCache
from optseg.experiment.timeline import (
    BACKGROUND_COLOUR,
    Answer,
    Screen,
    Stopped,
    target_duration_ms,
)

log = logging.getLogger("optseg.window")
_KEY_REPEAT_SECONDS = 0.02  # A key that goes down this soon after its release is being held.
# On Windows a sleep may last 16 ms, and a key has no stamp that is finer than that.
_POLL_SECONDS = 0 if sys.platform == "win32" else 0.0003
_REDRAW_SECONDS = 2
_REPEATABLE_KEYS = ("left", "right", "backspace", "escape")


@contextmanager
def open_window(
    window_settings: settings.Window, pictures: Mapping[str, Path], is_small: bool
) -> Iterator["Window"]:
    """Start PsychoPy, which takes seconds and needs the extra `lab`, and yield an open window.

    `pictures` has the file of each item that is one. `is_small` overrides the full screen.
    """
    require_module("psychopy", "Running a study", "lab")
    announce("Starting PsychoPy.")
    if sys.platform == "linux":
        # PyTorch's GPU compiler crashes Python if it is imported after Mesa has loaded its own
        # LLVM. So it comes first, in case this program goes on to load a language model.
        with suppress(ImportError):
            import_module("triton")
    try:
        psychopy_logging.console.setLevel(psychopy_logging.ERROR)
        # Importing psychopy.visual needs a display already, so that can fail here too.
        win = psychopy_visual.Window(
            (1024, 768),
            fullscr=window_settings.fullscreen and not is_small,
            screen=window_settings.screen - 1,
            winType="pyglet",
            units="height",
            color=BACKGROUND_COLOUR,
            allowGUI=True,
            checkTiming=False,
            autoLog=False,
        )
    except Exception as error:  # pyglet, OpenGL and PsychoPy each raise their own.
        raise OptsegError(f"PsychoPy could not open a window: {error}") from error
    try:
        yield Window(win, pictures)
    finally:
        win.close()


def _key_names() -> dict[int, str]:
    """Return the timeline's name for each of pyglet's key symbols that a participant can use."""
    names = {
        pyglet_keys.RETURN: "enter",
        pyglet_keys.NUM_ENTER: "enter",
        pyglet_keys.SPACE: "space",
        pyglet_keys.BACKSPACE: "backspace",
        pyglet_keys.LEFT: "left",
        pyglet_keys.NUM_LEFT: "left",
        pyglet_keys.RIGHT: "right",
        pyglet_keys.NUM_RIGHT: "right",
        pyglet_keys.ESCAPE: "escape",
    }
    for digit in string.digits:
        names[getattr(pyglet_keys, f"_{digit}")] = digit
        names[getattr(pyglet_keys, f"NUM_{digit}")] = digit
    for letter in string.ascii_uppercase:
        names[getattr(pyglet_keys, letter)] = letter.lower()
    return names


class Window:
    """A `Runner` that shows screens in an open PsychoPy window, `win`."""

    def __init__(self, win: Any, pictures: Mapping[str, Path]) -> None:
        self.win = win
        self.presses: deque[Press] = deque()
        self._stimuli = StimulusCache(win, pictures)
        self._focus = FocusCounter()
        self._install_event_handlers()
        win.mouseVisible = True
        self._blank_since: float | None = None  # the end of the last screen, if that was timed
        self.measure_rate()

    def measure_rate(self) -> None:
        """Measure the screen's refresh rate, and count frames by it from now on."""
        self._frames = FrameClock(self.win.flip)
        self.frame_rate = self._frames.rate
        self.is_synchronised = self._frames.is_synchronised
        self.versions = f"PsychoPy {psychopy.__version__}"
        if not self.is_synchronised:
            self.versions += f" {UNSYNCHRONISED}"

    def _install_event_handlers(self) -> None:
        """Make the window queue its clicks, keys and text in `presses`, and count lost focus."""
        handle = self.win.winHandle
        clock = EventClock(handle)
        name_keys_by_place(handle)
        key_names = _key_names()
        released_at: dict[int, float] = {}  # infinity while the key is down

        def queue(kind: str, key: str = "", x: float = 0, y: float = 0) -> bool:
            """Queue a press, with its place in screen heights. True tells pyglet it is handled."""
            # The handle's size and the mouse are both in points, which on a Mac are not pixels.
            place = (x - handle.width / 2) / handle.height, y / handle.height - 0.5
            self.presses.append(Press(kind, clock.event_time(), key, *place))
            return True

        def on_key_press(symbol: int, _modifiers: int) -> bool:
            """Queue a key under its name, or without a name if it is unknown or only held down."""
            # A held key repeats, on X11 with a release just before. It must not answer twice.
            seconds_up = clock.event_time() - released_at.get(symbol, -math.inf)
            released_at[symbol] = math.inf
            name = key_names.get(symbol, "")
            is_valid = seconds_up > _KEY_REPEAT_SECONDS or name in _REPEATABLE_KEYS
            return queue("key", name if is_valid else "")

        def on_key_release(symbol: int, _modifiers: int) -> None:
            """Note when a key went up, so that a repeat can be told from a new press."""
            released_at[symbol] = clock.event_time()

        def on_mouse_press(x: float, y: float, button: int, _modifiers: int) -> bool:
            """Queue a click of the left button. Return False for any other button."""
            if button != pyglet_mouse.LEFT:
                return False
            return queue("click", "", x, y)

        handle.push_handlers(
            on_mouse_press=on_mouse_press,
            on_mouse_drag=lambda x, y, *_: queue("drag", "", x, y),
            on_key_press=on_key_press,
            on_key_release=on_key_release,
            on_text=lambda text: queue("text", text),
            on_close=lambda: queue("key", "escape"),
            on_deactivate=self._focus.lose_focus,
            on_activate=self._focus.regain_focus,
        )

    def show(self, screen: Screen) -> Answer:
        """Show a screen until it ends, and return the answer. Raise `Stopped` at Escape."""
        is_timed = screen["response"]["kind"] == "keys"
        wants_mouse = not is_timed
        if self.win.mouseVisible != wants_mouse:
            self.win.mouseVisible = wants_mouse
        answer = self._show_timed(screen) if is_timed else self._show_untimed(screen)
        n_losses, seconds_away = self._focus.read_and_reset()
        return replace(answer, focus_lost=n_losses, away=seconds_away)

    def _show_untimed(self, screen: Screen) -> Answer:
        """Show a page, a question or a rating trial and return its confirmed answer."""
        self._blank_since = None
        selection = Selection.for_screen(screen)
        first_choice_time = None
        for press in self._show_and_yield_presses(screen, selection):
            selection.apply(press)
            if first_choice_time is None and any(value is not None for value in selection.values):
                first_choice_time = press.time
            if selection.confirm(press):
                break
        values = selection.values
        if screen["response"]["kind"] == "text":
            values = [values[0].strip()]
        return Answer(tuple(values), press.time, first_choice_time or press.time)

    def _flip(self) -> float:
        """Show what has been drawn, without counting frames, and return the time."""
        self.win.flip()
        return time.perf_counter()

    def _draw_untimed(self, screen: Screen, selection: Selection) -> None:
        """Draw a screen's elements as they look with the answer so far, without flipping."""
        elements = list(filter(None, map(selection.appearance_of, screen["elements"])))
        draw = self._stimuli.prepare_drawing(elements, screen["font"])
        draw()

    def _show_and_yield_presses(self, screen: Screen, selection: Selection) -> Iterator[Press]:
        """Show a blank and then an untimed screen, and yield each press, timed from its onset.

        The screen is drawn again after the caller has applied a press. Escape raises `Stopped`.
        """
        blank_until = self._flip() + screen["blank_ms"] / 1000
        self._stimuli.clear()
        self._draw_untimed(screen, selection)
        time.sleep(max(0.0, blank_until - time.perf_counter()))
        onset = self._flip()
        while time.perf_counter() < onset + screen["ignore_ms"] / 1000:
            self.win.winHandle.dispatch_events()
            time.sleep(0.001)
        self.presses = deque(press for press in self.presses if press.key == "escape")
        log.debug("showing %s", screen["name"])
        last_flip = onset
        while True:
            self.win.winHandle.dispatch_events()
            has_presses = bool(self.presses)
            while self.presses:
                press = self.presses.popleft()
                if press.kind == "key" and press.key == "escape":
                    raise Stopped
                yield press._replace(time=press.time - onset)
            # Drawing repairs a covered window. It is rare otherwise, as presses wait during a flip.
            if has_presses or time.perf_counter() > last_flip + _REDRAW_SECONDS:
                self._draw_untimed(screen, selection)
                last_flip = self._flip()
            time.sleep(0.001)

    def _show_timed(self, screen: Screen) -> Answer:
        """Show a timed screen's blank, stages and target in whole frames, and return the answer.

        After a time-out, the answer's value is None and its times are NaN.
        """
        frames = self._frames
        blank_onset = self._blank_since or frames.flip()
        self._stimuli.clear()
        stages = [*screen["stages"], {"name": "target", "elements": screen["elements"]}]
        drawings = [
            self._stimuli.prepare_drawing(stage["elements"], screen["font"]) for stage in stages
        ]
        for draw in drawings:  # The first drawing of an image is slow.
            draw()
        self.win.clearBuffer()
        frames.flip()
        frames.hold(self._poll_events, blank_onset, screen["blank_ms"])
        frames.n_dropped = 0
        onsets = {"interval": blank_onset}
        for stage, draw in zip(stages, drawings, strict=True):
            draw()
            onset = frames.flip()
            onsets[stage["name"]] = onset
            frames.hold(draw, onset, stage.get("ms", 0))
        n_dropped = frames.n_dropped
        log.debug("showing %s %.6f", screen["name"], onset)
        press, target_end = self._wait_for_key(screen, onset)
        spans = zip(onsets, pairwise([*onsets.values(), target_end]), strict=True)
        stage_ms = {name: 1000 * (end - start) for name, (start, end) in spans}
        if press is None:
            self._blank_since = target_end
            return Answer((None,), math.nan, math.nan, stage_ms, n_dropped)
        self._blank_since = max(target_end, press.time)
        rt = press.time - onset
        return Answer((screen["response"]["keys"][press.key],), rt, rt, stage_ms, n_dropped)

    def _wait_for_key(self, screen: Screen, onset: float) -> tuple[Press | None, float]:
        """Wait for one of a timed screen's keys, and blank the screen when its target is due to go.

        Return the first such press, or None after the time-out, and when the screen went blank.
        Nothing is drawn meanwhile, since presses wait during a flip.
        """
        response = screen["response"]
        keys = response["keys"]
        deadline = onset + (response["timeout_ms"] or math.inf) / 1000
        target_ms = target_duration_ms(screen)
        time_to_blank = self._frames.time_to_flip(onset, target_ms) if target_ms else math.inf
        blanked_at = None
        while True:
            is_over = time.perf_counter() > deadline or (blanked_at is not None and not keys)
            self._poll_events()
            while self.presses:
                press = self.presses.popleft()
                if press.kind == "key" and press.key in keys and onset < press.time <= deadline:
                    return press, blanked_at or self._frames.flip()
            if is_over:
                return None, blanked_at or self._frames.flip()
            if blanked_at is None and time.perf_counter() > time_to_blank:
                blanked_at = self._frames.flip()
            time.sleep(_POLL_SECONDS)

    def _poll_events(self) -> None:
        """Move the window's waiting events into `presses`, and raise `Stopped` if one is Escape."""
        self.win.winHandle.dispatch_events()
        if any(press.kind == "key" and press.key == "escape" for press in self.presses):
            raise Stopped
