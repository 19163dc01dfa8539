"""The reliability that a study's design can expect, before it has data."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd

from optseg.analysis.power.spec import ReliabilitySpec
from optseg.core.arguments import sizes_of
from optseg.core.errors import OptsegError
from optseg.core.progress import progress_bar
from optseg.core.spelling import command, option
from optseg.experiment.design import load_design
from optseg.experiment.rating.simulate import RATER_SD
from optseg.experiment.rating.study import RatingStudy
from optseg.experiment.study import load_study
from optseg.files.result import Result
from optseg.files.tables import Reader

# How far items differ, against the noise in one response.
ITEM_SDS, RUNS = (0.25, 0.5, 1.0), 10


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
    plural = "figures"

    table: pd.DataFrame

    def summary(self) -> str:
        wide = self.table.pivot(
            index=["item_type", "participants"], columns="item_sd", values="reliability"
        )
        return (
            f"{wide.round(2).to_string()}\n\nSimulated reliability, if items' true scores have "
            "each of these SDs against the noise in one response. "
            f"Seed {self.seed}."
        )

    def report(self) -> str:
        from optseg.files.report.page import render
        from optseg.files.report.plots import drawing, image, line_style, shortened

        types = list(self.table.groupby("item_type", sort=False))[:4]
        with drawing(max(5, 3 * len(types)), 3) as figure:
            for axes, (name, rows) in zip(
                figure.subplots(1, len(types), squeeze=False)[0], types, strict=True
            ):
                for series, (sd, own) in enumerate(rows.groupby("item_sd")):
                    axes.plot(
                        own["participants"],
                        own["reliability"],
                        marker=".",
                        label=f"SD {sd:g}",
                        **line_style(series),
                    )
                axes.set(title=shortened(name), xlabel="raters", ylabel="reliability", ylim=(0, 1))
            figure.legend(*axes.get_legend_handles_labels(), loc="outside right center")
            return render(
                "analysis/power/reliability.html",
                curves=image(figure),
                rows=self.table,
                seed=self.seed,
                warnings=self.warnings,
                notes=self.notes,
            )


def simulate(spec: ReliabilitySpec) -> ExpectedReliability:
    study, rng = load_study(spec.folder), np.random.default_rng(spec.seed)
    if not isinstance(study, RatingStudy):
        raise OptsegError(f"{spec.folder} is a timed study. Give {option('effect')} for its power.")
    s, trials = study.settings, load_design(study)[0].table
    counts = (
        sizes_of(spec.participants, option("participants"), 1, 10**6, 11)
        if spec.participants
        else sorted({max(1, round(s.participants * n / 10)) for n in range(1, 11)})
    )
    if counts[-1] > s.participants:
        raise OptsegError(
            f"The study has trials for {s.participants} participants. Raise that first, with "
            f"`{command('set_study', spec.folder, participants=counts[-1])}`."
        )
    rows: list[tuple[int, str, float, float, float]] = []
    parts = trials[trials["trial_type"] == "main"].groupby(["item_type", "attribute"])
    with progress_bar("Simulating") as progress:
        for done, ((item_type, _), own) in enumerate(parts, 1):
            rows += _rows(study, item_type, own, counts, rng)
            progress(done / parts.ngroups)
    table = pd.DataFrame(
        rows, columns=["participants", "item_type", "item_sd", "responses_per_item", "reliability"]
    )
    means = table.groupby(list(table)[:3]).mean().round(3).reset_index()
    return ExpectedReliability(means, reader=Reader(spec))


def _rows(
    study: RatingStudy,
    item_type: str,
    own: pd.DataFrame,
    counts: list[int],
    rng: np.random.Generator,
) -> Iterator[tuple[int, str, float, float, float]]:
    """For the trials of one attribute and item type."""
    names, person = pd.Index(study.items[item_type]), own["participant"].to_numpy(int)
    shown = names.get_indexer(own[study.shown_columns].to_numpy().ravel()).reshape(len(own), -1)
    for sd in np.repeat(ITEM_SDS, RUNS):
        truth, bias = rng.normal(0, sd, len(names)), rng.normal(0, RATER_SD, person.max() + 1)
        values = study.task.item_points(study.task.simulate(truth[shown], bias[person], rng))
        for count in counts:
            item, value = shown[person <= count].ravel(), values[person <= count].ravel()
            seen = np.bincount(item, minlength=len(names))
            scores = np.bincount(item, value - value.mean(), len(names)) / np.maximum(seen, 1)
            r = np.corrcoef(scores, truth)[0, 1] if scores.any() else 0
            yield count, item_type, sd, seen.mean(), max(r, 0) ** 2
