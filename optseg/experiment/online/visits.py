"""Who came, and under which number. Their ids are in the folder `online`, and nowhere else.

visits.jsonl is the record: a line with the format, and then a line for each person. ids.csv is
written from it, for the researcher to read.
"""

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

from optseg.core.errors import OptsegError
from optseg.experiment.responses import lines_bytes
from optseg.files.disk import append_durably, patiently, write_durably

FORMAT = 1


@dataclass(frozen=True)
class Visit:
    rater: str
    participant: int
    design: str
    started: str
    id: str = ""  # from their link
    token: str = ""  # its SHA-256, so that a copy of the folder lets nobody in


def visits_path(data: Path) -> Path:
    """For the responses in `data`, which may be a pilot's."""
    return data.parent / "online" / ("visits.jsonl" if data.name == "data" else "pilot.jsonl")


def read_visits(data: Path) -> list[Visit]:
    """A last line without its end was never acknowledged."""
    if not (path := visits_path(data)).exists():
        return []
    *lines, _ = patiently(path.read_bytes).split(b"\n")
    try:
        head, *entries = map(json.loads, lines or [b"{}"])
        if head.get("format", FORMAT) != FORMAT:
            raise OptsegError(f"{path} comes from a newer optseg. Upgrade optseg.")
        return [Visit(**entry) for entry in entries]
    except (json.JSONDecodeError, UnicodeError, TypeError, AttributeError) as error:
        raise OptsegError(f"{path} is damaged. Restore it from a backup.") from error


def _line(entry: Mapping[str, object]) -> bytes:
    return json.dumps(entry).encode() + b"\n"


def write_visits(data: Path, visits: Iterable[Visit]) -> None:
    lines = map(_line, [{"format": FORMAT}, *map(asdict, visits)])
    write_durably(visits_path(data), b"".join(lines))


def add_visit(data: Path, visit: Visit) -> None:
    append_durably(visits_path(data), _line(asdict(visit)))


def write_ids(
    data: Path, visits: Iterable[Visit], progress: Mapping[str, tuple[int, bool]]
) -> None:
    """`progress` has each rater's count of trials, and whether that is all of them."""
    rows: list[list[object]] = []
    for visit in (visit for visit in visits if visit.id):
        trials, is_complete = progress.get(visit.rater, (0, False))
        rows += [
            [visit.id, visit.participant, visit.rater, visit.started, trials, int(is_complete)]
        ]
    if rows and data.name == "data":
        header = ["id", "participant", "rater", "started", "trials", "complete"]
        write_durably(data.parent / "online" / "ids.csv", lines_bytes([header, *rows]), wait=False)
