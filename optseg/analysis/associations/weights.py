"""Which n-grams and sound features carry an effect."""

import numpy as np
import pandas as pd

from optseg.analysis.associations.inference import correlations_with, p_values, permuted_scores
from optseg.analysis.associations.ridge import Ridge
from optseg.analysis.associations.validate import KEYS, Task

STRONGEST = 30
COLUMNS = [*KEYS, "feature", "weight", "r", "p", "items"]


def strongest_features(tasks: list[Task], regression: pd.DataFrame, seed: int) -> pd.DataFrame:
    """From models that are fitted to all their items. A weight is for one SD of its feature."""
    model_p = regression.groupby(KEYS)["p"].min()
    parts = []
    for task in (task for task in tasks if task.model.names):
        sample = task.sample
        features, used = task.model.features("", sample)
        sd = features.std(axis=0, dtype=float)
        weights = Ridge(features, sample).fit().weights * sd[:, None]
        having = np.asarray((task.model.layers[""][sample.places] != 0).sum(axis=0)).ravel()[used]
        for at, permuted in enumerate(permuted_scores(sample, seed)):
            r, named = correlations_with(features, permuted, sample), task.named(at)
            # No feature counts as a finding unless its model does.
            p = np.maximum(p_values(np.abs(r))[0], model_p[tuple(named.values())])
            columns = {"feature": np.array(task.model.names)[used], "weight": weights[:, at]}
            table = pd.DataFrame(named | columns | {"r": r[:, 0], "p": p, "items": having})
            # Weight times r is a feature's share in what the model explains (Pratt's measure).
            share = (table["weight"] * table["r"])[sd > 0]
            parts.append(table.loc[share.nlargest(STRONGEST).index])
    return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame(columns=COLUMNS)
