"""What keeps a word out of the default pool, besides its frequency and its part of speech."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from optseg.files import resources
from optseg.files.disk import sha256_of
from optseg.languages.en import published
from optseg.languages.en.inflection import base_of
from optseg.languages.en.labels import labelled
from optseg.languages.offensive import Offensive, offensive_in

# Verbs often start a sentence, and "captain" is often a title, so only a low share marks a name.
LEAST_LOWER_CASE = 0.2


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
    bases = list(map(base_of, words))
    homographs, offensive = labelled("homographs"), offensive_in("en")
    # Like "record", "records" is a homograph. "recorded" can only be the verb.
    singulars = [base if word[-1] == "s" else None for word, base in zip(words, bases, strict=True)]
    screens = {
        "inflected": np.array(bases, bool) | _among(words, labelled("plural_only")),
        "homograph": _among(words, homographs) | _among(singulars, homographs),
        "name_like": _among(words, _names()) | _among(bases, labelled("names")),
        "sensitive": _among(words, _sensitive())
        | _among(bases, _sensitive())
        | _among(words, offensive),
    }
    # The norms are mostly of base forms, so an inflected form that they lack has its base's value.
    prevalence = map(known.get, words, map(known.get, bases))
    return {
        "text": resources.as_array(words),
        "prevalence": np.array(list(prevalence), float),
        **{name: holds.astype(np.int8) for name, holds in screens.items()},
    }


def _among(words: Sequence[Any], listed: frozenset[str] | Offensive) -> np.ndarray:
    return np.fromiter(map(listed.__contains__, words), bool, len(words))
