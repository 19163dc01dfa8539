"""espeak's data needs an ASCII path on Windows. tests/systems/ runs espeak itself there."""

import pytest

from optseg import OptsegError
from optseg.files.windows.ascii_paths import ensure_ascii_path


def make_data(parent):
    (parent / "data" / "lang").mkdir(parents=True)
    (parent / "data" / "phontab").write_text("sounds")
    (parent / "data" / "lang" / "nl").write_text("Dutch")
    return parent / "data"


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


def test_a_folder_with_a_plain_path_is_not_copied(tmp_path):
    data = make_data(tmp_path / "Zoe Smith")
    assert ensure_ascii_path(data, [tmp_path / "cache"]) == data
    assert not (tmp_path / "cache").exists()


@pytest.mark.parametrize("user", ["Zoë", "Дарья", "x" * 200], ids=["accent", "cyrillic", "long"])
def test_the_copy_goes_to_the_first_place_that_is_plain_and_can_be_written(tmp_path, user):
    data = make_data(tmp_path / user)
    (tmp_path / "file").touch()
    places = [tmp_path / user / "cache", tmp_path / "file", tmp_path / "shared", tmp_path / "last"]
    copy = ensure_ascii_path(data, places)
    assert copy.is_relative_to(tmp_path / "shared")
    assert contents(copy) == {"phontab": "sounds", "lang/nl": "Dutch"}


def test_a_damaged_copy_is_repaired(tmp_path):
    data = make_data(tmp_path / "Zoë")
    copy = ensure_ascii_path(data, [tmp_path])
    (copy / "phontab").write_text("SOUNDS")
    (copy / "lang" / "nl").unlink()
    assert contents(ensure_ascii_path(data, [tmp_path])) == contents(data)


def test_without_such_a_place_the_error_says_how_to_give_one(tmp_path):
    with pytest.raises(OptsegError, match="Zoë.*OPTSEG_CACHE"):
        ensure_ascii_path(make_data(tmp_path / "Zoë"), [tmp_path / "Zoë" / "cache"])
