"""For each template, the candidates that are most like it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from optseg.core.errors import listing
from optseg.core.progress import Progress
from optseg.features import form
from optseg.languages import pack
from optseg.stimuli.nonwords.chains import Chains, blends, grams, segments
from optseg.stimuli.nonwords.letters import WORD, length, packed
from optseg.stimuli.nonwords.sieve import Sieve

# Tried in turn until a template has enough: slack, same segment lengths, paths for each nonword.
STAGES = [(1.0, True, 1), (2.5, True, 4), (2.5, False, 20)]
LONGEST = 24


@dataclass
class Maker:
    chains: Chains
    sieve: Sieve
    lexicon: tuple[str, ...]
    spelling: str | None  # the language whose syllables are estimated; None counts vowels
    blend: bool = False
    _measured: dict[str, np.ndarray] = field(default_factory=dict)

    @cached_property
    def _packed_lexicon(self) -> tuple[str, ...]:
        return tuple(map(packed, self.lexicon))

    def syllables(self, word: str) -> int:
        if self.spelling is None:
            return len(segments(word, self.chains.language)) // 2
        return pack(self.spelling).estimate_syllables(word)

    def measure(self, words: Sequence[str]) -> np.ndarray:
        """Words x (OLD20, neighbours, bigram frequency). This is the slow part, so it is kept."""
        new = [word for word in dict.fromkeys(words) if word not in self._measured]
        forms, known = [packed(word) for word in new], self._packed_lexicon
        found = [*form.neighbourhoods(forms, known), form.bigram_frequency(forms, known)]
        self._measured.update(zip(new, np.column_stack(found), strict=True))
        return np.array([self._measured[word] for word in words]).reshape(-1, 3)

    def features(self, words: Sequence[str]) -> pd.DataFrame:
        old20, neighbours, bigrams = self.measure(words).T
        return pd.DataFrame(
            {
                "letters": [length(word) for word in words],
                "syllables": [self.syllables(word) for word in words],
                "neighbours": neighbours.astype(int),
                "old20": old20,
                "bigram_frequency": bigrams,
                "transition_frequency": [
                    self.chains.log_counts(w).mean() / np.log(10) for w in words
                ],
            }
        ).round(4)

    def _oddness(self, word: str) -> float:
        """Its runs of four letters that no word has, or hardly any."""
        return sum(1 / (1 + self.chains.grams[gram]) ** 2 for gram in grams(word, 4))

    def shortlist(
        self, word: str, most: int, stage: int, faults: Counter[str], rng: np.random.Generator
    ) -> list[str]:
        slack, same_lengths, paths = STAGES[stage]
        count = paths * (200 + 15 * most)
        if self.blend:
            found = blends(word, self.lexicon, count // 2, self.chains.language, rng)
        else:
            found = self.chains.sample(word, count, slack, same_lengths, rng)
        # In a large lexicon, a run of letters that occurs once or twice is a loan or a slip.
        least, known = 1 + 2 * (len(self.lexicon) > 10_000), self.chains.grams
        size = length(word)
        found = [
            candidate
            for candidate in found
            if length(candidate) == size and all(known[g] >= least for g in grams(candidate, 3))
        ]
        syllables = self.syllables(word)
        alike = (c for c in sorted(found, key=self._oddness) if self.syllables(c) == syllables)
        return self.sieve.sift(alike, most, faults)

    def costs(self, word: str, names: list[str]) -> np.ndarray:
        """How unlike the word each candidate is, with each difference in units that matter."""
        measured = self.measure([word, *names])
        measured[:, 1:] = np.log1p(measured[:, 1:])
        counts = self.chains.log_counts(word)
        links = [
            np.abs(other - counts).mean() if len(other) == len(counts) else 2.0
            for other in map(self.chains.log_counts, names)
        ]
        return (
            (np.abs(measured[1:] - measured[0]) / [0.2, 0.7, 0.25]).sum(axis=1)
            + np.array(links) / 0.7
            + 1.5 * np.array([self._oddness(name) for name in names])
        )


def unusable(word: str, maker: Maker) -> str | None:
    if not WORD.fullmatch(word):
        return "it is not one word of letters"
    if not 2 <= length(word) <= LONGEST:
        return f"templates have 2 to {LONGEST} letters"
    return None if len(segments(word, maker.chains.language)) > 1 else "it has no vowel"


def choose(
    maker: Maker,
    templates: list[str],
    per_word: int,
    taken: set[str],
    rng: np.random.Generator,
    progress: Progress,
    kept: Sequence[tuple[str, str]] = (),
) -> tuple[list[list[str]], dict[int, str]]:
    """Each template's nonwords, best first, and why any fell short. `taken` gains them all."""
    earlier = defaultdict(list)
    for word, nonword in kept:
        earlier[word].append(nonword)
    chosen = []
    for word in templates:  # a word may occur twice
        chosen.append(earlier[word][:per_word])
        del earlier[word][:per_word]
    reasons = {i: why for i, word in enumerate(templates) if (why := unusable(word, maker))}
    usable = [i for i in range(len(templates)) if i not in reasons and len(chosen[i]) < per_word]
    most = per_word + per_word // 2 + 12
    for start in range(0, len(usable), step := max(1, 2000 // most)):
        waiting = usable[start : start + step]
        maker.measure([templates[i] for i in waiting])
        faults: dict[int, Counter[str]] = {i: Counter() for i in waiting}
        for stage in range(len(STAGES)):
            lists = [maker.shortlist(templates[i], most, stage, faults[i], rng) for i in waiting]
            maker.measure([name for names in lists for name in names])  # faster all at once
            for i, names in zip(waiting, lists, strict=True):
                for index in np.argsort(maker.costs(templates[i], names), kind="stable"):
                    if names[index] in taken:
                        faults[i]["in use already"] += 1
                    elif len(chosen[i]) < per_word:
                        chosen[i].append(names[index])
                        taken.add(names[index])
            waiting = [i for i in waiting if len(chosen[i]) < per_word]
        for i in waiting:
            causes = listing((cause for cause, _ in faults[i].most_common(2)), last="or")
            reasons[i] = (
                f"other spellings of its shape: {causes}"
                if causes
                else "the lexicon has no more spellings of its shape"
            )
        progress((start + step) / len(usable))
    return chosen, reasons
