"""The two small networks on features, and the file that holds one. After Rubehn's FPSC."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from optseg.core.arguments import PathLike
from optseg.core.errors import OptsegError
from optseg.core.spelling import command, option
from optseg.files import resources
from optseg.phonology.features import NAMES, vectors

FORMAT = 1  # it covers the features too: a network is bound to the vectors that it was trained on
ACTIVATIONS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "relu": lambda x: np.maximum(x, 0),
    "tanh": np.tanh,
    "logistic": lambda x: (1 + np.tanh(x / 2)) / 2,
}


def encode(kind: str, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The input for pairs of vectors. For correspondence, their order cannot matter."""
    apart = np.abs(first - second)
    overall = apart.sum(axis=1, keepdims=True) / 10
    sides = [first + second] if kind == "correspondence" else [first, second]
    return np.hstack([*sides, apart, overall, overall == 0], dtype=np.float32)


@dataclass(frozen=True)
class Network:
    kind: str
    activation: str
    weights: list[np.ndarray]
    biases: list[np.ndarray]
    # For change: the outcomes that it was trained on, and how common each was.
    targets: Sequence[str] = ()
    shares: Sequence[float] = ()

    def of_vectors(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        values = encode(self.kind, first, second)
        for weight, bias in zip(self.weights[:-1], self.biases, strict=False):
            values = ACTIVATIONS[self.activation](values @ weight + bias)
        return (values @ self.weights[-1] + self.biases[-1])[:, 0].astype(float)

    def table(self, rows: Sequence[str], columns: Sequence[str]) -> np.ndarray:
        """The PMI of each pair; or for change, how far a target's log odds exceed its usual."""
        others = vectors(columns)
        found = [self.of_vectors(np.broadcast_to(v, others.shape), others) for v in vectors(rows)]
        return np.reshape(found, (len(rows), len(columns)))

    def outcomes(self, sources: Sequence[str], also: Sequence[str] = ()) -> np.ndarray:
        """Sources x (`targets`, then `also`): each one's probability, given that there is a change.

        A sound in `also` counts as rare as the rarest target.
        """
        targets = [*self.targets, *also]
        odds = np.exp(self.table(sources, targets)) * [
            *self.shares,
            *[min(self.shares)] * len(also),
        ]
        odds[np.equal.outer(np.array(sources, object), np.array(targets, object))] = 0
        return odds / odds.sum(axis=1, keepdims=True)

    def save(self, path: Path) -> None:
        arrays = {f"weights_{n}": weight for n, weight in enumerate(self.weights)}
        arrays |= {f"biases_{n}": bias for n, bias in enumerate(self.biases)}
        arrays |= {"targets": np.array(self.targets, str), "shares": np.array(self.shares, float)}
        about = {"format": FORMAT, "kind": self.kind, "activation": self.activation}
        np.savez_compressed(path, features=NAMES, **about, **arrays)  # type: ignore[arg-type]


def read_network(source: PathLike) -> Network:
    if not isinstance(source, str | os.PathLike):
        raise OptsegError(f"{option('model')} is the folder of a trained network. Save it first.")
    path = Path(source).expanduser()
    path = path / "model.npz" if path.is_dir() else path
    try:
        with np.load(path) as file:
            stored = dict(file)
        if stored["format"] > FORMAT:
            raise OptsegError(f"{path} comes from a later optseg. Upgrade to use it.")
        layers = range(sum(name.startswith("weights_") for name in stored))
        return Network(
            str(stored["kind"]),
            str(stored["activation"]),
            [stored[f"weights_{n}"] for n in layers],
            [stored[f"biases_{n}"] for n in layers],
            stored["targets"].tolist(),
            stored["shares"].tolist(),
        )
    except OptsegError:
        raise
    except (OSError, ValueError, KeyError, EOFError, TypeError, BadZipFile) as error:
        raise OptsegError(
            f"{source} is not a model that {command('train_sounds')} made."
        ) from error


@cache
def shipped(kind: str) -> Network:
    return read_network(resources.BUNDLED / f"sound_{kind}.npz")


def network_for(kind: str, models: Sequence[PathLike], must_be_given: bool = False) -> Network:
    """The user's own network of that kind, or else the one that comes with optseg."""
    own = [network for network in map(read_network, models) if network.kind == kind]
    if len(own) > 1 or (must_be_given and not own):
        raise OptsegError(
            f"{option('model')} must name one {kind} network. Train it with {option('kind', kind)}."
        )
    return own[0] if own else shipped(kind)
