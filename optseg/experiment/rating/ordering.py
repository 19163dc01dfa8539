"""Sets of items to show, as a stream of rounds that each use every item once.

Participants take their trials from the stream in turn, so after any number of them the items'
appearances differ by at most one. The stream never looks ahead, so it can be made longer later.
"""

import random
from collections.abc import Callable, Iterator
from functools import cache
from itertools import permutations
from operator import getitem

from optseg.experiment.shuffling import shuffled

# Beyond this share of all pairs, a round without a repeat is hard to find, and the count restarts.
FULLEST = 0.55
_count_at: Callable[[list[int], int], int] = getitem


def item_sets(n_items: int, size: int, per_person: int, rng: random.Random) -> Iterator[list[int]]:
    """Endless sets of `size` items. Nobody's `per_person` sets hold an item twice."""
    slots = size * per_person
    met, pairs = [0] * n_items, 0  # each item's earlier companions, as bits
    positions = [[0] * size for _ in range(n_items)]
    begun: list[int] = []  # the items of the participant whose trials are not complete
    while True:
        left = begun[len(begun) - len(begun) % size :]  # of a set that this round completes
        due = slots - len(begun)
        order = shuffled(list(range(n_items)), rng)
        seen = set(begun)
        first = [item for item in order if item not in seen][:due]
        taken = set(first)
        line = left + first + [item for item in order if item not in taken]
        if size > 1:
            pairs += n_items * (size - 1)
            if pairs > FULLEST * n_items * (n_items - 1):
                met, pairs = [0] * n_items, n_items * (size - 1)
            _part_companions(line, size, len(left), len(left) + due, seen, met, rng)
        for start in range(0, len(line) - size + 1, size):
            members = line[start : start + size]
            for item in members:
                met[item] |= sum(1 << other for other in members if other != item)
            yield _placed(members, positions) if size > 1 else members
        begun += line[len(left) :]
        begun = begun[len(begun) - len(begun) % slots :]


def _part_companions(
    line: list[int],
    size: int,
    fixed: int,
    boundary: int,
    seen: set[int],
    met: list[int],
    rng: random.Random,
) -> None:
    """Swap items between sets until none has met before. Places before `fixed` stay as they
    are, and those before `boundary` cannot take an item in `seen`."""
    n = len(line)
    sets = [sum(1 << item for item in line[start : start + size]) for start in range(0, n, size)]
    for _ in range(30):
        clashing = [a for a in range(fixed, n) if met[line[a]] & sets[a // size]]
        if not clashing:
            return
        for a in clashing:
            x = line[a]
            home = sets[a // size] ^ 1 << x
            if not (now := (met[x] & home).bit_count()):
                continue
            best, lowest, start = None, 1, int(rng.random() * (n - fixed))
            for step in range(min(n - fixed, 400)):
                b = fixed + (start + step) % (n - fixed)
                y = line[b]
                if (change := (met[y] & home).bit_count() - now) > 1 or b // size == a // size:
                    continue
                if (a < boundary and y in seen) or (b < boundary and x in seen):
                    continue
                away = sets[b // size] ^ 1 << y
                change += (met[x] & away).bit_count() - (met[y] & away).bit_count()
                if change < lowest:  # a swap that changes nothing may still open a way
                    best, lowest = b, change
                    if change < 0:
                        break
            if best is not None:
                both = 1 << x | 1 << line[best]
                sets[a // size] ^= both
                sets[best // size] ^= both
                line[a], line[best] = line[best], x


@cache
def _orders(size: int) -> list[tuple[tuple[int, ...], list[int]]]:
    """Each order of a set's members, with the place that it gives to each member."""
    return [(own, [own.index(n) for n in range(size)]) for own in permutations(range(size))]


def _placed(members: list[int], positions: list[list[int]]) -> list[int]:
    """The order that puts each item where it has been least."""
    counts = [positions[item] for item in members]
    order, _ = min(_orders(len(members)), key=lambda own: sum(map(_count_at, counts, own[1])))
    for place, index in enumerate(order):
        counts[index][place] += 1
    return [members[index] for index in order]
