"""The objectives that match columns: which searches to run for them, and for how long."""

import numpy as np

from optseg.core.progress import Progress, partial_progress
from optseg.engine.annealing.search import Scorer, search
from optseg.engine.annealing.start import random_lists
from optseg.engine.gaps import gaps_between_cells
from optseg.engine.methods.dealing import can_deal, deal_into_lists
from optseg.engine.methods.early_stopping import StoppingRule
from optseg.engine.methods.long_tail_search import match_long_tails
from optseg.engine.problem import Columns, Problem

COLUMN_OBJECTIVES = ("distribution", "kplus", "variance")
# The shares of the steps that go to short searches, which are often all that is needed.
SHORT_TRY_SHARES = (1 / 32, 1 / 32, 1 / 32, 1 / 8)
MIN_SHORT_TRY_STEPS = 200_000
# With fewer steps than this, a split has no time to anneal, and is dealt in one pass.
MIN_ANNEALING_STEPS_PER_ITEM = 0.5


def default_steps(problem: Problem, columns: Columns, objective: str) -> float:
    """Return how many swaps to propose at an effort of 1."""
    if objective == "distribution":
        steps = 9e7 * min(1, 160 / columns.values.shape[1])
        max_steps_per_pair = 5000
    else:
        steps = 1.6e7
        max_steps_per_pair = 1000
    if problem.n_conditions == 1 and problem.n_items > 10 * problem.n_chosen:
        steps /= 3  # with so much to choose from, a match comes easily
    # Large lists start out close, and have many near-copies to trade.
    mean_cell_size = problem.n_chosen / problem.n_lists / problem.n_conditions
    steps /= max(1, mean_cell_size / 200)
    return min(max(steps, 5 * problem.n_chosen), max_steps_per_pair * problem.n_items**2)


def match_columns(
    problem: Problem,
    columns: Columns,
    features: np.ndarray,
    objective: str,
    effort: float,
    rng: np.random.Generator,
    progress: Progress,
    scorer: Scorer | None = None,
    may_stop: StoppingRule | None = None,
) -> np.ndarray:
    """Return each item's list, or -1, such that the cells' means of `columns` are nearly equal.

    `features` (items x features) has the values behind the columns, which long tails need.
    `scorer` picks the best of several results. With `may_stop`, short searches come first, and the
    first result that it accepts is returned.
    """
    steps = effort * default_steps(problem, columns, objective)
    has_long_tails = columns.is_tail_moment is not None and columns.is_tail_moment.any()
    has_no_time = steps < MIN_ANNEALING_STEPS_PER_ITEM * problem.n_items
    if has_no_time and not has_long_tails and can_deal(problem, columns):
        return deal_into_lists(problem, columns, rng)
    labels = random_lists(problem, rng)
    if has_long_tails:
        return match_long_tails(problem, columns, features, labels, steps, rng, progress, scorer)
    share_done = 0.0
    for share in SHORT_TRY_SHARES:
        if may_stop is None or share * steps < max(MIN_SHORT_TRY_STEPS, 50 * problem.n_chosen):
            continue
        try_progress = partial_progress(progress, share_done, share_done + share)
        share_done += share
        labels = search(problem, columns, labels, share * steps, rng, try_progress, scorer=scorer)
        is_last_try = share == SHORT_TRY_SHARES[-1]
        if may_stop(labels, is_last_try):
            return labels
    steps_left = (1 - share_done) * steps
    last_progress = partial_progress(progress, share_done, 1)
    return search(problem, columns, labels, steps_left, rng, last_progress, scorer=scorer)


def worst_gaps_scorer(problem: Problem, features: np.ndarray, weights: np.ndarray) -> Scorer:
    """Return a function that scores labels mainly by their largest gaps. Lower is better.

    The loss adds up many small gaps, but a reader sees the largest ones.
    """

    def score(labels: np.ndarray) -> float:
        """Return the weighted sum of the fourth powers of all mean, SD and KS gaps."""
        members = problem.cell_members(labels)
        # About what a good search reaches: these make the three gaps comparable.
        good_gaps = np.array([0.004, 0.008, 2.5 / min(map(len, members))])
        gaps = [gaps_between_cells(values, members) for values in features.T]
        return float(np.nansum(weights[:, None] ** 2 * (gaps / good_gaps) ** 4))

    return score
