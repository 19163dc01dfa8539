"""What a paper needs of primes besides the methods: a codebook, sources and tables of means."""

import pandas as pd

from optseg.features.descriptions import describe_feature, journal_measure
from optseg.files.codebook import ColumnDescription, Meanings
from optseg.files.report.apa_table import ApaTable, Measure, means_table
from optseg.stimuli.primes.output.table import PRIME_FEATURES, kinds_in, spread_over_rows
from optseg.stimuli.primes.pool import PrimePool
from optseg.stimuli.primes.semantic_links import SemanticLinks
from optseg.stimuli.primes.targets import Targets

DESIGN_COLUMNS: Meanings = {
    "target": "The word or nonword that the participant responds to",
    "prime_type": "The kind of prime",
    "prime": "What is shown before the target",
    "group": ("The group of participants that sees this target with this prime", "number, from 1"),
    "list": ("The matched list that the target is in", "number, from 1"),
}
_CELL_MEANING = "The targets' lexicality and condition"
COLUMNS: dict[str, Meanings] = {
    "primes.csv": {
        **DESIGN_COLUMNS,
        "lexicality": "Whether the target is a word or a nonword",
        "prime_lexicality": "Whether the prime is a word or a nonword",
        "prime_overlap": ("The prime's letters that the target has in the same place", "count"),
        "prime_strength": (
            "How strongly the prime, as a cue, calls up the target",
            "as in the associations, or else the share of the cue's rows",
            "your associations",
        ),
        "prime_cosine": ("The cosine of the prime's and the target's vectors", "-1 to 1"),
    },
    "left_out.csv": {
        "target": "A target that is not in primes.csv",
        "cell": _CELL_MEANING,
        "reason": "Why it is left out",
    },
    "balance.csv": {
        "cell": _CELL_MEANING,
        "feature": "What the row compares",
        "n": ("The targets in the cell", "count"),
        "mean_*": ("The mean of the cell's targets in list {}", "the feature's own"),
        "gap": ("The largest difference between two lists' means", "SDs of all the targets"),
    },
}
_PAIR_FEATURE_LABELS = {
    "overlap": "Letters in the target's place",
    "strength": "Forward association strength",
    "cosine": "Cosine with the target",
}


def describe_prime_feature(pool: PrimePool, column: str) -> ColumnDescription | None:
    """Return the codebook's entry for a built-in feature such as prime_old20, or else None."""
    items = pool.as_items([])
    name = column.removeprefix("prime_")
    if name == column or name not in PRIME_FEATURES or name not in items.catalogue:
        return None
    entry = describe_feature(items, name)
    return None if entry is None else entry._replace(meaning=f"Of the prime: {entry.meaning}")


def means_by_kind(table: pd.DataFrame, targets: Targets) -> pd.DataFrame:
    """Return the means of the primes' features for each kind, apart for words and nonwords."""
    names = _prime_feature_names(table)
    values = table[[f"prime_{name}" for name in names]].set_axis(names, axis=1).astype(float)
    means = values.groupby(_group_labels(table, targets), observed=True).mean()
    return means.rename_axis(index=None, columns="Primes' means")


def sources_used(pool: PrimePool, links: SemanticLinks, table: pd.DataFrame) -> set[str]:
    """Return the keys in SOURCES of the data behind the primes' features, and of GloVe if used."""
    built_in = [name for name in _prime_feature_names(table) if name in PRIME_FEATURES]
    sources = pool.as_items([]).sources(built_in)
    if links.vectors and links.vectors.name == "glove":
        return sources | {"glove"}
    return sources


def feature_means_table(pool: PrimePool, table: pd.DataFrame) -> ApaTable:
    """Return the means and SDs of the primes' features for each kind, as a table for a paper."""
    items = pool.as_items([])
    measures = []
    for name in _prime_feature_names(table):
        values = table[f"prime_{name}"].astype(float)
        if values.isna().all():
            continue
        if name in _PAIR_FEATURE_LABELS:
            measures.append(Measure(_PAIR_FEATURE_LABELS[name], values))
        else:
            measures.append(journal_measure(items, name, values))
    groups = _group_labels(table, pool.targets).cat.rename_categories(str.capitalize)
    remark = ""
    if "prime_frequency" in table and (table["prime_lexicality"] == "nonword").any():
        remark = "Nonword primes have no frequency."
    return means_table("Properties of the Primes by Type", groups, measures, remark, "prime")


def _prime_feature_names(table: pd.DataFrame) -> list[str]:
    """Return the numeric features that primes.csv has for its primes, without "prime_"."""
    return [name for name in (*PRIME_FEATURES, *_PAIR_FEATURE_LABELS) if f"prime_{name}" in table]


def _group_labels(table: pd.DataFrame, targets: Targets) -> pd.Series:
    """Return each row's kind of prime as a category, as "words, related" if some are nonwords."""
    kinds = kinds_in(table)
    lexicality = spread_over_rows(targets.lexicality, table, targets)
    if lexicality.nunique() == 1:
        return table["prime_type"].astype("category").cat.reorder_categories(kinds)
    labels = [f"{plural}, {kind}" for plural in ("words", "nonwords") for kind in kinds]
    return pd.Series(pd.Categorical(lexicality + "s, " + table["prime_type"], labels))
