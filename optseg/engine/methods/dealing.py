"""A split in one pass, for when there is no time to anneal.

As in ABA (Baumann et al., 2026), the items are dealt out in rounds, the most unusual first, and
each list gets one item a round. Here a round is settled greedily and then by swaps. The last items
lie closest together, so swaps among all of those even out what is left.
"""

import numpy as np

from optseg.engine.problem import Columns, Problem
from optseg.engine.simd import LANES, compile_entry_point, compile_inline, padded_zeros, row_sum

MAX_WORK = 1e8  # items x lists x sets of lanes, which takes about a second
_ORDER_JITTER = 0.02  # how much chance moves an item in the order, so that seeds give other lists
_dot_product = row_sum(lambda a, b: a * b)
# Half of the change in loss if the rows a and b leave the lists with these sums for each other's.
_half_swap_cost = row_sum(lambda a, b, sum_a, sum_b: (b - a) * (sum_a - sum_b + b - a))


def can_deal(problem: Problem, columns: Columns) -> bool:
    """Return whether `deal_into_lists` can solve a problem, in about a second or less.

    It must be a split of all items, without rules, into lists of equal size, give or take one.
    """
    return (
        not (problem.has_extra_rules or problem.conflicts or problem.fixed is not None)
        and problem.n_conditions == 1
        and problem.n_chosen == problem.n_items
        and (problem.sizes is None or np.ptp(problem.sizes) <= 1)
        and columns.values.size / LANES * problem.n_lists <= MAX_WORK
    )


def deal_into_lists(problem: Problem, columns: Columns, rng: np.random.Generator) -> np.ndarray:
    """Return each item's list, from one pass that deals out the most unusual items first."""
    n_items = problem.n_items
    n_lists = problem.n_lists
    centred = columns.values - columns.values.mean(axis=0)
    jitter = rng.uniform(1 - _ORDER_JITTER, 1 + _ORDER_JITTER, n_items)
    squared_lengths = np.square(centred).sum(axis=1) * jitter
    order = np.argsort(-squared_lengths, kind="stable")
    values = padded_zeros(*centred.shape)
    centred.take(order, axis=0, out=values, mode="clip")
    # The longer lists come first, since only they get an item in the last round.
    longest_first = np.argsort(-problem.cell_sizes, kind="stable").astype(np.uint32)
    lists = longest_first[np.arange(n_items) % n_lists]
    n_last_items = min(n_items, max(7 * n_lists, 50 + int((n_items * n_lists) ** 0.5)))
    _deal_rounds(values, lists, padded_zeros(n_lists, values.shape[1]), n_last_items)
    labels = np.empty(n_items, np.int64)
    labels[order] = lists
    return labels


@compile_entry_point
def _deal_rounds(
    values: np.ndarray, lists: np.ndarray, sums: np.ndarray, n_last_items: int
) -> None:
    """Reorder `lists`, which gives each row of `values` a list, to keep the lists' sums near zero.

    `sums` is lists x columns, and starts as zeros. The last `n_last_items` rows get extra swaps.
    """
    n_items = len(values)
    n_lists = len(sums)
    for start in range(0, n_items, n_lists):
        stop = min(n_items, start + n_lists)
        for item in range(start, stop):
            row = values[np.uint32(item)]
            lowest_product = np.float32(np.inf)
            best_place = item
            for place in range(item, stop):
                product = _dot_product((row, sums[lists[np.uint32(place)]]))
                if product < lowest_product:
                    lowest_product = product
                    best_place = place
            lists[item], lists[best_place] = lists[best_place], lists[item]
            list_sums = sums[lists[item]]
            for column in range(len(row)):
                list_sums[column] += row[column]
        _make_helpful_swaps(values, lists, sums, start, stop)
    _make_helpful_swaps(values, lists, sums, n_items - n_last_items, n_items)


@compile_inline
def _make_helpful_swaps(
    values: np.ndarray, lists: np.ndarray, sums: np.ndarray, start: int, stop: int
) -> None:
    """Swap the lists of any two rows from `start` to `stop` where that evens out the lists' sums.

    It passes twice over all pairs, and updates `lists` and `sums` in place.
    """
    for _ in range(2):
        for first in range(start, stop):
            a = np.uint32(first)
            row_a = values[a]
            sums_a = sums[lists[a]]
            for second in range(first + 1, stop):
                b = np.uint32(second)
                row_b = values[b]
                sums_b = sums[lists[b]]
                if _half_swap_cost((row_a, row_b, sums_a, sums_b)) < 0:
                    for column in range(len(row_a)):
                        change = row_b[column] - row_a[column]
                        sums_a[column] += change
                        sums_b[column] -= change
                    lists[a], lists[b] = lists[b], lists[a]
                    sums_a = sums_b
