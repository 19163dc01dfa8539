"""The cost that the choice of nonwords lowers.

It adds up how unlike its word each nonword is; the gaps between words and nonwords in each cell,
in means and in endings; and how differently the two sets use each run of letters.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from optseg.stimuli.nonwords.balance import (
    ENDING_LENGTHS,
    MAX_GAP_SD,
    MIN_COMMON_ENDING_SHARE,
    min_common_ending_count,
)
from optseg.stimuli.nonwords.item import Item

# The weights of the set's gaps, beside the cost of a pair.
MEAN_GAP_WEIGHT = 40.0
ENDING_GAP_WEIGHT = 0.5
NGRAM_GAP_WEIGHT = 0.22
# The weight of a gap that is too large grows by this factor at a time, up to this multiple.
WEIGHT_GROWTH_FACTOR = 1.6
MAX_WEIGHT_MULTIPLE = 100

# The costs in a pair: for rare runs of letters, for another ending of each length, and for a vowel
# in place of a consonant or the reverse. That last one weighs most as the first letter.
ODDNESS_WEIGHT = 1.5
OTHER_ENDING_COST = 1.0
SKELETON_MISMATCH_COST = 0.4
# These differences count as one unit in a pair: log neighbours, OLD20, log bigram frequency.
_FEATURE_UNITS = np.array([0.7, 0.3, 0.55])

# For `LinearGaps`: what a gap of one SD costs for each slot, within the limit and beyond it.
MEAN_COST_WITHIN_LIMIT = 5.0
MEAN_COST_BEYOND_LIMIT = 400.0
ENDING_COST_WITHIN_LIMIT = 0.0
ENDING_COST_BEYOND_LIMIT = 20.0

_TARGET_GAP_SD = 0.98 * MAX_GAP_SD  # Rounding must not carry a gap over the limit.
_N_NGRAM_HASHES = 65_521
_NGRAM_HASH_BASE = 1009


@dataclass
class ItemArrays:
    """Items of one length, with a row for each. A single item has no axis of rows."""

    features: np.ndarray
    endings: np.ndarray  # a number for its ending of each length
    ngrams: np.ndarray  # a hash of each of its runs of one to three letters

    def __getitem__(self, rows: int | np.ndarray | None) -> "ItemArrays":
        """Index each array's rows. None turns a single item into a table of one row."""
        return ItemArrays(self.features[rows], self.endings[rows], self.ngrams[rows])

    def scaled_features(self) -> np.ndarray:
        """Return the features in comparable units, with neighbours and bigrams as logarithms."""
        is_logged = [True, False, True]
        return np.where(is_logged, np.log1p(self.features), self.features) / _FEATURE_UNITS


@dataclass
class LinearGaps:
    """Some cells' gaps as terms of a linear program.

    Each array has an entry for each feature and then for each ending, one cell after another.
    """

    current: np.ndarray  # the nonwords' sum or count, less the words'
    limits: np.ndarray
    costs_within_limit: np.ndarray  # for each unit of the gap
    costs_beyond_limit: np.ndarray


def pair_costs(
    words: Sequence[Item],
    word_arrays: ItemArrays,
    candidates: Sequence[Item],
    candidate_arrays: ItemArrays,
) -> Iterator[np.ndarray]:
    """Yield for each word an array of how unlike it each candidate is. All are of one length."""
    distinct_skeletons, skeleton_numbers = np.unique(
        [candidate.skeleton for candidate in candidates], return_inverse=True
    )
    skeletons = np.array(list(map(list, distinct_skeletons)))
    features = np.ascontiguousarray(candidate_arrays.scaled_features().T)
    endings = np.ascontiguousarray(candidate_arrays.endings.T)
    oddness = np.array([candidate.oddness for candidate in candidates])
    # Readers forgive one rare run of letters, but not several.
    oddness_costs = ODDNESS_WEIGHT * oddness * (1 + oddness / 2)
    for word, word_features, word_endings in zip(
        words, word_arrays.scaled_features(), word_arrays.endings, strict=True
    ):
        differences = np.abs(features - word_features[:, None])
        costs = oddness_costs + (differences * (0.7 + 0.3 * differences)).sum(axis=0)
        costs += OTHER_ENDING_COST * (endings != word_endings[:, None]).sum(axis=0)
        is_mismatch = skeletons != np.array(list(word.skeleton))
        mismatches = is_mismatch.sum(axis=1) + 4 * is_mismatch[:, 0]
        yield costs + SKELETON_MISMATCH_COST * mismatches[skeleton_numbers]


class Imbalance:
    """Running totals of the nonwords less their words, and what those gaps cost.

    It totals the features and the endings in each cell, and the runs of letters in the whole set.
    """

    def __init__(self, words: Sequence[Item], cells: np.ndarray) -> None:
        """Start with no gaps. `words` and `cells`, numbered from 0, have an entry for each slot."""
        self._cell_sizes = np.bincount(cells)
        self._letter_numbers: dict[str, int] = {}
        self._set_up_features(words, cells)
        self._set_up_endings(words)
        self._max_feature_weights = MAX_WEIGHT_MULTIPLE * self._feature_weights
        self._max_ending_weights = MAX_WEIGHT_MULTIPLE * self._ending_weights

        self.word_arrays: list[ItemArrays] = []  # one for each slot
        for _, same_length in groupby(words, lambda word: len(word.form)):
            arrays = self.to_arrays(list(same_length))
            self.word_arrays += [arrays[row] for row in range(len(arrays.features))]
        word_ngrams = np.concatenate([word.ngrams for word in self.word_arrays])
        ngram_counts = np.bincount(word_ngrams, minlength=_N_NGRAM_HASHES)
        self._ngram_gaps = np.zeros(_N_NGRAM_HASHES)
        # Runs that balance more closely than chance would be a cue again. In a small set, the
        # balance of the endings is enough.
        self._ngram_weights = NGRAM_GAP_WEIGHT * min(1, len(words) / 800) / (ngram_counts + 2)

    def _set_up_features(self, words: Sequence[Item], cells: np.ndarray) -> None:
        """Set the features' SDs, and their gaps and weights as cells x features."""
        features = np.array([word.features for word in words])
        # Few or very similar words have next to no spread, so it gets a floor.
        min_relative_sds = np.array([0.3, 0.05, 0.05]) * np.clip(10 / len(set(words)), 0.3, 1)
        min_sds = min_relative_sds * np.maximum(1, features.mean(axis=0))
        self._feature_sds = np.maximum(features.std(axis=0), min_sds)
        # A cell's own spread can be far below the set's, as among words with few neighbours.
        cell_sds = [features[cells == cell].std(axis=0) for cell in np.unique(cells)]
        units = np.clip(cell_sds, self._feature_sds / 2, self._feature_sds)
        self._feature_gaps = np.zeros_like(units)
        self._feature_weights = MEAN_GAP_WEIGHT / units**2 / self._cell_sizes[:, None]

    def _set_up_endings(self, words: Sequence[Item]) -> None:
        """Number the words' endings, and set their gaps and weights as cells x endings.

        The first three numbers stand for all other endings of one, two and three letters.
        """
        counts = Counter(word.form[-n:] for word in words for n in ENDING_LENGTHS)
        # Rare endings of three letters are left free, so that no nonword need rhyme with its word.
        max_free_count = max(2, len(words) / 50)
        endings = [end for end, count in counts.items() if len(end) < 3 or count > max_free_count]
        self._ending_numbers = {end: n for n, end in enumerate(endings, len(ENDING_LENGTHS))}
        self._ending_counts = np.array([0] * len(ENDING_LENGTHS) + [counts[end] for end in endings])
        self._min_common_count = min_common_ending_count(len(words))
        shares = np.clip(
            self._ending_counts / len(words), MIN_COMMON_ENDING_SHARE, 1 - MIN_COMMON_ENDING_SHARE
        )
        self._ending_sds = np.sqrt(shares * (1 - shares))
        # A reader could go by common endings, by last letters, and by short ones that no word has.
        is_cue = self._ending_counts >= self._min_common_count
        is_cue |= [True, True, False, *(len(ending) == 1 for ending in endings)]
        cue_weights = MEAN_GAP_WEIGHT / 8 / self._ending_sds**2 / self._cell_sizes[:, None]
        cue_weights = np.maximum(cue_weights, ENDING_GAP_WEIGHT)
        self._ending_weights = np.where(is_cue, cue_weights, ENDING_GAP_WEIGHT)
        self._ending_gaps = np.zeros_like(self._ending_weights)

    def to_arrays(self, items: Sequence[Item]) -> ItemArrays:
        """Return the features, numbered endings and hashed runs of items that are of one length."""
        forms = [item.form for item in items]
        endings = [
            [
                self._ending_numbers.get(form[-length:], number_if_unlisted)
                for number_if_unlisted, length in enumerate(ENDING_LENGTHS)
            ]
            for form in forms
        ]
        numbers = self._letter_numbers
        letters = np.array(
            [
                [numbers.setdefault(letter, len(numbers) + 1) for letter in f"^{form}$"]
                for form in forms
            ]
        )
        bigrams = letters[:, :-1] * _NGRAM_HASH_BASE + letters[:, 1:]
        trigrams = bigrams[:, :-1] * _NGRAM_HASH_BASE + letters[:, 2:]
        ngrams = np.hstack([letters[:, 1:-1], bigrams, trigrams]) % _N_NGRAM_HASHES
        return ItemArrays(np.array([item.features for item in items]), np.array(endings), ngrams)

    def add(self, cell: int, item: ItemArrays) -> None:
        """Add a single item to the totals of its cell and of the set."""
        self._feature_gaps[cell] += item.features
        self._ending_gaps[cell, item.endings] += 1
        np.add.at(self._ngram_gaps, item.ngrams, 1)

    def subtract(self, cell: int, item: ItemArrays) -> None:
        """Subtract a single item from the totals of its cell and of the set."""
        self._feature_gaps[cell] -= item.features
        self._ending_gaps[cell, item.endings] -= 1
        np.add.at(self._ngram_gaps, item.ngrams, -1)

    def costs_of_adding(self, cell: int, items: ItemArrays) -> np.ndarray:
        """Return the gaps' cost if each item in turn joined the cell, up to a constant."""
        feature_gaps = self._feature_gaps[cell] + items.features
        costs = (self._feature_weights[cell] * feature_gaps * feature_gaps).sum(axis=1)
        # When a gap g in a count grows by one, its square grows by 2g + 1.
        ending_costs = self._ending_weights[cell] * (2 * self._ending_gaps[cell] + 1)
        costs += ending_costs[items.endings].sum(axis=1)
        ngram_costs = self._ngram_weights[items.ngrams] * (2 * self._ngram_gaps[items.ngrams] + 1)
        return costs + ngram_costs.sum(axis=1)

    def excess_by_cell(self) -> np.ndarray:
        """Return for each cell the total SDs by which its gaps exceed the limit, or else 0."""
        return np.hstack(self._excesses()).sum(axis=1)

    def raise_weights_of_large_gaps(self) -> None:
        """Give more weight to each gap that exceeds the limit, up to a maximum."""
        feature_excess, ending_excess = self._excesses()
        self._feature_weights = np.minimum(
            self._feature_weights * np.where(feature_excess > 0, WEIGHT_GROWTH_FACTOR, 1),
            self._max_feature_weights,
        )
        self._ending_weights = np.minimum(
            self._ending_weights * np.where(ending_excess > 0, WEIGHT_GROWTH_FACTOR, 1),
            self._max_ending_weights,
        )

    def _excesses(self) -> tuple[np.ndarray, np.ndarray]:
        """Return by how many SDs gaps exceed the limit: cells x features, and cells x endings.

        An ending has no excess unless it is common among the words or the nonwords.
        """
        counts = self._ending_counts + np.maximum(self._ending_gaps.sum(axis=0), 0)
        is_common = counts >= self._min_common_count
        is_common[: len(ENDING_LENGTHS)] = False  # Those stand for all other endings.
        sizes = self._cell_sizes[:, None]
        feature_gaps = np.abs(self._feature_gaps) / self._feature_sds / sizes
        ending_gaps = np.abs(self._ending_gaps) / self._ending_sds * is_common / sizes
        return (
            np.maximum(feature_gaps - _TARGET_GAP_SD, 0),
            np.maximum(ending_gaps - _TARGET_GAP_SD, 0),
        )

    def linear_gaps(self, cells: Sequence[int]) -> LinearGaps:
        """Return these cells' present gaps, with their limits and costs for a linear program."""
        # A rare ending counts a little, or it might become common among the nonwords.
        importance = np.where(self._ending_counts >= self._min_common_count, 1, 0.2)

        def unit_costs(mean_cost: float, ending_cost: float) -> np.ndarray:
            """Return the cost of one unit of each gap, from the costs of one SD."""
            of_features = mean_cost / self._feature_sds
            of_endings = ENDING_GAP_WEIGHT + ending_cost / self._ending_sds * importance
            return np.tile(np.concatenate([of_features, of_endings]), len(cells))

        sds = np.concatenate([self._feature_sds, self._ending_sds])
        limits = _TARGET_GAP_SD * sds * self._cell_sizes[cells, None]
        limits[:, len(self._feature_sds) :] //= 1  # The endings' gaps are counts.
        return LinearGaps(
            current=np.hstack([self._feature_gaps[cells], self._ending_gaps[cells]]).ravel(),
            limits=limits.ravel(),
            costs_within_limit=unit_costs(MEAN_COST_WITHIN_LIMIT, ENDING_COST_WITHIN_LIMIT),
            costs_beyond_limit=unit_costs(MEAN_COST_BEYOND_LIMIT, ENDING_COST_BEYOND_LIMIT),
        )

    def gap_contributions(self, items: ItemArrays, cell: int, cells: Sequence[int]) -> np.ndarray:
        """Return what each item would add to `linear_gaps(cells)` in `cell`, as gaps x items."""
        n_items, n_features = items.features.shape
        shape = len(cells), n_features + len(self._ending_counts), n_items
        contributions = np.zeros(shape, np.float32)
        of_cell = contributions[cells.index(cell)]
        of_cell[:n_features] = items.features.T
        of_cell[n_features + items.endings.T, np.arange(n_items)] = 1
        return contributions.reshape(-1, n_items)
