"""The fonts on this computer, and which of them draws each word.

Font files are read directly, so the choice needs no display and is made alike on every system.
"""

import os
import sys
import unicodedata
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import regex
import uharfbuzz as hb

from optseg.core.slow_imports import matplotlib

EM = 2048  # Glyphs are measured in units of which this many make the font's size.
# A file has a narrow family name (Arial Black), and may have a wide one too (Arial).
_NARROW_NAME_ID = 1
_WIDE_NAME_ID = 16
# Tried in this order, before all others. The second and third have the shapes and widths of Arial.
_PREFERRED_FONTS = (
    "Arial, Liberation Sans, Arimo, Helvetica, Segoe UI, Nirmala UI, Leelawadee UI, Geeza Pro, "
    "Kohinoor Devanagari, Thonburi, Noto Sans, Noto Sans Arabic, Noto Sans Hebrew, DejaVu Sans"
).split(", ")
# A mask covers a prime only if every letter is as wide, so a font like that has its own stand-ins.
_FIXED_WIDTH_FONTS = ["Courier New", "Liberation Mono", "Consolas", "Menlo", "DejaVu Sans Mono"]
# Having the letters of these scripts is not enough: a font needs rules to join and stack them.
_NEEDS_SHAPING_RULES = regex.compile(
    r"[\p{Arabic}\p{Syriac}\p{Nko}\p{Mongolian}\p{Devanagari}\p{Bengali}\p{Gurmukhi}\p{Gujarati}"
    r"\p{Oriya}\p{Tamil}\p{Telugu}\p{Kannada}\p{Malayalam}\p{Sinhala}\p{Tibetan}\p{Myanmar}"
    r"\p{Khmer}]"
)
# HarfBuzz makes these spaces and hides these signs, whether or not the font has them.
_BLANK_CHARACTER = regex.compile(
    r"(?![\p{L}\u1680\u180f\U0001bca0-\U0001bca3])[\p{Zs}\p{Default_Ignorable_Code_Point}]"
)
_PRIVATE_USE = regex.compile(r"\p{Co}")
# These count as one script, since phonetic writing mixes them all.
_EUROPEAN_LETTER = r"[\p{Latin}\p{Greek}\p{Cyrillic}\u02b0-\u02ff]"
_WORD_OR_SIGN = regex.compile(
    rf"(?:(?={_EUROPEAN_LETTER})\X)+|(?:(?!{_EUROPEAN_LETTER})(?=\p{{L}})\X)+|\X"
)


@dataclass(frozen=True, eq=False)
class Family:
    """An installed font, in its regular and its bold weight."""

    name: str
    aliases: frozenset[str]  # in lower case, and in every language that the font gives
    regular: hb.Font
    bold: hb.Font


class WordWithFont(NamedTuple):
    """A word or a sign, and the font that draws it."""

    text: str
    family: Family | None  # None if no font can draw it


def font_folders() -> list[Path]:
    """Return the folders in which this operating system and its user keep fonts."""
    home = Path.home()
    if sys.platform == "win32":
        app_data = Path(os.environ.get("LOCALAPPDATA", home / "AppData/Local"))
        windows = Path(os.environ.get("WINDIR", "C:/Windows"))
        return [windows / "Fonts", app_data / "Microsoft/Windows/Fonts"]
    if sys.platform == "darwin":
        downloaded = sorted(Path("/System/Library/AssetsV2").glob("com_apple_MobileAsset_Font*"))
        return [root / "Library/Fonts" for root in (home, Path("/"), Path("/System"))] + downloaded
    shared = [home / ".local/share", Path("/usr/local/share"), Path("/usr/share")]
    return [home / ".fonts", *(folder / "fonts" for folder in shared)]


def _font_files() -> list[Path]:
    """Return the computer's font files, and then matplotlib's, so that there is always a font."""
    files = [
        Path(parent, name)
        for folder in font_folders()
        for parent, _, names in sorted(os.walk(folder))
        for name in sorted(names)
        if name.lower().endswith((".ttf", ".otf", ".ttc", ".otc"))
    ]
    bundled = Path(matplotlib.get_data_path(), "fonts", "ttf")
    return files + [bundled / f"DejaVuSans{style}.ttf" for style in ("", "-Bold", "Mono")]


def _read_faces(path: Path) -> list[hb.Face]:
    """Return the typefaces in a font file. A file that cannot be read has none."""
    try:
        # Python opens a path such as C:\Users\Zoë more surely than a C library does.
        blob = hb.Blob.from_file_path(path) if str(path).isascii() else hb.Blob(path.read_bytes())
    except (OSError, hb.HarfBuzzError):
        return []
    return [hb.Face(blob, index) for index in range(hb.Face(blob).count)]


def _font_nearest_weight(faces: list[hb.Face], weight: int) -> hb.Font:
    """Return the most upright font of normal width, nearest to a weight. 400 is regular."""
    wanted = {hb.StyleTag.ITALIC: 0, hb.StyleTag.WIDTH: 100, hb.StyleTag.WEIGHT: weight}

    def distances(font: hb.Font) -> tuple[float, ...]:
        """Return how far a font is from the wanted slant, width and weight, in that order."""
        return tuple(abs(font.get_style_value(tag) - value) for tag, value in wanted.items())

    fonts = [hb.Font(face) for face in faces]
    for font in fonts:
        font.scale = EM, EM
        if font.face.has_var_data:
            font.set_variations({"wght": weight})
    return min(fonts, key=distances)


def _make_family(name: str, faces: list[hb.Face]) -> Family:
    """Return the family of these typefaces, with its name in every language that they give."""
    regular = _font_nearest_weight(faces, 400)
    face = regular.face
    name_id = _NARROW_NAME_ID if face.get_name(_NARROW_NAME_ID) == name else _WIDE_NAME_ID
    languages = [entry.language for entry in face.list_names() if entry.name_id == name_id]
    translations = [face.get_name(name_id, language) for language in languages]
    aliases = frozenset(alias.casefold() for alias in [name, *translations] if alias)
    return Family(name, aliases, regular, _font_nearest_weight(faces, 700))


def _preference_key(name: str) -> tuple[int, bool, str]:
    """Return a key that sorts preferred fonts first, then those without serifs, then by name."""
    rank = _PREFERRED_FONTS.index(name) if name in _PREFERRED_FONTS else len(_PREFERRED_FONTS)
    return rank, not regex.search(r"Sans|Gothic|Hei|Sangam| UI", name), name


@cache
def installed_families() -> tuple[Family, ...]:
    """Return this computer's fonts, in the order in which they stand in: plain ones first."""
    faces_by_name: dict[str, list[hb.Face]] = {}
    for face in (face for path in _font_files() for face in _read_faces(path)):
        for name in {face.get_name(_NARROW_NAME_ID), face.get_name(_WIDE_NAME_ID)}:
            # A Mac's hidden fonts start with a dot, and a "last resort" has a box for each letter.
            if name and not regex.match(r"\.|Last ?Resort|Adobe (Blank|NotDef)", name):
                faces_by_name.setdefault(name, []).append(face)
    names = sorted(faces_by_name, key=_preference_key)
    return tuple(_make_family(name, faces_by_name[name]) for name in names)


def find_family(name: str) -> Family | None:
    """Return the installed font of this name, in any letter case or language, or None."""
    families = installed_families()
    return next((family for family in families if name.casefold() in family.aliases), None)


def family_or_substitute(name: str) -> Family:
    """Return the installed font of this name, or else a substitute, of fixed width if it was."""
    candidates = [name]
    if regex.search(r"(?i)courier|mono|consol|menlo", name):
        candidates += _FIXED_WIDTH_FONTS
    return next(filter(None, map(find_family, candidates)), installed_families()[0])


def normalise_text(text: str) -> str:
    """Return a text with one kind of line end, spaces for tabs, and accents composed (NFC)."""
    text = regex.sub(r"\r\n|[\r\v\f\x85\u2028\u2029]", "\n", text).replace("\t", "    ")
    text = regex.sub(r"\p{Cs}", "\ufffd", text)  # A lone surrogate is no character.
    return unicodedata.normalize("NFC", text)


@lru_cache(maxsize=100_000)
def has_character(font: hb.Font, character: str) -> bool:
    """Return whether a font can really draw a character, with an outline and its script's rules."""
    if _BLANK_CHARACTER.match(character):
        return True
    if unicodedata.category(character) == "Cc":
        return False
    if _NEEDS_SHAPING_RULES.match(character) and not {"GSUB", "morx"} & set(font.face.table_tags):
        return False
    glyph = font.get_nominal_glyph(ord(character))
    if not glyph:
        parts = unicodedata.normalize("NFD", character)  # HarfBuzz builds it from these.
        return parts != character and all(has_character(font, part) for part in parts)
    # Fonts of coloured emoji, and a few others, list characters for which they have no outline.
    outline = hb.RasterDraw()
    outline.scale_factor = EM / 16, EM / 16
    outline.draw_glyph(font, glyph)
    return any(outline.render().buffer)


def can_draw(font: hb.Font, text: str) -> bool:
    """Return whether a font has every character of a text."""
    return all(has_character(font, character) for character in text)


@lru_cache(maxsize=20_000)
def _families_listing(character: str) -> frozenset[Family]:
    """Return the installed fonts that list a character or its base letter, and so may have it.

    This is quicker than `has_character`, which matters since a Chinese study asks it of thousands.
    """
    families = installed_families()
    if _BLANK_CHARACTER.match(character):
        return frozenset(families)
    codes = {ord(character), ord(unicodedata.normalize("NFD", character)[0])}
    return frozenset(
        family for code in codes for family in families if family.regular.get_nominal_glyph(code)
    )


def _family_for_word(word: str, main_family: Family, previous_family: Family) -> Family | None:
    """Return the main font if it can draw a word, or else the best other one, or else None."""
    if can_draw(main_family.regular, word):
        return main_family
    if _PRIVATE_USE.search(word):  # Another font would have quite another sign in that place.
        return None
    candidates = frozenset.intersection(*map(_families_listing, word))
    families = installed_families()
    if not word[0].isalpha():  # Punctuation keeps the font of the word that it follows.
        families = (previous_family, *families)
    for family in families:
        if family in candidates and can_draw(family.regular, word):
            return family
    return None


def split_by_font(line: str, main_family: Family) -> list[WordWithFont]:
    """Split a line into its words and signs, each with the font that draws it.

    A word that the main font cannot draw goes whole to another font, so that no letter stands out.
    Only if no font has all of it is it split into letters.
    """
    pieces = []
    previous_family = main_family
    for word in _WORD_OR_SIGN.findall(line):
        has_font = _family_for_word(word, main_family, previous_family) is not None
        parts = [word] if has_font else regex.findall(r"\X", word)
        for part in parts:
            family = _family_for_word(part, main_family, previous_family)
            pieces.append(WordWithFont(part, family))
            previous_family = family or previous_family
    return pieces
