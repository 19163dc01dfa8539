"""The bins of a feature, and the histogram that shows them."""

import math
from typing import Any

import numpy as np
import pandas as pd
from nicegui import ui
from scipy.ndimage import gaussian_filter1d

COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#b38600", "#56b4e9", "#555555"]  # Okabe-Ito


def _extent(values: pd.Series) -> tuple[float, float, bool]:
    """With whether each whole number can have a bar."""
    present = values.dropna().to_numpy(float)
    low, high = np.quantile(present, [0.002, 0.998], method="nearest")
    return low, high, bool((present % 1 == 0).all() and high - low <= 100)


def step_for(values: pd.Series) -> float:
    """What the ends of a range are rounded to."""
    if values.dtype != float:
        return 1
    low, high, is_whole = _extent(values)
    return 1.0 if is_whole else 10.0 ** math.floor(math.log10((high - low or 1) / 12))


class Histogram(ui.element, component="histogram.js"):
    """The outermost bins also hold the few values that lie far out."""

    def __init__(self, values: pd.Series, bins: int = 40) -> None:
        super().__init__()
        (low, high, is_whole), self.step = _extent(values), step_for(values.astype(float))
        width = self.step * max(1, round((high - low) / self.step / bins))
        start = math.floor(low / self.step) * self.step - 0.5 * is_whole
        self.edges = start + width * np.arange(math.floor((high - start) / width) + 2)
        self.props.update(
            edges=self.edges.tolist(), step=self.step, is_whole=is_whole, colours=COLOURS
        )

    def counts(self, values: pd.Series) -> list[int]:
        inside = values.dropna().to_numpy(float).clip(self.edges[0], self.edges[-1])
        return np.histogram(inside, self.edges)[0].tolist()

    def curve(self, values: pd.Series) -> list[float]:
        """Shares, smoothed unless they are of whole numbers."""
        shares = np.array(self.counts(values)) / max(1, values.count())
        width = len(shares) / 16
        return (shares if self.props["is_whole"] else gaussian_filter1d(shares, width)).tolist()

    def show(self, **props: Any) -> "Histogram":
        self.props.update(props)
        self.update()
        return self
