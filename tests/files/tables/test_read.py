import gzip

import numpy as np
import openpyxl
import pandas as pd
import pytest
from messages import facts

from optseg import OptsegError
from optseg.files.tables import read_table, rows, write_table

CLEAN = (
    "item,rating,count\ncafé,3.5,1200\nnull,,7\n007,-0.25,1234567\nTRUE,4,\n-ing,10,0\nnan,1,2\n"
)
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
EXPECTED = {
    "item": ["café", "null", "007", "TRUE", "-ing", "nan"],
    "rating": [3.5, np.nan, -0.25, 4, 10, 1],
    "count": [1200, 7, 1234567, np.nan, 0, 2],
}


@pytest.fixture
def saved(tmp_path):
    def saved(content, name="pool.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(tmp_path / name)

    return saved


def assert_expected(table):
    assert len(table.columns) == 3
    assert table.text(table.require_column("item")).tolist() == EXPECTED["item"]
    for name in ("rating", "count"):
        np.testing.assert_array_equal(table.values(table.require_column(name)), EXPECTED[name])


VARIANTS = {
    "clean": CLEAN,
    "decimal commas": EUROPEAN,
    "tabs with decimal commas": EUROPEAN.replace(";", "\t"),
    "sep line": "sep=;\n" + EUROPEAN,
    "BOM": CLEAN.encode("utf-8-sig"),
    "cp1252": CLEAN.encode("cp1252"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "decomposed accents": CLEAN.replace("é", "e\u0301"),
    "CR": CLEAN.replace("\n", "\r"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "title": "My stimuli\n\n" + CLEAN,
    "padded titles": "My stimuli,,\nExported,2024,\n,,\n" + CLEAN,
    "title with a comma": "Stimuli, second try\n" + EUROPEAN,
    "empty rows and columns": CLEAN.replace("\n", ",,\n,,,,\n"),
    "spaces and case": CLEAN.replace("item,rating,count", " Item , RATING,Count\u00a0"),
    "spaces around cells": CLEAN.replace(",", " , "),
    "quoted": CLEAN.replace("café", '"café" ').replace("3.5", ' "3.5"'),
    "NA": CLEAN.replace(",,", ",NA,").replace("4,\n", "4,#N/A\n"),
    "hash": CLEAN.replace(",,", ",#,"),
    "thousands": CLEAN.replace("1200", '"1,200"').replace("1234567", '"1,234,567"'),
    "European thousands": EUROPEAN.replace("1200", "1.200").replace("1234567", "1.234.567"),
    "spaced thousands": EUROPEAN.replace("1200", "1\u00a0200").replace("1234567", "1 234 567"),
    "typeset minus": CLEAN.replace("-0.25", "−0.25"),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_a_file_as_people_save_it_reads_as_the_clean_one(saved, name):
    assert_expected(saved(VARIANTS[name]))


def test_compressed_and_spreadsheet_files(saved, tmp_path):
    assert_expected(saved(gzip.compress(CLEAN.encode()), "pool.csv.gz"))
    assert_expected(saved(CLEAN.replace(",", "\t").encode("utf-16"), "pool.txt"))
    book = openpyxl.Workbook()
    top = [["Title"], [], ["item", "rating", "count"], ["café", "3,5", 1200], ["null", "#N/A", 7]]
    for row in [*top, [7, -0.25, 1234567], [True, 4], ["-ing", 10, 0], ["nan", 1, 2]]:
        book.active.append(row)
    book.active["A6"].number_format = "000"
    book.save(tmp_path / "pool.xlsx")
    assert_expected(read_table(tmp_path / "pool.xlsx"))


def test_a_text_file_has_one_item_a_line(saved):
    lines = ['"Well, no," he said.', "Yes, 3 of them, please", "null", "'=1"]
    assert saved("\n\n".join(lines), "items.txt").text("word").tolist() == lines


def test_one_column_of_sentences_keeps_its_commas(saved):
    assert saved("text\nWell, no\nYes, sir\n").text("text").tolist() == ["Well, no", "Yes, sir"]


def test_short_utf8_files_are_never_taken_for_cp1252(saved):
    for item in ["kœur", "€", "ʃ", "ĳs", "−x", "naïve", "猫"]:
        assert saved(f"item,x\n{item},0.54\n").text("item").tolist() == [item]


def test_the_other_columns_settle_an_ambiguous_number(saved):
    assert saved("a;b;c\nx;1.234;0,5\ny;5;1\n").values("b").tolist() == [1234, 5]
    assert saved("a;b;c\nx;1.234;0.5\ny;5;1\n").values("b").tolist() == [1.234, 5]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b\nx,1\n\ny,3.2x\nz,2\n", r'row 4: "b" holds "3.2x"'),
        ("a,b\nx,1\ny,inf\nz,2\n", r'row 3: "b" holds "inf"'),
        ("a;b\nx;1.234\ny;5\n", r'row 2: "b" holds "1.234", which could be 1.234 or 1234'),
        ("a,b\nx,1\ny,2,5\nz,3\n", "row 3: there are 3 cells"),
        ('a,b\nx,1\n"y,2\nz,3\n', "row 3: a quotation mark"),
        ("a,b,b\nx,1,2\n", facts("two columns", '"b"')),
        ("b\n1,5\n2,5\n", "row 2: there are 2 cells"),
        ("a,b\n", "no rows"),
        ("", "no rows"),
        (b"\xd0\xcf\x11\xe0" + bytes(100), facts("readable", "workbook")),
        (b"\x89PNG\r\n\x1a\n" + bytes(100), facts("text", "workbook", "damaged")),
        (b"PK\x03\x04 broken", facts("readable", "workbook")),
    ],
)
def test_what_cannot_be_read_is_explained(saved, content, message):
    with pytest.raises(OptsegError, match=message):
        saved(content).values("b")


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(rows.MAX_BYTES + 1)
    with pytest.raises(OptsegError, match="200 MB"):
        read_table(tmp_path / "huge.csv")


def test_unused_columns_lose_nothing(saved):
    table = saved("a;code;mixed;score\nx;007;1;1,5\ny;010;2;NA\nz;011;3b;2\n").typed_frame()
    assert table["code"].tolist() == ["007", "010", "011"]
    assert saved("a,set\nx,1.1\ny,1.10\n").typed_frame()["set"].tolist() == ["1.1", "1.10"]
    assert table["mixed"].tolist() == ["1", "2", "3b"]
    np.testing.assert_array_equal(table["score"], [1.5, np.nan, 2])


TEXTS = ["=1+1", "@home", "+x", "-ing", "'=x", "'tis", "-5", "#N/A", 'a,"b";c', "two\nlines", "ĳß€"]


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx"])
@pytest.mark.parametrize("columns", [1, 2])
def test_text_reads_back_unchanged(tmp_path, suffix, columns):
    frame = pd.DataFrame({"=item": TEXTS, "x": np.arange(len(TEXTS)) / -3}).iloc[:, :columns]
    write_table(frame, path := tmp_path / f"out{suffix}")
    pd.testing.assert_frame_equal(
        read_table(path).typed_frame().reset_index(drop=True), frame, False
    )


def test_no_cell_is_a_formula_to_a_spreadsheet(tmp_path):
    for suffix in (".csv", ".xlsx"):
        write_table(pd.DataFrame({"item": TEXTS}), tmp_path / f"out{suffix}")
    raw = pd.read_csv(tmp_path / "out.csv", keep_default_na=False)["item"]
    assert [text for text in raw if text[0] in "=+-@"] == ["-5"]
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert {cell.data_type for cell in sheet["A"]} == {"s"}


def test_every_real_table_reads_as_pandas_reads_it(data):
    patterns = ("*.csv", "*.tsv", "*.csv.gz", "*.tsv.gz", "*.xlsx")
    paths = [path for pattern in patterns for path in data.rglob(pattern)]
    assert len(paths) > 40
    for path in paths:
        if path.name.endswith("-cognates.csv"):  # Python lists with bare commas: not a table
            with pytest.raises(OptsegError, match=facts("header", "row 1", "4 columns")):
                read_table(path)
            continue
        table = read_table(path)
        if path.suffix == ".xlsx":
            assert len(table.cells) > 30_000 and table.columns[0] == "Word"
            continue
        options = {"dtype": str, "keep_default_na": False, "index_col": False}
        if path.name == "vowel_dimensions.csv":  # it has no header
            options["names"] = table.columns
        theirs = pd.read_csv(path, sep=table.delimiter, **options)
        theirs = theirs[(theirs != "").any(axis=1)]
        assert len(table.cells) == len(theirs) and not set(table.columns[0]) & {*",;\t"}, path


def test_digits_of_other_scripts_are_numbers_and_items_stay_as_typed(tmp_path):
    (tmp_path / "a.csv").write_text("item,age\n٣,٣٠\n٤,25\n٥,۴۱\n٦,२२\n٧,١٩٫٥\n", "utf-8")
    table = read_table(tmp_path / "a.csv")
    assert table.values("age").tolist() == [30, 25, 41, 22, 19.5]
    assert table.typed_frame()["item"].tolist() == list("٣٤٥٦٧")
