import pytest

from optseg import OptsegError, annotate
from optseg.features import orthography, phonological
from optseg.files import resources
from optseg.languages.packs.en import PACK


@pytest.mark.slow
def test_english_syllable_estimates_agree_with_cmudict():
    words = PACK.lexicon
    estimated = orthography.estimated_syllables(words, PACK)
    assert (estimated == phonological.count_syllables(words, PACK)).mean() > 0.94


def test_the_screen():
    unwanted = "don haven ll gonna is had mr dr lbs tv fucking smartass bullshit niggers whorehouse"
    wanted = (
        "church poverty failure assassin class cocktail scrap title peacock spices ox go butter"
    )
    assert [w for w in unwanted.split() if not PACK.is_unsuitable(w)] == []
    assert [w for w in wanted.split() if PACK.is_unsuitable(w)] == []


@pytest.mark.parametrize(
    ("feature", "yes", "no"),
    [
        (
            "inflected",
            "heads ran bigger walking mice firemen withdrew tried hoping Dogs scissors happiest",
            "news ceiling teacher bed seed weed cola rose lens glass bitter forest his physics",
        ),
        ("homograph", "wound tear record records bass", "bank either tomato recorded"),
        ("name_like", "earl christmas yankee holly london google", "rose hope colonel hurry"),
        ("sensitive", "jerk idiots brothel puke shit", "murder poverty cocktail"),
    ],
)
def test_the_features_that_say_yes_or_no(feature, yes, no):
    values = annotate([*yes.split(), *no.split()], feature).set_index("word")[feature]
    assert values.to_dict() == dict.fromkeys(yes.split(), "yes") | dict.fromkeys(no.split(), "no")


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_bundled_ratings():
    words = ["abbey", "address", "address (postal)", "true", "aardwolf", "lanterns"]
    table = annotate(words, "imageability,glasgow_aoa,prevalence").set_index("word")
    assert table.loc["abbey"].tolist()[:2] == [5.344, 5.177] and table.loc["true"].notna().all()
    assert table["imageability"]["address"] != table["imageability"]["address (postal)"] > 0
    assert table["prevalence"]["aardwolf"] == 0.21
    assert table["prevalence"]["lanterns"] == 1  # that of "lantern"


def test_a_failed_download_names_the_bundled_norms(empty_cache, monkeypatch):
    def fail(*_):
        raise OSError("no network")

    monkeypatch.setattr(resources, "_download_resource", fail)
    with pytest.raises(OptsegError, match="Or use glasgow_aoa"):
        annotate(["abbey"], "aoa")
