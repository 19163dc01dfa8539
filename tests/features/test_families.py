import pytest

from optseg.features.families import word_families
from optseg.languages import language_pack


@pytest.mark.parametrize(
    ("language", "families"),
    [
        (
            "en",
            "exorcist exorcism, happy unhappy happiness, teach teacher taught, sing sang song, "
            "decide decision, fire fireman, corn, corner, universe, university, "
            "moth, mother, car, carpet, blicket blickets",
        ),
        ("es", "exorcista exorcismo, trabajo trabajar, tener tuvo, pan, pantalla"),
        ("sl", "učitelj učiteljica, pes psa, dom, domena"),  # which has no stemmer
    ],
)
def test_relatives_share_a_stem_and_others_do_not(language, families):
    families = [family.split() for family in families.split(",")]
    words = sum(families, [])
    found = dict(zip(words, word_families(words, language_pack(language)), strict=True))
    assert [[w for w in words if found[w] == found[own[0]]] for own in families] == families
