"""Kinds of item, such as words and nonwords.

Form tells kinds apart, and kinds differ in their scores, so in a mixed set form would seem to
predict the scores.
"""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from optseg.core.slow_imports import wordfreq
from optseg.files.tables import Table
from optseg.languages import language_pack
from optseg.languages.word_lookup import strip_punctuation
from optseg.languages.wordfreq_lists import wordfreq_key

DEFAULT_KIND = "item"
# Not "condition" or "category": those often name the very sounds that a study compares.
_KIND_COLUMN_NAMES = """item_type lexicality lexical_status word_status wordness is_word is_nonword
    is_real is_pseudoword real_word kind type item_kind word_type word_kind name_type stimulus_type
    stimulus_kind stim_type string_type target_type""".split()
_NONWORD_LABEL = re.compile(
    r"(?i)^(?:(?:non|pseudo)[ _-]?(?:words?|woord(?:en)?)|made[ _-]?up|nonce)$"
)
_WORD_LABEL = re.compile(r"(?i)(?:words?$|is.?(?:non)?word|lexical)")
_NUMBER_OR_FLAG = r"(?i)[-\d.]+|true|false|yes|no"
# Of words, and of nonwords, for a set to count as mixed.
MIN_SHARE_FOR_MIXED = 0.05
MIN_ITEMS_FOR_MIXED = 5


def kind_columns(table: Table, requested: list[str], excluded: Sequence[str]) -> list[str]:
    """Return the columns that mark kinds of item: the `requested` ones, or else detected ones.

    A column is detected by its name or by a value such as "nonword", unless it is in `excluded`.
    A request for "none" gives no columns.
    """
    if requested:
        if [name.lower() for name in requested] == ["none"] and not table.find_column("none"):
            return []
        return [table.require_column(name) for name in requested]
    labels = {name: table.text(name).unique() for name in table.columns if name not in excluded}
    by_name = [table.find_first_column([name]) for name in _KIND_COLUMN_NAMES]
    by_value = [
        column
        for column, values in labels.items()
        if len(values) <= 6 and any(map(_NONWORD_LABEL.match, values))
    ]
    # A column with a value for nearly every item is a measure, such as the rated "wordness".
    max_labels = max(6, len(table.cells) // 5)
    return [
        column
        for column in dict.fromkeys([*by_name, *by_value])
        if column and column in labels and len(labels[column]) <= max_labels
    ]


def kind_labels(table: Table, columns: list[str]) -> pd.Series:
    """Return each row's kind, such as "nonword / name", by joining its values in `columns`.

    A later column is used only if it tells more rows apart. With no columns, every row is "item".
    """
    kinds = pd.Series(DEFAULT_KIND, table.cells.index, object)
    for position, column in enumerate(columns):
        labels = table.categories(column)
        if labels.dropna().str.fullmatch(_NUMBER_OR_FLAG).all():  # "1" alone would say nothing
            labels = (column + " " + labels.dropna()).reindex(labels.index)
        labels = labels.fillna(DEFAULT_KIND)
        joined = labels if kinds.nunique() == 1 else kinds + " / " + labels
        if position == 0 or joined.nunique() > kinds.nunique():
            kinds = joined
    return kinds


def has_lexicality_labels(kinds: pd.Series) -> bool:
    """Return whether any label of a kind says that its items are words, or are nonwords."""
    return any(
        _NONWORD_LABEL.match(label) or _WORD_LABEL.match(label)
        for kind in kinds.unique()
        for label in kind.split(" / ")
    )


def guess_lexicality(texts: Sequence[str], language: str) -> np.ndarray:
    """Label each text "word", "nonword" or "unsure", by the language's corpus and lexicon.

    "unsure" is for what only the corpus has: names, rare words and typing errors.
    """
    corpus = wordfreq.get_frequency_dict(language)
    lexicon = {wordfreq_key(word, language) for word in language_pack(language).lexicon}

    def lexicality_of(text: str) -> str:
        """Return "word", "nonword" or "unsure". A phrase of attested words is a word."""
        tokens = re.split(r"[\s-]+", strip_punctuation(text).casefold())
        if any(token.isalpha() and token not in corpus for token in tokens):
            return "nonword"
        return "word" if len(tokens) > 1 or tokens[0] in lexicon else "unsure"

    return np.array([lexicality_of(text) for text in texts], object)


def has_words_and_nonwords(lexicality: pd.Series) -> bool:
    """Return whether guessed labels show enough of both words and nonwords to confound a result.

    Some made-up items turn up in any large corpus, so an unsure item counts as a quarter of a word.
    """
    n_words = (lexicality == "word").sum() + (lexicality == "unsure").sum() / 4
    n_nonwords = (lexicality == "nonword").sum()
    n_needed = max(MIN_ITEMS_FOR_MIXED, MIN_SHARE_FOR_MIXED * len(lexicality))
    return bool(min(n_nonwords, n_words) >= n_needed)
