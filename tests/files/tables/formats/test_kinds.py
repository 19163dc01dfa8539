"""Encodings, workbooks, JSON, headers and text files, as researchers have them."""

import json
import shutil
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from messages import facts

from optseg import OptsegError, annotate, make_lists, new_study, remake_lists, study_status
from optseg.experiment.study import load_study
from optseg.files.tables import read_table, write_table
from optseg.files.tables.formats import workbook

WORDS = ["lantern", "meadow", "kettle", "harbor", "pillow", "tunnel", "saddle", "orchard"]
QUICK = {"effort": 0.01, "seed": 1}


def book_of(path, **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    del book["Sheet"]
    book.save(path)
    return path


def read(tmp_path, text, name="table.csv"):
    (tmp_path / name).write_text(text, "utf-8")
    return read_table(tmp_path / name)


def test_mac_roman(samples):
    lists = make_lists(samples / "mac-roman.txt", match="fam,letters", **QUICK)
    assert {"canción", "árbol", "jardín", "limón", "césped", "pájaro"} <= set(lists.items["word"])
    assert "mac-roman: canción, árbol" in lists.notes[0]


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1250", "książka żółty miłość łąka źródło mężczyzna"),
        ("cp1250", "řeka příliš žlutý kůň člověk děkuji"),
        ("cp1251", "собака кошка дерево солнце книга вода"),
        ("cp1253", "σκύλος γάτα δέντρο ήλιος βιβλίο νερό"),
        ("cp1254", "ağaç güneş ışık şehir çocuk öğretmen"),
        ("shift_jis", "学校 先生 さくら テレビ 電車 天気"),
        ("gbk", "学校 老师 苹果 电脑 朋友 天气"),
        ("cp1252", "Müller Straße Bär schön Tür Käse"),
    ],
)
def test_old_encodings(tmp_path, encoding, words):
    lines = [f"{word};{n},5\r\n" for n, word in enumerate(words.split())]
    (tmp_path / "a.csv").write_bytes("".join(["word;fam\r\n", *lines]).encode(encoding))
    assert read_table(tmp_path / "a.csv").text("word").tolist() == words.split()


@pytest.mark.slow
def test_an_accent_far_down_a_long_file_is_seen(tmp_path):
    assert read(tmp_path, "a,b\n" + "word,1\n" * 60_000 + "ʃé,2\n").text("a").iloc[-1] == "ʃé"


def test_what_an_older_release_stored_reads_as_it_did_there(tmp_path):
    folder = new_study(tmp_path / "s", items=WORDS, seed=1)
    (folder / "optseg.json").unlink()
    (folder / "items.csv").write_bytes(
        "\n".join(["word", *WORDS[2:], "'-ing", "crème"]).encode("cp1252")
    )
    assert load_study(folder).items["item"][-2:] == ["-ing", "crème"]
    book_of(folder / "items.xlsx", First=[["a"], *zip(WORDS)], Second=[["word"], ["x"]])
    text = (folder / "study.toml").read_text("utf-8").replace("items.csv", "items.xlsx")
    (folder / "study.toml").write_text(text, "utf-8")
    assert load_study(folder).items["item"] == WORDS and study_status(folder).raters.empty


def test_xls_and_ods(tmp_path):
    import xlwt

    rows = [["word", "x"], ["café", 1.5], ["007", 2], ["null", -3]]
    sheet = (book := xlwt.Workbook()).add_sheet("a")
    for (row, column), _ in np.ndenumerate(np.array(rows)):
        sheet.write(row + 1, column + 1, rows[row][column])
    book.save(tmp_path / "a.xls")
    pd.DataFrame(rows[1:], columns=rows[0]).to_excel(tmp_path / "a.ods", index=False, startrow=1)
    for name in ("a.xls", "a.ods"):
        table = read_table(tmp_path / name).typed_frame()
        assert table.to_numpy().tolist() == rows[1:] and list(table.index) == [3, 4, 5]


@pytest.mark.slow
def test_the_sheet_with_the_columns_is_read_and_the_recipe_remembers(samples, run):
    book = samples / "data-on-later-sheet.xlsx"
    for match in ("imag", "letters"):
        code, printed = run(["lists", book, "--match", match, "--out", match])
        assert code == 0 and 'sheet "Norms"' in printed
        assert sorted(remake_lists(match).items["word"]) == sorted(WORDS)
    assert (
        'no sheet "Nrms". Did you mean "Norms"?'
        in run(["annotate", book, "--sheet", "Nrms", "--add", "letters", "--out", "a.csv"])[1]
    )
    assert "no workbook" in run("lists imag --sheet Norms --match imag --out b")[1]


@pytest.mark.slow
def test_where_several_sheets_could_be_meant_the_user_chooses(tmp_path, run):
    sheets = {
        name: [["word", "imag"], *zip(WORDS, range(n, n + 8), strict=True)]
        for name, n in [("A", 0), ("B b", 10)]
    }
    book_of("b.xlsx", **sheets, Words=[["word"], *zip(WORDS[:6])])
    assert '"A" and "B b" could each' in run("lists b.xlsx --match imag --out l")[1]
    lists = make_lists("b.xlsx", match="imag", sheet="b B", **QUICK)
    assert lists.items["imag"].min() == 10
    assert "same lists" in remake_lists(lists.save("l")).notes[-1]
    both = annotate("b.xlsx", "imag", norms="b.xlsx", sheet=["Words", "A"])
    assert both["imag"].tolist() == list(range(6))
    for command in ("study new s --items b.xlsx", "nonwords b.xlsx --out n"):
        assert run(command + " --sheet Words")[0] == 0
    assert load_study("s").items["item"] == list(pd.read_csv("n/nonwords.csv")["word"]) == WORDS[:6]


def test_a_huge_workbook_is_refused_before_it_is_read(tmp_path, monkeypatch):
    path = book_of(tmp_path / "b.xlsx", A=[["a"], [1]])
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet2.xml", "<c><v>1</v></c>" * 10_000)
    monkeypatch.setattr(workbook, "MAX_UNPACKED_BYTES", 100_000)
    with pytest.raises(OptsegError, match="too large"):
        read_table(path)


@pytest.mark.parametrize(
    "text",
    [
        "{0}",
        '{{"trials": {0}}}',
        "[{1}]\n[{2}]",
        "{1}\n{2}\n",
    ],
)
@pytest.mark.parametrize("name", ["a.json", "a.txt"])
def test_json_records(tmp_path, text, name):
    records = [
        {"word": "café", "rt": 512.5, "ok": True},
        {"word": "007", "rt": None, "r": {"Q0": 1}},
    ]
    table = read(tmp_path, text.format(*map(json.dumps, [records, *records])), name)
    assert table.cells.to_numpy().tolist() == [
        ["café", 512.5, "true", ""],
        ["007", "", "", '{"Q0": 1}'],
    ]
    with pytest.raises(OptsegError, match="not whole JSON.*line 1"):
        read(tmp_path, json.dumps(records)[:-9], name)


def test_two_header_rows(samples):
    lists = make_lists(samples / "two-header-rows.csv", match="AROU,IMAG", **QUICK)
    row = lists.items.set_index("Words").loc["lantern"]
    assert row[["AROU", "AROU SD", "AROU N", "IMAG", "IMAG N"]].tolist() == [
        6.65,
        1.84,
        30,
        1.04,
        31,
    ]
    assert len(lists.items) == len(pd.read_csv(samples / "two-header-rows.csv")) - 1


@pytest.mark.parametrize(
    ("header", "names"),
    [
        (",A,,B,\nword,M,SD,M,SD", "word,A,A SD,B,B SD"),
        ("word,A,A,B,B\n,mean,sd,mean,sd", "word,A,A sd,B,B sd"),
        ("Our norms\n\nword,A,,B,\nword,SD,Mean,SD,Mean", "word,A SD,A,B SD,B"),
        (",A,A,B,B\n,mean,std,mean,std\nword,,,,", "word,A,A std,B,B std"),
        ("word,n,A,,\n,,M,SD,N", "word,n,A,A SD,A N"),
        ("word,a,b,c,d\n,ms,ms,%,per million", "word,a,b,c,d"),
        ("Our norms\nword,M,SD,N,x", "word,M,SD,N,x"),
    ],
)
def test_other_headers(tmp_path, header, names):
    table = read(tmp_path, header + "\n" + "".join(f"{word},1,2,3,4\n" for word in WORDS))
    assert table.columns == names.split(",") and table.text("word").tolist() == WORDS


def test_a_first_item_without_values_is_no_header(tmp_path):
    for row in ("cat,?,?", "cat,,", "cat,NA,NA"):
        assert read(tmp_path, f"word,a,b\n{row}\ndog,1,2\nemu,3,4\n").text("word").iloc[0] == "cat"


def test_a_text_file_that_is_a_table(samples, tmp_path):
    items = make_lists(samples / "txt-table-as-words.txt", match="letters", **QUICK).items
    assert len(items) == 8 and items["letters"].mean() == 6.25
    for header, line in [
        ("word;kind", "{1};thing"),
        ("word, kind", "{1}, thing"),
        ("```txt\n# Exported today\nword,kind,field", "{1},thing,home"),
        ("word   freq", "{1}   {0}.5"),
        ('"word" "kind"', '"{0}" "{1}" "a thing"'),
    ]:
        text = "\n".join([header, *(line.format(*pair) for pair in enumerate(WORDS, 1))])
        assert read(tmp_path, text, "a.txt").text("word").tolist() == WORDS


@pytest.mark.parametrize(
    "lines",
    [
        ["Well, no", "Yes, sir", "Oh, dear"],
        ["When it rained, we left.", "If you can, call me.", "At last, she slept."],
        ["cat,dog", "Smith,John", "sun,moon"],
        ["ice cream", "hot dog", "fire truck"],
        ["The dog|chased|the cat.", "A boy|saw|the bird."],
        ["It cost 1,000 dollars", "We won 2,000 euros"],
        ["room 101", "catch 22", "route 66"],
    ],
)
def test_a_text_file_of_sentences_stays_one(tmp_path, lines):
    assert read(tmp_path, "\n".join(lines), "a.txt").text("word").tolist() == lines


@pytest.mark.slow
def test_where_comes_before_the_check_for_repeats(samples, run):
    path, options = (
        samples / "repeats-before-where.csv",
        {"id": "Code", "match": "Agreement"} | QUICK,
    )
    lists = make_lists(path, where="Language=Welsh", **options)
    assert lists.items["list"].value_counts().tolist() == [4, 4] and len(lists.left_out) == 8
    with pytest.raises(OptsegError, match=facts("once", "repeats")):
        make_lists(path, **options)
    codes = pd.DataFrame({"Code": range(1, 9)})
    joined = make_lists(codes, norms=path, where="Language=Welsh", **options).items
    assert sorted(joined["Agreement"]) == sorted(lists.items["Agreement"])
    with pytest.raises(OptsegError, match='of "Agreement".*where="Language=Welsh"'):
        make_lists(codes, norms=path, **options)
    make_lists(path, where="Language=Basque", size=3, **options).save("l")
    code = pd.read_csv("l/items.csv")["Code"][0]
    assert run(f"lists --from l --replace {code} --out m")[0] == 0


def test_where_picks_among_lexiques_rows(data):
    path, words = data / "languages/lexique383.csv.gz", ["porte", "lit", "marche", "été", "mange"]
    lexique = pd.read_csv(path).query("cgram == 'NOM'").drop_duplicates("ortho").set_index("ortho")
    lists = make_lists(words, norms=path, where="cgram=NOM", match="freqfilms2", **QUICK)
    assert dict(lists.items[["word", "freqfilms2"]].to_numpy()) == dict(
        lexique["freqfilms2"][words[:4]]
    )
    with pytest.warns(UserWarning, match="mange"):
        table = annotate(words, "freqfilms2", norms=path, where="cgram=NOM")
    assert table["freqfilms2"].tolist()[:4] == lexique["freqfilms2"][words[:4]].tolist()


@pytest.mark.slow
def test_punctuation_around_a_word(samples):
    names = [
        "frequency",
        "phonemes",
        "syllables",
        "old20",
        "neighbours",
        "pld20",
        "bigram_frequency",
    ]
    found = annotate(samples / "word-with-punctuation.csv", [f"target.{name}" for name in names])
    assert (
        found.iloc[:, 2:].to_numpy().tolist()
        == annotate(WORDS, names).iloc[:, 1:].to_numpy().tolist()
    )
    marked = annotate(["“Lantern,”", "(don't)", "meadow?!", "¿kettle"], "phonemes")
    assert marked["phonemes"].tolist() == [6, 4, 4, 5] and marked["word"][0] == "“Lantern,”"


@pytest.mark.slow
def test_the_users_own_apostrophe_survives(run):
    texts = ["'=2", "=2", "''-a", "-ing"]
    Path("mine.csv").write_text("item,x\n" + "".join(f"{t},{n}\n" for n, t in enumerate(texts)))
    run("annotate mine.csv --add stem --out more.csv")
    make_lists("more.csv", match="x", **QUICK).save("l")
    shutil.copy("l/items.csv", "moved.csv")
    pd.read_csv("l/items.csv").to_csv("l/items.csv", index=False)  # as a spreadsheet saves it
    for name in ("mine.csv", "more.csv", "moved.csv", "l"):
        assert sorted(read_table(name).text("item")) == sorted(texts)
    again = remake_lists(make_lists("l", match="x", **QUICK).save("m"))
    assert sorted(again.items["item"]) == sorted(texts)


@pytest.mark.slow
@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(
    st.lists(
        st.text("'=+-@\",;a1 é", min_size=1, max_size=5).map(str.strip).filter(bool),
        min_size=1,
        max_size=6,
    )
)
def test_any_text_survives_a_round_trip(tmp_path_factory, texts):
    path = tmp_path_factory.getbasetemp() / "round-trip.csv"
    write_table(pd.DataFrame({"item": texts, "x": 1.5}), path)
    assert read_table(path).text("item").tolist() == texts
