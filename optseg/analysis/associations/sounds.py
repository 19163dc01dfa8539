"""An item's sounds, as the features that papers on sound symbolism speak of."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from optseg.phonology.features import feature
from optseg.phonology.ipa import Word, description, with_diphthongs

# A consonant is of a class if its description has one of these words.
_CLASSES = {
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
_CONSONANT = ["voiced", "voiced obstruent", "voiceless obstruent", "sonorant", "rhotic", *_CLASSES]
_VOWEL = ["height", "backness", "rounding", "length"]
# Each feature's scale. The edges have twice as many features as the whole item, so each gets half
# the variance: they would otherwise drown an effect of the whole.
FEATURES = {
    **dict.fromkeys(["number of sounds", "number of syllables"], 1.0),
    **{f"consonants: {name}": 1.0 for name in _CONSONANT},
    **{f"vowels: {name}": 1.0 for name in _VOWEL},
    **{
        name: 0.5**0.5
        for edge in ("first", "last")
        for name in (
            f"{edge} sound: vowel",
            *(f"{edge} sound: {name}" for name in _CONSONANT),
            *(f"{edge} vowel: {name}" for name in _VOWEL),
        )
    },
}


@cache
def _is_vowel(sound: str) -> bool:
    return feature(sound, "vowel") > 0


@cache
def _as_consonant(sound: str) -> list[float]:
    if _is_vowel(sound):
        return [0.0] * len(_CONSONANT)
    words = set(description(sound).split())
    voiced, sonorant, rhotic = (feature(sound, name) > 0 for name in ("voi", "son", "rhotic"))
    broad = [voiced, voiced and not sonorant, not voiced and not sonorant, sonorant, rhotic]
    return [*broad, *(not words.isdisjoint(own.split()) for own in _CLASSES.values())]


@cache
def _as_vowel(sound: str) -> list[float]:
    graded = [feature(sound, "height"), feature(sound, "backness")]
    is_long = feature(sound, "long") > 0 or description(sound).endswith("diphthong")
    return [*graded, feature(sound, "round") > 0, is_long]


def _mean(rows: list[list[float]], width: int) -> list[float]:
    return [sum(column) / len(rows) for column in zip(*rows, strict=True)] or [0.0] * width


def _features(word: Word) -> list[float]:
    vowels = [_as_vowel(sound) for sound in word if _is_vowel(sound)]
    consonants = [_as_consonant(sound) for sound in word if not _is_vowel(sound)]
    found = [len(word), len(vowels), *_mean(consonants, len(_CONSONANT))]
    found += _mean(vowels, len(_VOWEL))
    for sound, vowel in ((word[0], vowels[:1]), (word[-1], vowels[-1:])):
        found += [_is_vowel(sound), *_as_consonant(sound), *_mean(vowel, len(_VOWEL))]
    return found


def sound_features(words: Sequence[Word]) -> np.ndarray:
    """Items x `FEATURES`, with NaN for an item that has no sounds. Tones are not read."""
    spoken = (tuple(s for s in word if not description(s).endswith("tone")) for word in words)
    absent = [np.nan] * len(FEATURES)
    return np.array([_features(with_diphthongs(w)) if w else absent for w in spoken], float)
