"""Nested cross-validation of every regressor, on folds that keep families whole."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from joblib import delayed

from optseg.analysis.associations.inference import (
    Tested,
    cosines,
    permuted_scores,
    standardised,
    with_interval,
)
from optseg.analysis.associations.models import Model
from optseg.analysis.associations.network import GRIDS, fit_network
from optseg.analysis.associations.ridge import Ridge
from optseg.analysis.associations.sample import Sample
from optseg.analysis.parallel import results_of
from optseg.core.progress import Progress, part

BEST_LAYER = "best"  # chosen within each fold, from its training items
KEYS = ["attribute", "item_type", "model"]
Regressor = tuple[str, str]  # ridge or network, and the layer


@dataclass(frozen=True)
class Task:
    sample: Sample
    model: Model

    def named(self, attribute: int) -> dict[str, Any]:
        names = self.sample.attributes[attribute], self.sample.item_type, self.model.name
        return dict(zip(KEYS, names, strict=True))

    @property
    def counts(self) -> dict[str, int]:
        return {"n": len(self.sample.places), "families": self.sample.n_families}

    @property
    def main_layer(self) -> str:
        return BEST_LAYER if len(self.model.layers) > 1 else next(iter(self.model.layers))


@dataclass
class Validated:
    tests: list[Tested] = field(default_factory=list)
    held_out: list[pd.DataFrame] = field(default_factory=list)
    searched: list[dict[str, Any]] = field(default_factory=list)


@dataclass(frozen=True)
class _Split:
    is_held: np.ndarray
    train: Sample
    test: Sample

    def held_out(self, values: np.ndarray) -> np.ndarray:
        """The held-out items' values, less what the training items lead one to expect."""
        baseline = self.train.baseline(values[..., ~self.is_held, :], self.test.controls)
        return values[..., self.is_held, :] - baseline


def cross_validate(task: Task, grid: str, seed: int, progress: Progress) -> Validated:
    sample, found = task.sample, Validated()
    folds = sample.folds(seed)
    splits = [
        _Split(folds == fold, sample.part(folds != fold), sample.part(folds == fold))
        for fold in range(folds.max() + 1)
    ]
    has_network = bool(GRIDS[grid]) and task.model.vectors is not None
    share = 0.2 if has_network else 1.0
    guesses, statistics, best = _ridges(task, splits, seed, part(progress, 0, share))
    if has_network:
        guesses["network", task.main_layer], found.searched = _networks(
            task, splits, best, grid, seed, part(progress, share, 1)
        )
    targets = _targets(sample.scores, splits)
    for (regressor, layer), (predicted, scaled) in guesses.items():
        for at, target in enumerate(targets.T):
            own = (
                statistics[:, at] if layer == BEST_LAYER else statistics[[_place(task, layer)], at]
            )
            row = task.named(at) | {"layer": layer, "regressor": regressor}
            fit = with_interval(target, scaled[:, at], sample, own[:, 1:])
            if regressor == "network":
                # Networks are too slow to permute. One passes only if its r would pass as ridge's.
                own = np.column_stack([np.minimum(own[:, 0], fit["r"]), own[:, 1:]])
            mse = np.mean((target - predicted[:, at]) ** 2)
            fit |= {"r2": 1 - mse / np.mean(target**2), "mse": mse}
            found.tests.append(Tested(row | fit | task.counts, standardised(own).max(axis=0)))
            if layer == task.main_layer:
                baseline = sample.scores[:, at] - target
                columns = {"fold": folds + 1, "score": sample.scores[:, at], "baseline": baseline}
                columns["predicted"] = baseline + predicted[:, at]
                columns["scaled"] = scaled[:, at]
                found.held_out.append(pd.DataFrame(row | columns, sample.places))
    return found


def _place(task: Task, layer: str) -> int:
    return list(task.model.layers).index(layer)


def _targets(scores: np.ndarray, splits: list[_Split]) -> np.ndarray:
    """Each score less its baseline: the training items' mean, or their controls' prediction.

    The mean of all items would not do. Each training mean leans away from its held-out items,
    which makes r and r2 negative on noise.
    """
    targets = np.empty_like(scores)
    for split in splits:
        targets[..., split.is_held, :] = split.held_out(scores)
    return targets


def _guess(predicted: np.ndarray, spread: np.ndarray | float, trust: float = 1.0) -> np.ndarray:
    """The predictions, and the same in units of their fold's spread, which r is computed from.

    A fold predicts boldly when the items that contradict its pattern are the held-out ones. So on
    noise, bold folds are wrong, and r is negative unless all folds have one scale.
    """
    return np.array([trust * predicted, predicted / (spread + 1e-30)])


def _ridges(
    task: Task, splits: list[_Split], seed: int, progress: Progress
) -> tuple[dict[Regressor, np.ndarray], np.ndarray, np.ndarray]:
    """Each regressor's guesses; the test statistics, as layers x attributes x permutations; and
    the best layer, as folds x attributes."""
    sample, layers = task.sample, task.model.layers
    permuted = permuted_scores(sample, seed)
    targets = _targets(permuted, splits)
    guesses = np.empty((len(layers), 2, *sample.scores.shape))
    inner_mse = np.empty((len(layers), len(splits), len(sample.attributes)))
    statistics, tested = [], np.empty_like(permuted)
    for at, layer in enumerate(layers):
        features = task.model.features(layer, sample)[0]
        for fold, split in enumerate(splits):
            ridge = Ridge(features[~split.is_held], split.train)
            fitted, new = ridge.fit(), split.held_out(features)
            guesses[at][:, split.is_held] = _guess(new @ fitted.weights, fitted.spread)
            inner_mse[at, fold] = fitted.inner_mse
            for scores, predicted in zip(permuted, tested, strict=True):
                predicted[split.is_held] = ridge.at_test_penalty(new, scores[~split.is_held])
            progress((at + (fold + 1) / len(splits)) / len(layers))
        statistics.append(list(map(cosines, targets, tested)))
    found = {("ridge", layer): own for layer, own in zip(layers, guesses, strict=True)}
    best, chosen = inner_mse.argmin(axis=0), np.empty_like(guesses[0])
    for (fold, attribute), at in np.ndenumerate(best):
        rows = splits[fold].is_held
        chosen[:, rows, attribute] = guesses[at][:, rows, attribute]
    return found | {("ridge", task.main_layer): chosen}, np.array(statistics), best


def _networks(
    task: Task, splits: list[_Split], best: np.ndarray, grid: str, seed: int, progress: Progress
) -> tuple[np.ndarray, list[dict[str, Any]]]:
    """A network on every layer would take hours, so it gets the one that suits ridge best."""
    layers, jobs = list(task.model.layers), list(np.ndenumerate(best))
    fits = (
        delayed(_network_fold)(
            task.model.features(layers[at], task.sample)[0], splits[fold], attribute, grid, seed
        )
        for (fold, attribute), at in jobs
    )
    guesses, searched = np.empty((2, *task.sample.scores.shape)), []
    for done, (guess, search) in enumerate(results_of(fits, len(jobs), progress)):
        (fold, attribute), at = jobs[done]
        guesses[:, splits[fold].is_held, attribute] = guess
        where = task.named(attribute) | {"fold": fold + 1, "layer": int(layers[at])}
        searched += [where | row for row in search]
    return guesses, searched


def _network_fold(
    features: np.ndarray, split: _Split, attribute: int, grid: str, seed: int
) -> tuple[np.ndarray, list[dict[str, Any]]]:
    known, new = split.train.beyond_controls(features[~split.is_held]), split.held_out(features)
    network = fit_network(known, split.train, attribute, grid, seed)
    return _guess(network.predict(new), network.spread, network.trust), network.searched
