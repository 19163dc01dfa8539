"""Where the lists fall short of a match, each with its warning for the user."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from optseg.core.errors import counted, listing, quoted
from optseg.core.option_names import option
from optseg.engine.gaps import sample_sd
from optseg.engine.loss.long_tails import is_long_tailed
from optseg.stimuli.lists.candidates.pool import MEANING
from optseg.stimuli.lists.quality.balance import (
    MISSING_CATEGORY,
    BalanceRow,
    format_gap,
    format_value,
    lowest_and_highest_cells,
)
from optseg.stimuli.lists.quality.comparison import Comparison
from optseg.stimuli.lists.quality.extremes import (
    Extremes,
    list_ids_with_values,
    values_preventing_equal_sds,
)

# Gaps above these are called out. A tenth of an SD is the usual bound for matched groups.
LARGE_MEAN_GAP = 0.1
LARGE_SD_GAP = 0.2
LARGE_KS_GAP = 0.25
LARGE_SHARE_GAP = 0.1
LARGE_SPAN_CORRELATION = 0.1
MIN_CHOSEN_TO_JUDGE_TYPICALITY = 20


class PoorOverlap(NamedTuple):
    """The figures, as text, that show how little the conditions overlap on a feature."""

    condition_means: str  # such as "from 2.10 to 4.30"
    chosen: str  # such as "M = 3.20, SD = 0.15"
    candidates: str


@dataclass(frozen=True)
class Shortfall:
    """One way in which the lists fail to match, with the facts that the methods paragraph needs."""

    kind: Literal[
        "uneven_category",
        "extreme_items",
        "no_values",
        "large_gaps",
        "span_correlation",
        "poor_overlap",
    ]
    feature: str
    warning: str
    row: BalanceRow = field(default_factory=dict)  # for every kind but "poor_overlap"
    items_to_blame: str = ""  # their ids and values, if a few items are the cause
    extremes: Extremes | None = None
    overlap: PoorOverlap | None = None

    @property
    def is_about_gaps(self) -> bool:
        """Return whether this concerns the mean, SD or KS gap of a numeric feature."""
        return self.kind in ("extreme_items", "no_values", "large_gaps")


def find_mismatches(
    comparison: Comparison,
    balance: pd.DataFrame,
    all_extremes: list[Extremes],
    ids: pd.Series,
    *,
    can_exclude: bool,
) -> list[Shortfall]:
    """Return a shortfall for each large gap, and large correlation with the span, in `balance`.

    `can_exclude` is whether the step has the option `exclude`, so that a warning may advise it.
    """
    shortfalls: list[Shortfall] = []
    extremes_by_feature = {extremes.feature: extremes for extremes in all_extremes}
    for row in balance.to_dict("records"):
        feature = row["feature"]
        if row["category"]:
            shortfalls += _category_shortfalls(comparison, row)
        elif row["role"] == MEANING:
            continue
        elif feature in extremes_by_feature:
            shortfalls.append(_extremes_shortfall(row, extremes_by_feature[feature], can_exclude))
        elif len(comparison.names) > 1:
            shortfalls += _numeric_shortfalls(comparison, row, ids)
        r = row.get("span_correlation", 0)
        if abs(r) > LARGE_SPAN_CORRELATION:
            warning = f"{feature} correlates with {comparison.span}: r = {r:.2f}."
            shortfalls.append(Shortfall("span_correlation", feature, warning, row))
    return shortfalls


def _category_shortfalls(comparison: Comparison, row: BalanceRow) -> Iterator[Shortfall]:
    """Yield a shortfall if the cells' shares of a category differ by over 0.1 and 1.5 items."""
    if row["difference"] > max(LARGE_SHARE_GAP, 1.5 / min(comparison.cell_sizes)):
        is_missing = row["category"] == MISSING_CATEGORY
        category = "missing values" if is_missing else quoted(row["category"])
        warning = (
            f"Not matched on {row['feature']}: the share of {category} differs by "
            f"{100 * row['difference']:.0f} percentage points."
        )
        yield Shortfall("uneven_category", row["feature"], warning, row)


def _extremes_shortfall(row: BalanceRow, extremes: Extremes, can_exclude: bool) -> Shortfall:
    """Return the shortfall of a feature whose extreme items rule out equal means and SDs."""
    row_without = extremes.row_without
    count = counted(len(extremes.values), "extreme item")
    pronoun = "it" if len(extremes.values) == 1 else "them"
    items = list_ids_with_values(extremes.values)
    if can_exclude:
        remedy = f"use {option('where')} or {option('exclude')}"
    else:
        remedy = f"use {option('where')}, or delete {pronoun} from your table"
    warning = (
        f"Lists of one shape cannot have equal means and SDs of {extremes.feature}, because of "
        f"{count}: {items}. The mean gap is {format_gap(row['mean_gap'])} with {pronoun} and "
        f"{format_gap(row_without['mean_gap'])} without; the SD gap is "
        f"{format_gap(row['sd_gap'])} and {format_gap(row_without['sd_gap'])}. To leave {pronoun} "
        f"out, {remedy}."
    )
    return Shortfall("extreme_items", extremes.feature, warning, row, items, extremes)


def _numeric_shortfalls(
    comparison: Comparison, row: BalanceRow, ids: pd.Series
) -> Iterator[Shortfall]:
    """Yield a shortfall if a numeric feature has a large gap, or has no value in some cell."""
    feature = row["feature"]
    if np.isnan(row["mean_gap"]) and row["role"] == "matched":
        warning = f"Not matched on {feature}: one of the lists has no value of it at all."
        yield Shortfall("no_values", feature, warning, row)
    is_contrast = row["role"] == "contrast"
    smallest_cell = min(comparison.cell_sizes)
    faults = []
    items_to_blame = ""
    if row["mean_gap"] > LARGE_MEAN_GAP:
        where = "within a level"
        if not is_contrast:
            where = f"({lowest_and_highest_cells(row, comparison, comparison.cell_labels)})"
        faults.append(f"means differ by {format_gap(row['mean_gap'])} SD {where}")
    if row["sd_gap"] > LARGE_SD_GAP and smallest_cell > 2:
        faults.append(f"SDs differ by {format_gap(row['sd_gap'])} of the pool's")
        if not is_contrast:
            values = values_preventing_equal_sds(comparison, feature, ids)
            items_to_blame = list_ids_with_values(values)
    if row["ks_gap"] > max(LARGE_KS_GAP, 2.5 / smallest_cell):
        faults.append(f"its distributions differ in shape (KS gap {format_gap(row['ks_gap'])})")
    if faults:
        warning = f"Not matched on {feature}: {listing(faults)}."
        if items_to_blame:
            warning += f" Equal SDs would need unequal shapes, because of {items_to_blame}."
        yield Shortfall("large_gaps", feature, warning, row, items_to_blame)


def find_poor_overlaps(comparison: Comparison) -> list[Shortfall]:
    """Return a shortfall for each matched feature on which the chosen items are untypical.

    Conditions that barely overlap can be matched only by choosing unusual items.
    """
    if comparison.is_chosen.sum() < MIN_CHOSEN_TO_JUDGE_TYPICALITY:
        return []
    shortfalls = []
    for feature, values in comparison.values.select_dtypes(float).items():
        if comparison.role_of(feature) != "matched" or not _is_choice_untypical(comparison, values):
            continue
        means = values.groupby(comparison.condition).mean()
        overlap = PoorOverlap(
            condition_means=f"from {format_value(means.min())} to {format_value(means.max())}",
            chosen=_format_mean_and_sd(values[comparison.is_chosen]),
            candidates=_format_mean_and_sd(values),
        )
        warning = (
            f"The conditions hardly overlap on {feature}, so they cannot be matched on it with "
            f"typical items. The candidates' means run {overlap.condition_means}. The chosen items "
            f"have {overlap.chosen}, and all candidates have {overlap.candidates}."
        )
        shortfalls.append(Shortfall("poor_overlap", feature, warning, overlap=overlap))
    return shortfalls


def _is_choice_untypical(comparison: Comparison, values: pd.Series) -> bool:
    """Return whether the chosen values have under 0.6 of the pool's SD, or lie far from its means.

    Far is over 0.75 SD from the mean of the candidates of some condition.
    """
    if is_long_tailed(values.to_numpy()):
        values = values.rank()  # a long tail's SD rests on items that typical lists do not have
    pool_sd = sample_sd(values.to_numpy())
    if pool_sd == 0:
        return False
    chosen = values[comparison.is_chosen]
    chosen_means = chosen.groupby(comparison.condition[comparison.is_chosen]).mean()
    shifts = chosen_means - values.groupby(comparison.condition).mean()
    return bool(chosen.std() < 0.6 * pool_sd or shifts.abs().max() > 0.75 * pool_sd)


def _format_mean_and_sd(values: pd.Series) -> str:
    """Write the values' mean and SD as "M = 3.20, SD = 0.15"."""
    return f"M = {format_value(values.mean())}, SD = {format_value(values.std())}"
