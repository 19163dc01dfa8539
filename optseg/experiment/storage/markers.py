"""The files that say who has withdrawn from a study, and whether it is closed.

A marker counts by being there. It holds no answers and no id from a link. `folder` is always the
study's folder.
"""

import json
from contextlib import suppress
from datetime import date
from pathlib import Path

from optseg.files.disk import delete_durably, write_durably

FORMAT = 1
WITHDRAWN_FOLDER = "withdrawn"
CLOSED_FILE = "closed.json"
_UNFINISHED_FILE = "unfinished.json"


def _write_marker(path: Path, **fields: object) -> None:
    """Write a JSON file with the format, today's date and any further fields."""
    content = {"format": FORMAT, "date": date.today().isoformat(), **fields}
    write_durably(path, json.dumps(content).encode() + b"\n")


def _withdrawal_marker(folder: Path, rater_id: str) -> Path:
    """Return the path of the file that exists if this rater has withdrawn."""
    return folder / WITHDRAWN_FOLDER / f"{rater_id}.json"


def withdrawn_raters(folder: Path) -> set[str]:
    """Return the ids of the raters who have been withdrawn from the study."""
    return {path.stem for path in (folder / WITHDRAWN_FOLDER).glob("r????????.json")}


def has_withdrawn(folder: Path, rater_id: str) -> bool:
    """Return whether the study has a marker that says that this rater has withdrawn."""
    return _withdrawal_marker(folder, rater_id).exists()


def withdrawn_numbers(folder: Path) -> dict[str, int]:
    """Return the participant number of each withdrawn rater, or 0 if their marker does not say."""
    numbers = dict.fromkeys(withdrawn_raters(folder), 0)
    for rater_id in numbers:
        with suppress(OSError, ValueError, KeyError, TypeError):
            marker = json.loads(_withdrawal_marker(folder, rater_id).read_bytes())
            numbers[rater_id] = int(marker["participant"])
    return numbers


def was_withdrawn_by_id(folder: Path, rater_id: str) -> bool:
    """Return whether a rater was withdrawn by their platform id, such as their Prolific id.

    Such a withdrawal is meant for the whole person, and not only for one file.
    """
    with suppress(OSError, ValueError, KeyError, TypeError):
        return bool(json.loads(_withdrawal_marker(folder, rater_id).read_bytes())["by_id"])
    return False


def mark_withdrawn(folder: Path, rater_id: str, participant: int = 0, by_id: bool = False) -> None:
    """Write a rater's marker of withdrawal, unless there is one. This deletes no answers.

    The withdrawal counts as unfinished until `mark_withdrawals_finished`. `participant` is their
    number, or 0 if that is unknown. `by_id` says that the person was named by their platform id.
    """
    if not has_withdrawn(folder, rater_id):
        (folder / WITHDRAWN_FOLDER).mkdir(exist_ok=True)
        _write_marker(folder / WITHDRAWN_FOLDER / _UNFINISHED_FILE)
        _write_marker(_withdrawal_marker(folder, rater_id), participant=participant, by_id=by_id)


def has_unfinished_withdrawal(folder: Path) -> bool:
    """Return whether someone was marked as withdrawn, and may still have answers here.

    That happens if a program was stopped before it had deleted them, or could not change a file.
    """
    return (folder / WITHDRAWN_FOLDER / _UNFINISHED_FILE).exists()


def mark_withdrawals_finished(folder: Path) -> None:
    """Record that the answers of everyone who has withdrawn have been deleted."""
    delete_durably(folder / WITHDRAWN_FOLDER / _UNFINISHED_FILE)


def is_closed(folder: Path) -> bool:
    """Return whether the study has been closed, and so takes nobody new."""
    return (folder / CLOSED_FILE).exists()


def mark_closed(folder: Path) -> None:
    """Write the marker that closes the study, unless it is closed already."""
    if not is_closed(folder):
        _write_marker(folder / CLOSED_FILE)
