"""Which words are inflected forms, and of what. The rules are model-written.

simplemma would not do for English: it takes "weed" for a form of "wee", and "cola" of "colon".
"""

import re
from collections.abc import Iterator
from functools import cache

from optseg.languages.packs.en.excluded_entries import TWO_LETTER_WORDS
from optseg.languages.packs.en.labels import base_of_listed_form, listed_words
from optseg.languages.packs.en.published import parts_of_speech, well_known_words

_PARTS_OF_SPEECH_THAT_TAKE = {
    "s": ("noun", "verb"),
    "ed": ("verb",),
    "ing": ("verb",),
    "er": ("adjective",),
    "est": ("adjective",),
}
_ENDINGS = tuple(_PARTS_OF_SPEECH_THAT_TAKE)
_STEM_AND_ENDING = re.compile(f"(.{{2,}}?)({'|'.join(_ENDINGS)})")
_CONTENT_PARTS_OF_SPEECH = {"noun", "verb", "adjective", "adverb", "number"}
_SHORT_SYLLABLE = re.compile("(?:qu|[^aeiou]*)[aeiou][^aeiouwxy]")
_PREFIXED_VERB = re.compile("(be|for|fore|mis|out|over|re|un|under|up|with)(.{3,})")
_IRREGULAR_PLURALS = ("men", "children", "wives", "knives", "wolves", "shelves", "people")
_COMPOUND_PLURAL = re.compile(f"(.{{3,}})({'|'.join(_IRREGULAR_PLURALS)})")


def spellings_before_a_vowel(stem: str) -> Iterator[str]:
    """Yield the words that may be spelled `stem` before a suffix with a vowel, the likeliest first.

    Examples are "happy" for "happi", "hope" for "hop", and "hop" for "hopp".
    """
    if stem.endswith("i"):
        yield stem[:-1] + "y"
    if not _SHORT_SYLLABLE.fullmatch(stem):  # "hoping" is no form of "hop"
        yield stem
    yield stem + "e"
    if stem[-1] == stem[-2] or stem.endswith("ick"):
        yield stem[:-1]


@cache
def base_of(word: str) -> str | None:
    """Return the word of which this lower-case word is an inflected form, or None if it is none."""
    if word in listed_words("uninflected"):
        return None
    return _irregular_base(word) or _regular_base(word)


def _irregular_base(word: str) -> str | None:
    """Return the base of an irregular form, such as "sang", "withdrew" or "firemen", or None."""
    base_of_irregular = base_of_listed_form("irregular")
    if word in base_of_irregular:
        return base_of_irregular[word]
    prefixed = _PREFIXED_VERB.fullmatch(word)
    if prefixed and prefixed[2] in base_of_irregular:
        base = prefixed[1] + base_of_irregular[prefixed[2]]
        return base if _is_tagged_as(base, ("verb",)) else None
    compound = _COMPOUND_PLURAL.fullmatch(word) if word.endswith(_IRREGULAR_PLURALS) else None
    if compound:
        base = compound[1] + base_of_irregular.get(compound[2], "person")
        return base if _is_tagged_as(base, ("noun",)) else None
    return None


def _regular_base(word: str) -> str | None:
    """Return the base of a regular form in -s, -ed, -ing, -er or -est, or else None."""
    if not word.endswith(_ENDINGS) or word.endswith("ss"):
        return None
    match = _STEM_AND_ENDING.fullmatch(word)
    if not match:
        return None
    stem, ending = match.groups()
    main_part = parts_of_speech().get(word, ("",))[0]
    if main_part and main_part not in _CONTENT_PARTS_OF_SPEECH:
        return None
    if ending in ("er", "est") and main_part not in ("adjective", "adverb"):  # "cleaner"
        return None

    bases = list(_possible_singulars(stem) if ending == "s" else spellings_before_a_vowel(stem))
    tagged = [base for base in bases if _is_tagged_as(base, _PARTS_OF_SPEECH_THAT_TAKE[ending])]
    # The base of a clear form needs no fitting tag: SUBTLEX-US has "addicted" as a verb, but
    # "addict" as a noun alone.
    is_clear_form = (ending == "s" and not word.endswith(("is", "us"))) or main_part == "verb"
    candidates = tagged + bases if is_clear_form else tagged
    well_known = [base for base in candidates if base in well_known_words()]
    for base in well_known + tagged:
        if len(base) > 2 or base in TWO_LETTER_WORDS:
            return base
    return None


def _possible_singulars(stem: str) -> Iterator[str]:
    """Yield the words that may be spelled `stem` before -s: "citie" gives itself and "city"."""
    yield stem
    if stem.endswith("ie"):
        yield stem[:-2] + "y"
    if re.search("(?:[sxzo]|[cs]h)e$", stem):
        yield stem[:-1]


def _is_tagged_as(word: str, allowed_parts: tuple[str, ...]) -> bool:
    """Return whether SUBTLEX-US ever has the word as one of these parts of speech."""
    return any(part in allowed_parts for part in parts_of_speech().get(word, ()))
