"""How far apart words sound: an edit distance in which like sounds cost little."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial.distance import cdist

from optseg.core.errors import OptsegError
from optseg.core.progress import progress_bar
from optseg.core.spelling import option
from optseg.phonology.align import Coded, best_alignments, columns_of, least_costs
from optseg.phonology.features import NAMES, vectors
from optseg.phonology.ipa import Word, with_diphthongs

# The binary features run from -1 to 1, so 1 makes a changed one count 2. The graded ones carry most
# of a sound's quality, and the rest are finer marks.
_WEIGHTS = dict.fromkeys(NAMES, 0.5) | {"place": 2, "height": 2, "backness": 1.5, "sonority": 2}
_WEIGHTS |= {"voi": 1.25, "nas": 1, "vowel": 2, "sibilant": 1, "rhotic": 1, "long": 0.4}
_SCALE = 6
MOST_WORDS, MOST_CLOSE_PAIRS = 30_000, 5_000_000


def costs(rows: Sequence[str], columns: Sequence[str]) -> np.ndarray:
    """Of putting one sound for another: 0 for the same, and nearing 1 with their differences."""
    weights = np.array(list(_WEIGHTS.values()))
    apart = cdist(vectors(rows) * weights, vectors(columns) * weights, "cityblock")
    differ = np.not_equal.outer(np.array(rows, object), np.array(columns, object))
    return 1 - np.exp(-np.maximum(apart, 0.2 * differ) / _SCALE)


def _coded(words: Sequence[Word]) -> Coded:
    return Coded.of([with_diphthongs(word) for word in words])


def distances(a: Sequence[Word], b: Sequence[Word]) -> np.ndarray:
    """Of each word in `a` from its partner in `b`, from 0 to 1; NaN if either has no sounds."""
    x, y = _coded(a), _coded(b)
    pairs = np.repeat(np.arange(len(a)), 2).reshape(-1, 2)
    table = costs(x.symbols, y.symbols)
    found = least_costs(x.codes, x.lengths, y.codes, y.lengths, pairs, table, np.inf)
    return np.where(x.lengths * y.lengths > 0, found, np.nan)


def alignment(a: Word, b: Word) -> list[tuple[str, str]]:
    """The one that gives the distance."""
    x, y = _coded([a]), _coded([b])
    scores = -costs(x.symbols, y.symbols)
    scores[0], scores[:, 0] = -1, -1
    return columns_of(x, y, best_alignments(x, y, np.zeros((1, 2), int), scores)[1][0])


def close_pairs(a: Sequence[Word], b: Sequence[Word] | None, limit: float) -> np.ndarray:
    """The places of all pairs at most `limit` apart. Without `b`, those within `a`, once each."""
    if max(len(a), len(b or a)) > MOST_WORDS:
        raise OptsegError(f"Sounds can be compared among {MOST_WORDS:,} words at most.")
    x = _coded(a)
    y = x if b is None else _coded(b)
    table, found, count = costs(x.symbols, y.symbols), [np.zeros((0, 2), np.int64)], 0
    with progress_bar("Comparing sounds") as progress:
        for row in np.flatnonzero(x.lengths):
            others = np.flatnonzero(y.lengths[: row if b is None else None])
            pairs = np.column_stack([np.full(len(others), row), others])
            apart = least_costs(x.codes, x.lengths, y.codes, y.lengths, pairs, table, limit + 1e-9)
            found.append(pairs[apart <= limit + 1e-9])
            if (count := count + len(found[-1])) > MOST_CLOSE_PAIRS:
                raise OptsegError(
                    f"More than {MOST_CLOSE_PAIRS:,} pairs of words are within {limit:g} in sound. "
                    f"Lower that distance, or narrow the pool with {option('where')}."
                )
            progress((row / len(a)) ** (1 + (b is None)))
    return np.concatenate(found)
