"""For regression designs: cover one feature's range evenly, uncorrelated with the others."""

import numpy as np

from optseg.engine.columns import MEAN, USUAL, Block, cosines, z_scores

BINS = 40


def even_weights(values: np.ndarray, n_chosen: int) -> np.ndarray:
    """Each item's chance of being chosen, if every stretch of the range gives as many as it can.

    A thin stretch gives at most half of its items, which leaves a choice for the matching.
    """
    position = _positions(values)
    which = np.minimum(position * BINS, BINS - 1).astype(np.int64)
    supply = np.bincount(which, minlength=BINS)
    most = supply * max(0.5, np.sqrt(n_chosen / len(values)))
    levels = np.sort(np.r_[0, most])
    level = np.interp(n_chosen, [np.minimum(most, level).sum() for level in levels], levels)
    return (np.minimum(most, level) / np.maximum(supply, 1))[which]


def _positions(values: np.ndarray) -> np.ndarray:
    filled = np.where(np.isnan(values), np.nanmedian(values), values)
    return (filled - filled.min()) / (np.ptp(filled) or 1)


def span_blocks(values: np.ndarray, typical: np.ndarray, others: list[np.ndarray]) -> list[Block]:
    position = _positions(values)
    z = position - np.average(position, weights=typical)
    z /= np.sqrt(np.average(z * z, weights=typical)) or 1
    waves, falling = cosines(position, USUAL.cosines)
    blocks = [
        Block(np.column_stack([z, z * z]), np.array([MEAN, MEAN / 4]), pull=np.inf),
        Block(waves, 2 * falling, pull=np.inf),
    ]
    if others:
        products = np.column_stack([z * z_scores(other) for other in others])
        blocks.append(Block(products, np.full(len(others), MEAN / 2), pull=np.inf, centred=True))
    return blocks
