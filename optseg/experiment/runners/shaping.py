"""From a paragraph's characters to glyphs in a row: their direction, forms and marks."""

import unicodedata
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import bidi
import regex
import uharfbuzz as hb

from optseg.experiment.runners.typefaces import EM, Family, draws, pieces

_LEFT_TO_RIGHT_MARK = "\u200e"
_LETTER = regex.compile(r"\X")  # with its marks
_ABOVE, _BELOW = 230, 220  # Unicode's combining classes


class Glyph(NamedTuple):
    font: hb.Font
    number: int
    x: float  # from the line's left end, in parts of EM
    y: float  # up from the baseline


class Style(NamedTuple):
    """What must be the same for characters to be shaped together."""

    font: hb.Font
    level: int  # of Unicode's bidirectional algorithm: odd levels run from right to left
    script: str | None


@dataclass(frozen=True)
class Paragraph:
    text: str
    right_to_left: bool
    styles: list[Style]  # one for each character


def reads_right_to_left(text: str) -> bool:
    """Unicode goes by the first letter alone, which fails if Hebrew opens with a Latin name."""
    if not text or text.startswith(_LEFT_TO_RIGHT_MARK):
        return False
    initials = regex.findall(r"(\p{L})[\p{L}\p{M}]*", text)
    leftward = sum(unicodedata.bidirectional(letter) in ("R", "AL") for letter in initials)
    return bidi.get_base_level(text) == 1 or 2 * leftward > len(initials)


def _levels(text: str, right_to_left: bool) -> list[int]:
    if text.isascii():
        return [0] * len(text)
    # python-bidi gives the levels only in this report, one for each byte of UTF-8.
    report = str(bidi.get_display(text, base_dir="R" if right_to_left else "L", debug=True))
    levels = regex.findall(r"\d+", report.rpartition("levels: [")[2].partition("]")[0])
    by_byte = zip(text.encode(), levels, strict=True)
    return [int(level) for byte, level in by_byte if not 0x80 <= byte < 0xC0]


@cache
def _script(character: str) -> str | None:
    """None for digits, punctuation and marks that many scripts share."""
    buffer = hb.Buffer()
    buffer.add_str(character)
    buffer.guess_segment_properties()
    return buffer.script


def paragraph_of(text: str, first: Family, bold: bool = False) -> Paragraph:
    fonts = []
    for word, found in pieces(text, first):
        family = found or first  # which draws a box; only a typed answer can get this far
        fonts += [family.bold if bold and draws(family.bold, word) else family.regular] * len(word)
    right_to_left = reads_right_to_left(text)
    styles, script = [], next(filter(None, map(_script, text)), None)
    for character, font, level in zip(text, fonts, _levels(text, right_to_left), strict=True):
        script = _script(character) or script
        styles.append(Style(font, level, script))
    return Paragraph(text, right_to_left, styles)


def _runs(paragraph: Paragraph, start: int, end: int) -> list[tuple[Style, list[int]]]:
    """Stretches of one style, from left to right: rule L2 of the bidirectional algorithm."""
    runs = [(s, list(own)) for s, own in groupby(range(start, end), paragraph.styles.__getitem__)]
    for level in range(max((style.level for style, _ in runs), default=0), 0, -1):
        deep = [style.level >= level for style, _ in runs]
        groups = groupby(zip(deep, runs, strict=True), itemgetter(0))
        runs = [run for turn, own in groups for _, run in list(own)[:: -1 if turn else 1]]
    return runs


def bounds(glyphs: list[Glyph]) -> tuple[float, float, float, float]:
    """The left, bottom, right and top of their ink."""
    xs, ys = [], []
    for font, number, x, y in glyphs:
        if (box := font.get_glyph_extents(number)) and box.width:
            xs += [x + box.x_bearing, x + box.x_bearing + box.width]
            ys += [y + box.y_bearing, y + box.y_bearing + box.height]
    return min(xs, default=0), min(ys, default=0), max(xs, default=0), max(ys, default=0)


def _cleared(mark: Glyph, letter: list[Glyph], characters: str) -> Glyph:
    """Many fonts have no place for a rare pair, and would hide the accent of Ẹ́ inside the E."""
    classes = {unicodedata.combining(character) for character in characters}
    left, bottom, right, top = bounds([mark])
    its_left, its_bottom, its_right, its_top = bounds(letter)
    if left < its_right and its_left < right:
        if _ABOVE in classes and 0.45 * EM < bottom < its_top:
            return mark._replace(y=mark.y + its_top - bottom + 0.04 * EM)
        if _BELOW in classes and its_bottom < top < 0:
            return mark._replace(y=mark.y + its_bottom - top - 0.04 * EM)
    return mark


def shape(paragraph: Paragraph, start: int, end: int) -> tuple[list[Glyph], float]:
    """Those characters as one line: its glyphs from left to right, and its width."""
    glyphs: list[Glyph] = []
    text, x = paragraph.text[start:end], 0.0
    codes = [ord(character) for character in text]
    for style, places in _runs(paragraph, start, end):
        buffer = hb.Buffer()
        buffer.add_codepoints(codes, places[0] - start, len(places))
        buffer.direction = "rtl" if style.level % 2 else "ltr"
        buffer.script = style.script or "Zyyy"
        buffer.language = "und"  # or the computer's own language would choose among letter forms
        # A ligature such as "fi" would make one shape of two letters in an item.
        hb.shape(style.font, buffer, {"liga": False} if style.script == "Latn" else {})
        shaped = zip(buffer.glyph_infos, buffer.glyph_positions or [], strict=True)
        for cluster, own in groupby(shaped, lambda pair: pair[0].cluster):
            letter: list[Glyph] = []
            for info, place in own:
                glyph = Glyph(style.font, info.codepoint, x + place.x_offset, place.y_offset)
                if letter and not place.x_advance and style.script in ("Latn", "Cyrl", "Grek"):
                    glyph = _cleared(glyph, letter, _LETTER.match(text, cluster)[0])
                letter.append(glyph)
                x += place.x_advance
            glyphs += letter
    return glyphs, x
