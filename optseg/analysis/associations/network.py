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

from optseg.analysis.associations.sample import Sample

_CHOICES = {
    "hidden_layers": (1, 2),
    "units": (16, 64),
    "learning_rate": (0.003, 0.02),
    "regularisation": (1.0, 30.0),
    "activation": ("relu", "tanh"),
}
_ALL = list(product((0, 1), repeat=5))
# A quarter of the combinations, in which every two settings still meet in all four ways.
_QUARTER = [bits for bits in _ALL if bits[3] == bits[0] ^ bits[1] and bits[4] == bits[0] ^ bits[2]]
GRIDS = {
    name: [{k: v[bit] for (k, v), bit in zip(_CHOICES.items(), bits, strict=True)} for bits in rows]
    for name, rows in {"default": _QUARTER, "full": _ALL, "none": []}.items()
}
INNER_FOLDS, EPOCHS = 3, 100


@dataclass(frozen=True)
class Network:
    predict: Callable[[np.ndarray], np.ndarray]
    trust: float  # the share of a prediction that is to be believed
    spread: float  # the root mean square of the inner held-out predictions
    searched: list[dict[str, Any]]


def _network(settings: dict[str, Any], seed: int) -> Any:
    # A fixed number of epochs with a penalty, in place of early stopping and dropout.
    network = MLPRegressor(
        hidden_layer_sizes=(settings["units"],) * settings["hidden_layers"],
        activation=settings["activation"],
        alpha=settings["regularisation"],
        learning_rate_init=settings["learning_rate"],
        max_iter=EPOCHS,
        n_iter_no_change=EPOCHS,
        random_state=seed,
    )
    scaled = make_pipeline(StandardScaler(), network)
    return TransformedTargetRegressor(scaled, transformer=StandardScaler(), check_inverse=False)


def fit_network(
    features: np.ndarray, sample: Sample, attribute: int, grid: str, seed: int
) -> Network:
    """Of what the controls leave of the scores. A network on few items is overconfident, so its
    predictions are to be drawn toward the mean by as much as the inner folds call for."""
    folds = PredefinedSplit(sample.folds(seed, INNER_FOLDS))
    scores = sample.beyond_controls(sample.scores)[:, attribute].astype(np.float32)
    errors, trust, spread = [], [], []
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        for settings in GRIDS[grid]:
            guess = cross_val_predict(_network(settings, seed), features, scores, cv=folds)
            trust.append(float(np.clip(guess @ scores / (guess @ guess + 1e-12), 0, 1)))
            errors.append(float(np.mean((scores - trust[-1] * guess) ** 2)))
            spread.append(float(np.sqrt(np.mean(guess**2))))
        best = int(np.nanargmin(errors))
        model = _network(GRIDS[grid][best], seed).fit(features, scores)
    searched = [
        s | {"inner_mse": errors[n], "chosen": n == best} for n, s in enumerate(GRIDS[grid])
    ]
    return Network(model.predict, trust[best], spread[best], searched)
