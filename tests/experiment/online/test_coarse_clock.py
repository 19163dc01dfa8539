"""A browser that rounds its clock is noted with the trials, and named by the analysis."""

import pytest

from optseg import analyse
from optseg.experiment.storage.responses import read_raters

pytestmark = pytest.mark.browser

ROUNDED_CLOCK = """{
  const now = performance.now.bind(performance);
  performance.now = () => 16.67 * Math.floor(now() / 16.67);
}"""


def test_only_the_person_with_a_coarse_clock_is_named(quick_study, edit, serve, visit):
    folder = edit(quick_study(timeout_ms=0), practice_trials=0)
    address = serve(folder)
    for script in ("", ROUNDED_CLOCK):
        visitor = visit(address, first_script=script)
        while visitor.until("timed", "last") == "timed":
            visitor.page.wait_for_timeout(250)  # The analysis leaves out faster answers.
            visitor.keys("f")
    fine, coarse = sorted(read_raters(folder / "data"), key=lambda rater: rater.rows["time"].min())
    assert coarse.rows["versions"].str.endswith("coarse clock").all()
    (warning,) = (text for text in analyse(folder, min_accuracy=0).warnings if "clock" in text)
    assert coarse.id in warning and fine.id not in warning
