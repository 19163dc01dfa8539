"""The server's work, without HTTP: give out places, and store each person's next trials."""

import hashlib
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any
from urllib.parse import quote

from pydantic_core import to_json

from optseg.core.errors import OptsegError
from optseg.experiment import journal, record, responses
from optseg.experiment.design import Design
from optseg.experiment.online import visits
from optseg.experiment.online.answers import Marker, Misfit, Record
from optseg.experiment.online.script import script
from optseg.experiment.online.slots import Claim, next_number, numbers_of
from optseg.experiment.online.visits import Visit
from optseg.experiment.responses import FILE_NAME, ONLINE, Responses
from optseg.experiment.session import Session

MOST_PILOTS = 1000


class Refused(Exception):
    """Its argument is the name of the text that says why."""


@dataclass
class Person:
    visit: Visit
    recorder: record.Recorder
    heard: float  # when they joined, or last answered
    done: int = 0  # trials that are on the drive
    is_complete: bool = False
    is_closed: bool = False  # their file was withdrawn or is damaged, so nothing is added
    began_earlier: bool = False  # than this run of the server
    marker: Marker | None = None
    lock: threading.Lock = field(default_factory=threading.Lock)


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


class Desk:
    """Its methods may be called from any thread. Only the holder of the ONLINE lock makes one."""

    def __init__(
        self, design: Design, data: Path, found: Responses, pictures: Mapping[str, str]
    ) -> None:
        self.design, self.study, self.data, self.pictures = design, design.study, data, pictures
        self.mode = "real" if data.name == "data" else "pilot"
        self.numbers = numbers_of(self.study, ONLINE) if self.mode == "real" else range(0)
        self._joining = threading.Lock()
        visits.write_visits(data, earlier := visits.read_visits(data))  # without any torn line
        self._earlier = [visit for visit in earlier if visit.design != self.study.fingerprint]
        raters = {rater.id: rater for rater in found.raters}
        gone = {name[2] for path in [*found.withdrawn, *found.damaged] if (name := _named(path))}
        self.people: dict[str, Person] = {}
        for visit in (visit for visit in earlier if visit.design == self.study.fingerprint):
            person = self._person(visit, datetime.fromisoformat(visit.started).timestamp())
            if (rater := raters.get(visit.rater)) is not None:
                person.done, person.is_complete = len(rater.rows), rater.is_complete
                person.heard = self._heard(visit.participant, visit.rater)
                if not rater.is_complete:
                    person.recorder = record.recorder_of(rater, self.study.columns)
            person.is_closed = rater is None and visit.rater in gone
            person.began_earlier = True
        self._ids = {person.visit.id.casefold() for person in self.people.values()} - {""}
        self._own = {person.visit.rater for person in self.people.values()} | gone
        self._others = {  # those whom the window ran, or who were collected
            own.id: Claim(own.participant, own.is_complete, self._heard(own.participant, own.id))
            for own in found.raters
            if own.id not in self._own
        }

    def _person(self, visit: Visit, heard: float) -> Person:
        path = self.data / responses.file_name(visit.participant, visit.rater)
        self.people[visit.token or visit.rater] = person = Person(
            visit, record.Recorder(path), heard
        )
        return person

    def _heard(self, participant: int, rater: str) -> float:
        with suppress(OSError):
            return responses.journal_path(self.data, participant, rater).stat().st_mtime
        return 0

    def person(self, token: str) -> Person | None:
        return self.people.get(_digest(token))

    def _claims(self) -> list[Claim]:
        """The lab may be running people in this folder at the same time."""
        for file in journal.folder_for(self.data).iterdir():
            if (name := _named(file)) and name[2] not in self._own:
                number, id = int(name[1]), name[2]
                heard = self._heard(number, id)
                if id not in self._others or heard != self._others[id].heard:
                    with suppress(OptsegError, OSError):
                        rater = responses.read_journal(file)[0]
                        self._others[id] = Claim(number, bool(rater and rater.is_complete), heard)
        own = [Claim(p.visit.participant, p.is_complete, p.heard) for p in self.people.values()]
        return [*own, *self._others.values()]

    def _number_for(self, id: str) -> int:
        s = self.study.settings
        if self.mode == "pilot":
            if len(self.people) >= MOST_PILOTS:
                raise Refused("full")
            return len(self.people) % s.participants + 1
        if s.online.id and not id:
            raise Refused("no_id")
        if id.casefold() in self._ids:
            raise Refused("taken")
        number = next_number(self.numbers, self._claims(), time.time() - 60 * s.online.away_minutes)
        if isinstance(number, str):
            raise Refused(number)
        return number

    def check_room(self, id: str) -> None:
        """So that nobody reads the consent form for nothing."""
        with self._joining:
            self._number_for(id)

    def join(self, token: str, id: str) -> Person:
        """Asking twice gives the same place, since the first reply may have been lost."""
        with self._joining:
            if (known := self.person(token)) is not None:
                return known
            started = datetime.now().astimezone().isoformat(timespec="seconds")
            rater, number = responses.new_rater_id(), self._number_for(id)
            visit = Visit(rater, number, self.study.fingerprint, started, id, _digest(token))
            visits.add_visit(self.data, visit)
            self._own.add(rater)
            self._ids |= {id.casefold()} - {""}
            return self._person(visit, time.time())

    def _script(self, person: Person) -> dict[str, Any]:
        visit, trials = person.visit, self.design.trials(person.visit.participant)
        trials = trials if self.mode == "real" else self.study.shortened(trials)
        made = script(self.study, trials, self.pictures)
        if person.marker is None and not person.is_complete:
            session = Session(self.study, trials, visit.participant, visit.rater, self.mode, ONLINE)
            person.marker = Marker(session, made["screens"], person.began_earlier)
        return made

    def place(self, person: Person) -> bytes:
        if person.is_closed:
            raise Refused("taken")
        made = self._script(person)
        person.heard = time.time()
        return to_json({"script": made, "done": person.done})

    def store(self, person: Person, records: list[Record]) -> int:
        """Returns how many of their trials are on the drive. One that is there already stays."""
        with person.lock:
            if person.is_closed:
                raise Refused("taken")
            for own in records:
                if own.trial <= person.done:
                    continue
                if own.trial > person.done + 1 or person.is_complete:
                    raise Misfit(f"Trial {own.trial} is not the next one.")
                if person.marker is None:
                    self._script(person)
                assert person.marker is not None
                person.recorder.save(person.marker.row(own))
                person.done, person.heard = own.trial, time.time()
                if person.done == len(person.marker.session.trials):
                    person.is_complete, person.marker = True, None
                    if person.recorder.finish(wait=False):
                        person.recorder.rows.clear()
            return person.done

    def ending(self, person: Person) -> dict[str, str]:
        if not person.is_complete:
            raise Misfit("Some trials have not arrived.")
        online = self.study.settings.online
        link = (online.completion_link or "").replace("{id}", quote(person.visit.id, safe=""))
        return {"code": online.completion_code or "", "link": link}

    def count_complete(self) -> int:
        with self._joining:
            return len({claim.participant for claim in self._claims() if claim.is_complete})

    def is_full(self) -> bool:
        with self._joining:
            return self.mode == "real" and next_number(self.numbers, self._claims(), 0) == "full"

    def write_ids(self) -> None:
        people = list(self.people.values())
        progress = {p.visit.rater: (p.done, p.is_complete) for p in people}
        with suppress(OSError):  # it is open in a spreadsheet, and is written again later
            visits.write_ids(self.data, [*self._earlier, *(p.visit for p in people)], progress)

    def close(self) -> None:
        for person in list(self.people.values()):
            with person.lock:
                if person.marker is not None or person.is_complete:
                    person.recorder.finish(wait=False)
        self.write_ids()


def _named(path: Path) -> Any:
    return FILE_NAME.match(path.name)
