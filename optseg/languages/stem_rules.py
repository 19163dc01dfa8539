"""Rules for word families that suit any language: a stemmer, and links between similar stems."""

from collections.abc import Callable, Sequence

from rapidfuzz.distance import Prefix

from optseg.core.slow_imports import nltk
from optseg.languages.families import FamilyRules, Links

# Stems are relatives if they start with enough letters in common, and have few left over.
MIN_SHARED_LETTERS = 6
MAX_LEFTOVER_LETTERS = 4
MAX_STEMS_PER_FAMILY = 4  # so that a chain of similar stems cannot join unrelated words


def snowball_stemmer(language_name: str) -> Callable[[str], str]:
    """Return Snowball's stemmer for a language, or one that changes nothing if there is none."""
    if language_name.lower() in nltk.stem.SnowballStemmer.languages:
        return nltk.stem.SnowballStemmer(language_name.lower()).stem
    return str


def general_family_rules(
    base_forms: Sequence[str], language_name: str, parent_of: Callable[[str], str]
) -> FamilyRules:
    """Return rules that file each word under its stem, and link similar and derived stems.

    `parent_of` returns the word from which a word is derived, or else the word itself.
    """
    stem = snowball_stemmer(language_name)
    stem_of_word = {word: stem(word) for word in dict.fromkeys(base_forms)}
    derivations = []
    for word, word_stem in stem_of_word.items():
        parent = parent_of(word)
        if parent != word:
            derivations.append((word_stem, stem(parent)))
    similar_stems = _pairs_with_a_long_common_start(sorted(set(stem_of_word.values())))
    return FamilyRules(
        keys=[(stem_of_word[word],) for word in base_forms],
        links=[Links(similar_stems, MAX_STEMS_PER_FAMILY), Links(derivations)],
    )


def _pairs_with_a_long_common_start(sorted_stems: list[str]) -> list[tuple[str, str]]:
    """Return the pairs of stems that differ only in a few last letters, the most similar first."""
    rank_of_pair = {}
    for index, a in enumerate(sorted_stems):
        for b in sorted_stems[index + 1 : index + 1 + MAX_STEMS_PER_FAMILY]:
            if a[:MIN_SHARED_LETTERS] != b[:MIN_SHARED_LETTERS]:
                break
            n_shared = Prefix.similarity(a, b)
            n_leftover = len(a) + len(b) - 2 * n_shared
            max_leftover = MAX_LEFTOVER_LETTERS
            if n_shared < len(a):
                # Where both stems go on, their start may be little more than a prefix: "weiter-".
                max_leftover = min(max_leftover, n_shared - MIN_SHARED_LETTERS + 1)
            if n_leftover <= max_leftover:
                rank_of_pair[a, b] = n_leftover, -n_shared
    return sorted(rank_of_pair, key=lambda pair: (rank_of_pair[pair], pair))
