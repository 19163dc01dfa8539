"""In real Chromium: each way a visit can end, and coming back to a shared computer."""

import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pandas as pd
import pytest

from optseg import OptsegError, set_study, withdraw_participant
from optseg.experiment.storage.responses import read_raters

PRESSES = {"declined": "2", "ineligible": "12", "completion": "11"}


def reach(visitor, ending):
    for key in PRESSES[ending]:
        visitor.next()
        visitor.keys(key)
    if ending == "completion":
        visitor.rate()
    else:
        assert visitor.next() == "last"


def press(visitor, name):
    visitor.page.get_by_role("button", name=name).click()


def storage(visitor):
    return visitor.page.evaluate("JSON.stringify(localStorage)")


@pytest.fixture
def screened(folder):
    return set_study(folder, eligibility="Are you 18?", completion_code="")


@pytest.mark.parametrize("ending", PRESSES)
def test_each_link_is_followed_without_a_click(screened, serve, visit, ending):
    links = {f"{name}_link": f"http://127.0.0.1/{name}?survey_code={{id}}" for name in PRESSES}
    visitor = visit(serve(set_study(screened, **links)) + "?survey_code=4711")
    visitor.page.route("http://127.0.0.1/*", lambda route: route.fulfill(body="Credit"))
    reach(visitor, ending)
    visitor.page.wait_for_url(f"http://127.0.0.1/{ending}?survey_code=4711")


@pytest.mark.parametrize("page, requests", [("webstudy_credit.aspx", 1), ("complete", 0)])
def test_sonas_credit_does_not_wait_for_the_debriefing(folder, serve, visit, page, requests):
    asked = []

    class Platform(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

    with ThreadingHTTPServer(("127.0.0.1", 0), Platform) as platform:
        threading.Thread(target=platform.serve_forever, daemon=True).start()
        link = f"http://127.0.0.1:{platform.server_port}/{page}?survey_code={{id}}"
        set_study(folder, completion_link=link, text="debriefing=What it was about.")
        (visitor := visit(serve(folder) + "?survey_code=4711")).rate(11)
        assert visitor.until("choice") and "What it was about." in visitor.now["text"]
        deadline = time.monotonic() + (30 if requests else 1)
        while not asked and time.monotonic() < deadline:
            visitor.page.wait_for_timeout(50)
        platform.shutdown()
    assert asked == [f"/{page}?survey_code=4711"] * requests


@pytest.mark.parametrize("ending", PRESSES)
def test_each_ending_shows_its_own_code_only(screened, serve, visit, ending):
    codes = {f"{name}_code": f"CODE-{name}" for name in PRESSES}
    # A code that the link does not carry has to be copied, so the page must stay.
    set_study(screened, **codes, **{f"{ending}_link": "http://127.0.0.1/elsewhere"})
    reach(visitor := visit(address := serve(screened)), ending)
    assert [code for code in codes.values() if code in visitor.now["text"]] == [f"CODE-{ending}"]
    assert "taken back" not in visitor.now["text"]
    assert "CODE" not in visitor.page.request.get(address + "api/front").text()


@pytest.mark.parametrize("placeholder", ["XXXX", "%SURVEY_CODE%", "{{%PROLIFIC_PID%}}", "{ID}"])
def test_a_link_that_would_credit_nobody_is_refused(folder, placeholder):
    with pytest.raises(OptsegError, match=r"Write \{id\}"):
        set_study(folder, completion_link=f"https://example.org/credit?survey_code={placeholder}")


@pytest.mark.parametrize("query", ["?id=abc", ""])
def test_someone_who_was_ineligible_cannot_answer_again(screened, serve, visit, query):
    address = serve(set_study(screened, ineligible_code="OUT")) + query
    reach(visitor := visit(address), "ineligible")
    visitor.page.reload()
    for again in [visitor, visit(address)] if query else [visitor]:
        assert again.next() == "last" and "OUT" in again.now["text"]
        assert "another group" in again.now["text"]


@pytest.mark.parametrize("trials", [0, 3])
def test_a_newcomer_at_a_shared_computer_starts_at_consent(folder, server, visit, trials):
    with server(folder) as address:
        (visitor := visit(address)).until("trial")
        visitor.page.route("**/api/trials", lambda route: route.abort())
        for _ in range(trials):
            visitor.keys("1", "Enter")
            visitor.until("trial")
        visitor.page.close()
        visitor.open()
        assert visitor.next() == "welcome_back" and "Was that you?" in visitor.now["text"]
        with visitor.page.expect_navigation():
            press(visitor, "I am someone else")
        assert visitor.next() == "choice" and "voluntary" in visitor.now["text"]
        visitor.keys("1")
        visitor.rate(keys=("5", "Enter"))
    found = [(r.participant, list(r.rows["rating"])) for r in read_raters(folder / "data")]
    assert found == [(1, ["1"] * trials)] * bool(trials) + [(2, ["5"] * 11)]


def test_the_last_page_of_a_shared_computer_lets_the_next_person_in(folder, serve, visit):
    (visitor := visit(serve(folder))).rate()
    assert "someone else" not in visitor.now["text"]
    visitor.page.reload()
    assert visitor.next() == "last" and "SECRET" in visitor.now["text"]
    with visitor.page.expect_navigation():
        press(visitor, "I am someone else")
    visitor.rate()
    assert [rater.participant for rater in read_raters(folder / "data")] == [1, 2]


def test_someone_with_an_id_is_not_asked_who_they_are(folder, serve, visit):
    (visitor := visit(serve(folder) + "?id=7")).rate(2)
    visitor.until("trial")
    visitor.page.reload()
    assert visitor.next() == "welcome_back" and "someone" not in visitor.now["text"].lower()


def test_a_withdrawal_clears_the_browser_too(folder, serve, visit):
    (visitor := visit(serve(folder) + "?id=7")).rate(2)
    visitor.until("trial")
    assert "=24" in storage(visitor)
    withdraw_participant(folder, platform_id="7", yes=True)
    visitor.keys("3", "Enter")
    visitor.page.wait_for_selector("#notice[data-name=withdrawn]")
    assert storage(visitor) == "{}" and not list(folder.glob("data*/*"))


def test_answers_that_waited_keep_their_own_time(folder, serve, visit):
    (visitor := visit(serve(folder))).until("trial")
    visitor.page.evaluate("() => { const now = Date.now; Date.now = () => now() - 5 * 3600_000 }")
    visitor.context.set_offline(True)
    began = time.time()
    visitor.keys("3", "Enter")
    visitor.until("trial")
    answered = time.time()
    time.sleep(3)
    visitor.context.set_offline(False)
    visitor.keys("3", "Enter")
    visitor.rate()
    stored = pd.Timestamp(read_raters(folder / "data")[0].rows["time"][0]).timestamp()
    assert began - 0.1 < stored < answered + 2
