"""How alike targets and primes look. Each table is targets x primes."""

import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from rapidfuzz.distance import Hamming, Levenshtein, Postfix, Prefix
from rapidfuzz.process import cdist

from optseg.stimuli.nonwords.letters import unpacked


@cache
def base_letter(letter: str) -> str:
    """Without its accents, since a masked "á" primes "a"."""
    parts = unicodedata.normalize("NFD", unpacked(letter))
    return parts[0] if all(unicodedata.category(mark)[0] == "M" for mark in parts[1:]) else letter


def plain(form: str) -> str:
    return form if form.isascii() else "".join(map(base_letter, form))


def _table(targets: Sequence[str], primes: Sequence[str], scorer: Any) -> np.ndarray:
    return cdist(list(map(plain, targets)), list(map(plain, primes)), scorer=scorer)


def same_places(targets: Sequence[str], primes: Sequence[str]) -> np.ndarray:
    """How many letters are the same, and in the same place."""
    return _table(targets, primes, Hamming.similarity)


def likeness(targets: Sequence[str], primes: Sequence[str]) -> np.ndarray:
    """From 0 to 1, by edit distance."""
    return _table(targets, primes, Levenshtein.normalized_similarity)


def look_alike(targets: Sequence[str], primes: Sequence[str]) -> np.ndarray:
    """The same first letter, the same last two, or half of the letters in common."""
    starts, ends = (_table(targets, primes, own.similarity) for own in (Prefix, Postfix))
    return (starts >= 1) | (ends >= 2) | (likeness(targets, primes) >= 0.5)


def contain_each_other(targets: Sequence[str], primes: Sequence[str]) -> np.ndarray:
    """Return whether either is a part of the other."""
    rows, columns = (np.array(list(map(plain, some)), str) for some in (targets, primes))
    return (np.char.find(rows[:, None], columns) >= 0) | (np.char.find(columns, rows[:, None]) >= 0)


def share_a_part(target: str, prime: str) -> bool:
    """As "ball" and "football" do, or "history" and "historian"."""
    a, b = plain(target), plain(prime)
    is_near = Levenshtein.normalized_similarity(a, b) > 0.7
    return a in b or b in a or is_near or Prefix.similarity(a, b) >= 4
