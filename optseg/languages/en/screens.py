"""What keeps a word out of the default pool, besides its frequency and its part of speech."""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from optseg.files import resources
from optseg.files.disk import sha256_of
from optseg.languages.en import published
from optseg.languages.en.inflection import base_of, is_inflected
from optseg.languages.en.labels import labelled
from optseg.languages.offensive import offensive_in

# Verbs often start a sentence, and "captain" is often a title, so only a low share marks a name.
LEAST_LOWER_CASE = 0.2


def is_homograph(word: str) -> bool:
    """Like "record", "records" is one. "recorded" can only be the verb."""
    listed = labelled("homographs")
    return word in listed or (word.endswith("s") and base_of(word) in listed)


def is_sensitive(word: str) -> bool:
    return word in _sensitive() or base_of(word) in _sensitive() or word in offensive_in("en")


def is_name_like(word: str) -> bool:
    return word in _names() or base_of(word) in labelled("names")


@cache
def _sensitive() -> frozenset[str]:
    return labelled("insults") | labelled("sexual") | labelled("coarse")


@cache
def _names() -> frozenset[str]:
    table = published.subtlex_us()
    is_name = (table["pos"] == "name") | (table["FREQlow"] < LEAST_LOWER_CASE * table["FREQcount"])
    # Greetings and question words are nearly always first in their sentence.
    is_name &= table["pos"].isin(["name", "noun", "verb", "adjective"])
    found = frozenset(map(str.lower, table.index[is_name].tolist()))
    return (found | labelled("names")) - labelled("not_names")


@cache
def edition() -> str:
    """It changes with any of this pack's rules or lists."""
    here = Path(__file__).parent
    files = [*sorted(here.glob("*.py")), here / "labels.toml", here.parent / "offensive_en.toml"]
    return " ".join(map(sha256_of, files))


@cache
def table() -> pd.DataFrame:
    """`prevalence`, and each screen as yes or no, for every word in either set of norms."""
    arrays = resources.cached("english-screens", edition(), _derive)
    words = pd.Index(resources.as_texts(arrays.pop("text")), dtype=object)
    answers = np.array(["no", "yes"], object)
    prevalence = arrays.pop("prevalence")
    screens = pd.DataFrame(
        {name: answers[own] for name, own in arrays.items()}, words, dtype=object
    )
    return screens.assign(prevalence=prevalence)


def _derive() -> resources.Arrays:
    known = published.prevalence().to_dict()
    words = list(dict.fromkeys([*published.parts_of_speech(), *known]))
    screens = {
        "inflected": is_inflected,
        "homograph": is_homograph,
        "name_like": is_name_like,
        "sensitive": is_sensitive,
    }
    # The norms are mostly of base forms, so an inflected form that they lack has its base's value.
    prevalence = [known.get(word, known.get(base_of(word), np.nan)) for word in words]
    return {
        "text": resources.as_array(words),
        "prevalence": np.array(prevalence, float),
        **{name: np.array([test(w) for w in words], np.int8) for name, test in screens.items()},
    }
