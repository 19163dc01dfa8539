"""What a search is asked to do: the cells to fill, the rules to keep, and the objective."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from optseg.engine.simd import padded_zeros
from optseg.engine.sizes import even_sizes

UNCHOSEN = -1


@dataclass(frozen=True)
class Conflict:
    """The rule that items with the same code may not share a list."""

    name: str
    codes: np.ndarray  # of each item; -1 conflicts with nothing
    across_lists: bool = False  # if so, at most one of them is chosen at all
    # Items x items, sparse and symmetric: pairs that clash too, where clashing is not transitive.
    links: Any = None

    def subset(self, items: np.ndarray) -> "Conflict":
        """Return the same rule for only these items, which are numbered anew from 0."""
        links = None if self.links is None else self.links[items][:, items]
        return replace(self, codes=self.codes[items], links=links)

    def clashes_between(self, row_items: np.ndarray, column_items: np.ndarray) -> np.ndarray:
        """Return a table that says whether each of `row_items` clashes with each column item."""
        column_codes = self.codes[column_items]
        share_a_code = (self.codes[row_items, None] == column_codes) & (column_codes >= 0)
        if self.links is None:
            return share_a_code
        return share_a_code | self.links[row_items][:, column_items].toarray()

    def group_memberships(self) -> tuple[np.ndarray, np.ndarray]:
        """Return two arrays of equal length: items, and a group of clashing items that each is in.

        Each code is a group, and each link is a group of two. So an item may appear several times.
        """
        items = np.flatnonzero(self.codes >= 0)
        if self.links is None:
            return items, self.codes[items]
        ends = np.array(self.links.nonzero())
        ends = ends[:, ends[0] < ends[1]]
        link_groups = self.codes.max(initial=-1) + 1 + np.arange(ends.shape[1])
        return np.r_[items, ends.ravel()], np.r_[self.codes[items], link_groups, link_groups]


@dataclass(frozen=True)
class Allowance:
    """The rule that the costs of the chosen items, each in its list, add up to `limit` or less."""

    name: str
    costs: np.ndarray  # items x lists: -1, 0 or 1
    limit: int

    @classmethod
    def requiring_items(cls, name: str, is_required: np.ndarray, n_lists: int) -> "Allowance":
        """Return the rule that every item for which `is_required` is true is in some list."""
        costs = np.outer(is_required, np.full(n_lists, -1, np.int8))
        return cls(name, costs, -int(is_required.sum()))

    @property
    def is_costly(self) -> np.ndarray:
        """Return, for each item, whether it costs something in every list."""
        return self.costs.min(axis=1) > 0

    def total_cost(self, labels: np.ndarray) -> int:
        """Return how much of the allowance the chosen items spend, in the lists of `labels`."""
        chosen = np.flatnonzero(labels >= 0)
        return int(self.costs[chosen, labels[chosen]].sum())


@dataclass(frozen=True)
class ShapeLimits:
    """Limits on the Kolmogorov-Smirnov distance between cells. No swap goes further beyond them."""

    ranks: np.ndarray  # items x features: the rank of an item's value among the values, from 0
    ks_limits: np.ndarray  # per feature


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
    shape_limits: ShapeLimits | None = None
    allowances: list[Allowance] = field(default_factory=list)
    start: np.ndarray | None = None  # labels that keep the rules, in place of random ones

    @property
    def n_items(self) -> int:
        """Return the number of items, chosen or not."""
        return len(self.condition)

    @property
    def n_conditions(self) -> int:
        return int(self.condition.max()) + 1

    @property
    def n_chosen(self) -> int:
        """Return the number of items that all cells together must hold."""
        return self.n_items if self.sizes is None else int(self.sizes.sum()) * self.n_conditions

    @property
    def cell_sizes(self) -> np.ndarray:
        """Return the size of each cell to fill, as conditions x lists, flattened.

        Without `sizes`, a search may make other lists of a condition the longer ones.
        """
        if self.sizes is not None:
            return np.tile(self.sizes, self.n_conditions)
        return np.concatenate([even_sizes(n, self.n_lists) for n in np.bincount(self.condition)])

    @property
    def has_extra_rules(self) -> bool:
        """Return whether the problem has categories, allowances, shape limits or units."""
        return bool(
            self.categories or self.allowances or self.shape_limits or self.unit is not None
        )

    @property
    def is_fixed(self) -> np.ndarray:
        """Return, for each item, whether it cannot move: it or a member of its unit is fixed."""
        if self.fixed is None:
            return np.zeros(self.n_items, bool)
        has_list = self.fixed >= 0
        return has_list if self.unit is None else np.isin(self.unit, self.unit[has_list])

    @property
    def must_be_chosen(self) -> np.ndarray:
        """Return, for each item, whether an allowance requires it to be in some list."""
        is_required = np.zeros(self.n_items, bool)
        for allowance in self.allowances:
            is_required |= (allowance.costs < 0).any(axis=1)
        return is_required

    def subset(self, items: np.ndarray) -> "Problem":
        """Return the same problem with only these items, which are numbered anew from 0."""
        shape_limits = self.shape_limits
        if shape_limits is not None:
            shape_limits = replace(shape_limits, ranks=shape_limits.ranks[items])
        return replace(
            self,
            condition=self.condition[items],
            conflicts=[conflict.subset(items) for conflict in self.conflicts],
            unit=None if self.unit is None else self.unit[items],
            fixed=None if self.fixed is None else self.fixed[items],
            categories=[codes[items] for codes in self.categories],
            shape_limits=shape_limits,
            allowances=[replace(rule, costs=rule.costs[items]) for rule in self.allowances],
            start=None if self.start is None else self.start[items],
        )

    def cells_of(self, labels: np.ndarray) -> np.ndarray:
        """Return the number of each item's cell, given its list in `labels`.

        Every condition has one cell for each list, and then one for its unchosen items.
        """
        cells_per_condition = self.n_lists + 1
        cells = self.condition * cells_per_condition + labels % cells_per_condition
        return cells.astype(np.uint32)

    def cell_members(self, labels: np.ndarray) -> list[np.ndarray]:
        """Return the items of each cell that has chosen items, in the order of the cells."""
        cells = self.cells_of(labels)
        return [np.flatnonzero(cells == cell) for cell in np.unique(cells[labels >= 0])]

    def labels_of(self, cells: np.ndarray) -> np.ndarray:
        """Return each item's list, or -1 if it is unchosen, given the number of its cell."""
        lists = cells.astype(np.int64) % (self.n_lists + 1)
        return np.where(lists == self.n_lists, UNCHOSEN, lists)


@dataclass(frozen=True)
class Columns:
    """The objective of minimising columns' sum of squares between cells, weighted by cell size."""

    values: np.ndarray  # items x columns, from padded_zeros, centred on the pool's means
    group: np.ndarray  # conditions x columns: a column compares the cells with equal numbers
    # Per column: how much the chosen items' distance from zero counts, from 0 to 1.
    pull: np.ndarray
    offsets: np.ndarray | None = None  # cells x columns, added to the cells' means
    # Per column: whether it is the mean or the square of a long-tailed feature.
    is_tail_moment: np.ndarray | None = None
    # Per column: whether it is the mean or the square of another feature whose shape is matched.
    is_other_moment: np.ndarray | None = None

    def with_scaled_columns(self, is_scaled: np.ndarray | None, factor: float) -> "Columns":
        """Return the objective with the columns that `is_scaled` marks multiplied by `factor`.

        The pull toward the pool stays as strong as it was.
        """
        if is_scaled is None or not is_scaled.any():
            return self
        factors = np.where(is_scaled, factor, 1)
        values = padded_zeros(*self.values.shape)
        np.multiply(self.values, factors.astype(np.float32), out=values)
        return replace(self, values=values, pull=np.minimum(1, self.pull / factors**2))

    def subset(self, items: np.ndarray) -> "Columns":
        """Return the same objective with only the rows of these items."""
        if np.array_equal(items, np.arange(len(self.values))):
            return self
        values = padded_zeros(len(items), self.values.shape[1])
        values[:] = self.values[items]
        return replace(self, values=values)


@dataclass(frozen=True)
class Pairs:
    """The objective of minimising the sum of `costs` over the pairs of items that share a cell."""

    costs: np.ndarray  # items x items, symmetric, float32, with a zero diagonal
    floor: float = -np.inf  # a loss that cannot be beaten: the search stops there


Objective = Columns | Pairs
