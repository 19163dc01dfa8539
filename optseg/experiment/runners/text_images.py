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

from optseg.experiment.runners.shaping import Glyph, Paragraph, ink_bounds, paragraph_of, shape_line
from optseg.experiment.runners.typefaces import EM, family_or_substitute, normalise_text

_LINE_PITCH = 1.25 * EM  # from one baseline to the next, unless tall letters need more
_LINE_MIDDLE = 0.34 * EM  # above the baseline. It is fixed, so that all items stand equally high.
_SHRINK_FACTOR = 0.93  # A text that does not fit shrinks at least this much at each try.
_MAX_STRIP_PIXELS = 4096  # the width that HarfBuzz draws at once
_IDEOGRAPH = r"[\p{lb=ID}\p{lb=CJ}\u3001\u3002\uff01\uff0c\uff1f]"
_NEVER_STARTS_LINE = (
    r"[\s\p{M}\p{lb=CL}\p{lb=CP}\p{lb=EX}\p{lb=IS}\p{lb=NS}\p{lb=CJ}\p{lb=EM}\p{Pf}\u200d]"
)
# A line may end after a space, and between Chinese or Japanese characters.
_BREAKS = regex.compile(
    rf"(?<=\S[ \u200b\u3000]+|\u0f0b)(?![ \u200b\u3000])|(?<={_IDEOGRAPH})(?!{_NEVER_STARTS_LINE})"
)
# In a stretch that is wider than the line: after a web address's slash, and before a consonant or
# leading vowel of scripts such as Thai, whose words only a dictionary could tell apart.
_FORCED_BREAKS = regex.compile(
    r"(?<=/)(?!/)|(?<=\p{lb=SA})(?<![\p{Logical_Order_Exception}\p{InSC=Invisible_Stacker}\u0e31])"
    r"(?=[\p{InSC=Consonant}\p{Logical_Order_Exception}])"
)


class TextImage(NamedTuple):
    """A drawn text, and where it belongs in its box."""

    ink: Image.Image  # how much of each pixel is covered, cropped to the letters
    left: int  # of the ink, from the box's top left corner
    top: int
    size: float  # of the font, once it fits


class _Line(NamedTuple):
    """One shaped line of a wrapped paragraph."""

    glyphs: list[Glyph]
    width: float
    right_to_left: bool


def line_spans(paragraph: Paragraph, width: float) -> list[tuple[int, int]]:
    """Wrap a paragraph to a width in the units of EM, and return each line's (start, end).

    Those are positions in its text, in reading order, without the spaces at a line's end.
    """
    text = paragraph.text

    def trim_span(start: int, end: int) -> tuple[int, int]:
        """Return a span of the text without any spaces at its end."""
        return start, start + len(text[start:end].rstrip())

    def span_width(start: int, end: int) -> float:
        """Return the width of a span of the text, in the units of EM."""
        return shape_line(paragraph, start, end)[1]

    breaks = {0, len(text), *(match.start() for match in _BREAKS.finditer(text))}
    for start, end in pairwise(sorted(breaks)):
        forced_breaks = [match.start() for match in _FORCED_BREAKS.finditer(text, start, end)]
        if forced_breaks and span_width(*trim_span(start, end)) > width:
            breaks.update(forced_breaks)
    line_starts = [0]
    used_width = 0.0
    for start, end in pairwise(sorted(breaks)):
        if used_width and used_width + span_width(*trim_span(start, end)) > width:
            line_starts.append(start)
            used_width = 0
        used_width += span_width(start, end)
    return [trim_span(*span) for span in pairwise([*line_starts, len(text)])]


def _lay_out(paragraphs: list[Paragraph], width: float, centred: bool, scale: float) -> list[Glyph]:
    """Wrap paragraphs to a width, and return all their glyphs, placed from the centre of the box.

    The width and the places are in the units of EM. `scale` is the pixels in one such unit.
    """
    lines = [
        _Line(*shape_line(paragraph, *span), paragraph.right_to_left)
        for paragraph in paragraphs
        for span in line_spans(paragraph, width)
    ]
    inks = [ink_bounds(line.glyphs) for line in lines]
    needed_pitches = [below.top - above.bottom + 0.08 * EM for above, below in pairwise(inks)]
    pitch = max([_LINE_PITCH, *needed_pitches])
    placed = []
    for line_number, line in enumerate(lines):
        if centred:
            left = -line.width / 2
        elif line.right_to_left:
            left = width / 2 - line.width
        else:
            left = -width / 2
        baseline = pitch * ((len(lines) - 1) / 2 - line_number) - _LINE_MIDDLE
        baseline = round(baseline * scale) / scale  # On a whole pixel, it is sharp.
        placed += [
            Glyph(font, number, x + left, y + baseline) for font, number, x, y in line.glyphs
        ]
    return placed


def _rasterise(glyphs: list[Glyph], scale: float) -> tuple[Image.Image, int, int]:
    """Draw glyphs at `scale` pixels a unit. Return the image, and its left and top in pixels."""
    bounds = ink_bounds(glyphs)
    left, bottom = math.floor(bounds.left * scale), math.floor(bounds.bottom * scale)
    right, top = math.ceil(bounds.right * scale), math.ceil(bounds.top * scale)
    ink = Image.new("L", (right - left, top - bottom))
    for strip_left in range(left, right, _MAX_STRIP_PIXELS):
        raster = hb.RasterDraw()
        strip_width = min(_MAX_STRIP_PIXELS, right - strip_left)
        raster.extents = hb.RasterExtents(strip_left, bottom, strip_width, ink.height, 0)
        for glyph in glyphs:
            raster.transform = scale, 0, 0, scale, glyph.x * scale, glyph.y * scale
            raster.draw_glyph(glyph.font, glyph.number)
        strip = raster.render()
        *_, width, height, stride = strip.extents
        image = Image.frombytes("L", (width, height), strip.buffer, "raw", "L", stride, -1)
        ink.paste(image, (strip_left - left, 0))
    return ink, left, top


@lru_cache(maxsize=64)  # Headings, questions and labels come back on every trial.
def draw_text(
    text: str,
    font: str,
    size: float,
    width: int,
    height: int,
    bold: bool = False,
    centred: bool = True,
) -> TextImage:
    """Return an image of a text, wrapped and made smaller until it fits a box. Sizes are in pixels.

    Lines that are not centred start at the side from which their paragraph is read.
    """
    family = family_or_substitute(font)
    paragraphs = [paragraph_of(line, family, bold) for line in normalise_text(text).split("\n")]
    while True:
        scale = size / EM
        # The margin is for letters that lean out of their line, as a j does.
        glyphs = _lay_out(paragraphs, width / scale - 0.2 * EM, centred, scale)
        left, bottom, right, top = (side * scale for side in ink_bounds(glyphs))
        share_of_box = max((right - left + 2) / width, (top - bottom + 2) / height)
        if share_of_box <= 1 or size < 1:
            break
        size *= min(_SHRINK_FACTOR, share_of_box**-0.5)
    ink, x, y = _rasterise(glyphs, scale)
    # Tall marks may push a text off centre, which is better than making it smaller.
    x = max(0, min(width // 2 + x, width - ink.width))
    y = max(0, min(height // 2 - y, height - ink.height))
    return TextImage(ink, x, y, size)
