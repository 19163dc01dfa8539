"""The player in Chromium, Firefox and WebKit, on the real server, judged by the stored rows."""

import re
import runpy
from pathlib import Path
from urllib.parse import urlsplit

import pandas as pd
import pytest

from optseg import collect_study, export_study, new_study
from optseg.experiment.design import load_design
from optseg.experiment.runners.frames import MIN_FRAME_RATE_HZ
from optseg.experiment.storage.responses import read_raters
from optseg.experiment.study import load_study

BROWSERS = runpy.run_path(str(Path(__file__).with_name("browsers.py")))
Jatos = runpy.run_path(str(Path(__file__).with_name("stand_in.py")))["Jatos"]
STORED_NAMES = {"chromium": "Chrome", "firefox": "Firefox", "webkit": "WebKit"}
NEXT = "button[aria-label=Next]"


@pytest.fixture(
    scope="module",
    params=[
        pytest.param("chromium", marks=pytest.mark.browser),
        pytest.param("firefox", marks=pytest.mark.other_browsers),
        pytest.param("webkit", marks=pytest.mark.other_browsers),
    ],
)
def browser_name(request):
    return request.param


@pytest.fixture(scope="module")
def driver(browser_name, tmp_path_factory):
    if missing := BROWSERS["missing_for"](browser_name):
        pytest.skip(f"needs {', '.join(missing)}")
    with BROWSERS["opened_browser"](browser_name, tmp_path_factory.mktemp("home")) as (driver, _):
        yield driver


@pytest.fixture
def visit(driver):
    yield lambda address: BROWSERS["SeleniumVisitor"](driver, address)
    # A later test's server may get the same port, and would then meet the same person.
    driver.execute_script("localStorage.clear()")
    driver.get("about:blank")


def stored_rows(folder, name="data", mode="real"):
    (rater,) = read_raters(folder / name, mode)
    return rater.rows


def planned_rows(folder):
    return load_design(load_study(folder))[0].rows_of(1)


def test_choices_by_click_and_by_key_and_typed_text(small_study, serve, visit, browser_name):
    folder = small_study("likert", completion_code='"C0DE"')
    visitor = visit(serve(folder))
    visitor.until("choice")
    visitor.click("button")  # consent
    visitor.until("question")
    visitor.keys(2, 9, "Backspace", 4, "Enter")
    visitor.until("choice")
    visitor.click("button", 1)
    visitor.until("question")
    visitor.type("Frysk, Nederlands")
    visitor.click("button")
    given = []
    while visitor.until("trial", "last") == "trial":
        given.append(len(given) % 7 + 1)
        if len(given) % 2:
            visitor.click("[aria-pressed]", given[-1] - 1)
            visitor.click(NEXT)
        else:
            visitor.keys(given[-1], "Enter")

    rows = stored_rows(folder)
    assert "C0DE" in visitor.now["text"]
    assert list(rows["rating"].astype(int)) == given and len(given) == 11
    assert list(rows.iloc[-1][["age", "gender", "native_language"]]) == [
        "24",
        "Man",
        "Frysk, Nederlands",
    ]
    assert (rows["rt_first"].astype(float) > 0).all()
    assert (rows["rt_first"].astype(float) <= rows["rt"].astype(float)).all()
    assert set(rows["focus_lost"]) == {"0"}
    assert re.fullmatch(rf"optseg \S+ {STORED_NAMES[browser_name]} \d+ Linux", rows["versions"][0])


def test_best_and_worst_of_pictures(tmp_path, photos, edit, serve, visit):
    folder = edit(new_study(tmp_path / "study", items=photos, seed=1), blank_ms=0)
    visitor, places = visit(serve(folder, pilot=True)), []
    widths = "() => [...document.images].map((image) => image.naturalWidth)"
    while visitor.until("trial", "last") == "trial":
        best, worst = len(places) % 4, (len(places) + 1) % 4
        if visitor.driver.find_elements("css selector", "img"):  # A check has words instead.
            assert visitor.wait_for(widths) == [40] * 4
        if best % 2:
            visitor.keys(best + 1, worst + 1, "Enter")
        else:
            visitor.click("[aria-pressed]", best)
            visitor.click("[aria-pressed]", 4 + worst)
            visitor.click(NEXT)
        places.append((best, worst))

    rows = stored_rows(folder, "pilot", "pilot")
    assert rows["best"].str.endswith(".png").sum() >= 4
    for (best, worst), (_, row) in zip(places, rows.iterrows(), strict=True):
        assert (row["best"], row["worst"]) == (row[f"option{best + 1}"], row[f"option{worst + 1}"])


def test_a_line_by_click_and_by_key(small_study, serve, visit):
    folder = small_study("slider")
    visitor = visit(serve(folder))
    for value in (0, 30, 100):
        visitor.until("trial")
        visitor.click("[role=slider]", across=(0.04 + 0.009 * value) / 0.98)
        visitor.click(NEXT)
    visitor.rate(keys=(5, "ArrowRight", "ArrowRight", "Enter"))
    assert list(stored_rows(folder)["rating"].astype(int)) == [0, 30, 100] + [52] * 8


def test_timed_keys_after_a_prime_and_a_reload(quick_study, serve, visit):
    folder = quick_study(prime_ms=50, mask_ms=100, timeout_ms=0)
    visitor, design = visit(serve(folder)), planned_rows(folder)
    keys = list(design["expected_key"])
    keys[3] = {"f": "j", "j": "f"}[keys[3]]
    for number, key in enumerate(keys):
        visitor.until("timed")
        if number == 6:
            visitor.reload()
            visitor.until("timed")
        visitor.keys("k", key)  # The first is not one of the study's keys.
    visitor.until("last")

    rows = stored_rows(folder)
    assert list(rows["item"]) == list(design["item"]) and list(rows["key"]) == keys
    assert list(rows.index[rows["correct"] == "0"]) == [3]
    assert list(rows.index[rows["focus_lost"] != "0"]) == [6]
    assert (rows[["rt", "mask_ms", "prime_ms", "target_ms"]].astype(float) > 0).all(axis=None)
    assert (rows["frame_rate"].astype(float) >= MIN_FRAME_RATE_HZ).all()


def test_a_trial_without_a_key_times_out(quick_study, edit, serve, visit):
    items = pd.DataFrame({"item": list("abcd"), "lexicality": ["word", "nonword"] * 2})
    folder = edit(quick_study(items=items, timeout_ms=200), practice_trials=0)
    visitor = visit(serve(folder))
    while visitor.until("timed", "last") != "last":
        pass
    rows = stored_rows(folder)[["response", "key", "rt", "correct"]]
    assert rows.to_numpy().tolist() == [["", "", "", "0"]] * len(planned_rows(folder))


def test_a_reload_goes_on_at_the_next_trial(small_study, serve, visit):
    folder = small_study("likert")
    visitor = visit(serve(folder))
    seen = visitor.rate(4)
    visitor.until("trial")
    visitor.reload()
    assert visitor.next() == "welcome_back"
    visitor.click("#notice button")
    seen += visitor.rate(keys=(5, "Enter"))

    rows = stored_rows(folder)
    assert [items[0] for items in seen] == list(rows["item"]) == list(planned_rows(folder)["item"])
    assert list(rows["rating"]) == ["3"] * 4 + ["5"] * 7 and set(rows["age"]) == {"=24"}


def test_answers_outlast_a_dropped_network_and_arrive_once(small_study, server, visit):
    folder = small_study("likert")
    with server(folder) as address:
        visitor = visit(address)
        visitor.rate(3)
        visitor.until("trial")
    visitor.keys(5, "Enter")
    visitor.rate(keys=(5, "Enter"), end="sending")
    assert len(stored_rows(folder)) <= 3
    with server(folder, port=urlsplit(address).port):
        visitor.until("last")

    rows = stored_rows(folder)
    assert list(rows["trial"].astype(int)) == list(range(1, 12))
    assert list(rows["rating"]) == ["3"] * 3 + ["5"] * 8


def test_the_export_for_jatos_runs(small_study, visit, tmp_path):
    folder = small_study("likert", completion_code='"C0DE"')
    with Jatos(export_study(folder, to="jatos", out=tmp_path / "study.jzip")) as jatos:
        visit(jatos.link + "?id=someone").rate()
        jatos.shutdown()
    collect_study(folder, jatos.export(tmp_path / "results.txt"))
    assert list(stored_rows(folder)["rating"]) == ["3"] * 11
