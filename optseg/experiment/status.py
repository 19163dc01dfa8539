"""How far a study has come, and what to run next."""

import time
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import ClassVar

import pandas as pd

from optseg.core.arguments import PathLike
from optseg.core.errors import OptsegError, counted, listing
from optseg.core.spelling import command
from optseg.experiment import locks, record
from optseg.experiment.design import load_design
from optseg.experiment.edits import EDITED
from optseg.experiment.locks import ONLINE
from optseg.experiment.participants import markers, roster, upkeep
from optseg.experiment.responses import Rater, Responses
from optseg.experiment.runners.fonts import check_texts
from optseg.experiment.spec import StatusSpec
from optseg.experiment.study import COLUMNS_BEFORE, Study, load_study
from optseg.files.result import Result
from optseg.files.settings import toml_path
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
        By machine, the numbers that nobody has completed or holds now.
        Without machines, the key is "". A closed study has none.
    planned : int
        How many participants are planned.
    starting : list of int
        The numbers of people who are in a browser, and have answered no trial yet.
    in_window : list of int
        The numbers that a lab window has now.
    withdrawn : int
        How many people have been withdrawn.
    is_closed : bool
        Whether the study takes nobody new.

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
    starting: list[int] = field(default_factory=list)
    in_window: list[int] = field(default_factory=list)
    withdrawn: int = 0
    is_closed: bool = False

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

    def remarks(self) -> list[str]:
        """Return a line for each thing about the participants that `raters` does not show."""
        lines = []
        if self.starting:
            lines.append(
                f"Taken online, no trial yet: {len(self.starting)} {_spans(self.starting)}"
            )
        if self.in_window:
            lines.append(f"Taken in a window: {len(self.in_window)} {_spans(self.in_window)}")
        if self.withdrawn:
            lines.append(f"Withdrawn: {self.withdrawn}")
        if self.is_closed:
            lines.append("The study is closed, and takes nobody new.")
        return lines

    def summary(self) -> str:
        raters = self.raters
        complete = raters[raters["complete"]]
        doubled = complete["participant"][complete["participant"].duplicated()]
        done = complete["participant"].unique().tolist()
        lines = [f"Complete: {len(done)} of {self.planned} {_spans(done)}".strip()]
        if len(working := raters[raters["at_work"]]):
            lines.append(f"At work online: {len(working)} {_spans(working['participant'])}")
        lines += self.remarks()
        is_away = ~raters["at_work"] & ~raters["participant"].isin(self.in_window)
        for r in raters[~raters["complete"] & is_away].itertuples():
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
        if self.is_closed:
            return "\n".join(lines)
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
    for path in found.removed:
        withdraw = command("withdraw_participant", study.folder, rater=path.stem.rpartition("_")[2])
        notes.append(
            f"{path.stem}.csv is gone from data, and does not count. If the person withdrew, "
            f"delete their other files too: {withdraw}. To bring the file back: "
            + command("collect_study", study.folder, path)
        )
    if locks.OUTDATED in locks.running(study.folder):
        notes.append(EDITED)
    if deleted := sorted(roster.deleted_people(study.folder, found)):
        notes.append(
            f"The files of {listing(deleted)} were here, and are gone. If they withdrew, record "
            f"that with `{command('withdraw_participant')}`. To bring them back from a copy, use "
            f"`{command('collect_study', restore=True)}`."
        )
    return notes


def check_study(study: Study, found: Responses) -> list[str]:
    """Mend what can be, and return notes for the experimenter. The caller has the study's lock."""
    restored = record.restore(study.folder, found.raters, study.columns)
    return restored + uncounted(study, found)


def checked_status(spec: StatusSpec) -> Status:
    folder = toml_path(spec.folder, "study.toml").parent
    try:
        with locks.study_lock(folder):
            study = load_study(spec.folder)
            _, found = load_design(study, upkeep.tidy(folder))
            notes = check_study(study, found)
    except locks.Unwritable:  # such as an archived copy
        return Status.from_folder(folder.absolute(), Status.kind)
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
    raters, since = found.raters, time.time() - 60 * study.settings.online.away_minutes
    claims = roster.claims(study.folder, study.fingerprint, map(roster.claim_of, raters))
    working = [claim for claim in claims if claim.is_at_work(since)]
    online = {claim.rater for claim in working}
    table = pd.DataFrame(
        [
            (r.participant, r.id, len(r.rows), r.is_complete,
             list(r.rows.get("passed", [])).count("0"), r.last("machine"), r.path.name,
             _losses(r), r.id in online)
            for r in raters
        ],
        columns=["participant", "rater", "trials", "complete", "checks_failed", "machine", "file",
                 "focus_lost", "at_work"],
    ).astype({"complete": bool, "at_work": bool})  # fmt: skip
    taken = {claim.participant for claim in claims if claim.is_complete or claim.is_at_work(since)}
    is_closed = markers.is_closed(study.folder)
    machines = study.machines or {"": range(1, study.settings.participants + 1)}
    todo = {
        name: [] if is_closed else [number for number in numbers if number not in taken]
        for name, numbers in machines.items()
    }
    status = Status(
        table, _coverage(study, raters), todo, study.settings.participants,
        starting=[c.participant for c in working if c.machine == ONLINE and not c.trials],
        in_window=[c.participant for c in working if c.machine != ONLINE],
        withdrawn=len(markers.withdrawn_raters(study.folder)), is_closed=is_closed,
        reader=Reader(), notes=notes, loaded_from=study.folder.absolute(),
    )  # fmt: skip
    status.seed = study.settings.seed
    return status
