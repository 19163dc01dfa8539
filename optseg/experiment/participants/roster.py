"""The one list of who holds which participant number.

roster.json has an entry for each person who was given a number in this folder, or was collected.
It knows two things that the response files cannot: who has a number but no answers yet, and whose
files were here and have been deleted. It holds no answers, and no id from a link.
"""

import math
import warnings
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError
from pydantic_core import from_json

from optseg.core.errors import OptsegError
from optseg.experiment.storage import locks, markers
from optseg.experiment.storage.locks import ONLINE
from optseg.experiment.storage.responses import FILE_NAME_PATTERN, Rater, Responses
from optseg.files.disk import delete_durably, retry_while_locked, write_durably

ROSTER_FILE = "roster.json"
FORMAT = 1
JATOS = "jatos"  # the machine of those who take part on a JATOS server
Stage = Literal["joined", "answering", "complete"]
_STAGES_IN_ORDER: list[Stage] = ["joined", "answering", "complete"]


@dataclass(frozen=True)
class RosterEntry:
    """One person's number, and the furthest that they have come. roster.json has these fields."""

    rater: str
    participant: int
    design: str  # the study's fingerprint
    machine: str
    stage: Stage = "joined"
    joined: str = ""  # the time, which is kept only until their first answer
    same_person_as: str = ""  # another rater, who came with the same id to another copy

    @property
    def is_in_lab(self) -> bool:
        """Return whether the person took part in a window, and not in a browser."""
        return self.machine not in (ONLINE, JATOS)


@dataclass(frozen=True)
class Claim:
    """Someone who holds a participant number now, or did."""

    participant: int
    is_complete: bool
    last_active: float  # the time stamp of their last answer; infinity while their window is open
    rater: str = ""
    machine: str = ""
    trials: int = 0  # how many they have answered

    def is_at_work(self, active_since: float) -> bool:
        """Return whether the person is unfinished and still taking part.

        They are if their window is open, or if they were active online after that time stamp.
        """
        has_open_window = self.last_active == math.inf
        is_active_online = self.machine == ONLINE and self.last_active > active_since
        return (has_open_window or is_active_online) and not self.is_complete


class _RosterFile(BaseModel):
    """The content of roster.json."""

    format: int
    places: list[RosterEntry]


def iso_time_now() -> str:
    """Return the local time to the second, with its zone, as in 2025-03-01T14:05:09+01:00."""
    return datetime.now().astimezone().isoformat(timespec="seconds")


def parse_timestamp(iso_time: str) -> float:
    """Return an ISO time as a time stamp, or 0 if a spreadsheet has made it something else."""
    try:
        return datetime.fromisoformat(iso_time).timestamp()
    except ValueError:
        return 0


def stage_of(n_answered: int, is_complete: bool) -> Stage:
    """Return "complete", or else "answering" once a trial is answered, or else "joined"."""
    if is_complete:
        return "complete"
    return "answering" if n_answered else "joined"


def entry_of(rater: Rater) -> RosterEntry:
    """Return the roster's entry for a person, from their responses."""
    stage = stage_of(len(rater.rows), rater.is_complete)
    return RosterEntry(
        rater.id, rater.participant, rater.design, rater.last_value("machine"), stage
    )


def claim_of(rater: Rater) -> Claim:
    """Return a person's claim on their participant number, from their responses."""
    last_answer = parse_timestamp(rater.last_value("time"))
    machine = rater.last_value("machine")
    n_trials = len(rater.rows)
    return Claim(rater.participant, rater.is_complete, last_answer, rater.id, machine, n_trials)


def read_roster(folder: Path) -> dict[str, RosterEntry]:
    """Return the entries of a study's roster by rater id.

    A missing roster is empty, and so is a damaged one, with a warning. A newer format is refused.
    """
    path = folder / ROSTER_FILE
    if not path.exists():
        return {}
    try:
        content = from_json(retry_while_locked(path.read_bytes))
        is_newer = content["format"] > FORMAT
        entries = [] if is_newer else _RosterFile.model_validate(content).places
    except (ValidationError, ValueError, KeyError, TypeError):
        warnings.warn(f"{path} is damaged, so it is made again from the responses.", stacklevel=2)
        return {}
    if is_newer:
        raise OptsegError(f"{path} comes from a newer optseg. Upgrade optseg.")
    return {entry.rater: entry for entry in entries}


def update_roster(folder: Path, updates: Iterable[RosterEntry] = ()) -> dict[str, RosterEntry]:
    """Add these entries to roster.json or advance their stage, and return all entries by rater id.

    People who withdrew lose their entry. So does anyone whose window closed before an answer. The
    caller has the study's lock.
    """
    stored_entries = read_roster(folder)
    entries = dict(stored_entries)
    for update in updates:
        entry = entries.get(update.rater, update)
        if _STAGES_IN_ORDER.index(update.stage) > _STAGES_IN_ORDER.index(entry.stage):
            entry = replace(entry, stage=update.stage, joined="")
        if update.same_person_as:
            entry = replace(entry, same_person_as=update.same_person_as)
        entries[update.rater] = entry
    withdrawn = markers.withdrawn_raters(folder)
    in_windows = locks.numbers_in_windows(folder)
    for entry in list(entries.values()):
        is_unanswered_in_lab = entry.is_in_lab and entry.stage == "joined"
        has_left = is_unanswered_in_lab and entry.participant not in in_windows
        if has_left or entry.rater in withdrawn:
            del entries[entry.rater]
    try:
        if not entries and (folder / ROSTER_FILE).exists():
            delete_durably(folder / ROSTER_FILE)
        elif entries != stored_entries:
            content = _RosterFile.model_construct(format=FORMAT, places=list(entries.values()))
            write_durably(folder / ROSTER_FILE, content.model_dump_json(indent=1).encode() + b"\n")
    except OSError as error:
        raise locks.unwritable_error(folder, error) from error
    return entries


def other_entries_of_same_people(
    entries: dict[str, RosterEntry], rater_ids: Collection[str]
) -> list[RosterEntry]:
    """Return the entries that the people with these rater ids have under other rater ids."""

    def first_rater_id(rater_id: str) -> str:
        """Return the id under which a rater's person first began, which is mostly their own."""
        if rater_id in entries and entries[rater_id].same_person_as:
            return entries[rater_id].same_person_as
        return rater_id

    first_ids = set(map(first_rater_id, rater_ids))
    return [
        entry
        for entry in entries.values()
        if entry.rater not in rater_ids
        and (entry.rater in first_ids or entry.same_person_as in first_ids)
    ]


def entries_awaiting_answers(folder: Path) -> list[RosterEntry]:
    """Return the entries of people who have no answers here yet, and may still give some."""
    in_windows = locks.numbers_in_windows(folder)
    return [
        entry
        for entry in read_roster(folder).values()
        if entry.stage == "joined"
        and (entry.machine == ONLINE or entry.participant in in_windows)
        and not markers.has_withdrawn(folder, entry.rater)
    ]


def raters_with_deleted_files(folder: Path, responses: Responses) -> set[str]:
    """Return the ids of raters who had answers here, have no file left, and were not withdrawn."""
    with_file = {rater.id for rater in responses.raters}
    for path in [*responses.removed, *responses.damaged]:
        if name_match := FILE_NAME_PATTERN.match(path.name):
            with_file.add(name_match[2])
    answered = {entry.rater for entry in read_roster(folder).values() if entry.stage != "joined"}
    return answered - with_file - markers.withdrawn_raters(folder)


def all_claims(folder: Path, fingerprint: str, claims_from_answers: Iterable[Claim]) -> list[Claim]:
    """Return a claim for everyone who holds a participant number, and has not withdrawn.

    To the claims of people whose answers the caller has read, it adds those who have joined this
    design online without an answer yet, and one for each open window.
    """
    withdrawn = markers.withdrawn_raters(folder)
    by_rater = {claim.rater: claim for claim in claims_from_answers if claim.rater not in withdrawn}
    for entry in entries_awaiting_answers(folder):
        if entry.machine == ONLINE and entry.design == fingerprint:
            claim = Claim(
                entry.participant, False, parse_timestamp(entry.joined), entry.rater, ONLINE
            )
            by_rater.setdefault(entry.rater, claim)
    in_windows = sorted(locks.numbers_in_windows(folder))
    return [*by_rater.values(), *(Claim(number, False, math.inf) for number in in_windows)]
