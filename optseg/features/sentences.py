"""A sentence's length, and what the norms say of its words."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
import regex

from optseg.features import sound_form
from optseg.languages.language import Language
from optseg.languages.norms import Norm, look_up, wordfreq_key

_WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{N}\p{M}]*(?:['’]\p{L}+)*")


def word_counts(sentences: Sequence[str]) -> list[int]:
    """Words are what spaces divide, as in self-paced reading."""
    return [sum(bool(_WORD.search(part)) for part in sentence.split()) for sentence in sentences]


def _tokens(sentences: Sequence[str], language: Language) -> pd.Series:
    """Every word in lower case, indexed by its sentence. A hyphen divides words."""
    found = [_WORD.findall(language.as_listed(s).lower().replace("’", "'")) for s in sentences]
    return pd.Series(found, dtype=object).explode().dropna()


def _heads(sentences: Sequence[str], language: Language) -> pd.Series:
    """Without numbers, and cut at an apostrophe as in SUBTLEX, whose "don" counts don't."""
    heads = _tokens(sentences, language).map(lambda token: token.partition("'")[0])
    return heads[heads.map(lambda head: not any(map(str.isnumeric, head))).astype(bool)]


def _by_sentence(values: pd.Series, how: str, count: int) -> np.ndarray:
    return values.astype(float).groupby(level=0).agg(how).reindex(range(count)).to_numpy()


def syllables(items: Sequence[str], language: Language) -> pd.Series:
    """The dictionary's count. Within a sentence, a word that it lacks is estimated."""
    counts = sound_form.syllables(items, language).astype(float)
    longer = [at for at, item in enumerate(items) if re.search(r"\s|[.?!]$", item)]
    tokens = _tokens([items[at] for at in longer], language)
    known = sound_form.syllables(list(tokens), language).astype(float).to_numpy()
    guessed = [np.nan if re.search(r"\d", t) else language.estimate_syllables(t) for t in tokens]
    each = pd.Series(np.where(np.isnan(known), guessed, known), tokens.index, float)
    gaps = _by_sentence(each.isna(), "sum", len(longer))  # digits can be read in several ways
    counts.iloc[longer] = np.where(gaps == 0, _by_sentence(each, "sum", len(longer)), np.nan)
    return counts


def frequency(sentences: Sequence[str], language: Language, how: str) -> np.ndarray:
    heads = _heads(sentences, language)
    values = look_up(language.zipf(), [wordfreq_key(head, language.code) for head in heads])
    values = values.fillna(language.unseen_zipf)
    return _by_sentence(values.set_axis(heads.index), how, len(sentences))


def _ratings(sentences: Sequence[str], language: Language, norm: Norm) -> pd.Series:
    tokens = _tokens(sentences, language)
    return norm.of(language.rated_forms(list(tokens))).set_axis(tokens.index)


def mean_rating(sentences: Sequence[str], language: Language, norm: Norm) -> np.ndarray:
    return _by_sentence(_ratings(sentences, language, norm), "mean", len(sentences))


def coverage(sentences: Sequence[str], language: Language, norm: Norm) -> np.ndarray:
    return _by_sentence(_ratings(sentences, language, norm).notna(), "mean", len(sentences))
