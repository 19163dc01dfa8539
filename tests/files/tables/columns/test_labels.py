import pandas as pd
import pytest
from messages import mentions

from optseg.files.tables.columns.labels import read_labels


def read(counts, **options):
    cells = [label for label, count in counts.items() for _ in range(count)]
    labels = read_labels(pd.Series(cells, name="condition", dtype=object), **options)
    return labels.values.value_counts().to_dict(), " ".join(labels.notes)


@pytest.mark.parametrize("counts", [{"a": 4, "A": 4}, {"a": 2, "A": 2}, {"a": 40, "A": 10}])
def test_common_spellings_are_separate_levels(counts):
    levels, notes = read(counts)
    assert levels == counts and '"a" and "A" are separate levels' in notes


@pytest.mark.parametrize("usual, slips", [(40, 1), (40, 9), (6, 2), (1, 1)])
def test_a_slip_is_merged_with_a_note(usual, slips):
    levels, notes = read({"high": usual, "High": slips})
    assert levels == {"high": usual + slips}
    assert f'"High" ({slips} row' in notes and 'is read as "high"' in notes


def test_a_full_stop_makes_no_level_and_goes_with_its_own_capitals():
    assert read({"a": 8, "a.": 8, "A": 8, "A.": 1})[0] == {"a": 16, "A": 9}


def test_capitals_can_be_declared_irrelevant():
    assert read({"word": 8, "Word": 8}, keep_case=False)[0] == {"word": 16}


@pytest.mark.parametrize(
    "counts", [{"SA": 4, "NA": 8, "WA": 4}, {"EU": 8, "NA": 8, "": 16}, {"Asia": 9, "NA": 10}]
)
def test_na_among_its_like_is_a_level(counts):
    levels, notes = read(counts)
    assert levels["NA"] == counts["NA"] and mentions(notes, "NA", "a level", "empty")


@pytest.mark.parametrize(
    "counts",
    [
        {"low": 20, "high": 20, "NA": 2},
        {"low": 20, "high": 20, "NA": 40},
        {"low": 20, "NA": 20, "": 3},
        {"A": 20, "B": 20, "NA": 40},
        {"NA": 5},
    ],
)
def test_any_other_na_is_missing(counts):
    levels, notes = read(counts)
    assert "NA" not in levels and "there is no value" in notes


def test_na_can_be_declared_missing():
    assert read({"SA": 4, "NA": 4}, na_is_missing=True) == ({"SA": 4}, "")


def test_words_for_nothing_are_levels():
    assert read({"none": 1, "null": 9, "nan": 9, "": 2}) == ({"none": 1, "null": 9, "nan": 9}, "")
