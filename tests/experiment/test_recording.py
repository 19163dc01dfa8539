"""Whatever happens to a response file, no answer is lost and nobody else is stopped."""

import shutil
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from messages import facts, mentions

from optseg import OptsegError, collect_study, score, simulate_study, study_status
from optseg.experiment.storage import responses
from optseg.files import disk


def read(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def as_spreadsheet(path, table):
    """A new file in its place, with semicolons and decimal commas, and 007 as 7."""
    table = table.replace("007", "7").assign(rt=table["rt"].str.replace(".", ",").str.rstrip("0"))
    path.unlink()
    path.write_bytes(table.to_csv(sep=";", index=False, lineterminator="\r\n").encode("utf-8-sig"))


def only_file(folder):
    (path,) = (folder / "data").glob("*.csv")
    return path


MISHAPS = {
    "saved": lambda path: as_spreadsheet(path, read(path)),
    "an older version is synchronised": lambda path: read(path)[:2].to_csv(path, index=False),
    "sorted": lambda path: read(path)[::-1].to_csv(path, index=False),
    "moved": lambda path: path.rename(path.parents[2] / path.name),
    "its folder is moved": lambda path: path.parent.rename(path.parents[2] / "away"),
    "emptied": lambda path: path.write_bytes(b""),
    "saved as a workbook": lambda path: path.write_bytes(b"PK\x03\x04" + bytes(99)),
    "the journal is deleted": lambda path: shutil.rmtree(path.parents[1] / "data-journal"),
}


@pytest.mark.parametrize("after", [5, 11])
@pytest.mark.parametrize("mishap", MISHAPS)
def test_every_trial_is_kept(small_study, sit, person, mishap, after):
    folder = small_study()
    meddled = person(meddles={after: lambda: MISHAPS[mishap](only_file(folder))})
    assert "is complete" in sit(folder, 1, meddled)
    saved = read(only_file(folder))
    assert list(saved["trial"]) == [str(n) for n in range(1, 12)] and set(saved["rt"]) == {"1.5000"}
    assert [text.lstrip("'") for text in saved["best"]] == [p.items[0] for p in meddled.prompts]
    assert "is complete" in sit(folder, 2) and study_status(folder).raters["complete"].all()


def test_a_locked_file_is_never_called_complete(small_study, sit, person, monkeypatch):
    folder = small_study()
    monkeypatch.setattr(disk, "RETRY_PAUSES_SECONDS", (0,))
    with monkeypatch.context() as lock:

        def hold():
            path, opened, replace = only_file(folder), Path.open, Path.replace

            def refuse(*_, **__):
                raise PermissionError(13, "It is open in Excel")

            lock.setattr(
                Path,
                "open",
                lambda p, mode="r", *a, **k: (refuse if p == path and "r" not in mode else opened)(
                    p, mode, *a, **k
                ),
            )
            lock.setattr(Path, "replace", lambda p, to: (refuse if to == path else replace)(p, to))

        with pytest.raises(OptsegError, match=facts("11 answers", "safe", "journal")) as stop:
            sit(folder, 1, person(meddles={3: hold}))
        assert "complete" not in str(stop.value) and len(read(only_file(folder))) == 3
        assert mentions(repr(study_status(folder)), "not be written")
    assert "was written again" in repr(study_status(folder)) and len(read(only_file(folder))) == 11


@pytest.mark.slow
def test_a_stale_copy_that_is_saved_after_the_run_costs_nothing(small_study, sit, edit):
    folder = edit(small_study(), failed_checks_allowed=9)
    sit(folder, 1)
    whole, path = score(folder).table, only_file(folder)
    as_spreadsheet(path, read(path)[:4].assign(remark="late"))
    assert score(folder).table.equals(whole) and "journal" in score(folder).notes[0]
    study_status(folder)
    assert list(read(path)["remark"]) == ["late"] * 4 + [""] * 7


@pytest.mark.parametrize("has_journal", [True, False])
@pytest.mark.parametrize("change", ["column", "column first", "commas"])
def test_resuming_changes_nothing_that_was_stored(small_study, sit, person, change, has_journal):
    folder = small_study()
    sit(folder, 1, person(stops_after=4))
    before, path = read(only_file(folder)), only_file(folder)
    if not has_journal:  # as in a study that an older release began
        shutil.rmtree(folder / "data-journal")
    noted = before.assign(note=["a", "", "1,5", "two\nlines"])
    table = noted[["note", *before]] if change == "column first" else noted
    if change == "commas":
        table = table.assign(rt="1,5", rt_first="0,5", frame_rate="60")
    path.write_bytes(
        table.to_csv(index=False, sep=";" if change == "commas" else ",").rstrip().encode()
    )
    sit(folder, 1, again := person())
    after = read(path)
    assert len(again.prompts) == 7 and after[:4].equals(noted) and set(after["rt"]) == {"1.5000"}
    assert not (folder / "conflicts").exists()


@pytest.mark.slow
@pytest.mark.parametrize("change", [lambda t: t[::-1], lambda t: t.drop(4), lambda t: t[1:]])
def test_sorted_or_deleted_trials_are_refused(small_study, sit, edit, change):
    folder = edit(small_study(), failed_checks_allowed=9)
    sit(folder, 1)
    simulated = simulate_study(folder, 2, seed=1)
    for path in (only_file(folder), next(simulated.glob("participant*"))):
        change(read(path)).to_csv(path, index=False)
        for source in (path, path.parent):
            with pytest.raises(OptsegError, match="sorted or deleted"):
                score(source)
    assert "written again" in repr(study_status(folder)) and len(score(folder).raters) == 1


@pytest.mark.parametrize(
    "content", [b"\xff\x00\x01" * 50 + b"\n\n\x00\x01\n", b"a,b\n1,2\n", "stray", "item"]
)
def test_one_damaged_file_stops_nobody_else(small_study, sit, tmp_path, content):
    folder = small_study()
    sit(folder, 1)
    shutil.rmtree(folder / "data-journal")
    path = only_file(folder)
    if isinstance(content, bytes):
        path.write_bytes(content)
    else:
        change = {"design": "d0123456789ab"} if content == "stray" else {"option1": "7"}
        read(path).assign(**change).to_csv(path, index=False)
    assert "is complete" in sit(folder, 2)
    status = study_status(folder)
    assert list(status.raters["participant"]) == [2] and path.name in status.notes[0]
    with pytest.raises(OptsegError, match="Restore it"):
        sit(folder, 1)
    with pytest.raises(OptsegError):
        score(folder)
    with pytest.warns(UserWarning, match="not collected"):
        assert list(collect_study(small_study(folder="home"), folder)["participant"]) == [2]


def test_a_deleted_file_stays_withdrawn_until_it_is_asked_back(small_study, sit):
    folder = small_study()
    sit(folder, 1)
    only_file(folder).unlink()
    status, (journal,) = study_status(folder), (folder / "data-journal").iterdir()
    assert status.raters.empty and status.next[""][0] == 1 and str(journal) in status.notes[0]
    assert collect_study(small_study(folder="home"), folder).empty
    collect_study(folder, journal)
    assert len(read(only_file(folder))) == 11


def test_a_renamed_file_is_still_its_raters(small_study, sit):
    sit(folder := small_study(), 1)
    only_file(folder).rename(folder / "data/anna.csv")
    assert list(study_status(folder).raters["file"]) == ["anna.csv"]


def test_a_journal_of_format_1_opens_with_a_torn_end(root, tmp_path):
    folder = shutil.copytree(root / "tests/experiment/format_1", tmp_path / "study")
    before = responses.read_raters(folder / "data")[0].rows
    shutil.rmtree(folder / "data")
    shutil.copytree(root / "tests/experiment/journal_1", folder / "data-journal")
    study_status(folder)
    rows = responses.read_raters(folder / "data")[0].rows
    assert rows[list(before)].equals(before) and only_file(folder)
    assert set(rows["focus_lost"]) == {""}  # unknown, which is not 0


def test_lost_focus_counts_from_the_instructions(small_study, sit, person):
    class Restless(person):
        def show(self, screen):
            return replace(super().show(screen), focus_lost=1)

    sit(folder := small_study(), 1, Restless())
    rows = responses.read_raters(folder / "data")[0].rows
    # The instructions and the page before the practice, and then the page after it.
    assert list(rows["focus_lost_before"][:3]) == ["2", "1", "0"]
