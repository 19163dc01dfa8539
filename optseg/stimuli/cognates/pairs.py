"""Pairs of words across two languages: translations, and false friends.

A table of pairs has each word's columns of `Wordlist.forms`, with the endings `_a` and `_b`.
"""

import numpy as np
import pandas as pd
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from optseg.core.errors import OptsegError
from optseg.core.progress import Progress
from optseg.files.tables.names import label_key
from optseg.phonology.distance import MAX_COMPARED_WORDS, close_pairs, sound_distances
from optseg.phonology.networks import Network
from optseg.phonology.spelling import letters_of, spelling_overlap
from optseg.stimuli.cognates.detect import estimate_cognacy
from optseg.stimuli.cognates.wordlist import Wordlist

MIN_SHARED_CONCEPTS = 30
MAX_PAIRS = 100_000
# A false friend looks or sounds at least this much alike.
MIN_FALSE_FRIEND_SPELLING_OVERLAP = 0.8
MIN_FALSE_FRIEND_SOUND_OVERLAP = 0.88
# Translations that sound this much alike, or are spelled the same, have at least this probability.
MIN_LOAN_SOUND_OVERLAP = 0.9
MIN_LOAN_PROBABILITY = 0.9
_ROUNDING_MARGIN = 1e-6
_WORDS_PER_BATCH = 1000


def judge_translations(
    wordlist: Wordlist, language_a: str, language_b: str, network: Network, progress: Progress
) -> pd.DataFrame:
    """Return every pair of the two languages' words for one concept, judged for cognacy.

    Each pair gains `aligned_sounds`, `spelling_overlap`, `sound_overlap`, the `probability` that
    it is cognate, and `cognate`.
    """
    forms_a = wordlist.forms_of(language_a)
    forms_b = wordlist.forms_of(language_b)
    n_pairs = (forms_a["concept"].value_counts() * forms_b["concept"].value_counts()).dropna()
    if len(n_pairs) < MIN_SHARED_CONCEPTS:
        raise OptsegError(
            f"{language_a} and {language_b} share {len(n_pairs)} concepts. To tell cognates from "
            f"chance, {MIN_SHARED_CONCEPTS} are needed."
        )
    if n_pairs.sum() > MAX_PAIRS or max(len(forms_a), len(forms_b)) > MAX_COMPARED_WORDS:
        raise OptsegError(
            f"The limit is {MAX_COMPARED_WORDS:,} words a language, and {MAX_PAIRS:,} pairs."
        )
    pairs = forms_a.merge(forms_b, on="concept", suffixes=("_a", "_b"))
    # They are sorted, so that the order of the user's rows cannot change a judgement.
    pairs = pairs.sort_values(["concept", "sounds_a", "sounds_b", "word_a", "word_b"])
    spellings = None
    if (pairs["has_spelling_a"] & pairs["has_spelling_b"]).mean() > 0.5:
        spellings = (
            list(pairs["word_a"].where(pairs["has_spelling_a"], "")),
            list(pairs["word_b"].where(pairs["has_spelling_b"], "")),
        )
    sounds = list(pairs["sounds_a"]), list(pairs["sounds_b"])
    concepts = pd.factorize(pairs["concept"])[0]
    probability, alignments = estimate_cognacy(sounds, spellings, concepts, network, progress)
    pairs = _with_overlaps(pairs.assign(aligned_sounds=pd.Series(alignments, pairs.index, object)))
    # Among unrelated languages the mixture has too little to go on, but a loan is plain to see.
    probability = np.maximum(probability, np.where(_is_plain_loan(pairs), MIN_LOAN_PROBABILITY, 0))
    return pairs.assign(probability=probability, cognate=probability > 0.5).sort_index()


def _is_plain_loan(pairs: pd.DataFrame) -> pd.Series:
    """Return whether each pair's words have three sounds or more, and are all but the same."""
    shorter_length = np.minimum(pairs["sounds_a"].map(len), pairs["sounds_b"].map(len))
    is_same = (pairs["sound_overlap"] >= MIN_LOAN_SOUND_OVERLAP) | (pairs["spelling_overlap"] == 1)
    return is_same & (shorter_length >= 3)


def _with_overlaps(pairs: pd.DataFrame) -> pd.DataFrame:
    """Return the pairs with `sound_overlap`, and `spelling_overlap` where both have a spelling."""
    has_spellings = (pairs["has_spelling_a"] & pairs["has_spelling_b"]).to_numpy(bool)
    spelling_overlaps = list(map(spelling_overlap, pairs["word_a"], pairs["word_b"]))
    pair_distances = sound_distances(list(pairs["sounds_a"]), list(pairs["sounds_b"]))
    return pairs.assign(
        spelling_overlap=np.where(has_spellings, spelling_overlaps, np.nan),
        sound_overlap=1 - pair_distances,
    )


def find_false_friends(wordlist: Wordlist, language_a: str, language_b: str) -> pd.DataFrame:
    """Return the pairs that look or sound alike and have no concept in common, most alike first.

    The column `shares_meaning` marks those whose meanings seem to be close all the same.
    """
    pairs = _similar_pairs(
        _distinct_words(wordlist.forms_of(language_a)),
        _distinct_words(wordlist.forms_of(language_b)),
    )
    shares_no_concept = [
        set(concepts_a).isdisjoint(concepts_b)
        for concepts_a, concepts_b in zip(pairs["concept_a"], pairs["concept_b"], strict=True)
    ]
    pairs = pairs[np.array(shares_no_concept, bool)]
    pairs = pairs.assign(
        shares_meaning=_seem_to_share_meaning(pairs, wordlist, language_a, language_b),
        concept_a=pairs["concept_a"].map("; ".join),
        concept_b=pairs["concept_b"].map("; ".join),
    )
    overlap = pairs[["spelling_overlap", "sound_overlap"]].mean(axis=1)
    return pairs.loc[overlap.sort_values(ascending=False, kind="stable").index]


def _distinct_words(forms: pd.DataFrame) -> pd.DataFrame:
    """Return one row for each word, whatever its case, with all its concepts as a tuple."""
    forms = forms.assign(key=forms["word"].str.casefold())
    concepts = forms.groupby("key")["concept"].agg(lambda names: tuple(dict.fromkeys(names)))
    words = forms.drop_duplicates("key")
    return words.assign(concept=words["key"].map(concepts))


def _similar_pairs(words_a: pd.DataFrame, words_b: pd.DataFrame) -> pd.DataFrame:
    """Return each pair of words that looks or sounds enough alike to be a false friend."""
    min_spelling_overlap = MIN_FALSE_FRIEND_SPELLING_OVERLAP - _ROUNDING_MARGIN
    min_sound_overlap = MIN_FALSE_FRIEND_SOUND_OVERLAP - _ROUNDING_MARGIN
    max_distance = 1 - MIN_FALSE_FRIEND_SOUND_OVERLAP
    row_pairs = [close_pairs(list(words_a["sounds"]), list(words_b["sounds"]), max_distance)]
    letters_a = [letters_of(word) for word in words_a["word"]]
    letters_b = [letters_of(word) for word in words_b["word"]]
    for start in range(0, len(letters_a), _WORDS_PER_BATCH):
        batch = letters_a[start : start + _WORDS_PER_BATCH]
        overlaps = cdist(batch, letters_b, scorer=Levenshtein.normalized_similarity)
        row_pairs.append(np.argwhere(overlaps >= min_spelling_overlap) + [start, 0])
    rows_a, rows_b = np.unique(np.concatenate(row_pairs), axis=0).T
    side_a = words_a.iloc[rows_a].add_suffix("_a").reset_index(drop=True)
    side_b = words_b.iloc[rows_b].add_suffix("_b").reset_index(drop=True)
    pairs = _with_overlaps(pd.concat([side_a, side_b], axis=1))
    looks_alike = pairs["spelling_overlap"] >= min_spelling_overlap
    sounds_alike = pairs["sound_overlap"] >= min_sound_overlap
    return pairs[looks_alike | sounds_alike]


def _seem_to_share_meaning(
    pairs: pd.DataFrame, wordlist: Wordlist, language_a: str, language_b: str
) -> list[bool]:
    """Return whether each pair's meanings seem close, although the list has them as two concepts.

    A list gives a word few of its meanings. Dutch land is listed as "country" and English land as
    "land", but the Dutch for that is vasteland. Or some language has one word for both concepts.
    """
    colexified = {(x, y) for group in wordlist.colexifications for x in group for y in group}
    words_by_concept = {
        language: wordlist.forms_of(language).groupby("concept")["word"].agg(list).to_dict()
        for language in (language_a, language_b)
    }

    def is_part_of_compound(word: str, language: str, concepts: tuple[str, ...]) -> bool:
        """Return whether the word starts or ends a longer word for one of these concepts."""
        part = letters_of(word)
        wholes = [
            letters_of(whole)
            for concept in concepts
            for whole in words_by_concept[language].get(concept, [])
        ]
        return len(part) >= 3 and any(
            len(whole) >= len(part) + 3 and (whole.startswith(part) or whole.endswith(part))
            for whole in wholes
        )

    def are_colexified(concepts_a: tuple[str, ...], concepts_b: tuple[str, ...]) -> bool:
        """Return whether any language has one word for a concept from each side."""
        return any(
            (label_key(a), label_key(b)) in colexified for a in concepts_a for b in concepts_b
        )

    return [
        is_part_of_compound(pair.word_a, language_a, pair.concept_b)
        or is_part_of_compound(pair.word_b, language_b, pair.concept_a)
        or are_colexified(pair.concept_a, pair.concept_b)
        for pair in pairs.itertuples()
    ]
