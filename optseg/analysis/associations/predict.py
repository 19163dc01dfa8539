"""Scores for new items."""

import numpy as np
import pandas as pd

from optseg.analysis.associations.network import fit_network
from optseg.analysis.associations.result import headline_of
from optseg.analysis.associations.ridge import Ridge
from optseg.analysis.associations.validate import KEYS, Task


def predict_items(
    tasks: list[Task], regression: pd.DataFrame, new: pd.Series, grid: str, seed: int
) -> pd.DataFrame:
    """With each attribute and item type's best regressor, among those that can read the item.
    `new` is indexed by the items' places in the models."""
    by_name = {
        tuple(task.named(at).values()): (task, at)
        for task in tasks
        for at in range(len(task.sample.attributes))
    }
    parts, best_first = [], headline_of(regression).sort_values("r2", ascending=False)
    for _, rows in best_first.groupby(["attribute", "item_type"], sort=False):
        waiting = new.index.to_numpy()
        for row in rows.to_dict("records"):
            task, at = by_name[tuple(row[key] for key in KEYS)]
            has = task.model.has[waiting]
            if not has.any():
                continue
            predicted = _predicted(task, at, waiting[has], row["regressor"], grid, seed)
            columns = {"item": new[waiting[has]], "attribute": row["attribute"]}
            columns |= {"item_type": row["item_type"], "predicted": predicted}
            columns |= {"cv_rmse": row["mse"] ** 0.5, "cv_r2": row["r2"]}
            parts.append(
                pd.DataFrame(columns | {k: row[k] for k in ("model", "layer", "regressor")})
            )
            waiting = waiting[~has]
    table = pd.concat(parts)
    return table.sort_values(["attribute", "item_type"], kind="stable", ignore_index=True).round(5)


def _predicted(
    task: Task, attribute: int, places: np.ndarray, regressor: str, grid: str, seed: int
) -> np.ndarray:
    """New items have no values for the controls, so they are taken to be average in them."""
    sample, model = task.sample, task.model
    fits = {name: Ridge(model.features(name, sample)[0], sample).fit() for name in model.layers}
    layer = min(fits, key=lambda name: fits[name].inner_mse[attribute])
    known = model.features(layer, sample)[0]
    new = model.features(layer, sample, places)[0] - known.mean(axis=0)
    mean = sample.scores[:, attribute].mean()
    if regressor == "ridge":
        return mean + new @ fits[layer].weights[:, attribute]
    network = fit_network(sample.beyond_controls(known), sample, attribute, grid, seed)
    return mean + network.trust * network.predict(new)
