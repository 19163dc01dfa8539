"""People who began in two copies of a study with the same platform id, and so are two raters.

`collect` uses this. The ids of a copy are only compared with those here, and none is stored.
"""

import warnings
from collections.abc import Collection, Iterable
from pathlib import Path

from optseg.core.errors import listing
from optseg.core.option_names import command, option
from optseg.experiment.participants import barred, roster, upkeep, visits
from optseg.experiment.participants.visits import Visit
from optseg.experiment.storage import markers


def _visits_with_ids(study_folders: Iterable[Path]) -> list[Visit]:
    """Return the visits that have a platform id, from those studies that this account may read."""
    return [
        visit
        for folder in filter(upkeep.can_read_ids, study_folders)
        for visit in visits.read_visits(folder / "data")
        if visit.id
    ]


def newcomers_with_withdrawn_id(
    folder: Path, copies: list[Path], jatos_visits: list[Visit]
) -> dict[str, int]:
    """Return the number of each rater who is new here, and whose platform id was withdrawn here."""
    if not upkeep.can_read_ids(folder):
        return {}
    local_raters = {*roster.read_roster(folder), *markers.withdrawn_raters(folder)}
    barred_here = barred.read_barred(folder)
    return {
        visit.rater: visit.participant
        for visit in [*_visits_with_ids(copies), *jatos_visits]
        if visit.id and visit.rater not in local_raters and barred_here.has(visit.id, "withdrawn")
    }


def other_raters_of_same_people(folder: Path, rater_ids: Collection[str]) -> dict[str, int]:
    """Return the number of each other rater here who is the same person as one of these."""
    entries = roster.other_entries_of_same_people(roster.read_roster(folder), rater_ids)
    return {entry.rater: entry.participant for entry in entries}


def warn_of_files_that_stay(folder: Path, withdrawing_raters: Collection[str]) -> None:
    """Warn if a person who is being withdrawn has another file here, under another rater id."""
    if staying := other_raters_of_same_people(folder, withdrawing_raters):
        _advise_withdrawal(folder, sorted(staying))


def find_repeated_people(
    folder: Path, copies: list[Path], rater_ids: Collection[str]
) -> dict[str, str]:
    """Map each rater from a copy to the earlier rater who came with the same platform id, if any.

    `rater_ids` are the raters who count here. If both of a pair count, there is a warning.
    """
    local_visits = _visits_with_ids([folder])
    first_rater_by_id = {visit.id.casefold(): visit.rater for visit in reversed(local_visits)}
    local_raters = {visit.rater for visit in local_visits}
    same_person_as = {}
    for visit in _visits_with_ids(copies):
        if visit.rater in rater_ids and visit.rater not in local_raters:
            first_rater = first_rater_by_id.setdefault(visit.id.casefold(), visit.rater)
            if first_rater != visit.rater:
                same_person_as[visit.rater] = first_rater
    pairs = [
        f"{first} and {later}" for later, first in same_person_as.items() if first in rater_ids
    ]
    if pairs:
        warnings.warn(
            f"These raters came with the same id, so one person began twice: {'; '.join(pairs)}. "
            f"Both files count, until you withdraw one with {option('rater')}.",
            stacklevel=5,
        )
    return same_person_as


def warn_of_ids_withdrawn_elsewhere(folder: Path, copies: list[Path]) -> None:
    """Warn of the raters here whose platform id was withdrawn in a copy, under another rater.

    They are not deleted, since the withdrawal may have been meant only for that other file.
    """
    barred_lists = [barred.read_barred(copy) for copy in filter(upkeep.can_read_ids, copies)]
    entries = roster.read_roster(folder)
    rater_ids = {
        visit.rater
        for visit in _visits_with_ids([folder, *copies])
        if visit.rater in entries
        and any(barred_list.has(visit.id, "withdrawn") for barred_list in barred_lists)
    }
    if rater_ids:
        _advise_withdrawal(folder, sorted(rater_ids))


def _advise_withdrawal(folder: Path, rater_ids: list[str]) -> None:
    """Warn that these raters are a person who withdrew in a copy, and say how to delete them."""
    withdraw_command = command("withdraw_participant", folder, rater=rater_ids[0])
    warnings.warn(
        f"Someone who was withdrawn in a copy has another file here: {listing(rater_ids)}. If they "
        f"asked for all their answers to be deleted, run: {withdraw_command}",
        stacklevel=6,
    )
