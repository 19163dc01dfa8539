"""Lists in which every item has a partner in each other condition."""

from dataclasses import replace

import numpy as np
import pandas as pd

from optseg.core.errors import OptsegError, counted, listing
from optseg.core.progress import Progress
from optseg.core.spelling import option
from optseg.engine.partners import Likeness, find_partners, stand_ins
from optseg.engine.problem import UNCHOSEN, Conflict, Problem
from optseg.engine.sizes import shared_out
from optseg.engine.start import Infeasible, can_start
from optseg.stimuli.lists.assign import standardised
from optseg.stimuli.lists.design import merged
from optseg.stimuli.lists.inputs import Inputs
from optseg.stimuli.lists.pool import Pool, Unfilled
from optseg.stimuli.lists.rematch import choose
from optseg.stimuli.lists.spec import ListsSpec


def assign_yoked(
    pool: Pool,
    spec: ListsSpec,
    inputs: Inputs,
    problem: Problem,
    rng: np.random.Generator,
    progress: Progress,
) -> tuple[np.ndarray, np.ndarray]:
    """The labels, and the partners as sets x conditions."""
    supply = np.bincount(problem.condition)
    if problem.sizes is None:
        if np.ptp(supply):
            raise Unfilled(
                f"{option('yoke')} needs equally many items in each condition, and they have "
                f"{listing(supply)}.",
                "make them equal",
            )
        problem = replace(problem, sizes=shared_out(supply[0], problem.n_lists))
    likeness, begun = _likeness(pool, spec), _earlier_sets(pool, inputs, problem)
    try:
        return _partners_first(pool, spec, problem, likeness, begun, rng, progress)
    except Infeasible as error:
        if spec.tolerance:
            raise Infeasible(error.rules, proven=False) from error
    # Without tolerances any lists can be paired afterwards, so only a true conflict is refused.
    labels = choose(pool, spec, problem, np.arange(problem.n_items), rng, progress)
    sets = []
    for label in range(problem.n_lists):
        own = np.flatnonzero(labels == label)
        part = replace(problem.of(own), sizes=None, fixed=None, conflicts=[], allowances=[])
        alike = Likeness(likeness.points[own], likeness.limited[own], likeness.tolerances)
        kept = begun[np.isin(begun, own).any(axis=1)]
        kept = np.where(np.isin(kept, own), np.searchsorted(own, kept), -1)
        sets.append(own[find_partners(part, alike, kept, rng)])
    return labels, np.concatenate(sets)


def count_sets(pool: Pool, spec: ListsSpec, problem: Problem, rng: np.random.Generator) -> int:
    """Return how many sets of partners are found for new lists."""
    return len(find_partners(problem, _likeness(pool, spec), _no_sets(problem), rng))


def can_start_yoked(
    pool: Pool, spec: ListsSpec, problem: Problem, rng: np.random.Generator
) -> bool:
    """Return whether new lists of partners that keep the rules are quickly found."""
    try:
        _, unit, usable = _usable_sets(
            pool, spec, problem, _likeness(pool, spec), _no_sets(problem), rng
        )
    except (Infeasible, OptsegError):
        return False
    return can_start(replace(problem, unit=unit).of(np.flatnonzero(usable)), rng)


def _no_sets(problem: Problem) -> np.ndarray:
    return np.zeros((0, problem.n_conditions), np.int64)


def _usable_sets(
    pool: Pool,
    spec: ListsSpec,
    problem: Problem,
    likeness: Likeness,
    begun: np.ndarray,
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the sets of partners, each item's unit, and which items can be chosen."""
    sets = find_partners(problem, likeness, begun, rng)
    needed = problem.n_chosen // problem.n_conditions
    if len(sets) < needed and spec.tolerance:
        raise Unfilled(
            f"Only {counted(len(sets), 'set')} of partners could be found within "
            f"{option('tolerance')}, and {needed:,} are needed.",
            "widen the tolerances",
        )
    member_of = np.full(problem.n_items, -1)
    member_of[sets] = np.arange(len(sets))[:, None]
    unit = merged([member_of] + ([] if problem.unit is None else [problem.unit]))
    usable = ~np.isin(unit, unit[member_of < 0])
    if len(alone := pool.ids[problem.needed & ~usable]) and spec.tolerance:
        raise OptsegError(
            f"No partner within {option('tolerance')} was found for {listing(alone, 30)}, which "
            f"{option('keep')} names. Widen the tolerances, or keep fewer."
        )
    stranded = problem.fixed is not None and (problem.fixed[~usable] >= 0).any()
    if stranded or len(alone) or usable.sum() < problem.n_chosen:
        raise Infeasible(["unit", "fixed"] if stranded else ["unit"])
    return sets, unit, usable


def _partners_first(
    pool: Pool,
    spec: ListsSpec,
    problem: Problem,
    likeness: Likeness,
    begun: np.ndarray,
    rng: np.random.Generator,
    progress: Progress,
) -> tuple[np.ndarray, np.ndarray]:
    sets, unit, usable = _usable_sets(pool, spec, problem, likeness, begun, rng)
    used = np.flatnonzero(usable)
    others, yoked = sets[:0], replace(problem, unit=unit).of(used)
    if spec.rematch and problem.unit is None:
        # To exchange one partner costs one new item, where a new set costs several. The search
        # moves whole sets, so each such exchange is a set of its own, made of copies.
        earlier = sets[np.isin(sets, begun).any(axis=1)]
        others = stand_ins(problem, likeness, earlier[~problem.held[earlier].any(axis=1)], earlier)
    sets = sets[usable[sets[:, 0]]]
    firsts = np.r_[
        np.searchsorted(used, sets[:, 0]), len(used) + np.arange(0, others.size, sets.shape[1])
    ]
    if len(others):
        copied = np.repeat(unit.max() + 1 + np.arange(len(others)), problem.n_conditions)
        units, used = np.r_[unit[used], copied], np.r_[used, others.ravel()]
        once = Conflict("each item once", used, across_lists=True)
        yoked = problem.of(used)
        yoked = replace(yoked, unit=units, conflicts=[*yoked.conflicts, once])
    found = choose(pool, spec, yoked, used, rng, progress, others.size)
    labels = np.full(problem.n_items, UNCHOSEN)
    labels[used[found != UNCHOSEN]] = found[found != UNCHOSEN]
    return labels, np.r_[sets, others][found[firsts] != UNCHOSEN]


def _likeness(pool: Pool, spec: ListsSpec) -> Likeness:
    limited = np.zeros((len(pool.rows), len(spec.tolerance)))
    for j, name in enumerate(spec.tolerance):
        values = pool.values(pool.items.resolve(name))
        if values.dtype != float:
            if spec.tolerance[name]:
                raise OptsegError(f'"{name}" holds categories, so its tolerance can only be 0.')
            values = pd.Series(pd.factorize(values)[0], values.index).where(values.notna())
        if values.isna().any():
            lacking = pool.items.lacking(name, pool.rows[values.isna()])
            pool.notes.append(f"{lacking} They can have no partner within {option('tolerance')}.")
        limited[:, j] = values
    return Likeness(standardised(pool), limited, np.array(list(spec.tolerance.values())))


def _earlier_sets(pool: Pool, inputs: Inputs, problem: Problem) -> np.ndarray:
    """The partners in lists that are being refilled, with -1 for those that were rejected."""
    if (table := inputs.previous) is None:
        return _no_sets(problem)
    item = pd.Index(pool.ids).get_indexer(table.text(table.column(pool.items.id)))
    number = pd.factorize(table.text(table.column("yoke"))[item >= 0])[0]
    sets = np.full((number.max(initial=-1) + 1, problem.n_conditions), -1)
    sets[number, problem.condition[item[item >= 0]]] = item[item >= 0]
    return sets
