"""A rater's journal: a second record of each answer, in a file that nobody opens in a spreadsheet.

Each line is JSON. The first has the format, and then each has a trial, or the count of practice
rounds so far. A last line of "closed" says that the CSV file held every trial when the run ended.
"""

import json
from codecs import BOM_UTF8
from dataclasses import dataclass
from pathlib import Path

from pydantic_core import from_json

from optseg.core.errors import OptsegError
from optseg.files.disk import append_durably, retry_while_locked, write_durably

FORMAT = 1
SUFFIX = ".jsonl"
Row = dict[str, str]  # one trial, with the columns of the response file


@dataclass(frozen=True)
class Journal:
    """What one journal file holds."""

    path: Path
    rows: list[Row]
    is_closed: bool
    practice_rounds: int  # how many the person has finished


def folder_for(data_folder: Path) -> Path:
    """Return the folder of the journals that go with a folder of responses, as data-journal does.

    It is beside the responses' folder, so that it stays if that is moved.
    """
    return data_folder.with_name(f"{data_folder.name}-journal")


def read(path: Path) -> Journal:
    """Read a journal. Refuse one that is damaged, or that a newer optseg wrote.

    A torn last line is left out, since its trial was never acknowledged.
    """
    lines = retry_while_locked(path.read_bytes).removeprefix(BOM_UTF8).splitlines()
    entries = []
    for number, line in enumerate(lines, 1):
        try:
            entries.append(dict(from_json(line)))
        except (ValueError, TypeError) as error:
            if number < len(lines):
                raise OptsegError(f"{path} is damaged at line {number}.") from error
    if entries and entries[0].get("format", FORMAT) != FORMAT:
        raise OptsegError(f"{path} comes from a newer optseg. Upgrade optseg.")
    return Journal(
        path,
        rows=[entry["trial"] for entry in entries if "trial" in entry],
        is_closed=bool(entries) and "closed" in entries[-1],
        practice_rounds=max((entry.get("practice_rounds", 0) for entry in entries), default=0),
    )


def _json_line(**entry: object) -> bytes:
    """Return the keywords as one JSON object in UTF-8, with a line end."""
    return json.dumps(entry, ensure_ascii=False).encode() + b"\n"


def write(path: Path, rows: list[Row], practice_rounds: int = 0) -> None:
    """Write a whole journal that is still open, in place of any earlier one."""
    lines = [_json_line(format=FORMAT), *(_json_line(trial=row) for row in rows)]
    if practice_rounds:
        lines.append(_json_line(practice_rounds=practice_rounds))
    path.parent.mkdir(exist_ok=True)
    write_durably(path, b"".join(lines))


def append_trial(path: Path, row: Row) -> None:
    """Add one trial to a journal, and return once it is on the drive itself."""
    append_durably(path, _json_line(trial=row))


def close(path: Path) -> None:
    """Add the line that says that the run has ended, and that the CSV file has every trial."""
    append_durably(path, _json_line(closed=True))
