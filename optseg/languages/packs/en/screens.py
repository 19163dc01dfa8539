"""What keeps a word out of the default pool, besides its frequency and its part of speech."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from optseg.files.cache import Arrays, cached_arrays, pack_texts, unpack_texts
from optseg.files.disk import sha256_of
from optseg.languages.offensive import OffensiveWords, offensive_list_path, read_offensive_words
from optseg.languages.packs.en import published
from optseg.languages.packs.en.inflection import base_of
from optseg.languages.packs.en.labels import listed_words

# Verbs often start a sentence, and "captain" is often a title, so only a low share marks a name.
MIN_LOWER_CASE_SHARE = 0.2


def _sensitive_words() -> frozenset[str]:
    """Return the words that are listed as insulting, sexual or coarse."""
    return listed_words("insults") | listed_words("sexual") | listed_words("coarse")


def _name_like_words() -> frozenset[str]:
    """Return the lower-case words that are tagged or listed as names, or are mostly capitalised."""
    table = published.subtlex_us()
    is_mostly_capitalised = table["FREQlow"] < MIN_LOWER_CASE_SHARE * table["FREQcount"]
    # Greetings and question words are nearly always first in their sentence, so they do not count.
    is_content_word = table["pos"].isin(["noun", "verb", "adjective"])
    is_name = (table["pos"] == "name") | (is_mostly_capitalised & is_content_word)
    names = frozenset(map(str.lower, table.index[is_name].tolist()))
    return (names | listed_words("names")) - listed_words("not_names")


def _rules_fingerprint() -> str:
    """Return the hashes of this pack's files, which change with any of its rules or lists."""
    folder = Path(__file__).parent
    files = [*sorted(folder.glob("*.py")), folder / "labels.toml", offensive_list_path("en")]
    return " ".join(map(sha256_of, files))


@cache
def screening_table() -> pd.DataFrame:
    """Return the columns that screen the pool, for each word of SUBTLEX-US or the prevalence norms.

    `inflected`, `homograph`, `name_like` and `sensitive` are "yes" or "no". `prevalence` is the
    share of people who know the word.
    """
    arrays = cached_arrays("english-screens", _rules_fingerprint(), _compute_screens)
    words = pd.Index(unpack_texts(arrays.pop("text")), dtype=object)
    prevalence = arrays.pop("prevalence")
    label_of_code = np.array(["no", "yes"], object)
    columns = {name: label_of_code[codes] for name, codes in arrays.items()}
    return pd.DataFrame(columns, words, dtype=object).assign(prevalence=prevalence)


def _compute_screens() -> Arrays:
    """Compute the screening table for the cache, with words as `text` and screens as 0 or 1."""
    prevalence_of = published.prevalence().to_dict()
    words = list(dict.fromkeys([*published.parts_of_speech(), *prevalence_of]))
    bases = list(map(base_of, words))  # None for a word that is not inflected
    homographs = listed_words("homographs")
    sensitive = _sensitive_words()
    # Like "record", "records" is a homograph. "recorded" can only be the verb.
    singulars = [base if word[-1] == "s" else None for word, base in zip(words, bases, strict=True)]
    screens = {
        "inflected": np.array(bases, bool) | _are_in(words, listed_words("plural_only")),
        "homograph": _are_in(words, homographs) | _are_in(singulars, homographs),
        "name_like": _are_in(words, _name_like_words()) | _are_in(bases, listed_words("names")),
        "sensitive": _are_in(words, sensitive)
        | _are_in(bases, sensitive)
        | _are_in(words, read_offensive_words("en")),
    }
    # The norms are mostly of base forms, so an inflected form that they lack has its base's value.
    prevalence = [
        prevalence_of.get(word, prevalence_of.get(base))
        for word, base in zip(words, bases, strict=True)
    ]
    return {
        "text": pack_texts(words),
        "prevalence": np.array(prevalence, float),
        **{name: flags.astype(np.int8) for name, flags in screens.items()},
    }


def _are_in(words: Sequence[Any], word_set: frozenset[str] | OffensiveWords) -> np.ndarray:
    """Return an array that says whether each word is in the set."""
    return np.fromiter(map(word_set.__contains__, words), bool, len(words))
