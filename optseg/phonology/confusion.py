"""How easily listeners confuse two sounds.

Similarity falls exponentially with a weighted sum of differences (Shepard, 1972). The weights are
fitted to listeners' errors, for consonants and for vowels apart.
"""

import json
from collections.abc import Mapping
from functools import cache

import numpy as np
import pandas as pd

from optseg.core.slow_imports import sklearn_linear_model
from optseg.files import resources
from optseg.phonology.features import FEATURE_NAMES, feature_value, feature_vector

Weights = Mapping[str, float]  # by feature; "any" is the cost of differing at all

FITTED_FEATURES = {
    "consonants": ["voi", "nas", "cont", "sibilant", "place", "sonority"],
    "vowels": ["height", "backness", "round", "tense", "rhotic"],
}
# No listener in the data heard these contrasts. Each weighs this share of the mean fitted weight.
_UNFITTED_WEIGHT_SHARES = {
    "lat": 1,
    "rhotic": 1,
    "nas": 1,
    "delrel": 0.5,
    "long": 0.5,
    "sg": 0.5,
    "cg": 0.5,
    "palatalized": 0.5,
    "labialized": 0.5,
    "velarized": 0.25,
    "pharyngeal": 0.5,
    "velaric": 1,
    "glide_height": 1,
    "glide_backness": 1,
}
# The other features run from -1 to 1.
_ZERO_TO_ONE_FEATURES = ("sibilant", "rhotic", "palatalized", "labialized", "velarized")


def _feature_differences(a: str, b: str, names: list[str]) -> np.ndarray:
    """Return how much two sounds differ in each of the named features, from 0 to 1."""
    columns = [FEATURE_NAMES.index(name) for name in names]
    spans = [1 if name in _ZERO_TO_ONE_FEATURES else 2 for name in names]
    differences = np.abs(feature_vector(a) - feature_vector(b))[columns] / spans
    # Vowels lie in a continuous space. Among consonants, the first step away counts the most.
    return differences if feature_value(a, "vowel") else np.sqrt(differences)


def fit_weights(kind: str, pairs: pd.DataFrame) -> dict[str, float]:
    """Fit the weight of each feature to observed similarities, by non-negative ridge regression.

    `kind` is "consonants" or "vowels". `pairs` has the sounds in `source` and `target`, and
    their similarity, above 0, in `value`. The intercept is returned under "any".
    """
    names = FITTED_FEATURES[kind]
    differences = [
        _feature_differences(source, target, names)
        for source, target in zip(pairs["source"], pairs["target"], strict=True)
    ]
    model = sklearn_linear_model.Ridge(0.1, positive=True)
    model.fit(np.array(differences, float), -np.log(pairs["value"]))
    return dict(zip(names, model.coef_.tolist(), strict=True)) | {"any": float(model.intercept_)}


def similarity(a: str, b: str, kind: str, weights: Weights) -> float:
    """Return the similarity of two different sounds, from 0 to 1, under fitted weights.

    `kind` is "consonants" or "vowels", and `weights` come from `fit_weights`.
    """
    fitted = {name: weights[name] for name in FITTED_FEATURES[kind]}
    mean_weight = np.mean(list(fitted.values()))
    unfitted = {name: share * mean_weight for name, share in _UNFITTED_WEIGHT_SHARES.items()}
    all_weights = unfitted | fitted
    distance = _feature_differences(a, b, list(all_weights)) @ list(all_weights.values())
    return float(np.exp(-max(weights["any"], 0) - distance))


@cache
def _bundled_weights() -> dict[str, Weights]:
    """Return the fitted weights that come with optseg, for "consonants" and for "vowels"."""
    return json.loads((resources.BUNDLED_DATA / "sound_confusion.json").read_bytes())


def confusability(a: str, b: str) -> float:
    """Return the predicted ratio of listeners' confusions of two sounds to their right answers.

    It is 1 for the same sound, and otherwise NaN unless both are vowels or both are consonants.
    """
    if a == b:
        return 1.0
    if feature_value(a, "vowel") != feature_value(b, "vowel"):
        return np.nan
    if any(feature_value(sound, "gap") or feature_value(sound, "tone") for sound in (a, b)):
        return np.nan
    kind = "vowels" if feature_value(a, "vowel") else "consonants"
    return similarity(a, b, kind, _bundled_weights()[kind])
