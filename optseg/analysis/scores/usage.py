"""How often each point of a rating scale was used."""

import numpy as np
import pandas as pd

MAX_COUNTED_POINTS = 11
N_BANDS = 10  # in which a finer scale is counted


def scale_usage(ratings: pd.Series, ends: tuple[float, float]) -> pd.Series:
    """Return how often each point of the scale was used, by its label.

    A short scale of whole numbers also lists the points that nobody used. A fine scale is counted
    in ten bands, with labels such as "20..".
    """
    lowest, highest = ends
    if (ratings % 1 == 0).all() and highest - lowest < MAX_COUNTED_POINTS:
        points = np.arange(np.ceil(lowest), highest + 1)
        return ratings.value_counts().reindex(points, fill_value=0).rename("{:g}".format)
    if ratings.nunique() <= MAX_COUNTED_POINTS:
        return ratings.value_counts().sort_index().rename("{:g}".format)
    counts, edges = np.histogram(ratings, N_BANDS, ends)
    return pd.Series(counts, [f"{edge:.4g}.." for edge in edges[:-1]])
