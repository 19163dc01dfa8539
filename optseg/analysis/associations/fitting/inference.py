"""Permutation tests and intervals that take families as their units."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from optseg.analysis.associations.items.sample import Sample

N_PERMUTATIONS = 999
MIN_FAMILIES_TO_ONLY_SWAP = 5


@dataclass(frozen=True)
class PermutationTest:
    """A row of a result's table, with what is needed to give it a p value."""

    row: dict[str, Any]
    statistics: np.ndarray  # of the real scores, and then of each permutation; larger is stronger


def permute_scores(sample: Sample, seed: int) -> np.ndarray:
    """Return shuffled scores, as attributes x items x permutations. The first is not shuffled.

    Whole families of one size swap their scores, so relatives stay as alike as they are. What is
    permuted is what the controls leave (Freedman and Lane's method).
    """
    rng = np.random.default_rng([seed, sample.n_items])
    source_rows = np.tile(np.arange(sample.n_items)[:, None], N_PERMUTATIONS + 1)
    signs = np.ones(source_rows.shape, np.float32)
    for families in sample.families_by_size:
        family_orders = np.tile(np.arange(len(families)), (N_PERMUTATIONS, 1))
        swapped = families[rng.permuted(family_orders, axis=1)]
        source_rows[families, 1:] = rng.permuted(swapped, axis=2).transpose(1, 2, 0)
        # With few to swap with, a family is mirrored at random too.
        if len(families) < MIN_FAMILIES_TO_ONLY_SWAP:
            signs[families, 1:] = rng.choice([-1, 1], (len(families), 1, N_PERMUTATIONS))
    residuals = sample.residualise(sample.scores).T.astype(np.float32)
    return residuals[:, source_rows] * signs


def column_cosines(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return the cosine of each column of `first` with the same column of `second`.

    For columns that are already deviations, that is their correlation.
    """

    def dot_products(left: np.ndarray, right: np.ndarray) -> np.ndarray:
        """Return the dot product of each pair of matching columns."""
        return np.einsum("i...,i...->...", left, right).astype(float)

    squared_lengths = dot_products(first, first) * dot_products(second, second)
    return dot_products(first, second) / np.sqrt(squared_lengths + 1e-300)


def partial_correlations(
    features: np.ndarray, permuted_scores: np.ndarray, sample: Sample
) -> np.ndarray:
    """Correlate each feature with each permutation of one attribute, beyond the sample's controls.

    Both arrays have a row for each item. The result is features x permutations, with 0 wherever
    the controls leave nothing of a column.
    """

    def unit_residuals(columns: np.ndarray) -> np.ndarray:
        """Return what the controls leave of each column, scaled to length 1, or else zeros."""
        residuals = sample.residualise(columns).astype(np.float32)
        lengths = np.linalg.norm(residuals, axis=0)
        has_residual = lengths > 1e-5 * np.linalg.norm(columns, axis=0)
        return residuals / np.where(has_residual, lengths, np.inf)

    return (unit_residuals(features).T @ unit_residuals(permuted_scores)).astype(float)


def _fisher_z(r: np.ndarray) -> np.ndarray:
    """Return Fisher's transform of correlations, kept finite at -1 and 1."""
    return np.arctanh(np.clip(r, -0.999999, 0.999999))


def correlation_with_interval(
    x: np.ndarray, y: np.ndarray, sample: Sample, permuted_rs: np.ndarray
) -> dict[str, float]:
    """Return `r` of the deviations x and y, and its 95% interval from `low` to `high`.

    The standard error, on Fisher's scale, is from leaving out one family at a time. That takes
    predictions as given, though they vary with the training items, so it is made at least as large
    as the spread of `permuted_rs`, the correlations that chance gives.
    """
    r = column_cosines(x, y)
    family_sums = np.array(
        [np.bincount(sample.family_numbers, products) for products in (x * y, x * x, y * y)]
    )
    xy, xx, yy = family_sums.sum(axis=1, keepdims=True) - family_sums
    leave_one_out_rs = xy / np.sqrt(xx * yy + 1e-300)
    df = sample.n_families - 1
    jackknife_se = _fisher_z(leave_one_out_rs).std() * np.sqrt(df)
    half_width = stdtrit(df, 0.975) * max(jackknife_se, _fisher_z(permuted_rs).std())
    low, high = np.tanh(_fisher_z(r) + np.array([-half_width, half_width]))
    return {"r": float(r), "low": low, "high": high}


def standardise_rows(statistics: np.ndarray) -> np.ndarray:
    """Turn each row of permutations into z scores, so that rows with few and many items compare."""
    centred = statistics - statistics.mean(axis=-1, keepdims=True)
    return centred / (centred.std(axis=-1, keepdims=True) + 1e-9)


def p_values(statistics: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's p corrected over all rows, and each row's uncorrected p.

    `statistics` is rows x permutations, with the observed value first. The correction is Westfall
    and Young's step-down maximum.
    """
    z_scores = standardise_rows(statistics)
    # A permutation that changes nothing must tie, whatever the rounding.
    observed = z_scores[:, :1] - 1e-4
    weakest_first = np.argsort(z_scores[:, 0])
    is_reached = np.maximum.accumulate(z_scores[weakest_first]) >= observed[weakest_first]
    corrected = np.empty(len(z_scores))
    corrected[weakest_first[::-1]] = np.maximum.accumulate(is_reached.mean(axis=1)[::-1])
    uncorrected = (z_scores >= observed).mean(axis=1)
    return corrected, uncorrected


def table_with_p_values(tests: list[PermutationTest], columns: list[str]) -> pd.DataFrame:
    """Return the tests' rows as a table, with `p` corrected over them all, and `p_uncorrected`."""
    table = pd.DataFrame([test.row for test in tests], columns=columns)
    if tests:
        statistics = np.array([test.statistics for test in tests])
        table["p"], table["p_uncorrected"] = p_values(statistics)
    return table
