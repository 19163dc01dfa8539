"""The places that nonwords fill, and the best candidates for each."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from rapidfuzz.distance import Levenshtein

from optseg.stimuli.nonwords.candidates import Candidates
from optseg.stimuli.nonwords.cost import Rows, Sums, pair_costs
from optseg.stimuli.nonwords.item import UNFIT, UNHEARD, Item
from optseg.stimuli.nonwords.proposals import Blends
from optseg.stimuli.nonwords.twins import Twins

# Places choose among about so many candidates in all, and at least so many each.
LISTED, SHORTLIST = 80_000, 60
PER_PLACE, PER_EMPTY = 6, 40  # more for each place of the word


@dataclass
class Place:
    word: Item
    cell: int
    nonword: Item | None = None
    is_kept: bool = False
    cost: float = np.inf  # of the pair
    row: Rows | None = None  # the nonword's

    def fill(self, nonword: Item | None, sums: Sums, twins: Twins, cost: float = np.inf) -> None:
        """It leaves `sums` and `twins` with the new nonword in place of the old."""
        if self.nonword is not None and self.row is not None:
            twins.remove(self.nonword)
            sums.count(self.cell, self.row, -1)
        self.nonword, self.cost = nonword, cost
        self.row = None if nonword is None else sums.rows([nonword])[0]
        if nonword is not None and self.row is not None:
            twins.add(nonword)
            sums.count(self.cell, self.row, 1)


@dataclass
class Shortlist:
    items: list[Item]
    rows: Rows
    costs: np.ndarray  # of each as a pair with the word
    slack: int  # how far their syllables may be from the word's


def shortlists(
    places: Sequence[Place], stock: Candidates, sums: Sums, twins: Twins, slack: int = 0
) -> dict[Item, Shortlist]:
    """For each word, the candidates that would make the best pair with it."""
    by_size: dict[int, Counter[Item]] = defaultdict(Counter)
    for place in places:
        by_size[len(place.word.form)][place.word] += PER_PLACE if place.nonword else PER_EMPTY
    # What other places hold will not come free in this round.
    lists, settled = {}, twins.items - {place.nonword for place in places}
    for size, words in by_size.items():
        items = [i for i in stock.shelves[size] if i.syllables != UNFIT and i not in settled]
        items = [i for i in items if twins.last_found_for(i) not in settled]
        if not items:
            continue
        rows, own = sums.rows(items), sums.rows(list(words))
        forms = np.array([item.form for item in items])
        syllables = np.array([item.syllables for item in items])
        inflected = np.array([item.looks_inflected for item in items])
        for word, costs in zip(words, pair_costs(list(words), own, items, rows), strict=True):
            costs[(syllables != UNHEARD) & (np.abs(syllables - word.syllables) > slack)] = np.inf
            # Plurals have many neighbours, so they would win, and give the nonwords away.
            if not word.looks_inflected:
                costs[inflected] = np.inf
            if isinstance(stock.source, Blends):
                costs[~np.char.startswith(forms, word.form[:3])] = np.inf
            most = min(max(SHORTLIST, LISTED // len(places)) + words[word], len(costs))
            best = np.flatnonzero(
                np.isfinite(costs) & (costs <= np.partition(costs, most - 1)[most - 1])
            )
            lists[word] = Shortlist([items[at] for at in best], rows[best], costs[best], slack)
    return lists


def is_misspelling(item: Item, word: Item) -> bool:
    return Levenshtein.distance(item.form, word.form) < max(2, 0.4 * len(word.form))
