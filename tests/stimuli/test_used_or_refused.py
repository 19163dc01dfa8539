"""What a researcher gives is used or refused, whatever its language and whichever file it is in."""

from pathlib import Path

import pandas as pd
import pytest
from messages import facts, mentions

from optseg import OptsegError, make_lists, make_nonwords, make_primes, new_study
from optseg.files.tables import read_table

WORDS = "apple river house candle window garden pencil bottle".split()
QUICK = {"match": "letters", "effort": 0.01, "seed": 1}


def written(path, lines):
    path.write_text("\n".join(lines), encoding="utf-8")
    return path


@pytest.mark.parametrize("heading", ["count", "n", "Stärke"])
def test_strengths_under_another_heading(tmp_path, heading):
    rows = ["bat;night;4", "day;night;70", "bee;queen;5", "king;queen;70"]
    norms = written(tmp_path / "n.csv", [f"cue;response;{heading}", *rows])
    options = {"kinds": "related,unrelated", "associations": norms, "seed": 1}
    with pytest.raises(OptsegError, match=f"strength={heading}"):
        make_primes(["night", "queen"], **options)
    primes = make_primes(["night", "queen"], columns={"strength": heading}, **options).as_table()
    assert {"day", "king"} <= set(primes["prime"]) and not {"bat", "bee"} & set(primes["prime"])


@pytest.mark.parametrize("label", ["Mittelwert", "Moyenne:", "Media", "M"])
@pytest.mark.parametrize("below", [[], ["SD;0,81"]])
def test_a_row_of_rounded_means(tmp_path, label, below):
    ratings = ["1,2", "2,3", "1,1", "3,4", "1,5", "2,6", "1,0", "1,2"]  # their mean is 1.7875
    rows = [f"{word};{rating}" for word, rating in zip(WORDS, ratings, strict=True)]
    path = written(tmp_path / "a.csv", ["word;imag", *rows, f"{label};1,79", *below])
    with pytest.raises(OptsegError, match="row 10.*sums up"):
        make_lists(path, **QUICK)
    written(path, ["word;imag", *rows, "media;2,5", "lamp;#NV"])
    assert len(make_lists(path, **QUICK).items) == 10


def test_a_point_that_may_divide_thousands():
    table = pd.DataFrame({"word": WORDS, "count": [5, 20, 900, 950, 1200, 1500, 4000, 19000]})
    with pytest.raises(OptsegError, match="could mean 1 or 1000"):
        make_lists(table, where="count=1.000..", **QUICK)
    assert len(make_lists(table, where="count=1000..", **QUICK).items) == 4
    small = table.assign(count=table["count"] / 1000)
    assert len(make_lists(small, where="count=1.000..", **QUICK).items) == 4


def test_a_heading_in_another_language(tmp_path):
    assert '"Wort"' in " ".join(read_table(written(tmp_path / "a.txt", ["Wort", "Haus"])).notes)
    keep = written(tmp_path / "keep.csv", ["mot", "chien"])
    lists = make_lists(
        ["mot", "chien", "table", "porte", "vent", "lune"], size=1, keep=keep, **QUICK
    )
    assert "chien" in set(lists.items["word"]) and "mot" not in set(lists.items["word"])


@pytest.mark.slow
def test_a_german_noun_is_not_kept_as_another_word():
    with pytest.raises(OptsegError, match=facts('"Anker"', '"Essen"', "table")):
        make_lists(language="de", size=3, keep=["Anker", "Karte", "Essen"], **QUICK)


@pytest.fixture
def nonwords(tmp_path):
    make_lists(WORDS, **QUICK).save(tmp_path / "lists")
    make_nonwords(tmp_path / "lists", seed=1).save(tmp_path / "nonwords")
    return tmp_path / "nonwords"


def replace_in(path, old, new):
    Path(path).write_bytes(Path(path).read_bytes().replace(old.encode(), new.encode()))


@pytest.mark.slow
def test_a_nonword_that_was_corrected_by_hand(nonwords, tmp_path, run):
    old = read_table(nonwords / "nonwords.csv").text("nonword").iloc[0]
    replace_in(nonwords / "nonwords.csv", old, "flurp")
    with pytest.raises(OptsegError, match="differs from items.csv.*flurp"):
        new_study(tmp_path / "study", task="lexical-decision", items=nonwords)
    assert run(f"nonwords --from {nonwords} --out {tmp_path / 'again'}")[0] == 0
    assert "flurp" in set(read_table(tmp_path / "again").text("word"))


@pytest.mark.slow
def test_other_edits_are_named(nonwords):
    assert not read_table(nonwords).notes
    pd.DataFrame({"word": ["grape"]}).to_excel(nonwords / "conditions" / "list_1.xlsx")
    replace_in(nonwords / "items.csv", "apple", "grape")
    notes = " ".join(read_table(nonwords).notes)
    assert "earlier one" in notes and "conditions/" in notes


@pytest.mark.slow
def test_each_kind_of_prime_has_its_share_of_the_spare_trials(nonwords, tmp_path, recwarn):
    make_primes(nonwords, kinds="identity,transposed,substituted,unrelated", seed=1).save(
        tmp_path / "primes"
    )
    study = new_study(tmp_path / "s", task="lexical-decision", items=tmp_path / "primes", seed=1)
    spare = read_table(study / "spare.csv").typed_frame()
    is_identity = spare["prime"].str.lower() == spare.iloc[:, 0].str.lower()
    assert is_identity.sum() == len(spare) / 4


def test_every_column_of_items_is_kept(tmp_path):
    lines = ["Liste 1;Liste 2;kind", "apple;river;house", "candle;window;house"]
    lists = make_lists(WORDS, size=2, keep=written(tmp_path / "keep.csv", lines), **QUICK)
    assert set(lists.items["word"]) == {"apple", "river", "candle", "window"}


def spare_of(folder, items, **options):
    study = new_study(folder / "study", items=items, seed=1, **options)
    return read_table(study / "spare.csv").texts()


@pytest.mark.slow
def test_spare_items_are_not_from_another_column(tmp_path, recwarn):
    english = [*WORDS, "lion", "plant", "palace", "guitar"]
    spanish = "manzana río casa vela ventana jardín lápiz botella león planta palacio guitarra"
    table = pd.DataFrame({"English": english, "Spanish": spanish.split(), "n": range(12)})
    make_lists(table, size=2, match="n", seed=1).save(tmp_path / "l")
    spare = spare_of(tmp_path, tmp_path / "l", task="recognition", id="Spanish", item_language="es")
    assert len(spare) and not set(spare["item"]) & set(english)


@pytest.mark.slow
@pytest.mark.parametrize("is_saved", [True, False])
def test_excluded_words_are_no_spare_items(tmp_path, recwarn, is_saved):
    where = ["letters=4..5", "frequency=3.5..5"]
    seen = make_lists(n_lists=1, size=600, where=where, **QUICK)
    lists = make_lists(size=10, where=where, exclude=seen, **QUICK)
    if is_saved:
        lists.save(tmp_path / "l")
    spare = spare_of(tmp_path, tmp_path / "l" if is_saved else lists, task="recognition")
    assert len(spare) and not set(spare["item"]) & set(seen.items["word"])


@pytest.mark.slow
@pytest.mark.parametrize(("labels", "has_note"), [(["lié", "non lié"], False), (["A", "B"], True)])
def test_labels_of_related_primes_are_understood_or_named(tmp_path, recwarn, labels, has_note):
    rows = [
        ("chat", "chien", labels[0]), ("mer", "vague", labels[0]), ("nuit", "jour", labels[0]),
        ("roi", "table", labels[1]), ("pain", "moteur", labels[1]), ("lit", "fraise", labels[1]),
    ]  # fmt: skip
    rows = [(*row, "word") for row in rows]
    rows += [("plon", "plan", "", "nonword"), ("vable", "soleil", "", "nonword")]
    table = pd.DataFrame(rows, columns=["target", "prime", "prime_type", "lexicality"])
    table["prime_type"] = table["prime_type"].replace("", labels[1])
    spare_of(tmp_path, table, task="lexical-decision", language="fr", prime_ms=200)
    assert mentions([str(w.message) for w in recwarn], "no spare prime", "related") == has_note


def test_the_first_row_of_two_columns_without_a_header(tmp_path):
    path = written(tmp_path / "a.csv", ["garden;used", "river;unclear", "candle;long"])
    named = {"garden", "river", "candle"}
    lists = make_lists(WORDS, exclude=path, **QUICK)
    assert set(lists.items["word"]) == set(WORDS) - named
    assert not any("not among the items" in note for note in lists.notes)
    for seed in range(3):
        kept = make_lists(WORDS, n_lists=1, size=3, keep=path, **QUICK | {"seed": seed})
        assert set(kept.items["word"]) == named
