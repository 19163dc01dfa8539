"""Notes and warnings about a design and its models."""

import numpy as np
import pandas as pd

from optseg.analysis.effects.models.outcomes import Outcome
from optseg.analysis.effects.models.predictors import Predictor, Predictors
from optseg.analysis.effects.models.random_structure import MIN_ITEMS, groups_in
from optseg.core.errors import counted, listing
from optseg.core.option_names import option

MIN_LEVELS_FOR_SOUND_P = 10  # participants, or items
MIN_RARER_ANSWERS = 5  # right or wrong ones, in each condition


def model_warnings(outcome: Outcome) -> list[str]:
    """Return warnings if an outcome's model did not converge, or rests on too little data."""
    warnings = []
    random_groups = outcome.structure.slopes
    if not outcome.fit.converged:
        warnings.append(f"The model of {outcome.label} did not converge, so it has no p values.")
    if "item" in outcome.trials and "item" not in random_groups:
        warnings.append(
            f"Items are no random effect here. That takes {MIN_ITEMS} or more, more than one in "
            "a condition, and several trials of each. So the tests hold for these very items only."
        )
    for group in groups_in(outcome.trials):
        n_levels = outcome.trials[group].nunique()
        if group in random_groups and n_levels < MIN_LEVELS_FOR_SOUND_P:
            warnings.append(
                f"With only {counted(n_levels, group)}, the p values of {outcome.name} are rough."
            )
    factor_names = outcome.predictors.categorical_names
    if outcome.name == "accuracy" and factor_names:
        cells = outcome.values.groupby([outcome.trials[name] for name in factor_names])
        n_rarer = np.minimum(cells.sum(), cells.size() - cells.sum()).min()
        if n_rarer < MIN_RARER_ANSWERS:
            warnings.append(
                f"One condition has only {counted(n_rarer, 'answer')} of the rarer kind, right or "
                "wrong. So the tests of accuracy can show little."
            )
    return warnings


def describe_variation(trials: pd.DataFrame, factor: Predictor) -> str:
    """Say how a factor varied, in a phrase such as "within participants and between items"."""
    phrases = []
    for group in groups_in(trials):
        is_within = trials.groupby(group)[factor.name].nunique().mean() > 1.2
        phrases.append(f"within {group}s" if is_within else f"between {group}s")
    return listing(phrases)


def note_on_design(trials: pd.DataFrame, predictors: Predictors) -> str:
    """Return a note on whether each factor varied within or between participants and items.

    It lets the user see a slip, such as a reused id.
    """
    clauses = []
    for factor in predictors.factors:
        name = factor.name if factor.levels else f"{factor.name} (continuous)"
        clauses.append(f"{name} varied {describe_variation(trials, factor)}")
    return f"In this design, {'; '.join(clauses)}."


def note_on_positions(position: str, trials: pd.DataFrame) -> str:
    """Return a note that each value of the column `position` is tested, without any correction."""
    return (
        f'A trial has a row for each "{position}", so each of the {trials[position].nunique()} has '
        "its own result. The p values are not corrected for testing so many. To test only the one "
        f"that you predicted, add {option('where', f'{position}=...')}."
    )
