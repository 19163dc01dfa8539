"""Offensive words.

Nonwords of every language are screened against the English and the Dutch ones. Those two lists are
therefore files beside this one, which can be read without loading either pack.
"""

import json
import re
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import tomli
from rapidfuzz.distance import OSA
from rapidfuzz.process import extractOne

from optseg.files.resources import BUNDLED

SCREENED_EVERYWHERE = ("en", "nl")


@dataclass(frozen=True)
class Offensive:
    """Use it as `word in offensive`. Each list is one text, with spaces between its entries."""

    words: str = ""
    published: str | None = None  # a bundled JSON file with more words
    endings: str = ""  # that the words can take, besides -s
    roots: str = ""  # patterns that spoil any word that holds them
    innocent: str = ""  # words that only look like forms of the offensive ones
    innocent_starts: str = ""  # words of three letters that a nonword may start with
    slang: str = ""  # that only nonwords must avoid, since a real word has other senses
    slang_endings: str = ""
    slurs: str = ""  # so severe that a nonword must not even be one typing error from them

    @cached_property
    def _forms(self) -> frozenset[str]:
        listed = json.loads((BUNDLED / self.published).read_bytes()) if self.published else []
        forms = _with_endings([*listed, *self.words.split()], self.endings.split())
        return forms - set(self.innocent.split())

    @cached_property
    def _slang(self) -> frozenset[str]:
        return _with_endings(self.slang.split(), f"{self.endings} {self.slang_endings}".split())

    @cached_property
    def _roots(self) -> re.Pattern[str]:
        return _any_of(self.roots.split())

    @cached_property
    def _parts(self) -> re.Pattern[str]:
        rude = sorted(word for word in self._forms if word.isalpha() and len(word) <= 6)
        starts = [f"^{w}" for w in rude if len(w) == 3 and w not in self.innocent_starts.split()]
        return _any_of([word for word in rude if len(word) > 3] + starts)

    def __contains__(self, word: str) -> bool:
        word = word.lower()
        return word in self._forms or self._roots.search(word) is not None

    def shows_in(self, word: str) -> bool:
        """Stricter, for made-up words, in which a reader sees any rude part."""
        if word in self or word in self._slang or self._parts.search(word):
            return True
        return self._is_near_a_slur(word)

    @cached_property
    def _slurs(self) -> list[str]:
        return [slur + ending for slur in self.slurs.split() for ending in ("", "s")]

    def _is_near_a_slur(self, word: str) -> bool:
        """Return whether one changed, added, dropped or swapped letter would make it a slur."""
        return extractOne(word, self._slurs, scorer=OSA.distance, score_cutoff=1) is not None


def _with_endings(words: list[str], endings: list[str]) -> frozenset[str]:
    forms = set()
    for word in words:
        stems = {word, word + word[-1], word.removesuffix("e"), re.sub("y$", "i", word)}
        forms |= {word, word + "s", *(stem + ending for stem in stems for ending in endings)}
    return frozenset(forms)


def _any_of(patterns: list[str]) -> re.Pattern[str]:
    return re.compile("|".join(patterns) or "(?!)")  # an empty pattern would match every word


@cache
def offensive_in(code: str) -> Offensive:
    text = Path(__file__).with_name(f"offensive_{code}.toml").read_text("utf-8")
    return Offensive(**tomli.loads(text))
