"""Candidates that have passed the screens of spelling, with their features.

Words of one length share their candidates, so each is measured only once. Pronouncing is slower
than measuring, and waits until a candidate is about to be chosen.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from optseg.features.form import bigram_frequency
from optseg.features.neighbourhood import search
from optseg.stimuli.nonwords.item import UNFIT, UNHEARD, Item
from optseg.stimuli.nonwords.proposals import NewSpellings, Respellings
from optseg.stimuli.nonwords.sieve import Sieve
from optseg.stimuli.nonwords.sounds import Ear

_LAST_RESORT = 1.5  # as oddness, so that such a spelling is used only where it helps


@dataclass
class Candidates:
    source: NewSpellings
    sieve: Sieve
    ear: Ear
    rejected: set[str]
    shelves: dict[int, list[Item]] = field(default_factory=lambda: defaultdict(list))  # by length
    faults: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))  # by word
    _last_resorts: list[str] = field(default_factory=list)  # held back, though they passed
    _verdicts: dict[str, str | None] = field(default_factory=dict)

    @cached_property
    def _places(self) -> dict[str, int]:
        return {form: place for place, form in enumerate(self.source.lexicon)}

    def _measured(self, forms: Sequence[str]) -> list[Item]:
        own = np.array([self._places.get(form, -1) for form in forms], np.int64)
        old20, neighbours = search(forms, own, self.source.lexicon)
        values = np.column_stack([neighbours, old20, bigram_frequency(forms, self.source.lexicon)])
        chains, speller = self.source.chains, self.source.speller
        return [
            Item(
                form,
                tuple(row),
                chains.skeleton(form),
                speller.oddness(form) + chains.oddness(form),
                self.source.inflected.show_in(form),
            )
            for form, row in zip(forms, values.tolist(), strict=True)
        ]

    def words(self, forms: Sequence[str]) -> list[Item]:
        items = self._measured(forms)
        for item, sounds, syllables in zip(items, *self.ear.read_words(forms), strict=True):
            item.sounds, item.syllables = self.ear.blurred(sounds), syllables
        return items

    def fits(self, item: Item, word: Item, slack: int) -> bool:
        """Whether the candidate sounds as it should, and has the word's syllables, give or take
        `slack`."""
        if item.syllables == UNHEARD and (fault := self._hear([item])[0]):
            self.faults[word.form][fault] += 1
        return item.syllables != UNFIT and abs(item.syllables - word.syllables) <= slack

    def hear(self, items: Sequence[Item]) -> None:
        self._hear([item for item in items if item.syllables == UNHEARD])

    def _hear(self, items: Sequence[Item]) -> list[str | None]:
        faults = []
        for item, sounds, count in zip(items, *self.ear.read([i.form for i in items]), strict=True):
            faults.append(fault := self._sounds_wrong(item, sounds, count))
            item.sounds, item.syllables = self.ear.blurred(sounds), UNFIT if fault else count
        return faults

    def _sounds_wrong(self, item: Item, sounds: str, syllables: int) -> str | None:
        if isinstance(self.source, Respellings):
            is_right = self.source.sounds_meant(item.form) == sounds
            return None if is_right else "sounded like no real word"
        # What espeak cannot pronounce, it spells out, which adds syllables.
        if self.ear.counts_syllables and (not sounds or syllables > item.skeleton.count("V")):
            return "could not be pronounced"
        return "sounded like real words" if self.ear.hears_a_word(sounds) else None

    def kept(self, forms: Sequence[str]) -> list[Item]:
        """Measure nonwords that someone has read and kept. Each notes any screen that it fails."""
        items = self._measured(forms)
        for item, sounds, syllables in zip(items, *self.ear.read(forms), strict=True):
            item.sounds, item.syllables = self.ear.blurred(sounds), syllables
            item.doubt = self.sieve.fault(item.form)
            if isinstance(self.source, Respellings):  # it may be of a word that is not on offer
                if not self.ear.hears_a_word(sounds):
                    item.doubt = item.doubt or "sounded like no real word"
            else:
                item.doubt = item.doubt or self._sounds_wrong(item, sounds, syllables)
        return items

    def draw(self, wanted: Mapping[Item, int], effort: int) -> None:
        """Add up to so many candidates for each word."""
        proposed = self.source.propose(wanted, effort)
        forms = [
            form
            for word, most in wanted.items()
            for form in self._sift(word, proposed[word], most, effort)
        ]
        items = self._measured(forms)
        if isinstance(self.source, Respellings):  # most of these do not sound as they were meant to
            self._hear(items)
        for item in items:
            self.shelves[len(item.form)].append(item)

    def admit_last_resorts(self) -> bool:
        """Whether there were any. Most spellings with many neighbours occur somewhere online."""
        items, self._last_resorts = self._measured(self._last_resorts), []
        for item in items:
            item.oddness += _LAST_RESORT
            self.shelves[len(item.form)].append(item)
        return bool(items)

    def _sift(self, word: Item, forms: list[str], most: int, effort: int) -> list[str]:
        """The first new ones that pass. At first, they must have the word's runs of vowels."""
        passed: list[str] = []
        chains, faults = self.source.chains, self.faults[word.form]
        size = len(chains.segments(word.form))
        for form in forms:
            if len(passed) == most:
                break
            if form not in self._verdicts:
                if abs(len(chains.segments(form)) - size) > (2 if effort > 1 else 0):
                    continue
                self._verdicts[form] = None
                if not chains.is_usual(form):
                    continue
                fault = "rejected earlier" if form in self.rejected else self.sieve.fault(form)
                self._verdicts[form] = fault
                if fault is None:
                    (self._last_resorts if self.sieve.is_last_resort(form) else passed).append(form)
            if fault := self._verdicts[form]:
                faults[fault] += 1
        return passed
