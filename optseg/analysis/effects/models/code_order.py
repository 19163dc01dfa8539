"""The order in which a factor's levels are coded, which the data decide and not the alphabet.

Any order gives the same fixed effects. But random slopes are mostly fitted without correlations,
and that model is only right if the codes follow the ways in which people and items differ. If
people differ in one condition alone, for example, one code should set it against the others.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from optseg.analysis.effects.models.predictors import Predictor, Predictors
from optseg.analysis.effects.models.random_structure import groups_in

_N_SWEEPS = 5  # over conditions, participants and items, to remove the means of all three


def with_ordered_codes(
    predictors: Predictors, trials: pd.DataFrame
) -> tuple[Predictors, pd.DataFrame]:
    """Return the predictors and trials, recoded so that their random slopes correlate least.

    Only the codes of factors with three or more levels can change.
    """
    if all(len(factor.levels) < 3 for factor in predictors.factors):
        return predictors, trials
    groupings = [trials.groupby(predictors.categorical_names).ngroup()]
    groupings += [pd.factorize(trials[group])[0] for group in groups_in(trials)]
    residuals = _main_outcome_values(trials)
    for _ in range(_N_SWEEPS):
        for grouping in groupings:
            residuals = residuals - residuals.groupby(grouping).transform("mean")
    factors = [_with_best_coding_order(factor, residuals, trials) for factor in predictors.factors]
    codes = pd.concat([factor.encode_values(trials[factor.name]) for factor in factors], axis=1)
    return replace(predictors, factors=factors), trials.assign(**codes)


def _main_outcome_values(trials: pd.DataFrame) -> pd.Series:
    """Return the log times of answers that are no errors, or else the ratings or the correctness.

    All outcomes share their codes, so those follow the outcome that says most about slopes.
    """
    if "rt" in trials and (trials["rt"] > 0).any():
        is_usable = trials["rt"] > 0
        if "correct" in trials:
            is_usable &= ~np.asarray(trials["correct"].isin([0]))
        return np.log(trials["rt"].where(is_usable))
    return trials["rating" if "rating" in trials else "correct"].astype(float)


def _with_best_coding_order(
    factor: Predictor, residuals: pd.Series, trials: pd.DataFrame
) -> Predictor:
    """Return the factor with the `coding_order` under which its codes' slopes covary least."""
    if len(factor.levels) < 3:
        return factor
    sums_by_group = [
        residuals.groupby([trials[group], trials[factor.name]]).sum().unstack(fill_value=0)
        for group in groups_in(trials)
    ]
    # Each code sets one level against all those before it, so the last level is chosen first.
    unplaced = list(factor.levels)
    placed: list[str] = []
    while len(unplaced) > 2:
        costs = sum(_covariation_if_last(sums[unplaced].to_numpy()) for sums in sums_by_group)
        placed.insert(0, unplaced.pop(int(np.argmin(costs))))
    return replace(factor, coding_order=unplaced + placed)


def _covariation_if_last(sums: np.ndarray) -> np.ndarray:
    """Return how much each level's contrast with the rest covaries with contrasts among the rest.

    `sums` has a row for each participant or item, and a column for each level.
    """
    centred = sums - sums.mean(axis=1, keepdims=True)
    products = centred.T @ centred
    return np.array([np.delete(row, level).var() for level, row in enumerate(products)])
