"""Offensive words.

Nonwords of every language are screened against the English and the Dutch ones. The lists are
therefore in `offensive_lists/`, where they can be read without loading any pack.
"""

import json
import re
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import tomli
from rapidfuzz.distance import OSA
from rapidfuzz.process import extractOne

from optseg.files.resources import BUNDLED_DATA

ALWAYS_SCREENED_LANGUAGES = ("en", "nl")


@dataclass(frozen=True)
class OffensiveWords:
    """A language's offensive words. Use it as `word in offensive`.

    Each list is one text, with spaces between its entries.
    """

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
    def _offensive_forms(self) -> frozenset[str]:
        """Return the listed and the published words in all their forms, less the innocent ones."""
        published = []
        if self.published:
            published = json.loads((BUNDLED_DATA / self.published).read_bytes())
        forms = _with_endings([*published, *self.words.split()], self.endings.split())
        return forms - set(self.innocent.split())

    @cached_property
    def _slang_forms(self) -> frozenset[str]:
        """Return the slang words in all their forms."""
        return _with_endings(self.slang.split(), f"{self.endings} {self.slang_endings}".split())

    @cached_property
    def _root_pattern(self) -> re.Pattern[str]:
        """Return a pattern that finds any of the offensive roots within a word."""
        return _pattern_for_any(self.roots.split())

    @cached_property
    def _rude_part_pattern(self) -> re.Pattern[str]:
        """Return a pattern for offensive forms of 4 to 6 letters anywhere, or of 3 at the start."""
        forms = sorted(form for form in self._offensive_forms if form.isalpha())
        innocent_starts = self.innocent_starts.split()
        anywhere = [form for form in forms if 4 <= len(form) <= 6]
        starts = [f"^{form}" for form in forms if len(form) == 3 and form not in innocent_starts]
        return _pattern_for_any(anywhere + starts)

    @cached_property
    def _slur_forms(self) -> list[str]:
        """Return each slur with and without -s."""
        return [slur + ending for slur in self.slurs.split() for ending in ("", "s")]

    def __contains__(self, word: str) -> bool:
        """Return whether a word, in any case, is an offensive form or has an offensive root."""
        word = word.lower()
        return word in self._offensive_forms or self._root_pattern.search(word) is not None

    def is_visible_in(self, word: str) -> bool:
        """Return whether a made-up word is offensive or slang, has a rude part, or is near a slur.

        This is stricter than `in`, because a reader sees any rude part of a made-up word.
        """
        if word in self or word in self._slang_forms or self._rude_part_pattern.search(word):
            return True
        return self._is_near_a_slur(word)

    def _is_near_a_slur(self, word: str) -> bool:
        """Return whether one changed, added, dropped or swapped letter would make a word a slur."""
        return extractOne(word, self._slur_forms, scorer=OSA.distance, score_cutoff=1) is not None


def _with_endings(words: list[str], endings: list[str]) -> frozenset[str]:
    """Return the words as they are, with -s, and with each ending.

    Before an ending, a word may also double its last letter, lose an e, or change y to i.
    """
    forms = set()
    for word in words:
        stems = {word, word + word[-1], word.removesuffix("e"), re.sub("y$", "i", word)}
        forms |= {word, word + "s", *(stem + ending for stem in stems for ending in endings)}
    return frozenset(forms)


def _pattern_for_any(patterns: list[str]) -> re.Pattern[str]:
    """Return one pattern that matches any of these, and that never matches if there are none."""
    return re.compile("|".join(patterns) or "(?!)")  # An empty pattern would match every word.


def offensive_list_path(code: str) -> Path:
    """Return the path of the file that lists a language's offensive words."""
    return Path(__file__).parent / "offensive_lists" / f"{code}.toml"


@cache
def read_offensive_words(code: str) -> OffensiveWords:
    """Read the offensive words of the language with this code, which must have a list of them."""
    return OffensiveWords(**tomli.loads(offensive_list_path(code).read_text("utf-8")))
