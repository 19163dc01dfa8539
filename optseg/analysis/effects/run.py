"""The step `analyse`, which fits the user's own formula or else chooses a model."""

from optseg.analysis.effects.analyse import analyse_trials
from optseg.analysis.effects.custom_formula import analyse_as_given
from optseg.analysis.effects.result import Analysis
from optseg.analysis.effects.spec import AnalyseSpec


def run_analysis(spec: AnalyseSpec) -> Analysis:
    """Read the trials that the spec names, fit a mixed model to them, and return the result."""
    if spec.formula is not None:
        return analyse_as_given(spec, spec.formula)
    return analyse_trials(spec)
