"""Features in words: their names in a paper, their meanings, their units and their sources."""

from pathlib import Path

import pandas as pd

from optseg.features.catalogue import Feature
from optseg.features.items import Items
from optseg.features.sources import SOURCES
from optseg.files.codebook import OWN_UNIT, Column, origin, own_column
from optseg.files.report.journal import Measure
from optseg.languages.norms import ZIPF
from optseg.languages.own import Own

JUDGED = "optseg's own rules and model-labelled word lists"
# No published norms give these, although the words that they cover may come from some.
_SCREENS = {"inflected", "homograph", "name_like", "sensitive"}

# What each built-in feature is. A name before a colon is the one that a paper would use.
_FEATURES = {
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


def _words(name: str) -> tuple[str, str]:
    """A built-in feature's label and meaning."""
    label, _, meaning = _FEATURES.get(name, "").rpartition(": ")
    return label or name.replace("_", " ").capitalize(), meaning


def credit(source: str) -> str:
    """As a codebook names it."""
    return f"{SOURCES[source].title} ({SOURCES[source].cited})"


def _works(feature: Feature) -> tuple[str, ...]:
    is_judged = feature.name in _SCREENS and "simplemma" not in feature.sources
    return () if is_judged else feature.sources


def label_of(name: str) -> str:
    """A built-in feature's name in a paper."""
    return _words(name)[0]


def citation(feature: Feature) -> str:
    """Empty for a feature that optseg counts from the item alone."""
    if works := _works(feature):
        return "; ".join(SOURCES[source].cited for source in works)
    return JUDGED if feature.name in _SCREENS else Path(feature.model or "").name


def unit_in_words(feature: Feature) -> str:
    """For a paper. Zipf values from different corpora differ, so it names the corpus."""
    if not feature.sources:
        return "" if feature.unit == "count" else feature.unit
    title = SOURCES[feature.sources[0]].title
    if feature.unit == ZIPF:
        return f"{title}'s Zipf value, the log10 of its count per billion words"
    if feature.unit == "count":
        return "count" + f" in {title}" * (title == "CMUdict")
    return feature.unit + f" in {title}" * ("Zipf" in feature.unit and title != "your lexicon")


def feature_column(feature: Feature, of: str = "") -> Column:
    """For a codebook. `of` names what was measured, if that is not the row's own item."""
    meaning = _words(feature.name)[1]
    column = Column(meaning + f" ({of})" * bool(of and meaning), feature.unit)
    works = "; ".join(map(credit, _works(feature)))
    return column._replace(source=works or citation(feature) or column.source)


def measured_in(name: str, feature: Feature) -> str:
    """The column in a name such as prime.frequency."""
    return name.removesuffix(feature.name).removesuffix(".")


def describe_feature(items: Items, name: str) -> Column | None:
    """For a codebook: a column of the items' own, one of their norms, or a built-in feature."""
    if feature := items.built_in(name):
        column = measured_in(name, feature)
        language = items.measuring.language_of(column or items.id)
        is_named = feature.needs_language and language.code != "und"
        of = [f'of "{column}"'] * bool(column) + [f"in {language.name}"] * is_named
        found = feature_column(feature, ", ".join(of))
        if isinstance(language, Own):
            source = found.source.replace(SOURCES["lexicon"].title, origin(language.table))
            return found._replace(source=source)
        return found
    for table in items.tables:
        for own in table.columns:
            if name == own or name.endswith(f".{own}"):
                return own_column(table, own)
    return Column(_words("stem")[1]) if name.rpartition(".")[2] == "stem" else None


def measure(items: Items, name: str, values: pd.Series, column: Column | None = None) -> Measure:
    """A feature for a journal table. Give `column` where `Result.describe` knows more."""
    if feature := items.built_in(name):
        label = _label(name, feature)
        unit, cited, sources = unit_in_words(feature), citation(feature), _works(feature)
    else:
        # A column that an earlier step wrote still has that step's unit and sources.
        column = column or describe_feature(items, name) or Column("", OWN_UNIT, "")
        sources = tuple(key for key, own in SOURCES.items() if f"({own.cited})" in column.source)
        label, unit, cited = name, "", ""
        if column.unit not in (OWN_UNIT, "text"):
            earlier = Feature(name.rpartition(".")[2], column.unit, sources, None)
            label, unit, cited = _label(name, earlier), unit_in_words(earlier), citation(earlier)
        elif (table := items.table_with(name)) and table is not items.table:
            cited = f"from {table.name}"
    return Measure(label, values, unit, cited, tuple(SOURCES[key].reference for key in sources))


def _label(name: str, feature: Feature) -> str:
    column = measured_in(name, feature)
    return _words(feature.name)[0] + f" of {column}" * bool(column)
