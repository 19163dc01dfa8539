"""The one builder of word families. A language, or any other caller, gives only its rules."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from math import inf
from typing import Any

import scipy

Key = Hashable  # what a word is filed under, such as its stem or its row number


@dataclass(frozen=True)
class Links:
    """Pairs of keys whose families are joined, in this order, as far as the limits allow."""

    pairs: Sequence[tuple[Key, Key]]
    max_family_size: float = inf  # in keys
    # Links may run on and on, as they do among short nonwords. Where they connect more families
    # than this, two of those join only if over half of the pairs between their keys are linked.
    max_chain_size: float = inf


@dataclass(frozen=True)
class FamilyRules:
    """What makes the words of a list relatives."""

    keys: Sequence[tuple[Key, ...]]  # one or more for each word; words that share one are relatives
    links: Sequence[Links] = ()  # further relations between keys, the surest kind first


def build_families(rules: FamilyRules) -> list[Any]:
    """Return a name for each word's family, which is one of that family's keys.

    >>> stems = [("sing",), ("song",), ("sing",), ("sink",)]
    >>> build_families(FamilyRules(stems, [Links([("sing", "song")])]))
    ['sing', 'sing', 'sing', 'sink']
    """
    if not rules.links and all(len(keys) == 1 for keys in rules.keys):
        # Nothing can join two keys, and scipy's clustering is slow to import.
        return [keys[0] for keys in rules.keys]
    families = scipy.cluster.hierarchy.DisjointSet()
    for keys in dict.fromkeys(rules.keys):
        for key in keys:
            families.add(key)
        for key in keys[1:]:
            families.merge(keys[0], key)
    for links in rules.links:
        _join_linked_families(families, links)
    return [families[keys[0]] for keys in rules.keys]


def _join_linked_families(families: Any, links: Links) -> None:
    """Merge the linked families of a DisjointSet, within the limits. New keys are added to it."""
    for first_key, second_key in links.pairs:
        families.add(first_key)
        families.add(second_key)
    pairs = [(families[first_key], families[second_key]) for first_key, second_key in links.pairs]
    pairs = [(first, second) for first, second in pairs if first != second]
    chains = None if links.max_chain_size == inf else _Chains(pairs, links.max_chain_size)
    for first, second in pairs:
        # Either family may have grown, and changed its name, through an earlier pair.
        a, b = families[first], families[second]
        size_a, size_b = families.subset_size(a), families.subset_size(b)
        if a == b or size_a + size_b > links.max_family_size:
            continue
        if chains is None:
            families.merge(a, b)
        elif chains.may_join(a, b, n_key_pairs=size_a * size_b):
            families.merge(a, b)
            survivor = families[a]
            chains.move_links(b if survivor == a else a, survivor)


class _Chains:
    """Which families some links connect, and how many of the links run between any two."""

    def __init__(self, family_pairs: list[tuple[Key, Key]], max_chain_size: float) -> None:
        """Count the links. `family_pairs` has the names of the two families at each link's ends."""
        self._max_chain_size = max_chain_size
        self._connected = scipy.cluster.hierarchy.DisjointSet(
            family for pair in family_pairs for family in pair
        )
        self._link_counts: dict[Key, Counter[Key]] = defaultdict(Counter)
        for a, b in family_pairs:
            self._connected.merge(a, b)
            self._link_counts[a][b] += 1
            self._link_counts[b][a] += 1

    def may_join(self, a: Key, b: Key, n_key_pairs: int) -> bool:
        """Return whether two families are in a short chain, or have most pairs of keys linked."""
        is_short_chain = self._connected.subset_size(a) <= self._max_chain_size
        return is_short_chain or 2 * self._link_counts[a][b] > n_key_pairs

    def move_links(self, absorbed: Key, survivor: Key) -> None:
        """Count the links of a family as links of the family into which it has been merged."""
        for neighbour, count in self._link_counts.pop(absorbed).items():
            del self._link_counts[neighbour][absorbed]
            if neighbour != survivor:
                self._link_counts[survivor][neighbour] += count
                self._link_counts[neighbour][survivor] += count
