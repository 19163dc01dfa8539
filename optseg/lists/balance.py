"""How well lists match: the table, the same for random lists, and plain warnings."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np
import pandas as pd

from optseg.engine.gaps import Gaps, gaps, mean_cosine_distance, spread
from optseg.lists.pool import MEANING

GAPS = list(Gaps._fields)
MISSING = "(missing)"
# Gaps above these are called out. A tenth of an SD is the usual bound for matched groups.
LARGE_MEAN_GAP, LARGE_SD_GAP, LARGE_KS_GAP = 0.1, 0.2, 0.25


@dataclass
class Comparison:
    """Candidates in cells. A cell is a list within a condition."""

    values: pd.DataFrame  # candidates x features
    cell: np.ndarray  # of each candidate, or -1
    names: list[str]  # of the cells
    condition: np.ndarray  # of each candidate
    # For a contrasted feature, each cell's level: only cells that share one should match.
    levels: dict[str, np.ndarray] = field(default_factory=dict)
    span: str | None = None
    directions: np.ndarray | None = None

    def members(self, cell: np.ndarray | None = None) -> list[np.ndarray]:
        cell = self.cell if cell is None else cell
        order = np.argsort(cell, kind="stable")
        return np.split(order, np.searchsorted(cell[order], np.arange(len(self.names))))[1:]

    def role(self, name: str) -> str:
        return "contrast" if name in self.levels else "span" if name == self.span else "matched"

    def label(self, cell: int) -> str:
        return f"list {self.names[cell]}" if self.names[cell].isdecimal() else self.names[cell]


def _feature_gaps(comparison: Comparison, name: str, members: list[np.ndarray]) -> np.ndarray:
    values = comparison.values[name].to_numpy()
    levels = comparison.levels.get(name, np.zeros(len(members)))
    groups = [[values[members[c]] for c in np.flatnonzero(levels == at)] for at in set(levels)]
    found = [gaps(group, spread(values)) for group in groups if len(group) > 1]
    return np.max(found, axis=0) if found else np.full(3, np.nan)


def _cosine_distances(directions: np.ndarray, members: list[np.ndarray]) -> np.ndarray:
    present = ~np.isnan(directions[:, 0])
    return np.array([mean_cosine_distance(directions[own[present[own]]]) for own in members])


def _rows(comparison: Comparison) -> Iterator[dict[str, object]]:
    members = comparison.members()

    def per_cell(prefix: str, figures: Iterable[float]) -> dict[str, object]:
        return dict(zip((f"{prefix}_{name}" for name in comparison.names), figures, strict=True))

    def category(name: str, value: str, holds: np.ndarray) -> dict[str, object]:
        shares = np.array([holds[own].mean() for own in members])
        row = {"feature": name, "role": "matched", "category": value}
        return row | per_cell("mean", shares) | {"difference": np.ptp(shares)}

    for name, column in comparison.values.items():
        if column.dtype == float:
            lists = [column.iloc[own] for own in members]
            means = np.array([values.mean() for values in lists])
            yield (
                {"feature": name, "role": comparison.role(name), "category": ""}
                | per_cell("mean", means)
                | per_cell("sd", [values.std() for values in lists])
                | dict(zip(GAPS, _feature_gaps(comparison, name, members), strict=True))
                | {"difference": np.ptp(means), "pool_mean": column.mean()}
                | {"pool_sd": spread(column.to_numpy())}
                | _span_correlation(comparison, name, members)
            )
        else:
            for value in sorted(column[comparison.cell >= 0].dropna().unique()):
                yield category(name, value, (column == value).to_numpy(bool))
        if column[comparison.cell >= 0].isna().any():
            yield category(name, MISSING, column.isna().to_numpy())
    if comparison.directions is not None:
        distances = _cosine_distances(comparison.directions, members)
        row = {"feature": MEANING, "role": MEANING, "category": "", "difference": np.ptp(distances)}
        yield row | per_cell("mean", distances)


def _span_correlation(comparison: Comparison, name: str, members: list[np.ndarray]) -> dict:
    if comparison.span in (None, name):
        return {}
    found = _correlations(comparison, comparison.span, name, members)
    return {"span_correlation": max(found[~np.isnan(found)], key=abs, default=np.nan)}


def _correlations(comparison: Comparison, a: str, b: str, members: list[np.ndarray]) -> np.ndarray:
    both = comparison.values[[a, b]]
    return np.array([both.iloc[own].corr().iloc[0, 1] for own in members])


def correlation_gap(comparison: Comparison) -> float:
    """The most that two cells differ in the correlation between two matched features."""
    numeric = comparison.values.select_dtypes(float)
    numeric = numeric.drop(columns=list(comparison.levels))
    tables = np.array([numeric.iloc[own].corr() for own in comparison.members()])
    ranges = [np.ptp(tables[:, i, j]) for i, j in combinations(range(numeric.shape[1]), 2)]
    return pd.Series(ranges, dtype=float).max()


def balance_table(comparison: Comparison) -> pd.DataFrame:
    """A row for each numeric feature, each category, and meaning."""
    table = pd.DataFrame(list(_rows(comparison)))
    cells = [f"{figure}_{name}" for name in comparison.names for figure in ("mean", "sd")]
    columns = ["feature", "role", "category", *cells, *GAPS, "difference", "pool_mean", "pool_sd"]
    columns += ["span_correlation"] * (comparison.span is not None)
    return table.reindex(columns=columns).round(6)


def random_gaps(comparison: Comparison) -> pd.DataFrame:
    """The median gaps of random lists with the same sizes and conditions, by feature."""
    rng = np.random.default_rng(0)
    by_condition = np.argsort(comparison.condition, kind="stable")
    numeric = list(comparison.values.select_dtypes(float))
    work = (len(comparison.cell) / 10 + 200 * len(comparison.names)) * (1 + len(numeric))
    draws = []
    for _ in range(int(np.clip(2e6 // work, 3, 99))):
        cell = np.empty_like(comparison.cell)
        shuffled = np.argsort(comparison.condition + rng.random(len(cell)))
        cell[shuffled] = comparison.cell[by_condition]
        members = comparison.members(cell)
        draw = [_feature_gaps(comparison, name, members) for name in numeric]
        if comparison.directions is not None:
            draw.append(np.full(3, np.ptp(_cosine_distances(comparison.directions, members))))
        draws.append(np.reshape(draw, (-1, 3)))
    names = numeric + [MEANING] * (comparison.directions is not None)
    table = pd.DataFrame(np.median(draws, axis=0), names, GAPS)
    table.attrs["draws"] = len(draws)
    return table


def mismatches(comparison: Comparison, balance: pd.DataFrame) -> list[str]:
    """A plain sentence for each feature on which the cells do not match."""
    members, found = comparison.members(), []
    smallest = min(map(len, members))
    for row in balance.to_dict("records"):
        name = row["feature"]
        if row["category"]:
            if row["difference"] > max(0.1, 1.5 / smallest):
                found.append(
                    f'Not matched on {name}: the share of "{row["category"]}" differs by '
                    f"{100 * row['difference']:.0f} percentage points."
                )
        elif row["role"] == MEANING or len(members) == 1:
            continue
        elif row["mean_gap"] > LARGE_MEAN_GAP:
            means = np.array([row[f"mean_{cell}"] for cell in comparison.names])
            low, high = int(means.argmin()), int(means.argmax())
            ends = (
                f" ({means[low]:.4g} in {comparison.label(low)}, "
                f"{means[high]:.4g} in {comparison.label(high)})"
            )
            where = " within a level" if row["role"] == "contrast" else ends
            found.append(f"Not matched on {name}: means differ by {row['mean_gap']:.2f} SD{where}.")
        elif row["sd_gap"] > LARGE_SD_GAP and smallest > 2:
            found.append(f"Not matched on {name}: SDs differ by {row['sd_gap']:.2f} of the pool's.")
        elif row["ks_gap"] > max(LARGE_KS_GAP, 2.5 / smallest):
            found.append(f"Not matched on {name}: its shapes differ (KS gap {row['ks_gap']:.2f}).")
        elif np.isnan(row["mean_gap"]) and row["role"] == "matched":
            found.append(f"Not matched on {name}: one of the lists has no value of it at all.")
        if abs(row.get("span_correlation", 0)) > 0.1:
            found.append(
                f"{name} correlates with {comparison.span}: r = {row['span_correlation']:.2f}."
            )
    return found


def oddities(comparison: Comparison) -> list[str]:
    """Conditions that barely overlap can be matched only by choosing unusual items."""
    found = []
    for name, column in comparison.values.select_dtypes(float).items():
        chosen, pool_sd = column[comparison.cell >= 0], spread(column.to_numpy())
        if comparison.role(name) != "matched" or pool_sd == 0 or len(chosen) < 20:
            continue
        own_means = column.groupby(comparison.condition).mean()
        shift = chosen.groupby(comparison.condition[comparison.cell >= 0]).mean() - own_means
        if chosen.std() < 0.6 * pool_sd or shift.abs().max() > 0.75 * pool_sd:
            found.append(
                f"The conditions hardly overlap on {name}, so they cannot be matched on it with "
                f"typical items. The candidates' means run from {own_means.min():.4g} to "
                f"{own_means.max():.4g}; the chosen items have a mean of {chosen.mean():.4g}, and "
                f"{chosen.std() / pool_sd:.2f} of the pool's SD."
            )
    return found
