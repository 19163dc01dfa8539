import numpy as np
import pandas as pd
import pytest
from wordfreq import top_n_list

from optseg import OptsegError, annotate, make_lists
from optseg.languages import language_pack
from optseg.languages.identify import identify_language

SPANISH = ["casa", "perro", "mesa", "libro", "gato", "ventana"]


@pytest.mark.parametrize(
    ("items", "language", "seems"),
    [
        (SPANISH, None, "Spanish"),
        (["table", "nation", "chien", "maison", "voiture", "arbre"], "en", "French"),
        (["El perro come en la casa.", "La niña lee un libro."], None, "Spanish"),
        (["window", "garden", "house", "horse"], "es", "English"),
        (["кошка", "дом"], None, "Cyrillic"),
    ],
)
def test_items_of_another_language_are_refused(items, language, seems):
    with pytest.raises(OptsegError, match=f"{seems}.*language.*`cross_language`"):
        annotate(items, "neighbours", language=language)
    assert len(annotate(items, "neighbours", language=language, cross_language=True)) == len(items)


def test_the_terminal_names_the_option(run, tmp_path):
    (tmp_path / "es.txt").write_text("\n".join(SPANISH))
    code, printed = run("lists es.txt --match neighbours --out lists")
    assert code and "--language es" in printed and not (tmp_path / "lists").exists()


def test_what_needs_no_language_is_not_refused():
    table = pd.DataFrame({"word": SPANISH, "rating": [1, 2, 3, 4, 5, 6]})
    assert len(make_lists(table, match="rating,letters", effort=0.1).items) == 6


@pytest.mark.parametrize("shape", ["CV", "CVC", "CVCV", "CVCVC"])
@pytest.mark.parametrize("count", [5, 20, 100])
def test_simple_nonwords_are_in_no_language(shape, count):
    rng, letters = np.random.default_rng(count), {"C": list("bdfgklmnprstv"), "V": list("aeiou")}
    items = ["".join(rng.choice(letters[kind]) for kind in shape) for _ in range(count)]
    assert annotate(items, "old20")["old20"].notna().all()


@pytest.mark.parametrize("items", ["taco burrito fiesta siesta", "Giovanni Maria Pedro Dolores"])
def test_loans_and_names_pass(items):
    assert len(annotate(items.split(), "neighbours")) == 4


@pytest.mark.slow
@pytest.mark.parametrize("code", ["en", "es", "de", "id", "sv", "uk"])
@pytest.mark.parametrize("size", [15, 40, 200])
def test_everyday_words_are_given_their_own_language(code, size):
    rng = np.random.default_rng(size)
    everyday = [word for word in top_n_list(code, 3000)[200:] if len(word) > 3]
    for _ in range(10):
        words = list(rng.choice(everyday, size, replace=False))
        assert identify_language(words, language_pack("en"), are_words=True) == code
        backwards = [word[::-1] for word in words]
        assert identify_language(words + backwards) in ([code] if size > 15 else [code, None])


def test_a_long_text_in_another_language_is_refused():
    words = [word for word in top_n_list("es", 3000) if word.isalpha()]
    sentences = [" ".join(words[at : at + 6]) for at in range(0, 2400, 6)]
    with pytest.raises(OptsegError, match="Spanish"):
        annotate(sentences, "mean_frequency")
