"""Nested cross-validation of every regressor, for one attribute and item type."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.model_selection import KFold

from optseg.association.regressors import GRIDS, fit_network, fit_ngrams, fit_ridge

FOLDS = 10
BASELINE = "character n-grams"
BEST_LAYER = "best"  # chosen within each fold, from its training items
Key = tuple[str, str]  # regressor, layer


@dataclass(frozen=True)
class Task:
    attribute: str
    item_type: str
    model: str
    inputs: np.ndarray  # the words, or layers x items x dimensions
    layers: list[int]
    scores: np.ndarray

    def rows(self, items: np.ndarray) -> np.ndarray:
        return self.inputs[items] if self.model == BASELINE else self.inputs[:, items]

    def folds(self, seed: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        return KFold(FOLDS, shuffle=True, random_state=seed).split(self.scores)


def fit_and_predict(
    known: np.ndarray,
    scores: np.ndarray,
    unknown: np.ndarray,
    layers: list[int],
    grid: str,
    seed: int,
) -> tuple[dict[Key, np.ndarray], list[dict[str, Any]]]:
    """Each regressor's predictions for `unknown`, whose scores it never sees; and the search."""
    if known.ndim == 1:
        return {("ridge", ""): fit_ngrams(known, scores).predict(unknown)}, []
    ridges = [fit_ridge(vectors, scores) for vectors in known]
    names = [str(layer) for layer in layers]
    found = {("ridge", name): ridges[n].predict(unknown[n]) for n, name in enumerate(names)}
    # A network on every layer would take hours, so it gets the one that suits ridge best.
    best = int(np.argmin([ridge.inner_mse for ridge in ridges]))
    label = BEST_LAYER if len(layers) > 1 else names[0]
    found["ridge", label] = found["ridge", names[best]]
    if not GRIDS[grid]:
        return found, []
    network = fit_network(known[best], scores, grid, seed)
    found["network", label] = network.predict(unknown[best])
    return found, [{"layer": layers[best]} | row for row in network.searched]


def accuracy(scores: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
    """Over all held-out predictions together."""
    mse = float(np.mean((scores - predicted) ** 2))
    r = np.corrcoef(scores, predicted)[0, 1] if np.ptp(predicted) > 0 else np.nan
    return {"r": r, "r2": 1 - mse / scores.var(), "mse": mse, "n": len(scores)}
