"""`optseg study status`: how far a study has come, and what to run next."""

import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar

import pandas as pd

from optseg.core.arguments import PathLike
from optseg.core.errors import OptsegError, counted
from optseg.core.option_names import command
from optseg.experiment.design import load_design
from optseg.experiment.participants import roster, upkeep
from optseg.experiment.runners.fonts import check_fonts
from optseg.experiment.spec import StatusSpec
from optseg.experiment.storage import locks, markers, recording
from optseg.experiment.storage.locks import ONLINE
from optseg.experiment.storage.responses import Rater, Responses
from optseg.experiment.study import FIRST_COLUMNS, Study, load_study
from optseg.experiment.uncounted import notes_on_uncounted_files
from optseg.files.result import Result
from optseg.files.settings import toml_path
from optseg.files.tables import Reader

_RATER_COLUMNS = (
    "participant rater trials complete checks_failed machine file focus_lost at_work".split()
)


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
        """Count the responses in a study's folder, for `load`.

        Unlike `study_status`, this changes no response file, and needs none of the fonts.
        """
        study = load_study(folder)
        _, responses = load_design(study)
        status_command = command("study_status", folder)
        notes = [
            f"{rater.path} {rater.fault}, so its journal counts. To write it again, run: "
            + status_command
            for rater in responses.raters
            if rater.fault
        ]
        return _count_status(study, responses, notes + notes_on_uncounted_files(study, responses))

    def save(self, folder: PathLike, *, overwrite: bool = False) -> Path:
        """Refuse to save: that would copy people's responses, or could replace a study's files."""
        raise OptsegError(
            f"A status is not saved, because it is counted afresh from {self.loaded_from}. "
            'To keep one of its tables, use .raters.to_csv("raters.csv").'
        )

    def remarks(self) -> list[str]:
        """Return a line for each thing about the participants that `raters` does not show."""
        lines = []
        if self.starting:
            lines.append(f"Taken online, no trial yet: {_count_and_spans(self.starting)}")
        if self.in_window:
            lines.append(f"Taken in a window: {_count_and_spans(self.in_window)}")
        if self.withdrawn:
            lines.append(f"Withdrawn: {self.withdrawn}")
        if self.is_closed:
            lines.append("The study is closed, and takes nobody new.")
        return lines

    def make_summary(self) -> str:
        """Return a text on who is complete, how often the items were answered, and who is next."""
        complete = self.raters[self.raters["complete"]]
        complete_numbers = complete["participant"].unique().tolist()
        spans = _number_spans(complete_numbers)
        lines = [f"Complete: {len(complete_numbers)} of {self.planned} {spans}".strip()]
        if at_work := self.raters["participant"][self.raters["at_work"]].tolist():
            lines.append(f"At work online: {_count_and_spans(at_work)}")
        lines += self.remarks()
        lines += self._partial_lines(complete_numbers)
        is_doubled = complete["participant"].duplicated(keep=False)
        for number, people in complete[is_doubled].groupby("participant"):
            lines.append(
                f"Doubled: participant {number} was completed by {len(people)} people "
                f"({', '.join(people['file'])})"
            )
        if failed := self.raters["participant"][self.raters["checks_failed"] > 0].tolist():
            lines.append(f"Failed an attention check: {_number_spans(failed)}")
        lines += [
            "",
            "Responses to each item, partial raters included:",
            self.coverage.to_string(index=False),
            "",
        ]
        if not self.is_closed:
            lines += self._next_lines()
        return "\n".join(lines)

    def _partial_lines(self, complete_numbers: list[int]) -> list[str]:
        """Return a line of the summary for each person who has stopped before the end."""
        raters = self.raters
        is_away = ~raters["at_work"] & ~raters["participant"].isin(self.in_window)
        lines = []
        for rater in raters[~raters["complete"] & is_away].itertuples():
            where = rater.machine if rater.machine == ONLINE else f"on {rater.machine}"
            details = f"{counted(rater.trials, 'trial')}, {where}"
            if rater.participant in complete_numbers:
                details += "; replaced"
            lines.append(f"Partial: participant {rater.participant} ({details})")
        return lines

    def _next_lines(self) -> list[str]:
        """Return a line of the summary for each machine, with the numbers it has yet to run."""
        lines = []
        for machine, numbers in self.next.items():
            label = f"Next on {machine}" if machine else "Next"
            if numbers:
                lines.append(f"{label}: {numbers[0]}; still to run {_number_spans(numbers)}")
            else:
                lines.append(f"{label}: none left")
        return lines


def _number_spans(numbers: Iterable[int]) -> str:
    """Return numbers such as [7, 1, 2, 3] as "(1..3, 7)", or "" if there are none."""
    spans: list[list[int]] = []
    for number in sorted(set(numbers)):
        if spans and number == spans[-1][-1] + 1:
            spans[-1].append(number)
        else:
            spans.append([number])
    texts = [f"{span[0]}..{span[-1]}" if len(span) > 1 else str(span[0]) for span in spans]
    return f"({', '.join(texts)})" if texts else ""


def _count_and_spans(numbers: list[int]) -> str:
    """Return how many numbers there are and which, as in "4 (1..3, 7)"."""
    return f"{len(numbers)} {_number_spans(numbers)}"


def restore_and_list_problems(study: Study, responses: Responses) -> list[str]:
    """Restore response files from their journals, and return notes for the experimenter.

    The notes name the restored files, and those that do not count. The caller has the study's lock.
    """
    restored = recording.restore_from_journals(study.folder, responses.raters, study.columns)
    return restored + notes_on_uncounted_files(study, responses)


def check_and_count(spec: StatusSpec) -> Status:
    """Check a study and its fonts, restore files from their journals, and count its responses.

    A folder that cannot be written, such as an archived copy, is only counted.
    """
    folder = toml_path(spec.folder, "study.toml").parent
    try:
        with locks.study_lock(folder):
            study = load_study(spec.folder)
            _, responses = load_design(study, upkeep.tidy_study(folder))
            notes = restore_and_list_problems(study, responses)
    except locks.FolderUnwritable:
        return Status.from_folder(folder.absolute(), Status.kind)
    try:
        notes += check_fonts(study)
    except OptsegError as error:
        if not (study.folder / "online").is_dir():
            raise
        notes.append(f"Browsers use their own fonts, so this matters only in the window. {error}")
    return _count_status(study, responses, notes)


def _count_focus_losses(rater: Rater) -> int:
    """Return how often another window or tab took over, during and between a person's trials."""
    cells = rater.rows.reindex(columns=["focus_lost", "focus_lost_before"]).to_numpy().ravel()
    return sum(int(cell) for cell in cells if str(cell).isdecimal())


def _rater_table(raters: list[Rater], ids_at_work: set[str]) -> pd.DataFrame:
    """Return the table `Status.raters`, with one row a person."""
    rows = [
        {
            "participant": rater.participant,
            "rater": rater.id,
            "trials": len(rater.rows),
            "complete": rater.is_complete,
            "checks_failed": list(rater.rows.get("passed", [])).count("0"),
            "machine": rater.last_value("machine"),
            "file": rater.path.name,
            "focus_lost": _count_focus_losses(rater),
            "at_work": rater.id in ids_at_work,
        }
        for rater in raters
    ]
    return pd.DataFrame(rows, columns=_RATER_COLUMNS).astype({"complete": bool, "at_work": bool})


def _coverage_table(study: Study, raters: list[Rater]) -> pd.DataFrame:
    """Return the least and most responses that an item has from these raters, by condition."""
    columns = FIRST_COLUMNS + study.task_columns
    tables = (rater.rows.reindex(columns=columns) for rater in raters)
    return study.coverage(pd.concat([pd.DataFrame(columns=columns), *tables]))


def _count_status(study: Study, responses: Responses, notes: list[str]) -> Status:
    """Return a study's status, from these responses and from whoever holds a number now."""
    raters = responses.raters
    active_since = time.time() - 60 * study.settings.online.away_minutes
    claims = roster.all_claims(study.folder, study.fingerprint, map(roster.claim_of, raters))
    at_work = [claim for claim in claims if claim.is_at_work(active_since)]
    taken = {claim.participant for claim in claims if claim.is_complete}
    taken |= {claim.participant for claim in at_work}
    is_closed = markers.is_closed(study.folder)
    machines = study.machines or {"": range(1, study.settings.participants + 1)}
    free_numbers = {
        machine: [] if is_closed else [number for number in numbers if number not in taken]
        for machine, numbers in machines.items()
    }
    online = [claim for claim in at_work if claim.machine == ONLINE]
    status = Status(
        raters=_rater_table(raters, {claim.rater for claim in at_work}),
        coverage=_coverage_table(study, raters),
        next=free_numbers,
        planned=study.settings.participants,
        starting=[claim.participant for claim in online if not claim.trials],
        in_window=[claim.participant for claim in at_work if claim.machine != ONLINE],
        withdrawn=len(markers.withdrawn_raters(study.folder)),
        is_closed=is_closed,
        reader=Reader(),
        notes=notes,
        loaded_from=study.folder.absolute(),
    )
    status.seed = study.settings.seed
    return status
