"""A random order without long runs, in which related items stand apart.

Items are dealt from a shuffled deck, and one that does not fit waits for its turn. Those left at
the end go to random places where they fit. Half of the orders are then reversed, so that no item is
more likely early than late.
"""

import random
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from optseg.core.errors import OptsegError
from optseg.core.option_names import option
from optseg.experiment.shuffling import shuffled

FILLERS, TRIES = 2, 30  # at the start of each block; and at an order


class Item(NamedTuple):
    cells: dict[str, str]  # as in the design
    kinds: int  # a bit for its answer, and for its level of each condition
    ties: int  # a bit for each set of related items that it is in


def bits_of(rows: Sequence[Sequence[object]]) -> list[int]:
    """A bit for each value that occurs more than once."""
    shared = [
        own for own, count in Counter(v for row in rows for v in set(row)).items() if count > 1
    ]
    places = {value: 1 << at for at, value in enumerate(shared)}
    return [sum({places.get(value, 0) for value in row}) for row in rows]


def check_runs(counts: dict[str, int], total: int, most: int) -> None:
    """`counts` has the trials of each answer and condition, by a name for messages."""
    for name, count in counts.items():
        if count > most * (total - count + 1):
            needed = -(-count // (total - count + 1))
            raise OptsegError(
                f"{count:,} of a person's {total:,} trials have {name}, so more than {most} of "
                "them must come in a row. Balance the items, or give "
                f"{option('max_run', needed + 1)}."
            )


def ordered(items: list[Item], most: int, apart: int, rng: random.Random) -> list[Item]:
    for _ in range(TRIES):
        order, left = _dealt(shuffled(items, rng), most, apart)
        if all(_inserted(order, item, most, apart, rng) for item in left):
            return order[::-1] if rng.random() < 0.5 else order
    related = f", and {apart} trials between related items" * any(item.ties for item in items)
    raise OptsegError(
        f"No order of these {len(items):,} trials was found with at most {most} in a row of one "
        f"answer or condition{related}. Raise {option('max_run')}"
        + f", or lower {option('related_apart')}" * bool(related)
        + "."
    )


def _dealt(deck: list[Item], most: int, apart: int) -> tuple[list[Item], list[Item]]:
    order: list[Item] = []
    waiting: list[Item] = []
    while True:
        full = -1 if len(order) >= most else 0
        for item in order[-most:]:
            full &= item.kinds
        near = 0
        for item in order[len(order) - apart :] if len(order) >= apart else order:
            near |= item.ties
        for at, item in enumerate(waiting):
            if not (item.kinds & full or item.ties & near):
                order.append(waiting.pop(at))
                break
        else:
            while deck and (deck[-1].kinds & full or deck[-1].ties & near):
                waiting.append(deck.pop())
            if not deck:
                return order, waiting
            order.append(deck.pop())


def _inserted(order: list[Item], item: Item, most: int, apart: int, rng: random.Random) -> bool:
    def fits(at: int) -> bool:
        if any(own.ties & item.ties for own in order[max(0, at - apart) : at + apart]):
            return False
        around = order[max(0, at - most) : at + most]
        for start in range(len(around) - most + 1):
            shared = item.kinds
            for own in around[start : start + most]:
                shared &= own.kinds
            if shared:
                return False
        return True

    # A few random places nearly always do. Then all are tried, from a random one on.
    places = len(order) + 1
    guesses = [int(rng.random() * places) for _ in range(12)]
    for at in (*guesses, *range(guesses[0], places), *range(guesses[0])):
        if fits(at):
            order.insert(at, item)
            return True
    return False


def block_count(n_items: int, size: int) -> int:
    return max(1, round(n_items / size)) if size else 1


def in_blocks(
    items: list[Item],
    spare: list[Item],
    practice: int,
    size: int,
    most: int,
    apart: int,
    rng: random.Random,
) -> list[tuple[str, int, Item]]:
    """The first spare items are the practice. The rest open the blocks, since people are slow on
    the first trials after a break."""
    trials = [("practice", 0, item) for item in _loosely(spare[:practice], most, rng)]
    order, count = ordered(items, most, apart, rng), block_count(len(items), size)
    fillers: list[Item] = []
    for block in range(count):
        own = order[block * len(order) // count : (block + 1) * len(order) // count]
        # A filler's answer differs from its neighbour's, so that it lengthens no run.
        for neighbour in [trials[-1][2] if trials else None, own[0]][
            : FILLERS * (len(spare) > practice)
        ]:
            avoided = neighbour and neighbour.cells["expected"]
            if all(item.cells["expected"] == avoided for item in fillers):
                fillers += shuffled(spare[practice:], rng)
            filler = min(fillers, key=lambda item: item.cells["expected"] == avoided)
            fillers.remove(filler)
            trials.append(("filler", block + 1, filler))
        trials += [("main", block + 1, item) for item in own]
    return trials


def _loosely(items: list[Item], most: int, rng: random.Random) -> list[Item]:
    """Lopsided practice items are no reason to refuse a study."""
    try:
        return ordered(items, most, 0, rng)
    except OptsegError:
        return shuffled(items, rng)
