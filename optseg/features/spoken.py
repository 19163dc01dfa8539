"""How items sound, and how alike the two words of a pair are."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from optseg.errors import OptsegError
from optseg.features import norms
from optseg.phonology.english import from_arpabet
from optseg.phonology.ipa import Word, split
from optseg.phonology.spelling import spelling_overlap
from optseg.tables import Table

_PAIRS = [("ipa_a", "ipa_b"), ("word_a", "word_b"), ("word1", "word2"), ("prime", "target")]
_PAIRS += [("cue", "target"), ("target", "foil"), ("word_1", "word_2")]


def is_marked_as_ipa(text: str) -> bool:
    return text[:1] + text[-1:] in ("//", "[]")


def english(texts: Sequence[str]) -> list[Word]:
    """CMUdict's first pronunciations, or no sounds for a text with a word that it lacks."""
    words = [text.split() for text in texts]
    found = iter(norms.look_up(norms.pronunciations(), [word for own in words for word in own]))
    spoken = [[next(found) for _ in own] for own in words]
    return [from_arpabet(" ".join(own)) if all(map(pd.notna, own)) else () for own in spoken]


def transcribed(texts: pd.Series, column: str, language: str) -> list[Word]:
    """IPA where the column's name or slashes say so, and otherwise English spelling."""
    named = re.search(r"(?:^|[\W_])(ipa|segments)(?:$|[\W_\d])", column.lower())
    is_ipa = [bool(named) or is_marked_as_ipa(text) for text in texts]
    spelled = english(list(texts)) if language == "en" and not all(is_ipa) else [()] * len(texts)
    found = []
    for (row, text), as_ipa, word in zip(texts.items(), is_ipa, spelled, strict=True):
        try:
            found.append(split(text, bool(named and named[1] == "segments")) if as_ipa else word)
        except OptsegError as error:
            raise OptsegError(f'Row {row}, "{column}": {error}') from None
    return found


def pair_columns(table: Table | None, named: Sequence[str], feature: str) -> list[str]:
    usual = _PAIRS[feature == "spelling_overlap" :]
    present = (pair for pair in usual if table and all(map(table.find, pair)))
    if table is None or len(named := named or next(present, ())) != 2:
        raise OptsegError(
            f'"{feature}" compares two columns of your table. Name them, as in --pair prime,target.'
        )
    return [table.column(name) for name in named]


def pair_values(feature: str, a: pd.Series, b: pd.Series, language: str) -> np.ndarray:
    """The two series are named as their columns are."""
    if feature == "spelling_overlap":
        return np.array([spelling_overlap(*pair) for pair in zip(a, b, strict=True)])
    from optseg.phonology.distance import distances

    return distances(transcribed(a, str(a.name), language), transcribed(b, str(b.name), language))
