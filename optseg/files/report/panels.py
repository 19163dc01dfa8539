"""Histograms in panels, written as SVG. matplotlib would take a second to load and draw them."""

import re
from collections.abc import Iterator, Sequence
from html import escape
from typing import NamedTuple

import numpy as np

from optseg.files.report.plots import COLOURS, data_address, shortened

# A panel, and the margins around its plot, in points.
WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM = 230, 166, 38, 12, 8, 34
FONT, LETTER, LEGEND_ROW, KEY = 9, 5.6, 15, 26
MOST_STYLES = 9
_DASHES = ["none", "5.5 2.4", "9.6 2.4 1.5 2.4", "1.5 2.5"]
_GREY = "#dddddd"


class Panel(NamedTuple):
    """The bins are of equal width on the page."""

    name: str
    background: np.ndarray  # the height of each bin
    lines: Sequence[np.ndarray]
    ticks: Sequence[tuple[float, str]]  # places from 0 to 1, and their labels


def round_values(low: float, high: float, whole: bool = False) -> np.ndarray:
    """Up to six evenly spaced round numbers from `low` to `high`."""
    least = max((high - low) / 5, 1 if whole else 0)
    steps = 10.0 ** np.floor(np.log10(least)) * np.array([1, 2, 5, 10])
    step = steps[steps >= least * (1 - 1e-9)][0]
    return step * np.arange(np.ceil(low / step - 1e-9), np.floor(high / step + 1e-9) + 1) + 0


def histograms(panels: Sequence[Panel], background: str, lines: Sequence[str], unit: str) -> str:
    """An image. `background` and `lines` are the names in its legend."""
    columns = 2 if len(panels) == 4 else min(3, len(panels))
    width = max(2, columns) * WIDTH
    is_styled = len(lines) <= MOST_STYLES
    styles = [_style(series, is_styled) for series in range(len(lines))]
    names = list(lines) if is_styled else ["each list"]
    legend, top = _legend(
        [background, *names], [f'stroke="{_GREY}" stroke-width="7"', *styles], width
    )
    parts = [legend]
    for place, panel in enumerate(panels):
        row, column = divmod(place, columns)
        drawn = "".join(_panel(panel, width / columns, styles, unit * (column == 0)))
        x, y = column * width / columns, top + row * HEIGHT
        parts.append(f'<g transform="translate({x:g} {y:g})">{drawn}</g>')
    height = top + -(-len(panels) // columns) * HEIGHT
    return data_address(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}pt" height="{height}pt" '
        f'viewBox="0 0 {width} {height}" font-size="{FONT}" '
        'font-family="DejaVu Sans, Verdana, Arial, sans-serif">'
        f'<rect width="{width}" height="{height}" fill="#fff"/>{"".join(parts)}</svg>'.encode()
    )


def _style(series: int, is_styled: bool) -> str:
    if not is_styled:
        return f'stroke="{COLOURS[0]}" stroke-width="1.5" opacity="0.4"'
    colour, dashes = COLOURS[series % len(COLOURS)], _DASHES[series % len(_DASHES)]
    return f'stroke="{colour}" stroke-width="1.5" stroke-dasharray="{dashes}"'


def _text(text: str, x: float, y: float, anchor: str = "middle", more: str = "") -> str:
    storable = re.sub(r"[\x00-\x1f\ud800-\udfff\ufffe\uffff]", " ", shortened(text))
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}"{more}>{escape(storable)}</text>'


def _line(xs: Sequence[float] | np.ndarray, ys: Sequence[float] | np.ndarray, style: str) -> str:
    points = " ".join(f"{x:.1f},{y:.1f}" for x, y in zip(xs, ys, strict=True))
    return f'<polyline points="{points}" {style}/>'


def _legend(names: list[str], styles: list[str], width: int) -> tuple[str, int]:
    """Its SVG and its height."""
    each = KEY + 12 + LETTER * max(len(shortened(name)) for name in names)
    across = int(np.clip(width // each, 1, min(5, len(names))))
    parts = []
    for place, (name, style) in enumerate(zip(names, styles, strict=False)):
        row, column = divmod(place, across)
        x, y = (width - across * each) / 2 + column * each, (row + 0.7) * LEGEND_ROW
        parts += [_line([x, x + KEY - 6], [y, y], style), _text(name, x + KEY, y + 3, "start")]
    return "".join(parts), -(-len(names) // across) * LEGEND_ROW + 6


def _panel(panel: Panel, width: float, styles: list[str], unit: str) -> Iterator[str]:
    right, floor, axis = (
        width - RIGHT,
        HEIGHT - BOTTOM,
        'fill="none" stroke="#000" stroke-width="0.8"',
    )
    ceiling = 1.05 * float(np.max([panel.background, *panel.lines])) or 1

    def up(values: np.ndarray) -> np.ndarray:
        return floor - values / ceiling * (floor - TOP)

    edges = np.linspace(LEFT, right, len(panel.background) + 1)
    steps = np.r_[0, np.repeat(panel.background, 2), 0]
    yield _line(np.repeat(edges, 2), up(steps), f'fill="{_GREY}"')
    for heights, style in zip(panel.lines, styles, strict=True):
        yield _line((edges[1:] + edges[:-1]) / 2, up(heights), f'fill="none" {style}')
    yield _line([LEFT, LEFT, right], [TOP, floor, floor], axis)
    for place, label in panel.ticks:
        x = LEFT + place * (right - LEFT)
        yield _line([x, x], [floor, floor + 3.5], axis) + _text(label, x, floor + 14)
    marks = round_values(0, ceiling)
    for mark, y in zip(marks, up(marks), strict=True):
        yield _line([LEFT - 3.5, LEFT], [y, y], axis) + _text(f"{mark:g}", LEFT - 6, y + 3, "end")
    yield _text(panel.name, (LEFT + right) / 2, floor + 27)
    yield _text(unit, -(TOP + floor) / 2, 11, more=' transform="rotate(-90)"')
