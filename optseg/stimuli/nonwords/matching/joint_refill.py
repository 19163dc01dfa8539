"""Filling the cells that still match poorly once more, with all their slots at once."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
import scipy

from optseg.stimuli.nonwords.item import Item
from optseg.stimuli.nonwords.matching.cost import Imbalance, pair_costs
from optseg.stimuli.nonwords.matching.integer_program import SlotGroup, choose_for_groups
from optseg.stimuli.nonwords.matching.search_state import (
    SearchState,
    Shortlist,
    Slot,
    is_misspelling,
)


def refill_jointly(slots: Sequence[Slot], state: SearchState) -> None:
    """Choose the nonwords of these filled slots anew, as one integer program. All stay filled.

    The program picks nonwords for each group of similar slots. Within a group, they are then
    paired with the words at the least cost.
    """
    shortlists = state.make_shortlists(slots)
    # Each group has its slots by their present nonwords.
    similar_slots: dict[tuple[int, ...], dict[Item, Slot]] = defaultdict(dict)
    for slot in slots:
        if nonword := slot.nonword:
            key = slot.cell, len(nonword.form), nonword.syllables, slot.word.looks_inflected
            similar_slots[key][nonword] = slot
            state.empty_slot(slot)
    cells = sorted({slot.cell for slot in slots})
    groups = [_slot_group(group, shortlists, cells, state) for group in similar_slots.values()]
    choices = choose_for_groups(groups, state.imbalance.linear_gaps(cells))
    for slot_by_nonword, nonwords in zip(similar_slots.values(), choices, strict=True):
        group_slots = list(slot_by_nonword.values())
        costs = _pair_cost_matrix(group_slots, nonwords, state.imbalance)
        _, columns = scipy.optimize.linear_sum_assignment(costs)
        for slot, slot_costs, column in zip(group_slots, costs, columns, strict=True):
            state.fill_slot(slot, nonwords[column], slot_costs[column])


def _pair_cost_matrix(
    slots: Sequence[Slot], candidates: Sequence[Item], imbalance: Imbalance
) -> np.ndarray:
    """Return how unlike each slot's word each candidate is, as slots x candidates."""
    words = [slot.word for slot in slots]
    rows = pair_costs(
        words, imbalance.to_arrays(words), candidates, imbalance.to_arrays(candidates)
    )
    return np.array(list(rows))


def _slot_group(
    slot_by_nonword: Mapping[Item, Slot],
    shortlists: Mapping[Item, Shortlist],
    cells: list[int],
    state: SearchState,
) -> SlotGroup:
    """Return similar slots as a group, with their last nonwords and all that could replace those.

    `cells` are all the cells whose gaps the integer program has.
    """
    slots = list(slot_by_nonword.values())
    last_nonwords = list(slot_by_nonword)
    words = dict.fromkeys(slot.word for slot in slots)
    shortlisted = dict.fromkeys(
        item for word in words if word in shortlists for item in shortlists[word].candidates
    )
    alternatives = [
        item
        for item in shortlisted
        if item not in slot_by_nonword and not state.in_use.has_near_duplicate(item)
    ]
    state.pool.pronounce_candidates(alternatives)
    candidates = last_nonwords + [
        item
        for item in alternatives
        if item.syllables == last_nonwords[0].syllables
        and not state.in_use.has_near_duplicate(item)  # by its sounds, now that they are known
        and not any(is_misspelling(item, word) for word in words)
    ]
    arrays = state.imbalance.to_arrays(candidates)
    contributions = state.imbalance.gap_contributions(arrays, slots[0].cell, cells)
    return SlotGroup(
        n_slots=len(slots),
        candidates=candidates,
        costs=_pair_cost_matrix(slots, candidates, state.imbalance).min(axis=0),
        gap_contributions=scipy.sparse.csr_array(contributions),
    )
