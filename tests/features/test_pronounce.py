import numpy as np
import pytest

from optseg import OptsegError
from optseg.features.pronounce import guess_sounds, pronounce
from optseg.languages import language_pack
from optseg.languages.packs.en.published import pronunciations, subtlex_us
from optseg.phonology.english import from_arpabet
from optseg.phonology.espeak import from_espeak
from optseg.phonology.ipa import join_sounds, split_sounds


@pytest.mark.parametrize(
    "pair",
    ["night nyte", "brain brane", "third thurd", "water wauter", "hurry hurrie", "cheese cheeze"],
)
def test_a_pseudohomophone_has_its_words_sounds(pair):
    (word, looked_up), (nonword, guessed) = pronounce(pair.split(), language_pack("en"))
    assert word == nonword != () and (looked_up, guessed) == (False, True)


def test_guesses_agree_with_cmudict_and_use_its_symbols():
    entries = pronunciations()[pronunciations().index.isin(subtlex_us().index)]
    entries = entries.sample(2000, random_state=1)
    true, guessed = (
        list(map(from_arpabet, entries)),
        guess_sounds(list(entries.index), language_pack("en")),
    )
    assert set().union(*guessed) <= set().union(*true)
    assert np.mean([a == b for a, b in zip(true, guessed, strict=True)]) > 0.68


def test_each_text_keeps_its_place():
    found = pronounce(
        ["", "good nyte", "...", "猫", "NYTE!", "good\nnight", "cat 猫"], language_pack("en")
    )
    assert [(join_sounds(word), guessed) for word, guessed in found] == [
        ("", False), ("ɡʊdnaɪt", True), ("", False), ("", False), ("naɪt", True),
        ("ɡʊdnaɪt", False), ("", False),
    ]  # fmt: skip
    assert pronounce([], language_pack("en")) == []


@pytest.mark.parametrize(
    ("language", "text", "sounds"),
    [("nl", "hond", "hɔnt"), ("de", "Zeit", "t͡saɪ̯t"), ("fr", "e\u0301te\u0301", "ete")],
)
def test_other_languages_are_guessed(language, text, sounds):
    (word, guessed), foreign = pronounce([text, "猫"], language_pack(language))
    assert (join_sounds(word), guessed, foreign) == (sounds, True, ((), False))


def test_a_language_that_espeak_lacks():
    with pytest.raises(OptsegError, match="Filipino: espeak cannot"):
        pronounce(["word"], language_pack("fil"))


@pytest.mark.parametrize("reading", ["t ʲ ˈa", "ˈa ʰt", "t ˈʲ a\tdʒ ˌaɪ", "a ː  ts", ""])
def test_a_reading_is_split_as_a_whole_would_be(reading):
    assert from_espeak(reading, ()) == split_sounds(reading, spaced=True)
