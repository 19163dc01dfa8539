"""The link between the ids that people came with and their response files.

online/visits.jsonl is the one place that has it, and only its owner can read it. It has a line with
the format, and then a line for each person. Only the holder of the study's lock writes it.
"""

import json
from codecs import BOM_UTF8
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from pydantic import TypeAdapter
from pydantic_core import from_json

from optseg.core.errors import OptsegError
from optseg.experiment.participants.roster import JATOS, RosterEntry
from optseg.experiment.storage.locks import ONLINE
from optseg.files.disk import append_durably, retry_while_locked, write_durably

FORMAT = 1


@dataclass(frozen=True)
class Visit:
    """One person's joining of an online study. Its fields are a line of visits.jsonl."""

    rater: str
    participant: int
    design: str
    started: str
    id: str = ""  # from their link. A pilot's is not stored, and closing the study deletes it.
    token: str = ""  # its SHA-256, so that a copy of the folder lets nobody in

    @property
    def roster_entry(self) -> RosterEntry:
        """Return the roster's row for this person, as it is before their first answer."""
        machine = ONLINE if self.token else JATOS
        return RosterEntry(self.rater, self.participant, self.design, machine, joined=self.started)


_VISIT = TypeAdapter(Visit)


def private_file(folder: Path, name: str) -> Path:
    """Return the path of a file in the study's folder `online`, which is made if needed."""
    (folder / ONLINE).mkdir(mode=0o700, exist_ok=True)
    return folder / ONLINE / name


def make_private(folder: Path) -> None:
    """Hide a study's folder `online` from other accounts.

    optseg 0.3.0 did not hide it, and a copy of a study may have lost its permissions.
    """
    with suppress(OSError):  # some drives have no permissions
        (folder / ONLINE).chmod(0o700)
        for path in (folder / ONLINE).iterdir():
            if path.is_file():
                path.chmod(0o600)


def visits_path(data: Path) -> Path:
    """Return the file of visits for the responses in `data`, which may be a pilot's."""
    return data.parent / ONLINE / ("visits.jsonl" if data.name == "data" else "pilot.jsonl")


def read_visits(data: Path) -> list[Visit]:
    """Return the visits that belong to the folder of responses `data`, or none if it has no file.

    The file may have been saved by an editor. A torn last line is left out.
    """
    path = visits_path(data)
    if not path.exists():
        return []
    lines = retry_while_locked(path.read_bytes).removeprefix(BOM_UTF8).split(b"\n")
    visits = []
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            entry = from_json(line)
            if "format" not in entry:
                visits.append(_VISIT.validate_python(entry))
                continue
            is_newer = entry["format"] != FORMAT
        except (ValueError, TypeError) as error:
            if number == len(lines):  # it has no end, so it was never acknowledged
                break
            raise OptsegError(
                f"{path} is damaged at line {number}. Restore it from a backup."
            ) from error
        if is_newer:
            raise OptsegError(f"{path} comes from a newer optseg. Upgrade optseg.")
    return visits


def _json_line(entry: Mapping[str, object]) -> bytes:
    """Return a mapping as one line of JSON, with its line end."""
    return json.dumps(entry).encode() + b"\n"


def write_visits(data: Path, visits: Iterable[Visit]) -> None:
    """Replace the private file of visits that belongs to the folder of responses `data`."""
    lines = map(_json_line, [{"format": FORMAT}, *map(asdict, visits)])
    path = private_file(data.parent, visits_path(data).name)
    write_durably(path, b"".join(lines), private=True)


def add_visit(data: Path, visit: Visit) -> None:
    """Append a visit to the file of visits. A file that is missing or torn is written anew."""
    path = visits_path(data)
    if path.exists() and retry_while_locked(path.read_bytes).endswith(b"\n"):
        append_durably(path, _json_line(asdict(visit)))
    else:
        write_visits(data, [*read_visits(data), visit])
