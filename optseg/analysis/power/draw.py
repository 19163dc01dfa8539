"""Simulated studies, many at a time, reduced to what the analyses need."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from optseg.analysis.power.designs import Block, Design
from optseg.analysis.power.model import Model


class Margins(NamedTuple):
    """One block's table of code x response, averaged over presentations. Axis 0 is the run."""

    rows: np.ndarray  # each participant's mean
    columns: np.ndarray  # each item's mean
    residual: np.ndarray  # the sum of squares that neither explains

    def shifted(self, amount: float) -> "Margins":
        return Margins(self.rows + amount, self.columns + amount, self.residual)


@dataclass
class Effects:
    """Each group's and each set's random effects, as runs x members."""

    participant: list[np.ndarray]
    participant_slope: list[np.ndarray]
    item: list[np.ndarray]
    item_slope: list[np.ndarray]


def draw_effects(
    model: Model, groups: np.ndarray, explained: list[np.ndarray], rng: np.random.Generator
) -> Effects:
    """`explained` is what each set's features add to a response, as runs x items."""
    people = [(len(explained[0]), size) for size in groups]
    return Effects(
        [rng.normal(0, model.sd("participant"), shape) for shape in people],
        [rng.normal(0, model.sd("participant_slope"), shape) for shape in people],
        [part + rng.normal(0, model.sd("item"), part.shape) for part in explained],
        [rng.normal(0, model.sd("item_slope"), part.shape) for part in explained],
    )


def draw_trials(
    model: Model, effects: Effects, block: Block, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Responses as runs x presentations x participants x items: without the effect, and with it."""

    def crossed(people: list[np.ndarray], items: list[np.ndarray]) -> np.ndarray:
        rows, columns = people[block.group], items[block.item_set]
        return rows.astype(np.float32)[:, None, :, None] + columns.astype(np.float32)[:, None, None]

    codes = np.array(block.codes, np.float32)[:, None, None]
    shared = crossed(effects.participant, effects.item)
    if model.sd("participant_item"):
        shared += model.sd("participant_item") * rng.standard_normal(shared.shape, np.float32)
    latent = shared + codes * crossed(effects.participant_slope, effects.item_slope)
    if model.baseline is None:
        latent += model.sd("noise") * rng.standard_normal(latent.shape, np.float32)
        return latent, latent + codes * model.coefficient
    chance = rng.random(latent.shape, np.float32).clip(1e-9)
    latent += float(np.log(model.baseline / (1 - model.baseline))) - np.log(chance / (1 - chance))
    return latent > 0, latent + codes * model.coefficient > 0


def margins_of(trials: np.ndarray, block: Block) -> Margins:
    table = np.einsum("c,rcpi->rpi", np.array(block.codes, np.float32) / len(block.codes), trials)
    rows, columns = table.mean(axis=2), table.mean(axis=1)
    table -= rows[:, :, None]
    table -= _centred(columns)[:, None]
    residual = np.einsum("rpi,rpi->r", table, table)
    return Margins(rows.astype(float), columns.astype(float), residual.astype(float))


def _centred(values: np.ndarray) -> np.ndarray:
    return values - values.mean(axis=1, keepdims=True)


def draw_margins(model: Model, effects: Effects, block: Block, rng: np.random.Generator) -> Margins:
    """The margins of normal responses without the effect, and without drawing every trial.

    This is exact: normal noise has a mean, row deviations, column deviations and a residual sum
    of squares that are independent of each other, with known distributions.
    """
    people = block.sign * effects.participant[block.group] + effects.participant_slope[block.group]
    items = block.sign * effects.item[block.item_set] + effects.item_slope[block.item_set]
    variance = (block.sign * model.sd("participant_item")) ** 2
    variance += model.sd("noise") ** 2 / len(block.codes)
    # A mean of fewer trials is noisier in proportion.
    return _with_noise(people, items, np.full(len(people), variance / (1 - model.lost)), rng)


def _with_noise(
    people: np.ndarray, items: np.ndarray, variance: np.ndarray, rng: np.random.Generator
) -> Margins:
    (runs, p), q, each = people.shape, items.shape[1], variance[:, None]
    mean = people.mean(axis=1) + items.mean(axis=1) + rng.normal(0, np.sqrt(variance / p / q), runs)
    return Margins(
        mean[:, None] + _centred(people + rng.normal(0, np.sqrt(each / q), people.shape)),
        mean[:, None] + _centred(items + rng.normal(0, np.sqrt(each / p), items.shape)),
        variance * rng.chisquare((p - 1) * (q - 1), runs),
    )


def _thinned(margins: Margins, lost: float, rng: np.random.Generator) -> Margins:
    """With the noise that losing that share of the answers would add."""
    rows, columns, residual = margins
    variance = residual / max((rows.shape[1] - 1) * (columns.shape[1] - 1), 1) * lost / (1 - lost)
    added = _with_noise(0 * rows, 0 * columns, variance, rng)
    return Margins(rows + added.rows, columns + added.columns, residual / (1 - lost))


def draw_studies(
    design: Design, model: Model, effects: Effects, rng: np.random.Generator
) -> tuple[list[Margins], list[Margins]]:
    """Each block's margins without the effect, and for the same studies with it."""
    if model.baseline is None:
        null = [draw_margins(model, effects, block, rng) for block in design.blocks]
        return null, [margins.shifted(model.coefficient) for margins in null]
    both = [[margins_of(t, b) for t in draw_trials(model, effects, b, rng)] for b in design.blocks]
    if model.lost:
        both = [[_thinned(margins, model.lost, rng) for margins in pair] for pair in both]
    return [pair[0] for pair in both], [pair[1] for pair in both]
