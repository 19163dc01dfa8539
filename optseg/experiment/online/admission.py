"""Who may join through the server, under which number, and the records of who did.

Each decision is made under the study's lock, from what is on the disk then. So it follows a
window, a withdrawal or a closing in another program at once.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from urllib.parse import quote

from optseg.core.errors import OptsegError
from optseg.experiment import journal, locks, responses
from optseg.experiment.edits import EDITED, EditWatch
from optseg.experiment.locks import ONLINE
from optseg.experiment.online import barred, ids, visits
from optseg.experiment.online.sessions import Person, Refused, Sessions, token_hash
from optseg.experiment.online.slots import next_number, numbers_of
from optseg.experiment.online.visits import Visit
from optseg.experiment.participants import markers, roster, upkeep
from optseg.experiment.participants.roster import Claim
from optseg.experiment.responses import FILE_NAME, Responses

MOST_PILOTS = 1000
WAIT_SECONDS = 2  # for the study's lock. After that, the browser is told to try again.


class Admission:
    """Lets people in, from any thread. `warn` gets what the researcher should know."""

    def __init__(self, sessions: Sessions, found: Responses, warn: Callable[[str], None]) -> None:
        self.sessions, self.study, self._warn = sessions, sessions.study, warn
        self.folder, self.is_real = self.study.folder, sessions.mode == "real"
        self._numbers = numbers_of(self.study, ONLINE) if self.is_real else range(0)
        self._home, self._edits = locks.FolderWatch(self.folder), EditWatch(self.study)
        self._turn = threading.Lock()  # threads wait here, since the study's lock has to be polled
        self._outdated = ExitStack()
        self._recorded: object = None  # what the roster and ids.csv were last written from
        # Those whom a window ran, or who were collected; and the state of each one's journal.
        self._others = {rater.id: roster.claim_of(rater) for rater in found.raters}
        self._journals = self._journal_states()

    @contextmanager
    def _locked(self) -> Iterator[None]:
        with self._turn:
            self._home.check()
            with locks.study_lock(self.folder, WAIT_SECONDS):
                self.sessions.forget_withdrawn()
                yield

    def _journal_states(self) -> dict[str, int]:
        """Return the size of each journal that this server does not write, by its file's name."""
        served = {person.visit.rater for person in self.sessions.people()}
        states = {}
        for path in journal.folder_for(self.sessions.data).glob("participant-*"):
            if (name := FILE_NAME.match(path.name)) and name[2] not in served:
                with suppress(OSError):
                    states[path.name] = path.stat().st_size
        return states

    def _claims(self) -> list[Claim]:
        """The lab may be running people in this folder at the same time."""
        states = self._journal_states()
        changed = {name for name, _ in states.items() ^ self._journals.items()}
        for number in {int(name.split("_")[0].removeprefix("participant-")) for name in changed}:
            found = responses.read_responses(self.sessions.data, "real", number).raters
            self._others = {r: c for r, c in self._others.items() if c.participant != number}
            self._others |= {rater.id: roster.claim_of(rater) for rater in found}
        self._journals = states
        served = [p.claim for p in self.sessions.people() if not p.has_lost_file]
        return roster.claims(self.folder, self.study.fingerprint, [*self._others.values(), *served])

    def _check_id(self, id: str) -> None:
        if self.study.settings.online.id and not id:
            raise Refused("no_id")
        if not id:
            return
        if reason := barred.read_barred(self.folder).reason_for(id):
            raise Refused(reason)
        earlier = [v for v in visits.read_visits(self.sessions.data) if _same(v.id, id)]
        served = [person for person in self.sessions.people() if _same(person.visit.id, id)]
        places = roster.read_roster(self.folder) if earlier else {}
        stages = {places[v.rater].stage for v in earlier if v.rater in places}
        if "complete" in stages or any(person.is_complete for person in served):
            raise Refused("finished")
        # Someone who gave no answer to an earlier design has seen nothing of this one.
        is_current = any(visit.design == self.study.fingerprint for visit in earlier)
        if is_current or served or "answering" in stages:
            raise Refused("taken")

    def _number_for(self, token: str, id: str) -> int:
        settings = self.study.settings
        self.refuse_withdrawn(token)
        if self.is_real:
            if markers.is_closed(self.folder):
                raise Refused("closed")
            self._check_id(id)
        if self._is_outdated():
            raise Refused("unavailable")
        if not self.is_real:
            if (count := len(self.sessions.people())) >= MOST_PILOTS:
                raise Refused("full")
            return count % settings.participants + 1
        since = time.time() - 60 * settings.online.away_minutes
        if isinstance(number := next_number(self._numbers, self._claims(), since), str):
            raise Refused(number)
        return number

    def check_room(self, token: str, id: str) -> None:
        """Refuse a newcomer now, so that nobody reads the consent form for nothing."""
        with self._locked():
            self._number_for(token, id)

    def join(self, token: str, id: str) -> Person:
        """Give a newcomer a place. Asking twice gives the same, in case a reply was lost."""
        with self._locked():
            if (known := self.sessions.person(token)) is not None:
                return known
            rater, number = responses.new_rater_id(), self._number_for(token, id)
            visit = Visit(
                rater, number, self.study.fingerprint, roster.now(), id, token_hash(token)
            )
            visits.add_visit(self.sessions.data, visit if self.is_real else replace(visit, id=""))
            person = self.sessions.add(visit, time.time())
            self._write_records()
            return person

    def remember_id(self, person: Person, id: str) -> None:
        """Take an id from its browser, for as long as this server runs, if none is stored."""
        if id and not person.visit.id and (markers.is_closed(self.folder) or not self.is_real):
            person.visit = replace(person.visit, id=id)

    def _way_out(self, ending: str, id: str) -> dict[str, str]:
        way_out = self.study.settings.online.way_out(ending)
        return way_out | {"link": way_out["link"].replace("{id}", quote(id, safe=""))}

    def finish(self, person: Person) -> dict[str, str]:
        """Return the code and the link for someone whose trials have all arrived."""
        self.sessions.check_complete(person)
        self.update_records()
        return self._way_out("completion", person.visit.id)

    def leave(self, id: str, ending: str) -> dict[str, str]:
        """Return the code and the link for someone who declined, or is not eligible."""
        if ending == "ineligible" and id and self.is_real:
            with self._locked():
                has_begun = any(_same(p.visit.id, id) for p in self.sessions.people())
                try:
                    if not (has_begun or markers.is_closed(self.folder)):
                        barred.bar_ids(self.folder, [id], "ineligible")
                except barred.Full as error:
                    self._warn(str(error))
        return self._way_out(ending, id)

    def refuse_withdrawn(self, token: str) -> None:
        """Tell the browser of someone who withdrew, so that it deletes the answers that it has."""
        if barred.read_barred(self.folder).has_browser(token_hash(token)):
            raise Refused("withdrawn")

    def _progress(self) -> object:
        people = self.sessions.people()
        return [(p.visit.rater, p.visit.id, p.done > 0, p.is_complete) for p in people]

    def _write_records(self) -> None:
        if not self.is_real:
            return
        progress, people = self._progress(), self.sessions.people()
        finished = [(p.visit.id, True) for p in people if p.visit.id and p.is_complete]
        # While the study is open, the visits say who has which id.
        unlinked = finished if markers.is_closed(self.folder) else []
        try:
            upkeep.update_records(self.folder, [person.place for person in people], unlinked)
            self._recorded = progress
        except ids.IdsLocked as error:
            self._warn(str(error))

    def update_records(self) -> None:
        """Write the roster and ids.csv if they are behind. What fails now is tried again later."""
        if self.is_real and self._progress() != self._recorded:
            try:
                with self._locked():
                    self._write_records()
            except locks.Busy:
                return
            except (OptsegError, OSError) as error:
                self._warn(str(error))

    def warn_of_edits(self) -> None:
        """Tell the researcher at once, and not only when a newcomer is turned away."""
        if self._edits.was_touched():
            with suppress(OptsegError, OSError), self._locked():
                self._is_outdated()

    def _is_outdated(self) -> bool:
        """Return whether the study was edited. If so, warn, and let `study status` see it."""
        differs = self._edits.study_differs()
        if differs:
            self._warn(EDITED)
        if not differs:
            self._outdated.close()
        elif self.is_real and locks.OUTDATED not in locks.running(self.folder):
            self._outdated.enter_context(locks.run_lock(self.folder, locks.OUTDATED))
        return differs

    def close(self) -> None:
        self.sessions.close()
        self.update_records()
        self._outdated.close()

    def complete_numbers(self) -> set[int]:
        with self._turn:
            return {claim.participant for claim in self._claims() if claim.is_complete}

    def is_full(self) -> bool:
        return self.is_real and self.complete_numbers().issuperset(self._numbers)


def _same(id: str, other: str) -> bool:
    return id.casefold() == other.casefold()
