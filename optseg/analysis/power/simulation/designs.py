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

from optseg.core.errors import OptsegError, check_choice, unknown_name_error
from optseg.core.option_names import option
from optseg.files.tables import name_key

# For each design, and each (group, set) that meet in it: the condition's code in each
# presentation of an item.
BLOCKS_OF_DESIGN: dict[str, dict[tuple[int, int], tuple[int, ...]]] = {
    "crossed": {(0, 0): (-1, 1)},
    "counterbalanced": {(0, 0): (-1,), (0, 1): (1,), (1, 0): (1,), (1, 1): (-1,)},
    "items-within": {(0, 0): (-1,), (0, 1): (1,)},
    "participants-within": {(0, 0): (-1,), (1, 0): (1,)},
    "both-within": {(0, 0): (-1,), (1, 1): (1,)},
}
BETWEEN_PARTICIPANTS = ("participants-within", "both-within")
BETWEEN_ITEMS = ("items-within", "both-within")
FACTORS_OF_TEST = {"first": (0,), "second": (1,), "interaction": (0, 1)}


@dataclass(frozen=True)
class Block:
    """The trials in which one group of participants sees one set of items."""

    group: int
    item_set: int
    codes: tuple[int, ...]  # the tested term's code, -1 or 1, in each presentation of an item

    @property
    def mean_code(self) -> float:
        """Return the mean code, which is what is left of an intercept in mean(code x response)."""
        return float(np.mean(self.codes))


@dataclass(frozen=True)
class Design:
    """A study with one factor of two levels, or a 2 x 2, and the term that is tested in it."""

    factor_designs: tuple[str, ...]  # for each factor, a name such as "counterbalanced"
    tested_factors: tuple[int, ...] = (0,)  # the positions of the factors whose product is tested
    factor_names: tuple[str, ...] = ()  # empty unless the user's lists, study or pilot give them
    round_size: int = 1  # the participants in one round of the user's counterbalancing

    @property
    def groups_per_factor(self) -> list[int]:
        """Return into how many groups, 1 or 2, each factor divides the participants."""
        return [
            1 + max(group for group, _ in BLOCKS_OF_DESIGN[name]) for name in self.factor_designs
        ]

    @property
    def sets_per_factor(self) -> list[int]:
        """Return into how many sets, 1 or 2, each factor divides the items."""
        return [
            1 + max(item_set for _, item_set in BLOCKS_OF_DESIGN[name])
            for name in self.factor_designs
        ]

    @property
    def n_groups(self) -> int:
        """Return the number of groups of participants."""
        return prod(self.groups_per_factor)

    @property
    def n_sets(self) -> int:
        """Return the number of sets of items."""
        return prod(self.sets_per_factor)

    @cached_property
    def blocks(self) -> list[Block]:
        """Return a block for each group of participants and each set of items that it sees."""
        blocks = []
        for combination in product(
            *(BLOCKS_OF_DESIGN[name].items() for name in self.factor_designs)
        ):
            groups = [group for (group, _), _ in combination]
            item_sets = [item_set for (_, item_set), _ in combination]
            presentations = product(*(codes for _, codes in combination))
            tested_codes = tuple(
                prod(codes[factor] for factor in self.tested_factors) for codes in presentations
            )
            group = int(np.ravel_multi_index(groups, self.groups_per_factor))
            item_set = int(np.ravel_multi_index(item_sets, self.sets_per_factor))
            blocks.append(Block(group, item_set, tested_codes))
        return blocks

    @property
    def varies_within_participants(self) -> bool:
        """Return whether each participant has both levels of at least one tested factor."""
        return any(self.factor_designs[f] not in BETWEEN_PARTICIPANTS for f in self.tested_factors)

    @property
    def varies_within_items(self) -> bool:
        """Return whether each item occurs in both levels of at least one tested factor."""
        return any(self.factor_designs[f] not in BETWEEN_ITEMS for f in self.tested_factors)

    @property
    def groups_without_counterbalancing(self) -> np.ndarray:
        """Return a number for each group, the same for groups that differ only in their list."""
        levels = list(np.unravel_index(np.arange(self.n_groups), self.groups_per_factor))
        for factor, name in enumerate(self.factor_designs):
            if name == "counterbalanced":
                levels[factor] = np.zeros_like(levels[factor])
        merged_groups = np.ravel_multi_index(levels, self.groups_per_factor)
        return np.unique(merged_groups, return_inverse=True)[1]

    def __str__(self) -> str:
        return " x ".join(self.factor_designs)


def parse_test(test: str | None, factor_names: list[str]) -> tuple[int, ...] | None:
    """Return the positions of the factors that the option `test` names, or None if it is None.

    `test` is "first", "second", "interaction", one of `factor_names`, or two of them as in "a:b".
    A name's ending "_level" may be left out.
    """
    if test is None:
        return None
    positions = {name_key(name): position for position, name in enumerate(factor_names)}
    positions |= {name.removesuffix("_level"): position for name, position in positions.items()}
    tested_names = [name_key(name).removesuffix("_level") for name in re.split("[:*]", test)]
    if len(tested_names) <= 2 and set(tested_names) <= set(positions):
        return tuple(sorted({positions[name] for name in tested_names}))
    if test not in FACTORS_OF_TEST:
        raise unknown_name_error("test", test, [*factor_names, *FACTORS_OF_TEST])
    return FACTORS_OF_TEST[test]


def parse_design(
    factor_designs: list[str], test: str | None, factor_names: Sequence[str] = ()
) -> Design:
    """Return the design that the options `design` and `test` describe, or refuse them.

    One name in `factor_designs`, with a `test` such as "interaction", holds for both factors of a
    2 x 2. `factor_names` are kept only if there is one for each factor.
    """
    for name in factor_designs:
        check_choice("design", name, list(BLOCKS_OF_DESIGN))
    if not 1 <= len(factor_designs) <= 2:
        raise OptsegError(
            f"{option('design')} takes one of {', '.join(BLOCKS_OF_DESIGN)}; or two, for a 2 x 2."
        )
    tested_factors = parse_test(test, list(factor_names))
    if tested_factors is None and len(factor_designs) == 2:
        raise OptsegError(f"For a 2 x 2, give {option('test')}: first, second or interaction.")
    has_one_factor = len(factor_designs) == 1 and len(factor_names) == 1
    is_test_the_only_factor = has_one_factor and test not in FACTORS_OF_TEST
    if tested_factors is None or is_test_the_only_factor:
        names = tuple(factor_names) if len(factor_names) == 1 else ()
        return Design(tuple(factor_designs), factor_names=names)
    names = tuple(factor_names) if len(factor_names) == 2 else ()
    return Design((factor_designs[0], factor_designs[-1]), tested_factors, names)
