"""The figure of the lists' distributions, laid over each other."""

from typing import NamedTuple

import numpy as np

from optseg.engine.loss.long_tails import is_long_tailed
from optseg.files.report.histograms import Panel, histograms_data_url, round_tick_values
from optseg.stimuli.lists.quality.comparison import Comparison

MAX_PANELS = 18
MAX_LINES = 60


class _Axis(NamedTuple):
    """The horizontal axis of a histogram."""

    bin_edges: np.ndarray
    ticks: np.ndarray
    tick_positions: np.ndarray  # from 0 to 1


def draw_distributions(comparison: Comparison) -> str | None:
    """Return the source of an image with histograms of each numeric feature, or None without any.

    Each panel has the pool in grey, and a line for each cell.
    """
    features = list(comparison.values.select_dtypes(float))[:MAX_PANELS]
    if not features:
        return None
    members = comparison.cell_members()[:MAX_LINES]
    panels = [
        _histogram_panel(name, comparison.values[name].to_numpy(), members) for name in features
    ]
    return histograms_data_url(panels, "pool", comparison.cell_labels[:MAX_LINES], "% of items")


def _histogram_panel(feature: str, values: np.ndarray, members: list[np.ndarray]) -> Panel:
    """Return one feature's histograms, for all `values` and for each cell's `members`."""
    n_bins = int(np.clip(1.5 * np.sqrt(min(map(len, members))), 6, 30))
    axis = _choose_axis(values[~np.isnan(values)], n_bins)
    pool_percentages = _percent_per_bin(values, axis.bin_edges)
    lines = [_percent_per_bin(values[items], axis.bin_edges) for items in members]
    ticks = list(zip(axis.tick_positions, _tick_labels(axis.ticks), strict=True))
    return Panel(feature, pool_percentages, lines, ticks)


def _choose_axis(values: np.ndarray, n_bins: int) -> _Axis:
    """Return a bin for each whole number of a small count, or else `n_bins` bins over the range."""
    low, high = values.min(), values.max()
    is_count = bool((values % 1 == 0).all() and high - low <= 25)
    if not is_count and is_long_tailed(values) and low >= 0 and high > 10 * np.median(values):
        # On a linear axis, nearly all items would share the first bin.
        return _logarithmic_axis(values, n_bins)
    edges = np.arange(low - 0.5, high + 1) if is_count else np.histogram_bin_edges(values, n_bins)
    ticks = round_tick_values(edges[0], edges[-1], is_count)
    return _Axis(edges, ticks, (ticks - edges[0]) / (edges[-1] - edges[0]))


def _logarithmic_axis(values: np.ndarray, n_bins: int) -> _Axis:
    """Return an axis that is logarithmic except near zero, with ticks at the powers of ten."""
    low, high = values.min(), values.max()
    linear_up_to = float(np.quantile(values[values > 0], 0.05))
    start, stop = np.arcsinh([low / linear_up_to, high / linear_up_to])
    edges = linear_up_to * np.sinh(np.linspace(start, stop, n_bins + 1))
    edges[[0, -1]] = low, high
    powers = 10.0 ** np.arange(np.ceil(np.log10(linear_up_to)), np.log10(high))
    ticks = powers[:: 1 + len(powers) // 6] if len(powers) else np.array([low, high])
    return _Axis(edges, ticks, (np.arcsinh(ticks / linear_up_to) - start) / (stop - start))


def _percent_per_bin(values: np.ndarray, bin_edges: np.ndarray) -> np.ndarray:
    """Return the percentage of the values that falls in each bin, leaving out NaN."""
    counts, _ = np.histogram(values[~np.isnan(values)], bin_edges)
    return 100 * counts / max(1, counts.sum())


def _tick_labels(ticks: np.ndarray) -> list[str]:
    """Write the ticks with as many digits as tell them apart, or as "" if no number does."""
    for n_digits in range(6, 18):
        labels = [f"{tick:.{n_digits}g}" for tick in ticks]
        if len(set(labels)) == len(labels):
            return labels
    return [""] * len(ticks)
