"""The kernel's arrays, computed from scratch for an assignment."""

import numpy as np

from optseg.engine import kernel
from optseg.engine.lanes import LANES, padded_zeros
from optseg.engine.problem import Objective, Pairs, Problem


def layout_of(problem: Problem, labels: np.ndarray) -> kernel.Layout:
    n, stride = problem.n_items, problem.n_lists + 1
    cell = problem.cells(labels)
    narrow = cell.astype(np.min_scalar_type(cell.max()))  # numpy sorts these in linear time
    order = np.argsort(narrow, kind="stable").astype(np.uint32)
    place = np.empty(n, np.uint32)
    place[order] = np.arange(n)
    bounds = np.searchsorted(cell[order], np.arange(problem.n_conditions * stride + 1))
    return kernel.Layout(
        stride=stride,
        cell=cell,
        order=order,
        place=place,
        bounds=bounds.astype(np.uint32),
        best=cell.copy(),
        moved=np.zeros(n + 1, np.uint32),
        is_moved=np.zeros(n, bool),
        loss=np.array([0.0, 0.0, -np.inf]),
    )


def _chosen_sizes(layout: kernel.Layout) -> np.ndarray:
    sizes = np.diff(layout.bounds).astype(float)
    sizes[layout.stride - 1 :: layout.stride] = 0
    return sizes


def sums_of(layout: kernel.Layout, objective: Objective | None) -> tuple[kernel.Sums, float]:
    """The running sums, and the loss."""
    sizes = _chosen_sizes(layout)
    chosen = sizes > 0
    nothing = padded_zeros(1, LANES)
    blank = kernel.Sums(
        pairwise=False,
        weight=chosen.astype(np.float32),
        values=nothing,
        excess=nothing,
        coupling=nothing,
        own_row=np.zeros(len(sizes), np.uint32),
        with_cell=np.zeros((1, 1)),
    )
    if objective is None:
        return blank, 0.0
    values = objective.costs if isinstance(objective, Pairs) else objective.values
    totals = np.zeros((len(sizes), values.shape[1]))
    for cell in np.flatnonzero(chosen):
        members = layout.order[layout.bounds[cell] : layout.bounds[cell + 1]]
        totals[cell] = values.take(members, axis=0).sum(axis=0, dtype=np.float64)
    if isinstance(objective, Pairs):
        loss = totals[layout.cell, np.arange(len(values))].sum() / 2
        return blank._replace(pairwise=True, values=values, with_cell=totals), float(loss)

    if objective.offsets is not None:
        totals += objective.offsets * sizes[:, None]
    n_conditions, width = objective.group.shape
    compared = objective.group[:, None] == objective.group[None, :]
    group_sizes = (compared * sizes.reshape(n_conditions, -1).sum(axis=1)[None, :, None]).sum(1)
    shares = compared * (1 - objective.pull) / group_sizes[:, None]
    by_condition = totals.reshape(n_conditions, -1, width).sum(axis=1)
    reference = np.repeat((shares * by_condition[None]).sum(axis=1), layout.stride, axis=0)
    weight = chosen / np.maximum(sizes, 1)
    exact = (totals * weight[:, None] - reference) * chosen[:, None]

    excess, coupling = padded_zeros(len(sizes), width), padded_zeros(1 + n_conditions**2, width)
    excess[:], coupling[1:] = exact, shares.reshape(-1, width)
    own_row = 1 + np.arange(len(sizes)) // layout.stride * (n_conditions + 1)
    sums = blank._replace(
        weight=weight.astype(np.float32),
        values=values,
        excess=excess,
        coupling=coupling,
        own_row=own_row.astype(np.uint32),
    )
    return sums, float((exact * totals).sum())


def rules_of(problem: Problem, layout: kernel.Layout) -> kernel.Rules:
    n, sizes = problem.n_items, _chosen_sizes(layout)
    lists = layout.cell.astype(np.int64) % layout.stride
    chosen = lists < problem.n_lists

    owner, tags, across = _tags(problem)
    tally = np.zeros((len(across), 1 if across.all() else problem.n_lists), np.int32)
    scope = np.where(across[tags], 0, lists[owner])
    np.add.at(tally, (tags[chosen[owner]], scope[chosen[owner]]), 1)
    return kernel.Rules(
        fixed=problem.held,
        tag_bounds=np.r_[0, np.bincount(owner, minlength=n).cumsum()].astype(np.uint32),
        tags=tags.astype(np.uint32),
        across_lists=across,
        tally=tally,
        share=sizes / sizes.sum(),
        leaving=np.zeros((2, 1 if problem.unit is None else n + 1), np.uint32),
    )


def extras_of(problem: Problem, layout: kernel.Layout) -> kernel.Extras | None:
    if not problem.has_extras:
        return None
    n, labels = problem.n_items, problem.labels(layout.cell)
    chosen = labels >= 0
    category, widths = _numbered_apart(problem.categories, n)
    counts = np.zeros((widths.sum(), len(layout.bounds)), np.int32)
    np.add.at(counts, (category[chosen], layout.cell[chosen, None]), 1)
    counts[:, -1] = counts.sum(axis=1)

    members: np.ndarray = np.zeros(0)
    unit_bounds: np.ndarray = np.zeros((0, 2))
    if problem.unit is not None:
        members = np.argsort(problem.unit, kind="stable")
        ends = [np.searchsorted(problem.unit[members], problem.unit, s) for s in ("left", "right")]
        unit_bounds = np.column_stack(ends)
    step, below, ks_limit = _shapes(problem, layout)
    costs = np.zeros((len(problem.allowances), n, layout.stride), np.int8)
    for at, allowance in enumerate(problem.allowances):
        costs[at, :, :-1] = allowance.costs
    return kernel.Extras(
        category=category.astype(np.uint32),
        counts=counts,
        unit_bounds=unit_bounds.astype(np.uint32),
        unit_members=members.astype(np.uint32),
        surplus=np.zeros(problem.n_conditions, np.int64),
        step=step,
        below=below,
        ks_limit=ks_limit,
        costs=costs,
        left=np.array([own.most - own.spent(labels) for own in problem.allowances], np.int64),
    )


def _shapes(problem: Problem, layout: kernel.Layout) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    if problem.shapes is None:
        return np.zeros((0, 0), np.uint32), np.zeros((0, 0, 0), np.int32), np.zeros(0)
    steps, limits = problem.shapes.steps.astype(np.uint32), problem.shapes.limits
    counts = np.zeros((len(limits), steps.max() + 1, len(layout.bounds) - 1), np.int32)
    np.add.at(counts, (np.arange(len(limits)), steps, layout.cell[:, None]), 1)
    return np.ascontiguousarray(steps), counts.cumsum(axis=1, dtype=np.int32), limits


def _tags(problem: Problem) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Items in order, a tag of each, and whether each tag holds across lists."""
    owner, tags, across = np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0, bool)
    for conflict in problem.conflicts:
        items, groups = conflict.groups()
        owner, tags = np.r_[owner, items], np.r_[tags, groups + len(across)]
        across = np.r_[across, np.full(groups.max(initial=-1) + 1, conflict.across_lists)]
    order = np.argsort(owner, kind="stable")
    return owner[order], tags[order], across


def _numbered_apart(columns: list[np.ndarray], n: int) -> tuple[np.ndarray, np.ndarray]:
    """Columns of codes, renumbered so that no two share a code, and each one's number of codes."""
    widths = np.array([codes.max() + 1 for codes in columns], np.int64)
    table = np.empty((n, len(columns)), np.int64)
    for j, codes in enumerate(columns):
        table[:, j] = np.where(codes < 0, -1, codes + widths[:j].sum())
    return table, widths


def clashes(rules: kernel.Rules, extras: kernel.Extras | None) -> float:
    """The number of pairs in conflict, and what is spent beyond the allowances."""
    overspent = 0 if extras is None else np.maximum(0, -extras.left).sum()
    return float((rules.tally * (rules.tally - 1.0)).sum() / 2 + overspent)


def unevenness(rules: kernel.Rules, extras: kernel.Extras | None) -> float:
    """How far the categories' counts are from their shares of the cells."""
    if extras is None:
        return 0.0
    used = rules.share > 0
    off = extras.counts[:, :-1][:, used] - extras.counts[:, -1:] * rules.share[used]
    return float((np.maximum(0, np.abs(off) - kernel.SLACK) ** 2).sum())


def least_unevenness(rules: kernel.Rules, extras: kernel.Extras) -> float:
    """The unevenness if each category's count were shared out by largest remainders."""
    totals = extras.counts[:, -1:]
    due = totals * rules.share
    whole = np.floor(due)
    rank = np.argsort(np.argsort(whole - due, axis=1), axis=1)
    ideal = whole + (rank < totals - whole.sum(axis=1, keepdims=True))
    return unevenness(rules, extras._replace(counts=np.column_stack([ideal, totals])))


def random_moves(problem: Problem, layout: kernel.Layout, strangers: int) -> kernel.Moves:
    """Every chosen item that may move tries a few random partners, and no neighbours."""
    chosen = layout.cell[layout.order] % layout.stride < problem.n_lists
    visit = np.flatnonzero(chosen & ~problem.held[layout.order])
    return kernel.Moves(
        visit=(layout.order[visit] if chosen.all() else visit).astype(np.uint32),
        selecting=not chosen.all(),
        neighbours=np.zeros((problem.n_items, 0), np.uint32),
        reach=np.zeros(problem.n_items, np.uint8),
        strangers=strangers,
    )
