"""What the search is asked to do."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from optseg.engine.lanes import padded_zeros
from optseg.engine.sizes import shared_out

UNCHOSEN = -1


@dataclass(frozen=True)
class Conflict:
    """Items with the same code may not share a list. A code of -1 conflicts with nothing."""

    name: str
    codes: np.ndarray
    across_lists: bool = False  # then at most one of them is chosen at all
    # Items x items, sparse and symmetric: pairs that clash too, where clashing is not transitive.
    links: Any = None

    def of(self, items: np.ndarray) -> "Conflict":
        links = None if self.links is None else self.links[items][:, items]
        return replace(self, codes=self.codes[items], links=links)

    def between(self, some: np.ndarray, others: np.ndarray) -> np.ndarray:
        """Some x others: whether they clash."""
        shared = (self.codes[some, None] == self.codes[others]) & (self.codes[others] >= 0)
        return shared if self.links is None else shared | self.links[some][:, others].toarray()

    def groups(self) -> tuple[np.ndarray, np.ndarray]:
        """Items, and the number of a group that each is in. A link is a group of two."""
        items = np.flatnonzero(self.codes >= 0)
        if self.links is None:
            return items, self.codes[items]
        ends = np.array(self.links.nonzero())
        ends = ends[:, ends[0] < ends[1]]
        numbers = self.codes.max(initial=-1) + 1 + np.arange(ends.shape[1])
        return np.r_[items, ends.ravel()], np.r_[self.codes[items], numbers, numbers]


@dataclass(frozen=True)
class Allowance:
    """The costs of the chosen items, each in its list, add up to no more than `most`."""

    name: str
    costs: np.ndarray  # items x lists: -1, 0 or 1
    most: int

    @classmethod
    def needing(cls, name: str, needed: np.ndarray, n_lists: int) -> "Allowance":
        """Every one of the `needed` items is chosen, in any list."""
        return cls(name, np.outer(needed, np.full(n_lists, -1, np.int8)), -int(needed.sum()))

    @property
    def costly(self) -> np.ndarray:
        """Which items cost something in every list."""
        return self.costs.min(axis=1) > 0

    def spent(self, labels: np.ndarray) -> int:
        chosen = np.flatnonzero(labels >= 0)
        return int(self.costs[chosen, labels[chosen]].sum())


@dataclass(frozen=True)
class Shapes:
    """Limits on the Kolmogorov-Smirnov distance between cells. No swap goes further beyond them."""

    steps: np.ndarray  # items x features: the place of an item's value among the values, from 0
    limits: np.ndarray  # per feature


@dataclass(frozen=True)
class Problem:
    """The cells to fill, and the rules that always hold. A cell is a list within a condition.

    An item may enter the cells of its own condition, or stay unchosen.
    """

    condition: np.ndarray  # of each item, from 0
    n_lists: int
    # Items per list and condition. None assigns every item, in sizes within one of each other.
    sizes: np.ndarray | None = None
    conflicts: list[Conflict] = field(default_factory=list)
    unit: np.ndarray | None = None  # items with the same code move together
    fixed: np.ndarray | None = None  # the list that an item is in already, or -1
    # Codes to spread as evenly as the rules above allow, ahead of the objective.
    categories: list[np.ndarray] = field(default_factory=list)
    shapes: Shapes | None = None
    allowances: list[Allowance] = field(default_factory=list)
    start: np.ndarray | None = None  # labels that keep the rules, in place of random ones

    @property
    def n_items(self) -> int:
        return len(self.condition)

    @property
    def n_conditions(self) -> int:
        return int(self.condition.max()) + 1

    @property
    def n_chosen(self) -> int:
        return self.n_items if self.sizes is None else int(self.sizes.sum()) * self.n_conditions

    @property
    def cell_sizes(self) -> np.ndarray:
        """Conditions x lists, flat. Which lists of a condition are the longer ones may differ."""
        if self.sizes is not None:
            return np.tile(self.sizes, self.n_conditions)
        return np.concatenate([shared_out(n, self.n_lists) for n in np.bincount(self.condition)])

    @property
    def has_extras(self) -> bool:
        """Whether it has rules besides conflicts and fixed items."""
        return bool(self.categories or self.allowances or self.shapes or self.unit is not None)

    @property
    def held(self) -> np.ndarray:
        """Which items cannot move: those that are fixed, and the rest of their units."""
        if self.fixed is None:
            return np.zeros(self.n_items, bool)
        fixed = self.fixed >= 0
        return fixed if self.unit is None else np.isin(self.unit, self.unit[fixed])

    @property
    def needed(self) -> np.ndarray:
        """Which items must be chosen, though they may move."""
        needs = [(own.costs < 0).any(axis=1) for own in self.allowances]
        return np.any([np.zeros(self.n_items, bool), *needs], axis=0)

    def of(self, items: np.ndarray) -> "Problem":
        """The same problem with only these items."""
        return replace(
            self,
            condition=self.condition[items],
            conflicts=[conflict.of(items) for conflict in self.conflicts],
            unit=None if self.unit is None else self.unit[items],
            fixed=None if self.fixed is None else self.fixed[items],
            categories=[codes[items] for codes in self.categories],
            shapes=self.shapes and replace(self.shapes, steps=self.shapes.steps[items]),
            allowances=[replace(own, costs=own.costs[items]) for own in self.allowances],
            start=None if self.start is None else self.start[items],
        )

    def cells(self, labels: np.ndarray) -> np.ndarray:
        """Each item's cell. Every condition has one per list, then one for its unchosen items."""
        stride = self.n_lists + 1
        return (self.condition * stride + labels % stride).astype(np.uint32)

    def members(self, labels: np.ndarray) -> list[np.ndarray]:
        """The items of each cell that is filled."""
        cells = self.cells(labels)
        return [np.flatnonzero(cells == cell) for cell in np.unique(cells[labels >= 0])]

    def labels(self, cells: np.ndarray) -> np.ndarray:
        lists = cells.astype(np.int64) % (self.n_lists + 1)
        return np.where(lists == self.n_lists, UNCHOSEN, lists)


@dataclass(frozen=True)
class Columns:
    """Minimise these columns' sum of squares between cells, each cell weighted by its size."""

    values: np.ndarray  # items x columns, from padded_zeros, centred on the pool's means
    group: np.ndarray  # conditions x columns: a column compares the cells with equal numbers
    # Per column: how much the chosen items' distance from zero counts, from 0 to 1.
    pull: np.ndarray
    offsets: np.ndarray | None = None  # cells x columns, added to the cells' means
    tailed: np.ndarray | None = None  # per column: is it the mean or square of a long tail?
    moments: np.ndarray | None = None  # or of another feature whose shape is matched too?

    def scaled(self, which: np.ndarray | None, factor: float) -> "Columns":
        """With some columns multiplied. The pull toward the pool stays as strong as it was."""
        if which is None or not which.any():
            return self
        factors, values = np.where(which, factor, 1), padded_zeros(*self.values.shape)
        np.multiply(self.values, factors.astype(np.float32), out=values)
        return replace(self, values=values, pull=np.minimum(1, self.pull / factors**2))

    def of(self, items: np.ndarray) -> "Columns":
        if np.array_equal(items, np.arange(len(self.values))):
            return self
        values = padded_zeros(len(items), self.values.shape[1])
        values[:] = self.values[items]
        return replace(self, values=values)


@dataclass(frozen=True)
class Pairs:
    """Minimise the sum of `costs` over the pairs of items that share a cell."""

    costs: np.ndarray  # items x items, symmetric, float32, with a zero diagonal
    floor: float = -np.inf  # a loss that cannot be beaten: the search stops there


Objective = Columns | Pairs
