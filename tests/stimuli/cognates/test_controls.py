"""A control neither is nor resembles a word of the other language."""

import pandas as pd
import pytest

from optseg.stimuli.cognates.stimulus_pairs import stimulus_pairs


@pytest.mark.slow
@pytest.mark.parametrize(
    ("language", "clear", "unclear"),
    [
        ("nld", "vijand/enemy", "houwen/hit ondergaan/set groot/big geschenk/gift"),
        ("nld", "vijand/enemy", "hol/lair stilte/calm"),
        ("spa", "ardilla/squirrel", "multicolor/colourful murmurar/rustle"),
    ],
)
def test_words_with_a_look_alike_are_no_controls(language, clear, unclear):
    rows = [pair.split("/") for pair in [clear, *unclear.split()]]
    pairs = pd.DataFrame(rows, columns=["word_a", "word_b"])
    pairs = pairs.assign(cognate=False, spelling_overlap=0.1, sound_overlap=0.1)
    words = {language: list(pairs["word_a"]), "eng": list(pairs["word_b"])}
    assert stimulus_pairs(pairs, words)[["word_a", "word_b"]].to_numpy().tolist() == rows[:1]
