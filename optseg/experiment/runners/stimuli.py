"""A screen's elements as PsychoPy's stimuli.

Text and pictures are made as images, with one image pixel to one of the screen's.
"""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from PIL import Image, ImageOps

from optseg.core.slow_imports import psychopy_visual
from optseg.experiment.runners.text_images import draw_text
from optseg.experiment.timeline import BACKGROUND_COLOUR, Box, Element
from optseg.files.pictures.read import parse_background_colour, read_picture


class StimulusCache:
    """Makes and keeps the present screen's stimuli for a PsychoPy window, as making is slow."""

    def __init__(self, win: Any, pictures: Mapping[str, Path]) -> None:
        self._win = win
        self._pictures = pictures
        self._stimuli: dict[str, Any] = {}  # by the repr of their element
        # PsychoPy never frees an ImageStim's pixel buffer, so they are used again.
        self._spare_images: list[Any] = []

    def clear(self) -> None:
        """Forget the last screen's stimuli, and keep its image stimuli for new images."""
        image_class = psychopy_visual.ImageStim
        self._spare_images += [s for s in self._stimuli.values() if isinstance(s, image_class)]
        self._stimuli.clear()

    def prepare_drawing(self, elements: list[Element], font: str) -> Callable[[], None]:
        """Make any missing stimuli for these elements now, and return a function that draws all."""
        stimuli = []
        for element in elements:
            key = repr(element)
            if key not in self._stimuli:
                self._stimuli[key] = self._make_stimulus(element, font)
            stimuli.append(self._stimuli[key])

        def draw() -> None:
            """Draw the prepared stimuli in their order, without flipping."""
            for stimulus in stimuli:
                stimulus.draw()

        return draw

    def _make_stimulus(self, element: Element, font: str) -> Any:
        """Return a PsychoPy stimulus for a text, a picture, a rectangle or a circle."""
        kind = element["kind"]
        box = Box(*element["box"])
        left, top, width, height = self._box_in_pixels(box)
        if kind == "text":
            style = {name: element[name] for name in ("bold", "centred") if name in element}
            size_pixels = element["size"] * int(self._win.size[1])
            text = draw_text(element["text"], font, size_pixels, width, height, **style)
            ink = ImageOps.expand(text.ink, 1)  # PsychoPy refuses an image under 2 pixels wide.
            image = Image.new("RGB", ink.size, element["colour"])
            image.putalpha(ink)
            return self._image_stimulus(image, left + text.left - 1, top + text.top - 1)
        if kind == "picture":
            background = parse_background_colour(BACKGROUND_COLOUR)
            picture = read_picture(self._pictures[element["item"]], background).convert("RGB")
            picture = ImageOps.contain(picture, (width, height), Image.Resampling.LANCZOS)
            left += (width - picture.width) // 2
            top += (height - picture.height) // 2
            return self._image_stimulus(picture, left, top)
        shapes = {"rect": psychopy_visual.Rect, "circle": partial(psychopy_visual.Circle, edges=48)}
        look = {"fillColor": element["colour"], "lineColor": element["edge"], "lineWidth": 2}
        return shapes[kind](self._win, pos=box[:2], size=box[2:], autoLog=False, **look)

    def _box_in_pixels(self, box: Box) -> tuple[int, int, int, int]:
        """Return a box's left, top, width and height in real pixels, which `win.size` counts."""
        screen_width, screen_height = map(int, self._win.size)
        left = screen_width / 2 + (box.x - box.width / 2) * screen_height
        top = (0.5 - box.y - box.height / 2) * screen_height
        width = box.width * screen_height
        height = box.height * screen_height
        return round(left), round(top), round(width), round(height)

    def _image_stimulus(self, image: Image.Image, left: int, top: int) -> Any:
        """Return a stimulus that shows an image with its top left corner exactly on that pixel.

        Between pixels, the image would be distorted.
        """
        if self._spare_images:
            stimulus = self._spare_images.pop()
            stimulus.image = image
        else:
            stimulus = psychopy_visual.ImageStim(self._win, image, interpolate=False, autoLog=False)
        screen_width, screen_height = self._win.size
        stimulus.size = image.width / screen_height, image.height / screen_height
        x = (left + (image.width - screen_width) / 2) / screen_height
        y = 0.5 - (top + image.height / 2) / screen_height
        stimulus.pos = x, y
        return stimulus
