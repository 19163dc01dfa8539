"""A lexicon of the user's own, in a simulated language."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from messages import facts
from rapidfuzz.distance import Levenshtein

from optseg import OptsegError, annotate, compare_sounds, make_lists, repeat


@pytest.fixture
def lexicon():
    parts = list(product(["sh", "k", "m", "t"], "aiu", ["ng", "r", "p"], ["a", "i", "aru"]))
    words = ["".join(own) for own in parts]
    ipa = [word.replace("sh", "ʃ").replace("ng", "ŋ") for word in words]
    counts = np.random.default_rng(1).integers(1, 500, len(words))
    return pd.DataFrame({"Word": words, "Frequency": counts, "IPA": ipa, "age": counts % 7})


def test_features_come_from_the_lexicon(lexicon):
    names = "frequency,phonemes,syllables,neighbours,old20,pld20,ipa,age"
    found = annotate(["shanga"], names, lexicon=lexicon, language="Made-up").iloc[0]

    def closest(form, others):
        return np.mean(sorted(Levenshtein.distance(form, other) for other in others)[1:21])

    assert found[["frequency", "age"]].tolist() == lexicon.loc[0, ["Frequency", "age"]].tolist()
    assert found[["phonemes", "syllables", "neighbours", "ipa"]].tolist() == [4, 2, 3, "ʃaŋa"]
    assert found["old20"] == pytest.approx(closest("shanga", lexicon["Word"]))
    assert found["pld20"] == pytest.approx(closest("ʃaŋa", lexicon["IPA"]))


def test_it_is_the_pool_and_stays_with_the_folder(lexicon, tmp_path):
    lists = make_lists(size=10, match="frequency,phonemes", lexicon=lexicon, effort=0.1, seed=1)
    assert set(lists.items["word"]) <= set(lexicon["Word"]) and len(lists.pool.rows) == len(lexicon)
    folder = lists.save(tmp_path / "lists")
    assert repeat(folder).items.equals(lists.items)
    ipa = annotate(folder, "ipa").set_index("word")["ipa"]
    assert ipa.tolist() == lexicon.set_index("Word")["IPA"][ipa.index].tolist()


def test_a_bare_list_gives_what_spelling_can_and_refuses_the_rest(lexicon):
    words = list(lexicon["Word"])
    assert annotate(["karu"], "syllables,neighbours", lexicon=words).iloc[0, 1:].tolist() == [2, 2]
    for name, column in (("frequency", "frequency"), ("phonemes", "ipa")):
        with pytest.raises(OptsegError, match=facts("lexicon", "no column", f'"{column}"')):
            annotate(["karu"], name, lexicon=words)
    with pytest.raises(OptsegError, match="3 words.*needs 50"):
        annotate(["karu"], "old20", lexicon=words[:3])


def test_a_pack_gives_what_the_lexicon_lacks(lexicon):
    found = annotate(["chico"], "phonemes,neighbours", lexicon=lexicon[["Word"]], language="es")
    assert found.iloc[0, 1:].tolist() == [4, 0]


@pytest.mark.parametrize(("values", "total"), [([10, 30], 40), ([1.5, 1.5 + np.log10(9)], 2.5)])
def test_the_rows_of_one_word_are_added(lexicon, values, total):
    twice = pd.DataFrame({"Word": "zaza", "Frequency": values})
    table = pd.concat([lexicon[["Word"]].assign(Frequency=values[0]), twice])
    with pytest.warns(UserWarning, match=facts("rows", "zaza")):
        found = annotate(["zaza"], "frequency", lexicon=table)
    assert found["frequency"][0] == pytest.approx(total)


def test_another_phonetic_alphabet_gives_counts_and_a_slip_in_ipa_is_named(lexicon):
    sampa = lexicon.assign(IPA=lexicon["IPA"].str.replace("ʃ", "S").str.replace("ŋ", "N"))
    with pytest.raises(OptsegError, match='row 2: In "SaNa"'):
        annotate(["shanga"], "phonemes", lexicon=sampa)
    with pytest.warns(UserWarning, match="is not IPA"):
        found = annotate(["shanga"], "phonemes", lexicon=sampa.rename(columns={"IPA": "phon"}))
    assert found["phonemes"][0] == 4


@pytest.mark.slow
def test_sounds_and_features_take_it(lexicon, run, tmp_path):
    assert compare_sounds("shanga", "kari", lexicon=lexicon).a == ("ʃ", "a", "ŋ", "a")
    lexicon.to_csv(tmp_path / "mine.csv", index=False)
    code, printed = run("features --lexicon mine.csv")
    assert code == 0 and 'as in the column "Frequency" of mine.csv' in printed


def test_a_row_of_totals_is_no_word(lexicon):
    total = pd.DataFrame({"Word": ["Total"], "Frequency": [lexicon["Frequency"].sum()]})
    with pytest.raises(OptsegError, match=facts("row", "summaries")):
        annotate(["shanga"], "frequency", lexicon=pd.concat([lexicon, total]))
