"""Recording one rater's answers: first in the journal, and then in the CSV file, come what may."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from optseg.core import numbers
from optseg.core.errors import OptsegError
from optseg.experiment.storage import journal, locks, markers, responses
from optseg.experiment.storage.locks import ONLINE
from optseg.experiment.storage.responses import Rater
from optseg.files.disk import delete_durably, delete_file, write_durably
from optseg.files.tables.write import csv_line

_MIN_FREE_BYTES = 500_000  # A run starts only if a file of this size can be written.


class ParticipantWithdrawn(OptsegError):
    """The person was withdrawn while they were taking part."""


@dataclass
class Recorder:
    """Writes one person's journal and CSV file.

    Use one while holding `writer_lock`, or the study's lock if nobody is running this person.
    """

    path: Path  # of the CSV file
    rows: list[journal.Row] = field(default_factory=list)
    practice_rounds: int = 0
    conflict_files: list[Path] = field(default_factory=list)  # edited versions that were kept
    # Each file's state when this recorder last wrote it.
    _written_states: dict[Path, object] = field(default_factory=dict)
    _user_columns: list[str] = field(default_factory=list)  # which the user added to the file

    def __post_init__(self) -> None:
        self._folder_watch = locks.FolderWatch(self.path.parent.parent)

    @property
    def _journal_path(self) -> Path:
        """Return the path of the person's journal. It is known once there is a row."""
        first_row = self.rows[0]
        participant = int(first_row["participant"])
        return responses.journal_path(self.path.parent, participant, first_row["rater"])

    def _remember_state(self, path: Path) -> None:
        """Note the state of a file that was just written, for `_is_untouched`."""
        self._written_states[path] = _file_state(path)

    def _is_untouched(self, path: Path) -> bool:
        """Return whether this recorder has written a file, and nothing has changed it since."""
        return path in self._written_states and self._written_states[path] == _file_state(path)

    @contextmanager
    def _guard_writing(self, rater_id: str) -> Iterator[None]:
        """Refuse to write if the study was moved, and leave nothing of a person who has withdrawn.

        A withdrawal writes its marker, and then deletes. So either it deletes what is written here,
        or its marker is seen afterwards. That way no answer has to wait for the study's lock.
        """
        self._folder_watch.refuse_if_moved()
        self._erase_if_withdrawn(rater_id)
        try:
            yield
        finally:
            self._erase_if_withdrawn(rater_id)

    def _erase_if_withdrawn(self, rater_id: str) -> None:
        """Delete the person's files and raise `ParticipantWithdrawn`, if they have withdrawn."""
        if not markers.has_withdrawn(self._folder_watch.folder, rater_id):
            return
        if self.rows:
            for path in [self._journal_path, self.path, *self.conflict_files]:
                # A file that stays does not count, and the next start deletes it.
                with suppress(OSError):
                    delete_durably(path)
        self.rows.clear()
        raise ParticipantWithdrawn(
            "This participant has been withdrawn, so their answers are deleted."
        )

    def open_journal(self) -> None:
        """Write the whole journal again from `rows`, and leave it open.

        While it is open, a missing CSV file is an accident, and was not taken away on purpose.
        """
        with self._guard_writing(self.rows[0]["rater"]):
            journal.write(self._journal_path, self.rows, self.practice_rounds)
            self._remember_state(self._journal_path)

    def save_practice_rounds(self, n_rounds: int) -> None:
        """Write the number of finished practice rounds into the journal, for a resumed run.

        No trial's row has that number until the practice is over.
        """
        self.practice_rounds = n_rounds
        with suppress(OSError):  # Saving the next answer reports it.
            self.open_journal()

    def save(self, row: dict[str, object]) -> None:
        """Add a trial to the journal and the CSV file. Return once it is on the drive itself."""
        with self._guard_writing(str(row["rater"])):
            texts = {name: "" if value is None else str(value) for name, value in row.items()}
            self._add_to_journal(texts)
            self._add_last_row_to_csv()

    def _add_to_journal(self, row: journal.Row) -> None:
        """Add a trial to `rows` and to the journal, or else to neither and raise an error."""
        self.rows.append(row)
        try:
            if self._is_untouched(self._journal_path):
                journal.append_trial(self._journal_path, row)
            else:
                journal.write(self._journal_path, self.rows, self.practice_rounds)
            self._remember_state(self._journal_path)
        except OSError as error:
            journal_folder = self._journal_path.parent
            self.rows.pop()
            raise OptsegError(
                f"The last answer could not be saved in {journal_folder} ({error.strerror}). "
                "Earlier answers are safe. Free some space, and run the same command to resume."
            ) from error

    def _add_last_row_to_csv(self) -> None:
        """Append the newest trial to the CSV file, or write the whole file if it was touched.

        A failure is passed over, since the participant never waits for the CSV file. The next
        trial then writes the whole file.
        """
        try:
            if self._is_untouched(self.path):
                line = csv_line([*self.rows[-1].values(), *[""] * len(self._user_columns)])
                del self._written_states[self.path]
                with self.path.open("ab") as file:
                    file.write(line.encode())
                self._remember_state(self.path)
            else:
                self._rewrite_csv(wait=False)
        except OSError:
            self._written_states.pop(self.path, None)

    def _rewrite_csv(self, wait: bool) -> None:
        """Write the whole CSV file from `rows`, keeping any columns that the user has added.

        A version with any other change is kept in conflicts/. `wait` says whether to wait for a
        file that another program holds.
        """
        lines: list[list[str]] = [list(self.rows[0]), *(list(row.values()) for row in self.rows)]
        if self.path.exists() and (self._user_columns or not self._is_untouched(self.path)):
            rows = pd.DataFrame(self.rows, dtype=object)
            merged = responses.with_user_columns(rows, self._read_csv_and_keep_edits(rows))
            lines = [list(merged), *merged.to_numpy().tolist()]
        self.path.parent.mkdir(exist_ok=True)
        write_durably(self.path, responses.csv_file_bytes(lines), wait)
        self._user_columns = lines[0][len(self.rows[0]) :]
        self._remember_state(self.path)

    def _read_csv_and_keep_edits(self, recorded_rows: pd.DataFrame) -> pd.DataFrame | None:
        """Return the rows that the CSV file has now, or None if it has none that can be read.

        The file is copied to conflicts/ if it is unreadable, or says what `recorded_rows` do not.
        """
        content = self.path.read_bytes()
        file_rows = None
        is_edited = True
        with suppress(OptsegError):
            file_rows = responses.read_rows(self.path)
            is_edited = file_rows is not None and not _are_rows_among(file_rows, recorded_rows)
        if is_edited:
            self.conflict_files.append(save_conflicting_version(self.path, content))
        return file_rows

    def finish(self, wait: bool = True) -> bool:
        """Write the whole CSV file, close the journal, and return whether that succeeded.

        If not, the journal stays open. With nothing to save, as after a withdrawal, return True.
        `wait` says whether to wait for a file that another program holds.
        """
        if not self.rows:
            return True
        try:
            with self._guard_writing(self.rows[0]["rater"]):
                if not self._is_untouched(self._journal_path):
                    self.open_journal()
                self._rewrite_csv(wait)
                journal.close(self._journal_path)
        except ParticipantWithdrawn:
            return True
        except (OSError, locks.FolderUnwritable):
            return False
        return True


def resume_recorder(rater: Rater, columns: list[str]) -> Recorder:
    """Return a recorder that holds a person's trials so far, to go on where they stopped.

    `columns` are those of the study's response files, without any that the user has added.
    """
    rows = rater.rows.reindex(columns=columns).to_numpy(object, na_value="").tolist()
    recorder = Recorder(rater.path, [dict(zip(columns, row, strict=True)) for row in rows])
    if not rater.is_complete:
        with suppress(OSError, OptsegError):  # Their file may be older than journals.
            path = responses.journal_path(rater.path.parent, rater.participant, rater.id)
            recorder.practice_rounds = journal.read(path).practice_rounds
    return recorder


def _file_state(path: Path) -> tuple[int, int, int] | None:
    """Return a file's inode, size and time of last change, or None if it cannot be reached."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns


def _are_rows_among(file_rows: pd.DataFrame, recorded_rows: pd.DataFrame) -> bool:
    """Return whether each row of a file is a different one of the recorded rows, in any order.

    Only the columns that both have are compared, and numbers are compared by their value.
    """
    if "trial" not in file_rows or not file_rows["trial"].is_unique:
        return False
    shared_columns = [column for column in file_rows if column in recorded_rows]

    def row_values(table: pd.DataFrame) -> set[tuple[object, ...]]:
        """Return the set of a table's rows in the shared columns."""
        rows = table[shared_columns].to_numpy().tolist()
        return {tuple(map(_number_or_text, row)) for row in rows}

    return row_values(file_rows) <= row_values(recorded_rows)


def _number_or_text(cell: str) -> float | str:
    """Return a cell's number, or NaN for a text such as NA. Zero and other texts stay as text."""
    if not cell:
        return cell
    return numbers.parse_number(cell, ".") or cell


def save_conflicting_version(path: Path, content: bytes) -> Path:
    """Write another version of the response file at `path` into conflicts/, and return its path.

    A file there does not count.
    """
    name = f"{path.stem}_{hashlib.sha256(content).hexdigest()[:6]}.csv"
    conflict_path = path.parent.parent / "conflicts" / name
    conflict_path.parent.mkdir(exist_ok=True)
    write_durably(conflict_path, content)
    return conflict_path


def is_being_run(rater: Rater, held_locks: set[str]) -> bool:
    """Return whether the holder of one of these run locks may be writing this person's files."""
    writer = ONLINE if rater.is_online else rater.participant
    return f"data-{writer}" in held_locks


def restore_from_journals(folder: Path, raters: list[Rater], columns: list[str]) -> list[str]:
    """Write again each CSV file that differs from its journal, and return a sentence for each.

    A journal that a killed run left open is closed without a sentence. People who are being run
    are left alone. The caller has the lock of the study in `folder`.
    """
    notes = []
    held_locks = locks.held_run_locks(folder)
    for rater in raters:
        if not (rater.fault or rater.has_open_journal) or is_being_run(rater, held_locks):
            continue
        # Their run may have gone on for a moment after they were read, so they are read again.
        fresh = responses.read_responses(rater.path.parent, participant=rater.participant)
        latest = next((reading for reading in fresh.raters if reading.id == rater.id), rater)
        recorder = resume_recorder(latest, columns)
        outcome = "was written again" if recorder.finish() else "could not be written again"
        if rater.fault:
            note = f"{rater.path} {rater.fault}, and {outcome} from its journal."
            if recorder.conflict_files:
                note += f" The changed version is in {recorder.conflict_files[0]}."
            notes.append(note)
    return notes


@contextmanager
def writer_lock(data_folder: Path, participant: int | str) -> Iterator[None]:
    """Hold the run lock of a participant, after making sure that there is room for their answers.

    `data_folder` is the study's data/ or pilot/. The server has one lock, ONLINE, for all of its
    people. Enter this with the study's lock.
    """
    with locks.run_lock(data_folder.parent, f"{data_folder.name}-{participant}"):
        try:
            for folder in (journal.folder_for(data_folder), data_folder):
                folder.mkdir(exist_ok=True)
                probe = folder / f".room-{participant}"
                write_durably(probe, bytes(_MIN_FREE_BYTES))
                delete_file(probe)
        except OSError as error:
            raise locks.unwritable_error(data_folder, error) from error
        yield
