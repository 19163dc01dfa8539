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


def _read(path: Path) -> list[Outcome]:
    try:
        table = read_table(path, Hints(is_ours=True))
    except NoRows:
        return []
    ids, complete = (table.text(table.column(name)) for name in ("id", "complete"))
    return list(zip(ids, complete == "1", strict=True))


def listed_ids(folder: Path) -> list[str]:
    path = folder / ONLINE / NAME
    return [id for id, _ in _read(path)] if path.exists() else []


def update_ids(folder: Path, places: Mapping[str, Place], more: Iterable[Outcome] = ()) -> None:
    """Bring ids.csv up to date. `more` are the outcomes of ids that the visits do not have."""
    path, data = folder / ONLINE / NAME, folder / "data"
    outcomes = []
    if path.exists() and (markers.is_closed(folder) or not visits.visits_path(data).exists()):
        # A backup that was copied over the study may list someone who has withdrawn since.
        known = barred.read_barred(folder)
        outcomes += [row for row in _read(path) if known.reason_for(row[0]) != "withdrawn"]
    for visit in visits.read_visits(data):
        if visit.id and visit.rater in places:
            outcomes.append((visit.id, places[visit.rater].stage == "complete"))
    rows: dict[str, Outcome] = {}
    for id, is_complete in [*outcomes, *more]:
        spelling, was_complete = rows.get(id.casefold(), (id, False))
        rows[id.casefold()] = spelling, was_complete or is_complete
    if not (rows or path.exists()):
        return
    lines = [[id, int(is_complete)] for _, (id, is_complete) in sorted(rows.items())]
    content = lines_bytes([["id", "complete"], *lines])
    try:
        if not path.exists() or path.read_bytes() != content:
            write_durably(visits.private_file(folder, NAME), content, wait=False, private=True)
    except OSError as error:
        raise IdsLocked(
            f"{path} is out of date, because it cannot be written ({error.strerror}). If it is "
            "open in another program, close it."
        ) from error
