"""An exact search for the closest words, which works out few edit distances.

Each letter that one word has and the other lacks takes an edit. With a word's letters as the bits
of a mask, that lower bound costs a few instructions. Words are visited in the order of their
bounds, until none that is left can be among the closest.

Here a "word" is one of the lexicon, and a "form" is what is searched for.

Everything that the compiled code calls stays here, because numba's cache only notices edits here.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numba import uint8, uint64

from optseg.engine.simd import compile_entry_point, compile_internal

MAX_FORM_LETTERS = 64  # A form that is searched for has one bit for each of its positions.
_WORDS_PER_BLOCK = 64  # Their bounds are tested at once.
_WORDS_PER_BATCH = 32  # Their distances are worked out side by side.
_NEVER = 255  # the bound of a slot that is not to be visited


class _Workspace(NamedTuple):
    """The arrays that the search works in, since compiled code allocates nothing."""

    positions_of_letter: np.ndarray  # for each letter: its positions in the form, as bits
    bounds: np.ndarray  # for each slot: the lower bound of its word's distance
    flags: np.ndarray  # for each slot: 1 if its bound is the one that is being visited
    flags_by_eight: np.ndarray  # the same memory as `flags`, eight at a time
    candidate_starts: np.ndarray  # where the flagged words start among the index's letters
    myers_vectors: np.ndarray  # 3 x the words of a batch
    words_at_distance: np.ndarray  # how many words have been found at each edit distance


@dataclass(frozen=True)
class EditIndex:
    """A lexicon that is laid out for the search.

    Each word has a slot. Words of one length lie together in a band of slots, which is padded with
    empty ones to fill whole blocks.
    """

    alphabet: np.ndarray  # code points, sorted. A letter's number is its index here, plus 1.
    letter_bits: np.ndarray  # letters x their first, second... occurrence in a word: each one's bit
    letters: np.ndarray  # the numbers of all words' letters, in a row
    starts: np.ndarray  # for each slot: where its word starts in `letters`
    masks: np.ndarray  # for each slot: its word's letters, as bits
    bands: np.ndarray  # rows of: word length, first slot, end of the words, end of the padding
    slot_of_word: np.ndarray

    def search(self, forms: Sequence[str], self_indices: np.ndarray, n_closest: int) -> np.ndarray:
        """Return two rows: each form's mean distance to its closest words, and its neighbour count.

        Neighbours differ by one substitution. `self_indices` has each form's own index in the
        lexicon, which is skipped, or -1. A form must have 1 to `MAX_FORM_LETTERS` letters.
        """
        code_points, boundaries = _code_points(forms)
        indices = np.minimum(np.searchsorted(self.alphabet, code_points), len(self.alphabet) - 1)
        is_in_alphabet = self.alphabet[indices] == code_points
        form_letters = np.where(is_in_alphabet, indices + 1, 0).astype(np.uint32)
        results = np.zeros((2, len(forms)))
        _search(
            form_letters,
            boundaries,
            _letter_masks(form_letters, boundaries, self.letter_bits),
            np.where(self_indices < 0, -1, self.slot_of_word[self_indices]),
            n_closest,
            self.letters,
            self.starts,
            self.masks,
            self.bands,
            self._new_workspace(),
            results,
        )
        return results

    def _new_workspace(self) -> _Workspace:
        """Allocate the arrays that one search of this index needs."""
        n_slots = len(self.masks)
        flags = np.zeros(n_slots, np.uint8)
        max_distance = max(self.bands[-1, 0], MAX_FORM_LETTERS, _NEVER)
        return _Workspace(
            positions_of_letter=np.zeros(len(self.letter_bits), np.uint64),
            bounds=np.full(n_slots, _NEVER, np.uint8),
            flags=flags,
            flags_by_eight=flags.view(np.uint64),
            candidate_starts=np.zeros(n_slots, np.uint64),
            myers_vectors=np.zeros((3, _WORDS_PER_BATCH), np.uint64),
            words_at_distance=np.zeros(max_distance + 1, np.int64),
        )


@lru_cache(4)
def build_index(words: tuple[str, ...]) -> EditIndex:
    """Lay out a lexicon for the search. The last few indexes are remembered."""
    code_points, boundaries = _code_points(words)
    is_used = np.bincount(code_points) > 0
    letters = np.cumsum(is_used, dtype=np.uint32)[code_points]
    letter_bits = _assign_bits(letters, len(words))

    lengths = np.diff(boundaries)
    slot_of_word = np.empty(len(words), np.int64)
    bands = []
    n_slots = 0
    for length in np.unique(lengths):
        members = np.flatnonzero(lengths == length)
        slot_of_word[members] = n_slots + np.arange(len(members))
        padded_size = math.ceil(len(members) / _WORDS_PER_BLOCK) * _WORDS_PER_BLOCK
        bands.append([length, n_slots, n_slots + len(members), n_slots + padded_size])
        n_slots += padded_size

    starts = np.zeros(n_slots, np.uint64)
    starts[slot_of_word] = boundaries[:-1]
    masks = np.zeros(n_slots, np.uint64)
    masks[slot_of_word] = _letter_masks(letters, boundaries, letter_bits)
    alphabet = np.flatnonzero(is_used)
    band_table = np.array(bands, np.int64)
    return EditIndex(alphabet, letter_bits, letters, starts, masks, band_table, slot_of_word)


def _assign_bits(letters: np.ndarray, n_words: int) -> np.ndarray:
    """Return a table of letters x their first four occurrences in a word, with a bit for each.

    The 64 commonest occurrences get a bit each. The rest share, which only weakens the bound.
    """
    mean_count_per_word = np.bincount(letters) / n_words
    # About this share of the words has a letter 1, 2, 3 or 4 times, by Poisson's formula.
    expected_share = mean_count_per_word[:, None] ** np.arange(1, 5) / [1, 2, 6, 24]
    order = np.argsort(-expected_share.ravel(), kind="stable")
    rank = np.argsort(order).reshape(expected_share.shape)
    return np.uint64(1) << np.where(rank < 64, rank, 63 - rank % 48).astype(np.uint64)


def _code_points(words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """Return all the words' code points in a row, and the boundaries between words, from 0."""
    code_points = np.frombuffer("".join(words).encode("utf-32-le", "surrogatepass"), np.uint32)
    return code_points, np.cumsum([0, *map(len, words)], dtype=np.int64)


def _letter_masks(
    letters: np.ndarray, boundaries: np.ndarray, letter_bits: np.ndarray
) -> np.ndarray:
    """Return a 64-bit mask for each word, with a bit set for each occurrence of each letter."""
    masks = np.zeros(len(boundaries) - 1, np.uint64)
    _fill_masks(letters, boundaries, letter_bits, np.zeros(len(letter_bits), np.int64), masks)
    return masks


@compile_entry_point
def _fill_masks(
    letters: np.ndarray,
    boundaries: np.ndarray,
    letter_bits: np.ndarray,
    times_seen: np.ndarray,
    masks: np.ndarray,
) -> None:
    """Set the bits of each word's letters in `masks`. `times_seen` is scratch space of zeros."""
    for word in range(len(masks)):
        for position in range(boundaries[word], boundaries[word + 1]):
            letter = letters[position]
            if times_seen[letter] < letter_bits.shape[1]:
                masks[word] |= letter_bits[letter, times_seen[letter]]
            times_seen[letter] += 1
        for position in range(boundaries[word], boundaries[word + 1]):
            times_seen[letters[position]] = 0


@compile_internal
def _count_bits(x: np.uint64) -> np.uint64:
    """Count the bits that are set. The compiler makes one instruction of this known formula."""
    x = x - ((x >> uint64(1)) & uint64(0x5555555555555555))
    x = (x & uint64(0x3333333333333333)) + ((x >> uint64(2)) & uint64(0x3333333333333333))
    x = (x + (x >> uint64(4))) & uint64(0x0F0F0F0F0F0F0F0F)
    return (x * uint64(0x0101010101010101)) >> uint64(56)


@compile_internal
def _fill_bounds(
    form_mask: np.uint64, words_longer_by: int, masks: np.ndarray, bounds: np.ndarray
) -> None:
    """Write into `bounds` the fewest edits that could turn a form into each word of one band."""
    n_insertions = uint64(max(words_longer_by, 0))
    n_deletions = uint64(max(-words_longer_by, 0))
    for slot in range(len(masks)):
        only_in_form = _count_bits(form_mask & ~masks[slot])
        only_in_word = _count_bits(masks[slot] & ~form_mask)
        bound = max(only_in_form + n_insertions, only_in_word + n_deletions)
        bounds[slot] = min(bound, uint64(_NEVER - 1))


@compile_internal
def _tally_distances(
    positions_of_letter: np.ndarray,
    form_length: int,
    letters: np.ndarray,
    word_starts: np.ndarray,
    word_length: int,
    myers_vectors: np.ndarray,
    words_at_distance: np.ndarray,
) -> None:
    """Work out a form's edit distance to each word of a batch, and count it in `words_at_distance`.

    This is the bit-vector algorithm of Myers (1999), with one lane for each word. The words have
    one length, and `word_starts` says where each begins in `letters`.
    """
    # A bit says whether the distance goes up, or down, from one letter of the form to the next.
    ups, downs, matches = myers_vectors[0], myers_vectors[1], myers_vectors[2]
    for lane in range(_WORDS_PER_BATCH):
        ups[lane] = ~uint64(0)
        downs[lane] = uint64(0)
    for position in range(word_length):
        for lane in range(len(word_starts)):
            matches[lane] = positions_of_letter[letters[word_starts[lane] + uint64(position)]]
        for lane in range(len(matches)):
            up, down, match = ups[lane], downs[lane], matches[lane]
            diagonal_same = (((match & up) + up) ^ up) | match | down
            horizontal_up = ((down | ~(diagonal_same | up)) << uint64(1)) | uint64(1)
            ups[lane] = ((up & diagonal_same) << uint64(1)) | ~(diagonal_same | horizontal_up)
            downs[lane] = horizontal_up & diagonal_same
    form_bits = ~uint64(0) >> uint64(64 - form_length)
    for lane in range(len(word_starts)):
        n_ups = _count_bits(ups[lane] & form_bits)
        n_downs = _count_bits(downs[lane] & form_bits)
        words_at_distance[uint64(word_length) + n_ups - n_downs] += 1


@compile_internal
def _collect_words_with_bound(
    bound: int,
    bounds: np.ndarray,
    starts: np.ndarray,
    flags: np.ndarray,
    flags_by_eight: np.ndarray,
    candidate_starts: np.ndarray,
) -> int:
    """Put the starts of a band's words with this bound in `candidate_starts`, and count them."""
    for slot in range(len(bounds)):
        flags[slot] = bounds[slot] == uint8(bound)
    n_candidates = 0
    for block in range(len(bounds) // _WORDS_PER_BLOCK):
        flag_bits = uint64(0)
        for part in range(8):  # The product gathers eight flags in its top byte.
            gathered = flags_by_eight[uint64(8 * block + part)] * uint64(0x0102040810204080)
            flag_bits |= (gathered >> uint64(56)) << uint64(8 * part)
        while flag_bits:
            lowest_bit = _count_bits(~flag_bits & (flag_bits - uint64(1)))
            start = starts[uint64(_WORDS_PER_BLOCK * block) + lowest_bit]
            candidate_starts[uint64(n_candidates)] = start
            n_candidates += 1
            flag_bits &= flag_bits - uint64(1)  # This clears the lowest bit.
    return n_candidates


@compile_internal
def _mean_of_closest(words_at_distance: np.ndarray, n_closest: int) -> float:
    """Return the mean of the `n_closest` smallest distances, from the count of words at each."""
    total = 0
    n_wanted = n_closest
    for distance in range(len(words_at_distance)):
        n_taken = min(n_wanted, words_at_distance[distance])
        total += n_taken * distance
        n_wanted -= n_taken
    return total / n_closest


@compile_entry_point
def _search(
    form_letters: np.ndarray,
    form_boundaries: np.ndarray,
    form_masks: np.ndarray,
    skipped_slots: np.ndarray,
    n_closest: int,
    letters: np.ndarray,
    starts: np.ndarray,
    masks: np.ndarray,
    bands: np.ndarray,
    workspace: _Workspace,
    results: np.ndarray,
) -> None:
    """Write each form's mean distance to its closest words, and its neighbour count, in `results`.

    This is the compiled body of `EditIndex.search`, and `letters` to `bands` are that index's.
    `skipped_slots` has each form's own slot, or -1.
    """
    positions_of_letter = workspace.positions_of_letter
    bounds = workspace.bounds
    candidate_starts = workspace.candidate_starts
    words_at_distance = workspace.words_at_distance
    for form in range(len(form_masks)):
        form_start = form_boundaries[form]
        form_length = form_boundaries[form + 1] - form_start
        for position in range(form_length):
            letter = form_letters[form_start + position]
            positions_of_letter[letter] |= uint64(1) << uint64(position)
        for distance in range(len(words_at_distance)):
            words_at_distance[distance] = 0

        n_closer = 0  # words at a distance below the bound that is being visited
        for bound in range(_NEVER):
            for band in range(len(bands)):
                word_length, first = bands[band, 0], bands[band, 1]
                words_end, band_end = bands[band, 2], bands[band, 3]
                length_difference = min(abs(word_length - form_length), _NEVER - 1)
                if length_difference == bound:  # The band's words could not be reached earlier.
                    _fill_bounds(
                        form_masks[form],
                        word_length - form_length,
                        masks[first:words_end],
                        bounds[first:words_end],
                    )
                    if first <= skipped_slots[form] < words_end:
                        bounds[skipped_slots[form]] = _NEVER
                if length_difference > bound:
                    continue
                # Every neighbour counts, so the bounds 0 and 1 are searched to the end.
                if bound > 1 and n_closer + words_at_distance[bound] >= n_closest:
                    continue
                n_candidates = _collect_words_with_bound(
                    bound,
                    bounds[first:band_end],
                    starts[first:band_end],
                    workspace.flags,
                    workspace.flags_by_eight,
                    candidate_starts,
                )
                n_one_edit_before = words_at_distance[1]
                for batch_start in range(0, n_candidates, _WORDS_PER_BATCH):
                    batch_end = min(n_candidates, batch_start + _WORDS_PER_BATCH)
                    _tally_distances(
                        positions_of_letter,
                        form_length,
                        letters,
                        candidate_starts[batch_start:batch_end],
                        word_length,
                        workspace.myers_vectors,
                        words_at_distance,
                    )
                    if bound > 1 and n_closer + words_at_distance[bound] >= n_closest:
                        break
                if word_length == form_length:  # A single edit can then only be a substitution.
                    results[1, form] += words_at_distance[1] - n_one_edit_before
            n_closer += words_at_distance[bound]
            if bound > 0 and n_closer + words_at_distance[bound + 1] >= n_closest:
                break

        results[0, form] = _mean_of_closest(words_at_distance, n_closest)
        for position in range(form_length):
            positions_of_letter[form_letters[form_start + position]] = 0
