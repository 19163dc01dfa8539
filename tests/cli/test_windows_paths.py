"""Arguments as a terminal on Windows hands them over. test_wine_files.py tries the real thing."""

from pathlib import Path

import pytest
from messages import facts

from optseg import OptsegError
from optseg.cli.windows_paths import refuse_joined_options, with_paths_as_meant
from optseg.files import folders


def test_wildcards_are_expanded_and_brackets_are_not(tmp_path):
    for name in ("p[1]a.csv", "p[1]b.csv", "p1a.csv"):
        (tmp_path / name).touch()
    given = [tmp_path / "p[1]*.csv", tmp_path / "p[1]a.csv", tmp_path / "none*"]
    found = [path.name for path in with_paths_as_meant(given, takes_many=True)]
    assert found == ["p[1]a.csv", "p[1]b.csv", "p[1]a.csv", "none*"]


def test_a_wildcard_where_one_file_is_taken_must_stand_for_one(tmp_path):
    for name in ("p1.csv", "p2.csv"):
        (tmp_path / name).touch()
    assert with_paths_as_meant(tmp_path / "p1*", takes_many=False) == tmp_path / "p1.csv"
    with pytest.raises(OptsegError, match=facts("2 files", "folder")):
        with_paths_as_meant(tmp_path / "p*", takes_many=False)


def test_a_last_backslash_at_the_end_of_the_line_does_no_harm():
    assert with_paths_as_meant(Path('my lists" '), takes_many=False) == Path("my lists")
    assert with_paths_as_meant(['size=5"'], takes_many=True) == ['size=5"']


def test_a_last_backslash_before_other_arguments_is_named():
    with pytest.raises(OptsegError, match=facts("backslash", '"my lists"')):
        refuse_joined_options(["nonwords", 'my lists" --out x'])
    with pytest.raises(OptsegError, match=facts("backslash", '"office é"')):
        with_paths_as_meant(Path('office é" lab'), takes_many=False)
    refuse_joined_options(["--text", 'start=Press "go" - or wait', 'say "no" --now'])


@pytest.mark.parametrize("check", [folders.check_folder_free, folders.check_file_free])
@pytest.mark.parametrize("name", ["why?", "a|b/c", "12:30", "NUL.csv", "con/a", "builder. "])
def test_a_name_that_windows_lacks_is_refused_before_any_work(check, name, tmp_path, monkeypatch):
    monkeypatch.setattr(folders, "IS_WINDOWS", True)
    with pytest.raises(OptsegError, match=facts(Path(name).parts[0], "Windows")):
        check(tmp_path / name, False)
    assert check(tmp_path / "a" / ".." / "console [1] 100%.v2", False)
