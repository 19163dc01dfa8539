"""The compiled swap loop.

Everything that it calls stays in this file, because numba's cache only notices edits here.
Indices are unsigned, which spares numba's test for a negative index at each look-up.
Without `Extras`, numba drops every branch behind `extras is not None`, and compiles far less.
"""

from typing import Any, NamedTuple

import numpy as np

from optseg.engine.lanes import called, compiled, inlined, row_sum

# What a run lowers. It never raises the ones before it.
CLASHES, UNEVENNESS, LOSS = range(3)
# A category's count may be this far from its share of a cell. Below one half, so that equal
# cells get equal counts where they can.
SLACK = 0.49

# A cap on the acceptance thresholds of about 9 temperatures: exponential quantiles, shuffled.
_THRESHOLDS = -np.log((np.arange(4096) * 1597 % 4096 + 0.5) / 4096).astype(np.float32)


class Layout(NamedTuple):
    """Where the items are."""

    stride: int  # cells per condition: the lists, then the unchosen
    cell: np.ndarray  # of each item
    order: np.ndarray  # the items, sorted by cell
    place: np.ndarray  # each item's index in `order`
    bounds: np.ndarray  # where each cell starts in `order`
    best: np.ndarray  # `cell` at the lowest loss so far
    moved: np.ndarray  # the items moved since then; the last entry counts them
    is_moved: np.ndarray
    loss: np.ndarray  # now, lowest so far, floor


class Sums(NamedTuple):
    """The objective's running sums. Only those for columns, or those for pairs, are filled."""

    pairwise: bool
    weight: np.ndarray  # per cell: 1 / size for columns, 1 for pairs; 0 for the unchosen
    values: np.ndarray  # items x columns, or the pairs' costs
    excess: np.ndarray  # cells x columns: a cell's mean, less what it is compared with
    # Row 1 + c * conditions + d: how far an item that joins condition c moves what the cells of
    # condition d are compared with. Row 0 is zero.
    coupling: np.ndarray
    own_row: np.ndarray  # per cell: the row that couples its condition with itself
    with_cell: np.ndarray  # cells x items: an item's summed cost with a cell's members


class Extras(NamedTuple):
    """The rules that most designs do without, and their tallies."""

    category: np.ndarray  # items x features, numbered across features
    counts: np.ndarray  # categories x cells; the last column is the total chosen
    unit_bounds: np.ndarray  # items x 2: the part of `unit_members` that moves with an item
    unit_members: np.ndarray
    surplus: np.ndarray  # scratch, per condition
    # The next three are empty unless shapes are limited.
    step: np.ndarray  # items x features: the place of an item's value
    below: np.ndarray  # features x places x cells: how many of a cell's items are there or lower
    ks_limit: np.ndarray  # per feature
    costs: np.ndarray  # allowances x items x (lists, then unchosen)
    left: np.ndarray  # per allowance: what can still be spent. Each unit overspent is a clash.


class Rules(NamedTuple):
    """The fixed items, and the conflicts with their tallies."""

    fixed: np.ndarray
    tag_bounds: np.ndarray  # where each item's entries start in `tags`
    tags: np.ndarray  # one number for each value of each conflict
    across_lists: np.ndarray  # per tag
    tally: np.ndarray  # tags x lists
    share: np.ndarray  # each cell's share of the chosen items
    leaving: np.ndarray  # scratch, 2 x items: what the two lists of a move give up


class Moves(NamedTuple):
    """Which swaps to propose."""

    visit: np.ndarray  # items, or indices into `order` when some items are unchosen
    selecting: bool
    neighbours: np.ndarray  # items x most, nearest first
    reach: np.ndarray  # how many of its neighbours an item tries
    strangers: int  # random partners that it tries besides


_column_change = row_sum(
    lambda a, b, excess_a, excess_b, weight, coupling: (
        (b - a) * ((excess_a - excess_b) + (excess_a - excess_b) + (weight - coupling) * (b - a))
    )
)


@inlined
def _draw(rng: np.ndarray, below: int) -> Any:
    """A random whole number, from the high bits of Knuth's 64-bit congruential generator."""
    rng[0] = rng[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return np.uint32((rng[0] >> np.uint64(32)) * np.uint64(below) >> np.uint64(32))


@inlined
def _pair_cost(sums: Sums, a: int, b: int, home: int, away: int) -> float:
    between, with_cell = sums.values[a, b], sums.with_cell
    at_home = with_cell[home, b] - with_cell[home, a] - between
    at_away = with_cell[away, a] - with_cell[away, b] - between
    return sums.weight[home] * at_home + sums.weight[away] * at_away


@inlined
def _column_cost(sums: Sums, a: int, b: int, home: int, away: int) -> float:
    values, excess, weight = sums.values, sums.excess, sums.weight
    row = sums.own_row[home] if weight[home] * weight[away] == 0 else np.uint32(0)
    both = weight[home] + weight[away]
    return _column_change(
        (values[a], values[b], excess[home], excess[away], both, sums.coupling[row])
    )


@inlined
def _swap_cost(sums: Sums, a: int, b: int, home: int, away: int) -> float:
    """The change in loss if `a`, in cell `home`, and `b`, in cell `away`, trade places."""
    if sums.pairwise:
        return _pair_cost(sums, a, b, home, away)
    return _column_cost(sums, a, b, home, away)


@called
def _update_sums(sums: Sums, stride: int, a: int, b: int, home: int, away: int) -> None:
    from_a, from_b = sums.values[a], sums.values[b]
    if sums.pairwise:
        at_home, at_away = sums.with_cell[home], sums.with_cell[away]
        for item in range(len(from_a)):
            step = np.float64(from_b[item]) - from_a[item]
            at_home[item] += step
            at_away[item] -= step
        return
    for cell, sign in ((home, np.float32(1)), (away, np.float32(-1))):
        excess, weight = sums.excess[cell], sign * sums.weight[cell]
        for j in range(len(from_a)):
            excess[j] += weight * (from_b[j] - from_a[j])
        if weight != 0:
            continue
        # The chosen items changed, and with them the mean that every cell is compared with.
        n_conditions = len(sums.weight) // stride
        for other in range(len(sums.weight)):
            if sums.weight[other] != 0:
                coupling = sums.coupling[1 + home // stride * n_conditions + other // stride]
                excess = sums.excess[other]
                for j in range(len(from_a)):
                    excess[j] += sign * coupling[j] * (from_b[j] - from_a[j])


@inlined
def _unevenness(counts: np.ndarray, share: np.ndarray) -> float:
    total = 0.0
    for cell in range(len(share)):
        if share[cell] > 0:
            total += max(0.0, abs(counts[cell] - share[cell] * counts[-1]) - SLACK) ** 2
    return total


@inlined
def _spending(costs: np.ndarray, a: int, b: int, home: int, away: int) -> int:
    here, there = home % np.uint32(costs.shape[1]), away % np.uint32(costs.shape[1])
    return costs[a, there] - costs[a, here] + costs[b, here] - costs[b, there]


@inlined
def _overspends(costs: np.ndarray, left: np.ndarray, a: int, b: int, home: int, away: int) -> bool:
    for allowance in range(len(left)):
        if _spending(costs[allowance], a, b, home, away) > left[allowance]:
            return True
    return False


@called
def _update_conflicts(rules: Rules, stride: int, a: int, b: int, home: int, away: int) -> int:
    """Tally a swap. Returns the change in clashes."""
    clashes = 0
    for turn in range(4):  # both leave, and then both arrive
        item, step = b if turn & 1 else a, -1 if turn < 2 else 1
        cell = away if 0 < turn < 3 else home
        if rules.share[cell] == 0:
            continue
        for entry in range(rules.tag_bounds[item], rules.tag_bounds[item + 1]):
            tag = rules.tags[entry]
            scope = 0 if rules.across_lists[tag] else cell % stride
            before = rules.tally[tag, scope]
            rules.tally[tag, scope] = before + step
            clashes += before if step > 0 else 1 - before
    return clashes


@called
def _update_extras(
    extras: Extras, share: np.ndarray, a: int, b: int, home: int, away: int
) -> tuple[int, float]:
    """Tally a swap. Returns the change in what is overspent, and in unevenness."""
    overspent, unevenness, left = 0, 0.0, extras.left
    for allowance in range(len(left)):
        overspent -= max(0, -left[allowance])
        left[allowance] -= _spending(extras.costs[allowance], a, b, home, away)
        overspent += max(0, -left[allowance])
    for feature in range(extras.category.shape[1]):
        of_a, of_b = extras.category[a, feature], extras.category[b, feature]
        if of_a == of_b:
            continue
        for category, step in ((of_a, -1), (of_b, 1)):
            counts = extras.counts[category]
            unevenness -= _unevenness(counts, share)
            counts[home] += step
            counts[away] -= step
            counts[-1] += step * (int(share[home] > 0) - int(share[away] > 0))
            unevenness += _unevenness(counts, share)
    return overspent, unevenness


@inlined
def _beyond(counts: np.ndarray, weight: np.ndarray, limit: float) -> float:
    """How far the cells' shares of items up to one place differ by more than `limit`."""
    lowest, highest = 1.0, 0.0
    for cell in range(len(counts)):
        if weight[cell] > 0:
            share = counts[cell] * weight[cell]
            lowest, highest = min(lowest, share), max(highest, share)
    return max(0.0, highest - lowest - limit)


@called
def _update_shapes(
    extras: Extras, weight: np.ndarray, a: int, b: int, home: int, away: int
) -> float:
    """Tally a swap. Returns the change in how far the shapes are beyond their limits."""
    change = 0.0
    for feature in range(len(extras.ks_limit)):
        of_a, of_b, limit = (
            extras.step[a, feature],
            extras.step[b, feature],
            extras.ks_limit[feature],
        )
        gain = 1 if of_b < of_a else -1
        for place in range(min(of_a, of_b), max(of_a, of_b)):
            counts = extras.below[feature, place]
            change -= _beyond(counts, weight, limit)
            counts[home] += gain
            counts[away] -= gain
            change += _beyond(counts, weight, limit)
    return change


@called
def _bends(extras: Extras, weight: np.ndarray, a: int, b: int, home: int, away: int) -> bool:
    """Whether a swap takes a cell's shape beyond a limit. This refuses most swaps untallied."""
    for feature in range(len(extras.ks_limit)):
        of_a, of_b, limit = (
            extras.step[a, feature],
            extras.step[b, feature],
            extras.ks_limit[feature],
        )
        rises, falls = (home, away) if of_b < of_a else (away, home)
        # From the top down, because most long tails are there.
        for place in range(np.int64(max(of_a, of_b)) - 1, np.int64(min(of_a, of_b)) - 1, -1):
            counts = extras.below[feature, place]
            high = (counts[rises] + 1) * weight[rises]
            low = (counts[falls] - 1) * weight[falls] if weight[falls] > 0 else 1.0
            for cell in range(len(counts)):
                share = counts[cell] * weight[cell]
                if weight[cell] > 0 and max(high - share, share - low, high - low) > limit:
                    return True
    return False


@called
def _gather(layout: Layout, rules: Rules, extras: Extras, a: int, b: int, rng: np.ndarray) -> int:
    """Fill `rules.leaving` with the units of `a` and `b`, and with more units of their lists
    until both give up equally many items of each condition. Returns how many, or 0 on failure.
    """
    stride, cell, leaving, surplus = layout.stride, layout.cell, rules.leaving, extras.surplus
    for condition in range(len(surplus)):
        surplus[condition] = 0
    n_home = n_away = side = 0
    item = a
    for taken in range(
        4 + 2 * (_unit_size(extras.unit_bounds, a) + _unit_size(extras.unit_bounds, b))
    ):
        count = n_away if side else n_home
        fresh = not rules.fixed[item]
        for i in range(count):
            fresh = fresh and leaving[side, i] != item
        if fresh:
            for entry in range(extras.unit_bounds[item, 0], extras.unit_bounds[item, 1]):
                member = extras.unit_members[entry]
                leaving[side, n_away if side else n_home] = member
                surplus[cell[member] // stride] += 1 - 2 * side
                n_home, n_away = n_home + 1 - side, n_away + side
        if taken == 0:
            item, side = b, 1
            continue
        short = 0
        while short < len(surplus) and surplus[short] == 0:
            short += 1
        if short == len(surplus):
            break
        side = int(surplus[short] > 0)
        source = short * stride + cell[b if side else a] % stride
        size = layout.bounds[source + 1] - layout.bounds[source]
        if size == 0:
            return 0
        item = layout.order[layout.bounds[source] + _draw(rng, size)]
    else:
        return 0
    # Face each item with one of its own condition.
    for i in range(n_home):
        j = i
        while cell[leaving[1, j]] // stride != cell[leaving[0, i]] // stride:
            j += 1
        leaving[1, i], leaving[1, j] = leaving[1, j], leaving[1, i]
    return n_home


@inlined
def _unit_size(bounds: np.ndarray, item: int) -> int:
    return np.int64(bounds[item, 1]) - bounds[item, 0]


@called
def _attempt(
    layout: Layout,
    sums: Sums,
    rules: Rules,
    extras: Extras | None,
    count: int,
    aim: int,
    threshold: float,
) -> float:
    """Trade the first `count` pairs of `rules.leaving` if the rules allow it and it costs less
    than `threshold`. Returns the cost, or infinity if nothing was traded.
    """
    cell, stride, leaving = layout.cell, layout.stride, rules.leaving
    clashes, unevenness, cost = 0, 0.0, 0.0
    tagged = len(rules.tags) > 0
    for i in range(count):
        a, b = leaving[0, i], leaving[1, i]
        if tagged:
            clashes += _update_conflicts(rules, stride, a, b, cell[a], cell[b])
        if extras is not None:
            overspent, change = _update_extras(extras, rules.share, a, b, cell[a], cell[b])
            clashes, unevenness = clashes + overspent, unevenness + change
    allowed = (aim == CLASHES or clashes <= 0) and (aim != LOSS or unevenness < 1e-7)
    shaped, misshapen = 0, 0.0
    if extras is not None:
        shaped = count if allowed and len(extras.ks_limit) else 0
        for i in range(shaped):
            a, b = leaving[0, i], leaving[1, i]
            misshapen += _update_shapes(extras, sums.weight, a, b, cell[a], cell[b])
    allowed = allowed and misshapen < 1e-5
    summed = count if allowed and aim == LOSS else 0
    for i in range(summed):
        a, b = leaving[0, i], leaving[1, i]
        cost += _swap_cost(sums, a, b, cell[a], cell[b])
        _update_sums(sums, stride, a, b, cell[a], cell[b])
    if aim != LOSS:
        cost = clashes if aim == CLASHES else unevenness

    if not allowed or cost >= threshold:
        for i in range(count):
            a, b = leaving[0, i], leaving[1, i]
            if summed:
                _update_sums(sums, stride, b, a, cell[a], cell[b])
            if tagged:
                _update_conflicts(rules, stride, b, a, cell[a], cell[b])
            if extras is not None:
                _update_extras(extras, rules.share, b, a, cell[a], cell[b])
                if shaped:
                    _update_shapes(extras, sums.weight, b, a, cell[a], cell[b])
        return np.inf

    moved, place = layout.moved, layout.place
    for i in range(count):
        a, b = leaving[0, i], leaving[1, i]
        cell[a], cell[b] = cell[b], cell[a]
        place[a], place[b] = place[b], place[a]
        for item in (a, b):
            layout.order[place[item]] = item
            if not layout.is_moved[item]:
                layout.is_moved[item] = True
                moved[moved[-1]] = item
                moved[-1] += 1
    layout.loss[0] += cost
    if layout.loss[0] < layout.loss[1] or (aim == LOSS and unevenness < -1e-7) or misshapen < -1e-5:
        layout.loss[1] = layout.loss[0]
        for i in range(moved[-1]):
            layout.best[moved[i]] = cell[moved[i]]
            layout.is_moved[moved[i]] = False
        moved[-1] = 0
    return cost


@compiled
def run(
    layout: Layout,
    sums: Sums,
    rules: Rules,
    extras: Extras | None,
    moves: Moves,
    aim: int,
    temperature: float,
    steps: int,
    rng: np.ndarray,
) -> tuple[int, float]:
    """Propose about `steps` swaps at one temperature.

    Returns how many were taken, and the heat: the number taken uphill, in which a swap that cost
    little counts little, or near-copies trading places would pass for a lively search.
    """
    cell, order, bounds, stride = layout.cell, layout.order, layout.bounds, layout.stride
    has_units = False
    if extras is not None:
        has_units = len(extras.unit_members) > 0
    screened = aim == LOSS and not has_units
    taken, heat = 0, 0.0
    if len(moves.visit) == 0:
        return taken, heat
    cursor: Any = np.int64(_draw(rng, len(moves.visit)))
    while steps > 0 and layout.loss[1] > layout.loss[2]:
        cursor = cursor + 1 if cursor + 1 < len(moves.visit) else 0
        a = order[moves.visit[cursor]] if moves.selecting else moves.visit[cursor]
        home = cell[a]
        first = np.uint32(home) // np.uint32(stride) * stride
        lowest = bounds[first]
        in_lists, in_all = bounds[first + stride - 1] - lowest, bounds[first + stride] - lowest
        reach, near = moves.reach[a], moves.neighbours[a]
        luck = _draw(rng, len(_THRESHOLDS))
        for turn in range(reach + moves.strangers):
            steps -= 1
            if turn < reach:
                b = near[turn]
            else:  # one in four is sure to be chosen, or the lists would seldom trade
                b = order[lowest + _draw(rng, in_all if (luck + turn) & 3 else in_lists)]
            away = cell[b]
            threshold = temperature * _THRESHOLDS[(luck + turn) & (len(_THRESHOLDS) - 1)]
            if screened and _swap_cost(sums, a, b, home, away) >= threshold:
                continue
            if home == away or rules.fixed[a] or rules.fixed[b]:
                continue
            rules.leaving[0, 0], rules.leaving[1, 0] = a, b
            count = np.int64(1)
            if extras is not None:
                if screened and _overspends(extras.costs, extras.left, a, b, home, away):
                    continue
                shaped = screened and len(extras.ks_limit) > 0
                if shaped and _bends(extras, sums.weight, a, b, home, away):
                    continue
                count = _gather(layout, rules, extras, a, b, rng) if has_units else count
            cost = _attempt(layout, sums, rules, extras, count, aim, threshold) if count else np.inf
            if cost < np.inf:
                taken += 1
                heat += 0.95 * (cost > temperature) + 0.05 * (cost > 1e-4 * temperature)
                break
    return taken, heat
