"""Split-half reliability."""

import numpy as np

N_SPLITS = 50


def split_half_reliability(
    item: np.ndarray, values: np.ndarray, unit: np.ndarray, rng: np.random.Generator
) -> float:
    """Return how well the items' means agree between random halves of the raters or trials.

    `item` and `unit` give each value's item, and its rater (or else its trial), as numbers from 0.
    The correlation is averaged over the splits, and stepped up to the whole by Spearman and Brown's
    formula. A negative one gives 0. The result is NaN if no split allows a correlation.
    """
    n_units = unit.max() + 1
    n_item_halves = 2 * item.max() + 2
    correlations = []
    for _ in range(N_SPLITS):
        half = (rng.permutation(n_units) % 2)[unit]
        item_half = 2 * item + half
        sums = np.bincount(item_half, values, n_item_halves).reshape(-1, 2)
        counts = np.bincount(item_half, minlength=n_item_halves).reshape(-1, 2)
        is_in_both = (counts > 0).all(axis=1)
        means = sums[is_in_both] / counts[is_in_both]
        if len(means) > 3 and (np.ptp(means, axis=0) > 0).all():
            correlations.append(np.corrcoef(means.T)[0, 1])
    if not correlations:
        return np.nan
    r = np.mean(correlations)
    return float(2 * r / (1 + r)) if r > 0 else 0.0
