import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from messages import facts, mentions
from rapidfuzz.distance import OSA
from rapidfuzz.process import cdist
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_score
from wordfreq import zipf_frequency

from optseg import OptsegError, annotate, load, make_lists, make_nonwords, repeat, replace_nonwords
from optseg.languages import language_pack
from optseg.stimuli.nonwords.balance import balance_table, is_gap_too_large

MATCHED = ["neighbours", "old20", "bigram_frequency"]


@pytest.fixture(scope="module")
def made():
    contrast = "neighbours=sparse:..1,dense:4.."
    lists = make_lists(
        n_lists=2,
        size=30,
        contrast=contrast,
        match="letters",
        where="letters=5..7",
        effort=0.05,
        seed=1,
    )
    return make_nonwords(lists, seed=1)


def gaps(table):
    """Measured afresh."""
    words, nonwords = (annotate(list(table[c]), MATCHED)[MATCHED] for c in ("word", "nonword"))
    by_cell = (nonwords - words).groupby([table["list"], table["condition"]]).mean()
    return by_cell.abs() / words.std()


@pytest.mark.slow
def test_every_cell_matches_its_words(made):
    assert len(made.table) == 120 and (gaps(made.table) <= 0.1).all(axis=None)
    reported = made.balance[made.balance["feature"] == "old20"]["gap"]
    assert sorted(reported) == pytest.approx(sorted(gaps(made.table)["old20"]), abs=1e-3)
    for ending in ("s", "ed", "ing", "er"):
        words, nonwords = (made.table[c].str.endswith(ending) for c in ("word", "nonword"))
        assert abs(words.sum() - nonwords.sum()) <= 2


@pytest.mark.slow
def test_short_words_with_many_neighbours_are_matched_and_strays_are_named():
    where = ["letters=4..6", "neighbours=6..10", "prevalence=0.95.."]
    words = make_lists(n_lists=1, size=80, method="random", where=where, seed=3).items["word"]
    assert "allow_added_letter" in make_nonwords(list(words), seed=3).warnings[0]
    made = make_nonwords(list(words), allow_added_letter=True, seed=3)
    nonwords = list(made.table["nonword"])
    assert made.balance["gap"].max() <= 0.1
    assert (cdist(nonwords, [*nonwords, *words], scorer=OSA.distance) < 2).sum() == len(words)
    on_the_web = [nonword for nonword in nonwords if zipf_frequency(nonword, "en")]
    assert on_the_web and set(on_the_web) <= language_pack("en").web_only_spellings()
    assert all(nonword in made.notes[0] for nonword in on_the_web)


@pytest.mark.slow
def test_a_seed_gives_the_same_nonwords_in_every_process():
    words = "bake mold sing tumble rack hover pile dent crate slip matter fool".split()
    code = f"import optseg; print(*optseg.make_nonwords({words}, per_word=8, seed=1).table.nonword)"
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": n}
        )
        for n in "12"
    )
    assert first == second and len(first.split()) > 80


@pytest.mark.slow
def test_a_word_of_a_rare_shape_still_gets_a_nonword():
    table = make_nonwords(["Etui"], language="de", seed=1).table
    assert table["letters"].tolist() == [4]


@pytest.mark.slow
def test_no_two_items_are_twins(made):
    nonwords = list(made.table["nonword"])
    edits = cdist(nonwords, nonwords + list(made.table["word"]), scorer=OSA.distance)
    assert (edits < 2).sum() == len(nonwords)  # each with itself


@pytest.mark.slow
def test_replacements_keep_the_set_matched(made, tmp_path):
    struck = list(made.table["nonword"][::20])
    again = replace_nonwords(made.save(tmp_path / "n"), struck)
    changed = again.table["nonword"] != made.table["nonword"]
    assert set(made.table["nonword"][changed]) == set(struck)
    # The dense cells were at the limit already, and had taken the best of few candidates.
    assert (gaps(again.table) <= 0.11).all(axis=None)
    for old, new in zip(
        made.table["nonword"][changed], again.table["nonword"][changed], strict=True
    ):
        assert f"{old} by {new}" in again.notes[-1]


@pytest.mark.slow
def test_a_classifier_is_at_chance():
    words = make_lists(n_lists=1, size=600, method="random", where="letters=4..11", seed=2)
    table = make_nonwords(list(words.items["word"]), seed=2).table
    counts = CountVectorizer(analyzer="char_wb", ngram_range=(1, 3))
    grams, pairs = counts.fit_transform([*table["word"], *table["nonword"]]), table.index
    is_word, groups = np.repeat([1, 0], len(pairs)), np.tile(pairs, 2)
    model = LogisticRegression(solver="liblinear")
    aucs = cross_val_score(model, grams, is_word, groups=groups, cv=GroupKFold(), scoring="roc_auc")
    assert 0.42 < aucs.mean() < 0.56


@pytest.mark.slow
def test_a_gap_that_cannot_be_closed_is_named():
    made = make_nonwords(["bat", "cat", "hat", "mat", "pat", "rat", "sat"], seed=1)
    assert "neighbours" in made.warnings[-1] and "over 0.1 SD" in made.warnings[-1]
    assert "match the words'" not in made.summary() and "<mark>" in made.report()


@pytest.mark.parametrize(("nonwords_with_it", "is_named"), [(5, False), (6, True)])
def test_a_gap_of_one_item_is_not_too_large(nonwords_with_it, is_named):
    def items(start, count):
        return [start + "ice"] * count + [start + "ine"] * (25 - count)

    table = pd.DataFrame({"word": items("sp", 4), "nonword": items("fr", nonwords_with_it)})
    for name in ("letters", "syllables", *MATCHED):
        table[name] = table[f"word_{name}"] = 1
    balance = balance_table(table).set_index("feature", drop=False)
    assert balance["gap"]["ends in -ice"] > 0.1
    assert is_gap_too_large(balance)["ends in -ice"] == is_named


@pytest.mark.slow
def test_the_folder_is_ready_for_a_paper(made, tmp_path):
    folder = made.save(tmp_path / "n")
    page = (folder / "report.html").read_text("utf-8")
    assert all(f">{nonword}<" in page for nonword in made.table["nonword"])
    assert "In each of the 4 cells" in page and "Yarkoni" in page and "Bernard" in page
    codebook = pd.read_csv(folder / "codebook.csv").set_index(["file", "column"])
    assert "Yarkoni" in codebook.loc[("nonwords.csv", "word_old20"), "source"]
    assert "Nonwords, dense" in pd.read_excel(folder / "table.xlsx").to_csv()
    assert len(load(folder).balance) == len(made.balance)


@pytest.mark.slow
def test_a_recipe_of_the_earlier_generator_says_so(tmp_path):
    recipe = make_nonwords(["window"], seed=1).save(tmp_path / "n") / "recipe.toml"
    text = recipe.read_text("utf-8").replace('generator = "3"', 'generator = "2"')
    recipe.write_text(text.replace('fingerprint = "', 'fingerprint = "0'), "utf-8")
    assert mentions(repeat(recipe).warnings[-1], "nonwords", "changed")


@pytest.mark.slow
def test_german_nouns_keep_their_capitals_and_the_folder_its_language(tmp_path):
    words = ["Garten", "Mühle", "schreiben", "Straße", "freundlich"]
    made = make_nonwords(words, language="German", seed=1)
    assert [nonword[0].isupper() for nonword in made.table["nonword"]] == [
        w[0].isupper() for w in words
    ]
    measured = annotate(made.save(tmp_path / "n"), "pld20,estimated_syllables")
    assert measured["pld20"].equals(annotate(made.table, "pld20", language="de")["pld20"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"count": 3, "language": "ar"}, facts("Arabic", "script")),
        ({"words": "ventana perro ciudad caballo manzana camisa lluvia".split()}, 'language="es"'),
    ],
)
def test_the_wrong_language_is_refused(options, message):
    with pytest.raises(OptsegError, match=message):
        make_nonwords(**options)
