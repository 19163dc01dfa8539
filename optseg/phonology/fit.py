"""Training of the sound networks with scikit-learn, and their evaluation on held-out data.

Every table here has a pair of sounds in `source` and `target`. Its `value` is the pair's score
for a correspondence network, and how often that change occurs for a change network.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, Protocol

import numpy as np
import pandas as pd

from optseg.core.progress import Progress
from optseg.core.slow_imports import sklearn_neural_network
from optseg.phonology.features import feature_vectors
from optseg.phonology.networks import Network, network_inputs

DEFAULT_L2 = {"correspondence": 0.3, "change": 0.03}
MAX_CHANGES_PER_EPOCH = 30_000  # real ones, each of which is drawn beside one of noise


class TrainingOptions(Protocol):
    """What fitting needs of the training step's spec."""

    width: int
    depth: int
    activation: Any
    l2: Any
    epochs: int
    patience: int  # epochs without a gain before it stops; 0 never stops early


def _train(
    kind: str,
    options: TrainingOptions,
    draw_epoch: Callable[[], tuple[np.ndarray, np.ndarray]],
    validation_loss: Callable[[Network], float] | None,
    rng: np.random.Generator,
    progress: Progress,
    **change_fields: Any,
) -> tuple[Network, list[float]]:
    """Train a network an epoch at a time, and return it with its validation loss at each epoch.

    `draw_epoch` returns one epoch's inputs and the outputs to learn. With patience and a
    `validation_loss`, the network is that of the best epoch, and otherwise that of the last.
    `change_fields` are the `targets` and `shares` of a change network.
    """
    if kind == "change":
        model_class = sklearn_neural_network.MLPClassifier
        fit_options = {"classes": [0, 1]}
    else:
        model_class = sklearn_neural_network.MLPRegressor
        fit_options = {}
    model = model_class(
        hidden_layer_sizes=(options.width,) * options.depth,
        activation=options.activation,
        alpha=options.l2,
        random_state=np.random.RandomState(rng.integers(2**32)),
    )
    n_layers = options.depth + 1
    losses: list[float] = []
    averaged: list[np.ndarray] = []
    for epoch in range(options.epochs):
        model.partial_fit(*draw_epoch(), **fit_options)
        # A running mean of the weights evens out the noise of the last batches.
        latest = [*model.coefs_, *model.intercepts_]
        latest_share = max(0.2, 1 / (1 + epoch / 4))
        averaged = [
            (1 - latest_share) * old + latest_share * new
            for old, new in zip(averaged or latest, latest, strict=True)
        ]
        weights, biases = averaged[:n_layers], averaged[n_layers:]
        network = Network(kind, options.activation, weights, biases, **change_fields)
        if validation_loss is not None:
            losses.append(validation_loss(network))
        if not losses or not options.patience or losses[-1] <= min(losses):
            best_network = network
        elif epoch - np.argmin(losses) >= options.patience:
            break
        progress((epoch + 1) / options.epochs)
    return best_network, losses


def _predicted_scores(network: Network, pairs: pd.DataFrame) -> np.ndarray:
    """Return the network's output for the `source` and `target` of each row."""
    return network.predict(feature_vectors(pairs["source"]), feature_vectors(pairs["target"]))


def fit_correspondence(
    pairs: pd.DataFrame,
    validation_pairs: pd.DataFrame | None,
    options: TrainingOptions,
    rng: np.random.Generator,
    progress: Progress,
) -> tuple[Network, list[float]]:
    """Train a network to predict the score in `value` of the sounds in `source` and `target`.

    Return it with its root mean squared error on `validation_pairs` after each epoch. That list
    is empty if there are no such pairs.
    """
    inputs = network_inputs(
        "correspondence", feature_vectors(pairs["source"]), feature_vectors(pairs["target"])
    )
    scores = pairs["value"].to_numpy(np.float32)
    mean, sd = scores.mean(), scores.std()
    # A small table is gone through several times, or an epoch would be a single step.
    rows = np.tile(np.arange(len(pairs)), max(1, 4000 // len(pairs)))
    epoch_data = inputs[rows], (scores[rows] - mean) / sd

    def validation_error(network: Network) -> float:
        """Return the root mean squared error, in the scores' unit, of a network of z scores."""
        assert validation_pairs is not None
        predicted = mean + sd * _predicted_scores(network, validation_pairs)
        return float(np.sqrt(np.mean((predicted - validation_pairs["value"]) ** 2)))

    loss = None if validation_pairs is None else validation_error
    network, losses = _train("correspondence", options, lambda: epoch_data, loss, rng, progress)
    # The network has learned z scores. Its last layer is rescaled to give the scores themselves.
    network.weights[-1] = network.weights[-1] * sd
    network.biases[-1] = network.biases[-1] * sd + mean
    return network, losses


def _change_weights(changes: pd.DataFrame) -> np.ndarray:
    """Return a weight for each row of sound changes. The weights sum to 1.

    A source weighs as the square root of its total count, or a few sources would outweigh the rest.
    """
    source_totals = changes.groupby("source")["value"].transform("sum")
    weights = changes["value"] / np.sqrt(source_totals)
    return (weights / weights.sum()).to_numpy()


def fit_change(
    changes: pd.DataFrame,
    validation_changes: pd.DataFrame | None,
    options: TrainingOptions,
    rng: np.random.Generator,
    progress: Progress,
    targets: list[str],
) -> tuple[Network, list[float]]:
    """Train a network to predict into which of the sounds `targets` a sound changes.

    Return it with its bits per change on `validation_changes` after each epoch, if there are any.

    It learns to tell real changes from ones whose target is drawn by its frequency alone. Its log
    odds then say how much more than usual a source leads to a target (noise-contrastive
    estimation).
    """
    weights = _change_weights(changes)
    target_codes = pd.Index(targets).get_indexer(changes["target"])
    target_shares = 0.99 * np.bincount(target_codes, weights, len(targets)) + 0.01 / len(targets)
    source_vectors = feature_vectors(changes["source"])
    target_vectors = feature_vectors(targets)
    n_draws = int(np.clip(5 * len(changes), 2000, MAX_CHANGES_PER_EPOCH))

    def draw_epoch() -> tuple[np.ndarray, np.ndarray]:
        """Return inputs and labels: 1 for real changes, and 0 for the same with random targets."""
        real_rows = rng.choice(len(changes), n_draws, p=weights)
        noise_codes = rng.choice(len(targets), n_draws, p=target_shares)
        inputs = network_inputs(
            "change",
            source_vectors[np.r_[real_rows, real_rows]],
            target_vectors[np.r_[target_codes[real_rows], noise_codes]],
        )
        return inputs, np.repeat([1, 0], n_draws)

    loss = None
    if validation_changes is not None:
        loss = partial(_bits_per_change, changes=validation_changes)
    return _train(
        "change", options, draw_epoch, loss, rng, progress, targets=targets, shares=target_shares
    )


def _predicted_probabilities(network: Network, changes: pd.DataFrame) -> np.ndarray:
    """Return the network's probability that each row's source, if it changes, gives its target."""
    rows, sources = pd.factorize(changes["source"])
    columns = pd.Index(network.targets).get_indexer(changes["target"])
    return network.change_probabilities(list(sources))[rows, columns]


def _bits_per_change(network: Network, changes: pd.DataFrame) -> float:
    """Return the weighted mean surprisal of the changes under the network, in bits."""
    return float(-_change_weights(changes) @ np.log2(_predicted_probabilities(network, changes)))


def _baseline_bits_per_change(network: Network, changes: pd.DataFrame) -> float:
    """Return the weighted mean surprisal of the changes by their targets' frequencies alone."""
    shares = pd.Series(network.shares, network.targets)
    # A sound cannot change into itself, so its own share is left out.
    source_shares = shares.reindex(changes["source"]).fillna(0).to_numpy()
    probabilities = shares[changes["target"]].to_numpy() / (1 - source_shares)
    return float(-_change_weights(changes) @ np.log2(probabilities))


def evaluate_network(
    network: Network, pairs: pd.DataFrame
) -> tuple[pd.DataFrame, dict[str, float]]:
    """Return held-out pairs with their `observed` and `predicted` values, and the measures of fit.

    For correspondence, the measures are the root mean squared `error`, the SD as its `baseline`,
    and the correlation `r`. For change, they are the bits per change of the network (`error`),
    and of the targets' frequencies alone (`baseline`).
    """
    table = pairs[["source", "target"]].assign(observed=pairs["value"])
    if network.kind == "correspondence":
        table["predicted"] = _predicted_scores(network, pairs)
        return table, {
            "error": np.sqrt(np.mean((table["predicted"] - table["observed"]) ** 2)),
            "baseline": table["observed"].std(ddof=0),
            "r": table["predicted"].corr(table["observed"]),
        }
    table["observed"] /= pairs.groupby("source")["value"].transform("sum")
    table["predicted"] = _predicted_probabilities(network, pairs)
    return table, {
        "error": _bits_per_change(network, pairs),
        "baseline": _baseline_bits_per_change(network, pairs),
    }
