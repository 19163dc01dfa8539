"""Each participant's own effects, and how reliably they tell people apart."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, product
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from optseg.analysis.effects.estimates.tables import difference_label
from optseg.analysis.effects.models.outcomes import Outcome
from optseg.analysis.effects.models.predictors import Predictor, code_products

MAX_SPLITS = 200
MIN_SPLITS = 10
MAX_TRIALS_TIMES_SPLITS = 2_000_000  # Large studies need fewer splits for the same precision.
MIN_PARTICIPANTS = 5  # for a correlation, and for the mean of an item
_LABEL_COLUMNS = ["term", "within", "contrast"]
_EFFECT_COLUMNS = ["participant", *_LABEL_COLUMNS, "effect", "item_adjusted", "trials"]
_RELIABILITY_COLUMNS = [*_LABEL_COLUMNS, "participants", "mean", "sd", "reliability", "low", "high"]


@dataclass(frozen=True)
class Contrast:
    """A sum of a participant's plain means in some sets of their trials, each with its sign."""

    term: str
    within: str  # the level of another factor to which it is limited, or ""
    name: str
    signed_sets: list[tuple[float, np.ndarray]]  # each sign, and whether each trial is in its set
    slope_values: np.ndarray | None = None  # for a slope in place of means: each trial's x


class IndividualEffects(NamedTuple):
    """The participants' own effects on one outcome."""

    effects: pd.DataFrame  # a row for each participant and contrast
    reliability: pd.DataFrame  # a row for each contrast


def individual_effects(outcome: Outcome) -> IndividualEffects:
    """Return each participant's own effect for each contrast, and its split-half reliability.

    Only factors that vary within participants count. Without any, both tables are empty.
    """
    trials = outcome.trials
    people, participant_ids = pd.factorize(trials["participant"], sort=True)
    factors = [
        factor
        for factor in outcome.predictors.factors
        if trials[factor.name].groupby(people).nunique().median() > 1
    ]
    if not factors:
        return IndividualEffects(
            pd.DataFrame(columns=_EFFECT_COLUMNS), pd.DataFrame(columns=_RELIABILITY_COLUMNS)
        )
    values = outcome.values.to_numpy(float)
    adjusted_values = _without_item_effects(outcome)
    all_trials = np.ones((len(trials), 1))
    first_halves = _random_halves(trials, people, factors)
    both_halves = np.hstack([first_halves, 1 - first_halves])
    effect_tables = []
    reliability_rows = []
    for contrast in _contrasts(trials, factors):
        labels = {"term": contrast.term, "within": contrast.within, "contrast": contrast.name}
        is_used = np.any([is_in_set for _, is_in_set in contrast.signed_sets], axis=0)
        table = pd.DataFrame({"participant": participant_ids, **labels}).assign(
            effect=_contrast_values(contrast, people, values, all_trials)[:, 0],
            item_adjusted=_contrast_values(contrast, people, adjusted_values, all_trials)[:, 0],
            trials=np.bincount(people[is_used], minlength=len(participant_ids)),
        )
        table = table.dropna(subset="effect")
        effect_tables.append(table)
        effects = table["effect"]
        spread = {"participants": len(effects), "mean": effects.mean(), "sd": effects.std()}
        half_effects = _contrast_values(contrast, people, adjusted_values, both_halves)
        first, second = np.hsplit(half_effects, 2)
        reliability_rows.append(labels | spread | _split_half_reliability(first, second))
    reliability = pd.DataFrame(reliability_rows, columns=_RELIABILITY_COLUMNS)
    return IndividualEffects(pd.concat(effect_tables), reliability)


def _without_item_effects(outcome: Outcome) -> np.ndarray:
    """Return the outcome's values, less how much easier or harder each item is than its condition.

    Otherwise people would seem to differ because they had different items in each condition. The
    values stay as they are if the items have too few trials to tell.
    """
    trials = outcome.trials
    values = outcome.values.astype(float)
    if "item" not in trials or trials.groupby("item").size().median() < MIN_PARTICIPANTS:
        return values.to_numpy()
    residuals = values - values.groupby(trials["participant"]).transform("mean")
    products = [codes for term in outcome.predictors.terms for codes in code_products(term)]
    columns = [trials[list(codes)].to_numpy().prod(axis=1) for codes in products]
    design = np.column_stack([np.ones(len(residuals)), *columns])
    residuals -= design @ np.linalg.lstsq(design, residuals, rcond=None)[0]
    return (values - residuals.groupby(trials["item"]).transform("mean")).to_numpy()


def _contrasts(trials: pd.DataFrame, factors: list[Predictor]) -> Iterator[Contrast]:
    """Yield each factor's effects, overall and at each level of another, and 2 x 2 interactions."""
    has_level = {
        (factor.name, level): (trials[factor.name] == level).to_numpy()
        for factor in factors
        for level in factor.levels
    }
    for factor in factors:
        subsets = {"": np.ones(len(trials), bool)}
        for (name, level), rows in has_level.items():
            if name != factor.name:
                subsets[f"{name} = {level}"] = rows
        for within, rows in subsets.items():
            if not factor.levels:
                slope_values = trials[factor.codes[0]].to_numpy()
                yield Contrast(factor.name, within, "per unit", [(1, rows)], slope_values)
            for first, second in combinations(factor.levels, 2):
                signed_sets: list[tuple[float, np.ndarray]] = [
                    (-1, rows & has_level[factor.name, first]),
                    (1, rows & has_level[factor.name, second]),
                ]
                yield Contrast(factor.name, within, difference_label(second, first), signed_sets)
    binary_factors = [factor for factor in factors if len(factor.levels) == 2]
    for factor, other in combinations(binary_factors, 2):
        signed_sets = []
        for i, j in product((0, 1), repeat=2):
            rows = has_level[factor.name, factor.levels[i]] & has_level[other.name, other.levels[j]]
            signed_sets.append(((-1.0) ** (i + j), rows))
        labels = [difference_label(part.levels[1], part.levels[0]) for part in (factor, other)]
        name = f"({labels[0]}) x ({labels[1]})"
        yield Contrast(f"{factor.name}:{other.name}", "", name, signed_sets)


def _random_halves(
    trials: pd.DataFrame, people: np.ndarray, factors: list[Predictor]
) -> np.ndarray:
    """Split each participant's trials in each condition at random into halves, many times over.

    The result is trials x splits, with 1 for the first half and 0 for the second. `people` has the
    number of each trial's participant.
    """
    rng = np.random.default_rng(0)
    keys = [people, *(trials[factor.name] for factor in factors if factor.levels)]
    cells = trials.groupby(keys).ngroup().to_numpy()
    order = np.lexsort((rng.random(len(cells)), cells))
    # Neighbours in this order are a pair, and each split tosses a coin for each pair.
    places = np.empty(len(order), int)
    places[order] = np.arange(len(order))
    n_splits = int(np.clip(MAX_TRIALS_TIMES_SPLITS // len(cells), MIN_SPLITS, MAX_SPLITS))
    tosses = rng.integers(0, 2, (len(cells) // 2 + 1, n_splits), np.int8)
    place_in_pair = (places % 2).astype(np.int8)
    return (tosses[places // 2] ^ place_in_pair[:, None]).astype(float)


def _contrast_values(
    contrast: Contrast, people: np.ndarray, values: np.ndarray, samples: np.ndarray
) -> np.ndarray:
    """Return each participant's value of the contrast in each sample, as participants x samples.

    `samples` is trials x samples, with 1 for each trial in a sample and else 0. `people` has the
    number of each trial's participant. A value is NaN where a sample lacks the trials for it.
    """
    n_people = people.max() + 1

    def sums(terms: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Sum the terms of the marked trials, for each participant and sample."""
        places = people[rows], np.flatnonzero(rows)
        return sparse.csr_array((terms[rows], places), (n_people, len(people))) @ samples

    ones = np.ones(len(values))
    total = np.zeros((n_people, samples.shape[1]))
    x = contrast.slope_values
    with np.errstate(invalid="ignore", divide="ignore"):
        for sign, rows in contrast.signed_sets:
            counts = sums(ones, rows)
            means = sums(values, rows) / counts
            if x is None:
                total += sign * means
                continue
            x_squares = sums(x * x, rows) - sums(x, rows) ** 2 / counts
            cross_products = sums(x * values, rows) - sums(x, rows) * means
            does_x_vary = x_squares > 1e-9 * np.mean(x * x)
            total += sign * (cross_products / np.where(does_x_vary, x_squares, np.nan))
    return total


def _split_half_reliability(first: np.ndarray, second: np.ndarray) -> dict[str, float]:
    """Return the mean correlation of the halves, with Spearman and Brown's correction.

    Each half is participants x splits. The keys are "reliability", "low" and "high", or none if too
    few participants have values, or those do not vary. The 95% interval is Fisher's for that many
    people, so it allows for the sample of people.
    """
    is_complete = np.isfinite(first + second).all(axis=1)
    n_people = int(is_complete.sum())
    if n_people < MIN_PARTICIPANTS:
        return {}
    first = first[is_complete] - first[is_complete].mean(axis=0)
    second = second[is_complete] - second[is_complete].mean(axis=0)
    norms = np.sqrt((first * first).sum(axis=0) * (second * second).sum(axis=0))
    has_variance = norms > 1e-12
    if not has_variance.any():
        return {}
    correlations = (first * second).sum(axis=0)[has_variance] / norms[has_variance]
    z = np.arctanh(np.mean(correlations).clip(-0.9999, 0.9999))
    r_and_interval = np.tanh(z + np.array([0, -1.96, 1.96]) / np.sqrt(n_people - 3))
    # With the absolute value, a negative correlation stays above -1.
    corrected = 2 * r_and_interval / (1 + np.abs(r_and_interval))
    return dict(zip(["reliability", "low", "high"], corrected, strict=True))
