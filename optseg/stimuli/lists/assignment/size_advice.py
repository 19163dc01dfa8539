"""A size to advise when the lists cannot be filled. It is tried before it is advised."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from optseg.core.errors import OptsegError
from optseg.core.option_names import option
from optseg.engine.annealing.start import can_start, largest_list_size
from optseg.engine.problem import Problem
from optseg.stimuli.lists.assignment.constraints import (
    UNIQUE_STEM_RULE,
    build_problem,
    refuse_too_few_candidates,
)
from optseg.stimuli.lists.assignment.yoke import can_start_yoked, count_partner_sets
from optseg.stimuli.lists.candidates.pool import Pool, UnfillableLists
from optseg.stimuli.lists.spec import ListsSpec

# Takes a spec, and returns its pool and the lists of its fixed items.
CandidateFinder = Callable[[ListsSpec], tuple[Pool, pd.Series]]
# Up to this many sizes are tried one by one. Among more, a bisection ends within this share.
MAX_SIZES_TRIED = 24
BISECTION_PRECISION = 0.03
# Where success depends on the seed, a size must work with this many, and leave this share spare.
N_SEEDS_TRIED = 3
SPARE_SHARE = 0.05


def error_with_size_advice(
    error: UnfillableLists, pool: Pool, spec: ListsSpec, candidates_for: CandidateFinder
) -> OptsegError:
    """Return the error to show: its cause, and its cures, led by a size that works if any does."""
    cause = str(error)
    cures = list(error.cures)
    if spec.previous is not None:  # lists that are refilled keep their size
        cures.append("make new lists of another size")
    else:
        size = _find_working_size(pool, spec, candidates_for)
        if size is not None:
            cures.insert(0, _advise_size(size, spec))
            if error.details and pool.is_built_in:  # or the size would seem needlessly low
                cause += " No two words in the lists may share a stem."
    advice = ", or ".join(cures)
    return OptsegError(f"{cause} {advice[0].upper()}{advice[1:]}.{error.details}")


def _advise_size(size: int, spec: ListsSpec) -> str:
    """Return advice to set, lower or raise the size to `size`, without commas, as it is typed."""
    if not spec.sizes:
        return f"set {option('size')} to {size}"
    if len(set(spec.sizes)) > 1:
        return f"leave out {option('sizes')} and set {option('size')} to {size}"
    verb = "lower" if size < spec.sizes[0] else "raise"
    return f"{verb} {option('size')} to {size}"


def _find_working_size(pool: Pool, spec: ListsSpec, candidates_for: CandidateFinder) -> int | None:
    """Return a size at which the lists can be filled, near the requested one, or else None.

    A lower size is preferred to a higher one.
    """
    counts = pool.condition_sizes()
    full_size = int(counts.min()) // spec.n_lists
    if full_size == 0:
        return None
    # A spec without sizes asks for every item, which counts as more than any size that can work.
    requested = sum(spec.sizes) // spec.n_lists if spec.sizes else full_size + 1
    # Items with missing values are candidates only if every item is used, so that size is apart.
    uses_all = full_size * spec.n_lists * len(counts) == len(pool.rows) and not pool.is_built_in
    if uses_all and full_size < requested:
        with suppress(OptsegError):
            if _SizeTester(spec, full_size, candidates_for).can_fill(full_size):
                return full_size
    try:
        tester = _SizeTester(spec, 1, candidates_for)
    except OptsegError:
        return None
    min_size = tester.min_size()
    max_size = tester.max_size()
    # Equal lists of the requested size have just failed.
    highest_lower = requested - 1 if len(set(spec.sizes)) == 1 else requested
    lower_size = _largest_working_size(
        min_size, min(max_size, highest_lower), tester.can_fill, tester.largest_unit
    )
    if lower_size:
        return lower_size
    higher_sizes = range(max(min_size, requested + 1), max_size + 1)[:MAX_SIZES_TRIED]
    return next(filter(tester.can_fill, higher_sizes), None)


class _SizeTester:
    """Tests whether lists of various sizes can be filled, all from the same candidates."""

    def __init__(self, spec: ListsSpec, size: int, candidates_for: CandidateFinder) -> None:
        """Find the candidates and rules that the spec has with lists of `size`."""
        self.spec = spec.with_changes(sizes=[size] * spec.n_lists)
        self.pool, fixed = candidates_for(self.spec)
        refuse_too_few_candidates(self.pool, self.spec)
        self.problem = build_problem(self.pool, self.spec, fixed)
        unit = self.problem.unit
        self.largest_unit = 1 if unit is None else int(np.bincount(unit).max())
        # Sound-alikes and partners are chosen by a search that may miss a solution.
        self.depends_on_seed = bool(spec.tolerance) or any(
            conflict.links is not None and conflict.name != UNIQUE_STEM_RULE
            for conflict in self.problem.conflicts
        )

    def min_size(self) -> int:
        """Return the smallest size that has room for the fixed and the approved items."""
        problem = self.problem
        is_required = problem.must_be_chosen | problem.is_fixed
        required_per_condition = np.bincount(problem.condition[is_required], minlength=1)
        size = max(1, math.ceil(required_per_condition.max() / problem.n_lists))
        if problem.fixed is not None:
            cells = problem.cells_of(problem.fixed)[problem.fixed >= 0]
            size = max(size, int(np.bincount(cells).max()))
        return size

    def max_size(self) -> int:
        """Return a size above which none needs to be tried."""
        size = largest_list_size(self.problem)
        if self.spec.tolerance and size:
            rng = np.random.default_rng(self.spec.seed)
            n_sets = count_partner_sets(self.pool, self.spec, self._problem_of_size(size), rng)
            size = min(size, n_sets // self.spec.n_lists)
        return size - self._safety_margin(size)

    def can_fill(self, size: int) -> bool:
        """Return whether lists of this size can be filled.

        Where that depends on the seed, slightly longer lists must work with other seeds too.
        """
        if self.spec.method == "greedy" and self.problem.categories:  # which it cannot balance
            return False
        if self.depends_on_seed:
            for seed_offset in range(1, N_SEEDS_TRIED):
                if not self._can_start(size + self._safety_margin(size), seed_offset):
                    return False
        return self._can_start(size, seed_offset=0)

    def _safety_margin(self, size: int) -> int:
        """Return how many items a list should leave unused, in case another seed finds fewer.

        It is a number of whole units, or the size may be impossible.
        """
        if not self.depends_on_seed:
            return 0
        return int(SPARE_SHARE * size) // self.largest_unit * self.largest_unit

    def _can_start(self, size: int, seed_offset: int) -> bool:
        """Return whether lists of this size that keep the rules are quickly found with one seed."""
        problem = self._problem_of_size(size)
        rng = np.random.default_rng(self.spec.seed + seed_offset)
        if self.spec.tolerance:
            return can_start_yoked(self.pool, self.spec, problem, rng)
        return can_start(problem, rng)

    def _problem_of_size(self, size: int) -> Problem:
        """Return the problem with every list of this size."""
        return replace(self.problem, sizes=np.full(self.spec.n_lists, size))


def _largest_working_size(
    min_size: int, max_size: int, can_fill: Callable[[int], bool], unit_size: int
) -> int | None:
    """Return about the largest size in a range for which `can_fill` is true, or None.

    Of `unit_size` sizes in a row only one may work, so that many are tried at each point.
    """
    can_fill = cache(can_fill)

    def first_working_size(highest: int, n_sizes: int) -> int | None:
        """Try `n_sizes` sizes from `highest` downward. Return the first that works, or None."""
        return next(filter(can_fill, range(highest, min_size - 1, -1)[:n_sizes]), None)

    if max_size - min_size < MAX_SIZES_TRIED:
        return first_working_size(max_size, MAX_SIZES_TRIED)
    n_in_a_row = min(unit_size, MAX_SIZES_TRIED)
    best = first_working_size(max_size, n_in_a_row)
    if best:
        return best
    low = min_size
    high = max_size - n_in_a_row
    while low <= high and high - low >= int(BISECTION_PRECISION * (best or 0)):
        middle = (low + high) // 2
        size = first_working_size(middle, n_in_a_row)
        if size:
            best = max(size, best or 0)
            low = middle + 1
        else:
            high = middle - 1
    return best
