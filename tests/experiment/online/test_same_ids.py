"""One person began in a study, and again in an older backup of it."""

import shutil

import pytest
from messages import facts

from optseg import close_study, collect_study, score, withdraw_participant
from optseg.experiment.storage.responses import read_raters


def raters(folder):
    return {rater.id for rater in read_raters(folder / "data")}


@pytest.fixture
def twice(folder, server, client, tmp_path):
    """The backup that was served afterwards, and the raters who are other people."""
    with server(folder) as address:
        client(address, "id-other").complete()
        backup, others = shutil.copytree(folder, tmp_path / "backup"), raters(folder)
        (person := client(address, "id-twice")).join(), person.answer(1, 2, 3)
    with server(backup) as address:
        client(address, "ID-twice").complete()
    return backup, others


@pytest.mark.slow
def test_their_first_file_is_not_collected_after_a_withdrawal(folder, twice):
    backup, others = twice
    printed = withdraw_participant(backup, platform_id="id-twice", yes=True)
    assert folder.name in printed.partition("These folders still have")[2].splitlines()[1]
    with pytest.warns(UserWarning, match="have withdrawn"):
        collect_study(backup, folder)
    assert raters(backup) == others


@pytest.mark.slow
def test_their_id_withdraws_both_files(folder, twice, contents):
    backup, others = twice
    with pytest.warns(UserWarning, match=facts("same id", "`rater`")):
        collect_study(backup, folder)
    (first,) = raters(folder) - others
    assert first.encode() not in contents(backup)["online/visits.jsonl"]
    withdraw_participant(backup, platform_id="id-twice", yes=True)
    assert raters(backup) == others


@pytest.mark.slow
def test_one_of_their_files_can_be_kept(folder, twice):
    backup, others = twice
    (first,), (second,) = raters(folder) - others, raters(backup) - others
    collect_study(backup, folder)
    withdraw_participant(backup, rater=second, yes=True)
    collect_study(backup, folder)
    assert raters(backup) == {*others, first}


@pytest.mark.slow
def test_the_id_passes_to_the_file_that_is_kept(folder, twice, server, client):
    backup, others = twice
    (first,), (second,) = raters(folder) - others, raters(backup) - others
    collect_study(backup, folder)
    with server(backup) as address:
        assert first in withdraw_participant(backup, rater=second, yes=True)
        assert client(address, "id-twice").join() == "taken"
        client(address, "id-third").complete()
    assert "id-twice" in (backup / "online" / "ids.csv").read_text().lower()
    withdraw_participant(backup, platform_id="id-twice", yes=True)
    assert first not in raters(backup) and len(raters(backup)) == 2


@pytest.mark.slow
@pytest.mark.parametrize("by_id", [True, False])
def test_a_withdrawal_reaches_a_master_without_ids(folder, twice, tmp_path, by_id):
    backup, others = twice
    (first,), (second,) = raters(folder) - others, raters(backup) - others
    master = shutil.copytree(folder, tmp_path / "master", ignore=shutil.ignore_patterns("online"))
    collect_study(master, [folder, backup])
    assert "are one person" in " ".join(score(master).notes)
    who = {"platform_id": "id-twice"} if by_id else {"rater": second}
    withdraw_participant(backup, yes=True, **who)
    with pytest.warns(UserWarning, match=first):
        collect_study(master, backup)
    assert raters(master) == (others if by_id else {*others, first})


def test_a_withdrawal_in_the_copy_names_their_file_here(folder, twice):
    backup, others = twice
    (second,) = raters(backup) - others
    withdraw_participant(folder, platform_id="id-twice", yes=True)
    with pytest.warns(UserWarning, match=f"--rater {second}|rater='{second}'|rater=\"{second}\""):
        collect_study(backup, folder)


def test_closing_names_the_served_copy_of_a_study_without_ids(folder, server, client, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "server")
    with server(copy) as address:
        client(address, "id-1").complete()
    collect_study(folder, copy)
    assert str(copy) in close_study(folder, yes=True)


def test_a_second_session_is_not_named_as_a_copy(folder, server, client, tmp_path):
    second = shutil.copytree(folder, tmp_path / "second-session")
    for study in (folder, second):
        with server(study) as address:
            client(address, "id-1").complete()
    assert second.name not in withdraw_participant(folder, platform_id="id-1", yes=True)
