"""What a paper needs of nonwords besides the methods: a codebook, sources and a table of means."""

from dataclasses import replace

import numpy as np
import pandas as pd

from optseg.features.catalogue import Feature, feature_catalogue
from optseg.features.descriptions import feature_citation, feature_codebook_entry, feature_label
from optseg.features.sources import SOURCES
from optseg.files.codebook import INPUT_SOURCE, ColumnDescription, Meanings
from optseg.files.report.apa_table import ApaTable, Measure, means_table
from optseg.stimuli.lists.reporting.column_meanings import DESIGN_COLUMNS
from optseg.stimuli.nonwords.item import MATCHED_FEATURES
from optseg.stimuli.nonwords.screens.familiar_words import built_in_language
from optseg.stimuli.nonwords.screens.pronouncer import Pronouncer

_FEATURE_UNIT = "the feature's own, or a share for an ending"
_SHARED_COLUMNS: Meanings = {
    "sounds_like": "The real word that the pseudohomophone sounds like",
    "transition_frequency": (
        "How often its consonant clusters and vowels follow each other",
        "mean log10 count",
    ),
}
COLUMNS: dict[str, Meanings] = {
    "nonwords.csv": {
        "nonword": "The nonword",
        "word": "The word that it is matched to",
        "list": ("Its word's list", "as in your words", INPUT_SOURCE),
        "condition": ("Its word's condition", "text", INPUT_SOURCE),
        "*_level": ("Its word's level of {}", "text", INPUT_SOURCE),
        **_SHARED_COLUMNS,
        "word_transition_frequency": ("transition_frequency of its word", "mean log10 count"),
    },
    "items.csv": {
        "lexicality": "Whether the item is a word or a nonword",
        "template": "For a nonword, the word that it is matched to",
        "treatment": DESIGN_COLUMNS["treatment"],
        **_SHARED_COLUMNS,
    },
    "shortfall.csv": {
        "word": "A word that got too few nonwords",
        "made": ("How many it got", "count"),
        "reason": "Why there were no more",
    },
    "balance.csv": {
        "cell": "The list and condition",
        "feature": "What the row compares",
        "n": ("The nonwords in the cell", "count"),
        "*_mean": ("The mean of the cell's {}s", _FEATURE_UNIT),
        "*_sd": ("The sample SD of the cell's {}s", _FEATURE_UNIT),
        "gap": ("The difference between the two means", "SDs of all the words"),
    },
}


def measured_features(pronouncer: Pronouncer) -> dict[str, Feature]:
    """Return the built-in features of nonwords.csv by name, with the sources that were used."""
    catalogue = feature_catalogue(pronouncer.language)
    syllables = replace(catalogue["estimated_syllables"], name="syllables")
    if pronouncer.counts_syllables:
        sources = ["espeak"]  # No dictionary has a nonword.
        dictionary = pronouncer.language.dictionary
        if dictionary and dictionary.as_ipa:
            sources.append(dictionary.source)
        syllables = replace(syllables, unit="count", sources=tuple(sources))
    matched = {name: catalogue[name] for name in MATCHED_FEATURES}
    return {"letters": catalogue["letters"], "syllables": syllables, **matched}


def describe_feature_column(pronouncer: Pronouncer, column: str) -> ColumnDescription | None:
    """Return the codebook's entry for a column such as old20 or word_old20, or None for others."""
    feature = measured_features(pronouncer).get(column.removeprefix("word_"))
    if feature is None:
        return None
    return feature_codebook_entry(feature, "of its word" if column.startswith("word_") else "")


def sources_used(pronouncer: Pronouncer) -> set[str]:
    """Return the keys in SOURCES of the data with which nonwords are measured and screened."""
    features = measured_features(pronouncer).values()
    sources = {source for feature in features for source in feature.sources}
    if pronouncer.voice_language:
        sources.add("espeak")
    if built_in_language(pronouncer.language):
        sources.add("wordfreq")
    return sources


def feature_means_table(table: pd.DataFrame, pronouncer: Pronouncer) -> ApaTable:
    """Return the means and SDs of the words and nonwords in nonwords.csv, by any condition."""
    title = "Properties of the Words and Nonwords"
    groups = pd.Series(np.repeat(["Words", "Nonwords"], len(table)).astype(object))
    if "condition" in table and table["condition"].nunique() > 1:
        title += " by Condition"
        conditions = table["condition"].astype(str).str.replace("_", " ")
        groups = groups + ", " + np.tile(conditions.to_numpy(object), 2)
    # A word with several nonwords counts once.
    is_repeat = table.duplicated([name for name in ("word", "list", "condition") if name in table])
    is_counted = np.concatenate([~is_repeat, np.ones(len(table), bool)])
    measures = []
    for name, feature in measured_features(pronouncer).items():
        values = pd.concat([table[f"word_{name}"], table[name]], ignore_index=True)[is_counted]
        is_plain_count = feature.unit == "count" and not feature.sources
        unit = "" if is_plain_count else feature.unit
        references = tuple(SOURCES[source].reference for source in feature.sources)
        measures.append(
            Measure(feature_label(name), values, unit, feature_citation(feature), references)
        )
    return means_table(title, groups[is_counted], measures)
