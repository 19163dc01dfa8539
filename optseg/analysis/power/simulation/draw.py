"""Simulated studies, many at a time, reduced to what the analyses need.

A "run" is one simulated study. It is axis 0 of every array here.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from optseg.analysis.power.simulation.designs import Block, Design
from optseg.analysis.power.simulation.model import ResponseModel


class Margins(NamedTuple):
    """The summary of one block's participants x items table of code x response.

    The table is averaged over an item's presentations.
    """

    participant_means: np.ndarray  # runs x participants
    item_means: np.ndarray  # runs x items
    residual_squares: np.ndarray  # for each run, the sum of squares that neither mean explains

    def shifted_by(self, amount: float) -> "Margins":
        """Return the margins of the same table with `amount` added to every cell."""
        return Margins(
            self.participant_means + amount, self.item_means + amount, self.residual_squares
        )


@dataclass
class RandomEffects:
    """An array of runs x members for each group of participants, or for each set of items."""

    participant: list[np.ndarray]
    participant_slope: list[np.ndarray]
    item: list[np.ndarray]
    item_slope: list[np.ndarray]


def draw_effects(
    model: ResponseModel,
    group_sizes: np.ndarray,
    feature_effects: list[np.ndarray],
    rng: np.random.Generator,
) -> RandomEffects:
    """Draw the random intercepts and slopes of all participants and items, for each run.

    `feature_effects` holds, for each set, what its items' features add to a response, as
    runs x items. That becomes part of the items' intercepts.
    """
    n_runs = len(feature_effects[0])
    group_shapes = [(n_runs, size) for size in group_sizes]
    return RandomEffects(
        [rng.normal(0, model.sd("participant"), shape) for shape in group_shapes],
        [rng.normal(0, model.sd("participant_slope"), shape) for shape in group_shapes],
        [fixed + rng.normal(0, model.sd("item"), fixed.shape) for fixed in feature_effects],
        [rng.normal(0, model.sd("item_slope"), fixed.shape) for fixed in feature_effects],
    )


def draw_trials(
    model: ResponseModel, effects: RandomEffects, block: Block, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Draw every response of one block, and return them without the effect and with it.

    Both arrays are runs x presentations x participants x items. For accuracy they are boolean.
    """

    def pairwise_sums(by_group: list[np.ndarray], by_set: list[np.ndarray]) -> np.ndarray:
        """Add each participant's value to each item's, as runs x 1 x participants x items."""
        of_participants = by_group[block.group].astype(np.float32)
        of_items = by_set[block.item_set].astype(np.float32)
        return of_participants[:, None, :, None] + of_items[:, None, None]

    codes = np.array(block.codes, np.float32)[:, None, None]
    intercepts = pairwise_sums(effects.participant, effects.item)
    if pair_sd := model.sd("participant_item"):
        intercepts += pair_sd * rng.standard_normal(intercepts.shape, np.float32)
    latent = intercepts + codes * pairwise_sums(effects.participant_slope, effects.item_slope)
    if model.baseline is None:
        latent += model.sd("noise") * rng.standard_normal(latent.shape, np.float32)
        return latent, latent + codes * model.coefficient
    uniform = rng.random(latent.shape, np.float32).clip(1e-9)
    baseline_logit = float(np.log(model.baseline / (1 - model.baseline)))
    latent += baseline_logit - np.log(uniform / (1 - uniform))
    return latent > 0, latent + codes * model.coefficient > 0


def margins_of(trials: np.ndarray, block: Block) -> Margins:
    """Reduce a block's responses, as runs x presentations x participants x items, to margins."""
    weights = np.array(block.codes, np.float32) / len(block.codes)
    table = np.einsum("c,rcpi->rpi", weights, trials)
    participant_means = table.mean(axis=2)
    item_means = table.mean(axis=1)
    table -= participant_means[:, :, None]
    table -= centre_within_runs(item_means)[:, None]
    residual_squares = np.einsum("rpi,rpi->r", table, table)
    return Margins(
        participant_means.astype(float), item_means.astype(float), residual_squares.astype(float)
    )


def centre_within_runs(values: np.ndarray) -> np.ndarray:
    """Subtract each run's mean, which is taken over axis 1."""
    return values - values.mean(axis=1, keepdims=True)


def draw_margins(
    model: ResponseModel, effects: RandomEffects, block: Block, rng: np.random.Generator
) -> Margins:
    """Draw a block's margins for normal responses with no effect, without drawing every trial.

    This is exact: normal noise has a mean, row deviations, column deviations and a residual sum
    of squares that are independent of each other, with known distributions.
    """
    group, item_set = block.group, block.item_set
    of_participants = (
        block.mean_code * effects.participant[group] + effects.participant_slope[group]
    )
    of_items = block.mean_code * effects.item[item_set] + effects.item_slope[item_set]
    variance = (block.mean_code * model.sd("participant_item")) ** 2
    variance += model.sd("noise") ** 2 / len(block.codes)
    # A mean of fewer trials is noisier in proportion.
    cell_variances = np.full(len(of_participants), variance / (1 - model.lost))
    return _draw_noisy_margins(of_participants, of_items, cell_variances, rng)


def _draw_noisy_margins(
    participant_effects: np.ndarray,
    item_effects: np.ndarray,
    cell_variances: np.ndarray,
    rng: np.random.Generator,
) -> Margins:
    """Draw the margins of a table whose cells are participant effect + item effect + noise.

    The noise is normal, and `cell_variances` has its variance for each run.
    """
    n_runs, n_participants = participant_effects.shape
    n_items = item_effects.shape[1]
    variances = cell_variances[:, None]
    mean_noise = rng.normal(0, np.sqrt(cell_variances / n_participants / n_items), n_runs)
    participant_noise = rng.normal(0, np.sqrt(variances / n_items), participant_effects.shape)
    item_noise = rng.normal(0, np.sqrt(variances / n_participants), item_effects.shape)
    grand_mean = participant_effects.mean(axis=1) + item_effects.mean(axis=1) + mean_noise
    return Margins(
        grand_mean[:, None] + centre_within_runs(participant_effects + participant_noise),
        grand_mean[:, None] + centre_within_runs(item_effects + item_noise),
        cell_variances * rng.chisquare((n_participants - 1) * (n_items - 1), n_runs),
    )


def _add_noise_of_lost_trials(
    margins: Margins, lost_share: float, rng: np.random.Generator
) -> Margins:
    """Return the margins with the random noise that losing a share of the answers would add."""
    participant_means, item_means, residual_squares = margins
    df = max((participant_means.shape[1] - 1) * (item_means.shape[1] - 1), 1)
    added_variances = residual_squares / df * lost_share / (1 - lost_share)
    noise = _draw_noisy_margins(0 * participant_means, 0 * item_means, added_variances, rng)
    return Margins(
        participant_means + noise.participant_means,
        item_means + noise.item_means,
        residual_squares / (1 - lost_share),
    )


def draw_studies(
    design: Design, model: ResponseModel, effects: RandomEffects, rng: np.random.Generator
) -> tuple[list[Margins], list[Margins]]:
    """Draw every block's margins without the effect, and those of the same studies with it."""
    if model.baseline is None:
        without_effect = [draw_margins(model, effects, block, rng) for block in design.blocks]
        return without_effect, [margins.shifted_by(model.coefficient) for margins in without_effect]
    pairs = [
        [margins_of(trials, block) for trials in draw_trials(model, effects, block, rng)]
        for block in design.blocks
    ]
    if model.lost:
        pairs = [
            [_add_noise_of_lost_trials(margins, model.lost, rng) for margins in pair]
            for pair in pairs
        ]
    return [pair[0] for pair in pairs], [pair[1] for pair in pairs]
