from optseg.features import phonological
from optseg.languages.packs.pt import PACK


def test_a_nasal_vowel_is_one_phoneme():
    assert (
        phonological.count_phonemes(["tempo", "campo", "filho", "cama"], PACK).tolist() == [4] * 4
    )


def test_syllables():
    counts = {"carta": 2, "mãe": 1, "quatro": 2, "cuidado": 3, "história": 3, "lua": 2}
    assert phonological.count_syllables(list(counts), PACK).tolist() == list(counts.values())
    assert {word: PACK.estimate_syllables(word) for word in counts} == counts


def test_insults_of_both_countries_are_screened():
    assert all(map(PACK.is_unsuitable, "caralho viados paneleiro fodidas".split()))
    assert not any(map(PACK.is_unsuitable, "disputa curso porta bicho".split()))
