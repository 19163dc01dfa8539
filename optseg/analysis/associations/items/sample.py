"""The items that are analysed together: their scores, families, controls and folds."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

N_FOLDS = 10


@dataclass(frozen=True)
class Sample:
    """Items of one kind, with the attributes that have a score for every one of them."""

    item_type: str
    attributes: list[str]
    item_rows: np.ndarray  # each item's position in the table of all items
    scores: np.ndarray  # items x attributes
    families: np.ndarray  # for each item, a label that it shares with its relatives
    controls: np.ndarray  # items x columns, of which the first is all ones

    def subset(self, is_kept: np.ndarray) -> "Sample":
        """Return the sample of the items that a boolean mask selects."""
        return Sample(
            self.item_type,
            self.attributes,
            self.item_rows[is_kept],
            self.scores[is_kept],
            self.families[is_kept],
            self.controls[is_kept],
        )

    @property
    def n_items(self) -> int:
        return len(self.item_rows)

    @cached_property
    def family_numbers(self) -> np.ndarray:
        """Return each item's family as a number from 0, with no gaps."""
        return pd.factorize(self.families)[0]

    @property
    def n_families(self) -> int:
        return int(self.family_numbers.max()) + 1

    @cached_property
    def families_by_size(self) -> list[np.ndarray]:
        """Return, for each size of family, an array of families x their members' positions."""
        order = np.argsort(self.family_numbers, kind="stable")
        sizes = np.bincount(self.family_numbers)[self.family_numbers[order]]
        return [order[sizes == size].reshape(-1, size) for size in np.unique(sizes)]

    @cached_property
    def control_pseudoinverse(self) -> np.ndarray:
        """Return the matrix that turns any columns into their least-squares weights on controls."""
        return np.linalg.pinv(self.controls, 1e-9)

    def predict_from_controls(self, values: np.ndarray, new_controls: np.ndarray) -> np.ndarray:
        """Regress this sample's `values` on its controls, and predict them at `new_controls`.

        With no controls but the column of ones, the prediction is the sample's mean.
        """
        weights = self.control_pseudoinverse.astype(values.dtype) @ values
        return new_controls.astype(values.dtype) @ weights

    def residualise(self, values: np.ndarray) -> np.ndarray:
        """Return `values`, as items x columns, less their mean and what the controls predict."""
        return values - self.predict_from_controls(values, self.controls)

    def assign_folds(self, seed: int, n_folds: int = N_FOLDS) -> np.ndarray:
        """Return each item's fold, from 0. Families stay whole, and folds are of similar size."""
        family_sizes = np.bincount(self.family_numbers)
        shuffled = np.random.default_rng(seed).permutation(len(family_sizes))
        largest_first = shuffled[np.argsort(-family_sizes[shuffled], kind="stable")]
        fold_of_family = np.empty(len(family_sizes), int)
        fold_sizes = np.zeros(min(n_folds, len(family_sizes)))
        for family in largest_first:
            smallest_fold = fold_sizes.argmin()
            fold_of_family[family] = smallest_fold
            fold_sizes[smallest_fold] += family_sizes[family]
        return fold_of_family[self.family_numbers]
