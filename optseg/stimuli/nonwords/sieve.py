"""What a nonword must not look like."""

import unicodedata
from collections.abc import Iterator, Sequence
from functools import cached_property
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


def _bare(word: str) -> str:
    """Without accents, since "cancion" is only "canción" misspelt."""
    if word.isascii():
        return word.replace("'", "").replace("-", "")
    plain = unicodedata.normalize("NFD", word.casefold())
    return regex.sub(r"[\p{M}'’-]", "", plain).replace("œ", "oe")


def _hashed_words(language: Language) -> Arrays:
    """A million words take seconds to read, and their hashes next to no time. About one other
    spelling in 4,000 has a word's hash, and is lost as a candidate."""

    def compute() -> Arrays:
        strays = language.strays()
        return {
            name: np.unique(np.fromiter(map(_hash, map(_bare, words)), np.uint32))
            for name, words in [("words", language.real_words() - strays), ("strays", strays)]
        }

    return stored("known-spellings", language, compute)


def _hash(word: str) -> int:
    return crc32(word.encode())


def _holds(hashes: np.ndarray, number: int) -> bool:
    at = hashes.searchsorted(np.uint32(number))  # a plain int would have all of them converted
    return bool(at < len(hashes) and hashes[at] == number)


def _bases(word: str, language: Language) -> Iterator[str]:
    """The words that this one could be a regular form of."""
    for ending in language.endings:
        stem = word.removesuffix(ending)
        if stem == word or len(stem) < 3:
            continue
        yield stem
        if stem[-1] == stem[-2]:
            yield stem[:-1]
        yield from language.respelled(stem, ending)


class Sieve:
    """Takes packed spellings. The first of `languages` is the nonwords' own."""

    def __init__(self, languages: Sequence[Language], presented: Sequence[str]) -> None:
        own = languages[0]
        self._words = {
            *map(_bare, map(unpacked, presented)),
            *map(_bare, own.lexicon if isinstance(own, Own) else ()),
        }
        for listed in (names.us_census(), names.faker_dutch()):
            self._words.update(listed["name"].str.lower())
        packs = [language.like if isinstance(language, Own) else language for language in languages]
        hashed = [_hashed_words(language) for language in packs if language]
        self._strays = hashed[0].pop("strays") if packs[0] is own else np.array([], np.uint32)
        self._hashes = [array for arrays in hashed for array in arrays.values()]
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
        return "offensive" if self.is_offensive(form) else None

    def _is_inflected(self, form: str) -> bool:
        for language, bases in zip(self._languages, self._lexicons, strict=True):
            rests = [form[len(p) :] for p in language.prefixes if form.startswith(p)]
            forms = [rest for rest in rests if len(rest) > 3] + list(_bases(form, language))
            if language.has_circumfixes:
                forms += [base for rest in rests for base in _bases(rest, language)]
            if not bases.isdisjoint(forms):
                return True
        return False
