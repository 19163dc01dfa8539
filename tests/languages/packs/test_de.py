import pytest

from optseg.features import phonological
from optseg.features.families import word_families
from optseg.languages import language_pack

pytestmark = pytest.mark.slow
GERMAN = language_pack("de")


@pytest.fixture(scope="module")
def pool():
    table = GERMAN.content_words()
    bases = table.index[table.index == table["base"]]
    return {word for word in bases if not GERMAN.is_unsuitable(word)}


@pytest.mark.parametrize(
    ("wanted", "unwanted"),
    [
        ("Haus Tisch Milch Frage", "haus tisch milch frage"),
        ("Straße Fluss groß aussehen Voraussetzung", "Strasse Fluß gross außehen Voraußetzung"),
        ("laufen gehen schlafen", "Laufen Gehen Schlafen"),
        ("Antwort Kamera Zukunft", "Peter Berlin Hamburg Deutschland Berliner"),
        ("Bericht Stimme", "Macht macht Arm arm Masse Maße"),
        ("überzeugen planen", "überzeugt verloren Geplante"),
        ("Marsch Haarschnitt", "Arsch Neger und jemand"),
    ],
)
def test_the_pool_holds_rightly_spelled_base_forms(pool, wanted, unwanted):
    assert set(wanted.split()) <= pool
    assert not set(unwanted.split()) & pool


def test_the_lexicon_is_in_lower_case_with_sharp_s_and_without_names():
    lexicon = set(GERMAN.lexicon)
    assert {"straße", "fluss", "häuser", "macht"} <= lexicon
    assert not {"Straße", "strasse", "fluß", "berlin"} & lexicon


def test_words_are_measured_in_either_case():
    assert len(set(GERMAN.wordfreq_values(["Straße", "straße", "STRASSE"]))) == 1
    assert GERMAN.are_inflected(["Haus", "haus", "STRASSE", "Masse", "Fluß"]) == [False] * 5
    assert GERMAN.are_inflected(["Häuser", "häuser", "lief", "Maße"]) == [True] * 4
    assert GERMAN.are_inflected(["Xqzt"]) == [None]


def test_case_tells_two_common_words_apart():
    assert GERMAN.are_inflected(["Macht", "macht", "Fragen", "fragen"]) == [
        False,
        True,
        True,
        False,
    ]


def test_a_diphthong_or_an_affricate_is_one_phoneme():
    words = ["Zeit", "Pferd", "deutsch", "Apfel", "kurz"]
    assert phonological.count_phonemes(words, GERMAN).tolist() == [3, 4, 3, 4, 4]
    assert phonological.ipa_texts(["Vater", "Rose"], GERMAN) == ["faːtɐ", "ʁoːzə"]


def test_syllables_from_spelling():
    words = ["Heim", "Beeren", "Ideen", "Nation", "Bauer", "geeignet", "Ferien"]
    assert list(map(GERMAN.estimate_syllables, words)) == [1, 2, 3, 2, 2, 3, 3]


def test_families():
    found = word_families(["kampf", "kämpferin", "bekämpfen", "kämpfte", "kamm"], GERMAN)
    assert len(set(found[:4])) == 1 and found[4] != found[0]


def test_forms_of_offensive_words_are_caught():
    assert all(word in GERMAN.offensive for word in ["Idioten", "Arschlöcher", "verarscht"])
    assert not any(word in GERMAN.offensive for word in ["Barsch", "sauer", "Warschau"])
