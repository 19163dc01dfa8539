"""Weighted alignment of many pairs of words, compiled with numba."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numba import njit

from optseg.core.errors import OptsegError
from optseg.files.kernel_cache import kernel_cache
from optseg.phonology.ipa import GAP

MAX_WORD_SYMBOLS = 100

# The steps of an alignment are bit flags, which say from which word a symbol is taken.
_FROM_A = 1
_FROM_B = 2
_FROM_BOTH = _FROM_A | _FROM_B


def _compiled(function: Callable[..., Any]) -> Any:
    """Compile a function with numba, and keep the machine code in optseg's cache if possible."""
    with kernel_cache(__file__) as is_writable:
        return njit(cache=is_writable, nogil=True)(function)


@dataclass(frozen=True)
class EncodedWords:
    """Words whose sounds or letters are replaced by numbers, for compiled code to read."""

    symbols: list[str]  # the symbol that each number stands for; 0 is the gap
    codes: np.ndarray  # words x positions, padded with 0
    lengths: np.ndarray  # of each word, in symbols

    @classmethod
    def from_words(cls, words: Sequence[Sequence[str]]) -> "EncodedWords":
        """Number the symbols of the words in sorted order. Refuse a word that is too long."""
        symbols = [GAP, *sorted({symbol for word in words for symbol in word})]
        code_of_symbol = {symbol: code for code, symbol in enumerate(symbols)}
        lengths = np.array([len(word) for word in words], np.int64)
        max_length = lengths.max(initial=0)
        if max_length > MAX_WORD_SYMBOLS:
            start = "".join(words[int(lengths.argmax())])[:30]
            raise OptsegError(f'"{start}…" is longer than {MAX_WORD_SYMBOLS} sounds or letters.')
        codes = np.zeros((len(words), max_length), np.int64)
        is_within_word = np.arange(max_length) < lengths[:, None]
        codes[is_within_word] = [code_of_symbol[symbol] for word in words for symbol in word]
        return cls(symbols, codes, lengths)


@_compiled
def least_costs(
    a_codes: np.ndarray,
    a_lengths: np.ndarray,
    b_codes: np.ndarray,
    b_lengths: np.ndarray,
    pairs: np.ndarray,
    costs: np.ndarray,
    limit: float,
) -> np.ndarray:
    """Return each pair's weighted edit distance, divided by the length of its longer word.

    A row of `pairs` has the index of a word in a and of one in b. `costs[i, j]` is the cost of
    replacing code i by code j, and a gap costs 1. A pair that is sure to exceed `limit` is given
    up early, and gets the distance 1.
    """
    distances = np.ones(len(pairs))
    row = np.empty(b_codes.shape[1] + 1)  # the current row of the usual table of distances
    for pair in range(len(pairs)):
        a_word, b_word = pairs[pair, 0], pairs[pair, 1]
        a_length, b_length = a_lengths[a_word], b_lengths[b_word]
        longer_length = max(a_length, b_length, 1)
        max_cost = limit * longer_length
        lower_bound = float(abs(a_length - b_length))
        for j in range(b_length + 1):
            row[j] = j
        for i in range(1, a_length + 1):
            if lower_bound > max_cost:
                break
            diagonal = row[0]
            row[0] = i
            lower_bound = float(i + abs(a_length - i - b_length))
            a_code = a_codes[a_word, i - 1]
            for j in range(1, b_length + 1):
                by_substitution = diagonal + costs[a_code, b_codes[b_word, j - 1]]
                by_gap = min(row[j], row[j - 1]) + 1
                cost = min(by_substitution, by_gap)
                diagonal = row[j]
                row[j] = cost
                # What is left of the two words differs in length, which takes as many gaps.
                lower_bound = min(lower_bound, cost + abs(a_length - i - b_length + j))
        if lower_bound <= max_cost:
            distances[pair] = row[b_length] / longer_length
    return distances


@_compiled
def _align_pairs(
    a_codes: np.ndarray,
    a_lengths: np.ndarray,
    b_codes: np.ndarray,
    b_lengths: np.ndarray,
    pairs: np.ndarray,
    scores: np.ndarray,
    edge_gap_scores: np.ndarray,
    paths: np.ndarray,
) -> np.ndarray:
    """Return the score of each pair's best alignment, and write the alignments into `paths`.

    No alignments are written if `paths` is empty. `best_alignments` explains the arrays.
    """
    totals = np.empty(len(pairs))
    # For the first i symbols of one word and the first j of the other: the best score, and the
    # last step that leads to it.
    best_scores = np.zeros((a_codes.shape[1] + 1, b_codes.shape[1] + 1))
    steps = np.zeros((a_codes.shape[1] + 1, b_codes.shape[1] + 1), np.int64)
    start_gap_score, end_gap_score = edge_gap_scores[0], edge_gap_scores[1]
    for pair in range(len(pairs)):
        a_word, b_word = pairs[pair, 0], pairs[pair, 1]
        a_length, b_length = a_lengths[a_word], b_lengths[b_word]
        for i in range(a_length + 1):
            for j in range(1 if i == 0 else 0, b_length + 1):
                best = -np.inf
                if i > 0 and j > 0:
                    match_score = scores[a_codes[a_word, i - 1], b_codes[b_word, j - 1]]
                    best = best_scores[i - 1, j - 1] + match_score
                    steps[i, j] = _FROM_BOTH
                if i > 0:
                    gap_score = scores[a_codes[a_word, i - 1], 0]
                    if j == b_length:
                        gap_score = max(gap_score, end_gap_score)
                    elif j == 0:
                        gap_score = max(gap_score, start_gap_score)
                    if best_scores[i - 1, j] + gap_score > best:
                        best = best_scores[i - 1, j] + gap_score
                        steps[i, j] = _FROM_A
                if j > 0:
                    gap_score = scores[0, b_codes[b_word, j - 1]]
                    if i == a_length:
                        gap_score = max(gap_score, end_gap_score)
                    elif i == 0:
                        gap_score = max(gap_score, start_gap_score)
                    if best_scores[i, j - 1] + gap_score > best:
                        best = best_scores[i, j - 1] + gap_score
                        steps[i, j] = _FROM_B
                best_scores[i, j] = best
        totals[pair] = best_scores[a_length, b_length]

        # Follow the steps back from the ends of the words.
        i, j = a_length, b_length
        column = paths.shape[1]
        while len(paths) > 0 and (i > 0 or j > 0):
            column -= 1
            step = steps[i, j]
            if step & _FROM_A:
                i -= 1
                paths[pair, column, 0] = a_codes[a_word, i]
            if step & _FROM_B:
                j -= 1
                paths[pair, column, 1] = b_codes[b_word, j]
    return totals


def best_alignments(
    a: EncodedWords,
    b: EncodedWords,
    pairs: np.ndarray,
    scores: np.ndarray,
    edge_gap_scores: tuple[float, float] = (-np.inf, -np.inf),
    trace: bool = True,
) -> tuple[np.ndarray, np.ndarray]:
    """Return the score of the best alignment of each pair of words, and those alignments.

    A row of `pairs` has the index of a word in `a` and of one in `b`. `scores[i, j]` is the score
    for aligning code i with code j, where code 0 is a gap. `edge_gap_scores` has the lowest score
    of a gap before a word's start, and of one past its end, which lets affixes go cheaply.

    The alignments are an array of pairs x columns x 2 codes, in which unused columns of (0, 0)
    come first. Without `trace`, that array is empty.
    """
    n_traced = len(pairs) if trace else 0
    paths = np.zeros((n_traced, a.codes.shape[1] + b.codes.shape[1], 2), np.int64)
    totals = _align_pairs(
        a.codes,
        a.lengths,
        b.codes,
        b.lengths,
        np.ascontiguousarray(pairs, np.int64),
        np.ascontiguousarray(scores, float),
        np.array(edge_gap_scores, float),
        paths,
    )
    return totals, paths


def aligned_symbols(a: EncodedWords, b: EncodedWords, path: np.ndarray) -> list[tuple[str, str]]:
    """Return one alignment from `best_alignments` as pairs of symbols, without unused columns."""
    return [
        (a.symbols[a_code], b.symbols[b_code])
        for a_code, b_code in path.tolist()
        if a_code or b_code
    ]


def format_alignment(columns: list[tuple[str, str]]) -> str:
    """Return an alignment as text, such as "k:h a:ʊ ∅:n", where ∅ is a gap."""
    return " ".join(f"{a}:{b}" for a, b in columns).replace(GAP, "∅")
