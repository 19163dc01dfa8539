"""The people who take part through the server: their screens, and storing their answers."""

import hashlib
import threading
import time
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from optseg.experiment import record, responses
from optseg.experiment.design import Design
from optseg.experiment.locks import ONLINE
from optseg.experiment.online import visits
from optseg.experiment.online.answers import Marker, Misfit, MissingTrials, Record
from optseg.experiment.online.pictures import write_pictures
from optseg.experiment.online.script import script
from optseg.experiment.online.visits import Visit
from optseg.experiment.participants import markers, roster
from optseg.experiment.participants.roster import Claim, Place
from optseg.experiment.responses import FILE_NAME, Responses
from optseg.experiment.session import Session


class Refused(Exception):
    """A visitor is turned away. The argument is the name of the text that says why."""


@dataclass
class Person:
    visit: Visit
    recorder: record.Recorder
    heard: float  # when they joined, or last answered
    done: int = 0  # trials that are on the drive
    is_complete: bool = False
    has_lost_file: bool = False  # it was deleted or is damaged, so nothing can be added
    began_earlier: bool = False  # than this run of the server
    marker: Marker | None = None
    lock: threading.Lock = field(default_factory=threading.Lock)

    @property
    def claim(self) -> Claim:
        visit = self.visit
        return Claim(
            visit.participant, self.is_complete, self.heard, visit.rater, ONLINE, self.done
        )

    @property
    def place(self) -> Place:
        if not self.done:
            return self.visit.place
        stage = roster.stage_of(self.done, self.is_complete)
        return replace(self.visit.place, stage=stage, joined="")


def token_hash(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


class Sessions:
    """Stores answers, from any thread. Only the holder of the ONLINE lock makes one."""

    def __init__(self, design: Design, data: Path, found: Responses, picture_folder: Path) -> None:
        """`picture_folder` is empty, and gets the copies of the pictures that browsers are sent."""
        self.design, self.study, self.data = design, design.study, data
        self.picture_folder, self.pictures = (
            picture_folder,
            write_pictures(self.study, picture_folder),
        )
        self.mode = "real" if data.name == "data" else "pilot"
        self._people: dict[str, Person] = {}  # by the hash of their token
        raters = {rater.id: rater for rater in found.raters}
        names = (FILE_NAME.match(path.name) for path in [*found.removed, *found.damaged])
        had_answers = {name[2] for name in names if name}
        had_answers |= roster.deleted_people(self.study.folder, found)
        for visit in visits.read_visits(data):
            if visit.design != self.study.fingerprint or not visit.token:
                continue
            person = self.add(visit, roster.seconds_of(visit.started))
            person.began_earlier = True
            if (rater := raters.get(visit.rater)) is None:
                person.has_lost_file = visit.rater in had_answers
                continue
            person.done, person.is_complete = len(rater.rows), rater.is_complete
            person.heard = roster.claim_of(rater).heard
            if not rater.is_complete:
                person.recorder = record.recorder_of(rater, self.study.columns)

    def add(self, visit: Visit, heard: float) -> Person:
        path = self.data / responses.file_name(visit.participant, visit.rater)
        person = self._people[visit.token] = Person(visit, record.Recorder(path), heard)
        return person

    def person(self, token: str) -> Person | None:
        return self._people.get(token_hash(token))

    def people(self) -> list[Person]:
        return list(self._people.values())

    def forget_withdrawn(self) -> None:
        """Drop the answers that are still in memory. Their browsers are refused from then on."""
        withdrawn = markers.withdrawn_raters(self.study.folder)
        for person in self.people():
            if person.visit.rater in withdrawn:
                self._people.pop(person.visit.token, None)

    def _check(self, person: Person) -> None:
        if markers.has_withdrawn(self.study.folder, person.visit.rater):
            raise Refused("withdrawn")
        if person.has_lost_file:
            raise Refused("taken")

    def _script(self, person: Person) -> dict[str, Any]:
        visit, trials = person.visit, self.design.trials(person.visit.participant)
        trials = trials if self.mode == "real" else self.study.shortened(trials)
        made = script(self.study, trials, self.pictures)
        if person.marker is None and not person.is_complete:
            session = Session(self.study, trials, visit.participant, visit.rater, self.mode, ONLINE)
            person.marker = Marker(session, made["screens"], person.began_earlier)
        return made

    def screens(self, person: Person) -> bytes:
        """Return their script, and how many of its trials are done, as JSON."""
        self._check(person)
        made = self._script(person)
        person.heard = time.time()
        return to_json({"script": made, "done": person.done})

    def store(self, person: Person, records: list[Record], sent: float | None = None) -> int:
        """Return how many of their trials are on the drive. One that is there already stays.

        `sent` is when the records left the browser, by its clock, which may be hours off.
        """
        now = time.time()
        clock_error = 0 if sent is None else sent - now
        with person.lock:
            self._check(person)
            for given in records:
                if given.trial > person.done:
                    self._store_next(person, given, min(now, given.time - clock_error))
            return person.done

    def _store_next(self, person: Person, given: Record, answered: float) -> None:
        if person.is_complete:
            raise Misfit(f"Trial {given.trial} is not the next one.")
        if given.trial > person.done + 1:
            raise MissingTrials(given.trial, person.done)
        if person.marker is None:
            self._script(person)
        assert person.marker is not None
        try:
            person.recorder.save(person.marker.row(given, answered))
        except record.Withdrawn:
            raise Refused("withdrawn") from None
        person.done, person.heard = given.trial, time.time()
        if person.done == len(person.marker.session.trials):
            person.is_complete, person.marker = True, None
            if person.recorder.finish(wait=False):
                person.recorder.rows.clear()

    def check_complete(self, person: Person) -> None:
        self._check(person)
        if not person.is_complete:
            raise Misfit("Some trials have not arrived.")

    def close(self) -> None:
        for person in self.people():
            with person.lock:
                if person.marker is not None or person.is_complete:
                    person.recorder.finish(wait=False)
