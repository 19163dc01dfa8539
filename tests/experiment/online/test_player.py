"""The player in real Chromium, on the real server."""

import runpy
import time
from pathlib import Path

import pandas as pd
import pytest

from optseg import analyse, new_study, score, set_study
from optseg.experiment.design import load_design
from optseg.experiment.storage.responses import read_raters
from optseg.experiment.study import load_study

WINDOW = runpy.run_path(str(Path(__file__).parents[1] / "runners" / "test_window.py"))


def rows_of(folder, name="data", mode="real"):
    (rater,) = read_raters(folder / name, mode)
    return rater.rows


def planned(folder, participant=1):
    return load_design(load_study(folder))[0].rows_of(participant)


def press(visitor, name):
    target = visitor.page.get_by_role("button", name=name, exact=True)
    target.tap() if visitor.page.evaluate("navigator.maxTouchPoints") else target.click()


@pytest.mark.parametrize("phone", [False, True], ids=["laptop", "phone"])
@pytest.mark.parametrize("task", ["best-worst", "slider", "likert"])
def test_ratings_from_consent_to_scores(small_study, serve, visit, task, phone):
    folder = small_study(task, failed_checks_allowed=9, completion_code='"<b>C0DE"')
    visitor, given = visit(serve(folder), phone), []
    while visitor.until("trial", "last") == "trial":
        page, items, n = visitor.page, visitor.now["items"], len(given)
        press_next = page.get_by_role("button", name="Next")
        press_next.click(force=True)  # does nothing yet
        if task == "likert":
            given.append([str(n % 7 + 1)])
            press(visitor, given[-1][0])
        elif task == "slider":
            given.append([str(10 * n)])
            box = page.get_by_role("slider").bounding_box()
            share = (0.04 + 0.09 * n) / 0.98
            place = box["x"] + share * box["width"], box["y"] + 5
            page.touchscreen.tap(*place) if phone else page.mouse.click(*place)
        else:
            given.append([items[n % 4], items[(n + 1) % 4]])
            for at in (n % 4, 4 + (n + 1) % 4):
                page.locator("[aria-pressed]").nth(at).click()
        sizes = [own.bounding_box() for own in page.locator("button").all()]
        assert min(min(size["width"], size["height"]) for size in sizes) >= 40
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        press(visitor, "Next")
    assert "<b>C0DE" in visitor.now["text"] and "experimenter" not in visitor.now["text"]
    rows = rows_of(folder)
    assert rows[list(load_study(folder).task.answer_columns)].to_numpy().tolist() == given
    assert set(rows["age"]) == {"=24"} and set(rows["gender"]) == {"Woman"}
    assert "'=24" in next((folder / "data").iterdir()).read_text("utf-8")
    assert set(rows["focus_lost"]) == {"0"} and set(rows["machine"]) == {"online"}
    assert len(score(folder, method="counts" if task == "best-worst" else "means").table)


def decide(visitor, design, wrong=(), count=None):
    """Presses each trial's own key, except in those trials."""
    asked = design[design["expected_key"] != ""]
    keys, seen = dict(zip(asked["item"], asked["expected_key"], strict=True)), []
    while len(seen) != count and (name := visitor.until("timed", "confidence", "last")) != "last":
        if name == "confidence":
            visitor.keys("2")
        elif (item := visitor.now["items"][0].lower()) in keys and visitor.now["asks"]:
            visitor.keys({"f": "j", "j": "f"}[keys[item]] if len(seen) in wrong else keys[item])
            seen.append(item)
    return seen


@pytest.mark.parametrize(
    "task, options",
    [
        ("lexical-decision", {"prime_ms": 50, "mask_ms": 100}),
        ("categorisation", {"answer": "lexicality"}),
        ("recognition", {"study_ms": 100, "delay_ms": 100}),
    ],
)
def test_timed_tasks_from_consent_to_effects(quick_study, serve, visit, task, options):
    folder = quick_study(task, timeout_ms=0, **options)
    address = serve(folder)
    for participant in (1, 2, 3):
        decide(visit(address), planned(folder, participant), wrong=[4 + participant])
    rows = pd.concat([rater.rows for rater in read_raters(folder / "data")])
    assert list(rows["item"]) == [own for n in (1, 2, 3) for own in planned(folder, n)["item"]]
    asked = rows[rows["expected"] != ""]
    assert (asked["rt"].astype(float) > 0).all() and set(asked["correct"]) == {"0", "1"}
    assert set(rows["focus_lost"]) == {"0"}
    if task == "recognition":
        assert set(asked["confidence"]) == {"2"}
    if "prime_ms" in options:  # as whole frames; a busy machine may drop some
        frames = rows["prime_ms"].astype(float) * rows["frame_rate"].astype(float) / 1000
        assert round(frames.median()) == 3 and (frames - frames.round()).abs().max() < 0.1
    assert len(analyse(folder, min_rt=0, max_rt=60_000).effects)  # the script takes about 10 ms


def test_a_failed_practice_comes_again_and_a_late_answer_is_stored(quick_study, serve, visit):
    folder = quick_study(timeout_ms=1500)
    visitor, design = visit(serve(folder)), planned(folder)
    seen = decide(visitor, design, wrong=[0], count=5)
    assert seen[:2] == seen[2:4] == list(design["item"][:2])
    visitor.until("timed")  # and no key
    decide(visitor, design)
    rows = rows_of(folder)
    assert list(rows["correct"][:4]) == ["0", "1", "1", "0"] and rows["rt"][3] == ""
    assert list(rows["practice_rounds"][1:3]) == ["", "2"]


@pytest.mark.parametrize("failures", [1, 2, 3])
def test_a_reload_does_not_undo_a_failed_practice(quick_study, serve, visit, failures):
    folder = quick_study(timeout_ms=0)
    visitor, design = visit(serve(folder)), planned(folder)
    for _ in range(failures):
        decide(visitor, design, wrong=[0, 1], count=2)
        visitor.page.wait_for_selector("[data-name=feedback]")
        visitor.page.reload()
    seen = decide(visitor, design)
    assert (seen[0] in list(design["item"][:2])) == (failures < 3)  # three rounds are the most
    assert rows_of(folder)["practice_rounds"].iloc[-1] == str(min(failures + 1, 3))


def test_leaving_full_screen_is_stored_and_pauses_the_trials(quick_study, serve, visit):
    folder = quick_study(timeout_ms=0)
    visitor, design = visit(serve(folder)), planned(folder)
    decide(visitor, design, count=5)
    visitor.until("timed")
    assert visitor.page.evaluate("document.fullscreenElement !== null")
    visitor.page.evaluate("document.exitFullscreen()")
    time.sleep(0.5)
    visitor.keys(design["expected_key"].iloc[5])
    assert visitor.next() == "full_screen"
    visitor.keys("Space")
    decide(visitor, design)
    rows = rows_of(folder)
    assert list(rows.index[rows["focus_lost"] == "1"]) == [5]
    assert float(rows["seconds_away"][5]) >= 0.4


def test_no_trial_starts_for_someone_who_leaves_again_at_once(quick_study, serve, visit):
    visitor = visit(serve(quick_study(timeout_ms=0)))
    visitor.until("full_screen")
    visitor.page.evaluate(
        """document.addEventListener(
          "fullscreenchange", () => setTimeout(() => document.exitFullscreen(), 50), {once: true}
        )"""
    )
    visitor.keys("Space")
    assert visitor.next() == "full_screen"


def test_full_screen_that_is_refused_later_pauses_only_once(quick_study, serve, visit):
    folder = quick_study(timeout_ms=0)
    visitor = visit(serve(folder))
    decide(visitor, planned(folder), count=3)
    visitor.until("timed")
    visitor.page.evaluate("() => { Element.prototype.requestFullscreen = () => Promise.reject() }")
    visitor.page.evaluate("document.exitFullscreen()")
    visitor.keys("f")
    assert visitor.next() == "full_screen"
    visitor.keys("Space")
    assert visitor.next() == "timed"
    visitor.keys("f")
    assert visitor.next() == "timed"


def test_a_pilots_page_that_stayed_open_takes_no_real_place(small_study, server, visit):
    folder = small_study("likert")
    with server(folder, pilot=True) as address:
        (visitor := visit(address)).next()
    with server(folder, port=int(address.split(":")[2][:-1])):
        visitor.keys("1")
        assert visitor.until("problem", "trial") == "problem"
        visitor.page.reload()
        visitor.rate()
    assert set(rows_of(folder)["participant"]) == {"1"}


def test_keys_work_on_any_keyboard_and_a_held_one_answers_once(quick_study, serve, visit):
    folder = quick_study(timeout_ms=0)
    visitor = visit(serve(folder))
    visitor.until("timed")
    send = visitor.context.new_cdp_session(visitor.page).send
    send("Input.dispatchKeyEvent", {"type": "keyDown", "key": "j", "autoRepeat": True})
    send("Input.dispatchKeyEvent", {"type": "keyDown", "key": "а", "code": "KeyF"})  # Russian
    visitor.until("timed")
    assert list(rows_of(folder)["key"]) == ["f"]


def test_a_reload_or_a_closed_tab_resumes_at_the_next_trial(small_study, serve, visit):
    folder = small_study("likert")
    visitor = visit(serve(folder))
    seen = visitor.rate(2)
    visitor.until("trial")
    visitor.page.reload()
    assert visitor.next() == "welcome_back"
    visitor.keys("Enter")
    assert visitor.next() == "trial"
    seen += [visitor.now["items"]]
    visitor.keys("3", "Enter")
    seen += visitor.rate(3)
    first = visitor.page
    visitor.open()
    first.wait_for_selector("#notice[data-name=other_tab]")
    first.close()
    seen += visitor.rate()
    rows = rows_of(folder)
    assert [items[0] for items in seen] == list(rows["item"]) == list(planned(folder)["item"])
    assert list(rows["focus_lost"][:4]) == ["0", "0", "1", "0"] and set(rows["age"]) == {"=24"}
    visitor.page.reload()
    assert visitor.next() == "last"


def test_a_timed_task_resumes_with_its_keys(quick_study, serve, visit):
    folder = quick_study(timeout_ms=0)
    visitor, design = visit(serve(folder)), planned(folder)
    seen = decide(visitor, design, count=4)
    visitor.until("timed")
    visitor.page.reload()
    visitor.until("key")
    visitor.keys("f")
    assert seen + decide(visitor, design) == list(design["item"]) == list(rows_of(folder)["item"])


def test_answers_wait_for_the_server_and_arrive_once(small_study, server, visit):
    folder = small_study("likert")
    with server(folder) as address:
        visitor = visit(address)
        visitor.rate(2)
        visitor.until("trial")
    visitor.keys("3", "Enter")
    visitor.rate(end="sending")
    assert len(rows_of(folder)) == 2
    visitor.page.close()
    with server(folder, port=int(address.split(":")[2][:-1])):
        visitor.open()
        assert visitor.until("last")
        assert list(rows_of(folder)["trial"]) == [str(n) for n in range(1, 12)]


def test_a_reply_that_is_lost_doubles_nothing(small_study, serve, visit):
    folder, sent = small_study("likert"), []
    visitor = visit(serve(folder))

    def lose(route):
        reply = route.fetch()
        sent.append(route.request.url)
        route.abort() if sent.count(sent[-1]) % 2 else route.fulfill(response=reply)

    for name in ("join", "trials"):
        visitor.page.route(f"**/api/{name}", lose)
    visitor.rate(11)
    while visitor.until("last", "sending") != "last":
        pass
    assert len(rows_of(folder)) == 11 and set(rows_of(folder)["participant"]) == {"1"}


def test_declining_stores_nothing_and_takes_no_place(small_study, serve, visit):
    folder = small_study("likert")
    visitor = visit(serve(folder) + "?PROLIFIC_PID=abc")
    visitor.next()
    visitor.keys("2")
    assert visitor.next() == "last" and visitor.now["text"] == "Nothing has been stored."
    assert not read_raters(folder / "data") and visitor.page.evaluate("localStorage.length") == 0
    assert "abc" not in (folder / "online" / "visits.jsonl").read_text()


def test_the_links_id_is_needed_used_once_and_passed_on(small_study, serve, visit):
    folder = small_study("likert")
    back = "https://example.org/done?who={id}"
    set_study(folder, link_id="PID", completion_link=back, completion_code="STAY")
    address = serve(folder)
    assert visit(address).next() == visit(address + "?PID={{%25PID%25}}").next() == "no_id"
    visitor = visit(address + "?pid=a%26b")
    visitor.rate()
    link = visitor.page.get_by_role("link").get_attribute("href")
    assert link == "https://example.org/done?who=a%26b"
    assert visit(address + "?PID=A%26B").next() == "finished"


def test_tab_and_enter_alone_can_answer(small_study, serve, visit):
    folder = small_study("likert")
    visitor = visit(serve(folder))
    visitor.until("trial")
    visitor.keys("Tab", "Tab", "Enter")
    visitor.page.wait_for_selector("[aria-pressed=true]")
    visitor.keys("Enter")
    visitor.until("trial")
    assert list(rows_of(folder)["rating"]) == ["2"]


@pytest.mark.parametrize("phone", [False, True], ids=["laptop", "phone"])
def test_any_script_is_text_and_runs_its_own_way(tmp_path, edit, serve, visit, phone):
    items = ["שלום!", "مرحبا بالعالم", "<img src=x onerror=alert(1)>", "नमस्ते " * 6]
    folder = edit(new_study(tmp_path / "s", items=items), practice_trials=0, blank_ms=0)
    (tmp_path / "long.txt").write_text("אני מסכים להשתתף במחקר הזה. " * 150, "utf-8")
    visitor = visit(serve(set_study(folder, consent=tmp_path / "long.txt")), phone)
    visitor.next()
    form = visitor.page.locator("[data-role=text]")
    assert form.evaluate("node => parseFloat(getComputedStyle(node).fontSize)") >= 16
    visitor.keys("End")
    visitor.page.wait_for_function("() => scrollY > 0")
    visitor.keys("1")
    visitor.until("trial")
    assert sorted(visitor.now["items"]) == sorted(item.strip() for item in items)
    lefts = visitor.page.get_by_text("שלום!").evaluate(
        """node => [0, 4].map((at) => {
          const range = new Range();
          range.setStart(node.firstChild, at), range.setEnd(node.firstChild, at + 1);
          return range.getBoundingClientRect().left;
        })"""
    )
    assert lefts[1] < lefts[0] and not visitor.page.locator("img").count()


@pytest.mark.parametrize("phone", [False, True], ids=["laptop", "phone"])
@pytest.mark.parametrize("task", ["best-worst", "slider"])
def test_pictures_are_there_before_their_trial(tmp_path, photos, edit, serve, visit, task, phone):
    folder = new_study(tmp_path / "s", items=photos, task=task)
    visitor, held = visit(serve(edit(folder, blank_ms=0), pilot=True), phone), []
    visitor.page.route("**/pictures/*", lambda route: held.append(route))
    visitor.page.wait_for_timeout(1)
    while not held:
        visitor.until("choice", "question")
        visitor.keys("1", "Enter")
        visitor.page.wait_for_timeout(200)
    assert not visitor.page.locator("[data-name=trial]").count()
    visitor.page.unroute("**/pictures/*")
    visitor.until("trial")
    assert (
        visitor.page.locator("img").evaluate_all("all => all.map((i) => i.naturalWidth)")[0] == 40
    )
    visitor.context.set_offline(True)
    visitor.keys("1", "2", "Enter")
    visitor.rate(keys=("1", "2", "Enter"), end="sending")
    visitor.context.set_offline(False)
    visitor.until("last")
    assert len(rows_of(folder, "pilot", "pilot")) == 5 and not read_raters(folder / "data")


@pytest.mark.display
def test_the_window_and_the_browser_store_the_same_rows(small_study, serve, visit, tmp_path):
    lab_folder, online = small_study(folder="lab"), small_study(folder="online")
    presses = [["1"], ["2", "4", "Return"], ["3"], ["Return"]]
    trials = [
        [(n + 2) % 4 + 1, "BackSpace", (n + 1) % 4 + 1, n % 4 + 1, "Return"] for n in range(11)
    ]

    def take_part(screen, keys):
        welcome, answers = iter(presses), iter(trials)
        while (name := screen()) not in (None, "last"):
            keys(*next(answers) if name == "trial" else next(welcome, ["Return"]))

    with WINDOW["opened"]((1024, 768), tmp_path) as lab:
        lab.start("study", "run", lab_folder, "--participant", "1")
        take_part(lab.screen, lab.keys)
    visitor, names = visit(serve(online)), {"Return": "Enter", "BackSpace": "Backspace"}
    take_part(visitor.next, lambda *keys: visitor.keys(*(names.get(key, key) for key in keys)))
    own = ["rater", "rt", "rt_first", "time", "machine", "versions", "frame_rate"]
    window, browser = (rows_of(folder) for folder in (lab_folder, online))
    assert list(window) == list(browser) and len(window) == 11
    pd.testing.assert_frame_equal(window.drop(columns=own), browser.drop(columns=own))
