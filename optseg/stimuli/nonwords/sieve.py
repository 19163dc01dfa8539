"""What a nonword must not be."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import regex
from rapidfuzz.distance import OSA
from rapidfuzz.process import cdist

from optseg.languages import names, norms, pack
from optseg.languages.language import Language
from optseg.languages.offensive import SCREENED_EVERYWHERE, Offensive, offensive_in
from optseg.stimuli.nonwords.letters import packed
from optseg.stimuli.nonwords.sounds import sound_keys


def _bare(word: str) -> str:
    if word.isascii():
        return word.lower().replace("'", "").replace("-", "")
    return regex.sub(r"[\p{M}'’-]", "", unicodedata.normalize("NFD", word.lower()))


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


@dataclass
class Sieve:
    """`bases`, `keys` and `presented` are of packed spellings: one character a letter."""

    languages: list[str]  # the nonwords' own comes first
    words: set[str]  # every spelling that any source takes for a word or a name
    bases: dict[str, set[str]]  # the surer words, which can be inflected
    common: set[str]
    keys: set[str]
    presented: list[str]
    offensive: set[Offensive]

    def _fault(self, word: str) -> str | None:
        if word in self.words or (not word.isascii() and _bare(word) in self.words):
            return "real words or names"
        spelled, word = word, packed(word)
        for language in map(pack, self.languages):
            bases = self.bases[language.code]
            rests = [word[len(p) :] for p in language.prefixes if word.startswith(p)]
            forms = [rest for rest in rests if len(rest) > 3] + list(_bases(word, language))
            if language.has_circumfixes:
                forms += [base for rest in rests for base in _bases(rest, language)]
            if not bases.isdisjoint(forms):
                return "forms of real words"
        splits = range(3, len(word) - 2)
        if len(word) > 6 and any(
            word[:i] in self.common and word[i:] in self.common for i in splits
        ):
            return "compounds of real words"
        if any(listed.shows_in(spelled) for listed in self.offensive):
            return "offensive"
        return None

    def sift(self, candidates: Iterable[str], most: int, faults: Counter[str]) -> list[str]:
        """The first `most` that pass, or fewer. `faults` counts why others did not."""
        passed = []
        for word in candidates:
            if fault := self._fault(word):
                faults[fault] += 1
                continue
            passed.append(word)
            if len(passed) >= 2 * most:
                break
        forms = [packed(word) for word in passed]
        keys = sound_keys(forms, self.languages[0])
        edits = cdist(forms, self.presented, scorer=OSA.distance, score_cutoff=2)
        kept = []
        for word, key, distances in zip(passed, keys, edits, strict=True):
            if key in self.keys:
                faults["sounded like real words"] += 1
            elif (distances < 2).any():
                faults["one edit from a word that is presented"] += 1
            else:
                kept.append(word)
        return kept[:most]


def sieve_for(languages: list[str], lexicon: Sequence[str], presented: Sequence[str]) -> Sieve:
    words = {*lexicon, *presented}
    lexicon, presented = [packed(w) for w in lexicon], [packed(w) for w in presented]
    bases, offensive = {}, set(map(offensive_in, SCREENED_EVERYWHERE))
    for language in map(pack, languages):
        # Nearly any three letters occur somewhere on the web, so those must be frequent to count.
        zipf = norms.wordfreq_zipf(language.code)
        listed = zipf.index[(zipf >= 3) | (zipf.index.map(len) > 3)].tolist()
        sure = language.sure_words(listed)
        bases[language.code] = {*sure, *lexicon, *presented}
        words.update(listed, sure, language.other_words())
        offensive.add(language.offensive)
        words.update(language.first_names()["name"] if language.first_names else [])
    words.update(names.us_census()["name"], names.faker_dutch()["name"])
    words |= set(map(_bare, words))
    frequent = pack(languages[0]).lexicon
    keys = set(sound_keys(list({*lexicon, *presented, *frequent}), languages[0]))
    return Sieve(languages, words, bases, set(frequent[:15_000]), keys, list(presented), offensive)
