"""Swipes, low windows and long words, on a phone as Chromium imitates it."""

import pytest

from optseg import new_study, set_study
from optseg.experiment.responses import read_raters

pytestmark = pytest.mark.browser

UPRIGHT, SIDEWAYS = (320, 520), (568, 270)


@pytest.fixture
def on_phone(tmp_path, edit, serve, visit):
    """Return a function that makes a study in tmp_path / "study", and opens it on a phone."""

    def on_phone(task, size, items=("дом", "стол", "кот", "сад"), texts=(), **settings):
        folder = new_study(tmp_path / "study", items=items, task=task, seed=1)
        set_study(folder, attributes=["pleasant"], trials=2, text=list(texts))
        edit(folder, blank_ms=0, practice_trials=0, **settings)
        return visit(serve(folder), phone=True, size=size)

    return on_phone


def settle(page):
    """Wait until the page has stood still for ten frames."""
    page.evaluate("""async () => {
      for (let still = 0, last; still < 10; last = scrollY) {
        await new Promise(requestAnimationFrame);
        still = scrollY === last ? still + 1 : 0;
      }
    }""")


def swipe(visitor, x, y, across, down):
    session = visitor.context.new_cdp_session(visitor.page)
    for step in range(9):
        point = {"x": x + across * step / 8, "y": y + down * step / 8}
        kind = "touchMove" if step else "touchStart"
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    settle(visitor.page)


def test_a_vertical_swipe_on_the_slider_scrolls_and_leaves_the_answer(on_phone, photos, tmp_path):
    visitor = on_phone("slider", SIDEWAYS, photos)
    visitor.until("trial")
    page, slider = visitor.page, visitor.page.get_by_role("slider")

    def point_at(share):
        slider.evaluate("node => node.scrollIntoView({block: 'center'})")
        settle(page)
        box = slider.bounding_box()
        return box["x"] + share * box["width"], box["y"] + box["height"] / 2

    def check_swipe():
        x, y = point_at(0.9)
        value, scrolled = slider.get_attribute("aria-valuenow"), page.evaluate("scrollY")
        swipe(visitor, x, y, 5, 80)
        assert slider.get_attribute("aria-valuenow") == value
        assert page.evaluate("scrollY") < scrolled

    check_swipe()
    swipe(visitor, *point_at(0.5), -270, 5)
    assert slider.get_attribute("aria-valuenow") == "0"
    page.touchscreen.tap(*point_at(0.5))
    check_swipe()
    visitor.keys("Enter")
    visitor.rate()
    (rater,) = read_raters(tmp_path / "study" / "data")
    assert rater.rows["rating"].iloc[0] == "50"
