"""What a nonword must not look like: a word, a name, a form or slip of a word, or an insult."""

import unicodedata
from collections.abc import Collection, Iterator, Sequence
from functools import cache, cached_property, lru_cache
from itertools import filterfalse
from zlib import crc32

import numpy as np
import regex

from optseg.files.cache import Arrays
from optseg.languages import names
from optseg.languages.language import Language
from optseg.languages.offensive import ALWAYS_SCREENED_LANGUAGES, read_offensive_words
from optseg.languages.user_lexicon import UserLexiconLanguage
from optseg.stimuli.letters import unpack_letters
from optseg.stimuli.nonwords.screens.familiar_words import built_in_language, familiar_words
from optseg.stimuli.nonwords.screens.language_cache import load_or_compute

_ACCENT_OR_JOINER = regex.compile(r"[\p{M}'’-]")


class SpellingScreen:
    """The tests of a nonword's spelling. Every method takes a packed form in lower case."""

    def __init__(
        self,
        languages: Sequence[Language],
        presented_forms: Sequence[str],
        allow_added_letter: bool = False,
    ) -> None:
        """Screen for the first of `languages`, and avoid the words of the rest too.

        `presented_forms` are the experiment's words, which count as real whatever they are.
        `allow_added_letter` lets through a common word with a letter added or missing.
        """
        self._language = languages[0]
        self._languages = languages
        self._presented_forms = presented_forms
        self._allow_added_letter = allow_added_letter
        is_user_lexicon = isinstance(self._language, UserLexiconLanguage)
        self._unhashed_words = {
            *map(_without_accents, map(unpack_letters, presented_forms)),
            *map(_without_accents, self._language.lexicon if is_user_lexicon else ()),
            *_first_names(),
        }
        # Only the nonwords' own built-in language has web spellings that may be a last resort.
        # Those of any other language count as words.
        self._web_spelling_hashes = np.array([], np.uint32)
        self._word_hashes = []
        for position, language in enumerate(map(built_in_language, languages)):
            if not language:
                continue
            hashes = _hashed_spellings(language)
            self._word_hashes.append(hashes["words"])
            if position == 0 and not is_user_lexicon:
                self._web_spelling_hashes = hashes["strays"]
            # The user may have named the nonwords' own language among those to avoid.
            elif hashes["strays"] is not self._web_spelling_hashes:
                self._word_hashes.append(hashes["strays"])
        self._offensive_lists = {*map(read_offensive_words, ALWAYS_SCREENED_LANGUAGES)}
        self._offensive_lists.update(language.offensive for language in languages)

    def is_word(self, form: str) -> bool:
        """Return whether the form is a word or a name in any of the languages, accents apart."""
        word = _without_accents(unpack_letters(form))
        if word in self._unhashed_words:
            return True
        word_hash = crc32(word.encode())
        return any(_has_hash(hashes, word_hash) for hashes in self._word_hashes)

    def is_web_spelling(self, form: str) -> bool:
        """Return whether the form is in no dictionary, but occurs on the web now and then."""
        return _has_hash(self._web_spelling_hashes, crc32(form.encode()))

    def is_last_resort(self, form: str) -> bool:
        """Return whether a form that passes should be used only if a cell cannot do without it.

        That is so for a spelling from the web, and for a less common word with a letter added.
        """
        familiar = familiar_words(self._language)
        is_extended = not self._allow_added_letter and familiar.extends_common_word(form)
        return is_extended or self.is_web_spelling(form)

    def is_offensive(self, form: str) -> bool:
        """Return whether a reader may see an offensive word in the form."""
        return any(
            word_list.is_visible_in(unpack_letters(form)) for word_list in self._offensive_lists
        )

    def rejection_reason(self, form: str) -> str | None:
        """Return why the form cannot be a nonword, as "real words misspelt", or None if it can."""
        if self.is_word(form):
            return "real words or names"
        familiar = familiar_words(self._language)
        if familiar.is_derived(form, self._lexicons[0]) or self._is_inflected_word(form):
            return "forms of real words"
        if familiar.is_compound(form):
            return "compounds of real words"
        if form in familiar.fragments:
            return "pieces of real words"
        if familiar.is_misspelt(form):
            return "real words misspelt"
        if not self._allow_added_letter and form in familiar.shortened_words:
            return "common words with a letter missing"
        if not self._allow_added_letter and familiar.extends_everyday_word(form):
            return "common words with a letter added"
        return "offensive" if self.is_offensive(form) else None

    @cached_property
    def _lexicons(self) -> list[set[str]]:
        """Return each language's lexicon. The first has the presented words too."""
        first = familiar_words(self._language).words.union(self._presented_forms)
        return [first, *(set(language.lexicon) for language in self._languages[1:])]

    def _is_inflected_word(self, form: str) -> bool:
        """Return whether the form is a word of any of the languages with a regular affix added."""
        for language, lexicon in zip(self._languages, self._lexicons, strict=True):
            unprefixed = list(map(form.removeprefix, filter(form.startswith, language.prefixes)))
            bases = [rest for rest in unprefixed if len(rest) > 3]
            bases += _possible_bases(form, language)
            if language.has_circumfixes:
                bases += [base for rest in unprefixed for base in _possible_bases(rest, language)]
            if not lexicon.isdisjoint(bases):
                return True
        return False


def _possible_bases(form: str, language: Language) -> Iterator[str]:
    """Yield each spelling from which one of the language's regular endings would make the form."""
    for ending in filter(form.endswith, language.endings):
        stem = form.removesuffix(ending)
        if len(stem) < 3:
            continue
        yield stem
        if stem[-1] == stem[-2]:
            yield stem[:-1]
        yield from language.possible_bases(stem, ending)


def _without_accents(text: str) -> str:
    """Return a text without accents, hyphens and apostrophes: "cancion" is "canción" misspelt."""
    if text.isascii():
        return text.replace("'", "").replace("-", "")
    decomposed = unicodedata.normalize("NFD", text.casefold())
    return _ACCENT_OR_JOINER.sub("", decomposed).replace("œ", "oe")


@cache
def _first_names() -> frozenset[str]:
    """Return American and Dutch first names, in lower case."""
    return frozenset(
        [
            *names.us_first_names()["name"].str.lower(),
            *names.dutch_first_names()["name"].str.lower(),
        ]
    )


@lru_cache(4)
def _hashed_spellings(language: Language) -> Arrays:
    """Return the sorted hashes of a built-in language's "words", and of its web-only "strays".

    A million words take seconds to read, and their hashes next to no time. About one other
    spelling in 4,000 has a word's hash, and is lost as a candidate.
    """

    def compute_hashes() -> Arrays:
        web_spellings = language.web_only_spellings()
        words = list(filterfalse(web_spellings.__contains__, language.known_spellings()))
        return {"words": _sorted_hashes(words), "strays": _sorted_hashes(web_spellings)}

    return load_or_compute("known-spellings", language, compute_hashes)


def _sorted_hashes(words: Collection[str]) -> np.ndarray:
    """Return the distinct CRC-32 hashes of the words without their accents, in ascending order."""
    # A whole text loses its accents far sooner than its words do, and most need no Unicode.
    texts = "\n".join(filter(str.isascii, words)), "\n".join(filterfalse(str.isascii, words))
    lines = [line for text in texts for line in _without_accents(text).encode().splitlines()]
    hashes = np.sort(np.fromiter(map(crc32, lines), np.uint32))
    return hashes[np.diff(hashes, prepend=-1) > 0]


def _has_hash(sorted_hashes: np.ndarray, word_hash: int) -> bool:
    """Return whether a sorted array holds this hash."""
    # With a plain int, numpy would convert the whole array.
    position = sorted_hashes.searchsorted(np.uint32(word_hash))
    return bool(position < len(sorted_hashes) and sorted_hashes[position] == word_hash)
