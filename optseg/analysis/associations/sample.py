"""The items that are analysed together: their scores, families, controls and folds."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

FOLDS = 10


@dataclass(frozen=True)
class Sample:
    item_type: str
    attributes: list[str]  # those that have scores for exactly these items
    places: np.ndarray  # of the items, in the table of all items
    scores: np.ndarray  # items x attributes
    families: np.ndarray
    controls: np.ndarray  # items x columns, of which the first is all ones

    def part(self, rows: np.ndarray) -> "Sample":
        arrays = self.places, self.scores, self.families, self.controls
        return Sample(self.item_type, self.attributes, *(array[rows] for array in arrays))

    @cached_property
    def family_numbers(self) -> np.ndarray:
        """From 0, with no gaps."""
        return pd.factorize(self.families)[0]

    @property
    def n_families(self) -> int:
        return int(self.family_numbers.max()) + 1

    @cached_property
    def families_by_size(self) -> list[np.ndarray]:
        """For each size of family, a table of families x their members' rows."""
        order = np.argsort(self.family_numbers, kind="stable")
        sizes = np.bincount(self.family_numbers)[self.family_numbers[order]]
        return [order[sizes == size].reshape(-1, size) for size in np.unique(sizes)]

    @cached_property
    def control_solver(self) -> np.ndarray:
        """Its product with any columns is their least-squares weights on the controls."""
        return np.linalg.pinv(self.controls, 1e-9)

    def baseline(self, values: np.ndarray, controls: np.ndarray) -> np.ndarray:
        """What the sample's `values` lead one to expect of items with these `controls`. With no
        controls but the ones, that is the sample's mean."""
        weights = self.control_solver.astype(values.dtype) @ values
        return controls.astype(values.dtype) @ weights

    def beyond_controls(self, values: np.ndarray) -> np.ndarray:
        return values - self.baseline(values, self.controls)

    def folds(self, seed: int, count: int = FOLDS) -> np.ndarray:
        """Each item's fold. Families stay whole, and the folds are about equally large."""
        sizes = np.bincount(self.family_numbers)
        shuffled = np.random.default_rng(seed).permutation(len(sizes))
        fold, filled = np.empty(len(sizes), int), np.zeros(min(count, len(sizes)))
        for family in shuffled[np.argsort(-sizes[shuffled], kind="stable")]:
            fold[family] = filled.argmin()
            filled[fold[family]] += sizes[family]
        return fold[self.family_numbers]
