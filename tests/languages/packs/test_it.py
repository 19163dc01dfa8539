from optseg.features import phonological
from optseg.languages.packs.it import PACK


def test_a_long_consonant_is_one_phoneme():
    assert (
        phonological.count_phonemes(["gatto", "bello", "carro", "rosso"], PACK).tolist() == [4] * 4
    )


def test_glides_make_no_syllable():
    counts = {"buono": 2, "azione": 3, "causa": 2, "poi": 1, "idea": 3}
    assert phonological.count_syllables(list(counts), PACK).tolist() == list(counts.values())
    assert {word: PACK.estimate_syllables(word) for word in counts} == counts


def test_insults_are_screened():
    assert all(map(PACK.is_unsuitable, "stronzate incazzato cretine terroni".split()))
    assert not any(map(PACK.is_unsuitable, "calcolo figura anno tetto scopo".split()))
