"""A sentence's length, and what the norms say of its words."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
import regex

from optseg.features import phonological
from optseg.languages.language import Language
from optseg.languages.norms import Norm
from optseg.languages.word_lookup import look_up
from optseg.languages.wordfreq_lists import wordfreq_key

_WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{N}\p{M}]*(?:['’]\p{L}+)*")


def word_counts(sentences: Sequence[str]) -> list[int]:
    """Count each sentence's words: what spaces divide, as in self-paced reading.

    Punctuation that stands alone is no word.
    """
    return [sum(bool(_WORD.search(part)) for part in sentence.split()) for sentence in sentences]


def _tokens(sentences: Sequence[str], language: Language) -> pd.Series:
    """Return every word in lower case, indexed by its sentence's number. A hyphen divides words."""
    texts = (language.spell_as_in_norms(text).lower().replace("’", "'") for text in sentences)
    return pd.Series([_WORD.findall(text) for text in texts], dtype=object).explode().dropna()


def _summarise_by_sentence(values: pd.Series, statistic: str, n_sentences: int) -> np.ndarray:
    """Return each sentence's "mean", "min" or "sum" of values that are indexed by its number.

    A sentence without any token gets NaN.
    """
    summaries = values.astype(float).groupby(level=0).agg(statistic)
    return summaries.reindex(range(n_sentences)).to_numpy()


def count_syllables(items: Sequence[str], language: Language) -> pd.Series:
    """Count the syllables of each word or sentence from its pronunciation, or give NaN.

    Within a sentence, a word that the dictionary lacks is estimated from its spelling. A sentence
    with a number that the dictionary lacks gets NaN, since digits can be read in several ways.
    """
    counts = phonological.count_syllables(items, language).astype(float)
    sentence_rows = [row for row, item in enumerate(items) if re.search(r"\s|[.?!]$", item)]
    tokens = _tokens([items[row] for row in sentence_rows], language)
    pronounced = phonological.count_syllables(list(tokens), language).astype(float).to_numpy()
    estimated = [
        np.nan if re.search(r"\d", token) else language.estimate_syllables(token)
        for token in tokens
    ]
    by_token = pd.Series(np.where(np.isnan(pronounced), estimated, pronounced), tokens.index, float)
    n_uncounted = _summarise_by_sentence(by_token.isna(), "sum", len(sentence_rows))
    totals = _summarise_by_sentence(by_token, "sum", len(sentence_rows))
    counts.iloc[sentence_rows] = np.where(n_uncounted == 0, totals, np.nan)
    return counts


def summarise_zipf(sentences: Sequence[str], language: Language, statistic: str) -> np.ndarray:
    """Return the "mean" or "min" of the Zipf values of each sentence's words, without numbers."""
    # Words are cut at an apostrophe as in SUBTLEX, whose "don" counts don't.
    words = _tokens(sentences, language).map(lambda token: token.partition("'")[0])
    is_number = words.map(lambda word: any(map(str.isnumeric, word))).astype(bool)
    words = words[~is_number]
    zipf = look_up(language.zipf(), [wordfreq_key(word, language.code) for word in words])
    zipf = zipf.fillna(language.unseen_zipf).set_axis(words.index)
    return _summarise_by_sentence(zipf, statistic, len(sentences))


def _token_ratings(sentences: Sequence[str], language: Language, norm: Norm) -> pd.Series:
    """Return every word's rating in a norm of affect, or NaN, indexed by its sentence's number."""
    tokens = _tokens(sentences, language)
    return norm.values_of(language.forms_for_affect_norms(list(tokens))).set_axis(tokens.index)


def mean_rating(sentences: Sequence[str], language: Language, norm: Norm) -> np.ndarray:
    """Return the mean rating of each sentence's words that the norm has, or NaN if it has none."""
    ratings = _token_ratings(sentences, language, norm)
    return _summarise_by_sentence(ratings, "mean", len(sentences))


def share_of_words_rated(sentences: Sequence[str], language: Language, norm: Norm) -> np.ndarray:
    """Return the share of each sentence's words that have a rating in the norm."""
    is_rated = _token_ratings(sentences, language, norm).notna()
    return _summarise_by_sentence(is_rated, "mean", len(sentences))
