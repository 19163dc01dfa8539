"""How items sound, and how alike the two words of a pair are."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from optseg.core.errors import OptsegError
from optseg.core.spelling import option
from optseg.features.pronounce import in_dictionary, pronounce
from optseg.files.tables import Table
from optseg.languages.language import Language
from optseg.phonology.ipa import Word, are_spaced, split
from optseg.phonology.spelling import spelling_overlap

_PAIRS = [("word_a", "word_b"), ("word1", "word2"), ("word_1", "word_2"), ("prime", "target")]
_PAIRS += [("cue", "target"), ("target", "foil"), ("ipa_a", "ipa_b"), ("segments_a", "segments_b")]


def is_marked_as_ipa(text: str) -> bool:
    return text[:1] + text[-1:] in ("//", "[]")


def looked_up(texts: Sequence[str], language: Language) -> list[Word]:
    """The dictionary's pronunciations, or no sounds for a text with a word that it lacks. For a
    language without a dictionary, espeak's."""
    if not (language.dictionary and language.dictionary.as_ipa):
        return [word for word, _ in pronounce(texts, language)]
    known = in_dictionary([word for text in texts for word in text.split()], language)
    spoken = [[known.get(word, ()) for word in text.split()] for text in texts]
    return [sum(own, ()) if all(own) else () for own in spoken]


def ipa_kind(column: str) -> str | None:
    """ "ipa" or "segments", if a column's name has that word."""
    named = re.search(r"(?:^|[\W_])(ipa|segments)(?:$|[\W_\d])", column.lower())
    return named[1] if named else None


def ipa_beside(table: Table, column: str) -> str:
    """The transcriptions of a column of words, such as prime_ipa or ipa_a; or else that column."""
    stem = re.sub("(?i)^word_?", "", column)
    forms = ("{0}_{1}", "{1}_{0}", "{0} {1}", "{1}{0}")
    names = (
        form.format(own, kind)
        for own in (column, stem)
        for kind in ("segments", "ipa")
        for form in forms
    )
    return table.find_first(names) or column


def _spelled(texts: pd.Series, column: str) -> pd.Series:
    """The texts that neither their column's name nor slashes mark as IPA."""
    return texts[[not (ipa_kind(column) or is_marked_as_ipa(text)) for text in texts]]


def transcribed(
    texts: pd.Series, column: str, language: Language, may_guess: bool = False
) -> list[Word]:
    """IPA where the column's name or slashes say so, and otherwise the sounds of the spelling.

    A caller that allows guesses must tell the user of them: see `guessed_words`.
    """
    spelled = list(_spelled(texts, column))
    if may_guess:
        words = [word for word, _ in pronounce(spelled, language)]
    else:
        words = looked_up(spelled, language)
    sounds = dict(zip(spelled, words, strict=True))
    spaced = ipa_kind(column) == "segments" and are_spaced(texts)
    found = []
    for row, text in texts.items():
        try:
            found.append(sounds[text] if text in sounds else split(text, spaced))
        except OptsegError as error:
            raise OptsegError(f'Row {row}, "{column}": {error}') from None
    return found


def guessed_words(texts: pd.Series, language: Language) -> pd.Series:
    """Those texts whose sounds have to be guessed. The series is named as its column is."""
    spelled = _spelled(texts, str(texts.name))
    return spelled[[guessed for _, guessed in pronounce(list(spelled), language)]]


def pair_columns(table: Table | None, named: Sequence[str], feature: str) -> list[str]:
    present = (pair for pair in _PAIRS if table and all(map(table.find, pair)))
    if table is None or len(named := named or next(present, ())) != 2:
        raise OptsegError(
            f'"{feature}" compares two columns of your table. '
            f"Name them, as in {option('pair', 'prime,target')}."
        )
    columns = [table.column(name) for name in named]
    return [ipa_beside(table, c) for c in columns] if feature == "sound_distance" else columns


def pair_values(
    feature: str, a: pd.Series, b: pd.Series, languages: Sequence[Language], may_guess: bool
) -> np.ndarray:
    """The two series are named as their columns are."""
    if feature == "spelling_overlap":
        return np.array([spelling_overlap(*pair) for pair in zip(a, b, strict=True)])
    from optseg.phonology.distance import distances

    both = zip((a, b), languages, strict=True)
    return distances(*(transcribed(own, str(own.name), spoken, may_guess) for own, spoken in both))
