"""In real Chromium: nobody who has begun is locked out, and no answer stays in a browser."""

import shutil
import time

import pytest

from optseg import set_study, withdraw_participant
from optseg.experiment.storage.responses import read_raters


def port_of(address):
    return int(address.split(":")[2][:-1])


def ratings(folder):
    return ["".join(rater.rows["rating"]) for rater in read_raters(folder / "data")]


def rate_and_wait(visitor, folder, count, key, total):
    """The page then shows the next trial, and knows that all answers have arrived."""
    for _ in range(count):
        visitor.keys(key, "Enter")
        visitor.until("trial")
    wait_until(lambda: '"waiting":[]' in visitor.page.evaluate("Object.values(localStorage)[0]"))
    assert len(ratings(folder)[0]) == total


def wait_until(condition):
    deadline = time.time() + 30
    while not condition():
        assert time.time() < deadline
        time.sleep(0.05)


@pytest.fixture
def left_waiting(folder, server, visit):
    """Someone answered their last nine trials while the server was down, and closed the tab."""
    with server(folder) as address:
        (visitor := visit(address + "?id=First")).until("trial")
        rate_and_wait(visitor, folder, 2, "1", 2)
    visitor.keys("1", "Enter")
    visitor.rate(keys=("1", "Enter"), end="sending")
    visitor.page.close()
    visitor.address = address + "?id=second"
    return visitor


def test_the_next_person_sends_the_answers_that_were_left(folder, server, left_waiting):
    with server(folder, port=port_of(left_waiting.address.partition("?")[0])):
        left_waiting.open()
        left_waiting.rate(keys=("5", "Enter"))
    assert ratings(folder) == ["1" * 11, "5" * 11]
    assert (folder / "online" / "ids.csv").read_text().split()[1:] == ["First,1", "second,1"]


def test_the_next_person_clears_answers_that_were_withdrawn(folder, server, left_waiting):
    withdraw_participant(folder, platform_id="first", yes=True)
    with server(folder, port=port_of(left_waiting.address.partition("?")[0])):
        left_waiting.open()
        left_waiting.rate(keys=("5", "Enter"))
        keys = left_waiting.page.evaluate("Object.keys(localStorage)")
    assert ratings(folder) == ["5" * 11] and [key.split()[-1] for key in keys] == ["second"]


@pytest.mark.parametrize("reloads, stored", [(False, "11223355555"), (True, "11553355555")])
def test_an_older_backup_is_served(folder, server, visit, tmp_path, reloads, stored):
    with server(folder) as address:
        (visitor := visit(address + "?id=7")).until("trial")
        rate_and_wait(visitor, folder, 2, "1", 2)
        backup = shutil.copytree(folder, tmp_path / "backup")
        rate_and_wait(visitor, folder, 2, "2", 4)
    for _ in range(2):
        visitor.keys("3", "Enter")
        visitor.until("trial")
    if reloads:
        visitor.page.close()
    with server(backup, port=port_of(address)):
        if reloads:
            visitor.open()
        else:
            visitor.keys("5", "Enter")
        visitor.rate(keys=("5", "Enter"))
        assert "SECRET" in visitor.now["text"]
    assert ratings(backup) == [stored]


@pytest.mark.parametrize(
    "before, query, after", [("", "?id=A", "PID"), ("", "", "PID"), ("sub", "?sub=A", "")]
)
def test_a_new_rule_for_ids_lets_people_finish(folder, server, visit, before, query, after):
    with server(set_study(folder, link_id=before)) as address:
        (visitor := visit(address + query)).until("trial")
        rate_and_wait(visitor, folder, 2, "1", 2)
    with server(set_study(folder, link_id=after), port=port_of(address)):
        visitor.page.reload()
        visitor.rate(keys=("5", "Enter"))
    assert ratings(folder) == ["11" + "5" * 9]


def test_the_next_person_does_not_see_the_debriefing(folder, serve, visit, tmp_path):
    (debriefing := tmp_path / "after.txt").write_text("We expected an effect.")
    (visitor := visit(serve(set_study(folder, debriefing=debriefing)))).rate()
    visitor.page.reload()
    assert visitor.next() == "welcome_back" and "Was that you?" in visitor.now["text"]
    with visitor.page.expect_navigation():
        visitor.page.get_by_role("button", name="I am someone else").click()
    assert visitor.next() == "choice" and "voluntary" in visitor.now["text"]
