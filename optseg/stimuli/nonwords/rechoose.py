"""Fill the cells that still match poorly once more, with all their places at once."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
from scipy import sparse
from scipy.optimize import linear_sum_assignment

from optseg.stimuli.nonwords.candidates import Candidates
from optseg.stimuli.nonwords.cost import Sums, pair_costs
from optseg.stimuli.nonwords.exact import Group, best_of
from optseg.stimuli.nonwords.item import Item
from optseg.stimuli.nonwords.shortlists import Place, Shortlist, is_misspelling, shortlists
from optseg.stimuli.nonwords.twins import Twins


def rechoose(
    places: Sequence[Place],
    stock: Candidates,
    sums: Sums,
    twins: Twins,
) -> None:
    """`places` are filled, and stay so."""
    lists = shortlists(places, stock, sums, twins)
    alike: dict[tuple[int, ...], dict[Item, Place]] = defaultdict(dict)  # by their nonwords
    for place in places:
        if nonword := place.nonword:
            key = place.cell, len(nonword.form), nonword.syllables, place.word.looks_inflected
            alike[key][nonword] = place
            place.fill(None, sums, twins)
    cells = sorted({place.cell for place in places})
    groups = [_group(own, lists, cells, stock, sums, twins) for own in alike.values()]
    for own, items in zip(alike.values(), best_of(groups, sums.gaps(cells)), strict=True):
        costs = _costs(list(own.values()), items, sums)
        for place, row, at in zip(
            own.values(), costs, linear_sum_assignment(costs)[1], strict=True
        ):
            place.fill(items[at], sums, twins, row[at])


def _costs(places: Sequence[Place], items: Sequence[Item], sums: Sums) -> np.ndarray:
    words = [place.word for place in places]
    return np.array(list(pair_costs(words, sums.rows(words), items, sums.rows(items))))


def _group(
    held: Mapping[Item, Place],
    lists: Mapping[Item, Shortlist],
    cells: list[int],
    stock: Candidates,
    sums: Sums,
    twins: Twins,
) -> Group:
    places, model = list(held.values()), next(iter(held))
    words = dict.fromkeys(place.word for place in places)
    listed = dict.fromkeys(item for word in words if word in lists for item in lists[word].items)
    others = [item for item in listed if item not in held and not twins.has_one_of(item)]
    stock.hear(others)
    items = [*held] + [
        item
        for item in others
        if item.syllables == model.syllables
        and not twins.has_one_of(item)  # by its sounds, now that they are known
        and not any(is_misspelling(item, word) for word in words)
    ]
    adds = sums.added_to_gaps(sums.rows(items), cells.index(places[0].cell), len(cells))
    return Group(
        len(places), items, _costs(places, items, sums).min(axis=0), sparse.csr_array(adds)
    )
