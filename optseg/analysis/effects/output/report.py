"""report.html for an analysis."""

from dataclasses import dataclass

import pandas as pd

from optseg.analysis.effects.estimates.formatting import format_effects_table, without_blank_columns
from optseg.analysis.effects.estimates.robustness import robustness_table
from optseg.analysis.effects.estimates.tables import (
    condition_means_table,
    contrasts_table,
    effects_table,
    title_with_part,
)
from optseg.analysis.effects.models.outcomes import Outcome
from optseg.analysis.effects.output.figures import (
    draw_condition_means,
    draw_distributions,
    draw_residuals,
    draw_robustness,
)
from optseg.files.report.page import render_page
from optseg.files.report.prose import format_number, format_proportion
from optseg.stats.mixed.result import MixedFit

MAX_OUTCOMES_WITH_FIGURES = 6
MAX_RELIABILITY_ROWS = 12  # With more, only the overall contrasts are shown.
_OUTCOME_TITLES = {"rt": "Response time", "accuracy": "Accuracy", "rating": "Rating"}
_DECIMALS = {"rt": 0, "accuracy": 3, "rating": 2}
_MEANS_HEADINGS = {
    "estimate": "model",
    "low": "95% from",
    "high": "to",
    "mean": "plain mean",
    "sd": "SD",
}


@dataclass(frozen=True)
class ReportContents:
    """What the page shows. Most fields are those of `Analysis`, which describes them."""

    outcomes: list[Outcome]
    custom_fit: MixedFit | None
    effects: pd.DataFrame
    reliability: pd.DataFrame | None
    mean_d_primes: pd.DataFrame | None
    losses: pd.DataFrame | None
    exclusion_counts: pd.Series  # by reason
    n_trials: int
    paper: dict[str, list[str]]
    is_procedure_known: bool  # as it is for an optseg study
    mode: str
    notes: list[str]
    warnings: list[str]


@dataclass
class _ModelSection:
    """The tables (as text) and the figures of one model. A part that is None is not shown."""

    title: str
    fit: MixedFit
    effects: pd.DataFrame
    variances: pd.DataFrame
    residuals_figure: str | None = None
    # A model with the user's own formula has none of the following.
    outcome: Outcome | None = None
    means: pd.DataFrame | None = None
    contrasts: pd.DataFrame | None = None
    reliability: pd.DataFrame | None = None
    means_figure: str | None = None
    distributions_figure: str | None = None
    robustness_figure: str | None = None


def report_page(contents: ReportContents) -> str:
    """Return the HTML of the report on an analysis."""
    modelled = [outcome for outcome in contents.outcomes if outcome.selection]
    sections = [
        _outcome_section(outcome, contents.reliability, place < MAX_OUTCOMES_WITH_FIGURES)
        for place, outcome in enumerate(modelled)
    ]
    if contents.custom_fit is not None:
        sections.append(_custom_formula_section(contents.custom_fit, contents.effects))
    unmodelled_means = {
        _outcome_title(outcome): _format_means(outcome)
        for outcome in contents.outcomes
        if not outcome.selection
    }
    paragraphs = [paragraph for section in contents.paper.values() for paragraph in section]
    return render_page(
        "analysis/effects/output/report.html",
        analysis=contents,
        warnings=contents.warnings,
        notes=contents.notes,
        sections=sections,
        unmodelled_means=unmodelled_means,
        paper_text=" ".join(paragraphs),
        detection=contents.mean_d_primes,
        losses=_format_losses(contents.losses),
    )


def _outcome_title(outcome: Outcome) -> str:
    """Return the heading of an outcome's section, such as "Response time: region 3"."""
    return title_with_part(outcome, _OUTCOME_TITLES[outcome.name])


def _custom_formula_section(fit: MixedFit, effects: pd.DataFrame) -> _ModelSection:
    """Make the section for the user's own model: its effects, variances and residuals."""
    return _ModelSection(
        title=fit.model.response_name,
        fit=fit,
        effects=format_effects_table(effects),
        variances=_format_variances(fit),
        residuals_figure=draw_residuals(fit),
    )


def _outcome_section(
    outcome: Outcome, reliability: pd.DataFrame | None, has_figures: bool
) -> _ModelSection:
    """Make the section for an outcome that has a model. `reliability` is that of all outcomes."""
    section = _ModelSection(
        title=_outcome_title(outcome),
        fit=outcome.fit,
        effects=format_effects_table(outcome.cached_table(effects_table)),
        variances=_format_variances(outcome.fit),
        outcome=outcome,
        means=_format_means(outcome),
    )
    contrasts = outcome.cached_table(contrasts_table)
    if len(contrasts) > 1:
        if outcome.name == "rt":
            contrasts = contrasts.assign(estimate_ms=contrasts["difference"])
        section.contrasts = format_effects_table(contrasts)
    if reliability is not None:
        section.reliability = _format_reliability(outcome, reliability)
    if has_figures:
        section.residuals_figure = draw_residuals(outcome.fit)
        section.means_figure = draw_condition_means(outcome)
        if outcome.name != "accuracy":
            section.distributions_figure = draw_distributions(outcome)
        section.robustness_figure = draw_robustness(outcome.cached_table(robustness_table))
    return section


def _format_numbers(values: pd.Series, decimals: int) -> pd.Series:
    """Return numbers as text with these decimals, and "" for NaN."""
    return values.map(lambda value: "" if pd.isna(value) else format_number(value, decimals))


def _format_variances(fit: MixedFit) -> pd.DataFrame:
    """Return the SDs and correlations of a model's random effects as text, to three digits."""

    def format_cell(value: object) -> object:
        """Return a number as text, "" for NaN, and a label as it is."""
        if not isinstance(value, float):
            return value
        return "" if pd.isna(value) else f"{value:.3g}"

    table = fit.variances.drop(columns="variance").round({"correlation": 2}).map(format_cell)
    return without_blank_columns(table).rename(columns={"other": "with", "sd": "SD"})


def _format_means(outcome: Outcome) -> pd.DataFrame:
    """Return an outcome's table of means by condition as text, with headings for a reader."""
    means = outcome.cached_table(condition_means_table).dropna(axis=1, how="all").copy()
    for column in means.columns.intersection(list(_MEANS_HEADINGS)):
        means[column] = _format_numbers(means[column], _DECIMALS[outcome.name])
    return means.rename(columns=_MEANS_HEADINGS)


def _format_reliability(outcome: Outcome, reliability: pd.DataFrame) -> pd.DataFrame | None:
    """Return an outcome's rows of the table of reliabilities as text, or None if it has none.

    The contrasts within other factors' levels are shown only if they are few.
    """
    rows = reliability
    for column, value in {"outcome": outcome.name, **outcome.part}.items():
        rows = rows[rows[column] == value]
    if len(rows) > MAX_RELIABILITY_ROWS:
        rows = rows[rows["within"] == ""]
    if rows.empty:
        return None
    table = rows[["term", "within", "contrast"]].copy()
    decimals = max(_DECIMALS[outcome.name], 1)
    table["mean effect"] = _format_numbers(rows["mean"], decimals)
    table["SD"] = _format_numbers(rows["sd"], decimals)
    for column, heading in {"reliability": "reliability", "low": "95% from", "high": "to"}.items():
        table[heading] = rows[column].map(lambda r: "" if pd.isna(r) else format_proportion(r))
    return without_blank_columns(table)


def _format_losses(losses: pd.DataFrame | None) -> pd.DataFrame | None:
    """Return the lost trials as text, with a row for each condition and a column for each reason.

    The result is None if nothing was lost, or if there are no conditions.
    """
    if losses is None or losses.empty:
        return None
    factor_names = list(losses.columns[: list(losses).index("reason")])
    if not factor_names:
        return None
    cells = [f"{row.left_out:,} ({row.share:.1%})" for row in losses.itertuples()]
    table = losses.assign(cell=cells).pivot(
        index=[*factor_names, "of_trials"], columns="reason", values="cell"
    )
    return table.reset_index().rename(columns={"of_trials": "trials"})
