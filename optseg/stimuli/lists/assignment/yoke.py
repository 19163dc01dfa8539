"""Lists in which every item has a partner in each other condition.

Sets of partners are arrays of sets x conditions, which hold the positions of candidates.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from optseg.core.errors import OptsegError, listing, only_counted
from optseg.core.option_names import option
from optseg.core.progress import Progress
from optseg.engine.annealing.start import Infeasible, can_start
from optseg.engine.methods.yoked_partners import (
    PartnerCriteria,
    find_partners,
    sets_with_one_substitute,
)
from optseg.engine.problem import UNCHOSEN, Conflict, Problem
from optseg.engine.sizes import even_sizes
from optseg.stimuli.lists.assignment.constraints import merge_into_units
from optseg.stimuli.lists.assignment.rematch import assign_or_rematch
from optseg.stimuli.lists.candidates.inputs import Inputs
from optseg.stimuli.lists.candidates.pool import Pool, UnfillableLists
from optseg.stimuli.lists.spec import ListsSpec


class _UsableSets(NamedTuple):
    """The sets of partners that the search can choose from."""

    sets: np.ndarray
    unit: np.ndarray  # of each candidate: its set, merged with any `together` group
    positions: np.ndarray  # the candidates whose whole unit has partners


def assign_yoked(
    pool: Pool,
    spec: ListsSpec,
    inputs: Inputs,
    problem: Problem,
    rng: np.random.Generator,
    progress: Progress,
) -> tuple[np.ndarray, np.ndarray]:
    """Return each candidate's list or -1, and the chosen sets of partners, as sets x conditions."""
    if problem.sizes is None:
        condition_sizes = np.bincount(problem.condition)
        if np.ptp(condition_sizes):
            raise UnfillableLists(
                f"{option('yoke')} needs equally many items in each condition, and they have "
                f"{listing(condition_sizes)}.",
                "make them equal",
            )
        problem = replace(problem, sizes=even_sizes(condition_sizes[0], problem.n_lists))
    criteria = _partner_criteria(pool, spec)
    earlier_sets = _earlier_sets(pool, inputs, problem)
    try:
        return _pair_then_assign(pool, spec, problem, criteria, earlier_sets, rng, progress)
    except Infeasible as error:
        if spec.tolerance:
            raise Infeasible(error.rules, is_proven=False) from error
    # Without tolerances any lists can be paired afterwards, so only a true conflict is refused.
    labels = assign_or_rematch(pool, spec, problem, np.arange(problem.n_items), rng, progress)
    sets = [
        _pair_within_list(problem, criteria, earlier_sets, np.flatnonzero(labels == label), rng)
        for label in range(problem.n_lists)
    ]
    return labels, np.concatenate(sets)


def _pair_within_list(
    problem: Problem,
    criteria: PartnerCriteria,
    earlier_sets: np.ndarray,
    members: np.ndarray,
    rng: np.random.Generator,
) -> np.ndarray:
    """Return the `members` of one finished list in sets of partners. Earlier partners stay so."""
    list_problem = replace(
        problem.subset(members), sizes=None, fixed=None, conflicts=[], allowances=[]
    )
    list_criteria = PartnerCriteria(
        criteria.points[members], criteria.limited_values[members], criteria.tolerances
    )
    sets = earlier_sets[np.isin(earlier_sets, members).any(axis=1)]
    renumbered_sets = np.where(np.isin(sets, members), np.searchsorted(members, sets), -1)
    return members[find_partners(list_problem, list_criteria, renumbered_sets, rng)]


def count_partner_sets(
    pool: Pool, spec: ListsSpec, problem: Problem, rng: np.random.Generator
) -> int:
    """Return how many sets of partners are found for new lists."""
    return len(find_partners(problem, _partner_criteria(pool, spec), _no_sets(problem), rng))


def can_start_yoked(
    pool: Pool, spec: ListsSpec, problem: Problem, rng: np.random.Generator
) -> bool:
    """Return whether new lists of partners that keep the rules are quickly found."""
    try:
        criteria = _partner_criteria(pool, spec)
        usable = _find_usable_sets(pool, spec, problem, criteria, _no_sets(problem), rng)
    except (Infeasible, OptsegError):
        return False
    return can_start(replace(problem, unit=usable.unit).subset(usable.positions), rng)


def _no_sets(problem: Problem) -> np.ndarray:
    """Return an array of sets of partners that has no rows, and a column for each condition."""
    return np.zeros((0, problem.n_conditions), np.int64)


def _find_usable_sets(
    pool: Pool,
    spec: ListsSpec,
    problem: Problem,
    criteria: PartnerCriteria,
    earlier_sets: np.ndarray,
    rng: np.random.Generator,
) -> _UsableSets:
    """Find sets of partners, and which candidates can be chosen as members of whole sets.

    Raise an error if they are too few, or if a fixed or approved item has no partner.
    """
    sets = find_partners(problem, criteria, earlier_sets, rng)
    n_needed = problem.n_chosen // problem.n_conditions
    if len(sets) < n_needed and spec.tolerance:
        needed = "1 is needed" if n_needed == 1 else f"{n_needed:,} are needed"
        raise UnfillableLists(
            f"{only_counted(len(sets), 'set').capitalize()} of partners could be found within "
            f"{option('tolerance')}, and {needed}.",
            "widen the tolerances",
        )
    set_of_item = np.full(problem.n_items, -1)
    set_of_item[sets] = np.arange(len(sets))[:, None]
    groupings = [set_of_item] if problem.unit is None else [set_of_item, problem.unit]
    unit = merge_into_units(groupings)
    is_usable = ~np.isin(unit, unit[set_of_item < 0])
    unpaired_approved = pool.ids[problem.must_be_chosen & ~is_usable]
    if len(unpaired_approved) and spec.tolerance:
        raise OptsegError(
            f"No partner within {option('tolerance')} was found for "
            f"{listing(unpaired_approved, 30)}, which {option('keep')} names. Widen the "
            "tolerances, or keep fewer."
        )
    if problem.fixed is not None and (problem.fixed[~is_usable] >= 0).any():
        raise Infeasible(["unit", "fixed"])
    if len(unpaired_approved) or is_usable.sum() < problem.n_chosen:
        raise Infeasible(["unit"])
    return _UsableSets(sets, unit, np.flatnonzero(is_usable))


def _pair_then_assign(
    pool: Pool,
    spec: ListsSpec,
    problem: Problem,
    criteria: PartnerCriteria,
    earlier_sets: np.ndarray,
    rng: np.random.Generator,
    progress: Progress,
) -> tuple[np.ndarray, np.ndarray]:
    """Find sets of partners, and put whole sets into lists. Return labels and chosen sets."""
    sets, unit, positions = _find_usable_sets(pool, spec, problem, criteria, earlier_sets, rng)
    alternative_sets = _no_sets(problem)
    if spec.rematch and problem.unit is None:
        # To exchange one partner costs one new item, where a new set costs several. The search
        # moves whole sets, so each such exchange is a set of its own, made of copies.
        kept_sets = sets[np.isin(sets, earlier_sets).any(axis=1)]
        movable_sets = kept_sets[~problem.is_fixed[kept_sets].any(axis=1)]
        alternative_sets = sets_with_one_substitute(problem, criteria, movable_sets, kept_sets)
    sets = sets[np.isin(sets[:, 0], positions)]
    # Where the first member of each set is among the items of the search.
    first_members = np.r_[
        np.searchsorted(positions, sets[:, 0]),
        len(positions) + np.arange(0, alternative_sets.size, problem.n_conditions),
    ]
    new_units = np.repeat(unit.max() + 1 + np.arange(len(alternative_sets)), problem.n_conditions)
    units = np.r_[unit[positions], new_units]
    positions = np.r_[positions, alternative_sets.ravel()]
    yoked = replace(problem.subset(positions), unit=units)
    if len(alternative_sets):
        each_item_once = Conflict("each item once", positions, across_lists=True)
        yoked = replace(yoked, conflicts=[*yoked.conflicts, each_item_once])

    yoked_labels = assign_or_rematch(
        pool, spec, yoked, positions, rng, progress, n_copies=alternative_sets.size
    )
    is_chosen = yoked_labels != UNCHOSEN
    labels = np.full(problem.n_items, UNCHOSEN)
    labels[positions[is_chosen]] = yoked_labels[is_chosen]
    return labels, np.r_[sets, alternative_sets][is_chosen[first_members]]


def _partner_criteria(pool: Pool, spec: ListsSpec) -> PartnerCriteria:
    """Return the values on which partners should be close, and those that have a tolerance.

    Refuse a tolerance above 0 for categories, and add a note on items that lack such a value.
    """
    limited_values = np.zeros((len(pool.rows), len(spec.tolerance)))
    for column, (name, tolerance) in enumerate(spec.tolerance.items()):
        values = pool.values(pool.items.resolve(name))
        if values.dtype != float:
            if tolerance:
                raise OptsegError(f'"{name}" holds categories, so its tolerance can only be 0.')
            values = pd.Series(pd.factorize(values)[0], values.index).where(values.notna())
        if values.isna().any():
            lacking = pool.items.describe_missing_values(name, pool.rows[values.isna()])
            pool.notes.append(f"{lacking} They can have no partner within {option('tolerance')}.")
        limited_values[:, column] = values
    tolerances = np.array(list(spec.tolerance.values()))
    return PartnerCriteria(pool.weighted_z_scores(), limited_values, tolerances)


def _earlier_sets(pool: Pool, inputs: Inputs, problem: Problem) -> np.ndarray:
    """Return the sets of partners in the lists being refilled, with -1 for a rejected member."""
    table = inputs.previous
    if table is None:
        return _no_sets(problem)
    positions = pd.Index(pool.ids).get_indexer(table.text(table.require_column(pool.items.id)))
    is_candidate = positions >= 0
    set_numbers = pd.factorize(table.text(table.require_column("yoke"))[is_candidate])[0]
    members = positions[is_candidate]
    sets = np.full((set_numbers.max(initial=-1) + 1, problem.n_conditions), -1)
    sets[set_numbers, problem.condition[members]] = members
    return sets
