"""Responses on disk: one CSV file for each rater, to which each trial is added at once."""

import os
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from filelock import FileLock, Timeout

from optseg.errors import OptsegError
from optseg.output import whole_file
from optseg.tables.read import parse_table
from optseg.tables.write import csv_line

FORMAT = 1
# The design's fingerprint ends every row, so a row that lacks it was cut off.
_ROW_END = re.compile(rb"d[0-9a-f]{12}\"?[ \t,;]*$")
_NEEDED = ["participant", "rater", "trial", "trial_type", "of_trials", "mode", "format", "design"]
_BOM = "\ufeff"  # for Excel


@dataclass(frozen=True)
class Rater:
    """One person's file."""

    path: Path
    rows: pd.DataFrame  # as text

    def _first(self, column: str) -> str:
        return self.rows[column].iloc[0]

    @property
    def id(self) -> str:
        return self._first("rater")

    @property
    def participant(self) -> int:
        return int(self._first("participant"))

    @property
    def design(self) -> str:
        return self._first("design")

    @property
    def is_complete(self) -> bool:
        return len(self.rows) >= int(self._first("of_trials"))

    def continues(self, other: "Rater") -> bool:
        """Whether this is `other`, or `other` with more trials."""
        answers = [c for c in ("trial", "best", "worst", "rating") if c in self.rows]
        mine = self.rows[answers][: len(other.rows)].to_numpy().tolist()
        return mine == other.rows[answers].to_numpy().tolist()


def new_rater_id() -> str:
    return "r" + secrets.token_hex(4)


def file_name(participant: int, rater: str) -> str:
    return f"participant-{participant:03}_{rater}.csv"


def whole_rows(raw: bytes) -> bytes | None:
    """The file without a torn last line, or None if that leaves no trial."""
    whole, _, last = raw.rstrip(b"\0").rpartition(b"\n")
    if raw.startswith((b"\xff\xfe", b"\xfe\xff")) or b"\r" in last:  # saved by another program
        return raw
    raw = whole + b"\n" + (last if _ROW_END.search(last) else b"")
    return raw if b"\n" in raw.strip() else None


def read_rater(path: Path) -> Rater | None:
    if (raw := whole_rows(path.read_bytes())) is None:
        return None
    table = parse_table(path.name, path.name, raw)
    rows = pd.DataFrame({column: table.text(column) for column in table.columns})
    if set(_NEEDED) - set(rows) or (rows[_NEEDED] == "").any().any():
        raise OptsegError(f"{path} is not a whole response file. Move it out of its folder.")
    numbers = rows[["participant", "of_trials", "format"]].map(str.isdecimal).all().all()
    if (
        not numbers
        or rows["rater"].nunique() > 1
        or not re.fullmatch(r"\w+", rows["rater"].iloc[0])
    ):
        raise OptsegError(f"{path} has been edited or merged. Move it out of its folder.")
    if int(rows["format"].iloc[0]) > FORMAT:
        raise OptsegError(f"{path} comes from a newer optseg. Upgrade optseg.")
    return Rater(path, rows.reset_index(drop=True))


def read_raters(folder: Path, mode: str = "real") -> list[Rater]:
    """Each rater once, in their longest copy."""
    longest: dict[str, Rater] = {}
    for path in sorted(folder.glob("participant*.csv"), key=lambda path: (len(path.name), path)):
        if (rater := read_rater(path)) is None:
            continue
        if (rater.rows["mode"] != mode).any():
            raise OptsegError(f"{path} does not hold {mode} responses. Move it out of its folder.")
        if rater.id not in longest or len(rater.rows) > len(longest[rater.id].rows):
            longest[rater.id] = rater
    return sorted(longest.values(), key=lambda r: (r.participant, r.rows["time"].iloc[-1]))


def file_bytes(rows: pd.DataFrame) -> bytes:
    lines = map(csv_line, [list(rows.columns), *rows.to_numpy().tolist()])
    return (_BOM + "".join(lines)).encode()


def replace_durably(path: Path, content: bytes) -> None:
    with whole_file(path) as partial, partial.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def append(path: Path, row: dict[str, object]) -> None:
    """Returns once the row is on the disk itself."""
    try:
        with path.open("ab", buffering=0) as file:
            start = file.tell()
            data = (("" if start else _BOM + csv_line(row)) + csv_line(row.values())).encode()
            try:
                while data:
                    data = data[file.write(data) :]
                os.fsync(file.fileno())
            except OSError:
                with suppress(OSError):
                    file.truncate(start)
                raise
        if start == 0 and os.name != "nt":  # the folder's entry for a new file
            folder = os.open(path.parent, os.O_RDONLY)
            with suppress(OSError):  # some network drives refuse
                os.fsync(folder)
            os.close(folder)
    except OSError as error:
        raise OptsegError(
            f"The last answer could not be saved in {path} ({error.strerror}). Earlier answers "
            "are safe. Free some space, or close the program that has the file open, and run the "
            "same command to resume."
        ) from error


@contextmanager
def sole_writer(folder: Path, participant: int) -> Iterator[None]:
    """Makes sure that there is room to write, and that no other run has this participant."""
    lock = FileLock(folder.parent / ".locks" / f"{folder.name}-{participant}.lock", timeout=0)
    try:
        folder.mkdir(exist_ok=True)
        lock.acquire()
        probe = folder / f".room-{participant}"
        replace_durably(probe, bytes(1_000_000))
        probe.unlink()
    except Timeout as error:
        raise OptsegError(f"Participant {participant} is running in another window.") from error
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
