"""Aligned cognates as examples to learn from: a sound, its neighbours, and its counterpart."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

from optseg.phonology.features import feature_value
from optseg.phonology.ipa import GAP, Word

WORD_EDGE = "#"
# Two words, as columns of a sound from each. GAP stands where a word has no sound.
Alignment = list[tuple[str, str]]


@dataclass(frozen=True)
class Site:
    """One sound at its position in a word, with what corresponds to it in the word's cognate."""

    word: Word
    position: int
    partner: str = GAP  # the cognate's sound in the same column of the alignment
    outcome: Word = ()  # the partner, with any sounds beside it that have no partner of their own
    word_number: int = 0  # which of the words, or of the pairs of cognates, it is from

    @property
    def sound(self) -> str:
        """Return the word's sound at this site."""
        return self.word[self.position]

    def sound_at(self, offset: int) -> str:
        """Return the sound so many places later, or earlier if negative, or else WORD_EDGE."""
        position = self.position + offset
        return self.word[position] if 0 <= position < len(self.word) else WORD_EDGE


def sites_of(alignments: Iterable[Alignment]) -> list[Site]:
    """Return a site for each sound of the first word of each alignment."""
    sites = []
    for word_number, alignment in enumerate(alignments):
        columns = [column for column, (sound, _) in enumerate(alignment) if sound != GAP]
        word = tuple(alignment[column][0] for column in columns)
        inner_bounds = [_outcome_boundary(alignment, *pair) for pair in pairwise(columns)]
        bounds = [0, *inner_bounds, len(alignment)]
        for position, column in enumerate(columns):
            stretch = alignment[bounds[position] : bounds[position + 1]]
            outcome = tuple(partner for _, partner in stretch if partner != GAP)
            sites.append(Site(word, position, alignment[column][1], outcome, word_number))
    return sites


def _outcome_boundary(alignment: Alignment, left: int, right: int) -> int:
    """Return the column at which the outcome of the sound in column `right` starts.

    `left` is the column of the first word's previous sound. Sounds that the second word adds in
    between go with that one, unless only the later sound is of their kind, vowel or consonant.
    So iː corresponds to all of aɪ.
    """
    left_kind = feature_value(alignment[left][0], "vowel")
    right_kind = feature_value(alignment[right][0], "vowel")
    if left_kind == right_kind:
        return right
    boundary = right
    while boundary - 1 > left and feature_value(alignment[boundary - 1][1], "vowel") == right_kind:
        boundary -= 1
    return boundary
