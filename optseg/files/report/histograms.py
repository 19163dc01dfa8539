"""Histograms in panels, written as SVG. matplotlib would take a second to load and draw them."""

import math
import re
from collections.abc import Iterator, Sequence
from html import escape
from typing import NamedTuple

import numpy as np

from optseg.files.report.plots import COLOURS, shorten_label, svg_data_url

PANEL_WIDTH_PT = 230
PANEL_HEIGHT_PT = 166
# These margins lie between a panel's edges and its plot.
LEFT_MARGIN_PT = 38
RIGHT_MARGIN_PT = 12
TOP_MARGIN_PT = 8
BOTTOM_MARGIN_PT = 34
FONT_SIZE_PT = 9
LETTER_WIDTH_PT = 5.6
LEGEND_ROW_HEIGHT_PT = 15
LEGEND_KEY_WIDTH_PT = 26
# Any more lines than this are all drawn alike.
MAX_LINE_STYLES = 9

_DASHES = ["none", "5.5 2.4", "9.6 2.4 1.5 2.4", "1.5 2.5"]
_GREY = "#dddddd"
_AXIS_STYLE = 'fill="none" stroke="#000" stroke-width="0.8"'
_FAINT_LINE_STYLE = f'stroke="{COLOURS[0]}" stroke-width="1.5" opacity="0.4"'
_PLOT_BOTTOM_PT = PANEL_HEIGHT_PT - BOTTOM_MARGIN_PT  # In SVG, y grows downwards.


class Panel(NamedTuple):
    """One feature's histogram in grey, with lines over it. The bins are drawn equally wide."""

    name: str
    background: np.ndarray  # This has the grey height of each bin.
    lines: Sequence[np.ndarray]  # Each has a height for each bin.
    ticks: Sequence[tuple[float, str]]  # Each is a position from 0 to 1, and its label.


def round_tick_values(low: float, high: float, are_whole: bool = False) -> np.ndarray:
    """Return up to six evenly spaced round numbers within `low` and `high`, for an axis's ticks."""
    min_step = max((high - low) / 5, 1 if are_whole else 0)
    round_steps = 10.0 ** np.floor(np.log10(min_step)) * np.array([1, 2, 5, 10])
    step = round_steps[round_steps >= min_step * (1 - 1e-9)][0]
    multiples = np.arange(np.ceil(low / step - 1e-9), np.floor(high / step + 1e-9) + 1)
    return step * multiples + 0  # Adding 0 takes the sign from -0.


def histograms_data_url(
    panels: Sequence[Panel], background_name: str, line_names: Sequence[str], y_label: str
) -> str:
    """Return the panels in a grid under one legend, as SVG in a data: URL.

    The legend calls the grey histogram `background_name`, and each panel's lines `line_names`.
    """
    n_columns = 2 if len(panels) == 4 else min(3, len(panels))
    width = max(2, n_columns) * PANEL_WIDTH_PT
    if len(line_names) <= MAX_LINE_STYLES:
        line_styles = [_line_style(series) for series in range(len(line_names))]
        legend_names = [background_name, *line_names]
    else:
        line_styles = [_FAINT_LINE_STYLE] * len(line_names)
        legend_names = [background_name, "each list"]
    legend_styles = [f'stroke="{_GREY}" stroke-width="7"', *line_styles]
    legend, legend_height = _svg_legend(legend_names, legend_styles, width)

    elements = [legend]
    for index, panel in enumerate(panels):
        row, column = divmod(index, n_columns)
        panel_label = y_label if column == 0 else ""
        content = "".join(_panel_elements(panel, width / n_columns, line_styles, panel_label))
        x = column * width / n_columns
        y = legend_height + row * PANEL_HEIGHT_PT
        elements.append(f'<g transform="translate({x:g} {y:g})">{content}</g>')
    height = legend_height + math.ceil(len(panels) / n_columns) * PANEL_HEIGHT_PT
    return svg_data_url(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}pt" height="{height}pt" '
        f'viewBox="0 0 {width} {height}" font-size="{FONT_SIZE_PT}" '
        'font-family="DejaVu Sans, Verdana, Arial, sans-serif">'
        f'<rect width="{width}" height="{height}" fill="#fff"/>{"".join(elements)}</svg>'.encode()
    )


def _line_style(series: int) -> str:
    """Return the SVG attributes for the colour and dashes of a line, by its index from 0."""
    colour = COLOURS[series % len(COLOURS)]
    dashes = _DASHES[series % len(_DASHES)]
    return f'stroke="{colour}" stroke-width="1.5" stroke-dasharray="{dashes}"'


def _svg_text(text: str, x: float, y: float, anchor: str = "middle", attributes: str = "") -> str:
    """Return a <text> element, with its text shortened and without characters that XML forbids.

    Any further `attributes` must start with a space.
    """
    content = escape(re.sub(r"[\x00-\x1f\ud800-\udfff\ufffe\uffff]", " ", shorten_label(text)))
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}"{attributes}>{content}</text>'


def _svg_line(
    xs: Sequence[float] | np.ndarray, ys: Sequence[float] | np.ndarray, style: str
) -> str:
    """Return a <polyline> element through some points, with the SVG attributes in `style`."""
    points = " ".join(f"{x:.1f},{y:.1f}" for x, y in zip(xs, ys, strict=True))
    return f'<polyline points="{points}" {style}/>'


def _svg_legend(names: list[str], styles: list[str], width: int) -> tuple[str, int]:
    """Return the SVG of a centred legend with a short line for each name, and its height."""
    longest_name = max(len(shorten_label(name)) for name in names)
    entry_width = LEGEND_KEY_WIDTH_PT + 12 + LETTER_WIDTH_PT * longest_name
    n_columns = int(np.clip(width // entry_width, 1, min(5, len(names))))
    left = (width - n_columns * entry_width) / 2
    elements = []
    for index, (name, style) in enumerate(zip(names, styles, strict=False)):
        row, column = divmod(index, n_columns)
        x = left + column * entry_width
        y = (row + 0.7) * LEGEND_ROW_HEIGHT_PT
        elements.append(_svg_line([x, x + LEGEND_KEY_WIDTH_PT - 6], [y, y], style))
        elements.append(_svg_text(name, x + LEGEND_KEY_WIDTH_PT, y + 3, "start"))
    n_rows = math.ceil(len(names) / n_columns)
    return "".join(elements), n_rows * LEGEND_ROW_HEIGHT_PT + 6


def _panel_elements(
    panel: Panel, width: float, line_styles: list[str], y_label: str
) -> Iterator[str]:
    """Yield the SVG elements of one panel: its grey histogram, lines, axes, ticks and labels."""
    left = LEFT_MARGIN_PT
    right = width - RIGHT_MARGIN_PT
    top = TOP_MARGIN_PT
    bottom = _PLOT_BOTTOM_PT
    max_height = float(np.max([panel.background, *panel.lines]))
    axis_end = 1.05 * max_height if max_height else 1

    def to_y(heights: np.ndarray) -> np.ndarray:
        """Return the y coordinates of heights on the panel's axis."""
        return bottom - heights / axis_end * (bottom - top)

    bin_edges = np.linspace(left, right, len(panel.background) + 1)
    bin_centres = (bin_edges[1:] + bin_edges[:-1]) / 2
    outline = np.r_[0, np.repeat(panel.background, 2), 0]
    yield _svg_line(np.repeat(bin_edges, 2), to_y(outline), f'fill="{_GREY}"')
    for heights, style in zip(panel.lines, line_styles, strict=True):
        yield _svg_line(bin_centres, to_y(heights), f'fill="none" {style}')

    yield _svg_line([left, left, right], [top, bottom, bottom], _AXIS_STYLE)
    for position, label in panel.ticks:
        x = left + position * (right - left)
        yield _svg_line([x, x], [bottom, bottom + 3.5], _AXIS_STYLE)
        yield _svg_text(label, x, bottom + 14)
    tick_values = round_tick_values(0, axis_end)
    for value, y in zip(tick_values, to_y(tick_values), strict=True):
        yield _svg_line([left - 3.5, left], [y, y], _AXIS_STYLE)
        yield _svg_text(f"{value:g}", left - 6, y + 3, "end")
    yield _svg_text(panel.name, (left + right) / 2, bottom + 27)
    yield _svg_text(y_label, -(top + bottom) / 2, 11, attributes=' transform="rotate(-90)"')
