"""Two small neural networks on the features of sounds, and their files. After Rubehn's FPSC.

A "correspondence" network scores how well two sounds match in related words. A "change" network
predicts into which sound another changes.
"""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from optseg.core.arguments import PathLike
from optseg.core.errors import OptsegError
from optseg.core.option_names import command, option
from optseg.files import resources
from optseg.phonology.features import FEATURE_NAMES, feature_vectors

# The format covers the features too: a network is bound to the vectors that it was trained on.
FILE_FORMAT = 1
ACTIVATIONS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "relu": lambda x: np.maximum(x, 0),
    "tanh": np.tanh,
    "logistic": lambda x: (1 + np.tanh(x / 2)) / 2,
}


def network_inputs(kind: str, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return a network's input for each pair of sounds, from two arrays of sounds x features.

    If `kind` is "correspondence", the input is the same for either order of a pair's sounds.
    """
    differences = np.abs(first - second)
    total_difference = differences.sum(axis=1, keepdims=True) / 10
    sounds = [first + second] if kind == "correspondence" else [first, second]
    are_same = total_difference == 0
    return np.hstack([*sounds, differences, total_difference, are_same], dtype=np.float32)


@dataclass(frozen=True)
class Network:
    """A trained multilayer perceptron that gives one number for a pair of sounds."""

    kind: str  # "correspondence" or "change"
    activation: str  # a key of `ACTIVATIONS`
    weights: list[np.ndarray]  # of each layer
    biases: list[np.ndarray]
    # For change: the outcomes that it was trained on, and how common each was.
    targets: Sequence[str] = ()
    shares: Sequence[float] = ()

    def predict(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Return the output for each pair of sounds, from two arrays of sounds x features."""
        values = network_inputs(self.kind, first, second)
        for weight, bias in zip(self.weights[:-1], self.biases, strict=False):
            values = ACTIVATIONS[self.activation](values @ weight + bias)
        return (values @ self.weights[-1] + self.biases[-1])[:, 0].astype(float)

    def score_matrix(self, rows: Sequence[str], columns: Sequence[str]) -> np.ndarray:
        """Return the network's score for each sound of `rows` with each sound of `columns`.

        For correspondence, that is the pair's pointwise mutual information. For change, it is how
        far the log odds of the column's sound, as an outcome, exceed its usual ones.
        """
        column_vectors = feature_vectors(columns)
        scores = [
            self.predict(np.broadcast_to(row_vector, column_vectors.shape), column_vectors)
            for row_vector in feature_vectors(rows)
        ]
        return np.reshape(scores, (len(rows), len(columns)))

    def change_probabilities(
        self, sources: Sequence[str], extra_targets: Sequence[str] = ()
    ) -> np.ndarray:
        """Return the probability that each source becomes each target, given that it changes.

        The rows are `sources`, and the columns are `self.targets` and then `extra_targets`. An
        extra target counts as being as rare as the rarest one in training.
        """
        targets = [*self.targets, *extra_targets]
        shares = [*self.shares, *[min(self.shares)] * len(extra_targets)]
        odds = np.exp(self.score_matrix(sources, targets)) * shares
        is_unchanged = np.equal.outer(np.array(sources, object), np.array(targets, object))
        odds[is_unchanged] = 0
        return odds / odds.sum(axis=1, keepdims=True)

    def save(self, path: Path) -> None:
        """Write the network to an .npz file, which `read_network` reads."""
        entries: dict[str, Any] = {
            "features": FEATURE_NAMES,
            "format": FILE_FORMAT,
            "kind": self.kind,
            "activation": self.activation,
        }
        entries |= {f"weights_{layer}": weight for layer, weight in enumerate(self.weights)}
        entries |= {f"biases_{layer}": bias for layer, bias in enumerate(self.biases)}
        entries["targets"] = np.array(self.targets, str)
        entries["shares"] = np.array(self.shares, float)
        np.savez_compressed(path, **entries)


def read_network(source: PathLike) -> Network:
    """Read a network from its .npz file, or from a folder that holds one as model.npz."""
    if not isinstance(source, str | os.PathLike):
        raise OptsegError(f"{option('model')} is the folder of a trained network. Save it first.")
    path = Path(source).expanduser()
    if path.is_dir():
        path = path / "model.npz"
    try:
        with np.load(path) as file:
            entries = dict(file)
        if entries["format"] > FILE_FORMAT:
            raise OptsegError(f"{path} comes from a later optseg. Upgrade to use it.")
        n_layers = sum(name.startswith("weights_") for name in entries)
        return Network(
            kind=str(entries["kind"]),
            activation=str(entries["activation"]),
            weights=[entries[f"weights_{layer}"] for layer in range(n_layers)],
            biases=[entries[f"biases_{layer}"] for layer in range(n_layers)],
            targets=entries["targets"].tolist(),
            shares=entries["shares"].tolist(),
        )
    except OptsegError:
        raise
    except (OSError, ValueError, KeyError, EOFError, TypeError, BadZipFile) as error:
        raise OptsegError(
            f"{source} is not a model that {command('train_sounds')} made."
        ) from error


@cache
def bundled_network(kind: str) -> Network:
    """Return the "correspondence" or "change" network that comes with optseg."""
    return read_network(resources.BUNDLED_DATA / f"sound_{kind}.npz")


def choose_network(kind: str, models: Sequence[PathLike], must_be_given: bool = False) -> Network:
    """Return the network of this kind among the user's `models`, or else the bundled one.

    Refuse models that hold two of this kind, and with `must_be_given` also those that hold none.
    """
    matching = [network for network in map(read_network, models) if network.kind == kind]
    if len(matching) > 1 or (must_be_given and not matching):
        raise OptsegError(
            f"{option('model')} must name one {kind} network. Train it with {option('kind', kind)}."
        )
    return matching[0] if matching else bundled_network(kind)
