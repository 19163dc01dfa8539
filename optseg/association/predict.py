"""Scores for new items."""

import numpy as np
import pandas as pd

from optseg.association.inputs import embedded_items
from optseg.association.result import headline_of
from optseg.association.validate import BASELINE, Task, fit_and_predict
from optseg.vectors import Vectors


def predict_items(
    tasks: list[Task],
    regression: pd.DataFrame,
    models: list[Vectors],
    new: pd.Series,
    grid: str,
    seed: int,
    notes: list[str],
) -> pd.DataFrame:
    """With each attribute and item type's best regressor, among those that can read the item."""
    words = pd.Index(new.unique())
    inputs = {model.name: embedded_items(model, words, notes) for model in models}
    inputs[BASELINE] = words.to_numpy(object), np.ones(len(words), bool)
    by_name = {(task.attribute, task.item_type, task.model): task for task in tasks}
    parts = []
    for _, rows in (
        headline_of(regression)
        .sort_values("r2", ascending=False)
        .groupby(["attribute", "item_type"], sort=False)
    ):
        waiting = np.ones(len(words), bool)
        for row in rows.itertuples():
            task, (known, has) = by_name[row.attribute, row.item_type, row.model], inputs[row.model]
            if not (todo := waiting & has).any():
                continue
            fresh = known[todo] if row.model == BASELINE else known[:, todo]
            search = grid if row.regressor == "network" else "none"
            found = fit_and_predict(task.inputs, task.scores, fresh, task.layers, search, seed)[0]
            parts.append(pd.DataFrame(
                {"item": words[todo], "attribute": row.attribute, "item_type": row.item_type}
                | {"predicted": found[row.regressor, row.layer], "cv_rmse": row.mse**0.5}
                | {"cv_r2": row.r2, "model": row.model}
                | { "layer": row.layer, "regressor": row.regressor}
            ))  # fmt: skip
            waiting &= ~todo
    return (
        pd.concat(parts)
        .sort_values(["attribute", "item_type"], kind="stable", ignore_index=True)
        .round(5)
    )
