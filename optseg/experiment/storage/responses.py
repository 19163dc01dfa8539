"""Reading the responses in a folder: each rater's CSV file, checked against their journal.

A rater is one person, known by a random id. Their participant number only decides their trials,
so a replacement has the same number as someone else.
"""

import math
import re
import secrets
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from optseg.core import numbers
from optseg.core.errors import OptsegError
from optseg.experiment.storage import journal, markers
from optseg.experiment.storage.locks import ONLINE
from optseg.experiment.task_classes import all_tasks
from optseg.files.disk import retry_while_locked
from optseg.files.listings import paths_in
from optseg.files.tables import ReadOptions, Table
from optseg.files.tables.parsing.parse import parse_table
from optseg.files.tables.write import csv_line

FORMAT = 1
_BYTE_ORDER_MARK = "\ufeff"  # It tells Excel that a file is in UTF-8.
RATER_ID_PATTERN = re.compile(r"[rs][0-9a-f]{8}")  # A simulated rater's starts with s.
# Group 1 is the participant number, and group 2 the rater id.
FILE_NAME_PATTERN = re.compile(rf"participant-(\d+)_({RATER_ID_PATTERN.pattern})")
# "design" is the last of optseg's columns, so a row that lacks it was cut off.
_REQUIRED_COLUMNS = "participant rater trial trial_type of_trials mode format design".split()
_DECIMALS = {"rt": 4, "rt_first": 4, "frame_rate": 1, "seconds_away": 1}
# Scores are made from these columns and the answers. The user may change the rest, such as age.
_SCORED_COLUMN = re.compile(
    r"trial|trial_type|attribute|item|item_type|option\d|rt|passed|unknown|prime|expected"
)

# The values of `Rater.fault`. Each goes after the file's name in a message.
MISSING = "is missing"
BEHIND = "lacks its last trials"
EDITED = "has answers that were changed"
REORDERED = "has trials that were sorted or deleted"
UNREADABLE = "cannot be read"


def _answer_columns(rows: pd.DataFrame) -> list[str]:
    """Return the columns of a response file that hold answers, such as `rating` or `key`.

    They are those of the task that the rows name, or of every task if that column was removed.
    """
    tasks = all_tasks()
    task_name = rows["task"].iloc[0] if "task" in rows else ""
    candidates = [tasks[task_name]] if task_name in tasks else tasks.values()
    return [column for column in rows if any(column in task.answer_columns for task in candidates)]


@dataclass(frozen=True)
class Rater:
    """One person's trials."""

    path: Path
    rows: pd.DataFrame  # as text, with any columns that the user has added
    fault: str = ""  # how the CSV file differs from the journal, which the rows then come from
    has_open_journal: bool = False  # their run is going on, or it ended without closing the journal

    def _first_value(self, column: str) -> str:
        """Return a column's cell in the person's first trial."""
        return self.rows.to_numpy()[0, self.rows.columns.get_loc(column)]

    @property
    def id(self) -> str:
        """Return the person's rater id, such as r1a2b3c4d."""
        return self._first_value("rater")

    @property
    def participant(self) -> int:
        """Return the participant number whose trials the person got."""
        return int(self._first_value("participant"))

    @property
    def design(self) -> str:
        """Return the fingerprint that the study had when the person took part."""
        return self._first_value("design")

    @property
    def is_complete(self) -> bool:
        """Return whether the person has answered all of their trials."""
        return len(self.rows) >= int(self._first_value("of_trials"))

    @property
    def is_online(self) -> bool:
        """Return whether the last trial came through optseg's own server. JATOS does not count."""
        return self.last_value("machine") == ONLINE

    def last_value(self, column: str) -> str:
        """Return a column's cell in the person's last trial.

        It is "" if the user has removed that column, as they may before sharing the data.
        """
        return self.rows[column].iloc[-1] if column in self.rows else ""

    def last_answer_time(self) -> str:
        """Return when the last trial was answered, for a message: "2025-03-01 at 14:05"."""
        return self.last_value("time")[:16].replace("T", " at ")

    def as_table(self) -> Table:
        """Return the person's trials as a `Table`, with rows numbered as in a spreadsheet."""
        cells = self.rows.set_axis(self.rows.index + 2)
        return Table(self.path.name, self.path.name, None, cells, ",", path=self.path.absolute())

    def starts_with(self, other: "Rater") -> bool:
        """Return whether this copy has all the answers of another copy, and perhaps later ones."""
        # Two runs of the same trials may give the same choices, but not in the same times.
        trial_and_time = [column for column in ["trial", "rt"] if column in other.rows]
        columns = [*self.rows.columns.intersection(trial_and_time), *_answer_columns(self.rows)]
        first_rows = self.rows[columns][: len(other.rows)]
        return first_rows.to_numpy().tolist() == other.rows[columns].to_numpy().tolist()


@dataclass
class Responses:
    """What a folder of responses holds: the raters who count, and the files that do not."""

    raters: list[Rater] = field(default_factory=list)
    damaged: dict[Path, str] = field(default_factory=dict)  # files that cannot count, and why
    removed: list[Path] = field(default_factory=list)  # journals whose CSV file was taken away
    withdrawn: dict[Path, str] = field(default_factory=dict)  # files that should be gone, and whose


class TrialsReordered(OptsegError):
    """A file's trials were sorted, or deleted from among the others."""


# What reading one CSV file gave: its rater, the reason why it cannot count, or None for no trials.
_Reading = Rater | OptsegError | None


def new_rater_id() -> str:
    """Return a random id for a new person, such as r1a2b3c4d."""
    return "r" + secrets.token_hex(4)


def file_name(participant: int, rater_id: str) -> str:
    """Return the name of a person's response file, such as participant-007_r1a2b3c4d.csv."""
    return f"participant-{participant:03}_{rater_id}.csv"


def journal_path(data_folder: Path, participant: int, rater_id: str) -> Path:
    """Return the path of the journal of a person whose response file is in `data_folder`."""
    path = journal.folder_for(data_folder) / file_name(participant, rater_id)
    return path.with_suffix(journal.SUFFIX)


def rater_id_of_journal(path: Path) -> str:
    """Return the rater id with which a journal's name ends."""
    return path.stem.rpartition("_")[2]


def response_file_bytes(rows: pd.DataFrame) -> bytes:
    """Return the content of a response file that has these rows, with their header."""
    return csv_file_bytes([list(rows.columns), *rows.to_numpy().tolist()])


def csv_file_bytes(lines: Iterable[Iterable[object]]) -> bytes:
    """Return lines of cells as a CSV file in UTF-8, with the byte order mark that Excel needs."""
    return (_BYTE_ORDER_MARK + "".join(map(csv_line, lines))).encode()


def read_response_table(path: Path) -> Table | None:
    """Read a response file without any torn last line. Return None if that leaves no trial."""
    content = retry_while_locked(path.read_bytes)
    options = ReadOptions(is_written_by_optseg=True)
    # A file in UTF-16 was saved by another program, so optseg cannot have torn it.
    if not content.startswith((b"\xff\xfe", b"\xfe\xff")):
        content = content.rstrip(b"\0")
        if not content.endswith((b"\n", b"\r")):
            with suppress(OptsegError):
                table = parse_table(path.name, path.name, content, options)
                last_fingerprint = table.text(table.require_column("design")).iloc[-1]
                # The fingerprint ends each row, so if it is whole only the line end is missing.
                if re.fullmatch(r"d[0-9a-f]{12}", last_fingerprint):
                    return table
            content = content[: content.rfind(b"\n") + 1]
    if len(content.strip().splitlines()) < 2:
        return None
    return parse_table(path.name, path.name, content, options)


def read_rows(path: Path) -> pd.DataFrame | None:
    """Return a response file's cells as text, or None if it has no trial.

    Times and rates are as optseg wrote them, even if a spreadsheet has saved them with decimal
    commas since.
    """
    table = read_response_table(path)
    if table is None:
        return None
    cells = table.texts().to_numpy(copy=True)
    for column, texts in zip(table.columns, cells.T, strict=True):
        if column in _DECIMALS:
            original_texts = {text: _with_decimals(text, _DECIMALS[column]) for text in set(texts)}
            texts[:] = [original_texts[text] for text in texts]
    return pd.DataFrame(cells, columns=table.cells.columns, dtype=object)


def _with_decimals(text: str, decimals: int) -> str:
    """Return a number such as "0,5" with a point and that many decimals. Other text stays."""
    number = numbers.parse_number(text.replace(",", "."), ".")
    if number is None or math.isnan(number):
        return text
    return f"{number:.{decimals}f}"


def column_cells(rows: pd.DataFrame, columns: Iterable[str]) -> list[list[str] | None]:
    """Return a list of cells for each of the columns, or None for a column that is absent.

    For many small tables, this is quicker than selecting columns with pandas.
    """
    cells = rows.to_numpy()
    positions = {name: position for position, name in enumerate(rows.columns.tolist())}
    return [cells[:, positions[name]].tolist() if name in positions else None for name in columns]


def _rater_from_rows(path: Path, rows: pd.DataFrame) -> Rater:
    """Return the rater whose file has these rows. Refuse any but one person's trials from 1 on."""
    cells = {}
    for name, values in zip(_REQUIRED_COLUMNS, column_cells(rows, _REQUIRED_COLUMNS), strict=True):
        if not values or "" in values:
            raise OptsegError(f"{path} is not a whole response file.")
        cells[name] = values
    digits = "".join(cells["participant"] + cells["trial"] + cells["of_trials"] + cells["format"])
    rater_ids = cells["rater"]
    if not digits.isdecimal() or len(set(rater_ids)) > 1 or not re.fullmatch(r"\w+", rater_ids[0]):
        raise OptsegError(f"{path} has been edited or merged.")
    if int(cells["format"][0]) > FORMAT:
        raise OptsegError(f"{path} comes from a newer optseg. Upgrade optseg.")
    if list(map(int, cells["trial"])) != list(range(1, len(rows) + 1)):
        raise TrialsReordered(f"{path} {REORDERED}.")
    return Rater(path, rows)


def with_user_columns(rows: pd.DataFrame, file_rows: pd.DataFrame | None) -> pd.DataFrame:
    """Return `rows` with any columns that only `file_rows` has, matched by the trial's number."""
    if file_rows is None or "trial" not in file_rows:
        return rows
    user_columns = [column for column in file_rows if column not in rows]
    if not user_columns:
        return rows
    user_cells = file_rows.drop_duplicates("trial").set_index("trial")[user_columns]
    return rows.join(user_cells, on="trial").fillna("")


def read_journal(path: Path) -> tuple[Rater | None, bool]:
    """Return a journal's rater, or None if it has no trial, and whether the journal is closed."""
    content = journal.read(path)
    if not content.rows:
        return None, content.is_closed
    return _rater_from_rows(path, pd.DataFrame(content.rows, dtype=object)), content.is_closed


def _read_csv_file(path: Path, mode: str | None) -> _Reading:
    """Return a response file's rater, or None if it has no trial, or the error that it gives.

    Rows of another mode than `mode`, such as "pilot", are an error. None allows any mode.
    """
    try:
        rows = read_rows(path)
        if rows is None:
            return None
        rater = _rater_from_rows(path, rows)
    except OptsegError as error:
        return error
    except OSError as error:
        return OptsegError(f"{path} cannot be opened ({error.strerror}).")
    if mode and (rater.rows["mode"] != mode).any():
        return OptsegError(f"{path} does not hold {mode} responses.")
    return rater


def _reconcile(journal_rows: pd.DataFrame, path: Path, csv_file: _Reading) -> Rater:
    """Return a person's trials from their journal and their CSV file, with the file's `fault`.

    Where the two differ, the journal counts. Later trials in the file count too, since only a
    machine without the journal can have added them. The user's own columns are kept.
    """
    if csv_file is None:
        return Rater(path, journal_rows, BEHIND if path.exists() else MISSING)
    if isinstance(csv_file, TrialsReordered):
        return Rater(path, journal_rows, REORDERED)
    if isinstance(csv_file, OptsegError):
        return Rater(path, journal_rows, UNREADABLE)
    file_rows = csv_file.rows
    has_same_columns = journal_rows.columns.tolist() == file_rows.columns.tolist()
    if has_same_columns and journal_rows.to_numpy().tolist() == file_rows.to_numpy().tolist():
        return csv_file

    n_shared = min(len(journal_rows), len(file_rows))
    scored_columns = filter(_SCORED_COLUMN.fullmatch, journal_rows)
    columns = [*scored_columns, *_answer_columns(journal_rows), "design"]
    file_cells = file_rows.reindex(columns=columns)[:n_shared].to_numpy().tolist()
    if file_cells != journal_rows[columns][:n_shared].to_numpy().tolist():
        fault = EDITED
    elif len(file_rows) < len(journal_rows):
        fault = BEHIND
    else:
        fault = ""
    later_rows = file_rows[n_shared:].reindex(columns=journal_rows.columns)
    rows = pd.concat([journal_rows, later_rows]).fillna("")
    return Rater(path, with_user_columns(rows, file_rows), fault)


class _FolderReader:
    """Sorts the CSV files and the journals of one folder of responses into `responses`."""

    def __init__(self, data_folder: Path) -> None:
        self.responses = Responses()
        self._data_folder = data_folder
        self._withdrawn_ids = markers.withdrawn_raters(data_folder.parent)
        # The copies of each rater's CSV file that have not been matched with a journal yet.
        self._csv_files: dict[str, dict[Path, _Reading]] = defaultdict(dict)

    def read_csv_file(self, path: Path, mode: str | None) -> None:
        """Read a CSV file and hold it under its rater's id. Pass over a table of the user's."""
        reading = _read_csv_file(path, mode)
        if isinstance(reading, Rater):
            owner = reading.id
        elif name_match := FILE_NAME_PATTERN.match(path.name):
            owner = name_match[2]
        elif path.name.startswith("participant"):
            owner = str(path)
        else:
            return
        if owner in self._withdrawn_ids:
            self.responses.withdrawn[path] = owner
        else:
            self._csv_files[owner][path] = reading

    def add_journal(self, path: Path) -> None:
        """Add the rater of a journal, reconciled with the best copy of their CSV file.

        The CSV files must have been read. A closed journal without one counts as `removed`.
        """
        name_match = FILE_NAME_PATTERN.match(path.name)
        if name_match and name_match[2] in self._withdrawn_ids:
            self.responses.withdrawn[path] = name_match[2]
            return
        try:
            rater, is_closed = read_journal(path)
        except (OptsegError, OSError) as error:
            # If they have a CSV file, that stands for itself.
            if not self._csv_files.get(rater_id_of_journal(path)):
                self.responses.damaged[path] = str(error)
            return
        if rater is None:
            return
        if rater.id in self._withdrawn_ids:
            self.responses.withdrawn[path] = rater.id
            return
        csv_files = self._csv_files.pop(rater.id, {})
        if not csv_files:
            if is_closed:
                self.responses.removed.append(path)
                return
            csv_files = {self._data_folder / file_name(rater.participant, rater.id): None}
        versions = [_reconcile(rater.rows, *csv_file) for csv_file in csv_files.items()]
        best = max(versions, key=lambda version: (len(version.rows), not version.fault))
        self.responses.raters.append(replace(best, has_open_journal=not is_closed))

    def add_files_without_journal(self) -> None:
        """Add the longest copy of each CSV file that no journal matched, and note damaged ones."""
        for csv_files in self._csv_files.values():
            copies = [reading for reading in csv_files.values() if isinstance(reading, Rater)]
            if copies:
                self.responses.raters.append(max(copies, key=lambda copy: len(copy.rows)))
            for path, reading in csv_files.items():
                if isinstance(reading, OptsegError):
                    self.responses.damaged[path] = str(reading)


def read_responses(
    data_folder: Path, mode: str | None = "real", participant: int | None = None
) -> Responses:
    """Read a folder such as a study's data/, with each rater once, in their longest copy.

    A file that cannot be used is listed as damaged, and spoils no other. That includes a CSV file
    of another `mode` (real, pilot or simulated; None allows any). With `participant`, only the
    files of that number are read. The raters are sorted by number, and then by time.
    """
    reader = _FolderReader(data_folder)
    pattern = "*" if participant is None else f"participant-{participant:03}_*"
    # Among copies that are equally long, the one with the shortest name counts.
    for path in sorted(paths_in(data_folder, f"{pattern}.csv"), key=lambda path: len(path.name)):
        reader.read_csv_file(path, mode)
    for path in paths_in(journal.folder_for(data_folder), pattern + journal.SUFFIX):
        reader.add_journal(path)
    reader.add_files_without_journal()
    reader.responses.raters.sort(key=lambda rater: (rater.participant, rater.last_value("time")))
    return reader.responses


def read_raters(data_folder: Path, mode: str = "real") -> list[Rater]:
    """Return the raters who count in a folder of responses, and nothing about unusable files."""
    return read_responses(data_folder, mode).raters
