"""Who sees which items in which condition (Westfall, Kenny & Judd, 2014).

Participants fall into groups and items into sets. A block is one group with one set.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from math import prod

import numpy as np

from optseg.core.errors import OptsegError, check_choice, unknown
from optseg.core.spelling import option
from optseg.files.tables import name_key

# For each (group, set) that meet: the condition's code in each presentation of an item.
BLOCKS: dict[str, dict[tuple[int, int], tuple[int, ...]]] = {
    "crossed": {(0, 0): (-1, 1)},
    "counterbalanced": {(0, 0): (-1,), (0, 1): (1,), (1, 0): (1,), (1, 1): (-1,)},
    "items-within": {(0, 0): (-1,), (0, 1): (1,)},
    "participants-within": {(0, 0): (-1,), (1, 0): (1,)},
    "both-within": {(0, 0): (-1,), (1, 1): (1,)},
}
BETWEEN_PARTICIPANTS = ("participants-within", "both-within")
BETWEEN_ITEMS = ("items-within", "both-within")
TESTS = {"first": (0,), "second": (1,), "interaction": (0, 1)}


@dataclass(frozen=True)
class Block:
    group: int
    item_set: int
    codes: tuple[int, ...]  # of the tested term

    @property
    def sign(self) -> float:
        """What is left of an intercept in the mean of code x response."""
        return float(np.mean(self.codes))


@dataclass(frozen=True)
class Design:
    factors: tuple[str, ...]  # each one's design
    tested: tuple[int, ...] = (0,)  # the factors whose product is tested
    names: tuple[str, ...] = ()  # of the factors, if the user's lists or pilot give them
    step: int = 1  # participants in a round of the user's own counterbalancing

    def splits(self, side: int) -> list[int]:
        """Into how many each factor divides the participants (0) or the items (1)."""
        return [1 + max(pair[side] for pair in BLOCKS[name]) for name in self.factors]

    @property
    def n_groups(self) -> int:
        return prod(self.splits(0))

    @property
    def n_sets(self) -> int:
        return prod(self.splits(1))

    @cached_property
    def blocks(self) -> list[Block]:
        blocks = []
        for parts in product(*(BLOCKS[name].items() for name in self.factors)):
            group, item_set = (
                int(np.ravel_multi_index([pair[side] for pair, _ in parts], self.splits(side)))
                for side in (0, 1)
            )
            shown = product(*(codes for _, codes in parts))
            blocks.append(
                Block(group, item_set, tuple(prod(c[f] for f in self.tested) for c in shown))
            )
        return blocks

    @property
    def varies_within_participants(self) -> bool:
        return any(self.factors[f] not in BETWEEN_PARTICIPANTS for f in self.tested)

    @property
    def varies_within_items(self) -> bool:
        return any(self.factors[f] not in BETWEEN_ITEMS for f in self.tested)

    @property
    def plain_groups(self) -> np.ndarray:
        """Each group's number if counterbalancing is ignored."""
        places = np.unravel_index(np.arange(self.n_groups), self.splits(0))
        kept = [
            place * (name != "counterbalanced")
            for place, name in zip(places, self.factors, strict=True)
        ]
        return np.unique(np.ravel_multi_index(kept, self.splits(0)), return_inverse=True)[1]

    def __str__(self) -> str:
        return " x ".join(self.factors)


def tested_by(test: str | None, factors: list[str]) -> tuple[int, ...] | None:
    """The places of the factors whose product is tested. `factors` are their names, if known."""
    if test is None:
        return None
    places = {name_key(name): at for at, name in enumerate(factors)}
    parts = [name_key(part).removesuffix("_level") for part in re.split("[:*]", test)]
    places |= {name.removesuffix("_level"): at for name, at in places.items()}
    if len(parts) <= 2 and set(parts) <= set(places):
        return tuple(sorted({places[part] for part in parts}))
    if test not in TESTS:
        raise unknown("test", test, [*factors, *TESTS])
    return TESTS[test]


def design_of(names: list[str], test: str | None, factors: Sequence[str] = ()) -> Design:
    for name in names:
        check_choice("design", name, list(BLOCKS))
    if not 1 <= len(names) <= 2:
        raise OptsegError(
            f"{option('design')} takes one of {', '.join(BLOCKS)}; or two, for a 2 x 2."
        )
    tested = tested_by(test, list(factors))
    if tested is None and len(names) == 2:
        raise OptsegError(f"For a 2 x 2, give {option('test')}: first, second or interaction.")
    if tested is None or (len(names) == len(factors) == 1 and test not in TESTS):
        return Design(tuple(names), names=tuple(factors) if len(factors) == 1 else ())
    return Design((names[0], names[-1]), tested, tuple(factors) if len(factors) == 2 else ())
