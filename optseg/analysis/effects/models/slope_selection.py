"""Which of the random slopes that the design allows are in the model.

The model grows from random intercepts, so none is fitted that the data cannot support.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import logit

from optseg.analysis.effects.models.predictors import Predictors, code_products
from optseg.analysis.effects.models.random_structure import (
    PAIR_GROUP,
    RandomStructure,
    Slope,
    groups_in,
)
from optseg.core.errors import OptsegError
from optseg.stats.mixed.fit import (
    RandomEffectKey,
    fit_mixed,
    random_effect_keys,
    refit,
    single_blas_thread,
)
from optseg.stats.mixed.matrices import INTERCEPT
from optseg.stats.mixed.result import MixedFit
from optseg.stats.mixed.slope_scores import estimate_slope_gain

# The deviance that a term's slopes must save. With 0, tests are too strict where true slopes are
# small, and with AIC's 2 they are too lenient. This keeps false positives near .05 for any size.
MIN_DEVIANCE_GAIN = 0.8
MAX_ROUNDS = 3  # of adding slopes
MAX_CORRELATED_SLOPES = 3  # of one group, as in a 2 x 2
MAX_EFFECTS_PER_ERROR = 2  # With 1, the tests of accuracy are too lenient near its ceiling.
MAX_RISE_LOG_ODDS = 1.5  # by which random slopes may raise a logistic model's mean
CEILING_LOG_ODDS = 5  # which is 99.3%
MAX_TRIALS_OF_SPARSE_GROUP = 6  # of one item or participant
MIN_LEVELS_PER_PARAMETER = 2  # participants or items, for each of their variances and correlations


@dataclass(frozen=True)
class Attempt:
    """One structure of random effects that was tried, and its fit."""

    structure: RandomStructure
    fit: MixedFit


@dataclass(frozen=True)
class Selection:
    """All the models that were tried for an outcome, and the one that is reported."""

    allowed: RandomStructure  # the maximal one
    attempts: list[Attempt]  # in the order of fitting, from the one with intercepts only
    chosen: Attempt

    @property
    def is_maximal(self) -> bool:
        """Whether the chosen model has every slope that the design allows, with correlations."""
        has_slopes = any(self.allowed.slopes.values())
        structure = self.chosen.structure
        return structure.slopes == self.allowed.slopes and structure.is_correlated == has_slopes


@dataclass(frozen=True)
class Candidate:
    """The slopes of one term for one group, each with a first estimate of its variance."""

    group: str
    deviance_gain: float
    variances: dict[RandomEffectKey, float]


def select_slopes(
    trials: pd.DataFrame,
    response: str,
    predictors: Predictors,
    allowed: RandomStructure,
    family: str,
) -> Selection:
    """Fit models with more and more of the `allowed` slopes, and choose the one to report.

    `response` is the left side of their formula, such as "log(rt)".
    """
    fixed_formula = f"{response} ~ {predictors.fixed_effects_formula}"
    intercepts = RandomStructure({group: [] for group in allowed.slopes}, is_correlated=False)
    intercepts_fit = fit_mixed(trials, f"{fixed_formula} + {intercepts}", family)
    sparse_group = _group_that_inflates(intercepts_fit, trials, response, allowed)
    if sparse_group:
        remaining = _without_group(allowed, sparse_group)
        return select_slopes(trials, response, predictors, remaining, family)
    chosen = Attempt(intercepts, intercepts_fit)
    attempts = [chosen]

    def try_structure(
        structure: RandomStructure, starting_variances: dict[RandomEffectKey, float]
    ) -> Attempt:
        """Fit a structure, starting from the model chosen so far, and record the attempt."""
        fit = refit(chosen.fit, trials, f"{fixed_formula} + {structure}", starting_variances)
        attempts.append(Attempt(structure, fit))
        return attempts[-1]

    max_effects = np.inf if family == "gaussian" else _max_logit_effects(trials, response)
    for _ in range(MAX_ROUNDS):
        with single_blas_thread():
            candidates = _promising_candidates(trials, predictors, allowed, chosen)
        new_slopes = _slopes_within_limit(candidates, chosen.structure, trials, max_effects)
        if not new_slopes:
            break
        larger = try_structure(_with_slopes(chosen.structure, allowed, new_slopes), new_slopes)
        has_failed = chosen.fit.converged and not larger.fit.converged
        if has_failed or _is_inflated(larger.fit, intercepts_fit):
            break
        chosen = larger

    pruned_structure = _without_zero_variances(chosen)
    if pruned_structure != chosen.structure:
        pruned = try_structure(pruned_structure, {})
        if pruned.fit.converged:
            chosen = pruned

    if _supports_correlations(chosen, allowed, trials):
        correlated = try_structure(replace(chosen.structure, is_correlated=True), {})
        is_sound = correlated.fit.converged and not correlated.fit.singular
        if is_sound and not _is_inflated(correlated.fit, intercepts_fit):
            chosen = correlated
    return Selection(allowed, attempts, chosen)


def _without_group(allowed: RandomStructure, sparse_group: str) -> RandomStructure:
    """Return the structure without a group that has too few answers. Refuse if none is left."""
    remaining = {group: slopes for group, slopes in allowed.slopes.items() if group != sparse_group}
    if not remaining:
        raise OptsegError(
            f"Each {sparse_group} has so few answers that a logistic model would predict the same "
            "answer every time."
        )
    return RandomStructure(remaining)


def _promising_candidates(
    trials: pd.DataFrame, predictors: Predictors, allowed: RandomStructure, current: Attempt
) -> list[Candidate]:
    """Return the terms whose slopes a score test finds worth adding to the model, from the best.

    The contrasts of a term are judged together, so that the order of its levels does not matter.
    """
    candidates = []
    for group, allowed_slopes in allowed.slopes.items():
        absent_slopes = set(allowed_slopes) - set(current.structure.slopes[group])
        for term_slopes in map(code_products, predictors.terms):
            if not absent_slopes.issuperset(term_slopes):
                continue
            level_numbers = pd.factorize(trials[group])[0]
            linearised = current.fit.solution.linearised
            scores = [
                linearised.scores(level_numbers, _scaled_slope_column(trials, slope))
                for slope in term_slopes
            ]
            gain = estimate_slope_gain(scores).gain
            if gain > MIN_DEVIANCE_GAIN:
                variances = {
                    (group, frozenset(slope)): estimate_slope_gain([score]).variance
                    for slope, score in zip(term_slopes, scores, strict=True)
                }
                candidates.append(Candidate(group, gain, variances))
    return sorted(candidates, key=lambda candidate: -candidate.deviance_gain)


def _max_logit_effects(trials: pd.DataFrame, response: str) -> float:
    """Return how many slopes, over all participants and items, a logit model can have.

    Its information is in the answers that differ from the commonest one, such as the errors. With
    far more slopes than those, Laplace's approximation inflates their variances, and the means
    too. There is always room for one slope of each participant and item.
    """
    n_errors = len(trials) - trials[response].value_counts().max()
    n_participants_and_items = sum(trials[group].nunique() for group in groups_in(trials))
    return max(MAX_EFFECTS_PER_ERROR * n_errors, n_participants_and_items)


def _group_that_inflates(
    fit: MixedFit, trials: pd.DataFrame, response: str, allowed: RandomStructure
) -> str | None:
    """Return the group whose intercepts have pushed a logistic model's mean to certainty, if any.

    That happens if each item was seen only once or twice, so that its intercept fits it exactly.
    """
    if fit.family != "binomial":
        return None
    observed_log_odds = abs(logit(trials[response].mean()))
    fitted_log_odds = abs(fit.solution.estimates[0])
    if fitted_log_odds < max(observed_log_odds + 2 * MAX_RISE_LOG_ODDS, CEILING_LOG_ODDS):
        return None
    median_trials = {group: trials[group].value_counts().median() for group in allowed.slopes}
    sparsest = min(median_trials, key=lambda group: median_trials[group])
    return sparsest if median_trials[sparsest] <= MAX_TRIALS_OF_SPARSE_GROUP else None


def _is_inflated(fit: MixedFit, intercepts_fit: MixedFit) -> bool:
    """Return whether slopes have pushed a logit model's predictions to certainty.

    That shows against the fit with random intercepts only. With a handful of errors, Laplace's
    approximation can explain each by a huge slope of its own.
    """
    if fit.family == "gaussian":
        return False
    if fit.family == "ordinal":
        size = np.abs(fit.solution.linear_predictor).mean()
        size_without_slopes = np.abs(intercepts_fit.solution.linear_predictor).mean()
        return bool(size > max(2 * size_without_slopes, 2 * CEILING_LOG_ODDS))
    mean = abs(fit.solution.estimates[0])
    mean_without_slopes = abs(intercepts_fit.solution.estimates[0])
    return bool(mean > max(mean_without_slopes + MAX_RISE_LOG_ODDS, CEILING_LOG_ODDS))


def _slopes_within_limit(
    candidates: list[Candidate],
    structure: RandomStructure,
    trials: pd.DataFrame,
    max_effects: float,
) -> dict[RandomEffectKey, float]:
    """Return the slopes of the first candidates that the model has room for, with their variances.

    `max_effects` limits the number of slopes, counted over all participants and items.
    """
    n_levels = {group: trials[group].nunique() for group in structure.slopes if group != PAIR_GROUP}
    n_effects = sum(n_levels[group] * len(structure.slopes[group]) for group in n_levels)
    new_slopes: dict[RandomEffectKey, float] = {}
    for candidate in candidates:
        n_new_effects = n_levels[candidate.group] * len(candidate.variances)
        if n_effects + n_new_effects <= max_effects:
            n_effects += n_new_effects
            new_slopes |= candidate.variances
    return new_slopes


def _scaled_slope_column(trials: pd.DataFrame, slope: Slope) -> np.ndarray:
    """Return each trial's product of a slope's codes, scaled to a mean square of 1."""
    column = np.prod([trials[code].to_numpy() for code in slope], axis=0)
    return column / np.sqrt(np.mean(column**2))


def _with_slopes(
    structure: RandomStructure, allowed: RandomStructure, new_slopes: dict[RandomEffectKey, float]
) -> RandomStructure:
    """Return the structure with the new slopes added, all in the order that `allowed` has."""
    slopes = {
        group: [
            slope
            for slope in allowed.slopes[group]
            if slope in present or (group, frozenset(slope)) in new_slopes
        ]
        for group, present in structure.slopes.items()
    }
    return replace(structure, slopes=slopes)


def _without_zero_variances(attempt: Attempt) -> RandomStructure:
    """Return an attempt's structure without the slopes whose variance is estimated as zero.

    The intercepts of the pairs of participant and item go too, if their variance is zero.
    """
    zero_effects = [random_effect_keys(term)[0] for term in attempt.fit.singular_terms]
    slopes = {
        group: [slope for slope in present if (group, frozenset(slope)) not in zero_effects]
        for group, present in attempt.structure.slopes.items()
    }
    if (PAIR_GROUP, frozenset([INTERCEPT])) in zero_effects:
        slopes.pop(PAIR_GROUP, None)
    return replace(attempt.structure, slopes=slopes)


def _supports_correlations(
    attempt: Attempt, allowed: RandomStructure, trials: pd.DataFrame
) -> bool:
    """Return whether a model has every allowed slope, and few enough to try their correlations."""
    groups_with_slopes = [group for group, slopes in allowed.slopes.items() if slopes]
    if not groups_with_slopes or attempt.fit.singular:
        return False
    for group in groups_with_slopes:
        slopes = allowed.slopes[group]
        if len(slopes) > MAX_CORRELATED_SLOPES or attempt.structure.slopes[group] != slopes:
            return False
        n_effects = 1 + len(slopes)
        n_parameters = n_effects * (n_effects + 1) / 2
        if trials[group].nunique() < MIN_LEVELS_PER_PARAMETER * n_parameters:
            return False
    return True
