"""How alike two words look."""

import math
import unicodedata

from rapidfuzz.distance import Levenshtein


def letters_of(word: str) -> str:
    """In lower case, and without accents, spaces or punctuation."""
    decomposed = unicodedata.normalize("NFD", word.casefold())
    # Only the Latin, Greek and Cyrillic accents go: in Devanagari, such marks are the vowels.
    kept = (c for c in decomposed if unicodedata.category(c)[0] in "LM")
    return "".join(c for c in kept if not "\u0300" <= c <= "\u036f")


def spelling_overlap(a: str, b: str) -> float:
    """1 less the edit distance per letter of the longer word (Schepens et al., 2012)."""
    a, b = letters_of(a), letters_of(b)
    return Levenshtein.normalized_similarity(a, b) if a and b else math.nan
