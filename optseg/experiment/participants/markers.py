"""The files that say who has withdrawn from a study, and whether it is closed.

A marker counts by being there. It holds no answers and no id from a link.
"""

import json
from datetime import date
from pathlib import Path

from optseg.files.disk import write_durably

FORMAT = 1
WITHDRAWN, CLOSED = "withdrawn", "closed.json"


def _write(path: Path) -> None:
    content = {"format": FORMAT, "date": date.today().isoformat()}
    write_durably(path, json.dumps(content).encode() + b"\n")


def withdrawn_raters(folder: Path) -> set[str]:
    return {path.stem for path in (folder / WITHDRAWN).glob("r????????.json")}


def has_withdrawn(folder: Path, rater: str) -> bool:
    return (folder / WITHDRAWN / f"{rater}.json").exists()


def mark_withdrawn(folder: Path, rater: str) -> None:
    if not has_withdrawn(folder, rater):
        (folder / WITHDRAWN).mkdir(exist_ok=True)
        _write(folder / WITHDRAWN / f"{rater}.json")


def is_closed(folder: Path) -> bool:
    return (folder / CLOSED).exists()


def mark_closed(folder: Path) -> None:
    if not is_closed(folder):
        _write(folder / CLOSED)
