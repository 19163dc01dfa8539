"""The few items whose values are so far out that no lists of one shape can match."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from optseg.core.errors import counted, listing
from optseg.engine.tails import NEGLIGIBLE, extreme_items, tail_of, widening_items
from optseg.stimuli.lists.balance import GAPS, Comparison, balance_table


@dataclass(frozen=True)
class Extremes:
    feature: str
    values: pd.Series  # by id, the furthest first
    without: dict  # the feature's row of the balance table, for the other items

    @property
    def named(self) -> str:
        return named(self.values)


def named(values: pd.Series, most: int = 20) -> str:
    shown = (
        f'"{id}" ({x:,.0f})' if abs(x) >= 1000 else f'"{id}" ({x:.4g})' for id, x in values.items()
    )
    return listing(shown, most)


def _chosen(comparison: Comparison, name: str) -> tuple[np.ndarray, np.ndarray]:
    """A feature's values for the items in the lists alone, and the lists' sizes."""
    values = np.where(comparison.cell >= 0, comparison.values[name], np.nan)
    return values, np.bincount(comparison.cell[comparison.cell >= 0])


def find_extremes(comparison: Comparison, balance: pd.DataFrame, ids: pd.Series) -> list[Extremes]:
    """For each matched feature whose means they keep apart."""
    found = []
    apart = balance[(balance["role"] == "matched") & (balance["mean_gap"] > NEGLIGIBLE)]
    for name in apart["feature"]:
        values, sizes = _chosen(comparison, name)
        if len(items := extreme_items(values, sizes)):
            rest = comparison.values[[name]].copy()
            rest.iloc[items] = np.nan
            others = replace(comparison, values=rest, span=None, directions=None, scales={})
            without = balance_table(others).to_dict("records")[0]
            found.append(Extremes(name, pd.Series(values[items], ids.iloc[items]), without))
    return found


def widening(comparison: Comparison, name: str, ids: pd.Series) -> pd.Series:
    """By id, the values that keep a feature's SDs apart."""
    values, sizes = _chosen(comparison, name)
    items = widening_items(values, sizes)
    return pd.Series(values[items], ids.iloc[items])


def passed_by(comparison: Comparison, ids: pd.Series) -> list[str]:
    """A note for each matched feature whose extreme items the default search did not choose."""
    notes = []
    for name, column in comparison.values.select_dtypes(float).items():
        tail = tail_of(column.to_numpy(), _chosen(comparison, name)[1])
        if comparison.role(name) == "matched" and tail and tail.avoided:
            far = column.set_axis(ids)[~tail.usual & (comparison.cell < 0)].dropna()
            far = far.iloc[np.argsort(-np.abs(far.to_numpy() - column.median()))]
            notes += [
                f"{counted(len(far), 'item')} with extreme {name} stayed out, because too few are "
                f"that extreme to balance: {named(far, 5)}."
            ] * bool(len(far))
    return notes


def with_extremes(balance: pd.DataFrame, extremes: list[Extremes]) -> pd.DataFrame:
    """The balance table with the items' names, and the gaps without them."""
    rows = [
        {"feature": own.feature, "extreme_items": "; ".join(own.values.index)}
        | {f"{column}_without": own.without[column] for column in [*GAPS, "pool_sd"]}
        for own in extremes
    ]
    return balance.merge(pd.DataFrame(rows), "left", "feature") if rows else balance
