import base64
from xml.etree import ElementTree

import numpy as np
import pytest

from optseg.files.report.histograms import (
    BOTTOM_MARGIN_PT,
    PANEL_HEIGHT_PT,
    Panel,
    histograms_data_url,
    round_tick_values,
)


def drawn(name, n_lines):
    panel = Panel(name, np.ones(3), [np.array([0.0, 2, 4])] * n_lines, [(0.5, "tick")])
    address = histograms_data_url([panel], "pool", [f"list {n}" for n in range(n_lines)], "%")
    return ElementTree.fromstring(base64.b64decode(address.partition(",")[2]))


def test_heights_are_to_scale_and_any_name_is_text():
    image = drawn("<a>&\x07", 2)
    assert {"<a>& ", "pool", "list 1", "tick"} <= set(image.itertext())
    line = image.findall("{*}g/{*}polyline[@stroke-dasharray]")[0].get("points")
    heights = [
        PANEL_HEIGHT_PT - BOTTOM_MARGIN_PT - float(point.split(",")[1]) for point in line.split()
    ]
    assert (
        heights[0] == 0 and heights[2] == pytest.approx(2 * heights[1], abs=0.2) and heights[1] > 0
    )


def test_many_lines_share_one_name():
    texts = set(drawn("x", 12).itertext())
    assert "each list" in texts and "list 1" not in texts


def test_ticks_are_round_and_in_range():
    assert round_tick_values(-0.25, 0.7) == pytest.approx([-0.2, 0, 0.2, 0.4, 0.6])
    assert round_tick_values(1.5, 3.5, are_whole=True).tolist() == [2, 3]
    assert round_tick_values(1200, 9900).tolist() == [2000, 4000, 6000, 8000]
