"""The sections of a paper: one record of facts, which the templates of `paper_text/` word."""

import math
from collections import Counter
from dataclasses import dataclass

import pandas as pd

from optseg import __version__
from optseg.analysis.effects.estimates.design_notes import describe_variation
from optseg.analysis.effects.estimates.formatting import format_estimate_and_test
from optseg.analysis.effects.estimates.robustness import TRIMMING_LIMIT_SDS
from optseg.analysis.effects.estimates.signal_detection import condition_columns
from optseg.analysis.effects.estimates.tables import effects_table
from optseg.analysis.effects.models.outcomes import Outcome
from optseg.analysis.effects.models.predictors import Predictor, term_name
from optseg.analysis.effects.models.random_structure import Slope
from optseg.analysis.effects.models.slope_selection import MIN_DEVIANCE_GAIN
from optseg.analysis.effects.paper_text.findings import (
    Finding,
    collect_finding,
    is_between_participants,
    level_name,
    term_in_prose,
)
from optseg.analysis.effects.paper_text.sample import Sample
from optseg.files.report.prose import render_text
from optseg.stats.mixed.matrices import INTERCEPT
from optseg.stats.mixed.result import MixedFit
from optseg.stimuli.prose_names import column_in_prose

SECTION_TITLES = ["Participants", "Procedure", "Analysis", "Results"]
_TEMPLATE_FOLDER = "analysis/effects/paper_text"
_OUTCOMES_IN_PROSE = {"rt": "response times", "accuracy": "accuracy", "rating": "the ratings"}


@dataclass(frozen=True)
class FactorFacts:
    """What a paper says of one factor of the design."""

    name: str
    levels: list[str]  # empty for a continuous one
    variation: str  # such as "within participants and between items"
    group_sizes: list[int]  # the participants at each level, if it is between participants


@dataclass(frozen=True)
class ModelFacts:
    """What a paper says of one outcome's model and its tests."""

    outcome: str  # rt, accuracy or rating
    part: str  # its attribute or position, or ""
    family: str
    n_trials: int
    is_of_correct_only: bool
    groups: list[str]  # that have random intercepts
    slopes: dict[str, list[str]]  # the terms' names, by group
    is_maximal: bool
    is_correlated: bool
    zero_variance_groups: list[str]
    has_converged: bool
    has_robustness_checks: bool  # that differ from the reported model
    findings: list[Finding]


@dataclass(frozen=True)
class DetectionFacts:
    """The participants' mean performance in one condition of a recognition test."""

    levels: dict[str, str]  # by factor, and empty if there is only one condition
    hit_rate: float
    false_alarm_rate: float
    d_prime: float
    interval: tuple[float, float] | None  # of d′


@dataclass(frozen=True)
class PaperFacts:
    """All that the sections of a paper say."""

    sample: Sample
    factors: list[FactorFacts]
    covariates: list[str]
    models: list[ModelFacts]
    unmodelled_outcomes: list[str]
    position: str  # the name for the parts of a trial, if each has a model
    detection: list[DetectionFacts]
    version: str = __version__
    min_deviance_gain: float = MIN_DEVIANCE_GAIN
    trimming_limit_sds: float = TRIMMING_LIMIT_SDS


def paper_sections(facts: PaperFacts) -> dict[str, list[str]]:
    """Return the paragraphs of Participants, Procedure, Analysis and Results, by those titles."""
    return {
        title: render_text(
            f"{_TEMPLATE_FOLDER}/{title.lower()}.txt.j2", facts=facts, sample=facts.sample
        )
        for title in SECTION_TITLES
    }


def custom_formula_sections(fit: MixedFit, effects: pd.DataFrame) -> dict[str, list[str]]:
    """Return the paragraphs of Analysis and Results for a formula that the user wrote."""
    columns = zip(fit.columns.names, fit.columns.terms, strict=True)
    intercepts = [name for name, term in columns if term == INTERCEPT]
    findings = [
        {
            "name": row["term"].replace(":", " × "),
            "statistics": format_estimate_and_test(row),
            "p": row["p"],
        }
        for _, row in effects[~effects["term"].isin(intercepts)].iterrows()
    ]
    analysis, *results = render_text(
        f"{_TEMPLATE_FOLDER}/formula.txt.j2",
        fit=fit,
        n_rows=int(fit.model.is_complete_row.sum()),
        findings=findings,
        version=__version__,
    )
    return {"Analysis": [analysis], "Results": results}


def collect_paper_facts(
    sample: Sample, outcomes: list[Outcome], trials: pd.DataFrame, d_primes: pd.DataFrame | None
) -> PaperFacts:
    """Collect all that a paper says of an analysis.

    `d_primes` is the table of `mean_d_primes`, or None unless the task is recognition.
    """
    predictors = outcomes[0].predictors
    positions = [column for column in outcomes[0].part if column != "attribute"]
    return PaperFacts(
        sample=sample,
        factors=[_factor_facts(factor, trials) for factor in predictors.factors],
        covariates=[column_in_prose(covariate.name) for covariate in predictors.covariates],
        models=[_model_facts(outcome) for outcome in outcomes if outcome.selection],
        unmodelled_outcomes=[
            _outcome_in_prose(outcome) for outcome in outcomes if not outcome.selection
        ],
        position=term_in_prose(positions[0]) if positions else "",
        detection=[] if d_primes is None else _detection_facts(d_primes),
    )


def _outcome_in_prose(outcome: Outcome) -> str:
    """Return an outcome's name in a sentence, such as "response times for region 3"."""
    name = _OUTCOMES_IN_PROSE[outcome.name]
    return f"{name} for {term_in_prose(outcome.part_label)}" if outcome.part_label else name


def _factor_facts(factor: Predictor, trials: pd.DataFrame) -> FactorFacts:
    """Collect a factor's name and levels in words, how it varied, and the sizes of any groups."""
    group_sizes = []
    if factor.levels and is_between_participants(factor, trials):
        group_sizes = trials.groupby(factor.name)["participant"].nunique()[factor.levels].tolist()
    return FactorFacts(
        name=term_in_prose(factor.name),
        levels=[level_name(factor, level) for level in factor.levels],
        variation=describe_variation(trials, factor),
        group_sizes=group_sizes,
    )


def _detection_facts(d_primes: pd.DataFrame) -> list[DetectionFacts]:
    """Turn each row of the table of `mean_d_primes` into a record for the template."""
    return [
        DetectionFacts(
            levels={name: row[name] for name in condition_columns(d_primes)},
            hit_rate=row["hit_rate"],
            false_alarm_rate=row["false_alarm_rate"],
            d_prime=row["d_prime"],
            interval=(row["d_from"], row["d_to"]) if pd.notna(row["d_from"]) else None,
        )
        for row in d_primes.to_dict("records")
    ]


def _model_facts(outcome: Outcome) -> ModelFacts:
    """Collect what a paper says of an outcome's reported model, and of each of its tests."""
    assert outcome.selection is not None
    fit = outcome.fit
    structure = outcome.structure
    findings = []
    if fit.converged:
        effects = outcome.cached_table(effects_table).set_index("term")
        for term in outcome.predictors.terms:
            findings.append(collect_finding(outcome, term, effects.loc[term_name(term)]))
    return ModelFacts(
        outcome=outcome.name,
        part=term_in_prose(outcome.part_label),
        family=outcome.family,
        n_trials=len(outcome.trials),
        is_of_correct_only="correct" in outcome.trials,
        groups=list(structure.slopes),
        slopes={
            group: _slopes_in_prose(outcome, slopes)
            for group, slopes in structure.slopes.items()
            if slopes
        },
        is_maximal=outcome.selection.is_maximal,
        is_correlated=structure.is_correlated,
        zero_variance_groups=[
            term.name for term in fit.singular_terms if term.matrix.names == [INTERCEPT]
        ],
        has_converged=fit.converged,
        has_robustness_checks=outcome.name == "rt" or len(outcome.unscreened) > len(outcome.trials),
        findings=findings,
    )


def _slopes_in_prose(outcome: Outcome, slopes: list[Slope]) -> list[str]:
    """Name the terms to which random slopes belong, as in "prime" or "prime (1 of 2 contrasts)"."""
    factors = outcome.predictors.factors
    factor_of_code = {code: factor.name for factor in factors for code in factor.codes}
    n_codes = {factor.name: len(factor.codes) for factor in factors}
    n_slopes_by_term = Counter(tuple(factor_of_code[code] for code in slope) for slope in slopes)
    names = []
    for factor_names, n_slopes in n_slopes_by_term.items():
        name = term_in_prose(":".join(factor_names))
        n_contrasts = math.prod(n_codes[factor_name] for factor_name in factor_names)
        if n_slopes != n_contrasts:
            name += f" ({n_slopes} of {n_contrasts} contrasts)"
        names.append(name)
    return names
