"""The few items whose values are so far out that no lists of one shape can match."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from optseg.core.errors import counted, listing
from optseg.engine.loss.long_tails import (
    NEGLIGIBLE_GAP,
    find_long_tail,
    items_preventing_equal_means,
    items_preventing_equal_sds,
)
from optseg.stimuli.lists.quality.balance import GAP_COLUMNS, BalanceRow, balance_table
from optseg.stimuli.lists.quality.comparison import Comparison


@dataclass(frozen=True)
class Extremes:
    """The chosen items that keep the lists' means of one feature apart."""

    feature: str
    values: pd.Series  # by id, the furthest first
    row_without: BalanceRow  # the feature's row of the balance table, for the other items


def list_ids_with_values(values: pd.Series, max_items: int = 20) -> str:
    """Write values by id as one text, such as '"the" (29,449) and "of" (812.5)'."""
    texts = []
    for item_id, value in values.items():
        number = f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"
        texts.append(f'"{item_id}" ({number})')
    return listing(texts, max_items)


def _chosen_values(comparison: Comparison, feature: str) -> np.ndarray:
    """Return a feature's value for each candidate, with NaN for those that are in no list."""
    return np.where(comparison.is_chosen, comparison.values[feature], np.nan)


def find_extremes(comparison: Comparison, balance: pd.DataFrame, ids: pd.Series) -> list[Extremes]:
    """Return the extreme items of each matched feature whose means such items keep apart."""
    extremes = []
    is_unequal = (balance["role"] == "matched") & (balance["mean_gap"] > NEGLIGIBLE_GAP)
    for feature in balance["feature"][is_unequal]:
        values = _chosen_values(comparison, feature)
        items = items_preventing_equal_means(values, np.array(comparison.cell_sizes))
        if not len(items):
            continue
        other_values = comparison.values[[feature]].copy()
        other_values.iloc[items] = np.nan
        without_extremes = replace(
            comparison, values=other_values, span=None, unit_vectors=None, recorded_sds={}
        )
        row_without = balance_table(without_extremes).to_dict("records")[0]
        extremes.append(Extremes(feature, pd.Series(values[items], ids.iloc[items]), row_without))
    return extremes


def values_preventing_equal_sds(comparison: Comparison, feature: str, ids: pd.Series) -> pd.Series:
    """Return, by id, the chosen items' values that keep the lists' SDs of a feature apart."""
    values = _chosen_values(comparison, feature)
    items = items_preventing_equal_sds(values, np.array(comparison.cell_sizes))
    return pd.Series(values[items], ids.iloc[items])


def notes_on_avoided_extremes(comparison: Comparison, ids: pd.Series) -> list[str]:
    """Return a note for each matched feature whose extreme items the default search left out."""
    notes = []
    for feature, values in comparison.values.select_dtypes(float).items():
        if comparison.role_of(feature) != "matched":
            continue
        tail = find_long_tail(values.to_numpy(), np.array(comparison.cell_sizes))
        if tail is None or not tail.avoids_extremes:
            continue
        avoided = values.set_axis(ids)[~tail.is_ordinary & ~comparison.is_chosen].dropna()
        if len(avoided):
            furthest_first = avoided.iloc[np.argsort(-np.abs(avoided.to_numpy() - values.median()))]
            notes.append(
                f"{counted(len(avoided), 'item')} with extreme {feature} stayed out, because too "
                f"few are that extreme to balance: {list_ids_with_values(furthest_first, 5)}."
            )
    return notes


def add_extremes_columns(balance: pd.DataFrame, all_extremes: list[Extremes]) -> pd.DataFrame:
    """Return the balance table with any extreme items' names, and the gaps without those items."""
    if not all_extremes:
        return balance
    rows = []
    for extremes in all_extremes:
        row = {"feature": extremes.feature, "extreme_items": "; ".join(extremes.values.index)}
        for column in [*GAP_COLUMNS, "pool_sd"]:
            row[f"{column}_without"] = extremes.row_without[column]
        rows.append(row)
    return balance.merge(pd.DataFrame(rows), how="left", on="feature")
