"""How often each analysis finds an effect, for one size of study and one kind of list."""

from dataclasses import dataclass

import numpy as np

from optseg.analysis.power.simulation.analyses import p_values
from optseg.analysis.power.simulation.designs import Design
from optseg.analysis.power.simulation.draw import draw_effects, draw_studies
from optseg.analysis.power.simulation.model import ResponseModel
from optseg.engine.sizes import even_sizes

MAX_NUMBERS_PER_BATCH = 1_000_000  # which bounds the memory


@dataclass(frozen=True)
class Stimuli:
    """The items of a study, as rows of a pool."""

    name: str  # the kind of lists: "matched", "own" or "random"
    sets: list[np.ndarray]  # the pool's rows in each set of items
    feature_effects: np.ndarray  # what each of the pool's items adds to a response by its features
    covariates: np.ndarray  # pool x features
    covariate_names: tuple[str, ...] = ()
    # For lists that are drawn afresh in each run: a number for each of the pool's items. An item
    # is replaced by a random one with the same number. None keeps the items as they are.
    strata: np.ndarray | None = None

    @property
    def n_items(self) -> int:
        """Return the number of items in all sets together."""
        return sum(map(len, self.sets))

    def draw_sets(self, n_runs: int, rng: np.random.Generator) -> list[np.ndarray]:
        """Return the pool's rows in each set, as runs x items. Runs differ only with `strata`."""
        rows = np.tile(np.concatenate(self.sets), (n_runs, 1))
        if self.strata is not None:
            item_strata = self.strata[rows[0]]
            for stratum in np.unique(item_strata):
                candidates = np.flatnonzero(self.strata == stratum)
                is_in_stratum = item_strata == stratum
                count = is_in_stratum.sum()
                rows[:, is_in_stratum] = [
                    rng.choice(candidates, count, replace=False) for _ in range(n_runs)
                ]
        set_ends = np.cumsum([len(item_set) for item_set in self.sets])
        return np.split(rows, set_ends[:-1], axis=1)


def featureless_stimuli(n_items: int, design: Design) -> Stimuli:
    """Return items that have no features, divided as evenly as possible over the design's sets."""
    set_ends = np.cumsum(even_sizes(n_items, design.n_sets))
    sets = np.split(np.arange(n_items), set_ends[:-1])
    return Stimuli("random", sets, np.zeros(n_items), np.zeros((n_items, 0)))


@dataclass(frozen=True)
class Simulation:
    """All that is the same for each size of study in a power analysis."""

    design: Design
    model: ResponseModel
    runs: int  # how many studies are simulated for each size
    alpha: float
    seed: int

    def distinct_analyses(self, stimuli: Stimuli) -> list[str]:
        """Return the names of the analyses that can differ from each other with these stimuli."""
        analyses = ["participants"]
        if "counterbalanced" in self.design.factor_designs:
            analyses.append("participants+list")
        analyses.append("mixed")
        if stimuli.covariates.shape[1] > 0:
            analyses.append("mixed+covariates")
        return analyses

    def count_rejections(self, stimuli: Stimuli, n_participants: int) -> dict[str, np.ndarray]:
        """Simulate all runs, and count the significant ones under each analysis.

        Each analysis has two counts: without the effect (false positives), and with it.
        """
        # Each size has a separate stream, so that neither the other sizes nor the workers matter.
        rng = np.random.default_rng([self.seed, n_participants, stimuli.n_items])
        batch_size = self._runs_per_batch(stimuli, n_participants)
        group_sizes = even_sizes(n_participants, self.design.n_groups)
        counts = {analysis: np.zeros(2, np.int64) for analysis in self.distinct_analyses(stimuli)}
        for n_done in range(0, self.runs, batch_size):
            sets = stimuli.draw_sets(min(batch_size, self.runs - n_done), rng)
            feature_effects = [stimuli.feature_effects[rows] for rows in sets]
            covariates = [stimuli.covariates[rows] for rows in sets]
            effects = draw_effects(self.model, group_sizes, feature_effects, rng)
            without_effect, with_effect = draw_studies(self.design, self.model, effects, rng)
            for analysis in counts:
                counts[analysis] += [
                    (p_values(analysis, self.design, study, covariates) < self.alpha).sum()
                    for study in (without_effect, with_effect)
                ]
        return counts

    def _runs_per_batch(self, stimuli: Stimuli, n_participants: int) -> int:
        """Return how many runs can be held in memory at a time."""
        numbers_per_run = n_participants + stimuli.n_items * (1 + stimuli.covariates.shape[1])
        if self.model.baseline is not None:  # for accuracy, every trial is drawn
            numbers_per_run += n_participants * stimuli.n_items
        return max(1, MAX_NUMBERS_PER_BATCH // numbers_per_run)
