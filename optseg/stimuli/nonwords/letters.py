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


def composed(text: str) -> str:
    """One spelling for the same letter. Changing case can undo it."""
    return unicodedata.normalize("NFC", text)


def letters_of(word: str) -> list[str]:
    return list(word) if word.isascii() else _LETTER.findall(composed(word))


def packed(word: str) -> str:
    """One character a letter, for whatever counts or compares characters.

    Which character stands for a letter differs between runs, so never show or sort the result.
    """
    return word if word.isascii() else "".join(map(_one_character, letters_of(word)))


def length(word: str) -> int:
    return len(packed(word))


@cache
def _one_character(letter: str) -> str:
    return letter if len(letter) == 1 else chr(next(_PRIVATE_USE))
