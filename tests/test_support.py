"""The tests' own helpers, which could otherwise let a fault pass."""

import re

import pytest
from kept_cache import SOURCE_FOLDERS, kept_cache
from messages import mentions


@pytest.mark.parametrize(
    ("message", "is_found"),
    [
        ("Row 3 of a.csv is empty.", True),
        ("In A.CSV, something is wrong with row 3.", True),
        ("Row 13 of a.csv is empty.", False),
        ("Row 1.3 or 3.5 of a.csv is empty.", False),
        ("Row 3 of data.csv is empty.", False),
        ("Row 3 is empty.\nSo is a.csv.", False),
    ],
)
def test_facts_count_only_whole_and_within_one_message(message, is_found):
    assert mentions(message, 3, "a.csv") == is_found


def test_the_cache_lasts_until_the_source_that_fills_it_changes(tmp_path):
    package, parent = tmp_path / "package", tmp_path / "caches"
    for name in ("languages", "app"):
        (package / name).mkdir(parents=True)
        (package / name / "a.py").write_text("first")
    (kept_cache(package, parent) / "words.npz").touch()
    (package / "app/a.py").write_text("second")
    assert (kept_cache(package, parent) / "words.npz").exists()
    (package / "languages/a.py").write_text("second")
    assert not any(kept_cache(package, parent).iterdir())
    assert not any(parent.rglob("words.npz"))


def test_the_caches_key_covers_all_source_that_fills_it(root):
    fills = re.compile(r"\bcached\(|\bstored\(\s*f?\"|cache_folder\(\) /")
    package = root / "optseg"
    filling = [
        file.relative_to(package).as_posix()
        for file in package.rglob("*.py")
        if fills.search(file.read_text("utf-8"))
    ]
    assert filling and all(file.startswith(SOURCE_FOLDERS) for file in filling), filling
