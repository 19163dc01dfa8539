"""How well nonwords match their words, in each list and condition."""

from collections import Counter

import numpy as np
import pandas as pd

from optseg.engine.gaps import sample_sd
from optseg.stimuli.letters import pack_letters, unpack_letters
from optseg.stimuli.nonwords.item import MATCHED_FEATURES

MAX_GAP_SD = 0.1  # between the means of words and nonwords, in SDs of the words
ENDING_LENGTHS = (1, 2, 3)
# An ending is common if it reaches both of these, among the words or among the nonwords.
MIN_COMMON_ENDING_SHARE = 0.05
MIN_COMMON_ENDING_COUNT = 4
ENDING_FEATURE_PREFIX = "ends in"
_COLUMNS = ["cell", "feature", "n", "word_mean", "word_sd", "nonword_mean", "nonword_sd", "gap"]


def cell_labels(table: pd.DataFrame) -> pd.Series:
    """Return each row's list and condition, as "list 1, low", or "all" if neither varies."""
    parts = []
    for column, prefix in (("list", "list "), ("condition", "")):
        if column in table and table[column].nunique(dropna=False) > 1:
            parts.append(prefix + table[column].astype(str).where(table[column].notna(), ""))
    if not parts:
        return pd.Series("all", table.index)
    return parts[0].str.cat(parts[1:], sep=", ")


def balance_table(table: pd.DataFrame) -> pd.DataFrame:
    """Return the means, SDs and gap of words and nonwords, for each cell and feature.

    `table` is nonwords.csv. Each common ending is a feature too, whose mean is the share of items
    that have it.
    """
    values_by_feature = {
        name: (table[f"word_{name}"].to_numpy(float), table[name].to_numpy(float))
        for name in ("letters", "syllables", *MATCHED_FEATURES)
    }
    word_forms = [pack_letters(word.lower()) for word in table["word"]]
    nonword_forms = [pack_letters(nonword.lower()) for nonword in table["nonword"]]
    for ending in _common_endings(word_forms, nonword_forms):
        values_by_feature[f"{ENDING_FEATURE_PREFIX} -{unpack_letters(ending)}"] = (
            np.char.endswith(word_forms, ending).astype(float),
            np.char.endswith(nonword_forms, ending).astype(float),
        )
    labels = cell_labels(table).to_numpy()
    rows = []
    for label in dict.fromkeys(labels):
        is_in_cell = labels == label
        for name, (of_all_words, of_all_nonwords) in values_by_feature.items():
            # Where the words are all alike, as in an ending that none has, the nonwords' SD serves.
            sd = sample_sd(of_all_words) or sample_sd(of_all_nonwords) or np.nan
            words = of_all_words[is_in_cell]
            nonwords = of_all_nonwords[is_in_cell]
            difference = abs(nonwords.mean() - words.mean())
            gap = difference / sd if difference else 0.0
            statistics = words.mean(), sample_sd(words), nonwords.mean(), sample_sd(nonwords)
            rows.append([label, name, is_in_cell.sum(), *statistics, gap])
    return pd.DataFrame(rows, columns=_COLUMNS).round(4)


def is_gap_too_large(balance: pd.DataFrame) -> pd.Series:
    """Return whether each row of a balance table has a gap over the limit that could be smaller.

    Counts cannot differ by less than one, which in a small cell is over the limit already. So a
    count whose totals differ by one is not too large.
    """
    is_count = ~balance["feature"].isin(["old20", "bigram_frequency"])
    total_difference = (balance["nonword_mean"] - balance["word_mean"]).abs() * balance["n"]
    is_unavoidable = is_count & (total_difference.round() <= 1)
    return (balance["gap"] > MAX_GAP_SD) & ~is_unavoidable


def min_common_ending_count(n_items: int) -> float:
    """Return how many of so many items must have an ending for that ending to be common."""
    return max(MIN_COMMON_ENDING_COUNT, MIN_COMMON_ENDING_SHARE * n_items)


def _common_endings(word_forms: list[str], nonword_forms: list[str]) -> list[str]:
    """Return the endings that are common among the words or the nonwords, the commonest first."""
    counts: Counter[str] = Counter()
    for forms in (word_forms, nonword_forms):
        counts |= Counter(form[-n:] for form in forms for n in ENDING_LENGTHS if len(form) > n)
    min_count = min_common_ending_count(len(word_forms))
    return [ending for ending, count in counts.most_common() if count >= min_count]
