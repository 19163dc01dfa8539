"""Items that are too alike to stand in one experiment, as gonic, honic and ponic are.

Twins sound the same or are one edit apart, where swapping two letters is an edit. From 8 letters
on, two edits are too few as well. Two items are twins if they share a key, so none are compared.
"""

from collections import Counter
from functools import lru_cache
from itertools import combinations

from optseg.stimuli.nonwords.item import Item

LONG = 8


@lru_cache(30_000)
def _keys(form: str) -> frozenset[str]:
    size = len(form)
    keys = [f"{form[:i]}?{form[i + skip :]}" for skip in (0, 1) for i in range(size + 1 - skip)]
    for i in range(size - 1):
        first, second = sorted(form[i : i + 2])
        keys.append(f"{form[:i]}({first}{second}){form[i + 2 :]}")
    if size >= LONG:
        keys += [form, *(form[:i] + form[i + 1 :] for i in range(size))]
        pairs = combinations(range(size), 2)
        keys += [form[:i] + form[i + 1 : j] + form[j + 1 :] for i, j in pairs]
    return frozenset(keys)


def _all_keys(item: Item) -> list[str]:
    return [*_keys(item.form), f"/{item.sounds or item.form}/"]


class Twins:
    """The words and nonwords that are in use."""

    def __init__(self) -> None:
        self.items: Counter[Item] = Counter()
        self._used: Counter[str] = Counter()

    def add(self, item: Item) -> None:
        self.items[item] += 1
        self._used.update(_all_keys(item))

    def remove(self, item: Item) -> None:
        _take(self.items, item)
        for key in _all_keys(item):
            _take(self._used, key)

    def has_one_of(self, item: Item, besides: Item | None = None) -> bool:
        """`besides` is an item that would make way for it."""
        if item in self.items:
            return True
        shared = self._used.keys() & _all_keys(item)
        if not shared or besides is None:
            return bool(shared)
        return any(self._used[key] > 1 for key in shared) or not shared <= {*_all_keys(besides)}


def _take(counts: Counter, key: object) -> None:
    if (left := counts.pop(key)) > 1:
        counts[key] = left - 1
