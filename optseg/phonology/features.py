"""A sound's feature vector: soundvectors' binary features, and some graded ones.

The binary features alone make ɛ and e̞ or ɹ and ʋ nearly one sound, and put no place between two.
"""

from collections.abc import Iterable
from functools import cache

import numpy as np
from soundvectors import FeatureBundle, SoundVectors

from optseg.phonology.ipa import GAP, description


def _scale(*steps: str) -> dict[str, float]:
    """From -1 to 1. Words that share a step have the same value."""
    places = np.linspace(-1, 1, len(steps))
    return {word: at for step, at in zip(steps, places, strict=True) for word in step.split()}


_SCALES = {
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
_FLAGS = (
    "sibilant palatalized labialized velarized mid-long ultra-short glottalized aspirated tap "
    "trill advanced retracted tone"
).split()
BINARY = [field.name for field in FeatureBundle.fields()]
NAMES = [*BINARY, *_SCALES, *_FLAGS, "rhotic", "vowel", "glide_height", "glide_backness", "gap"]
_GLIDES = {"palatal": (1, -1), "labio-palatal": (1, -1), "labio-velar": (1, 1), "velar": (1, 1)}


def _graded(words: list[str]) -> dict[str, float]:
    found = {
        name: next((scale[word] for word in reversed(words) if word in scale), 0.0)
        for name, scale in _SCALES.items()
    }
    if "approximant" in words and "lateral" not in words:  # j and w are as i and u
        found["height"], found["backness"] = next(
            (_GLIDES[w] for w in words if w in _GLIDES), (0, 0)
        )
    found["height"] += (("raised" in words) - ("lowered" in words)) / 6
    found["backness"] *= 1 - ("centralized" in words or "mid-centralized" in words) / 2
    return found


def _is_rhotic(words: set[str]) -> bool:
    if words & {"lateral", "bilabial", "labio-dental"}:
        return False
    is_r = "approximant" in words and words & {"alveolar", "retroflex"}
    return bool(
        is_r or words & {"tap", "trill", "rhotacized"} or words >= {"voiced", "uvular", "fricative"}
    )


@cache
def vector(symbol: str) -> np.ndarray:
    """One value from -1 to 1 for each of `NAMES`. A diphthong starts from its first vowel."""
    values = dict.fromkeys(NAMES, 0.0) | {"gap": float(symbol == GAP)}
    if symbol != GAP:
        text = description(symbol)
        words, (start, _, end) = text.split(), text.partition(" to ")
        values |= zip(BINARY, SoundVectors().get_vec(text), strict=True)
        values |= _graded(start.split() + words[-1:])
        values |= {flag: float(flag in words) for flag in _FLAGS}
        values["rhotic"] = float(_is_rhotic(set(words)))
        values["vowel"] = float(words[-1] in ("vowel", "diphthong"))
        for name in ("height", "backness") if words[-1] == "diphthong" else ():
            values[f"glide_{name}"] = (_graded(end.split())[name] - values[name]) / 2
    return np.array(list(values.values()), np.float32)


def vectors(symbols: Iterable[str]) -> np.ndarray:
    return np.array([vector(symbol) for symbol in symbols], np.float32).reshape(-1, len(NAMES))


def feature(symbol: str, name: str) -> float:
    return float(vector(symbol)[NAMES.index(name)])
