"""The random effects that a design allows: the maximal model of Barr et al. (2013).

A group is what a random effect varies over: "participant", "item", or the pairs of both.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from optseg.analysis.effects.models.predictors import Predictors, code_products
from optseg.core.errors import OptsegError

Slope = tuple[str, ...]  # the names of the codes whose product it is
PAIR_GROUP = "participant:item"
MIN_PARTICIPANTS = 3
MIN_ITEMS = 5  # to count as a sample
MIN_TRIALS_PER_LEVEL = 1.2  # on average, for a group to have random effects
MAX_SLOPES = 23  # of one group
MAX_PAIR_LINKS = 20_000_000  # the pairs of participant and item, times the other random effects


@dataclass(frozen=True)
class RandomStructure:
    """The random effects of a model."""

    slopes: dict[str, list[Slope]]  # by group, each of which also has intercepts
    is_correlated: bool = True

    def __str__(self) -> str:
        """Write the random effects as lme4 does: "(1 + a_code || participant) + (1 | item)"."""
        terms = []
        for group, slopes in self.slopes.items():
            effects = " + ".join(["1", *map(":".join, slopes)])
            bar = "||" if slopes and not self.is_correlated else "|"
            terms.append(f"({effects} {bar} {group})")
        return " + ".join(terms)


def groups_in(trials: pd.DataFrame) -> list[str]:
    """Return which of the columns "participant" and "item" the trials have."""
    return [group for group in ("participant", "item") if group in trials]


def maximal_structure(trials: pd.DataFrame, predictors: Predictors, family: str) -> RandomStructure:
    """Return all the random intercepts and slopes that these trials can estimate.

    Items are left out if they are too few to count as a sample. Trials with too few participants,
    or with only one trial for each participant and item, are refused.
    """
    slopes = {}
    for group in groups_in(trials):
        level_numbers, levels = pd.factorize(trials[group])
        n_cells = _count_between_cells(trials, level_numbers, predictors)
        if group == "participant" and len(levels) < max(MIN_PARTICIPANTS, n_cells + 1):
            raise OptsegError(
                f"These {len(levels)} participants are too few. A mixed model needs "
                f"{MIN_PARTICIPANTS} or more, and more than one in some group."
            )
        is_sample = group != "item" or len(levels) >= max(MIN_ITEMS, n_cells + 1)
        if is_sample and len(trials) >= MIN_TRIALS_PER_LEVEL * len(levels):
            slopes[group] = _estimable_slopes(trials, level_numbers, predictors)
    if not slopes:
        raise OptsegError(
            "A mixed model needs several trials from each participant, or each item. One answer "
            "from each person calls for a t test or an ordinary regression, which optseg lacks."
        )
    if len(slopes) == 2 and family == "gaussian" and _allows_pair_intercepts(trials, slopes):
        slopes[PAIR_GROUP] = []
    return RandomStructure(slopes)


def _count_between_cells(
    trials: pd.DataFrame, level_numbers: np.ndarray, predictors: Predictors
) -> int:
    """Count the conditions made by the factors that never vary within a participant (or item).

    `level_numbers` has each trial's participant (or item).
    """
    between_factors = [
        name
        for name in predictors.categorical_names
        if trials.groupby(level_numbers)[name].nunique().max() == 1
    ]
    return len(trials[between_factors].drop_duplicates()) if between_factors else 1


def _allows_pair_intercepts(trials: pd.DataFrame, slopes: dict[str, list[Slope]]) -> bool:
    """Return whether most pairs of participant and item recur, and are few enough to be fitted."""
    pair_sizes = trials.groupby(["participant", "item"]).size()
    n_other_effects = sum(trials[group].nunique() * (1 + len(slopes[group])) for group in slopes)
    return (pair_sizes > 1).mean() > 0.5 and len(pair_sizes) * n_other_effects <= MAX_PAIR_LINKS


def _estimable_slopes(
    trials: pd.DataFrame, level_numbers: np.ndarray, predictors: Predictors
) -> list[Slope]:
    """Return the random slopes that the participants (or items) can have.

    A term has slopes if it varies within most of them, and leaves them trials to show noise.
    `level_numbers` has each trial's participant (or item).
    """
    n_trials_by_level = np.bincount(level_numbers)
    slopes: list[Slope] = []
    columns = [np.ones(len(trials))]
    ranks = np.ones(len(n_trials_by_level))
    for term in predictors.terms:
        term_slopes = code_products(term)
        has_main_slopes = all((factor.codes[0],) in slopes for factor in term)
        if len(term) > 1 and not has_main_slopes:
            continue
        if len(slopes) + len(term_slopes) > MAX_SLOPES:
            continue
        new_columns = list(columns)
        for slope in term_slopes:
            column = trials[list(slope)].to_numpy().prod(axis=1)
            new_columns.append(column / np.sqrt(column @ column / len(column)))
        new_ranks = _ranks_by_level(new_columns, level_numbers)
        n_effects = len(n_trials_by_level) * len(new_columns)
        has_noise = (n_trials_by_level - new_ranks).mean() >= 0.2 and n_effects < len(trials)
        if has_noise and (new_ranks - ranks).mean() > len(term_slopes) / 2:
            slopes += term_slopes
            columns = new_columns
            ranks = new_ranks
    return slopes


def _ranks_by_level(columns: list[np.ndarray], level_numbers: np.ndarray) -> np.ndarray:
    """Return the matrix rank of the columns within the trials of each participant (or item)."""
    n_trials_by_level = np.bincount(level_numbers)
    products = np.empty((len(n_trials_by_level), len(columns), len(columns)))
    # eigvalsh reads only the lower triangle.
    for first, second in zip(*np.tril_indices(len(columns)), strict=True):
        products[:, first, second] = np.bincount(level_numbers, columns[first] * columns[second])
    return (np.linalg.eigvalsh(products) > 1e-6 * n_trials_by_level[:, None]).sum(axis=1)
