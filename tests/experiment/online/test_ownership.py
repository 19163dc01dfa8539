"""A server, a window, `set` and `collect` share one lock, and one list of who has which number."""

import shutil
import time

import pandas as pd
import pytest
from messages import facts, mentions

from optseg import (
    OptsegError,
    analyse,
    collect_study,
    load,
    score,
    set_study,
    study_status,
    withdraw_participant,
)
from optseg.experiment.storage.responses import read_raters
from optseg.experiment.timeline import Stopped


def numbers(folder):
    return [(rater.participant, len(rater.rows)) for rater in read_raters(folder / "data")]


def waiting_person(person, meanwhile):
    """Someone who sits at the window's first screen while `meanwhile` happens."""

    class Waiting(person):
        def show(self, screen):
            if not self.screens:
                meanwhile()
            return super().show(screen)

    return Waiting(values=(3,))


CHANGES = [{"likert_points": 5}, {"participants": 9}, {"text": "consent=A new form."}]


@pytest.mark.parametrize("pilot", [False, True])
def test_no_change_is_made_under_a_server(folder, server, client, contents, pilot):
    with server(folder, pilot=pilot):
        before = contents(folder)
        for change in CHANGES:
            with pytest.raises(OptsegError, match="is being served"):
                set_study(folder, **change)
        assert contents(folder) == before
    for change in CHANGES:
        set_study(folder, **change)
    with server(folder) as address:
        assert "A new form." in client(address).http.get(address + "api/front").text


@pytest.mark.parametrize("options", [{}, {"participant": 1}, {"pilot": True}])
def test_no_change_is_made_under_a_window(small_study, sit, person, options):
    folder, refusals = small_study("likert"), []

    def change():
        with pytest.raises(OptsegError, match=facts("lab window")) as refusal:
            set_study(folder, likert_points=5)
        refusals.append(refusal)

    sit(folder, options.pop("participant", None), waiting_person(person, change), **options)
    assert refusals and set_study(folder, participants=20)


def test_the_design_waits_for_answers_that_are_still_in_a_browser(folder, server, client, edit):
    with server(folder) as address:
        client(address).join()
        (offline := client(address, "paid")).join()
    for change in ({"likert_points": 5}, {"participants": 1}):
        with pytest.raises(OptsegError, match=facts("answers", "arrive")):
            set_study(folder, **change)
    with pytest.raises(OptsegError, match=facts("answers", "arrive")):
        study_status(edit(folder, seed=2))
    set_study(edit(folder, seed=1), text="thanks=Bye")
    with server(folder) as offline.address:
        assert offline.complete() == 11
    assert pd.read_csv(folder / "online" / "ids.csv").to_numpy().tolist() == [["paid", 1]]


def test_the_design_is_free_once_a_trial_run_is_withdrawn(folder, server, client):
    with server(folder) as address:
        client(address).join()
    withdraw_participant(folder, participant=1, yes=True)
    assert set_study(folder, likert_points=5)


@pytest.mark.parametrize("file, old, new", [("study.toml", "seed = 1", "seed = 2"),
    ("study.toml", "I do not agree", "No"), ("items.csv", "name1", "other")])  # fmt: skip
def test_an_edit_by_hand_lets_nobody_new_into_the_old_study(folder, serve, client, file, old, new):
    address, before = serve(folder), (folder / file).read_bytes()
    (folder / file).write_bytes(before.replace(old.encode(), new.encode()))
    study_status(folder)  # which makes the new design, since nobody has begun
    assert client(address).join() == "unavailable"
    assert mentions(str(study_status(folder)), "edited", "nobody new")
    (folder / file).write_bytes(before + b"# A remark.\n" * (file == "study.toml"))
    (person := client(address)).join()
    assert "let in" not in str(study_status(folder))
    (folder / file).write_bytes(before.replace(old.encode(), new.encode()))
    assert person.complete() == 11  # those who have begun go on
    (folder / file).write_bytes(before)
    assert list(study_status(folder).raters["complete"]) == [True]


def test_a_waiting_window_and_a_newcomer_get_different_numbers(folder, serve, client, sit, person):
    address = serve(folder)

    def meanwhile():
        assert study_status(folder).next == load(folder).next == {"": [2, 3]}
        assert "Taken in a window: 1 (1)" in str(study_status(folder))
        client(address).complete()

    sit(folder, 1, waiting_person(person, meanwhile))
    assert numbers(folder) == [(1, 11), (2, 11)]


def test_a_number_is_taken_before_its_first_trial(folder, serve, client, sit):
    client(serve(folder)).join()
    status = study_status(folder)
    assert status.next == {"": [2, 3]} and "no trial yet: 1 (1)" in str(status)
    with pytest.raises(OptsegError, match="online as participant 1"):
        sit(folder, 1)


def test_a_window_that_closes_before_an_answer_gives_its_number_back(
    folder, serve, client, sit, person
):
    def escape():
        raise Stopped

    address = serve(folder)
    assert "Nothing was stored" in sit(folder, 1, waiting_person(person, escape))
    client(address).complete()
    assert numbers(folder) == [(1, 11)]


def test_a_refused_second_window_leaves_no_place(folder, sit, person):
    def start_again():
        before = (folder / "roster.json").read_bytes()
        with pytest.raises(OptsegError):
            sit(folder, 1)
        assert (folder / "roster.json").read_bytes() == before
        raise Stopped

    assert "Nothing was stored" in sit(folder, 1, waiting_person(person, start_again))


@pytest.mark.slow
def test_scores_and_analyses_name_a_doubled_number(small_study, sit, person):
    folder = small_study("likert", failed_checks_allowed=9)
    for number, value in [(1, 2), (2, 3), (2, 5)]:
        sit(folder, number, person(values=(value,)), replacement=True)
    doubled = [rater.id for rater in read_raters(folder / "data")[1:]]
    for result in (score(folder, method="means"), analyse(folder, factors="item_type")):
        (note,) = [note for note in result.notes if "Doubled" in note]
        assert f": 2 ({'; '.join(doubled)})." in note


@pytest.mark.parametrize("is_replaced", [False, True])
def test_nothing_is_acknowledged_while_the_folder_is_elsewhere(
    folder, server, client, tmp_path, is_replaced
):
    with server(folder) as address:
        (person := client(address)).join(), person.answer(1)
        moved = folder.rename(tmp_path / "moved")
        if is_replaced:
            shutil.copytree(moved, folder)
        assert person.answer(2).status_code == client(address).post("join").status_code == 503
        assert folder.exists() == is_replaced
        shutil.rmtree(folder, ignore_errors=True)
        moved.rename(folder)
        assert person.answer(2).json() == {"done": 2}
        folder.rename(moved)
    assert not folder.exists() and numbers(moved) == [(1, 2)]


def test_a_window_does_not_make_a_moved_folder_again(folder, sit, person, tmp_path):
    moving = person(values=(3,), meddles={4: lambda: folder.rename(tmp_path / "moved")})
    with pytest.raises(OptsegError, match="no longer at"):
        sit(folder, 1, moving)
    assert not folder.exists() and numbers(tmp_path / "moved") == [(1, 4)]


@pytest.mark.parametrize("place", ["", "data", "data-journal", "pilot", "conflicts", "online"])
def test_the_hidden_folders_of_a_killed_program_are_cleared(folder, serve, place):
    (hidden := folder / place / ".optseg-0123abcd").mkdir(parents=True)
    (hidden / "participant-001_r0123abcd.csv").write_text("answers")
    serve(folder)
    assert not hidden.exists()


def test_a_conflict_keeps_the_trials_that_only_the_journal_had(folder, sit, person, tmp_path):
    sit(folder, 1, person(values=(1,), stops_after=4))
    other = shutil.copytree(folder, tmp_path / "other")
    (file,) = (folder / "data").iterdir()
    short = file.read_bytes()
    sit(folder, 1, person(values=(2,), stops_after=4))
    file.write_bytes(short)
    sit(other, 1, person(values=(3,)))
    assert list(collect_study(folder, other)["outcome"]) == ["conflict"]
    kept = [list(pd.read_csv(path)["rating"]) for path in (folder / "conflicts").iterdir()]
    assert [1] * 4 + [2] * 4 in kept
    assert list(pd.read_csv(file)["rating"]) == [1] * 4 + [3] * 7
    collect_study(other, folder)  # so that either folder can be deleted
    assert len(list((other / "conflicts").iterdir())) == len(kept)


@pytest.mark.slow
def test_collect_works_beside_a_server_unless_it_has_the_same_people(
    folder, server, client, sit, person, tmp_path, contents
):
    lab, other = (shutil.copytree(folder, tmp_path / name) for name in ("lab", "other"))
    sit(lab, 1, person(values=(3,)))
    with server(other) as address:
        client(address).complete()
    with server(folder) as address:
        before = contents(folder)
        with pytest.raises(OptsegError, match="nothing was collected"):
            collect_study(folder, [lab, other])
        assert contents(folder) == before
        collect_study(folder, lab)
        client(address).complete()
    assert numbers(folder) == [(1, 11), (2, 11)]


@pytest.mark.parametrize("clock_error", [0, -86_400, 7200])
def test_the_time_is_that_of_the_answer(folder, serve, client, clock_error):
    (person := client(serve(folder))).join()
    now = time.time()
    records = [person.record(n, time=now + clock_error - ago) for n, ago in [(1, 600), (2, 30)]]
    assert person.post("trials", records=records, sent=now + clock_error).ok
    stored = pd.to_datetime(read_raters(folder / "data")[0].rows["time"])
    assert [now - moment.timestamp() for moment in stored] == pytest.approx([600, 30], abs=10)


def test_a_read_only_copy_has_a_status(folder, sit, person):
    sit(folder, 1, person(values=(3,)))
    shutil.rmtree(folder / ".locks")
    (folder / ".locks").touch()  # so that no lock can be made, even by an administrator
    assert list(study_status(folder).raters["trials"]) == [11]
