"""Numbered lists in which some items do not start with a letter."""

import pytest
from messages import mentions

from optseg.files.tables import read_stored_copy, read_table
from optseg.files.tables.write import stored_copy_bytes


def write_list(folder, lines):
    path = folder / "items.txt"
    path.write_text("\n".join(lines))
    return path


@pytest.mark.parametrize("odd_item", ["007", "-ness"])
@pytest.mark.parametrize("position", [0, 3])
def test_an_odd_item_loses_its_number_too_but_not_in_a_stored_copy(tmp_path, odd_item, position):
    items = ["apple", "pear", "plum"]
    items.insert(position, odd_item)
    lines = [f"{number}. {item}" for number, item in enumerate(items, 1)]
    assert read_table(write_list(tmp_path, lines)).text("word").tolist() == items
    assert read_stored_copy(tmp_path, "items.txt").text("word").tolist() == lines


@pytest.mark.parametrize(
    "lines", [["1. 5. 2020", "2. 6. 2021", "3. Mai"], ["3. Mai", "9. Juni", "24. 12."]]
)
def test_dates_stay_whole(tmp_path, lines):
    assert read_table(write_list(tmp_path, lines)).text("word").tolist() == lines


@pytest.mark.parametrize("text", ["1 apple\n2 pear\n3 007\n4 plum", "1. apple\n2.\n3. plum"])
def test_a_numbered_list_that_stays_whole_gets_a_note_with_the_remedy(tmp_path, text):
    (tmp_path / "list.txt").write_text(text)
    assert mentions(read_table(tmp_path / "list.txt").notes, "list.txt", "numbered", "1. apple")


def test_the_copy_of_a_numbered_list_has_commas(tmp_path):
    (tmp_path / "list.txt").write_text("1. apple\n2. pear, ripe\n3. plum")
    copy = stored_copy_bytes(read_table(tmp_path / "list.txt"))
    assert copy == b'word,item_number\napple,1\n"pear, ripe",2\nplum,3\n'
