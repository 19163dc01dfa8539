"""Files that Windows and macOS put into a folder by themselves are nobody's work."""

import pandas as pd
import pytest

from optseg import OptsegError, find_cognates, new_study
from optseg.analysis.responses.folders import list_response_files
from optseg.analysis.responses.programs import jatos, psytoolkit
from optseg.experiment.storage.responses import read_responses
from optseg.files import manifest
from optseg.files.folders import check_folder_free, result_folder
from optseg.files.listings import paths_in
from optseg.models import pretrained

SYSTEM_FILES = [".DS_Store", "desktop.ini", "Desktop.ini", "Thumbs.db", "._items.csv"]
APPLE_DOUBLE = b"\x00\x05\x16\x07\x00\x02\x00\x00Mac OS X        \x00\x02\n\x00\x0e\xb0"


def add_files(folder, names):
    folder.mkdir(parents=True, exist_ok=True)
    for name in names:
        (folder / name).write_bytes(APPLE_DOUBLE)
    return folder


@pytest.mark.parametrize("name", SYSTEM_FILES)
def test_a_folder_with_only_a_system_file_takes_a_result(tmp_path, name):
    add_files(tmp_path, [name])
    with result_folder(tmp_path, False, "lists") as new:
        (new / "items.csv").write_text("word\ncat\n")
    assert list(manifest.read_manifest(tmp_path).files) == ["items.csv"]
    assert (tmp_path / name).read_bytes() == APPLE_DOUBLE


@pytest.mark.parametrize("name", [".Rhistory", "desktop.txt", "_notes.csv"])
def test_any_other_file_makes_a_folder_not_empty(tmp_path, name):
    with pytest.raises(OptsegError, match="overwrite"):
        check_folder_free(add_files(tmp_path, [*SYSTEM_FILES, name]), False)


def test_a_study_can_be_made_among_system_files(tmp_path):
    new_study(add_files(tmp_path, SYSTEM_FILES), items=[f"name{n}" for n in range(24)], seed=1)
    assert (tmp_path / "study.toml").is_file()


def test_system_files_that_appear_while_a_result_is_written_are_no_part_of_it(tmp_path):
    with result_folder(tmp_path / "out", False, "lists") as new:
        add_files(new, [*SYSTEM_FILES, "items.csv"])
    assert list(manifest.read_manifest(tmp_path / "out").files) == ["items.csv"]


def test_a_folder_of_responses_gets_no_note_about_them(tmp_path):
    notes = []
    files = list_response_files(add_files(tmp_path, [*SYSTEM_FILES, "p1.csv"]), notes)
    assert (files, notes) == ([tmp_path / "p1.csv"], [])


def test_an_archive_of_jatos_gets_no_note_about_them(tmp_path):
    add_files(tmp_path / "study_result_1" / "comp-result_1", ["data.txt"])
    notes = []
    assert len(jatos.data_files(add_files(tmp_path, SYSTEM_FILES), notes)) == 1
    assert "Thumbs.db" not in " ".join(notes)


def test_a_companion_file_is_no_participant_of_psytoolkit(tmp_path):
    name = f"stroop.2024-01-02-1200.data.{'a' * 36}.txt"
    files = psytoolkit.experiment_files(add_files(tmp_path, [name, f"._{name}"]), [])
    assert files == [tmp_path / name]


def test_a_companion_file_is_no_damaged_journal(tmp_path):
    add_files(tmp_path / "data-journal", ["._participant-001_r1a2b3c4d.jsonl"])
    assert read_responses(add_files(tmp_path / "data", SYSTEM_FILES)).damaged == {}


@pytest.mark.slow
def test_a_companion_file_is_no_word_list(tmp_path):
    forms = [a + b + c + "a" for a in "ptkmn" for b in "iu" for c in "lsrd"]
    for language in ("old", "new"):
        words = pd.DataFrame({"language": language, "concept": range(40), "ipa": forms})
        words.to_csv(tmp_path / f"{language}.csv", index=False)
    assert len(find_cognates(add_files(tmp_path, ["._old.csv"])).pairs) == 40


def test_a_model_stays_the_same_when_its_folder_is_looked_at(tmp_path):
    before = pretrained.version_of_model(str(add_files(tmp_path, ["config.json"])))
    assert pretrained.version_of_model(str(add_files(tmp_path, SYSTEM_FILES))) == before


def test_a_pattern_finds_nothing_inside_a_system_folder(tmp_path):
    add_files(tmp_path / "__MACOSX", ["a.csv"])
    add_files(tmp_path / "tables", ["a.csv", "B.csv"])
    assert [path.name for path in paths_in(tmp_path, "**/*.csv")] == ["B.csv", "a.csv"]
