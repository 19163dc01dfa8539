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
from scipy.cluster.hierarchy import DisjointSet

from optseg.features.stems import stems
from optseg.languages import pack
from optseg.phonology.ipa import Word
from optseg.phonology.spelling import letters_of

Pair = tuple[int, int]
Stems = dict[str, dict[int, tuple[str, str]]]  # stem: item: its prefix and suffix
LONGEST_CHAIN = 5  # of families that may join through one link each
LONGEST_AFFIX = 6
NEAR, FAIRLY_NEAR = 0.75, 0.66  # one edit in four letters; two in six


def find_families(texts: Sequence[str], sounds: Sequence[Word], language: str) -> np.ndarray:
    """A number for each text's family. The surest kinds of link are made first."""
    # Digits tell items apart, as in face01 and face02, and make no relatives.
    spelled = ["" if any(map(str.isdigit, text)) else letters_of(text) for text in texts]
    families = DisjointSet(range(len(texts)))
    roots = _paradigm_roots(spelled)
    same: list[Sequence[Hashable]] = [[text.casefold() for text in texts], spelled, sounds, roots]
    same.append(stems(spelled, pack(language)).tolist())
    for keys in same:
        _join_equal(families, keys)
    # What more items than this share is a feature of the set, and no stem.
    largest = min(max(12, len(texts) // 5), 200)
    regular, same_stem = _sharing_a_stem(_stems(spelled, roots, largest), len(texts))
    alike = _near_spellings(spelled, largest)
    linked = _beyond_chance({*regular, *same_stem, *alike}, spelled)
    near = linked & {*regular, *same_stem, *(pair for pair in alike if alike[pair] >= NEAR)}

    def nearest_first(pairs: set[Pair]) -> list[Pair]:
        return sorted(pairs, key=lambda p: (OSA.normalized_distance(*(spelled[i] for i in p)), p))

    _join(families, [pair for pair in regular if pair in linked], LONGEST_CHAIN, largest)
    _join(families, nearest_first(near), LONGEST_CHAIN, largest)
    _join(families, nearest_first(linked), 0, largest)
    return _numbered(families)


def given_families(texts: Sequence[str], groups: Sequence[str]) -> np.ndarray:
    """The user's groups. Texts that differ only in case join too: most models see them as one."""
    families = DisjointSet(range(len(texts)))
    _join_equal(families, groups)
    _join_equal(families, [text.casefold() for text in texts])
    return _numbered(families)


def _numbered(families: DisjointSet) -> np.ndarray:
    return pd.factorize(np.array([families[item] for item in range(len(families))]))[0]


def _join_equal(families: DisjointSet, keys: Iterable[Hashable]) -> None:
    first: dict[Hashable, int] = {}
    for item, key in enumerate(keys):
        if key:
            families.merge(first.setdefault(key, item), item)


def _nearly_whole(words: list[str]) -> Counter[str]:
    """How many words each string is, but for an ending of at most two letters."""
    return Counter(word[: len(word) - n] for word in words for n in range(3) if len(word) - n >= 3)


def _paradigm_roots(words: list[str]) -> list[str]:
    """The start that a word shares with many forms, as rigol- in a French verb; or else "".

    Such a root may be commoner than its endings, like a prefix. But only a root has several forms
    that add next to nothing to it.
    """
    whole = _nearly_whole(words)
    lengths = defaultdict(list)  # of the words that have each start
    for word in words:
        for n in range(3, min(len(word), 30) + 1):
            lengths[word[:n]].append(len(word))

    def is_root(start: str) -> bool:
        least = max(6, len(words) / (50 if len(start) == 3 else 100))
        is_many = least <= len(lengths[start]) <= max(12, len(words) / 3)
        return is_many and whole[start] >= 3 and len(set(lengths[start])) > 1

    def starts(word: str) -> Iterator[str]:
        return (word[:n] for n in range(max(3, len(word) - LONGEST_AFFIX - 2), len(word) + 1))

    return [next(filter(is_root, starts(word)), "") for word in words]


def _cuts(word: str) -> Iterator[tuple[str, str, str]]:
    """Each way to read a word as a prefix, a stem of three or more letters, and a suffix."""
    for start in range(LONGEST_AFFIX + 1):
        for end in range(max(start + 3, len(word) - LONGEST_AFFIX), len(word) + 1):
            yield word[:start], word[start:end], word[end:]


def _stems(words: list[str], roots: list[str], largest: int) -> Stems:
    """The items that may be built on each stem, and with which affixes.

    Affixes are learned from the items, so this works in any language: in overcook and undercook,
    "cook" is the stem because fewer items have it than start with "over" or "under".
    """
    whole, lengths = _nearly_whole(words), range(1, LONGEST_AFFIX + 1)
    having = Counter(stem for word in words for stem in {stem for _, stem, _ in _cuts(word)})
    starting = Counter(word[:n] for word in words for n in lengths if n <= len(word))
    ending = Counter(word[-n:] for word in words for n in lengths if n <= len(word))
    starting[""] = ending[""] = len(words) + 1
    found: Stems = defaultdict(dict)
    for item, word in enumerate(words):
        for prefix, stem, suffix in _cuts(word):
            is_ending = roots[item] and len(prefix) >= len(roots[item]) - 1
            if is_ending or not 2 <= having[stem] <= largest:
                continue
            is_most = len(stem) >= len(word) * (0.5 if stem in whole else 0.7)
            has_affixes = min(starting[prefix], ending[suffix]) > having[stem]
            is_inside = prefix and suffix and stem not in whole and len(stem) < 5
            if is_most or (has_affixes and not is_inside):
                found[stem][item] = prefix, suffix
    return found


def _sharing_a_stem(stems_of: Stems, count: int) -> tuple[list[Pair], list[Pair]]:
    """Pairs whose affixes alternate in many others, as -s and -ed do, with the commonest first;
    and all pairs with a stem of four or more letters. Three are often shared by chance."""
    alternation, same_stem = {}, []
    for stem in sorted(stems_of, key=len):  # so that a pair's longest stem has the last word
        for (a, first), (b, second) in combinations(stems_of[stem].items(), 2):
            alternation[a, b] = frozenset((first, second))
            same_stem += [(a, b)] * (len(stem) > 3)
    seen = Counter(alternation.values())
    support = {pair: seen[affixes] for pair, affixes in alternation.items()}
    regular = [pair for pair in support if support[pair] >= max(3, count / 50)]
    return sorted(regular, key=lambda pair: (-support[pair], pair)), same_stem


def _near_spellings(words: list[str], largest: int) -> dict[Pair, float]:
    """The pairs that are at least fairly near, and their similarity."""
    found = {}
    for start in range(0, len(words), 512):
        alike = cdist(
            words[start : start + 512],
            words[start:],
            scorer=OSA.normalized_similarity,
            score_cutoff=FAIRLY_NEAR,
            dtype=np.float32,
        )
        # An item with very many neighbours is in a dense set, where a near spelling means nothing.
        alike[np.count_nonzero(alike, axis=1) > largest] = 0
        for a, b in (np.argwhere(alike) + start).tolist():
            # In three letters, as in bat and cat, one edit makes another word.
            if a < b and max(len(words[a]), len(words[b])) > 3:
                found[a, b] = float(alike[a - start, b - start])
    return found


def _beyond_chance(pairs: set[Pair], words: list[str]) -> set[Pair]:
    """Without the pairs that any set of such items would have, as baku and baki among CVCV items.

    Pairs of one length that differ at the same places are of one pattern. A pattern goes if it
    would be about as common with each place's letters dealt out at random.
    """
    by_length, by_pattern = defaultdict(list), defaultdict(list)
    for word in words:
        by_length[len(word)].append(word)
    for a, b in pairs:
        if len(words[a]) == len(words[b]):
            by_pattern[tuple(map(eq, words[a], words[b]))].append((a, b))

    @cache
    def agreement(length: int) -> np.ndarray:
        """The chance that two of the words have the same letter, at each place."""
        places = (Counter(letters).values() for letters in zip(*by_length[length], strict=True))
        same = [sum(comb(count, 2) for count in counts) for counts in places]
        return np.array(same) / comb(len(by_length[length]), 2)

    kept = set(pairs)
    for pattern, own in by_pattern.items():
        chances = np.where(pattern, agreement(len(pattern)), 1 - agreement(len(pattern)))
        expected = comb(len(by_length[len(pattern)]), 2) * chances.prod()
        # From a few words of a length, the chances cannot be told.
        if len(by_length[len(pattern)]) >= 20 and len(own) < 1.5 * expected + 2 * expected**0.5:
            kept.difference_update(own)
    return kept


def _join(families: DisjointSet, pairs: list[Pair], longest_chain: int, largest: int) -> None:
    """Join linked families. Where the links run on and on, as among short nonwords, two families
    join only if more than half of the pairs between them are linked."""
    pairs = [(families[a], families[b]) for a, b in pairs]
    pairs = [(a, b) for a, b in pairs if a != b]
    chains = DisjointSet(family for pair in pairs for family in pair)
    links: dict[int, Counter[int]] = defaultdict(Counter)
    for a, b in pairs:
        chains.merge(a, b)
        links[a][b] += 1
        links[b][a] += 1
    for first, second in pairs:
        a, b = families[first], families[second]
        size_a, size_b = families.subset_size(a), families.subset_size(b)
        if a == b or size_a + size_b > largest:
            continue
        if chains.subset_size(first) <= longest_chain or 2 * links[a][b] > size_a * size_b:
            families.merge(a, b)
            kept, gone = (a, b) if families[a] == a else (b, a)
            for other, count in links.pop(gone).items():
                del links[other][gone]
                if other != kept:
                    links[kept][other] += count
                    links[other][kept] += count
