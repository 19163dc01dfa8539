"""Reading IPA as people type it, splitting it into sounds, and describing those in CLTS's terms.

CLTS is the catalogue of Cross-Linguistic Transcription Systems.
"""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

from linse.util import get_CLTS

from optseg.core.errors import OptsegError

GAP = "-"
Word = tuple[str, ...]  # a word's sounds, such as ("t͡ʃ", "iː", "z")

NON_SYLLABIC = "\u032f"
SYLLABIC = "\u0329"
_TIE_BAR = "\u0361"

VOWELS = "iyɨʉɯuɪʏʊeøɘɵɤoəɛœɜɞʌɔæɐaɶɑɒɿʅʮʯᴀᴇ"
_CONSONANTS = "pbtdʈɖcɟkɡqɢʡʔmɱnɳɲŋɴʙrʀⱱɾɽɺɸβfvθðszʃʒʂʐɕʑçʝxɣχʁħʕʜʢhɦɧɬɮʋɹɻjɰlɭʎʟwʍɥʘǀǃǂǁɓɗᶑʄɠʛȡȴȵȶ"
# The marks that follow a letter, and those that precede one, each with its term in CLTS.
_MARKS_AFTER = {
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
_MARKS_BEFORE = {
    "ʰ": "pre-aspirated", "ʲ": "pre-palatalized", "ʷ": "pre-labialized", "ˀ": "pre-glottalized",
    "ⁿ": "pre-nasalized", "ᵐ": "pre-nasalized", "ᵑ": "pre-nasalized",
}  # fmt: skip
_TONE_DIGITS = "¹²³⁴⁵"
_TONE_LEVELS = ["low", "mid-low", "mid", "mid-high", "high"]
_STRESS_AND_BOUNDARY_MARKS = "ˈˌ'.‿|‖ꜜꜛ↗↘-+_#\u00a0\t\n"
# Other ways to write the same thing.
_TO_STANDARD_SYMBOLS = str.maketrans(
    {"g": "ɡ", ":": "ː", "ǝ": "ə", "ε": "ɛ", "γ": "ɣ", "φ": "ɸ", "ˁ": "ˤ", "’": "ʼ", "ɫ": "lˠ"}
    | {"ɚ": "ə˞", "ɝ": "ɜ˞", "ᵻ": "ɨ", "ᵿ": "ʉ", "ʦ": "t͡s", "ʣ": "d͡z", "ʧ": "t͡ʃ", "ʤ": "d͡ʒ"}
    | {"ʨ": "t͡ɕ", "ʥ": "d͡ʑ", "\u035c": _TIE_BAR, "\u030a": "\u0325", "\u030d": SYLLABIC}
    | {"\u0311": NON_SYLLABIC, "\u0334": "ˠ", "ł": "ɬ", "ʳ": "˞", "ᵊ": "ə\u0306"}
    | dict(zip("˩˨˧˦˥", _TONE_DIGITS, strict=True))
    | dict.fromkeys(_STRESS_AND_BOUNDARY_MARKS, " ")
)
# Accents that mark stress or tone. On s, a caron would be another alphabet's letter.
_ACCENT = re.compile(f"([{VOWELS}mnŋrl][\u0303-\u036f]*?)[\u0300-\u0302\u0304\u030b\u030c\u030f]+")
_MARK = f"[{''.join(_MARKS_AFTER)}]"
_MARKS = f"{_MARK}*"
_LEADING_MARKS = f"[{''.join(_MARKS_BEFORE)}]*"
_MARKED_LETTER = re.compile(f"({_LEADING_MARKS})([{VOWELS}{_CONSONANTS}])({_MARKS}){_TIE_BAR}?")
# These stops form an affricate with the next letter even without a tie bar. ts and dz do need
# one, since in "cats" they are two sounds.
_AFFRICATE_START = "t[\u0320ʲ]?(?=[ʃɕʂɬ])|d[\u0320ʲ]?(?=[ʒʑʐ])|ʈ(?=ʂ)|ɖ(?=ʐ)"
_TONE = f"[{_TONE_DIGITS}]+"
_VOWEL = f"[{VOWELS}]{_MARKS}{_TIE_BAR}?"
_CONSONANT = f"[{_CONSONANTS}]{_MARKS}{_TIE_BAR}?"
_TIED_CONSONANTS = f"(?:{_AFFRICATE_START})?(?:{_CONSONANT}(?<={_TIE_BAR}))*{_CONSONANT}"
_SOUND = re.compile(f"{_TONE}|{_LEADING_MARKS}(?:{_VOWEL}|{_TIED_CONSONANTS})")


class _MarkedLetter(NamedTuple):
    """One letter of a sound with its marks. An affricate or a diphthong has several."""

    marks_before: str
    letter: str
    marks_after: str


def _marked_letters(text: str) -> list[_MarkedLetter]:
    """Return each IPA letter in the text, with the marks before and after it."""
    return [_MarkedLetter(*groups) for groups in _MARKED_LETTER.findall(text)]


def _with_standard_symbols(text: str) -> str:
    """Return IPA in standard symbols, without its slashes, brackets and accents.

    Marks of stress and of boundaries become spaces.
    """
    inner = re.sub(r"^[/\[](.*)[/\]]$", r"\1", text.strip())
    decomposed = unicodedata.normalize("NFD", inner).replace("c\u0327", "ç")
    return _ACCENT.sub(r"\1", decomposed.translate(_TO_STANDARD_SYMBOLS))


def _refuse_unmatched_symbols(standard_text: str, pattern: re.Pattern[str], typed: str) -> None:
    """Refuse IPA that has more than spaces and matches of the pattern. The error quotes `typed`."""
    unmatched = pattern.sub("", standard_text).replace(" ", "")
    if not unmatched:
        return
    symbol = next((symbol for symbol in unmatched if symbol not in _MARKS_AFTER), unmatched[0])
    name = unicodedata.name(symbol, f"U+{ord(symbol):04X}").lower()
    shown = "◌" + symbol if unicodedata.combining(symbol) else symbol
    fault = "belongs to no sound" if symbol in _MARKS_AFTER else "is not an IPA symbol"
    raise OptsegError(f'In "{typed}", "{shown}" ({name}) {fault}.')


def _standard_spelling(letters: list[_MarkedLetter]) -> str:
    """Write the letters of one sound with their marks in a fixed order, and tie its consonants."""
    # Combining marks come first, and marks of length last.
    length_marks = ["ˑ", "ː"]
    mark_order = [mark for mark in _MARKS_AFTER if mark not in length_marks] + length_marks
    mark_order.sort(key=lambda mark: not unicodedata.combining(mark))
    separator = "" if letters[0].letter in VOWELS else _TIE_BAR
    return separator.join(
        marks_before + letter + "".join(sorted(set(marks_after), key=mark_order.index))
        for marks_before, letter, marks_after in letters
    )


@lru_cache(100_000)
def normalise_sound(text: str) -> str:
    """Return the standard IPA spelling of one sound, and refuse a text that is not one sound.

    The sound may be an affricate, a diphthong, a tone, or the gap ("-" or "∅").
    """
    if text.strip() in (GAP, "∅"):
        return GAP
    standard = _with_standard_symbols(text).strip()
    if re.fullmatch(f"{_TONE}ː?", standard):
        return standard.rstrip("ː")
    _refuse_unmatched_symbols(standard, _MARKED_LETTER, text)
    letters = _marked_letters(standard)
    is_all_vowels_or_all_consonants = len({part.letter in VOWELS for part in letters}) == 1
    if not is_all_vowels_or_all_consonants or len(letters) > 3 or " " in standard:
        raise OptsegError(f'"{text}" is not one sound.')
    return _standard_spelling(letters)


@lru_cache(100_000)
def split_sounds(text: str, spaced: bool = False) -> Word:
    """Split a word in IPA into its sounds, without stress. Refuse a symbol that is not IPA.

    A diphthong is two sounds. `spaced` says that spaces divide the sounds, so that consonants
    with no space between them are one.

    >>> split_sounds("/ˈtʃi:z/")
    ('t͡ʃ', 'iː', 'z')
    """
    standard = _with_standard_symbols(text)
    if spaced:
        # CLDF writes a source's own symbol before a slash, and the IPA after it.
        standard = re.sub(r"[^ ]*/", "", standard)
        consonant_before_another = f"([{_CONSONANTS}]{_MARKS})(?=[{_CONSONANTS}])"
        standard = re.sub(consonant_before_another, rf"\1{_TIE_BAR}", standard)
    # A mark that was set apart, by a space or by stress, still belongs to the sound before it.
    standard = re.sub(f" +(?={_MARK}+(?: |$))", "", standard)
    # Between a vowel and a consonant, ⁿ and ʰ belong to the consonant.
    standard = re.sub(f"([{VOWELS}]{_MARKS}?)(?=[ⁿʰ][{_CONSONANTS}])", r"\1 ", standard)
    _refuse_unmatched_symbols(standard, _SOUND, text)
    return tuple(map(normalise_sound, _SOUND.findall(standard)))


def join_sounds(word: Word) -> str:
    """Join sounds into IPA text, with a full stop where two would be read back as an affricate."""
    text = ""
    for current, following in pairwise([*word, " "]):
        text += current
        if re.fullmatch(f"(?:{_AFFRICATE_START}).", current + following[:1]):
            text += "."
    return unicodedata.normalize("NFC", text)


def has_accents(text: str) -> bool:
    """Return whether IPA text has accents for tone or stress, which `split_sounds` leaves out."""
    return _ACCENT.search(unicodedata.normalize("NFD", text)) is not None


def are_space_separated(transcriptions: Iterable[str]) -> bool:
    """Return whether spaces divide the sounds: that is, most non-empty transcriptions have one."""
    has_space = [" " in text for text in transcriptions if text]
    return 2 * sum(has_space) > len(has_space)


@lru_cache(100_000)
def with_diphthongs(word: Word) -> Word:
    """Return a word's sounds with each diphthong joined into one sound.

    A diphthong is a vowel followed by a non-syllabic one, or by a high one that closes it, as aɪ.
    """
    joined: list[str] = []
    for current in word:
        previous = joined[-1] if joined else ""
        closes_previous = (
            current in "iɪuʊyʏ" and previous[:1] not in "iɪuʊyʏɨʉɯ" and "ː" not in previous
        )
        is_glide = (NON_SYLLABIC in current or closes_previous) and current[0] in VOWELS
        if is_glide and sum(letter in VOWELS for letter in previous) == 1:
            joined[-1] += current
        else:
            joined.append(current)
    return tuple(joined)


@cache
def _letter_descriptions() -> dict[str, str]:
    """Return CLTS's description of each IPA letter."""
    # linse.annotate would not do: it reads a file in the locale's encoding on import, and takes E
    # or 7 for sounds.
    clts_names = get_CLTS()[1]
    descriptions = {
        letter: clts_names[unicodedata.normalize("NFD", letter)] for letter in VOWELS + _CONSONANTS
    }
    return descriptions | {"ç": "voiceless palatal fricative consonant"}


def _describe_tone(digits: str) -> str:
    """Describe a tone in CLTS's terms: "³⁵" is a "rising from-mid to-high tone"."""
    levels = [_TONE_DIGITS.index(digit) for digit in digits]
    start, end = f"from-{_TONE_LEVELS[levels[0]]}", f"to-{_TONE_LEVELS[levels[-1]]}"
    if len(levels) > 2:
        return f"contour {start} via-{_TONE_LEVELS[levels[1]]} {end} tone"
    if len(levels) == 1:
        shape = "short"
    elif levels[0] == levels[1]:
        shape = "flat"
    elif levels[0] < levels[1]:
        shape = "rising"
    else:
        shape = "falling"
    return f"{shape} {start} {end} tone"


def _terms_of_letter(marked: _MarkedLetter) -> list[str]:
    """Return CLTS's terms for one letter: first those of its marks, and then its own."""
    letter_terms = _letter_descriptions()[marked.letter].split()
    terms_before = [_MARKS_BEFORE[mark] for mark in marked.marks_before]
    terms_after = [_MARKS_AFTER[mark] for mark in marked.marks_after]
    # These marks replace the letter's own place of articulation.
    for place in {"dental", "linguolabial"} & set(terms_after):
        letter_terms = [t for t in letter_terms if t not in ("alveolar", "bilabial", place)]
    return [*terms_before, *terms_after, *letter_terms]


@cache
def describe_sound(symbol: str) -> str:
    """Describe a sound in CLTS's terms: kʰ is an "aspirated voiceless velar stop consonant"."""
    if symbol == GAP:
        return "nothing"
    if symbol[0] in _TONE_DIGITS:
        return _describe_tone(symbol)
    first, *later = map(_terms_of_letter, _marked_letters(symbol))
    if not later:
        return " ".join(first)
    last = later[-1]
    if "stop" in first and "fricative" in last:
        # An affricate is described as its fricative is, with the marks of its stop as well.
        mark_terms = (*_MARKS_AFTER.values(), *_MARKS_BEFORE.values())
        stop_marks = [t for t in first if t in mark_terms and t not in (*last, "dental")]
        return " ".join(stop_marks + last).replace("fricative", "affricate")
    sound_class = "diphthong" if first[-1] == "vowel" else "cluster"
    return " ".join(["from", *first[:-1], "to", *last[:-1], sound_class])
