"""Which words are inflected forms, and of what. The rules are model-written.

simplemma would not do for English: it takes "weed" for a form of "wee", and "cola" of "colon".
"""

import re
from collections.abc import Iterator
from functools import cache

from optseg.languages.en.labels import bases_in, labelled
from optseg.languages.en.published import known_words, parts_of_speech
from optseg.languages.en.scraps import TWO_LETTER_WORDS

# For each ending, the parts of speech of the words that take it.
_TAKERS = {
    "s": ("noun", "verb"),
    "ed": ("verb",),
    "ing": ("verb",),
    "er": ("adjective",),
    "est": ("adjective",),
}
_ENDINGS = tuple(_TAKERS)
_ENDING = re.compile(f"(.{{2,}}?)({'|'.join(_ENDINGS)})")
_CONTENT = {"noun", "verb", "adjective", "adverb", "number"}
_SHORT_SYLLABLE = re.compile("(?:qu|[^aeiou]*)[aeiou][^aeiouwxy]")
_PREFIXED = re.compile("(be|for|fore|mis|out|over|re|un|under|up|with)(.{3,})")
_PLURALS = ("men", "children", "wives", "knives", "wolves", "shelves", "people")
_COMPOUND_PLURAL = re.compile(f"(.{{3,}})({'|'.join(_PLURALS)})")


def spellings(stem: str) -> Iterator[str]:
    """The words that may become `stem` before a vowel, the likeliest first."""
    if stem.endswith("i"):
        yield stem[:-1] + "y"
    if not _SHORT_SYLLABLE.fullmatch(stem):  # "hoping" is no form of "hop"
        yield stem
    yield stem + "e"
    if stem[-1] == stem[-2] or stem.endswith("ick"):
        yield stem[:-1]


@cache
def base_of(word: str) -> str | None:
    """The word that this lower-case word is an inflected form of, if any."""
    if word in labelled("uninflected"):
        return None
    return _irregular_base(word) or _regular_base(word)


def _irregular_base(word: str) -> str | None:
    irregular = bases_in("irregular")
    if word in irregular:
        return irregular[word]
    if (found := _PREFIXED.fullmatch(word)) and found[2] in irregular:  # "withdrew"
        return base if _can_be(base := found[1] + irregular[found[2]], ("verb",)) else None
    if word.endswith(_PLURALS) and (found := _COMPOUND_PLURAL.fullmatch(word)):  # "firemen"
        base = found[1] + irregular.get(found[2], "person")
        return base if _can_be(base, ("noun",)) else None
    return None


def _regular_base(word: str) -> str | None:
    if not word.endswith(_ENDINGS) or word.endswith("ss") or not (found := _ENDING.fullmatch(word)):
        return None
    stem, ending = found.groups()
    main = parts_of_speech().get(word, ("",))[0]
    if main and main not in _CONTENT:
        return None
    if ending in ("er", "est") and main not in ("adjective", "adverb"):  # "cleaner"
        return None
    bases = list(_singulars(stem) if ending == "s" else spellings(stem))
    tagged = [base for base in bases if _can_be(base, _TAKERS[ending])]
    # SUBTLEX-US has "addicted" as a verb, but "addict" as a noun alone.
    is_sure = (ending == "s" and not word.endswith(("is", "us"))) or main == "verb"
    known = [base for base in (tagged + bases if is_sure else tagged) if base in known_words()]
    return next((b for b in known + tagged if len(b) > 2 or b in TWO_LETTER_WORDS), None)


def _singulars(stem: str) -> Iterator[str]:
    yield stem
    if stem.endswith("ie"):
        yield stem[:-2] + "y"
    if re.search("(?:[sxzo]|[cs]h)e$", stem):
        yield stem[:-1]


def _can_be(word: str, parts: tuple[str, ...]) -> bool:
    return any(part in parts for part in parts_of_speech().get(word, ()))
