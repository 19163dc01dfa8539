"""Fit the networks with scikit-learn, an epoch at a time, and judge them on held-out data."""

from collections.abc import Callable
from typing import Any, Protocol

import numpy as np
import pandas as pd

from optseg.core.progress import Progress
from optseg.phonology.features import vectors
from optseg.phonology.networks import Network, encode

USUAL_L2 = {"correspondence": 0.3, "change": 0.03}
MOST_DRAWS = 30_000  # of real changes in an epoch, each beside one of noise


class Options(Protocol):
    """What fitting needs of the training step's spec."""

    width: int
    depth: int
    activation: Any
    l2: Any
    epochs: int
    patience: int  # epochs without a gain before it stops; 0 never stops early


def _train(
    kind: str,
    options: Options,
    draw: Callable[[], tuple[np.ndarray, np.ndarray]],
    loss: Callable[[Network], float] | None,
    rng: np.random.Generator,
    progress: Progress,
    **outcomes: Any,
) -> tuple[Network, list[float]]:
    """The network, and its `loss` after each epoch. With patience, it is the best one's."""
    from sklearn.neural_network import MLPClassifier, MLPRegressor

    model = (MLPClassifier if kind == "change" else MLPRegressor)(
        hidden_layer_sizes=(options.width,) * options.depth,
        activation=options.activation,
        alpha=options.l2,
        random_state=np.random.RandomState(rng.integers(2**32)),
    )
    history: list[float] = []
    mean: list[np.ndarray] = []
    for epoch in range(options.epochs):
        model.partial_fit(*draw(), **({"classes": [0, 1]} if kind == "change" else {}))
        # A running mean of the weights evens out the noise of the last batches.
        now = [*model.coefs_, *model.intercepts_]
        share = max(0.2, 1 / (1 + epoch / 4))
        mean = [(1 - share) * old + share * new for old, new in zip(mean or now, now, strict=True)]
        layers = options.depth + 1
        network = Network(kind, options.activation, mean[:layers], mean[layers:], **outcomes)
        history += [] if loss is None else [loss(network)]
        if not (history and options.patience) or history[-1] <= min(history):
            best = network
        elif epoch - np.argmin(history) >= options.patience:
            break
        progress((epoch + 1) / options.epochs)
    return best, history


def predicted(network: Network, pairs: pd.DataFrame) -> np.ndarray:
    return network.of_vectors(vectors(pairs["source"]), vectors(pairs["target"]))


def fit_correspondence(
    pairs: pd.DataFrame,
    checking: pd.DataFrame | None,
    options: Options,
    rng: np.random.Generator,
    progress: Progress,
) -> tuple[Network, list[float]]:
    """`pairs` has `source`, `target` and `value`, the score to predict."""
    inputs = encode("correspondence", vectors(pairs["source"]), vectors(pairs["target"]))
    scores = pairs["value"].to_numpy(np.float32)
    centre, scale = scores.mean(), scores.std()
    # A small table is gone through several times, or an epoch would be a single step.
    rows = np.tile(np.arange(len(pairs)), max(1, 4000 // len(pairs)))
    data = inputs[rows], (scores[rows] - centre) / scale

    def error(network: Network) -> float:
        assert checking is not None
        off = centre + scale * predicted(network, checking) - checking["value"]
        return float(np.sqrt(np.mean(off**2)))

    loss = None if checking is None else error
    network, history = _train("correspondence", options, lambda: data, loss, rng, progress)
    network.weights[-1] = network.weights[-1] * scale
    network.biases[-1] = network.biases[-1] * scale + centre
    return network, history


def weighted(changes: pd.DataFrame) -> np.ndarray:
    """Each row's share, where a source counts as the root of its total: else a few would be all."""
    shares = changes["value"] / np.sqrt(changes.groupby("source")["value"].transform("sum"))
    return (shares / shares.sum()).to_numpy()


def fit_change(
    changes: pd.DataFrame,
    checking: pd.DataFrame | None,
    options: Options,
    rng: np.random.Generator,
    progress: Progress,
    targets: list[str],
) -> tuple[Network, list[float]]:
    """Tell real changes from ones whose target is drawn by its frequency alone. The log odds then
    say how much more than usual a source leads to a target (noise-contrastive estimation)."""
    weights, target = weighted(changes), pd.Index(targets).get_indexer(changes["target"])
    shares = 0.99 * np.bincount(target, weights, len(targets)) + 0.01 / len(targets)
    sources, outcomes = vectors(changes["source"]), vectors(targets)
    size = int(np.clip(5 * len(changes), 2000, MOST_DRAWS))

    def draw() -> tuple[np.ndarray, np.ndarray]:
        real, noise = (
            rng.choice(len(changes), size, p=weights),
            rng.choice(len(targets), size, p=shares),
        )
        ends = outcomes[np.r_[target[real], noise]]
        return encode("change", sources[np.r_[real, real]], ends), np.repeat([1, 0], size)

    loss = None if checking is None else lambda network: surprise(network, checking)[0]
    return _train("change", options, draw, loss, rng, progress, targets=targets, shares=shares)


def _chances(network: Network, changes: pd.DataFrame) -> np.ndarray:
    row, sources = pd.factorize(changes["source"])
    return network.outcomes(list(sources))[
        row, pd.Index(network.targets).get_indexer(changes["target"])
    ]


def surprise(network: Network, changes: pd.DataFrame) -> tuple[float, float]:
    """Bits per change: the network's, and those of the targets' frequencies alone."""
    usual = pd.Series(network.shares, network.targets)
    baseline = usual[changes["target"]].to_numpy() / (
        1 - usual.reindex(changes["source"]).fillna(0).to_numpy()
    )
    ours = _chances(network, changes)
    return float(-weighted(changes) @ np.log2(ours)), float(-weighted(changes) @ np.log2(baseline))


def judged(network: Network, pairs: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, float]]:
    """Held-out pairs, observed and predicted; and the network's `error` beside a `baseline`."""
    table = pairs[["source", "target"]].assign(observed=pairs["value"])
    if network.kind == "correspondence":
        table["predicted"] = predicted(network, pairs)
        error = np.sqrt(np.mean((table["predicted"] - table["observed"]) ** 2))
        r = table["predicted"].corr(table["observed"])
        return table, {"error": error, "baseline": table["observed"].std(ddof=0), "r": r}
    table["observed"] /= pairs.groupby("source")["value"].transform("sum")
    table["predicted"] = _chances(network, pairs)
    return table, dict(zip(("error", "baseline"), surprise(network, pairs), strict=True))
