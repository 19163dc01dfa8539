"""How well nonwords match their words, in each list and condition."""

from collections import Counter

import numpy as np
import pandas as pd

from optseg.engine.gaps import spread
from optseg.stimuli.nonwords.letters import packed, unpacked

LIMIT = 0.1  # SDs of the words
ENDINGS = (1, 2, 3)  # their lengths
COMMON_ENDING, LEAST_ENDINGS = 0.05, 4  # the share and the count, among words or among nonwords
MATCHED = ("neighbours", "old20", "bigram_frequency")
CELL = ("list", "condition")


def cell_labels(table: pd.DataFrame) -> pd.Series:
    """As "list 1, low", or "all" where there is only one cell."""
    parts = [
        ("list " if name == "list" else "") + table[name].astype(str).where(table[name].notna(), "")
        for name in CELL
        if name in table and table[name].nunique(dropna=False) > 1
    ]
    return parts[0].str.cat(parts[1:], sep=", ") if parts else pd.Series("all", table.index)


def balance_of(table: pd.DataFrame) -> pd.DataFrame:
    """A row for each cell and feature. An ending's mean is the share of items that have it."""
    pairs = {
        name: (table[f"word_{name}"].to_numpy(float), table[name].to_numpy(float))
        for name in ("letters", "syllables", *MATCHED)
    }
    both = [[packed(item.lower()) for item in table[name]] for name in ("word", "nonword")]
    for ending in _common_endings(both):
        words, nonwords = (np.char.endswith(forms, ending).astype(float) for forms in both)
        pairs[f"ends in -{unpacked(ending)}"] = words, nonwords
    labels, rows = cell_labels(table).to_numpy(), []
    for label in dict.fromkeys(labels):
        own = labels == label
        for name, (words, nonwords) in pairs.items():
            # Where the words are all alike, as in an ending that none has, the nonwords' SD serves.
            unit = spread(words) or spread(nonwords) or np.nan
            gap = abs(nonwords[own].mean() - words[own].mean())
            stats = [f(values[own]) for values in (words, nonwords) for f in (np.mean, spread)]
            rows.append([label, name, own.sum(), *stats, gap and gap / unit])
    columns = ["cell", "feature", "n", "word_mean", "word_sd", "nonword_mean", "nonword_sd", "gap"]
    return pd.DataFrame(rows, columns=columns).round(4)


def is_too_large(balance: pd.DataFrame) -> pd.Series:
    """Counts cannot differ by less than one, which in a small cell is over the limit already."""
    is_count = ~balance["feature"].isin(["old20", "bigram_frequency"])
    apart = (balance["nonword_mean"] - balance["word_mean"]).abs() * balance["n"]
    return (balance["gap"] > LIMIT) & ~(is_count & (apart.round() <= 1))


def _common_endings(both: list[list[str]]) -> list[str]:
    counts: Counter[str] = Counter()
    for forms in both:
        counts |= Counter(form[-n:] for form in forms for n in ENDINGS if len(form) > n)
    least = max(LEAST_ENDINGS, COMMON_ENDING * len(both[0]))
    return [ending for ending, n in counts.most_common() if n >= least]
