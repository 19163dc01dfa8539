"""What the choice of nonwords lowers.

The cost adds up how unlike its word each nonword is; the gaps between words and nonwords in each
cell, in means and in endings; and how differently the two sets use each run of letters.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from optseg.stimuli.nonwords.balance import COMMON_ENDING, ENDINGS, LEAST_ENDINGS, LIMIT
from optseg.stimuli.nonwords.item import Item

# Weights, beside the cost of a pair.
MEANS, ENDS, RUNS = 40.0, 0.5, 0.22
# In a pair: for a rare run of letters, another ending of each length, and a vowel for a consonant
# (which weighs most as the first letter).
ODD, OTHER_ENDING, OTHER_KIND = 1.5, np.array([1.0, 1.0, 1.0]), 0.4
# Differences that count as one unit in a pair: log neighbours, OLD20, log bigram frequency.
_UNITS = np.array([0.7, 0.3, 0.55])
PRESSED, MOST_PRESSED = 1.6, 100  # how the weight of a gap that is too large grows
# For `Gaps`: the cost for each place, of an SD within the limit and beyond it.
MEANS_PER_SD, ENDS_PER_SD = (5.0, 400.0), (0.0, 20.0)
_AIM = 0.98 * LIMIT  # rounding must not carry a gap over the limit
_BINS = 65_521  # runs of letters are hashed to so many numbers


@dataclass
class Rows:
    """Items of one length, as arrays."""

    values: np.ndarray
    ends: np.ndarray  # a number for its ending of each length
    runs: np.ndarray  # a number for each of its runs of one to three letters

    def __getitem__(self, rows: int | np.ndarray | None) -> "Rows":
        return Rows(self.values[rows], self.ends[rows], self.runs[rows])

    def scaled(self) -> np.ndarray:
        return np.where([True, False, True], np.log1p(self.values), self.values) / _UNITS


@dataclass
class Gaps:
    """Of some cells, in a row: each one's sums of values, and then its counts of endings."""

    start: np.ndarray  # as they are now
    limit: np.ndarray
    within: np.ndarray  # the cost of each unit up to the limit
    beyond: np.ndarray


def pair_costs(
    words: Sequence[Item], own: Rows, items: Sequence[Item], rows: Rows
) -> Iterator[np.ndarray]:
    """For each word, how unlike it each item is. `own` and `rows` are theirs as arrays."""
    kinds, kind = np.unique([item.skeleton for item in items], return_inverse=True)
    skeletons = np.array(list(map(list, kinds)))
    scaled, ends = np.ascontiguousarray(rows.scaled().T), np.ascontiguousarray(rows.ends.T)
    odd = np.array([item.oddness for item in items])
    odd = ODD * odd * (1 + odd / 2)  # readers forgive one rare run, but not several
    for word, values, end in zip(words, own.scaled(), own.ends, strict=True):
        apart = np.abs(scaled - values[:, None])
        costs = odd + (apart * (0.7 + 0.3 * apart)).sum(axis=0)
        costs += (OTHER_ENDING[:, None] * (ends != end[:, None])).sum(axis=0)
        unlike = skeletons != np.array(list(word.skeleton))
        yield costs + OTHER_KIND * (unlike.sum(axis=1) + 4 * unlike[:, 0])[kind]


class Sums:
    """Running sums, of the nonwords less their words."""

    def __init__(self, words: Sequence[Item], cells: np.ndarray) -> None:
        """`words` and `cells` have an entry for each nonword that is wanted."""
        ends = Counter(word.form[-n:] for word in words for n in ENDINGS)
        # Rare endings of three letters are left free, so that no nonword need rhyme with its word.
        listed = [end for end, n in ends.items() if len(end) < 3 or n > max(2, len(words) / 50)]
        self._ends = {end: at for at, end in enumerate(listed, len(ENDINGS))}
        self._letters: dict[str, int] = {}
        values, self.sizes = np.array([word.values for word in words]), np.bincount(cells)
        # Few or very similar words have next to no spread, so it gets a floor.
        least = np.array([0.3, 0.05, 0.05]) * np.clip(10 / len(set(words)), 0.3, 1)
        self.spread = np.maximum(values.std(axis=0), least * np.maximum(1, values.mean(axis=0)))
        # A cell's own spread can be far below the set's, as among words with few neighbours.
        own = [values[cells == cell].std(axis=0) for cell in np.unique(cells)]
        units, sizes = np.clip(own, self.spread / 2, self.spread), self.sizes[:, None]
        self.means, self._mean_weights = np.zeros_like(units), MEANS / units**2 / sizes

        self.words: list[Rows] = []
        for _, run in groupby(words, lambda word: len(word.form)):
            rows = self.rows(list(run))
            self.words += [rows[at] for at in range(len(rows.values))]
        used = np.bincount(np.concatenate([word.runs for word in self.words]), minlength=_BINS)
        # Runs that balance more closely than chance would be a cue again. In a small set, the
        # balance of the endings is enough.
        self.runs = np.zeros(_BINS)
        self._run_weights = RUNS * min(1, len(words) / 800) / (used + 2)

        counts = np.array([0] * len(ENDINGS) + [ends[end] for end in listed])
        self._counts, self._least = counts, max(LEAST_ENDINGS, COMMON_ENDING * len(words))
        shares = np.clip(counts / len(words), COMMON_ENDING, 1 - COMMON_ENDING)
        self._end_spread = np.sqrt(shares * (1 - shares))
        # What a reader could go by: common endings, last letters, and endings that no word has.
        telling = (counts >= self._least) | [True, True, False, *(len(end) == 1 for end in listed)]
        in_sds = np.maximum(MEANS / 8 / self._end_spread**2 / sizes, ENDS)
        self._end_weights = np.where(telling, in_sds, ENDS)
        self.ends = np.zeros_like(self._end_weights)
        self._most = [MOST_PRESSED * own for own in (self._mean_weights, self._end_weights)]

    def rows(self, items: Sequence[Item]) -> Rows:
        forms, number = [item.form for item in items], self._letters.setdefault
        ends = [[self._ends.get(form[-n:], at) for at, n in enumerate(ENDINGS)] for form in forms]
        ones = np.array([[number(x, len(self._letters) + 1) for x in f"^{f}$"] for f in forms])
        twos = ones[:, :-1] * 1009 + ones[:, 1:]
        runs = np.hstack([ones[:, 1:-1], twos, twos[:, :-1] * 1009 + ones[:, 2:]]) % _BINS
        return Rows(np.array([item.values for item in items]), np.array(ends), runs)

    def count(self, cell: int, item: Rows, sign: int) -> None:
        self.means[cell] += sign * item.values
        self.ends[cell, item.ends] += sign
        np.add.at(self.runs, item.runs, sign)

    def added_by(self, cell: int, items: Rows) -> np.ndarray:
        """The cost with each of these items counted in, less what is the same for all."""
        gaps = self.means[cell] + items.values
        cost = (self._mean_weights[cell] * gaps * gaps).sum(axis=1)
        cost += (self._end_weights[cell] * (2 * self.ends[cell] + 1))[items.ends].sum(axis=1)
        runs = items.runs
        return cost + (self._run_weights[runs] * (2 * self.runs[runs] + 1)).sum(axis=1)

    def _too_large(self) -> list[np.ndarray]:
        """By how many SDs the gaps in means, and in common endings, are beyond the limit."""
        is_common = self._counts + np.maximum(self.ends.sum(axis=0), 0) >= self._least
        is_common[: len(ENDINGS)] = False  # those stand for all other endings
        gaps = np.abs(self.means) / self.spread, np.abs(self.ends) / self._end_spread * is_common
        return [np.maximum(own / self.sizes[:, None] - _AIM, 0) for own in gaps]

    def excess(self) -> np.ndarray:
        """For each cell."""
        return np.hstack(self._too_large()).sum(axis=1)

    def press(self) -> None:
        """Give more weight to each gap that is too large."""
        weights = self._mean_weights, self._end_weights
        for own, excess, most in zip(weights, self._too_large(), self._most, strict=True):
            np.minimum(own * np.where(excess > 0, PRESSED, 1), most, out=own)

    def gaps(self, cells: Sequence[int]) -> Gaps:
        # A rare ending counts a little, or it might become common among the nonwords.
        sizes, matters = self.sizes[cells, None], np.where(self._counts >= self._least, 1, 0.2)
        spreads = np.concatenate([self.spread, self._end_spread])
        within, beyond = (
            np.concatenate([of_means / self.spread, ENDS + of_ends / self._end_spread * matters])
            for of_means, of_ends in zip(MEANS_PER_SD, ENDS_PER_SD, strict=True)
        )
        limits = _AIM * spreads * sizes
        limits[:, len(self.spread) :] //= 1  # they are counts
        start = np.hstack([self.means[cells], self.ends[cells]])
        return Gaps(start.ravel(), limits.ravel(), *np.tile([within, beyond], len(cells)))

    def added_to_gaps(self, items: Rows, cell: int, n_cells: int) -> np.ndarray:
        """A column for each item, if it joins the one of `gaps`' cells that has this place."""
        n_values, count = len(self.spread), len(items.values)
        added = np.zeros((n_cells, n_values + len(self._counts), count), np.float32)
        added[cell, :n_values] = items.values.T
        added[cell, n_values + items.ends.T, np.arange(count)] = 1
        return added.reshape(-1, count)
