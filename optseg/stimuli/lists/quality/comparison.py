"""The candidates' values with the cell that each is in, from which all balance is measured."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from optseg.engine.gaps import sample_sd
from optseg.stimuli.lists.candidates.pool import Pool


@dataclass
class Comparison:
    """Candidates in cells. A cell is a list within a condition."""

    values: pd.DataFrame  # candidates x features
    cell: np.ndarray  # of each candidate, or -1 if it is not chosen
    names: list[str]  # of the cells
    condition: np.ndarray  # of each candidate
    # For a contrasted feature, each cell's level: only cells that share one should match.
    levels: dict[str, np.ndarray] = field(default_factory=dict)
    span: str | None = None  # the feature whose range is covered evenly
    unit_vectors: np.ndarray | None = None  # if meaning is matched; NaN where there is no vector
    # The SDs of a pool that `values` is only a part of.
    recorded_sds: dict[str, float] = field(default_factory=dict)

    @property
    def is_chosen(self) -> np.ndarray:
        """Return, for each candidate, whether it is in a list."""
        return self.cell >= 0

    @property
    def cell_sizes(self) -> list[int]:
        """Return the number of items in each cell."""
        return np.bincount(self.cell[self.is_chosen], minlength=len(self.names)).tolist()

    @property
    def cell_labels(self) -> list[str]:
        """Return what each cell is called on the screen, such as "list 1" or "low_2"."""
        return [f"list {name}" if name.isdecimal() else name for name in self.names]

    def pool_sd(self, feature: str) -> float:
        """Return a feature's SD among all the candidates, which is the unit of its gaps."""
        return self.recorded_sds.get(feature) or sample_sd(self.values[feature].to_numpy())

    def cell_members(self) -> list[np.ndarray]:
        """Return the positions of the candidates in each cell."""
        order = np.argsort(self.cell, kind="stable")
        cell_starts = np.searchsorted(self.cell[order], np.arange(len(self.names)))
        return np.split(order, cell_starts)[1:]

    def role_of(self, feature: str) -> str:
        """Return a numeric feature's role in the design: "contrast", "span" or "matched"."""
        if feature in self.levels:
            return "contrast"
        return "span" if feature == self.span else "matched"


def build_comparison(pool: Pool, n_lists: int, labels: np.ndarray) -> Comparison:
    """Return the candidates' values in cells, given each one's list in `labels`, or -1."""
    condition = pool.conditions()
    list_numbers = [str(number) for number in range(1, n_lists + 1)]
    if not pool.factors:
        names = list_numbers
    elif n_lists == 1:
        names = pool.condition_names
    else:
        names = [f"{name}_{number}" for name in pool.condition_names for number in list_numbers]
    levels = {
        factor.feature: np.repeat(condition_levels, n_lists)
        for factor, condition_levels in pool.factors_with_levels()
        if factor.is_numeric
    }
    features = [*pool.weights, *levels]
    if pool.span:
        features.append(pool.span)
    return Comparison(
        values=pd.DataFrame({name: pool.values(name) for name in features}, pool.rows),
        cell=np.where(labels < 0, -1, condition * n_lists + labels),
        names=names,
        condition=condition,
        levels=levels,
        span=pool.span,
        unit_vectors=pool.unit_vectors(),
    )
