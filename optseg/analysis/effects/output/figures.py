"""The figures of an analysis. Each is returned as an image that a page can hold."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, ndtri

from optseg.analysis.effects.estimates.robustness import INTERCEPTS_ONLY
from optseg.analysis.effects.models.outcomes import Outcome, cells_of
from optseg.core.slow_imports import matplotlib_ticker
from optseg.files.report.plots import (
    COLOURS,
    MARKERS,
    figure_data_url,
    line_style,
    new_figure,
    shorten_label,
)
from optseg.stats.mixed.families import order_response_levels
from optseg.stats.mixed.result import MixedFit
from optseg.stats.mixed.variables import categories_of

MAX_DRAWN_PARTICIPANTS = 150
MAX_DRAWN_RESIDUALS = 1500
MAX_CURVES = 12
_AXIS_LABELS = {"rt": "time (ms)", "accuracy": "proportion correct", "rating": "rating"}


def _condition_labels(outcome: Outcome) -> list[str]:
    """Return a label for each condition, with a line for each factor's level."""
    cells = cells_of(outcome.predictors.categorical)
    return ["\n".join(shorten_label(level, 16) for level in cell) or "all" for cell in cells]


def _condition_numbers(outcome: Outcome) -> pd.Series:
    """Return the place of each trial's condition among the `_condition_labels`."""
    numbers = pd.Series(0, outcome.trials.index)
    for factor in outcome.predictors.categorical:
        level_numbers = pd.Index(factor.levels).get_indexer(outcome.trials[factor.name])
        numbers = numbers * len(factor.levels) + level_numbers
    return numbers


def draw_condition_means(outcome: Outcome) -> str:
    """Draw each participant's mean in each condition, beside the model's mean and its interval.

    The means of times are geometric.
    """
    factors = outcome.predictors.categorical
    labels = _condition_labels(outcome)
    values = np.log(outcome.values) if outcome.name == "rt" else outcome.values
    keys = [outcome.trials["participant"], _condition_numbers(outcome)]
    people = values.groupby(keys).mean().unstack()
    step = 1 + len(people) // (MAX_DRAWN_PARTICIPANTS + 1)
    people = people.iloc[::step]
    if outcome.name == "rt":
        people = np.exp(people)
    means = outcome.model_means(outcome.cell_weights(factors))
    margins = np.nan_to_num([means["estimate"] - means["low"], means["high"] - means["estimate"]])
    places = np.arange(len(labels))
    jitter = np.random.default_rng(0).uniform(-0.1, 0.1, (len(people), 1))
    # A line joins a person's means over the last factor only.
    line_length = len(factors[-1].levels) if factors else 1
    x = _split_into_lines(places + jitter, line_length)
    y = _split_into_lines(people.to_numpy(), line_length)
    with new_figure(min(10, 2.5 + 0.9 * len(labels)), 3.6) as figure:
        axes = figure.subplots()
        axes.plot(x, y, color=COLOURS[5], lw=0.4, alpha=0.6, marker="o", ms=2.5, mew=0)
        axes.errorbar(
            places + 0.25, means["estimate"], margins.clip(0), fmt="s", color=COLOURS[1], ms=5
        )
        axes.set_xticks(places, labels, rotation=90 if len(labels) > 12 else 0)
        axes.set(
            xlabel=" / ".join(shorten_label(factor.name) for factor in factors),
            ylabel=_AXIS_LABELS[outcome.name],
            xlim=(-0.5, len(labels) - 0.4),
        )
        return figure_data_url(figure)


def _split_into_lines(coordinates: np.ndarray, line_length: int) -> np.ndarray:
    """Flatten coordinates with a NaN after every `line_length` of them, to break the line there."""
    lines = np.reshape(coordinates, (-1, line_length))
    return np.pad(lines, ((0, 0), (0, 1)), constant_values=np.nan).ravel()


def draw_distributions(outcome: Outcome) -> str:
    """Draw the distribution of the times or ratings: a curve a condition, or one for very many."""
    values = outcome.values
    labels = _condition_labels(outcome)
    conditions = _condition_numbers(outcome)
    if len(labels) > MAX_CURVES:
        labels = ["all conditions"]
        conditions = pd.Series(0, values.index)
    if outcome.family == "ordinal":
        centres = np.unique(values)
        edges = np.r_[centres, np.inf]
    else:
        n_edges = int(np.clip(len(values) / len(labels) / 25, 10, 50))
        spacing: Any = np.geomspace if outcome.name == "rt" else np.linspace
        edges = spacing(values.min(), values.max(), n_edges)
        centres = (edges[1:] + edges[:-1]) / 2
    with new_figure(7, 3) as figure:
        axes = figure.subplots()
        lines = []
        for condition, condition_values in values.groupby(conditions):
            shares = np.histogram(condition_values, edges)[0] / len(condition_values)
            lines += axes.plot(centres, shares, **line_style(condition))
        if outcome.name == "rt":
            axes.set_xscale("log")
            axes.xaxis.set_major_locator(matplotlib_ticker.LogLocator(subs=(1, 2, 3, 5, 7)))
            axes.xaxis.set_major_formatter(matplotlib_ticker.ScalarFormatter())
            axes.xaxis.set_minor_formatter(matplotlib_ticker.NullFormatter())
        axes.set(xlabel=_AXIS_LABELS[outcome.name], ylabel="share of trials", ylim=0)
        legend_labels = [label.replace("\n", ", ") for label in labels]
        figure.legend(lines, legend_labels, loc="outside right upper")
        return figure_data_url(figure)


def draw_robustness(table: pd.DataFrame) -> str:
    """Draw each test in a `robustness_table` as the z value that has its p.

    The estimates cannot be drawn, since the choices differ in their unit.
    """
    terms = list(table["term"].unique())
    choices = list(table["choice"].unique())
    all_z = np.sign(table["statistic"]) * -ndtri(table["p"].clip(lower=1e-15) / 2)
    with new_figure(7.5, max(1.5, 0.6 + 0.09 * len(table))) as figure:
        axes = figure.subplots()
        lines = []
        for number, choice in enumerate(choices):
            rows = table[table["choice"] == choice]
            z = all_z[rows.index]
            y = np.arange(len(terms)) + 0.75 * ((number + 0.5) / len(choices) - 0.5)
            style = {"marker": MARKERS[number], "ls": "", "ms": 5, "color": COLOURS[0]}
            if choice == INTERCEPTS_ONLY:
                style |= {"mfc": "none", "color": "grey"}
            lines += axes.plot(z, y, **style)
            is_different = (rows["counted"] & ~rows["same_conclusion"]).to_numpy()
            if is_different.any():
                axes.plot(z[is_different], y[is_different], **style | {"color": COLOURS[1]})
        for critical_z in (-1.96, 1.96):
            axes.axvline(critical_z, color="black", lw=0.6, ls="--")
        for number in range(1, len(terms)):
            axes.axhline(number - 0.5, color="#dddddd", lw=0.6)
        axes.set_yticks(
            range(len(terms)), [shorten_label(term.replace(":", " × ")) for term in terms]
        )
        axes.set(xlabel="z (8 at most)", ylim=(len(terms) - 0.5, -0.5))
        figure.legend(lines, choices, loc="outside right upper")
        return figure_data_url(figure)


def draw_residuals(fit: MixedFit) -> str:
    """Draw a model's residuals: trial by trial for a linear one, and in bins for a logit one."""
    with new_figure(8 if fit.family == "gaussian" else 5, 3) as figure:
        if fit.family == "gaussian":
            _plot_trial_residuals(fit, *figure.subplots(1, 2))
        else:
            _plot_binned_residuals(fit, figure.subplots())
        return figure_data_url(figure)


def _plot_trial_residuals(fit: MixedFit, fitted_axes: Any, quantile_axes: Any) -> None:
    """Plot a linear model's standardised residuals against fitted values and normal quantiles."""
    fitted = fit.solution.linear_predictor
    residuals = (np.asarray(fit.model.response) - fitted) / np.sqrt(fit.solution.residual_variance)
    n_trials = len(residuals)
    drawn = np.random.default_rng(0).permutation(n_trials)[:MAX_DRAWN_RESIDUALS]
    style = {"color": COLOURS[0], "ms": 2, "mew": 0, "marker": "o", "ls": ""}
    fitted_axes.plot(fitted[drawn], residuals[drawn], alpha=0.5, **style)
    fitted_axes.axhline(0, color="black", lw=0.6)
    fitted_axes.set(xlabel="fitted value", ylabel="residual (SDs)")
    quantiles = ndtri((np.arange(n_trials) + 0.5) / n_trials)
    evenly_spaced = np.linspace(quantiles[0], quantiles[-1], 300)
    ranks = np.unique(np.searchsorted(quantiles, evenly_spaced).clip(0, n_trials - 1))
    quantile_axes.plot(quantiles[ranks], np.sort(residuals)[ranks], **style)
    quantile_axes.axline((0, 0), slope=1, color="black", lw=0.6)
    quantile_axes.set(xlabel="normal quantile", ylabel="residual (SDs)")


def _plot_binned_residuals(fit: MixedFit, axes: Any) -> None:
    """Plot a logit model's mean residual, with two standard errors, in bins of fitted values."""
    answers = categories_of(fit.model.response)
    logits = fit.solution.linear_predictor
    thresholds = np.zeros(1)
    lowest_answer = 0
    label = "fitted proportion"
    if fit.family == "ordinal":
        answers = order_response_levels(answers, fit.model.response_name)
        thresholds = fit.solution.estimates[: len(answers.levels) - 1]
        lowest_answer = 1
        label = "fitted point of the scale"
    expected = expit(logits[:, None] - thresholds).sum(axis=1)
    n_bins = int(np.clip(np.sqrt(len(logits)) / 2, 2, 30))
    centres, means, margins = [], [], []
    for rows in np.array_split(np.argsort(logits), n_bins):
        residuals = answers.codes[rows] - expected[rows]
        centres.append(expected[rows].mean() + lowest_answer)
        means.append(residuals.mean())
        margins.append(2 * residuals.std() / np.sqrt(len(residuals)))
    axes.errorbar(centres, means, margins, fmt="o", ms=3, lw=0.8, color=COLOURS[0])
    axes.axhline(0, color="black", lw=0.6)
    axes.set(xlabel=label, ylabel="mean residual")
