"""For regression designs: cover one feature's range evenly, uncorrelated with the others."""

import numpy as np

from optseg.engine.loss.columns import MEAN_COST, SPLITTING_COSTS, Block, cosine_basis, z_scores

N_BINS = 40


def even_coverage_weights(values: np.ndarray, n_chosen: int) -> np.ndarray:
    """Return each item's chance of being chosen, if the range of `values` is covered evenly.

    Every bin of the range gives equally many items, as far as it can. A thin bin gives at most half
    of its items, which leaves a choice for the matching. It gives more only if over a quarter of
    all items are chosen.
    """
    bin_of_item = np.minimum(_positions_in_range(values) * N_BINS, N_BINS - 1).astype(np.int64)
    bin_sizes = np.bincount(bin_of_item, minlength=N_BINS)
    capacities = bin_sizes * max(0.5, np.sqrt(n_chosen / len(values)))
    quotas = np.sort(np.r_[0, capacities])
    totals = [np.minimum(capacities, quota).sum() for quota in quotas]
    quota = np.interp(n_chosen, totals, quotas)
    return (np.minimum(capacities, quota) / np.maximum(bin_sizes, 1))[bin_of_item]


def _positions_in_range(values: np.ndarray) -> np.ndarray:
    """Return the values rescaled to run from 0 to 1. A missing value counts as the median."""
    filled = np.where(np.isnan(values), np.nanmedian(values), values)
    return (filled - filled.min()) / (np.ptp(filled) or 1)


def span_blocks(
    values: np.ndarray, pool_weights: np.ndarray, covariates: list[np.ndarray]
) -> list[Block]:
    """Return the blocks that spread the chosen `values` evenly, uncorrelated with `covariates`.

    `pool_weights` come from `even_coverage_weights`, and define the distribution to aim for.
    """
    positions = _positions_in_range(values)
    z = positions - np.average(positions, weights=pool_weights)
    z /= np.sqrt(np.average(z * z, weights=pool_weights)) or 1
    cosines, cosine_weights = cosine_basis(positions, SPLITTING_COSTS.n_cosines)
    blocks = [
        Block(np.column_stack([z, z * z]), np.array([MEAN_COST, MEAN_COST / 4]), pull=np.inf),
        Block(cosines, 2 * cosine_weights, pull=np.inf),
    ]
    if covariates:
        products = np.column_stack([z * z_scores(covariate) for covariate in covariates])
        costs = np.full(len(covariates), MEAN_COST / 2)
        blocks.append(Block(products, costs, pull=np.inf, is_centred=True))
    return blocks
