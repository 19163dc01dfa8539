"""An exact search for the closest words, which works out few edit distances.

Each letter that one word has and the other lacks takes an edit. With a word's letters as bits, that
lower bound costs a few instructions. Words are visited in the order of their bounds, until none
that is left can be among the closest.

Everything that the compiled code calls stays here, because numba's cache only notices edits here.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numba import uint8, uint64

from optseg.engine.lanes import called, compiled

LONGEST = 64  # a form that is searched for has one bit a letter
_BLOCK = 64  # words whose bounds are tested at once
_BATCH = 32  # words whose distances are worked out side by side
_FAR = 255


class _Scratch(NamedTuple):
    """What the search works in, since compiled code allocates nothing."""

    where: np.ndarray  # per letter: its positions in the form, as bits
    bounds: np.ndarray  # per place
    flags: np.ndarray  # per place
    eights: np.ndarray  # the flags, eight at a time
    found: np.ndarray
    work: np.ndarray
    tally: np.ndarray  # words at each distance


@dataclass(frozen=True)
class EditIndex:
    """The words lie in bands of one length. A band fills whole blocks, with gaps at its end."""

    alphabet: np.ndarray  # code points, sorted. A letter's number is its place here, plus 1.
    bits: np.ndarray  # letters x their first, second... occurrence in a word: the bit for each
    letters: np.ndarray  # of all words, in a row
    starts: np.ndarray  # of each place's word in `letters`
    masks: np.ndarray  # each place's letters, as bits
    bands: np.ndarray  # rows of: length, first place, end of the words, end of the gaps
    places: np.ndarray  # of each word

    def search(self, forms: Sequence[str], own: np.ndarray, count: int) -> np.ndarray:
        points, edges = _code_points(forms)
        at = np.minimum(np.searchsorted(self.alphabet, points), len(self.alphabet) - 1)
        letters = np.where(self.alphabet[at] == points, at + 1, 0).astype(np.uint32)
        masks = _masks(letters, edges, self.bits)
        skipped = np.where(own < 0, -1, self.places[own])
        n, result = len(self.masks), np.zeros((2, len(forms)))
        scratch = _Scratch(
            where=np.zeros(len(self.bits), np.uint64),
            bounds=np.full(n, _FAR, np.uint8),
            flags=(flags := np.zeros(n, np.uint8)),
            eights=flags.view(np.uint64),
            found=np.zeros(n, np.uint64),
            work=np.zeros((3, _BATCH), np.uint64),
            tally=np.zeros(max(self.bands[-1, 0], LONGEST, _FAR) + 1, np.int64),
        )
        stored = self.letters, self.starts, self.masks, self.bands
        _search(letters, edges, masks, skipped, count, *stored, scratch, result)
        return result


@lru_cache(4)
def index_of(words: tuple[str, ...]) -> EditIndex:
    points, edges = _code_points(words)
    alphabet = np.flatnonzero(np.bincount(points))
    letters = np.cumsum(np.bincount(points) > 0, dtype=np.uint32)[points]
    # The commonest occurrences get a bit each. The rest share, which only weakens the bound.
    share = np.bincount(letters) / len(words)
    expected = share[:, None] ** np.arange(1, 5) / [1, 2, 6, 24]
    rank = np.argsort(np.argsort(-expected.ravel(), kind="stable")).reshape(expected.shape)
    bits = np.uint64(1) << np.where(rank < 64, rank, 63 - rank % 48).astype(np.uint64)

    lengths, places, bands, end = np.diff(edges), np.empty(len(words), np.int64), [], 0
    for length in np.unique(lengths):
        members = np.flatnonzero(lengths == length)
        places[members] = end + np.arange(len(members))
        bands.append([length, end, end + len(members), end - (-len(members) // _BLOCK) * _BLOCK])
        end = bands[-1][-1]
    starts, masks = np.zeros(end, np.uint64), np.zeros(end, np.uint64)
    starts[places], masks[places] = edges[:-1], _masks(letters, edges, bits)
    return EditIndex(alphabet, bits, letters, starts, masks, np.array(bands, np.int64), places)


def _code_points(words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """All in a row, and where each word starts and ends."""
    points = np.frombuffer("".join(words).encode("utf-32-le", "surrogatepass"), np.uint32)
    return points, np.cumsum([0, *map(len, words)], dtype=np.int64)


def _masks(letters: np.ndarray, edges: np.ndarray, bits: np.ndarray) -> np.ndarray:
    masks = np.zeros(len(edges) - 1, np.uint64)
    _fill_masks(letters, edges, bits, np.zeros(len(bits), np.int64), masks)
    return masks


@compiled
def _fill_masks(
    letters: np.ndarray, edges: np.ndarray, bits: np.ndarray, seen: np.ndarray, masks: np.ndarray
) -> None:
    for word in range(len(masks)):
        for at in range(edges[word], edges[word + 1]):
            if seen[letters[at]] < bits.shape[1]:
                masks[word] |= bits[letters[at], seen[letters[at]]]
            seen[letters[at]] += 1
        for at in range(edges[word], edges[word + 1]):
            seen[letters[at]] = 0


@called
def _ones(x: np.uint64) -> np.uint64:
    """How many bits are set. The compiler knows this formula, and makes one instruction of it."""
    x = x - ((x >> uint64(1)) & uint64(0x5555555555555555))
    x = (x & uint64(0x3333333333333333)) + ((x >> uint64(2)) & uint64(0x3333333333333333))
    x = (x + (x >> uint64(4))) & uint64(0x0F0F0F0F0F0F0F0F)
    return (x * uint64(0x0101010101010101)) >> uint64(56)


@called
def _bound(mask: np.uint64, longer_by: int, masks: np.ndarray, bounds: np.ndarray) -> None:
    added, dropped = uint64(max(longer_by, 0)), uint64(max(-longer_by, 0))
    for at in range(len(masks)):
        least = max(_ones(mask & ~masks[at]) + added, _ones(masks[at] & ~mask) + dropped)
        bounds[at] = min(least, uint64(_FAR - 1))


@called
def _tally(
    where: np.ndarray,
    size: int,
    letters: np.ndarray,
    batch: np.ndarray,
    length: int,
    work: np.ndarray,
    tally: np.ndarray,
) -> None:
    """Count the edit distances to a batch of words of one length (Myers, 1999). `where` has the
    form's positions of each letter, as bits, and `batch` where each word starts."""
    ups, downs, same = work[0], work[1], work[2]
    for lane in range(_BATCH):
        ups[lane], downs[lane] = ~uint64(0), uint64(0)
    for step in range(length):
        for lane in range(len(batch)):
            same[lane] = where[letters[batch[lane] + uint64(step)]]
        for lane in range(len(same)):
            up, down, equal = ups[lane], downs[lane], same[lane]
            kept = (((equal & up) + up) ^ up) | equal | down
            rises = ((down | ~(kept | up)) << uint64(1)) | uint64(1)
            ups[lane] = ((up & kept) << uint64(1)) | ~(kept | rises)
            downs[lane] = rises & kept
    used = ~uint64(0) >> uint64(64 - size)
    for lane in range(len(batch)):
        tally[uint64(length) + _ones(ups[lane] & used) - _ones(downs[lane] & used)] += 1


@called
def _having(
    level: int,
    bounds: np.ndarray,
    starts: np.ndarray,
    flags: np.ndarray,
    eights: np.ndarray,
    found: np.ndarray,
) -> int:
    """Fill `found` with the starts of the words whose bound is `level`, and count them."""
    for at in range(len(bounds)):
        flags[at] = bounds[at] == uint8(level)
    count = 0
    for block in range(len(bounds) // _BLOCK):
        hits = uint64(0)
        for part in range(8):  # the product gathers eight flags in its top byte
            gathered = eights[uint64(8 * block + part)] * uint64(0x0102040810204080)
            hits |= (gathered >> uint64(56)) << uint64(8 * part)
        while hits:
            lowest = _ones(~hits & (hits - uint64(1)))
            found[uint64(count)] = starts[uint64(_BLOCK * block) + lowest]
            count, hits = count + 1, hits & (hits - uint64(1))
    return count


@compiled
def _search(
    forms: np.ndarray,
    edges: np.ndarray,
    form_masks: np.ndarray,
    skipped: np.ndarray,
    count: int,
    letters: np.ndarray,
    starts: np.ndarray,
    masks: np.ndarray,
    bands: np.ndarray,
    scratch: _Scratch,
    result: np.ndarray,
) -> None:
    where, bounds, flags, eights, found, work, tally = scratch
    for form in range(len(form_masks)):
        size = edges[form + 1] - edges[form]
        for at in range(size):
            where[forms[edges[form] + at]] |= uint64(1) << uint64(at)
        for distance in range(len(tally)):
            tally[distance] = 0
        closer = 0
        for level in range(_FAR):
            for band in range(len(bands)):
                length, first = bands[band, 0], bands[band, 1]
                last, end = bands[band, 2], bands[band, 3]
                apart = min(abs(length - size), _FAR - 1)
                if apart == level:
                    _bound(form_masks[form], length - size, masks[first:last], bounds[first:last])
                    if first <= skipped[form] < last:
                        bounds[skipped[form]] = _FAR
                # Every neighbour counts, so the first two levels are searched to the end.
                if apart > level or (level > 1 and closer + tally[level] >= count):
                    continue
                hits = _having(level, bounds[first:end], starts[first:end], flags, eights, found)
                before = tally[1]
                for at in range(0, hits, _BATCH):
                    batch = found[at : min(hits, at + _BATCH)]
                    _tally(where, size, letters, batch, length, work, tally)
                    if level > 1 and closer + tally[level] >= count:
                        break
                if length == size:  # then a single edit can only be a substitution
                    result[1, form] += tally[1] - before
            closer += tally[level]
            if level > 0 and closer + tally[level + 1] >= count:
                break
        total, wanted = 0, count
        for distance in range(len(tally)):
            taken = min(wanted, tally[distance])
            total, wanted = total + taken * distance, wanted - taken
        result[0, form] = total / count
        for at in range(size):
            where[forms[edges[form] + at]] = 0
