"""Sizes of groups. This file imports no numba, so that power simulation can use it too."""

import numpy as np


def even_sizes(total: int, n_groups: int) -> np.ndarray:
    """Return the most equal sizes that add up to `total`, the larger first: 7 in 3 is 3, 2, 2."""
    return total // n_groups + (np.arange(n_groups) < total % n_groups)
