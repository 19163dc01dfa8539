"""Record one rater's answers: first in the journal, and then in the CSV file, come what may."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from optseg.core import numbers
from optseg.core.errors import OptsegError
from optseg.experiment import journal, locks, responses
from optseg.experiment.locks import ONLINE
from optseg.experiment.participants import markers
from optseg.experiment.responses import Rater
from optseg.files.disk import delete_durably, delete_file, write_durably
from optseg.files.tables.write import csv_line


class Withdrawn(OptsegError):
    """The person was withdrawn while they were taking part."""


@dataclass
class Recorder:
    """Use one while holding `sole_writer`, or the study's lock if nobody is running this person."""

    path: Path  # of the CSV file
    rows: list[journal.Row] = field(default_factory=list)
    practice_rounds: int = 0
    set_aside: list[Path] = field(default_factory=list)  # edited versions of the file
    _left: dict[Path, object] = field(default_factory=dict)  # each file's state when last written
    _added: list[str] = field(default_factory=list)  # the user's own columns

    def __post_init__(self) -> None:
        self._study = locks.FolderWatch(self.path.parent.parent)

    @property
    def _journal(self) -> Path:
        first = self.rows[0]
        return responses.journal_path(self.path.parent, int(first["participant"]), first["rater"])

    def _is_as_left(self, path: Path) -> bool:
        return path in self._left and self._left[path] == _state(path)

    @contextmanager
    def _writing(self, rater: str) -> Iterator[None]:
        """Write only into the study, and leave nothing there of a person who has withdrawn.

        A withdrawal writes its marker, and then deletes. So either it deletes what is written here,
        or its marker is seen afterwards. That way no answer has to wait for the study's lock.
        """
        self._study.check()
        self._refuse_if_withdrawn(rater)
        try:
            yield
        finally:
            self._refuse_if_withdrawn(rater)

    def _refuse_if_withdrawn(self, rater: str) -> None:
        if markers.has_withdrawn(self._study.folder, rater):
            for path in [self._journal, self.path, *self.set_aside] if self.rows else []:
                with suppress(OSError):  # it does not count, and the next start deletes it
                    delete_durably(path)
            self.rows.clear()
            raise Withdrawn("This participant has been withdrawn, so their answers are deleted.")

    def open(self) -> None:
        """From now on, a missing CSV file is an accident, and was not taken away on purpose."""
        with self._writing(self.rows[0]["rater"]):
            journal.write(self._journal, self.rows, self.practice_rounds)
            self._left[self._journal] = _state(self._journal)

    def save_practice_rounds(self, rounds: int) -> None:
        """Keep the count for a resumed run. No trial has it until the practice is over."""
        self.practice_rounds = rounds
        with suppress(OSError):  # saving the next answer reports it
            self.open()

    def save(self, answer: dict[str, object]) -> None:
        """Returns once the answer is on the drive itself."""
        with self._writing(str(answer["rater"])):
            self._add_to_journal({name: "" if v is None else str(v) for name, v in answer.items()})
            self._add_to_file()

    def _add_to_journal(self, row: journal.Row) -> None:
        self.rows.append(row)
        try:
            if self._is_as_left(self._journal):
                journal.add(self._journal, row)
            else:
                journal.write(self._journal, self.rows, self.practice_rounds)
            self._left[self._journal] = _state(self._journal)
        except OSError as error:
            where = self._journal.parent
            self.rows.pop()
            raise OptsegError(
                f"The last answer could not be saved in {where} ({error.strerror}). Earlier "
                "answers are safe. Free some space, and run the same command to resume."
            ) from error

    def _add_to_file(self) -> None:
        with suppress(OSError):  # the participant never waits for the CSV file
            if self._is_as_left(self.path):
                line = csv_line([*self.rows[-1].values(), *[""] * len(self._added)])
                del self._left[self.path]
                with self.path.open("ab") as file:
                    file.write(line.encode())
                self._left[self.path] = _state(self.path)
            else:
                self._rewrite(wait=False)
            return
        self._left.pop(self.path, None)

    def _rewrite(self, wait: bool) -> None:
        """The user's own columns stay. A version with any other change is kept in conflicts/."""
        lines: list[list[str]] = [list(self.rows[0]), *(list(row.values()) for row in self.rows)]
        if self.path.exists() and (self._added or not self._is_as_left(self.path)):
            rows, saved = pd.DataFrame(self.rows, dtype=object), None
            content, is_changed = self.path.read_bytes(), True
            with suppress(OptsegError):
                saved = responses.read_rows(self.path)
                is_changed = saved is not None and not _is_part(saved, rows)
            if is_changed:
                self.set_aside.append(set_aside(self.path, content))
            both = responses.with_added_columns(rows, saved)
            lines = [list(both), *both.to_numpy().tolist()]
        self.path.parent.mkdir(exist_ok=True)
        write_durably(self.path, responses.lines_bytes(lines), wait)
        self._added, self._left[self.path] = lines[0][len(self.rows[0]) :], _state(self.path)

    def finish(self, wait: bool = True) -> bool:
        """Whether the CSV file now holds every answer. If not, the journal stays open."""
        if not self.rows:
            return True
        try:
            with self._writing(self.rows[0]["rater"]):
                if not self._is_as_left(self._journal):
                    self.open()
                self._rewrite(wait)
                journal.close(self._journal)
        except Withdrawn:
            return True
        except (OSError, locks.Unwritable):
            return False
        return True


def recorder_of(rater: Rater, columns: list[str]) -> Recorder:
    """To go on where they stopped. `columns` are the study's own."""
    rows = rater.rows.reindex(columns=columns).to_numpy(object, na_value="").tolist()
    recorder = Recorder(rater.path, [dict(zip(columns, row, strict=True)) for row in rows])
    if not rater.is_complete:
        with suppress(OSError, OptsegError):  # their file may be older than journals
            path = responses.journal_path(rater.path.parent, rater.participant, rater.id)
            recorder.practice_rounds = journal.read(path).practice_rounds
    return recorder


def _state(path: Path) -> object:
    with suppress(OSError):
        status = path.stat()
        return status.st_ino, status.st_size, status.st_mtime_ns
    return None


def _is_part(saved: pd.DataFrame, rows: pd.DataFrame) -> bool:
    """Whether `rows` has all that `saved` says in optseg's own columns, in any order."""
    if "trial" not in saved or not saved["trial"].is_unique:
        return False
    shared = [column for column in saved if column in rows]

    def values(table: pd.DataFrame) -> set[tuple[object, ...]]:
        cells = table[shared].to_numpy().tolist()
        return {tuple(numbers.parse(c, ".") or c if c else c for c in row) for row in cells}

    return values(saved) <= values(rows)


def set_aside(path: Path, content: bytes) -> Path:
    """Keep another version of a response file where it does not count."""
    name = f"{path.stem}_{hashlib.sha256(content).hexdigest()[:6]}.csv"
    kept = path.parent.parent / "conflicts" / name
    kept.parent.mkdir(exist_ok=True)
    write_durably(kept, content)
    return kept


def is_being_run(rater: Rater, runs: set[str]) -> bool:
    """Whether one of the runs that `locks.running` names may be writing this person's files."""
    return f"data-{ONLINE if rater.is_online else rater.participant}" in runs


def restore(folder: Path, raters: list[Rater], columns: list[str]) -> list[str]:
    """Write again each CSV file that differs from its journal, and return a sentence for each.

    The caller has the study's lock.
    """
    notes, runs = [], locks.running(folder)
    for rater in raters:
        if not (rater.fault or rater.is_unsettled) or is_being_run(rater, runs):
            continue
        # Afresh, since their run may have gone on for a moment after they were read.
        now = responses.read_responses(rater.path.parent, participant=rater.participant).raters
        recorder = recorder_of(next((r for r in now if r.id == rater.id), rater), columns)
        outcome = "was written again" if recorder.finish() else "could not be written again"
        if rater.fault:
            notes.append(f"{rater.path} {rater.fault}, and {outcome} from its journal.")
            if recorder.set_aside:
                notes[-1] += f" The changed version is in {recorder.set_aside[0]}."
    return notes


@contextmanager
def sole_writer(folder: Path, participant: int | str) -> Iterator[None]:
    """Make sure that there is room to write, and that no other run has this participant.

    The server has one lock, ONLINE, for all of its people. Enter this with the study's lock.
    """
    with locks.run_lock(folder.parent, f"{folder.name}-{participant}"):
        try:
            for place in (journal.folder_for(folder), folder):
                place.mkdir(exist_ok=True)
                write_durably(probe := place / f".room-{participant}", bytes(500_000))
                delete_file(probe)
        except OSError as error:
            raise locks.unwritable(folder, error) from error
        yield
