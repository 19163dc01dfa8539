"""A letter with its combining marks is one letter, even where Unicode has no one character for it.

Yoruba's ẹ́, Lithuanian's ą̃ and Russian's stressed vowels are each two characters.
"""

import unicodedata
from functools import cache
from itertools import count

import regex

WORD = regex.compile(r"(?:\p{L}\p{M}*)+")
_LETTER = regex.compile(r"\P{M}\p{M}*|\p{M}+")
_PRIVATE_USE = count(0xF0000)
_STANDS_FOR: dict[int, str] = {}


def composed(text: str) -> str:
    """One spelling for the same letter. Changing case can undo it."""
    return unicodedata.normalize("NFC", text)


def letters_of(word: str) -> list[str]:
    return list(word) if word.isascii() else _LETTER.findall(composed(word))


def packed(word: str) -> str:
    """One character a letter, for whatever counts or compares characters.

    Which character stands for a letter differs between runs, so never show or sort the result.
    """
    if word.isascii() or (word.isalpha() and unicodedata.is_normalized("NFC", word)):
        return word
    return "".join(map(_one_character, letters_of(word)))


def unpacked(form: str) -> str:
    return form.translate(_STANDS_FOR) if _STANDS_FOR else form


def length(word: str) -> int:
    return len(packed(word))


@cache
def _one_character(letter: str) -> str:
    if len(letter) == 1:
        return letter
    _STANDS_FOR[point := next(_PRIVATE_USE)] = letter
    return chr(point)


def grams(form: str, n: int) -> list[str]:
    """Its runs of `n` letters. The start and the end count as letters."""
    padded = f"^{form}$"
    return [padded[i : i + n] for i in range(len(padded) - n + 1)]


def less_a_letter(form: str) -> set[str]:
    return {form[:at] + form[at + 1 :] for at in range(len(form))}
