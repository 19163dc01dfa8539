"""Texts as pictures, for a study that PsychoPy could not be trusted to draw.

PsychoPy's Text leaves out what its font lacks, and it neither stacks marks nor forms conjuncts.
A picture is drawn as in optseg's own window, and needs no font on the computer that shows it.
"""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import regex
from PIL import Image

from optseg.experiment.runners.lettering import letter
from optseg.experiment.runners.typefaces import draws, family_for, find_family, tidied
from optseg.experiment.timeline import Box

# The pictures are drawn for a screen of this height in pixels. PsychoPy scales them without
# averaging, so larger ones would look ragged on a small screen.
SCREEN_HEIGHT = 1440
# Windows and macOS always have these two fonts. Linux usually has one of their stand-ins.
STAND_INS = {
    "Arial": ["Liberation Sans", "DejaVu Sans"],
    "Courier New": ["Liberation Mono", "DejaVu Sans Mono"],
}
# All of those have these signs and letters of Latin, Greek and Cyrillic, which need no shaping.
_COMMON_CHARACTERS = regex.compile(
    r"[\n -~\u00a0-\u00ac\u00ae-\u017f\u0384-\u03ce\u0401-\u045f\u0490\u0491–—‘’‚“”„•…‹›€←→]*"
)


class Picture(NamedTuple):
    file: str  # from the experiment's folder
    width: float  # in screen heights
    height: float


def needs_pictures(texts: str, font: str) -> bool:
    """Return whether some computer might fail to draw these texts in this font."""
    texts = tidied(texts)
    if not _COMMON_CHARACTERS.fullmatch(texts):
        return True
    if font in STAND_INS:
        return False
    if find_family(font) is None:  # so nothing is known of its letters
        return not texts.isascii()
    return not draws(family_for(font).regular, texts.replace("\n", ""))


@dataclass
class TextPictures:
    folder: Path
    font: str
    _written: dict[tuple[str, Box, float, str], Picture] = field(default_factory=dict)

    def write(self, words: str, box: Box, size: float, colour: str) -> Picture:
        """Write a picture of the words, unless there is one. It belongs at the box's centre."""
        if (look := (words, box, size, colour)) not in self._written:
            file, image = f"texts/{len(self._written) + 1}.png", self._draw(*look)
            (self.folder / file).parent.mkdir(exist_ok=True)
            image.save(self.folder / file)
            width, height = (round(side / SCREEN_HEIGHT, 5) for side in image.size)
            self._written[look] = Picture(file, width, height)
        return self._written[look]

    def _draw(self, words: str, box: Box, size: float, colour: str) -> Image.Image:
        width, height = round(box.width * SCREEN_HEIGHT), round(box.height * SCREEN_HEIGHT)
        ink, left, top, _ = letter(words, self.font, size * SCREEN_HEIGHT, width, height)
        left, top = left - width // 2, top - height // 2
        # The picture reaches equally far on both sides of the centre, so that all words keep one
        # baseline. It is no larger than that, so that it loads quickly.
        across = max(-left, left + ink.width, 0) + 2
        down = max(-top, top + ink.height, 0) + 2
        cover = Image.new("L", (2 * across, 2 * down))
        cover.paste(ink, (across + left, down + top))
        image = Image.new("RGB", cover.size, colour)
        image.putalpha(cover)
        return image
