import re

import pandas as pd
import pytest
from messages import facts

from optseg import OptsegError, annotate
from optseg.features import orthography, phonological
from optseg.languages.packs.nl import PACK
from optseg.phonology import counts


@pytest.mark.slow
def test_dutch_features():
    words = ["huis", "ideeën", "ruïne", "leeuwen", "café", "vrijheid", "museum"]
    table = annotate(words[:6], "syllables,wordfreq,old20", language="nl")
    assert table["syllables"].tolist() == [1, 3, 3, 2, 2, 2]
    from wordfreq import zipf_frequency

    assert table["wordfreq"].tolist() == [zipf_frequency(word, "nl") for word in words[:6]]
    with pytest.raises(OptsegError, match=facts("Dutch", "`norms`")):
        annotate(words, "arousal", language="nl")


def test_dutch_syllables_agree_with_wiktionary(data):
    spoken = pd.read_csv(
        data / "norms/nld_latn_broad_filtered.tsv", sep="\t", header=None, keep_default_na=False
    ).drop_duplicates(0)
    spoken = spoken[spoken[0].isin(PACK.lexicon)]
    vowels = [len(re.findall("[aeiouyɑɛɪɔʏøœəɒæʊɵʉɜɐɨʌ](?!\u032f)", s)) for s in spoken[1]]
    assert (orthography.estimated_syllables(list(spoken[0]), PACK) == vowels).mean() > 0.97


@pytest.mark.slow
def test_a_spelling_has_its_usual_reading():
    bases = "kaart vuist lopen gebruiken kapper snelweg ophalen christen".split()
    forms = "boeken mensen kijk gewerkt grote liep".split()
    assert PACK.are_inflected(bases + forms) == [False] * len(bases) + [True] * len(forms)


@pytest.mark.slow
def test_the_pool_keeps_mass_nouns_and_loses_function_words():
    words = set(PACK.content_words().index)
    assert {"melk", "tevredenheid", "fiets", "auto"} <= words
    assert not words & {"elkaar", "omdat", "twintig", "mensch", "manager"}


def test_sounds_agree_with_wiktionary(data):
    spoken = pd.read_csv(
        data / "norms/nld_latn_broad_filtered.tsv", sep="\t", header=None, keep_default_na=False
    ).drop_duplicates(0)
    spoken = spoken[spoken[0].map(PACK.zipf()) >= 3].sample(1500, random_state=0)
    theirs = pd.Series([counts.join_phonemes(own.split(), True) for own in spoken[1]])
    words = spoken[0].tolist()
    assert (phonological.count_phonemes(words, PACK) == theirs.str.count(" ") + 1).mean() > 0.9
    assert (
        phonological.count_syllables(words, PACK) == theirs.map(counts.count_syllables)
    ).mean() > 0.95
