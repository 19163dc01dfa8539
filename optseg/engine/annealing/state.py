"""The kernel's arrays, computed from scratch for an assignment."""

import numpy as np

from optseg.engine.annealing import kernel
from optseg.engine.problem import Objective, Pairs, Problem
from optseg.engine.simd import LANES, padded_zeros


def build_layout(problem: Problem, labels: np.ndarray) -> kernel.Layout:
    """Return the kernel's record of where each item is, given each item's list. Its loss is 0."""
    n_items = problem.n_items
    cells_per_condition = problem.n_lists + 1
    cell = problem.cells_of(labels)
    small_integers = cell.astype(np.min_scalar_type(cell.max()))  # numpy sorts these in linear time
    order = np.argsort(small_integers, kind="stable").astype(np.uint32)
    place = np.empty(n_items, np.uint32)
    place[order] = np.arange(n_items)
    n_cells = problem.n_conditions * cells_per_condition
    return kernel.Layout(
        cells_per_condition=cells_per_condition,
        cell=cell,
        order=order,
        place=place,
        cell_starts=np.searchsorted(cell[order], np.arange(n_cells + 1)).astype(np.uint32),
        best_cell=cell.copy(),
        moved=np.zeros(n_items + 1, np.uint32),
        is_moved=np.zeros(n_items, bool),
        loss=np.array([0.0, 0.0, -np.inf]),
    )


def _chosen_cell_sizes(layout: kernel.Layout) -> np.ndarray:
    """Return the number of items in each cell, with 0 for the cells of unchosen items."""
    sizes = np.diff(layout.cell_starts).astype(float)
    sizes[layout.cells_per_condition - 1 :: layout.cells_per_condition] = 0
    return sizes


def build_sums(layout: kernel.Layout, objective: Objective | None) -> tuple[kernel.Sums, float]:
    """Return the objective's running sums for a layout, and its loss.

    Without an objective, the sums are placeholders and the loss is 0.
    """
    sizes = _chosen_cell_sizes(layout)
    is_list = sizes > 0
    placeholder = padded_zeros(1, LANES)
    sums = kernel.Sums(
        is_pairwise=False,
        weight=is_list.astype(np.float32),
        values=placeholder,
        excess=placeholder,
        coupling=placeholder,
        coupling_row=np.zeros(len(sizes), np.uint32),
        cost_with_cell=np.zeros((1, 1)),
    )
    if objective is None:
        return sums, 0.0
    values = objective.costs if isinstance(objective, Pairs) else objective.values
    totals = np.zeros((len(sizes), values.shape[1]))
    for cell in np.flatnonzero(is_list):
        members = layout.order[layout.cell_starts[cell] : layout.cell_starts[cell + 1]]
        totals[cell] = values.take(members, axis=0).sum(axis=0, dtype=np.float64)
    if isinstance(objective, Pairs):
        loss = totals[layout.cell, np.arange(len(values))].sum() / 2
        return sums._replace(is_pairwise=True, values=values, cost_with_cell=totals), float(loss)

    if objective.offsets is not None:
        totals += objective.offsets * sizes[:, None]
    # Each cell is compared with the mean of its group of conditions, shrunk toward 0 by the pull.
    n_conditions, width = objective.group.shape
    are_compared = objective.group[:, None] == objective.group[None, :]
    condition_sizes = sizes.reshape(n_conditions, -1).sum(axis=1)
    group_sizes = (are_compared * condition_sizes[None, :, None]).sum(axis=1)
    shares = are_compared * (1 - objective.pull) / group_sizes[:, None]
    condition_totals = totals.reshape(n_conditions, -1, width).sum(axis=1)
    condition_targets = (shares * condition_totals[None]).sum(axis=1)
    cell_targets = np.repeat(condition_targets, layout.cells_per_condition, axis=0)
    weight = is_list / np.maximum(sizes, 1)
    exact_excess = (totals * weight[:, None] - cell_targets) * is_list[:, None]

    excess = padded_zeros(len(sizes), width)
    excess[:] = exact_excess
    coupling = padded_zeros(1 + n_conditions**2, width)
    coupling[1:] = shares.reshape(-1, width)
    condition_of_cell = np.arange(len(sizes)) // layout.cells_per_condition
    sums = sums._replace(
        weight=weight.astype(np.float32),
        values=values,
        excess=excess,
        coupling=coupling,
        coupling_row=(1 + condition_of_cell * (n_conditions + 1)).astype(np.uint32),
    )
    return sums, float((exact_excess * totals).sum())


def build_rules(problem: Problem, layout: kernel.Layout) -> kernel.Rules:
    """Return the kernel's arrays for the fixed items and the conflicts, tallied for a layout."""
    # Each group of clashing items gets a tag. An item has an entry for each tag that it carries.
    items = np.zeros(0, np.int64)
    tags = np.zeros(0, np.int64)
    across_lists = np.zeros(0, bool)
    for conflict in problem.conflicts:
        members, groups = conflict.group_memberships()
        items = np.r_[items, members]
        tags = np.r_[tags, groups + len(across_lists)]
        n_groups = groups.max(initial=-1) + 1
        across_lists = np.r_[across_lists, np.full(n_groups, conflict.across_lists)]
    by_item = np.argsort(items, kind="stable")
    items, tags = items[by_item], tags[by_item]

    lists = layout.cell.astype(np.int64)[items] % layout.cells_per_condition
    is_chosen = lists < problem.n_lists
    n_scopes = 1 if across_lists.all() else problem.n_lists
    tag_counts = np.zeros((len(across_lists), n_scopes), np.int32)
    scopes = np.where(across_lists[tags], 0, lists)
    np.add.at(tag_counts, (tags[is_chosen], scopes[is_chosen]), 1)
    tags_per_item = np.bincount(items, minlength=problem.n_items)
    sizes = _chosen_cell_sizes(layout)
    return kernel.Rules(
        is_fixed=problem.is_fixed,
        tag_starts=np.r_[0, tags_per_item.cumsum()].astype(np.uint32),
        tags=tags.astype(np.uint32),
        across_lists=across_lists,
        tag_counts=tag_counts,
        cell_share=sizes / sizes.sum(),
        leaving=np.zeros((2, 1 if problem.unit is None else problem.n_items + 1), np.uint32),
    )


def build_extra_rules(problem: Problem, layout: kernel.Layout) -> kernel.ExtraRules | None:
    """Return the kernel's arrays for categories, units, shape limits and allowances.

    They are tallied for the layout. Return None if the problem has no such rule.
    """
    if not problem.has_extra_rules:
        return None
    labels = problem.labels_of(layout.cell)
    is_chosen = labels >= 0
    category, n_categories = _number_categories(problem.categories, problem.n_items)
    category_counts = np.zeros((n_categories, len(layout.cell_starts)), np.int32)
    np.add.at(category_counts, (category[is_chosen], layout.cell[is_chosen, None]), 1)
    category_counts[:, -1] = category_counts.sum(axis=1)

    unit_members: np.ndarray = np.zeros(0)
    unit_bounds: np.ndarray = np.zeros((0, 2))
    if problem.unit is not None:
        unit_members = np.argsort(problem.unit, kind="stable")
        starts = np.searchsorted(problem.unit[unit_members], problem.unit, "left")
        stops = np.searchsorted(problem.unit[unit_members], problem.unit, "right")
        unit_bounds = np.column_stack([starts, stops])

    rank: np.ndarray = np.zeros((0, 0), np.uint32)
    cumulative_counts: np.ndarray = np.zeros((0, 0, 0), np.int32)
    ks_limit: np.ndarray = np.zeros(0)
    if problem.shape_limits is not None:
        rank = np.ascontiguousarray(problem.shape_limits.ranks, np.uint32)
        cumulative_counts = _cumulative_counts(rank, layout)
        ks_limit = problem.shape_limits.ks_limits

    allowances = problem.allowances
    costs = np.zeros((len(allowances), problem.n_items, layout.cells_per_condition), np.int8)
    for number, allowance in enumerate(allowances):
        costs[number, :, :-1] = allowance.costs
    left = [allowance.limit - allowance.total_cost(labels) for allowance in allowances]
    return kernel.ExtraRules(
        category=category.astype(np.uint32),
        category_counts=category_counts,
        unit_bounds=unit_bounds.astype(np.uint32),
        unit_members=unit_members.astype(np.uint32),
        surplus=np.zeros(problem.n_conditions, np.int64),
        rank=rank,
        cumulative_counts=cumulative_counts,
        ks_limit=ks_limit,
        allowance_costs=costs,
        allowance_left=np.array(left, np.int64),
    )


def _cumulative_counts(ranks: np.ndarray, layout: kernel.Layout) -> np.ndarray:
    """Return how many items of each cell have each rank or a lower one: features x ranks x cells.

    `ranks` is items x features.
    """
    n_features = ranks.shape[1]
    counts = np.zeros((n_features, ranks.max() + 1, len(layout.cell_starts) - 1), np.int32)
    np.add.at(counts, (np.arange(n_features), ranks, layout.cell[:, None]), 1)
    return counts.cumsum(axis=1, dtype=np.int32)


def _number_categories(features: list[np.ndarray], n_items: int) -> tuple[np.ndarray, int]:
    """Renumber the codes of categorical features, so that no two features share a code.

    Return them as items x features, and the number of codes in all. A code of -1 stays -1.
    """
    table = np.empty((n_items, len(features)), np.int64)
    n_codes = 0
    for feature, codes in enumerate(features):
        table[:, feature] = np.where(codes < 0, -1, codes + n_codes)
        n_codes += int(codes.max()) + 1
    return table, n_codes


def count_clashes(rules: kernel.Rules, extras: kernel.ExtraRules | None) -> float:
    """Return the number of chosen pairs in conflict, plus what is spent beyond the allowances."""
    overspent = 0 if extras is None else np.maximum(0, -extras.allowance_left).sum()
    return float((rules.tag_counts * (rules.tag_counts - 1.0)).sum() / 2 + overspent)


def unevenness(rules: kernel.Rules, extras: kernel.ExtraRules | None) -> float:
    """Return the sum of squares by which the categories' counts miss their shares of the cells."""
    if extras is None:
        return 0.0
    is_list = rules.cell_share > 0
    counts = extras.category_counts[:, :-1][:, is_list]
    fair_counts = extras.category_counts[:, -1:] * rules.cell_share[is_list]
    return float((np.maximum(0, np.abs(counts - fair_counts) - kernel.COUNT_SLACK) ** 2).sum())


def least_unevenness(rules: kernel.Rules, extras: kernel.ExtraRules) -> float:
    """Return the unevenness that is left if each category is shared out by largest remainders."""
    totals = extras.category_counts[:, -1:]
    fair_counts = totals * rules.cell_share
    whole_counts = np.floor(fair_counts)
    remainder_rank = np.argsort(np.argsort(whole_counts - fair_counts, axis=1), axis=1)
    n_left_over = totals - whole_counts.sum(axis=1, keepdims=True)
    best_counts = whole_counts + (remainder_rank < n_left_over)
    best_extras = extras._replace(category_counts=np.column_stack([best_counts, totals]))
    return unevenness(rules, best_extras)


def random_moves(problem: Problem, layout: kernel.Layout, n_random_partners: int) -> kernel.Moves:
    """Return moves in which each chosen, unfixed item tries random partners, and no neighbours."""
    is_chosen = layout.cell[layout.order] % layout.cells_per_condition < problem.n_lists
    places = np.flatnonzero(is_chosen & ~problem.is_fixed[layout.order])
    is_selecting = not is_chosen.all()
    return kernel.Moves(
        to_visit=(places if is_selecting else layout.order[places]).astype(np.uint32),
        is_selecting=is_selecting,
        neighbours=np.zeros((problem.n_items, 0), np.uint32),
        n_neighbours=np.zeros(problem.n_items, np.uint8),
        n_random_partners=n_random_partners,
    )
