"""SPSS and R data files. `samples/r/make.R` wrote those of R."""

import gzip
from pathlib import Path

import pandas as pd
import pyreadstat
import pytest
from messages import facts

import optseg
from optseg import OptsegError
from optseg.files.tables import ReadOptions, read_table, rows
from optseg.files.tables.formats import spss

R_FILES = Path(__file__).parents[3] / "samples" / "r"
AGREEMENT = dict(enumerate(["not at all", "hardly", "somewhat", "mostly", "fully"], 1))


def sav(path, columns, **options):
    pyreadstat.write_sav(pd.DataFrame(columns), str(path), **options)
    return path


def texts(table):
    return table.texts().to_dict("list")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["survey.sav", "survey.zsav"])
def test_categories_get_their_labels_and_scales_keep_their_numbers(tmp_path, name):
    columns = {
        "word": ["café", "007", "日本"],
        "group": [1, 2, None],
        "ends": [1, 4, 99],
        "agree": [1, 5, 2],
        "short": [1, 2, 3],
        "correct": [1, 0, 1],
    }
    labels = {
        "group": {1: "control", 2: "patient"},
        "ends": {1: "low", 7: "high", 99: "no answer"},
        "agree": AGREEMENT,
        "short": {1: "never", 2: "sometimes", 3: "always"},
        "correct": {0: "miss", 1: "hit"},
    }
    path = sav(
        tmp_path / name,
        columns,
        variable_value_labels=labels,
        missing_ranges={"ends": [{"lo": 90, "hi": 99}]},
        variable_measure={"short": "ordinal"},
        compress=name.endswith(".zsav"),
    )
    table = read_table(path)
    assert texts(table) == {
        "word": ["café", "007", "日本"],
        "group": ["control", "patient", ""],
        "ends": ["1", "4", ""],
        "agree": ["1", "5", "2"],
        "short": ["1", "2", "3"],
        "correct": ["1", "0", "1"],
        "group_code": ["1", "2", ""],
        "agree_label": ["not at all", "fully", "hardly"],
        "short_label": ["never", "sometimes", "always"],
        "correct_label": ["hit", "miss", "hit"],
    }
    for said in ("ends (99)", '"group_code"', '"agree_label"', 'ends (1 is "low")'):
        assert said in " ".join(table.notes)


@pytest.mark.slow
def test_ratings_in_an_spss_file_are_scored(tmp_path):
    trials = [(p, item, 1 + (p + 4 * n) % 7) for p in range(7) for n, item in enumerate("abc")]
    frame = pd.DataFrame(trials, columns=["participant", "item", "rating"])
    path = sav(tmp_path / "r.sav", frame, variable_value_labels={"rating": {1: "bad", 7: "good"}})
    scores = optseg.score(path, keep_flagged=True).table
    assert list(scores["score"]) == pytest.approx([4, 4, 4])


@pytest.mark.slow
def test_a_damaged_spss_file_is_refused_even_if_it_crashes_the_library(tmp_path):
    data = sav(tmp_path / "whole.sav", {"word": ["a", "b"], "group": [1, 2]}).read_bytes()
    for damaged in (data[:200], b"word\ncat\n", data.replace(b"=group", b"=\0roup")):
        (tmp_path / "bad.sav").write_bytes(damaged)
        with pytest.raises(OptsegError, match=facts("bad.sav", "SPSS")):
            read_table(tmp_path / "bad.sav")


def test_a_long_spss_file_is_refused_and_never_cut_short(tmp_path, monkeypatch):
    monkeypatch.setattr(spss, "MAX_ROWS", 3)
    monkeypatch.setattr(rows, "MAX_ROWS", 3)
    with pytest.raises(OptsegError, match="may have 3 rows"):
        read_table(sav(tmp_path / "long.sav", {"count": range(10)}))


def test_each_kind_of_r_column():
    table = read_table(R_FILES / "kinds.rds")
    assert texts(table) == {
        "word": ["café", "null", ""],
        "size": ["small", "large", ""],
        "count": ["1", "", "3"],
        "score": ["1.5", "", ""],
        "known": ["TRUE", "", "FALSE"],
        "day": ["2020-01-02", "2020-01-03", "2020-01-04"],
        "centred": ["-1", "0", "1"],
    }
    assert 'were not read: "parts"' in table.notes[0]


def test_labels_and_missing_codes_of_haven():
    columns = texts(read_table(R_FILES / "labelled.rds"))
    assert columns["group"] == ["control", "patient", "control"]
    assert columns["liking"] == ["1", "4", ""]


def test_old_r_files_take_the_encoding_that_is_named():
    table = read_table(R_FILES / "cp1251.rds", ReadOptions(encoding="cp1251"))
    assert texts(table)["word"][0] == "молоко"
    assert "was read as cp1251" in table.notes[0]


def test_data_frames_are_chosen_as_sheets_are_and_kept_as_csv(tmp_path):
    path = R_FILES / "workspace.RData"
    assert read_table(path).sheets == ["items", "norms"]
    assert read_table(path, ReadOptions(columns=("imag",))).columns == ["row_name", "imag"]
    options = {"norms": str(path), "match": "imag", "n_lists": 2, "effort": 0.01, "seed": 1}
    lists = optseg.make_lists(path, sheet=["items", "norms"], **options)
    lists.save(tmp_path / "lists")
    assert {file.suffix for file in (tmp_path / "lists" / "inputs").iterdir()} == {".csv"}
    assert optseg.remake_lists(tmp_path / "lists").items.equals(lists.items)
    with pytest.raises(OptsegError, match='no sheet "nroms"'):
        optseg.make_lists(path, sheet=["items", "nroms"], **options)


def test_trials_in_an_r_file_are_analysed():
    effects = optseg.analyse(R_FILES / "trials.rda").effects.set_index("term")
    assert abs(effects.at["condition", "estimate_ms"]) == pytest.approx(40, abs=4)


def test_r_files_without_a_table_are_refused(tmp_path):
    with pytest.raises(OptsegError, match=facts("matrix.rds", "no data frame")):
        read_table(R_FILES / "matrix.rds")
    for damaged in ((R_FILES / "trials.rda").read_bytes()[:200], b"word\ncat\n", b""):
        (tmp_path / "bad.rda").write_bytes(damaged)
        with pytest.raises(OptsegError, match=facts("bad.rda", "R", "damaged")):
            read_table(tmp_path / "bad.rda")


def test_the_size_limit_holds_for_an_r_file_once_it_is_unpacked(tmp_path, monkeypatch):
    (tmp_path / "large.rds").write_bytes(gzip.compress(bytes(100_000)))
    monkeypatch.setattr(rows, "MAX_BYTES", 10_000)
    with pytest.raises(OptsegError, match="large.rds is too large"):
        read_table(tmp_path / "large.rds")
