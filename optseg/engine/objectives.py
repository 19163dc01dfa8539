"""From an objective's name to searches of the right length."""

import numpy as np

from optseg.core.errors import OptsegError
from optseg.core.progress import Progress, part
from optseg.engine import kernel
from optseg.engine.dealing import can_deal, deal
from optseg.engine.enough import Enough
from optseg.engine.gaps import gaps, spread
from optseg.engine.problem import Columns, Pairs, Problem
from optseg.engine.search import Judge, search
from optseg.engine.shapes import match_long_tails
from optseg.engine.start import feasible_start, repair

ON_COLUMNS = ("distribution", "kplus", "variance")
ON_DISTANCES = ("diversity", "dispersion")
OBJECTIVES = ON_COLUMNS + ON_DISTANCES
# A table of distances between this many items takes 400 MB.
MOST_PAIRWISE = 10_000
# The shares of the steps that go to short searches, which are often all that is needed.
SHORT_TRIES = 1 / 32, 1 / 32, 1 / 32, 1 / 8
FEWEST_TRIED = 200_000
DEALT_BELOW = 0.5  # steps an item, with which a split has no time to anneal


def random_lists(problem: Problem, rng: np.random.Generator) -> np.ndarray:
    """Random labels that keep the rules, with the categories as even as they can be."""
    labels = feasible_start(problem, rng)
    return repair(problem, labels, kernel.UNEVENNESS, rng)[0] if problem.categories else labels


def column_steps(problem: Problem, columns: Columns, objective: str) -> float:
    """How many swaps to propose at an effort of 1."""
    if objective == "distribution":
        steps, small = 9e7 * min(1, 160 / columns.values.shape[1]), 5000
    else:
        steps, small = 1.6e7, 1000
    if problem.n_conditions == 1 and problem.n_items > 10 * problem.n_chosen:
        steps /= 3  # with so much to choose from, a match comes easily
    # Large lists start out close, and have many near-copies to trade.
    steps /= max(1, problem.n_chosen / problem.n_lists / problem.n_conditions / 200)
    return min(max(steps, 5 * problem.n_chosen), small * problem.n_items**2)


def match_columns(
    problem: Problem,
    columns: Columns,
    features: np.ndarray,
    objective: str,
    effort: float,
    rng: np.random.Generator,
    progress: Progress,
    judge: Judge | None = None,
    is_enough: Enough | None = None,
) -> np.ndarray:
    steps = effort * column_steps(problem, columns, objective)
    has_tails = columns.tailed is not None and columns.tailed.any()
    if steps < DEALT_BELOW * problem.n_items and not has_tails and can_deal(problem, columns):
        return deal(problem, columns, rng)
    labels = random_lists(problem, rng)
    if has_tails:
        return match_long_tails(problem, columns, features, labels, steps, rng, progress, judge)
    done = 0.0
    for share in SHORT_TRIES:
        if is_enough is None or share * steps < max(FEWEST_TRIED, 50 * problem.n_chosen):
            continue
        stretch = part(progress, done, done := done + share)
        labels = search(problem, columns, labels, share * steps, rng, stretch, judge=judge)
        if is_enough(labels, share == SHORT_TRIES[-1]):
            return labels
    rest = part(progress, done, 1)
    return search(problem, columns, labels, (1 - done) * steps, rng, rest, judge=judge)


def worst_gaps_judge(problem: Problem, features: np.ndarray, weights: np.ndarray) -> Judge:
    """The loss adds up many small gaps, but a reader sees the largest ones."""

    def judge(labels: np.ndarray) -> float:
        members = problem.members(labels)
        # About what a good search reaches: these make the three gaps comparable.
        usual = np.array([0.004, 0.008, 2.5 / min(map(len, members))])
        found = [gaps([column[own] for own in members], spread(column)) for column in features.T]
        return float(np.nansum(weights[:, None] ** 2 * (found / usual) ** 4))

    return judge


def check_pairwise(n_items: int, objective: str) -> None:
    if n_items > MOST_PAIRWISE:
        raise OptsegError(
            f'The objective "{objective}" compares every pair, and takes at most '
            f"{MOST_PAIRWISE:,} items; there are {n_items:,}. "
            'The objectives "distribution" and "kplus" have no such limit.'
        )


def distance_table(points: np.ndarray) -> np.ndarray:
    """Euclidean distances, a block at a time so that no float64 table is ever whole."""
    from scipy.spatial.distance import cdist

    table = np.empty((len(points), len(points)), np.float32)
    for start in range(0, len(points), 500):
        table[start : start + 500] = cdist(points[start : start + 500], points)
    return table


def spread_out(
    problem: Problem,
    distances: np.ndarray,
    objective: str,
    effort: float,
    rng: np.random.Generator,
    progress: Progress,
) -> np.ndarray:
    """Maximise the sum (`diversity`) or the least (`dispersion`) of distances within cells."""
    n = problem.n_items
    # Each swap taken updates a row of n sums, so large pools get fewer proposals.
    steps = effort * min(3e4 * n * n, 1e3 * n**3, 1.2e9 * min(1, 300 / n))
    labels = random_lists(problem, rng)
    costs = -distances
    if objective == "dispersion":
        steps /= 25
        labels, least = _disperse(problem, distances, labels, steps / 4, rng, progress)
        # Many splits share the best dispersion: take a diverse one (Brusco et al., 2020).
        costs[distances < least] = 4 * distances.max() * problem.n_chosen / problem.n_lists
        np.fill_diagonal(costs, 0)
        finished = search(problem, Pairs(costs), labels, steps, rng, part(progress, 0.8, 1))
        return finished if _dispersion(problem, distances, finished) >= least else labels
    return search(problem, Pairs(costs), labels, steps, rng, progress)


def _dispersion(problem: Problem, distances: np.ndarray, labels: np.ndarray) -> float:
    cells, least = problem.cells(labels), np.inf
    for cell in np.unique(cells[labels >= 0]):
        within = distances[np.ix_(cells == cell, cells == cell)]
        np.fill_diagonal(within, np.inf)
        least = min(least, float(within.min()))
    return least


def _disperse(
    problem: Problem,
    distances: np.ndarray,
    labels: np.ndarray,
    steps: float,
    rng: np.random.Generator,
    progress: Progress,
) -> tuple[np.ndarray, float]:
    """Bisect on the distance: can all pairs that are closer than this be kept apart?"""
    least = _dispersion(problem, distances, labels)
    sampled = distances[:: 1 + len(distances) // 500]
    ceiling = float(np.median(sampled[sampled >= least])) if np.isfinite(least) else least
    limits = np.unique(distances[(distances > least) & (distances <= ceiling)])
    limits = np.append(limits, np.unique(sampled[sampled > ceiling]))
    rounds, done = len(limits).bit_length(), 0
    while len(limits):
        # The answer is nearly always among the very smallest distances.
        middle = int(np.sqrt(len(limits))) if len(limits) > 1000 else len(limits) // 2
        close = (distances < limits[middle]).astype(np.float32)
        np.fill_diagonal(close, 0)
        stretch = part(progress, *(0.8 * min(1, d / rounds) for d in (done, done + 1)))
        tried = search(problem, Pairs(close, floor=0.5), labels, steps, rng, stretch)
        reached = _dispersion(problem, distances, tried)
        if reached < limits[middle]:
            limits = limits[:middle]
        if reached > least:
            labels, least = tried, reached
        limits, done = limits[limits > least], done + 1
    return labels, least
