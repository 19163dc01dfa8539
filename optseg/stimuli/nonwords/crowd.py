"""Spellings with many neighbours, which chance seldom finds. All here are packed."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from optseg.features.neighbourhood import CLOSEST
from optseg.stimuli.nonwords.item import Item
from optseg.stimuli.nonwords.letters import less_a_letter
from optseg.stimuli.nonwords.speller import Speller

LEAST_NEIGHBOURS, LONGEST = 3, 9
_GAP = "\0"


def is_crowded(word: Item) -> bool:
    return word.values[0] >= LEAST_NEIGHBOURS and len(word.form) <= LONGEST


class Crowd:
    """Spellings of one length that fill a gap which several words fill, such as ?atch."""

    def __init__(self, size: int, lexicon: Sequence[str], speller: Speller) -> None:
        shorter, words, longer = (
            dict.fromkeys([word for word in lexicon if len(word) == size + n]) for n in (-1, 0, 1)
        )
        gaps = Counter([f"{w[:at]}{_GAP}{w[at + 1 :]}" for w in words for at in range(size)])
        near: dict[str, int] = {}
        for gap, count in gaps.items():
            if count > 1:
                head, _, tail = gap.partition(_GAP)
                for letter in speller.letters_between(head[-1:] or "^", tail[:1] or "$"):
                    form = head + letter + tail
                    near[form] = near.get(form, 0) + count
        forms = [f for f, n in near.items() if n >= LEAST_NEIGHBOURS and f not in words]
        # A long word's own forms differ in their last letter, and another letter there is a slip.
        forms = [
            f for f in forms if (size < 6 or 2 * gaps[f[:-1] + _GAP] < near[f]) and speller.knows(f)
        ]
        # OLD20 also counts the words that have a letter more or less, as a word's own forms do.
        within = Counter(
            [
                w[:at] + w[at + 1 :]
                for at in range(size + 1)
                for w in longer
                if w[at] != w[at + 1 : at + 2]
            ]
        )
        others = [within[form] + len(shorter.keys() & less_a_letter(form)) for form in forms]
        self._forms, self._near = np.array(forms, str), np.array([near[form] for form in forms])
        self._old20 = np.maximum(1, 2 - (self._near + others) / CLOSEST)

    def take(self, word: Item, count: int, rng: np.random.Generator) -> list[str]:
        """Those most like the word."""
        neighbours, old20, _ = word.values
        costs = np.abs(np.log(self._near / neighbours)) + 5 * np.abs(self._old20 - old20)
        # Any ending may serve its cell, so the word's own only helps.
        costs -= sum(np.char.endswith(self._forms, word.form[-n:]) for n in (1, 2)) / 2
        return self._forms[np.argsort(costs + rng.random(len(costs)) / 2)[:count]].tolist()
