import unicodedata

import numpy as np
import pandas as pd
import pytest

from optseg import OptsegError
from optseg.languages.packs.en.published import pronunciations
from optseg.phonology.english import from_arpabet
from optseg.phonology.features import feature_value, feature_vector, feature_vectors
from optseg.phonology.ipa import describe_sound, join_sounds, normalise_sound, split_sounds


@pytest.mark.parametrize(
    ("sounds", "spellings"),
    [
        ("ɡ uː d", ["gu:d", "/ˈɡuːd/", "[ɡuːd]", "'gu:d", "ɡ uː d", "ɡúːd", "ɡuː.d"]),
        ("t͡ʃ a ɪ", ["tʃaɪ", "t͡ʃa͡ɪ", "ʧaɪ", "t͜ʃaɪ"]),
        ("ç a\u0303ː", ["çãː", unicodedata.normalize("NFD", "çãː"), "çaː\u0303"]),
        ("a ⁿd aː ʰt a", ["aⁿdaːʰta"]),
        ("k æ t s", ["kæts"]),
        ("ⁿd a ²¹⁴", ["ⁿda˨˩˦", "ⁿda²¹⁴"]),
        ("lˠ ə˞ tʰʷ", ["ɫɚtʷʰ", "l̴ə˞tʰʷ"]),
    ],
)
def test_what_people_type(sounds, spellings):
    assert {split_sounds(text) for text in spellings} == {tuple(sounds.split())}


def test_spaces_may_say_what_one_sound_is():
    assert split_sounds("ts ai t/tʰ + s", spaced=True) == ("t͡s", "a", "i", "tʰ", "s")
    assert (
        describe_sound(normalise_sound("pfʰ"))
        == "aspirated voiceless labio-dental affricate consonant"
    )
    assert len(split_sounds("t̠ʃ")) == len(split_sounds("tˢ")) == 1
    assert feature_value(normalise_sound("ai"), "closing") == 1


@pytest.mark.parametrize(
    ("text", "named"),
    [("k@t", "@"), ("Sip", "S"), ("šip", "caron"), ("ːa", "no sound"), ("a3", "3")],
)
def test_an_unknown_symbol_is_named(text, named):
    with pytest.raises(OptsegError, match=f'In "{text}", .*{named}'):
        split_sounds(text)


def test_features_follow_the_chart():
    assert [feature_value(s, "voi") for s in ("p", "b", normalise_sound("b̥"))] == [-1, 1, -1]
    assert (np.diff([feature_value(s, "place") for s in "pfθsʃckqh"]) > 0).all()
    assert (np.diff([feature_value(s, "height") for s in "aæɛeɪi"]) > 0).all()
    assert not np.array_equal(feature_vector("r"), feature_vector("ɾ"))


def test_cmudict_converts_and_reads_back():
    words = [from_arpabet(text) for text in pronunciations()[::40]]
    assert len({sound for word in words for sound in word}) == 39
    assert join_sounds(from_arpabet(pronunciations()["choice"])) == "t͡ʃɔɪs"
    words.append(from_arpabet(pronunciations()["nutshell"]))
    assert all(split_sounds(join_sounds(word)) == word for word in words)


def test_northeuralex_is_read(data):
    folder, unread = data / "sounds/northeuralex", []
    for symbol in pd.read_csv(folder / "segments_all_107lang.tsv", sep="\t")["segment"]:
        try:
            assert (
                normalise_sound(normalise_sound(symbol)) == normalise_sound(symbol)
                and feature_vector(normalise_sound(symbol)).any()
            )
        except OptsegError:
            unread.append(symbol)
    assert len(unread) == 4  # three lone marks, and h with a dot below
    forms = pd.read_csv(folder / "forms_20lang.tsv", sep="\t", keep_default_na=False)
    assert np.isfinite(
        feature_vectors({s for word in forms["ipa"] for s in split_sounds(word)})
    ).all()
