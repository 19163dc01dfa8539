"""IPA as people type it, split into sounds that CLTS's words describe."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import pairwise

from optseg.core.errors import OptsegError

GAP = "-"
Word = tuple[str, ...]

VOWELS = "iyɨʉɯuɪʏʊeøɘɵɤoəɛœɜɞʌɔæɐaɶɑɒɿʅʮʯᴀᴇ"
_CONSONANTS = "pbtdʈɖcɟkɡqɢʡʔmɱnɳɲŋɴʙrʀⱱɾɽɺɸβfvθðszʃʒʂʐɕʑçʝxɣχʁħʕʜʢhɦɧɬɮʋɹɻjɰlɭʎʟwʍɥʘǀǃǂǁɓɗᶑʄɠʛȡȴȵȶ"
_AFTER = {
    "ː": "long", "ˑ": "mid-long", "\u0306": "ultra-short", "ʰ": "aspirated", "ʱ": "breathy",
    "ʲ": "palatalized", "ʷ": "labialized", "ᶣ": "labio-palatalized", "ˠ": "velarized",
    "ˤ": "pharyngealized", "ˀ": "glottalized", "ʼ": "ejective",
    "˞": "rhotacized", "ⁿ": "with-nasal-release", "ˡ": "with-lateral-release",
    "ˢ": "with-sibilant-release", "ᵝ": "labialized",
    "\u031a": "unreleased", "\u0303": "nasalized", "\u0325": "devoiced", "\u032c": "revoiced",
    "\u0324": "breathy", "\u0330": "creaky", "\u0329": "syllabic", "\u032f": "non-syllabic",
    "\u032a": "dental", "\u033c": "linguolabial", "\u033a": "apical", "\u033b": "laminal",
    "\u031f": "advanced", "\u0320": "retracted", "\u0308": "centralized",
    "\u033d": "mid-centralized", "\u031d": "raised", "\u031e": "lowered",
    "\u0339": "more-rounded", "\u031c": "less-rounded", "\u0318": "advanced-tongue-root",
    "\u0319": "retracted-tongue-root", "\u0348": "strong", "\u0307": "palatalized",
}  # fmt: skip
_BEFORE = {
    "ʰ": "pre-aspirated", "ʲ": "pre-palatalized", "ʷ": "pre-labialized", "ˀ": "pre-glottalized",
    "ⁿ": "pre-nasalized", "ᵐ": "pre-nasalized", "ᵑ": "pre-nasalized",
}  # fmt: skip
_TONES, _TIE = "¹²³⁴⁵", "\u0361"
_LEVELS = ["low", "mid-low", "mid", "mid-high", "high"]
# Other ways to write the same thing.
_TYPED = str.maketrans(
    {"g": "ɡ", ":": "ː", "ǝ": "ə", "ε": "ɛ", "γ": "ɣ", "φ": "ɸ", "ˁ": "ˤ", "’": "ʼ", "ɫ": "lˠ"}
    | {"ɚ": "ə˞", "ɝ": "ɜ˞", "ᵻ": "ɨ", "ᵿ": "ʉ", "ʦ": "t͡s", "ʣ": "d͡z", "ʧ": "t͡ʃ", "ʤ": "d͡ʒ"}
    | {"ʨ": "t͡ɕ", "ʥ": "d͡ʑ", "\u035c": _TIE, "\u030a": "\u0325", "\u030d": "\u0329"}
    | {"\u0311": "\u032f", "\u0334": "ˠ", "ł": "ɬ", "ʳ": "˞", "ᵊ": "ə\u0306"}
    | dict(zip("˩˨˧˦˥", _TONES, strict=True))
    | dict.fromkeys(
        "ˈˌ'.‿|‖ꜜꜛ↗↘-+_#\u00a0\t\n", " "
    )  # stress, and the borders of syllables and words
)
# Accents that mark stress or tone. On s, a caron would be another alphabet's letter.
_ACCENT = re.compile(f"([{VOWELS}mnŋrl][\u0303-\u036f]*?)[\u0300-\u0302\u0304\u030b\u030c\u030f]+")
_MARKS = f"[{''.join(_AFTER)}]*"
_PART = re.compile(f"([{''.join(_BEFORE)}]*)([{VOWELS}{_CONSONANTS}])({_MARKS}){_TIE}?")
# ts and dz need a tie bar, since in "cats" they are two sounds.
_AFFRICATE = "t[\u0320ʲ]?(?=[ʃɕʂɬ])|d[\u0320ʲ]?(?=[ʒʑʐ])|ʈ(?=ʂ)|ɖ(?=ʐ)"
_SOUND = re.compile(
    f"[{_TONES}]+|[{''.join(_BEFORE)}]*(?:[{VOWELS}]{_MARKS}{_TIE}?"
    f"|(?:{_AFFRICATE})?(?:[{_CONSONANTS}]{_MARKS}{_TIE}?(?<={_TIE}))*"
    f"[{_CONSONANTS}]{_MARKS}{_TIE}?)"
)


def _tidy(text: str) -> str:
    bare = re.sub(r"^[/\[](.*)[/\]]$", r"\1", text.strip())
    bare = unicodedata.normalize("NFD", bare).replace("c\u0327", "ç").translate(_TYPED)
    return _ACCENT.sub(r"\1", bare)


def _unknown(symbol: str, text: str) -> OptsegError:
    name = unicodedata.name(symbol, f"U+{ord(symbol):04X}").lower()
    shown = "◌" * bool(unicodedata.combining(symbol)) + symbol
    why = "belongs to no sound" if symbol in _AFTER else "is not an IPA symbol"
    return OptsegError(f'In "{text}", "{shown}" ({name}) {why}.')


def _spelled(parts: list[tuple[str, str, str]]) -> str:
    """One spelling for each sound, whatever the order of its marks."""
    order = list(_AFTER)[2:] + ["ˑ", "ː"]
    order.sort(key=lambda mark: not unicodedata.combining(mark))
    joint = "" if parts[0][1] in VOWELS else _TIE
    return joint.join(
        before + base + "".join(sorted(set(marks), key=order.index))
        for before, base, marks in parts
    )


@lru_cache(100_000)
def sound(text: str) -> str:
    """The standard spelling of one sound, which may be an affricate or a diphthong."""
    if text.strip() in (GAP, "∅"):
        return GAP
    tidy = _tidy(text).strip()
    if re.fullmatch(f"[{_TONES}]+ː?", tidy):
        return tidy.rstrip("ː")
    if rest := _PART.sub("", tidy).replace(" ", ""):
        raise _unknown(next((symbol for symbol in rest if symbol not in _AFTER), rest[0]), text)
    parts = _PART.findall(tidy)
    kinds = {base in VOWELS for _, base, _ in parts}
    if len(kinds) != 1 or len(parts) > 3 or " " in tidy:
        raise OptsegError(f'"{text}" is not one sound.')
    return _spelled(parts)


@lru_cache(100_000)
def split(text: str, spaced: bool = False) -> Word:
    """A word's sounds. A diphthong is two. `spaced` says that spaces divide the sounds.

    >>> split("/ˈtʃi:z/")
    ('t͡ʃ', 'iː', 'z')
    """
    tidy = _tidy(text)
    if spaced:
        # CLDF writes a source's own symbol before a slash, and the IPA after it.
        tidy = re.sub(r"[^ ]*/", "", tidy)
        tidy = re.sub(f"([{_CONSONANTS}]{_MARKS})(?=[{_CONSONANTS}])", rf"\1{_TIE}", tidy)
    # A mark that was set apart, by a space or by stress, still belongs to the sound before it.
    tidy = re.sub(f" +(?=[{''.join(_AFTER)}]+(?: |$))", "", tidy)
    # Between a vowel and a consonant, these are the consonant's.
    tidy = re.sub(f"([{VOWELS}]{_MARKS}?)(?=[ⁿʰ][{_CONSONANTS}])", r"\1 ", tidy)
    if rest := _SOUND.sub("", tidy).replace(" ", ""):
        raise _unknown(next((symbol for symbol in rest if symbol not in _AFTER), rest[0]), text)
    return tuple(map(sound, _SOUND.findall(tidy)))


def written(word: Word) -> str:
    """With a full stop where two sounds would be read back as an affricate."""
    parts = [
        a + "." * bool(re.fullmatch(f"(?:{_AFFRICATE}).", a + b[:1]))
        for a, b in pairwise([*word, " "])
    ]
    return unicodedata.normalize("NFC", "".join(parts))


def has_accents(text: str) -> bool:
    """Of tone or stress, which are not read."""
    return _ACCENT.search(unicodedata.normalize("NFD", text)) is not None


def are_spaced(transcriptions: Iterable[str]) -> bool:
    """Whether a column of segments does divide them: unless most cells have spaces, it does not."""
    spaced = [" " in text for text in transcriptions if text]
    return 2 * sum(spaced) > len(spaced)


@lru_cache(100_000)
def with_diphthongs(word: Word) -> Word:
    """Join a vowel with a non-syllabic one, or with a high one that closes it, as in aɪ."""
    joined: list[str] = []
    for own in word:
        last = joined[-1] if joined else ""
        is_glide = "\u032f" in own or (
            own in "iɪuʊyʏ" and last[:1] not in "iɪuʊyʏɨʉɯ" and "ː" not in last
        )
        if is_glide and own[0] in VOWELS and sum(letter in VOWELS for letter in last) == 1:
            joined[-1] += own
        else:
            joined.append(own)
    return tuple(joined)


@cache
def _letters() -> dict[str, str]:
    # linse.annotate reads a file in the locale's encoding on import, and takes E or 7 for sounds.
    from linse.util import get_CLTS

    names = get_CLTS()[1]
    found = {letter: names[unicodedata.normalize("NFD", letter)] for letter in VOWELS + _CONSONANTS}
    return found | {"ç": "voiceless palatal fricative consonant"}


def _tone(levels: list[int]) -> list[str]:
    shape = "short" if len(levels) == 1 else "contour" if len(levels) > 2 else "flat"
    if len(levels) == 2 and levels[0] != levels[1]:
        shape = "rising" if levels[0] < levels[1] else "falling"
    via = [f"via-{_LEVELS[levels[1]]}"] if len(levels) > 2 else []
    return [shape, f"from-{_LEVELS[levels[0]]}", *via, f"to-{_LEVELS[levels[-1]]}", "tone"]


def _simple(before: str, base: str, marks: str) -> list[str]:
    words, added = _letters()[base].split(), [_AFTER[mark] for mark in marks]
    for place in {"dental", "linguolabial"} & set(added):
        words = [word for word in words if word not in ("alveolar", "bilabial", place)]
    return [*(_BEFORE[mark] for mark in before), *added, *words]


@cache
def description(symbol: str) -> str:
    """Such as "aspirated voiceless velar stop consonant"."""
    if symbol == GAP:
        return "nothing"
    if symbol[0] in _TONES:
        return " ".join(_tone([_TONES.index(digit) for digit in symbol]))
    first, *others = (_simple(*part) for part in _PART.findall(symbol))
    if not others:
        return " ".join(first)
    last = others[-1]
    if "stop" in first and "fricative" in last:
        marks = [word for word in first if word in (*_AFTER.values(), *_BEFORE.values())]
        marks = [word for word in marks if word not in (*last, "dental")]
        return " ".join(marks + last).replace("fricative", "affricate")
    kind = "diphthong" if first[-1] == "vowel" else "cluster"
    return " ".join(["from", *first[:-1], "to", *last[:-1], kind])
