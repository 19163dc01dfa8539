"""Which n-grams and sound features carry an effect."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from optseg.analysis.associations.fitting.cross_validation import PredictionTask
from optseg.analysis.associations.fitting.inference import (
    p_values,
    partial_correlations,
    permute_scores,
)
from optseg.analysis.associations.fitting.ridge import Ridge
from optseg.analysis.associations.predictors.models import ONLY_LAYER
from optseg.analysis.associations.tables import KEY_COLUMNS

MAX_FEATURES_LISTED = 30
_COLUMNS = [*KEY_COLUMNS, "feature", "weight", "r", "p", "items"]


def strongest_features(
    tasks: list[PredictionTask], regression: pd.DataFrame, seed: int
) -> pd.DataFrame:
    """Return weights.csv: the n-grams and sound features that explain most of each attribute.

    The models are fitted to all their items. A weight is for one SD of its feature.
    """
    model_ps = regression.groupby(KEY_COLUMNS)["p"].min()
    tables: list[pd.DataFrame] = []
    for task in tasks:
        if task.model.feature_names:
            tables += _feature_tables(task, model_ps, seed)
    if not tables:
        return pd.DataFrame(columns=_COLUMNS)
    return pd.concat(tables, ignore_index=True)


def _feature_tables(task: PredictionTask, model_ps: pd.Series, seed: int) -> Iterator[pd.DataFrame]:
    """Yield a table of the strongest features for each of a task's attributes.

    `model_ps` has each whole model's p, by attribute, item type and model.
    """
    sample = task.sample
    model = task.model
    used = model.used_features(ONLY_LAYER, sample)
    features = model.feature_matrix(ONLY_LAYER, sample)
    sds = features.std(axis=0, dtype=float)
    weights = Ridge(features, sample).fit().weights * sds[:, None]
    has_feature = model.layers[ONLY_LAYER][sample.item_rows] != 0
    item_counts = np.asarray(has_feature.sum(axis=0)).ravel()[used]
    for index, permuted in enumerate(permute_scores(sample, seed)):
        keys = task.key_cells(index)
        correlations = partial_correlations(features, permuted, sample)
        feature_ps, _ = p_values(np.abs(correlations))
        columns = {
            "feature": np.array(model.feature_names)[used],
            "weight": weights[:, index],
            "r": correlations[:, 0],
            # No feature counts as a finding unless its model does.
            "p": np.maximum(feature_ps, model_ps[tuple(keys.values())]),
            "items": item_counts,
        }
        table = pd.DataFrame(keys | columns)
        # Weight times r is a feature's share in what the model explains (Pratt's measure).
        importance = (table["weight"] * table["r"])[sds > 0]
        yield table.loc[importance.nlargest(MAX_FEATURES_LISTED).index]
