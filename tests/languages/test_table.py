"""The languages that are a row of the table."""

import pandas as pd
import pytest
from messages import facts, mentions
from wordfreq import available_languages, zipf_frequency

from optseg import OptsegError, annotate, check_lists, compare_sounds, make_lists
from optseg.features.catalogue import feature_catalogue
from optseg.languages import language_code_of, language_codes, language_pack
from optseg.languages.table import LANGUAGES

NINE = {"frequency", "letters", "phonemes", "syllables", "neighbours", "old20", "pld20", "ipa"}
NINE.add("bigram_frequency")
# Model-written: a common word, and its letters, phonemes and syllables.
WORDS = """bg:книга:5:5:2 ca:taula:5:5:2 cs:chléb:5:4:1 da:hus:3:3:1 de:Tisch:5:3:1 el:δρόμος:6:6:2
en:knight:6:3:1 es:chico:5:4:2 fi:kukka:5:4:2 fr:oiseau:6:4:2 hi:किताब:5:5:2 hu:asztal:6:5:2
id:bunga:5:4:2 is:bróðir:6:6:2 it:chiave:6:5:2 lt:kalba:5:5:2 lv:roka:4:5:2 mk:врска:5:5:2
ms:berjaya:7:7:3 nb:gammel:6:5:2 nl:schaap:6:4:1 pl:szkoła:6:5:2 pt:chave:5:4:2 ro:cheie:5:4:2
ru:дверь:5:4:1 sh:prvo:4:4:2 sk:miesto:6:5:2 sl:šola:4:4:2 sv:sjuk:4:3:1 ta:பாதி:4:4:2
tr:ışık:4:4:2 uk:тисяча:6:6:3"""


def test_every_language_of_wordfreq_has_a_pack_and_thirty_have_every_feature():
    assert set(language_codes()) == set(available_languages())
    assert (
        sum(set(feature_catalogue(language_pack(code))) >= NINE for code in language_codes()) >= 30
    )


def test_no_name_is_that_of_two_languages():
    for code, row in LANGUAGES.items():
        assert {
            language_code_of(name.upper()) for name in (code, row["name"], *row["other_names"])
        } == {code}


@pytest.mark.slow
@pytest.mark.parametrize("entry", WORDS.split())
def test_a_word_is_counted_by_its_own_language(entry):
    code, word, *counts = entry.split(":")
    names = ["letters", "phonemes", "syllables"]
    # The check of a word's language would read the whole lexicon.
    found = annotate([word], [*names, "wordfreq", "ipa"], language=code, cross_language=True)
    assert found.loc[0, names].tolist() == list(map(int, counts))
    assert found.loc[0, "wordfreq"] == zipf_frequency(word, code) and found.loc[0, "ipa"]


@pytest.mark.slow
def test_a_pool_holds_base_forms_without_names_or_english_words():
    lists = make_lists(size=10, match="frequency,phonemes", language="Swedish", effort=0.1, seed=1)
    pool = set(lists.pool.ids)
    assert {"hus", "äpple", "springa", "vacker"} <= pool
    assert not {"huset", "sprang", "stockholm", "erik", "the", "love", "och"} & pool
    assert lists.items["frequency"].tolist() == [
        zipf_frequency(w, "sv") for w in lists.items["word"]
    ]
    assert "wordfreq" in lists.report() and mentions(
        str(lists), "no screen", "offensive", "Swedish"
    )
    wider = make_lists(size=10, match="letters", where="inflected=yes", language="sv", effort=0.1)
    assert "huset" in set(wider.pool.ids)


@pytest.mark.slow
def test_case_follows_the_language():
    turkish = annotate(["ışık", "IŞIK", "insan", "İnsan"], "frequency,old20,ipa", language="tr")
    assert len(turkish.iloc[:, 1:].drop_duplicates()) == 2
    assert "δρόμος" in language_pack("el").lexicon  # wordfreq has it with a σ at the end


@pytest.mark.slow
@pytest.mark.parametrize(("code", "word", "length"), [("zh", "图书馆", 3), ("ja", "コーヒー", 4)])
def test_characters_have_a_frequency_and_a_length_and_no_measure_of_letters(code, word, length):
    found = annotate([word], "frequency,letters", language=code)
    assert 4 < found.loc[0, "frequency"] < 5.5 and found.loc[0, "letters"] == length
    with pytest.raises(OptsegError, match="old20.*written in characters"):
        annotate([word], "old20", language=code)
    lists = make_lists(size=10, match="frequency,characters", language=code, effort=0.1, seed=1)
    assert all(map(language_pack(code).word_pattern.fullmatch, lists.items["word"]))


def test_sounds_are_refused_where_vowels_are_not_written():
    with pytest.raises(OptsegError, match=facts("Hebrew", "vowels")):
        annotate(["ספר"], "syllables", language="he")


def test_an_unknown_language_is_named_with_the_nearest():
    with pytest.raises(OptsegError, match='Did you mean "Spanish".*`lexicon`'):
        annotate(["casa"], "letters", language="Spansh")


@pytest.mark.slow
def test_each_column_has_its_language_and_the_folder_remembers(tmp_path):
    english, spanish = ["window", "horse", "house", "tree"], ["ventana", "caballo", "casa", "árbol"]
    table = pd.DataFrame({"gloss": english, "palabra": spanish})
    languages, match = {"gloss": "English", "palabra": "es"}, "wordfreq,palabra.wordfreq"
    lists = make_lists(table, match=match, language=languages, effort=0.1, seed=1)
    for earlier in (lists, lists.save(tmp_path / "lists")):
        found = annotate(earlier, "frequency,palabra.frequency,palabra.phonemes").set_index(
            "palabra"
        )
        assert found.loc["casa", "palabra.frequency"] == zipf_frequency("casa", "es")
        assert found.loc["caballo", "palabra.phonemes"] == 6
        assert found.loc["casa", "frequency"] == annotate(["house"], "frequency")["frequency"][0]
        assert len(check_lists(earlier, match="palabra.syllables").balance) == 1
    with pytest.raises(OptsegError, match='names "word_b". The columns are gloss and palabra'):
        annotate(table, "letters", language="word_b=nl")


@pytest.mark.slow
def test_two_words_are_compared_each_in_its_language():
    assert compare_sounds("vaca", "baca", language="es").sound_distance == 0
    both = compare_sounds("chat", "chat", language="a=fr,b=en")
    assert (both.a[0], both.b[0]) == ("ʃ", "t͡ʃ")
