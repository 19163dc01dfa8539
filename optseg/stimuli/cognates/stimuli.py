"""The pairs that suit a study of bilinguals: clear cognates, and clear controls.

A participant knows nothing of a word's descent, and knows more translations than a list gives.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import permutations

import numpy as np
import pandas as pd
import regex
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import extractOne

from optseg.languages import code_of
from optseg.languages.identify import script_of
from optseg.languages.intruders import common_words
from optseg.languages.norms import wordfreq_zipf
from optseg.phonology.spelling import letters_of

# A cognate overlaps by more than the first, and a control's translations by less than the second.
SPELLING, SOUND = (0.5, 0.4), (0.6, 0.45)
# The overlap in spelling that rules a control out, with any word that has its first letter.
LOOK_ALIKE, _SHORT_LOOK_ALIKE = 0.7, 0.8
_LEAST_LETTERS, _LEAST_STEM = 3, 5
# Translations that share this many letters in a row look alike, as colourful and multicolor do.
_SHARED_LETTERS = 4
# A long stem is rarely shared by chance, so it also counts in rarer words, down to this Zipf value.
_LONG_STEM, _RARER_ZIPF = 6, 2.5
# Below this, a foreign word is mostly there through titles and quotations, as bird is in Spanish.
_LOAN_ZIPF = 3.5
_SAME_SOUNDS = str.maketrans("kqyz", "ccis")
_WORD, _DOUBLED = regex.compile(r"[\p{L}\p{M}]+"), regex.compile(r"(.)\1")


def stimulus_pairs(pairs: pd.DataFrame, words: dict[str, Sequence[str]]) -> pd.DataFrame:
    """Return the clear cognates and controls among `pairs`, with each word once.

    `words` has all the words of each of the two languages, by its name.
    """
    is_written_alike = pairs["spelling_overlap"].notna() & (
        pairs["word_a"].map(script_of) == pairs["word_b"].map(script_of)
    )
    overlap = pairs["spelling_overlap"].where(is_written_alike, pairs["sound_overlap"])
    least, most = (np.where(is_written_alike, *ends) for ends in zip(SPELLING, SOUND, strict=True))
    is_cognate = pairs["cognate"] & (overlap > least)
    is_similar = pairs["cognate"] | (overlap >= most) | (pairs["sound_overlap"] > SOUND[0])
    is_similar |= np.array(list(map(_share_letters, pairs["word_a"], pairs["word_b"])), bool)
    is_usable = pairs["word_a"].map(_is_one_word) & pairs["word_b"].map(_is_one_word)
    is_control = is_usable.copy()
    for side in ("word_a", "word_b"):
        is_control &= ~is_similar.groupby(pairs[side].str.casefold()).transform("any")
    for side, (language, other) in zip(("word_a", "word_b"), permutations(words), strict=True):
        controls, known = pairs[side][is_control], _known_words(other, language)
        has_look_alike = _have_look_alikes(list(controls), [*words[other], *known])
        is_control[controls.index[has_look_alike | _occur_in(list(controls), other)]] = False
    # Of a word's translations, a cognate keeps the most similar, and a control the first listed.
    order = overlap.where(is_cognate, 0)[(is_cognate | is_control) & is_usable]
    chosen = pairs.loc[order.sort_values(ascending=False, kind="stable").index]
    for side in ("word_a", "word_b"):
        chosen = chosen[~chosen[side].str.casefold().duplicated()]
    first = ["word_a", "word_b", "cognate"]
    columns = [*first, *pairs.columns.drop(first)]
    return chosen.sort_index()[columns].reset_index(drop=True)


def _is_one_word(text: str) -> bool:
    """Return whether the text has no spaces or marks, and enough letters for an overlap to show."""
    if not _WORD.fullmatch(text):
        return False
    return len(text) >= _LEAST_LETTERS or script_of(text) in ("Han", "Hangul")


def _known_words(language: str, beside: str) -> list[str]:
    """Return the common words of a built-in language, and none for any other.

    A corpus also holds foreign words. Those that are ten times as frequent in the language `beside`
    it are left out.
    """
    known, foreign = (
        common_words(code) if (code := code_of(name)) else {} for name in (language, beside)
    )
    return [word for word, zipf in known.items() if zipf + 1 > foreign.get(word, 0)]


def _occur_in(words: Sequence[str], language: str) -> np.ndarray:
    """Return whether each word is common in a built-in language, or has a long stem that it has.

    Readers have met such a spelling there, whether as a native word, a loan or a quotation.
    """
    if not (code := code_of(language)):
        return np.zeros(len(words), bool)
    zipf = wordfreq_zipf(code)
    common = set(zipf.index[zipf >= _LOAN_ZIPF])
    # A corpus quotes many rare foreign words whole, so only a word with an ending counts here.
    rarer = {_plain(word) for word in zipf.index[zipf >= _RARER_ZIPF] if len(word) >= _LONG_STEM}

    def has_rarer_stem(form: str) -> bool:
        return any(len(stem) >= _LONG_STEM and stem in rarer for stem in _stems(form) - {form})

    return np.array([w.casefold() in common or has_rarer_stem(_plain(w)) for w in words], bool)


def _plain(word: str) -> str:
    """Return its letters in a spelling that makes connect like conectar, and calm like kalm."""
    letters = word.lower() if word.isascii() and word.isalpha() else letters_of(word)
    return _DOUBLED.sub(r"\1", letters.replace("ph", "f").translate(_SAME_SOUNDS))


def _share_letters(word_a: str, word_b: str) -> bool:
    a, b = _plain(word_a), _plain(word_b)
    return any(a[at : at + _SHARED_LETTERS] in b for at in range(len(a) - _SHARED_LETTERS + 1))


def _without_ending(form: str) -> set[str]:
    """Return the words that the form could be with an ending added: hol for hole."""
    longest_ending = 2 if len(form) > _LEAST_STEM else 1
    return {
        form[:size] for size in range(max(_LEAST_LETTERS, len(form) - longest_ending), len(form))
    }


def _stems(form: str) -> set[str]:
    """Return the form, and what is left of it without an ending of up to two letters."""
    return {form[:size] for size in range(max(_LEAST_STEM, len(form) - 2), len(form))} | {form}


def _have_look_alikes(words: Sequence[str], vocabulary: Sequence[str]) -> np.ndarray:
    """Return whether each word looks like any in the `vocabulary`, whatever that one means.

    It may be a translation that the list lacks, as área is of area, or else a false friend.
    """
    candidates = set(map(_plain, vocabulary))
    stems = {stem for candidate in candidates for stem in _stems(candidate)}
    shortened = {stem for candidate in candidates for stem in _without_ending(candidate)}
    by_first_letter = defaultdict(list)
    for candidate in candidates:
        by_first_letter[candidate[:1]].append(candidate)

    def has_look_alike(form: str) -> bool:
        if not stems.isdisjoint(_stems(form)):
            return True
        if form in shortened or not candidates.isdisjoint(_without_ending(form)):
            return True
        # Nearly every short word is one letter from some word of the other language.
        cutoff = LOOK_ALIKE if len(form) >= _LEAST_STEM else _SHORT_LOOK_ALIKE
        nearest = extractOne(
            form, by_first_letter[form[:1]], scorer=Levenshtein.normalized_similarity,
            score_cutoff=cutoff - 1e-6,
        )  # fmt: skip
        return nearest is not None

    return np.array([has_look_alike(_plain(word)) for word in words], bool)
