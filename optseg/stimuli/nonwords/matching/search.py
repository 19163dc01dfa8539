"""Choosing the nonwords as a set.

Each word has a slot for each of its nonwords, which any candidate of its length and syllables can
fill. The slots are visited in turn, and each takes the candidate that lowers the cost most and is
not too like an item in use. Then more candidates are drawn for the slots and cells that still
match poorly. Those that remain so are chosen once more, by a slower and more exact method.
"""

from collections import Counter

import numpy as np

from optseg.core.progress import Progress
from optseg.stimuli.nonwords.generation.candidate_pool import CandidatePool
from optseg.stimuli.nonwords.item import Item
from optseg.stimuli.nonwords.matching.cost import Imbalance
from optseg.stimuli.nonwords.matching.joint_refill import refill_jointly
from optseg.stimuli.nonwords.matching.search_state import (
    SearchState,
    Shortlist,
    Slot,
    is_misspelling,
)
from optseg.stimuli.nonwords.screens.near_duplicates import ItemsInUse

N_ROUNDS = 5
# A round draws about so many candidates in all, within these limits for each slot.
CANDIDATES_PER_ROUND = 3000
MIN_CANDIDATES_PER_SLOT = 6
MAX_CANDIDATES_PER_SLOT = 80
# A round makes about so many visits, in at most so many sweeps over its slots.
VISITS_PER_ROUND = 1000
MAX_SWEEPS = 4
MAX_REVISITED_SLOTS = 1500  # well-filled slots that a round visits again, for their cell's sake
MAX_JOINT_SLOTS = 200  # that are chosen together in the end
MIN_WORDS_FOR_LAST_RESORTS = 20  # in a cell
VISITS_PER_REWEIGHTING = 100  # when the last gaps of a large set are closed
MIN_GAIN = 0.1  # Less is not worth a change.
POOR_PAIR_COST = 5.0  # From this cost on, better candidates are sought after the first round.


def choose_nonwords(
    slots: list[Slot], pool: CandidatePool, in_use: ItemsInUse, progress: Progress, thorough: bool
) -> None:
    """Fill the slots that are not kept, as far as candidates allow. `in_use` gains the nonwords.

    With `thorough`, cells that still match poorly in the end are chosen anew all at once, and
    then again with the screen's last resorts, such as spellings that occur on the web.
    """
    search = _SlotSearch(slots, pool, in_use)
    search.run_rounds(progress)
    search.serve_words_without_nonword()
    if thorough:
        if len(search.open_indices) > MAX_JOINT_SLOTS:
            search.close_gaps()
        search.refill_poor_cells()


class _SlotSearch(SearchState):
    """The stages of the search. They refer to a slot by its index in `slots`."""

    def __init__(self, slots: list[Slot], pool: CandidatePool, in_use: ItemsInUse) -> None:
        """Number the slots' cells without gaps, and count in the nonwords that are there."""
        cells = np.unique([slot.cell for slot in slots], return_inverse=True)[1]
        for slot, cell in zip(slots, cells.tolist(), strict=True):
            slot.cell = cell
        super().__init__(pool, Imbalance([slot.word for slot in slots], cells), in_use)
        for slot, word_arrays in zip(slots, self.imbalance.word_arrays, strict=True):
            if slot.nonword is not None:
                slot.nonword_arrays = self.imbalance.to_arrays([slot.nonword])[0]
                self.imbalance.add(slot.cell, slot.nonword_arrays)
                self.imbalance.subtract(slot.cell, word_arrays)
        self.slots = slots
        self.open_indices = [index for index, slot in enumerate(slots) if not slot.is_kept]

    def run_rounds(self, progress: Progress) -> None:
        """Draw candidates and visit slots in rounds, each time for those that match poorly."""
        # Words with many neighbours go first, since they have the least choice.
        to_visit = sorted(self.open_indices, key=lambda index: -self.slots[index].word.neighbours)
        to_draw_for = to_visit
        for round_number in range(N_ROUNDS):
            if not to_visit:
                break
            self._draw_candidates(to_draw_for, round_number)
            self._sweep_repeatedly(to_visit, round_number)
            progress((round_number + 1) / N_ROUNDS)
            # After later rounds, only an empty slot is poor in itself.
            to_visit, to_draw_for = self._plan_round(
                POOR_PAIR_COST if round_number == 0 else np.inf
            )

    def _draw_candidates(self, indices: list[int], round_number: int) -> None:
        """Add a round's worth of candidates to the pool, shared among these slots' words."""
        fair_share = CANDIDATES_PER_ROUND // max(1, len(indices))
        per_slot = int(np.clip(fair_share, MIN_CANDIDATES_PER_SLOT, MAX_CANDIDATES_PER_SLOT))
        n_slots = Counter(self.slots[index].word for index in indices)
        quotas = {word: per_slot * count for word, count in n_slots.items()}
        self.pool.draw_candidates(quotas, round_number)

    def _sweep_repeatedly(self, indices: list[int], round_number: int) -> None:
        """Visit these slots once in round 0, and later in a few sweeps with rising weights."""
        shortlists = self.make_shortlists([self.slots[index] for index in indices])
        n_sweeps = 1
        if round_number > 0:
            n_sweeps = int(np.clip(VISITS_PER_ROUND // len(indices), 1, MAX_SWEEPS))
        for sweep in range(n_sweeps):
            exhausted_words = set()  # These have no candidate left for an empty slot.
            for index in indices:
                slot = self.slots[index]
                if slot.word in shortlists and (slot.nonword or slot.word not in exhausted_words):
                    self._visit(index, shortlists[slot.word])
                    if not slot.nonword:
                        exhausted_words.add(slot.word)
            if sweep > 0 and not self.imbalance.excess_by_cell().any():
                break
            if round_number > 0:
                self.imbalance.raise_weights_of_large_gaps()

    def _plan_round(self, poor_cost: float) -> tuple[list[int], list[int]]:
        """Return the slots to visit next, the worst first, and those to draw candidates for.

        Slots with a pair cost of at least `poor_cost` are in both. Others are visited if their cell
        matches poorly, and get candidates if they are in the worst third.
        """
        excess = self.imbalance.excess_by_cell()
        slots = self.slots
        to_visit = [
            index
            for index in self.open_indices
            if slots[index].pair_cost >= poor_cost or excess[slots[index].cell]
        ]
        to_visit.sort(key=lambda index: -slots[index].pair_cost)
        n_poor = sum(slots[index].pair_cost >= poor_cost for index in to_visit)
        to_visit = to_visit[: n_poor + MAX_REVISITED_SLOTS]
        to_draw_for = [
            index for rank, index in enumerate(to_visit) if rank < max(n_poor, len(to_visit) / 3)
        ]
        return to_visit, to_draw_for

    def serve_words_without_nonword(self) -> None:
        """Let each word that has no nonword at all take one with a syllable more or less."""
        served_words = {slot.word for slot in self.slots if slot.nonword}
        first_index_of = {
            self.slots[index].word: index
            for index in reversed(self.open_indices)
            if self.slots[index].word not in served_words
        }
        slots = [self.slots[index] for index in first_index_of.values()]
        for word, shortlist in self.make_shortlists(slots, max_syllable_difference=1).items():
            self._visit(first_index_of[word], shortlist)

    def close_gaps(self) -> None:
        """Visit some filled slots of poor cells again, to make up for the last, poor nonwords.

        A large set has enough to choose from, so this usually spares it the slow exact method.
        """
        excess = self.imbalance.excess_by_cell()
        in_poor_cells = [
            index
            for index in self.open_indices
            if self.slots[index].nonword and excess[self.slots[index].cell]
        ]
        sample = in_poor_cells[:: 1 + len(in_poor_cells) // VISITS_PER_ROUND]
        shortlists = self.make_shortlists([self.slots[index] for index in sample])
        for start in range(0, MAX_SWEEPS * len(sample), VISITS_PER_REWEIGHTING):
            if not self.imbalance.excess_by_cell().any():
                return
            self.imbalance.raise_weights_of_large_gaps()
            for visit in range(start, start + VISITS_PER_REWEIGHTING):
                index = sample[visit % len(sample)]
                word = self.slots[index].word
                if word in shortlists:
                    self._visit(index, shortlists[word])

    def refill_poor_cells(self) -> None:
        """Choose the worst slots of poor cells at once, and if need be again with last resorts."""
        filled = [slot for slot in self.slots if slot.nonword and not slot.is_kept]
        worst = _worst_slots(filled, self.imbalance.excess_by_cell() > 0)
        if not worst:
            return
        refill_jointly(worst, self)

        # A small cell may miss the limit whatever the candidates.
        n_words = Counter(cell for cell, _ in {(slot.cell, slot.word) for slot in filled})
        is_poor = self.imbalance.excess_by_cell() > 0
        is_poor &= [n_words[cell] >= MIN_WORDS_FOR_LAST_RESORTS for cell in range(len(is_poor))]
        worst = _worst_slots(filled, is_poor)
        if worst and self.pool.admit_last_resorts():
            refill_jointly(worst, self)

    def _visit(self, index: int, shortlist: Shortlist) -> None:
        """Give a slot the best usable candidate of its shortlist, unless its nonword is better."""
        slot = self.slots[index]
        imbalance = self.imbalance
        word_arrays = imbalance.word_arrays[index]
        # The candidates are priced against totals that have the slot's word but no nonword. The
        # totals have a word only once it has a nonword, so an empty slot's word is put in here.
        set_aside = word_arrays if slot.nonword_arrays is None else slot.nonword_arrays
        imbalance.subtract(slot.cell, set_aside)
        cost_to_beat = np.inf
        if slot.nonword_arrays is not None:
            gap_cost = imbalance.costs_of_adding(slot.cell, slot.nonword_arrays[None])[0]
            cost_to_beat = slot.pair_cost + gap_cost - MIN_GAIN
        costs = shortlist.pair_costs + imbalance.costs_of_adding(slot.cell, shortlist.arrays)
        imbalance.add(slot.cell, set_aside)

        better = np.flatnonzero(costs < cost_to_beat)
        for row in better[np.argsort(costs[better], kind="stable")].tolist():
            candidate = shortlist.candidates[row]
            if self._can_fill(slot, candidate, shortlist.max_syllable_difference):
                if slot.nonword_arrays is None:
                    imbalance.subtract(slot.cell, word_arrays)
                self.fill_slot(slot, candidate, shortlist.pair_costs[row])
                return

    def _can_fill(self, slot: Slot, candidate: Item, max_syllable_difference: int) -> bool:
        """Return whether a candidate sounds right for a slot, and is unlike every item in use."""
        if self.in_use.has_near_duplicate(candidate, slot.nonword):
            return False
        if is_misspelling(candidate, slot.word):
            return False
        if not self.pool.sounds_fit(candidate, slot.word, max_syllable_difference):
            return False
        # Now that it has been pronounced, it may prove to sound like another item.
        return not self.in_use.has_near_duplicate(candidate, slot.nonword)


def _worst_slots(slots: list[Slot], is_poor_cell: np.ndarray) -> list[Slot]:
    """Return the costliest slots of the marked cells, as many as can be chosen together."""
    in_poor_cells = [slot for slot in slots if is_poor_cell[slot.cell]]
    return sorted(in_poor_cells, key=lambda slot: -slot.pair_cost)[:MAX_JOINT_SLOTS]
