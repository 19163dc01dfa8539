"""The slots that nonwords fill, the state of a search, and the best candidates for each word."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from rapidfuzz.distance import Levenshtein

from optseg.stimuli.nonwords.generation.candidate_pool import CandidatePool
from optseg.stimuli.nonwords.generation.generators import BlendGenerator
from optseg.stimuli.nonwords.item import NOT_YET_PRONOUNCED, REJECTED_BY_SOUND, Item
from optseg.stimuli.nonwords.matching.cost import Imbalance, ItemArrays, pair_costs
from optseg.stimuli.nonwords.screens.near_duplicates import ItemsInUse

# The slots choose among about so many candidates in all, and at least so many each.
TOTAL_SHORTLISTED = 80_000
MIN_SHORTLIST_SIZE = 60
# A word's shortlist has so many more for each of its slots.
EXTRA_PER_FILLED_SLOT = 6
EXTRA_PER_EMPTY_SLOT = 40


@dataclass
class Slot:
    """The place of one nonword that is to match a word, in one cell of the design."""

    word: Item
    cell: int
    nonword: Item | None = None
    is_kept: bool = False  # whether its nonword is from an earlier folder, and must stay
    pair_cost: float = np.inf  # how unlike the word the nonword is; infinite if empty or kept
    nonword_arrays: ItemArrays | None = None


@dataclass
class Shortlist:
    """The candidates that would make the best pair with one word."""

    candidates: list[Item]
    arrays: ItemArrays
    pair_costs: np.ndarray
    max_syllable_difference: int  # between a candidate and the word


@dataclass
class SearchState:
    """What a search for nonwords draws on, and the two records that must follow every change."""

    pool: CandidatePool
    imbalance: Imbalance
    in_use: ItemsInUse

    def empty_slot(self, slot: Slot) -> None:
        """Take any nonword out of the slot, out of the totals, and out of use."""
        if slot.nonword is not None and slot.nonword_arrays is not None:
            self.in_use.remove(slot.nonword)
            self.imbalance.subtract(slot.cell, slot.nonword_arrays)
        slot.nonword = None
        slot.nonword_arrays = None
        slot.pair_cost = np.inf

    def fill_slot(self, slot: Slot, nonword: Item, pair_cost: float) -> None:
        """Put a nonword in place of the slot's old one, in the totals and the items in use too."""
        self.empty_slot(slot)
        slot.nonword = nonword
        slot.nonword_arrays = self.imbalance.to_arrays([nonword])[0]
        slot.pair_cost = pair_cost
        self.in_use.add(nonword)
        self.imbalance.add(slot.cell, slot.nonword_arrays)

    def make_shortlists(
        self, slots: Sequence[Slot], max_syllable_difference: int = 0
    ) -> dict[Item, Shortlist]:
        """Return a shortlist for each slot's word, unless no candidate of its length is left."""
        extras_by_length: dict[int, Counter[Item]] = defaultdict(Counter)
        for slot in slots:
            extra = EXTRA_PER_FILLED_SLOT if slot.nonword else EXTRA_PER_EMPTY_SLOT
            extras_by_length[len(slot.word.form)][slot.word] += extra
        # What other slots hold will not come free in this round.
        unavailable = self.in_use.items - {slot.nonword for slot in slots}
        shortlists: dict[Item, Shortlist] = {}
        for length, extras in extras_by_length.items():
            candidates = [
                item
                for item in self.pool.candidates_by_length[length]
                if item.syllables != REJECTED_BY_SOUND
                and item not in unavailable
                and self.in_use.last_duplicate_of(item) not in unavailable
            ]
            if candidates:
                base_size = max(MIN_SHORTLIST_SIZE, TOTAL_SHORTLISTED // len(slots))
                sizes = {word: base_size + extra for word, extra in extras.items()}
                shortlists |= self._shortlist_from(candidates, sizes, max_syllable_difference)
        return shortlists

    def _shortlist_from(
        self, candidates: list[Item], sizes: dict[Item, int], max_syllable_difference: int
    ) -> dict[Item, Shortlist]:
        """Return each word's cheapest allowed candidates, as many as `sizes` says, and any ties."""
        words = list(sizes)
        arrays = self.imbalance.to_arrays(candidates)
        costs_by_word = pair_costs(words, self.imbalance.to_arrays(words), candidates, arrays)
        forms = np.array([item.form for item in candidates])
        syllables = np.array([item.syllables for item in candidates])
        is_pronounced = syllables != NOT_YET_PRONOUNCED
        looks_inflected = np.array([item.looks_inflected for item in candidates])
        shortlists = {}
        for word, costs in zip(words, costs_by_word, strict=True):
            syllables_differ = np.abs(syllables - word.syllables) > max_syllable_difference
            costs[is_pronounced & syllables_differ] = np.inf
            # Plurals have many neighbours, so they would win, and give the nonwords away.
            if not word.looks_inflected:
                costs[looks_inflected] = np.inf
            if isinstance(self.pool.generator, BlendGenerator):
                costs[~np.char.startswith(forms, word.form[:3])] = np.inf
            last = min(sizes[word], len(costs)) - 1
            max_cost = np.partition(costs, last)[last]
            best = np.flatnonzero(np.isfinite(costs) & (costs <= max_cost))
            shortlists[word] = Shortlist(
                [candidates[row] for row in best],
                arrays[best],
                costs[best],
                max_syllable_difference,
            )
        return shortlists


def is_misspelling(candidate: Item, word: Item) -> bool:
    """Return whether a candidate is under two edits from the word, or under 0.4 edits a letter."""
    return Levenshtein.distance(candidate.form, word.form) < max(2, 0.4 * len(word.form))
