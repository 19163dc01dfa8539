"""Split the targets into lists that are matched within each cell of the design."""

from dataclasses import replace

import numpy as np
import pandas as pd

from optseg.core.progress import compile_notice, progress_bar
from optseg.engine import objectives
from optseg.engine.columns import USUAL, assemble, feature_block
from optseg.engine.gaps import spread
from optseg.engine.problem import Problem
from optseg.engine.start import nearest_start
from optseg.files.report.decimals import decimals_for
from optseg.files.tables.table import in_natural_order

_EFFORT = 0.05  # lists of one cell are short, and a longer search finds no better ones


def are_even(lists: pd.Series, cells: pd.Series, n_lists: int) -> bool:
    """Whether these lists can be rotated as they are."""
    if lists.isna().any() or lists.nunique() != n_lists:
        return False
    sizes = pd.crosstab(cells, lists)
    return bool((sizes.max(axis=1) - sizes.min(axis=1)).max() <= 1)


def numbered(lists: pd.Series) -> pd.Series:
    names = in_natural_order(lists.unique())
    return lists.map({name: number for number, name in enumerate(names, 1)})


def matched_lists(
    features: pd.DataFrame,
    cells: pd.Series,
    categories: list[pd.Series],
    n_lists: int,
    rng: np.random.Generator,
    earlier: pd.Series,
) -> pd.Series:
    """Each target's list, from 1. `categories` are spread evenly, like the features of text.

    `earlier` has each target's earlier list, or NaN. As few move as leaves the lists even.
    """
    condition, numbers = pd.factorize(cells)[0], features.select_dtypes("number").astype(float)
    texts = [*categories, *(features[name] for name in features if name not in numbers)]
    codes = [pd.factorize(own, use_na_sentinel=False)[0] for own in texts]
    problem = Problem(condition, n_lists, categories=[own for own in codes if own.any()])
    # From its cell's mean, so that a contrast between cells counts as much as any other feature.
    z = (numbers - numbers.groupby(condition).transform("mean")).to_numpy()
    z = z[:, [spread(own) > 1e-9 for own in z.T]]
    with compile_notice(), progress_bar("Matching") as progress:
        if earlier.notna().any():
            before = earlier.fillna(0).to_numpy(np.int64) - 1
            start = nearest_start(problem, before, rng)
            problem = replace(problem, fixed=np.where(start == before, before, -1), start=start)
            if (start != before).sum() < 2:  # then there is nothing to swap
                return pd.Series(start + 1, cells.index)
        if n_lists == 1 or not z.size:
            return pd.Series(objectives.random_lists(problem, rng) + 1, cells.index)
        alone = np.arange(problem.n_conditions)  # no list is compared with one of another cell
        blocks = [replace(feature_block(own, "distribution", 1, USUAL), group=alone) for own in z.T]
        columns = assemble(blocks, condition, None)
        labels = objectives.match_columns(
            problem, columns, z, "distribution", _EFFORT, rng, progress
        )
    return pd.Series(labels + 1, cells.index)


def balance_of(features: pd.DataFrame, cells: pd.Series, lists: pd.Series) -> pd.DataFrame:
    """For each cell and feature: each list's mean, and their range in SDs of all the targets."""
    rows, numbers = [], range(1, lists.max() + 1)
    for cell, own in features.select_dtypes("number").astype(float).groupby(cells, sort=False):
        for name, values in own.dropna(axis=1, how="all").items():
            means = values.groupby(lists).mean().reindex(numbers)
            gap = (means.max() - means.min()) / (spread(features[name].to_numpy(float)) or 1)
            decimals = max(4, decimals_for(features[name]) + 2)
            rows.append((cell, name, len(own), *means.round(decimals), round(gap, 4)))
    names = ["cell", "feature", "n", *(f"mean_{number}" for number in numbers), "gap"]
    return pd.DataFrame(rows, columns=names)
