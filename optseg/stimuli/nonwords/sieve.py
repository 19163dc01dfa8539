"""What a nonword must not look like."""

import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from zlib import crc32

import numpy as np
import regex

from optseg.languages import names
from optseg.languages.language import Language
from optseg.languages.offensive import SCREENED_EVERYWHERE, offensive_in
from optseg.languages.own import Own
from optseg.stimuli.nonwords.letters import packed, unpacked
from optseg.stimuli.nonwords.stored import stored

COMMON = 15_000  # the most frequent words, which readers see inside other strings
_AFFIX_SHARE = 0.003  # of the common words start or end so


def _bare(word: str) -> str:
    """Without accents, since "cancion" is only "canción" misspelt."""
    if word.isascii():
        return word.replace("'", "").replace("-", "")
    plain = unicodedata.normalize("NFD", word.casefold())
    return regex.sub(r"[\p{M}'’-]", "", plain).replace("œ", "oe")


def _hashed_words(language: Language) -> np.ndarray:
    """Sorted. A million words take seconds to read, and their hashes next to no time. About one
    other spelling in 4,000 has a word's hash, and is lost as a candidate."""

    def compute() -> dict[str, np.ndarray]:
        found = [crc32(_bare(word).encode()) for word in language.real_words()]
        return {"hashes": np.unique(np.array(found, np.uint32))}

    return stored("real-words", language, compute)["hashes"]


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
        self._hashes = [_hashed_words(language) for language in packs if language]
        self._lexicon = {*map(packed, own.lexicon), *presented}
        self._inflecting = [
            (language, self._lexicon if language is own else set(language.lexicon))
            for language in languages
            if language.endings or language.prefixes
        ]
        self._offensive = {*map(offensive_in, SCREENED_EVERYWHERE)}
        self._offensive.update(language.offensive for language in languages)
        # Affixes are learnt, so that they are known in every language.
        common = [packed(word) for word in own.lexicon[:COMMON]]
        least = max(20, _AFFIX_SHARE * len(common))
        starts = Counter(w[:n] for w in common for n in range(2, min(6, len(w) - 3)))
        ends = Counter(w[-n:] for w in common for n in range(1, min(6, len(w) - 3)))
        self._common = set(common)
        self._clipped = {
            w[:i] + w[i + 1 :] for w in common[:5000] if len(w) > 6 for i in range(len(w))
        }
        self._starts = {start for start, n in starts.items() if n >= least}
        self._ends = {end for end, n in ends.items() if n >= least}
        self._stems = {w for w in common if len(w) >= 4}
        self._stems.update(
            w[:-n] for w in common for n in range(1, min(4, len(w) - 4)) if w[-n:] in self._ends
        )

    def is_word(self, form: str) -> bool:
        word = _bare(unpacked(form))
        number = np.uint32(crc32(word.encode()))
        return word in self._words or any(
            own.take(own.searchsorted(number), mode="clip") == number for own in self._hashes
        )

    def is_offensive(self, form: str) -> bool:
        return any(listed.shows_in(unpacked(form)) for listed in self._offensive)

    def fault(self, form: str) -> str | None:
        if self.is_word(form):
            return "real words or names"
        if self._is_derived(form) or self._is_inflected(form):
            return "forms of real words"
        common, size = self._common, len(form)
        if size > 6 and any(form[:i] in common and form[i:] in common for i in range(3, size - 2)):
            return "compounds of real words"
        # Readers take "jugde" for "judge". In short strings, they do not.
        swaps = (form[:i] + form[i + 1] + form[i] + form[i + 2 :] for i in range(1, size - 1))
        if size > 4 and not common.isdisjoint(swaps):
            return "real words with two letters swapped"
        if form in self._clipped:
            return "real words with a letter missing"
        return "offensive" if self.is_offensive(form) else None

    def _is_derived(self, form: str) -> bool:
        for n in range(1, min(6, len(form) - 3)):
            if n > 1 and form[-n:] in self._ends and form[:-n] in self._stems:
                return True
            if form[:n] in self._starts and len(form) - n > 4 and form[n:] in self._common:
                return True
        return len(form) > 5 and form[-1] in self._ends and form[:-1] in self._stems

    def _is_inflected(self, form: str) -> bool:
        for language, bases in self._inflecting:
            rests = [form[len(p) :] for p in language.prefixes if form.startswith(p)]
            forms = [rest for rest in rests if len(rest) > 3] + list(_bases(form, language))
            if language.has_circumfixes:
                forms += [base for rest in rests for base in _bases(rest, language)]
            if not bases.isdisjoint(forms):
                return True
        return False
