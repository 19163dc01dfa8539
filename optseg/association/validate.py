"""Nested cross-validation of every regressor."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.model_selection import KFold

from optseg.association.regressors import GRIDS, fit_network, fit_ngrams, fit_ridge
from optseg.progress import progress_bar

FOLDS = 10
BASELINE = "character n-grams"
BEST_LAYER = "best"  # chosen within each fold, from its training items
KEYS = ["attribute", "item_type", "model"]
Key = tuple[str, str]  # regressor, layer


@dataclass(frozen=True)
class Task:
    attribute: str
    item_type: str
    model: str
    inputs: np.ndarray  # the words, or layers x items x dimensions
    layers: list[int]
    scores: np.ndarray
    words: np.ndarray

    def rows(self, items: np.ndarray) -> np.ndarray:
        return self.inputs[items] if self.model == BASELINE else self.inputs[:, items]

    def folds(self, seed: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Items that differ only in case share a fold, since most models see them as one."""
        group = pd.factorize(pd.Series(self.words).str.casefold())[0]
        splits = KFold(min(FOLDS, group.max() + 1), shuffle=True, random_state=seed)
        for _, held_out in splits.split(np.unique(group)):
            is_held = np.isin(group, held_out)
            yield np.flatnonzero(~is_held), np.flatnonzero(is_held)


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


def cross_validate(tasks: list[Task], grid: str, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    splits = [
        (n, fold, *rows)
        for n, task in enumerate(tasks)
        for fold, rows in enumerate(task.folds(seed), 1)
    ]
    jobs = (
        delayed(fit_and_predict)(
            tasks[n].rows(train),
            tasks[n].scores[train],
            tasks[n].rows(test),
            tasks[n].layers,
            grid,
            seed,
        )
        for n, _, train, test in splits
    )
    is_slow = GRIDS[grid] and any(task.layers for task in tasks)
    predicted: dict[tuple[int, str, str], np.ndarray] = {}
    searched = []
    with progress_bar("Cross-validating") as progress:
        results = Parallel(-1 if is_slow else 1, return_as="generator")(jobs)
        for done, ((n, fold, _, test), (found, search)) in enumerate(
            zip(splits, results, strict=True)
        ):
            for (regressor, layer), values in found.items():
                predicted.setdefault((n, regressor, layer), np.zeros(len(tasks[n].scores)))[
                    test
                ] = values
            searched += [_named(tasks[n]) | {"fold": fold} | row for row in search]
            progress(done / len(splits))
    rows = [
        _named(tasks[n])
        | {"layer": layer, "regressor": regressor}
        | accuracy(tasks[n].scores, values)
        for (n, regressor, layer), values in predicted.items()
    ]
    columns = [*KEYS, "fold", "layer", *GRIDS["full"][0], "inner_mse", "chosen"]
    return pd.DataFrame(rows).round(5), pd.DataFrame(searched, columns=columns).round(5)


def _named(task: Task) -> dict[str, str]:
    return {key: getattr(task, key) for key in KEYS}
