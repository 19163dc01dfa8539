"""Simulated annealing over swaps: the one search behind every design and objective.

Work is counted in proposed swaps and never in seconds, so a seed always gives the same lists.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from functools import partial

import numpy as np

from optseg.core.progress import Progress
from optseg.engine.annealing import kernel, state
from optseg.engine.annealing.swap_partners import (
    SwapPartners,
    find_swap_partners,
    random_swap_partners,
)
from optseg.engine.problem import Columns, Objective, Pairs, Problem

Scorer = Callable[[np.ndarray], float]  # takes labels; a lower score is better

# The temperature follows the heat, which is the share of proposals that are taken uphill, so no
# scale needs to be known. A choice from a pool settles early, and a sum over pairs late.
FIRST_HEAT_SELECTING = 1.8e-2
FIRST_HEAT_SPLITTING = 5e-3
FIRST_HEAT_PAIRS = 8e-4
LAST_HEAT = 1e-4
# Up to this many chosen items, a few short chains do as well as one, and can use two cores.
MAX_CHOSEN_FOR_SEVERAL_CHAINS = 500
# Where less than this share of the items is chosen, random partners do as well as neighbours in a
# search of up to this many steps an item, and take no time to find.
MAX_SHARE_CHOSEN_WITHOUT_NEIGHBOURS = 0.2
MAX_STEPS_PER_ITEM_WITHOUT_NEIGHBOURS = 200
# What such a search multiplies the columns of means and squares by, until its last descent.
SOFT_MOMENT_FACTOR = 0.3


def search(
    problem: Problem,
    objective: Objective,
    labels: np.ndarray,
    steps: float,
    rng: np.random.Generator,
    progress: Progress = lambda share: None,
    only_downhill: bool = False,
    scorer: Scorer | None = None,
) -> np.ndarray:
    """Return `labels` improved by simulated annealing, in about `steps` proposed swaps.

    `labels` must keep the rules already. With `only_downhill`, only swaps that help are taken, so
    the search stays near its start. With a `scorer`, the steps are shared among more chains, and
    the result with the lowest score is kept.
    """
    if problem.unit is not None:
        steps /= 12 * problem.n_items / len(np.unique(problem.unit))  # such moves are slower
    needs_no_neighbours = (
        steps < MAX_STEPS_PER_ITEM_WITHOUT_NEIGHBOURS * problem.n_items
        and problem.n_chosen < MAX_SHARE_CHOSEN_WITHOUT_NEIGHBOURS * problem.n_items
        and not (only_downhill or problem.has_extra_rules)
    )
    if isinstance(objective, Columns) and needs_no_neighbours:
        return _search_without_neighbours(problem, objective, labels, steps, rng, progress)

    partners = find_swap_partners(problem, objective, steps, rng)
    if only_downhill or problem.n_chosen > MAX_CHOSEN_FOR_SEVERAL_CHAINS:
        n_chains = 1
    else:
        n_chains = 4 if scorer else 2
    chains = [
        _Chain(problem, objective, partners, labels, int(steps / n_chains), rng_state)
        for rng_state in _draw_rng_states(rng, n_chains)
    ]
    runs = [chain.descend() if only_downhill else chain.anneal() for chain in chains]
    _run_side_by_side(runs, progress, use_threads=n_chains > 1 and steps > 2e7)
    best = min(chains, key=lambda chain: chain.score(scorer)) if n_chains > 1 else chains[0]
    return best.best_labels()


def _run_side_by_side(runs: list[Iterator[float]], progress: Progress, use_threads: bool) -> None:
    """Advance all chains round by round until they end, and report the slowest one's progress.

    Each of `runs` yields the share of its work that is done.
    """
    # A worker needs the caller's listener, to tell it that numba is compiling.
    next_rounds = [partial(copy_context().run, next, run, None) for run in runs]
    with ThreadPoolExecutor(2) as threads:
        map_over_chains = threads.map if use_threads else map
        # Ctrl-C, or a listener that cancels, is seen between rounds, when no worker is busy.
        while True:
            shares = map_over_chains(lambda next_round: next_round(), next_rounds)
            unfinished = [share for share in shares if share is not None]
            if not unfinished:
                return
            progress(min(unfinished))


def _search_without_neighbours(
    problem: Problem,
    columns: Columns,
    labels: np.ndarray,
    steps: float,
    rng: np.random.Generator,
    progress: Progress,
) -> np.ndarray:
    """Return `labels` improved by a short search for a few items among many, with random swaps.

    Strict means and SDs would allow few swaps, and freeze the shapes. So they get their full
    weight only in a last descent.
    """
    softened = columns.with_scaled_columns(columns.is_other_moment, SOFT_MOMENT_FACTOR)
    partners = random_swap_partners(problem)
    annealing_rng, descent_rng = _draw_rng_states(rng, 2)
    chain = _Chain(problem, softened, partners, labels, int(0.75 * steps), annealing_rng)
    for share in chain.anneal():
        progress(0.75 * share)
    descent_steps = max(10_000, int(0.25 * steps))
    chain = _Chain(problem, columns, partners, chain.best_labels(), descent_steps, descent_rng)
    for share in chain.descend():
        progress(0.75 + 0.25 * share)
    return chain.best_labels()


def _draw_rng_states(rng: np.random.Generator, n_chains: int) -> np.ndarray:
    """Return a starting state of the kernel's random generator for each chain, as chains x 1."""
    return rng.integers(2**63, size=(n_chains, 1), dtype=np.uint64)


class _Chain:
    """One independent run of the annealer, which works in short rounds."""

    def __init__(
        self,
        problem: Problem,
        objective: Objective,
        partners: SwapPartners,
        labels: np.ndarray,
        steps: int,
        rng_state: np.ndarray,
    ) -> None:
        """Prepare a run of about `steps` proposed swaps that starts from `labels`."""
        self.problem = problem
        self.objective = objective
        self.partners = partners
        self.steps = steps
        self.rng_state = rng_state
        self._restart_from(labels)
        self.all_moves = state.random_moves(problem, self.layout, partners.n_random)._replace(
            neighbours=partners.neighbours.items,
            n_neighbours=np.isfinite(partners.neighbours.distances).sum(axis=1, dtype=np.uint8),
        )
        self.moves = self.all_moves

    def _restart_from(self, labels: np.ndarray) -> None:
        """Rebuild all of the kernel's arrays for `labels`, which clears their rounding errors."""
        self.layout = state.build_layout(self.problem, labels)
        self.rules = state.build_rules(self.problem, self.layout)
        self.extras = state.build_extra_rules(self.problem, self.layout)
        self.sums, loss = state.build_sums(self.layout, self.objective)
        self.layout.loss[[kernel.CURRENT, kernel.LOWEST]] = loss
        if isinstance(self.objective, Pairs):
            self.layout.loss[kernel.FLOOR] = self.objective.floor

    def _propose_swaps(
        self, temperature: float, steps: int, moves: kernel.Moves
    ) -> tuple[int, float]:
        """Run the kernel at one temperature. Return the number of swaps taken, and the heat."""
        arrays = self.layout, self.sums, self.rules, self.extras, moves
        return kernel.propose_swaps(*arrays, kernel.LOSS, float(temperature), steps, self.rng_state)

    def best_labels(self) -> np.ndarray:
        """Return each item's list, or -1, at the best point that the chain has reached."""
        return self.problem.labels_of(self.layout.best_cell)

    def score(self, scorer: Scorer | None) -> tuple[float, float]:
        """Go back to the best labels, and return the key by which chains are ranked, lowest first.

        It is the categories' unevenness, and then the score of `scorer`, or else the loss.
        """
        labels = self.best_labels()
        self._restart_from(labels)
        unevenness = round(state.unevenness(self.rules, self.extras), 6)
        return unevenness, scorer(labels) if scorer else self.layout.loss[kernel.CURRENT]

    def descend(self) -> Iterator[float]:
        """Take only swaps that lower the loss. Yield the share of the work done, at each round."""
        n_rounds = 1 + self.steps // 1_000_000
        for round_number in range(n_rounds):
            self._propose_swaps(0, self.steps // n_rounds, self.all_moves)
            yield round_number / n_rounds

    def anneal(self) -> Iterator[float]:
        """Descend, warm up, cool slowly and descend from the best point. Yield the share done."""
        # Each round costs some Python, so a short search makes do with fewer.
        n_rounds = max(min(120, max(24, self.steps // 2000)), self.steps // 1_000_000)
        round_steps = max(100, self.steps // n_rounds)
        # Heat is judged against the swaps that the rules allow at all.
        n_allowed, _ = self._propose_swaps(1e30, 1000, self.moves)
        share_allowed = (n_allowed + 1) / 1000
        yield from self._descend_with_random_partners(round_steps)

        typical_cost = self._typical_swap_cost()
        first_heat = self._first_heat()
        temperature = typical_cost
        for _ in range(24):
            _, heat = self._propose_swaps(temperature, round_steps // 6, self.moves)
            target_heat = first_heat * share_allowed * (round_steps // 6)
            temperature *= _temperature_factor(target_heat, heat, gain=0.5)
            yield 0

        distances = self.partners.neighbours.distances
        sorted_distances = np.sort(distances[np.isfinite(distances)])
        final_share = min(1, (self.partners.n_final_pairs + 1) / (len(sorted_distances) + 1))
        for round_number in range(n_rounds):
            is_in_first_half = 0 < round_number <= n_rounds // 2
            if final_share < 1 and is_in_first_half and round_number % (n_rounds // 24) == 0:
                share_of_pairs = final_share ** (2 * round_number / n_rounds)
                n_pairs = int(len(sorted_distances) * share_of_pairs)
                self._limit_to_close_pairs(sorted_distances[n_pairs])
            _, heat = self._propose_swaps(temperature, round_steps, self.moves)
            cooling = (LAST_HEAT / first_heat) ** (round_number / n_rounds)
            target_heat = first_heat * cooling * share_allowed * round_steps
            temperature *= _temperature_factor(target_heat, heat, gain=0.2)
            temperature = min(temperature, 1e9 * typical_cost)
            yield round_number / n_rounds

        self._restart_from(self.best_labels())
        self._propose_swaps(0, round_steps, self.all_moves)

    def _descend_with_random_partners(self, round_steps: int) -> Iterator[float]:
        """Take helpful swaps with random partners, until a round gains under 3%. Yield 0 a round.

        Close pairs change too little to undo a random start, however low the effort.
        """
        moves = self.moves._replace(n_neighbours=np.zeros_like(self.moves.n_neighbours))
        steps = max(round_steps, min(20_000, 4 * self.problem.n_items))
        for round_number in range(200):
            loss_before = self.layout.loss[kernel.CURRENT]
            self._propose_swaps(0, steps, moves)
            yield 0
            has_gained = loss_before - self.layout.loss[kernel.CURRENT] > 0.03 * abs(loss_before)
            if round_number >= 3 and not has_gained:
                break
        self._restart_from(self.problem.labels_of(self.layout.cell))

    def _typical_swap_cost(self) -> float:
        """Return the rough size of a swap's cost, which serves as the first temperature."""
        cost = float(np.abs(self.sums.values[:64]).mean()) or 1.0
        if isinstance(self.objective, Columns):
            cost *= cost * self.sums.weight.max()
        return cost

    def _first_heat(self) -> float:
        """Return the share of the allowed swaps that should be taken uphill when cooling starts."""
        if isinstance(self.objective, Pairs):
            heat = FIRST_HEAT_PAIRS
        elif self.moves.is_selecting:
            heat = FIRST_HEAT_SELECTING
        else:
            heat = FIRST_HEAT_SPLITTING
        # A tiny pool has few swaps to offer, and would only hop between two states.
        return max(heat, min(0.2, 60 / self.problem.n_items**2))

    def _limit_to_close_pairs(self, max_distance: float) -> None:
        """Limit all later proposals to swaps of neighbours that are within `max_distance`."""
        distances = self.partners.neighbours.distances
        to_visit = self.moves.to_visit[distances[self.moves.to_visit, 0] <= max_distance]
        n_neighbours = np.zeros_like(self.moves.n_neighbours)
        n_neighbours[to_visit] = (distances[to_visit] <= max_distance).sum(axis=1)
        self.moves = self.moves._replace(
            to_visit=to_visit, is_selecting=False, n_neighbours=n_neighbours, n_random_partners=0
        )


def _temperature_factor(target_heat: float, heat: float, gain: float) -> float:
    """Return what to multiply the temperature by, to bring the number of uphill swaps on target.

    A higher `gain` corrects faster. The added counts damp the noise of short rounds.
    """
    return min(2.0, max(0.3, ((target_heat + 2) / (heat + 2)) ** gain))
