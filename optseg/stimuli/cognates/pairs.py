"""Pairs of words across two languages: translations, and false friends."""

import numpy as np
import pandas as pd
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from optseg.core.errors import OptsegError
from optseg.core.progress import Progress
from optseg.files.tables.table import label_key
from optseg.phonology.distance import MOST_WORDS, close_pairs, distances
from optseg.phonology.networks import Network
from optseg.phonology.spelling import letters_of, spelling_overlap
from optseg.stimuli.cognates.detect import judge
from optseg.stimuli.cognates.wordlist import Wordlist

LEAST_CONCEPTS, MOST_PAIRS = 30, 100_000
# A false friend looks or sounds at least this much alike.
ALIKE_SPELLING, ALIKE_SOUND = 0.8, 0.88
SAME_SOUND = 0.9


def _with_overlaps(pairs: pd.DataFrame) -> pd.DataFrame:
    spelled = (pairs["spelling_a"] & pairs["spelling_b"]).to_numpy(bool)
    looks = [spelling_overlap(a, b) for a, b in zip(pairs["word_a"], pairs["word_b"], strict=True)]
    apart = distances(list(pairs["sounds_a"]), list(pairs["sounds_b"]))
    return pairs.assign(spelling_overlap=np.where(spelled, looks, np.nan), sound_overlap=1 - apart)


def judged_pairs(
    words: Wordlist, a: str, b: str, network: Network, progress: Progress
) -> pd.DataFrame:
    """Every word of `a` with every word of `b` for the same concept."""
    first, second = words.of(a), words.of(b)
    sizes = (first["concept"].value_counts() * second["concept"].value_counts()).dropna()
    if len(sizes) < LEAST_CONCEPTS:
        raise OptsegError(
            f"{a} and {b} share {len(sizes)} concepts. To tell cognates from chance, "
            f"{LEAST_CONCEPTS} are needed."
        )
    if sizes.sum() > MOST_PAIRS or max(len(first), len(second)) > MOST_WORDS:
        raise OptsegError(
            f"The limit is {MOST_WORDS:,} words a language, and {MOST_PAIRS:,} pairs."
        )
    # Sorted, so that the order of the rows cannot change a judgement.
    pairs = first.merge(second, on="concept", suffixes=("_a", "_b"))
    ordered = pairs.sort_values(["concept", "sounds_a", "sounds_b", "word_a", "word_b"])
    is_spelled = (ordered["spelling_a"] & ordered["spelling_b"]).mean() > 0.5
    spelled = [
        list(ordered[f"word_{side}"].where(ordered[f"spelling_{side}"], "")) for side in "ab"
    ]
    probability, columns = judge(
        (list(ordered["sounds_a"]), list(ordered["sounds_b"])),
        (spelled[0], spelled[1]) if is_spelled else None,
        pd.factorize(ordered["concept"])[0],
        network,
        progress,
    )
    judged = _with_overlaps(ordered.assign(columns=pd.Series(columns, ordered.index, object)))
    # Among unrelated languages the mixture has too little to go on, but a loan is plain to see.
    shorter = np.minimum(judged["sounds_a"].map(len), judged["sounds_b"].map(len))
    is_same = (judged["sound_overlap"] >= SAME_SOUND) | (judged["spelling_overlap"] == 1)
    probability = np.maximum(probability, 0.9 * (is_same & (shorter >= 3)).to_numpy())
    return judged.assign(probability=probability, cognate=probability > 0.5).sort_index()


def false_friends(words: Wordlist, a: str, b: str) -> pd.DataFrame:
    """Words that look or sound alike, and that the list gives no meaning in common. `related`
    marks those whose meanings seem to be close all the same."""

    def entries(language: str) -> pd.DataFrame:
        forms = words.of(language).assign(key=lambda forms: forms["word"].str.casefold())
        meanings = forms.groupby("key")["concept"].agg(lambda own: tuple(dict.fromkeys(own)))
        return forms.drop_duplicates("key").assign(concept=lambda own: own["key"].map(meanings))

    first, second = entries(a), entries(b)
    x, y = ([letters_of(word) for word in side["word"]] for side in (first, second))
    near = [close_pairs(list(first["sounds"]), list(second["sounds"]), 1 - ALIKE_SOUND)]
    for start in range(0, len(x), 1000):
        looks = cdist(x[start : start + 1000], y, scorer=Levenshtein.normalized_similarity)
        near.append(np.argwhere(looks >= ALIKE_SPELLING - 1e-6) + [start, 0])
    rows, others = np.unique(np.concatenate(near), axis=0).T
    sides = first.iloc[rows].add_suffix("_a"), second.iloc[others].add_suffix("_b")
    pairs = _with_overlaps(pd.concat([side.reset_index(drop=True) for side in sides], axis=1))
    differ = [
        not set(p) & set(q) for p, q in zip(pairs["concept_a"], pairs["concept_b"], strict=True)
    ]
    is_alike = (pairs["spelling_overlap"] >= ALIKE_SPELLING - 1e-6) | (
        pairs["sound_overlap"] >= ALIKE_SOUND - 1e-6
    )
    pairs = pairs[np.array(differ, bool) & is_alike]
    pairs = pairs.assign(related=_are_related(pairs, words, a, b))
    order = (
        pairs[["spelling_overlap", "sound_overlap"]]
        .mean(axis=1)
        .sort_values(ascending=False, kind="stable")
    )
    return pairs.loc[order.index].assign(
        **{c: pairs[c].map("; ".join) for c in ("concept_a", "concept_b")}
    )


def _are_related(pairs: pd.DataFrame, words: Wordlist, a: str, b: str) -> list[bool]:
    """A list gives a word few of its meanings. Dutch land is listed as "country" and English land
    as "land", but the Dutch for that is vasteland. Or another language has one word for both."""
    linked = {(x, y) for own in words.meanings for x in own for y in own}
    said = {own: words.of(own).groupby("concept")["word"].agg(list).to_dict() for own in (a, b)}

    def is_part(word: str, language: str, concepts: tuple[str, ...]) -> bool:
        own = letters_of(word)
        wholes = [letters_of(w) for concept in concepts for w in said[language].get(concept, [])]
        return len(own) >= 3 and any(
            len(whole) >= len(own) + 3 and own in (whole[: len(own)], whole[-len(own) :])
            for whole in wholes
        )

    return [
        is_part(row.word_a, a, row.concept_b)
        or is_part(row.word_b, b, row.concept_a)
        or any((label_key(x), label_key(y)) in linked for x in row.concept_a for y in row.concept_b)
        for row in pairs.itertuples()
    ]
