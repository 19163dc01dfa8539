"""Families of related items, such as walk, walked and rewalk, or Caitlin and Kaitlyn.

Relatives share scores for reasons other than their sounds, so a model that trains on one and is
tested on another only shows that it has a memory. Families come from the items alone, never from
their scores.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cache
from itertools import combinations
from math import comb
from operator import eq

import numpy as np
import pandas as pd
from rapidfuzz.distance import OSA
from rapidfuzz.process import cdist

from optseg.features.families import word_families
from optseg.languages import language_pack
from optseg.languages.families import FamilyRules, Links, build_families
from optseg.phonology.ipa import Word
from optseg.phonology.spelling import letters_of

Pair = tuple[int, int]  # the indices of two items
AffixesByStem = dict[str, dict[int, tuple[str, str]]]  # stem: item's index: its prefix and suffix
MAX_CHAIN_FAMILIES = 5  # that may join through one link each
MAX_AFFIX_LETTERS = 6
NEAR_SIMILARITY = 0.75  # one edit in four letters
FAIRLY_NEAR_SIMILARITY = 0.66  # two edits in six letters
_WORDS_PER_BATCH = 512


def find_families(texts: Sequence[str], sounds: Sequence[Word], language: str) -> np.ndarray:
    """Return a number for each text's family, from the texts' spellings, sounds and stems.

    `sounds` has each text's pronunciation, which may be empty, and `language` is a code or name.
    """
    # Digits tell items apart, as in face01 and face02, and make no relatives.
    words = ["" if any(map(str.isdigit, text)) else letters_of(text) for text in texts]
    roots = _paradigm_roots(words)
    sure_links = [
        _links_between_equals([text.casefold() for text in texts]),
        _links_between_equals(words),
        _links_between_equals(sounds),
        _links_between_equals(roots),
        _links_between_equals(word_families(words, language_pack(language)).tolist()),
    ]
    return _family_numbers(len(texts), sure_links + _links_between_similar_words(words, roots))


def families_from_groups(texts: Sequence[str], groups: Sequence[str]) -> np.ndarray:
    """Return a number for each text's family, from the user's groups, where "" is no group.

    Texts that differ only in case are one family too, since most models see them as one.
    """
    same_text = _links_between_equals([text.casefold() for text in texts])
    return _family_numbers(len(texts), [_links_between_equals(groups), same_text])


def _family_numbers(n_items: int, links: list[Links]) -> np.ndarray:
    """Build families from links between the items' indices, and number them from 0 in order."""
    rules = FamilyRules([(item,) for item in range(n_items)], links)
    return pd.factorize(np.array(build_families(rules)))[0]


def _links_between_equals(values: Iterable[Hashable]) -> Links:
    """Link each item to the first that has the same value. An empty value links nothing."""
    first_item_with: dict[Hashable, int] = {}
    pairs = []
    for item, value in enumerate(values):
        if value:
            pairs.append((first_item_with.setdefault(value, item), item))
    return Links(pairs)


def _links_between_similar_words(words: list[str], roots: list[str]) -> list[Links]:
    """Return three kinds of link, the surest first: regular affixes, near, and fairly near words.

    `roots` has each word's paradigm root, or "". Likenesses that chance explains make no link.
    """
    # What more items than this share is a feature of the set, and no stem.
    max_family_size = min(max(12, len(words) // 5), 200)
    affixes_by_stem = _possible_stems(words, roots, max_family_size)
    regular_pairs = _regularly_affixed_pairs(affixes_by_stem, len(words))
    stem_pairs = {*regular_pairs, *_pairs_with_a_long_stem(affixes_by_stem)}
    similarities = _similar_spellings(words, max_family_size)
    near_pairs = {pair for pair, value in similarities.items() if value >= NEAR_SIMILARITY}
    linked_pairs = _pairs_beyond_chance({*stem_pairs, *similarities}, words)

    def nearest_first(pairs: set[Pair]) -> list[Pair]:
        """Sort pairs by the edit distance per letter between their words."""
        return sorted(pairs, key=lambda p: (OSA.normalized_distance(words[p[0]], words[p[1]]), p))

    regular = [pair for pair in regular_pairs if pair in linked_pairs]
    near = nearest_first(linked_pairs & (stem_pairs | near_pairs))
    return [
        Links(regular, max_family_size, MAX_CHAIN_FAMILIES),
        Links(near, max_family_size, MAX_CHAIN_FAMILIES),
        Links(nearest_first(linked_pairs), max_family_size, max_chain_size=0),
    ]


def _count_nearly_whole_words(words: list[str]) -> Counter[str]:
    """Count, for each string of 3 letters or more, the words that add at most two letters to it."""
    return Counter(word[: len(word) - n] for word in words for n in range(3) if len(word) - n >= 3)


def _paradigm_roots(words: list[str]) -> list[str]:
    """Return the start that each word shares with many forms, as rigol- in a French verb, or "".

    Such a root may be commoner than its endings, like a prefix. But only a root has several forms
    that add next to nothing to it.
    """
    n_nearly_whole = _count_nearly_whole_words(words)
    word_lengths_by_start = defaultdict(list)
    for word in words:
        for n_letters in range(3, min(len(word), 30) + 1):
            word_lengths_by_start[word[:n_letters]].append(len(word))

    def is_root(start: str) -> bool:
        """Return whether many words of several lengths start so, and three add little to it."""
        lengths = word_lengths_by_start[start]
        min_words = max(6, len(words) / (50 if len(start) == 3 else 100))
        max_words = max(12, len(words) / 3)
        has_many_words = min_words <= len(lengths) <= max_words
        return has_many_words and n_nearly_whole[start] >= 3 and len(set(lengths)) > 1

    def shortest_root(word: str) -> str:
        """Return the word's shortest start that is a root, or "" if none is."""
        min_letters = max(3, len(word) - MAX_AFFIX_LETTERS - 2)
        starts = (word[:n_letters] for n_letters in range(min_letters, len(word) + 1))
        return next(filter(is_root, starts), "")

    return [shortest_root(word) for word in words]


def _splits(word: str) -> Iterator[tuple[str, str, str]]:
    """Yield each way to read a word as a prefix, a stem of three or more letters, and a suffix."""
    for start in range(MAX_AFFIX_LETTERS + 1):
        for end in range(max(start + 3, len(word) - MAX_AFFIX_LETTERS), len(word) + 1):
            yield word[:start], word[start:end], word[end:]


def _possible_stems(words: list[str], roots: list[str], max_words_per_stem: int) -> AffixesByStem:
    """Return, for each stem, the items that may be built on it, each with its prefix and suffix.

    Affixes are learned from the items, so this works in any language: in overcook and undercook,
    "cook" is the stem because fewer items have it than start with "over" or "under".
    """
    nearly_whole = _count_nearly_whole_words(words)
    affix_lengths = range(1, MAX_AFFIX_LETTERS + 1)
    n_with_stem = Counter(stem for word in words for stem in {stem for _, stem, _ in _splits(word)})
    n_with_prefix = Counter(word[:n] for word in words for n in affix_lengths if n <= len(word))
    n_with_suffix = Counter(word[-n:] for word in words for n in affix_lengths if n <= len(word))
    # The empty affix counts as commoner than any stem.
    n_with_prefix[""] = n_with_suffix[""] = len(words) + 1
    affixes_by_stem: AffixesByStem = defaultdict(dict)
    for item, (word, root) in enumerate(zip(words, roots, strict=True)):
        for prefix, stem, suffix in _splits(word):
            is_in_the_ending = root != "" and len(prefix) >= len(root) - 1
            if is_in_the_ending or not 2 <= n_with_stem[stem] <= max_words_per_stem:
                continue
            is_most_of_word = len(stem) >= len(word) * (0.5 if stem in nearly_whole else 0.7)
            has_common_affixes = (
                min(n_with_prefix[prefix], n_with_suffix[suffix]) > n_with_stem[stem]
            )
            is_middle = prefix != "" and suffix != ""
            is_short_middle = is_middle and stem not in nearly_whole and len(stem) < 5
            if is_most_of_word or (has_common_affixes and not is_short_middle):
                affixes_by_stem[stem][item] = prefix, suffix
    return affixes_by_stem


def _regularly_affixed_pairs(affixes_by_stem: AffixesByStem, n_items: int) -> list[Pair]:
    """Return the pairs with one stem whose affixes alternate in many pairs, as -s and -ed do.

    The pairs with the commonest alternation come first.
    """
    alternation_of_pair = {}
    for stem in sorted(affixes_by_stem, key=len):  # A pair's longest stem then has the last word.
        for (a, a_affixes), (b, b_affixes) in combinations(affixes_by_stem[stem].items(), 2):
            alternation_of_pair[a, b] = frozenset((a_affixes, b_affixes))
    alternation_counts = Counter(alternation_of_pair.values())
    support = {pair: alternation_counts[affixes] for pair, affixes in alternation_of_pair.items()}
    regular_pairs = [pair for pair in support if support[pair] >= max(3, n_items / 50)]
    return sorted(regular_pairs, key=lambda pair: (-support[pair], pair))


def _pairs_with_a_long_stem(affixes_by_stem: AffixesByStem) -> Iterator[Pair]:
    """Yield the pairs that share a stem of 4 letters or more. Three are often shared by chance."""
    for stem, items in affixes_by_stem.items():
        if len(stem) > 3:
            yield from combinations(items, 2)


def _similar_spellings(words: list[str], max_neighbours: int) -> dict[Pair, float]:
    """Return the similarity, up to 1, of each pair whose spellings are at least fairly near."""
    similarity_of_pair = {}
    for start in range(0, len(words), _WORDS_PER_BATCH):
        similarities = cdist(
            words[start : start + _WORDS_PER_BATCH],
            words[start:],
            scorer=OSA.normalized_similarity,
            score_cutoff=FAIRLY_NEAR_SIMILARITY,
            dtype=np.float32,
        )
        # An item with very many neighbours is in a dense set, where a near spelling means nothing.
        similarities[np.count_nonzero(similarities, axis=1) > max_neighbours] = 0
        for a, b in (np.argwhere(similarities) + start).tolist():
            # In three letters, as in bat and cat, one edit makes another word.
            if a < b and max(len(words[a]), len(words[b])) > 3:
                similarity_of_pair[a, b] = float(similarities[a - start, b - start])
    return similarity_of_pair


def _pairs_beyond_chance(pairs: set[Pair], words: list[str]) -> set[Pair]:
    """Return the pairs without those that any such items would have, as CVCV has baku and baki.

    Pairs of one length that differ at the same positions are of one pattern. A pattern goes if it
    would be about as common with each position's letters dealt out at random.
    """
    words_by_length = defaultdict(list)
    for word in words:
        words_by_length[len(word)].append(word)
    pairs_by_pattern = defaultdict(list)  # A pattern says, for each position, if the letters agree.
    for a, b in pairs:
        if len(words[a]) == len(words[b]):
            pairs_by_pattern[tuple(map(eq, words[a], words[b]))].append((a, b))

    @cache
    def chance_of_same_letter(length: int) -> np.ndarray:
        """Return the chance that two words of this length share a letter, at each position."""
        letter_counts = map(Counter, zip(*words_by_length[length], strict=True))
        n_agreeing = [sum(comb(n, 2) for n in counts.values()) for counts in letter_counts]
        return np.array(n_agreeing) / comb(len(words_by_length[length]), 2)

    kept_pairs = set(pairs)
    for pattern, pattern_pairs in pairs_by_pattern.items():
        n_words = len(words_by_length[len(pattern)])
        if n_words < 20:  # From a few words of a length, the chances cannot be told.
            continue
        agreement = chance_of_same_letter(len(pattern))
        n_expected = comb(n_words, 2) * np.where(pattern, agreement, 1 - agreement).prod()
        if len(pattern_pairs) < 1.5 * n_expected + 2 * n_expected**0.5:
            kept_pairs.difference_update(pattern_pairs)
    return kept_pairs
