"""Where candidates come from: new spellings, blends, or other spellings of real words."""

from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache

import numpy as np

from optseg.languages.language import LEXICON_SIZE, Lexicon
from optseg.stimuli.nonwords.chains import Chains
from optseg.stimuli.nonwords.crowd import Crowd, is_crowded
from optseg.stimuli.nonwords.familiar import COMMON
from optseg.stimuli.nonwords.inflection import InflectedEndings
from optseg.stimuli.nonwords.item import Item
from optseg.stimuli.nonwords.letters import packed
from optseg.stimuli.nonwords.respell import learn_rules, respellings
from optseg.stimuli.nonwords.sounds import Ear
from optseg.stimuli.nonwords.speller import Speller

Wanted = Mapping[Item, int]  # for each word, how many candidates are to pass the screens
Proposals = dict[Item, list[str]]  # packed spellings of the word's length, in the order to try


@lru_cache(4)  # primes, replacements and the app all come back to the same language
def _learnt(
    native: Lexicon, lexicon: Lexicon
) -> tuple[Speller, InflectedEndings, dict[int, Crowd]]:
    """The crowds are added when they are first needed."""
    return Speller(native), InflectedEndings(lexicon[:LEXICON_SIZE], native), {}


class NewSpellings:
    """Most end as their word does."""

    def __init__(
        self, native: Lexicon, lexicon: Lexicon, chains: Chains, rng: np.random.Generator
    ) -> None:
        self.native, self.lexicon, self.chains, self.rng = native, lexicon, chains, rng
        self.speller, self.inflected, self._crowds = _learnt(native, lexicon)

    def propose(self, wanted: Wanted, effort: int) -> Proposals:
        by_size = defaultdict(list)
        for word in wanted:
            by_size[len(word.form)].append(word)
        found: Proposals = {}
        for size, words in by_size.items():
            # How many of the word's last letters are kept. Later rounds try more and fewer.
            kept = list(dict.fromkeys(min(n, size - 2) for n in [2, 3, 1, 4, 0][: effort + 1]))
            each = (6 if size > 5 else 12) * (1 + effort) / len(kept)
            requests = [(w.form[size - n :], int(each * wanted[w])) for w in words for n in kept]
            spelled = iter(self.speller.spell(requests, size, self.rng))
            for word in words:
                forms = [form for _ in kept for form in next(spelled)]
                found[word] = [forms[at] for at in self.rng.permutation(len(forms))]
                if effort and is_crowded(word):
                    count = effort**2 * wanted[word]  # most of them prove to be words
                    found[word][:0] = self._crowd(size).take(word, count, self.rng)
        return found

    def _crowd(self, size: int) -> Crowd:
        if size not in self._crowds:
            self._crowds[size] = Crowd(size, self.lexicon, self.speller)
        return self._crowds[size]


class Blends(NewSpellings):
    def propose(self, wanted: Wanted, effort: int) -> Proposals:
        return {
            word: [
                form
                for form in self.chains.blends(
                    word.form, self.native, 15 * n * (1 + effort), self.rng
                )
                if self.speller.knows(form)
            ]
            for word, n in wanted.items()
        }


class Respellings(NewSpellings):
    """Of common words, since a pseudohomophone works only on those who know its word."""

    def __init__(
        self,
        native: Lexicon,
        lexicon: Lexicon,
        chains: Chains,
        rng: np.random.Generator,
        ear: Ear,
    ) -> None:
        super().__init__(native, lexicon, chains, rng)
        self._sources: dict[str, tuple[str, str]] = {}  # each one's word, and that word's sounds
        self._by_ending: dict[tuple[int, str], list[str]] = defaultdict(list)
        rules = learn_rules((packed(word), sounds) for word, sounds in ear.readings)
        sounds_of, usable = dict(reversed(ear.readings)), set(native)  # a dictionary's come first
        for word in ear.language.lexicon[:COMMON]:
            if (base := packed(word)) not in usable or not sounds_of.get(word):
                continue
            for form in respellings(base, rules):
                if form not in self._sources and self.speller.knows(form):
                    self._sources[form] = word, sounds_of[word]
                    for n in range(3):
                        self._by_ending[len(form), form[len(form) - n :]].append(form)

    def word_for(self, form: str) -> str:
        return self._sources[form][0]

    def sounds_meant(self, form: str) -> str | None:
        return self._sources[form][1] if form in self._sources else None

    def propose(self, wanted: Wanted, effort: int) -> Proposals:
        found: Proposals = {word: [] for word in wanted}
        for word, count in wanted.items():
            for n in (2, 1, 0):
                forms = self._by_ending.get((len(word.form), word.form[len(word.form) - n :]), [])
                drawn = self.rng.choice(len(forms), min(len(forms), 10 * count), replace=False)
                found[word] += [forms[at] for at in drawn]
        return found
