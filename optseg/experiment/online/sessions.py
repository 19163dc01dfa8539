"""The people who take part through the server: their screens, and storing their answers."""

import hashlib
import threading
import time
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from optseg.experiment.design import Design
from optseg.experiment.online.pictures import write_pictures
from optseg.experiment.online.script import participant_script
from optseg.experiment.online.trial_records import (
    InvalidRecord,
    MissingTrials,
    RecordValidator,
    TrialRecord,
)
from optseg.experiment.participants import roster, visits
from optseg.experiment.participants.roster import Claim, RosterEntry
from optseg.experiment.participants.visits import Visit
from optseg.experiment.session import Session
from optseg.experiment.storage import markers, recording, responses
from optseg.experiment.storage.locks import ONLINE
from optseg.experiment.storage.responses import FILE_NAME_PATTERN, Responses


class VisitorRefused(Exception):
    """A visitor is turned away. The argument is the name of the text that says why."""


@dataclass
class OnlineParticipant:
    """Someone who has joined through the server, and how far they have got."""

    visit: Visit
    recorder: recording.Recorder
    last_active: float  # the time stamp of their joining, their last answer or their last page load
    n_stored: int = 0  # trials that are on the drive
    is_complete: bool = False
    has_lost_file: bool = False  # it was deleted or is damaged, so nothing can be added
    began_earlier: bool = False  # than this run of the server
    validator: RecordValidator | None = None  # made with their script, and dropped at the end
    lock: threading.Lock = field(default_factory=threading.Lock)

    @property
    def claim(self) -> Claim:
        """Return this person's claim to their participant number, as the roster weighs it."""
        visit = self.visit
        return Claim(
            visit.participant,
            self.is_complete,
            self.last_active,
            visit.rater,
            ONLINE,
            self.n_stored,
        )

    @property
    def roster_entry(self) -> RosterEntry:
        """Return this person's row of the roster. Their first answer clears the time of joining."""
        if not self.n_stored:
            return self.visit.roster_entry
        stage = roster.stage_of(self.n_stored, self.is_complete)
        return replace(self.visit.roster_entry, stage=stage, joined="")


def token_hash(token: str) -> str:
    """Return the SHA-256 of a browser's token, which is stored in place of the token."""
    return hashlib.sha256(token.encode()).hexdigest()


class Sessions:
    """Stores answers, from any thread. Only the holder of the ONLINE lock makes one."""

    def __init__(
        self, design: Design, data: Path, stored_responses: Responses, picture_folder: Path
    ) -> None:
        """Take up everyone who has joined this design before, with the answers that they gave.

        `data` is the folder of responses, which may be a pilot's. `picture_folder` is empty, and
        gets the copies of the pictures that browsers are sent.
        """
        self.design = design
        self.study = design.study
        self.data = data
        self.picture_folder = picture_folder
        self.pictures = write_pictures(self.study, picture_folder)
        self.mode = "real" if data.name == "data" else "pilot"
        self._people: dict[str, OnlineParticipant] = {}  # by the hash of their token
        self._restore_people(stored_responses)

    def _restore_people(self, stored: Responses) -> None:
        """Add everyone who joined this design in an earlier run, at the trial that they reached."""
        raters = {rater.id: rater for rater in stored.raters}
        lost_files = (
            FILE_NAME_PATTERN.match(path.name) for path in [*stored.removed, *stored.damaged]
        )
        lost_raters = {name_parts[2] for name_parts in lost_files if name_parts}
        lost_raters |= roster.raters_with_deleted_files(self.study.folder, stored)
        for visit in visits.read_visits(self.data):
            if visit.design != self.study.fingerprint or not visit.token:
                continue
            person = self.add(visit, roster.parse_timestamp(visit.started))
            person.began_earlier = True
            rater = raters.get(visit.rater)
            if rater is None:
                person.has_lost_file = visit.rater in lost_raters
                continue
            person.n_stored = len(rater.rows)
            person.is_complete = rater.is_complete
            person.last_active = roster.claim_of(rater).last_active
            if not rater.is_complete:
                person.recorder = recording.resume_recorder(rater, self.study.columns)

    def add(self, visit: Visit, last_active: float) -> OnlineParticipant:
        """Start to keep track of a visit's participant, who has no answers yet, and return them."""
        path = self.data / responses.file_name(visit.participant, visit.rater)
        person = OnlineParticipant(visit, recording.Recorder(path), last_active)
        self._people[visit.token] = person
        return person

    def person(self, token: str) -> OnlineParticipant | None:
        """Return the participant whose browser has this token, or None if they have not joined."""
        return self._people.get(token_hash(token))

    def people(self) -> list[OnlineParticipant]:
        """Return everyone who has joined, as a list that other threads do not change."""
        return list(self._people.values())

    def forget_withdrawn(self) -> None:
        """Drop from memory everyone who has withdrawn. Their browsers are refused from then on."""
        withdrawn = markers.withdrawn_raters(self.study.folder)
        for person in self.people():
            if person.visit.rater in withdrawn:
                self._people.pop(person.visit.token, None)

    def _check_may_go_on(self, person: OnlineParticipant) -> None:
        """Refuse a participant who has withdrawn, or whose response file is gone or damaged."""
        if markers.has_withdrawn(self.study.folder, person.visit.rater):
            raise VisitorRefused("withdrawn")
        if person.has_lost_file:
            raise VisitorRefused("taken")

    def _build_script(self, person: OnlineParticipant) -> dict[str, Any]:
        """Return a participant's script, and give them a validator for it if they need one."""
        visit = person.visit
        trials = self.design.trials(visit.participant)
        if self.mode != "real":
            trials = self.study.pilot_trials(trials)
        their_script = participant_script(self.study, trials, self.pictures)
        if person.validator is None and not person.is_complete:
            session = Session(self.study, trials, visit.participant, visit.rater, self.mode, ONLINE)
            screens = their_script["screens"]
            person.validator = RecordValidator(session, screens, person.began_earlier)
        return their_script

    def script_json(self, person: OnlineParticipant) -> bytes:
        """Return a participant's script, and how many of its trials are done, as JSON."""
        self._check_may_go_on(person)
        their_script = self._build_script(person)
        person.last_active = time.time()
        return to_json({"script": their_script, "done": person.n_stored})

    def store(
        self, person: OnlineParticipant, records: list[TrialRecord], sent: float | None = None
    ) -> int:
        """Store a participant's new trials, and return how many of theirs are now on the drive.

        A trial that is there already stays as it is. `sent` is when the records left the browser,
        by its clock, which may be hours off.
        """
        now = time.time()
        clock_error = 0 if sent is None else sent - now
        with person.lock:
            self._check_may_go_on(person)
            for trial_record in records:
                if trial_record.trial > person.n_stored:
                    answered_at = min(now, trial_record.time - clock_error)
                    self._store_next(person, trial_record, answered_at)
            return person.n_stored

    def _store_next(
        self, person: OnlineParticipant, trial_record: TrialRecord, answered_at: float
    ) -> None:
        """Check and store a participant's next trial. After their last, finish their file."""
        if person.is_complete:
            raise InvalidRecord(f"Trial {trial_record.trial} is not the next one.")
        if trial_record.trial > person.n_stored + 1:
            raise MissingTrials(trial_record.trial, person.n_stored)
        if person.validator is None:
            self._build_script(person)
        assert person.validator is not None
        try:
            person.recorder.save(person.validator.checked_row(trial_record, answered_at))
        except recording.ParticipantWithdrawn:
            raise VisitorRefused("withdrawn") from None
        person.n_stored = trial_record.trial
        person.last_active = time.time()
        if person.n_stored == len(person.validator.session.trials):
            person.is_complete = True
            person.validator = None
            if person.recorder.finish(wait=False):
                person.recorder.rows.clear()

    def check_complete(self, person: OnlineParticipant) -> None:
        """Refuse a participant whose trials are not all stored, or who may not go on."""
        self._check_may_go_on(person)
        if not person.is_complete:
            raise InvalidRecord("Some trials have not arrived.")

    def close(self) -> None:
        """Finish the response file of everyone who took part in this run, or who is complete."""
        for person in self.people():
            with person.lock:
                if person.validator is not None or person.is_complete:
                    person.recorder.finish(wait=False)
