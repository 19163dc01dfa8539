from optseg.features import form
from optseg.languages.en import PACK


def test_english_syllable_estimates_agree_with_cmudict():
    words = PACK.lexicon
    estimated = form.estimated_syllables(words, PACK)
    assert (estimated == form.syllables(words, PACK.dictionary)).mean() > 0.94


def test_the_screen():
    unwanted = "don haven ll gonna is had mr dr lbs tv fucking smartass bullshit niggers whorehouse"
    wanted = (
        "church poverty failure assassin class cocktail scrap title peacock spices ox go butter"
    )
    assert [w for w in unwanted.split() if not PACK.is_unsuitable(w)] == []
    assert [w for w in wanted.split() if PACK.is_unsuitable(w)] == []
