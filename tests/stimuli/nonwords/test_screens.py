import pytest
from rapidfuzz.distance import OSA
from wordfreq import zipf_frequency

from optseg import OptsegError, make_nonwords
from optseg.features.pronounce import guess_sounds, pronounce
from optseg.languages import language_pack
from optseg.stimuli.letters import pack_letters
from optseg.stimuli.nonwords.item import Item
from optseg.stimuli.nonwords.screens.near_duplicates import ItemsInUse
from optseg.stimuli.nonwords.screens.pronouncer import Pronouncer
from optseg.stimuli.nonwords.screens.spelling_screen import SpellingScreen
from optseg.stimuli.nonwords.spelling.inflection import InflectedEndings
from optseg.stimuli.nonwords.spelling.segment_model import SegmentModel


@pytest.mark.slow
@pytest.mark.parametrize(
    ("language", "unwanted", "wanted"),
    [
        ("en", "unblinks kayaked rosalind shitle bookhorse gadren verage", "blimber frabe"),
        ("en", "lither thiny flation windoww sequance", "dacker"),
        ("en", "adverise offect pallery desence plimber", "panker squarade"),
        ("en", "amoney amom smany thorse disce hourse waterb blick ato", "snarvo"),
        ("en", "fiday moday suffe urve prist migrat avern frige", "snarvo"),
        ("es", "acasa perrol", "plurto"),
        ("de", "thaus gartein", "knarpel"),
        ("fr", "couda bâcheur fanche", "fonche"),
        ("de", "mutierung", "knarpel"),
        ("nl", "tulpje gefietste femke kutsel", "plimmer snarvel"),
        ("es", "cancion comieron caminable", "plurto"),
    ],
)
def test_the_sieve(language, unwanted, wanted):
    screen = SpellingScreen([language_pack(language)], [])
    assert [
        w for w in f"{unwanted} {wanted}".split() if not screen.rejection_reason(w)
    ] == wanted.split()


@pytest.mark.slow
@pytest.mark.parametrize("language", ["en", "nl", "es"])
def test_no_nonword_is_a_common_word_with_a_letter_added(language):
    def extended(**options):
        made = make_nonwords(count=150, letters="4..6", language=language, seed=5, **options)
        return [
            nonword
            for nonword in made.table["nonword"]
            for at in range(len(nonword))
            if zipf_frequency(nonword[:at] + nonword[at + 1 :], language) >= 4
        ]

    assert extended() == [] and len(extended(allow_added_letter=True)) > 5


@pytest.mark.slow
@pytest.mark.parametrize(
    ("language", "near", "far"),
    [
        ("en", "ninger nigher ningers nigget faggit retand", "ninter dingle"),
        ("de", "kanate zigeuler ninger", "kanute"),
        ("fr", "bougnole youpon", "boupon"),
    ],
)
def test_a_string_one_letter_from_a_severe_slur_is_offensive(language, near, far):
    screen = SpellingScreen([language_pack(language)], [])
    assert list(filter(screen.is_offensive, f"{near} {far}".split())) == near.split()


def test_real_words_near_a_slur_stay_usable():
    assert not any(map(language_pack("en").is_unsuitable, ["bigger", "think", "reward", "maggot"]))


def test_british_insults_are_offensive_as_nonwords_and_leave_real_words_alone():
    screen, english = SpellingScreen([language_pack("en")], []), language_pack("en")
    assert all(map(screen.is_offensive, "nobber nobhead chavvo spackie mongy pratter".split()))
    assert not any(map(screen.is_offensive, "nobrel chaven sprat".split()))
    assert not any(map(english.is_unsuitable, ["knob", "toss", "gash"]))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("language", "unwanted", "wanted"),
    [
        (
            "en",
            "tairs trole peast brane phocks wurk carten colord bearth reckin twise xen",
            "plimber frabe",
        ),
        ("nl", "trijn blouw hont", "plimmer snarvel"),
        ("es", "bentana ombre sapato cabayo", "plurto"),
        ("de", "fleger kese", "knarpel"),
    ],
)
def test_pseudohomophones_are_heard(language, unwanted, wanted):
    pronouncer, forms = Pronouncer(language_pack(language)), f"{unwanted} {wanted}".split()
    sounds = dict(zip(forms, pronouncer.pronounce(forms)[0], strict=True))
    assert [
        form for form in forms if not pronouncer.sounds_like_a_word(sounds[form])
    ] == wanted.split()


@pytest.mark.slow
def test_pseudohomophones_can_be_asked_for():
    words, english = ["train", "window", "dream", "silver", "coat"], language_pack("en")
    made = make_nonwords(words, per_word=3, pseudohomophones=True, seed=1)
    table = made.table
    assert len(table) == 15 and table["sounds_like"].is_unique
    assert set(table["sounds_like"]) <= set(english.lexicon) - set(words)
    assert not set(table["nonword"]) & english.real_words()
    meant = [sounds for sounds, _ in pronounce(list(table["sounds_like"]), english)]
    assert guess_sounds(list(table["nonword"]), english) == meant
    assert "each sounded like a word" in made.report()
    with pytest.raises(OptsegError, match="either `blend` or `pseudohomophones`"):
        make_nonwords(words, pseudohomophones=True, blend=True)


@pytest.mark.slow
def test_german_pseudohomophones_have_the_case_of_the_words_that_they_sound_like():
    table = make_nonwords(count=20, language="de", pseudohomophones=True, seed=1).table
    capitals = table[["nonword", "sounds_like"]].map(str.istitle)
    assert capitals["nonword"].equals(capitals["sounds_like"].rename("nonword"))
    assert capitals["nonword"].nunique() == 2


@pytest.mark.slow
def test_a_spanish_lexicon_gives_no_spanish_word():
    spanish = language_pack("es")
    made = make_nonwords(count=150, letters="4..6", lexicon=list(spanish.lexicon[:3000]), seed=1)
    assert len(made.table) == 150 and not set(made.table["nonword"]) & spanish.real_words()
    pronouncer = Pronouncer(spanish)
    assert not any(
        map(pronouncer.sounds_like_a_word, pronouncer.pronounce(list(made.table["nonword"]))[0])
    )


def test_a_diphthong_is_one_syllable():
    pronouncer = Pronouncer(language_pack("en"))
    assert pronouncer.pronounce(["frabe", "slout", "liser"])[1] == [1, 1, 2]
    assert pronouncer.pronounce_words(["grave", "crowd", "piano"])[1] == [1, 1, 3]


@pytest.mark.parametrize(
    ("language", "inflected", "plain"),
    [("en", "blaved frabes plimbing", "fleed plimber"), ("es", "plurtaron", "plurtar plurto")],
)
def test_inflected_endings_are_learnt(language, inflected, plain):
    own = language_pack(language)
    endings = InflectedEndings(own.lexicon[:40_000], list(own.native_words()))
    assert (
        list(filter(endings.looks_inflected, f"{inflected} {plain}".split())) == inflected.split()
    )


def test_segments():
    english, dutch = SegmentModel([], language_pack("en")), SegmentModel([], language_pack("nl"))
    assert english.segments("square") == ["squ", "a", "r", "e", ""]
    assert english.segments("yearly") == ["y", "ea", "rl", "y", ""]
    assert dutch.segments("ijsvrij") == ["", "ij", "svr", "ij", ""]


def item(form, sounds=""):
    return Item(pack_letters(form), (), "", 0, sounds=sounds)


@pytest.mark.parametrize(
    ("first", "second", "are_twins"),
    [
        ("gonic", "ponic", True),
        ("gonic", "gnoic", True),
        ("gonic", "gonics", True),
        ("gonic", "ponit", False),
        ("blat", "lats", False),
        ("tremation", "plemation", True),
        ("tremation", "plomation", False),
        ("tremation", "emation", True),
        ("bọ̀kẹ́lu", "bọ̀kilu", True),
        ("bọ̀kẹ́lu", "bikilu", False),
    ],
)
def test_twins(first, second, are_twins):
    assert (
        OSA.distance(pack_letters(first), pack_letters(second)) <= 1 + (len(first) == 9)
    ) == are_twins
    in_use = ItemsInUse()
    in_use.add(held := item(first))
    assert in_use.has_near_duplicate(item(second)) == are_twins
    assert not in_use.has_near_duplicate(item(second), ignoring=held)
    in_use.remove(held)
    assert not in_use.has_near_duplicate(item(second))


def test_nonwords_that_sound_alike_are_twins():
    in_use = ItemsInUse()
    in_use.add(item("frabe", "fɹeɪb"))
    assert in_use.has_near_duplicate(item("phraib", "fɹeɪb")) and not in_use.has_near_duplicate(
        item("phrib", "fɹɪb")
    )
