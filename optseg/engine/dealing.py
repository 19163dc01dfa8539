"""A split in one pass, for when there is no time to anneal.

As in ABA (Baumann et al., 2026), the items are dealt out in rounds, the most unusual first, and
each list gets one item a round. Here a round is settled greedily and then by swaps. The last items
lie closest together, so swaps among all of those even out what is left.
"""

import numpy as np

from optseg.engine.lanes import LANES, compiled, inlined, padded_zeros, row_sum
from optseg.engine.problem import Columns, Problem

MOST_WORK = 1e8  # items x lists x sets of lanes: about a second
_SHUFFLE = 0.02  # how much chance moves an item in the order, so that seeds give other lists
_product = row_sum(lambda a, b: a * b)
_half_change = row_sum(lambda a, b, sum_a, sum_b: (b - a) * (sum_a - sum_b + b - a))


def can_deal(problem: Problem, columns: Columns) -> bool:
    """Whether it is a plain split into lists of equal size, give or take one."""
    return (
        not (problem.has_extras or problem.conflicts or problem.fixed is not None)
        and problem.n_conditions == 1
        and problem.n_chosen == problem.n_items
        and (problem.sizes is None or np.ptp(problem.sizes) <= 1)
        and columns.values.size / LANES * problem.n_lists <= MOST_WORK
    )


def deal(problem: Problem, columns: Columns, rng: np.random.Generator) -> np.ndarray:
    n, k = problem.n_items, problem.n_lists
    centred = columns.values - columns.values.mean(axis=0)
    lengths = np.square(centred).sum(axis=1) * rng.uniform(1 - _SHUFFLE, 1 + _SHUFFLE, n)
    order, values = np.argsort(-lengths, kind="stable"), padded_zeros(*centred.shape)
    centred.take(order, axis=0, out=values, mode="clip")
    # The longer lists come first, since only they get an item in the last round.
    lists = np.argsort(-problem.cell_sizes, kind="stable").astype(np.uint32)[np.arange(n) % k]
    last = min(n, max(7 * k, 50 + int((n * k) ** 0.5)))
    _deal(values, lists, padded_zeros(k, values.shape[1]), last)
    labels = np.empty(n, np.int64)
    labels[order] = lists
    return labels


@compiled
def _deal(values: np.ndarray, lists: np.ndarray, sums: np.ndarray, last: int) -> None:
    """Reorders `lists`, which has an entry for each row of `values`."""
    n, k = len(values), len(sums)
    for start in range(0, n, k):
        stop = min(n, start + k)
        for item in range(start, stop):
            row, least, best = values[np.uint32(item)], np.float32(np.inf), item
            for place in range(item, stop):
                lean = _product((row, sums[lists[np.uint32(place)]]))
                if lean < least:
                    least, best = lean, place
            lists[item], lists[best] = lists[best], lists[item]
            total = sums[lists[item]]
            for j in range(len(row)):
                total[j] += row[j]
        _trade(values, lists, sums, start, stop)
    _trade(values, lists, sums, n - last, n)


@inlined
def _trade(values: np.ndarray, lists: np.ndarray, sums: np.ndarray, start: int, stop: int) -> None:
    """Pass twice over all pairs of these items, and swap those for which it helps."""
    for _ in range(2):
        for first in range(start, stop):
            a = np.uint32(first)
            from_a, home = values[a], sums[lists[a]]
            for second in range(first + 1, stop):
                b = np.uint32(second)
                from_b, away = values[b], sums[lists[b]]
                if _half_change((from_a, from_b, home, away)) < 0:
                    for j in range(len(from_a)):
                        step = from_b[j] - from_a[j]
                        home[j] += step
                        away[j] -= step
                    lists[a], lists[b], home = lists[b], lists[a], away
