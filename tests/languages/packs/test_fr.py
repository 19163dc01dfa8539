import numpy as np
import pandas as pd
import pytest

from optseg import annotate
from optseg.features import phonological
from optseg.features.families import word_families
from optseg.languages.packs.fr import PACK


@pytest.fixture(scope="module")
def pool():
    table = PACK.content_words()
    table = table[(table.index == table["base"]) & table["zipf"].between(2.8, 6)]
    return {word for word in table.index if not PACK.is_unsuitable(word)}


@pytest.fixture(scope="module")
def lexique(data):
    table = pd.read_csv(data / "languages/lexique383.csv.gz", keep_default_na=False)
    return table.sort_values("freqfilms2", ascending=False, kind="stable")


@pytest.mark.slow
def test_the_pool_has_base_forms_of_content_words(pool):
    assert set("maison riz courage manger heureux sœur cœur sport graine".split()) <= pool
    assert not pool & set("donne joue spéciale agressé soeur coeur mœlle jusqu paris".split())
    assert not pool & set("rapidement pourquoi parmi quinze parking connard voltaire".split())


@pytest.mark.slow
def test_both_spellings_of_a_ligature_count_together():
    from wordfreq import word_frequency

    both = np.log10(word_frequency("cœur", "fr") + word_frequency("coeur", "fr")) + 9
    table = annotate(["cœur", "coeur"], "frequency", language="fr")
    assert table["frequency"].tolist() == pytest.approx([both, both], abs=0.01)
    assert "coeur" not in PACK.lexicon and "moelle" in PACK.lexicon


@pytest.mark.slow
def test_sounds_are_french():
    words = ["huile", "client", "signal", "dernier", "show"]
    assert phonological.ipa_texts(words, PACK) == ["ɥil", "klijɑ̃", "siɲal", "dɛʁnje", "ʃo"]


@pytest.mark.slow
def test_insults_are_caught_in_their_forms():
    assert all(word in PACK.offensive for word in ["salopes", "emmerder", "connes", "niqué"])
    assert not any(word in PACK.offensive for word in ["salopette", "culture", "conte"])


@pytest.mark.slow
def test_families():
    found = word_families(["ferme", "fermier", "possible", "impossible", "table"], PACK)
    assert found[0] == found[1] and found[2] == found[3] and len(set(found)) == 3


def test_counts_agree_with_lexique(lexique):
    common = lexique[lexique["ortho"].map(PACK.zipf()) >= 3].drop_duplicates("ortho")
    sample = common.sample(1500, random_state=0)
    words = sample["ortho"].tolist()
    assert (phonological.count_phonemes(words, PACK) == sample["nbphons"].to_numpy()).mean() > 0.9
    assert (phonological.count_syllables(words, PACK) == sample["nbsyll"].to_numpy()).mean() > 0.9
    assert (sample["ortho"].map(PACK.estimate_syllables) == sample["nbsyll"]).mean() > 0.95


def test_lexique_takes_the_pool_for_base_forms(pool, lexique):
    bases = set(lexique["lemme"])
    assert np.mean([word.replace("œ", "oe") in bases for word in pool]) > 0.98
