"""A first assignment that keeps every hard rule, or a proof that there is none."""

from dataclasses import replace

import numpy as np
import scipy

from optseg.engine.annealing import kernel, state
from optseg.engine.problem import UNCHOSEN, Conflict, Problem

# The solver's limit. Only a proof or a solution is ever used, so the clock cannot change lists.
SOLVER_SECONDS = 60
# Where a miss only gives a smaller size to advise, the solver gets less time, on small problems.
QUICK_SOLVER_SECONDS = 1
MAX_QUICK_SOLVER_VARIABLES = 3000
_MILP_INFEASIBLE = 2  # a status of scipy's milp


class Infeasible(Exception):
    """Says that some rules cannot hold together with the sizes of the lists."""

    def __init__(self, rules: list[str], is_proven: bool = True) -> None:
        """Store the rules' names. Without `is_proven`, a solution may exist but was not found.

        A name is that of a conflict or an allowance, or it is "fixed" or "unit".
        """
        self.rules = rules
        self.is_proven = is_proven


def random_lists(problem: Problem, rng: np.random.Generator) -> np.ndarray:
    """Return random labels that keep the rules, with the categories as even as they can be."""
    labels = feasible_start(problem, rng)
    if problem.categories:
        labels, _ = _repair_by_swaps(problem, labels, kernel.UNEVENNESS, rng)
    return labels


def feasible_start(problem: Problem, rng: np.random.Generator) -> np.ndarray:
    """Return `problem.start`, or else random labels that keep the rules.

    If there are none, raise `Infeasible` with a set of rules that all play a part.
    """
    labels = _find_labels(problem, rng) if problem.start is None else problem.start
    if labels is not None:
        return labels
    for name in _rule_names(problem):
        relaxed = _without_rule(problem, name)
        if _find_labels(relaxed, rng) is None:
            problem = relaxed
    raise Infeasible(_rule_names(problem))


def can_start(problem: Problem, rng: np.random.Generator) -> bool:
    """Return whether labels that keep the rules are quickly found. They may exist if not."""
    if not _has_enough_items(problem):
        return False
    if _fill_and_repair(problem, rng) is not None:
        return True
    if problem.n_items * problem.n_lists > MAX_QUICK_SOLVER_VARIABLES:
        return False
    try:
        return _solve_exactly(problem, rng, seconds=QUICK_SOLVER_SECONDS) is not None
    except Infeasible:
        return False


def largest_list_size(problem: Problem) -> int:
    """Return the largest size of equal lists that the counts of items and of their codes allow."""
    condition_sizes = np.bincount(problem.condition)
    limits = [int(condition_sizes.min())]
    for conflict in problem.conflicts:
        limits.append(count_usable_items(conflict.codes, conflict, problem) // len(condition_sizes))
        for condition in range(len(condition_sizes)):
            codes = conflict.codes[problem.condition == condition]
            limits.append(count_usable_items(codes, conflict, problem))
    return min(limits) // problem.n_lists


def count_usable_items(codes: np.ndarray, conflict: Conflict, problem: Problem) -> int:
    """Return how many of the items with these codes the conflict lets the lists have."""
    items_per_code = np.bincount(codes[codes >= 0])
    max_per_code = 1 if conflict.across_lists else problem.n_lists
    return int(np.minimum(items_per_code, max_per_code).sum() + (codes < 0).sum())


def nearest_start(problem: Problem, earlier: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Return labels that keep the rules, and differ as little as possible from `earlier` labels.

    As many earlier items as possible stay chosen, and then as many as possible stay in their lists.
    """
    fixed = earlier
    if problem.fixed is not None:
        fixed = np.where(problem.fixed < 0, earlier, problem.fixed)
    labels = _find_labels(replace(problem, fixed=fixed), rng)
    if labels is None:
        was_chosen = earlier[:, None] >= 0
        is_same_list = earlier[:, None] == np.arange(problem.n_lists)
        # One more item that is kept outweighs any number of moves.
        gains = was_chosen * (1 + problem.n_chosen) + is_same_list
        labels = _solve_exactly(problem, rng, gains)
    return feasible_start(problem, rng) if labels is None else labels


def _rule_names(problem: Problem) -> list[str]:
    """Return the names of the conflicts and allowances, then "fixed" and "unit" if it has those."""
    names = [conflict.name for conflict in problem.conflicts]
    names += [allowance.name for allowance in problem.allowances]
    if problem.fixed is not None:
        names.append("fixed")
    if problem.unit is not None:
        names.append("unit")
    return names


def _without_rule(problem: Problem, name: str) -> Problem:
    """Return the problem without the conflict or allowance of this name, or "fixed" or "unit"."""
    return replace(
        problem,
        conflicts=[conflict for conflict in problem.conflicts if conflict.name != name],
        allowances=[allowance for allowance in problem.allowances if allowance.name != name],
        fixed=None if name == "fixed" else problem.fixed,
        unit=None if name == "unit" else problem.unit,
    )


def _find_labels(problem: Problem, rng: np.random.Generator) -> np.ndarray | None:
    """Return labels that keep the rules, or None if there are provably none.

    A random filling is tried first, and then the exact solver.
    """
    if not _has_enough_items(problem):
        return None
    labels = _fill_and_repair(problem, rng)
    return _solve_exactly(problem, rng) if labels is None else labels


def _fill_and_repair(problem: Problem, rng: np.random.Generator) -> np.ndarray | None:
    """Fill the cells at random and swap away any clashes. Return the labels, or None on failure."""
    labels = _fill_at_random(problem, rng)
    if labels is None or not (problem.conflicts or problem.allowances):
        return labels
    labels, n_clashes = _repair_by_swaps(problem, labels, kernel.CLASHES, rng)
    return None if n_clashes else labels


def _has_enough_items(problem: Problem) -> bool:
    """Return whether each conflict leaves enough items, which settles most refusals at once."""
    if problem.sizes is not None and problem.sizes.min() > largest_list_size(problem):
        return False
    return all(
        count_usable_items(conflict.codes, conflict, problem) >= problem.n_chosen
        for conflict in problem.conflicts
    )


def _size_bounds(problem: Problem) -> tuple[np.ndarray, np.ndarray]:
    """Return the fewest and the most items that each list may have.

    Each table has a row for each list, a column for each condition, and a last one for the total.
    """
    if problem.sizes is not None:
        exact = np.outer(problem.sizes, [1] * problem.n_conditions + [problem.n_conditions])
        return exact, exact
    n_lists = problem.n_lists
    totals = np.tile(np.r_[np.bincount(problem.condition), problem.n_items], (n_lists, 1))
    return totals // n_lists, (totals + n_lists - 1) // n_lists


def _units_and_sizes(problem: Problem) -> tuple[np.ndarray, np.ndarray]:
    """Return the number of each item's unit, and a table of the units' numbers of items.

    The table has a row for each unit, a column for each condition, and a last one for the total.
    In a problem without units, each item is one.
    """
    unit = np.arange(problem.n_items)
    if problem.unit is not None:
        unit = np.unique(problem.unit, return_inverse=True)[1]
    unit_sizes = np.zeros((unit.max() + 1, problem.n_conditions + 1), np.int64)
    np.add.at(unit_sizes, (unit, problem.condition), 1)
    unit_sizes[:, -1] = unit_sizes.sum(axis=1)
    return unit, unit_sizes


def _fill_at_random(problem: Problem, rng: np.random.Generator) -> np.ndarray | None:
    """Return random labels that heed units, fixed items and required items, but not conflicts.

    Return None if they do not come out at the right sizes.
    """
    min_sizes, max_sizes = _size_bounds(problem)
    labels = np.full(problem.n_items, UNCHOSEN)
    counts = np.zeros_like(min_sizes)
    is_loose = np.ones(problem.n_items, bool)
    if problem.unit is not None or problem.fixed is not None or problem.allowances:
        unit, unit_sizes = _units_and_sizes(problem)
        unit_lists = _place_units(problem, unit, unit_sizes, rng)
        if unit_lists is None:
            return None
        np.add.at(counts, unit_lists[unit_lists >= 0], unit_sizes[unit_lists >= 0])
        labels = unit_lists[unit]
        is_loose = (labels < 0) & (unit_sizes[unit, -1] == 1)

    to_add = np.maximum(min_sizes - counts, 0)[:, :-1]
    for condition in range(problem.n_conditions):
        items = rng.permutation(np.flatnonzero(is_loose & (problem.condition == condition)))
        n_spare = len(items) - to_add[:, condition].sum()
        if n_spare < 0:
            return None
        # Where items do not divide evenly, the extra ones go to the shortest lists.
        has_room = counts[:, condition] + to_add[:, condition] < max_sizes[:, condition]
        open_lists = np.flatnonzero(has_room)
        lengths = counts[:, -1] + to_add.sum(axis=1)
        shortest_first = open_lists[np.argsort(lengths[open_lists], kind="stable")]
        to_add[shortest_first[:n_spare], condition] += 1
        new_labels = np.repeat(np.arange(problem.n_lists), to_add[:, condition])
        labels[items[: len(new_labels)]] = new_labels
    counts += np.column_stack([to_add, to_add.sum(axis=1)])
    is_complete = (labels >= 0).sum() == problem.n_chosen
    has_right_sizes = ((min_sizes <= counts) & (counts <= max_sizes)).all()
    return labels if is_complete and has_right_sizes else None


def _place_units(
    problem: Problem, unit: np.ndarray, unit_sizes: np.ndarray, rng: np.random.Generator
) -> np.ndarray | None:
    """Return a list for each unit that is fixed, required or of several items, and otherwise -1.

    A unit that fits in no list gets -1 too, as may one that is not needed. Return None if one unit
    is fixed in two lists. `unit` and `unit_sizes` come from `_units_and_sizes`.
    """
    min_sizes, max_sizes = _size_bounds(problem)
    unit_lists = np.full(len(unit_sizes), UNCHOSEN)
    if problem.fixed is not None:
        np.maximum.at(unit_lists, unit, problem.fixed)
        if ((problem.fixed >= 0) & (problem.fixed != unit_lists[unit])).any():
            return None
    counts = np.zeros_like(min_sizes)
    np.add.at(counts, unit_lists[unit_lists >= 0], unit_sizes[unit_lists >= 0])

    total_sizes = unit_sizes[:, -1]
    queue = rng.permutation(np.flatnonzero((unit_lists < 0) & (total_sizes > 1)))
    if problem.n_chosen == problem.n_items:
        queue = queue[np.argsort(-total_sizes[queue], kind="stable")]
    elif (total_sizes == 1).sum() >= 2 * problem.n_chosen:
        queue = queue[rng.random(len(queue)) < problem.n_chosen / problem.n_items]
    required = np.unique(unit[problem.must_be_chosen & (unit_lists[unit] < 0)])
    if len(required) and problem.n_chosen < problem.n_items:
        queue = np.r_[rng.permutation(required), queue[~np.isin(queue, required)]]

    for number in queue:
        fits = (counts + unit_sizes[number] <= max_sizes).all(axis=1)
        if fits.any():
            room = (min_sizes - counts) @ unit_sizes[number] + rng.random(problem.n_lists)
            unit_lists[number] = np.argmax(np.where(fits, room, -np.inf))
            counts[unit_lists[number]] += unit_sizes[number]
    return unit_lists


def _repair_by_swaps(
    problem: Problem, labels: np.ndarray, aim: int, rng: np.random.Generator
) -> tuple[np.ndarray, float]:
    """Swap items to lower `aim`, which is the kernel's CLASHES or UNEVENNESS.

    Return the best labels that were found, and the clashes or the unevenness that they still have.
    """
    measure = state.count_clashes if aim == kernel.CLASHES else state.unevenness
    layout = state.build_layout(problem, labels)
    rules = state.build_rules(problem, layout)
    extras = state.build_extra_rules(problem, layout)
    loss = layout.loss
    loss[[kernel.CURRENT, kernel.LOWEST]] = measure(rules, extras)
    loss[kernel.FLOOR] = 1e-7
    if aim == kernel.UNEVENNESS and extras and problem.n_chosen == problem.n_items:
        loss[kernel.FLOOR] += state.least_unevenness(rules, extras)
    sums, _ = state.build_sums(layout, None)
    moves = state.random_moves(problem, layout, n_random_partners=4)
    rng_state = rng.integers(2**63, size=1, dtype=np.uint64)
    steps = min(200 * problem.n_items, 200_000)
    rounds_without_gain = 0
    while rounds_without_gain < 3 and loss[kernel.LOWEST] > loss[kernel.FLOOR]:
        lowest_before = loss[kernel.LOWEST]
        for temperature in (0.3, 0.15, 0.08, 0.04, 0.02, 0.01):
            kernel.propose_swaps(
                layout, sums, rules, extras, moves, aim, temperature, steps, rng_state
            )
        has_gained = loss[kernel.LOWEST] < lowest_before - 1e-7
        rounds_without_gain = 0 if has_gained else rounds_without_gain + 1
    return problem.labels_of(layout.best_cell), float(loss[kernel.LOWEST])


def _solve_exactly(
    problem: Problem,
    rng: np.random.Generator,
    gains: np.ndarray | None = None,
    seconds: float = SOLVER_SECONDS,
) -> np.ndarray | None:
    """Return labels that keep the rules, from an integer program, or None if there are none.

    There is one yes-or-no variable for each unit and list. With `gains`, items x lists, the answer
    is the one that gains most. Raise `Infeasible`, as not proven, if the time runs out.
    """
    unit, unit_sizes = _units_and_sizes(problem)
    unit = rng.permutation(len(unit_sizes))[unit]  # so that another seed starts elsewhere
    unit, unit_sizes = _units_and_sizes(replace(problem, unit=unit))
    lower_bounds = np.zeros((len(unit_sizes), problem.n_lists))
    if problem.fixed is not None:
        has_list = problem.fixed >= 0
        lower_bounds[unit[has_list], problem.fixed[has_list]] = 1
    result = scipy.optimize.milp(
        np.zeros(lower_bounds.size) if gains is None else -_sum_by_unit(gains, unit),
        constraints=_linear_constraints(problem, unit, unit_sizes),
        integrality=np.ones(lower_bounds.size),
        bounds=scipy.optimize.Bounds(lower_bounds.ravel(), 1),
        options={"time_limit": seconds},
    )
    if result.status == _MILP_INFEASIBLE:
        return None
    if result.x is None or (gains is not None and not result.success):
        raise Infeasible(_rule_names(problem), is_proven=False)
    is_in_list = result.x.reshape(lower_bounds.shape) > 0.5
    return np.where(is_in_list.any(axis=1), is_in_list.argmax(axis=1), UNCHOSEN)[unit]


def _linear_constraints(problem: Problem, unit: np.ndarray, unit_sizes: np.ndarray) -> list:
    """Return the sizes, conflicts and allowances as constraints on variables of units x lists."""
    sparse = scipy.sparse
    constraint = scipy.optimize.LinearConstraint
    n_units = len(unit_sizes)
    each_list = sparse.eye(problem.n_lists)
    all_lists = np.ones((1, problem.n_lists))
    min_sizes, max_sizes = _size_bounds(problem)
    min_lists_per_unit = 1 if problem.n_chosen == problem.n_items else 0
    constraints = [
        constraint(sparse.kron(sparse.eye(n_units), all_lists), min_lists_per_unit, 1),
        constraint(sparse.kron(unit_sizes.T, each_list), min_sizes.T.ravel(), max_sizes.T.ravel()),
    ]
    for conflict in problem.conflicts:
        items, groups = conflict.group_memberships()
        if len(items):
            entries = np.ones(len(items)), (groups, unit[items])
            members_in_unit = sparse.csr_matrix(entries, shape=(groups.max() + 1, n_units))
            scope = all_lists if conflict.across_lists else each_list
            constraints.append(constraint(sparse.kron(members_in_unit, scope), 0, 1))
    for allowance in problem.allowances:
        constraints.append(constraint(_sum_by_unit(allowance.costs, unit), ub=allowance.limit))
    return constraints


def _sum_by_unit(table: np.ndarray, unit: np.ndarray) -> np.ndarray:
    """Sum a table of items x lists over each unit's items. Return units x lists, flattened."""
    totals = np.zeros((unit.max() + 1, table.shape[1]))
    np.add.at(totals, unit, table)
    return totals.ravel()
