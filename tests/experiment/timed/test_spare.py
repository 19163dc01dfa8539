"""Practice trials and fillers are made as the real trials are. The tables are model-written."""

from functools import wraps

import pandas as pd
import pytest
from messages import facts
from rapidfuzz.distance import Hamming
from wordfreq import zipf_frequency

import optseg
from optseg import OptsegError, new_study
from optseg.experiment.default_texts import TEMPLATE_FOLDER
from optseg.experiment.study import load_study

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

WORDS = "garden window pencil market doctor forest castle basket".split()
NONWORDS = "gorben wandol pentil merkit dostor forent cursle baskor".split()
ASSOCIATES = "flower glass paper stall nurse tree king picnic".split()
OTHERS = "mirror carpet summer finger bottle island jacket ticket".split()
SPANISH = "ventana perro caballo camisa cuchara abuelo ciudad trabajo".split()


def table(words=WORDS, **kinds):
    """Each kind of prime is a function of the target and its place."""
    targets = [(w, "word") for w in words] + [(w, "nonword") for w in NONWORDS]
    if not kinds:
        return pd.DataFrame(targets, columns=["target", "lexicality"])
    rows = [
        (target, lexicality, kind, prime(target, at % 8))
        for at, (target, lexicality) in enumerate(targets)
        for kind, prime in kinds.items()
    ]
    return pd.DataFrame(rows, columns=["target", "lexicality", "prime_type", "prime"])


def unrelated(target, at):
    return OTHERS[at]


def is_word(text, language="en"):
    return zipf_frequency(text, language) >= 2


@pytest.fixture
def spare_of(tmp_path):
    def spare_of(items, folder="study", **options):
        options = {"task": "lexical-decision", "seed": 1} | options
        study = load_study(new_study(tmp_path / folder, items=items, **options))
        shown = study.items.reindex(columns=["item", "prime"]).stack().dropna().str.lower()
        texts = study.spare.reindex(columns=["item", "prime"]).stack().dropna().str.lower()
        assert set(texts) & set(shown) <= {"xxxxxx"}
        return study.spare

    return spare_of


def words_of(spare):
    return spare["item"][spare["expected"] == "word"]


def is_in(language, words, rival):
    return sum(zipf_frequency(w, language) - zipf_frequency(w, rival) for w in words) > len(words)


@pytest.mark.slow
@pytest.mark.parametrize("language", ["en", None])
def test_everyday_english_words_get_an_english_practice(spare_of, language):
    items = table("table house water garden window pencil money school".split())
    with pytest.warns(UserWarning, match="as fillers, in English"):
        assert is_in("en", words_of(spare_of(items, language=language)), "id")


@pytest.mark.slow
def test_a_guess_is_named(spare_of):
    with pytest.warns(UserWarning, match=facts("English", "`item_language`")):
        spare_of(table())
    with pytest.warns(UserWarning, match="seem to be Spanish"):
        assert is_in("es", words_of(spare_of(table(SPANISH), "spanish")), "en")


@pytest.mark.slow
def test_instructions_in_one_language_and_items_in_another(spare_of, tmp_path):
    with pytest.raises(OptsegError, match="seem to be English.*says Dutch.*item_language"):
        spare_of(table(), language="nl")
    spare = spare_of(table(), language="nl", item_language="en")
    assert is_in("en", words_of(spare), "nl")
    again = optseg.repeat(tmp_path / "study", folder=tmp_path / "again")
    for study in map(load_study, (tmp_path / "study", again)):
        assert study.settings.language == "en" and "Verder" in study.settings.texts.next
        assert study.spare.equals(spare)


@pytest.mark.slow
def test_a_given_item_language_wins_over_the_words(spare_of):
    assert is_in("en", words_of(spare_of(table(SPANISH), item_language="English")), "es")


@pytest.mark.slow
@pytest.mark.parametrize("part", ["", "items.csv"])
def test_a_recorded_language_counts_as_given(spare_of, tmp_path, part):
    words = pd.DataFrame({"word": "hotel radio piano animal color motor".split(), "list": 1})
    folder = optseg.make_nonwords(words, language="es", seed=1).save(tmp_path / "items")
    assert is_in("es", words_of(spare_of(folder / part, language="en")), "en")


def test_a_language_without_texts_may_be_given(spare_of, tmp_path):
    with pytest.warns(UserWarning, match="no texts in Turkish"):
        spare_of(table(), language="Turkish", practice=table(SPANISH)[4:8], item_language="tr")
    assert load_study(tmp_path / "study").settings.language == "tr"


def test_words_of_an_unknown_language_get_no_english_practice(spare_of):
    welsh = "ffenestr ceffyl llyfr mynydd afon cadair bwrdd ysgol".split()
    with pytest.raises(OptsegError, match=facts("English", "`item_language`", "`practice`")):
        spare_of(table(welsh))
    with pytest.raises(OptsegError, match=facts('"Welsh"', "`practice`")):
        spare_of(table(welsh), item_language="Welsh")


@pytest.mark.slow
def test_semantic_priming_has_word_primes_and_related_pairs(spare_of):
    spare = spare_of(table(related=lambda _, at: ASSOCIATES[at], control=unrelated), prime_ms=150)
    assert spare["prime"].map(is_word).all()
    related = set(pd.read_csv(TEMPLATE_FOLDER / "related_pairs.csv")["en"])
    is_related = (spare["prime"] + " " + spare["item"]).isin(related)
    assert (is_related[:12].sum(), is_related[12:].sum()) == (3, 1)


def test_related_pairs_come_from_the_associations_of_the_real_ones(spare_of, data, tmp_path):
    norms = data / "priming/usf_association.csv.gz"
    options = {"kinds": "related,unrelated", "associations": norms, "seed": 1}
    folder = optseg.make_primes(table(), **options).save(tmp_path / "primes")
    spare = spare_of(folder, prime_ms=150)
    real = pd.read_csv(folder / "primes.csv")
    assert set(real["prime_lexicality"]) == {"word"} and set(real["lexicality"]) != {"word"}
    assert real["prime"].map(is_word).all() and spare["prime"].map(is_word).all()
    pairs = pd.read_csv(norms, keep_default_na=False).iloc[:, :2].agg(" ".join, axis=1).str.lower()
    made = spare["prime"] + " " + spare["item"]
    assert made.isin(pairs).sum() == 4
    assert made.isin(pd.read_csv(TEMPLATE_FOLDER / "related_pairs.csv")["en"]).sum() < 4


@pytest.mark.slow
def test_visible_nonword_primes_before_nonwords_alone_are_named(spare_of, tmp_path):
    folder = optseg.make_primes(table(), seed=1).save(tmp_path / "primes")
    with pytest.warns(UserWarning, match=facts("nonword prime", "answer", "kinds=")):
        spare_of(folder, prime_ms=150)


def kind_of(item, prime):
    if prime == item:
        return "identity"
    if sorted(prime) == sorted(item):
        return "transposed"
    return "substituted" if Hamming.distance(item, prime) == 2 else "unrelated"


@pytest.mark.slow
def test_each_kind_of_form_prime_comes_as_often_before_either_answer(spare_of):
    items = table(
        identity=lambda target, _: target,
        transposed=lambda t, _: t[:2] + t[3] + t[2] + t[4:],
        substituted=lambda t, _: t[:2] + "zv" + t[4:],
    )
    spare = spare_of(items, prime_ms=50)[:12]
    kinds = list(map(kind_of, spare["item"], spare["prime"]))
    counts = pd.crosstab(spare["expected"], [kinds])
    assert counts.shape == (2, 3) and (counts == 2).all().all()
    assert {*spare["item"].str.len(), *spare["prime"].str.len()} == {6}


@pytest.mark.slow
def test_case_and_neutral_primes_are_copied(spare_of):
    items = table(neutral=lambda *_: "XXXXXX", unrelated=lambda _, at: OTHERS[at].title())
    items = items.assign(target=items["target"].str.upper())
    spare = spare_of(items, case="as-is", related_apart=0)
    assert spare["item"].str.isupper().all()
    for _, primes in spare.groupby("expected")["prime"]:
        assert (primes == "XXXXXX").sum() == primes.str.istitle().sum() == 4


@pytest.mark.slow
def test_strings_of_consonants_are_copied(spare_of):
    spare = spare_of(table(consonants=lambda _, at: "xqzvhjwx"[at] + "qhzvj"), related_apart=0)
    assert spare["prime"].str.fullmatch("[^aeiou]{6}").all()


@pytest.mark.slow
def test_word_primes_that_overlap_in_form_stay_words(spare_of):
    stems = "teach farm paint hunt sing read work kill".split()
    items = table(stems, derived=lambda _, at: stems[at] + "er", unrelated=unrelated)
    spare = spare_of(items[items["lexicality"].eq("word") | items["prime_type"].eq("unrelated")])
    assert (spare["prime"] == spare["item"] + "er").sum() >= 3
    assert spare["prime"].map(is_word).all()


@pytest.mark.slow
def test_primes_in_another_language_stay_in_it(spare_of):
    spanish = "jardín ventana lápiz feria médico bosque alcázar cesta".split()
    items = table(translation=lambda _, at: spanish[at], control=lambda _, at: SPANISH[at - 1])
    spare = spare_of(items)
    assert is_in("es", spare["prime"], "en") and is_in("en", words_of(spare), "es")
    pairs = pd.read_csv(TEMPLATE_FOLDER / "related_pairs.csv").map(lambda pair: pair.split()[1])
    assert (spare["prime"] + spare["item"]).isin(pairs["es"] + pairs["en"]).sum() == 4


def test_the_users_spare_items_get_primes_like_the_real_ones(spare_of):
    words = "candle rabbit button silver winter monkey letter school".split()
    practice = table(words).replace({"target": {w: w[:-1] + "ub" for w in NONWORDS}})
    items = table(identity=lambda target, _: target, unrelated=unrelated)
    spare = spare_of(items, practice=practice)
    is_identity = spare["prime"] == spare["item"]
    assert is_identity.groupby(spare["expected"]).sum().tolist() == [4, 4]
    others = spare["prime"][~is_identity]
    assert others.map(is_word).all() and not others.isin(spare["item"]).any()


@pytest.mark.slow
def test_recognition_of_nonwords_is_practised_on_nonwords(spare_of):
    spare = spare_of(table()[8:], task="recognition")
    assert not spare["item"].map(is_word).any()


@pytest.mark.slow
def test_pseudohomophones_are_practised_on_pseudohomophones(spare_of, monkeypatch):
    words = pd.DataFrame({"word": "brain train sleep dream green phone".split(), "list": 1})
    items = optseg.make_nonwords(words, pseudohomophones=True, seed=1)
    make, made = optseg.make_nonwords, []

    @wraps(make)
    def recorded(*arguments, **options):
        made.append(make(*arguments, **options))
        return made[-1]

    monkeypatch.setattr(optseg, "make_nonwords", recorded)
    spare = spare_of(items)
    homophones = pd.concat([result.table for result in made]).dropna(subset="sounds_like")
    assert spare["item"][spare["expected"] == "nonword"].isin(homophones["nonword"]).all()


def leet(text):
    return text.translate(str.maketrans("aeio", "4310"))


@pytest.mark.slow
def test_digits_replace_the_same_letters(spare_of):
    spare = spare_of(table(leet=lambda target, _: leet(target)))
    assert all(map(str.__ne__, spare["item"], spare["prime"]))
    assert spare["prime"].map(leet).tolist() == spare["item"].map(leet).tolist()


@pytest.mark.slow
@pytest.mark.parametrize(
    "prime_of",
    [
        lambda target: target[:2] + "%" + target[3:],
        lambda target: target[:2] + "-" + target[3:],
        lambda target: target[:2] + "####",
        lambda target: target[:3] + "*" + target[3:],
        lambda target: target[:4],
        lambda target: target + "s",
    ],
    ids=["symbol", "hyphen", "first letters", "added symbol", "fragment", "suffix"],
)
def test_a_rule_that_made_the_real_primes_makes_the_spare_ones(spare_of, prime_of):
    spare = spare_of(table(changed=lambda target, _: prime_of(target)), related_apart=0)
    assert spare["prime"].tolist() == spare["item"].map(prime_of).tolist()


def test_unrelated_primes_with_symbols_keep_them(spare_of):
    spare = spare_of(table(control=lambda _, at: OTHERS[at][:2] + "%" + OTHERS[at][3:]))
    assert spare["prime"].str.fullmatch("[a-z]{2}%[a-z]{3}").all()
    assert min(map(Hamming.distance, spare["item"], spare["prime"])) > 2
