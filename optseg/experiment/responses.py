"""Read the responses in a folder: each rater's CSV file, checked against their journal."""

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
from optseg.experiment import journal
from optseg.experiment.locks import ONLINE
from optseg.experiment.participants import markers
from optseg.experiment.tasks import all_tasks
from optseg.files.disk import patiently
from optseg.files.listings import paths_in
from optseg.files.tables import Hints, Table
from optseg.files.tables.parse import parse_table
from optseg.files.tables.write import csv_line

FORMAT = 1
BOM = "\ufeff"  # for Excel
RATER_ID = re.compile(r"[rs][0-9a-f]{8}")
FILE_NAME = re.compile(rf"participant-(\d+)_({RATER_ID.pattern})")
_NEEDED = ["participant", "rater", "trial", "trial_type", "of_trials", "mode", "format"]
_NEEDED += ["design"]  # the last of optseg's columns, so a row that lacks it was cut off
_DECIMALS = {"rt": 4, "rt_first": 4, "frame_rate": 1, "seconds_away": 1}
# With the answers, what scores are made from. The rest, such as age, is the user's to change.
_TRIAL = re.compile(
    r"trial|trial_type|attribute|item|item_type|option\d|rt|passed|unknown|prime|expected"
)


def _answer_columns(rows: pd.DataFrame) -> list[str]:
    """Those of the task that the rows name, or of every task if that column was removed."""
    tasks, named = all_tasks(), rows["task"].iloc[0] if "task" in rows else ""
    own = [tasks[named]] if named in tasks else tasks.values()
    return [column for column in rows if any(column in task.answer_columns for task in own)]


@dataclass(frozen=True)
class Rater:
    """One person's trials."""

    path: Path
    rows: pd.DataFrame  # as text, with any columns that the user has added
    fault: str = ""  # how the CSV file differs from the journal, which the rows then come from
    is_unsettled: bool = False  # their run is going on, or it ended without closing the journal

    def _first(self, column: str) -> str:
        return self.rows.to_numpy()[0, self.rows.columns.get_loc(column)]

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

    @property
    def is_online(self) -> bool:
        return self.last("machine") == ONLINE

    def last(self, column: str) -> str:
        """Empty if the user has removed that column, as they may before sharing the data."""
        return self.rows[column].iloc[-1] if column in self.rows else ""

    def as_table(self) -> Table:
        cells = self.rows.set_axis(self.rows.index + 2)  # as a spreadsheet numbers them
        return Table(self.path.name, self.path.name, None, cells, ",", path=self.path.absolute())

    def continues(self, other: "Rater") -> bool:
        """Whether this is `other`, or `other` with more trials."""
        # Two runs of the same trials may give the same choices, but not in the same times.
        shared = [column for column in ["trial", "rt"] if column in other.rows]
        answers = [*self.rows.columns.intersection(shared), *_answer_columns(self.rows)]
        mine = self.rows[answers][: len(other.rows)].to_numpy().tolist()
        return mine == other.rows[answers].to_numpy().tolist()


@dataclass
class Responses:
    raters: list[Rater] = field(default_factory=list)
    damaged: dict[Path, str] = field(default_factory=dict)  # files that cannot count, and why
    removed: list[Path] = field(default_factory=list)  # journals whose CSV file was taken away
    withdrawn: dict[Path, str] = field(default_factory=dict)  # files that should be gone, and whose


class Reordered(OptsegError):
    """A file whose trials were sorted, or deleted from among the others."""


MISSING, BEHIND, EDITED = "is missing", "lacks its last trials", "has answers that were changed"
REORDERED, UNREADABLE = "has trials that were sorted or deleted", "cannot be read"


def new_rater_id() -> str:
    return "r" + secrets.token_hex(4)


def file_name(participant: int, rater: str) -> str:
    return f"participant-{participant:03}_{rater}.csv"


def journal_path(data: Path, participant: int, rater: str) -> Path:
    return (journal.folder_for(data) / file_name(participant, rater)).with_suffix(journal.ENDING)


def file_bytes(rows: pd.DataFrame) -> bytes:
    return lines_bytes([list(rows.columns), *rows.to_numpy().tolist()])


def lines_bytes(lines: Iterable[Iterable[object]]) -> bytes:
    return (BOM + "".join(map(csv_line, lines))).encode()


def response_table(path: Path) -> Table | None:
    """The file without a torn last line, or None if that leaves no trial."""
    raw = patiently(path.read_bytes)
    is_wide = raw.startswith((b"\xff\xfe", b"\xfe\xff"))  # UTF-16, so another program saved it
    raw = raw if is_wide else raw.rstrip(b"\0")
    if not is_wide and not raw.endswith((b"\n", b"\r")):
        with suppress(OptsegError):
            table = parse_table(path.name, path.name, raw, Hints(is_ours=True))
            if re.fullmatch(r"d[0-9a-f]{12}", table.text(table.column("design")).iloc[-1]):
                return table
        raw = raw[: raw.rfind(b"\n") + 1]
    if len(raw.strip().splitlines()) < 2:
        return None
    return parse_table(path.name, path.name, raw, Hints(is_ours=True))


def read_rows(path: Path) -> pd.DataFrame | None:
    """As optseg wrote them, even if a spreadsheet has saved them with decimal commas since."""
    if (table := response_table(path)) is None:
        return None
    cells = table.texts().to_numpy(copy=True)
    for column, texts in zip(table.columns, cells.T, strict=True):
        if column in _DECIMALS:
            written = {text: _with_decimals(text, _DECIMALS[column]) for text in set(texts)}
            texts[:] = [written[text] for text in texts]
    return pd.DataFrame(cells, columns=table.cells.columns, dtype=object)


def _with_decimals(text: str, decimals: int) -> str:
    number = numbers.parse(text.replace(",", "."), ".")
    return text if number is None or math.isnan(number) else f"{number:.{decimals}f}"


def cells_of(rows: pd.DataFrame, columns: Iterable[str]) -> list[list[str] | None]:
    """Each column's cells, or None if it is absent. Quicker than pandas, for many small tables."""
    cells, places = rows.to_numpy(), {name: at for at, name in enumerate(rows.columns.tolist())}
    return [cells[:, places[name]].tolist() if name in places else None for name in columns]


def checked(path: Path, rows: pd.DataFrame) -> Rater:
    own = {name: c or [""] for name, c in zip(_NEEDED, cells_of(rows, _NEEDED), strict=True)}
    if any("" in cells for cells in own.values()):
        raise OptsegError(f"{path} is not a whole response file.")
    whole = "".join(own["participant"] + own["trial"] + own["of_trials"] + own["format"])
    raters = own["rater"]
    if not whole.isdecimal() or len(set(raters)) > 1 or not re.fullmatch(r"\w+", raters[0]):
        raise OptsegError(f"{path} has been edited or merged.")
    if int(own["format"][0]) > FORMAT:
        raise OptsegError(f"{path} comes from a newer optseg. Upgrade optseg.")
    if list(map(int, own["trial"])) != list(range(1, len(rows) + 1)):
        raise Reordered(f"{path} {REORDERED}.")
    return Rater(path, rows)


def with_added_columns(rows: pd.DataFrame, saved: pd.DataFrame | None) -> pd.DataFrame:
    """`rows`, and any columns that the user gave their file, each value with its own trial."""
    if saved is None or "trial" not in saved or not (added := [c for c in saved if c not in rows]):
        return rows
    theirs = saved.drop_duplicates("trial").set_index("trial")[added]
    return rows.join(theirs, on="trial").fillna("")


def read_journal(path: Path) -> tuple[Rater | None, bool]:
    """Its rater, if they answered any trial; and whether it is closed."""
    kept = journal.read(path)
    rater = checked(path, pd.DataFrame(kept.rows, dtype=object)) if kept.rows else None
    return rater, kept.is_closed


def _read_file(path: Path, mode: str | None) -> Rater | OptsegError | None:
    try:
        rater = None if (rows := read_rows(path)) is None else checked(path, rows)
    except OptsegError as error:
        return error
    except OSError as error:
        return OptsegError(f"{path} cannot be opened ({error.strerror}).")
    if rater is not None and mode and (rater.rows["mode"] != mode).any():
        return OptsegError(f"{path} does not hold {mode} responses.")
    return rater


def _reconciled(kept: Rater, path: Path, file: Rater | OptsegError | None) -> Rater:
    """The journal decides. Only a machine without it can have added trials to the file."""
    if not isinstance(file, Rater):
        if file is None:
            return Rater(path, kept.rows, BEHIND if path.exists() else MISSING)
        return Rater(path, kept.rows, REORDERED if isinstance(file, Reordered) else UNREADABLE)
    if kept.rows.columns.tolist() == file.rows.columns.tolist() and (
        kept.rows.to_numpy().tolist() == file.rows.to_numpy().tolist()
    ):
        return file
    shared = min(len(kept.rows), len(file.rows))
    answers = [*filter(_TRIAL.fullmatch, kept.rows), *_answer_columns(kept.rows)]
    theirs = file.rows.reindex(columns=[*answers, "design"])[:shared].to_numpy().tolist()
    is_same = theirs == kept.rows[[*answers, "design"]][:shared].to_numpy().tolist()
    rows = pd.concat([kept.rows, file.rows[shared:].reindex(columns=kept.rows.columns)]).fillna("")
    fault = EDITED if not is_same else BEHIND if len(file.rows) < len(kept.rows) else ""
    return Rater(path, with_added_columns(rows, file.rows), fault)


def read_responses(
    folder: Path, mode: str | None = "real", participant: int | None = None
) -> Responses:
    """Each rater once, in their longest copy. A file that cannot be used spoils no other."""
    found, copies = Responses(), defaultdict(list)
    pattern = "*" if participant is None else f"participant-{participant:03}_*"
    withdrawn = markers.withdrawn_raters(folder.parent)
    for path in sorted(paths_in(folder, f"{pattern}.csv"), key=lambda path: len(path.name)):
        file, named = _read_file(path, mode), FILE_NAME.match(path.name)
        if not (isinstance(file, Rater) or path.name.startswith("participant")):
            continue  # some other table of the user's
        owner = file.id if isinstance(file, Rater) else named[2] if named else str(path)
        if owner in withdrawn:
            found.withdrawn[path] = owner
        else:
            copies[owner].append((path, file))
    for path in paths_in(journal.folder_for(folder), pattern + journal.ENDING):
        if (named := FILE_NAME.match(path.name)) and named[2] in withdrawn:
            found.withdrawn[path] = named[2]
            continue
        try:
            kept, is_closed = read_journal(path)
        except (OptsegError, OSError) as error:
            if not copies.get(path.stem.rpartition("_")[2]):  # or their CSV file stands for itself
                found.damaged[path] = str(error)
            continue
        if kept is None:
            continue
        if kept.id in withdrawn:
            found.withdrawn[path] = kept.id
            continue
        usual = folder / file_name(kept.participant, kept.id)
        if not (own := copies.pop(kept.id, [])) and is_closed:
            found.removed.append(path)
            continue
        readings = [_reconciled(kept, *copy) for copy in own or [(usual, None)]]
        best = max(readings, key=lambda rater: (len(rater.rows), not rater.fault))
        found.raters.append(replace(best, is_unsettled=not is_closed))
    for own in copies.values():
        if whole := [file for _, file in own if isinstance(file, Rater)]:
            found.raters.append(max(whole, key=lambda rater: len(rater.rows)))
        found.damaged |= {path: str(file) for path, file in own if isinstance(file, OptsegError)}
    found.raters.sort(key=lambda rater: (rater.participant, rater.last("time")))
    return found


def read_raters(folder: Path, mode: str = "real") -> list[Rater]:
    return read_responses(folder, mode).raters
