"""Bringing a study's records in line with its responses. The caller has the study's lock.

Everything here can be done twice. So it also finishes what a killed program began, and migrates a
folder from 0.3.0, which has no roster and whose ids.csv names response files.
"""

import os
import warnings
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from optseg.core.errors import listing
from optseg.core.option_names import command
from optseg.experiment.participants import (
    barred,
    nearby_folders,
    payment_list,
    roster,
    traces,
    visits,
)
from optseg.experiment.participants.roster import RosterEntry
from optseg.experiment.storage import locks, markers
from optseg.experiment.storage.responses import Responses, read_responses
from optseg.files.disk import remove_scratch_folders


def tidy_study(folder: Path) -> Responses:
    """Clear leftovers, finish withdrawals, update the roster and the ids. Return the responses.

    An ids.csv that cannot be written, as when it is open in Excel, is only a warning.
    """
    held_locks = locks.held_run_locks(folder)
    locks.remove_idle_locks(folder, held_locks)
    _remove_unused_scratch_folders(folder, held_locks)
    responses = read_responses(folder / "data")
    if responses.withdrawn or markers.has_unfinished_withdrawal(folder):
        erase_withdrawn(folder)
    try:
        update_records(folder, map(roster.entry_of, responses.raters))
    except payment_list.PaymentListLocked as error:
        warnings.warn(str(error), stacklevel=1)
    return responses


def _remove_unused_scratch_folders(folder: Path, held_locks: set[str]) -> None:
    """Delete the scratch folders that a killed program left in a study, as they may hold answers.

    Those where a running server or window may be writing are left alone.
    """
    subfolders = [
        "",
        locks.ONLINE,
        f"{locks.ONLINE}/{barred.FOLDER_NAME}",
        markers.WITHDRAWN_FOLDER,
    ]
    for data_name in ("data", "pilot"):
        if not any(lock.startswith(f"{data_name}-") for lock in held_locks):
            subfolders += [data_name, f"{data_name}-journal"]
    if not held_locks:
        subfolders.append("conflicts")
    for name in subfolders:
        remove_scratch_folders(folder / name)


def erase_withdrawn(folder: Path) -> None:
    """Delete any answers that withdrawn people still have in the study, and say so in a warning."""
    rater_ids = markers.withdrawn_raters(folder)
    if not rater_ids:
        markers.mark_withdrawals_finished(folder)
        return
    leftovers = traces.find_traces(folder, rater_ids)
    failed = traces.delete_traces(leftovers, rater_ids)
    sentences = []
    if deleted := [path for path in [*leftovers.files, *leftovers.rows] if path not in failed]:
        sentences.append(
            f"Answers that were withdrawn have been deleted here too: {listing(deleted)}."
        )
        if affected := nearby_folders.results_made_with(folder, rater_ids):
            sentences.append(f"Make these results again, since they had them: {listing(affected)}.")
    if failed:
        sentences.append(
            f"{listing(failed)} could not be changed, and still holds answers that were "
            "withdrawn. They do not count. Close the program that has it open, and run: "
            + command("study_status", folder)
        )
    else:
        markers.mark_withdrawals_finished(folder)
    sentences += _sentences_on_withdrawn_ids(folder, rater_ids)
    if sentences:
        warnings.warn(" ".join(sentences), stacklevel=2)


def _sentences_on_withdrawn_ids(folder: Path, rater_ids: set[str]) -> list[str]:
    """Return a sentence for each platform id that goes with these withdrawn raters."""
    entries = roster.read_roster(folder)
    if not can_read_ids(folder):
        return []
    sentences = []
    for visit in visits.read_visits(folder / "data"):
        if visit.id and visit.rater in rater_ids and not _visit_for_staying_file(folder, visit):
            stage = entries.get(visit.rater, visit.roster_entry).stage
            sentences.append(f"Deleted {describe_deleted_id(visit.id, stage == 'complete')}")
    return sentences


def describe_deleted_id(platform_id: str, is_complete: bool) -> str:
    """Return the words after "Deleted" that name a withdrawn person's id, and say if they finished.

    The id is named this last time, since the person may still have to be paid.
    """
    outcome = "finished" if is_complete else "did not finish"
    return (
        f"their id {platform_id}, also from ids.csv. They {outcome}: note that if you still owe "
        "them."
    )


def can_read_ids(folder: Path) -> bool:
    """Return whether the study has a folder `online` that this account may read and write.

    If another account owns it, that account updates it later.
    """
    return os.access(folder / locks.ONLINE, os.R_OK | os.W_OK | os.X_OK)


def update_records(
    folder: Path,
    updates: Iterable[RosterEntry] = (),
    unlinked_ids: Iterable[payment_list.IdAndCompletion] = (),
) -> None:
    """Put these entries on the roster, and bring the files in the folder `online` up to date.

    Withdrawn people are taken out of those, and a closed study loses its link between ids and
    answers. `unlinked_ids` have no visit, and go only on the list of those to pay.
    """
    if not can_read_ids(folder):
        roster.update_roster(folder, updates)
        return
    visits.make_private(folder)
    data_folder = folder / "data"
    pilot_folder = folder / "pilot"
    real_visits = _remove_withdrawn_visits(data_folder)
    pilot_visits = _remove_withdrawn_visits(pilot_folder)
    if any(visit.id for visit in pilot_visits):  # 0.3.0 stored pilots' ids too.
        _delete_ids_from_visits(pilot_folder)
    entries = roster.update_roster(
        folder, [*(visit.roster_entry for visit in real_visits), *updates]
    )
    payment_list.update_payment_list(folder, entries, unlinked_ids)
    if markers.is_closed(folder):
        barred.forget_ids(folder)
        if any(visit.id for visit in real_visits):
            _delete_ids_from_visits(data_folder)


def _remove_withdrawn_visits(data_folder: Path) -> list[visits.Visit]:
    """Delete the visits of people who withdrew, bar their ids and browsers, and return the rest.

    If the same person has another file that stays, their id passes to that file, and is not barred.
    """
    folder = data_folder.parent
    all_visits = visits.read_visits(data_folder)
    withdrawn_raters = markers.withdrawn_raters(folder)
    withdrawn = [visit for visit in all_visits if visit.rater in withdrawn_raters]
    if not withdrawn:
        return all_visits
    passed_on = list(filter(None, (_visit_for_staying_file(folder, visit) for visit in withdrawn)))
    staying_ids = {visit.id for visit in passed_on}
    leaving_ids = [visit.id for visit in withdrawn if visit.id not in staying_ids]
    barred.bar_ids(folder, leaving_ids, "withdrawn")
    barred.bar_browsers(folder, [visit.token for visit in withdrawn])
    remaining = [visit for visit in all_visits if visit.rater not in withdrawn_raters] + passed_on
    visits.write_visits(data_folder, remaining)
    return remaining


def _visit_for_staying_file(folder: Path, visit: visits.Visit) -> visits.Visit | None:
    """Return a withdrawn visit as one for the same person's other file, or None if none stays.

    That keeps their id, since they must still be paid. A complete file is preferred.
    """
    same_person = roster.other_entries_of_same_people(roster.read_roster(folder), [visit.rater])
    staying = [entry for entry in same_person if not markers.has_withdrawn(folder, entry.rater)]
    if not staying:
        return None
    best = max(staying, key=lambda entry: entry.stage == "complete")
    return replace(visit, rater=best.rater, participant=best.participant, token="")


def _delete_ids_from_visits(data_folder: Path) -> None:
    """Write the visits for these responses again, without the platform ids."""
    anonymous = [replace(visit, id="") for visit in visits.read_visits(data_folder)]
    visits.write_visits(data_folder, anonymous)
