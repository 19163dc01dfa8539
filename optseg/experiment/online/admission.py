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
from optseg.experiment.edits import EDITED_MESSAGE, EditWatch
from optseg.experiment.online.participant_numbers import next_number, participant_numbers
from optseg.experiment.online.sessions import (
    OnlineParticipant,
    Sessions,
    VisitorRefused,
    token_hash,
)
from optseg.experiment.participants import barred, payment_list, roster, upkeep, visits
from optseg.experiment.participants.roster import Claim
from optseg.experiment.participants.visits import Visit
from optseg.experiment.storage import journal, locks, markers, responses
from optseg.experiment.storage.locks import ONLINE
from optseg.experiment.storage.responses import FILE_NAME_PATTERN, Responses

MAX_PILOTS = 1000
LOCK_WAIT_SECONDS = 2  # After that, the browser is told to try again.


class Admission:
    """Lets people into an online study, from any thread.

    A `token` is the secret by which a browser is known. A `platform_id` is the id that came in the
    person's link, from Prolific for example, and may be empty.
    """

    def __init__(
        self, sessions: Sessions, stored_responses: Responses, warn: Callable[[str], None]
    ) -> None:
        """Start from the responses that are on the disk. `warn` is told of any problem."""
        self.sessions = sessions
        self.study = sessions.study
        self.folder = self.study.folder
        self.is_real = sessions.mode == "real"  # and not a pilot
        self._warn = warn
        self._numbers = participant_numbers(self.study, ONLINE) if self.is_real else range(0)
        self._folder_watch = locks.FolderWatch(self.folder)
        self._edit_watch = EditWatch(self.study)
        # Threads wait here, since the study's lock has to be polled.
        self._thread_lock = threading.Lock()
        self._outdated_lock = ExitStack()  # held while the study on the disk differs from ours
        self._recorded_progress: object = None  # what the roster and ids.csv were written from
        # These are of the people whom a window ran, or who were collected.
        self._stored_claims = {
            rater.id: roster.claim_of(rater) for rater in stored_responses.raters
        }
        self._last_journal_sizes = self._journal_sizes()

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """Hold the study's lock, and first forget anyone who has withdrawn in the meantime."""
        with self._thread_lock:
            self._folder_watch.refuse_if_moved()
            with locks.study_lock(self.folder, LOCK_WAIT_SECONDS):
                self.sessions.forget_withdrawn()
                yield

    def _journal_sizes(self) -> dict[str, int]:
        """Return the size of each journal that this server does not write, by its file's name."""
        served_raters = {person.visit.rater for person in self.sessions.people()}
        sizes = {}
        for path in journal.folder_for(self.sessions.data).glob("participant-*"):
            name_parts = FILE_NAME_PATTERN.match(path.name)
            if name_parts and name_parts[2] not in served_raters:
                with suppress(OSError):
                    sizes[path.name] = path.stat().st_size
        return sizes

    def _refresh_stored_claims(self) -> None:
        """Read the responses of each participant number whose journal another program changed."""
        sizes = self._journal_sizes()
        changed_files = {name for name, _ in sizes.items() ^ self._last_journal_sizes.items()}
        numbers = {int(name.split("_")[0].removeprefix("participant-")) for name in changed_files}
        for number in numbers:
            raters = responses.read_responses(self.sessions.data, "real", number).raters
            self._stored_claims = {
                rater_id: claim
                for rater_id, claim in self._stored_claims.items()
                if claim.participant != number
            }
            self._stored_claims |= {rater.id: roster.claim_of(rater) for rater in raters}
        self._last_journal_sizes = sizes

    def _claims(self) -> list[Claim]:
        """Return everyone's claim to a participant number, online and in the lab.

        The lab may be running people in this folder at the same time.
        """
        self._refresh_stored_claims()
        served = [person.claim for person in self.sessions.people() if not person.has_lost_file]
        everyone = [*self._stored_claims.values(), *served]
        return roster.all_claims(self.folder, self.study.fingerprint, everyone)

    def _check_platform_id(self, platform_id: str) -> None:
        """Refuse an id that is barred or has taken part, and a missing id where one is needed."""
        if self.study.settings.online.id and not platform_id:
            raise VisitorRefused("no_id")
        if not platform_id:
            return
        if reason := barred.read_barred(self.folder).reason_for(platform_id):
            raise VisitorRefused(reason)
        earlier_visits = [
            visit
            for visit in visits.read_visits(self.sessions.data)
            if _is_same_id(visit.id, platform_id)
        ]
        served = self._people_with_id(platform_id)
        entries = roster.read_roster(self.folder) if earlier_visits else {}
        stages = {entries[visit.rater].stage for visit in earlier_visits if visit.rater in entries}
        if "complete" in stages or any(person.is_complete for person in served):
            raise VisitorRefused("finished")
        # Someone who gave no answer to an earlier design has seen nothing of this one.
        saw_this_design = any(visit.design == self.study.fingerprint for visit in earlier_visits)
        if saw_this_design or served or "answering" in stages:
            raise VisitorRefused("taken")

    def _people_with_id(self, platform_id: str) -> list[OnlineParticipant]:
        """Return those of this server's participants who came with this id."""
        people = self.sessions.people()
        return [person for person in people if _is_same_id(person.visit.id, platform_id)]

    def _number_for_newcomer(self, token: str, platform_id: str) -> int:
        """Return the participant number that a newcomer would get, or raise VisitorRefused."""
        settings = self.study.settings
        self.refuse_withdrawn(token)
        if self.is_real:
            if markers.is_closed(self.folder):
                raise VisitorRefused("closed")
            self._check_platform_id(platform_id)
        if self._is_outdated():
            raise VisitorRefused("unavailable")
        if not self.is_real:
            n_pilots = len(self.sessions.people())
            if n_pilots >= MAX_PILOTS:
                raise VisitorRefused("full")
            return n_pilots % settings.participants + 1
        active_since = time.time() - 60 * settings.online.away_minutes
        number_or_reason = next_number(self._numbers, self._claims(), active_since)
        if isinstance(number_or_reason, str):
            raise VisitorRefused(number_or_reason)
        return number_or_reason

    def check_can_join(self, token: str, platform_id: str) -> None:
        """Refuse a newcomer who could not join, so that nobody reads a consent form for nothing."""
        with self._locked():
            self._number_for_newcomer(token, platform_id)

    def join(self, token: str, platform_id: str) -> OnlineParticipant:
        """Give a newcomer a number and record their visit, or raise VisitorRefused.

        Asking twice gives the same participant, in case a reply was lost.
        """
        with self._locked():
            person = self.sessions.person(token)
            if person is not None:
                return person
            visit = Visit(
                rater=responses.new_rater_id(),
                participant=self._number_for_newcomer(token, platform_id),
                design=self.study.fingerprint,
                started=roster.iso_time_now(),
                id=platform_id,
                token=token_hash(token),
            )
            visits.add_visit(self.sessions.data, visit if self.is_real else replace(visit, id=""))
            person = self.sessions.add(visit, time.time())
            self._write_records()
            return person

    def remember_id(self, person: OnlineParticipant, platform_id: str) -> None:
        """Keep a browser's id in memory only, in a pilot or closed study, which stores none."""
        if not platform_id or person.visit.id:
            return
        if markers.is_closed(self.folder) or not self.is_real:
            person.visit = replace(person.visit, id=platform_id)

    def _code_and_link(self, ending: str, platform_id: str) -> dict[str, str]:
        """Return the study's code and link for an ending, with the person's id in the link."""
        code_and_link = self.study.settings.online.code_and_link(ending)
        link = code_and_link["link"].replace("{id}", quote(platform_id, safe=""))
        return code_and_link | {"link": link}

    def finish(self, person: OnlineParticipant) -> dict[str, str]:
        """Return the completion code and link, or refuse if some trials have not arrived."""
        self.sessions.check_complete(person)
        self.update_records()
        return self._code_and_link("completion", person.visit.id)

    def leave(self, platform_id: str, ending: str) -> dict[str, str]:
        """Return the code and the link for someone who "declined" or is "ineligible".

        An ineligible id is barred from trying again, unless that person has begun the study.
        """
        if ending == "ineligible" and platform_id and self.is_real:
            with self._locked():
                has_begun = bool(self._people_with_id(platform_id))
                try:
                    if not (has_begun or markers.is_closed(self.folder)):
                        barred.bar_ids(self.folder, [platform_id], "ineligible")
                except barred.TooManyBarred as error:
                    self._warn(str(error))
        return self._code_and_link(ending, platform_id)

    def refuse_withdrawn(self, token: str) -> None:
        """Refuse the browser of someone who withdrew, which makes it delete its answers."""
        if barred.read_barred(self.folder).has_browser(token_hash(token)):
            raise VisitorRefused("withdrawn")

    def _progress(self) -> object:
        """Return a value that changes whenever the roster or ids.csv would have to change."""
        return [
            (person.visit.rater, person.visit.id, person.n_stored > 0, person.is_complete)
            for person in self.sessions.people()
        ]

    def _write_records(self) -> None:
        """Write the roster and ids.csv, unless this is a pilot. The caller holds the lock."""
        if not self.is_real:
            return
        progress = self._progress()
        people = self.sessions.people()
        # While the study is open, the visits say who has which id.
        finished_ids = []
        if markers.is_closed(self.folder):
            finished_ids = [
                (person.visit.id, True)
                for person in people
                if person.visit.id and person.is_complete
            ]
        try:
            upkeep.update_records(
                self.folder, [person.roster_entry for person in people], finished_ids
            )
            self._recorded_progress = progress
        except payment_list.PaymentListLocked as error:
            self._warn(str(error))

    def update_records(self) -> None:
        """Write the roster and ids.csv if they are behind. What fails now is tried again later."""
        if self.is_real and self._progress() != self._recorded_progress:
            try:
                with self._locked():
                    self._write_records()
            except locks.StudyBusy:
                return
            except (OptsegError, OSError) as error:
                self._warn(str(error))

    def warn_of_edits(self) -> None:
        """Warn the researcher if the study's files have changed, before a newcomer is refused."""
        if self._edit_watch.was_touched():
            with suppress(OptsegError, OSError), self._locked():
                self._is_outdated()

    def _is_outdated(self) -> bool:
        """Return whether the study was edited. If so, warn, and let `study status` see it."""
        if not self._edit_watch.has_study_changed():
            self._outdated_lock.close()
            return False
        self._warn(EDITED_MESSAGE)
        if self.is_real and locks.OUTDATED_SERVER_LOCK not in locks.held_run_locks(self.folder):
            self._outdated_lock.enter_context(
                locks.run_lock(self.folder, locks.OUTDATED_SERVER_LOCK)
            )
        return True

    def close(self) -> None:
        """Finish everyone's response files and the study's records, when the server stops."""
        self.sessions.close()
        self.update_records()
        self._outdated_lock.close()

    def complete_numbers(self) -> set[int]:
        """Return the participant numbers that someone has completed, online or in the lab."""
        with self._thread_lock:
            return {claim.participant for claim in self._claims() if claim.is_complete}

    def is_full(self) -> bool:
        """Return whether every number that the server may give out is complete. A pilot is not."""
        return self.is_real and self.complete_numbers().issuperset(self._numbers)


def _is_same_id(first: str, second: str) -> bool:
    """Return whether two ids are equal but for capitals."""
    return first.casefold() == second.casefold()
