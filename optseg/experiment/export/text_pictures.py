"""Texts as pictures, for a study that PsychoPy could not be trusted to draw.

PsychoPy's Text leaves out what its font lacks, and it neither stacks marks nor forms conjuncts.
A picture is drawn as in optseg's own window, and needs no font on the computer that shows it.
"""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import regex
from PIL import Image

from optseg.experiment.runners.text_images import draw_text
from optseg.experiment.runners.typefaces import (
    can_draw,
    family_or_substitute,
    find_family,
    normalise_text,
)
from optseg.experiment.timeline import Box

# The pictures are drawn for a screen of this height in pixels. PsychoPy scales them without
# averaging, so larger ones would look ragged on a small screen.
SCREEN_HEIGHT_PIXELS = 1440
# Windows and macOS always have these two fonts. Linux usually has one of their stand-ins.
LINUX_SUBSTITUTES = {
    "Arial": ["Liberation Sans", "DejaVu Sans"],
    "Courier New": ["Liberation Mono", "DejaVu Sans Mono"],
}
# All of those have these signs and letters of Latin, Greek and Cyrillic, which need no shaping.
_COMMON_CHARACTERS = regex.compile(
    r"[\n -~\u00a0-\u00ac\u00ae-\u017f\u0384-\u03ce\u0401-\u045f\u0490\u0491–—‘’‚“”„•…‹›€←→]*"
)


class PictureFile(NamedTuple):
    """An image in the exported experiment, and the size at which it is shown."""

    file: str  # from the experiment's folder
    width: float  # in screen heights
    height: float


def needs_pictures(texts: str, font: str) -> bool:
    """Return whether some computer might fail to draw these texts in this font."""
    texts = normalise_text(texts)
    if not _COMMON_CHARACTERS.fullmatch(texts):
        return True
    if font in LINUX_SUBSTITUTES:
        return False
    if find_family(font) is None:  # so nothing is known of its letters
        return not texts.isascii()
    return not can_draw(family_or_substitute(font).regular, texts.replace("\n", ""))


@dataclass
class TextPictures:
    """Writes pictures of texts, in one font, into texts/ in the experiment's folder."""

    folder: Path
    font: str
    _written: dict[tuple[str, Box, float, str], PictureFile] = field(default_factory=dict)

    def write(self, words: str, box: Box, size: float, colour: str) -> PictureFile:
        """Write a picture of the words, unless there is one, and return its file and size.

        It belongs at the box's centre.
        """
        key = (words, box, size, colour)
        if key not in self._written:
            file = f"texts/{len(self._written) + 1}.png"
            image = self._draw(words, box, size, colour)
            (self.folder / file).parent.mkdir(exist_ok=True)
            image.save(self.folder / file)
            width, height = (round(side / SCREEN_HEIGHT_PIXELS, 5) for side in image.size)
            self._written[key] = PictureFile(file, width, height)
        return self._written[key]

    def _draw(self, words: str, box: Box, size: float, colour: str) -> Image.Image:
        """Return the words on a transparent image, whose centre is the centre of their box."""
        width = round(box.width * SCREEN_HEIGHT_PIXELS)
        height = round(box.height * SCREEN_HEIGHT_PIXELS)
        text = draw_text(words, self.font, size * SCREEN_HEIGHT_PIXELS, width, height)
        left = text.left - width // 2
        top = text.top - height // 2
        # The picture reaches equally far on both sides of the centre, so that all words keep one
        # baseline. It is no larger than that, so that it loads quickly.
        half_width = max(-left, left + text.ink.width, 0) + 2
        half_height = max(-top, top + text.ink.height, 0) + 2
        alpha = Image.new("L", (2 * half_width, 2 * half_height))
        alpha.paste(text.ink, (half_width + left, half_height + top))
        image = Image.new("RGB", alpha.size, colour)
        image.putalpha(alpha)
        return image
