"""The files that say who has withdrawn from a study, and whether it is closed.

A marker counts by being there. It holds no answers and no id from a link.
"""

import json
from contextlib import suppress
from datetime import date
from pathlib import Path

from optseg.files.disk import delete_durably, write_durably

FORMAT = 1
WITHDRAWN, CLOSED = "withdrawn", "closed.json"
_UNFINISHED = "unfinished.json"


def _write(path: Path, **more: object) -> None:
    content = {"format": FORMAT, "date": date.today().isoformat(), **more}
    write_durably(path, json.dumps(content).encode() + b"\n")


def withdrawn_raters(folder: Path) -> set[str]:
    return {path.stem for path in (folder / WITHDRAWN).glob("r????????.json")}


def has_withdrawn(folder: Path, rater: str) -> bool:
    return (folder / WITHDRAWN / f"{rater}.json").exists()


def withdrawn_numbers(folder: Path) -> dict[str, int]:
    """Return the number that each withdrawn rater had, or 0 if their marker does not say."""
    numbers = dict.fromkeys(withdrawn_raters(folder), 0)
    for rater in numbers:
        with suppress(OSError, ValueError, KeyError, TypeError):
            marker = json.loads((folder / WITHDRAWN / f"{rater}.json").read_bytes())
            numbers[rater] = int(marker["participant"])
    return numbers


def was_withdrawn_by_id(folder: Path, rater: str) -> bool:
    """Return whether the withdrawal was meant for the whole person, and not only for one file."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        return bool(json.loads((folder / WITHDRAWN / f"{rater}.json").read_bytes())["by_id"])
    return False


def mark_withdrawn(folder: Path, rater: str, participant: int = 0, by_id: bool = False) -> None:
    if not has_withdrawn(folder, rater):
        (folder / WITHDRAWN).mkdir(exist_ok=True)
        _write(folder / WITHDRAWN / _UNFINISHED)
        _write(folder / WITHDRAWN / f"{rater}.json", participant=participant, by_id=by_id)


def has_unfinished_withdrawal(folder: Path) -> bool:
    """Whether a program was stopped after it marked someone, and before all was deleted."""
    return (folder / WITHDRAWN / _UNFINISHED).exists()


def finish_withdrawals(folder: Path) -> None:
    delete_durably(folder / WITHDRAWN / _UNFINISHED)


def is_closed(folder: Path) -> bool:
    return (folder / CLOSED).exists()


def mark_closed(folder: Path) -> None:
    if not is_closed(folder):
        _write(folder / CLOSED)
