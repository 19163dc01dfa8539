"""The reliability that a study's design can expect, before it has data."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from optseg.core.arguments import PathLike, Sizes, sizes_of, split_commas
from optseg.core.errors import OptsegError, check_seed
from optseg.experiment.design import load_design
from optseg.experiment.simulate import RATER_SD
from optseg.experiment.study import load_study
from optseg.files.folders import result_folder
from optseg.files.tables import write_table

# How far items differ, against the noise in one response.
ITEM_SDS, RUNS = (0.25, 0.5, 1.0), 10


@dataclass(repr=False)
class ExpectedReliability:
    table: pd.DataFrame  # one row for each number of raters, item type and SD
    seed: int

    def __repr__(self) -> str:
        wide = self.table.pivot(
            index=["item_type", "participants"], columns="item_sd", values="reliability"
        )
        return (
            f"{wide.round(2).to_string()}\n\nSimulated reliability, if items' true scores have "
            "each of these SDs against the noise in one response. "
            f"Seed {self.seed}."
        )

    def save(self, folder: PathLike, *, overwrite: bool = False) -> Path:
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
            page = render(
                "analysis/power/reliability.html",
                curves=image(figure),
                rows=self.table,
                seed=self.seed,
                warnings=[],
                notes=[],
            )
        with result_folder(folder, overwrite, "reliability") as new:
            write_table(self.table, new / "reliability.csv")
            (new / "report.html").write_bytes(page.encode())
        return Path(folder).expanduser()


def expected_reliability(
    folder: PathLike, participants: Sizes = None, *, seed: int | None = None
) -> ExpectedReliability:
    """The squared correlation of plain scores with true ones, simulated on the study's trials."""
    seed = check_seed(seed)
    study, rng = load_study(folder), np.random.default_rng(seed)
    s, trials = study.settings, load_design(study)[0].table
    counts = (
        sizes_of(participants, "--participants", 1, 10**6, 11)
        if split_commas(participants)
        else sorted({max(1, round(s.participants * n / 10)) for n in range(1, 11)})
    )
    if counts[-1] > s.participants:
        raise OptsegError(
            f"The study has trials for {s.participants} participants. Raise that first, with "
            "`optseg study set`."
        )
    rows = []
    for (item_type, _), own in trials[trials["trial_type"] == "main"].groupby(
        ["item_type", "attribute"]
    ):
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
                rows.append((count, item_type, sd, seen.mean(), max(r, 0) ** 2))
    table = pd.DataFrame(
        rows, columns=["participants", "item_type", "item_sd", "responses_per_item", "reliability"]
    )
    return ExpectedReliability(table.groupby(list(table)[:3]).mean().round(3).reset_index(), seed)
