"""Two-sided tests of the condition's effect, each on many simulated studies (runs) at once.

A participant's or an item's "score" is its mean of code x response.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtr

from optseg.analysis.power.simulation.designs import Design
from optseg.analysis.power.simulation.draw import Margins, centre_within_runs

ANALYSES = ("participants", "participants+list", "mixed", "mixed+covariates")


class _Estimate(NamedTuple):
    """The effect's estimated coefficient in each run, with what a t test of it needs."""

    value: np.ndarray
    variance: np.ndarray  # the square of the standard error
    df: np.ndarray


def p_values(
    analysis: str, design: Design, study: list[Margins], covariates: list[np.ndarray]
) -> np.ndarray:
    """Return the two-sided p of the effect in each run, under one of `ANALYSES`.

    `study` has the margins of each of the design's blocks. `covariates` holds each set's features,
    as runs x items x features.
    """
    participant_scores = _participant_scores(design, study)
    if analysis == "participants":
        estimate = _mean_of_means(_merge_counterbalanced_groups(design, participant_scores))
    elif analysis == "participants+list":
        estimate = _mean_of_means(participant_scores)
    else:
        item_scores = _item_scores(design, study)
        # Features are part of an item's intercept, which cancels if it is seen in both conditions.
        if analysis == "mixed+covariates" and not design.varies_within_items:
            by_items = _covariate_adjusted_mean(design, item_scores, covariates)
        else:
            by_items = _mean_of_means(item_scores)
        estimate = _mixed_estimate(study, _mean_of_means(participant_scores), by_items)
    with np.errstate(divide="ignore", invalid="ignore"):
        return 2 * stdtr(estimate.df, -np.abs(estimate.value) / np.sqrt(estimate.variance))


def _participant_scores(design: Design, study: list[Margins]) -> list[np.ndarray]:
    """Return each group's mean code x response over its blocks, as runs x participants."""
    groups = [block.group for block in design.blocks]
    return _average_by_key(groups, [margins.participant_means for margins in study])


def _item_scores(design: Design, study: list[Margins]) -> list[np.ndarray]:
    """Return each set's mean code x response over its blocks, as runs x items."""
    item_sets = [block.item_set for block in design.blocks]
    return _average_by_key(item_sets, [margins.item_means for margins in study])


def _average_by_key(keys: list[int], arrays: list[np.ndarray]) -> list[np.ndarray]:
    """Average the arrays that have the same key, and return the averages in the keys' order."""
    arrays_of_key: dict[int, list[np.ndarray]] = {}
    for key, array in zip(keys, arrays, strict=True):
        arrays_of_key.setdefault(key, []).append(array)
    return [np.mean(arrays_of_key[key], axis=0) for key in sorted(arrays_of_key)]


def _merge_counterbalanced_groups(design: Design, scores: list[np.ndarray]) -> list[np.ndarray]:
    """Join the participants' scores of the groups that differ only in their list."""
    merged_groups = design.groups_without_counterbalancing
    return [
        np.hstack([scores[group] for group in np.flatnonzero(merged_groups == number)])
        for number in np.unique(merged_groups)
    ]


def _mean_of_means(groups: list[np.ndarray]) -> _Estimate:
    """Return the unweighted mean of the groups' means, with a variance from within the groups.

    Each group is an array of runs x members.
    """
    sizes = np.array([group.shape[1] for group in groups])
    df = sizes.sum() - len(groups)
    pooled_variance = sum(group.var(axis=1) * group.shape[1] for group in groups) / df
    mean = np.mean([group.mean(axis=1) for group in groups], axis=0)
    return _Estimate(mean, pooled_variance * (1 / sizes).sum() / len(groups) ** 2, df)


def _covariate_adjusted_mean(
    design: Design, item_scores: list[np.ndarray], covariates: list[np.ndarray]
) -> _Estimate:
    """Return the mean of the sets' mean scores, adjusted by an analysis of covariance.

    The scores y are regressed on the features X within sets. The features are multiplied by their
    set's code, as the scores are.
    """
    code_of_set = {block.item_set: block.mean_code for block in design.blocks}
    coded = [code_of_set[item_set] * features for item_set, features in enumerate(covariates)]
    imbalance = np.mean([features.mean(axis=1) for features in coded], axis=0)

    X = np.concatenate([centre_within_runs(features) for features in coded], axis=1)
    y = np.hstack([centre_within_runs(scores) for scores in item_scores])
    cross_products = X.transpose(0, 2, 1) @ X
    inverse = np.linalg.pinv(cross_products, 1e-9, hermitian=True)
    slopes = (inverse @ (X.transpose(0, 2, 1) @ y[:, :, None]))[:, :, 0]

    rank = np.rint((inverse * cross_products).sum(axis=(1, 2)))
    df = y.shape[1] - len(item_scores) - rank
    residuals = y - (X @ slopes[:, :, None])[:, :, 0]
    residual_variance = (residuals**2).sum(axis=1) / df
    weight_of_means = sum(1 / scores.shape[1] for scores in item_scores) / len(item_scores) ** 2
    weight_of_slopes = (imbalance[:, None] @ inverse @ imbalance[:, :, None])[:, 0, 0]
    adjusted_mean = _mean_of_means(item_scores).value - (imbalance * slopes).sum(axis=1)
    return _Estimate(adjusted_mean, residual_variance * (weight_of_means + weight_of_slopes), df)


def _mixed_estimate(
    study: list[Margins], by_participants: _Estimate, by_items: _Estimate
) -> _Estimate:
    """Combine the estimates by participants and by items into one that takes both as random.

    This is a mean-squares test with Satterthwaite's df. The variances by participants and by items
    each hold the noise once, so it is taken off their sum. Where one falls below the noise, its
    variance component is zero and it drops out.
    """
    block_shapes = np.array([(m.participant_means.shape[1], m.item_means.shape[1]) for m in study])
    noise_df = (block_shapes - 1).prod(axis=1).sum()
    cell_variance = sum(margins.residual_squares for margins in study) / noise_df
    noise = cell_variance * np.mean(1 / block_shapes.prod(axis=1)) / len(study)

    # These are masks, with a value for each run.
    participants_vary = by_participants.variance > noise
    items_vary = by_items.variance > noise
    participant_part = by_participants.variance * participants_vary
    item_part = by_items.variance * items_vary
    noise_part = noise * (1.0 - participants_vary - items_vary)

    variance = participant_part + item_part + noise_part
    denominator = (
        participant_part**2 / by_participants.df
        + item_part**2 / by_items.df
        + noise_part**2 / noise_df
    )
    df = np.where(denominator > 0, variance**2 / (denominator + 1e-300), noise_df)
    return _Estimate(by_items.value, variance, df)
