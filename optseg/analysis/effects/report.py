"""report.html for an analysis."""

from typing import Any

import pandas as pd

from optseg.analysis.effects import figures, tables, words
from optseg.analysis.effects.detection import in_words, summary_of
from optseg.analysis.effects.outcomes import Outcome
from optseg.analysis.effects.result import Analysis
from optseg.files.report.page import render
from optseg.stats.mixed.fit import MixedFit

MOST_DRAWN = 6  # outcomes
_HEADINGS = {"estimate": "model", "low": "95% from", "high": "to", "mean": "plain mean", "sd": "SD"}


def report_page(analysis: Analysis) -> str:
    parts = analysis.by_outcome()
    outcomes: list[Outcome | None] = [*analysis.outcomes] or [None]
    means = None if parts or analysis.means is None else analysis.means.dropna(axis=1, how="all")
    sections = [
        _section(label, fit, rows, outcome, place < MOST_DRAWN)
        for place, ((label, (fit, rows)), outcome) in enumerate(
            zip(parts.items(), outcomes, strict=False)
        )
    ]
    detection = None if analysis.d_prime is None else summary_of(analysis.d_prime)
    said = []
    if parts:
        first, *results = words.paragraphs(analysis.outcomes, analysis.rules, list(parts.values()))
        memory = [] if detection is None else [in_words(detection)]
        said = list(filter(None, [analysis.procedure, first, *memory, *results]))
    return render(
        "analysis/effects/report.html",
        analysis=analysis,
        warnings=analysis.warnings,
        notes=analysis.notes,
        sections=sections,
        means=None if means is None else means.round(3),
        paragraphs=said,
        detection=detection,
        excluded=analysis.exclusions["reason"].value_counts(),
    )


def _section(
    label: str, fit: MixedFit, rows: pd.DataFrame, outcome: Outcome | None, is_drawn: bool
) -> dict[str, Any]:
    variances = fit.variances.drop(columns="variance").round({"correlation": 2}).map(_figure)
    section = {
        "title": label,
        "fit": fit,
        "outcome": outcome,
        "effects": words.effects_shown(rows),
        "variances": variances.loc[:, (variances != "").any()].rename(
            columns={"other": "with", "sd": "SD"}
        ),
        "residuals": is_drawn and figures.residuals(fit),
    }
    if outcome is None:
        return section
    means, contrasts = tables.means_of(outcome), tables.contrasts_of(outcome)
    places = 0 if outcome.name == "rt" else 3 if outcome.name == "accuracy" else 2
    for name in ("estimate", "low", "high", "mean", "sd"):
        means[name] = means[name].map(
            lambda number: "" if pd.isna(number) else f"{number:.{places}f}"
        )
    if outcome.name == "rt":
        contrasts = contrasts.assign(estimate_ms=contrasts["difference"])
    return section | {
        "title": tables.TITLES[outcome.name].partition(" (")[0]
        + f": {outcome.attribute}" * bool(outcome.attribute),
        "means": means.rename(columns=_HEADINGS),
        "contrasts": words.effects_shown(contrasts) if len(contrasts) > 1 else None,
        "conditions": is_drawn and figures.conditions(outcome),
        "distributions": is_drawn and outcome.name != "accuracy" and figures.distributions(outcome),
    }


def _figure(value: object) -> object:
    return ("" if pd.isna(value) else f"{value:.3g}") if isinstance(value, float) else value
