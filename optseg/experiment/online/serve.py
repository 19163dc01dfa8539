"""`optseg study serve`: start the server, say how the study goes, and stop it cleanly."""

import gc
import signal
import socket
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import uvicorn

from optseg.core.errors import counted, listing
from optseg.core.progress import say
from optseg.core.spelling import option
from optseg.experiment import locks, record, responses
from optseg.experiment.design import load_design
from optseg.experiment.online import visits
from optseg.experiment.online.admission import Admission
from optseg.experiment.online.server import application
from optseg.experiment.online.sessions import Sessions
from optseg.experiment.participants import markers, upkeep
from optseg.experiment.spec import ServeSpec
from optseg.experiment.status import uncounted
from optseg.experiment.study import Study, load_study
from optseg.experiment.texts import usual_texts, usual_texts_like
from optseg.files.disk import scratch_folder
from optseg.files.network import EVENT_LOOP, listening_socket
from optseg.files.settings import toml_path

REPORT_SECONDS = 1


@contextmanager
def admitting(folder: Path, pilot: bool, warn: Callable[[str], None]) -> Iterator[Admission]:
    """Hold the study for a server, and put its people's answers away afterwards."""
    home = toml_path(folder, "study.toml").parent
    data = home / ("pilot" if pilot else "data")
    with ExitStack() as stack:
        copies = stack.enter_context(scratch_folder(Path(tempfile.gettempdir()), private=True))
        with locks.study_lock(home):
            study = load_study(folder)
            design, found = load_design(study, upkeep.tidy(home))
            stack.enter_context(record.sole_writer(data, locks.ONLINE))
            for note in uncounted(study, found) + _untranslated(study):
                say(f"Note: {note}")
            found = responses.read_responses(data, "pilot") if pilot else found
            sessions = Sessions(design, data, found, copies)
            admission = Admission(sessions, found, warn)
            visits.write_visits(data, visits.read_visits(data))  # without any torn line
        try:
            yield admission
        finally:
            admission.close()


@contextmanager
def serving(spec: ServeSpec, listener: socket.socket) -> Iterator[tuple[Admission, list[str]]]:
    """Run the server in a thread. The list gains its warnings."""
    warnings: list[str] = []
    with admitting(spec.folder, spec.pilot, warnings.append) as admission:
        app = application(admission, warnings.append)
        # No access log, since that would hold addresses and ids.
        quiet: dict[str, Any] = {"access_log": False, "log_level": "error", "server_header": False}
        config = uvicorn.Config(
            app, loop=EVENT_LOOP, ws="none", timeout_graceful_shutdown=5, **quiet
        )
        server, stopping = uvicorn.Server(config), threading.Event()

        def keep_records() -> None:
            while not stopping.wait(REPORT_SECONDS):
                admission.update_records()
                admission.warn_of_edits()

        threads = [
            threading.Thread(target=server.run, args=([listener],)),
            threading.Thread(target=keep_records),
        ]
        for thread in threads:
            thread.start()
        try:
            yield admission, warnings
        finally:
            server.should_exit = True
            stopping.set()
            for thread in threads:
                thread.join()


def _untranslated(study: Study) -> list[str]:
    texts = study.settings.texts
    english = usual_texts("en")
    if usual_texts_like(texts.skip) is not english or texts.next in (
        english["next"],
        english["timed"]["next"],
    ):
        return []
    names = [name for name, text in texts.online if text in (None, english["online"][name])]
    said = f"These texts are in English: {listing(names, 20)}. Translate them under [texts.online]."
    return [said] * bool(names)


def serve(spec: ServeSpec) -> str:
    with listening_socket(spec.host, spec.port) as listener, serving(spec, listener) as running:
        admission, warnings = running
        is_open = spec.host in ("0.0.0.0", "::")
        name = socket.gethostname() if is_open else spec.host
        address = f"http://{f'[{name}]' if ':' in name else name}:{spec.port}/"
        id = admission.study.settings.online.id
        say(f"The {'pilot' if spec.pilot else 'study'} is at {address}{f'?{id}=...' * bool(id)}")
        if spec.host == ServeSpec.model_fields["host"].default:
            say(f"Only this computer can open it. For a network, use {option('host', '0.0.0.0')}.")
        if admission.is_real and markers.is_closed(admission.folder):
            say("The study is closed, so only people who have begun can go on.")
        say("Ctrl+C stops the server. Participants can go on when you start it again.")
        if threading.current_thread() is threading.main_thread():  # as a service manager stops it
            signal.signal(signal.SIGTERM, signal.default_int_handler)
        with _responsive(), suppress(KeyboardInterrupt):
            _report(admission, warnings)
    return f"{_progress(admission)} The answers are in {admission.sessions.data}."


@contextmanager
def _responsive() -> Iterator[None]:
    """Keep building a script, or collecting garbage, from holding up other people's trials."""
    usual = sys.getswitchinterval()
    sys.setswitchinterval(0.0005)
    gc.freeze()
    try:
        yield
    finally:
        gc.unfreeze()
        sys.setswitchinterval(usual)


def _progress(admission: Admission) -> str:
    if not admission.is_real:
        done = sum(person.is_complete for person in admission.sessions.people())
        return f"{counted(done, 'pilot')} complete."
    planned = admission.study.settings.participants
    return f"Complete: {len(admission.complete_numbers())} of {planned}."


def _report(admission: Admission, warnings: list[str]) -> None:
    said, warned, never = None, set[str](), threading.Event()
    while not never.wait(REPORT_SECONDS):
        while warnings:
            if (warning := warnings.pop(0)) not in warned:
                say(f"Warning: {warning}")
                warned.add(warning)
        people = admission.sessions.people()
        if (state := (len(people), sum(person.is_complete for person in people))) != said:
            if said is not None:
                line = f"{_progress(admission)} Begun online: {state[0]}."
                if admission.is_full():
                    line += " The study is full, and takes nobody new."
                say(line)
            said = state
