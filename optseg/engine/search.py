"""Simulated annealing over swaps: the one search behind every design and objective.

Work is counted in proposed swaps and never in seconds, so a seed always gives the same lists.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass
from functools import partial

import numpy as np

from optseg.core.progress import Progress
from optseg.engine import kernel, state
from optseg.engine.neighbours import nearest, with_refunds
from optseg.engine.problem import Columns, Objective, Pairs, Problem

Judge = Callable[[np.ndarray], float]  # scores labels

# The temperature follows the share of proposals taken uphill, so no scale needs to be known.
# A choice from a pool settles early, and a sum over pairs late.
FIRST_HEAT = {"selecting": 1.8e-2, "splitting": 5e-3, "pairs": 8e-4}
LAST_HEAT = 1e-4
# A cold search can only take swaps between close items. It ends on this many pairs for each
# sum that it has to balance.
PAIRS_PER_SUM = 20
MOST_NEIGHBOURS = 32
# Up to this many chosen items, a few short chains do as well as one, and can use two cores.
SEVERAL_CHAINS_UP_TO = 500
# Where few items are chosen from many, random partners do as well as neighbours in a search of up
# to this many steps an item, and take no time to find.
FEW_CHOSEN, STRANGERS_UP_TO = 0.2, 200
SOFT_MOMENTS = 0.3


@dataclass(frozen=True)
class _Partners:
    neighbours: np.ndarray
    distances: np.ndarray
    strangers: int
    last_pairs: int  # how many of the closest pairs are still proposed at the end


def search(
    problem: Problem,
    objective: Objective,
    labels: np.ndarray,
    steps: float,
    rng: np.random.Generator,
    progress: Progress = lambda share: None,
    cold: bool = False,
    judge: Judge | None = None,
) -> np.ndarray:
    """Improve `labels`, which must keep the rules already, in about `steps` proposals.

    A `cold` search only takes swaps that help, and so stays near its start. With a `judge`, the
    steps are shared among more chains, and the result that it scores lowest is kept.
    """
    if problem.unit is not None:
        steps /= 12 * problem.n_items / len(np.unique(problem.unit))  # such moves are slower
    is_short = steps < STRANGERS_UP_TO * problem.n_items and not (cold or problem.has_extras)
    if (
        isinstance(objective, Columns)
        and is_short
        and problem.n_chosen < FEW_CHOSEN * problem.n_items
    ):
        return _pick(problem, objective, labels, steps, rng, progress)
    partners = _partners(problem, objective, steps, rng)
    n_chains = 1 if cold or problem.n_chosen > SEVERAL_CHAINS_UP_TO else 4 if judge else 2
    chains = [
        _Chain(problem, objective, partners, labels, int(steps / n_chains), stream)
        for stream in _streams(rng, n_chains)
    ]
    runs = [chain.descend() if cold else chain.anneal() for chain in chains]
    # A worker needs the caller's listener, to tell it that numba is compiling.
    rounds = [partial(copy_context().run, next, run, None) for run in runs]
    with ThreadPoolExecutor(2) as threads:
        each = threads.map if n_chains > 1 and steps > 2e7 else map
        # Ctrl-C, or a listener that cancels, is seen between rounds, when no worker is busy.
        while shares := [s for s in each(lambda advance: advance(), rounds) if s is not None]:
            progress(min(shares))
    best = min(chains, key=lambda chain: chain.score(judge)) if n_chains > 1 else chains[0]
    return problem.labels(best.layout.best)


def _pick(
    problem: Problem,
    columns: Columns,
    labels: np.ndarray,
    steps: float,
    rng: np.random.Generator,
    progress: Progress,
) -> np.ndarray:
    """A short search for a few items among many.

    Strict means and SDs would allow few swaps, and freeze the shapes. So they get their full
    weight only in a last descent.
    """
    soft, strangers = columns.scaled(columns.moments, SOFT_MOMENTS), _strangers(problem)
    first, second = _streams(rng, 2)
    chain = _Chain(problem, soft, strangers, labels, int(0.75 * steps), first)
    for share in chain.anneal():
        progress(0.75 * share)
    labels = problem.labels(chain.layout.best)
    chain = _Chain(problem, columns, strangers, labels, max(10_000, int(0.25 * steps)), second)
    for share in chain.descend():
        progress(0.75 + 0.25 * share)
    return problem.labels(chain.layout.best)


def _streams(rng: np.random.Generator, count: int) -> np.ndarray:
    return rng.integers(2**63, size=(count, 1), dtype=np.uint64)


def _strangers(problem: Problem) -> _Partners:
    none = np.zeros((problem.n_items, 0), np.uint32)
    return _Partners(none, none.astype(np.float32), strangers=16, last_pairs=0)


def _partners(
    problem: Problem, objective: Objective, steps: float, rng: np.random.Generator
) -> _Partners:
    """Each item's likeliest swap partners: close to it, and of its condition and categories."""
    n = problem.n_items
    strata = problem.condition
    for codes in problem.categories:
        finer = np.unique(strata * (codes.max() + 1) + codes, return_inverse=True)[1]
        strata = finer if finer.max() < n / 2 else strata
    # Once an allowance is spent, an item that costs can only trade with another that does.
    for allowance in problem.allowances:
        strata = 2 * strata + allowance.costly
    strata = np.where(problem.held, -1, strata)
    if isinstance(objective, Pairs):
        most = min(MOST_NEIGHBOURS, n - 1)
        found, distances = np.zeros((n, most), np.uint32), np.zeros((n, most), np.float32)
        for item, costs in enumerate(objective.costs):
            far = np.where(strata == strata[item], -costs, np.inf)
            far[item] = np.inf
            found[item] = np.argsort(far, kind="stable")[:most]
            distances[item] = far[found[item]]
        return _Partners(found, distances, strangers=most // 2 + 1, last_pairs=found.size)

    n_columns = int(np.count_nonzero(objective.values[:256].any(axis=0)))
    last_pairs = PAIRS_PER_SUM * problem.n_lists * problem.n_conditions * max(1, n_columns)
    selecting = problem.n_chosen < n
    most = 2 * MOST_NEIGHBOURS if selecting else np.clip(16 * last_pairs // n, 2, MOST_NEIGHBOURS)
    found, distances = nearest(objective.values, strata, int(most), steps / n / 40, rng)
    # With rules in the way, the closest pairs may be the very ones that cannot trade.
    narrows = not (selecting or problem.conflicts or problem.allowances or problem.unit is not None)
    strangers = 4 if selecting or problem.categories else 2
    if any((own.costs > 0).any() for own in problem.allowances):
        strangers = MOST_NEIGHBOURS  # a few changes have to do much, which close pairs cannot
    for allowance in problem.allowances:
        if (costly := allowance.costly).any():
            groups = np.where(problem.held, -1, problem.condition)
            found, distances = with_refunds(objective.values, groups, costly, found, distances)
    return _Partners(found, distances, strangers, last_pairs if narrows else found.size)


class _Chain:
    """One run of the annealer, as a generator of short rounds."""

    def __init__(
        self,
        problem: Problem,
        objective: Objective,
        partners: _Partners,
        labels: np.ndarray,
        steps: int,
        stream: np.ndarray,
    ) -> None:
        self.problem, self.objective, self.partners = problem, objective, partners
        self.steps, self.stream = steps, stream
        self._restart(labels)
        self.moves = self.all_moves = state.random_moves(
            problem, self.layout, partners.strangers
        )._replace(
            neighbours=partners.neighbours,
            reach=np.isfinite(partners.distances).sum(axis=1, dtype=np.uint8),
        )

    def _restart(self, labels: np.ndarray) -> None:
        """Also clears the rounding errors that the running sums have gathered."""
        self.layout = state.layout_of(self.problem, labels)
        self.rules = state.rules_of(self.problem, self.layout)
        self.extras = state.extras_of(self.problem, self.layout)
        self.sums, loss = state.sums_of(self.layout, self.objective)
        self.layout.loss[:2] = loss
        if isinstance(self.objective, Pairs):
            self.layout.loss[2] = self.objective.floor

    def run(self, temperature: float, steps: int, moves: kernel.Moves) -> tuple[int, float]:
        arrays = self.layout, self.sums, self.rules, self.extras, moves
        return kernel.run(*arrays, kernel.LOSS, float(temperature), steps, self.stream)

    def score(self, judge: Judge | None) -> tuple[float, float]:
        self._restart(labels := self.problem.labels(self.layout.best))
        unevenness = round(state.unevenness(self.rules, self.extras), 6)
        return unevenness, judge(labels) if judge else self.layout.loss[0]

    def descend(self) -> Iterator[float]:
        rounds = 1 + self.steps // 1_000_000
        for done in range(rounds):
            self.run(0, self.steps // rounds, self.all_moves)
            yield done / rounds

    def anneal(self) -> Iterator[float]:
        # Each round costs some Python, so a short search makes do with fewer.
        rounds = max(min(120, max(24, self.steps // 2000)), self.steps // 1_000_000)
        steps = max(100, self.steps // rounds)
        # Heat is judged against the swaps that the rules allow at all.
        allowed = (self.run(1e30, 1000, self.moves)[0] + 1) / 1000
        strangers = self.moves._replace(reach=np.zeros_like(self.moves.reach))
        # Close pairs change too little to undo a random start, however low the effort.
        for done in range(200):
            before = self.layout.loss[0]
            self.run(0, max(steps, min(20_000, 4 * self.problem.n_items)), strangers)
            yield 0
            if done >= 3 and not before - self.layout.loss[0] > 0.03 * abs(before):
                break
        self._restart(self.problem.labels(self.layout.cell))

        scale = float(np.abs(self.sums.values[:64]).mean()) or 1.0
        if isinstance(self.objective, Columns):
            scale *= scale * self.sums.weight.max()
        kind = "selecting" if self.moves.selecting else "splitting"
        temperature = scale
        first_heat = FIRST_HEAT["pairs" if isinstance(self.objective, Pairs) else kind]
        # A tiny pool has few swaps to offer, and would only hop between two states.
        first_heat = max(first_heat, min(0.2, 60 / self.problem.n_items**2))
        for _ in range(24):
            heat = self.run(temperature, steps // 6, self.moves)[1]
            temperature *= _correction(first_heat * allowed * (steps // 6), heat, gain=0.5)
            yield 0

        ranked = np.sort(self.partners.distances[np.isfinite(self.partners.distances)])
        last_share = min(1, (self.partners.last_pairs + 1) / (len(ranked) + 1))
        for done in range(rounds):
            if last_share < 1 and 0 < done <= rounds // 2 and done % (rounds // 24) == 0:
                self._narrow(ranked[int(len(ranked) * last_share ** (2 * done / rounds))])
            heat = self.run(temperature, steps, self.moves)[1]
            wanted = first_heat * (LAST_HEAT / first_heat) ** (done / rounds) * allowed * steps
            temperature = min(temperature * _correction(wanted, heat, gain=0.2), 1e9 * scale)
            yield done / rounds

        self._restart(self.problem.labels(self.layout.best))
        self.run(0, steps, self.all_moves)

    def _narrow(self, limit: float) -> None:
        """Propose only the pairs that are no further apart than `limit`."""
        visit = self.moves.visit[self.partners.distances[self.moves.visit, 0] <= limit]
        reach = np.zeros_like(self.moves.reach)
        reach[visit] = (self.partners.distances[visit] <= limit).sum(axis=1)
        self.moves = self.moves._replace(visit=visit, selecting=False, reach=reach, strangers=0)


def _correction(wanted: float, heat: float, gain: float) -> float:
    """What to multiply the temperature by. The added counts damp the noise of short rounds."""
    return min(2.0, max(0.3, ((wanted + 2) / (heat + 2)) ** gain))
