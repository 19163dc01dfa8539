import pytest

from optseg.features import phonological
from optseg.features.families import word_families
from optseg.languages.packs.es import PACK

pytestmark = pytest.mark.slow


def test_inflection_follows_the_likeliest_reading():
    forms = "comprueba explicaría lavarse preparado folclórica perros fue".split()
    assert all(PACK.are_inflected(forms))
    assert not any(PACK.are_inflected("casa cuenta mercado juego puerta panadería".split()))


def test_the_pool_has_mass_nouns_and_no_names():
    pool = set(PACK.pool().words)
    assert pool >= {"libro", "salud", "sed", "honradez", "luz"}
    assert not pool & {"maría", "madrid", "carranza", "aunque", "casita", "the"}


@pytest.mark.parametrize("word", "gilipollas pendejas boludo chingaron cagaste putas".split())
def test_insults_of_both_continents_are_screened_in_any_form(word):
    assert PACK.is_unsuitable(word)


def test_harmless_lookalikes_are_not_screened():
    assert not any(map(PACK.is_unsuitable, "disputa cálculo recoger año pollo huevo".split()))


def test_glides_make_no_syllable():
    counts = {"cliente": 2, "ruido": 2, "país": 2, "día": 2, "buey": 1, "poeta": 3, "queso": 2}
    assert phonological.count_syllables(list(counts), PACK).tolist() == list(counts.values())
    assert {word: PACK.estimate_syllables(word) for word in counts} == counts


def test_derived_words_are_of_one_family():
    found = word_families(["zapato", "zapatero", "honesto", "deshonesto", "mesa"], PACK)
    assert found[0] == found[1] and found[2] == found[3] and len(set(found)) == 3
