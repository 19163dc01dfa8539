"""Figures as images that a page can hold, in colours that colour-blind readers can tell apart."""

import base64
import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Okabe and Ito's palette, without its faint yellow. Lines and markers differ in shape too.
COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"]
DASHES, MARKERS = ["-", "--", "-.", ":"], "os^Dv<>PX"
_STYLE: dict[Any, Any] = {
    "font.size": 9,
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "text.parse_math": False,  # a user's $ is a dollar sign
    "svg.fonttype": "none",  # the browser has fonts for every script
    "svg.hashsalt": "optseg",
}


def line_style(series: int) -> dict[str, Any]:
    return {"color": COLOURS[series % len(COLOURS)], "linestyle": DASHES[series % len(DASHES)]}


@contextmanager
def drawing(width: float, height: float) -> Iterator["Figure"]:
    """A figure in the reports' style. Call `image` on it before leaving."""
    import matplotlib
    from matplotlib.figure import Figure

    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield Figure((width, height), layout="constrained")


def image(figure: "Figure") -> str:
    figure.savefig(stream := io.BytesIO(), format="svg", metadata={"Date": None, "Creator": None})
    return data_address(stream.getvalue())


def data_address(svg: bytes) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(svg).decode()


def shortened(text: str, most: int = 36) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def semantic_map(
    points: np.ndarray, groups: np.ndarray, names: list[str], texts: list[str], metric: str
) -> str:
    """A UMAP map of `points`, with a colour and marker for each group."""
    from optseg.files.kernel_cache import kernel_cache

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about TensorFlow, and about a seed meaning one thread
        with kernel_cache():
            from umap import UMAP

        neighbours = min(15, len(points) - 1)
        mapper = UMAP(neighbours, metric=metric, init="random", random_state=0)
        places = mapper.fit_transform(points)
    with drawing(9.5, 7.5) as figure:
        axes = figure.subplots()
        dots = []
        for group in range(len(names)):
            style = {
                "color": COLOURS[group % len(COLOURS)],
                "marker": MARKERS[group % len(MARKERS)],
            }
            dots.append(axes.scatter(*places[groups == group].T, s=16, **style))
        # Label a point only where there is room, so that the labels can be read.
        unit = (places - places.min(axis=0)) / (np.ptp(places, axis=0) + 1e-9)
        labelled: list[int] = []
        for index, text in enumerate(texts[:1000]):
            if not (np.abs(unit[labelled] - unit[index]) < (0.08, 0.022)).all(axis=1).any():
                labelled.append(index)
                offset = {"xytext": (3, 2), "textcoords": "offset points"}
                axes.annotate(shortened(text, 16), places[index], fontsize=7, **offset)
        axes.set_axis_off()
        if len(names) <= 20:
            figure.legend(dots, map(shortened, names), loc="outside upper center", ncols=5)
        return image(figure)
