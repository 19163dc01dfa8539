"""The reliability that a study's design can expect, before it has data."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np
import pandas as pd

from optseg.analysis.power.spec import ReliabilitySpec
from optseg.core.arguments import read_sample_sizes
from optseg.core.errors import OptsegError
from optseg.core.option_names import command, option
from optseg.core.progress import progress_bar
from optseg.experiment.design import load_design
from optseg.experiment.rating.simulate import RATER_SD
from optseg.experiment.rating.study import RatingStudy
from optseg.experiment.study import load_study
from optseg.files.report.page import render_page
from optseg.files.report.plots import figure_data_url, line_style, new_figure, shorten_label
from optseg.files.result import Result
from optseg.files.tables import Reader

# How far items differ, against the noise in one response.
ITEM_SDS = (0.25, 0.5, 1.0)
RUNS_PER_SD = 10
MAX_PANELS = 4


@dataclass(repr=False, eq=False)
class ExpectedReliability(Result):
    """The reliability that a rating study can expect.

    Attributes
    ----------
    table : DataFrame
        A row for each number of `participants`, `item_type` and `item_sd`, which is how far items
        truly differ against the noise in one response: `responses_per_item` and `reliability`.

    Examples
    --------
    >>> items = [f"name{n}" for n in range(24)]
    >>> study = optseg.new_study("study", items=items)
    >>> optseg.expected_reliability(study, 10).table["item_sd"].tolist()
    [0.25, 0.5, 1.0]
    """

    kind = "reliability"
    tables: ClassVar = {"table": "reliability.csv"}
    columns: ClassVar = {
        "reliability.csv": {
            "participants": ("The number of raters", "count"),
            "item_type": ("The kind of item", "text", "the study's items"),
            "item_sd": ("How far items are assumed to differ", "SDs of the noise in one response"),
            "responses_per_item": ("The mean number of responses to an item", "count"),
            "reliability": ("The squared correlation of simulated with true scores", "0 to 1"),
        }
    }
    plural_noun = "figures"

    table: pd.DataFrame

    def make_summary(self) -> str:
        """Return the text for the terminal: a table of reliabilities, with a column for each SD."""
        wide = self.table.pivot(
            index=["item_type", "participants"], columns="item_sd", values="reliability"
        )
        return (
            f"{wide.round(2).to_string()}\n\nSimulated reliability, if items' true scores have "
            "each of these SDs against the noise in one response. "
            f"Seed {self.seed}."
        )

    def make_report(self) -> str:
        """Return the HTML of report.html."""
        return render_page(
            "analysis/power/reliability.html",
            curves=_draw_curves(self.table),
            rows=self.table,
            seed=self.seed,
            warnings=self.warnings,
            notes=self.notes,
        )


def _draw_curves(table: pd.DataFrame) -> str:
    """Return an image of reliability against raters, with a panel for each type of item."""
    panels = list(table.groupby("item_type", sort=False))[:MAX_PANELS]
    with new_figure(max(5, 3 * len(panels)), 3) as figure:
        all_axes = figure.subplots(1, len(panels), squeeze=False)[0]
        for axes, (item_type, rows) in zip(all_axes, panels, strict=True):
            for series, (item_sd, curve) in enumerate(rows.groupby("item_sd")):
                axes.plot(
                    curve["participants"],
                    curve["reliability"],
                    marker=".",
                    label=f"SD {item_sd:g}",
                    **line_style(series),
                )
            axes.set(
                title=shorten_label(item_type), xlabel="raters", ylabel="reliability", ylim=(0, 1)
            )
        figure.legend(*all_axes[-1].get_legend_handles_labels(), loc="outside right center")
        return figure_data_url(figure)


class _Run(NamedTuple):
    """One simulated study. Its fields are the columns of reliability.csv."""

    participants: int
    item_type: str
    item_sd: float
    responses_per_item: float
    reliability: float


def simulate_reliability(spec: ReliabilitySpec) -> ExpectedReliability:
    """Simulate answers to a rating study's trials, and return how reliable its scores would be."""
    study = load_study(spec.folder)
    if not isinstance(study, RatingStudy):
        raise OptsegError(f"{spec.folder} is a timed study. Give {option('effect')} for its power.")
    trials = load_design(study)[0].table
    rater_counts = _rater_counts(spec, study.settings.participants)
    rng = np.random.default_rng(spec.seed)
    runs: list[_Run] = []
    groups = trials[trials["trial_type"] == "main"].groupby(["item_type", "attribute"])
    with progress_bar("Simulating") as progress:
        for n_done, ((item_type, _), group_trials) in enumerate(groups, 1):
            runs += _simulate_runs(study, item_type, group_trials, rater_counts, rng)
            progress(n_done / groups.ngroups)
    table = pd.DataFrame(runs, columns=_Run._fields)
    means = table.groupby(["participants", "item_type", "item_sd"]).mean().round(3).reset_index()
    return ExpectedReliability(means, reader=Reader(spec))


def _rater_counts(spec: ReliabilitySpec, n_planned: int) -> list[int]:
    """Return the numbers of raters to simulate, and refuse more than the study has trials for."""
    if spec.participants:
        counts = read_sample_sizes(spec.participants, option("participants"), 1, 10**6, 11)
    else:
        counts = sorted({max(1, round(n_planned * tenths / 10)) for tenths in range(1, 11)})
    if counts[-1] > n_planned:
        raise OptsegError(
            f"The study has trials for {n_planned} participants. Raise that first, with "
            f"`{command('set_study', spec.folder, participants=counts[-1])}`."
        )
    return counts


def _simulate_runs(
    study: RatingStudy,
    item_type: str,
    trials: pd.DataFrame,
    rater_counts: list[int],
    rng: np.random.Generator,
) -> Iterator[_Run]:
    """Yield simulated reliabilities for the trials of one attribute and one type of item.

    Each SD in `ITEM_SDS` is simulated several times, and scored with each number of raters.
    """
    items = pd.Index(study.items[item_type])
    raters = trials["participant"].to_numpy(int)
    shown_texts = trials[study.shown_columns].to_numpy()
    shown_items = items.get_indexer(shown_texts.ravel()).reshape(len(trials), -1)
    for item_sd in np.repeat(ITEM_SDS, RUNS_PER_SD):
        true_scores = rng.normal(0, item_sd, len(items))
        rater_biases = rng.normal(0, RATER_SD, raters.max() + 1)
        answers = study.task.simulate(true_scores[shown_items], rater_biases[raters], rng)
        all_points = study.task.item_points(answers)
        for n_raters in rater_counts:
            is_counted = raters <= n_raters
            rated_items = shown_items[is_counted].ravel()
            points = all_points[is_counted].ravel()
            n_responses = np.bincount(rated_items, minlength=len(items))
            totals = np.bincount(rated_items, points - points.mean(), len(items))
            scores = totals / np.maximum(n_responses, 1)
            r = np.corrcoef(scores, true_scores)[0, 1] if scores.any() else 0
            yield _Run(n_raters, item_type, item_sd, n_responses.mean(), max(r, 0) ** 2)
