"""Divide trials into the sets whose scores can be compared."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from optseg.analysis.responses.trials import OPTION_ROLES
from optseg.core.errors import OptsegError


@dataclass(frozen=True)
class Scale:
    """The responses whose scores can be compared: one attribute of one type of item."""

    attribute: str
    item_type: str
    trials: pd.DataFrame
    item_names: np.ndarray
    items: np.ndarray  # trials x items shown, as indices into `item_names`
    values: np.ndarray  # the same shape: ratings, or +1 for the best and -1 for the worst

    @property
    def n_shown(self) -> int:
        """The number of items in one trial, which is 1 for ratings."""
        return self.items.shape[1]

    @property
    def rater_numbers(self) -> np.ndarray | None:
        """A number from 0 for each trial's rater, or None unless all trials name theirs."""
        raters = self.trials.get("participant")
        if raters is None or (raters == "").any():
            return None
        return pd.factorize(raters)[0]


def shown_items(trials: pd.DataFrame) -> np.ndarray:
    """Return the names of the items that each best-worst trial showed, as trials x items.

    Some files list only the unchosen items as options. Then the best and the worst are added.
    """
    options = trials[[name for name in OPTION_ROLES if name in trials]].to_numpy(object)
    chosen = trials[["best", "worst"]].to_numpy(object)
    has_best = chosen[:, 0] != ""
    is_best_listed = (options == chosen[:, :1]).any(axis=1)[has_best]
    if options.shape[1] < 4 and has_best.any() and is_best_listed.mean() < 0.5:
        return np.hstack([chosen, options])
    return options


def attributes_and_item_types(trials: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    """Return each trial's attribute and item type, with "score" and "item" where it has none."""
    blanks = pd.Series("", trials.index)
    attributes = trials.get("attribute", blanks).replace("", "score")
    item_types = trials.get("item_type", blanks).replace("", "item")
    return attributes, item_types


def split_into_scales(trials: pd.DataFrame, notes: list[str]) -> list[Scale]:
    """Divide rating or best-worst trials into a `Scale` for each attribute and item type.

    Sets of best-worst items that never met in a trial become separate types, with a note.
    """
    is_rated = "rating" in trials
    all_shown = trials[["item"]].to_numpy(object) if is_rated else shown_items(trials)
    if all_shown.shape[1] < 3 and not is_rated:
        raise OptsegError("A best-worst trial needs three or more items.")
    rows_by_scale = trials.groupby(list(attributes_and_item_types(trials))).indices
    scales = []
    for (attribute, item_type), rows in sorted(rows_by_scale.items()):
        scale_trials = trials.iloc[rows]
        shown = all_shown[rows]
        if is_rated:
            values = scale_trials[["value"]].to_numpy(float)
            set_numbers = np.zeros(len(scale_trials), int)
        else:
            values = _best_worst_values(scale_trials, shown)
            set_numbers = _linked_set_numbers(shown)
        n_sets = set_numbers.max() + 1
        if n_sets > 1:
            notes.append(
                f'For "{attribute}", the items of type "{item_type}" fall into {n_sets} '
                "sets that never met in a trial. Each is scored as a type of its own."
            )
        for set_number in range(n_sets):
            is_in_set = set_numbers == set_number
            item_numbers, item_names = pd.factorize(shown[is_in_set].ravel(), sort=True)
            scale = Scale(
                attribute=attribute,
                item_type=f"{item_type} {set_number + 1}" if n_sets > 1 else item_type,
                trials=scale_trials[is_in_set],
                item_names=item_names,
                items=item_numbers.reshape(-1, shown.shape[1]),
                values=values[is_in_set],
            )
            scales.append(scale)
    return scales


def _best_worst_values(trials: pd.DataFrame, shown: np.ndarray) -> np.ndarray:
    """Return +1 for each trial's best item, -1 for its worst and else 0, shaped like `shown`."""
    # The choices are found by their place, so that an item that is listed twice is chosen once.
    best_places = (shown == trials[["best"]].to_numpy()).argmax(axis=1)
    worst_places = (shown == trials[["worst"]].to_numpy()).argmax(axis=1)
    one_hot = np.eye(shown.shape[1])
    return one_hot[best_places] - one_hot[worst_places]


def _linked_set_numbers(shown: np.ndarray) -> np.ndarray:
    """Return a number for each trial, which it shares with all trials linked to it through items.

    `shown` has the items' names, as trials x items.
    """
    items = pd.factorize(shown.ravel(), sort=True)[0].reshape(shown.shape)
    n_items = items.max() + 1
    edges = np.repeat(items[:, 0], shown.shape[1]), items.ravel()
    graph = sparse.csr_matrix((np.ones(items.size), edges), shape=(n_items, n_items))
    _, set_of_item = connected_components(graph, directed=False)
    return set_of_item[items[:, 0]]
