"""A first assignment that keeps every hard rule, or a proof that there is none."""

from dataclasses import replace

import numpy as np

from optseg.engine import kernel, state
from optseg.engine.problem import UNCHOSEN, Conflict, Problem

# The solver's limit. Only a proof or a solution is ever used, so the clock cannot change lists.
SOLVER_SECONDS = 60
# Where a miss only gives a smaller size to advise, the solver gets less time, on small problems.
QUICK_SECONDS, MOST_QUICK_VARIABLES = 1, 3000


class Infeasible(Exception):
    """The rules named cannot hold together with the sizes."""

    def __init__(self, rules: list[str], proven: bool = True) -> None:
        self.rules, self.proven = rules, proven


def feasible_start(problem: Problem, rng: np.random.Generator) -> np.ndarray:
    """Random labels that keep the rules. `Infeasible` names rules that all play a part."""
    labels = _find(problem, rng) if problem.start is None else problem.start
    if labels is not None:
        return labels
    for name in _rule_names(problem):
        relaxed = _without(problem, name)
        if _find(relaxed, rng) is None:
            problem = relaxed
    raise Infeasible(_rule_names(problem))


def can_start(problem: Problem, rng: np.random.Generator) -> bool:
    """Return whether labels that keep the rules are quickly found. They may exist if not."""
    if not _counts_allow(problem):
        return False
    if _deal_and_repair(problem, rng) is not None:
        return True
    if problem.n_items * problem.n_lists > MOST_QUICK_VARIABLES:
        return False
    try:
        return _solve(problem, rng, seconds=QUICK_SECONDS) is not None
    except Infeasible:
        return False


def largest_size(problem: Problem) -> int:
    """Return the largest size of equal lists that the counts of items and of their codes allow."""
    supply = np.bincount(problem.condition)
    limits = [int(supply.min())]
    for conflict in problem.conflicts:
        limits.append(usable_items(conflict.codes, conflict, problem) // len(supply))
        for condition in range(len(supply)):
            limits.append(
                usable_items(conflict.codes[problem.condition == condition], conflict, problem)
            )
    return min(limits) // problem.n_lists


def usable_items(codes: np.ndarray, conflict: Conflict, problem: Problem) -> int:
    """Return how many of the items with these codes the conflict lets the lists have."""
    copies = np.bincount(codes[codes >= 0])
    most = 1 if conflict.across_lists else problem.n_lists
    return int(np.minimum(copies, most).sum() + (codes < 0).sum())


def nearest_start(problem: Problem, earlier: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Labels that keep the rules, with as many `earlier` items as can be, and in their lists."""
    fixed = (
        earlier if problem.fixed is None else np.where(problem.fixed < 0, earlier, problem.fixed)
    )
    labels = _find(replace(problem, fixed=fixed), rng)
    if labels is None:
        stays = earlier[:, None] == np.arange(problem.n_lists)
        # One more item that is kept outweighs any number of moves.
        labels = _solve(problem, rng, (earlier[:, None] >= 0) * (1 + problem.n_chosen) + stays)
    return feasible_start(problem, rng) if labels is None else labels


def _rule_names(problem: Problem) -> list[str]:
    others = {"fixed": problem.fixed, "unit": problem.unit}
    named = [c.name for c in problem.conflicts] + [own.name for own in problem.allowances]
    return named + [name for name, codes in others.items() if codes is not None]


def _without(problem: Problem, name: str) -> Problem:
    return replace(
        problem,
        conflicts=[conflict for conflict in problem.conflicts if conflict.name != name],
        allowances=[own for own in problem.allowances if own.name != name],
        fixed=None if name == "fixed" else problem.fixed,
        unit=None if name == "unit" else problem.unit,
    )


def _find(problem: Problem, rng: np.random.Generator) -> np.ndarray | None:
    if not _counts_allow(problem):
        return None
    labels = _deal_and_repair(problem, rng)
    return _solve(problem, rng) if labels is None else labels


def _deal_and_repair(problem: Problem, rng: np.random.Generator) -> np.ndarray | None:
    labels = _deal(problem, rng)
    if labels is not None and (problem.conflicts or problem.allowances):
        labels, clashes = repair(problem, labels, kernel.CLASHES, rng)
        labels = None if clashes else labels
    return labels


def _counts_allow(problem: Problem) -> bool:
    """Whether each conflict leaves enough items, which settles most refusals at once."""
    if problem.sizes is not None and problem.sizes.min() > largest_size(problem):
        return False
    return all(usable_items(c.codes, c, problem) >= problem.n_chosen for c in problem.conflicts)


def _bounds(problem: Problem) -> tuple[np.ndarray, np.ndarray]:
    """The least and most items per list (rows) and condition (columns), then per list in all."""
    if problem.sizes is not None:
        exact = np.outer(problem.sizes, [1] * problem.n_conditions + [problem.n_conditions])
        return exact, exact
    totals = np.tile(np.r_[np.bincount(problem.condition), problem.n_items], (problem.n_lists, 1))
    return totals // problem.n_lists, -(-totals // problem.n_lists)


def _units(problem: Problem) -> tuple[np.ndarray, np.ndarray]:
    """Each item's unit, and each unit's number of items per condition and in all."""
    unit = np.arange(problem.n_items)
    if problem.unit is not None:
        unit = np.unique(problem.unit, return_inverse=True)[1]
    shapes = np.zeros((unit.max() + 1, problem.n_conditions + 1), np.int64)
    np.add.at(shapes, (unit, problem.condition), 1)
    shapes[:, -1] = shapes.sum(axis=1)
    return unit, shapes


def _deal(problem: Problem, rng: np.random.Generator) -> np.ndarray | None:
    """Fill the cells at random, heeding units, fixed and needed items, but not conflicts."""
    least, most = _bounds(problem)
    labels = np.full(problem.n_items, UNCHOSEN)
    filled = np.zeros_like(least)
    loose = np.ones(problem.n_items, bool)
    if problem.unit is not None or problem.fixed is not None or problem.allowances:
        unit, shapes = _units(problem)
        lists = np.full(len(shapes), UNCHOSEN)
        if problem.fixed is not None:
            np.maximum.at(lists, unit, problem.fixed)
            if ((problem.fixed >= 0) & (problem.fixed != lists[unit])).any():
                return None
        np.add.at(filled, lists[lists >= 0], shapes[lists >= 0])
        queue = rng.permutation(np.flatnonzero((lists < 0) & (shapes[:, -1] > 1)))
        if problem.n_chosen == problem.n_items:
            queue = queue[np.argsort(-shapes[queue, -1], kind="stable")]
        elif (shapes[:, -1] == 1).sum() >= 2 * problem.n_chosen:
            queue = queue[rng.random(len(queue)) < problem.n_chosen / problem.n_items]
        needed = np.unique(unit[problem.needed & (lists[unit] < 0)])
        if len(needed) and problem.n_chosen < problem.n_items:
            queue = np.r_[rng.permutation(needed), queue[~np.isin(queue, needed)]]
        for index in queue:
            fits = (filled + shapes[index] <= most).all(axis=1)
            if fits.any():
                room = (least - filled) @ shapes[index] + rng.random(problem.n_lists)
                lists[index] = np.argmax(np.where(fits, room, -np.inf))
                filled[lists[index]] += shapes[index]
        labels = lists[unit]
        loose = (labels < 0) & (shapes[unit, -1] == 1)

    wanted = np.maximum(least - filled, 0)[:, :-1]
    for condition in range(problem.n_conditions):
        items = rng.permutation(np.flatnonzero(loose & (problem.condition == condition)))
        spare = len(items) - wanted[:, condition].sum()
        if spare < 0:
            return None
        # Where items do not divide evenly, the extra ones go to the shortest lists.
        room = np.flatnonzero(filled[:, condition] + wanted[:, condition] < most[:, condition])
        lengths = filled[:, -1] + wanted.sum(axis=1)
        wanted[room[np.argsort(lengths[room], kind="stable")][:spare], condition] += 1
        dealt = np.repeat(np.arange(problem.n_lists), wanted[:, condition])
        labels[items[: len(dealt)]] = dealt
    filled += np.column_stack([wanted, wanted.sum(axis=1)])
    complete = (labels >= 0).sum() == problem.n_chosen
    return labels if complete and ((least <= filled) & (filled <= most)).all() else None


def repair(
    problem: Problem, labels: np.ndarray, aim: int, rng: np.random.Generator
) -> tuple[np.ndarray, float]:
    """Swap away clashes or unevenness. Returns the new labels, and how much is left."""
    measure = state.clashes if aim == kernel.CLASHES else state.unevenness
    layout = state.layout_of(problem, labels)
    rules, extras = state.rules_of(problem, layout), state.extras_of(problem, layout)
    layout.loss[:2], layout.loss[2] = measure(rules, extras), 1e-7
    if aim == kernel.UNEVENNESS and extras and problem.n_chosen == problem.n_items:
        layout.loss[2] += state.least_unevenness(rules, extras)
    sums, _ = state.sums_of(layout, None)
    moves = state.random_moves(problem, layout, strangers=4)
    stream = rng.integers(2**63, size=1, dtype=np.uint64)
    steps = min(200 * problem.n_items, 200_000)
    idle = 0
    while idle < 3 and layout.loss[1] > layout.loss[2]:
        before = layout.loss[1]
        for temperature in (0.3, 0.15, 0.08, 0.04, 0.02, 0.01):
            kernel.run(layout, sums, rules, extras, moves, aim, temperature, steps, stream)
        idle = 0 if layout.loss[1] < before - 1e-7 else idle + 1
    return problem.labels(layout.best), float(layout.loss[1])


def _solve(
    problem: Problem,
    rng: np.random.Generator,
    gains: np.ndarray | None = None,
    seconds: float | None = None,
) -> np.ndarray | None:
    """Settle it exactly, with one yes-or-no variable for each unit and list.

    With `gains`, items x lists, the answer is the one that gains most.
    """
    from scipy import sparse
    from scipy.optimize import Bounds, LinearConstraint, milp

    k = problem.n_lists
    unit, shapes = _units(problem)
    unit = rng.permutation(len(shapes))[unit]  # so that another seed starts elsewhere
    unit, shapes = _units(replace(problem, unit=unit))
    each_list, any_list = sparse.eye(k), np.ones((1, k))
    least, most = _bounds(problem)
    must = int(problem.n_chosen == problem.n_items)
    limits = [
        LinearConstraint(sparse.kron(sparse.eye(len(shapes)), any_list), must, 1),
        LinearConstraint(sparse.kron(shapes.T, each_list), least.T.ravel(), most.T.ravel()),
    ]
    for conflict in problem.conflicts:
        items, groups = conflict.groups()
        if len(items):
            entries = np.ones(len(items)), (groups, unit[items])
            holds = sparse.csr_matrix(entries, shape=(groups.max() + 1, len(shapes)))
            scope = any_list if conflict.across_lists else each_list
            limits.append(LinearConstraint(sparse.kron(holds, scope), 0, 1))

    def by_unit(table: np.ndarray) -> np.ndarray:
        totals = np.zeros((len(shapes), k))
        np.add.at(totals, unit, table)
        return totals.ravel()

    limits += [LinearConstraint(by_unit(own.costs), ub=own.most) for own in problem.allowances]
    lower = np.zeros((len(shapes), k))
    if problem.fixed is not None:
        lower[unit[problem.fixed >= 0], problem.fixed[problem.fixed >= 0]] = 1
    result = milp(
        np.zeros(lower.size) if gains is None else -by_unit(gains),
        constraints=limits,
        integrality=np.ones(lower.size),
        bounds=Bounds(lower.ravel(), 1),
        options={"time_limit": seconds or SOLVER_SECONDS},
    )
    if result.status == 2:
        return None
    if result.x is None or (gains is not None and not result.success):
        raise Infeasible(_rule_names(problem), proven=False)
    taken = result.x.reshape(lower.shape) > 0.5
    return np.where(taken.any(axis=1), taken.argmax(axis=1), UNCHOSEN)[unit]
