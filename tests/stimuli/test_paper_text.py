"""The methods paragraphs of lists, nonwords and primes read as a journal would print them."""

import html
import re

import numpy as np
import pandas as pd
import pytest

import optseg
from optseg.features.sources import SOURCES
from optseg.stimuli.lists.quality.balance import describe_mean_gap, format_value
from optseg.stimuli.prose_names import column_in_prose, feature_in_prose, level_in_prose


def paragraph_of(result):
    """Return the paragraph, which must have no column's name, file, command or doubled source."""
    text = html.unescape(re.search(r'<p class="quote">(.*?)</p>', result.report(), re.DOTALL)[1])
    assert not re.search(r"_|--|\.\.|\.csv|-0\.0+\b|\bTrue\b|\bFalse\b|lg10wf|old20", text), text
    assert all(text.count(source.citation) <= 1 for source in SOURCES.values()), text
    return text


@pytest.fixture(scope="module")
def words():
    contrast = "frequency=low:..3.3,high:4.3.."
    match = "letters,old20,bigram_frequency"
    return optseg.make_lists(size=8, contrast=contrast, match=match, seed=1, effort=0.1)


@pytest.fixture
def own_items():
    rng = np.random.default_rng(1)
    items = pd.DataFrame({"word": [f"w{n}" for n in range(80)], "is_animate": [True, False] * 40})
    return items.assign(best_fsg=rng.random(80), mean_size=rng.normal(size=80))


@pytest.mark.slow
def test_built_in_features_have_their_names_and_each_source_is_cited_once(words):
    text = paragraph_of(words)
    assert "were low (3.3 or less) and high (4.3 or more)." in text
    assert "for number of letters, OLD20 and bigram frequency, means differed" in text
    assert "The conditions also differed in" in text and "match=" not in text
    assert "on CMUdict (Carnegie Mellon University, n.d.) for number of phonemes, OLD20" in text


def test_true_and_false_are_no_names_of_levels(own_items):
    lists = optseg.make_lists(own_items, size=10, contrast="is_animate", match="best_fsg", seed=1)
    text = paragraph_of(lists)
    assert "Items were either not animate or animate." in text
    assert "differences in best forward association strength" in text
    headings = lists.apa_table().panels[0][0]
    assert [cell.value for cell in headings[1:]] == ["not animate", "animate"]


@pytest.mark.slow
def test_ranges_without_names_are_called_by_their_ends(own_items):
    contrast = "mean_size=..-0.2,0.2.."
    lists = optseg.make_lists(own_items, size=10, contrast=contrast, match="best_fsg", seed=1)
    assert "The levels of mean size were -0.2 or less and 0.2 or more." in paragraph_of(lists)


def test_a_mismatch_names_its_feature_and_its_lists(own_items):
    own_items["best_fsg"] += own_items["is_animate"]
    text = paragraph_of(optseg.check_lists(own_items, by="is_animate", match="best_fsg"))
    assert "The lists were not matched on best forward association strength" in text
    assert "in the “not animate” list" in text


def test_norms_in_a_file_are_left_for_the_user_to_cite(own_items, tmp_path):
    own_items.to_csv(tmp_path / "norms.csv", index=False)
    lists = optseg.make_lists(
        own_items[["word"]], norms=tmp_path / "norms.csv", n_lists=2, match="best_fsg", seed=1
    )
    assert "norms" not in paragraph_of(lists)
    assert "Add a citation for the norms in norms.csv." in lists.report()


def test_the_words_of_a_pair_are_called_by_their_languages():
    pairs = {"word_a": ["dog", "house", "moon", "water"], "word_b": ["hond", "huis", "maan", "zee"]}
    lists = optseg.make_lists(
        pd.DataFrame(pairs).assign(phonemes_b=[4, 3, 3, 2]),
        n_lists=2,
        match="word_a.frequency,word_b.letters,phonemes_b",
        language="word_a=en,word_b=nl",
        seed=1,
    )
    text = paragraph_of(lists)
    assert "frequency of the English word" in text and "letters of the Dutch word" in text
    assert "number of phonemes of the Dutch word" in text


@pytest.mark.slow
def test_nonwords_and_primes(words):
    nonwords = optseg.make_nonwords(words, seed=1)
    assert "a word that had the same number of letters" in paragraph_of(nonwords)
    text = paragraph_of(optseg.make_primes(nonwords, kinds="identity,unrelated", seed=1))
    assert "An identity prime was the target itself." in text
    assert "whose means for number of letters, OLD20, bigram frequency and frequency" in text


def test_names_and_figures():
    assert feature_in_prose("pld20") == "PLD20" and feature_in_prose("pos") == "part of speech"
    assert column_in_prose("log.freq") == "log frequency"
    assert level_in_prose("FALSE", "related") == "not related"
    assert format_value(-1e-17) == format_value(-0.0) == "0.00"
    assert describe_mean_gap(0) == "were equal"
