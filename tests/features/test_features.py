import numpy as np
import pandas as pd
import pytest
from messages import facts
from rapidfuzz.distance import Levenshtein

from optseg import OptsegError, annotate
from optseg.features import orthography
from optseg.languages import language_pack


def test_published_values():
    words = ["abandon", "null", "true", "aids", "AIDS", "Window"]
    with pytest.warns(UserWarning, match="1 item has no .*: xqzt"):
        table = annotate([*words, "xqzt"], "valence,lg10wf,phonemes,syllables,letters,pos")
    assert table["word"].tolist()[:6] == words
    assert table.iloc[0].tolist() == ["abandon", 2.84, 2.617, 7, 3, 7, "verb"]
    assert table["valence"][:6].notna().all() and table["valence"][3] != table["valence"][4]


def test_neighbourhoods_equal_brute_force():
    known = language_pack("en").lexicon
    for word in ["cat", "window", "blick"]:
        distances = sorted(Levenshtein.distance(word, other) for other in known if other != word)
        same_length = [other for other in known if len(other) == len(word)]
        one_apart = sum(sum(map(str.__ne__, word, other)) == 1 for other in same_length)
        found = orthography.neighbourhoods([word], known)[:, 0]
        assert found.tolist() == pytest.approx([np.mean(distances[:20]), one_apart])


def test_computed_features_agree_with_the_english_lexicon_project(data):
    elp = pd.read_csv(
        data / "norms/ELP_Items.csv.gz", na_values="#", keep_default_na=False, thousands=","
    )
    elp = elp[elp["Word"].str.fullmatch("[a-z]+")].sample(2500, random_state=1)
    floors = {
        "letters": ("Length", 0.999), "phonemes": ("NPhon", 0.98), "syllables": ("NSyll", 0.97),
        "neighbours": ("Ortho_N", 0.96), "old20": ("OLD", 0.98), "pld20": ("PLD", 0.94),
        "bigram_frequency": ("BG_Mean", 0.99),
    }  # fmt: skip
    with pytest.warns(UserWarning):
        ours = annotate(elp[["Word"]], list(floors)).set_axis(elp.index)
    for name, (column, floor) in floors.items():
        mine, theirs = ours[name].astype(float), elp[column][ours[name].notna()]
        assert mine.corr(theirs) > floor, name
        assert abs(mine.mean() - theirs.mean()) < 0.25 * theirs.std(), name


def test_norms_join_by_word_and_come_before_built_in_features():
    norms = pd.DataFrame(
        {"n": [1, 2, 3], "Word": ["Hund", "katze", "maus"], "frequency": [7, 8, 9]}
    )
    assert annotate(["Katze", "hund"], "frequency", norms=norms)["frequency"].tolist() == [8, 7]
    norms.loc[2, "Word"] = "katze"
    with pytest.raises(OptsegError, match=facts("rows 3 and 4", '"katze"')):
        annotate(["Katze"], "frequency", norms=norms)


def test_annotate_keeps_the_table_and_never_replaces_a_column():
    table = pd.DataFrame({"code": ["01", "02", "03"], "w": ["cat", "cat", "horse"]})
    added = annotate(table, "letters", id="w")
    assert added.to_dict("list") == table.to_dict("list") | {"letters": [3, 3, 5]}
    with pytest.raises(OptsegError, match="already"):
        annotate(added, "letters", id="w")
