"""Items that are too alike to stand in one experiment, as gonic, honic and ponic are.

Such near duplicates sound the same or are one edit apart, where swapping two letters is an edit.
From 8 letters on, two edits are too few as well. Two items are near duplicates if they share a
key, so no two need be compared.
"""

from functools import lru_cache
from itertools import combinations

from optseg.stimuli.letters import one_letter_deletions
from optseg.stimuli.nonwords.item import Item

TOO_ALIKE_REASON = "too like another word or nonword of the set"
_LONG_FORM_LETTERS = 8


@lru_cache(30_000)
def _spelling_keys(form: str) -> tuple[str, ...]:
    """Return the keys that a form shares with each spelling that is too few edits away.

    Their order is fixed, so that a seed gives the same nonwords in every process.
    """
    length = len(form)
    keys = [f"{form[:i]}?{form[i:]}" for i in range(length + 1)]
    keys += [f"{form[:i]}?{form[i + 1 :]}" for i in range(length)]
    for i in range(length - 1):
        first, second = sorted(form[i : i + 2])
        keys.append(f"{form[:i]}({first}{second}){form[i + 2 :]}")
    if length >= _LONG_FORM_LETTERS - 2:  # It may be a long form without two of its letters.
        keys.append(form)
    if length >= _LONG_FORM_LETTERS:
        keys += sorted(one_letter_deletions(form))
        position_pairs = combinations(range(length), 2)
        keys += [form[:i] + form[i + 1 : j] + form[j + 1 :] for i, j in position_pairs]
    return tuple(dict.fromkeys(keys))


def similarity_keys(item: Item) -> list[str]:
    """Return keys of an item's spelling and sounds. Items that share one are near duplicates."""
    return [*_spelling_keys(item.form), f"/{item.sounds or item.form}/"]


class ItemsInUse:
    """The words and nonwords of a set so far, indexed to find a candidate's near duplicates."""

    def __init__(self) -> None:
        self.items: set[Item] = set()
        self._items_by_key: dict[str, list[Item]] = {}
        # Most candidates are asked about again and again.
        self._last_duplicates: dict[Item, Item] = {}

    def add(self, item: Item) -> None:
        """Put an item in use, so that its near duplicates are ruled out."""
        self.items.add(item)
        for key in similarity_keys(item):
            self._items_by_key.setdefault(key, []).append(item)

    def remove(self, item: Item) -> None:
        """Take an item out of use, so that it no longer rules out its near duplicates."""
        self.items.remove(item)
        for key in similarity_keys(item):
            self._items_by_key[key].remove(item)

    def has_near_duplicate(self, item: Item, ignoring: Item | None = None) -> bool:
        """Return whether the item, or one too like it, is in use.

        `ignoring` is an item that would make way for it.
        """
        last_duplicate = self._last_duplicates.get(item)
        if item in self.items or (last_duplicate in self.items and last_duplicate is not ignoring):
            return True
        for key in filter(self._items_by_key.__contains__, similarity_keys(item)):
            for duplicate in self._items_by_key[key]:
                if duplicate is not ignoring:
                    self._last_duplicates[item] = duplicate
                    return True
        return False

    def last_duplicate_of(self, item: Item) -> Item | None:
        """Return the near duplicate that the item was last found to have, in use or not, if any."""
        return self._last_duplicates.get(item)
