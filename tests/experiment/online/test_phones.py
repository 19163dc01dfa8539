"""Swipes, low windows and long words, on a phone as Chromium imitates it."""

import pytest

from optseg import new_study, set_study
from optseg.experiment.storage.responses import read_raters

pytestmark = pytest.mark.browser

UPRIGHT, SIDEWAYS = (320, 520), (568, 270)


@pytest.fixture
def on_phone(tmp_path, edit, serve, visit):
    """Return a function that makes a study in tmp_path / "study", and opens it on a phone."""

    def on_phone(task, size, items=("дом", "стол", "кот", "сад"), texts=(), **settings):
        folder = new_study(tmp_path / "study", items=items, task=task, seed=1)
        trials = 1 if task == "best-worst" else 2
        set_study(folder, attributes=["pleasant"], trials=trials, text=list(texts))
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


def lowest_edge(page):
    return page.locator("#stage .placed").evaluate_all(
        "nodes => Math.max(...nodes.map((node) => node.getBoundingClientRect().bottom))"
    )


@pytest.mark.parametrize("task", ["likert", "slider"])
def test_pages_and_scales_fit_a_phone_that_is_held_or_turned_sideways(on_phone, task):
    visitor = on_phone(task, SIDEWAYS)
    page = visitor.page
    while visitor.next() != "trial":
        if page.locator("button").count() == 1:
            assert lowest_edge(page) <= SIDEWAYS[1], visitor.now
        assert page.locator("#scroll_cue").is_visible() == (lowest_edge(page) > SIDEWAYS[1])
        assert page.locator(".long").count() == 0  # No line of the consent is hidden in its box.
        page.locator("button").first.tap()
    assert lowest_edge(page) <= SIDEWAYS[1]
    page.set_viewport_size({"width": UPRIGHT[0], "height": UPRIGHT[1]})
    visitor.keys("3", "Enter")
    visitor.until("trial")
    page.set_viewport_size({"width": SIDEWAYS[0], "height": SIDEWAYS[1]})
    settle(page)
    assert lowest_edge(page) <= SIDEWAYS[1] and page.locator("#scroll_cue").is_hidden()
    assert min(target.bounding_box()["height"] for target in page.locator(".target").all()) >= 40


def test_an_arrow_leads_to_the_end_of_a_high_page_and_gives_no_answer(on_phone):
    visitor = on_phone("best-worst", SIDEWAYS)
    visitor.until("trial")
    page, cue = visitor.page, visitor.page.locator("#scroll_cue")
    assert cue.is_visible()
    box = cue.bounding_box()
    for _ in range(4):  # The last taps come after it has gone.
        page.touchscreen.tap(70, box["y"] + box["height"] / 2)
        settle(page)
    assert cue.is_hidden() and lowest_edge(page) <= box["y"]
    assert page.locator("[aria-pressed=true]").count() == 0


@pytest.mark.parametrize("size", [UPRIGHT, SIDEWAYS, (1366, 600)])
def test_the_buttons_of_a_long_consent_form_come_after_its_last_line(on_phone, size):
    form = "You may stop at any time, and you need not say why. " * 70 + "Ask the committee."
    visitor = on_phone("likert", size, texts=[f"consent={form}"])
    assert visitor.next() == "choice"
    page = visitor.page
    assert page.locator("#scroll_cue").is_visible() and page.locator(".long").count() == 0
    text = page.get_by_text("Ask the committee.").bounding_box()
    assert size[1] < text["y"] + text["height"] <= page.locator("button").first.bounding_box()["y"]


def test_a_long_notice_has_the_arrow_too(on_phone):
    visitor = on_phone("likert", SIDEWAYS, texts=["thanks=" + "Thank you. " * 80])
    visitor.rate()
    assert visitor.page.locator("#scroll_cue").is_visible()


def edges_of(page, word):
    """Return the left and right edges of each line that the word takes up."""
    return page.get_by_text(word).evaluate(
        """(node, word) => {
          const [range, start] = [new Range(), node.textContent.indexOf(word)];
          range.setStart(node.firstChild, start);
          range.setEnd(node.firstChild, start + word.length);
          return [...range.getClientRects()].map(({left, right}) => [left, right]);
        }""",
        word,
    )


@pytest.mark.parametrize("points", [5, 9])
def test_long_labels_stand_at_their_ends_of_the_scale(on_phone, points):
    low, high = "совершенно неудовлетворительно", "исключительно привлекательно"
    texts = [f"likert.low={low}", f"likert.high={high}"]
    visitor = on_phone("likert", UPRIGHT, texts=texts, likert_points=points)
    visitor.until("trial")
    for word in low.split():
        ((left, _),) = edges_of(visitor.page, word)
        assert 0 <= left < 5
    for word in high.split():
        ((_, right),) = edges_of(visitor.page, word)
        assert 315 < right <= 320


def test_the_words_of_a_best_worst_trial_are_whole_and_of_one_size(on_phone):
    words = ["дом", "стол", "высокопревосходительство", "человеконенавистничество"]
    visitor = on_phone("best-worst", UPRIGHT, words)
    visitor.until("trial")
    assert [len(edges_of(visitor.page, word)) for word in words] == [1, 1, 1, 1]
    for width, height in (UPRIGHT, SIDEWAYS):
        visitor.page.set_viewport_size({"width": width, "height": height})
        settle(visitor.page)
        sizes = visitor.page.locator("[data-role=item]").evaluate_all(
            "nodes => nodes.map((node) => parseFloat(getComputedStyle(node).fontSize))"
        )
        assert len(sizes) == 4 and max(sizes) == min(sizes) >= 14


def test_a_screen_reader_names_each_pictures_buttons(on_phone, photos):
    visitor = on_phone("best-worst", UPRIGHT, photos)
    visitor.until("trial")
    names = [button.get_attribute("aria-label") for button in visitor.page.locator("button").all()]
    assert names == [*(f"{end} {n}" for end in ("most", "least") for n in "1234"), "Next"]


@pytest.mark.parametrize("language, date", [("he", "Mar 3, 2027"), ("de", "03.03.2027")])
def test_the_date_of_a_first_visit_is_in_the_language_of_the_texts(
    quick_study, serve, visit, language, date
):
    folder = quick_study(language=language)
    visitor = visit(serve(folder), first_script="Date.now = () => +new Date(2027, 2, 3, 12)")
    visitor.until("key")
    visitor.page.reload()
    assert visitor.next() == "welcome_back" and date in visitor.now["text"]
