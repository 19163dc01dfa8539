"""online/ids.csv: who is to be paid. Nothing in it, not even its order, leads to a response file.

It is written from the visits and the roster. Once a study is closed and the visits have lost their
ids, it is the only record of them. Only the holder of the study's lock writes it.
"""

from collections.abc import Iterable, Mapping
from pathlib import Path

from optseg.core.errors import OptsegError
from optseg.experiment.participants import barred, visits
from optseg.experiment.participants.roster import RosterEntry
from optseg.experiment.storage import markers
from optseg.experiment.storage.locks import ONLINE
from optseg.experiment.storage.responses import csv_file_bytes
from optseg.files.disk import write_durably
from optseg.files.tables import ReadOptions, read_table
from optseg.files.tables.parsing.assemble import EmptyTableError

FILE_NAME = "ids.csv"
IdAndCompletion = tuple[str, bool]  # an id, and whether its person answered every trial


class PaymentListLocked(OptsegError):
    """ids.csv cannot be written, most likely because it is open in Excel."""


def _read_rows(path: Path) -> list[IdAndCompletion]:
    """Return each id in ids.csv, with whether its person answered every trial."""
    try:
        table = read_table(path, ReadOptions(is_written_by_optseg=True))
    except EmptyTableError:
        return []
    platform_ids = table.text(table.require_column("id"))
    is_complete = table.text(table.require_column("complete")) == "1"
    return list(zip(platform_ids, is_complete, strict=True))


def listed_ids(folder: Path) -> list[str]:
    """Return the ids in a study's ids.csv, or none if it has no such file."""
    path = folder / ONLINE / FILE_NAME
    if not path.exists():
        return []
    return [platform_id for platform_id, _ in _read_rows(path)]


def _one_row_for_each_id(rows: Iterable[IdAndCompletion]) -> list[IdAndCompletion]:
    """Join the rows whose ids differ only in capitals, and return them sorted by id.

    An id keeps its first spelling, and is complete if any of its rows is.
    """
    joined: dict[str, IdAndCompletion] = {}
    for platform_id, is_complete in rows:
        spelling, was_complete = joined.get(platform_id.casefold(), (platform_id, False))
        joined[platform_id.casefold()] = spelling, was_complete or is_complete
    return [joined[key] for key in sorted(joined)]


def update_payment_list(
    folder: Path, entries: Mapping[str, RosterEntry], unlinked_ids: Iterable[IdAndCompletion] = ()
) -> None:
    """Bring a study's ids.csv up to date with its visits and with the roster's `entries`.

    `unlinked_ids` are the rows for ids that the visits do not have.
    """
    path = folder / ONLINE / FILE_NAME
    data = folder / "data"
    rows = []
    if path.exists() and (markers.is_closed(folder) or not visits.visits_path(data).exists()):
        # A backup that was copied over the study may list someone who has withdrawn since.
        barred_people = barred.read_barred(folder)
        for platform_id, is_complete in _read_rows(path):
            if barred_people.reason_for(platform_id) != "withdrawn":
                rows.append((platform_id, is_complete))
    for visit in visits.read_visits(data):
        if visit.id and visit.rater in entries:
            rows.append((visit.id, entries[visit.rater].stage == "complete"))
    rows = _one_row_for_each_id([*rows, *unlinked_ids])
    if not (rows or path.exists()):
        return
    lines = [[platform_id, int(is_complete)] for platform_id, is_complete in rows]
    content = csv_file_bytes([["id", "complete"], *lines])
    try:
        if not path.exists() or path.read_bytes() != content:
            write_durably(visits.private_file(folder, FILE_NAME), content, wait=False, private=True)
    except OSError as error:
        raise PaymentListLocked(
            f"{path} is out of date, because it cannot be written ({error.strerror}). If it is "
            "open in another program, close it."
        ) from error
