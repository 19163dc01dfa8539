"""What a paper says of one tested term, with its levels named in words."""

import math
import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from optseg.analysis.effects.estimates.formatting import format_estimate_and_test, format_test
from optseg.analysis.effects.estimates.robustness import ALPHA, rows_with_other_conclusion
from optseg.analysis.effects.estimates.tables import MAX_PAIRED_LEVELS, pairwise_tests, slope_tests
from optseg.analysis.effects.models.outcomes import Outcome, cells_of
from optseg.analysis.effects.models.predictors import Predictor, Term, term_name
from optseg.files.report.prose import format_number
from optseg.stimuli.prose_names import column_in_prose, is_yes_or_no, level_in_prose

MAX_LISTED_MEANS = 9  # levels of a factor, or cells of an interaction


@dataclass(frozen=True)
class Difference:
    """One level minus another. If it is significant, `higher` has the larger estimate."""

    higher: str
    lower: str
    noun: str  # "condition" or "group", or "" for levels such as "session 2"
    ms: str  # empty unless the outcome is a time
    statistics: str
    ms_interval: str = ""


@dataclass(frozen=True)
class Finding:
    """The test of one factor or interaction, and the follow-up tests that explain it."""

    name: str
    is_interaction: bool
    is_significant: bool
    statistics: str
    difference: Difference | None  # of a factor with two levels
    is_rising: bool | None  # whether the slope of a continuous factor is positive
    means: dict[str, str]  # by level
    pairs: list[Difference]  # that explain a significant factor with more levels
    simple_effects: dict[str, Difference]  # that explain a significant interaction, by level
    simple_slopes: dict[str, str]  # the same for a continuous factor
    depends_on: dict[str, str]  # the choices that give another conclusion, with their tests


def collect_finding(outcome: Outcome, term: Term, effect: pd.Series) -> Finding:
    """Collect what a paper says of one term, whose row in the table of effects is `effect`."""
    factor = term[0]
    is_main_effect = len(term) == 1
    is_significant = bool(effect["p"] < ALPHA)
    statistics = format_estimate_and_test(effect)
    difference = None
    is_rising = None
    pairs = []
    simple_effects = {}
    simple_slopes = {}
    if is_main_effect and not factor.levels:
        is_rising = bool(effect["estimate"] > 0)
    elif is_main_effect and len(factor.levels) == 2:
        ms = effect["estimate_ms"]
        difference = _make_difference(outcome, factor, factor.levels, effect, ms, statistics)
    elif is_main_effect and is_significant and len(factor.levels) <= MAX_PAIRED_LEVELS:
        pairs = _pairwise_differences(outcome, factor, within=[])
    elif is_significant and len(term) == 2:
        simple_effects = _simple_effects(outcome, term)
        simple_slopes = _simple_slopes(outcome, term)
    n_cells = math.prod(len(predictor.levels) for predictor in term)
    needs_means = is_main_effect or (is_significant and not simple_effects)
    has_means = needs_means and 0 < n_cells <= MAX_LISTED_MEANS
    return Finding(
        name=term_in_prose(term_name(term)),
        is_interaction=not is_main_effect,
        is_significant=is_significant,
        statistics=statistics,
        difference=difference,
        is_rising=is_rising,
        means=_format_cell_means(outcome, term) if has_means else {},
        pairs=pairs,
        simple_effects=simple_effects,
        simple_slopes=simple_slopes,
        depends_on=_tests_with_other_conclusion(outcome, term),
    )


def _tests_with_other_conclusion(outcome: Outcome, term: Term) -> dict[str, str]:
    """Return a term's test as text, for each choice of analysis that changes its conclusion."""
    rows = rows_with_other_conclusion(outcome)
    rows = rows[rows["term"] == term_name(term)]
    return {row["choice"]: format_test(row, row["p"]) for _, row in rows.iterrows()}


def _format_ms(ms: float) -> str:
    """Write milliseconds as a whole number, or with one decimal if there is less than one."""
    decimals = 1 if abs(ms) < 1 else 0
    return format_number(ms, decimals).replace("-", "−")


def _make_difference(
    outcome: Outcome,
    factor: Predictor,
    levels: list[str],
    row: pd.Series,
    ms: float,
    statistics: str,
) -> Difference:
    """Describe the difference between two levels, turned round if it is significantly negative.

    `row` and `ms` have the second of the `levels` minus the first. `ms` is NaN unless the outcome
    is a time.
    """
    lower, higher = (level_name(factor, level) for level in levels)
    sign = 1
    if row["estimate"] < 0 and row["p"] < ALPHA:
        sign = -1
        lower, higher = higher, lower
    noun = _noun_for_levels(outcome, factor)
    if np.isnan(ms):
        return Difference(higher, lower, noun, "", statistics)
    ends = sorted(sign * row[end] for end in ("low_ms", "high_ms") if end in row)
    interval = ", ".join(map(_format_ms, ends))
    return Difference(higher, lower, noun, _format_ms(sign * ms), statistics, interval)


def _pairwise_differences(
    outcome: Outcome, factor: Predictor, within: list[Predictor]
) -> list[Difference]:
    """Describe each pair of a factor's levels in each cell of `within`, with Holm's p value."""
    differences = []
    for _, row in pairwise_tests(outcome, factor, within).iterrows():
        reported = row.copy()
        if row["p"] < ALPHA:  # Then the higher level is named first.
            reported[["estimate", "statistic"]] = row[["estimate", "statistic"]].abs()
        if outcome.name == "rt":
            ms = row["difference"]
            statistics = format_test(reported, row["p_holm"])
        else:
            ms = np.nan
            statistics = _format_with_corrected_p(reported)
        levels = [row["first"], row["second"]]
        differences.append(_make_difference(outcome, factor, levels, row, ms, statistics))
    return differences


def _format_with_corrected_p(row: pd.Series) -> str:
    """Write a contrast's estimate and test with Holm's p, and without its interval.

    The interval would not agree with a corrected p value.
    """
    corrected = row.to_dict() | {"low": np.nan, "high": np.nan, "p": row["p_holm"]}
    return format_estimate_and_test(pd.Series(corrected))


def _simple_effects(outcome: Outcome, term: Term) -> dict[str, Difference]:
    """Return the effect of a two-way interaction's two-level factor at each level of the other.

    The keys are phrases such as "in the older group". There are none if neither factor has two
    levels, or if the other one is continuous or has many.
    """
    other, factor = term
    if len(factor.levels) != 2:
        factor, other = term
    if len(factor.levels) != 2 or not 2 <= len(other.levels) <= MAX_PAIRED_LEVELS:
        return {}
    differences = _pairwise_differences(outcome, factor, [other])
    return dict(zip(_phrases_for_levels(outcome, other), differences, strict=True))


def _simple_slopes(outcome: Outcome, term: Term) -> dict[str, str]:
    """Return the slope of a two-way interaction's continuous factor at each level of the other.

    The keys are phrases such as "in the older group". There are none unless one factor is
    continuous, and the other has a few levels.
    """
    factor, other = sorted(term, key=lambda predictor: len(predictor.levels))
    if factor.levels or not 2 <= len(other.levels) <= MAX_PAIRED_LEVELS:
        return {}
    rows = slope_tests(outcome, factor, [other])
    slopes = [_format_with_corrected_p(row) for _, row in rows.iterrows()]
    return dict(zip(_phrases_for_levels(outcome, other), slopes, strict=True))


def _format_cell_means(outcome: Outcome, term: Term) -> dict[str, str]:
    """Return the model's mean in each cell of a term, as in {"related, high": "612 ms"}."""
    template = {"rt": "{:,.0f} ms", "accuracy": "{:.1%}"}.get(outcome.name, "{:.2f}")
    factors = list(term)
    means = outcome.model_means(outcome.cell_weights(factors))["estimate"]
    return {
        ", ".join(map(level_name, factors, cell)): template.format(mean).replace("-", "−")
        for cell, mean in zip(cells_of(factors), means, strict=True)
    }


def term_in_prose(name: str) -> str:
    """Return a term's name as a paper writes it: "prime type × group" for "prime_type:group"."""
    return " × ".join(map(column_in_prose, name.split(":")))


def _is_number(level: str) -> bool:
    return re.fullmatch(r"[-+]?[\d.]+", level) is not None


def is_between_participants(factor: Predictor, trials: pd.DataFrame) -> bool:
    """Return whether every participant has only one level of the factor."""
    return bool(trials.groupby("participant")[factor.name].nunique().max() == 1)


def _noun_for_levels(outcome: Outcome, factor: Predictor) -> str:
    """Return "group" for a factor between participants, else "condition", or "" for numbers."""
    if all(map(_is_number, factor.levels)):
        return ""
    return "group" if is_between_participants(factor, outcome.trials) else "condition"


def _phrases_for_levels(outcome: Outcome, factor: Predictor) -> list[str]:
    """Return a phrase for each level of a factor, as "in the older group" or "for SOA 50"."""
    noun = _noun_for_levels(outcome, factor)
    names = [level_name(factor, level) for level in factor.levels]
    if not noun:
        return [f"for {name}" for name in names]
    other_factors = [other for other in outcome.predictors.categorical if other.name != factor.name]
    # A level's name alone would be ambiguous if another factor has it too.
    if any(set(other.levels) & set(factor.levels) for other in other_factors):
        return [f"where {column_in_prose(factor.name)} was {name}" for name in names]
    return [f"in the {name} {noun}" for name in names]


def level_name(factor: Predictor, level: str) -> str:
    """Return a level as a paper would call it: "cognate" for True, and "SOA 50" for 50."""
    factor_name = column_in_prose(factor.name)
    if _is_number(level):
        return f"{factor_name} {level.replace('-', '−')}"
    if all(map(is_yes_or_no, factor.levels)):
        return re.sub("^not ", "non-", level_in_prose(level, factor_name))
    return level.replace("_", " ")
