"""Choose the nonwords as a set.

Each word has a place for each of its nonwords, which any candidate of its length and syllables can
fill. The places are visited in turn, and each takes the candidate that lowers the cost most and is
nobody's twin. Then more candidates are drawn for the places and cells that still match poorly.
Those that remain so are chosen once more, by a slower and more exact method.
"""

from collections import Counter

import numpy as np

from optseg.core.errors import listing
from optseg.core.progress import Progress
from optseg.stimuli.nonwords.candidates import Candidates
from optseg.stimuli.nonwords.cost import Rows, Sums
from optseg.stimuli.nonwords.item import Item
from optseg.stimuli.nonwords.shortlists import Place, Shortlist, is_misspelling, shortlists
from optseg.stimuli.nonwords.twins import Twins

ROUNDS = 5
# Candidates in a round: about so many in all, within these limits for each place.
IN_ALL, EACH, MOST_EACH = 3000, 6, 80
VISITS, MOST_SWEEPS = 1000, 4  # likewise for visits in a round
MOST_AGAIN = 1500  # well-filled places that a round visits again, for their cell's sake
MOST_AT_ONCE = 200  # places that are chosen together in the end
LEAST_WORDS = 20  # in a cell, for the sieve's last resorts to be used
PRESSED_EVERY = 100  # visits, when the last gaps of a large set are closed
GAIN = 0.1  # less is not worth a change
POOR = 5.0  # a pair's cost, above which better candidates are sought
TOO_ALIKE = "too like another word or nonword of the set"


def choose(
    places: list[Place], stock: Candidates, twins: Twins, progress: Progress, at_length: bool
) -> None:
    """Fill the places that are empty, as far as candidates allow. `twins` gains the nonwords.

    With `at_length`, cells that still match poorly in the end are chosen anew all at once, and
    then again with the sieve's last resorts, such as spellings that occur on the web.
    """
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
    for effort in range(ROUNDS):
        if not waiting:
            break
        each = int(np.clip(IN_ALL // max(1, len(needy)), EACH, MOST_EACH))
        wanted = Counter(places[at].word for at in needy)
        stock.draw({word: each * n for word, n in wanted.items()}, effort)
        lists = shortlists([places[at] for at in waiting], stock, sums, twins)
        for sweep in range(int(np.clip(VISITS // len(waiting), 1, MOST_SWEEPS)) if effort else 1):
            spent = set()  # words with no candidate left
            for at in waiting:
                place = places[at]
                if place.word in lists and (place.nonword or place.word not in spent):
                    _visit(place, sums.words[at], lists[place.word], stock, sums, twins)
                    spent.update([] if place.nonword else [place.word])
            excess = sums.excess()
            if sweep and not excess.any():
                break
            if effort:
                sums.press()
        progress((effort + 1) / ROUNDS)
        poor = POOR if not effort else np.inf  # which an empty place's cost is
        waiting = [at for at in free if places[at].cost >= poor or excess[places[at].cell]]
        waiting.sort(key=lambda at: -places[at].cost)
        del waiting[sum(places[at].cost >= poor for at in waiting) + MOST_AGAIN :]
        needy = [
            at for n, at in enumerate(waiting) if places[at].cost >= poor or n < len(waiting) / 3
        ]
    # For a word that has no nonword at all, one with a syllable more or less will do.
    served = {place.word for place in places if place.nonword}
    unserved = {places[at].word: at for at in reversed(free) if places[at].word not in served}
    lists = shortlists([places[at] for at in unserved.values()], stock, sums, twins, slack=1)
    for at in (unserved[item] for item in lists):
        _visit(places[at], sums.words[at], lists[places[at].word], stock, sums, twins)
    if at_length:
        if len(free) > MOST_AT_ONCE:
            _close_gaps([at for at in free if places[at].nonword], places, stock, sums, twins)
        _last_resorts([places[at] for at in free if places[at].nonword], stock, sums, twins)


def _close_gaps(
    filled: list[int], places: list[Place], stock: Candidates, sums: Sums, twins: Twins
) -> None:
    """Visit some `filled` places again, to make up for the poor nonwords that were chosen last.

    A large set has enough to choose from, so this usually spares it the slow exact method.
    """
    excess = sums.excess()
    poor = [at for at in filled if excess[places[at].cell]]
    some = poor[:: 1 + len(poor) // VISITS]
    lists = shortlists([places[at] for at in some], stock, sums, twins)
    for start in range(0, MOST_SWEEPS * len(some), PRESSED_EVERY):
        if not sums.excess().any():
            return
        sums.press()
        for at in np.take(some, range(start, start + PRESSED_EVERY), mode="wrap").tolist():
            if (word := places[at].word) in lists:
                _visit(places[at], sums.words[at], lists[word], stock, sums, twins)


def _last_resorts(places: list[Place], stock: Candidates, sums: Sums, twins: Twins) -> None:
    for with_more in (False, True):
        is_poor = sums.excess() > 0
        if with_more:  # a small cell may miss the limit whatever the candidates
            words = Counter(cell for cell, _ in {(place.cell, place.word) for place in places})
            is_poor &= [words[cell] >= LEAST_WORDS for cell in range(len(is_poor))]
        poor = sorted((p for p in places if is_poor[p.cell]), key=lambda place: -place.cost)
        if not poor or (with_more and not stock.admit_last_resorts()):
            return
        from optseg.stimuli.nonwords.rechoose import rechoose  # slow to import

        rechoose(poor[:MOST_AT_ONCE], stock, sums, twins)


def _visit(
    place: Place, word: Rows, options: Shortlist, stock: Candidates, sums: Sums, twins: Twins
) -> None:
    """Give the place its best candidate, unless the one that it has is better."""
    limit, held = np.inf, word if place.row is None else place.row
    sums.count(place.cell, held, -1)
    if place.row is not None:
        limit = place.cost + sums.added_by(place.cell, place.row[None])[0] - GAIN
    costs = options.costs + sums.added_by(place.cell, options.rows)
    sums.count(place.cell, held, 1)
    better = np.flatnonzero(costs < limit)
    for at in better[np.argsort(costs[better], kind="stable")].tolist():
        item = options.items[at]
        if twins.has_one_of(item, place.nonword) or is_misspelling(item, place.word):
            continue
        # Once it has been heard, it may prove to be a twin after all.
        if stock.fits(item, place.word, options.slack) and not twins.has_one_of(
            item, place.nonword
        ):
            if place.row is None:  # a word counts once it has a nonword
                sums.count(place.cell, word, -1)
            place.fill(item, sums, twins, options.costs[at])
            return


def why_empty(word: Item, stock: Candidates) -> str:
    faults = stock.faults[word.form] + Counter({TOO_ALIKE: len(stock.shelves[len(word.form)])})
    if causes := listing((cause for cause, _ in faults.most_common(2)), last="or"):
        return f"other spellings of its shape: {causes}"
    return "the lexicon has no more spellings of its shape"
