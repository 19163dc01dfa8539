"""An item's sounds, as the features that papers on sound symbolism speak of."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from optseg.phonology.features import feature_value
from optseg.phonology.ipa import Word, describe_sound, with_diphthongs

# A consonant is of a class if its description has one of these words.
_CONSONANT_CLASSES = {
    "labial": "bilabial labio-dental labio-velar labio-palatal linguolabial",
    "dental or alveolar": "dental alveolar",
    "post-alveolar or palatal": "post-alveolar retroflex alveolo-palatal palatal",
    "velar or uvular": "velar uvular",
    "glottal or pharyngeal": "glottal pharyngeal epiglottal",
    "stop": "stop implosive click",
    "fricative or affricate": "fricative affricate",
    "sibilant": "sibilant",
    "nasal": "nasal",
    "lateral": "lateral",
}
_CONSONANT_FEATURES = [
    "voiced",
    "voiced obstruent",
    "voiceless obstruent",
    "sonorant",
    "rhotic",
    *_CONSONANT_CLASSES,
]
_VOWEL_FEATURES = ["height", "backness", "rounding", "length"]
_WHOLE_ITEM_FEATURES = [
    "number of sounds",
    "number of syllables",
    *(f"consonants: {name}" for name in _CONSONANT_FEATURES),
    *(f"vowels: {name}" for name in _VOWEL_FEATURES),
]
_EDGE_FEATURES = [
    label
    for edge in ("first", "last")
    for label in (
        f"{edge} sound: vowel",
        *(f"{edge} sound: {name}" for name in _CONSONANT_FEATURES),
        *(f"{edge} vowel: {name}" for name in _VOWEL_FEATURES),
    )
]
# The edges have twice as many features as the whole item, so each gets half the variance: they
# would otherwise drown an effect of the whole.
FEATURE_SCALES = dict.fromkeys(_WHOLE_ITEM_FEATURES, 1.0) | dict.fromkeys(_EDGE_FEATURES, 0.5**0.5)


@cache
def _is_vowel(sound: str) -> bool:
    return feature_value(sound, "vowel") > 0


@cache
def _consonant_values(sound: str) -> list[float]:
    """Return 1 or 0 for each of `_CONSONANT_FEATURES`. A vowel has 0 for all."""
    if _is_vowel(sound):
        return [0.0] * len(_CONSONANT_FEATURES)
    is_voiced = feature_value(sound, "voi") > 0
    is_sonorant = feature_value(sound, "son") > 0
    descriptors = set(describe_sound(sound).split())
    return [
        is_voiced,
        is_voiced and not is_sonorant,
        not is_voiced and not is_sonorant,
        is_sonorant,
        feature_value(sound, "rhotic") > 0,
        *(not descriptors.isdisjoint(words.split()) for words in _CONSONANT_CLASSES.values()),
    ]


@cache
def _vowel_values(sound: str) -> list[float]:
    """Return a vowel's graded height and backness, and whether it is rounded and is long."""
    is_rounded = feature_value(sound, "round") > 0
    is_long = feature_value(sound, "long") > 0 or describe_sound(sound).endswith("diphthong")
    return [feature_value(sound, "height"), feature_value(sound, "backness"), is_rounded, is_long]


def _column_means(rows: list[list[float]], n_columns: int) -> list[float]:
    """Return the mean of each column, or zeros if there are no rows."""
    if not rows:
        return [0.0] * n_columns
    return [sum(column) / len(rows) for column in zip(*rows, strict=True)]


def _word_values(word: Word) -> list[float]:
    """Return one word's value for each feature, in the order of `FEATURE_SCALES`."""
    vowels = [_vowel_values(sound) for sound in word if _is_vowel(sound)]
    consonants = [_consonant_values(sound) for sound in word if not _is_vowel(sound)]
    values: list[float] = [len(word), len(vowels)]
    values += _column_means(consonants, len(_CONSONANT_FEATURES))
    values += _column_means(vowels, len(_VOWEL_FEATURES))
    for edge_sound, edge_vowels in ((word[0], vowels[:1]), (word[-1], vowels[-1:])):
        values += [_is_vowel(edge_sound), *_consonant_values(edge_sound)]
        values += _column_means(edge_vowels, len(_VOWEL_FEATURES))
    return values


def sound_features(words: Sequence[Word]) -> np.ndarray:
    """Return phonetic features as words x `FEATURE_SCALES`, with NaN for a word without sounds.

    Tones are not read.
    """
    rows = []
    for word in words:
        segments = tuple(sound for sound in word if not describe_sound(sound).endswith("tone"))
        if segments:
            rows.append(_word_values(with_diphthongs(segments)))
        else:
            rows.append([np.nan] * len(FEATURE_SCALES))
    return np.array(rows, float)
