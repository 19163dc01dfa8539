"""Tables without a header lose no item, and lists of phrases stay whole."""

import pandas as pd
import pytest
from messages import facts

import optseg
from optseg import OptsegError
from optseg.experiment.study import load_study
from optseg.files.tables import ReadOptions, read_stored_copy, read_table

WORDS = ["candle", "river", "basket", "mirror", "ladder", "pocket"]


def read(tmp_path, lines, name="a.txt"):
    (tmp_path / name).write_text("\n".join(lines), "utf-8")
    return read_table(tmp_path / name)


def filled(form, words=WORDS):
    return [form.format(word=word, n=(7 * number + 3) % 11) for number, word in enumerate(words)]


@pytest.mark.slow
def test_words_with_their_numbers_and_only_spaces(samples, tmp_path):
    path = samples / "spaces-no-header.txt"
    lists = optseg.make_lists(path, match="letters,column_2", effort=0.01)
    assert set(lists.items["word"]) == set(WORDS) and lists.items["letters"].max() == 6
    assert "has no header" in lists.notes[0]
    assert optseg.repeat(lists.save(tmp_path / "l")).items.equals(lists.items)
    assert load_study(optseg.new_study(tmp_path / "s", items=path)).items["item"] == WORDS


@pytest.mark.parametrize("name", ["a.txt", "a.csv", "a.dat"])
@pytest.mark.parametrize("header", [False, True])
@pytest.mark.parametrize(
    "form",
    ["{word} {n}.5", "{word} {n},5", "{word} {n},5 2", "{word}\t{n}.5", "{word};{n},5;a",
     "{word},{n}.5,noun", "  {word}    {n}.5  NA"],
)  # fmt: skip
def test_no_item_is_lost_or_joined_to_its_numbers(tmp_path, name, header, form):
    heading = form.replace("{n}.5", "x").replace("{n},5", "x").format(word="mot")
    heading = heading.replace("2", "y").replace("NA", "y")
    table = read(tmp_path, [heading] * header + filled(form), name)
    assert table.text(table.columns[0]).tolist() == WORDS
    assert table.values(table.columns[1]).tolist()[:2] == [3.5, 10.5]


def test_items_of_several_words_keep_them(tmp_path):
    for items in (["ice cream", *WORDS], ["The dog ran.", "Well, it rained.", "Is it 5?"]):
        assert read(tmp_path, filled("{word} {n}.25", items)).text("word").tolist() == items


def test_a_first_row_of_whole_numbers_is_an_item(tmp_path):
    assert read(tmp_path, filled("{word},{n},20,7"), "a.csv").text("word").tolist() == WORDS


def test_a_title_with_a_number_is_no_item(tmp_path):
    table = read(tmp_path, ["Session,12", "", "word,rt", *filled("{word},{n}")], "a.csv")
    assert table.columns == ["word", "rt"] and table.text("word").tolist() == WORDS


def test_a_workbook_without_a_header(tmp_path):
    frame = pd.DataFrame({"a": WORDS, "b": [4.1, 2, 3, 1, 8, 2]})
    frame.to_excel(tmp_path / "a.xlsx", header=False, index=False)
    assert read_table(tmp_path / "a.xlsx").text("word").tolist() == WORDS


@pytest.mark.parametrize(
    "lines",
    [
        filled("{word} 4{n}"),
        filled("{word} noun {n}.5"),
        filled("{word} {n}.5 noun"),
        filled("{n} {word} 4.5"),
        [*filled("{word} {n}.5 1"), "apple 2"],
        ["word freq", *filled("{word} {n}.5", ["ice cream", "hot dog", *WORDS])],
    ],
)
def test_an_unclear_table_is_refused(tmp_path, lines):
    with pytest.raises(OptsegError, match=facts("spaces", "columns")):
        read(tmp_path, lines)
    assert read(tmp_path, ["word", *lines], "a.csv").text("word").tolist() == lines


@pytest.mark.parametrize(
    "lines",
    [
        filled("The {word} cost {n}.50 euros."),
        filled("She bought the {word} in 199{n}"),
        filled("It is a {word} of {n}.5."),
        filled("{n}.5 {word}s"),
        filled("big {word}"),
        filled("picture {n}"),
        filled("{n} x 3 = 12"),
        filled("{n} 4 7 1"),
        [*WORDS, "route 66", "web 2.0"],
    ],
)
def test_phrases_and_sentences_stay_whole(tmp_path, lines):
    assert read(tmp_path, lines).text("word").tolist() == lines


@pytest.mark.parametrize(
    "header", ["who,1,2,3", "who,101,57,33", "word,0.5,1,4", "who,0.5,1.0,1.5"]
)
def test_numbers_may_be_headings(tmp_path, header):
    assert read(tmp_path, [header, *filled("{word},{n},1,2")], "a.csv").columns == header.split(",")


def test_what_a_study_has_stored_reads_as_it_did(tmp_path):
    read(tmp_path, lines := filled("{word} {n}.5"))
    assert read_stored_copy(tmp_path, "a.txt").text("word").tolist() == lines


TAGGED = [f"{word},{tag}" for word, tag in zip(WORDS, ["noun", "verb"] * 3, strict=True)]


@pytest.mark.slow
@pytest.mark.parametrize(("name", "mark"), [("a.csv", ","), ("a.txt", ","), ("a.txt", "\t")])
def test_a_recurring_category_shows_that_the_first_row_is_an_item(tmp_path, name, mark):
    table = read(tmp_path, [line.replace(",", mark) for line in TAGGED], name)
    assert table.text("word").tolist() == WORDS and "has no header" in table.notes[0]
    lists = optseg.make_lists(tmp_path / name, match="letters,column_2", effort=0.01)
    assert optseg.repeat(lists.save(tmp_path / "l")).items.equals(lists.items)


@pytest.mark.parametrize(
    "lines",
    [
        ["mot,noun", *TAGGED],
        ["thing,animate", "dog,animate", "cup,inanimate", "cat,animate", "pen,inanimate"],
        ["thing,kind", *TAGGED, "thing,kind", *TAGGED],
        ["thing,noun,rating", *(f"{line},3" for line in TAGGED)],
    ],
)
def test_a_heading_that_recurs_may_still_be_one(tmp_path, lines):
    assert read(tmp_path, lines, "a.csv").columns == lines[0].split(",")


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx", "pairs.txt"])
def test_the_user_is_told_when_an_item_may_have_become_the_heading(tmp_path, name):
    path = tmp_path / name
    if name == "a.xlsx":
        pd.Series(WORDS).to_excel(path, header=False, index=False)
    else:
        read(tmp_path, WORDS if name == "a.csv" else filled("{word}\t{word}s"), name)
    with pytest.warns(UserWarning, match=facts("heading", '"candle"')):
        optseg.annotate(path, "letters")
    assert optseg.make_lists(path, match="letters", effort=0.01).notes[0].startswith("The first")
    assert not read_table(path, ReadOptions(columns=("Candle",))).notes
    assert not read_stored_copy(tmp_path, name).notes


@pytest.mark.parametrize(
    "lines",
    [["Wort", *WORDS], ["Target word", *WORDS], ["thing,size", *filled("{word},{n}")]],
)
def test_a_clear_header_gets_no_note(tmp_path, lines):
    assert not read(tmp_path, lines, "a.csv").notes


def test_a_list_of_words_to_exclude_needs_no_heading(tmp_path):
    read(tmp_path, WORDS[:2], "a.csv")
    lists = optseg.make_lists(WORDS, match="letters", exclude=tmp_path / "a.csv", effort=0.01)
    assert set(lists.items["word"]) == set(WORDS[2:]) and "heading" not in " ".join(lists.notes)


@pytest.mark.parametrize("name", ["a.txt", "a.csv"])
@pytest.mark.parametrize(
    ("header", "form"),
    [("word rating pos", "{word} {n}.5 noun"), ("word count pos", "{word} 4{n} noun"),
     ("thing pos rating", "{word} noun {n},5"), ("", "{word} {n}.5 noun")],
)  # fmt: skip
def test_an_item_of_two_words_does_not_turn_a_table_into_lines(tmp_path, name, header, form):
    lines = [header, *filled(form, ["apple", "ice cream", "house", "run"])]
    with pytest.raises(OptsegError, match='row 3, "ice cream' if header else "only spaces"):
        read(tmp_path, lines, name)


@pytest.mark.parametrize("name", ["a.txt", "a.csv"])
@pytest.mark.parametrize("form", ["{} {}", "{}. {}", "{}) {}", "{}.\t{}", "{},{},4.5"])
def test_a_numbered_list_gives_its_items_without_the_numbers(tmp_path, name, form):
    items = [*WORDS, "ice cream"]
    table = read(tmp_path, [form.format(*pair) for pair in enumerate(items, 1)], name)
    assert table.text(table.columns[0]).tolist() == items
    assert table.values("item_number").tolist() == [1, 2, 3, 4, 5, 6, 7]


@pytest.mark.parametrize("name", ["a.txt", "a.csv"])
def test_words_under_a_spaced_header_are_a_table(tmp_path, name):
    rows = [f"{word} {('high', 'low')[n % 2]}" for n, word in enumerate(WORDS)]
    table = read(tmp_path, ["word condition", *rows], name)
    assert table.text("word").tolist() == WORDS
    assert table.text("condition").tolist() == ["high", "low"] * 3
    with pytest.raises(OptsegError, match='row 8, "ice cream high'):
        read(tmp_path, ["word condition", *rows, "ice cream high"], name)


def test_numbers_that_belong_to_the_items_stay(tmp_path):
    for lines in (filled("{n} {word}s"), ["1 dog", "2 dogs", "3 dogs", "4 dogs"]):
        assert read(tmp_path, lines).text("word").tolist() == lines
    lines = filled("picture {n}")
    assert read(tmp_path, ["item name", *lines], "a.csv").text("item name").tolist() == lines


def test_stored_tables_without_numbers_read_as_they_did(tmp_path):
    read(tmp_path, TAGGED, "a.csv")
    assert read_stored_copy(tmp_path, "a.csv").columns == ["candle", "noun"]
    read(tmp_path, lines := ["1. apple", "2. river", "3. house"])
    assert read_stored_copy(tmp_path, "a.txt").text("word").tolist() == lines
