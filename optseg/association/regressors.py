"""Predict scores from spelling or embeddings. Each `fit` sees training items only, and makes every
choice (scaling, penalty, layer, network) from them."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import product
from typing import Any

import numpy as np
from sklearn.compose import TransformedTargetRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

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


@dataclass
class Fitted:
    predict: Callable[[Any], np.ndarray]
    inner_mse: float
    searched: list[dict[str, Any]] = field(default_factory=list)


def _ridge(steps: list[Any], inputs: Any, scores: np.ndarray) -> Fitted:
    """The penalty is chosen by leaving out one training item at a time."""
    model = make_pipeline(*steps, RidgeCV(np.geomspace(1e-2, 1e6, 17))).fit(inputs, scores)
    return Fitted(model.predict, -model[-1].best_score_)


def fit_ngrams(words: np.ndarray, scores: np.ndarray) -> Fitted:
    counts = TfidfVectorizer(analyzer="char_wb", ngram_range=(1, 3), max_features=2000)
    return _ridge([counts, FunctionTransformer(lambda table: table.toarray())], words, scores)


def fit_ridge(vectors: np.ndarray, scores: np.ndarray) -> Fitted:
    return _ridge([StandardScaler()], vectors.astype(float), scores)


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


def fit_network(vectors: np.ndarray, scores: np.ndarray, grid: str, seed: int) -> Fitted:
    """A network on few items is overconfident, so its predictions are drawn toward the mean by as
    much as the inner folds call for."""
    folds, mean = KFold(INNER_FOLDS, shuffle=True, random_state=seed), scores.mean()
    centred, errors, trust = (scores - mean).astype(np.float32), [], []
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        for settings in GRIDS[grid]:
            guess = cross_val_predict(_network(settings, seed), vectors, centred, cv=folds)
            trust.append(float(np.clip(guess @ centred / (guess @ guess + 1e-12), 0, 1)))
            errors.append(float(np.mean((centred - trust[-1] * guess) ** 2)))
        best = int(np.nanargmin(errors))
        model = _network(GRIDS[grid][best], seed).fit(vectors, centred)
    searched = [
        s | {"inner_mse": errors[n], "chosen": n == best} for n, s in enumerate(GRIDS[grid])
    ]
    return Fitted(lambda new: mean + trust[best] * model.predict(new), errors[best], searched)
