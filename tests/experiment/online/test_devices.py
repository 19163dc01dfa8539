"""Slow screens, iPads, old browsers and small phones, as far as Chromium can imitate them."""

import runpy
from itertools import combinations
from pathlib import Path

import pytest

from optseg import export_study, new_study, set_study
from optseg.experiment.default_texts import read_default_texts
from optseg.experiment.storage.responses import read_raters

pytestmark = pytest.mark.browser
Jatos = runpy.run_path(str(Path(__file__).with_name("stand_in.py")))["Jatos"]

# Each frame claims to come 1000 / window.rate ms after the last, however busy this machine is.
SCREEN_OF_RATE = """{
  window.rate = %s;
  const request = requestAnimationFrame;
  let [real, claimed] = [0, performance.now()];
  window.requestAnimationFrame = (callback) => request((time) => {
    if (time !== real) [real, claimed] = [time, claimed + 1000 / window.rate];
    callback(claimed);
  });
  performance.now = () => claimed + 1;
  Object.defineProperty(Event.prototype, "timeStamp", {get: () => claimed + 1});
}"""
NO_TIME_STAMPS = 'Object.defineProperty(KeyboardEvent.prototype, "timeStamp", {value: 0})'
SAFARI_15_6 = """
delete AbortSignal.timeout;
delete window.DecompressionStream;
delete Document.prototype.fullscreenEnabled;
delete Element.prototype.requestFullscreen;
"""
SAFARI_14 = SAFARI_15_6 + "delete Array.prototype.findLastIndex; delete window.BroadcastChannel;"
# Every text and control that is on the screen.
MEASURE = """() => {
  const root = document.querySelector("#notice:not([hidden])") ?? document.querySelector("#stage");
  const shown = (selector) => [...root.querySelectorAll(selector)].filter((n) => n.offsetWidth);
  const texts = shown(".paragraph, code, input").map((node) => ({
    text: node.textContent,
    size: parseFloat(getComputedStyle(node).fontSize),
    is_cut: Boolean(node.closest(".long:not([data-role=text])")),
  }));
  const controls = shown("button, a, input, [role=slider]");
  const boxes = controls.map((node) => node.getBoundingClientRect().toJSON());
  return {texts, boxes, width: document.documentElement.scrollWidth};
}"""


def stored_rows(folder):
    (rater,) = read_raters(folder / "data")
    return rater.rows


def answer_all(visitor):
    while visitor.until("timed", "last") == "timed":
        visitor.keys("f")


@pytest.fixture
def on_jatos(tmp_path):
    servers = []

    def on_jatos(folder):
        servers.append(Jatos(export_study(folder, to="jatos", out=tmp_path / "study.jzip")))
        return servers[-1].link

    yield on_jatos
    for server in servers:
        server.shutdown()
        server.server_close()


def test_a_slow_screen_is_asked_to_change_before_consent(quick_study, edit, serve, visit):
    folder = edit(quick_study(prime_ms=50, mask_ms=50, timeout_ms=0), practice_trials=0)
    visitor = visit(serve(folder), first_script=SCREEN_OF_RATE % 30)
    visitor.skips_slow_screen = False
    assert visitor.next() == "keyboard"
    for _ in range(2):
        visitor.keys("Space")
        assert visitor.next() == "slow_screen"
    assert visitor.now["text"] == read_default_texts("en")["online"]["slow_screen"]
    visitor.page.evaluate("window.rate = 49.9")
    visitor.keys("Space")
    answer_all(visitor)
    rows = stored_rows(folder)
    assert set(rows["frame_rate"]) == {"49.9"} and set(rows["prime_ms"]) == {"60.1"}


def test_a_screen_that_slows_down_later_pauses_the_trials(quick_study, edit, serve, visit):
    folder = edit(quick_study(fixation_ms=1000, timeout_ms=0), practice_trials=0)
    visitor = visit(serve(folder), first_script=SCREEN_OF_RATE % 60)
    visitor.skips_slow_screen = False
    visitor.until("timed")
    visitor.page.evaluate("window.rate = 30")
    while visitor.now["name"] == "timed":
        visitor.keys("f")
        visitor.until("timed", "slow_screen", "last")
    assert visitor.now["name"] == "slow_screen"
    visitor.page.evaluate("window.rate = 60")
    visitor.keys("Space")
    assert visitor.next() == "timed"


def test_keys_without_a_time_stamp_count(quick_study, edit, serve, visit):
    folder = edit(quick_study(timeout_ms=0), practice_trials=0)
    answer_all(visit(serve(folder), first_script=NO_TIME_STAMPS))
    rows = stored_rows(folder)
    assert set(rows["key"]) == {"f"} and (rows["rt"].astype(float) > 0).all()
    assert set(rows["age"]) == {"=24"}


def test_the_enter_that_picks_a_candidate_does_not_send_the_answer(folder, serve, visit):
    visitor = visit(serve(folder))
    visitor.until("question")
    visitor.type("二十")
    enter = {"type": "rawKeyDown", "key": "Enter", "code": "Enter", "windowsVirtualKeyCode": 229}
    visitor.context.new_cdp_session(visitor.page).send("Input.dispatchKeyEvent", enter)
    visitor.type("歳")
    visitor.keys("Enter")
    visitor.rate()
    assert set(stored_rows(folder)["age"]) == {"二十歳"}


def test_a_timed_task_runs_without_what_safari_15_lacks(quick_study, edit, serve, visit):
    folder = edit(quick_study(timeout_ms=0), practice_trials=0)
    answer_all(visit(serve(folder), first_script=SAFARI_15_6))
    (rater,) = read_raters(folder / "data")
    assert rater.is_complete and set(rater.rows["key"]) == {"f"}


@pytest.mark.parametrize(
    "host, lacks", [("serve", SAFARI_14), ("on_jatos", SAFARI_15_6)], ids=["own", "JATOS"]
)
def test_an_old_browser_is_told_so_in_the_studys_language(small_study, visit, request, host, lacks):
    address = request.getfixturevalue(host)(small_study("likert", language="fr"))
    page = visit(address, first_script=lacks).page
    page.wait_for_selector("#old_browser")
    assert page.inner_text("body").strip() == read_default_texts("fr")["online"]["old_browser"]


def test_a_script_that_does_not_arrive_leaves_no_blank_page(folder, serve, visit):
    page = visit(serve(folder)).page
    page.route("**/keys.js", lambda route: route.abort())
    page.reload()
    page.wait_for_selector("#problem")
    assert page.inner_text("body").strip() == read_default_texts("en")["online"]["problem"]


def test_each_paragraph_and_button_is_read_from_its_own_side(folder, serve, visit):
    mixed, english = "Prolific יעביר לך את התשלום.", "The word שלום means peace."
    texts = [f"consent={mixed}\n\n{english}", f"thanks={mixed}", "online.finish=סיום!"]
    set_study(folder, text=texts, completion_link="http://127.0.0.1/never-opened")
    visitor = visit(serve(folder))

    def starts_on_the_right(text):
        return visitor.page.get_by_text(text).evaluate(
            """(node, text) => {
              const letters = document.createTreeWalker(node, NodeFilter.SHOW_TEXT).nextNode();
              const start = letters.data.indexOf(text);
              const [first, last] = [start, start + text.length - 1].map((at) => {
                const range = new Range();
                range.setStart(letters, at), range.setEnd(letters, at + 1);
                return range.getBoundingClientRect().left;
              });
              return first > last;
            }""",
            text,
        )

    visitor.next()
    assert starts_on_the_right(mixed) and not starts_on_the_right(english)
    visitor.keys("1")
    visitor.rate()
    assert starts_on_the_right(mixed) and starts_on_the_right("סיום!")


def check_sizes(visitor):
    found = visitor.page.evaluate(MEASURE)
    assert found["width"] <= 320 and found["texts"]
    assert [text for text in found["texts"] if text["size"] < 14 or text["is_cut"]] == []
    for box in found["boxes"]:
        assert min(box["width"], box["height"]) >= 40 and 0 <= box["left"] < box["right"] <= 320
    for a, b in combinations(found["boxes"], 2):
        across = min(a["right"], b["right"]) - max(a["left"], b["left"])
        down = min(a["bottom"], b["bottom"]) - max(a["top"], b["top"])
        assert min(across, down) <= 0.1, "Two controls overlap."


@pytest.mark.parametrize(
    "task, settings, has_pictures",
    [
        ("best-worst", {}, False),
        ("best-worst", {}, True),
        ("slider", {"unknown": '"Ich kenne dieses Wort nicht"'}, False),
        ("likert", {"likert_points": 7}, False),
        ("likert", {"likert_points": 9, "unknown": '"Ich kenne dieses Bild nicht"'}, True),
    ],
)
def test_a_narrow_phone_has_large_texts_and_buttons(
    tmp_path, photos, edit, serve, visit, task, settings, has_pictures
):
    words = [f"Wilhelmina-Françoise van 't Hoff, Donaudampfschifffahrtskapitänin {n}" for n in "12"]
    items = photos if has_pictures else [*words, "Eva", "Annemarije"]
    folder = new_study(tmp_path / "study", items=items, task=task, language="de", seed=1)
    options = ["Weiblich", "Männlich", "Ein anderes Geschlecht, oder mehr als eines davon", *"ABCD"]
    edit(folder, blank_ms=0, completion_code='"C0DE"', **settings)
    text = (folder / "study.toml").read_text("utf-8")
    question = f'\n[[questions]]\nname = "many"\ntext = "Was trifft zu?"\noptions = {options}\n'
    (folder / "study.toml").write_text(text + question, "utf-8")
    visitor = visit(serve(folder, pilot=True), phone=True, size=(320, 454))
    while (name := visitor.next()) != "last":
        check_sizes(visitor)
        # Fingers alone must do: the first control, the last of the choices, and then Next.
        if name == "trial":
            choices = visitor.page.locator("[aria-pressed], [role=slider]")
            choices.first.tap()
            choices.last.tap()
            visitor.page.locator("[aria-disabled]").tap()
        else:
            visitor.page.locator("button").first.tap()
    check_sizes(visitor)
    (rater,) = read_raters(folder / "pilot", "pilot")
    assert rater.is_complete
    if task == "likert":
        assert set(rater.rows["rating"]) == {str(settings["likert_points"])}
