"""The PsychoPy window. This is the only module that touches PsychoPy.

Presses come from the window's own event queue, because polling the mouse misses short clicks and
PsychoPy's Keyboard misses short key presses. Questions are asked here, since Qt dialogs abort on
some machines. Text and pictures are made as images, one image pixel to one of the screen's.
"""

import logging
import math
import statistics
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import pairwise
from typing import Any

from PIL import Image, ImageOps

from optseg.errors import OptsegError
from optseg.experiment.prompts import Answer, Prompt, Stopped
from optseg.experiment.runners import controls
from optseg.experiment.runners.controls import NEXT, Box, Press, Selection
from optseg.experiment.runners.lettering import letter
from optseg.experiment.settings import Settings
from optseg.pictures.read import colour_of, read_picture

log = logging.getLogger("optseg.window")
PAPER, INK, FAINT, BUTTON, ACCENT = "#fafafa", "#1c1c1c", "#b4b4b4", "#e4e4e4", "#0072b2"
STRIPE = "#ededed"
# Presses this soon after a screen appears were meant for the one before it.
DEAF_SECONDS = 0.1
REPEAT_SECONDS = 0.02
_REPEATABLE = ("left", "right", "backspace", "escape")


@contextmanager
def open_window(settings: Settings, small: bool) -> Iterator["Window"]:
    try:
        from psychopy import logging as psychopy_logging

        psychopy_logging.console.setLevel(psychopy_logging.ERROR)
        from psychopy import visual  # needs a display already

        win = visual.Window(
            (1024, 768),
            fullscr=settings.window.fullscreen and not small,
            screen=settings.window.screen - 1,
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
        yield Window(win, visual, settings)
    finally:
        win.close()


class Window:
    def __init__(self, win: Any, visual: Any, settings: Settings) -> None:
        import psychopy

        self.win, self.visual, self.settings = win, visual, settings
        self.versions = f"PsychoPy {psychopy.__version__}"
        self.presses: deque[Press] = deque()
        self.drawn: dict[tuple, Any] = {}  # this screen's stimuli, which are slow to make
        # PsychoPy never frees an ImageStim's pixel buffer, so they are used again.
        self.spare_images: list[Any] = []
        self._listen()
        win.mouseVisible = True
        flips = [self._flip() for _ in range(16)]
        self.frame_rate = round(1 / statistics.median(b - a for a, b in pairwise(flips)), 1)

    def _listen(self) -> None:
        from pyglet.window import key, mouse

        handle = self.win.winHandle
        names = {getattr(key, f"{p}{n}"): str(n) for p in ("_", "NUM_") for n in range(10)}
        names |= {key.RETURN: "enter", key.NUM_ENTER: "enter", key.SPACE: "space"}
        names |= {key.BACKSPACE: "backspace", key.LEFT: "left", key.RIGHT: "right"}
        names |= {key.ESCAPE: "escape"}

        def queue(kind: str, text: str = "", x: float = 0, y: float = 0) -> bool:
            # The handle's size and the mouse are both in points, which on a Mac are not pixels.
            place = (x - handle.width / 2) / handle.height, y / handle.height - 0.5
            self.presses.append(Press(kind, time.perf_counter(), text, *place))
            return True

        up_since: dict[int, float] = {}

        def key_down(symbol: int, _: int) -> bool:
            # A held key repeats, on X11 with a release just before. It must not answer twice.
            is_fresh = time.perf_counter() - up_since.get(symbol, -math.inf) > REPEAT_SECONDS
            up_since[symbol], name = math.inf, names.get(symbol, "")
            return queue("key", name if is_fresh or name in _REPEATABLE else "")

        handle.push_handlers(
            on_mouse_press=lambda x, y, button, _: (
                button == mouse.LEFT and queue("click", "", x, y)
            ),
            on_mouse_drag=lambda x, y, *_: queue("drag", "", x, y),
            on_key_press=key_down,
            on_key_release=lambda symbol, _: up_since.update({symbol: time.perf_counter()}),
            on_text=lambda text: queue("text", text),
            on_close=lambda: queue("key", "escape"),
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

    def _text(self, text: str, box: Box, size: float, colour: str = INK, **style: bool) -> None:
        """Wrapped, and made smaller until it fits its box."""
        if (known := (text, box, colour)) not in self.drawn:
            left, top, width, height = self._pixels(box)
            font, pixels = self.settings.window.font, size * int(self.win.size[1])
            lettering = letter(text, font, pixels, width, height, **style)
            ink = ImageOps.expand(lettering.ink, 1)  # PsychoPy refuses an image under 2 pixels wide
            image = Image.new("RGB", ink.size, colour)
            image.putalpha(ink)
            left, top = left + lettering.left - 1, top + lettering.top - 1
            self.drawn[known] = self._image(image, left, top)
        self.drawn[known].draw()

    def _shape(self, box: Box, fill: str, edge: str | None = None, round: bool = False) -> None:
        if (known := (box, fill, edge)) not in self.drawn:
            style = {"pos": box[:2], "size": box[2:], "fillColor": fill, "lineColor": edge}
            kind, more = (self.visual.Circle, {"edges": 48}) if round else (self.visual.Rect, {})
            self.drawn[known] = kind(self.win, lineWidth=2, autoLog=False, **style, **more)
        self.drawn[known].draw()

    def _button(self, text: str, box: Box, fill: str = BUTTON, colour: str = INK) -> None:
        self._shape(box, fill)
        self._text(text, box._replace(width=box.width - 0.02), 0.032, colour)

    def _show(self, name: str, draw: Callable[[], None]) -> Iterator[Press]:
        """A blank, then the screen. Yields each fresh press, timed from the screen's flip, and
        draws again after it."""
        blank_until = self._flip() + self.settings.window.blank_ms / 1000
        self._forget()
        draw()
        time.sleep(max(0.0, blank_until - time.perf_counter()))
        onset = self._flip()
        while time.perf_counter() < onset + DEAF_SECONDS:
            self.win.winHandle.dispatch_events()
            time.sleep(0.001)
        self.presses = deque(press for press in self.presses if press.key == "escape")
        log.debug("showing %s", name)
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
                draw()
                refreshed, stale = self._flip(), False
            time.sleep(0.001)

    def choose(self, text: str, options: list[str]) -> int:
        boxes = controls.option_boxes(len(options))
        bottom = boxes[0].y + 0.07

        def draw() -> None:
            body = Box(0, (0.46 + bottom) / 2, 1.1, 0.46 - bottom)
            self._text(text, body, 0.036, centred=len(text) <= 150)
            for number, (option, box) in enumerate(zip(options, boxes, strict=True), 1):
                self._button(option if len(options) == 1 else f"{number}.  {option}", box)

        picks = (
            controls.option_chosen(press, len(options)) for press in self._show("choice", draw)
        )
        return next(pick for pick in picks if pick is not None)

    def type_in(self, text: str) -> str:
        typed = ""

        def draw() -> None:
            self._text(text, Box(0, 0.2, 1.1, 0.3), 0.036)
            self._shape(field := Box(0, -0.05, 0.8, 0.08), "#ffffff", FAINT)
            self._text(typed + "|", field, 0.036)
            self._button(self.settings.texts.next, NEXT)

        for press in self._show("question", draw):
            if press.kind == "text" or press.key == "backspace":
                typed = controls.edited(typed, press)
            elif press.key != "space" and controls.option_chosen(press, 1) is not None:
                break
        return typed.strip()

    def ask(self, prompt: Prompt) -> Answer:
        selection, first = Selection.of(prompt), None
        for press in self._show("trial", lambda: self._draw_trial(selection)):
            if selection.confirmed_by(press):
                break
            selection.apply(press)
            if first is None and any(value is not None for value in selection.values):
                first = press.time
        return Answer(tuple(v or 0 for v in selection.values), press.time, first or press.time)

    def _draw_trial(self, selection: Selection) -> None:
        prompt, values = selection.prompt, selection.values
        self._shape(Box(0, 0.475, 1.14, 0.012), BUTTON)
        if done := 1.14 * prompt.progress:
            self._shape(Box(done / 2 - 0.57, 0.475, done, 0.012), ACCENT)
        self._text(prompt.heading, Box(0, 0.39, 1.14, 0.09), 0.06, ACCENT, bold=True)
        self._text(prompt.question, Box(0, 0.29, 1.14, 0.1), 0.034)
        if prompt.task == "best-worst":
            self._draw_best_worst(prompt, values)
        else:
            self._draw_scale(prompt, values[0])
        ready = (ACCENT, PAPER) if None not in values else (BUTTON, FAINT)
        self._button(self.settings.texts.next, NEXT, *ready)

    def _item(self, prompt: Prompt, item: str, box: Box, size: float) -> None:
        if item not in prompt.pictures:
            return self._text(item, box, size)
        if (known := (item, box)) not in self.drawn:
            picture = read_picture(prompt.pictures[item], colour_of(PAPER)).convert("RGB")
            left, top, width, height = self._pixels(box)
            picture = ImageOps.contain(picture, (width, height), Image.Resampling.LANCZOS)
            left, top = left + (width - picture.width) // 2, top + (height - picture.height) // 2
            self.drawn[known] = self._image(picture, left, top)
        self.drawn[known].draw()

    def _draw_best_worst(self, prompt: Prompt, values: list[int | None]) -> None:
        pictures = bool(prompt.pictures)
        for end, heading in enumerate((prompt.high, prompt.low)):
            first = controls.choice_box(end, 0, pictures)
            if pictures:
                self._shape(Box(0, first.y, 1.2, 0.09), STRIPE)
            beside, above = first._replace(x=-0.52, width=0.15), first._replace(y=0.19, height=0.07)
            self._text(heading, beside if pictures else above, 0.03)
        for place, item in enumerate(prompt.items):
            box = controls.item_box(place, pictures)
            if not pictures:
                self._shape(box._replace(width=1.14), STRIPE)
            number = (box.x, -0.305) if pictures else (-0.355, box.y)
            self._text(str(place + 1), Box(*number, 0.03, 0.05), 0.022, "#707070")
            self._item(prompt, item, box, 0.05)
            for end in (0, 1):
                dot = controls.choice_box(end, place, pictures)._replace(width=0.05, height=0.05)
                self._shape(dot, ACCENT if values[end] == place else "#ffffff", INK, round=True)

    def _draw_scale(self, prompt: Prompt, value: int | None) -> None:
        pictures = bool(prompt.pictures)
        shown = Box(0, 0.045, 1.1, 0.39) if pictures else Box(0, 0.1, 1.1, 0.22)
        self._item(prompt, prompt.items[0], shown, 0.075)
        line = controls.line_box(pictures)
        end = line.width / 2
        if prompt.task == "slider":
            self._shape(line._replace(height=0.006), INK)
            for x in (-end, end):
                self._shape(Box(x, line.y, 0.004, 0.04), INK)
            if value is not None:
                marker = Box((value / 100 - 0.5) * line.width, line.y, 0.04, 0.04)
                self._shape(marker, ACCENT, round=True)
        else:
            end = max(0.15, controls.point_box(prompt.points, prompt.points).x)
            for point in range(1, prompt.points + 1):
                look = (ACCENT, PAPER) if point == value else (BUTTON, INK)
                self._button(str(point), controls.point_box(point, prompt.points, pictures), *look)
        for x, label in ((-end, prompt.low), (end, prompt.high)):
            self._text(label, Box(x, line.y - (0.095 if pictures else 0.11), 0.26, 0.09), 0.03)
