"""How alike two words look."""

import math
import unicodedata

from rapidfuzz.distance import Levenshtein


def letters_of(word: str) -> str:
    """Return a word's letters in lower case, without accents, digits, spaces or punctuation."""
    decomposed = unicodedata.normalize("NFD", word.casefold())
    letters_and_marks = (c for c in decomposed if unicodedata.category(c)[0] in "LM")
    # Only the Latin, Greek and Cyrillic accents go: in Devanagari, such marks are the vowels.
    return "".join(c for c in letters_and_marks if not "\u0300" <= c <= "\u036f")


def spelling_overlap(a: str, b: str) -> float:
    """Return 1 minus the words' edit distance per letter of the longer (Schepens et al., 2012).

    Case and accents do not count. It is NaN if either word has no letters.
    """
    a, b = letters_of(a), letters_of(b)
    return Levenshtein.normalized_similarity(a, b) if a and b else math.nan
