"""The bins of a feature, and the histogram that shows them."""

import math
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from nicegui import ui
from scipy.ndimage import gaussian_filter1d

COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#b38600", "#56b4e9", "#555555"]  # Okabe-Ito


class _Extent(NamedTuple):
    """The range of a feature's values, without the few that lie far out."""

    low: float
    high: float
    is_whole: bool  # whether they are whole numbers, and so few that each can have a bar


def _extent_of(values: pd.Series) -> _Extent:
    """Return the range that holds all but the outer 0.2% of the values on each side."""
    present = values.dropna().to_numpy(float)
    low, high = np.quantile(present, [0.002, 0.998], method="nearest")
    return _Extent(low, high, bool((present % 1 == 0).all() and high - low <= 100))


def rounding_step(values: pd.Series) -> float:
    """Return the power of ten that the ends of a range of these values are rounded to.

    It is 1 for categories and for a small range of whole numbers.
    """
    if values.dtype != float:
        return 1
    extent = _extent_of(values)
    if extent.is_whole:
        return 1.0
    width = extent.high - extent.low if extent.high > extent.low else 1
    return 10.0 ** math.floor(math.log10(width / 12))


class Histogram(ui.element, component="histogram.js"):
    """A chart of one feature. The outermost bins also hold the few values that lie far out."""

    def __init__(self, values: pd.Series, n_bins: int = 40) -> None:
        """Add an empty chart, with about `n_bins` bins that suit these values. `draw` fills it."""
        super().__init__()
        low, high, is_whole = _extent_of(values)
        self.step = rounding_step(values.astype(float))
        bin_width = self.step * max(1, round((high - low) / self.step / n_bins))
        start = math.floor(low / self.step) * self.step
        if is_whole:  # a whole number stands in the middle of its bar
            start -= 0.5
        n_edges = math.floor((high - start) / bin_width) + 2
        self.edges = start + bin_width * np.arange(n_edges)
        self.props.update(
            edges=self.edges.tolist(), step=self.step, is_whole=is_whole, colours=COLOURS
        )

    def bin_counts(self, values: pd.Series) -> list[int]:
        """Return how many of these values fall in each of the chart's bins."""
        clipped = values.dropna().to_numpy(float).clip(self.edges[0], self.edges[-1])
        return np.histogram(clipped, self.edges)[0].tolist()

    def density_curve(self, values: pd.Series) -> list[float]:
        """Return the share of these values in each bin, smoothed unless they are whole numbers."""
        shares = np.array(self.bin_counts(values)) / max(1, values.count())
        if not self.props["is_whole"]:
            shares = gaussian_filter1d(shares, len(shares) / 16)
        return shares.tolist()

    def draw(self, **props: Any) -> None:
        """Change what the chart shows, such as its `counts` or `ranges`. histogram.js lists all."""
        self.props.update(props)
        self.update()
