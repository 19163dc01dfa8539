"""Match earlier lists on a changed design, with few new items and then with few moves.

Gaps are held here in a Series with an entry for each kind of gap and feature, such as
("mean_gap", "letters").
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from optseg.core.progress import Progress, partial_progress
from optseg.engine.annealing.start import nearest_start
from optseg.engine.problem import UNCHOSEN, Allowance, Problem
from optseg.stimuli.lists.assignment.assign import assign_to_lists
from optseg.stimuli.lists.candidates.pool import MEANING, Pool
from optseg.stimuli.lists.quality import shortfalls
from optseg.stimuli.lists.quality.balance import balance_table
from optseg.stimuli.lists.quality.comparison import build_comparison
from optseg.stimuli.lists.spec import ListsSpec

# Up to this share of new items is spent on a close match. More are spent only to avoid a warning.
USUAL_SHARE_OF_NEW_ITEMS = 0.1
# By how much each gap of a close match may exceed that of fresh lists. The gaps in counts, KS and
# share, get at least one item. "region" is the distance between the lists' mean vectors.
CLOSE_MATCH_MARGINS = {
    "mean_gap": 0.02,
    "sd_gap": 0.04,
    "ks_gap": 0.05,
    "share": 0.0,
    "span_correlation": 0.02,
    "cosine": 0.002,
    "region": 0.02,
}
WARNING_LIMITS = {
    "mean_gap": shortfalls.LARGE_MEAN_GAP,
    "sd_gap": shortfalls.LARGE_SD_GAP,
    "ks_gap": shortfalls.LARGE_KS_GAP,
    "share": shortfalls.LARGE_SHARE_GAP,
    "span_correlation": shortfalls.LARGE_SPAN_CORRELATION,
    "cosine": 0.01,
    "region": np.inf,
}
# The other objectives match means at most.
GAPS_OF_OBJECTIVE = {
    "distribution": ["mean_gap", "sd_gap", "ks_gap"],
    "kplus": ["mean_gap", "sd_gap"],
}
# Each try's share of the usual search, and about how many tries there are.
EFFORT_PER_TRY = 0.4
EXPECTED_TRIES = 12
# Before more than the usual share is spent, the features that fall short get this much more weight.
REWEIGHTING_FACTOR = 3
MAX_REWEIGHTED_TRIES = 4


def assign_or_rematch(
    pool: Pool,
    spec: ListsSpec,
    problem: Problem,
    positions: np.ndarray,
    rng: np.random.Generator,
    progress: Progress,
    n_copies: int = 0,
) -> np.ndarray:
    """Return the list of each item of `problem`, or -1. A rematch stays near the earlier lists.

    `positions` says which of the pool's candidates each item of the problem is. Its last `n_copies`
    entries belong to alternative sets of partners, which start unchosen.
    """
    if not spec.rematch:
        return assign_to_lists(pool, spec, problem, positions, rng, progress)
    earlier = pool.earlier_lists.reindex(pool.rows, fill_value=UNCHOSEN).to_numpy()[positions]
    originals = np.arange(len(positions) - n_copies)
    start = np.full(len(positions), UNCHOSEN)
    start[originals] = nearest_start(problem.subset(originals), earlier[originals], rng)
    if spec.method != "optimise":
        return start
    rematch = _Rematch(pool, spec, replace(problem, start=start), positions, earlier, rng, progress)
    return rematch.match_with_fewest_changes(start)


class _Rematch:
    """A series of searches from one start, each with a limit on what it may change."""

    def __init__(
        self,
        pool: Pool,
        spec: ListsSpec,
        problem: Problem,
        positions: np.ndarray,
        earlier: np.ndarray,
        rng: np.random.Generator,
        progress: Progress,
    ) -> None:
        """Prepare to count changes against `earlier`, each item's earlier list or -1."""
        self.pool = pool
        self.spec = spec
        self.problem = problem
        self.positions = positions
        self.rng = rng
        self.progress = progress
        self.weights = dict(pool.weights)
        self.n_tries = 0
        cost_of_being_new = np.outer(earlier < 0, np.ones(spec.n_lists, np.int8))
        self.new_items = Allowance("new", cost_of_being_new, 0)
        is_other_list = (earlier[:, None] >= 0) & (earlier[:, None] != np.arange(spec.n_lists))
        self.moves = Allowance("moved", is_other_list.astype(np.int8), 0)

    def match_with_fewest_changes(self, start: np.ndarray) -> np.ndarray:
        """Return labels that match about as well as fresh lists, and differ little from `start`.

        New items are minimised first, and then moves between lists.
        """
        fresh = self._search(effort_share=1)
        fresh_gaps = self._gaps(fresh)
        margins = _close_match_margins(fresh_gaps, int(self.problem.cell_sizes.min()))
        limits = fresh_gaps + margins
        warning_limits = np.maximum(limits, [WARNING_LIMITS[kind] for kind, _ in limits.index])
        if self._is_within(start, limits):
            return start

        min_new = self.new_items.total_cost(start)
        usual_new = max(min_new, int(USUAL_SHARE_OF_NEW_ITEMS * self.problem.n_chosen))
        best = fresh
        if self.new_items.total_cost(fresh) > min_new:
            best = self._search_with_new_items(usual_new)
        best = self._reweight_poor_features(best, warning_limits, usual_new)
        search = self._search_with_new_items
        if self._is_within(best, limits):
            best = self._minimise_spending(self.new_items, min_new, best, search, limits)
        else:
            if not self._is_within(best, warning_limits):
                self.weights = dict(self.pool.weights)
                best = self._minimise_spending(
                    self.new_items, usual_new + 1, fresh, search, warning_limits
                )
            limits = np.minimum(warning_limits, np.maximum(limits, self._gaps(best) + margins / 2))

        no_more_new_items = replace(self.new_items, limit=self.new_items.total_cost(best))

        def search_with_moves(max_moves: int) -> np.ndarray:
            """Return the labels of a search with no more new items, and at most `max_moves`."""
            moves = replace(self.moves, limit=max_moves)
            return self._search(EFFORT_PER_TRY, no_more_new_items, moves)

        min_moves = self.moves.total_cost(start)
        return self._minimise_spending(self.moves, min_moves, best, search_with_moves, limits)

    def _search(self, effort_share: float, *allowances: Allowance) -> np.ndarray:
        """Return the labels of one search under `allowances`, with a share of the spec's effort."""
        # The number of tries is not known, so each one fills a share of what is left of the bar.
        left_per_try = 1 - 2 / EXPECTED_TRIES
        progress = partial_progress(
            self.progress, 1 - left_per_try**self.n_tries, 1 - left_per_try ** (self.n_tries + 1)
        )
        self.n_tries += 1
        return assign_to_lists(
            replace(self.pool, weights=self.weights),
            self.spec.with_changes(effort=self.spec.effort * effort_share),
            replace(self.problem, allowances=[*self.problem.allowances, *allowances]),
            self.positions,
            self.rng,
            progress,
        )

    def _search_with_new_items(self, max_new_items: int) -> np.ndarray:
        """Return the labels of a short search that may bring in at most so many new items."""
        return self._search(EFFORT_PER_TRY, replace(self.new_items, limit=max_new_items))

    def _reweight_poor_features(
        self, labels: np.ndarray, limits: pd.Series, max_new_items: int
    ) -> np.ndarray:
        """Give features with gaps beyond `limits` more weight and search again, a few times over.

        Return the last labels. The raised weights stay in force.
        """
        for _ in range(MAX_REWEIGHTED_TRIES):
            exceeded = limits.index[self._gaps(labels) > limits]
            poor_features = {feature for _, feature in exceeded} & set(self.weights)
            if not poor_features:
                break
            for feature in poor_features:
                self.weights[feature] *= REWEIGHTING_FACTOR
            labels = self._search_with_new_items(max_new_items)
        return labels

    def _minimise_spending(
        self,
        allowance: Allowance,
        min_cost: int,
        best: np.ndarray,
        search: Callable[[int], np.ndarray],
        limits: pd.Series,
    ) -> np.ndarray:
        """Return the labels with gaps within `limits` that spend least of an allowance.

        It bisects between `min_cost` and the cost of `best`, which must be within the limits.
        `search` takes the most that may be spent, and returns labels.
        """
        while min_cost < allowance.total_cost(best):
            best_cost = allowance.total_cost(best)
            # The answer is usually far nearer to the low end.
            middle = min((min_cost + best_cost - 1) // 2, int(np.sqrt((min_cost + 1) * best_cost)))
            labels = search(middle)
            if self._is_within(labels, limits):
                best = labels
            else:
                min_cost = middle + 1
        return best

    def _is_within(self, labels: np.ndarray, limits: pd.Series) -> bool:
        """Return whether no gap of these labels exceeds its limit."""
        return not (self._gaps(labels) > limits + 1e-6).any()

    def _gaps(self, labels: np.ndarray) -> pd.Series:
        """Return every gap that the search aims at, by its kind and its feature."""
        pool_labels = np.full(len(self.pool.rows), UNCHOSEN)
        pool_labels[self.positions[labels >= 0]] = labels[labels >= 0]
        comparison = build_comparison(self.pool, self.spec.n_lists, pool_labels)
        kinds = [*GAPS_OF_OBJECTIVE.get(self.spec.objective, ["mean_gap"]), "span_correlation"]
        gaps = {("share", feature): 0.0 for feature in comparison.values}
        for row in balance_table(comparison).to_dict("records"):
            feature = row["feature"]
            if row["category"]:
                gaps["share", feature] = max(gaps["share", feature], row["difference"])
            elif row["role"] == MEANING:
                gaps["cosine", feature] = row["difference"]
            else:
                gaps |= {(kind, feature): abs(row[kind]) for kind in kinds if kind in row}
        if comparison.unit_vectors is not None:
            cells = (comparison.unit_vectors[items] for items in comparison.cell_members())
            centres = np.array([np.nan_to_num(vectors).mean(axis=0) for vectors in cells])
            gaps["region", MEANING] = np.linalg.norm(centres - centres.mean(axis=0), axis=1).max()
        return pd.Series(gaps)


def _close_match_margins(fresh_gaps: pd.Series, smallest_cell: int) -> pd.Series:
    """Return by how much each gap may exceed that of fresh lists, and still be a close match.

    Where even fresh lists are far apart, their gaps vary by more from run to run.
    """
    one_item = {"ks_gap": 1 / smallest_cell, "share": 1 / smallest_cell}
    margins = [
        max(CLOSE_MATCH_MARGINS[kind], one_item.get(kind, 0)) for kind, _ in fresh_gaps.index
    ]
    return np.maximum(0.2 * fresh_gaps, margins)
