"""The compiled loop that proposes swaps, and takes or refuses them.

Everything that it uses stays in this file, because numba's cache only notices edits here.
Indices are unsigned, which spares numba's test for a negative index at each look-up.
Without `ExtraRules`, numba drops every branch behind `extras is not None`, and compiles far less.

Throughout, a swap exchanges the item `a`, which is in `cell_a`, with the item `b` in `cell_b`.
"""

from typing import Any, NamedTuple

import numpy as np

from optseg.engine.simd import compile_entry_point, compile_inline, compile_internal, row_sum

# The aim of a run is to lower one of these. It never raises the ones before it.
CLASHES = 0  # broken conflicts and overspent allowances
UNEVENNESS = 1  # how unevenly the categories are spread over the cells
LOSS = 2  # the objective

# The entries of `Layout.loss`.
CURRENT = 0
LOWEST = 1
FLOOR = 2  # a run stops once it gets this low

# A category's count may be this far from its share of a cell. It is below one half, so that equal
# cells get equal counts where they can.
COUNT_SLACK = 0.49

# Acceptance thresholds, in temperatures: exponential quantiles, shuffled. The largest is about 9.
_THRESHOLDS = -np.log((np.arange(4096) * 1597 % 4096 + 0.5) / 4096).astype(np.float32)


class Layout(NamedTuple):
    """Where the items are, now and at the lowest loss so far."""

    cells_per_condition: int  # the lists, then the unchosen
    cell: np.ndarray  # of each item
    order: np.ndarray  # the items, sorted by cell
    place: np.ndarray  # each item's index in `order`
    cell_starts: np.ndarray  # where each cell starts in `order`
    best_cell: np.ndarray  # `cell` at the lowest loss so far
    moved: np.ndarray  # the items moved since then; the last entry counts them
    is_moved: np.ndarray
    loss: np.ndarray  # by CURRENT, LOWEST and FLOOR, of whatever the run aims to lower


class Sums(NamedTuple):
    """The objective's running sums. Only those for columns, or those for pairs, are filled."""

    is_pairwise: bool
    weight: np.ndarray  # per cell: 1 / size for columns, 1 for pairs; 0 for the unchosen
    values: np.ndarray  # items x columns, or the pairs' costs
    excess: np.ndarray  # cells x columns: a cell's mean, less what it is compared with
    # Row 1 + c * conditions + d: how far an item that joins condition c moves what the cells of
    # condition d are compared with. Row 0 is zero.
    coupling: np.ndarray
    coupling_row: np.ndarray  # per cell: the row that couples its condition with itself
    cost_with_cell: np.ndarray  # cells x items: an item's summed cost with a cell's members


class ExtraRules(NamedTuple):
    """The rules that most designs do without, and their tallies."""

    category: np.ndarray  # items x features, numbered across features
    category_counts: np.ndarray  # categories x cells; the last column is the total chosen
    unit_bounds: np.ndarray  # items x 2: the part of `unit_members` that moves with an item
    unit_members: np.ndarray
    surplus: np.ndarray  # scratch, per condition
    # The next three are empty unless shapes are limited.
    rank: np.ndarray  # items x features: the rank of an item's value
    cumulative_counts: np.ndarray  # features x ranks x cells: the items of that rank or lower
    ks_limit: np.ndarray  # per feature
    allowance_costs: np.ndarray  # allowances x items x (lists, then unchosen)
    allowance_left: np.ndarray  # what can still be spent of each. Each unit overspent is a clash.


class Rules(NamedTuple):
    """The fixed items, and the conflicts with their tallies."""

    is_fixed: np.ndarray
    tag_starts: np.ndarray  # where each item's entries start in `tags`
    tags: np.ndarray  # one number for each value of each conflict
    across_lists: np.ndarray  # per tag
    tag_counts: np.ndarray  # tags x lists
    cell_share: np.ndarray  # each cell's share of the chosen items
    leaving: np.ndarray  # scratch, 2 x items: what the two lists of a move give up


class Moves(NamedTuple):
    """Which swaps to propose."""

    to_visit: np.ndarray  # items, or indices into `Layout.order` if `is_selecting`
    is_selecting: bool  # whether some items are unchosen
    neighbours: np.ndarray  # items x neighbours, the nearest first
    n_neighbours: np.ndarray  # how many of its neighbours each item tries
    n_random_partners: int  # how many random partners it tries besides


_change_in_squares = row_sum(
    lambda a, b, excess_a, excess_b, weight, coupling: (
        (b - a) * ((excess_a - excess_b) + (excess_a - excess_b) + (weight - coupling) * (b - a))
    )
)


@compile_inline
def _random_below(rng_state: np.ndarray, limit: int) -> Any:
    """Return a random whole number from 0 to `limit` - 1, and advance `rng_state`.

    It comes from the high bits of Knuth's 64-bit congruential generator.
    """
    rng_state[0] = rng_state[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return np.uint32((rng_state[0] >> np.uint64(32)) * np.uint64(limit) >> np.uint64(32))


@compile_inline
def _pairwise_swap_cost(sums: Sums, a: int, b: int, cell_a: int, cell_b: int) -> float:
    """Return how much swapping two items would change the sum of pairs' costs within cells."""
    pair_cost = sums.values[a, b]
    cost_with_cell = sums.cost_with_cell
    change_a = cost_with_cell[cell_a, b] - cost_with_cell[cell_a, a] - pair_cost
    change_b = cost_with_cell[cell_b, a] - cost_with_cell[cell_b, b] - pair_cost
    return sums.weight[cell_a] * change_a + sums.weight[cell_b] * change_b


@compile_inline
def _column_swap_cost(sums: Sums, a: int, b: int, cell_a: int, cell_b: int) -> float:
    """Return how much swapping two items would change the columns' sum of squares between cells."""
    values, excess, weight = sums.values, sums.excess, sums.weight
    is_either_unchosen = weight[cell_a] * weight[cell_b] == 0
    row = sums.coupling_row[cell_a] if is_either_unchosen else np.uint32(0)
    both_weights = weight[cell_a] + weight[cell_b]
    return _change_in_squares(
        (values[a], values[b], excess[cell_a], excess[cell_b], both_weights, sums.coupling[row])
    )


@compile_inline
def _swap_cost(sums: Sums, a: int, b: int, cell_a: int, cell_b: int) -> float:
    """Return the change in loss if item `a`, in `cell_a`, and `b`, in `cell_b`, trade places."""
    if sums.is_pairwise:
        return _pairwise_swap_cost(sums, a, b, cell_a, cell_b)
    return _column_swap_cost(sums, a, b, cell_a, cell_b)


@compile_internal
def _update_sums(
    sums: Sums, cells_per_condition: int, a: int, b: int, cell_a: int, cell_b: int
) -> None:
    """Update the objective's running sums for a swap of the items `a` and `b`."""
    row_a, row_b = sums.values[a], sums.values[b]
    if sums.is_pairwise:
        with_cell_a, with_cell_b = sums.cost_with_cell[cell_a], sums.cost_with_cell[cell_b]
        for item in range(len(row_a)):
            change = np.float64(row_b[item]) - row_a[item]
            with_cell_a[item] += change
            with_cell_b[item] -= change
        return
    for cell, sign in ((cell_a, np.float32(1)), (cell_b, np.float32(-1))):
        excess = sums.excess[cell]
        weight = sign * sums.weight[cell]
        for column in range(len(row_a)):
            excess[column] += weight * (row_b[column] - row_a[column])
        if weight != 0:
            continue
        # The chosen items changed, and with them the mean that every cell is compared with.
        n_conditions = len(sums.weight) // cells_per_condition
        for other_cell in range(len(sums.weight)):
            if sums.weight[other_cell] != 0:
                first_row = 1 + cell_a // cells_per_condition * n_conditions
                coupling = sums.coupling[first_row + other_cell // cells_per_condition]
                excess = sums.excess[other_cell]
                for column in range(len(row_a)):
                    excess[column] += sign * coupling[column] * (row_b[column] - row_a[column])


@compile_inline
def _category_unevenness(counts: np.ndarray, cell_share: np.ndarray) -> float:
    """Return the sum of squares by which one category's counts miss their shares of the cells.

    `counts` has an entry for each cell, and then their total. A miss within COUNT_SLACK is free.
    """
    total = 0.0
    for cell in range(len(cell_share)):
        if cell_share[cell] > 0:
            miss = abs(counts[cell] - cell_share[cell] * counts[-1])
            total += max(0.0, miss - COUNT_SLACK) ** 2
    return total


@compile_inline
def _swap_spending(costs: np.ndarray, a: int, b: int, cell_a: int, cell_b: int) -> int:
    """Return how much more of an allowance a swap would spend. `costs` is items x lists."""
    list_a = cell_a % np.uint32(costs.shape[1])
    list_b = cell_b % np.uint32(costs.shape[1])
    return costs[a, list_b] - costs[a, list_a] + costs[b, list_a] - costs[b, list_b]


@compile_inline
def _would_overspend(
    costs: np.ndarray, left: np.ndarray, a: int, b: int, cell_a: int, cell_b: int
) -> bool:
    """Return whether a swap would spend more of any allowance than is `left` of it."""
    for allowance in range(len(left)):
        if _swap_spending(costs[allowance], a, b, cell_a, cell_b) > left[allowance]:
            return True
    return False


@compile_internal
def _update_conflicts(
    rules: Rules, cells_per_condition: int, a: int, b: int, cell_a: int, cell_b: int
) -> int:
    """Update the conflicts' tallies for a swap, and return the change in the number of clashes."""
    clashes = 0
    for turn in range(4):  # a and b leave their cells, and then each arrives in the other's
        item = b if turn & 1 else a
        change = -1 if turn < 2 else 1
        cell = cell_b if 0 < turn < 3 else cell_a
        if rules.cell_share[cell] == 0:
            continue
        for entry in range(rules.tag_starts[item], rules.tag_starts[item + 1]):
            tag = rules.tags[entry]
            scope = 0 if rules.across_lists[tag] else cell % cells_per_condition
            count_before = rules.tag_counts[tag, scope]
            rules.tag_counts[tag, scope] = count_before + change
            clashes += count_before if change > 0 else 1 - count_before
    return clashes


@compile_internal
def _update_allowances_and_categories(
    extras: ExtraRules, cell_share: np.ndarray, a: int, b: int, cell_a: int, cell_b: int
) -> tuple[int, float]:
    """Update the allowances and the categories' counts for a swap of the items `a` and `b`.

    Return the change in what is overspent, and the change in the categories' unevenness.
    """
    overspent = 0
    left = extras.allowance_left
    for allowance in range(len(left)):
        overspent -= max(0, -left[allowance])
        left[allowance] -= _swap_spending(extras.allowance_costs[allowance], a, b, cell_a, cell_b)
        overspent += max(0, -left[allowance])
    unevenness = 0.0
    for feature in range(extras.category.shape[1]):
        category_a, category_b = extras.category[a, feature], extras.category[b, feature]
        if category_a == category_b:
            continue
        for category, change in ((category_a, -1), (category_b, 1)):
            counts = extras.category_counts[category]
            unevenness -= _category_unevenness(counts, cell_share)
            counts[cell_a] += change
            counts[cell_b] -= change
            if cell_share[cell_a] > 0:
                counts[-1] += change
            if cell_share[cell_b] > 0:
                counts[-1] -= change
            unevenness += _category_unevenness(counts, cell_share)
    return overspent, unevenness


@compile_inline
def _ks_excess(counts: np.ndarray, weight: np.ndarray, limit: float) -> float:
    """Return by how much the range of the cells' cumulative shares exceeds `limit`, or else 0.

    `counts` has each cell's number of items up to one rank, and `weight` is 1 / its size.
    """
    lowest = 1.0
    highest = 0.0
    for cell in range(len(counts)):
        if weight[cell] > 0:
            share = counts[cell] * weight[cell]
            lowest = min(lowest, share)
            highest = max(highest, share)
    return max(0.0, highest - lowest - limit)


@compile_internal
def _update_shapes(
    extras: ExtraRules, weight: np.ndarray, a: int, b: int, cell_a: int, cell_b: int
) -> float:
    """Update the cumulative counts for a swap, and return the change in excess over KS limits."""
    excess_change = 0.0
    for feature in range(len(extras.ks_limit)):
        rank_a, rank_b = extras.rank[a, feature], extras.rank[b, feature]
        limit = extras.ks_limit[feature]
        change = 1 if rank_b < rank_a else -1
        for rank in range(min(rank_a, rank_b), max(rank_a, rank_b)):
            counts = extras.cumulative_counts[feature, rank]
            excess_change -= _ks_excess(counts, weight, limit)
            counts[cell_a] += change
            counts[cell_b] -= change
            excess_change += _ks_excess(counts, weight, limit)
    return excess_change


@compile_internal
def _would_exceed_ks_limit(
    extras: ExtraRules, weight: np.ndarray, a: int, b: int, cell_a: int, cell_b: int
) -> bool:
    """Return whether a swap would take a cell's distribution beyond a feature's KS limit.

    It changes no tally, and so refuses most swaps quickly.
    """
    for feature in range(len(extras.ks_limit)):
        rank_a, rank_b = extras.rank[a, feature], extras.rank[b, feature]
        limit = extras.ks_limit[feature]
        rising, falling = (cell_a, cell_b) if rank_b < rank_a else (cell_b, cell_a)
        top = np.int64(max(rank_a, rank_b))
        bottom = np.int64(min(rank_a, rank_b))
        # From the top down, because most long tails are there.
        for rank in range(top - 1, bottom - 1, -1):
            counts = extras.cumulative_counts[feature, rank]
            high = (counts[rising] + 1) * weight[rising]
            low = (counts[falling] - 1) * weight[falling] if weight[falling] > 0 else 1.0
            for cell in range(len(counts)):
                share = counts[cell] * weight[cell]
                if weight[cell] > 0 and max(high - share, share - low, high - low) > limit:
                    return True
    return False


@compile_internal
def _gather_units(
    layout: Layout, rules: Rules, extras: ExtraRules, a: int, b: int, rng_state: np.ndarray
) -> int:
    """Fill `rules.leaving` with whole units that two lists can trade, and return how many pairs.

    It starts with the units of `a` (side 0) and `b` (side 1). It adds random units of their lists,
    until both give up equally many items of each condition. If that fails, it returns 0.
    """
    cells_per_condition, cell = layout.cells_per_condition, layout.cell
    leaving = rules.leaving
    surplus = extras.surplus
    for condition in range(len(surplus)):
        surplus[condition] = 0
    n_from_a = n_from_b = side = 0
    item = a
    max_tries = 4 + 2 * (_unit_size(extras.unit_bounds, a) + _unit_size(extras.unit_bounds, b))
    for n_tries in range(max_tries):
        n_leaving = n_from_b if side else n_from_a
        can_be_added = not rules.is_fixed[item]
        for i in range(n_leaving):
            can_be_added = can_be_added and leaving[side, i] != item
        if can_be_added:
            for entry in range(extras.unit_bounds[item, 0], extras.unit_bounds[item, 1]):
                member = extras.unit_members[entry]
                leaving[side, n_from_b if side else n_from_a] = member
                surplus[cell[member] // cells_per_condition] += 1 - 2 * side
                n_from_a += 1 - side
                n_from_b += side
        if n_tries == 0:
            item = b
            side = 1
            continue
        uneven_condition = 0
        while uneven_condition < len(surplus) and surplus[uneven_condition] == 0:
            uneven_condition += 1
        if uneven_condition == len(surplus):
            break
        side = int(surplus[uneven_condition] > 0)
        source_list = cell[b if side else a] % cells_per_condition
        source_cell = uneven_condition * cells_per_condition + source_list
        size = layout.cell_starts[source_cell + 1] - layout.cell_starts[source_cell]
        if size == 0:
            return 0
        item = layout.order[layout.cell_starts[source_cell] + _random_below(rng_state, size)]
    else:
        return 0
    # Pair each item with one of the same condition.
    for i in range(n_from_a):
        condition_of_item = cell[leaving[0, i]] // cells_per_condition
        j = i
        while cell[leaving[1, j]] // cells_per_condition != condition_of_item:
            j += 1
        leaving[1, i], leaving[1, j] = leaving[1, j], leaving[1, i]
    return n_from_a


@compile_inline
def _unit_size(unit_bounds: np.ndarray, item: int) -> int:
    """Return how many items must move together with `item`, counting itself."""
    return np.int64(unit_bounds[item, 1]) - unit_bounds[item, 0]


@compile_inline
def _move_items(layout: Layout, leaving: np.ndarray, n_pairs: int) -> None:
    """Exchange the cells of the first `n_pairs` pairs in `leaving`, and note that they moved."""
    cell, place, moved = layout.cell, layout.place, layout.moved
    for pair in range(n_pairs):
        a, b = leaving[0, pair], leaving[1, pair]
        cell[a], cell[b] = cell[b], cell[a]
        place[a], place[b] = place[b], place[a]
        for item in (a, b):
            layout.order[place[item]] = item
            if not layout.is_moved[item]:
                layout.is_moved[item] = True
                moved[moved[-1]] = item
                moved[-1] += 1


@compile_inline
def _record_as_best(layout: Layout) -> None:
    """Record the present cells and loss as the best so far."""
    moved = layout.moved
    layout.loss[LOWEST] = layout.loss[CURRENT]
    for i in range(moved[-1]):
        layout.best_cell[moved[i]] = layout.cell[moved[i]]
        layout.is_moved[moved[i]] = False
    moved[-1] = 0


@compile_internal
def _try_move(
    layout: Layout,
    sums: Sums,
    rules: Rules,
    extras: ExtraRules | None,
    n_pairs: int,
    aim: int,
    threshold: float,
) -> float:
    """Swap the first `n_pairs` pairs of `rules.leaving`, if allowed and cheaper than `threshold`.

    Return the change in what `aim` names, or infinity if nothing was swapped.
    """
    cell, cells_per_condition = layout.cell, layout.cells_per_condition
    leaving = rules.leaving
    has_conflicts = len(rules.tags) > 0

    # Each kind of tally is updated only if the ones before it allow the move.
    clashes = 0
    unevenness = 0.0
    for pair in range(n_pairs):
        a, b = leaving[0, pair], leaving[1, pair]
        if has_conflicts:
            clashes += _update_conflicts(rules, cells_per_condition, a, b, cell[a], cell[b])
        if extras is not None:
            overspent, added_unevenness = _update_allowances_and_categories(
                extras, rules.cell_share, a, b, cell[a], cell[b]
            )
            clashes += overspent
            unevenness += added_unevenness
    is_allowed = (aim == CLASHES or clashes <= 0) and (aim != LOSS or unevenness < 1e-7)

    n_in_shapes = 0
    ks_excess = 0.0
    if extras is not None:
        n_in_shapes = n_pairs if is_allowed and len(extras.ks_limit) else 0
        for pair in range(n_in_shapes):
            a, b = leaving[0, pair], leaving[1, pair]
            ks_excess += _update_shapes(extras, sums.weight, a, b, cell[a], cell[b])
    is_allowed = is_allowed and ks_excess < 1e-5

    cost = 0.0
    n_in_sums = n_pairs if is_allowed and aim == LOSS else 0
    for pair in range(n_in_sums):
        a, b = leaving[0, pair], leaving[1, pair]
        cost += _swap_cost(sums, a, b, cell[a], cell[b])
        _update_sums(sums, cells_per_condition, a, b, cell[a], cell[b])
    if aim != LOSS:
        cost = clashes if aim == CLASHES else unevenness

    if not is_allowed or cost >= threshold:
        # The reverse swap undoes each tally.
        for pair in range(n_pairs):
            a, b = leaving[0, pair], leaving[1, pair]
            if n_in_sums:
                _update_sums(sums, cells_per_condition, b, a, cell[a], cell[b])
            if has_conflicts:
                _update_conflicts(rules, cells_per_condition, b, a, cell[a], cell[b])
            if extras is not None:
                _update_allowances_and_categories(extras, rules.cell_share, b, a, cell[a], cell[b])
                if n_in_shapes:
                    _update_shapes(extras, sums.weight, b, a, cell[a], cell[b])
        return np.inf

    _move_items(layout, leaving, n_pairs)
    layout.loss[CURRENT] += cost
    # Evener categories and closer shapes come before the loss.
    improves_a_rule = (aim == LOSS and unevenness < -1e-7) or ks_excess < -1e-5
    if layout.loss[CURRENT] < layout.loss[LOWEST] or improves_a_rule:
        _record_as_best(layout)
    return cost


@compile_entry_point
def propose_swaps(
    layout: Layout,
    sums: Sums,
    rules: Rules,
    extras: ExtraRules | None,
    moves: Moves,
    aim: int,
    temperature: float,
    steps: int,
    rng_state: np.ndarray,
) -> tuple[int, float]:
    """Propose about `steps` swaps at one temperature, and make the accepted ones in place.

    `aim` is CLASHES, UNEVENNESS or LOSS. Return how many swaps were taken, and the heat, which is
    the number taken uphill. A swap that cost little counts little in the heat, or near-copies
    trading places would pass for a lively search.
    """
    cell, order, cell_starts = layout.cell, layout.order, layout.cell_starts
    cells_per_condition = layout.cells_per_condition
    has_units = False
    if extras is not None:
        has_units = len(extras.unit_members) > 0
    # A swap of two single items can be refused before any tally is changed.
    can_screen = aim == LOSS and not has_units
    n_taken = 0
    heat = 0.0
    if len(moves.to_visit) == 0:
        return n_taken, heat
    cursor: Any = np.int64(_random_below(rng_state, len(moves.to_visit)))
    while steps > 0 and layout.loss[LOWEST] > layout.loss[FLOOR]:
        cursor = cursor + 1 if cursor + 1 < len(moves.to_visit) else 0
        a = order[moves.to_visit[cursor]] if moves.is_selecting else moves.to_visit[cursor]
        cell_a = cell[a]
        first_cell = np.uint32(cell_a) // np.uint32(cells_per_condition) * cells_per_condition
        condition_start = cell_starts[first_cell]
        n_chosen = cell_starts[first_cell + cells_per_condition - 1] - condition_start
        n_in_condition = cell_starts[first_cell + cells_per_condition] - condition_start
        n_neighbours, neighbours = moves.n_neighbours[a], moves.neighbours[a]
        offset = _random_below(rng_state, len(_THRESHOLDS))
        for turn in range(n_neighbours + moves.n_random_partners):
            steps -= 1
            if turn < n_neighbours:
                b = neighbours[turn]
            else:
                # One partner in four is sure to be a chosen item, or the lists would seldom trade.
                n_on_offer = n_in_condition if (offset + turn) & 3 else n_chosen
                b = order[condition_start + _random_below(rng_state, n_on_offer)]
            cell_b = cell[b]
            threshold = temperature * _THRESHOLDS[(offset + turn) & (len(_THRESHOLDS) - 1)]
            if can_screen and _swap_cost(sums, a, b, cell_a, cell_b) >= threshold:
                continue
            if cell_a == cell_b or rules.is_fixed[a] or rules.is_fixed[b]:
                continue
            rules.leaving[0, 0], rules.leaving[1, 0] = a, b
            n_pairs = np.int64(1)
            if extras is not None:
                if can_screen and _would_overspend(
                    extras.allowance_costs, extras.allowance_left, a, b, cell_a, cell_b
                ):
                    continue
                screens_shapes = can_screen and len(extras.ks_limit) > 0
                if screens_shapes and _would_exceed_ks_limit(
                    extras, sums.weight, a, b, cell_a, cell_b
                ):
                    continue
                if has_units:
                    n_pairs = _gather_units(layout, rules, extras, a, b, rng_state)
            if n_pairs == 0:
                continue
            cost = _try_move(layout, sums, rules, extras, n_pairs, aim, threshold)
            if cost < np.inf:
                n_taken += 1
                if cost > temperature:
                    heat += 1.0
                elif cost > 1e-4 * temperature:
                    heat += 0.05
                break
    return n_taken, heat
