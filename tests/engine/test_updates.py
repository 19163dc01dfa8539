"""The kernel's running sums, against the loss and the tallies worked out from their definitions."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from optseg.engine.annealing import kernel, state
from optseg.engine.annealing.start import feasible_start
from optseg.engine.problem import Allowance, Columns, Conflict, Pairs, Problem
from optseg.engine.simd import padded_zeros


def column_loss(problem, columns, labels):
    chosen, cells, total = labels >= 0, problem.cells_of(labels), 0.0
    values = columns.values.astype(float)
    if columns.offsets is not None:
        values = values + columns.offsets[cells]
    for j in range(values.shape[1]):
        group = columns.group[problem.condition, j]
        for members in (chosen & (group == g) for g in np.unique(group)):
            centre = values[members, j].mean()
            total += columns.pull[j] * members.sum() * centre**2
            for own in (members & (cells == c) for c in np.unique(cells[members])):
                total += own.sum() * (values[own, j].mean() - centre) ** 2
    return total


def pair_loss(problem, pairs, labels):
    cells = problem.cells_of(labels)
    together = combinations(np.flatnonzero(labels >= 0), 2)
    return sum(float(pairs.costs[a, b]) for a, b in together if cells[a] == cells[b])


def random_case(seed):
    rng = np.random.default_rng(seed)
    n, n_conditions, n_lists = 61, rng.integers(1, 4), rng.integers(2, 4)
    problem = Problem(
        condition=np.arange(n) % n_conditions,
        n_lists=int(n_lists),
        sizes=rng.integers(2, 5, n_lists) if seed % 2 else None,
        conflicts=[Conflict("apart", rng.permutation(n) // 2)] if seed % 3 == 0 else [],
        unit=np.r_[0, 0, 1, 1, np.arange(2, n - 2)] if seed % 5 < 2 and seed % 3 else None,
        categories=[rng.integers(0, 3, n)] if seed % 4 == 0 else [],
    )
    values = padded_zeros(n, 20)
    values[:, :20] = rng.standard_normal((n, 20))
    width = values.shape[1]
    offsets = rng.normal(0, 0.1, (n_conditions * (n_lists + 1), width)) if seed % 7 < 2 else None
    group = rng.integers(0, 2, (n_conditions, width))
    costs = rng.random((n, n)).astype(np.float32)
    costs = (costs + costs.T) * (1 - np.eye(n, dtype=np.float32))
    return problem, Columns(values, group, rng.random(width), offsets), Pairs(costs), rng


@pytest.mark.parametrize("pairwise", [False, True])
@pytest.mark.parametrize("seed", range(30))
def test_each_update_equals_a_full_recomputation(seed, pairwise):
    problem, columns, pairs, rng = random_case(seed)
    objective, define = (pairs, pair_loss) if pairwise else (columns, column_loss)
    start = feasible_start(problem, rng)
    if seed >= 20:
        allowance = Allowance("any", rng.integers(-1, 2, (problem.n_items, problem.n_lists)), 0)
        problem = replace(
            problem, allowances=[replace(allowance, limit=allowance.total_cost(start) + 1)]
        )
    layout = state.build_layout(problem, start)
    rules, extras = state.build_rules(problem, layout), state.build_extra_rules(problem, layout)
    sums, layout.loss[:2] = state.build_sums(layout, objective)
    moves, stream = state.random_moves(problem, layout, 1), np.array([seed], np.uint64)
    taken = 0
    for steps in [1] * 6 + [500, 5000]:
        taken += kernel.propose_swaps(
            layout, sums, rules, extras, moves, kernel.LOSS, 5.0, steps, stream
        )[0]
        labels = problem.labels_of(layout.cell)
        assert layout.loss[0] == pytest.approx(define(problem, objective, labels), rel=1e-4)
    assert taken >= 3
    best = problem.labels_of(layout.best_cell)
    assert layout.loss[1] == pytest.approx(define(problem, objective, best), rel=1e-4)
    again = state.build_layout(problem, labels)
    fresh, fresh_extras = state.build_rules(problem, again), state.build_extra_rules(problem, again)
    assert (rules.tag_counts == fresh.tag_counts).all() and state.count_clashes(
        fresh, fresh_extras
    ) == 0
    if problem.allowances or problem.categories:
        assert (extras.allowance_left == fresh_extras.allowance_left).all()
        used = np.r_[fresh.cell_share > 0, True]
        assert (extras.category_counts[:, used] == fresh_extras.category_counts[:, used]).all()
    assert sorted(problem.cells_of(labels)) == sorted(problem.cells_of(start))
