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
from optseg.files.disk import append_durably, patiently, write_durably

FORMAT, ENDING = 1, ".jsonl"
Row = dict[str, str]


@dataclass(frozen=True)
class Journal:
    path: Path
    rows: list[Row]
    is_closed: bool
    practice_rounds: int


def folder_for(data: Path) -> Path:
    """Beside the CSV files' folder, so that it stays if that is moved."""
    return data.with_name(f"{data.name}-journal")


def read(path: Path) -> Journal:
    """Only the last line may be torn: its trial was never acknowledged."""
    lines = patiently(path.read_bytes).removeprefix(BOM_UTF8).splitlines()
    entries = []
    for number, line in enumerate(lines, 1):
        try:
            entries.append(dict(from_json(line)))
        except (ValueError, TypeError) as error:
            if number < len(lines):
                raise OptsegError(f"{path} is damaged at line {number}.") from error
    if entries and entries[0].get("format", FORMAT) != FORMAT:
        raise OptsegError(f"{path} comes from a newer optseg. Upgrade optseg.")
    rows = [entry["trial"] for entry in entries if "trial" in entry]
    rounds = max((entry.get("practice_rounds", 0) for entry in entries), default=0)
    return Journal(path, rows, bool(entries) and "closed" in entries[-1], rounds)


def _line(**entry: object) -> bytes:
    return json.dumps(entry, ensure_ascii=False).encode() + b"\n"


def write(path: Path, rows: list[Row], practice_rounds: int = 0) -> None:
    lines = [_line(format=FORMAT), *(_line(trial=row) for row in rows)]
    if practice_rounds:
        lines.append(_line(practice_rounds=practice_rounds))
    path.parent.mkdir(exist_ok=True)
    write_durably(path, b"".join(lines))


def add(path: Path, row: Row) -> None:
    append_durably(path, _line(trial=row))


def close(path: Path) -> None:
    append_durably(path, _line(closed=True))
