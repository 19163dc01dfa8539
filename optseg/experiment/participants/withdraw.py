"""`optseg study withdraw`: delete one person's answers, and keep them from coming back."""

import os
import time
from dataclasses import dataclass, replace
from pathlib import Path

from optseg.core.asking import confirm
from optseg.core.errors import OptsegError, counted, listing
from optseg.core.spelling import command, option
from optseg.experiment import locks, responses
from optseg.experiment.locks import ONLINE
from optseg.experiment.online import barred, ids, visits
from optseg.experiment.participants import markers, results, roster, upkeep
from optseg.experiment.participants.roster import JATOS, Place
from optseg.experiment.participants.traces import (
    Traces,
    delete_traces,
    files_with_ids,
    find_traces,
    tables_by_number,
)
from optseg.experiment.settings import Online
from optseg.experiment.spec import WithdrawSpec
from optseg.files.settings import toml_path


@dataclass(frozen=True)
class Withdrawal:
    """What a withdrawal deletes, and what it leaves for the researcher to do."""

    folder: Path
    places: list[Place]  # an id has several if its person began more than once
    id: str
    traces: Traces
    results: list[Path]
    copies: list[Path]
    doubtful_files: list[Path]  # the user's own, which may hold their id or their answers
    progress: str  # so that the researcher can see that this is the right person
    project: Path | None  # in the app
    is_by_id: bool
    staying: list[Place]  # the same person's other files

    @property
    def raters(self) -> list[str]:
        return [place.rater for place in self.places]

    @property
    def who(self) -> str:
        return listing(map(_name, self.places))


def withdraw(spec: WithdrawSpec) -> str:
    withdrawal = plan_withdrawal(spec)
    if not spec.yes:
        confirm(describe_plan(withdrawal), "Delete these answers for good?")
    return carry_out(withdrawal)


def plan_withdrawal(spec: WithdrawSpec, project: Path | None = None) -> Withdrawal:
    """Find the person and their answers. This needs no design, so it works in a changed study.

    The app gives its `project`, and no results are looked for outside that.
    """
    ways = ["participant", "rater", "platform_id"]
    if sum(getattr(spec, way) is not None for way in ways) != 1:
        raise OptsegError(f"Say who withdraws with one of {listing(map(option, ways), last='or')}.")
    folder = toml_path(spec.folder, "study.toml").parent
    with locks.study_lock(folder):
        found = upkeep.tidy(folder)
        places = _all_places(folder, found)
        known = visits.read_visits(folder / "data") if upkeep.can_read_ids(folder) else []
        if spec.participant is not None:
            chosen = [_by_number(folder, spec.participant, places, found)]
        elif spec.rater is not None:
            chosen = [_by_rater(folder, spec.rater.strip().lower(), places)]
        else:
            raters = _raters_with_id(folder, str(spec.platform_id).strip(), known)
            chosen = [places[rater] for rater in raters]
            chosen += roster.other_places(places, raters)
        _refuse_open_windows(folder, chosen)
    raters = [place.rater for place in chosen]
    id = next((visit.id for visit in known if visit.rater in raters), "")
    if staying := roster.other_places(places, raters):
        id = ""  # it passes to the file that stays
    made_with = results.results_made_with(folder, raters, project)
    answers = {rater.id: rater for rater in found.raters}
    progress = listing(_progress(place, answers.get(place.rater)) for place in chosen)
    copies = results.copies_with(folder, raters, project)
    copies += results.copies_with_id(folder, id, project)
    return Withdrawal(
        folder=folder,
        places=chosen,
        id=id,
        traces=find_traces(folder, raters),
        results=made_with,
        copies=sorted(set(copies)),
        doubtful_files=files_with_ids(folder, [id]) + tables_by_number(folder),
        progress=progress,
        project=project,
        is_by_id=spec.platform_id is not None,
        staying=staying,
    )


def carry_out(withdrawal: Withdrawal) -> str:
    """Withdraw the people who were shown, whoever holds their numbers by now."""
    folder = withdrawal.folder
    with locks.study_lock(folder):
        _refuse_open_windows(folder, withdrawal.places)
        # The marker comes first. A server that is saving their answer sees it, and saves no more.
        is_earlier_finished = not markers.has_unfinished_withdrawal(folder)
        for place in withdrawal.places:
            markers.mark_withdrawn(folder, place.rater, place.participant, withdrawal.is_by_id)
        traces = find_traces(folder, withdrawal.raters)
        failures = delete_traces(traces, withdrawal.raters)
        if is_earlier_finished and not failures:
            markers.finish_withdrawals(folder)
        try:
            upkeep.update_records(folder)
        except ids.IdsLocked:
            failures.append(folder / ONLINE / ids.NAME)
        same_numbers = [
            rater
            for place in withdrawal.places
            for rater in responses.read_responses(folder / "data", "real", place.participant).raters
        ]
    if failures:
        again = command("withdraw_participant", folder, rater=withdrawal.raters[0])
        raise OptsegError(
            f"The answers of {withdrawal.who} no longer count, but {listing(failures)} could not "
            f"be changed. Close the program that has it open, and run: {again}"
        )
    complete_numbers = {rater.participant for rater in same_numbers if rater.is_complete}
    return _describe_outcome(replace(withdrawal, traces=traces), complete_numbers)


def _all_places(folder: Path, found: responses.Responses) -> dict[str, Place]:
    """Return the roster, and places for any files that are too damaged to be on it."""
    places = roster.read_roster(folder)
    for path in [*found.damaged, *found.removed]:
        if name := responses.FILE_NAME.match(path.name):
            places.setdefault(name[2], Place(name[2], int(name[1]), "", "", "answering"))
    return places


def _by_number(
    folder: Path, number: int, places: dict[str, Place], found: responses.Responses
) -> Place:
    holders = [place for place in places.values() if place.participant == number]
    # Someone who left before their first answer has given the number back.
    since = time.time() - 60 * Online().away_minutes
    present = [p for p in holders if p.stage != "joined" or roster.seconds_of(p.joined) > since]
    holders = present or holders
    if not holders:
        raise OptsegError(
            f"Nobody has the number {number} in {folder}. If they took part on another machine, "
            "collect its copy first."
        )
    if len(holders) > 1:
        raters = {rater.id: rater for rater in found.raters}
        people = [
            f"{place.rater} ({_progress(place, raters.get(place.rater))})" for place in holders
        ]
        raise OptsegError(
            f"{len(holders)} people have the number {number}: {listing(people)}. Nothing was "
            f"deleted. Say which you mean, with {option('rater')} or {option('platform_id')}."
        )
    return holders[0]


def _progress(place: Place, rater: responses.Rater | None) -> str:
    if rater is None:
        return "no answers yet" if place.stage == "joined" else "no file that counts"
    when = rater.last("time")[:16].replace("T", " at ")
    return f"{counted(len(rater.rows), 'trial')}, {rater.last('machine')}, until {when}"


def _by_rater(folder: Path, rater: str, places: dict[str, Place]) -> Place:
    if rater in places:
        return places[rater]
    if responses.RATER_ID.fullmatch(rater):
        # A pilot has no place, and nor has someone whose withdrawal is being repeated.
        traces = find_traces(folder, [rater])
        if traces.files or traces.rows or markers.has_withdrawn(folder, rater):
            return Place(rater, 0, "", "", "answering")
    raise OptsegError(
        f'{folder} has no rater "{rater}". A rater looks like r1a2b3c4d, and is in the name of '
        "their response file. If they took part on another machine, collect its copy first."
    )


def _raters_with_id(folder: Path, id: str, known: list[visits.Visit]) -> list[str]:
    if raters := [visit.rater for visit in known if id and visit.id.casefold() == id.casefold()]:
        return raters
    other_ways = f"Use {option('participant')} or {option('rater')}, if you know either."
    if markers.is_closed(folder):
        raise OptsegError(
            f"{folder} is closed, so no id leads to a person's answers any more. {other_ways}"
        )
    if (folder / ONLINE).exists() and not upkeep.can_read_ids(folder):
        raise OptsegError(f"Only the account that served {folder} can read its ids. {other_ways}")
    if barred.read_barred(folder).reason_for(id):
        raise OptsegError(
            f'The id "{id}" has no answers here. That person has withdrawn already, or was not '
            "eligible."
        )
    raise OptsegError(
        f'Nobody took part in {folder} with the id "{id}". Ids stay in the folder that was '
        "served. If that is a copy, withdraw the person there, and then collect it."
    )


def _refuse_open_windows(folder: Path, places: list[Place]) -> None:
    windows = locks.numbers_in_windows(locks.running(folder))
    for place in places:
        is_in_lab = place.machine not in (ONLINE, JATOS)
        if is_in_lab and place.stage != "complete" and place.participant in windows:
            raise locks.Running(
                f"Participant {place.participant} is running in a window. Stop that with Escape "
                "first. Nothing was deleted."
            )


def _name(place: Place) -> str:
    if place.participant:
        return f"participant {place.participant} (rater {place.rater})"
    return f"rater {place.rater}"


def _shown(path: Path, withdrawal: Withdrawal) -> str:
    """Return a path from the project or the working folder, if it is near there."""
    start = withdrawal.project or Path.cwd()
    if path.resolve().is_relative_to(start.parent):
        return os.path.relpath(path.resolve(), start)
    return str(path)


def _indented(title: str, lines: list[str]) -> list[str]:
    if not lines:
        return []
    return [title, *(f"    {line}" for line in lines)]


def _deletions(withdrawal: Withdrawal) -> list[str]:
    traces = withdrawal.traces
    lines = [_shown(path, withdrawal) for path in traces.files]
    lines += [
        f"{counted(count, 'row')} of {_shown(path, withdrawal)}"
        for path, count in traces.rows.items()
    ]
    if withdrawal.id:
        is_complete = any(place.stage == "complete" for place in withdrawal.places)
        lines.append(upkeep.describe_id(withdrawal.id, is_complete))
    return lines


def _left_to_do(withdrawal: Withdrawal) -> list[str]:
    made_with = withdrawal.results
    lines = _indented(
        "The same person also has these files, which stay. If all their answers must go, "
        "withdraw these too:",
        list(map(_name, withdrawal.staying)),
    )
    lines += _indented(
        "These results were made with their answers, and may hold them. Make them again, or "
        "delete them:",
        [_shown(path, withdrawal) for path in made_with],
    )
    traces = withdrawal.traces
    named = set(traces.mentions) | (set(withdrawal.doubtful_files) - {*traces.files, *traces.rows})
    mentions = [path for path in sorted(named) if path.resolve().parent not in made_with]
    lines += _indented(
        "These files may hold their answers or id, and stay as they are. Check them yourself:",
        [_shown(path, withdrawal) for path in mentions],
    )
    lines += _indented(
        "These folders still have their answers. In a copy of the study, withdraw them too. "
        "Elsewhere, delete their files:",
        [_shown(path, withdrawal) for path in withdrawal.copies],
    )
    payments = withdrawal.folder / ONLINE / ids.NAME
    was_online = any(place.machine in (ONLINE, JATOS) for place in withdrawal.places)
    if was_online and markers.is_closed(withdrawal.folder) and os.access(payments, os.F_OK):
        lines.append(
            "The study is closed, so optseg cannot tell which id was theirs. It stays in "
            f"{_shown(payments, withdrawal)}. Delete that file once you have paid everyone."
        )
    if any(place.machine == JATOS for place in withdrawal.places):
        lines.append("Delete their results in JATOS too, and any file that you exported from it.")
    return lines


def describe_plan(withdrawal: Withdrawal) -> str:
    lines = [f"This withdraws {withdrawal.who}: {withdrawal.progress}."]
    numbers = {place.participant for place in withdrawal.places} - {0}
    for rater, number in markers.withdrawn_numbers(withdrawal.folder).items():
        if number in numbers and rater not in withdrawal.raters:
            lines.append(
                f"Warning: an earlier participant {number} ({rater}) has been withdrawn already. "
                "This is another person, who got that number afterwards."
            )
    lines += _indented("It deletes:", _deletions(withdrawal)) or ["They have no answers here."]
    return "\n".join(lines + _left_to_do(withdrawal))


def _describe_outcome(withdrawal: Withdrawal, complete_numbers: set[int]) -> str:
    lines = [f"Withdrew {withdrawal.who}.", *_indented("Deleted:", _deletions(withdrawal))]
    for number in sorted({place.participant for place in withdrawal.places} - {0}):
        if number in complete_numbers:
            lines.append(f"The number {number} stays with the other person who completed it.")
        elif not markers.is_closed(withdrawal.folder):
            lines.append(f"The number {number} is free again.")
    lines += _left_to_do(withdrawal)
    searched = "the project" if withdrawal.project else "the study's parent and the working folder"
    ways = option("rater", withdrawal.raters[0])
    if withdrawal.id:
        ways += f", or with {option('platform_id')} in a copy that was served"
    lines.append(
        f"optseg looked only in {searched}. Any other copy or backup of the study still has "
        "the answers, but collecting will not bring them back. Withdraw them there too, with "
        f"{ways}."
    )
    return "\n".join(lines)
