"""People who began in two copies of a study with the same id, and so are two raters.

The ids of a copy are only compared with those here. None is stored.
"""

import warnings
from collections.abc import Collection, Iterable
from pathlib import Path

from optseg.core.errors import listing
from optseg.core.spelling import command, option
from optseg.experiment.online import barred, visits
from optseg.experiment.online.visits import Visit
from optseg.experiment.participants import markers, roster, upkeep


def _visits_with_ids(folders: Iterable[Path]) -> list[Visit]:
    readable = filter(upkeep.can_read_ids, folders)
    return [v for folder in readable for v in visits.read_visits(folder / "data") if v.id]


def withdrawn_under_another_rater(
    folder: Path, copies: list[Path], from_jatos: list[Visit]
) -> dict[str, int]:
    """Return the number of each rater who is new here, and whose id was withdrawn here."""
    if not upkeep.can_read_ids(folder):
        return {}
    known = {*roster.read_roster(folder), *markers.withdrawn_raters(folder)}
    barred_here = barred.read_barred(folder)
    return {
        visit.rater: visit.participant
        for visit in [*_visits_with_ids(copies), *from_jatos]
        if visit.id and visit.rater not in known and barred_here.has(visit.id, "withdrawn")
    }


def other_files_to_withdraw(folder: Path, by_id: Collection[str]) -> dict[str, int]:
    """Return the number of each rater who is the same person as one who withdrew by their id."""
    others = roster.other_places(roster.read_roster(folder), by_id)
    return {place.rater: place.participant for place in others}


def warn_of_files_that_stay(folder: Path, withdrawing: Collection[str]) -> None:
    if others := roster.other_places(roster.read_roster(folder), withdrawing):
        _advise_withdrawal(folder, sorted(place.rater for place in others))


def repeated_people(folder: Path, copies: list[Path], raters: Collection[str]) -> dict[str, str]:
    """Return the first rater with the same id, for each of a copy's `raters` that has one."""
    here = _visits_with_ids([folder])
    first = {visit.id.casefold(): visit.rater for visit in reversed(here)}
    linked = {visit.rater for visit in here}
    repeated = {}
    for visit in _visits_with_ids(copies):
        if visit.rater in raters and visit.rater not in linked:
            earlier = first.setdefault(visit.id.casefold(), visit.rater)
            if earlier != visit.rater:
                repeated[visit.rater] = earlier
    if pairs := [f"{a} and {b}" for b, a in repeated.items() if a in raters]:
        warnings.warn(
            f"These raters came with the same id, so one person began twice: {'; '.join(pairs)}. "
            f"Both files count, until you withdraw one with {option('rater')}.",
            stacklevel=5,
        )
    return repeated


def warn_of_ids_withdrawn_elsewhere(folder: Path, copies: list[Path]) -> None:
    """Name the raters here whose id was withdrawn in a copy, under another rater.

    They are not deleted, since the withdrawal may have been meant only for that other file.
    """
    lists = [barred.read_barred(copy) for copy in filter(upkeep.can_read_ids, copies)]
    places = roster.read_roster(folder)
    here = [visit for visit in _visits_with_ids([folder, *copies]) if visit.rater in places]
    if raters := {v.rater for v in here if any(bars.has(v.id, "withdrawn") for bars in lists)}:
        _advise_withdrawal(folder, sorted(raters))


def _advise_withdrawal(folder: Path, raters: list[str]) -> None:
    again = command("withdraw_participant", folder, rater=raters[0])
    warnings.warn(
        f"Someone who was withdrawn in a copy has another file here: {listing(raters)}. If they "
        f"asked for all their answers to be deleted, run: {again}",
        stacklevel=6,
    )
