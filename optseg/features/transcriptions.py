"""The sounds of a table's columns, and how alike the two words of a pair are."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from optseg.core.errors import OptsegError
from optseg.core.option_names import option
from optseg.core.slow_imports import sound_distance
from optseg.features.pronounce import dictionary_sounds, phrase_sounds, pronounce
from optseg.files.tables import Table
from optseg.languages.language import Language
from optseg.phonology.ipa import Word, are_space_separated, split_sounds
from optseg.phonology.spelling import spelling_overlap

# Unless the user names two columns, the first of these pairs that the table has is compared.
_USUAL_PAIR_COLUMNS = [
    ("word_a", "word_b"),
    ("word1", "word2"),
    ("word_1", "word_2"),
    ("prime", "target"),
    ("cue", "target"),
    ("target", "foil"),
    ("ipa_a", "ipa_b"),
    ("segments_a", "segments_b"),
]


def is_marked_as_ipa(text: str) -> bool:
    """Return whether a text stands between slashes or square brackets, as IPA does."""
    return text[:1] + text[-1:] in ("//", "[]")


def standard_sounds(texts: Sequence[str], language: Language) -> list[Word]:
    """Return each text's IPA sounds from the language's dictionary, or if it has none from espeak.

    With a dictionary nothing is guessed: a text with a word that it lacks has no sounds.
    """
    if not (language.dictionary and language.dictionary.as_ipa):
        return [sounds for sounds, _ in pronounce(texts, language)]
    sounds_of = dictionary_sounds([word for text in texts for word in text.split()], language)
    return [phrase_sounds([sounds_of.get(word, ()) for word in text.split()]) for text in texts]


def transcription_kind(column: str) -> str | None:
    """Return "ipa" or "segments" if a column's name has that word in it, and otherwise None."""
    match = re.search(r"(?:^|[\W_])(ipa|segments)(?:$|[\W_\d])", column.lower())
    return match[1] if match else None


def transcription_column(table: Table, column: str) -> str:
    """Return the column that transcribes a column of words, or else that column of words itself.

    Examples are prime_ipa for prime, and ipa_a for word_a.
    """
    candidates = []
    for name in (column, re.sub("(?i)^word_?", "", column)):
        for kind in ("segments", "ipa"):
            candidates += [f"{name}_{kind}", f"{kind}_{name}", f"{name} {kind}", f"{kind}{name}"]
    return table.find_first_column(candidates) or column


def _texts_not_in_ipa(texts: pd.Series, column: str) -> pd.Series:
    """Return the texts that neither their column's name nor slashes or brackets mark as IPA."""
    return texts[[not (transcription_kind(column) or is_marked_as_ipa(text)) for text in texts]]


def transcribe(
    texts: pd.Series, column: str, language: Language, may_guess: bool = False
) -> list[Word]:
    """Return the sounds of each text in a column. Refuse IPA that has an unknown symbol.

    A text is read as IPA if the column's name or slashes say so, and is otherwise pronounced.
    With `may_guess`, espeak guesses the words that the dictionary lacks. The caller must then
    tell the user of those: see `guessed_words`.
    """
    spellings = list(_texts_not_in_ipa(texts, column))
    if may_guess:
        pronunciations = [sounds for sounds, _ in pronounce(spellings, language)]
    else:
        pronunciations = standard_sounds(spellings, language)
    sounds_of = dict(zip(spellings, pronunciations, strict=True))
    is_spaced = transcription_kind(column) == "segments" and are_space_separated(texts)
    words = []
    for row, text in texts.items():
        try:
            words.append(sounds_of[text] if text in sounds_of else split_sounds(text, is_spaced))
        except OptsegError as error:
            raise OptsegError(f'Row {row}, "{column}": {error}') from None
    return words


def guessed_words(texts: pd.Series, language: Language) -> pd.Series:
    """Return the texts whose sounds espeak has to guess. `texts` must have its column's name."""
    spellings = _texts_not_in_ipa(texts, str(texts.name))
    return spellings[[is_guessed for _, is_guessed in pronounce(list(spellings), language)]]


def pair_columns(table: Table | None, names: Sequence[str], feature_name: str) -> list[str]:
    """Return the two columns that a feature of pairs compares, or refuse if there are not two.

    They are `names`, or else a usual pair such as prime and target. For `sound_distance`, a
    column of transcriptions takes the place of its words.
    """
    if table is not None and not names:
        names = next(
            (pair for pair in _USUAL_PAIR_COLUMNS if all(map(table.find_column, pair))), ()
        )
    if table is None or len(names) != 2:
        raise OptsegError(
            f'"{feature_name}" compares two columns of your table. '
            f"Name them, as in {option('pair', 'prime,target')}."
        )
    columns = [table.require_column(name) for name in names]
    if feature_name == "sound_distance":
        return [transcription_column(table, column) for column in columns]
    return columns


def compare_pairs(
    feature_name: str,
    first: pd.Series,
    second: pd.Series,
    languages: Sequence[Language],
    may_guess: bool,
) -> np.ndarray:
    """Return the `spelling_overlap` or the `sound_distance` of the two texts in each row.

    Each series must have its column's name, and `languages` has the language of each. With
    `may_guess`, espeak guesses the sounds of words that the dictionary lacks.
    """
    if feature_name == "spelling_overlap":
        return np.array([spelling_overlap(a, b) for a, b in zip(first, second, strict=True)])
    first_language, second_language = languages
    return sound_distance.sound_distances(
        transcribe(first, str(first.name), first_language, may_guess),
        transcribe(second, str(second.name), second_language, may_guess),
    )
