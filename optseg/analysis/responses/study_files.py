"""The response files that optseg wrote itself, checked against what their study has on record."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import pandas as pd

from optseg.core.errors import OptsegError, listing
from optseg.core.option_names import command, option
from optseg.experiment.design import mark_mismatches_as_damaged, read_or_make_design
from optseg.experiment.participants import roster
from optseg.experiment.storage import journal, markers, responses
from optseg.experiment.study import Study
from optseg.files.tables import Table


def read_checked_tables(path: Path, study: Study | None, notes: list[str]) -> dict[Path, Table]:
    """Return the tables of optseg's own response files in a folder, or of one such file, by path.

    Each is checked against its journal and the study's design. A file that was reordered or is
    damaged is refused. For any other fault its journal is read instead, with a note.
    """
    name_match = responses.FILE_NAME_PATTERN.match(path.name) if path.is_file() else None
    is_one_file = name_match is not None
    folder = path.parent if is_one_file else path
    participant_number = int(name_match[1]) if name_match else None
    stored = responses.read_responses(folder, None, participant_number)
    # A pilot has fewer trials. Whether the study is still the same is checked for all alike, later.
    if study and all(
        rater.design == study.fingerprint and rater.last_value("mode") != "pilot"
        for rater in stored.raters
    ):
        stored = mark_mismatches_as_damaged(read_or_make_design(study, stored.raters), stored)
    raters = [rater for rater in stored.raters if not is_one_file or rater.path == path]
    for rater in raters:
        if rater.fault == responses.REORDERED:
            raise OptsegError(
                f"{rater.path} {rater.fault}, so it is refused. "
                f"`{command('study_status')}` writes it again from its journal. To "
                f"leave trials out, use options such as {option('where')} or {option('leave_out')}."
            )
        if rater.fault:
            notes.append(f"{rater.path.name} {rater.fault}, so its journal was read instead.")
    for file, reason in stored.damaged.items():
        if responses.FILE_NAME_PATTERN.match(file.name) and (not is_one_file or file == path):
            raise OptsegError(f"{reason} Restore it, or move it out of its folder.")
    if stored.removed and not is_one_file:
        removed_names = [f"{file.stem}.csv" for file in stored.removed]
        notes.append(
            f"These files were taken away, and do not count: {listing(removed_names)}. Their "
            f"journals are still in {journal.folder_for(folder)}."
        )
    notes += _notes_on_shared_numbers(raters)
    notes += _notes_on_people_who_began_twice(raters, folder.parent)
    return {rater.path: rater.as_table() for rater in raters}


def _notes_on_shared_numbers(raters: list[responses.Rater]) -> list[str]:
    """Return a note that names each participant number that several people had, if there is any.

    Those people all got the same trials.
    """
    raters_by_number = defaultdict(list)
    for rater in raters:
        if rater.last_value("mode") == "real":  # Pilots share their numbers.
            name = rater.id if rater.is_complete else f"{rater.id}, unfinished"
            raters_by_number[rater.participant].append(name)
    shared = [
        f"{number} ({'; '.join(names)})"
        for number, names in raters_by_number.items()
        if len(names) > 1
    ]
    if not shared:
        return []
    return [
        f"Doubled participant numbers: {listing(shared, len(shared))}. People with the same "
        "number got the same trials, and count as different people. To leave one out, use "
        f"{option('leave_out')}."
    ]


def _notes_on_people_who_began_twice(
    raters: list[responses.Rater], study_folder: Path
) -> list[str]:
    """Return a note on the raters who came to two copies of the study with one id, if any."""
    places = roster.read_roster(study_folder)
    rater_ids = {rater.id for rater in raters}
    linked_ids = {place.rater for place in places.values() if place.same_person_as}
    pairs = {
        " and ".join(sorted([rater_id, other_place.rater]))
        for rater_id in rater_ids & linked_ids
        for other_place in roster.other_entries_of_same_people(places, [rater_id])
        if other_place.rater in rater_ids
    }
    if not pairs:
        return []
    return [
        f"These raters are one person, who began twice: {'; '.join(sorted(pairs))}. "
        f"Both count. Leave one out with {option('leave_out')}."
    ]


def without_withdrawn_raters(
    tables: list[Table], study_folder: Path, notes: list[str]
) -> list[Table]:
    """Return the tables without the rows of people who withdrew, and add a note if there were any.

    Their files may have come back with a backup. Refuse the tables if nothing else is left.
    """
    withdrawn_ids = markers.withdrawn_raters(study_folder)
    if not withdrawn_ids:
        return tables
    remaining_tables = []
    removed_ids = set()
    for table in tables:
        raters = table.text("rater") if "rater" in table.cells else pd.Series("", table.cells.index)
        is_withdrawn = raters.isin(withdrawn_ids)
        removed_ids |= set(raters[is_withdrawn])
        if not is_withdrawn.any():
            remaining_tables.append(table)
        elif not is_withdrawn.all():
            remaining_tables.append(
                replace(table, cells=table.cells[~is_withdrawn], original_bytes=None)
            )
    if removed_ids:
        message = f"The answers of {listing(sorted(removed_ids))} were withdrawn, and do not count."
        if not remaining_tables:
            raise OptsegError(message)
        withdraw_command = command("withdraw_participant", study_folder, rater=min(removed_ids))
        notes.append(f"{message} To delete them again: {withdraw_command}")
    return remaining_tables
