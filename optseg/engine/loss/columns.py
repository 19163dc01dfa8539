"""Every aim of the matching, written as columns whose means should be equal in all cells.

Equal means of a feature's z-scores match its means, equal means of their squares match its SDs,
and equal means of cosines of its ranks match the shape of its distribution.
"""

from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np

from optseg.engine.gaps import sample_sd
from optseg.engine.loss.long_tails import LongTail, find_long_tail, log_scales
from optseg.engine.problem import Columns
from optseg.engine.simd import padded_zeros

# What a gap of one SD in each kind of column costs. Means and SDs get published, so come first.
MEAN_COST = 50.0
CORRELATION_COST = 0.5
# A long tail is usually analysed as logarithms. A gap in their means costs this many times as much
# as one in other means, since it has to hold out against the tail's mean and SD (see
# methods/long_tail_search.py).
LOG_MEAN_COST_FACTOR = 2.5
# The pull toward the pool's mean, SD and shape, on the same scale as the costs.
MEAN_PULL = 0.15
SQUARE_PULL = 0.5
SHAPE_PULL = 0.035
# A long tail's SD rests on a few items, and says little about what is typical.
TAIL_SQUARE_PULL = 0.02
# Past these limits, more columns slow the search more than they help it.
MAX_COSINES = 360
MAX_CORRELATED_FEATURES = 16
# In a long tail, a z-score counts up to this in a correlation.
MAX_Z_IN_CORRELATION = 3.0
# What it costs to choose an extreme item needlessly, and to have several in one list.
EXTREME_CHOSEN_COST = 1000.0
EXTREME_UNEVEN_COST = 5.0


class FeatureCosts(NamedTuple):
    """What gaps in a feature's mean, square and first cosine cost, and how many cosines it has."""

    mean: float
    square: float
    shape: float
    n_cosines: int


SPLITTING_COSTS = FeatureCosts(MEAN_COST, 30.0, 1.0, 24)
# Choosing from a pool leaves the freedom to match finer detail than splitting does.
SELECTING_COSTS = FeatureCosts(MEAN_COST, 60.0, 0.65, 40)
# These are for a factor within one of its levels, whose SD is a fraction of the pool's.
WITHIN_LEVEL_COSTS = FeatureCosts(7.5, 4.5, 0.5, 24)


@dataclass
class Block:
    """Some columns of the loss, which all compare the same cells."""

    values: np.ndarray  # items x columns, not yet scaled
    weights: np.ndarray  # what each column's squared gaps cost
    # A number for each condition: cells with the same number are compared. None compares all.
    group: np.ndarray | None = None
    pull: np.ndarray | float = SHAPE_PULL  # what it costs for the chosen items to be untypical
    is_centred: bool = False  # if so, it is pulled toward zero, and not toward the pool
    has_moments: bool = False  # if so, its columns are a mean, a square, and then the shape
    is_long_tailed: bool = False  # if so, that mean and square are those of a long tail


def z_scores(values: np.ndarray) -> np.ndarray:
    """Return standardised values. NaN becomes 0, which leaves a list's sum alone.

    A constant becomes 0 too.
    """
    values = np.ascontiguousarray(values, float)  # a table's column is slow to pass over
    is_missing = np.isnan(values)
    if is_missing.any():
        z = np.zeros(len(values))
        z[~is_missing] = z_scores(values[~is_missing])
        return z
    if len(values) < 2 or (values == values[0]).all():
        return np.zeros(len(values))
    z = values - values.sum() / len(values)
    z /= np.sqrt((z * z).sum() / (len(values) - 1))
    return z


def cosine_basis(positions: np.ndarray, n_cosines: int) -> tuple[np.ndarray, np.ndarray]:
    """Return √2 cos(kπx) for positions x from 0 to 1, as positions x k, and the weights 1 / k.

    With weights 1 / k² their gaps would add up to the Cramér-von Mises distance. Ours fall more
    slowly, because the largest gap between two distributions is often a narrow one.
    """
    cosines = np.empty((n_cosines, len(positions)), np.float32)
    first = np.cos(np.pi * positions)
    previous = np.ones(len(positions))
    current = first
    for k in range(n_cosines):
        cosines[k] = np.sqrt(2) * current
        previous, current = current, 2 * first * current - previous
    return cosines.T, 1 / np.arange(1, n_cosines + 1)


def _tail_moments(values: np.ndarray, tail: LongTail) -> tuple[np.ndarray, np.ndarray]:
    """Return the columns that match a long tail's mean and its SD, with 0 for extreme items.

    They are z-scores and centred half squares, on the scale of the ordinary items.
    """
    ordinary = values[tail.is_ordinary]
    z = np.where(tail.is_ordinary, (values - ordinary.mean()) / (sample_sd(ordinary) or 1), 0)
    squares = np.minimum(z * z, tail.max_square)
    # Half of a gap in squares is the gap in SDs. As z-scores, the squares would hide that gap.
    return z, np.where(tail.is_ordinary, squares - squares[tail.is_ordinary].mean(), 0) / 2


def extreme_item_blocks(values: np.ndarray, tail: LongTail) -> list[Block]:
    """Return a block that keeps extreme items unchosen, or spreads them evenly, if there are any.

    They have a column to themselves, so that no other item is moved to make up for them.
    """
    is_extreme = ~tail.is_ordinary & ~np.isnan(values)
    if not is_extreme.any():
        return []
    if tail.avoids_extremes:
        column = is_extreme[:, None].astype(float)
        return [Block(column, np.array([EXTREME_CHOSEN_COST]), pull=np.inf, is_centred=True)]
    column = np.where(is_extreme, z_scores(values), 0)[:, None]
    return [Block(column, np.array([EXTREME_UNEVEN_COST]))]


def log_block(values: np.ndarray, mean_cost: float) -> Block:
    """Return the columns that match the means of a long tail's logarithms."""
    logs = np.array([z_scores(scale) for scale in log_scales(values)])
    return Block(logs.T, np.full(len(logs), LOG_MEAN_COST_FACTOR * mean_cost / len(logs)))


def feature_block(
    values: np.ndarray,
    objective: str,
    weight: float,
    costs: FeatureCosts,
    tail: LongTail | None = None,
) -> Block:
    """Return the columns that match one feature.

    They match its mean under the objective "variance", its SD too under "kplus", and its shape too
    under "distribution". Only that last objective uses `costs` and `tail`.
    """
    z = z_scores(values)
    if objective == "variance":
        return Block(z[:, None], np.array([weight]), pull=MEAN_PULL / MEAN_COST)
    has_value = ~np.isnan(values)
    squares = z_scores(z * z if has_value.all() else np.where(has_value, z * z, np.nan))
    if objective == "kplus":
        return Block(np.array([z, squares]).T, np.full(2, weight), pull=MEAN_PULL / MEAN_COST)

    distinct, value_index, counts = np.unique(
        values[has_value], return_inverse=True, return_counts=True
    )
    ranks = (np.cumsum(counts) - counts / 2) / max(1, has_value.sum())
    n_cosines = max(0, min(costs.n_cosines, len(distinct) - 1))
    cosines, cosine_weights = cosine_basis(ranks, n_cosines)
    columns = np.zeros((len(values), 2 + n_cosines), np.float32)
    columns[:, 0], columns[:, 1] = (z, squares) if tail is None else _tail_moments(values, tail)
    if n_cosines:
        centred = cosines - counts @ cosines / counts.sum()
        columns[has_value, 2:] = centred.astype(np.float32)[value_index]
    square_pull = SQUARE_PULL if tail is None else TAIL_SQUARE_PULL
    return Block(
        columns,
        weights=weight * np.r_[costs.mean, costs.square, costs.shape * cosine_weights],
        pull=np.r_[MEAN_PULL, square_pull, np.full(n_cosines, SHAPE_PULL)],
        is_centred=tail is not None,
        has_moments=True,
        is_long_tailed=tail is not None,
    )


def feature_blocks(
    features: np.ndarray,
    weights: np.ndarray,
    objective: str,
    cell_sizes: np.ndarray,
    is_selecting: bool = False,
) -> list[Block]:
    """Return the blocks that match all columns of `features`, which is items x features.

    Each feature has one. The objective "distribution" adds blocks for their correlations and for
    long tails. `is_selecting` says that some items will stay unchosen.
    """
    n_features = features.shape[1]
    columns = np.asfortranarray(features).T
    tails: list[LongTail | None] = [None] * n_features
    if objective == "distribution":
        tails = [find_long_tail(values, cell_sizes) for values in columns]
    costs = SELECTING_COSTS if is_selecting else SPLITTING_COSTS
    max_cosines_each = max(4, MAX_COSINES // max(1, n_features))
    costs = costs._replace(n_cosines=min(costs.n_cosines, max_cosines_each))
    blocks = [
        feature_block(values, objective, weight, costs, tail)
        for values, weight, tail in zip(columns, weights, tails, strict=True)
    ]
    if objective == "distribution" and n_features > 1:
        blocks.append(_correlation_block(blocks, weights))
    long_tails = {feature: tail for feature, tail in enumerate(tails) if tail}
    for feature in long_tails:
        blocks.append(log_block(columns[feature], weights[feature] * MEAN_COST))
    for feature, tail in long_tails.items():
        blocks += extreme_item_blocks(columns[feature], tail)
    return blocks


def _correlation_block(blocks: list[Block], weights: np.ndarray) -> Block:
    """Return the columns that match the correlations between the features with most weight.

    `blocks` and `weights` have an entry for each feature. A column is the product of two z-scores.
    """
    heaviest = np.argsort(-weights, kind="stable")[:MAX_CORRELATED_FEATURES]
    z = {}
    for feature in heaviest:
        z[feature] = blocks[feature].values[:, 0]
        if blocks[feature].is_long_tailed:
            z[feature] = z[feature].clip(-MAX_Z_IN_CORRELATION, MAX_Z_IN_CORRELATION)
    pairs = list(combinations(heaviest, 2))
    products = np.array([z[i] * z[j] for i, j in pairs]).T
    return Block(products, CORRELATION_COST * np.sqrt([weights[i] * weights[j] for i, j in pairs]))


def assemble_columns(
    blocks: list[Block], condition: np.ndarray, pool_weights: np.ndarray | None
) -> Columns:
    """Scale the blocks by their weights, and set them side by side as the objective of a search.

    `condition` is each item's. The chosen items are pulled toward the pool's means, in which each
    item counts as `pool_weights` says. When every item is chosen, pass None: there is no pull.
    """
    n_conditions = int(condition.max()) + 1
    values = padded_zeros(len(condition), sum(len(block.weights) for block in blocks))
    width = values.shape[1]
    group = np.zeros((n_conditions, width), np.int64)
    pull = np.zeros(width)
    is_tail_moment = np.zeros(width, bool)
    is_moment = np.zeros(width, bool)
    start = 0
    for block in blocks:
        columns = slice(start, start + len(block.weights))
        start = columns.stop
        scale = np.sqrt(block.weights).astype(np.float32)
        np.multiply(block.values, scale, out=values[:, columns], casting="same_kind")
        is_tail_moment[columns][:2] = block.is_long_tailed
        is_moment[columns][:2] = block.has_moments
        if block.group is not None:
            group[:, columns] = block.group[:, None]
        if pool_weights is None:
            continue
        pull[columns] = np.minimum(1, block.pull / block.weights)
        if block.is_centred:
            continue
        group_of_item = group[condition, columns.start]
        for number in np.unique(group_of_item):
            members = group_of_item == number
            pool_means = np.average(values[members, columns], 0, pool_weights[members])
            values[members, columns] -= pool_means
    return Columns(
        values,
        group,
        pull,
        is_tail_moment=is_tail_moment,
        is_other_moment=is_moment & ~is_tail_moment,
    )
