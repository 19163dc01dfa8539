"""A study's page while it is served: the pilot's lock, withdrawing, and closing."""

import runpy
import shutil
from pathlib import Path

import pytest

import optseg
from optseg.experiment.storage.responses import read_raters
from optseg.experiment.study import load_study
from optseg.files.network import listening_socket

ONLINE = runpy.run_path(str(Path(__file__).parents[1] / "experiment/online/conftest.py"))


def make_study(user, name):
    items = ["blick", "florp", "snarp"]
    folder = optseg.new_study(user.folder / name, items=items, task="likert", seed=1)
    return optseg.set_study(folder, participants=3, attributes="warm")


def test_a_pilot_is_announced_and_its_options_are_locked(user):
    folder = make_study(user, "piloted")
    with listening_socket("127.0.0.1", 0) as free:
        port = free.getsockname()[1]
    user.open("study?folder=piloted").press("Run", "tab")
    panel = user.page.locator(".panel", has_text="In a browser")
    pilot = panel.get_by_role("checkbox", name="Pilot")
    pilot.click()
    panel.get_by_text("More options").click()
    user.type("Port", port)
    user.press("Start the server")
    user.sees(f"Open http://127.0.0.1:{port}/")
    for _ in range(2):
        user.page.get_by_role("banner").get_by_text("A pilot is running").wait_for()
        pilot.click(force=True)
        assert pilot.is_disabled() and pilot.is_checked() and user.field("Port").is_disabled()
        user.reload()
    user.sees("served as a pilot")
    user.photograph("study-pilot")

    user.press("Settings and texts", "tab")
    panel.wait_for(state="hidden")  # The tab Run has a field of the same name.
    user.type("Participants", 9)
    user.press("Save the changes")
    user.sees("so nothing was changed")
    assert load_study(folder).settings.participants == 3
    user.press("Run", "tab")
    user.press("Stop")
    pilot.click()  # which waits until it is unlocked


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_participant_is_withdrawn_and_the_study_closed(user):
    folder = make_study(user, "served")
    with ONLINE["served"](folder) as address:
        for id in ("pid-ann", "pid-bo"):
            ONLINE["Client"](address, id).complete()
        optseg.score(folder, method="means", keep_flagged=True).save(user.folder / "first-scores")
        user.open("study?folder=served").press("Progress", "tab")
        user.sees("2 of 3 participants")
        user.type("Participant", 3)
        user.press("Withdraw")
        user.sees("Nobody has the number 3")
        user.type("Participant", "")
        user.type("Platform id", "pid-ann")
        for answer, left in [("Keep the answers", [1, 2]), ("Delete them for good", [2])]:
            user.press("Withdraw")
            dialog = user.page.get_by_role("dialog")
            assert all(name in dialog.inner_text() for name in ("participant-001_", "first-scores"))
            user.photograph("study-withdraw")
            user.press(answer)
            dialog.wait_for(state="detached")
            user.sees(f"{len(left)} of 3 participants")
            assert [rater.participant for rater in read_raters(folder / "data")] == left
        user.sees("The number 1 is free again")

        user.press("Close the study")
        user.sees("withdrawn by their id")
        user.press("Close it")
        user.sees("The study is closed")
        user.photograph("study-closed")
        assert ONLINE["Client"](address).join() == "closed"


def test_a_copy_that_is_dropped_to_be_collected_brings_no_ids(user, tmp_path):
    copy = shutil.copytree(folder := make_study(user, "home"), tmp_path / "server-copy")
    with ONLINE["served"](copy) as address:
        ONLINE["Client"](address, "pid-ann").complete()
    user.open("study?folder=home").press("Run", "tab")
    user.drop("Copies", copy)
    user.sees("files/server-copy")
    user.press("Collect")
    user.page.get_by_role("cell", name="new").wait_for()
    assert len(read_raters(folder / "data")) == 1 and (copy / "online").is_dir()
    assert not (user.folder / "files" / "server-copy" / "online").exists()
