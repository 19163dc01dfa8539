"""How alike targets and primes look, accents apart. Each matrix is targets x primes."""

import unicodedata
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
from rapidfuzz.distance import Hamming, Levenshtein, Postfix, Prefix
from rapidfuzz.process import cdist

from optseg.stimuli.letters import unpack_letters


@cache
def base_letter(letter: str) -> str:
    """Return a packed letter without its accents, since a masked "á" primes "a"."""
    parts = unicodedata.normalize("NFD", unpack_letters(letter))
    are_marks = all(unicodedata.category(character).startswith("M") for character in parts[1:])
    return parts[0] if are_marks else letter


def without_accents(form: str) -> str:
    """Return a packed form with each letter's base letter in its place."""
    return form if form.isascii() else "".join(map(base_letter, form))


def _score_pairs(targets: Sequence[str], primes: Sequence[str], scorer: Callable) -> np.ndarray:
    """Return a rapidfuzz scorer's value for each target and each prime, without their accents."""
    rows = list(map(without_accents, targets))
    columns = list(map(without_accents, primes))
    return cdist(rows, columns, scorer=scorer)


def count_letters_in_place(targets: Sequence[str], primes: Sequence[str]) -> np.ndarray:
    """Return for each target and each prime how many letters they have in the same position."""
    return _score_pairs(targets, primes, Hamming.similarity)


def edit_similarity(targets: Sequence[str], primes: Sequence[str]) -> np.ndarray:
    """Return for each target and each prime 1 less their edit distance per letter, from 0 to 1."""
    return _score_pairs(targets, primes, Levenshtein.normalized_similarity)


def look_alike(targets: Sequence[str], primes: Sequence[str]) -> np.ndarray:
    """Return for each target and each prime whether the two look alike.

    They do if they share their first letter or their last two, or if their edit distance is at
    most half the length of the longer one.
    """
    shared_start = _score_pairs(targets, primes, Prefix.similarity)
    shared_end = _score_pairs(targets, primes, Postfix.similarity)
    return (shared_start >= 1) | (shared_end >= 2) | (edit_similarity(targets, primes) >= 0.5)


def either_contains_other(targets: Sequence[str], primes: Sequence[str]) -> np.ndarray:
    """Return for each target and each prime whether one of the two is a part of the other."""
    rows = np.array(list(map(without_accents, targets)), str)[:, None]
    columns = np.array(list(map(without_accents, primes)), str)
    return (np.char.find(rows, columns) >= 0) | (np.char.find(columns, rows) >= 0)


def share_a_part(target: str, prime: str) -> bool:
    """Return whether one word holds the other, is nearly the same, or has its first four letters.

    "ball" and "football" share a part, and so do "history" and "historian".
    """
    target = without_accents(target)
    prime = without_accents(prime)
    return (
        target in prime
        or prime in target
        or Levenshtein.normalized_similarity(target, prime) > 0.7
        or Prefix.similarity(target, prime) >= 4
    )
