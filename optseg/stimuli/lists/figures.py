"""The lists' distributions, laid over each other."""

import numpy as np
from matplotlib.axes import Axes

from optseg.engine.tails import is_long_tailed
from optseg.files.report.plots import COLOURS, drawing, image, line_style, shortened
from optseg.stimuli.lists.balance import Comparison

MOST_PANELS, MOST_STYLES, MOST_LINES = 18, 9, 60


def distributions(comparison: Comparison) -> str | None:
    """A panel for each numeric feature: the pool in grey, and a line for each cell."""
    names = list(comparison.values.select_dtypes(float))[:MOST_PANELS]
    if not names:
        return None
    members = comparison.members()[:MOST_LINES]
    columns = 2 if len(names) == 4 else min(3, len(names))
    rows = -(-len(names) // columns)
    with drawing(max(6.4, 3.2 * columns), 2.3 * rows + 0.5) as figure:
        for place, name in enumerate(names, 1):
            axes = figure.add_subplot(rows, columns, place)
            handles = _panel(axes, comparison.values[name].to_numpy(), members)
            axes.set_xlabel(shortened(name))
            axes.set_ylabel("% of items" if (place - 1) % columns == 0 else "")
        labels = [shortened(comparison.label(cell)) for cell in range(len(members))]
        labels = labels if len(members) <= MOST_STYLES else ["each list"]
        across = max(1, min(5, 25 * max(2, columns) // (6 + max(map(len, labels)))))
        place_at = "outside upper center"
        figure.legend(handles[: len(labels) + 1], ["pool", *labels], loc=place_at, ncols=across)
        return image(figure)


def _panel(axes: Axes, values: np.ndarray, members: list[np.ndarray]) -> list:
    present = values[~np.isnan(values)]
    low, high = present.min(), present.max()
    if (present % 1 == 0).all() and high - low <= 25:
        edges = np.arange(low - 0.5, high + 1)
        axes.locator_params("x", integer=True)
    else:
        bins = int(np.clip(1.5 * np.sqrt(min(map(len, members))), 6, 30))
        edges = np.histogram_bin_edges(present, bins)
        if is_long_tailed(present) and low >= 0 and high > 10 * np.median(present):
            # On a linear axis, nearly all items would share the first bin.
            start = float(np.quantile(present[present > 0], 0.05))
            axes.set_xscale("asinh", linear_width=start)
            first, last = np.arcsinh([low / start, high / start])
            edges = start * np.sinh(np.linspace(first, last, bins + 1))
            edges[[0, -1]] = low, high
            powers = 10.0 ** np.arange(np.ceil(np.log10(start)), np.log10(high))
            ticks = powers[:: 1 + len(powers) // 6]
            axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])

    def shares(some: np.ndarray) -> np.ndarray:
        counts = np.histogram(some[~np.isnan(some)], edges)[0]
        return 100 * counts / max(1, counts.sum())

    handles: list = [axes.stairs(shares(values), edges, fill=True, color="#dddddd")]
    for cell, own in enumerate(members):
        style = (
            line_style(cell) if len(members) <= MOST_STYLES else {"color": COLOURS[0], "alpha": 0.4}
        )
        handles += axes.plot((edges[1:] + edges[:-1]) / 2, shares(values[own]), lw=1.5, **style)
    return handles
