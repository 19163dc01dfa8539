"""Sizes of groups. It imports no numba, so that power simulation can use it too."""

import numpy as np


def shared_out(total: int, parts: int) -> np.ndarray:
    """As equal as can be, with the larger ones first."""
    return total // parts + (np.arange(parts) < total % parts)
