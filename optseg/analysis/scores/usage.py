"""How often each point of a rating scale was used."""

import numpy as np
import pandas as pd

MOST_POINTS, BANDS = 11, 10


def scale_usage(ratings: pd.Series, ends: tuple[float, float]) -> pd.Series:
    """Counts by point, those that nobody used included. A fine scale is counted in ten bands."""
    if (ratings % 1 == 0).all() and ends[1] - ends[0] < MOST_POINTS:
        points = np.arange(np.ceil(ends[0]), ends[1] + 1)
        return ratings.value_counts().reindex(points, fill_value=0).rename("{:g}".format)
    if ratings.nunique() <= MOST_POINTS:
        return ratings.value_counts().sort_index().rename("{:g}".format)
    counts, edges = np.histogram(ratings, BANDS, ends)
    return pd.Series(counts, [f"{edge:.4g}.." for edge in edges[:-1]])
