"""How often each analysis finds an effect, for one size of study and one kind of list."""

from dataclasses import dataclass

import numpy as np

from optseg.analysis.power.analyses import p_values
from optseg.analysis.power.designs import Design
from optseg.analysis.power.draw import draw_effects, draw_studies
from optseg.analysis.power.model import Model
from optseg.engine.sizes import shared_out

BATCH = 1_000_000  # numbers held at a time, which bounds the memory


@dataclass(frozen=True)
class Stimuli:
    """The items of a study, as rows of a pool."""

    name: str
    sets: list[np.ndarray]
    explained: np.ndarray  # what each of the pool's items adds to a response through its features
    covariates: np.ndarray  # pool x features
    features: tuple[str, ...] = ()  # the covariates' names
    # For lists that are drawn afresh: an item is replaced by a random one of its stratum.
    strata: np.ndarray | None = None

    @property
    def n_items(self) -> int:
        return sum(map(len, self.sets))

    def draw(self, runs: int, rng: np.random.Generator) -> list[np.ndarray]:
        """Each set's rows, as runs x items."""
        rows = np.tile(np.concatenate(self.sets), (runs, 1))
        if self.strata is not None:
            own = self.strata[rows[0]]
            for stratum in np.unique(own):
                members, count = np.flatnonzero(self.strata == stratum), (own == stratum).sum()
                rows[:, own == stratum] = [rng.choice(members, count, False) for _ in range(runs)]
        return np.split(rows, np.cumsum([len(part) for part in self.sets])[:-1], axis=1)


def featureless(n_items: int, design: Design) -> Stimuli:
    sets = np.split(np.arange(n_items), np.cumsum(shared_out(n_items, design.n_sets))[:-1])
    return Stimuli("random", sets, np.zeros(n_items), np.zeros((n_items, 0)))


@dataclass(frozen=True)
class Simulation:
    design: Design
    model: Model
    runs: int
    alpha: float
    seed: int

    def analyses(self, stimuli: Stimuli) -> list[str]:
        """Those that can differ from each other in this study."""
        lists = ["participants+list"] * ("counterbalanced" in self.design.factors)
        covariates = ["mixed+covariates"] * (stimuli.covariates.shape[1] > 0)
        return ["participants", *lists, "mixed", *covariates]

    def rejections(self, stimuli: Stimuli, participants: int) -> dict[str, np.ndarray]:
        """For each analysis, the number of significant runs without the effect and with it."""
        # A stream of its own, so that neither the rest of the grid nor the workers matter.
        rng = np.random.default_rng([self.seed, participants, stimuli.n_items])
        design, model = self.design, self.model
        size = participants + stimuli.n_items * (1 + stimuli.covariates.shape[1])
        size += 0 if model.baseline is None else participants * stimuli.n_items
        batch = max(1, BATCH // size)
        counts = {name: np.zeros(2, np.int64) for name in self.analyses(stimuli)}
        for done in range(0, self.runs, batch):
            sets = stimuli.draw(min(batch, self.runs - done), rng)
            groups = shared_out(participants, design.n_groups)
            effects = draw_effects(model, groups, [stimuli.explained[rows] for rows in sets], rng)
            covariates = [stimuli.covariates[rows] for rows in sets]
            for which, study in enumerate(draw_studies(design, model, effects, rng)):
                for name, count in counts.items():
                    count[which] += (p_values(name, design, study, covariates) < self.alpha).sum()
        return counts
