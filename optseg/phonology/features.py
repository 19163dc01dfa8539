"""A sound's feature vector: soundvectors' binary features, and some graded ones.

The binary features alone make ɛ and e̞ or ɹ and ʋ nearly one sound, and put no place between two.
"""

from collections.abc import Iterable
from functools import cache

import numpy as np
from soundvectors import FeatureBundle, SoundVectors

from optseg.phonology.ipa import GAP, describe_sound


def _scale(*steps: str) -> dict[str, float]:
    """Return a value for each term, with the steps evenly spaced from -1 to 1.

    A step is one or more terms between spaces, which share its value.
    """
    values = np.linspace(-1, 1, len(steps))
    return {term: value for step, value in zip(steps, values, strict=True) for term in step.split()}


_GRADED_FEATURES = {
    "place": _scale(
        "bilabial labial labio-velar labio-palatal", "labio-dental linguolabial", "dental",
        "alveolar", "post-alveolar", "retroflex alveolo-palatal", "palatal",
        "velar palatal-velar", "uvular", "pharyngeal epiglottal", "glottal",
    ),
    "height": _scale("open", "near-open", "open-mid", "mid", "close-mid", "near-close", "close"),
    "backness": _scale("front", "near-front", "central", "near-back", "back"),
    "sonority": _scale(
        "stop click implosive", "affricate", "fricative", "nasal", "tap trill", "approximant",
        "vowel diphthong",
    ),
}  # fmt: skip
# Each of these features is 1 if the sound's description has that term, and otherwise 0.
_FLAG_FEATURES = (
    "sibilant palatalized labialized velarized mid-long ultra-short glottalized aspirated tap "
    "trill advanced retracted tone"
).split()
_BINARY_FEATURES = [field.name for field in FeatureBundle.fields()]
FEATURE_NAMES = [
    *_BINARY_FEATURES,
    *_GRADED_FEATURES,
    *_FLAG_FEATURES,
    "rhotic",
    "vowel",
    "glide_height",
    "glide_backness",
    "gap",
]
# Glides have the height and backness of their vowels: j those of i, and w those of u.
_GLIDE_HEIGHT_AND_BACKNESS = {
    "palatal": (1, -1),
    "labio-palatal": (1, -1),
    "labio-velar": (1, 1),
    "velar": (1, 1),
}


def _graded_values(terms: list[str]) -> dict[str, float]:
    """Return a sound's place, height, backness and sonority, from the terms that describe it.

    A feature that no term speaks of is 0.
    """
    values = {
        name: next((scale[term] for term in reversed(terms) if term in scale), 0.0)
        for name, scale in _GRADED_FEATURES.items()
    }
    if "approximant" in terms and "lateral" not in terms:
        place = next((term for term in terms if term in _GLIDE_HEIGHT_AND_BACKNESS), "")
        values["height"], values["backness"] = _GLIDE_HEIGHT_AND_BACKNESS.get(place, (0, 0))
    if "raised" in terms and "lowered" not in terms:
        values["height"] += 1 / 6
    if "lowered" in terms and "raised" not in terms:
        values["height"] -= 1 / 6
    if "centralized" in terms or "mid-centralized" in terms:
        values["backness"] /= 2
    return values


def _is_rhotic(terms: set[str]) -> bool:
    """Return whether the terms describe a kind of r, or an r-coloured vowel."""
    if terms & {"lateral", "bilabial", "labio-dental"}:
        return False
    if "approximant" in terms and terms & {"alveolar", "retroflex"}:
        return True
    if terms & {"tap", "trill", "rhotacized"}:
        return True
    return terms >= {"voiced", "uvular", "fricative"}


@cache
def feature_vector(symbol: str) -> np.ndarray:
    """Return a sound's value, from -1 to 1, for each of `FEATURE_NAMES`.

    A diphthong has the height and backness of its first vowel, and `glide_height` and
    `glide_backness` say where it moves. The gap has 1 for `gap`, and 0 for all else.
    """
    values = dict.fromkeys(FEATURE_NAMES, 0.0)
    if symbol == GAP:
        values["gap"] = 1.0
    else:
        values |= _feature_values(describe_sound(symbol))
    return np.array(list(values.values()), np.float32)


def _feature_values(sound_description: str) -> dict[str, float]:
    """Return features by name, for a description such as "voiced velar stop consonant"."""
    terms = sound_description.split()
    sound_class = terms[-1]
    start, _, end = sound_description.partition(" to ")  # the two parts of a diphthong or cluster
    values = dict(zip(_BINARY_FEATURES, SoundVectors().get_vec(sound_description), strict=True))
    values |= _graded_values([*start.split(), sound_class])
    values |= {flag: float(flag in terms) for flag in _FLAG_FEATURES}
    values["rhotic"] = float(_is_rhotic(set(terms)))
    values["vowel"] = float(sound_class in ("vowel", "diphthong"))
    if sound_class == "diphthong":
        end_values = _graded_values(end.split())
        for name in ("height", "backness"):
            values[f"glide_{name}"] = (end_values[name] - values[name]) / 2
    return values


def feature_vectors(symbols: Iterable[str]) -> np.ndarray:
    """Return the feature vectors of sounds, as an array of sounds x `FEATURE_NAMES`."""
    rows = [feature_vector(symbol) for symbol in symbols]
    return np.array(rows, np.float32).reshape(-1, len(FEATURE_NAMES))


def feature_value(symbol: str, name: str) -> float:
    """Return a sound's value, from -1 to 1, for one feature, such as "vowel" or "place"."""
    return float(feature_vector(symbol)[FEATURE_NAMES.index(name)])
