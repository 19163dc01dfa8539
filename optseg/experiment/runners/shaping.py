"""From a paragraph's characters to glyphs in a row: their direction, forms and marks."""

import unicodedata
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from typing import NamedTuple

import bidi
import regex
import uharfbuzz as hb

from optseg.experiment.runners.typefaces import EM, Family, can_draw, split_by_font

_LEFT_TO_RIGHT_MARK = "\u200e"
_LETTER_WITH_MARKS = regex.compile(r"\X")
# These are two of Unicode's combining classes.
_MARK_ABOVE = 230
_MARK_BELOW = 220


class Glyph(NamedTuple):
    """One shape from a font, and where it stands."""

    font: hb.Font
    number: int  # in its font
    x: float  # from the line's left end, in the units of EM
    y: float  # up from the baseline


class Style(NamedTuple):
    """What must be the same for characters to be shaped together."""

    font: hb.Font
    level: int  # of Unicode's bidirectional algorithm: odd levels run from right to left
    script: str | None


@dataclass(frozen=True)
class Paragraph:
    """A text without line breaks, which is ready to be shaped."""

    text: str
    right_to_left: bool
    styles: list[Style]  # one for each character


class InkBounds(NamedTuple):
    """The smallest rectangle around some glyphs' ink, with y upwards."""

    left: float
    bottom: float
    right: float
    top: float


def is_right_to_left(text: str) -> bool:
    """Return whether a text's first letter, or most of its words, are written from right to left.

    Unicode goes by the first letter alone, which fails if Hebrew opens with a Latin name. A text
    that opens with the left-to-right mark is never taken to run from the right.
    """
    if not text or text.startswith(_LEFT_TO_RIGHT_MARK):
        return False
    initials = regex.findall(r"(\p{L})[\p{L}\p{M}]*", text)
    n_leftward = sum(unicodedata.bidirectional(letter) in ("R", "AL") for letter in initials)
    return bidi.get_base_level(text) == 1 or 2 * n_leftward > len(initials)


def _bidi_levels(text: str, right_to_left: bool) -> list[int]:
    """Return each character's level in Unicode's bidirectional algorithm. Odd runs leftwards."""
    if text.isascii():
        return [0] * len(text)
    # python-bidi gives the levels only in this report, one for each byte of UTF-8.
    report = str(bidi.get_display(text, base_dir="R" if right_to_left else "L", debug=True))
    levels = regex.findall(r"\d+", report.rpartition("levels: [")[2].partition("]")[0])
    by_byte = zip(text.encode(), levels, strict=True)
    # A byte in this range continues a character.
    return [int(level) for byte, level in by_byte if not 0x80 <= byte < 0xC0]


@cache
def _script_of(character: str) -> str | None:
    """Return a character's script, such as "Latn", or None for signs that many scripts share."""
    buffer = hb.Buffer()
    buffer.add_str(character)
    buffer.guess_segment_properties()
    return buffer.script


def paragraph_of(text: str, main_family: Family, bold: bool = False) -> Paragraph:
    """Return a line of text with its direction, and each character's font, level and script."""
    fonts = []
    for word, word_family in split_by_font(text, main_family):
        # Only a typed answer can be without a font here. The main font then draws a box.
        family = word_family or main_family
        font = family.bold if bold and can_draw(family.bold, word) else family.regular
        fonts += [font] * len(word)
    right_to_left = is_right_to_left(text)
    styles = []
    script = next(filter(None, map(_script_of, text)), None)
    for character, font, level in zip(text, fonts, _bidi_levels(text, right_to_left), strict=True):
        script = _script_of(character) or script
        styles.append(Style(font, level, script))
    return Paragraph(text, right_to_left, styles)


def _visual_runs(paragraph: Paragraph, start: int, end: int) -> list[tuple[Style, list[int]]]:
    """Return the stretches of one style between two positions, as they stand from left to right.

    Each is its style and its characters' positions. This is rule L2 of the bidirectional algorithm.
    """
    by_style = groupby(range(start, end), paragraph.styles.__getitem__)
    runs = [(style, list(positions)) for style, positions in by_style]
    for level in range(max((style.level for style, _ in runs), default=0), 0, -1):
        reordered: list[tuple[Style, list[int]]] = []
        for is_reversed, group in groupby(runs, lambda run: run[0].level >= level):  # noqa: B023
            neighbours = list(group)
            reordered += reversed(neighbours) if is_reversed else neighbours
        runs = reordered
    return runs


def ink_bounds(glyphs: list[Glyph]) -> InkBounds:
    """Return the rectangle around the ink of these glyphs. Without any ink, all its sides are 0."""
    xs = []
    ys = []
    for font, number, x, y in glyphs:
        extents = font.get_glyph_extents(number)
        if extents and extents.width:
            xs += [x + extents.x_bearing, x + extents.x_bearing + extents.width]
            ys += [y + extents.y_bearing, y + extents.y_bearing + extents.height]
    return InkBounds(min(xs, default=0), min(ys, default=0), max(xs, default=0), max(ys, default=0))


def _move_mark_clear(mark: Glyph, letter_glyphs: list[Glyph], characters: str) -> Glyph:
    """Return an accent's glyph, moved up or down if it would overlap its letter.

    Many fonts have no place for a rare pair, and would hide the accent of Ẹ́ inside the E.
    `characters` are the letter and its marks.
    """
    classes = {unicodedata.combining(character) for character in characters}
    accent = ink_bounds([mark])
    letter = ink_bounds(letter_glyphs)
    if accent.left < letter.right and letter.left < accent.right:
        if _MARK_ABOVE in classes and 0.45 * EM < accent.bottom < letter.top:
            return mark._replace(y=mark.y + letter.top - accent.bottom + 0.04 * EM)
        if _MARK_BELOW in classes and letter.bottom < accent.top < 0:
            return mark._replace(y=mark.y + letter.bottom - accent.top - 0.04 * EM)
    return mark


def shape_line(paragraph: Paragraph, start: int, end: int) -> tuple[list[Glyph], float]:
    """Lay out `paragraph.text[start:end]` as one line. Return its glyphs and its width."""
    glyphs: list[Glyph] = []
    text = paragraph.text[start:end]
    codes = [ord(character) for character in text]
    x = 0.0
    for style, positions in _visual_runs(paragraph, start, end):
        buffer = hb.Buffer()
        buffer.add_codepoints(codes, positions[0] - start, len(positions))
        buffer.direction = "rtl" if style.level % 2 else "ltr"
        buffer.script = style.script or "Zyyy"
        buffer.language = "und"  # Or the computer's own language would choose among letter forms.
        # A ligature such as "fi" would make one shape of two letters in an item.
        hb.shape(style.font, buffer, {"liga": False} if style.script == "Latn" else {})
        shaped = zip(buffer.glyph_infos, buffer.glyph_positions or [], strict=True)
        for cluster, cluster_glyphs in groupby(shaped, lambda pair: pair[0].cluster):
            letter: list[Glyph] = []
            for info, position in cluster_glyphs:
                glyph = Glyph(style.font, info.codepoint, x + position.x_offset, position.y_offset)
                if letter and not position.x_advance and style.script in ("Latn", "Cyrl", "Grek"):
                    characters = _LETTER_WITH_MARKS.match(text, cluster)[0]
                    glyph = _move_mark_clear(glyph, letter, characters)
                letter.append(glyph)
                x += position.x_advance
            glyphs += letter
    return glyphs, x
