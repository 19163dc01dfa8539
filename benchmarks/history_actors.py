"""The programs that act on a study in histories.py. Each can be killed at any of its file actions.

They are forked, so this needs Linux or a Mac.
"""

import json
import multiprocessing
import os
import sys
import warnings
from contextlib import nullcontext, suppress

import optseg
from optseg.experiment.commands.run import run_with_runner
from optseg.experiment.online.serve import open_admission
from optseg.experiment.online.sessions import VisitorRefused
from optseg.experiment.online.trial_records import TrialRecord
from optseg.experiment.spec import RunSpec
from optseg.experiment.timeline import Answer, Stopped

KILLED = ("killed", None)
FILE_ACTIONS = {"open", "os.rename", "os.remove", "os.mkdir", "os.rmdir", "os.chmod"}


class Fuse:
    """Ends this process, as a kill would, just before a given one of its next file actions."""

    def __init__(self):
        self.left = None
        sys.addaudithook(self._count)

    def _count(self, event, arguments):
        is_reading = event == "open" and not arguments[2] & (os.O_WRONLY | os.O_RDWR)
        if self.left is not None and event in FILE_ACTIONS and not is_reading:
            self.left -= 1
            if self.left < 0:
                os._exit(9)


class Process:
    """Runs `work(connection, fuse)` in a child."""

    def __init__(self, work):
        self.connection, other_end = multiprocessing.Pipe()
        if (pid := os.fork()) == 0:
            try:
                work(other_end, Fuse())
            except BaseException as error:
                other_end.send(("crashed", repr(error)))
            finally:
                os._exit(0)
        self.pid = pid
        other_end.close()

    def receive(self):
        try:
            return self.connection.recv()
        except (EOFError, ConnectionError):
            return KILLED

    def wait(self):
        self.connection.close()
        os.waitpid(self.pid, 0)


def outcome_of(work):
    """Return ("done", its result), or ("refused", why)."""
    try:
        with warnings.catch_warnings(), optseg.listening(lambda *_: None):
            warnings.simplefilter("ignore")
            return "done", work()
    except (optseg.OptsegError, VisitorRefused) as error:
        return "refused", str(error)


def run_step(work, fuse_length=None):
    """Run a step. With a fuse, it may be killed."""
    if fuse_length is None:
        return outcome_of(work)

    def in_child(connection, fuse):
        fuse.left = fuse_length
        status, result = outcome_of(work)
        connection.send((status, str(result)))

    process = Process(in_child)
    outcome = process.receive()
    process.wait()
    return outcome


class Server(Process):
    """The server's own logic, with a pipe in place of HTTP."""

    def __init__(self, folder):
        super().__init__(lambda connection, fuse: _serve(folder, connection, fuse))

    def ask(self, request, fuse_length=None, **arguments):
        self.connection.send((request, fuse_length, arguments))
        return self.receive()


def _serve(folder, connection, fuse):
    def run():
        with open_admission(folder, False, lambda _: None) as admission:
            connection.send(("done", None))
            while True:
                request, fuse.left, arguments = connection.recv()
                if request == "stop":
                    return
                work = _join if request == "join" else _store
                connection.send(outcome_of(lambda: work(admission, **arguments)))  # noqa: B023

    connection.send(outcome_of(run))


def _join(admission, token, id):
    person = admission.join(token, id)
    settings = admission.study.settings
    done = json.loads(admission.sessions.script_json(person))["done"]
    return person.visit.rater, person.visit.participant, done, settings.texts.thanks


def _store(admission, token, id, serials):
    """Store the answers whose times are `serials`, by trial. Return how many the server has."""
    if (person := admission.sessions.person(token)) is None:
        admission.refuse_withdrawn(token)
        raise VisitorRefused("unknown")
    how = {"frame_rate": 60.0, "browser": "", "time": 1e10}
    records = [
        TrialRecord(trial=trial, answers=[{"values": [3], "rt": serial, "rt_first": 1}], **how)
        for trial, serial in serials.items()
    ]
    done = admission.sessions.store(person, records)
    if person.is_complete:
        admission.remember_id(person, id)
        admission.finish(person)
    return done


class LabParticipant:
    """Takes the window's place, and reports each answer when it is given and when it is safe."""

    frame_rate, versions = 60.0, "scripted"

    def __init__(self, connection, serials, resumes):
        self.connection, self.serials, self.resumes = connection, iter(serials), resumes

    def show(self, screen):
        self.connection.send(("next screen", None))
        if "trial" in screen:
            if (serial := next(self.serials, None)) is None:
                raise Stopped
            self.connection.send(("answer", (screen["trial"], serial)))
            return Answer((3,), serial, 1)
        slots = screen["response"].get("slots")
        is_asked_who = "Who is this?" in screen["elements"][0].get("text", "")
        place = -1 if is_asked_who and not self.resumes else 0
        return Answer((slots[0][place]["value"] if slots else "",), 1, 1)


def run_window(folder, number, serials, resumes, fuse_length):
    """Return the outcome, and each (trial, serial) that was followed by another screen."""

    def in_child(connection, fuse):
        fuse.left = fuse_length
        spec = RunSpec(folder=folder, participant=number)
        person = LabParticipant(connection, serials, resumes)
        with suppress(BrokenPipeError):
            connection.send(
                outcome_of(lambda: run_with_runner(lambda *_: nullcontext(person), spec))
            )

    process, given, safe = Process(in_child), [], 0
    while (message := process.receive())[0] in ("answer", "next screen"):
        if message[0] == "answer":
            given.append(message[1])
        else:
            safe = len(given)
    process.wait()
    return message, given[:safe]
