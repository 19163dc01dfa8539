"""Record one rater's answers: first in the journal, and then in the CSV file, come what may."""

import hashlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd
from filelock import FileLock, Timeout

from optseg.core import numbers
from optseg.core.errors import OptsegError
from optseg.experiment import journal, responses
from optseg.experiment.responses import ONLINE, Rater
from optseg.files.disk import write_durably
from optseg.files.tables.write import csv_line


@dataclass
class Recorder:
    """Only the holder of `sole_writer` may use one."""

    path: Path  # of the CSV file
    rows: list[journal.Row] = field(default_factory=list)
    set_aside: list[Path] = field(default_factory=list)  # edited versions of the file
    _left: dict[Path, object] = field(default_factory=dict)  # each file's state when last written
    _added: list[str] = field(default_factory=list)  # the user's own columns

    @property
    def _journal(self) -> Path:
        first = self.rows[0]
        return responses.journal_path(self.path.parent, int(first["participant"]), first["rater"])

    def _is_as_left(self, path: Path) -> bool:
        return path in self._left and self._left[path] == _state(path)

    def open(self) -> None:
        """From now on, a missing CSV file is an accident, and no withdrawal."""
        journal.write(self._journal, self.rows)
        self._left[self._journal] = _state(self._journal)

    def save(self, answer: dict[str, object]) -> None:
        """Returns once the answer is on the drive itself."""
        self.rows.append({name: "" if v is None else str(v) for name, v in answer.items()})
        try:
            if self._is_as_left(self._journal):
                journal.add(self._journal, self.rows[-1])
                self._left[self._journal] = _state(self._journal)
            else:
                self.open()
        except OSError as error:
            where = self._journal.parent
            self.rows.pop()
            raise OptsegError(
                f"The last answer could not be saved in {where} ({error.strerror}). Earlier "
                "answers are safe. Free some space, and run the same command to resume."
            ) from error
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
        write_durably(self.path, responses.lines_bytes(lines), wait)
        self._added, self._left[self.path] = lines[0][len(self.rows[0]) :], _state(self.path)

    def finish(self, wait: bool = True) -> bool:
        """Whether the CSV file now holds every answer. If not, the journal stays open."""
        if not self.rows:
            return True
        try:
            if not self._is_as_left(self._journal):
                self.open()
            self._rewrite(wait)
            journal.close(self._journal)
        except OSError:
            return False
        return True


def recorder_of(rater: Rater, columns: list[str]) -> Recorder:
    """To go on where they stopped. `columns` are the study's own."""
    rows = rater.rows.reindex(columns=columns).to_numpy(object, na_value="").tolist()
    return Recorder(rater.path, [dict(zip(columns, row, strict=True)) for row in rows])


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
    write_durably(kept := path.parent.parent / "conflicts" / name, content)
    return kept


def restore(raters: list[Rater], columns: list[str]) -> list[str]:
    """Write again each CSV file that differs from its journal. Returns a sentence for each."""
    notes = []
    for rater in (rater for rater in raters if rater.fault or rater.is_unsettled):
        data, outcome = rater.path.parent, "could not be written again"
        try:
            with writer_for(data, rater):
                # Afresh, since their run may have gone on until the lock was ours.
                now = responses.read_responses(data, participant=rater.participant).raters
                recorder = recorder_of(next((r for r in now if r.id == rater.id), rater), columns)
                if recorder.finish():
                    outcome = "was written again"
                kept = "".join(f" The changed version is in {p}." for p in recorder.set_aside[:1])
        except Running:
            continue
        except OptsegError:
            kept = ""
        if rater.fault:
            notes.append(f"{rater.path} {rater.fault}, and {outcome} from its journal.{kept}")
    return notes


class Running(OptsegError):
    """Another process is recording this participant."""


def writer_for(folder: Path, rater: Rater) -> AbstractContextManager[None]:
    return sole_writer(folder, ONLINE if rater.is_online else rater.participant)


@contextmanager
def sole_writer(folder: Path, participant: int | str) -> Iterator[None]:
    """Makes sure that there is room to write, and that no other run has this participant.

    The server has one lock, ONLINE, for all of its people.
    """
    lock = FileLock(folder.parent / ".locks" / f"{folder.name}-{participant}.lock", timeout=0)
    try:
        lock.acquire()
        for place in (journal.folder_for(folder), folder):
            write_durably(probe := place / f".room-{participant}", bytes(500_000))
            probe.unlink()
    except Timeout as error:
        if participant == ONLINE:
            raise Running(f"{folder.parent} is being served. Stop that server first.") from error
        raise Running(f"Participant {participant} is running in another window.") from error
    except OSError as error:
        lock.release()
        raise OptsegError(
            f"Responses cannot be saved in {folder} ({error.strerror}). Free some space, or copy "
            "the study to a folder that can be written."
        ) from error
    try:
        yield
    finally:
        lock.release()
