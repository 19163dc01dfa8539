"""Tables in old encodings are read right, or refused with both readings."""

import gzip
import shutil

import pandas as pd
import pytest
from messages import facts, mentions

import optseg
from optseg import OptsegError
from optseg.core.step import steps
from optseg.experiment.study import load_study
from optseg.files.tables import ReadOptions, read_table

FRENCH = {"café", "élève", "forêt", "château", "cœur", "naïve", "garçon", "hôpital", "île"}
CAPITALS = ["СОБАКА", "КОШКА", "ДЕРЕВО", "СОЛНЦЕ", "КНИГА", "ВОДА"]


def saved(path, words, encoding):
    lines = [f"{word};{number},5\r\n" for number, word in enumerate(words)]
    path.write_bytes("".join(["word;fam\r\n", *lines]).encode(encoding))
    return path


def test_a_french_table_of_numbers_and_categories(samples, run):
    command = ["lists", samples / "french-1252.csv", "--lists", 3, "--match", "durée", "--out", "l"]
    assert run([*command, "--effort", 0.01])[0] == 0
    assert set(pd.read_csv("l/items.csv")["mot"]) >= FRENCH


@pytest.mark.slow
def test_a_doubtful_table_is_refused_with_both_readings(tmp_path, run):
    saved(tmp_path / "a.csv", CAPITALS, "cp1251")
    code, printed = run("lists a.csv --match fam --out l")
    assert code == 1 and "--encoding cp1251, it has: СОБАКА" in printed and "янаюйю" in printed
    assert run("lists a.csv --match fam --encoding windows-1251 --effort 0.01 --out l")[0] == 0
    again = optseg.repeat("l")
    assert set(again.items["word"]) == set(CAPITALS)
    assert mentions(again.notes[-1], "same lists", "recipe records.")
    assert run("study new s --items a.csv --encoding cp1251")[0] == 0
    assert load_study("s").items["item"] == CAPITALS


def test_the_option_leaves_unicode_files_alone(tmp_path):
    items = saved(tmp_path / "a.csv", CAPITALS, "cp1251")
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(items.read_bytes()))
    struck = saved(tmp_path / "b.csv", CAPITALS[:2], "utf-8")
    lists = optseg.make_lists(
        tmp_path / "a.csv.gz", match="fam", exclude=struck, encoding="cp1251", effort=0.01
    )
    assert set(lists.items["word"]) == set(CAPITALS[2:])
    assert any("b.csv is in utf-8" in note for note in lists.notes)
    assert set(optseg.repeat(lists.save(tmp_path / "l")).items["word"]) == set(CAPITALS[2:])


@pytest.mark.parametrize(
    ("encoding", "message"),
    [("klingon", "not a known"), ("zip", "not a known"), ("utf8", "not in utf-8: row 2")],
)
def test_a_wrong_encoding_is_refused(tmp_path, encoding, message):
    with pytest.raises(OptsegError, match=message):
        optseg.annotate(saved(tmp_path / "a.csv", CAPITALS, "cp1251"), "letters", encoding=encoding)


def test_an_encoding_without_a_text_file_is_refused():
    with pytest.raises(OptsegError, match="none is given"):
        optseg.annotate(["cat"], "letters", encoding="cp1252")


def test_every_step_that_takes_a_sheet_takes_an_encoding():
    for step in steps().values():
        assert ("sheet" in step.spec.model_fields) == ("encoding" in step.spec.model_fields)


@pytest.mark.parametrize("encoding", ["utf-8", "cp932"])
@pytest.mark.parametrize("padding", range(3))
def test_a_long_file_is_not_cut_within_a_character(tmp_path, encoding, padding):
    words = ["x" * (padding + 1), *["さくらのはながさいた", "学校の先生", "電車が来ます"] * 1000]
    assert read_table(saved(tmp_path / "a.csv", words, encoding)).text("word").tolist() == words


@pytest.mark.slow
def test_a_stored_copy_reads_as_it_did_when_it_was_made(samples, tmp_path):
    folder = optseg.make_lists(["cat", "horse"], method="random").save(tmp_path / "l")
    copy = shutil.copy(samples / "french-1252.csv", folder / "inputs")
    assert "élčve" in read_table(copy).text("mot").tolist()
    doubtful = saved(folder / "inputs" / "b.csv", CAPITALS, "cp1251")
    assert len(read_table(doubtful).cells) == len(CAPITALS)
    assert read_table(doubtful, ReadOptions(encoding="cp1251")).text("word").tolist() == CAPITALS


@pytest.mark.parametrize("encoding", [None, "cp1251", "utf-16"])
def test_a_plain_ascii_table_is_copied_as_it_is(tmp_path, encoding):
    """Its hash tells which folder a result was made from, and whether a recipe's data changed."""
    (path := tmp_path / "items.csv").write_bytes(b"word,letters\napple,5\nriver,5\n")
    assert read_table(path, ReadOptions(encoding=encoding)).original_bytes == path.read_bytes()


def test_a_file_that_mixes_encodings_is_refused_as_such(tmp_path):
    (tmp_path / "a.csv").write_bytes("word\ncafé\n".encode() + "forêt\nélève\n".encode("cp1252"))
    with pytest.raises(OptsegError, match=facts("encodings", "row 2", "row 3", "UTF-8")):
        read_table(tmp_path / "a.csv")
    with pytest.raises(OptsegError, match=facts("UTF-8", "another encoding")):
        read_table(saved(tmp_path / "b.csv", CAPITALS, "cp1251"))
