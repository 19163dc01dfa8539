"""How easily listeners confuse two sounds.

Similarity falls exponentially with a weighted sum of differences (Shepard, 1972). The weights are
fitted to listeners' errors, for consonants and for vowels apart.
"""

import json
from collections.abc import Mapping
from functools import cache

import numpy as np
import pandas as pd

from optseg.files import resources
from optseg.phonology.features import NAMES, feature, vector

DIMENSIONS = {
    "consonants": ["voi", "nas", "cont", "sibilant", "place", "sonority"],
    "vowels": ["height", "backness", "round", "tense", "rhotic"],
}
# No listener in the data heard these, so each counts as the mean fitted dimension does, times this.
_UNHEARD = {"lat": 1, "rhotic": 1, "nas": 1, "delrel": 0.5, "long": 0.5, "sg": 0.5, "cg": 0.5}
_UNHEARD |= {"palatalized": 0.5, "labialized": 0.5, "velarized": 0.25, "pharyngeal": 0.5}
_UNHEARD |= {"velaric": 1, "glide_height": 1, "glide_backness": 1}
Weights = Mapping[str, float]


def _apart(a: str, b: str, names: list[str]) -> np.ndarray:
    places = [NAMES.index(name) for name in names]
    spans = [
        1 if name in ("sibilant", "rhotic", "palatalized", "labialized", "velarized") else 2
        for name in names
    ]
    apart = np.abs(vector(a) - vector(b))[places] / spans
    # Vowels lie in a continuous space. Among consonants, the first step away counts the most.
    return apart if feature(a, "vowel") else np.sqrt(apart)


def fit_weights(kind: str, pairs: pd.DataFrame) -> dict[str, float]:
    """`pairs` has `source`, `target` and `value`, a similarity above 0."""
    from sklearn.linear_model import Ridge

    names = DIMENSIONS[kind]
    apart = [_apart(a, b, names) for a, b in zip(pairs["source"], pairs["target"], strict=True)]
    model = Ridge(0.1, positive=True).fit(np.array(apart, float), -np.log(pairs["value"]))
    return dict(zip(names, model.coef_.tolist(), strict=True)) | {"any": float(model.intercept_)}


def similarity(a: str, b: str, kind: str, weights: Weights) -> float:
    usual = np.mean([weights[name] for name in DIMENSIONS[kind]])
    every = {name: share * usual for name, share in _UNHEARD.items()}
    every |= {name: weights[name] for name in DIMENSIONS[kind]}
    return float(np.exp(-max(weights["any"], 0) - _apart(a, b, list(every)) @ list(every.values())))


@cache
def _shipped() -> dict[str, Weights]:
    return json.loads((resources.BUNDLED / "sound_confusion.json").read_bytes())


def confusability(a: str, b: str) -> float:
    """Errors between the two, over right answers. NaN unless both are vowels or both consonants."""
    if a == b:
        return 1.0
    if feature(a, "vowel") != feature(b, "vowel") or any(
        feature(sound, name) for sound in (a, b) for name in ("gap", "tone")
    ):
        return np.nan
    kind = "vowels" if feature(a, "vowel") else "consonants"
    return similarity(a, b, kind, _shipped()[kind])
