"""How far apart words sound: an edit distance in which similar sounds cost little."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial.distance import cdist

from optseg.core.errors import OptsegError
from optseg.core.option_names import option
from optseg.core.progress import progress_bar
from optseg.phonology.align import EncodedWords, aligned_symbols, best_alignments, least_costs
from optseg.phonology.features import FEATURE_NAMES, feature_vectors
from optseg.phonology.ipa import Word, with_diphthongs

MAX_COMPARED_WORDS = 30_000
MAX_CLOSE_PAIRS = 5_000_000

# The binary features run from -1 to 1, so 1 makes a changed one count 2. The graded ones carry most
# of a sound's quality, and the rest are finer marks.
_FEATURE_WEIGHTS = dict.fromkeys(FEATURE_NAMES, 0.5) | {
    "place": 2,
    "height": 2,
    "backness": 1.5,
    "sonority": 2,
    "voi": 1.25,
    "nas": 1,
    "vowel": 2,
    "sibilant": 1,
    "rhotic": 1,
    "long": 0.4,
}
_DIFFERENCE_SCALE = 6  # the weighted difference at which a substitution costs 1 - 1/e
_MIN_DIFFERENCE = 0.2  # between two sounds that are written differently
_ROUNDING_TOLERANCE = 1e-9


def substitution_costs(rows: Sequence[str], columns: Sequence[str]) -> np.ndarray:
    """Return the cost of replacing each sound of `rows` by each sound of `columns`.

    It is 0 for the same sound, and approaches 1 as their features differ more.
    """
    weights = np.array(list(_FEATURE_WEIGHTS.values()))
    differences = cdist(
        feature_vectors(rows) * weights, feature_vectors(columns) * weights, "cityblock"
    )
    are_different = np.not_equal.outer(np.array(rows, object), np.array(columns, object))
    differences = np.maximum(differences, _MIN_DIFFERENCE * are_different)
    return 1 - np.exp(-differences / _DIFFERENCE_SCALE)


def _encode(words: Sequence[Word]) -> EncodedWords:
    """Return the words as numbers for the compiled code, with each diphthong as one sound."""
    return EncodedWords.from_words([with_diphthongs(word) for word in words])


def sound_distances(a: Sequence[Word], b: Sequence[Word]) -> np.ndarray:
    """Return how differently `a[i]` and `b[i]` sound, for each i, from 0 (the same) to 1.

    The distance is NaN if either word has no sounds.
    """
    a_words, b_words = _encode(a), _encode(b)
    pairs = np.repeat(np.arange(len(a)), 2).reshape(-1, 2)
    costs = substitution_costs(a_words.symbols, b_words.symbols)
    pair_distances = least_costs(
        a_words.codes, a_words.lengths, b_words.codes, b_words.lengths, pairs, costs, np.inf
    )
    have_sounds = (a_words.lengths > 0) & (b_words.lengths > 0)
    return np.where(have_sounds, pair_distances, np.nan)


def alignment(a: Word, b: Word) -> list[tuple[str, str]]:
    """Return the cheapest alignment of two words, as pairs of sounds in which "-" is a gap."""
    a_words, b_words = _encode([a]), _encode([b])
    scores = -substitution_costs(a_words.symbols, b_words.symbols)
    scores[0, :] = scores[:, 0] = -1  # gaps
    _, paths = best_alignments(a_words, b_words, np.zeros((1, 2), int), scores)
    return aligned_symbols(a_words, b_words, paths[0])


def close_pairs(a: Sequence[Word], b: Sequence[Word] | None, limit: float) -> np.ndarray:
    """Return rows of (index in `a`, index in `b`) for all words at most `limit` apart in sound.

    If `b` is None, return the pairs within `a`, once each. Words without sounds are in no pair.
    """
    if max(len(a), len(b or a)) > MAX_COMPARED_WORDS:
        raise OptsegError(f"Sounds can be compared among {MAX_COMPARED_WORDS:,} words at most.")
    a_words = _encode(a)
    b_words = a_words if b is None else _encode(b)
    costs = substitution_costs(a_words.symbols, b_words.symbols)
    max_distance = limit + _ROUNDING_TOLERANCE
    encoded = a_words.codes, a_words.lengths, b_words.codes, b_words.lengths
    blocks = [np.zeros((0, 2), np.int64)]
    n_close = 0
    with progress_bar("Comparing sounds") as progress:
        for row in np.flatnonzero(a_words.lengths):
            partner_lengths = a_words.lengths[:row] if b is None else b_words.lengths
            partners = np.flatnonzero(partner_lengths)
            pairs = np.column_stack([np.full(len(partners), row), partners])
            pair_distances = least_costs(*encoded, pairs, costs, max_distance)
            blocks.append(pairs[pair_distances <= max_distance])
            n_close += len(blocks[-1])
            if n_close > MAX_CLOSE_PAIRS:
                raise OptsegError(
                    f"More than {MAX_CLOSE_PAIRS:,} pairs of words are within {limit:g} in sound. "
                    f"Lower that distance, or narrow the pool with {option('where')}."
                )
            # Within one list, each word has more partners than the word before it.
            share_of_rows = row / len(a)
            progress(share_of_rows**2 if b is None else share_of_rows)
    return np.concatenate(blocks)
