"""Figures as images that a page can hold, in colours that colour-blind readers can tell apart."""

import base64
import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from optseg.core.slow_imports import matplotlib, matplotlib_figure, umap
from optseg.files.kernel_cache import kernel_cache

Figure = Any  # This is matplotlib's Figure. matplotlib is imported only when something is drawn.

# This is Okabe and Ito's palette, without its faint yellow. Lines and markers differ in shape too.
COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"]
DASHES = ["-", "--", "-.", ":"]
MARKERS = "os^Dv<>PX"
_MAX_MAP_LABELS = 1000
_MAX_LEGEND_ENTRIES = 20
_LABEL_SIZE = (0.08, 0.022)  # These are a label's width and height, as shares of the map's.
_STYLE: dict[Any, Any] = {
    "font.size": 9,
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "text.parse_math": False,  # A user's $ is a dollar sign.
    "svg.fonttype": "none",  # The browser has fonts for every script.
    "svg.hashsalt": "optseg",
}


def line_style(series: int) -> dict[str, Any]:
    """Return matplotlib's keywords for the colour and dashes of a line, by its index from 0."""
    return {"color": COLOURS[series % len(COLOURS)], "linestyle": DASHES[series % len(DASHES)]}


@contextmanager
def new_figure(width: float, height: float) -> Iterator[Figure]:
    """Yield an empty matplotlib figure in the reports' style, with its size in inches.

    The style holds only within the block, so call `figure_data_url` before leaving it.
    """
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield matplotlib_figure.Figure((width, height), layout="constrained")


def figure_data_url(figure: Figure) -> str:
    """Return a matplotlib figure as SVG in a data: URL, for the `src` of an image."""
    stream = io.BytesIO()
    figure.savefig(stream, format="svg", metadata={"Date": None, "Creator": None})
    return svg_data_url(stream.getvalue())


def svg_data_url(svg: bytes) -> str:
    """Return an SVG file as a data: URL, for the `src` of an image."""
    return "data:image/svg+xml;base64," + base64.b64encode(svg).decode()


def shorten_label(text: str, max_length: int = 36) -> str:
    """Return a text that is cut to `max_length` characters, with an ellipsis if it was longer."""
    return text if len(text) <= max_length else text[: max_length - 1] + "…"


def semantic_map(
    vectors: np.ndarray, groups: np.ndarray, group_names: list[str], labels: list[str], metric: str
) -> str:
    """Return a two-dimensional UMAP map of items as a data: URL, with a colour for each group.

    `vectors` has a row for each item, `groups` each item's index into `group_names`, and `labels`
    each item's text, which is shown where there is room. `metric` is a distance that UMAP knows.
    """
    positions = _umap_positions(vectors, metric)
    with new_figure(9.5, 7.5) as figure:
        axes = figure.subplots()
        scatters = []
        for group in range(len(group_names)):
            x, y = positions[groups == group].T
            colour = COLOURS[group % len(COLOURS)]
            marker = MARKERS[group % len(MARKERS)]
            scatters.append(axes.scatter(x, y, s=16, color=colour, marker=marker))
        _label_points_with_room(axes, positions, labels)
        axes.set_axis_off()
        if len(group_names) <= _MAX_LEGEND_ENTRIES:
            names = map(shorten_label, group_names)
            figure.legend(scatters, names, loc="outside upper center", ncols=5)
        return figure_data_url(figure)


def _umap_positions(vectors: np.ndarray, metric: str) -> np.ndarray:
    """Return an x and a y for each row of `vectors`, from UMAP with a fixed seed."""
    with warnings.catch_warnings():
        # The warnings are about TensorFlow, and about a seed meaning one thread.
        warnings.simplefilter("ignore")
        with kernel_cache():
            umap_class = umap.UMAP  # This imports umap, whose kernels must go into the cache.
        n_neighbours = min(15, len(vectors) - 1)
        mapper = umap_class(n_neighbours, metric=metric, init="random", random_state=0)
        return mapper.fit_transform(vectors)


def _label_points_with_room(axes: Any, positions: np.ndarray, labels: list[str]) -> None:
    """Write each point's label beside it, unless that would overlap an earlier label."""
    scaled = (positions - positions.min(axis=0)) / (np.ptp(positions, axis=0) + 1e-9)
    labelled_points: list[int] = []
    for point, label in enumerate(labels[:_MAX_MAP_LABELS]):
        distances = np.abs(scaled[labelled_points] - scaled[point])
        if (distances < _LABEL_SIZE).all(axis=1).any():
            continue
        labelled_points.append(point)
        axes.annotate(
            shorten_label(label, 16),
            positions[point],
            fontsize=7,
            xytext=(3, 2),
            textcoords="offset points",
        )
