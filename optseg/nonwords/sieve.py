"""What a nonword must not be."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import regex
from rapidfuzz.distance import OSA
from rapidfuzz.process import cdist

from optseg.features import form, norms, screen
from optseg.features.catalogue import LANGUAGES
from optseg.features.names import first_names
from optseg.nonwords.letters import packed
from optseg.nonwords.sounds import sound_keys

_ENDINGS = {
    "en": "s es ed ing er ers est ly ness ings".split(),
    "nl": "s e en n t d te de ten den end ende er ere st ste je tje pje etje jes tjes ing".split(),
}
_PREFIXES = {"en": "un re dis mis pre".split(), "nl": "ge be ver ont her on".split()}


def _bare(word: str) -> str:
    if word.isascii():
        return word.lower().replace("'", "").replace("-", "")
    return regex.sub(r"[\p{M}'’-]", "", unicodedata.normalize("NFD", word.lower()))


def _bases(word: str, language: str) -> Iterator[str]:
    """The words that this one could be a regular form of."""
    for ending in _ENDINGS[language]:
        stem = word.removesuffix(ending)
        if stem == word or len(stem) < 3:
            continue
        yield stem
        if stem[-1] == stem[-2]:
            yield stem[:-1]
        if language == "en" and ending[0] in "ei":
            yield stem + "e"
        if language == "en" and stem[-1] in "iv":
            yield from (stem[:-1] + last for last in ("y", "f", "fe"))
        if language == "nl":
            # boom, bomen; huis, huizen; and a verb's forms beside its infinitive.
            voiceless = stem[:-1] + {"v": "f", "z": "s"}.get(stem[-1], stem[-1])
            yield from (
                voiceless,
                voiceless[:-1] + voiceless[-2:],
                stem + "en",
                stem + stem[-1] + "en",
            )
            yield re.sub(r"([aeou])\1(.)$", r"\1\2en", stem)


@dataclass
class Sieve:
    """`bases`, `keys` and `presented` are of packed spellings: one character a letter."""

    languages: list[str]  # the nonwords' own comes first
    words: set[str]  # every spelling that any source takes for a word or a name
    bases: dict[str, set[str]]  # the surer words, which can be inflected
    common: set[str]
    keys: set[str]
    presented: list[str]

    def _fault(self, word: str) -> str | None:
        if word in self.words or (not word.isascii() and _bare(word) in self.words):
            return "real words or names"
        spelled, word = word, packed(word)
        for language in self.languages:
            bases = self.bases[language]
            rests = [word[len(p) :] for p in _PREFIXES[language] if word.startswith(p)]
            forms = [rest for rest in rests if len(rest) > 3] + list(_bases(word, language))
            if language == "nl":  # participles
                forms += [base for rest in rests for base in _bases(rest, language)]
            if not bases.isdisjoint(forms):
                return "forms of real words"
        splits = range(3, len(word) - 2)
        if len(word) > 6 and any(
            word[:i] in self.common and word[i:] in self.common for i in splits
        ):
            return "compounds of real words"
        if any(screen.holds_offence(spelled, language) for language in LANGUAGES):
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
    bases = {}
    for language in languages:
        # Nearly any three letters occur somewhere on the web, so those must be frequent to count.
        zipf = norms.wordfreq_zipf(language)
        listed = zipf.index[(zipf >= 3) | (zipf.index.map(len) > 3)].tolist()
        sure = listed[:100_000] if language == "nl" else norms.subtlex_us().index.tolist()
        bases[language] = {*sure, *lexicon, *presented}
        words.update(listed, sure)
        if language == "en":
            words.update(norms.pronunciations().index.tolist(), norms.warriner().index.tolist())
    for language in LANGUAGES:
        words.update(first_names(language)["name"].tolist())
    heard = list({*lexicon, *presented, *form.lexicon(languages[0])})
    common = set(form.lexicon(languages[0])[:15_000])
    keys = set(sound_keys(heard, languages[0]))
    return Sieve(languages, words | set(map(_bare, words)), bases, common, keys, list(presented))
