"""online/ids.csv: who is to be paid. Nothing in it, not even its order, leads to a response file.

It is written from the visits and the roster. Once a study is closed and the visits have lost their
ids, it is the only record of them. Only the holder of the study's lock writes it.
"""

from collections.abc import Iterable, Mapping
from pathlib import Path

from optseg.core.errors import OptsegError
from optseg.experiment.locks import ONLINE
from optseg.experiment.online import barred, visits
from optseg.experiment.participants import markers
from optseg.experiment.participants.roster import Place
from optseg.experiment.responses import lines_bytes
from optseg.files.disk import write_durably
from optseg.files.tables import Hints, read_table
from optseg.files.tables.parse import NoRows

NAME = "ids.csv"
Outcome = tuple[str, bool]  # an id, and whether its person answered every trial


class IdsLocked(OptsegError):
    """ids.csv cannot be written, most likely because it is open in Excel."""


def _read_rows(path: Path) -> list[Outcome]:
    """Return each id in ids.csv, with whether its person answered every trial."""
    try:
        table = read_table(path, Hints(is_ours=True))
    except NoRows:
        return []
    platform_ids = table.text(table.column("id"))
    is_complete = table.text(table.column("complete")) == "1"
    return list(zip(platform_ids, is_complete, strict=True))


def listed_ids(folder: Path) -> list[str]:
    """Return the ids in a study's ids.csv, or none if it has no such file."""
    path = folder / ONLINE / NAME
    if not path.exists():
        return []
    return [platform_id for platform_id, _ in _read_rows(path)]


def _one_row_for_each_id(rows: Iterable[Outcome]) -> list[Outcome]:
    """Join the rows whose ids differ only in capitals, and return them sorted by id.

    An id keeps its first spelling, and is complete if any of its rows is.
    """
    joined: dict[str, Outcome] = {}
    for platform_id, is_complete in rows:
        spelling, was_complete = joined.get(platform_id.casefold(), (platform_id, False))
        joined[platform_id.casefold()] = spelling, was_complete or is_complete
    return [joined[key] for key in sorted(joined)]


def update_ids(
    folder: Path, places: Mapping[str, Place], unlinked_ids: Iterable[Outcome] = ()
) -> None:
    """Bring a study's ids.csv up to date with its visits and with the roster's `places`.

    `unlinked_ids` are the rows for ids that the visits do not have.
    """
    path = folder / ONLINE / NAME
    data = folder / "data"
    rows = []
    if path.exists() and (markers.is_closed(folder) or not visits.visits_path(data).exists()):
        # A backup that was copied over the study may list someone who has withdrawn since.
        barred_people = barred.read_barred(folder)
        for platform_id, is_complete in _read_rows(path):
            if barred_people.reason_for(platform_id) != "withdrawn":
                rows.append((platform_id, is_complete))
    for visit in visits.read_visits(data):
        if visit.id and visit.rater in places:
            rows.append((visit.id, places[visit.rater].stage == "complete"))
    rows = _one_row_for_each_id([*rows, *unlinked_ids])
    if not (rows or path.exists()):
        return
    lines = [[platform_id, int(is_complete)] for platform_id, is_complete in rows]
    content = lines_bytes([["id", "complete"], *lines])
    try:
        if not path.exists() or path.read_bytes() != content:
            write_durably(visits.private_file(folder, NAME), content, wait=False, private=True)
    except OSError as error:
        raise IdsLocked(
            f"{path} is out of date, because it cannot be written ({error.strerror}). If it is "
            "open in another program, close it."
        ) from error
