"""Permutation tests and intervals that take families as their units."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from optseg.analysis.associations.sample import Sample

PERMUTATIONS = 999
FEW_PEERS = 5


@dataclass(frozen=True)
class Tested:
    row: dict[str, Any]
    statistics: np.ndarray  # of the real scores, and then of each permutation; larger is stronger


def permuted_scores(sample: Sample, seed: int) -> np.ndarray:
    """Attributes x items x permutations, of which the first leaves the scores in place.

    Whole families of one size swap their scores, so relatives stay as alike as they are. What is
    permuted is what the controls leave (Freedman and Lane's method).
    """
    rng, count = np.random.default_rng([seed, len(sample.places)]), PERMUTATIONS
    order = np.tile(np.arange(len(sample.places))[:, None], count + 1)
    signs = np.ones(order.shape, np.float32)
    for members in sample.families_by_size:
        swapped = members[rng.permuted(np.tile(np.arange(len(members)), (count, 1)), axis=1)]
        order[members, 1:] = rng.permuted(swapped, axis=2).transpose(1, 2, 0)
        if len(members) < FEW_PEERS:  # with few to swap with, a family is mirrored at random too
            signs[members, 1:] = rng.choice([-1, 1], (len(members), 1, count))
    left = sample.beyond_controls(sample.scores).T.astype(np.float32)
    return left[:, order] * signs


def cosines(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Of each pair of columns: the correlation, for columns that are already deviations."""
    sums = [np.einsum("i...,i...->...", x, y).astype(float) for x, y in ((a, b), (a, a), (b, b))]
    return sums[0] / np.sqrt(sums[1] * sums[2] + 1e-300)


def correlations_with(features: np.ndarray, permuted: np.ndarray, sample: Sample) -> np.ndarray:
    """Features x permutations: the correlations with one attribute, beyond the controls."""
    units = []
    for values in (features, permuted):
        left = sample.beyond_controls(values).astype(np.float32)
        lengths = np.linalg.norm(left, axis=0)
        is_left = lengths > 1e-5 * np.linalg.norm(values, axis=0)
        units.append(left / np.where(is_left, lengths, np.inf))
    return (units[0].T @ units[1]).astype(float)


def with_interval(
    a: np.ndarray, b: np.ndarray, sample: Sample, by_chance: np.ndarray
) -> dict[str, float]:
    """The correlation of two sets of deviations, and its 95% interval on Fisher's scale.

    The standard error is from leaving out one family at a time. That takes predictions as given,
    though they vary with the training items, so it is at least the spread of r `by_chance`.
    """

    def fisher(r: np.ndarray) -> np.ndarray:
        return np.arctanh(np.clip(r, -0.999999, 0.999999))

    r, count = cosines(a, b), sample.n_families
    sums = np.array([np.bincount(sample.family_numbers, x) for x in (a * b, a * a, b * b)])
    ab, aa, bb = sums.sum(axis=1, keepdims=True) - sums
    jackknife = fisher(ab / np.sqrt(aa * bb + 1e-300)).std() * np.sqrt(count - 1)
    reach = stdtrit(count - 1, 0.975) * max(jackknife, fisher(by_chance).std())
    low, high = np.tanh(fisher(r) + np.array([-reach, reach]))
    return {"r": float(r), "low": low, "high": high}


def standardised(statistics: np.ndarray) -> np.ndarray:
    """Against each row's own permutations, so that rows with few and many items compare."""
    centred = statistics - statistics.mean(axis=-1, keepdims=True)
    return centred / (centred.std(axis=-1, keepdims=True) + 1e-9)


def p_values(statistics: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For rows x permutations: p corrected over the rows, by Westfall and Young's step-down
    maximum, and p of each row alone."""
    z = standardised(statistics)
    observed = z[:, :1] - 1e-4  # a permutation that changes nothing ties, whatever the rounding
    weakest_first = np.argsort(z[:, 0])
    reached = np.maximum.accumulate(z[weakest_first]) >= observed[weakest_first]
    corrected = np.empty(len(z))
    corrected[weakest_first[::-1]] = np.maximum.accumulate(reached.mean(axis=1)[::-1])
    return corrected, (z >= observed).mean(axis=1)


def tested_table(tests: list[Tested], columns: list[str]) -> pd.DataFrame:
    table = pd.DataFrame([test.row for test in tests], columns=columns)
    if tests:
        table["p"], table["p_uncorrected"] = p_values(np.array([x.statistics for x in tests]))
    return table
