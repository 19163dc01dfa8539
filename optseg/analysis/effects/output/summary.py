"""The text that the terminal shows of an analysis, in blocks of lines."""

import numpy as np
import pandas as pd

from optseg.analysis.effects.estimates.formatting import format_effects_table, format_p_equation
from optseg.analysis.effects.estimates.robustness import rows_with_other_conclusion
from optseg.analysis.effects.estimates.tables import (
    MAX_PAIRED_LEVELS,
    contrasts_table,
    effects_table,
)
from optseg.analysis.effects.models.outcomes import Outcome
from optseg.core.errors import listing
from optseg.stats.mixed.matrices import INTERCEPT
from optseg.stats.mixed.result import MixedFit


def summarise_outcome(outcome: Outcome) -> str:
    """Return an outcome's formula and tests as text, and name those that are not robust."""
    effects = format_effects_table(outcome.cached_table(effects_table))
    lines = [f"{outcome.label}: {outcome.fit.formula}", effects.to_string(index=False)]
    pairs = _overall_pairs(outcome)
    if pairs is not None:
        lines.append(format_effects_table(pairs).to_string(index=False))
    for term, rows in rows_with_other_conclusion(outcome).groupby("term", sort=False):
        choices = [f"{row.choice} ({format_p_equation(row.p)})" for row in rows.itertuples()]
        lines.append(f"The test of {term} has another conclusion with {listing(choices)}.")
    return "\n".join(lines)


def summarise_custom_fit(fit: MixedFit, effects: pd.DataFrame) -> str:
    """Return the user's own formula and its tests as text. An intercept is shown only if alone."""
    if len(effects) > 1:
        effects = effects[effects["term"] != INTERCEPT]
    return f"{fit.formula}\n{format_effects_table(effects).to_string(index=False)}"


def _overall_pairs(outcome: Outcome) -> pd.DataFrame | None:
    """Return the overall contrasts of the factors with three or four levels, or None without any.

    The joint test of such a factor has no size, and these give one.
    """
    factors = outcome.predictors.factors
    names = [factor.name for factor in factors if 2 < len(factor.levels) <= MAX_PAIRED_LEVELS]
    if not names:
        return None
    contrasts = outcome.cached_table(contrasts_table)
    pairs = contrasts[(contrasts["within"] == "") & contrasts["term"].isin(names)]
    return pairs.assign(estimate_ms=pairs["difference"] if outcome.name == "rt" else np.nan)
