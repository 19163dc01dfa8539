"""Kinds of item, such as words and nonwords. Form tells kinds apart, and kinds differ in their
scores, so in a mixed set form would seem to predict the scores."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from optseg.files.tables import Table
from optseg.languages import norms, pack

ONE_KIND = "item"
# Not "condition" or "category": those often name the very sounds that a study compares.
_NAMES = """item_type lexicality lexical_status word_status wordness is_word is_nonword is_real
    is_pseudoword real_word kind type item_kind word_type word_kind name_type stimulus_type
    stimulus_kind stim_type string_type target_type""".split()
_NONWORD = re.compile(r"(?i)^(?:(?:non|pseudo)[ _-]?(?:words?|woord(?:en)?)|made[ _-]?up|nonce)$")
LEAST_SHARE = 0.05  # of words, and of nonwords, for a set to count as mixed


def kind_columns(table: Table, asked: list[str], others: Sequence[str]) -> list[str]:
    """Those asked for, or else all that mark kinds by their name or by a value like "nonword"."""
    if asked:
        is_off = [name.lower() for name in asked] == ["none"] and not table.find("none")
        return [] if is_off else [table.column(name) for name in asked]
    named = [column for name in _NAMES if (column := table.find_first([name]))]
    labels = {c: table.text(c).unique() for c in table.columns if c not in others}
    marked = [c for c, own in labels.items() if len(own) <= 6 and any(map(_NONWORD.match, own))]
    # A column with a value for nearly every item is a measure, such as the rated "wordness".
    most = max(6, len(table.cells) // 5)
    return [c for c in dict.fromkeys(named + marked) if c in labels and len(labels[c]) <= most]


def kinds_of(table: Table, columns: list[str]) -> pd.Series:
    """Each row's label, such as "nonword / name", from the columns that tell rows apart."""
    kinds, is_first = pd.Series(ONE_KIND, table.cells.index, object), True
    for column in columns:
        labels = table.categories(column)
        if labels.dropna().str.fullmatch(r"(?i)[-\d.]+|true|false|yes|no").all():
            labels = (column + " " + labels.dropna()).reindex(labels.index)
        labels = labels.fillna(ONE_KIND)
        both = labels if kinds.nunique() == 1 else kinds + " / " + labels
        if is_first or both.nunique() > kinds.nunique():
            kinds, is_first = both, False
    return kinds


def marks_lexicality(kinds: pd.Series) -> bool:
    return any(
        _NONWORD.match(part) or re.match(r"(?i)(?:words?$|is.?(?:non)?word|lexical)", part)
        for kind in kinds.unique()
        for part in kind.split(" / ")
    )


def guessed_lexicality(texts: Sequence[str], language: str) -> np.ndarray:
    """ "word", "nonword", or "unsure" for the names, rare words and typing errors of a corpus."""
    from wordfreq import get_frequency_dict

    attested = get_frequency_dict(language)
    words = {norms.wordfreq_key(word, language) for word in pack(language).lexicon}

    def of(text: str) -> str:
        parts = re.split(r"[\s-]+", norms.bare(text).casefold())
        if not all(part in attested or not part.isalpha() for part in parts):
            return "nonword"
        return "word" if len(parts) > 1 or parts[0] in words else "unsure"

    return np.array([of(text) for text in texts], object)


def is_mixed(lexicality: pd.Series) -> bool:
    """Some made-up items turn up in any large corpus, so it takes more of the unsure ones."""
    words, unsure, nonwords = ((lexicality == own).sum() for own in ("word", "unsure", "nonword"))
    return bool(min(nonwords, words + unsure / 4) >= max(5, LEAST_SHARE * len(lexicality)))
