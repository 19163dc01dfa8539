"""Bring a study's records in line with its responses. The caller has the study's lock.

Everything here can be done twice. So it also finishes what a killed program began, and migrates a
folder from 0.3.0, which has no roster and whose ids.csv names response files.
"""

import os
import warnings
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from optseg.core.errors import listing
from optseg.core.spelling import command
from optseg.experiment import locks, responses
from optseg.experiment.online import barred, ids, visits
from optseg.experiment.participants import markers, results, roster, traces
from optseg.experiment.participants.roster import Place
from optseg.experiment.responses import Responses
from optseg.files.disk import remove_scratch_folders


def tidy(folder: Path) -> Responses:
    """Clear leftovers, finish withdrawals, update the roster and the ids. Return the responses."""
    runs = locks.running(folder)
    locks.remove_idle_locks(folder, runs)
    _clear_scratch_folders(folder, runs)
    found = responses.read_responses(folder / "data")
    if found.withdrawn or markers.has_unfinished_withdrawal(folder):
        erase_withdrawn(folder)
    update_records_or_warn(folder, map(roster.place_of, found.raters))
    return found


def _clear_scratch_folders(folder: Path, runs: set[str]) -> None:
    """A killed program's may hold answers. Those of a running one are in use."""
    names = ["", locks.ONLINE, f"{locks.ONLINE}/{barred.NAME}", markers.WITHDRAWN]
    for data in ("data", "pilot"):
        if not any(name.startswith(f"{data}-") for name in runs):
            names += [data, f"{data}-journal"]
    if not runs:
        names.append("conflicts")
    for name in names:
        remove_scratch_folders(folder / name)


def erase_withdrawn(folder: Path) -> None:
    """Delete the answers of people who were withdrawn earlier or elsewhere, and say so."""
    if not (raters := markers.withdrawn_raters(folder)):
        markers.finish_withdrawals(folder)
        return
    found = traces.find_traces(folder, raters)
    failed = traces.delete_traces(found, raters)
    sentences = []
    if deleted := [path for path in [*found.files, *found.rows] if path not in failed]:
        sentences.append(
            f"Answers that were withdrawn have been deleted here too: {listing(deleted)}."
        )
        if made_with := results.results_made_with(folder, raters):
            sentences.append(
                f"Make these results again, since they had them: {listing(made_with)}."
            )
    if not failed:
        markers.finish_withdrawals(folder)
    else:
        again = command("study_status", folder)
        sentences.append(
            f"{listing(failed)} could not be changed, and still holds answers that were "
            f"withdrawn. They do not count. Close the program that has it open, and run: {again}"
        )
    places = roster.read_roster(folder)
    for visit in visits.read_visits(folder / "data") if can_read_ids(folder) else []:
        if visit.id and visit.rater in raters and not _for_other_file(folder, visit):
            stage = places.get(visit.rater, visit.place).stage
            sentences.append(f"Deleted {describe_id(visit.id, stage == 'complete')}")
    if sentences:
        warnings.warn(" ".join(sentences), stacklevel=2)


def describe_id(id: str, is_complete: bool) -> str:
    """Name a withdrawn person's id for the last time, since they may still have to be paid."""
    outcome = "finished" if is_complete else "did not finish"
    return f"their id {id}, also from ids.csv. They {outcome}: note that if you still owe them."


def can_read_ids(folder: Path) -> bool:
    """Whether this account may open the folder `online`. If not, its owner updates it later."""
    return os.access(folder / locks.ONLINE, os.R_OK | os.W_OK | os.X_OK)


def update_records(
    folder: Path, news: Iterable[Place] = (), more_ids: Iterable[ids.Outcome] = ()
) -> None:
    """Put those places on the roster, and update all that is kept in the folder `online`."""
    if not can_read_ids(folder):
        roster.update_roster(folder, news)
        return
    visits.make_private(folder)
    data, pilot = folder / "data", folder / "pilot"
    known = _without_withdrawn(data)
    # 0.3.0 stored pilots' ids too.
    if any(visit.id for visit in _without_withdrawn(pilot)):
        _delete_ids(pilot)
    places = roster.update_roster(folder, [*(visit.place for visit in known), *news])
    ids.update_ids(folder, places, more_ids)
    if markers.is_closed(folder):
        barred.forget_ids(folder)
        if any(visit.id for visit in known):
            _delete_ids(data)


def update_records_or_warn(folder: Path, news: Iterable[Place] = ()) -> None:
    """Update the records. An ids.csv that is open in Excel is only a warning."""
    try:
        update_records(folder, news)
    except ids.IdsLocked as error:
        warnings.warn(str(error), stacklevel=2)


def _without_withdrawn(data: Path) -> list[visits.Visit]:
    """Return the visits, after deleting those of people who withdrew."""
    known, withdrawn = visits.read_visits(data), markers.withdrawn_raters(data.parent)
    gone = [visit for visit in known if visit.rater in withdrawn]
    if gone:
        passed_on = [new for visit in gone if (new := _for_other_file(data.parent, visit))]
        kept = {visit.id for visit in passed_on}
        barred.bar_ids(data.parent, [v.id for v in gone if v.id not in kept], "withdrawn")
        barred.bar_browsers(data.parent, [visit.token for visit in gone])
        known = [visit for visit in known if visit.rater not in withdrawn] + passed_on
        visits.write_visits(data, known)
    return known


def _for_other_file(folder: Path, visit: visits.Visit) -> visits.Visit | None:
    """Return the visit for a file of the same person that stays, since they must still be paid."""
    others = roster.other_places(roster.read_roster(folder), [visit.rater])
    if not (staying := [p for p in others if not markers.has_withdrawn(folder, p.rater)]):
        return None
    place = max(staying, key=lambda place: place.stage == "complete")
    return replace(visit, rater=place.rater, participant=place.participant, token="")


def _delete_ids(data: Path) -> None:
    visits.write_visits(data, [replace(visit, id="") for visit in visits.read_visits(data)])
