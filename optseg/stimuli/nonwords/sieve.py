"""What a nonword must not look like."""

import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from zlib import crc32

import numpy as np
import regex

from optseg.files.resources import Arrays
from optseg.languages import names
from optseg.languages.language import Language
from optseg.languages.offensive import SCREENED_EVERYWHERE, offensive_in
from optseg.languages.own import Own
from optseg.stimuli.nonwords.letters import less_a_letter, packed, unpacked
from optseg.stimuli.nonwords.stored import stored

COMMON = 15_000  # the most frequent words, which readers see inside other strings
_AFFIX_SHARE = 0.003  # of the common words start or end so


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
        self._common, self._vowels = set(common), set("".join(common[:500])) & set(own.vowels)
        self._clipped = {form for w in common[:5000] if len(w) > 6 for form in less_a_letter(w)}
        # Such as -tion and -flation. A short one must end several words.
        tails = Counter([w[n:] for w in common for n in (1, 2, 3)])
        self._pieces = {tail for tail, n in tails.items() if len(tail) > 5 or n > 5}
        self._pieces.update([w[:-n] for w in common for n in (1, 2) if len(w) - n > 5])
        self._starts = {start for start, n in starts.items() if n >= least}
        self._ends = {end for end, n in ends.items() if n >= least}
        self._inflections = ["", *(end for end, _ in ends.most_common(12) if len(end) < 3)]
        self._stems = {w for w in common if len(w) >= 4}
        self._stems.update(
            w[:-n] for w in common for n in range(1, min(4, len(w) - 4)) if w[-n:] in self._ends
        )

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
        if self._is_derived(form) or self._is_inflected(form):
            return "forms of real words"
        common, size = self._common, len(form)
        if size > 6 and any(form[:i] in common and form[i:] in common for i in range(3, size - 2)):
            return "compounds of real words"
        if form in self._pieces:
            return "pieces of real words"
        if self._is_misspelt(form):
            return "real words misspelt"
        return "offensive" if self.is_offensive(form) else None

    def _is_misspelt(self, form: str) -> bool:
        """Readers take "jugde" for "judge". In short strings, they notice every letter."""
        if (size := len(form)) < 5:
            return False
        meant = [form[:i] + form[i + 1] + form[i] + form[i + 2 :] for i in range(1, size - 1)]
        meant += [form[: i + 1] + form[i:] for i in range(1, size)]  # a doubled letter
        meant += [
            form[:i] + form[i + 1 :] for i in range(size) if size > 6 or form[i] == form[i - 1]
        ]
        if size > 7:  # or another vowel
            places = [i for i in range(size) if form[i] in self._vowels]
            meant += [form[:i] + vowel + form[i + 1 :] for i in places for vowel in self._vowels]
        return form in self._clipped or not self._common.isdisjoint(meant)

    def _is_derived(self, form: str) -> bool:
        for n in range(1, min(6, len(form) - 3)):
            if n > 1 and form[-n:] in self._ends:
                stem = form[:-n]
                if stem in self._stems:
                    return True
                # A long suffix makes a word of a rare stem too, as in German Mutierung.
                if (
                    n > 2
                    and len(stem) > 4
                    and any(stem + e in self._lexicon for e in self._inflections)
                ):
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
