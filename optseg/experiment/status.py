"""How far a study has come, and what to run next."""

from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import ClassVar

import pandas as pd

from optseg.core.arguments import PathLike
from optseg.core.errors import OptsegError, counted
from optseg.core.spelling import command
from optseg.experiment import record
from optseg.experiment.design import load_design
from optseg.experiment.responses import ONLINE, Rater, Responses
from optseg.experiment.runners.fonts import check_texts
from optseg.experiment.spec import StatusSpec
from optseg.experiment.study import COLUMNS_BEFORE, Study, load_study
from optseg.files.result import Result
from optseg.files.tables import Reader


@dataclass(repr=False, eq=False)
class Status(Result):
    """How far a study has come. `study_status` gives one, and so does `load` of a study.

    Attributes
    ----------
    raters : DataFrame
        One row a person: `participant`, `rater`, `trials`, `complete`, `checks_failed`, `machine`,
        `file`, `focus_lost`, and whether they are `at_work` in a browser.
    coverage : DataFrame
        The `least` and `most` responses to an item, by `item_type` and `attribute`, or condition.
    next : dict of str to list of int
        By machine, the numbers that nobody has completed or is at work on.
        Without machines, the key is "".
    planned : int
        How many participants are planned.

    Examples
    --------
    >>> study = optseg.new_study("study", items=["blick", "florp"], task="likert")
    >>> optseg.load(study).next[""][:3]
    [1, 2, 3]
    """

    kind = "study"
    tables: ClassVar = {"raters": "", "coverage": ""}  # counted from the responses, never stored

    raters: pd.DataFrame
    coverage: pd.DataFrame
    next: dict[str, list[int]]
    planned: int

    @classmethod
    def from_folder(cls, folder: Path, kind: str) -> "Status":
        """Unlike `study_status`, this touches no response file, and needs none of the fonts."""
        study = load_study(folder)
        found, mend = load_design(study)[1], command("study_status", folder)
        notes = [
            f"{rater.path} {rater.fault}, so its journal counts. To write it again, run: {mend}"
            for rater in found.raters
            if rater.fault
        ]
        return _status(study, found, notes + uncounted(study, found))

    def save(self, folder: PathLike, *, overwrite: bool = False) -> Path:
        """Refused: it would copy participants' responses, or could replace a study's own files."""
        raise OptsegError(
            f"A status is not saved, because it is counted afresh from {self.loaded_from}. "
            'To keep one of its tables, use .raters.to_csv("raters.csv").'
        )

    def summary(self) -> str:
        raters = self.raters
        complete = raters[raters["complete"]]
        doubled = complete["participant"][complete["participant"].duplicated()]
        done = complete["participant"].unique().tolist()
        lines = [f"Complete: {len(done)} of {self.planned} {_spans(done)}".strip()]
        if len(working := raters[raters["at_work"]]):
            lines.append(f"At work online: {len(working)} {_spans(working['participant'])}")
        for r in raters[~raters["complete"] & ~raters["at_work"]].itertuples():
            replaced = "; replaced" * (r.participant in complete["participant"].to_numpy())
            where = r.machine if r.machine == ONLINE else f"on {r.machine}"
            lines.append(
                f"Partial: participant {r.participant} "
                f"({counted(r.trials, 'trial')}, {where}{replaced})"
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
        return "\n".join(lines)


def _spans(numbers: list[int]) -> str:
    runs = [
        [n for _, n in run]
        for _, run in groupby(enumerate(sorted(set(numbers))), lambda p: p[1] - p[0])
    ]
    text = ", ".join(f"{run[0]}..{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
    return f"({text})" if text else ""


def _coverage(study: Study, raters: list[Rater]) -> pd.DataFrame:
    columns = COLUMNS_BEFORE + study.own_columns
    parts = (rater.rows.reindex(columns=columns) for rater in raters)
    return study.coverage(pd.concat([pd.DataFrame(columns=columns), *parts]))


def uncounted(study: Study, found: Responses) -> list[str]:
    notes = [f"{why} It does not count until it is restored." for why in found.damaged.values()]
    return notes + [
        f"{path.stem}.csv is gone from data, and does not count. If the person withdrew, delete "
        f"{path} too. To bring the file back: {command('collect_study', study.folder, path)}"
        for path in found.withdrawn
    ]


def check_study(study: Study, found: Responses) -> list[str]:
    """Check and mend what can be, before anyone is run. Returns notes for the experimenter."""
    restored = record.restore(found.raters, study.columns)
    return restored + uncounted(study, found)


def checked_status(spec: StatusSpec) -> Status:
    study = load_study(spec.folder)
    _, found = load_design(study)
    notes = check_study(study, found)
    try:
        notes += check_texts(study)
    except OptsegError as error:
        if not (study.folder / "online").is_dir():
            raise
        notes.append(f"Browsers use their own fonts, so this matters only in the window. {error}")
    return _status(study, found, notes)


def _losses(rater: Rater) -> int:
    counts = rater.rows.reindex(columns=["focus_lost", "focus_lost_before"]).to_numpy().ravel()
    return sum(int(count) for count in counts if str(count).isdecimal())


def _status(study: Study, found: Responses, notes: list[str]) -> Status:
    raters = found.raters
    table = pd.DataFrame(
        [
            (r.participant, r.id, len(r.rows), r.is_complete,
             list(r.rows.get("passed", [])).count("0"), r.last("machine"), r.path.name,
             _losses(r), r.is_at_work_online(study.settings.online.away_minutes))
            for r in raters
        ],
        columns=["participant", "rater", "trials", "complete", "checks_failed", "machine", "file",
                 "focus_lost", "at_work"],
    ).astype({"complete": bool, "at_work": bool})  # fmt: skip
    done = set(table["participant"][table["complete"] | table["at_work"]])
    machines = study.machines or {"": range(1, study.settings.participants + 1)}
    todo = {name: [n for n in numbers if n not in done] for name, numbers in machines.items()}
    status = Status(
        table, _coverage(study, raters), todo, study.settings.participants,
        reader=Reader(), notes=notes, loaded_from=study.folder.absolute(),
    )  # fmt: skip
    status.seed = study.settings.seed
    return status
