"""Divide trials into the sets whose scores can be compared."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from optseg.analysis.scores.exclusions import shown_items
from optseg.core.errors import OptsegError


@dataclass(frozen=True)
class Scale:
    """The responses whose scores can be compared: one attribute of one type of item."""

    attribute: str
    item_type: str
    trials: pd.DataFrame
    names: np.ndarray
    items: np.ndarray  # trials x items shown, as indices into `names`
    values: np.ndarray  # the same shape: ratings, or +1 for the best and -1 for the worst

    @property
    def raters(self) -> np.ndarray | None:
        """A number for each trial's rater, if all are known."""
        people = self.trials.get("participant")
        return None if people is None or (people == "").any() else pd.factorize(people)[0]


def scale_keys(trials: pd.DataFrame) -> list[pd.Series]:
    """Each trial's attribute and item type."""
    return [
        trials.get(role, pd.Series("", trials.index)).replace("", name)
        for role, name in {"attribute": "score", "item_type": "item"}.items()
    ]


def scales_of(trials: pd.DataFrame, notes: list[str]) -> Iterator[Scale]:
    every = trials[["item"]].to_numpy(object) if "rating" in trials else shown_items(trials)
    if every.shape[1] < 3 and "rating" not in trials:
        raise OptsegError("A best-worst trial needs three or more items.")
    for (attribute, item_type), rows in sorted(trials.groupby(scale_keys(trials)).indices.items()):
        own, shown = trials.iloc[rows], every[rows]
        if "rating" in own:
            values, parts = own[["value"]].to_numpy(float), np.zeros(len(own), int)
        else:
            # By place, so that an item that is listed twice is still chosen once.
            best, worst = (
                (shown == own[[role]].to_numpy()).argmax(axis=1) for role in ("best", "worst")
            )
            values, parts = (
                np.eye(shown.shape[1])[best] - np.eye(shown.shape[1])[worst],
                _linked(shown),
            )
        if parts.max() > 0:
            notes.append(
                f'For "{attribute}", the items of type "{item_type}" fall into {parts.max() + 1} '
                "sets that never met in a trial. Each is scored as a type of its own."
            )
        for part in range(parts.max() + 1):
            codes, names = pd.factorize(shown[parts == part].ravel(), sort=True)
            name = f"{item_type} {part + 1}" if parts.max() > 0 else item_type
            yield Scale(
                attribute,
                name,
                own[parts == part],
                names,
                codes.reshape(-1, shown.shape[1]),
                values[parts == part],
            )


def _linked(shown: np.ndarray) -> np.ndarray:
    """For each trial, the number of the set of items that it is linked to through other trials."""
    codes = pd.factorize(shown.ravel(), sort=True)[0].reshape(shown.shape)
    edges = np.repeat(codes[:, 0], shown.shape[1]), codes.ravel()
    graph = sparse.csr_matrix((np.ones(codes.size), edges), shape=(codes.max() + 1,) * 2)
    return connected_components(graph, directed=False)[1][codes[:, 0]]
