"""What a nonword must not look like."""

import unicodedata
from collections.abc import Collection, Iterator, Sequence
from functools import cache, cached_property, lru_cache
from itertools import filterfalse
from zlib import crc32

import numpy as np
import regex

from optseg.files.resources import Arrays
from optseg.languages import names
from optseg.languages.language import Language
from optseg.languages.offensive import SCREENED_EVERYWHERE, offensive_in
from optseg.languages.own import Own
from optseg.stimuli.nonwords.familiar import familiar_in
from optseg.stimuli.nonwords.letters import unpacked
from optseg.stimuli.nonwords.stored import stored

_MARK = regex.compile(r"[\p{M}'’-]")


def _bare(word: str) -> str:
    """Without accents, since "cancion" is only "canción" misspelt."""
    if word.isascii():
        return word.replace("'", "").replace("-", "")
    plain = unicodedata.normalize("NFD", word.casefold())
    return _MARK.sub("", plain).replace("œ", "oe")


@lru_cache(4)
def _hashed_words(language: Language) -> Arrays:
    """A million words take seconds to read, and their hashes next to no time. About one other
    spelling in 4,000 has a word's hash, and is lost as a candidate."""

    def compute() -> Arrays:
        strays = language.strays()
        words = list(filterfalse(strays.__contains__, language.known_spellings()))
        return {"words": _hashes(words), "strays": _hashes(strays)}

    return stored("known-spellings", language, compute)


def _hashes(words: Collection[str]) -> np.ndarray:
    """Whole texts are made bare far sooner than their words, and most need no Unicode."""
    texts = ("\n".join(some(str.isascii, words)) for some in (filter, filterfalse))
    lines = [line for text in texts for line in _bare(text).encode().splitlines()]
    hashes = np.sort(np.fromiter(map(crc32, lines), np.uint32))
    return hashes[np.diff(hashes, prepend=-1) > 0]


@cache
def _first_names() -> frozenset[str]:
    return frozenset(
        [*names.us_census()["name"].str.lower(), *names.faker_dutch()["name"].str.lower()]
    )


def _hash(word: str) -> int:
    return crc32(word.encode())


def _holds(hashes: np.ndarray, number: int) -> bool:
    at = hashes.searchsorted(np.uint32(number))  # a plain int would have all of them converted
    return bool(at < len(hashes) and hashes[at] == number)


def _bases(word: str, language: Language) -> Iterator[str]:
    """The words that this one could be a regular form of."""
    for ending in filter(word.endswith, language.endings):
        if len(stem := word.removesuffix(ending)) < 3:
            continue
        yield stem
        if stem[-1] == stem[-2]:
            yield stem[:-1]
        yield from language.respelled(stem, ending)


class Sieve:
    """Takes packed spellings. The first of `languages` is the nonwords' own."""

    def __init__(
        self,
        languages: Sequence[Language],
        presented: Sequence[str],
        allow_added_letter: bool = False,
    ) -> None:
        own, self._allow_added_letter = languages[0], allow_added_letter
        self._words = {
            *map(_bare, map(unpacked, presented)),
            *map(_bare, own.lexicon if isinstance(own, Own) else ()),
            *_first_names(),
        }
        packs = [language.like if isinstance(language, Own) else language for language in languages]
        hashed = [_hashed_words(language) for language in packs if language]
        self._strays = hashed[0]["strays"] if packs[0] is own else np.array([], np.uint32)
        self._hashes = [x for arrays in hashed for x in arrays.values() if x is not self._strays]
        self._languages, self._presented = languages, presented
        self._offensive = {*map(offensive_in, SCREENED_EVERYWHERE)}
        self._offensive.update(language.offensive for language in languages)

    @cached_property
    def _lexicons(self) -> list[set[str]]:
        own, *others = self._languages
        return [familiar_in(own).words.union(self._presented), *(set(x.lexicon) for x in others)]

    def is_word(self, form: str) -> bool:
        word = _bare(unpacked(form))
        number = _hash(word)
        return word in self._words or any(_holds(own, number) for own in self._hashes)

    def is_stray(self, form: str) -> bool:
        """Whether it is no word, but occurs on the web now and then."""
        return _holds(self._strays, _hash(form))

    def is_last_resort(self, form: str) -> bool:
        """Return whether it passes, but should be used only where a cell cannot do without it."""
        familiar = familiar_in(self._languages[0])
        is_extended = not self._allow_added_letter and familiar.extends_common_word(form)
        return is_extended or self.is_stray(form)

    def is_offensive(self, form: str) -> bool:
        return any(listed.shows_in(unpacked(form)) for listed in self._offensive)

    def fault(self, form: str) -> str | None:
        if self.is_word(form):
            return "real words or names"
        familiar = familiar_in(self._languages[0])
        if familiar.is_derived(form, self._lexicons[0]) or self._is_inflected(form):
            return "forms of real words"
        if familiar.is_compound(form):
            return "compounds of real words"
        if form in familiar.pieces:
            return "pieces of real words"
        if familiar.is_misspelt(form):
            return "real words misspelt"
        if not self._allow_added_letter and form in familiar.shortened:
            return "common words with a letter missing"
        if not self._allow_added_letter and familiar.extends_everyday_word(form):
            return "common words with a letter added"
        return "offensive" if self.is_offensive(form) else None

    def _is_inflected(self, form: str) -> bool:
        for language, bases in zip(self._languages, self._lexicons, strict=True):
            rests = list(map(form.removeprefix, filter(form.startswith, language.prefixes)))
            forms = [rest for rest in rests if len(rest) > 3] + list(_bases(form, language))
            if language.has_circumfixes:
                forms += [base for rest in rests for base in _bases(rest, language)]
            if not bases.isdisjoint(forms):
                return True
        return False
