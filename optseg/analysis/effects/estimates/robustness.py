"""Each effect under the other choices that a reviewer would ask about."""

from dataclasses import replace

import numpy as np
import pandas as pd

from optseg.analysis.effects.estimates.tables import TEST_COLUMNS, term_test
from optseg.analysis.effects.models.outcomes import Outcome
from optseg.analysis.effects.models.predictors import term_name
from optseg.core.errors import OptsegError
from optseg.stats.mixed.fit import refit
from optseg.stats.mixed.result import MixedFit

ALPHA = 0.05
TRIMMING_LIMIT_SDS = 2.5

# The choices, as robustness.csv names them.
REPORTED = "as reported"
NO_EXCLUSIONS = "no exclusions"
TRIMMED = f"trimming at {TRIMMING_LIMIT_SDS} SD"
RAW_TIMES = "raw times"
INVERSE_TIMES = "inverse times"
INTERCEPTS_ONLY = "intercepts only (too lenient)"

# The inverse has I() around it, since a spreadsheet takes a leading minus for the start of a sum.
_RESPONSE_OF_CHOICE = {RAW_TIMES: "rt", INVERSE_TIMES: "I(-1000/rt)"}
_UNIT_OF_RESPONSE = {"log(rt)": "log ms", "rt": "ms", "I(-1000/rt)": "negative 1/s"}
_COLUMNS = ["term", "choice", "counted", "same_conclusion", "unit", *TEST_COLUMNS]
_COLUMNS += ["df_terms", "trials", "formula"]


def robustness_table(outcome: Outcome) -> pd.DataFrame:
    """Return the test of each factor and interaction under each choice of analysis.

    Each term's rows begin with the reported analysis. An outcome without a model has no rows.
    """
    if not outcome.selection:
        return pd.DataFrame(columns=_COLUMNS)
    rows = []
    for choice, fit in _fits_by_choice(outcome).items():
        variant = outcome.with_fit(fit)
        for term_number, term in enumerate(outcome.predictors.terms):
            row = {
                "term_number": term_number,
                "term": term_name(term),
                "choice": choice,
                "unit": _unit_of_estimates(fit),
                "formula": fit.formula,
                "trials": int(fit.model.is_complete_row.sum()),
            }
            rows.append(row | term_test(variant, term))
    table = pd.DataFrame(rows).sort_values("term_number", kind="stable").reindex(columns=_COLUMNS)
    # A conclusion is that there is no clear effect (0), or else the effect's direction.
    conclusion = np.sign(table["statistic"]) * (table["p"] < ALPHA)
    return table.assign(
        counted=(table["choice"] != INTERCEPTS_ONLY) & table["p"].notna(),
        same_conclusion=conclusion == conclusion.groupby(table["term"]).transform("first"),
    )


def rows_with_other_conclusion(outcome: Outcome) -> pd.DataFrame:
    """Return the rows of the robustness table whose choice is fair, and changes the conclusion."""
    table = outcome.cached_table(robustness_table)
    return table[table["counted"].astype(bool) & ~table["same_conclusion"].astype(bool)]


def _unit_of_estimates(fit: MixedFit) -> str:
    """Return the unit of a model's estimates, such as "log ms", "points" or "log-odds"."""
    if fit.family != "gaussian":
        return "log-odds"
    response = fit.formula.partition(" ~")[0]
    return _UNIT_OF_RESPONSE.get(response, "points")


def _fits_by_choice(outcome: Outcome) -> dict[str, MixedFit]:
    """Return the reported fit, its refits to other trials and scales, and one without slopes."""
    assert outcome.selection is not None
    trials = outcome.trials
    formula = outcome.fit.formula
    fits = {REPORTED: outcome.fit, NO_EXCLUSIONS: _refit(outcome, outcome.unscreened, formula)}
    if outcome.name == "rt":
        fits[TRIMMED] = _refit(outcome, trials[_is_within_trimming_limit(trials)], formula)
        right_side = formula.partition("~")[2]
        for choice, response in _RESPONSE_OF_CHOICE.items():
            fits[choice] = _refit(outcome, trials, f"{response} ~{right_side}")
    fits[INTERCEPTS_ONLY] = outcome.selection.attempts[0].fit
    return fits


def _refit(outcome: Outcome, trials: pd.DataFrame, formula: str) -> MixedFit:
    """Fit a formula to these trials, starting from the outcome's reported fit.

    If that cannot be done, the result is a fit that did not converge, with NaN for its estimates.
    """
    reported = outcome.fit
    if formula == reported.formula and trials.index.equals(outcome.trials.index):
        return reported
    try:
        return refit(reported, trials, formula)
    except OptsegError:  # Trimming may have emptied a condition, for example.
        no_estimates = np.full_like(reported.solution.estimates, np.nan)
        failed = replace(reported.solution, converged=False, estimates=no_estimates)
        return replace(reported, formula=formula, solution=failed)


def _is_within_trimming_limit(trials: pd.DataFrame) -> pd.Series:
    """Return whether each time is within 2.5 SD of its participant's mean over all conditions."""
    times_by_participant = trials["rt"].groupby(trials["participant"])
    distances = (trials["rt"] - times_by_participant.transform("mean")).abs()
    # A participant with one trial has no SD, and keeps that trial.
    return ~(distances > TRIMMING_LIMIT_SDS * times_by_participant.transform("std"))
