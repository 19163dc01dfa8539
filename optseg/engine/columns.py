"""Every wish about the lists, as columns whose means should be equal across them."""

from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np

from optseg.engine.gaps import spread
from optseg.engine.lanes import padded_zeros
from optseg.engine.problem import Columns
from optseg.engine.tails import Tail, log_scales, tail_of

# What a gap of one SD in each kind of column costs. Means and SDs get published, so come first.
MEAN, PRODUCT = 50.0, 0.5
# A long tail is usually analysed as logarithms. A gap in their means costs this many times as much
# as one in other means, since it has to hold out against the tail's mean and SD (see shapes.py).
LOG_MEAN = 2.5
# The pull toward the pool's mean, SD and shape, on the same scale.
PULL_MEAN, PULL_SQUARE, PULL = 0.15, 0.5, 0.035
# A long tail's SD rests on a few items, and says little about what is typical.
PULL_TAIL_SQUARE = 0.02
# Past these, more columns slow the search more than they help it.
MOST_COSINES, MOST_FEATURES_PAIRED = 360, 16
# In a long tail, a z-score counts up to this in a correlation.
MOST_Z_PAIRED = 3.0
# What it costs to choose an extreme item needlessly, and to have several in one list.
AVOID, SHARE_OUT = 1000.0, 5.0


class Detail(NamedTuple):
    """What gaps in a feature's mean, square and first cosine cost, and how many cosines it has."""

    mean: float
    square: float
    shape: float
    cosines: int


USUAL = Detail(MEAN, 30.0, 1.0, 24)
# Choosing from a pool leaves the freedom to match finer detail than splitting does.
FINE = Detail(MEAN, 60.0, 0.65, 40)
# For a factor within one of its levels, whose SD is a fraction of the pool's.
WITHIN_LEVEL = Detail(7.5, 4.5, 0.5, 24)


@dataclass
class Block:
    """Columns that compare the same cells."""

    values: np.ndarray  # items x columns, not yet scaled
    weights: np.ndarray  # what each column's squared gaps cost
    group: np.ndarray | None = None  # per condition; None compares all cells
    pull: np.ndarray | float = PULL
    centred: bool = False  # then it is pulled toward zero, and not toward the pool
    tailed: bool = False  # then its first two columns are the mean and square of a long tail
    has_moments: bool = False  # then they are a mean and a square, and the rest are shape


def z_scores(values: np.ndarray) -> np.ndarray:
    """Standardised values. Missing ones become 0, which leaves a list's sum alone."""
    values = np.ascontiguousarray(values, float)  # a table's column is slow to pass over
    if (absent := np.isnan(values)).any():
        z = np.zeros(len(values))
        z[~absent] = z_scores(values[~absent])
        return z
    if len(values) < 2 or (values == values[0]).all():
        return np.zeros(len(values))
    z = values - values.sum() / len(values)
    z /= np.sqrt((z * z).sum() / (len(values) - 1))
    return z


def cosines(positions: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Cosines of positions from 0 to 1, with their weights.

    With weights 1 / k² their gaps would add up to the Cramér-von Mises distance. Ours fall more
    slowly, because the largest gap between two distributions is often a narrow one.
    """
    waves = np.empty((count, len(positions)), np.float32)
    first = np.cos(np.pi * positions)
    before, wave = np.ones(len(positions)), first
    for k in range(count):
        waves[k] = np.sqrt(2) * wave
        before, wave = wave, 2 * first * wave - before
    return waves.T, 1 / np.arange(1, count + 1)


def _tail_moments(values: np.ndarray, tail: Tail) -> tuple[np.ndarray, np.ndarray]:
    """Z-scores and their squares, on the scale of the usual items."""
    usual = values[tail.usual]
    z = np.where(tail.usual, (values - usual.mean()) / (spread(usual) or 1), 0)
    square = np.minimum(z * z, tail.most_square)
    # Half of a gap in squares is the gap in SDs. As z-scores, the squares would hide that gap.
    return z, np.where(tail.usual, square - square[tail.usual].mean(), 0) / 2


def extreme_blocks(values: np.ndarray, tail: Tail) -> list[Block]:
    """A column for the extreme items alone, so that no other item is moved to make up for them."""
    extreme = ~tail.usual & ~np.isnan(values)
    if not extreme.any():
        return []
    if tail.avoided:
        return [Block(extreme[:, None].astype(float), np.array([AVOID]), pull=np.inf, centred=True)]
    return [Block(np.where(extreme, z_scores(values), 0)[:, None], np.array([SHARE_OUT]))]


def log_block(values: np.ndarray, mean_cost: float) -> Block:
    """Return the columns that match the means of a long tail's logarithms."""
    logs = np.array([z_scores(scale) for scale in log_scales(values)])
    return Block(logs.T, np.full(len(logs), LOG_MEAN * mean_cost / len(logs)))


def feature_block(
    values: np.ndarray, objective: str, weight: float, detail: Detail, tail: Tail | None = None
) -> Block:
    """One feature's columns under `variance`, `kplus` or `distribution`."""
    z, present = z_scores(values), ~np.isnan(values)
    if objective == "variance":
        return Block(z[:, None], np.array([weight]), pull=PULL_MEAN / MEAN)
    square = z_scores(z * z if present.all() else np.where(present, z * z, np.nan))
    if objective == "kplus":
        return Block(np.array([z, square]).T, np.full(2, weight), pull=PULL_MEAN / MEAN)

    distinct, which, counts = np.unique(values[present], return_inverse=True, return_counts=True)
    ranks = (np.cumsum(counts) - counts / 2) / max(1, present.sum())
    count = max(0, min(detail.cosines, len(distinct) - 1))
    waves, falling = cosines(ranks, count)
    columns = np.zeros((len(values), 2 + count), np.float32)
    columns[:, 0], columns[:, 1] = (z, square) if tail is None else _tail_moments(values, tail)
    if count:
        columns[present, 2:] = (waves - counts @ waves / counts.sum()).astype(np.float32)[which]
    pull = np.r_[PULL_MEAN, PULL_TAIL_SQUARE if tail else PULL_SQUARE, np.full(count, PULL)]
    weights = weight * np.r_[detail.mean, detail.square, detail.shape * falling]
    tailed = tail is not None
    return Block(columns, weights, pull=pull, centred=tailed, tailed=tailed, has_moments=True)


def feature_blocks(
    features: np.ndarray,
    weights: np.ndarray,
    objective: str,
    sizes: np.ndarray,
    selecting: bool = False,
) -> list[Block]:
    """A block for each column of `features`, and one for the correlations between them.

    `sizes` are those of the cells to fill.
    """
    count, features = features.shape[1], np.asfortranarray(features)
    tails = [tail_of(own, sizes) if objective == "distribution" else None for own in features.T]
    fine = FINE if selecting else USUAL
    detail = fine._replace(cosines=min(fine.cosines, max(4, MOST_COSINES // max(1, count))))
    blocks = [
        feature_block(features[:, j], objective, weights[j], detail, tails[j]) for j in range(count)
    ]
    if objective == "distribution" and count > 1:
        heaviest = np.argsort(-weights, kind="stable")[:MOST_FEATURES_PAIRED]
        z = {j: blocks[j].values[:, 0] for j in heaviest}
        z |= {j: z[j].clip(-MOST_Z_PAIRED, MOST_Z_PAIRED) for j in heaviest if tails[j]}
        pairs = list(combinations(heaviest, 2))
        products = np.array([z[i] * z[j] for i, j in pairs]).T
        costs = PRODUCT * np.sqrt([weights[i] * weights[j] for i, j in pairs])
        blocks.append(Block(products, costs))
    blocks += [log_block(features[:, j], weights[j] * MEAN) for j in range(count) if tails[j]]
    tailed = [(own, tail) for own, tail in zip(features.T, tails, strict=True) if tail]
    return blocks + [block for own, tail in tailed for block in extreme_blocks(own, tail)]


def assemble(blocks: list[Block], condition: np.ndarray, typical: np.ndarray | None) -> Columns:
    """Scale the blocks and set them side by side.

    The chosen items are pulled toward the pool, in which each item counts as `typical` says.
    When every item is chosen, `typical` is None and there is no pull.
    """
    n, n_conditions = len(condition), int(condition.max()) + 1
    values = padded_zeros(n, sum(len(block.weights) for block in blocks))
    group = np.zeros((n_conditions, values.shape[1]), np.int64)
    pull = np.zeros(values.shape[1])
    tailed, moments = np.zeros((2, values.shape[1]), bool)
    stop = 0
    for block in blocks:
        own = slice(stop, stop := stop + len(block.weights))
        scale = np.sqrt(block.weights).astype(np.float32)
        np.multiply(block.values, scale, out=values[:, own], casting="same_kind")
        tailed[own][:2], moments[own][:2] = block.tailed, block.has_moments
        if block.group is not None:
            group[:, own] = block.group[:, None]
        if typical is None:
            continue
        pull[own] = np.minimum(1, block.pull / block.weights)
        if block.centred:
            continue
        group_of = group[condition, own.start]
        for members in (group_of == number for number in np.unique(group_of)):
            values[members, own] -= np.average(values[members, own], 0, typical[members])
    return Columns(values, group, pull, tailed=tailed, moments=moments & ~tailed)
