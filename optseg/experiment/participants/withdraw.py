"""`optseg study withdraw`: delete one person's answers, and keep them from coming back."""

import time
from dataclasses import replace
from pathlib import Path

from optseg.core.confirmation import confirm
from optseg.core.errors import OptsegError, counted, listing
from optseg.core.option_names import command, option
from optseg.experiment.participants import (
    barred,
    nearby_folders,
    payment_list,
    roster,
    upkeep,
    visits,
)
from optseg.experiment.participants.roster import RosterEntry
from optseg.experiment.participants.spec import WithdrawSpec
from optseg.experiment.participants.traces import (
    delete_traces,
    find_traces,
    user_files_with_ids,
    user_tables_without_rater_ids,
)
from optseg.experiment.participants.withdrawal import Withdrawal, describe_outcome, describe_plan
from optseg.experiment.settings import Online
from optseg.experiment.storage import locks, markers
from optseg.experiment.storage.locks import ONLINE
from optseg.experiment.storage.responses import (
    FILE_NAME_PATTERN,
    RATER_ID_PATTERN,
    Rater,
    Responses,
    read_responses,
)
from optseg.files.settings import toml_path


def withdraw_participant(spec: WithdrawSpec) -> str:
    """Delete one person's answers, and return a text on what was deleted and what is left to do.

    It shows the plan and asks first, unless `spec.yes` is set.
    """
    withdrawal = plan_withdrawal(spec)
    if not spec.yes:
        confirm(describe_plan(withdrawal), "Delete these answers for good?")
    return carry_out_withdrawal(withdrawal)


def plan_withdrawal(spec: WithdrawSpec, project: Path | None = None) -> Withdrawal:
    """Find the person who withdraws and all that holds their answers, without deleting those yet.

    This needs no design, so it works in a changed study. The app gives its `project`, and no
    results are looked for outside that.
    """
    fields = ["participant", "rater", "platform_id"]
    if sum(getattr(spec, field) is not None for field in fields) != 1:
        raise OptsegError(
            f"Say who withdraws with one of {listing(map(option, fields), conjunction='or')}."
        )
    folder = toml_path(spec.folder, "study.toml").parent
    with locks.study_lock(folder):
        responses = upkeep.tidy_study(folder)
        raters = {rater.id: rater for rater in responses.raters}
        entries = _entries_including_damaged(folder, responses)
        all_visits = visits.read_visits(folder / "data") if upkeep.can_read_ids(folder) else []
        if spec.participant is not None:
            chosen = [_entry_with_number(folder, spec.participant, entries, raters)]
        elif spec.rater is not None:
            chosen = [_entry_with_rater_id(folder, spec.rater.strip().lower(), entries)]
        else:
            linked = _raters_with_platform_id(folder, str(spec.platform_id).strip(), all_visits)
            chosen = [entries[rater_id] for rater_id in linked]
            chosen += roster.other_entries_of_same_people(entries, linked)
        _refuse_open_windows(folder, chosen)
    rater_ids = [entry.rater for entry in chosen]
    platform_id = next((visit.id for visit in all_visits if visit.rater in rater_ids), "")
    staying_entries = roster.other_entries_of_same_people(entries, rater_ids)
    if staying_entries:
        platform_id = ""  # It passes to the file that stays.
    copies = nearby_folders.copies_with_response_files(folder, rater_ids, project)
    copies += nearby_folders.copies_with_platform_id(folder, platform_id, project)
    doubtful_files = user_files_with_ids(folder, [platform_id])
    doubtful_files += user_tables_without_rater_ids(folder)
    return Withdrawal(
        folder=folder,
        entries=chosen,
        platform_id=platform_id,
        traces=find_traces(folder, rater_ids),
        affected_results=nearby_folders.results_made_with(folder, rater_ids, project),
        copies=sorted(set(copies)),
        doubtful_files=doubtful_files,
        progress=listing(_describe_progress(entry, raters.get(entry.rater)) for entry in chosen),
        project=project,
        is_by_id=spec.platform_id is not None,
        staying_entries=staying_entries,
    )


def carry_out_withdrawal(withdrawal: Withdrawal) -> str:
    """Mark a plan's raters as withdrawn and delete their answers. Return a text on the outcome.

    It is those very raters who are withdrawn, whoever holds their numbers by now.
    """
    folder = withdrawal.folder
    with locks.study_lock(folder):
        _refuse_open_windows(folder, withdrawal.entries)
        are_earlier_ones_finished = not markers.has_unfinished_withdrawal(folder)
        # The marker comes first. A server that is saving their answer sees it, and saves no more.
        for entry in withdrawal.entries:
            markers.mark_withdrawn(folder, entry.rater, entry.participant, withdrawal.is_by_id)
        traces = find_traces(folder, withdrawal.rater_ids)
        failed = delete_traces(traces, withdrawal.rater_ids)
        if are_earlier_ones_finished and not failed:
            markers.mark_withdrawals_finished(folder)
        try:
            upkeep.update_records(folder)
        except payment_list.PaymentListLocked:
            failed.append(folder / ONLINE / payment_list.FILE_NAME)
        with_same_number = []
        for entry in withdrawal.entries:
            with_same_number += read_responses(folder / "data", "real", entry.participant).raters
    if failed:
        raise OptsegError(
            f"The answers of {withdrawal.names} no longer count, but {listing(failed)} could not "
            "be changed. Close the program that has it open, and run: "
            + command("withdraw_participant", folder, rater=withdrawal.rater_ids[0])
        )
    complete_numbers = {rater.participant for rater in with_same_number if rater.is_complete}
    return describe_outcome(replace(withdrawal, traces=traces), complete_numbers)


def _entries_including_damaged(folder: Path, responses: Responses) -> dict[str, RosterEntry]:
    """Return the roster, with entries for any damaged or removed files that are not on it."""
    entries = roster.read_roster(folder)
    for path in [*responses.damaged, *responses.removed]:
        if name_match := FILE_NAME_PATTERN.match(path.name):
            number, rater_id = name_match.groups()
            entries.setdefault(rater_id, RosterEntry(rater_id, int(number), "", "", "answering"))
    return entries


def _entry_with_number(
    folder: Path, number: int, entries: dict[str, RosterEntry], raters: dict[str, Rater]
) -> RosterEntry:
    """Return the entry of the one person with this participant number. Refuse none or several."""
    holders = [entry for entry in entries.values() if entry.participant == number]
    # Someone who left before their first answer has given the number back.
    active_since = time.time() - 60 * Online().away_minutes
    present_holders = [
        entry
        for entry in holders
        if entry.stage != "joined" or roster.parse_timestamp(entry.joined) > active_since
    ]
    holders = present_holders or holders
    if not holders:
        raise OptsegError(
            f"Nobody has the number {number} in {folder}. If they took part on another machine, "
            "collect its copy first."
        )
    if len(holders) > 1:
        people = [
            f"{entry.rater} ({_describe_progress(entry, raters.get(entry.rater))})"
            for entry in holders
        ]
        raise OptsegError(
            f"{len(holders)} people have the number {number}: {listing(people)}. Nothing was "
            f"deleted. Say which you mean, with {option('rater')} or {option('platform_id')}."
        )
    return holders[0]


def _describe_progress(entry: RosterEntry, rater: Rater | None) -> str:
    """Return how many trials a person did, where and until when. `rater` is None without a file."""
    if rater is None:
        return "no answers yet" if entry.stage == "joined" else "no file that counts"
    trials = counted(len(rater.rows), "trial")
    return f"{trials}, {rater.last_value('machine')}, until {rater.last_answer_time()}"


def _entry_with_rater_id(
    folder: Path, rater_id: str, entries: dict[str, RosterEntry]
) -> RosterEntry:
    """Return a rater's entry. Refuse an id of which the study has no trace.

    A pilot is not on the roster, and nor is someone whose withdrawal is being repeated. They get an
    entry with the number 0.
    """
    if rater_id in entries:
        return entries[rater_id]
    if RATER_ID_PATTERN.fullmatch(rater_id):
        traces = find_traces(folder, [rater_id])
        if traces.files or traces.rows or markers.has_withdrawn(folder, rater_id):
            return RosterEntry(rater_id, 0, "", "", "answering")
    raise OptsegError(
        f'{folder} has no rater "{rater_id}". A rater looks like r1a2b3c4d, and is in the name of '
        "their response file. If they took part on another machine, collect its copy first."
    )


def _raters_with_platform_id(
    folder: Path, platform_id: str, all_visits: list[visits.Visit]
) -> list[str]:
    """Return the rater ids of the visits with this platform id. If there are none, say why not."""
    rater_ids = [
        visit.rater for visit in all_visits if visit.id.casefold() == platform_id.casefold()
    ]
    if platform_id and rater_ids:
        return rater_ids
    other_ways = f"Use {option('participant')} or {option('rater')}, if you know either."
    if markers.is_closed(folder):
        raise OptsegError(
            f"{folder} is closed, so no id leads to a person's answers any more. {other_ways}"
        )
    if (folder / ONLINE).exists() and not upkeep.can_read_ids(folder):
        raise OptsegError(f"Only the account that served {folder} can read its ids. {other_ways}")
    if barred.read_barred(folder).reason_for(platform_id):
        raise OptsegError(
            f'The id "{platform_id}" has no answers here. That person has withdrawn already, or '
            "was not eligible."
        )
    raise OptsegError(
        f'Nobody took part in {folder} with the id "{platform_id}". Ids stay in the folder that '
        "was served. If that is a copy, withdraw the person there, and then collect it."
    )


def _refuse_open_windows(folder: Path, entries: list[RosterEntry]) -> None:
    """Refuse to withdraw an unfinished person whose number is being run in a lab window."""
    in_windows = locks.numbers_in_windows(folder)
    for entry in entries:
        if entry.is_in_lab and entry.stage != "complete" and entry.participant in in_windows:
            raise locks.AlreadyRunning(
                f"Participant {entry.participant} is running in a window. Stop that with Escape "
                "first. Nothing was deleted."
            )
