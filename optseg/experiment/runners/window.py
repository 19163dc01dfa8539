"""The PsychoPy window, which shows a timeline's screens. No other module touches PsychoPy.

Presses come from the window's own event queue, because polling the mouse misses short clicks and
PsychoPy's Keyboard misses short key presses. Questions are asked here, since Qt dialogs abort on
some machines. Text and pictures are made as images, one image pixel to one of the screen's.
"""

import logging
import math
import string
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PIL import Image, ImageOps

from optseg.core.errors import OptsegError
from optseg.experiment import settings
from optseg.experiment.runners.controls import Press, Selection
from optseg.experiment.runners.focus import Focus
from optseg.experiment.runners.frames import UNSYNCHRONISED, Frames
from optseg.experiment.runners.keys import name_keys_by_place
from optseg.experiment.runners.lettering import letter
from optseg.experiment.runners.stamps import Stamps
from optseg.experiment.timeline import PAPER, Answer, Box, Element, Screen, Stopped
from optseg.files.pictures.read import colour_of, read_picture

log = logging.getLogger("optseg.window")
REPEAT_SECONDS = 0.02
# On Windows a sleep may last 16 ms, and a key has no stamp that is finer than that.
POLL_SECONDS = 0 if sys.platform == "win32" else 0.0003
_REPEATABLE = ("left", "right", "backspace", "escape")


@contextmanager
def open_window(
    wanted: settings.Window, pictures: Mapping[str, Path], small: bool
) -> Iterator["Window"]:
    try:
        from psychopy import logging as psychopy_logging

        psychopy_logging.console.setLevel(psychopy_logging.ERROR)
        from psychopy import visual  # needs a display already

        win = visual.Window(
            (1024, 768),
            fullscr=wanted.fullscreen and not small,
            screen=wanted.screen - 1,
            winType="pyglet",
            units="height",
            color=PAPER,
            allowGUI=True,
            checkTiming=False,
            autoLog=False,
        )
    except Exception as error:  # pyglet, OpenGL and PsychoPy each raise their own
        raise OptsegError(f"PsychoPy could not open a window: {error}") from error
    try:
        yield Window(win, visual, pictures)
    finally:
        win.close()


class Window:
    def __init__(self, win: Any, visual: Any, pictures: Mapping[str, Path]) -> None:
        self.win, self.visual, self.pictures = win, visual, pictures
        self.presses: deque[Press] = deque()
        self.drawn: dict[str, Any] = {}  # this screen's stimuli, which are slow to make
        # PsychoPy never frees an ImageStim's pixel buffer, so they are used again.
        self.spare_images: list[Any] = []
        self.focus = Focus()
        self._listen()
        win.mouseVisible = True
        self.blank_since: float | None = None  # the end of the last screen, if that was timed
        self.measure_rate()

    def measure_rate(self) -> None:
        """Measure the screen's refresh rate, and count frames by it from now on."""
        import psychopy

        self.frames = Frames(self.win.flip)
        self.frame_rate, self.is_synchronised = self.frames.rate, self.frames.is_synchronised
        self.versions = f"PsychoPy {psychopy.__version__}"
        if not self.is_synchronised:
            self.versions += f" {UNSYNCHRONISED}"

    def _listen(self) -> None:
        from pyglet.window import key, mouse

        stamps = Stamps(handle := self.win.winHandle)
        name_keys_by_place(handle)
        names = {getattr(key, f"{p}{n}"): str(n) for p in ("_", "NUM_") for n in range(10)}
        names |= {key.RETURN: "enter", key.NUM_ENTER: "enter", key.SPACE: "space"}
        names |= {key.BACKSPACE: "backspace", key.LEFT: "left", key.RIGHT: "right"}
        names |= {key.NUM_LEFT: "left", key.NUM_RIGHT: "right"}
        names |= {key.ESCAPE: "escape"} | {
            getattr(key, c): c.lower() for c in string.ascii_uppercase
        }

        def queue(kind: str, text: str = "", x: float = 0, y: float = 0) -> bool:
            # The handle's size and the mouse are both in points, which on a Mac are not pixels.
            place = (x - handle.width / 2) / handle.height, y / handle.height - 0.5
            self.presses.append(Press(kind, stamps.of_event(), text, *place))
            return True

        up_since: dict[int, float] = {}

        def key_down(symbol: int, _: int) -> bool:
            # A held key repeats, on X11 with a release just before. It must not answer twice.
            is_fresh = stamps.of_event() - up_since.get(symbol, -math.inf) > REPEAT_SECONDS
            up_since[symbol], name = math.inf, names.get(symbol, "")
            return queue("key", name if is_fresh or name in _REPEATABLE else "")

        handle.push_handlers(
            on_mouse_press=lambda x, y, button, _: (
                button == mouse.LEFT and queue("click", "", x, y)
            ),
            on_mouse_drag=lambda x, y, *_: queue("drag", "", x, y),
            on_key_press=key_down,
            on_key_release=lambda symbol, _: up_since.update({symbol: stamps.of_event()}),
            on_text=lambda text: queue("text", text),
            on_close=lambda: queue("key", "escape"),
            on_deactivate=self.focus.leave,
            on_activate=self.focus.come_back,
        )

    def _flip(self) -> float:
        self.win.flip()
        return time.perf_counter()

    def _pixels(self, box: Box) -> tuple[int, int, int, int]:
        """Its left, top, width and height in the screen's real pixels, which `win.size` counts."""
        across, down = map(int, self.win.size)
        left = across / 2 + (box.x - box.width / 2) * down
        top = (0.5 - box.y - box.height / 2) * down
        return round(left), round(top), round(box.width * down), round(box.height * down)

    def _image(self, image: Image.Image, left: int, top: int) -> Any:
        """A stimulus that lies exactly on those pixels. Between them, it would be distorted."""
        if self.spare_images:
            stimulus = self.spare_images.pop()
            stimulus.image = image
        else:
            stimulus = self.visual.ImageStim(self.win, image, interpolate=False, autoLog=False)
        (across, down), (width, height) = self.win.size, image.size
        stimulus.size = width / down, height / down
        stimulus.pos = (left + (width - across) / 2) / down, 0.5 - (top + height / 2) / down
        return stimulus

    def _forget(self) -> None:
        self.spare_images += [
            s for s in self.drawn.values() if isinstance(s, self.visual.ImageStim)
        ]
        self.drawn.clear()

    def _stimulus(self, element: Element, font: str) -> Any:
        kind, box = element["kind"], Box(*element["box"])
        left, top, width, height = self._pixels(box)
        if kind == "text":
            style = {name: element[name] for name in ("bold", "centred") if name in element}
            pixels = element["size"] * int(self.win.size[1])
            lettering = letter(element["text"], font, pixels, width, height, **style)
            ink = ImageOps.expand(lettering.ink, 1)  # PsychoPy refuses an image under 2 pixels wide
            image = Image.new("RGB", ink.size, element["colour"])
            image.putalpha(ink)
            return self._image(image, left + lettering.left - 1, top + lettering.top - 1)
        if kind == "picture":
            picture = read_picture(self.pictures[element["item"]], colour_of(PAPER)).convert("RGB")
            picture = ImageOps.contain(picture, (width, height), Image.Resampling.LANCZOS)
            left, top = left + (width - picture.width) // 2, top + (height - picture.height) // 2
            return self._image(picture, left, top)
        shapes = {"rect": self.visual.Rect, "circle": partial(self.visual.Circle, edges=48)}
        look = {"fillColor": element["colour"], "lineColor": element["edge"], "lineWidth": 2}
        return shapes[kind](self.win, pos=box[:2], size=box[2:], autoLog=False, **look)

    def _draw(self, screen: Screen, selection: Selection) -> None:
        elements = filter(None, map(selection.drawn, screen["elements"]))
        self._drawing(list(elements), screen["font"])()

    def _presses(self, screen: Screen, selection: Selection) -> Iterator[Press]:
        """A blank, then the screen. Yields each fresh press, timed from the screen's flip, and
        draws again after it."""
        blank_until = self._flip() + screen["blank_ms"] / 1000
        self._forget()
        self._draw(screen, selection)
        time.sleep(max(0.0, blank_until - time.perf_counter()))
        onset = self._flip()
        while time.perf_counter() < onset + screen["ignore_ms"] / 1000:
            self.win.winHandle.dispatch_events()
            time.sleep(0.001)
        self.presses = deque(press for press in self.presses if press.key == "escape")
        log.debug("showing %s", screen["name"])
        refreshed, stale = onset, False
        while True:
            self.win.winHandle.dispatch_events()
            while self.presses:
                press, stale = self.presses.popleft(), True
                if press.kind == "key" and press.key == "escape":
                    raise Stopped
                yield press._replace(time=press.time - onset)
            # Seldom otherwise, since presses wait during a flip. It repairs a covered window.
            if stale or time.perf_counter() > refreshed + 2:
                self._draw(screen, selection)
                refreshed, stale = self._flip(), False
            time.sleep(0.001)

    def _drawing(self, elements: list[Element], font: str) -> Callable[[], None]:
        stimuli = []
        for element in elements:
            if (known := repr(element)) not in self.drawn:
                self.drawn[known] = self._stimulus(element, font)
            stimuli.append(self.drawn[known])

        def draw() -> None:
            for stimulus in stimuli:
                stimulus.draw()

        return draw

    def _timed(self, screen: Screen) -> Answer:
        frames, since = self.frames, self.blank_since or self.frames.flip()
        self._forget()
        stages = [*screen["stages"], {"name": "target", "elements": screen["elements"]}]
        drawings = [self._drawing(stage["elements"], screen["font"]) for stage in stages]
        for draw in drawings:  # the first drawing of an image is slow
            draw()
        self.win.clearBuffer()
        frames.flip()
        frames.hold(self._dispatch, since, screen["blank_ms"])
        frames.dropped, onsets = 0, {"interval": since}
        for stage, draw in zip(stages, drawings, strict=True):
            draw()
            onsets[stage["name"]] = onset = frames.flip()
            frames.hold(draw, onset, stage.get("ms", 0))
        dropped = frames.dropped
        log.debug("showing %s %.6f", screen["name"], onset)
        press, self.blank_since = self._key(screen, onset)
        ends = zip(onsets.items(), [*list(onsets.values())[1:], self.blank_since], strict=True)
        shown = {name: 1000 * (end - start) for (name, start), end in ends}
        if press is None:
            return Answer((None,), math.nan, math.nan, shown, dropped)
        self.blank_since, rt = max(self.blank_since, press.time), press.time - onset
        return Answer((screen["response"]["keys"][press.key],), rt, rt, shown, dropped)

    def _key(self, screen: Screen, onset: float) -> tuple[Press | None, float]:
        """The first of its keys in time, if any; and when the screen went blank.

        Nothing is drawn meanwhile, since presses wait during a flip.
        """
        response, ended = screen["response"], None
        deadline = onset + (response["timeout_ms"] or math.inf) / 1000
        # A screen without keys is there only to be seen, for whole frames.
        ms = screen["shown_ms"] or response["timeout_ms"] * (not response["keys"])
        hidden = self.frames.due(onset, ms) if ms else math.inf
        while True:
            is_late = time.perf_counter() > deadline or (ended and not response["keys"])
            self._dispatch()
            while self.presses:
                press = self.presses.popleft()
                if (
                    press.kind == "key"
                    and press.key in response["keys"]
                    and onset < press.time <= deadline
                ):
                    return press, ended or self.frames.flip()
            if is_late:
                return None, ended or self.frames.flip()
            if ended is None and time.perf_counter() > hidden:
                ended = self.frames.flip()
            time.sleep(POLL_SECONDS)

    def _dispatch(self) -> None:
        self.win.winHandle.dispatch_events()
        if any(press.kind == "key" and press.key == "escape" for press in self.presses):
            raise Stopped

    def show(self, screen: Screen) -> Answer:
        answer = self._answer(screen)
        lost, away = self.focus.take()
        return replace(answer, focus_lost=lost, away=away)

    def _answer(self, screen: Screen) -> Answer:
        if self.win.mouseVisible == (is_timed := screen["response"]["kind"] == "keys"):
            self.win.mouseVisible = not is_timed
        if is_timed:
            return self._timed(screen)
        self.blank_since = None
        selection, first = Selection.of(screen), None
        for press in self._presses(screen, selection):
            selection.apply(press)
            if first is None and any(value is not None for value in selection.values):
                first = press.time
            if selection.confirmed_by(press):
                break
        values = selection.values
        if screen["response"]["kind"] == "text":
            values = [values[0].strip()]
        return Answer(tuple(values), press.time, first or press.time)
