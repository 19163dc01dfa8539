"""Aligned cognates as examples to learn from: a sound, its neighbours, and what it answers to."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

from optseg.phonology.features import feature
from optseg.phonology.ipa import GAP, Word

EDGE = "#"
Columns = list[tuple[str, str]]


@dataclass(frozen=True)
class Site:
    word: Word
    at: int
    partner: str = GAP
    outcome: Word = ()  # the partner, with any sounds beside it that have no partner of their own
    pair: int = 0

    def near(self, step: int) -> str:
        return self.word[self.at + step] if 0 <= self.at + step < len(self.word) else EDGE


def _border(columns: Columns, left: int, right: int) -> int:
    """Added sounds go with the sound before them, unless only the one after is of their kind: so
    iː answers to all of aɪ."""
    before, after = (feature(columns[at][0], "vowel") for at in (left, right))
    while before != after and right - 1 > left and feature(columns[right - 1][1], "vowel") == after:
        right -= 1
    return right


def sites_of(alignments: Iterable[Columns]) -> list[Site]:
    """A site for each sound on the first side."""
    sites = []
    for pair, columns in enumerate(alignments):
        places = [at for at, (own, _) in enumerate(columns) if own != GAP]
        word = tuple(columns[at][0] for at in places)
        bounds = [0, *(_border(columns, *ends) for ends in pairwise(places)), len(columns)]
        for at, place in enumerate(places):
            outcome = tuple(b for _, b in columns[bounds[at] : bounds[at + 1]] if b != GAP)
            sites.append(Site(word, at, columns[place][1], outcome, pair))
    return sites
