"""The lists' distributions, laid over each other."""

import numpy as np

from optseg.engine.tails import is_long_tailed
from optseg.files.report.panels import Panel, histograms, round_values
from optseg.stimuli.lists.balance import Comparison

MOST_PANELS, MOST_LINES = 18, 60


def distributions(comparison: Comparison) -> str | None:
    """A panel for each numeric feature: the pool in grey, and a line for each cell."""
    names = list(comparison.values.select_dtypes(float))[:MOST_PANELS]
    if not names:
        return None
    members = comparison.members()[:MOST_LINES]
    panels = [_panel(name, comparison.values[name].to_numpy(), members) for name in names]
    labels = [comparison.label(cell) for cell in range(len(members))]
    return histograms(panels, "pool", labels, "% of items")


def _panel(name: str, values: np.ndarray, members: list[np.ndarray]) -> Panel:
    present = values[~np.isnan(values)]
    low, high = present.min(), present.max()
    is_count = bool((present % 1 == 0).all() and high - low <= 25)
    bins = int(np.clip(1.5 * np.sqrt(min(map(len, members))), 6, 30))
    edges = np.arange(low - 0.5, high + 1) if is_count else np.histogram_bin_edges(present, bins)
    ticks = round_values(edges[0], edges[-1], is_count)
    places = (ticks - edges[0]) / (edges[-1] - edges[0])
    if not is_count and is_long_tailed(present) and low >= 0 and high > 10 * np.median(present):
        # On a linear axis, nearly all items would share the first bin.
        start = float(np.quantile(present[present > 0], 0.05))
        first, last = np.arcsinh([low / start, high / start])
        edges = start * np.sinh(np.linspace(first, last, bins + 1))
        edges[[0, -1]] = low, high
        powers = 10.0 ** np.arange(np.ceil(np.log10(start)), np.log10(high))
        ticks = powers[:: 1 + len(powers) // 6] if len(powers) else np.array([low, high])
        places = (np.arcsinh(ticks / start) - first) / (last - first)

    def shares(some: np.ndarray) -> np.ndarray:
        counts = np.histogram(some[~np.isnan(some)], edges)[0]
        return 100 * counts / max(1, counts.sum())

    lines = [shares(values[own]) for own in members]
    return Panel(name, shares(values), lines, list(zip(places, _labels(ticks), strict=True)))


def _labels(ticks: np.ndarray) -> list[str]:
    """With as many digits as tell them apart."""
    written = ([f"{tick:.{digits}g}" for tick in ticks] for digits in range(6, 18))
    return next((own for own in written if len(set(own)) == len(own)), [""] * len(ticks))
