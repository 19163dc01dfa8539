"""Text as an image that fits a box. It needs no window, and all its sizes are in pixels.

PsychoPy's own text draws a character at a time, which loses marks, conjuncts and direction.
"""

import math
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import regex
import uharfbuzz as hb
from PIL import Image

from optseg.experiment.runners.shaping import Glyph, Paragraph, bounds, paragraph_of, shape
from optseg.experiment.runners.typefaces import EM, family_for, tidied

_PITCH = 1.25 * EM  # from one baseline to the next, unless tall letters need more
_MIDDLE = 0.34 * EM  # above the baseline. It is fixed, so that all items stand equally high.
_SHRINK = 0.93
_WIDEST = 4096  # pixels that HarfBuzz draws at once
_IDEOGRAPH = r"[\p{lb=ID}\p{lb=CJ}\u3001\u3002\uff01\uff0c\uff1f]"
_CLINGS = r"[\s\p{M}\p{lb=CL}\p{lb=CP}\p{lb=EX}\p{lb=IS}\p{lb=NS}\p{lb=CJ}\p{lb=EM}\p{Pf}\u200d]"
# A line may end after a space, and between Chinese or Japanese characters.
_BREAKS = regex.compile(
    rf"(?<=\S[ \u200b\u3000]+|\u0f0b)(?![ \u200b\u3000])|(?<={_IDEOGRAPH})(?!{_CLINGS})"
)
# In a stretch that is wider than the line: after a web address's slash, and before a consonant or
# leading vowel of scripts such as Thai, whose words only a dictionary could tell apart.
_FORCED_BREAKS = regex.compile(
    r"(?<=/)(?!/)|(?<=\p{lb=SA})(?<![\p{Logical_Order_Exception}\p{InSC=Invisible_Stacker}\u0e31])"
    r"(?=[\p{InSC=Consonant}\p{Logical_Order_Exception}])"
)


class Lettering(NamedTuple):
    ink: Image.Image  # how much of each pixel is covered, cropped to the letters
    left: int  # of the ink, from the box's top left corner
    top: int
    size: float  # of the font, once it fits


class _Line(NamedTuple):
    glyphs: list[Glyph]
    width: float
    right_to_left: bool


def line_spans(paragraph: Paragraph, width: float) -> list[tuple[int, int]]:
    """Where each line starts and ends, in reading order. `width` is in parts of EM."""
    text = paragraph.text

    def trimmed(start: int, end: int) -> tuple[int, int]:
        return start, start + len(text[start:end].rstrip())

    def measure(start: int, end: int) -> float:
        return shape(paragraph, start, end)[1]

    breaks = {0, len(text), *(found.start() for found in _BREAKS.finditer(text))}
    for start, end in pairwise(sorted(breaks)):
        forced = [found.start() for found in _FORCED_BREAKS.finditer(text, start, end)]
        if forced and measure(*trimmed(start, end)) > width:
            breaks.update(forced)
    starts, used = [0], 0.0
    for start, end in pairwise(sorted(breaks)):
        if used and used + measure(*trimmed(start, end)) > width:
            starts.append(start)
            used = 0
        used += measure(start, end)
    return [trimmed(*span) for span in pairwise([*starts, len(text)])]


def _set(paragraphs: list[Paragraph], width: float, centred: bool, scale: float) -> list[Glyph]:
    """All glyphs in their places, measured from the centre of the box."""
    lines = [
        _Line(*shape(paragraph, *span), paragraph.right_to_left)
        for paragraph in paragraphs
        for span in line_spans(paragraph, width)
    ]
    inks = [bounds(line.glyphs) for line in lines]
    pitch = max([_PITCH, *(below[3] - above[1] + 0.08 * EM for above, below in pairwise(inks))])
    placed = []
    for number, line in enumerate(lines):
        flush = width / 2 - line.width if line.right_to_left else -width / 2
        left = -line.width / 2 if centred else flush
        baseline = pitch * ((len(lines) - 1) / 2 - number) - _MIDDLE
        baseline = round(baseline * scale) / scale  # on a whole pixel, where it is sharp
        placed += [Glyph(font, n, x + left, y + baseline) for font, n, x, y in line.glyphs]
    return placed


def _rasterised(glyphs: list[Glyph], scale: float) -> tuple[Image.Image, int, int]:
    """The ink, and the place of its top left corner."""
    sides = [side * scale for side in bounds(glyphs)]
    (left, bottom), (right, top) = map(math.floor, sides[:2]), map(math.ceil, sides[2:])
    ink = Image.new("L", (right - left, top - bottom))
    for start in range(left, right, _WIDEST):
        raster = hb.RasterDraw()
        raster.extents = hb.RasterExtents(start, bottom, min(_WIDEST, right - start), ink.height, 0)
        for glyph in glyphs:
            raster.transform = scale, 0, 0, scale, glyph.x * scale, glyph.y * scale
            raster.draw_glyph(glyph.font, glyph.number)
        strip = raster.render()
        *_, across, down, stride = strip.extents
        rows = Image.frombytes("L", (across, down), strip.buffer, "raw", "L", stride, -1)
        ink.paste(rows, (start - left, 0))
    return ink, left, top


@lru_cache(maxsize=64)  # headings, questions and labels come back on every trial
def letter(
    text: str,
    font: str,
    size: float,
    width: int,
    height: int,
    bold: bool = False,
    centred: bool = True,
) -> Lettering:
    """The text, wrapped and made smaller until it fits its box.

    Lines that are not centred start at the side from which their paragraph is read.
    """
    family = family_for(font)
    paragraphs = [paragraph_of(line, family, bold) for line in tidied(text).split("\n")]
    while True:
        scale = size / EM
        # The margin is for letters that lean out of their line, as a j does.
        glyphs = _set(paragraphs, width / scale - 0.2 * EM, centred, scale)
        left, bottom, right, top = (side * scale for side in bounds(glyphs))
        excess = max((right - left + 2) / width, (top - bottom + 2) / height)
        if excess <= 1 or size < 1:
            break
        size *= min(_SHRINK, excess**-0.5)
    ink, x, y = _rasterised(glyphs, scale)
    # Tall marks may push a text off centre, which is better than making it smaller.
    x = max(0, min(width // 2 + x, width - ink.width))
    y = max(0, min(height // 2 - y, height - ink.height))
    return Lettering(ink, x, y, size)
