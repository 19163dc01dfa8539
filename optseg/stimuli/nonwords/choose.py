"""Choose the nonwords as a set.

Each word has a place for each of its nonwords, which any candidate of its length and syllables can
fill. The places are visited in turn, and each takes the candidate that lowers the cost most and is
nobody's twin. Then more candidates are drawn for the places and cells that still match poorly.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from rapidfuzz.distance import Levenshtein

from optseg.core.errors import listing
from optseg.core.progress import Progress
from optseg.stimuli.nonwords.candidates import Candidates
from optseg.stimuli.nonwords.cost import Rows, Sums, pair_costs
from optseg.stimuli.nonwords.item import UNFIT, UNHEARD, Item
from optseg.stimuli.nonwords.proposals import Blends
from optseg.stimuli.nonwords.twins import Twins

ROUNDS = 5
# Candidates in a round: about so many in all, within these limits for each place.
IN_ALL, EACH, MOST_EACH = 3000, 6, 80
# Likewise for visits in a round, and for the candidates that places choose among.
VISITS, MOST_SWEEPS = 1000, 8
LISTED, SHORTLIST = 40_000, 60
GAIN = 0.1  # less is not worth a change
POOR = 5.0  # a pair's cost, above which better candidates are sought


@dataclass
class Place:
    word: Item
    cell: int
    nonword: Item | None = None
    is_kept: bool = False
    cost: float = np.inf  # of the pair
    row: Rows | None = None  # the nonword's


@dataclass
class Shortlist:
    items: list[Item]
    rows: Rows
    costs: np.ndarray  # of each as a pair with the word


def choose(places: list[Place], stock: Candidates, twins: Twins, progress: Progress) -> None:
    """Fill the places that are empty, as far as candidates allow. `twins` gains the nonwords."""
    cells = np.unique([place.cell for place in places], return_inverse=True)[1]
    for place, cell in zip(places, cells.tolist(), strict=True):
        place.cell = cell  # numbered without gaps
    sums = Sums([place.word for place in places], cells)
    for place, word in zip(places, sums.words, strict=True):
        if place.nonword is not None:
            place.row = sums.rows([place.nonword])[0]
            sums.count(place.cell, place.row, 1)
            sums.count(place.cell, word, -1)
    free = [at for at, place in enumerate(places) if not place.is_kept]
    # Words with many neighbours go first, since they have the least choice.
    waiting = needy = sorted(free, key=lambda at: -places[at].word.values[0])
    best: tuple[tuple[float, ...], list[Item | None]] = ((np.inf,), [])
    for effort in range(ROUNDS):
        if not waiting:
            break
        each = int(np.clip(IN_ALL // max(1, len(needy)), EACH, MOST_EACH))
        wanted = Counter(places[at].word for at in needy)
        stock.draw({word: each * n for word, n in wanted.items()}, effort)
        lists = _shortlists([places[at] for at in waiting], stock, sums, twins)
        for sweep in range(int(np.clip(VISITS // len(waiting), 1, MOST_SWEEPS)) if effort else 1):
            for at in waiting:
                if options := lists.get(places[at].word):
                    _visit(places[at], sums.words[at], options, stock, sums, twins)
            excess = sums.excess()
            if (state := (sum(not p.nonword for p in places), excess.sum())) <= best[0]:
                best = state, [place.nonword for place in places]
            if sweep and not excess.any():
                break
            if effort:
                sums.press()
        progress((effort + 1) / ROUNDS)
        poor = POOR if not effort else np.inf  # which an empty place's cost is
        waiting = [at for at in free if places[at].cost >= poor or excess[places[at].cell]]
        waiting.sort(key=lambda at: -places[at].cost)
        needy = [
            at for n, at in enumerate(waiting) if places[at].cost >= poor or n < len(waiting) / 3
        ]
    for place, nonword in zip(places, best[1], strict=False):
        _fill(place, nonword, twins)


def _fill(place: Place, nonword: Item | None, twins: Twins) -> None:
    if nonword is not place.nonword:
        if place.nonword is not None:
            twins.remove(place.nonword)
        if nonword is not None:
            twins.add(nonword)
        place.nonword = nonword


def _shortlists(
    places: Sequence[Place], stock: Candidates, sums: Sums, twins: Twins
) -> dict[Item, Shortlist]:
    """For each word, the candidates that would make the best pair with it."""
    by_size: dict[int, Counter[Item]] = defaultdict(Counter)
    for place in places:
        by_size[len(place.word.form)][place.word] += 1
    # What other places hold will not come free in this round.
    lists, settled = {}, twins.items.keys() - {place.nonword for place in places}
    for size, words in by_size.items():
        items = [i for i in stock.shelves[size] if i.syllables != UNFIT and i not in settled]
        if not items:
            continue
        rows, own = sums.rows(items), sums.rows(list(words))
        forms = np.array([item.form for item in items])
        syllables = np.array([item.syllables for item in items])
        inflected = {end: np.char.endswith(forms, end) for end in stock.ear.language.endings}
        for word, costs in zip(words, pair_costs(list(words), own, items, rows), strict=True):
            costs[(syllables != UNHEARD) & (syllables != word.syllables)] = np.inf
            # Plurals have many neighbours, so they would win, and give the nonwords away.
            if others := [own for end, own in inflected.items() if not word.form.endswith(end)]:
                costs[np.any(others, axis=0)] = np.inf
            if isinstance(stock.source, Blends):
                costs[~np.char.startswith(forms, word.form[:3])] = np.inf
            most = min(max(SHORTLIST, LISTED // len(places)) + 6 * words[word], len(costs))
            best = np.flatnonzero(
                np.isfinite(costs) & (costs <= np.partition(costs, most - 1)[most - 1])
            )
            lists[word] = Shortlist([items[at] for at in best], rows[best], costs[best])
    return lists


def _visit(
    place: Place, word: Rows, options: Shortlist, stock: Candidates, sums: Sums, twins: Twins
) -> None:
    """Give the place its best candidate, unless the one that it has is better."""
    limit = np.inf
    if place.row is None:
        sums.count(place.cell, word, -1)
    else:
        sums.count(place.cell, place.row, -1)
        limit = place.cost + sums.added_by(place.cell, place.row[None])[0] - GAIN
    costs = options.costs + sums.added_by(place.cell, options.rows)
    better = np.flatnonzero(costs < limit)
    for at in better[np.argsort(costs[better], kind="stable")].tolist():
        item = options.items[at]
        if twins.has_one_of(item, place.nonword) or _is_misspelling(item.form, place.word.form):
            continue
        # Once it has been heard, it may prove to be a twin after all.
        if stock.fits(item, place.word) and not twins.has_one_of(item, place.nonword):
            _fill(place, item, twins)
            place.row, place.cost = options.rows[at], options.costs[at]
            break
    sums.count(place.cell, word if place.row is None else place.row, 1)


def _is_misspelling(form: str, word: str) -> bool:
    return Levenshtein.distance(form, word) < max(2, 0.4 * len(word))


def why_empty(word: Item, stock: Candidates) -> str:
    faults = stock.faults[word.form] + Counter(
        {"too like another word or nonword of the set": len(stock.shelves[len(word.form)])}
    )
    if causes := listing((cause for cause, _ in faults.most_common(2)), last="or"):
        return f"other spellings of its shape: {causes}"
    return "the lexicon has no more spellings of its shape"
