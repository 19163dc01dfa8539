"""Weighted alignment of many pairs of words, compiled."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numba import njit

from optseg.core.errors import OptsegError
from optseg.files.kernel_cache import kernel_cache
from optseg.phonology.ipa import GAP

LONGEST_WORD = 100


def _compiled(function: Callable[..., Any]) -> Any:
    with kernel_cache(__file__) as is_writable:
        return njit(cache=is_writable, nogil=True)(function)


@dataclass(frozen=True)
class Coded:
    """Words as rows of numbers. 0 is the gap, and pads the rows."""

    symbols: list[str]
    codes: np.ndarray
    lengths: np.ndarray

    @classmethod
    def of(cls, words: Sequence[Sequence[str]]) -> "Coded":
        symbols = [GAP, *sorted({symbol for word in words for symbol in word})]
        number = {symbol: code for code, symbol in enumerate(symbols)}
        lengths = np.array([len(word) for word in words], np.int64)
        if lengths.max(initial=0) > LONGEST_WORD:
            longest = "".join(words[int(lengths.argmax())])[:30]
            raise OptsegError(f'"{longest}…" is longer than {LONGEST_WORD} sounds or letters.')
        codes = np.zeros((len(words), lengths.max(initial=0)), np.int64)
        flat = [number[symbol] for word in words for symbol in word]
        codes[np.arange(codes.shape[1]) < lengths[:, None]] = flat
        return cls(symbols, codes, lengths)


@_compiled
def least_costs(
    a: np.ndarray,
    a_lengths: np.ndarray,
    b: np.ndarray,
    b_lengths: np.ndarray,
    pairs: np.ndarray,
    costs: np.ndarray,
    limit: float,
) -> np.ndarray:
    """Edit distance per sound of the longer word, where a gap costs 1. Past `limit`, it is 1."""
    found, row = np.ones(len(pairs)), np.empty(b.shape[1] + 1)
    for at in range(len(pairs)):
        x, y = pairs[at, 0], pairs[at, 1]
        n, m = a_lengths[x], b_lengths[y]
        longer = max(n, m, 1)
        lowest, most = float(abs(n - m)), limit * longer
        for j in range(m + 1):
            row[j] = j
        for i in range(1, n + 1):
            if lowest > most:
                break
            diagonal, row[0] = row[0], i
            lowest, own = float(i + abs(n - i - m)), a[x, i - 1]
            for j in range(1, m + 1):
                cost = min(diagonal + costs[own, b[y, j - 1]], min(row[j], row[j - 1]) + 1)
                diagonal, row[j] = row[j], cost
                lowest = min(lowest, cost + abs(n - i - m + j))
        if lowest <= most:
            found[at] = row[m] / longer
    return found


@_compiled
def _best_paths(
    a: np.ndarray,
    a_lengths: np.ndarray,
    b: np.ndarray,
    b_lengths: np.ndarray,
    pairs: np.ndarray,
    scores: np.ndarray,
    outer: np.ndarray,
    paths: np.ndarray,
) -> np.ndarray:
    totals = np.empty(len(pairs))
    grid = np.zeros((a.shape[1] + 1, b.shape[1] + 1))
    step = np.zeros((a.shape[1] + 1, b.shape[1] + 1), np.int64)  # 1 takes from a, 2 from b, 3 both
    for at in range(len(pairs)):
        x, y = pairs[at, 0], pairs[at, 1]
        n, m = a_lengths[x], b_lengths[y]
        for i in range(n + 1):
            for j in range(int(i == 0), m + 1):
                best = -np.inf
                if i and j:
                    best, step[i, j] = grid[i - 1, j - 1] + scores[a[x, i - 1], b[y, j - 1]], 3
                if i:
                    gap = scores[a[x, i - 1], 0]
                    gap = max(gap, outer[int(j == m)]) if j in (0, m) else gap
                    if grid[i - 1, j] + gap > best:
                        best, step[i, j] = grid[i - 1, j] + gap, 1
                if j:
                    gap = scores[0, b[y, j - 1]]
                    gap = max(gap, outer[int(i == n)]) if i in (0, n) else gap
                    if grid[i, j - 1] + gap > best:
                        best, step[i, j] = grid[i, j - 1] + gap, 2
                grid[i, j] = best
        totals[at], column = grid[n, m], paths.shape[1]
        while len(paths) and (n or m):
            column, taken = column - 1, step[n, m]
            if taken & 1:
                n -= 1
                paths[at, column, 0] = a[x, n]
            if taken & 2:
                m -= 1
                paths[at, column, 1] = b[y, m]
    return totals


def best_alignments(
    a: Coded,
    b: Coded,
    pairs: np.ndarray,
    scores: np.ndarray,
    outer: tuple[float, float] = (-np.inf, -np.inf),
    trace: bool = True,
) -> tuple[np.ndarray, np.ndarray]:
    """Each pair's highest total of `scores`, whose row and column 0 are for gaps; and its columns,
    as pairs x columns x 2 codes after unused ones of (0, 0). A gap before the start or past the end
    of a word scores at least `outer`, which lets affixes go cheaply."""
    paths = np.zeros((len(pairs) * trace, a.codes.shape[1] + b.codes.shape[1], 2), np.int64)
    words = a.codes, a.lengths, b.codes, b.lengths
    pairs, scores = np.ascontiguousarray(pairs, np.int64), np.ascontiguousarray(scores, float)
    return _best_paths(*words, pairs, scores, np.array(outer, float), paths), paths


def columns_of(a: Coded, b: Coded, path: np.ndarray) -> list[tuple[str, str]]:
    return [(a.symbols[x], b.symbols[y]) for x, y in path.tolist() if x or y]


def spelled_out(columns: list[tuple[str, str]]) -> str:
    return " ".join(f"{a}:{b}" for a, b in columns).replace(GAP, "∅")
