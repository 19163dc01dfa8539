"""Split-half reliability."""

import numpy as np

SPLITS = 50


def split_half(
    item: np.ndarray, values: np.ndarray, unit: np.ndarray, rng: np.random.Generator
) -> float:
    """The correlation between two random halves of the units (raters, or else trials), averaged
    over splits and stepped up to the whole by Spearman and Brown's formula."""
    found, n_units = [], unit.max() + 1
    for _ in range(SPLITS):
        key = 2 * item + (rng.permutation(n_units) % 2)[unit]
        sums, counts = (
            np.bincount(key, w, 2 * item.max() + 2).reshape(-1, 2) for w in (values, None)
        )
        both = (counts > 0).all(axis=1)
        halves = sums[both] / counts[both]
        if len(halves) > 3 and (np.ptp(halves, axis=0) > 0).all():
            found.append(np.corrcoef(halves.T)[0, 1])
    if not found:
        return np.nan
    return float(2 * np.mean(found) / (1 + np.mean(found))) if np.mean(found) > 0 else 0.0
