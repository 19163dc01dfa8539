"""Each entry of a file to exclude is used, or a note names it."""

import pandas as pd
import pytest

from optseg import make_lists

WORDS = "mango sloth spouse angel beach smoke Straße high low candle window pillow".split()


@pytest.fixture
def excluded(tmp_path):
    def excluded(name, text):
        (tmp_path / name).write_text(text, "utf-8")
        pool = pd.DataFrame({"word": WORDS, "rating": range(len(WORDS))})
        lists = make_lists(pool, match="rating", exclude=tmp_path / name, seed=1, effort=0.01)
        return set(WORDS) - set(lists.items["word"]), " ".join(lists.notes)

    return excluded


@pytest.mark.parametrize("header", ["prime,target", "Liste A,Liste B"])
def test_every_column_of_items_is_used(excluded, header):
    rows = f"{header},condition,n\nmango,sloth,high,1\nspouse,angel,low,2\n"
    gone, notes = excluded("pairs.csv", rows)
    assert gone == {"mango", "sloth", "spouse", "angel"}
    assert all(f'"{name}"' in notes for name in header.split(","))


def test_a_column_that_is_passed_over_is_named(excluded):
    gone, notes = excluded("pairs.csv", "prime,word\nmango,sloth\nspouse,angel\n")
    assert gone == {"sloth", "angel"} and 'not those under "prime"' in notes


def test_punctuation_and_capitals_do_not_matter_and_a_slip_is_named(excluded):
    gone, notes = excluded("used.txt", 'mango.\nsloth,\n"angel"\nBEACH\nSTRASSE\nsmoke\nwindwo\n')
    assert gone == {"mango", "sloth", "angel", "beach", "Straße", "smoke"}
    assert '"windwo"' in notes and "mango" not in notes
