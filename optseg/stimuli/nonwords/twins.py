"""Items that are too alike to stand in one experiment, as gonic, honic and ponic are.

Twins sound the same or are one edit apart, where swapping two letters is an edit. From 8 letters
on, two edits are too few as well. Two items are twins if they share a key, so none are compared.
"""

from functools import lru_cache
from itertools import combinations

from optseg.stimuli.nonwords.item import Item
from optseg.stimuli.nonwords.letters import less_a_letter

LONG = 8


@lru_cache(30_000)
def _keys(form: str) -> tuple[str, ...]:
    """In a fixed order, so that a seed gives the same nonwords in every process."""
    size = len(form)
    keys = [f"{form[:i]}?{form[i + skip :]}" for skip in (0, 1) for i in range(size + 1 - skip)]
    for i in range(size - 1):
        first, second = sorted(form[i : i + 2])
        keys.append(f"{form[:i]}({first}{second}){form[i + 2 :]}")
    keys += [form] * (size >= LONG - 2)
    if size >= LONG:
        keys += sorted(less_a_letter(form))
        pairs = combinations(range(size), 2)
        keys += [form[:i] + form[i + 1 : j] + form[j + 1 :] for i, j in pairs]
    return tuple(dict.fromkeys(keys))


def keys_of(item: Item) -> list[str]:
    return [*_keys(item.form), f"/{item.sounds or item.form}/"]


class Twins:
    """The words and nonwords that are in use."""

    def __init__(self) -> None:
        self.items: set[Item] = set()
        self._holders: dict[str, list[Item]] = {}
        # The twin that each item was last found to have. Most are asked about again and again.
        self._found: dict[Item, Item] = {}

    def add(self, item: Item) -> None:
        self.items.add(item)
        for key in keys_of(item):
            self._holders.setdefault(key, []).append(item)

    def remove(self, item: Item) -> None:
        self.items.remove(item)
        for key in keys_of(item):
            self._holders[key].remove(item)

    def has_one_of(self, item: Item, besides: Item | None = None) -> bool:
        """`besides` is an item that would make way for it."""
        last = self._found.get(item)
        if item in self.items or (last in self.items and last is not besides):
            return True
        for key in filter(self._holders.__contains__, keys_of(item)):
            for holder in self._holders[key]:
                if holder is not besides:
                    self._found[item] = holder
                    return True
        return False

    def last_found_for(self, item: Item) -> Item | None:
        return self._found.get(item)
