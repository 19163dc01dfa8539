"""The one list of who holds which participant number.

roster.json has a place for each person who was given a number in this folder, or was collected.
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
from optseg.experiment import locks
from optseg.experiment.locks import ONLINE
from optseg.experiment.participants import markers
from optseg.experiment.responses import FILE_NAME, Rater, Responses
from optseg.files.disk import delete_durably, patiently, write_durably

NAME, FORMAT = "roster.json", 1
JATOS = "jatos"  # the machine of those who take part on a JATOS server
Stage = Literal["joined", "answering", "complete"]
_STAGES: list[Stage] = ["joined", "answering", "complete"]


@dataclass(frozen=True)
class Place:
    """One person's number, and the furthest that they have come."""

    rater: str
    participant: int
    design: str
    machine: str
    stage: Stage = "joined"
    joined: str = ""  # the time, which is kept only until their first answer
    same_person_as: str = ""  # another rater, who came with the same id to another copy


@dataclass(frozen=True)
class Claim:
    """Someone who holds a number now, or did."""

    participant: int
    is_complete: bool
    heard: float  # the time of their last answer, or infinity while their window is open
    rater: str = ""
    machine: str = ""
    trials: int = 0

    def is_at_work(self, since: float) -> bool:
        """Whether they have a window open, or were heard in a browser after that time."""
        is_present = self.heard == math.inf or (self.machine == ONLINE and self.heard > since)
        return is_present and not self.is_complete


class _Stored(BaseModel):
    format: int
    places: list[Place]


def now() -> str:
    return datetime.now().astimezone().isoformat(timespec="seconds")


def seconds_of(time: str) -> float:
    """Return an ISO time as a time stamp, or 0 if a spreadsheet has made it something else."""
    try:
        return datetime.fromisoformat(time).timestamp()
    except ValueError:
        return 0


def stage_of(trials: int, is_complete: bool) -> Stage:
    if is_complete:
        return "complete"
    return "answering" if trials else "joined"


def place_of(rater: Rater) -> Place:
    stage = stage_of(len(rater.rows), rater.is_complete)
    return Place(rater.id, rater.participant, rater.design, rater.last("machine"), stage)


def claim_of(rater: Rater) -> Claim:
    heard, machine = seconds_of(rater.last("time")), rater.last("machine")
    return Claim(rater.participant, rater.is_complete, heard, rater.id, machine, len(rater.rows))


def read_roster(folder: Path) -> dict[str, Place]:
    """Return each place by its rater."""
    path = folder / NAME
    if not path.exists():
        return {}
    try:
        content = from_json(patiently(path.read_bytes))
        is_newer = content["format"] > FORMAT
        places = [] if is_newer else _Stored.model_validate(content).places
    except (ValidationError, ValueError, KeyError, TypeError):
        warnings.warn(f"{path} is damaged, so it is made again from the responses.", stacklevel=2)
        return {}
    if is_newer:
        raise OptsegError(f"{path} comes from a newer optseg. Upgrade optseg.")
    return {place.rater: place for place in places}


def update_roster(folder: Path, news: Iterable[Place] = ()) -> dict[str, Place]:
    """Add or advance those places, and return all. The caller has the study's lock.

    People who withdrew lose their place. So does anyone whose window closed before an answer.
    """
    before = read_roster(folder)
    places = dict(before)
    for place in news:
        known = places.setdefault(place.rater, place)
        if _STAGES.index(place.stage) > _STAGES.index(known.stage):
            places[place.rater] = replace(known, stage=place.stage, joined="")
        if place.same_person_as:
            places[place.rater] = replace(places[place.rater], same_person_as=place.same_person_as)
    withdrawn = markers.withdrawn_raters(folder)
    windows = locks.numbers_in_windows(locks.running(folder))

    def is_kept(place: Place) -> bool:
        is_in_lab = place.machine not in (ONLINE, JATOS)
        has_left = is_in_lab and place.stage == "joined" and place.participant not in windows
        return not has_left and place.rater not in withdrawn

    places = {rater: place for rater, place in places.items() if is_kept(place)}
    try:
        if not places and (folder / NAME).exists():
            delete_durably(folder / NAME)
        elif places != before:
            stored = _Stored.model_construct(format=FORMAT, places=list(places.values()))
            write_durably(folder / NAME, stored.model_dump_json(indent=1).encode() + b"\n")
    except OSError as error:
        raise locks.unwritable(folder, error) from error
    return places


def other_places(places: dict[str, Place], raters: Collection[str]) -> list[Place]:
    """Return the places that the same people as those raters have under other raters."""

    def first_rater(rater: str) -> str:
        if rater in places and places[rater].same_person_as:
            return places[rater].same_person_as
        return rater

    firsts = set(map(first_rater, raters))
    return [
        place
        for place in places.values()
        if place.rater not in raters and not firsts.isdisjoint([place.rater, place.same_person_as])
    ]


def waiting_for_answers(folder: Path) -> list[Place]:
    """Return the places of people who have no answers here yet, and may still give some."""
    windows = locks.numbers_in_windows(locks.running(folder))
    return [
        place
        for place in read_roster(folder).values()
        if place.stage == "joined"
        and (place.machine == ONLINE or place.participant in windows)
        and not markers.has_withdrawn(folder, place.rater)
    ]


def deleted_people(folder: Path, found: Responses) -> set[str]:
    """Return the raters who had answers here, have no file left, and were not withdrawn."""
    names = (FILE_NAME.match(path.name) for path in [*found.removed, *found.damaged])
    present = {rater.id for rater in found.raters} | {name[2] for name in names if name}
    answered = {place.rater for place in read_roster(folder).values() if place.stage != "joined"}
    return answered - present - markers.withdrawn_raters(folder)


def claims(folder: Path, design: str, known: Iterable[Claim]) -> list[Claim]:
    """Return everyone who holds a number. `known` are those whose answers the caller has read."""
    withdrawn = markers.withdrawn_raters(folder)
    found = {claim.rater: claim for claim in known if claim.rater not in withdrawn}
    for place in waiting_for_answers(folder):
        if place.machine == ONLINE and place.design == design:
            claim = Claim(place.participant, False, seconds_of(place.joined), place.rater, ONLINE)
            found.setdefault(place.rater, claim)
    windows = locks.numbers_in_windows(locks.running(folder))
    return [*found.values(), *(Claim(number, False, math.inf) for number in sorted(windows))]
