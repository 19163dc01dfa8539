"""The pairs that suit a study of bilinguals: clear cognates, and clear controls.

A participant knows nothing of a word's descent, and knows more translations than a list gives.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
import regex
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import extractOne

from optseg.languages import language_code_of
from optseg.languages.foreign_words import common_words
from optseg.languages.identify import script_of
from optseg.languages.wordfreq_lists import wordfreq_zipf
from optseg.phonology.spelling import letters_of

# A cognate overlaps by more than its minimum, and a control's translations by less than their
# maximum. Sounds are compared where the spellings cannot be.
MIN_COGNATE_SPELLING_OVERLAP = 0.5
MIN_COGNATE_SOUND_OVERLAP = 0.6
MAX_CONTROL_SPELLING_OVERLAP = 0.4
MAX_CONTROL_SOUND_OVERLAP = 0.45
# This overlap in spelling, with any word that has the same first letter, rules a control out.
_LOOK_ALIKE_OVERLAP = 0.7
_SHORT_LOOK_ALIKE_OVERLAP = 0.8
_MIN_WORD_LETTERS = 3
_MIN_STEM_LETTERS = 5
# Translations that share this many letters in a row look alike, as colourful and multicolor do.
_SHARED_RUN_LETTERS = 4
# A long stem is rarely shared by chance, so it also counts in rarer words, down to this Zipf value.
_LONG_STEM_LETTERS = 6
_MIN_LONG_STEM_ZIPF = 2.5
# Below this, a foreign word is mostly there through titles and quotations, as bird is in Spanish.
_MIN_LOAN_ZIPF = 3.5
_MERGE_SIMILAR_LETTERS = str.maketrans("kqyz", "ccis")
_LETTERS_ONLY = regex.compile(r"[\p{L}\p{M}]+")
_DOUBLED_LETTER = regex.compile(r"(.)\1")
_WORD_COLUMNS = ("word_a", "word_b")


def stimulus_pairs(
    pairs: pd.DataFrame, words_by_language: Mapping[str, Sequence[str]]
) -> pd.DataFrame:
    """Return the clear cognates and controls among `pairs`, with each word once.

    `words_by_language` has all the list's words of the language of `word_a`, and then of `word_b`.
    """
    has_same_script = pairs["word_a"].map(script_of) == pairs["word_b"].map(script_of)
    by_spelling = pairs["spelling_overlap"].notna() & has_same_script
    overlap = pairs["spelling_overlap"].where(by_spelling, pairs["sound_overlap"])
    min_overlap = np.where(by_spelling, MIN_COGNATE_SPELLING_OVERLAP, MIN_COGNATE_SOUND_OVERLAP)
    max_overlap = np.where(by_spelling, MAX_CONTROL_SPELLING_OVERLAP, MAX_CONTROL_SOUND_OVERLAP)
    is_usable = pairs["word_a"].map(_is_single_word) & pairs["word_b"].map(_is_single_word)
    is_cognate = is_usable & pairs["cognate"] & (overlap > min_overlap)

    is_similar = pairs["cognate"] | (overlap >= max_overlap)
    is_similar |= pairs["sound_overlap"] > MIN_COGNATE_SOUND_OVERLAP
    is_similar |= np.array(list(map(_share_letter_run, pairs["word_a"], pairs["word_b"])), bool)
    is_control = _find_controls(pairs, is_usable, is_similar, words_by_language)

    # Of a word's translations, a cognate keeps the most similar, and a control the first listed.
    priority = overlap.where(is_cognate, 0)[is_cognate | is_control]
    chosen = pairs.loc[priority.sort_values(ascending=False, kind="stable").index]
    for column in _WORD_COLUMNS:
        chosen = chosen[~chosen[column].str.casefold().duplicated()]
    first_columns = [*_WORD_COLUMNS, "cognate"]
    columns = [*first_columns, *pairs.columns.drop(first_columns)]
    return chosen.sort_index()[columns].reset_index(drop=True)


def _find_controls(
    pairs: pd.DataFrame,
    is_usable: pd.Series,
    is_similar: pd.Series,
    words_by_language: Mapping[str, Sequence[str]],
) -> pd.Series:
    """Return a mask of the usable pairs in which neither word resembles the other language.

    So neither is in any pair that `is_similar`, occurs in that language, or looks like its words.
    """
    is_control = is_usable.copy()
    for column in _WORD_COLUMNS:
        is_control &= ~is_similar.groupby(pairs[column].str.casefold()).transform("any")
    language_a, language_b = words_by_language
    sides = [("word_a", language_a, language_b), ("word_b", language_b, language_a)]
    for column, language, other_language in sides:
        controls = pairs[column][is_control]
        vocabulary = [
            *words_by_language[other_language],
            *_common_native_words(other_language, foreign_language=language),
        ]
        has_look_alike = _have_look_alikes(list(controls), vocabulary)
        is_familiar = _occur_in_language(list(controls), other_language)
        is_control[controls.index[has_look_alike | is_familiar]] = False
    return is_control


def _is_single_word(text: str) -> bool:
    """Return whether the text has no spaces or marks, and enough letters for an overlap to show."""
    if not _LETTERS_ONLY.fullmatch(text):
        return False
    return len(text) >= _MIN_WORD_LETTERS or script_of(text) in ("Han", "Hangul")


def _common_native_words(language: str, foreign_language: str) -> list[str]:
    """Return the common words of a built-in language, and none for any other.

    A corpus also holds foreign words. Those that are ten times as frequent in `foreign_language`
    are left out.
    """
    code = language_code_of(language)
    foreign_code = language_code_of(foreign_language)
    if not code:
        return []
    foreign_zipf = common_words(foreign_code) if foreign_code else {}
    return [
        word for word, zipf in common_words(code).items() if zipf + 1 > foreign_zipf.get(word, 0)
    ]


def _occur_in_language(words: Sequence[str], language: str) -> np.ndarray:
    """Return whether each word is common in a built-in language, or has a long stem that it has.

    Readers have met such a spelling there, whether as a native word, a loan or a quotation.
    """
    code = language_code_of(language)
    if not code:
        return np.zeros(len(words), bool)
    zipf = wordfreq_zipf(code)
    common = set(zipf.index[zipf >= _MIN_LOAN_ZIPF])
    long_words = {
        _simplified_spelling(word)
        for word in zipf.index[zipf >= _MIN_LONG_STEM_ZIPF]
        if len(word) >= _LONG_STEM_LETTERS
    }

    def has_long_stem(word: str) -> bool:
        """Return whether the word is one of the language's long words with an ending added."""
        form = _simplified_spelling(word)
        # A corpus quotes many rare foreign words whole, so the whole word does not count here.
        stems = _form_and_stems(form) - {form}
        return any(len(stem) >= _LONG_STEM_LETTERS and stem in long_words for stem in stems)

    return np.array([word.casefold() in common or has_long_stem(word) for word in words], bool)


def _simplified_spelling(word: str) -> str:
    """Return a word in a spelling that makes connect like conectar, and calm like kalm."""
    letters = word.lower() if word.isascii() and word.isalpha() else letters_of(word)
    return _DOUBLED_LETTER.sub(r"\1", letters.replace("ph", "f").translate(_MERGE_SIMILAR_LETTERS))


def _share_letter_run(word_a: str, word_b: str) -> bool:
    """Return whether two words' simplified spellings have four letters in a row in common."""
    form_a = _simplified_spelling(word_a)
    form_b = _simplified_spelling(word_b)
    starts = range(len(form_a) - _SHARED_RUN_LETTERS + 1)
    return any(form_a[start : start + _SHARED_RUN_LETTERS] in form_b for start in starts)


def _possible_base_words(form: str) -> set[str]:
    """Return the words that the form could be with an ending added: hol for hole."""
    max_ending_letters = 2 if len(form) > _MIN_STEM_LETTERS else 1
    shortest = max(_MIN_WORD_LETTERS, len(form) - max_ending_letters)
    return {form[:length] for length in range(shortest, len(form))}


def _form_and_stems(form: str) -> set[str]:
    """Return the form, and its stems of five letters or more that lack its last one or two."""
    shortest = max(_MIN_STEM_LETTERS, len(form) - 2)
    return {form[:length] for length in range(shortest, len(form))} | {form}


def _have_look_alikes(words: Sequence[str], vocabulary: Sequence[str]) -> np.ndarray:
    """Return whether each word looks like any in the `vocabulary`, whatever that one means.

    It may be a translation that the list lacks, as área is of area, or else a false friend.
    """
    candidates = set(map(_simplified_spelling, vocabulary))
    stems = {stem for candidate in candidates for stem in _form_and_stems(candidate)}
    base_words = {base for candidate in candidates for base in _possible_base_words(candidate)}
    by_first_letter = defaultdict(list)
    for candidate in candidates:
        by_first_letter[candidate[:1]].append(candidate)

    def has_look_alike(form: str) -> bool:
        """Return whether some candidate has the form's stem, or nearly its spelling."""
        if not stems.isdisjoint(_form_and_stems(form)):
            return True
        if form in base_words or not candidates.isdisjoint(_possible_base_words(form)):
            return True
        # Nearly every short word is one letter from some word of the other language.
        is_short = len(form) < _MIN_STEM_LETTERS
        min_overlap = _SHORT_LOOK_ALIKE_OVERLAP if is_short else _LOOK_ALIKE_OVERLAP
        nearest = extractOne(
            form,
            by_first_letter[form[:1]],
            scorer=Levenshtein.normalized_similarity,
            score_cutoff=min_overlap - 1e-6,
        )
        return nearest is not None

    return np.array([has_look_alike(_simplified_spelling(word)) for word in words], bool)
