"""Spellings with one character for each letter.

A letter with its combining marks is one letter, even where Unicode has no one character for it.
Yoruba's ẹ́, Lithuanian's ą̃ and Russian's stressed vowels are each two characters. A "packed"
spelling has a private character for each such letter, so that it can be counted and sliced. A
"form" is a packed spelling in lower case.
"""

import unicodedata
from collections.abc import Sequence
from functools import cache
from itertools import count

import regex

from optseg.languages.language import Language

WORD_PATTERN = regex.compile(r"(?:\p{L}\p{M}*)+")
_LETTER_PATTERN = regex.compile(r"\P{M}\p{M}*|\p{M}+")
_PRIVATE_CODE_POINTS = count(0xF0000)
_LETTER_OF_CODE_POINT: dict[int, str] = {}


def compose_characters(text: str) -> str:
    """Return the text in Unicode's composed form, NFC. Changing its case can undo that."""
    return unicodedata.normalize("NFC", text)


def pack_letters(word: str) -> str:
    """Return the word with one character for each letter, for whatever counts or compares them.

    Which character stands for a letter differs between runs, so never show or sort the result.
    """
    if word.isascii() or (word.isalpha() and unicodedata.is_normalized("NFC", word)):
        return word
    return "".join(map(_character_for, _LETTER_PATTERN.findall(compose_characters(word))))


def unpack_letters(form: str) -> str:
    """Return the ordinary text of a spelling that `pack_letters` has packed."""
    return form.translate(_LETTER_OF_CODE_POINT) if _LETTER_OF_CODE_POINT else form


def packed_lower_case(text: str, language: Language) -> str:
    """Return the text in the language's lower case, packed to one character a letter."""
    return pack_letters(language.lower(text))


def written_words(forms: Sequence[str], language: Language) -> list[str]:
    """Return packed forms as ordinary text, with a capital where the language gives one."""
    return language.restore_capitals(map(unpack_letters, forms))


@cache
def _character_for(letter: str) -> str:
    """Return the letter if it is one character, and else assign it a private character."""
    if len(letter) == 1:
        return letter
    code_point = next(_PRIVATE_CODE_POINTS)
    _LETTER_OF_CODE_POINT[code_point] = letter
    return chr(code_point)


def ngrams(form: str, n: int) -> list[str]:
    """Return the form's runs of `n` letters, where ^ for its start and $ for its end count too."""
    padded = f"^{form}$"
    return [padded[i : i + n] for i in range(len(padded) - n + 1)]


def one_letter_deletions(form: str) -> set[str]:
    """Return each spelling that is the form without one of its letters."""
    return {form[:i] + form[i + 1 :] for i in range(len(form))}
