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

EM = 2048  # glyphs are measured in these parts of the font's size
# Tried in this order, before all others. The second and third have the shapes and widths of Arial.
_PREFERRED = (
    "Arial, Liberation Sans, Arimo, Helvetica, Segoe UI, Nirmala UI, Leelawadee UI, Geeza Pro, "
    "Kohinoor Devanagari, Thonburi, Noto Sans, Noto Sans Arabic, Noto Sans Hebrew, DejaVu Sans"
).split(", ")
# A mask covers a prime only if every letter is as wide, so a font like that has its own stand-ins.
_FIXED = ["Courier New", "Liberation Mono", "Consolas", "Menlo", "DejaVu Sans Mono"]
# Having the letters of these scripts is not enough: a font needs rules to join and stack them.
_NEEDS_RULES = regex.compile(
    r"[\p{Arabic}\p{Syriac}\p{Nko}\p{Mongolian}\p{Devanagari}\p{Bengali}\p{Gurmukhi}\p{Gujarati}"
    r"\p{Oriya}\p{Tamil}\p{Telugu}\p{Kannada}\p{Malayalam}\p{Sinhala}\p{Tibetan}\p{Myanmar}"
    r"\p{Khmer}]"
)
# HarfBuzz makes these spaces and hides these signs, whether or not the font has them.
_BLANK = regex.compile(
    r"(?![\p{L}\u1680\u180f\U0001bca0-\U0001bca3])[\p{Zs}\p{Default_Ignorable_Code_Point}]"
)
_PRIVATE = regex.compile(r"\p{Co}")
_EUROPEAN = r"[\p{Latin}\p{Greek}\p{Cyrillic}\u02b0-\u02ff]"  # phonetic writing mixes them all
_WORDS = regex.compile(rf"(?:(?={_EUROPEAN})\X)+|(?:(?!{_EUROPEAN})(?=\p{{L}})\X)+|\X")


@dataclass(frozen=True, eq=False)
class Family:
    name: str
    aliases: frozenset[str]  # in lower case, and in every language that the font gives
    regular: hb.Font
    bold: hb.Font


class Piece(NamedTuple):
    text: str
    family: Family | None  # None if no font can draw it


def font_folders() -> list[Path]:
    home = Path.home()
    if sys.platform == "win32":
        own = Path(os.environ.get("LOCALAPPDATA", home / "AppData/Local"), "Microsoft/Windows")
        return [Path(os.environ.get("WINDIR", "C:/Windows"), "Fonts"), own / "Fonts"]
    if sys.platform == "darwin":
        fetched = sorted(Path("/System/Library/AssetsV2").glob("com_apple_MobileAsset_Font*"))
        return [root / "Library/Fonts" for root in (home, Path("/"), Path("/System"))] + fetched
    shared = [home / ".local/share", Path("/usr/local/share"), Path("/usr/share")]
    return [home / ".fonts", *(folder / "fonts" for folder in shared)]


def _font_files() -> list[Path]:
    import matplotlib

    files = [
        Path(parent, name)
        for folder in font_folders()
        for parent, _, names in sorted(os.walk(folder))
        for name in sorted(names)
        if name.lower().endswith((".ttf", ".otf", ".ttc", ".otc"))
    ]
    bundled = Path(matplotlib.get_data_path(), "fonts", "ttf")  # so that there is always a font
    return files + [bundled / f"DejaVuSans{style}.ttf" for style in ("", "-Bold", "Mono")]


def _faces(path: Path) -> list[hb.Face]:
    try:
        # Python opens a path such as C:\Users\Zoë more surely than a C library does.
        blob = hb.Blob.from_file_path(path) if str(path).isascii() else hb.Blob(path.read_bytes())
    except (OSError, hb.HarfBuzzError):
        return []
    return [hb.Face(blob, index) for index in range(hb.Face(blob).count)]


def _nearest(faces: list[hb.Face], weight: int) -> hb.Font:
    def distance(font: hb.Font) -> tuple[float, ...]:
        wanted = {hb.StyleTag.ITALIC: 0, hb.StyleTag.WIDTH: 100, hb.StyleTag.WEIGHT: weight}
        return tuple(abs(font.get_style_value(tag) - value) for tag, value in wanted.items())

    fonts = [hb.Font(face) for face in faces]
    for font in fonts:
        font.scale = EM, EM
        if font.face.has_var_data:
            font.set_variations({"wght": weight})
    return min(fonts, key=distance)


@cache
def installed() -> tuple[Family, ...]:
    """In the order in which they stand in for a font: plain ones first."""
    named: dict[str, list[hb.Face]] = {}
    for face in (face for path in _font_files() for face in _faces(path)):
        # A file has a narrow family name (Arial Black), and may have a wide one too (Arial).
        for name in {face.get_name(1), face.get_name(16)}:
            # A Mac's hidden fonts start with a dot, and a "last resort" has a box for each letter.
            if name and not regex.match(r"\.|Last ?Resort|Adobe (Blank|NotDef)", name):
                named.setdefault(name, []).append(face)

    def family(name: str) -> Family:
        regular = _nearest(named[name], 400)
        face = regular.face
        kind = 1 if face.get_name(1) == name else 16
        local = [face.get_name(kind, n.language) for n in face.list_names() if n.name_id == kind]
        aliases = frozenset(alias.casefold() for alias in [name, *local] if alias)
        return Family(name, aliases, regular, _nearest(named[name], 700))

    def rank(name: str) -> tuple[int, bool, str]:
        place = _PREFERRED.index(name) if name in _PREFERRED else len(_PREFERRED)
        return place, not regex.search(r"Sans|Gothic|Hei|Sangam| UI", name), name

    return tuple(family(name) for name in sorted(named, key=rank))


def find_family(name: str) -> Family | None:
    return next((family for family in installed() if name.casefold() in family.aliases), None)


def family_for(name: str) -> Family:
    """The font of that name, or else its stand-in."""
    is_fixed = regex.search(r"(?i)courier|mono|consol|menlo", name)
    return next(filter(None, map(find_family, [name, *_FIXED * bool(is_fixed)])), installed()[0])


def tidied(text: str) -> str:
    """With one kind of line end, no tabs, and accents composed where Unicode has such a form."""
    text = regex.sub(r"\r\n|[\r\v\f\x85\u2028\u2029]", "\n", text).replace("\t", "    ")
    return unicodedata.normalize("NFC", regex.sub(r"\p{Cs}", "\ufffd", text))


@lru_cache(maxsize=100_000)
def has_character(font: hb.Font, character: str) -> bool:
    if _BLANK.match(character):
        return True
    if unicodedata.category(character) == "Cc":
        return False
    if _NEEDS_RULES.match(character) and not {"GSUB", "morx"} & set(font.face.table_tags):
        return False
    if not (glyph := font.get_nominal_glyph(ord(character))):
        parts = unicodedata.normalize("NFD", character)  # HarfBuzz builds it from these
        return parts != character and all(has_character(font, part) for part in parts)
    # Fonts of coloured emoji, and a few others, list characters for which they have no outline.
    outline = hb.RasterDraw()
    outline.scale_factor = EM / 16, EM / 16
    outline.draw_glyph(font, glyph)
    return any(outline.render().buffer)


def draws(font: hb.Font, word: str) -> bool:
    return all(has_character(font, character) for character in word)


@lru_cache(maxsize=20_000)
def _families_with(character: str) -> frozenset[Family]:
    """Those that may have it. This is quick, since a Chinese study asks it of thousands."""
    if _BLANK.match(character):
        return frozenset(installed())
    codes = {ord(character), ord(unicodedata.normalize("NFD", character)[0])}
    return frozenset(f for c in codes for f in installed() if f.regular.get_nominal_glyph(c))


def _family_of(word: str, first: Family, before: Family) -> Family | None:
    if draws(first.regular, word):
        return first
    if _PRIVATE.search(word):  # another font would have quite another sign in that place
        return None
    able = frozenset.intersection(*map(_families_with, word))
    # Punctuation keeps the font of the word that it follows.
    order = installed() if word[0].isalpha() else (before, *installed())
    return next((f for f in order if f in able and draws(f.regular, word)), None)


def pieces(line: str, first: Family) -> list[Piece]:
    """The line's words and signs, each with its font.

    A word that `first` cannot draw goes whole to another font, so that no letter stands out.
    """
    found, before = [], first
    for word in _WORDS.findall(line):
        for part in [word] if _family_of(word, first, before) else regex.findall(r"\X", word):
            found.append(Piece(part, family := _family_of(part, first, before)))
            before = family or before
    return found
