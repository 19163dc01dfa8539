"""A size to advise when the lists cannot be filled. It is tried before it is advised."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from optseg.core.errors import OptsegError
from optseg.core.spelling import option
from optseg.engine.problem import Problem
from optseg.engine.start import can_start, largest_size
from optseg.stimuli.lists import design, yoke
from optseg.stimuli.lists.pool import Pool, Unfilled
from optseg.stimuli.lists.spec import ListsSpec

Candidates = Callable[[ListsSpec], tuple[Pool, pd.Series]]
# Up to this many sizes are tried one by one. Among more, a bisection ends within this share.
MOST_TRIED, PRECISION = 24, 0.03
# Where success depends on the seed, a size must work with this many, and leave this share spare.
SEEDS, SPARE = 3, 0.05


def with_advice(
    error: Unfilled, pool: Pool, spec: ListsSpec, candidates: Candidates
) -> OptsegError:
    """Return the refusal, with a size that works as its first cure."""
    cause, cures = str(error), list(error.cures)
    if spec.previous is not None:  # lists that are refilled keep their size
        cures.append("make new lists of another size")
    elif (size := _working_size(pool, spec, candidates)) is not None:
        cures.insert(0, _change_to(size, spec))
        if error.details and pool.items.table is None:  # or the size would seem needlessly low
            cause += " No two words in the lists may share a stem."
    advice = ", or ".join(cures)
    return OptsegError(f"{cause} {advice[0].upper()}{advice[1:]}.{error.details}")


def _change_to(size: int, spec: ListsSpec) -> str:
    """Return the advice. The size has no thousands separator, so that it can be typed."""
    if not spec.sizes:
        return f"set {option('size')} to {size}"
    if len(set(spec.sizes)) > 1:
        return f"leave out {option('sizes')} and set {option('size')} to {size}"
    return f"{'lower' if size < spec.sizes[0] else 'raise'} {option('size')} to {size}"


def _working_size(pool: Pool, spec: ListsSpec, candidates: Candidates) -> int | None:
    """Return a size near the one that was asked for: a lower one if there is one."""
    counts = np.bincount(pool.conditions(), minlength=len(pool.condition_names))
    if (most := int(counts.min()) // spec.n_lists) == 0:
        return None
    asked = sum(spec.sizes) // spec.n_lists or most + 1
    # Items with missing values are candidates only if every item is used, so that size is apart.
    uses_all = most * spec.n_lists * len(counts) == len(pool.rows) and pool.items.table is not None
    if uses_all and most < asked:
        with suppress(OptsegError):
            if _Trials(spec, most, candidates).works(most):
                return most
    try:
        trials = _Trials(spec, 1, candidates)
    except OptsegError:
        return None
    least, most = trials.least, trials.most()
    is_equal = len(set(spec.sizes)) == 1
    lower = _largest(least, min(most, asked - is_equal), trials.works, trials.largest_unit)
    higher = range(max(least, asked + 1), most + 1)[:MOST_TRIED]
    return lower or next(filter(trials.works, higher), None)


class _Trials:
    """Tries sizes on the candidates that one size gives."""

    def __init__(self, spec: ListsSpec, size: int, candidates: Candidates) -> None:
        self.spec = spec.but(sizes=[size] * spec.n_lists)
        self.pool, fixed = candidates(self.spec)
        design.check_counts(self.pool, self.spec)
        self.problem = problem = design.problem_of(self.pool, self.spec, fixed)
        self.largest_unit = 1 if problem.unit is None else int(np.bincount(problem.unit).max())
        # Sound-alikes and partners are chosen by a search that may miss a solution.
        self.is_chancy = bool(spec.tolerance) or any(
            conflict.links is not None and conflict.name != design.STEMS
            for conflict in problem.conflicts
        )
        required = np.bincount(problem.condition[problem.needed | problem.held], minlength=1)
        self.least = max(1, -(-int(required.max()) // spec.n_lists))
        if problem.fixed is not None:
            cells = problem.cells(problem.fixed)[problem.fixed >= 0]
            self.least = max(self.least, int(np.bincount(cells).max()))

    def most(self) -> int:
        """Return a size above which none needs to be tried."""
        most = largest_size(self.problem)
        if self.spec.tolerance and most:
            rng = np.random.default_rng(self.spec.seed)
            sets = yoke.count_sets(self.pool, self.spec, self._sized(most), rng)
            most = min(most, sets // self.spec.n_lists)
        return most - self._spare(most)

    def _spare(self, size: int) -> int:
        """Return how many items to leave unused: whole groups, or the size may be impossible."""
        if not self.is_chancy:
            return 0
        return int(SPARE * size) // self.largest_unit * self.largest_unit

    def works(self, size: int) -> bool:
        if self.spec.method == "greedy" and self.problem.categories:  # which it cannot balance
            return False
        if not self.is_chancy:
            return self._starts(size, 0)
        tries = [(size + self._spare(size), turn) for turn in range(1, SEEDS)] + [(size, 0)]
        return all(self._starts(*attempt) for attempt in tries)

    def _starts(self, size: int, turn: int) -> bool:
        problem, rng = self._sized(size), np.random.default_rng(self.spec.seed + turn)
        if self.spec.tolerance:
            return yoke.can_start_yoked(self.pool, self.spec, problem, rng)
        return can_start(problem, rng)

    def _sized(self, size: int) -> Problem:
        return replace(self.problem, sizes=np.full(self.spec.n_lists, size))


def _largest(least: int, most: int, works: Callable[[int], bool], step: int) -> int | None:
    """Return about the largest size that works. Of `step` sizes in a row, only one may."""
    works = cache(works)

    def at_or_below(size: int, count: int) -> int | None:
        return next(filter(works, range(size, least - 1, -1)[:count]), None)

    if most - least < MOST_TRIED:
        return at_or_below(most, MOST_TRIED)
    step = min(step, MOST_TRIED)
    if best := at_or_below(most, step):
        return best
    low, high = least, most - step
    while low <= high and high - low >= int(PRECISION * (best or 0)):
        middle = (low + high) // 2
        if found := at_or_below(middle, step):
            best, low = max(found, best or 0), middle + 1
        else:
            high = middle - 1
    return best
