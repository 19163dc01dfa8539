"""report.html for an analysis."""

from typing import Any

import pandas as pd

from optseg.analysis.effects import display, figures, tables
from optseg.analysis.effects.detection import summary_of
from optseg.analysis.effects.outcomes import Outcome
from optseg.analysis.effects.result import Analysis
from optseg.analysis.effects.robustness import robustness_of
from optseg.files.report.page import render
from optseg.files.report.prose import number, proportion
from optseg.stats.mixed.fit import MixedFit

MOST_DRAWN = 6  # outcomes
_HEADINGS = {"estimate": "model", "low": "95% from", "high": "to", "mean": "plain mean", "sd": "SD"}
_DECIMALS = {"rt": 0, "accuracy": 3, "rating": 2}


def report_page(analysis: Analysis) -> str:
    sections = [
        _outcome_section(outcome, analysis.reliability, place < MOST_DRAWN)
        for place, outcome in enumerate(analysis.modelled)
    ]
    if analysis.given is not None:
        title = analysis.given.model.response_name
        sections = [_model_section(title, analysis.given, analysis.effects, True)]
    unmodelled = {
        _title(outcome): _means_shown(outcome)
        for outcome in analysis.outcomes
        if not outcome.selection
    }
    text = " ".join(sum(analysis.paper.values(), []))
    return render(
        "analysis/effects/report.html",
        analysis=analysis,
        warnings=analysis.warnings,
        notes=analysis.notes,
        sections=sections,
        unmodelled=unmodelled,
        text=text,
        detection=None if analysis.d_prime is None else summary_of(analysis.d_prime),
        excluded=analysis.exclusions["reason"].value_counts(),
        losses=_losses_shown(analysis.losses),
    )


def _title(outcome: Outcome) -> str:
    return tables.title_of(outcome, tables.TITLES[outcome.name].partition(" (")[0])


def _model_section(title: str, fit: MixedFit, rows: pd.DataFrame, is_drawn: bool) -> dict[str, Any]:
    variances = fit.variances.drop(columns="variance").round({"correlation": 2}).map(_figure)
    variances = variances.loc[:, (variances != "").any()]
    return {
        "title": title,
        "fit": fit,
        "outcome": None,
        "effects": display.effects_shown(rows),
        "variances": variances.rename(columns={"other": "with", "sd": "SD"}),
        "residuals": is_drawn and figures.residuals(fit),
    }


def _outcome_section(
    outcome: Outcome, reliability: pd.DataFrame | None, is_drawn: bool
) -> dict[str, Any]:
    effects, contrasts = outcome.table(tables.effects_of), outcome.table(tables.contrasts_of)
    if outcome.name == "rt":
        contrasts = contrasts.assign(estimate_ms=contrasts["difference"])
    robustness = outcome.table(robustness_of)
    return _model_section(_title(outcome), outcome.fit, effects, is_drawn) | {
        "outcome": outcome,
        "means": _means_shown(outcome),
        "contrasts": display.effects_shown(contrasts) if len(contrasts) > 1 else None,
        "conditions": is_drawn and figures.conditions(outcome),
        "distributions": is_drawn and outcome.name != "accuracy" and figures.distributions(outcome),
        "robustness": is_drawn and figures.robustness(robustness),
        "reliability": None if reliability is None else _reliability_shown(outcome, reliability),
    }


def _shown(values: pd.Series, decimals: int) -> pd.Series:
    return values.map(lambda value: "" if pd.isna(value) else number(value, decimals))


def _means_shown(outcome: Outcome) -> pd.DataFrame:
    means = outcome.table(tables.means_of).dropna(axis=1, how="all").copy()
    for name in means.columns.intersection(list(_HEADINGS)):
        means[name] = _shown(means[name], _DECIMALS[outcome.name])
    return means.rename(columns=_HEADINGS)


def _reliability_shown(outcome: Outcome, table: pd.DataFrame) -> pd.DataFrame | None:
    """Return the overall contrasts, and those within other factors' levels if they are few."""
    for column, value in {"outcome": outcome.name, **outcome.part}.items():
        table = table[table[column] == value]
    if len(table) > 12:
        table = table[table["within"] == ""]
    if table.empty:
        return None
    shown = table[["term", "within", "contrast"]].copy()
    decimals = max(_DECIMALS[outcome.name], 1)
    shown["mean effect"], shown["SD"] = (_shown(table[name], decimals) for name in ("mean", "sd"))
    for name, title in (("reliability", "reliability"), ("low", "95% from"), ("high", "to")):
        shown[title] = table[name].map(lambda r: "" if pd.isna(r) else proportion(r))
    return shown.loc[:, (shown != "").any()]


def _losses_shown(losses: pd.DataFrame | None) -> pd.DataFrame | None:
    """Return a row for each condition, and a column for each reason."""
    if losses is None or losses.empty:
        return None
    if not (names := list(losses.columns[: list(losses).index("reason")])):
        return None
    cells = [f"{row.left_out:,} ({row.share:.1%})" for row in losses.itertuples()]
    table = losses.assign(cell=cells).pivot(
        index=[*names, "of_trials"], columns="reason", values="cell"
    )
    return table.reset_index().rename(columns={"of_trials": "trials"})


def _figure(value: object) -> object:
    return ("" if pd.isna(value) else f"{value:.3g}") if isinstance(value, float) else value
