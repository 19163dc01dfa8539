"""Scores for new items."""

import numpy as np
import pandas as pd

from optseg.analysis.associations.fitting.cross_validation import PredictionTask
from optseg.analysis.associations.fitting.network import fit_network
from optseg.analysis.associations.fitting.ridge import Ridge
from optseg.analysis.associations.tables import KEY_COLUMNS, headline_rows


def predict_items(
    tasks: list[PredictionTask],
    regression: pd.DataFrame,
    new_texts: pd.Series,
    grid: str,
    seed: int,
) -> pd.DataFrame:
    """Return predictions.csv: each new item's predicted score, for each attribute and item type.

    An item is predicted by the regressor with the best held-out r2, among those whose model covers
    it. `new_texts` is indexed by the items' rows in the models.
    """
    task_of_key = {
        tuple(task.key_cells(index).values()): (task, index)
        for task in tasks
        for index in range(len(task.sample.attributes))
    }
    best_first = headline_rows(regression).sort_values("r2", ascending=False)
    tables = []
    for _, candidates in best_first.groupby(["attribute", "item_type"], sort=False):
        remaining_rows = new_texts.index.to_numpy()
        for candidate in candidates.to_dict("records"):
            task, index = task_of_key[tuple(candidate[key] for key in KEY_COLUMNS)]
            is_covered = task.model.covers_item[remaining_rows]
            if not is_covered.any():
                continue
            rows = remaining_rows[is_covered]
            remaining_rows = remaining_rows[~is_covered]
            columns = {
                "item": new_texts[rows],
                "attribute": candidate["attribute"],
                "item_type": candidate["item_type"],
                "predicted": _fit_and_predict(
                    task, index, rows, candidate["regressor"], grid, seed
                ),
                "cv_rmse": candidate["mse"] ** 0.5,
                "cv_r2": candidate["r2"],
                "model": candidate["model"],
                "layer": candidate["layer"],
                "regressor": candidate["regressor"],
            }
            tables.append(pd.DataFrame(columns))
    table = pd.concat(tables)
    return table.sort_values(["attribute", "item_type"], kind="stable", ignore_index=True).round(5)


def _fit_and_predict(
    task: PredictionTask,
    attribute_index: int,
    new_rows: np.ndarray,
    regressor: str,
    grid: str,
    seed: int,
) -> np.ndarray:
    """Fit "ridge" or "network" to the whole sample on its best layer, and predict new items.

    New items have no values for the controls, so they are taken to be average in them.
    """
    sample = task.sample
    model = task.model
    ridge_fits = {
        layer: Ridge(model.feature_matrix(layer, sample), sample).fit() for layer in model.layers
    }
    best_layer = min(ridge_fits, key=lambda layer: ridge_fits[layer].inner_mse[attribute_index])
    features = model.feature_matrix(best_layer, sample)
    new_features = model.feature_matrix(best_layer, sample, new_rows) - features.mean(axis=0)
    mean_score = sample.scores[:, attribute_index].mean()
    if regressor == "ridge":
        return mean_score + new_features @ ridge_fits[best_layer].weights[:, attribute_index]
    network = fit_network(sample.residualise(features), sample, attribute_index, grid, seed)
    return mean_score + network.shrinkage * network.predict(new_features)
