"""A small neural network, whose settings are chosen from its training items alone."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
from sklearn.compose import TransformedTargetRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from optseg.analysis.associations.items.sample import Sample

N_INNER_FOLDS = 3
N_EPOCHS = 100
SETTING_CHOICES = {
    "hidden_layers": (1, 2),
    "units": (16, 64),
    "learning_rate": (0.003, 0.02),
    "regularisation": (1.0, 30.0),
    "activation": ("relu", "tanh"),
}


def _settings_of(bits: tuple[int, ...]) -> dict[str, Any]:
    """Return a network's settings. Each bit picks the first or second of a setting's choices."""
    pairs = zip(SETTING_CHOICES.items(), bits, strict=True)
    return {name: choices[bit] for (name, choices), bit in pairs}


_ALL_BITS = list(product((0, 1), repeat=len(SETTING_CHOICES)))
# A quarter of the combinations, in which every two settings still meet in all four ways.
_QUARTER_OF_BITS = [
    bits for bits in _ALL_BITS if bits[3] == bits[0] ^ bits[1] and bits[4] == bits[0] ^ bits[2]
]
GRIDS: dict[str, list[dict[str, Any]]] = {
    "default": [_settings_of(bits) for bits in _QUARTER_OF_BITS],
    "full": [_settings_of(bits) for bits in _ALL_BITS],
    "none": [],
}


@dataclass(frozen=True)
class NetworkFit:
    """The network that did best in the inner folds, trained on the whole sample."""

    predict: Callable[[np.ndarray], np.ndarray]
    shrinkage: float  # from 0 to 1: what its predictions are to be multiplied by
    inner_rms: float  # the root mean square of the inner held-out predictions
    grid_rows: list[dict[str, Any]]  # for grid.csv: the settings that were tried, and their errors


def _build_network(settings: dict[str, Any], seed: int) -> Any:
    """Return an untrained scikit-learn network that standardises its features and its target."""
    # It has a fixed number of epochs and a penalty, in place of early stopping and dropout.
    network = MLPRegressor(
        hidden_layer_sizes=(settings["units"],) * settings["hidden_layers"],
        activation=settings["activation"],
        alpha=settings["regularisation"],
        learning_rate_init=settings["learning_rate"],
        max_iter=N_EPOCHS,
        n_iter_no_change=N_EPOCHS,
        random_state=seed,
    )
    pipeline = make_pipeline(StandardScaler(), network)
    return TransformedTargetRegressor(pipeline, transformer=StandardScaler(), check_inverse=False)


def fit_network(
    features: np.ndarray, sample: Sample, attribute_index: int, grid: str, seed: int
) -> NetworkFit:
    """Choose the best network of a grid by cross-validation, and train it on one attribute.

    It learns what the controls leave of the scores. A network on few items is overconfident, so
    its predictions are to be drawn toward the mean by as much as the inner folds call for.
    """
    folds = PredefinedSplit(sample.assign_folds(seed, N_INNER_FOLDS))
    scores = sample.residualise(sample.scores)[:, attribute_index].astype(np.float32)
    errors = []
    shrinkages = []
    root_mean_squares = []
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        for settings in GRIDS[grid]:
            network = _build_network(settings, seed)
            predicted = cross_val_predict(network, features, scores, cv=folds)
            slope = predicted @ scores / (predicted @ predicted + 1e-12)
            shrinkage = float(np.clip(slope, 0, 1))
            shrinkages.append(shrinkage)
            errors.append(float(np.mean((scores - shrinkage * predicted) ** 2)))
            root_mean_squares.append(float(np.sqrt(np.mean(predicted**2))))
        best = int(np.nanargmin(errors))
        network = _build_network(GRIDS[grid][best], seed).fit(features, scores)
    grid_rows = [
        settings | {"inner_mse": errors[position], "chosen": position == best}
        for position, settings in enumerate(GRIDS[grid])
    ]
    return NetworkFit(network.predict, shrinkages[best], root_mean_squares[best], grid_rows)
