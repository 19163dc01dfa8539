"""Nested cross-validation of every regressor, on folds that keep families whole."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from joblib import delayed

from optseg.analysis.associations.fitting.inference import (
    PermutationTest,
    column_cosines,
    correlation_with_interval,
    permute_scores,
    standardise_rows,
)
from optseg.analysis.associations.fitting.network import GRIDS, fit_network
from optseg.analysis.associations.fitting.ridge import Ridge
from optseg.analysis.associations.items.sample import Sample
from optseg.analysis.associations.predictors.models import Model
from optseg.analysis.associations.tables import BEST_LAYER, KEY_COLUMNS
from optseg.analysis.parallel import run_in_parallel
from optseg.core.progress import Progress, partial_progress


@dataclass(frozen=True)
class PredictionTask:
    """A sample whose scores are to be predicted from one model's features."""

    sample: Sample
    model: Model

    def key_cells(self, attribute_index: int) -> dict[str, Any]:
        """Return the cells `attribute`, `item_type` and `model` of one attribute's rows."""
        values = self.sample.attributes[attribute_index], self.sample.item_type, self.model.name
        return dict(zip(KEY_COLUMNS, values, strict=True))

    @property
    def count_cells(self) -> dict[str, int]:
        """Return the cells `n` and `families`, which give the size of the sample."""
        return {"n": self.sample.n_items, "families": self.sample.n_families}

    @property
    def main_layer(self) -> str:
        """Return the layer that stands for the whole model: its only one, or else "best"."""
        return BEST_LAYER if len(self.model.layers) > 1 else next(iter(self.model.layers))


@dataclass
class CrossValidation:
    """The rows that cross-validation gives for regression.csv, held_out.csv and grid.csv."""

    tests: list[PermutationTest] = field(default_factory=list)
    held_out: list[pd.DataFrame] = field(default_factory=list)
    grid_rows: list[dict[str, Any]] = field(default_factory=list)


@dataclass(frozen=True)
class _Split:
    """One fold's division of a sample into training items and held-out items."""

    is_held_out: np.ndarray
    train: Sample
    test: Sample

    def held_out_residuals(self, values: np.ndarray) -> np.ndarray:
        """Return the held-out items' values, less what the training items' controls predict.

        The last but one axis of `values` has all the sample's items.
        """
        training_values = values[..., ~self.is_held_out, :]
        baseline = self.train.predict_from_controls(training_values, self.test.controls)
        return values[..., self.is_held_out, :] - baseline


@dataclass(frozen=True)
class _RidgeValidation:
    """The outcome of cross-validating ridge regression on every layer of a model."""

    predictions: dict[str, np.ndarray]  # by layer, with the main layer: 2 x items x attributes
    statistics: np.ndarray  # the held-out r, as layers x attributes x permutations
    best_layers: np.ndarray  # the position of the layer that did best, as folds x attributes


def cross_validate(
    task: PredictionTask, grid: str, seed: int, progress: Progress
) -> CrossValidation:
    """Predict every item from the other folds' items, and test how well that went.

    Ridge regression is tried on every layer. For embeddings, so are the networks of `grid`.
    """
    sample = task.sample
    validation = CrossValidation()
    folds = sample.assign_folds(seed)
    splits = [
        _Split(folds == fold, sample.subset(folds != fold), sample.subset(folds == fold))
        for fold in range(folds.max() + 1)
    ]
    has_network = bool(GRIDS[grid]) and task.model.vectors is not None
    ridge_share = 0.2 if has_network else 1.0  # of the progress bar
    ridges = _validate_ridges(task, splits, seed, partial_progress(progress, 0, ridge_share))
    predictions = {("ridge", layer): values for layer, values in ridges.predictions.items()}
    if has_network:
        predictions["network", task.main_layer], validation.grid_rows = _validate_networks(
            task, splits, ridges.best_layers, grid, seed, partial_progress(progress, ridge_share, 1)
        )

    all_targets = _deviations_from_baseline(sample.scores, splits)
    for (regressor, layer), (predicted, scaled) in predictions.items():
        statistics = ridges.statistics
        if layer != BEST_LAYER:
            statistics = statistics[[list(task.model.layers).index(layer)]]
        for index, targets in enumerate(all_targets.T):
            row = task.key_cells(index) | {"layer": layer, "regressor": regressor}
            validation.tests.append(
                _test_predictions(
                    task, row, targets, predicted[:, index], scaled[:, index], statistics[:, index]
                )
            )
            if layer == task.main_layer:
                baseline = sample.scores[:, index] - targets
                columns = {
                    "fold": folds + 1,
                    "score": sample.scores[:, index],
                    "baseline": baseline,
                    "predicted": baseline + predicted[:, index],
                    "scaled": scaled[:, index],
                }
                validation.held_out.append(pd.DataFrame(row | columns, sample.item_rows))
    return validation


def _test_predictions(
    task: PredictionTask,
    row: dict[str, Any],
    targets: np.ndarray,
    predicted: np.ndarray,
    scaled: np.ndarray,
    ridge_statistics: np.ndarray,
) -> PermutationTest:
    """Complete a row of regression.csv with the r, r2 and mse of one attribute's predictions.

    `ridge_statistics` is layers x permutations, for the layers that the predictions could choose
    from. Their maximum is what gets tested.
    """
    statistics = ridge_statistics
    figures = correlation_with_interval(targets, scaled, task.sample, statistics[:, 1:])
    if row["regressor"] == "network":
        # Networks are too slow to permute. One passes only if its r would pass as ridge's.
        observed = np.minimum(statistics[:, 0], figures["r"])
        statistics = np.column_stack([observed, statistics[:, 1:]])
    mse = np.mean((targets - predicted) ** 2)
    figures |= {"r2": 1 - mse / np.mean(targets**2), "mse": mse}
    strongest = standardise_rows(statistics).max(axis=0)
    return PermutationTest(row | figures | task.count_cells, strongest)


def _deviations_from_baseline(scores: np.ndarray, splits: list[_Split]) -> np.ndarray:
    """Return each score less its fold's baseline: the training mean, or the controls' prediction.

    The mean of all items would not do. Each training mean leans away from its held-out items,
    which makes r and r2 negative on noise.
    """
    deviations = np.empty_like(scores)
    for split in splits:
        deviations[..., split.is_held_out, :] = split.held_out_residuals(scores)
    return deviations


def _stack_with_scaled(
    predicted: np.ndarray, inner_rms: np.ndarray | float, shrinkage: float = 1.0
) -> np.ndarray:
    """Stack a fold's predictions on a new first axis: shrunk, and in units of `inner_rms`.

    r is computed from the second. A fold predicts boldly when the items that contradict its
    pattern are the held-out ones. So on noise, bold folds are wrong, and r is negative unless all
    folds have one scale.
    """
    return np.array([shrinkage * predicted, predicted / (inner_rms + 1e-30)])


def _validate_ridges(
    task: PredictionTask, splits: list[_Split], seed: int, progress: Progress
) -> _RidgeValidation:
    """Cross-validate ridge regression on each layer, for the real and all permuted scores."""
    sample = task.sample
    layers = list(task.model.layers)
    permuted = permute_scores(sample, seed)
    permuted_targets = _deviations_from_baseline(permuted, splits)
    permuted_predictions = np.empty_like(permuted)  # filled anew for each layer
    predictions = np.empty((len(layers), 2, *sample.scores.shape))
    inner_mse = np.empty((len(layers), len(splits), len(sample.attributes)))
    statistics = []
    for position, layer in enumerate(layers):
        features = task.model.feature_matrix(layer, sample)
        for fold, split in enumerate(splits):
            is_held_out = split.is_held_out
            ridge = Ridge(features[~is_held_out], split.train)
            fit = ridge.fit()
            new_features = split.held_out_residuals(features)
            predicted = new_features @ fit.weights
            predictions[position][:, is_held_out] = _stack_with_scaled(predicted, fit.inner_rms)
            inner_mse[position, fold] = fit.inner_mse
            for scores, output in zip(permuted, permuted_predictions, strict=True):
                output[is_held_out] = ridge.predict_at_test_penalty(
                    new_features, scores[~is_held_out]
                )
            progress((position + (fold + 1) / len(splits)) / len(layers))
        statistics.append(list(map(column_cosines, permuted_targets, permuted_predictions)))

    best_layers = inner_mse.argmin(axis=0)
    best_predictions = np.empty_like(predictions[0])
    for (fold, attribute), position in np.ndenumerate(best_layers):
        rows = splits[fold].is_held_out
        best_predictions[:, rows, attribute] = predictions[position][:, rows, attribute]
    by_layer = dict(zip(layers, predictions, strict=True)) | {task.main_layer: best_predictions}
    return _RidgeValidation(by_layer, np.array(statistics), best_layers)


def _validate_networks(
    task: PredictionTask,
    splits: list[_Split],
    best_layers: np.ndarray,
    grid: str,
    seed: int,
    progress: Progress,
) -> tuple[np.ndarray, list[dict[str, Any]]]:
    """Cross-validate networks, and return their predictions and the rows of grid.csv.

    The predictions are 2 x items x attributes. A network on every layer would take hours, so each
    fold and attribute uses the layer that suits ridge best.
    """
    layers = list(task.model.layers)
    jobs = [
        (fold, attribute, layers[position])
        for (fold, attribute), position in np.ndenumerate(best_layers)
    ]
    calls = (
        delayed(_predict_fold_by_network)(
            task.model.feature_matrix(layer, task.sample), splits[fold], attribute, grid, seed
        )
        for fold, attribute, layer in jobs
    )
    predictions = np.empty((2, *task.sample.scores.shape))
    grid_rows = []
    outcomes = run_in_parallel(calls, len(jobs), progress)
    for (fold, attribute, layer), (predicted, rows) in zip(jobs, outcomes, strict=True):
        predictions[:, splits[fold].is_held_out, attribute] = predicted
        keys = task.key_cells(attribute) | {"fold": fold + 1, "layer": int(layer)}
        grid_rows += [keys | row for row in rows]
    return predictions, grid_rows


def _predict_fold_by_network(
    features: np.ndarray, split: _Split, attribute_index: int, grid: str, seed: int
) -> tuple[np.ndarray, list[dict[str, Any]]]:
    """Train a network on one fold, and return its held-out predictions and the settings tried."""
    training_features = split.train.residualise(features[~split.is_held_out])
    network = fit_network(training_features, split.train, attribute_index, grid, seed)
    predicted = network.predict(split.held_out_residuals(features))
    return _stack_with_scaled(predicted, network.inner_rms, network.shrinkage), network.grid_rows
