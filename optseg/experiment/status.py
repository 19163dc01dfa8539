"""How far a study has come, and what to run next."""

from dataclasses import dataclass
from itertools import groupby

import pandas as pd

from optseg.core.arguments import PathLike
from optseg.core.errors import counted, remarks
from optseg.experiment import record
from optseg.experiment.design import load_design
from optseg.experiment.responses import Rater, Responses
from optseg.experiment.runners.fonts import check_texts
from optseg.experiment.study import Study, load_study


@dataclass(repr=False)
class Status:
    raters: pd.DataFrame  # one row a person
    coverage: pd.DataFrame  # the least and most responses to an item, by item type and attribute
    next: dict[str, list[int]]  # for each machine, the numbers that nobody has completed
    planned: int
    notes: list[str]

    def __repr__(self) -> str:
        raters = self.raters
        complete = raters[raters["complete"]]
        doubled = complete["participant"][complete["participant"].duplicated()]
        done = complete["participant"].unique().tolist()
        lines = [f"Complete: {len(done)} of {self.planned} {_spans(done)}".strip()]
        for r in raters[~raters["complete"]].itertuples():
            replaced = "; replaced" * (r.participant in complete["participant"].to_numpy())
            lines.append(
                f"Partial: participant {r.participant} "
                f"({counted(r.trials, 'trial')}, on {r.machine}{replaced})"
            )
        for number, own in complete[complete["participant"].isin(doubled)].groupby("participant"):
            lines.append(
                f"Doubled: participant {number} was completed by {len(own)} people "
                f"({', '.join(own['file'])})"
            )
        if len(failed := raters[raters["checks_failed"] > 0]):
            lines.append(f"Failed an attention check: {_spans(failed['participant'])}")
        lines += [
            "",
            "Responses to each item, partial raters included:",
            self.coverage.to_string(index=False),
            "",
        ]
        for machine, numbers in self.next.items():
            todo = f"{numbers[0]}; still to run {_spans(numbers)}" if numbers else "none left"
            lines.append(f"Next{f' on {machine}' * bool(machine)}: {todo}")
        return "\n".join(lines + [""] * bool(self.notes) + remarks(self.notes))


def _spans(numbers: list[int]) -> str:
    runs = [
        [n for _, n in run]
        for _, run in groupby(enumerate(sorted(set(numbers))), lambda p: p[1] - p[0])
    ]
    text = ", ".join(f"{run[0]}..{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
    return f"({text})" if text else ""


def _coverage(study: Study, raters: list[Rater]) -> pd.DataFrame:
    columns = ["trial_type", "attribute", *study.shown_columns]
    rows = pd.concat([pd.DataFrame(columns=columns), *(rater.rows[columns] for rater in raters)])
    shown = rows[rows["trial_type"] == "main"].melt("attribute", study.shown_columns)
    counts = shown.groupby(["attribute", "value"]).size().to_dict()
    table = []
    for item_type, items in study.items.items():
        for attribute in study.settings.attributes:
            own = [counts.get((attribute.name, item), 0) for item in items]
            table.append([item_type, attribute.name, min(own), max(own)])
    return pd.DataFrame(table, columns=["item_type", "attribute", "least", "most"])


def check_study(study: Study, found: Responses) -> list[str]:
    """Check and mend what can be, before anyone is run. Returns notes for the experimenter."""
    notes = record.restore(found.raters, study.columns)
    notes += [f"{why} It does not count until it is restored." for why in found.damaged.values()]
    notes += [
        f"{path.stem}.csv is gone from data, and does not count. If the person withdrew, delete "
        f'{path} too. To bring the file back: optseg study collect "{study.folder}" "{path}"'
        for path in found.withdrawn
    ]
    return notes + check_texts(study)


def study_status(folder: PathLike) -> Status:
    """Also checks the study file and the responses, makes the design if there is none, and
    restores any response file that differs from its journal."""
    study = load_study(folder)
    _, found = load_design(study)
    raters, notes = found.raters, check_study(study, found)
    table = pd.DataFrame(
        [
            (r.participant, r.id, len(r.rows), r.is_complete, (r.rows["passed"] == "0").sum(),
             r.last("machine"), r.path.name)
            for r in raters
        ],
        columns=["participant", "rater", "trials", "complete", "checks_failed", "machine", "file"],
    ).astype({"complete": bool})  # fmt: skip
    done = {rater.participant for rater in raters if rater.is_complete}
    machines = study.machines or {"": range(1, study.settings.participants + 1)}
    todo = {name: [n for n in numbers if n not in done] for name, numbers in machines.items()}
    return Status(table, _coverage(study, raters), todo, study.settings.participants, notes)
