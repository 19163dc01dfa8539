import re

import pandas as pd
import pytest

from optseg import OptsegError, annotate
from optseg.features import form
from optseg.languages.nl import PACK


def test_dutch_features():
    words = ["huis", "ideeën", "ruïne", "leeuwen", "café", "vrijheid", "museum"]
    table = annotate(words[:6], "syllables,wordfreq,old20", language="nl")
    assert table["syllables"].tolist() == [1, 3, 3, 2, 2, 2]
    from wordfreq import zipf_frequency

    assert table["wordfreq"].tolist() == [zipf_frequency(word, "nl") for word in words[:6]]
    with pytest.raises(OptsegError, match="not built in for Dutch.*`norms`"):
        annotate(words, "arousal", language="nl")


def test_dutch_syllables_agree_with_wiktionary(data):
    spoken = pd.read_csv(
        data / "norms/nld_latn_broad_filtered.tsv", sep="\t", header=None, keep_default_na=False
    ).drop_duplicates(0)
    spoken = spoken[spoken[0].isin(PACK.lexicon)]
    vowels = [len(re.findall("[aeiouyɑɛɪɔʏøœəɒæʊɵʉɜɐɨʌ](?!\u032f)", s)) for s in spoken[1]]
    assert (form.estimated_syllables(list(spoken[0]), PACK) == vowels).mean() > 0.97
