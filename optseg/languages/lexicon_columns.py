"""Finding and reading the words, frequencies and pronunciations in a user's own lexicon.

Where a function takes `notes`, it appends what the user must be told.
"""

import re

import numpy as np
import pandas as pd

from optseg.core.errors import OptsegError, counted, listing, quoted
from optseg.files.tables import Table
from optseg.languages.language import PronouncingDictionary
from optseg.phonology import counts
from optseg.phonology.ipa import (
    NON_SYLLABIC,
    Word,
    are_space_separated,
    split_sounds,
    with_diphthongs,
)

_WORD_COLUMNS = ["word", "words", "ortho", "orthography", "spelling"]
_FREQUENCY_COLUMNS = ["frequency", "zipf", "freq"]
_FREQUENCY_IN_A_NAME = re.compile(r"zipf|freq|count(?![a-z])|per.?million", re.IGNORECASE)
_IPA_COLUMNS = ["ipa", "segments"]
_SOUND_COLUMNS = [
    *_IPA_COLUMNS,
    "pronunciation",
    "transcription",
    "phonology",
    "phon",
    "phones",
    "phonemes",
]


def find_word_column(lexicon: Table) -> str:
    """Return the column with a name such as "word" or "ortho", or else the first column."""
    return lexicon.find_first_column(_WORD_COLUMNS) or lexicon.columns[0]


def find_frequency_column(lexicon: Table, word_column: str, notes: list[str]) -> str | None:
    """Return the column whose name suggests frequencies, or None if there is none.

    A plain name such as "frequency" wins. Among several others, the first is taken, with a note.
    """
    if plainly_named := lexicon.find_first_column(_FREQUENCY_COLUMNS):
        return plainly_named
    candidates = [
        column
        for column in lexicon.columns
        if _FREQUENCY_IN_A_NAME.search(column) and column != word_column
    ]
    if len(candidates) > 1:
        alternatives = listing(map(quoted, candidates[1:]), conjunction="or")
        notes.append(
            f'The feature frequency is "{candidates[0]}" of {lexicon.name}. To use '
            f"{alternatives} instead, name that column as the feature."
        )
    return candidates[0] if candidates else None


def find_sound_column(lexicon: Table) -> str | None:
    """Return the column of pronunciations, such as "ipa" or "phon", or None if there is none."""
    column = lexicon.find_first_column(_SOUND_COLUMNS)
    if column is None or lexicon.values(column).dtype == float:  # "phonemes" may be a count.
        return None
    return column


def read_frequencies(
    lexicon: Table, column: str, words: pd.Series, notes: list[str]
) -> pd.DataFrame:
    """Return the numbers in `column` as a column `frequency`, indexed by word. Refuse any text.

    The frequencies of a word with several different rows are added up, with a note.
    """
    values = lexicon.as_numbers(column)[words.index]
    is_text = np.isinf(values)  # Read as a number, a cell that holds text is infinite.
    if is_text.any():
        row = is_text.idxmax()
        raise OptsegError(
            f'{lexicon.name}, row {row}: "{column}" holds "{lexicon.cells.at[row, column]}", '
            "which is not a number."
        )
    rows = pd.DataFrame({"word": words, "frequency": values})
    rows = rows[~lexicon.cells.loc[rows.index].duplicated()].dropna()
    repeated_words = rows["word"][rows["word"].duplicated()].unique()
    if len(repeated_words) == 0:
        return rows.set_index("word")

    note = (
        f"In {lexicon.name}, {counted(len(repeated_words), 'word')} had several rows, such as "
        f"{listing(repeated_words[:3])}. Their frequencies were added"
    )
    are_logarithms = values.max() < 9 and not (values.dropna() % 1 == 0).all()
    if are_logarithms:
        notes.append(f"{note}, as the logarithms that they seem to be.")
        totals = (10 ** rows["frequency"]).groupby(rows["word"], sort=False).sum()
        return np.log10(totals).to_frame()
    notes.append(f"{note}.")
    return rows["frequency"].groupby(rows["word"], sort=False).sum().to_frame()


def read_pronunciations(
    lexicon: Table, column: str, words: pd.Series, diphthong_is_one: bool, notes: list[str]
) -> PronouncingDictionary:
    """Return a dictionary of each word's first pronunciation in `column`.

    A column that is named as IPA is refused if it is not. In any other that is not IPA, each
    symbol is taken for one phoneme, with a note.
    """
    texts = lexicon.text(column)[words.index]
    texts = texts[texts != ""]
    texts = texts[~words[texts.index].duplicated()]
    is_spaced = are_space_separated(texts)
    transcriptions = []
    is_ipa = True
    for row, text in texts.items():
        try:
            transcriptions.append(_spaced_phonemes(text, is_spaced, diphthong_is_one))
        except OptsegError as error:
            if column == lexicon.find_first_column(_IPA_COLUMNS):
                raise OptsegError(f"{lexicon.name}, row {row}: {error}") from None
            notes.append(
                f'"{column}" in {lexicon.name} is not IPA (row {row}: {error}) So each of its '
                "symbols is taken for one phoneme, and it gives only phonemes and pld20."
            )
            transcriptions = list(texts if is_spaced else texts.map(" ".join))
            is_ipa = False
            break
    entries = pd.Series(transcriptions, pd.Index(words[texts.index], dtype=object), object)
    return PronouncingDictionary(
        "lexicon",
        lambda: entries,
        split_sounds if is_ipa else None,
        counts.count_syllables if is_ipa else None,
        counts.one_letter_per_phoneme,
    )


def _spaced_phonemes(text: str, is_spaced: bool, diphthong_is_one: bool) -> str:
    """Return IPA with a space between its phonemes. With `is_spaced`, the user's spaces hold."""
    if is_spaced:
        parts = [
            "".join(_as_one_syllable(split_sounds(part, spaced=True))) for part in text.split()
        ]
        return counts.join_phonemes(tuple(filter(None, parts)), diphthong_is_one)
    word = split_sounds(text)
    if diphthong_is_one:
        phonemes = with_diphthongs(word)
        word = tuple(
            sound for phoneme in phonemes for sound in _as_one_syllable(split_sounds(phoneme))
        )
    return counts.join_phonemes(word, diphthong_is_one)


def _as_one_syllable(sounds: Word) -> Word:
    """Mark all but the first sound of a phoneme as non-syllabic, if they make several syllables."""
    if counts.count_syllables(" ".join(sounds)) < 2:
        return sounds
    return (sounds[0], *(sound + NON_SYLLABIC for sound in sounds[1:]))
