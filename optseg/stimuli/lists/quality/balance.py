"""How well lists match: the balance table, the gaps of random lists, and how gaps are written."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from optseg.engine.gaps import Gaps, gaps_within_levels, mean_cosine_distance
from optseg.files.report.decimals import decimals_for_sd
from optseg.stimuli.lists.candidates.pool import MEANING
from optseg.stimuli.lists.quality.comparison import Comparison

GAP_COLUMNS = list(Gaps._fields)
MISSING_CATEGORY = "(missing)"
BalanceRow = dict[str, Any]  # a row of the balance table, by column


def format_value(value: float, decimals: int = 2) -> str:
    """Write a number with so many decimals, and NaN as "".

    With two decimals, a number that would round to zero gets two significant digits instead.
    """
    if np.isnan(value):
        return ""
    if abs(value) < 1e-12:  # what is left of a sum that is zero, and may be negative
        value = 0.0
    if 0 < abs(value) < 0.005 and decimals == 2:
        return f"{value:.2g}"
    return f"{value:.{decimals}f}"


def format_gap(gap: float, decimals: int = 3) -> str:
    """Write a gap as it is printed everywhere: rounded up, so that "at most" stays true."""
    return format_value(np.ceil(round(gap * 10**decimals, 3)) / 10**decimals, decimals)


def describe_mean_gap(gap: float) -> str:
    """Return what a paper says of means with this gap: "were equal", or "differed by at most…"."""
    if gap == 0:
        return "were equal"
    return f"differed by at most {format_gap(gap, 2)} SD"


def lowest_and_highest_cells(row: BalanceRow, comparison: Comparison, labels: list[str]) -> str:
    """Write a row's lowest and highest mean, or share: "3.10 in list 2 and 3.52 in list 1".

    `labels` says what to call each cell.
    """
    means = np.array([row[f"mean_{name}"] for name in comparison.names])
    texts = [f"{mean:.0%}" if row["category"] else format_value(mean) for mean in means]
    cells = int(means.argmin()), int(means.argmax())
    return " and ".join(f"{texts[cell]} in {labels[cell]}" for cell in cells)


def balance_table(comparison: Comparison) -> pd.DataFrame:
    """Return the cells' means, SDs and gaps: a row for each numeric feature, category and meaning.

    Its columns are those of balance.csv.
    """
    cell_columns = [f"{prefix}_{name}" for name in comparison.names for prefix in ("mean", "sd")]
    pool_columns = ["difference", "pool_mean", "pool_sd"]
    columns = ["feature", "role", "category", *cell_columns, *GAP_COLUMNS, *pool_columns]
    if comparison.span is not None:
        columns.append("span_correlation")
    table = pd.DataFrame(list(_balance_rows(comparison))).reindex(columns=columns)
    rounded = table.round(6)
    # A feature on a tiny scale needs more decimals, or its figures would be 0.
    in_feature_units = cell_columns + pool_columns
    for row in table.index[table["pool_sd"].between(0, 0.001, "neither")]:
        decimals = decimals_for_sd(table["pool_sd"][row]) + 2
        exact = table.loc[row, in_feature_units].astype(float)
        rounded.loc[row, in_feature_units] = exact.round(decimals)
    return rounded


def _balance_rows(comparison: Comparison) -> Iterator[BalanceRow]:
    """Yield the rows of the balance table, not yet rounded. Missing values count as a category."""
    members = comparison.cell_members()

    def category_row(feature: str, category: str, is_in_category: np.ndarray) -> BalanceRow:
        """Return the row with each cell's share of the items of one category."""
        shares = np.array([is_in_category[items].mean() for items in members])
        row = {"feature": feature, "role": "matched", "category": category}
        return {**row, **_cell_columns(comparison, "mean", shares), "difference": np.ptp(shares)}

    for feature, values in comparison.values.items():
        chosen_values = values[comparison.is_chosen]
        if values.dtype == float:
            yield _numeric_row(comparison, feature, members)
        else:
            for category in sorted(chosen_values.dropna().unique()):
                yield category_row(feature, category, (values == category).to_numpy(bool))
        if chosen_values.isna().any():
            yield category_row(feature, MISSING_CATEGORY, values.isna().to_numpy())
    if comparison.unit_vectors is not None:
        distances = _cosine_distances(comparison.unit_vectors, members)
        row = {"feature": MEANING, "role": MEANING, "category": "", "difference": np.ptp(distances)}
        yield row | _cell_columns(comparison, "mean", distances)


def _numeric_row(comparison: Comparison, feature: str, members: list[np.ndarray]) -> BalanceRow:
    """Return the balance table's row for a numeric feature. `members` has each cell's items."""
    values = comparison.values[feature]
    cells = [values.iloc[items] for items in members]
    means = np.array([cell.mean() for cell in cells])
    pool_sd = comparison.pool_sd(feature)
    gaps = gaps_within_levels(values.to_numpy(), members, _levels(comparison, feature), pool_sd)
    row = {
        "feature": feature,
        "role": comparison.role_of(feature),
        "category": "",
        **_cell_columns(comparison, "mean", means),
        **_cell_columns(comparison, "sd", [cell.std() for cell in cells]),
        **dict(zip(GAP_COLUMNS, gaps, strict=True)),
        "difference": np.ptp(means),
        "pool_mean": values.mean(),
        "pool_sd": pool_sd,
    }
    if comparison.span not in (None, feature):
        pair = comparison.values[[comparison.span, feature]]
        r = np.array([pair.iloc[items].corr().iloc[0, 1] for items in members])
        row["span_correlation"] = max(r[~np.isnan(r)], key=abs, default=np.nan)
    return row


def _cell_columns(comparison: Comparison, prefix: str, values: Iterable[float]) -> BalanceRow:
    """Return one value for each cell, under column names such as mean_1 and mean_2."""
    return dict(zip((f"{prefix}_{name}" for name in comparison.names), values, strict=True))


def _levels(comparison: Comparison, feature: str) -> np.ndarray:
    """Return each cell's level of a contrasted feature, or zeros if it is not contrasted."""
    return comparison.levels.get(feature, np.zeros(len(comparison.names)))


def _cosine_distances(unit_vectors: np.ndarray, members: list[np.ndarray]) -> np.ndarray:
    """Return each cell's mean pairwise cosine distance, over its items that have a vector."""
    has_vector = ~np.isnan(unit_vectors[:, 0])
    cells = (unit_vectors[items[has_vector[items]]] for items in members)
    return np.array([mean_cosine_distance(vectors) for vectors in cells])


def correlation_ranges(comparison: Comparison) -> pd.DataFrame:
    """Return the lowest and highest correlation in any cell, for each pair of numeric features.

    Contrasts are left out. The columns are first, second, lowest, highest and gap, and the widest
    gap comes first.
    """
    numeric = comparison.values.select_dtypes(float).drop(columns=list(comparison.levels))
    names = list(numeric)
    r = np.array([numeric.iloc[items].corr() for items in comparison.cell_members()])
    rows = [
        (names[i], names[j], r[:, i, j].min(), r[:, i, j].max())
        for i, j in combinations(range(len(names)), 2)
    ]
    table = pd.DataFrame(rows, columns=["first", "second", "lowest", "highest"]).dropna()
    table["gap"] = table["highest"] - table["lowest"]
    return table.sort_values("gap", ascending=False, kind="stable")


def gaps_of_random_lists(comparison: Comparison) -> tuple[pd.DataFrame, int]:
    """Return the median gaps of random lists of the same design, and the number of draws.

    The table has a row for each numeric feature. A last row for meaning has the range of the
    cells' cosine distances in all three columns.
    """
    rng = np.random.default_rng(0)
    features = list(comparison.values.select_dtypes(float))
    values = {name: comparison.values[name].to_numpy() for name in features}
    pool_sds = {name: comparison.pool_sd(name) for name in features}
    cells_by_condition = comparison.cell[np.argsort(comparison.condition, kind="stable")]
    work_per_draw = (len(comparison.cell) / 10 + 200 * len(comparison.names)) * (1 + len(features))
    n_draws = int(np.clip(2e6 // work_per_draw, 3, 99))
    draws = []
    for _ in range(n_draws):
        cell = np.empty_like(comparison.cell)
        shuffled_by_condition = np.argsort(comparison.condition + rng.random(len(cell)))
        cell[shuffled_by_condition] = cells_by_condition
        members = replace(comparison, cell=cell).cell_members()
        gaps = [
            gaps_within_levels(values[name], members, _levels(comparison, name), pool_sds[name])
            for name in features
        ]
        if comparison.unit_vectors is not None:
            gaps.append(np.full(3, np.ptp(_cosine_distances(comparison.unit_vectors, members))))
        draws.append(np.reshape(gaps, (-1, 3)))
    row_names = features if comparison.unit_vectors is None else [*features, MEANING]
    return pd.DataFrame(np.median(draws, axis=0), row_names, GAP_COLUMNS), n_draws
