"""Features in words: their names in a paper, their meanings, their units and their sources."""

from pathlib import Path

import pandas as pd

from optseg.features.catalogue import Feature
from optseg.features.items import Items
from optseg.features.sources import SOURCES
from optseg.files.codebook import (
    USER_COLUMN_UNIT,
    ColumnDescription,
    input_column_description,
    input_source_name,
)
from optseg.files.report.apa_table import Measure
from optseg.languages.norms import ZIPF_UNIT
from optseg.languages.user_lexicon import UserLexiconLanguage

MODEL_LABELLED_CREDIT = "optseg's own rules and model-labelled word lists"
# No published norms give these, although the words that they cover may come from some.
_SCREENING_FEATURES = {"inflected", "homograph", "name_like", "sensitive"}

# What each built-in feature is. A name before a colon is the one that a paper would use.
_DESCRIPTIONS = {
    "frequency": "How often the word is used",
    "wordfreq": "Frequency in wordfreq: How often the word is used, in many kinds of text",
    "lg10wf": "Log frequency: How often the word occurs in subtitles",
    "contextual_diversity": "In how many films the word occurs",
    "pos": "Part of speech: The word's commonest part of speech",
    "letters": "Length in letters",
    "phonemes": "Length in phonemes",
    "syllables": "Length in syllables",
    "estimated_syllables": "Length in syllables, judged from the spelling",
    "neighbours": "Orthographic neighbours: Its spelling neighbours (Coltheart's N)",
    "old20": "OLD20: Orthographic Levenshtein distance to the 20 closest words",
    "pld20": "PLD20: Phonological Levenshtein distance to the 20 closest words",
    "bigram_frequency": "How common its pairs of adjacent letters are",
    "valence": "Rated pleasantness",
    "arousal": "Rated arousal",
    "dominance": "Rated feeling of being in control",
    "concreteness": "Rated concreteness",
    "aoa": "Age of acquisition: Rated age at which the word is learned",
    "imageability": "Rated ease of forming a mental image",
    "familiarity": "Rated familiarity",
    "semantic_size": "Rated size of what the word stands for",
    "gender_association": "Rated association with women or men",
    "glasgow_concreteness": "Concreteness (Glasgow): Rated concreteness",
    "glasgow_aoa": "Age of acquisition (Glasgow): Rated age at which the word is learned",
    "glasgow_valence": "Valence (Glasgow): Rated pleasantness",
    "glasgow_arousal": "Arousal (Glasgow): Rated arousal",
    "glasgow_dominance": "Dominance (Glasgow): Rated feeling of being in control",
    "prevalence": "How many people know the word",
    "inflected": "Whether the word is an inflected form",
    "homograph": "Whether the spelling has more than one pronunciation",
    "name_like": "Name-like: Whether the word is likely to be taken for a name",
    "sensitive": "Whether the word may offend",
    "ipa": "Pronunciation: How the word is pronounced",
    "senses": "Number of senses in WordNet",
    "stem": "The word without its endings",
    "words": "Length in words",
    "mean_frequency": "Mean frequency of the sentence's words",
    "lowest_frequency": "Frequency of the sentence's rarest word",
    "mean_valence": "Mean rated pleasantness of the sentence's words",
    "mean_arousal": "Mean rated arousal of the sentence's words",
    "affect_coverage": "How many of the sentence's words have affective ratings",
    "pun_probability": "The probability that the sentence holds a pun",
    "surprisal": "How unexpected the sentence's words are to a language model",
    "luminance": "How bright the picture is",
    "contrast": "How much the picture's luminance varies",
    "colour_l": "Lightness (L*): The picture's lightness in CIELAB",
    "colour_a": "Green to red (a*): The picture's place from green to red in CIELAB",
    "colour_b": "Blue to yellow (b*): The picture's place from blue to yellow in CIELAB",
    "colourfulness": "How vivid and varied the picture's colours are",
    "edges": "Edge density: How much of the picture lies on an edge",
    "spatial_frequency": "How fine the picture's detail is",
    "entropy": "How varied the picture's grey levels are",
    "area": "The picture's size",
    "sound_distance": "How differently the two words of the pair sound",
    "spelling_overlap": "How alike the two words of the pair are spelled",
}


def feature_label(name: str) -> str:
    """Return what a paper calls a built-in feature, such as "Age of acquisition" for "aoa"."""
    label, _, _ = _DESCRIPTIONS.get(name, "").rpartition(": ")
    return label or name.replace("_", " ").capitalize()


def _meaning_of(name: str) -> str:
    """Return a phrase that says what a built-in feature is, or "" for any other name."""
    return _DESCRIPTIONS.get(name, "").rpartition(": ")[2]


def source_credit(source: str) -> str:
    """Return a key of `SOURCES` as a codebook names it, such as "WordNet (Miller, 1995)"."""
    return f"{SOURCES[source].title} ({SOURCES[source].citation})"


def _sources_to_cite(feature: Feature) -> tuple[str, ...]:
    """Return the feature's keys in `SOURCES`, or none if optseg's own rules give its values."""
    if feature.name in _SCREENING_FEATURES and "simplemma" not in feature.sources:
        return ()
    return feature.sources


def feature_citation(feature: Feature) -> str:
    """Return what a paper cites for a feature: authors and years, optseg's rules, or a model.

    It is empty for a feature that optseg counts from the item alone.
    """
    if sources := _sources_to_cite(feature):
        return "; ".join(SOURCES[source].citation for source in sources)
    if feature.name in _SCREENING_FEATURES:
        return MODEL_LABELLED_CREDIT
    return Path(feature.model or "").name


def unit_in_words(feature: Feature) -> str:
    """Return a feature's unit for a paper, or "" for a plain count that has no source.

    Zipf values from different corpora differ, so their unit names the corpus.
    """
    if not feature.sources:
        return "" if feature.unit == "count" else feature.unit
    title = SOURCES[feature.sources[0]].title
    if feature.unit == ZIPF_UNIT:
        return f"{title}'s Zipf value, the log10 of its count per billion words"
    is_count_in_cmudict = feature.unit == "count" and title == "CMUdict"
    is_zipf_in_a_corpus = "Zipf" in feature.unit and title != "your lexicon"
    if is_count_in_cmudict or is_zipf_in_a_corpus:
        return f"{feature.unit} in {title}"
    return feature.unit


def feature_codebook_entry(feature: Feature, qualifier: str = "") -> ColumnDescription:
    """Return a built-in feature's entry in a codebook: its meaning, unit and source.

    `qualifier` follows the meaning in brackets. It says what was measured, as in 'of "prime"'.
    """
    meaning = _meaning_of(feature.name)
    if meaning and qualifier:
        meaning += f" ({qualifier})"
    source = "; ".join(map(source_credit, _sources_to_cite(feature))) or feature_citation(feature)
    column = ColumnDescription(meaning, feature.unit)
    return column._replace(source=source) if source else column


def column_of_dotted_name(name: str, feature: Feature) -> str:
    """Return the column in a name: "prime" for "prime.frequency", and "" for "frequency"."""
    return name.removesuffix(feature.name).removesuffix(".")


def describe_feature(items: Items, name: str) -> ColumnDescription | None:
    """Return the codebook entry of a built-in feature, or of a column of the items or their norms.

    It is None for any other name.
    """
    if feature := items.built_in_feature(name):
        return _describe_built_in_feature(items, feature, column_of_dotted_name(name, feature))
    for table in items.tables:
        for column in table.columns:
            if name == column or name.endswith(f".{column}"):
                return input_column_description(table, column)
    if name.rpartition(".")[2] == "stem":
        return ColumnDescription(_meaning_of("stem"))
    return None


def _describe_built_in_feature(
    items: Items, feature: Feature, measured_column: str
) -> ColumnDescription:
    """Return a feature's codebook entry, with its column and language. "" stands for the ids."""
    language = items.measurement_options.language_of(measured_column or items.id)
    qualifiers = []
    if measured_column:
        qualifiers.append(f'of "{measured_column}"')
    if feature.needs_language and language.code != "und":
        qualifiers.append(f"in {language.name}")
    entry = feature_codebook_entry(feature, ", ".join(qualifiers))
    if isinstance(language, UserLexiconLanguage):
        source = entry.source.replace(SOURCES["lexicon"].title, input_source_name(language.table))
        return entry._replace(source=source)
    return entry


def journal_measure(
    items: Items, name: str, values: pd.Series, column: ColumnDescription | None = None
) -> Measure:
    """Return a feature's values with the label, unit, citation and references for a journal table.

    Give the codebook entry as `column` where `Result.describe` knows more than the items do.
    """
    if feature := items.built_in_feature(name):
        return _measure_of_feature(name, feature, values, _sources_to_cite(feature))
    column = column or describe_feature(items, name) or ColumnDescription("", USER_COLUMN_UNIT, "")
    # A column that an earlier step wrote still has that step's unit and sources.
    sources = tuple(
        key for key, source in SOURCES.items() if f"({source.citation})" in column.source
    )
    if column.unit not in (USER_COLUMN_UNIT, "text"):
        earlier_feature = Feature(name.rpartition(".")[2], column.unit, sources, None)
        return _measure_of_feature(name, earlier_feature, values, sources)
    table = items.table_with(name)
    cited = f"from {table.name}" if table and table is not items.table else ""
    return Measure(name, values, "", cited, _references(sources))


def _measure_of_feature(
    name: str, feature: Feature, values: pd.Series, sources: tuple[str, ...]
) -> Measure:
    """Return a journal table's measure for a feature. "prime.aoa" gets the label "... of prime"."""
    label = feature_label(feature.name)
    if measured_column := column_of_dotted_name(name, feature):
        label += f" of {measured_column}"
    return Measure(
        label, values, unit_in_words(feature), feature_citation(feature), _references(sources)
    )


def _references(sources: tuple[str, ...]) -> tuple[str, ...]:
    """Return the full reference of each key of `SOURCES`."""
    return tuple(SOURCES[source].reference for source in sources)
